"""Limits on the disparity between groups, against brute force in exact arithmetic."""

import json
import math
import pickle
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import mipdisc
from mipdisc.errors import InputError
from tests import brute
from tests.command import refusal, run, run_json
from tests.search.harness import SmallTasks, assert_proves, searched

RATES = ("fpr", "fnr", "error", "selection")


def disparity(rate, said, y, group, weights=None):
    """The largest rate of a group minus the smallest, straight from the definition."""
    said, y, group = np.asarray(said, dtype=bool), np.asarray(y, dtype=bool), np.asarray(group)
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
    among = {"fpr": ~y, "fnr": y}.get(rate, np.ones(len(y), dtype=bool))
    counted = said if rate == "selection" else said != y
    members = [among & (group == name) for name in set(group.tolist())]
    shares = [Fraction(weights[rows & counted].sum()) / Fraction(weights[rows].sum()) for rows in members]
    return max(shares) - min(shares)


def labellings(X, max_features=None, signs=None, integer_weights=None):
    count = X.shape[1]
    signs = np.array([(signs or {}).get(f"x{j}", 0) for j in range(count)])
    if not integer_weights:
        subsets = map(list, combinations(range(count), max_features or count))
        return np.vstack([brute.half_spaces(X[:, used], signs[used]) for used in subsets])
    vectors = np.array([*product(range(-integer_weights, integer_weights + 1), repeat=count)])
    kept = ((vectors != 0).sum(axis=1) <= (max_features or count)) & (vectors * signs >= 0).all(axis=1)
    return np.array([scores > cut for scores in vectors[kept] @ X.T for cut in (-math.inf, *scores)])


def tiny_case(seed, **constraints):
    """A table full of ties, its options, and the fewest errors that keep them."""
    rng, groups = np.random.default_rng(seed), 2 + (seed % 5 == 4)
    X, y = brute.grid_table(seed, 13, 3 if constraints else 2, levels=3 + seed % 2)
    group = rng.integers(groups, size=len(y))
    y[: 2 * groups], group[: 2 * groups] = [0, 1] * groups, np.arange(groups).repeat(2)
    weights = (
        np.ones(len(y)),
        rng.integers(1, 4, len(y)) * (np.arange(len(y)) != 9),
        1 + rng.random(len(y)),
    )[seed % 3]
    limits = {RATES[seed % 4]: rng.choice([0.0, 0.1, 0.25]), RATES[rng.integers(4)]: rng.choice([0.1, 0.2])}
    cap, costs = 0.3 if seed % 7 == 3 else 1, weights * np.where(y, 1 + seed % 2, 1)
    best = min(
        (
            costs @ (said != y)
            for said in np.unique(labellings(X, **constraints), axis=0)
            if weights @ (~said & (y == 1)) <= cap * (weights @ y)
            and all(disparity(r, said, y, group, weights) <= Fraction(str(d)) for r, d in limits.items())
        ),
        default=math.inf,
    )
    options = {"sample_weight": weights, "class_weight": {1: 1 + seed % 2}, "max_error_rate": {1: cap}}
    return mipdisc.Problem(
        X, y, sensitive_features=group, max_disparity=limits, **options, **constraints
    ), best


def unequal_groups(rows, features=3, seed=0):
    """A table on which the best plane treats the two groups very differently."""
    rng = np.random.default_rng(seed)
    group, X = rng.integers(2, size=rows), rng.normal(size=(rows, features))
    X[:, 0] += 1.5 * group
    y = (X.sum(axis=1) + 0.8 * rng.normal(size=rows) > 0.7).astype(int)
    return pd.DataFrame(X.round(2)).add_prefix("x"), y, np.array(["a", "b"])[group]


@pytest.mark.parametrize("seed", range(60))
def test_a_cold_search_matches_brute_force(seed):
    problem, best = tiny_case(seed)
    assert_proves(mipdisc.fit(problem, warm_start=False, time_limit=None), best)


CONSTRAINTS = [
    {"max_features": 2},
    {"signs": {"x0": 1, "x1": -1}, "max_features": 2},
    {"integer_weights": 2},
    {"integer_weights": 9, "max_features": 2, "signs": {"x2": 1}},
    {"integer_weights": 8},
]


@pytest.mark.parametrize("seed", range(30))
def test_limits_combine_with_the_other_side_constraints(seed):
    problem, best = tiny_case(seed, **CONSTRAINTS[seed // 6])
    assert_proves(mipdisc.fit(problem, warm_start=False, time_limit=None), best)
    found = mipdisc.fit(problem, heuristic_only=True, budget=0.2)
    assert (found.errors if found.rule else math.inf) == pytest.approx(best)


@pytest.mark.parametrize("seed", [0, 1, 3, 4, 6])
def test_a_model_keeps_the_limits(seed):
    problem, best = tiny_case(seed)
    result = mipdisc.fit(problem, formulation="strong", solver="highs", warm_start=False)
    assert (result.errors if result.rule else math.inf) == pytest.approx(best)
    assert result.rule is None or problem.admits(result.rule)


@pytest.mark.parametrize("seed", range(6))
def test_a_deep_search_matches_every_line_through_two_rows(seed):
    X, y, group = unequal_groups(70, 2, seed)
    X, rate = X.to_numpy() + 1e-3 * np.random.default_rng(seed).random(X.shape), RATES[seed % 4]
    angles = np.sort([math.atan2(*(a - b)) % math.pi for a, b in combinations(X, 2)])
    between = (angles + np.append(angles[1:], angles[0] + math.pi)) / 2
    ranks = (np.c_[np.cos(between), -np.sin(between)] @ X.T).argsort(axis=1).argsort(axis=1)
    said = np.unique(np.packbits(ranks[:, None] >= np.arange(71)[:, None], axis=2).reshape(-1, 9), axis=0)
    said = np.unpackbits(said, axis=1, count=70).astype(bool)
    by_errors = sorted([*said, *~said], key=lambda labels: (labels != y).sum())
    best = next(s for s in by_errors if disparity(rate, s, y, group) <= Fraction(2, 100))
    problem = mipdisc.Problem(X * [1e6, 1e-3], y, sensitive_features=group, max_disparity={rate: 0.02})
    assert_proves(searched(problem, "conflicts", client=SmallTasks(3e5, jobs=2)), (best != y).sum())


@pytest.mark.parametrize("constraints", [{}, {"integer_weights": 12}])
def test_a_search_resumes_from_its_checkpoint(tmp_path, constraints):
    X, y, group = unequal_groups(120)
    problem = mipdisc.Problem(X, y, sensitive_features=group, max_disparity={"fpr": 0.01}, **constraints)
    whole, path = searched(problem, "conflicts"), tmp_path / "search.json"
    assert (
        searched(problem, "conflicts", checkpoint=path, client=SmallTasks(1e6, tasks=4)).status == "stopped"
    )
    assert_proves(searched(problem, "conflicts", checkpoint=path), whole.errors)


def test_real_weights_give_a_bound_for_whole_weights():
    X, y, group = unequal_groups(80, 4)
    options = {"sensitive_features": group, "max_disparity": {"selection": 0.05}}
    real = mipdisc.fit(X, y, **options)
    whole = searched(mipdisc.Problem(X, y, integer_weights=3, **options), "real weights")
    assert 0 < real.errors == whole.lower_bound


def test_multipliers_bound_a_cap_as_boxes_do():
    X, y, _ = unequal_groups(300)
    problem = mipdisc.Problem(X, y, max_error_rate={1: 0.02})
    by_conflicts = searched(problem, "conflicts")
    assert_proves(by_conflicts, searched(problem, "boxes").errors)
    assert by_conflicts.nodes < 2_000


def test_the_result_is_recounted_from_the_rule():
    X, y, group = unequal_groups(150)
    weights = 1 + np.arange(150) % 3
    options = {"sample_weight": weights, "class_weight": "balanced", "sensitive_features": group}
    free, result = (mipdisc.fit(X, y, max_disparity=most, **options) for most in (None, {"selection": 0.1}))
    said = result.rule.predict(X)
    assert result.disparity == {rate: float(disparity(rate, said, y, group, weights)) for rate in RATES}
    assert result.disparity["selection"] <= 0.1 < free.disparity["selection"]
    assert [(own.group, own.rows) for own in result.group_rates] == [
        (name, weights[group == name].sum()) for name in "ab"
    ]
    assert json.loads(json.dumps(result.to_dict()))["group_rates"][1]["group"] == "b"
    assert f"{result.disparity['fnr']:.2%}" in str(pickle.loads(pickle.dumps(result)))


def test_a_disparity_that_equals_its_limit_is_allowed():
    X = np.r_[np.arange(20) < 8, np.arange(20) < 7][:, None] * 1.0
    result = mipdisc.fit(
        X, X[:, 0], sensitive_features=np.arange(40) // 20, max_disparity={"selection": 0.05}
    )
    assert (result.errors, result.disparity["selection"]) == (0, 0.05)


def test_several_columns_give_a_group_for_each_combination():
    X, y, group = unequal_groups(60)
    columns = pd.DataFrame({"sex": group, "old": X.x1 > 0})
    names = mipdisc.Problem(X, y, sensitive_features=columns).groups.names
    assert names == ("a, False", "a, True", "b, False", "b, True")


def test_bands_are_groups_in_their_own_order():
    X, y, _ = unequal_groups(60)
    result = mipdisc.fit(X, y, sensitive_features=pd.cut(np.arange(1, 61), [0, 5, 10, 60]))
    groups = json.loads(json.dumps(result.to_dict()))["group_rates"]
    assert [(own["group"], own["rows"]) for own in groups] == [
        ("(0, 5]", 5),
        ("(5, 10]", 5),
        ("(10, 60]", 50),
    ]


GROUP = ["a", "a", "b", "b", "c", "c"]


@pytest.mark.parametrize("make", [mipdisc.Problem, mipdisc.fit_card])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sensitive_features": None}, "needs groups"),
        ({"sensitive_features": ["a", None, *GROUP[2:]]}, "group of row 1 is missing"),
        ({"sensitive_features": pd.Categorical(GROUP, list("abcd"))}, "group 'd' is empty"),
        ({"sample_weight": [1, 1, 1, 1, 0, 0]}, "group 'c' is empty"),
        ({"sensitive_features": [*GROUP[:5], "d"]}, "group 'd' has no rows of class 0"),
        ({"sensitive_features": ["a"] * 6}, "2 to 10 groups"),
        ({"sensitive_features": GROUP[:5]}, "lengths differ"),
        ({"max_disparity": {"tpr": 0.1}}, "the rates are fpr, fnr"),
        ({"max_disparity": {"fpr": 5}}, "between 0 and 1"),
        ({"max_disparity": {"fpr": math.nan}}, "between 0 and 1"),
        ({"max_disparity": 0.1}, "must map rates"),
    ],
)
def test_bad_groups_and_limits_are_refused(make, options, message):
    options = {"sensitive_features": GROUP, "max_disparity": {"fpr": 0.1}} | options
    with pytest.raises(InputError, match=message):
        make(np.arange(6.0)[:, None], [0, 1] * 3, **options)


@pytest.mark.parametrize("family", ["sps", "region", "tree"])
def test_a_rule_of_several_planes_is_refused(family):
    X, y, group = unequal_groups(40)
    with pytest.raises(InputError, match="one plane"):
        mipdisc.fit(X, y, sensitive_features=group, max_disparity={"fpr": 0.1}, family=family, depth=2)


def test_dropped_rows_take_their_groups_along():
    X, y, group = unequal_groups(40)
    X.loc[3, "x0"], group = np.nan, pd.Series(group).mask(np.arange(40) == 7)
    problem = mipdisc.Problem(X, y, sensitive_features=group, missing="drop")
    assert [problem.groups.names[code] for code in problem.groups.codes] == group.drop([3, 7]).tolist()


@pytest.mark.parametrize("kind", [mipdisc.HyperplaneClassifier, mipdisc.ScorecardClassifier])
def test_an_estimator_takes_the_groups_in_fit(kind):
    X, y, group = unequal_groups(150)
    model = clone(kind(max_disparity={"selection": 0.1}, heuristic_only=True))
    said = model.fit(X, y, sensitive_features=group).predict(X)
    assert model.result_.disparity["selection"] == float(disparity("selection", said, y, group)) <= 0.1
    assert (said != y).mean() < 0.4


def test_cross_validation_splits_the_groups_with_the_rows():
    X, y, group = unequal_groups(120)
    group[np.flatnonzero(y == 0)[0]] = "c"  # one fold learns without this group
    options = {"sensitive_features": group, "max_disparity": {"fpr": 0.05}, "heuristic_only": True}
    scores, said = mipdisc.evaluate(X, y, folds=3, budget=0.1, **options), np.empty(120)
    for result, test in zip(scores.results, scores.held_out, strict=True):
        said[test], train = result.rule.predict(X.iloc[test]), np.setdiff1d(np.arange(120), test)
        assert disparity("fpr", result.rule.predict(X.iloc[train]), y[train], group[train]) <= 0.05
    assert scores.disparity["fpr"] == float(disparity("fpr", said, y, group))
    assert scores.group_rates[2].fnr is None
    assert "held-out rows by group" in str(scores)


def test_the_commands_take_a_group_and_a_limit(tmp_path):
    X, y, group = unequal_groups(150)
    table, card = tmp_path / "table.csv", tmp_path / "card.json"
    X.assign(label=y, sex=group).to_csv(table, index=False)
    asked = (table, "--target", "label", "--group", "sex", "--max-disparity", "selection=0.1,fpr=0.2")
    fitted = run_json("fit", *asked)
    assert (fitted["status"], fitted["rule"]["features"]) == ("optimal", ["x0", "x1", "x2"])
    assert fitted["disparity"]["selection"] <= 0.1
    made = run_json("card", *asked, "--heuristic-only", "--folds", 0, "--save", card)
    assert run_json("evaluate", *asked[:5], "--rule", card)["disparity"] == made["disparity"]
    refitted = run_json("card", table, "--from", card, "--heuristic-only", "--folds", 0)
    assert refitted["max_disparity"] == {"fpr": 0.2, "selection": 0.1}
    assert "by group" in run("evaluate", *asked, "--family", "card", "--folds", 2).out
    assert "--group" in refusal("fit", *asked[:3], "--drop", "sex", *asked[5:])
    assert "RATE=LIMIT" in refusal("fit", *asked[:6], "0.05")
