import datetime
import os
import re

import numpy as np
import openpyxl
import pytest

from mipdisc import InputError, MipdiscWarning, Problem, Rule
from mipdisc.tables.layout import TableLayout
from mipdisc.tables.sheets import read_sheet
from mipdisc.tables.values import read_features, read_labels, warn_of_identifiers
from tests.command import refusal, run, run_json

CLEAN = "size,town,paid\n1.5,Köln,yes\n-2,Bonn,no\n30.25,Köln,no\n4,Köln,yes\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def problem_of(path, categorical=(), missing="refuse", **layout):
    sheet = read_sheet(path, TableLayout(**layout), ["paid"])
    labels = read_labels(sheet, "paid")
    return Problem(read_features(sheet, ["size", "town"], categorical), labels, missing=missing)


def assert_clean(problem):
    assert (problem.features, problem.labels) == (("size", "town=Bonn"), ("no", "yes"))
    assert problem.X.tolist() == [[1.5, 0], [-2, 1], [30.25, 0], [4, 0]]
    assert problem.y.tolist() == [True, False, False, True]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", "\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("30.25", '"3.025E+01"'),
        CLEAN.replace("-2", "\N{MINUS SIGN}2"),
        CLEAN.replace("1.5", "\uff11\uff0e\uff15"),
        CLEAN.replace("\n", ",\n", 1),
        CLEAN.replace("\n", ",\n").replace("paid,", "paid"),
        CLEAN.replace("Köln", "Ko\u0308ln", 1),
        CLEAN.replace("1.5", '"1,5"').replace("30.25", '"30,25"'),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace("size,town,paid", "SIZE,Town,Paid"),
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        "Invoices, March\n\n" + SEMICOLONS,
        "\n" + CLEAN,
        "Paid\n" + CLEAN,
        "Invoices,,\nRows,4,\n" + CLEAN,
        "flat,flat,outcome\n" + CLEAN,
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(content, saved):
    assert_clean(problem_of(saved(content)))


@pytest.mark.parametrize(
    ("content", "named", "layout"),
    [
        (CLEAN.replace(",", ":"), "--sep", {"sep": ":"}),
        (CLEAN.encode("cp1252"), "--encoding", {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), "--encoding", {"encoding": "utf-16"}),
    ],
)
def test_another_layout_is_refused_with_the_option_that_reads_it(content, named, layout, saved):
    with pytest.raises(InputError, match=named):
        problem_of(saved(content))
    assert_clean(problem_of(saved(content), **layout))


def test_tsv_has_tabs(saved):
    assert_clean(problem_of(saved(CLEAN.replace(",", "\t"), "table.TSV")))


@pytest.mark.parametrize(
    ("content", "layout", "cause"),
    [
        (CLEAN.replace("30.25", "30 kg"), {}, "row 4 has '30 kg'"),
        (CLEAN.replace("30.25", "18_25"), {}, "row 4 has '18_25'"),
        (CLEAN.replace("30.25", "NA"), {}, "missing value .* in row 4"),
        ("Title\n" + CLEAN.replace("\n30.25", "\n\n"), {"skip_rows": 1}, "missing value .* in row 6"),
        (CLEAN.replace("Bonn", "Bonn,NRW"), {}, "row 3 .* has 4 cells"),
        (CLEAN.replace("Bonn", '"Bonn'), {}, "quote"),
        ("size,town,size,paid\n1,Bonn,1,no\n2,Bonn,3,yes\n", {}, "two columns .* 'size'.* row 3"),
        (SEMICOLONS.replace("30,25", "1.234"), {"sep": ";", "decimal": ","}, "'1.234' in row 4"),
        ("size,town,paid\n", {}, "no rows"),
        ("", {}, "no rows"),
        (CLEAN.replace("Bonn,", ""), {}, "row 3 .* has 2 cells"),
        (CLEAN.replace("\n", ",\n").replace("Bonn,", ""), {}, "row 3 .* has 3 cells"),
        (CLEAN + "Total\n", {}, "row 6 .* has 1 cell,"),
        ("size,town,paid\n1,5,Bonn,no\n2,5,Köln,yes\n", {}, "row 2 .* has 4 cells"),
        (SEMICOLONS, {"sep": "tab"}, "--sep"),
        (SEMICOLONS, {"decimal": "."}, "row 2 has '1,5'"),
        ("Invoices,,\n" + CLEAN, {"skip_rows": 0}, "--skip-rows"),
        ("size,town,Paid,PAID\n1,Bonn,no,yes\n", {}, "which is meant"),
        ("% Invoices\n@RELATION invoices\n@ATTRIBUTE size NUMERIC\n", {}, "ARFF"),
        ("+1 1:0.5 3:-2e-3\n-1 2:1\n", {}, "LIBSVM"),
        (CLEAN, {"decimal": ",", "thousands": ","}, "--thousands"),
        (CLEAN, {"encoding": "klingon"}, "unknown --encoding"),
        (CLEAN, {"sep": ";;"}, "one character"),
        (CLEAN, {"sheet": "2"}, "workbooks"),
    ],
)
def test_a_fault_is_named_with_the_files_own_row_number(content, layout, cause, saved):
    with pytest.raises(InputError, match=cause):
        problem_of(saved(content), **layout)


def test_a_file_past_the_limit_is_refused(saved):
    os.truncate(path := saved(CLEAN), 501_000_000)  # a sparse file, which takes no room
    with pytest.raises(InputError, match="past the limit"):
        problem_of(path)


@pytest.mark.parametrize("decimal", ".,")
def test_numbers_are_read_exactly(decimal, saved):
    numbers = np.random.default_rng(0).normal(size=500) * 10.0 ** np.linspace(-30, 30, 500)
    text = "\n".join(["x", *map(repr, numbers.tolist())]).replace(".", decimal)
    sheet = read_sheet(saved(text), TableLayout(sep=";", decimal=decimal))
    assert read_features(sheet, ["x"])["x"].tolist() == numbers.tolist()


@pytest.mark.parametrize(
    ("spelled", "labels"),
    [
        ("0 1", [0, 1]),
        ("-1 +1", ["-1", "+1"]),
        ("01 02", ["01", "02"]),
        ("0.0 1.0", ["0.0", "1.0"]),
        ("TRUE FALSE", ["TRUE", "FALSE"]),
        ("None NA", ["None", "NA"]),
        ("A a", ["A", "a"]),
    ],
)
def test_labels_print_as_the_file_spells_them(spelled, labels, saved):
    sheet = read_sheet(saved("y\n" + spelled.replace(" ", "\n")), TableLayout())
    assert [(type(label), label) for label in read_labels(sheet, "y")] == [(type(x), x) for x in labels]


def test_labels_in_mixed_case_take_their_usual_spelling(saved):
    sheet = read_sheet(saved("y\nyes\nYES\nno\nyes \n"), TableLayout())
    with pytest.warns(MipdiscWarning, match="'YES' as 'yes'"):
        assert read_labels(sheet, "y").tolist() == ["yes", "yes", "no", "yes"]


def test_na_among_categories_is_a_gap_if_gaps_are_treated_and_it_is_not_declared_a_name(saved):
    path = saved(CLEAN.replace("Bonn", "NA"))
    assert problem_of(path).features == problem_of(path, ["town"], "drop").features == ("size", "town=NA")
    with pytest.warns(MipdiscWarning, match="'NA' was read as a missing value"):
        assert problem_of(saved(CLEAN + "7,NA,no\n"), missing="drop").row_numbers.tolist() == [0, 1, 2, 3]
    assert problem_of(saved(CLEAN.replace("-2", "NA")), missing="median").X[1].tolist() == [4, 1]


def test_codes_can_be_declared_categories(saved):
    path = saved(CLEAN.replace("Köln", "01067").replace("Bonn", "04109"))
    assert problem_of(path).features == ("size", "town")
    assert problem_of(path, ["town"]).features == ("size", "town=04109")


@pytest.mark.parametrize(("name", "step"), [("customer_id", 7), ("line", 1)])
def test_numbers_that_identify_rows_are_named(name, step, saved):
    rows = [f"{100 + step * i},{i * i}" for i in range(12)]
    sheet = read_sheet(saved("\n".join([f"{name},paid", *rows])), TableLayout())
    with pytest.warns(MipdiscWarning, match=name) as caught:
        warn_of_identifiers(read_features(sheet, [name, "paid"]))
    assert len(caught) == 1


def workbook(path, first_size=1.5):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    book.active.append(["See the next sheet."])
    data = book.create_sheet("Data")
    rows = [[first_size, "Köln", "yes"], ["-2", "Bonn", "no"], [], [30.25, "Köln", "no"], [4, "Köln ", "yes"]]
    for row in [[], ["Invoices"], [], ["size", "town", "paid"], *rows]:
        data.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("layout", [{}, {"sheet": "Data"}, {"sheet": "2", "decimal": ",", "skip_rows": 2}])
def test_a_workbook_reads_like_the_clean_file(layout, tmp_path):
    assert_clean(problem_of(workbook(tmp_path / "book.xlsx"), **layout))


@pytest.mark.parametrize(
    ("first_size", "layout", "cause"),
    [
        (1.5, {"sheet": "1"}, "--sheet"),
        (1.5, {"sheet": "Sums"}, "only 'Sheet', 'Data'"),
        (1.5, {"sheet": "Data", "skip_rows": 0}, "--skip-rows"),
        (1.5, {"sheet": "Data", "skip_rows": 99}, "no rows"),
        ("#DIV/0!", {"sheet": "Data", "skip_rows": 2}, "missing value .* in row 5"),
        (datetime.date(2020, 5, 1), {"sheet": "Data", "skip_rows": 3}, "row 5 has '2020-05-01"),
    ],
)
def test_a_workbooks_faults_are_named(first_size, layout, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        problem_of(workbook(tmp_path / "book.xlsx", first_size), **layout)


def test_two_later_sheets_with_the_columns_are_asked_about(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "book.xlsx"))
    book.copy_worksheet(book["Data"])
    book.save(path)
    with pytest.raises(InputError, match=r"'Data', 'Data Copy'.*--sheet"):
        problem_of(path)


def test_text_that_is_named_like_a_workbook_is_refused(saved):
    with pytest.raises(InputError, match=r"not an \.xlsx workbook"):
        problem_of(saved(CLEAN, "book.xlsx"))


QUICK = ("--heuristic-only", "--budget", 0.02)


@pytest.mark.parametrize(
    ("text", "said", "features"),
    [
        ("debt;age;y\n1,5;30;no\n2,5;40;no\n8,5;30;yes\n", "';' between cells, decimal commas", "debt age"),
        ("debt\tage\ty\n1.5\t30\tno\n2.5\t40\tno\n8.5\t30\tyes\n", "tabs between cells", "debt age"),
        ("Loans in March\n\ndebt,y\n1.5,no\n2.5,no\n8.5,yes\n", "its header in row 3", "debt"),
        ("DEBT,Y\n1.5,no\n2.5,no\n8.5,yes\n", "'Y' for 'y'", "DEBT"),
        ('"x","y"\n"1",1.5,0\n"2",2.5,0\n"3",7.5,1\n', "its first column as row names", "x"),
        ('"","x","y"\n"Ada",1.5,0\n"Bo",2.5,0\n"Cy",7.5,1\n', "its first column as row names", "x"),
        ("x,age,x,y\n0,30,0,0\n1,40,1,0\n5,30,5,1\n", "the repeated column 'x' taken once", "x age"),
    ],
)
def test_a_layout_with_one_reading_is_taken_and_said_in_a_line(text, said, features, saved, tmp_path):
    path, rule = saved(text), tmp_path / "rule.json"
    ran = run("fit", path, "--target", "y", "--save", rule, *QUICK)
    assert (ran.status, ran.err) == (0, f"Reading {path} with {said}.\n")
    assert Rule.load(rule).features == tuple(features.split())
    predicted = [re.split("[,;\t]", line)[-2:] for line in run("predict", rule, path).out.splitlines()[1:]]
    assert [truth == guess for truth, guess in predicted] == [True] * 3


def test_every_flag_names_columns_in_any_capitals(saved):
    path = saved("A,B,C,W,Y\n1,1,5,1,no\n2,2,6,1,no\n8,1,7,3,yes\n")
    flags = "--target y --features a,b,c --drop c --categorical b --weight-column w --sign a=+,b=2=-"
    assert run_json("fit", path, *flags.split(), *QUICK)["rule"]["features"] == ["A", "B=2"]


def test_a_label_is_not_taken_for_a_header_under_a_title(saved):
    assert "no column 'no'" in refusal("fit", saved(CLEAN), "--target", "no")


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("6.5,148,1\n1.5,85,0\n8.1,183,1\n1.2,89,0\n", "1"),
        ("6,5;148;yes\n1,5;85;no\n8,1;183;yes\n1,2;89;no\n", "yes"),
        ("red,big,p\nblue,big,e\nred,small,p\nblue,small,e\n", "p"),
        ("6.5\t148\t1\n1.5\t85\t0\n8.1\t183\t1\n1.2\t89\t0\n", "3"),
    ],
)
def test_a_row_of_data_is_not_taken_for_the_header(text, target, saved):
    assert "--no-header" in refusal("fit", saved(text), "--target", target)
    result = run_json("fit", saved(text), "--no-header", "--target", 3, *QUICK)
    assert ([tally["rows"] for tally in result["classes"]], result["errors"]) == ([2, 2], 0)


def test_numbers_can_be_a_header(saved):
    rows = "\n5,3,0\n6,4,1\n"
    assert run_json("fit", saved("2019,2020,y" + rows), "--target", "y", *QUICK)["errors"] == 0
    assert run_json("fit", saved("0,1,2" + rows), "--target", 2, *QUICK)["rule"]["features"] == ["0", "1"]
    assert run_json("fit", saved("7,8,1" + rows), "--target", 1, "--header", *QUICK)["errors"] == 0


@pytest.mark.parametrize(
    ("text", "layout", "numbers"),
    [
        ("x;z\n1.234,5;0\n2.000;0\n", {}, [1234.5, 2000]),
        ("x;z\n1\u00a0234,5;0\n12;0\n", {}, [1234.5, 12]),
        ('x,z\n"1,234,567",0\n"2,000",0\n', {}, [1234567, 2000]),
        ("x;z\n1,234;0,5\n2;0\n", {}, [1.234, 2]),
        ("x;z\n1.234;0.5\n2;0\n", {}, [1.234, 2]),
        ("x,z\n1.234,0\n2,0\n", {}, [1.234, 2]),
        ("x;z\n1.234;0\n2;0\n", {"sep": ";"}, [1.234, 2]),
        ("x;z\n1.234;0\n2;0\n", {"thousands": "."}, [1234, 2]),
        ("x;z\n1,234;0\n2;0\n", {"decimal": ","}, [1.234, 2]),
    ],
)
def test_marks_in_numbers_are_read_as_the_file_or_a_flag_shows(text, layout, numbers, saved):
    assert (
        read_features(read_sheet(saved(text), TableLayout(**layout), ["x"]), ["x"])["x"].tolist() == numbers
    )


@pytest.mark.parametrize(
    "text", ["x;z\n1,234;0\n", "x;z\n1.234;0\n", "x\tz\n1.234\t0,5\n", 'x,z\n"1,234",0.5\n']
)
def test_a_number_with_two_readings_is_asked_about(text, saved):
    with pytest.raises(InputError, match=r"row 2.*--decimal.*--thousands"):
        read_features(read_sheet(saved(text), TableLayout(), ["x"]), ["x"])
