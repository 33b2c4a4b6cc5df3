import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mipdisc import Rule, fit_card
from tests.cards.tables import QUICK, loans
from tests.command import refusal, run, run_json

X, Y = loans()
CARD = ["card", "t.csv", "--target", "bad", "--heuristic-only", "--folds", "0"]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X.assign(bad=Y).to_csv("t.csv", index=False)


def predicted(*flags):
    return pd.read_csv(io.StringIO(run("predict", "card.json", "t.csv", *flags).out))


def test_a_raw_file_becomes_a_card_a_report_predictions_and_sql():
    found = run_json(
        *CARD, "--folds", 2, "--save", "card.json", "--report", "card.html", "--plot", "card.svg"
    )
    rows = predicted("--scores", "--skip-missing")
    assert found["left_out"]["opened"] == "it holds dates or times"
    assert found["errors"] == (rows.prediction != Y).sum()
    assert ((rows.score >= found["rule"]["threshold"]) == (rows.prediction == "yes")).all()
    assert rows.groupby("score").risk.first().tolist() == pytest.approx(
        [r["risk"] for r in found["rule"]["risk"]]
    )
    assert f"{found['holdout']['auc']:.3f}" in Path("card.html").read_text(encoding="utf-8")
    assert Path("card.svg").stat().st_size
    with closing(sqlite3.connect(":memory:")) as base:
        X.to_sql("t", base)
        labels = base.execute(f"SELECT {run('sql', 'card.json').out} FROM t").fetchall()
    assert [label for (label,) in labels] == rows.prediction.tolist()


@pytest.mark.parametrize(("flags", "word"), [((), "missing"), (("--categorical", "late"), "NA")])
def test_words_in_a_file_mean_the_same_to_card_and_to_predict(flags, word):
    late = np.where(X.income.isna(), "NA", np.where(X.late > 1, "2+", X.late))
    pd.DataFrame({"young": X.age <= 30, "late": late, "bad": Y}).to_csv("t.csv", index=False)
    ran = run(*CARD, "--save", "card.json", *flags)
    assert "young is true" in ran.out
    assert f"\n        {word} " in ran.out  # as a band
    assert ("'NA' was read as a missing value" in ran.out) == (word == "missing")
    assert f"errors       {(predicted().prediction != Y).sum()} " in ran.out


def test_a_card_from_a_file_with_na_scores_a_file_with_blanks_alike():
    table = pd.DataFrame({"home": X.home.mask(X.income.isna()), "bad": [None, *Y[1:]]})
    table.to_csv("t.csv", index=False, na_rep="NA")
    found = run_json(*CARD, "--save", "card.json")
    assert any(line["or_missing"] or line["test"] == "missing" for line in found["rule"]["lines"])
    table.to_csv("t.csv", index=False)
    scores = run_json("evaluate", "t.csv", "--target", "bad", "--rule", "card.json")
    assert scores["errors"] == found["errors"]


def test_the_flags_reach_the_card():
    flags = (
        "--lines 3 --max-points 1 --force NOISE --forbid age,home --positive no --missing drop --sign late=-"
    )
    found = run_json(*CARD, *flags.split(), "--class-weight", "balanced")
    lines = found["rule"]["lines"]
    assert {"noise", "late"} <= {line["column"] for line in lines} <= {"noise", "late", "income"}
    assert ({line["points"] for line in lines}, found["rule"]["labels"]) == ({1}, ["yes", "no"])
    assert "The card may not use age, home." in found["terms"]
    assert sum(row["rows"] for row in found["rule"]["risk"]) == X.income.notna().sum()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--missing median", "keep, no-points, drop"),
        ("--report t.csv", "overwrite"),
        ("--plot card.doc", ".png"),
        ("--force age --forbid age", "is forced, but"),
        ("--target home", "a card is for two classes, and the table has 4"),
    ],
)
def test_bad_input_is_refused(flags, cause):
    assert cause in refusal(*CARD, *flags.split())


def test_a_card_is_edited_refitted_and_explained_without_code():
    first = run_json(*CARD, "--lines", 4, "--class-weight", "yes=2", "--save", "card.json")
    flags = ["--remove-line", "income", "--min-sensitivity", 0.9, "--group", "home", "--folds", 2]
    found = run_json(
        "card", "t.csv", "--from", "card.json", *flags, "--heuristic-only", "--save", "card.json"
    )
    rows = predicted("--reasons", 2)
    assert [line["column"] for line in found["rule"]["lines"]] == [
        line["column"] for line in first["rule"]["lines"] if line["column"] != "income"
    ]
    assert first["terms"][0] in found["terms"]
    assert (rows.prediction[Y == "yes"] == "yes").mean() >= 0.9
    assert {group["group"]: group["selection"] for group in found["groups"]} == pytest.approx(
        (rows.prediction == "yes").groupby(rows.home).mean().to_dict()
    )
    assert ((rows.reason_1 == "age 30 or under") <= (X.age <= 30)).all()
    assert rows.reason_2.notna().sum() > 0


def test_a_card_edited_by_hand_gives_totals_but_no_risks():
    saved = run_json(*CARD, "--save", "card.json")["rule"]
    saved["lines"][0]["points"] += 1
    Path("card.json").write_text(json.dumps(saved))
    rows = predicted("--scores")
    assert (rows.score.tolist(), "risk" in rows) == (Rule.from_dict(saved).totals(X).tolist(), False)


def test_a_card_that_was_made_in_python_is_refitted_from_a_file():
    y = pd.Series(Y == "yes", name="bad")
    card = fit_card(X.assign(late=X.late.astype("category")), y, **QUICK).rule
    card.save("card.json")
    X.assign(bad=y).to_csv("t.csv", index=False)
    found = run_json(
        "card", "t.csv", "--from", "card.json", "--keep-points", "--heuristic-only", "--folds", 0
    )
    assert Rule.from_dict(found["rule"]) == card


def test_the_column_of_the_groups_gets_no_line():
    assert "home" not in {line["column"] for line in run_json(*CARD, "--group", "home")["rule"]["lines"]}


def test_evaluate_takes_the_family_card():
    line = ["evaluate", "t.csv", "--target", "bad", "--family", "card", "--max-features", 2, "--folds", 2]
    assert run_json(*line)["confusion"] == run_json(*CARD, "--lines", 2, "--folds", 2)["holdout"]["confusion"]
    assert "--depth cannot be used with --family card" in refusal(*line, "--depth", 2)


def test_a_removed_column_does_not_come_back_as_an_added_line():
    run(*CARD, "--lines", 3, "--force", "late", "--save", "card.json")
    lines = run_json(*CARD, "--from", "card.json", "--remove-line", "late", "--add-lines", 1)["rule"]["lines"]
    assert len(lines) == 3
    assert "late" not in {line["column"] for line in lines}
