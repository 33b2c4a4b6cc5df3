from dataclasses import replace

import numpy as np
import pytest

from mipdisc import Plane, Result, Rule
from mipdisc.result import Tally
from tests import FIXTURES

TREE = Rule(("age", "blood pressure"), (Plane((-0.5, 0), -20, "well"), Plane((0.1, -2.25), 3, "ill")), "well")
RESULT = Result(
    rule=TREE,
    errors=7,
    misclassified=3,
    lower_bound=2,
    status="optimal_for_model",
    model_objective=2.0,
    model_bound=1.5,
    classes=(Tally("ill", 8, 1, 5), Tally("well", 12, 2, 2)),
    leaves=(Tally("well", 1, 0, 0), Tally("ill", 9, 2, 2), Tally("well", 10, 1, 5)),
    solver="highs",
    formulation="sps",
    nodes=1200,
    seconds=1.5,
    warnings=("Five rows lie on a plane.",),
)


def test_a_result_shows_its_rule_and_keeps_the_solvers_figures_apart():
    assert str(RESULT).splitlines() == [
        "if -0.5*age > -20:",
        "    predict well  (1 row, 0 wrong)",
        "else if 0.1*age - 2.25*[blood pressure] > 3:",
        "    predict ill  (9 rows, 2 wrong)",
        "else:",
        "    predict well  (10 rows, 1 wrong, costing 5)",
        "",
        "errors       7 (weighted; 3 of 20 rows wrong)",
        "             class ill: 8 rows, 1 wrong, costing 5",
        "             class well: 12 rows, 2 wrong",
        "lower bound  2",
        "status       optimal_for_model: the solver solved its model to the end, "
        "but that does not prove this rule the best",
        "model        objective 2, bound 1.5 (the solver's own figures, not recounted)",
        "run          highs, formulation sps, 1,200 nodes, 1.50 s",
        "warning      Five rows lie on a plane.",
    ]


def test_whole_weights_make_a_points_table():
    assert str(Rule.load(FIXTURES / "rule-format-2.json")).splitlines() == [
        "add up            points",
        "    debt              +1",
        "    region=north       0",
        "    region=south      +3",
        "    region=west       -2",
        "if the total > 5.5:",
        "    predict yes",
        "else:",
        "    predict no",
        "The points of a numeric column are multiplied by its value.",
        "COLUMN=CATEGORY is 1 for a row of that category, and 0 for any other.",
        "Where a value is missing: debt = 4, region = north.",
    ]


def test_a_printed_rule_has_every_digit():
    weights = np.random.default_rng(0).normal(size=12) * 10.0 ** np.arange(-6, 6)
    names = tuple(f"x{j}" for j in range(12))
    printed = str(Rule(names, (Plane(tuple(weights), 1 / 3, 1),), 0))
    left, offset = " ".join(printed[3 : printed.index(":")].split()).split(" > ")
    assert eval(left, dict(zip(names, np.eye(12), strict=True))).tolist() == weights.tolist()
    assert float(offset) == 1 / 3
    assert max(map(len, printed.splitlines())) <= 100


@pytest.mark.parametrize("status", ["infeasible", "time_limit"])
def test_a_result_without_a_rule_says_so(status):
    text = str(Result(rule=None, errors=None, misclassified=None, lower_bound=0, status=status))
    assert text.startswith("No rule was found.")
    assert status in text


def test_users_text_stays_text():
    rule = Rule(("<b>x</b>\x1b[2J",), (Plane((0.5,), 0, "<script>"),) * 2, "a\nb")
    result = replace(RESULT, rule=rule, warnings=("<i>",))
    assert "\x1b" not in str(result)
    assert r"predict a\nb" in str(result)
    html = result._repr_html_()
    assert "&lt;script&gt;" in html
    assert not any(tag in html for tag in ("<b>", "<script>", "<i>"))
