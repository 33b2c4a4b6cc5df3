import datetime

import numpy as np
import openpyxl
import pytest

from mipdisc import InputError, MipdiscWarning, Problem
from mipdisc.tables import sheets
from mipdisc.tables.sheets import Layout, read_sheet
from mipdisc.tables.values import read_features, read_labels, warn_of_identifiers

CLEAN = "size,town,paid\n1.5,Köln,yes\n-2,Bonn,no\n30.25,Köln,no\n4,Köln,yes\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def problem_of(path, categorical=(), missing="refuse", **layout):
    sheet = read_sheet(path, Layout(**layout))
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
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(content, saved):
    assert_clean(problem_of(saved(content)))


@pytest.mark.parametrize(
    ("content", "named", "layout"),
    [
        (CLEAN.replace(",", ";"), "--sep", {"sep": ";"}),
        (CLEAN.replace(",", "\t"), "--sep", {"sep": "tab"}),
        (SEMICOLONS, "--sep", {"sep": ";", "decimal": ","}),
        (CLEAN.replace("1.5", '"1,5"').replace("30.25", '"30,25"'), "--decimal", {"decimal": ","}),
        (CLEAN.encode("cp1252"), "--encoding", {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), "--encoding", {"encoding": "utf-16"}),
        ("Invoices\n\n" + CLEAN, "--skip-rows", {"skip_rows": 2}),
        ("Invoices,,\n" + CLEAN, "--skip-rows", {"skip_rows": 1}),
        ("\n" + CLEAN, "--skip-rows", {"skip_rows": 1}),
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
        (CLEAN.replace("town", "size"), {}, "two columns .* 'size'"),
        (SEMICOLONS.replace("30,25", "1.234"), {"sep": ";", "decimal": ","}, "'1.234' in row 4"),
        (CLEAN.replace("size", "Size"), {}, "but has 'Size'"),
        ("size,town,paid\n", {}, "no rows"),
        ("", {}, "nothing in row 1"),
        (CLEAN, {"encoding": "klingon"}, "unknown --encoding"),
        (CLEAN, {"sep": ";;"}, "one character"),
        (CLEAN, {"sheet": "2"}, "workbooks"),
    ],
)
def test_a_fault_is_named_with_the_files_own_row_number(content, layout, cause, saved):
    with pytest.raises(InputError, match=cause):
        problem_of(saved(content), **layout)


def test_a_file_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="past the limit"):
        problem_of(saved(CLEAN))


@pytest.mark.parametrize("decimal", ".,")
def test_numbers_are_read_exactly(decimal, saved):
    numbers = np.random.default_rng(0).normal(size=500) * 10.0 ** np.linspace(-30, 30, 500)
    text = "\n".join(["x", *map(repr, numbers.tolist())]).replace(".", decimal)
    sheet = read_sheet(saved(text), Layout(sep=";", decimal=decimal))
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
    sheet = read_sheet(saved("y\n" + spelled.replace(" ", "\n")), Layout())
    assert [(type(label), label) for label in read_labels(sheet, "y")] == [(type(x), x) for x in labels]


def test_labels_in_mixed_case_take_their_usual_spelling(saved):
    sheet = read_sheet(saved("y\nyes\nYES\nno\nyes \n"), Layout())
    with pytest.warns(MipdiscWarning, match="'YES' as 'yes'"):
        assert read_labels(sheet, "y").tolist() == ["yes", "yes", "no", "yes"]


def test_na_is_a_name_among_categories_and_a_gap_among_numbers(saved):
    problem = problem_of(saved(CLEAN.replace("Bonn", "NA").replace("-2", "NA")), missing="median")
    assert problem.features == ("size", "town=NA")
    assert problem.X[1].tolist() == [4, 1]


def test_codes_can_be_declared_categories(saved):
    path = saved(CLEAN.replace("Köln", "01067").replace("Bonn", "04109"))
    assert problem_of(path).features == ("size", "town")
    assert problem_of(path, ["town"]).features == ("size", "town=04109")


@pytest.mark.parametrize(("name", "step"), [("customer_id", 7), ("line", 1)])
def test_numbers_that_identify_rows_are_named(name, step, saved):
    rows = [f"{100 + step * i},{i * i}" for i in range(12)]
    sheet = read_sheet(saved("\n".join([f"{name},paid", *rows])), Layout())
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


@pytest.mark.parametrize("layout", [{"sheet": "Data"}, {"sheet": "2", "decimal": ","}])
def test_a_workbook_reads_like_the_clean_file(layout, tmp_path):
    assert_clean(problem_of(workbook(tmp_path / "book.xlsx"), skip_rows=2, **layout))


@pytest.mark.parametrize(
    ("first_size", "layout", "cause"),
    [
        (1.5, {}, "--sheet"),
        (1.5, {"sheet": "Sums"}, "only 'Sheet', 'Data'"),
        (1.5, {"sheet": "Data"}, "--skip-rows"),
        (1.5, {"sheet": "Data", "skip_rows": 99}, "no rows"),
        ("#DIV/0!", {"sheet": "Data", "skip_rows": 2}, "missing value .* in row 5"),
        (datetime.date(2020, 5, 1), {"sheet": "Data", "skip_rows": 3}, "row 5 has '2020-05-01"),
    ],
)
def test_a_workbooks_faults_are_named(first_size, layout, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        problem_of(workbook(tmp_path / "book.xlsx", first_size), **layout)


def test_text_that_is_named_like_a_workbook_is_refused(saved):
    with pytest.raises(InputError, match=r"not an \.xlsx workbook"):
        problem_of(saved(CLEAN, "book.xlsx"))
