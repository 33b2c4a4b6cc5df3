import shutil
from pathlib import Path

import openpyxl
import pytest

from mipdisc import Rule
from tests.command import refusal, run

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(autouse=True)
def rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FIXTURES / "rule-format-1.json", "plain.json")
    shutil.copy(FIXTURES / "rule-format-2.json", "encoded.json")


def table(text):
    Path("t.csv").write_text(text, encoding="utf-8")
    return "t.csv"


def test_other_columns_and_the_order_of_rows_stay_as_typed():
    ran = run(
        "predict", "plain.json", table('zip,nodes,note,note,age\n01067,11.0,"ä, b",NA,50\n2,2,,1e3,050\n')
    )
    assert ran == (
        0,
        'zip,nodes,note,note,age,prediction\n01067,11.0,"ä, b",NA,50,died\n2,2,,1e3,050,survived\n',
        "",
    )


def test_a_given_separator_is_kept():
    ran = run("predict", "plain.json", table("age;nodes\n50,5;11\n"), "--sep", ";", "--decimal", ",")
    assert ran.out == "age;nodes;prediction\n50,5;11;died\n"


def test_gaps_are_filled_and_an_unseen_category_is_reported():
    ran = run("predict", "encoded.json", table("debt,region\n,south\n6,\n5,east\n"))
    assert ran.out.split() == ["debt,region,prediction", ",south,yes", "6,,yes", "5,east,no"]
    assert "'east' in row 4" in ran.err


def test_a_gap_without_a_median_is_refused_or_skipped():
    assert "row 2" in refusal("predict", "plain.json", table("age,nodes\n,1\n50,11\n"))
    ran = run("predict", "plain.json", "t.csv", "--skip-missing")
    assert ran.out.split()[1:] == [",1,", "50,11,died"]
    assert "1 row" in ran.err


def test_a_constant_rule_needs_no_column():
    Rule(("age",), (), 0).save("constant.json")
    assert run("predict", "constant.json", table("name\nAda\n")).out == "name,prediction\nAda,0\n"


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("age\n50\n", "", "no column 'nodes'"),
        ("age,nodes\n50,few\n", "", "row 2 has 'few'"),
        ("age,nodes\n50,1_0\n", "", "row 2 has '1_0'"),
        ("age,nodes,prediction\n50,1,x\n", "", "--column"),
        ("age,nodes\n50,1\n", "-o t.csv", "overwrite"),
        ("age,nodes\n50,1\n", "-o plain.json", "overwrite"),
    ],
)
def test_bad_input_is_refused(text, flags, cause):
    assert cause in refusal("predict", "plain.json", table(text), *flags.split())


def test_a_workbook_keeps_numbers_as_numbers_and_text_as_text():
    book = openpyxl.Workbook()
    for row in [["zip", "note", "age", "nodes"], ["01067", "=1+1", 50.5, 11]]:
        book.active.append(row)
    book.active["B2"].data_type = "s"
    book.save("in.xlsx")
    assert run("predict", "plain.json", "in.xlsx", "-o", "out.xlsx") == (0, "", "")
    written = [(cell.value, cell.data_type) for cell in openpyxl.load_workbook("out.xlsx").active[2]]
    assert written == [("01067", "s"), ("=1+1", "s"), (50.5, "n"), (11, "n"), ("died", "s")]
    assert "formula" in run("predict", "plain.json", "in.xlsx").err


def test_a_tsv_file_gets_tabs():
    run("predict", "plain.json", table("age,nodes\n50,2\n"), "-o", "out.tsv")
    assert Path("out.tsv").read_text().startswith("age\tnodes\tprediction\n")


def test_a_codec_that_is_not_for_text_is_refused():
    assert "--encoding" in refusal("predict", "plain.json", table("age,nodes\n50,2\n"), "--encoding", "rot13")
