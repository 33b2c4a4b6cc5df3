"""Compressed and Parquet files, amounts, stray labels, and what `predict` writes."""

import csv
import gzip
import io
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mipdisc import Plane, Rule
from mipdisc.tables.layout import TableLayout
from mipdisc.tables.sheets import read_sheet
from mipdisc.tables.values import read_features
from tests.command import refusal, run, run_json

QUICK = ("--target", "y", "--heuristic-only", "--budget", 0.02)
TABLE = pd.DataFrame(
    {
        "dose": [0.1, 0.3, 0.7, None, 1.1, 0.3],
        "town": ["Köln", "Bonn", None, "Bonn", "Köln", "Köln"],
        "new": [True, False, True, False, False, True],
        "y": [0, 0, 1, 1, 1, 0],
    }
)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text):
    Path("t.csv").write_text(text, encoding="utf-8")
    return "t.csv"


@pytest.mark.parametrize("name", ["t.csv.gz", "t.CSV.BZ2", "t.tsv.xz", "t.zip", "t.parquet"])
def test_every_format_gives_the_rule_and_the_predictions_of_the_plain_file(name):
    TABLE.to_csv("plain.csv", index=False)
    if name.endswith("parquet"):
        TABLE.astype({"dose": "float32", "town": "category"}).to_parquet(name)
    else:
        TABLE.to_csv(name, index=False, sep="\t" if "tsv" in name else ",")
    flags = (*QUICK, "--missing", "median", "--save", "rule.json")
    assert run_json("fit", name, *flags)["rule"] == run_json("fit", "plain.csv", *flags)["rule"]
    assert run("predict", "rule.json", name, "-o", f"out-{name}") == (0, "", "")
    out = (
        pd.read_parquet(f"out-{name}")
        if "parquet" in name
        else pd.read_csv(f"out-{name}", sep=None, engine="python")
    )
    assert out.prediction.tolist() == Rule.load("rule.json").predict(TABLE).tolist()
    assert out.dose.dtype.itemsize == (4 if "parquet" in name else 8)


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.parquet"])
def test_predict_passes_on_parquets_other_types(output):
    table = {
        "x": [Decimal("1.10"), None],
        "at": pd.date_range("2024", periods=2, tz="UTC"),
        "tags": [["a", "b"], []],
    }
    pd.DataFrame(table, index=pd.Index([7, 9], name="id")).to_parquet("t.parquet")
    Rule(("x",), (Plane((1,), 1, "up"),), "down").save("rule.json")
    assert run("predict", "rule.json", "t.parquet", "--skip-missing", "-o", output).status == 0
    out = {".csv": pd.read_csv, ".xlsx": pd.read_excel, ".parquet": pd.read_parquet}[Path(output).suffix](
        output
    )
    assert (out.id.tolist(), out.prediction.fillna("").tolist()) == ([7, 9], ["up", ""])


@pytest.mark.parametrize("name", ["t.csv.gz", "t.csv.bz2", "t.csv.xz", "t.zip", "t.parquet"])
def test_a_damaged_file_is_refused(name):
    (TABLE.to_parquet if "parquet" in name else TABLE.to_csv)(name)
    for content in (Path(name).read_bytes()[:-20], b"a,y\n1,0\n2,1\n"):
        Path(name).write_bytes(content)
        assert name in refusal("fit", name, *QUICK)


def test_an_archive_of_two_tables_is_refused():
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr("a.csv", "a,y\n1,0\n2,1\n")
        archive.writestr("b.csv", "a,y\n1,1\n2,0\n")
    assert "b.csv" in refusal("fit", "t.zip", *QUICK)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ('x,z\n"$1,200.50",0\n$300.00,0\n($4.00),0\n-$2,0\n', [1200.5, 300, -4, -2]),
        ('x,z\n"$1,200",0.5\n$300,0\n', [1200, 300]),
        ("x;z\n1.200,50 €;0\n3\u00a0€;0\n", [1200.5, 3]),
        ("x;z\nCHF 1'200.50;0\nCHF 3;0\n", [1200.5, 3]),
        ("x;z\nR$ 1.200,50;0\nR$ 3,00;0\n", [1200.5, 3]),
        ("x,z\n7.5%,0\n1.1%,0\n0,0\n", [0.075, 0.011, 0]),
        ("x;z\n7,5 %;0\n-30 %;0\n", [0.075, -0.3]),
    ],
)
def test_money_and_percentages_are_numbers(text, numbers):
    sheet = read_sheet(Path(saved(text)), TableLayout(), ["x"])
    assert read_features(sheet, ["x"]).x.tolist() == numbers


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("$5|€7", "one unit"),
        ("5%|7", "one unit"),
        ("5 €|1.200 €", "--thousands"),
        ("5 €|1,200 €", "--thousands"),
    ],
)
def test_amounts_in_two_units_or_with_two_readings_are_refused(cells, cause):
    rows = "".join(f'"{cell}",{k}\n' for k, cell in enumerate(cells.split("|")))
    error = refusal("fit", saved("x,y\n" + rows), *QUICK)
    assert "row 3" in error
    assert cause in error


def test_a_rule_from_amounts_predicts_plain_numbers():
    rows = '"$1,200.50",5%,no\n$300.00,7.5%,no\n"$9,000.00",5%,yes\n$250.25,30%,yes\n' * 3
    assert run_json("fit", saved("owed,rate,y\n" + rows), *QUICK, "--save", "rule.json")["errors"] == 0
    out = run("predict", "rule.json", saved("owed,rate\n1200.5,0.05\n250.25,0.3\n")).out
    assert pd.read_csv(io.StringIO(out)).prediction.tolist() == ["no", "yes"]


def test_dates_that_repeat_are_named():
    rows = "".join(f"2024-03-{1 + i % 14:02},{i % 9},{i % 9 > 4}\n" for i in range(60))
    assert "'visit' holds dates" in refusal("fit", saved("visit,pain,y\n" + rows), *QUICK)


@pytest.mark.parametrize("command", ["fit", "card", "evaluate"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,y\nAnswer,Answer\n" + "tea,yes\ncoffee,no\nmilk,maybe\n" * 5, "second header row, with 'Answer'"),
        ("a,y\n" + "1,late\n2,paid\n" * 20 + "1,late.\n", "'late.' has only 1 row, in row 42"),
        ("a,y\n" + "1,late\n2,paid\n" * 2 + "1,late.\n", "is it 'late'?"),
        ("a,y\n" + "1,late\n2,paid\n" * 20 + "60,Total\n", "'Total' has only 1 row"),
        ("a,y\n" + "1,late\n2,paid\n3,written off\n" * 40 + "3,writen off\n" * 2, "is it 'written off'?"),
    ],
    ids=range(5),
)
def test_a_label_that_names_no_class_is_refused(command, text, cause):
    assert cause in refusal(command, saved(text), "--target", "y")


def test_rare_classes_that_are_meant_are_kept():
    rows = "a,y\n" + "1,A\n2,typical\n" * 40
    assert len(run_json("fit", saved(rows + "3,B\n"), *QUICK, "--categorical", "y")["classes"]) == 3
    assert len(run_json("fit", saved(rows + "3,A+\n4,atypical\n" * 2), *QUICK)["classes"]) == 4
    ran = run("fit", saved(rows + "3,B\n" * 5 + "4,C\n"), *QUICK)
    assert (ran.status, "'C' has only 1 row" in ran.err) == (0, True)


@pytest.mark.parametrize("rows", ["1,no\n8,yes\n", "tea,no\npop,yes\n"])
def test_a_header_that_joined_files_repeat_is_left_out(rows):
    ran = run("fit", saved(("a,y\n" + rows * 5) * 2), *QUICK)
    assert (ran.status, "header repeated in row 12" in ran.err) == (0, True)


def test_one_label_in_two_unicode_forms_is_one_class():
    result = run_json("fit", saved("a,y\n" + "1,refus\u00e9\n2,admis\n" * 20 + "1,refuse\u0301\n"), *QUICK)
    assert [(tally["label"], tally["rows"]) for tally in result["classes"]] == [
        ("admis", 20),
        ("refus\u00e9", 21),
    ]


def test_fit_card_and_predict_agree_on_the_rows_with_gaps():
    path = saved("a,home,y\n" + "1,own,no\n9,rent,yes\n1,NA,yes\nnull,own,no\n" * 10)
    for command in (
        ("fit", *QUICK, "--save", "rule.json"),
        ("card", "--target", "y", "--folds", 0, "--heuristic-only"),
    ):
        assert (
            sum(
                tally["rows"]
                for tally in run_json(command[0], path, *command[1:], "--missing", "drop")["classes"]
            )
            == 20
        )
    run("fit", path, *QUICK, "--features", "home", "--missing", "drop", "--save", "rule.json")
    out = pd.read_csv(io.StringIO(run("predict", "rule.json", path, "--skip-missing").out))
    assert np.flatnonzero(out.prediction.isna()).tolist() == list(range(2, 40, 4))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=A1"])
def test_no_text_becomes_a_formula_in_csv(text):
    book = openpyxl.Workbook()
    for row in (["x", text], [-1, text]):
        book.active.append(row)
    for cell in book.active["B"]:
        cell.data_type = "s"
    book.save("t.xlsx")
    Rule(("x",), (), text).save("rule.json")
    out = run("predict", "rule.json", "t.xlsx", "--column", "=B1").out
    assert list(csv.reader(io.StringIO(out))) == [["x", f"'{text}", "'=B1"], ["-1", f"'{text}", f"'{text}"]]
    run("predict", "rule.json", saved("x,note\n1,=A1\n"), "-o", "out.csv.gz")
    assert gzip.decompress(Path("out.csv.gz").read_bytes()).decode().endswith(f"1,=A1,'{text}\n")


@pytest.mark.parametrize("label", ["+", "-", "-1", "+1", "-2.5%", ">50K"])
def test_labels_that_no_spreadsheet_runs_are_written_as_they_are(label):
    Rule(("x",), (), label).save("rule.json")
    assert run("predict", "rule.json", saved("x\n1\n")) == (0, f"x,prediction\n1,{label}\n", "")
