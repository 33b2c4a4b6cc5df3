"""Nearly dependent columns and large offsets, through `fit`, against exact answers."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest

import mipdisc
from tests import brute, brute_classes
from tests.badly_scaled import COMPUTED, RECORDED, table

pytestmark = pytest.mark.filterwarnings("ignore::mipdisc.MipdiscWarning")

SMALL = [kind for kind in RECORDED if kind not in ("an exact sum", "a copy")]  # brute force is slow on four


def saved_errors(result, X, y):
    """The errors of the saved rule, with every number read as the decimal that the file spells."""
    rule = json.loads(json.dumps(result.rule.to_dict()), parse_float=brute.Fraction)
    return brute.recount(rule, X, y)


def assert_optimal(result, X, y, fewest):
    assert (result.status, result.errors, result.lower_bound) == ("optimal", fewest, fewest)
    assert np.count_nonzero(result.rule.predict(X) != y) == saved_errors(result, X, y) == fewest


@cache
def solved(kind):
    X, y, _ = table(kind, 0)
    return X, y, brute.best_plane(X, y)


@pytest.mark.parametrize("kind", RECORDED)
def test_the_conflict_search_and_its_certificate(kind, tmp_path):
    X, y, fewest = solved(kind)
    result = mipdisc.fit(X, y, warm_start=False, certificate=tmp_path / "proof.gz")
    assert_optimal(result, X, y, fewest)
    assert result.certified


@pytest.mark.parametrize("kind", RECORDED)
def test_the_heuristic(kind):
    X, y, fewest = solved(kind)
    assert saved_errors(mipdisc.fit(X, y, heuristic_only=True), X, y) == fewest


@pytest.mark.parametrize("kind", ["both", "large offsets", "nearly a sum"])
@pytest.mark.parametrize("formulation", ["strong", "gehrlein", "oct"])
def test_the_models(kind, formulation):
    X, y, fewest = solved(kind)
    result = mipdisc.fit(X, y, formulation=formulation, solver="highs")
    assert result.lower_bound <= fewest == result.errors == np.count_nonzero(result.rule.predict(X) != y)
    assert result.status == "optimal" or formulation != "strong"


@pytest.mark.parametrize("kind", SMALL)
def test_the_tree_search(kind):
    X, y, _ = table(kind, 0)
    assert_optimal(mipdisc.fit(X, y, depth=2, warm_start=False), X, y, brute.best_tree(X, y, 2))


@pytest.mark.parametrize("kind", ["both", "large offsets", "three of a kind", "by category"])
@pytest.mark.parametrize(
    ("options", "same"),
    [
        ({"signs": {"p": "-", "q": "+"}}, {"signs": [-1, 1, 0]}),
        ({"signs": {"p": "+", "q": "+"}}, {"signs": [1, 1, 0]}),
        ({"max_features": 2}, {"max_features": 2}),
        ({"integer_weights": 2}, {"integer_weights": 2}),
        ({"max_error_rate": {0: 0}}, {"rates": (0, 1)}),
    ],
    ids=str,
)
def test_side_constraints(kind, options, same):
    X, y, _ = table(kind, 1)
    frame = pd.DataFrame(X, columns=["p", "q", "r"])
    result = mipdisc.fit(frame, y, warm_start=False, **options)
    assert_optimal(result, frame, y, brute.best_plane(X, y, **same))


@pytest.mark.parametrize("kind", ["both", "start and end"])
def test_machines_and_oblique_trees(kind):
    X, y, plain = table(kind, 0, rows=9, classes=3)
    plain, weights = plain[:, :3] / [1e11, 1, 1], np.ones(len(y))  # the same planes, well scaled
    machine, tree = mipdisc.fit(X, y), mipdisc.fit(X, y, family="tree", depth=2, time_limit=3)
    assert machine.lower_bound <= machine.errors == brute_classes.best_machine(plain, y, weights)
    assert tree.lower_bound <= tree.errors == brute_classes.fewest_tree_errors(X, y, weights, 2)
    for result in (machine, tree):
        assert np.count_nonzero(brute_classes.predictions(result.rule.to_dict(), X) != y) == result.errors


@pytest.mark.parametrize("kind", ["both", "three of a kind", "an exact sum", "by category"])
def test_the_box_search_matches_the_well_scaled_table(kind):
    X, y, plain = table(kind, 0, rows=3_000)
    plain[:, 2] %= 2 if kind == "by category" else 4
    expected, result = mipdisc.fit(plain[:, :3], y), mipdisc.fit(X, y)
    assert (result.status, result.errors) == (expected.status, expected.errors) == ("optimal", result.errors)
    assert np.count_nonzero(result.rule.predict(X) != y) == result.errors


@pytest.mark.parametrize("kind", COMPUTED)
@pytest.mark.parametrize("options", [{}, {"max_error_rate": {0: 0.9}}], ids=str)
def test_a_computed_column_gives_a_good_rule_and_a_true_bound(kind, options):
    X, y, _ = table(kind, 0)
    result = mipdisc.fit(X, y, **options)
    assert result.lower_bound <= brute.best_plane(X, y)
    assert options or result.lower_bound == brute.best_plane(X, y)
    assert saved_errors(result, X, y) == result.errors <= mipdisc.fit(X[:, :2], y, **options).errors
