"""Trees with few terms: the price on terms, and the polish that drops the terms that no row needs."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import mipdisc
from mipdisc.estimators import ObliqueTreeClassifier
from tests.command import run_json

QUICK = {"heuristic_only": True, "budget": 0.2}


def noisy_table(seed, rows=300, needed=2, columns=8, flipped=0.12):
    """Only the first columns matter. The last is a record's number, on a scale of its own."""
    rng = np.random.default_rng(seed)
    X = np.c_[rng.normal(size=(rows, columns - 1)), 1e6 + 1e3 * rng.permutation(rows)]
    return X, 1 * ((X[:, :needed].sum(axis=1) > 0) ^ (rng.random(rows) < flipped))


def used(tree):
    return [np.flatnonzero(split.weights).tolist() for split in tree.splits]


def is_separable(X, above):
    signed = np.c_[(X - X.mean(axis=0)) / X.std(axis=0), np.ones(len(X))] * np.where(above, 1, -1)[:, None]
    return linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(X)), bounds=(None, None)).success


@pytest.mark.parametrize("seed", range(3))
def test_no_term_is_kept_that_the_right_rows_do_not_need(seed):
    X, y = noisy_table(seed, rows=60, columns=12, flipped=0.05)
    raw, polished = (mipdisc.fit(X, y, family="tree", polish=polish, **QUICK) for polish in (False, True))
    (columns,), right = used(polished.rule), polished.rule.predict(X) == y
    assert polished.errors <= raw.errors
    assert len(columns) < len(used(raw.rule)[0])
    assert not any(is_separable(X[right][:, np.setdiff1d(columns, j)], y[right]) for j in columns)


def test_the_default_leaves_out_noise_and_the_fewest_errors_are_there_on_request():
    X, y = noisy_table(0)
    default, fewest = (ObliqueTreeClassifier(1, fewest_errors=f, **QUICK).fit(X, y) for f in (False, True))
    assert used(default.rule_) == [[0, 1]]
    assert fewest.result_.errors < default.result_.errors
    assert fewest.rule_ == mipdisc.fit(X, y, family="tree", **QUICK).rule


def test_the_default_keeps_many_columns_if_all_are_needed():
    X, y = noisy_table(0, rows=500, needed=9, columns=12, flipped=0.01)
    assert used(ObliqueTreeClassifier(1, **QUICK).fit(X, y).rule_) == [list(range(9))]


@pytest.mark.parametrize("scale", [1e-4, 1e4])
def test_the_price_of_a_term_does_not_depend_on_the_unit_of_the_weights(scale):
    X, y = noisy_table(0)
    assert used(ObliqueTreeClassifier(1, **QUICK).fit(X, y, np.full(len(y), scale)).rule_) == [[0, 1]]


def test_a_split_prints_without_tiny_weights_or_needless_factors():
    X, y = noisy_table(1, flipped=0)
    table = pd.DataFrame({"income": -1e6 * X[:, 0], "ratio": X[:, 1]})
    (split,) = ObliqueTreeClassifier(1, **QUICK).fit(table, y).rule_.splits
    assert 0.01 <= split.weights[0] < 1
    text = str(ObliqueTreeClassifier(1, **QUICK).fit(pd.DataFrame({"age": [1, 2, 8, 9]}), [1, 1, 0, 0]).rule_)
    assert text == "if age > 5:\n    predict 0\nelse:\n    predict 1"


def test_the_command_prefers_few_terms_and_claims_no_optimum_for_them(tmp_path):
    X, y = noisy_table(0, rows=200)
    pd.DataFrame(X[:, :-1]).add_prefix("x").assign(y=y).to_csv(table := tmp_path / "t.csv", index=False)
    command = "fit", table, "--target", "y", "--family", "tree", "--budget", 0.2
    default = run_json(*command)
    assert np.flatnonzero(default["rule"]["root"]["weights"]).tolist() == [0, 1]
    assert (default["status"], "--fewest-errors" in default["stop_reason"]) == ("stopped", True)
    for flags in (["--fewest-errors"], ["--formulation", "oct"]):
        assert (
            default["lower_bound"]
            <= run_json(*command, "--heuristic-only", *flags)["errors"]
            < default["errors"]
        )
