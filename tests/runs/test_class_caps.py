"""Caps on a class's errors for machines and oblique trees, against brute force."""

import numpy as np
import pytest

import mipdisc
from mipdisc import InputError, MipdiscWarning, Problem
from mipdisc.estimators import HyperplaneClassifier, ObliqueTreeClassifier
from tests.brute_classes import best_capped_tree, best_machine, class_table, keeps_caps, predictions

CAPS = [{0: 0}, {1: 0.2, 2: 0.3}, {2: 0.1}]


def check(result, X, y, weights, caps, best):
    """The rule keeps the caps with the fewest errors, or there is none, as brute force says."""
    assert result.errors == best
    if best is not None:
        lost = np.bincount(y, weights * (predictions(result.rule.to_dict(), X) != y))
        assert keeps_caps(lost, y, weights, caps)
        assert result.lower_bound <= lost.sum() == best


@pytest.mark.parametrize("seed", range(6))
def test_the_heuristic_finds_the_best_machine_within_the_caps(seed):
    (X, y, weights), caps = class_table(seed, rows=10, classes=3 + seed % 2, levels=4), CAPS[seed % 3]
    result = mipdisc.fit(X, y, sample_weight=weights, max_error_rate=caps, heuristic_only=True, budget=0.5)
    check(result, X, y, weights, caps, best_machine(X, y, weights, caps))


@pytest.mark.parametrize("seed", range(6))
def test_the_heuristic_finds_the_best_tree_within_the_caps(seed):
    (X, y, weights), caps = class_table(seed, rows=14, classes=3 + seed % 2, levels=4), CAPS[seed % 3]
    limit, min_leaf = 1 if seed % 4 > 1 else None, 1 + (seed % 5 == 0)
    problem = Problem(X, y, sample_weight=weights, max_error_rate=caps, max_features=limit)
    result = mipdisc.fit(
        problem, depth=2, model_options={"min_leaf": min_leaf}, heuristic_only=True, budget=0.6
    )
    check(
        result,
        X,
        y,
        weights,
        caps,
        best_capped_tree(X, y, weights, 2, caps, min_leaf=min_leaf, max_features=limit),
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("formulation", ["gehrlein", "oct"])
def test_a_cold_model_keeps_the_caps(seed, formulation):
    (X, y, weights), caps = class_table(seed, rows=8, levels=4), CAPS[seed]
    problem = Problem(X, y, sample_weight=weights, max_error_rate=caps)
    best = (
        best_capped_tree(X, y, weights, 1, caps)
        if formulation == "oct"
        else best_machine(X, y, weights, caps)
    )
    check(mipdisc.fit(problem, formulation=formulation, warm_start=False), X, y, weights, caps, best)


@pytest.mark.parametrize("seed", range(3))
def test_the_default_run_bounds_one_capped_split(seed):
    (X, y, weights), caps = class_table(seed, rows=12, levels=4), CAPS[seed]
    result = mipdisc.fit(X, y, sample_weight=weights, family="tree", max_error_rate=caps, budget=0.05)
    check(result, X, y, weights, caps, best_capped_tree(X, y, weights, 1, caps))


def test_caps_that_no_machine_keeps_give_no_rule():
    X, y = np.array([[0.0], [1], [2], [3], [4]]), [0, 1, 0, 2, 2]
    result = mipdisc.fit(X, y, max_error_rate={0: 0, 1: 0}, budget=0.1)
    assert (result.rule, result.status) == (None, "infeasible")


@pytest.mark.parametrize("rows", [400, 5000])
@pytest.mark.parametrize("model", [HyperplaneClassifier(), ObliqueTreeClassifier()], ids=str)
def test_a_rare_class_is_caught_at_no_more_cost_than_a_rule_that_we_know(model, rows):
    rng = np.random.default_rng(0)
    y = rng.choice(3, rows, p=[0.55, 0.4, 0.05])
    X = rng.normal(size=(rows, 3)) + np.array([[0, 0, 0], [3, 0, 0], [0, 1.5, 0]])[y]
    threshold = np.quantile(X[y == 2, 1], 0.1, method="lower")
    known = np.where(X[:, 1] >= threshold, 2, X[:, 0] > 1.5)
    given = model.set_params(max_error_rate={2: 0.1}, heuristic_only=True, budget=0.1).fit(X, y).predict(X)
    assert np.mean(given[y == 2] != 2) <= 0.1
    assert np.count_nonzero(given != y) <= np.count_nonzero(known != y)


@pytest.mark.parametrize("depth", [1, 2])
def test_a_start_that_breaks_a_cap_is_dropped(depth):
    X, y = np.array([[0.0], [0], [0], [1], [2]]), [0, 0, 2, 1, 1]
    start = mipdisc.fit(X, y, depth=depth, heuristic_only=True, budget=0.05)
    with pytest.warns(MipdiscWarning, match="breaks a side constraint"):
        result = mipdisc.fit(
            X, y, depth=depth, max_error_rate={2: 0}, warm_start=start, heuristic_only=True, budget=0.2
        )
    assert (start.errors, result.errors) == (1, 2)


def test_a_price_on_splits_is_refused_beside_a_cap():
    with pytest.raises(InputError, match="split_price does not go with max_error_rate"):
        mipdisc.fit(*class_table(0)[:2], depth=2, max_error_rate={0: 0}, model_options={"split_price": 1})
