import json

import pandas as pd
import pytest
from matplotlib.figure import Figure

from mipdisc import InputError, MipdiscWarning, Rule, plots
from mipdisc.rule.condition import Condition
from tests import FIXTURES

SAVED = json.loads((FIXTURES / "rule-format-3-card.json").read_text())
ROWS = pd.DataFrame(
    {"age": [30, 31, None, 20], "home": ["rent", "own", " ", None], "income": [1, 2, 3, None]}
)


@pytest.fixture
def card():
    return Rule.load(FIXTURES / "rule-format-3-card.json")


def test_a_saved_card_opens_whole(card):
    assert card.to_dict() == SAVED
    assert card.totals(ROWS).tolist() == [3, 0, 1, 4]
    assert card.predict(ROWS).tolist() == ["yes", "no", "no", "yes"]
    assert card.totals([[None] * 4]).tolist() == [2]
    assert card.risks(ROWS) == pytest.approx([0.7, 0.1, 0.21, 0.7])
    assert card.scores(card.transform(ROWS), "no").tolist() == [-0.5, 2.5, 1.5, -1.5]


def test_a_new_category_earns_no_points(card):
    with pytest.warns(MipdiscWarning, match="'boat' in row 0: no line lists it"):
        assert card.totals(ROWS.assign(home="boat")).tolist() == [2, 0, 0, 3]


def test_a_gap_where_training_had_none_is_warned_of():
    with pytest.warns(MipdiscWarning, match="'age' had no missing value in training, but row 2"):
        assert Rule.from_dict(SAVED | {"complete": ["age"]}).totals(ROWS)[2] == 1


def test_lines_that_exclude_each_other_give_no_total_together():
    low = SAVED["lines"][0]
    card = Rule.from_dict(SAVED | {"lines": [low, low | {"test": ">", "value": 60, "points": 3}]})
    assert [row.total for row in card.every_total()] == [0, 2, 3]


def test_text_among_numbers_and_a_missing_column_are_refused(card):
    with pytest.raises(InputError, match="row 0 has 'old'"):
        card.predict(ROWS.assign(age="old"))
    with pytest.raises(InputError, match="no column 'home'"):
        card.predict(ROWS.drop(columns="home"))


def test_a_card_prints_as_it_is_read_aloud(card):
    assert str(card).splitlines() == [
        "add up                               points",
        "    age 30 or under                      +2",
        "    home is rent, shared or missing      +1",
        "    income is missing                    +1",
        "if the total is 3 or more:",
        "    predict yes",
        "else:",
        "    predict no",
        "A missing value earns points only from a line that says so.",
        "A category that a line does not list, such as a new one, earns no points from it.",
        "",
        "total  rows  share of yes  risk of yes  predict",
        "0        50         10.0%        10.0%       no",
        "1         0             -        21.0%       no",
        "2        30         30.0%        32.0%       no",
        "3        20         75.0%        70.0%      yes",
        "4         0             -        70.0%      yes",
    ]


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (Condition("pay", ">", 25000.0, or_missing=True), "pay over 25,000, or missing"),
        (Condition("year", ">=", 1990), "year 1990 or more"),
        (Condition("smokes", "=", True), "smokes is true"),
        (Condition("job", "in", ["a, b", "missing"]), 'job is "a, b" or "missing"'),
        (Condition("a\x1b", "known"), r"a\x1b is known"),
    ],
)
def test_a_condition_has_one_reading(condition, words):
    assert str(condition) == words


@pytest.mark.parametrize(
    "change",
    [
        {"threshold": 2.5},
        {"labels": ["no"]},
        {"risk": SAVED["risk"][::-1]},
        {"columns": []},
        *(
            {"lines": [SAVED["lines"][0] | line]}
            for line in ({"test": "OR"}, {"value": "1"}, {"points": "1"})
        ),
    ],
)
def test_a_damaged_card_is_refused(change):
    with pytest.raises(InputError, match="damaged"):
        Rule.from_dict(SAVED | change)


def test_the_picture_has_the_lines_and_a_bar_for_each_total(card):
    ax = plots.card(card, ax=Figure().subplots())
    assert [bar.get_height() for bar in ax.patches] == [0.1, 0.32, 0.7]
    assert "+2  age 30 or under" in ax.get_title("left")


def test_a_card_of_format_4_opens_whole_with_its_origin():
    saved = json.loads((FIXTURES / "rule-format-4-card.json").read_text())
    card = Rule.from_dict(saved)
    saved["origin"] |= {"group_column": None, "max_disparity": None}  # which a file may leave out
    assert card.to_dict() == saved
    assert (card.origin.target, card.event) == ("late", "late=yes")
    assert card.risks(ROWS) == pytest.approx([0.7, 0.1, 0.21, 0.7])


@pytest.mark.parametrize(
    "edit", [{"points": 1}, {"value": 31}, {"test": ">"}, {"or_missing": True}, {"column": "income"}]
)
def test_an_edited_card_gives_labels_but_not_its_old_risks(edit):
    saved = json.loads((FIXTURES / "rule-format-4-card.json").read_text())
    first, *others = saved["lines"]
    assert not Rule.from_dict(
        saved | {"lines": [*others, first | {"value": 30.0}], "threshold": 1}
    ).has_stale_risks
    card = Rule.from_dict(Rule.from_dict(saved | {"lines": [first | edit, *others]}).to_dict())
    assert len(card.predict(ROWS)) == len(ROWS)
    assert "No risks" in str(card)
    for ask in (lambda: card.risks(ROWS), lambda: card.to_sql("risk"), lambda: plots.card(card)):
        with pytest.raises(InputError, match="--keep-points"):
            ask()


def test_an_edited_card_of_format_3_is_caught_by_a_total_that_it_cannot_have():
    assert Rule.from_dict(SAVED | {"lines": SAVED["lines"][1:]}).has_stale_risks


def banded():
    age, home, income = SAVED["lines"]
    lines = [
        age,
        age | {"test": ">", "value": 50, "points": 1, "or_missing": True},
        age | {"test": ">=", "value": 70, "points": 3},
        home,
        home | {"value": ["shared"], "or_missing": False, "points": 2},
        income | {"points": -2},
    ]
    return Rule.from_dict(SAVED | {"lines": lines})


def test_several_lines_on_a_column_print_as_bands():
    assert [entry[:2] for entry in banded().entries()] == [
        ("age", None),
        ("30 or under", 2),
        ("over 30, up to 50", 0),
        ("over 50, under 70, or missing", 1),
        ("70 or more", 4),
        ("home", None),
        ("rent, or missing", 1),
        ("shared", 3),
        ("any other", 0),
        ("income is missing", -2),
    ]


def test_reasons_name_each_column_once_and_the_weightiest_first():
    rows = pd.DataFrame({"age": [70, 40, 55], "home": ["shared", "own", "shared"], "income": [1, None, None]})
    assert banded().reasons(rows, 3).to_numpy().tolist() == [
        ["age 70 or more", "home is shared", "not (income is missing)"],
        ["", "", ""],
        ["home is shared", "age over 50, or missing", ""],
    ]
