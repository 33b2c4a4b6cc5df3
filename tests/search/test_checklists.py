"""The search for checklists, against every checklist."""

import itertools

import numpy as np
import pandas as pd
import pytest

import mipdisc
from mipdisc.side_constraints import WrongLimits
from tests.search.harness import SmallTasks, assert_proves, searched


def table(seed, rows=150, columns=9):
    """0/1 columns with repeated rows of both classes, a repeated column and a constant one."""
    rng = np.random.default_rng(seed)
    X = (rng.random((rows, columns)) < rng.uniform(0.15, 0.85, columns)).astype(int)
    X[:, 1], X[:, 2] = X[:, 0], seed % 2
    odds = X @ rng.normal(0.6, 1, columns)
    return pd.DataFrame(X).add_prefix("c"), odds - np.median(odds) + rng.logistic(size=rows) > 0, rng


def fewest_by_brute_force(problem):
    constraints, best = problem.constraints, np.inf
    choices = [[w for w in (-1, 0, 1) if w * sign >= 0] for sign in constraints.signs]
    every = np.array(list(itertools.product(*choices)))
    scores = every[np.count_nonzero(every, axis=1) <= constraints.max_features] @ problem.X.T
    for threshold in range(-constraints.max_features, constraints.max_features + 2):
        wrong = (scores >= threshold) != problem.y
        lost = np.array([wrong @ (problem.weights * (problem.y == k)) for k in (0, 1)]).T
        allowed = (lost <= problem.allowances).all(axis=1)
        if constraints.limits:
            allowed &= (wrong @ constraints.limits.factors.T <= constraints.limits.most + 1e-9).all(axis=1)
        best = lost.sum(axis=1)[allowed].min(initial=best)
    return best


def check(problem):
    """In one piece, and in tasks so small that the search stops and resumes on every level."""
    fewest = fewest_by_brute_force(problem)
    for client in (None, SmallTasks(2e3), SmallTasks(1e5, jobs=2)):
        assert_proves(searched(problem, "checklists", client=client), fewest)


@pytest.mark.parametrize("seed", range(24))
def test_the_optimum_under_weights_signs_and_caps(seed):
    X, y, rng = table(seed)
    weights = [None, rng.integers(0, 40, len(y)), rng.lognormal(0, 3, len(y))][seed % 3]
    signs = dict.fromkeys(X, "+") if seed % 4 else {"c0": "+", "c3": "-", "c4": "+", "c5": "-"}
    caps = [None, {True: 0.1}, {False: 0.05}, {True: 0.25, False: 0.25}][seed // 6]
    limits = {"max_features": 1 + seed % 5, "integer_weights": 1, "signs": signs, "max_error_rate": caps}
    check(mipdisc.Problem(X, y, sample_weight=weights, **limits))


@pytest.mark.parametrize("seed", range(9))
def test_the_optimum_under_limits_on_the_wrong_rows(seed):
    X, y, rng = table(seed)
    weights, group = rng.integers(0, 3, len(y)), X.c0.to_numpy() ^ (rng.random(len(y)) < 0.2) > 0
    gap = (~y & group) / (~y & group).sum() - (~y & ~group) / (~y & ~group).sum()
    limits = [
        WrongLimits(np.array([gap, -gap]), np.full(2, 0.02)),
        WrongLimits(np.eye(len(y))[:4], np.zeros(4)),
        WrongLimits(rng.normal(size=(2, len(y))), np.full(2, -4.0)),
    ][seed % 3]
    shape = {"max_features": 4, "integer_weights": 1, "signs": dict.fromkeys(X, "+")}
    check(mipdisc.Problem(X, y, sample_weight=weights, **shape).constrained(limits=limits))


def test_a_search_that_is_resumed_many_times_ends_at_the_optimum(tmp_path):
    X, y, _ = table(0, columns=12)
    problem = mipdisc.Problem(X, y, max_features=5, integer_weights=1, signs=dict.fromkeys(X, "+"))
    results = []
    while not results or results[-1].status != "optimal":
        results.append(
            searched(problem, "checklists", client=SmallTasks(5e4, tasks=8), checkpoint=tmp_path / "run")
        )
    assert len(results) > 3
    assert (
        max(result.lower_bound for result in results) == results[-1].errors == fewest_by_brute_force(problem)
    )


def test_fit_proves_a_planted_checklist_among_millions():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((1500, 70)) < 0.5).add_prefix("c")
    flipped = rng.random(1500) < 0.1
    y = (X.iloc[:, 10:15].sum(axis=1) >= 3) ^ flipped
    result = mipdisc.fit(
        X, y, max_features=5, integer_weights=1, signs=dict.fromkeys(X, "+"), time_limit=None
    )
    assert (result.errors, result.status) == (flipped.sum(), "optimal")
