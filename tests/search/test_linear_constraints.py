"""The search under linear constraints on the plane and on the wrong rows, against brute force."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

import mipdisc
from mipdisc.side_constraints import PlaneConstraints, WrongLimits
from tests import brute
from tests.search.harness import assert_proves, noisy_table, searched

ROWS = 10

# Equations and inequalities on three weights and the offset, and a basis of the planes that solve the former.
PLANES = {
    "free": ([], [], np.eye(4)),
    "tied": ([[1, -3, 0, 0]], [], [[3, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]),
    "ordered": ([], [[-1, 1, 0, 0], [0, -1, 1, 0]], np.eye(4)),
    "dependent": ([], [[1, 1, 0, 0], [1, -1, 0, 0], [1, 0, 1, 0], [1, 0, -1, 0]], np.eye(4)),
    "squeezed": ([], [[1, -1, 0, 0], [0, 1, -1, 0], [-1, 0, 1, 0]], [[1, 1, 1, 0], [0, 0, 0, 1]]),
    "through the origin": ([[0, 0, 0, 1]], [], np.eye(4)[:3]),
    "offset above a weight": ([[0, 1, 1, 0]], [[-1, 0, 0, 1]], [[1, 0, 0, 0], [0, 1, -1, 0], [0, 0, 0, 1]]),
}


def labellings(X, at_least, basis):
    """Every labelling by a plane of this basis that keeps the inequalities. A row on it is negative."""
    basis = np.array(basis, dtype=int).reshape(-1, 4).T
    rows, hard = (
        [tuple(map(Fraction, row)) for row in (np.array(lines, dtype=int).reshape(-1, 4) @ basis).tolist()]
        for lines in (np.c_[X, -np.ones(len(X))], at_least)
    )
    hard = set(filter(any, hard))
    cells = brute._cells(tuple(sorted(set(filter(any, rows)) | hard)))
    return np.array([[row in cell for row in rows] for cell in cells if hard <= cell]).reshape(-1, len(X))


def random_limits(rng):
    factors = rng.choice([-1.0, 1.0, 1.0, 2.0], (2, ROWS)) * (rng.random((2, ROWS)) < rng.choice([0.15, 0.7]))
    most = rng.integers(-1, 3, 2).astype(float)
    return (
        WrongLimits(np.vstack([factors[0], -factors[0]]), most[0] * np.array([1, -1]))
        if rng.random() < 0.3
        else WrongLimits(factors, most)
    )


def fewest(problem, labels):
    wrong, limits = labels != problem.y, problem.constraints.limits
    allowed = (wrong @ limits.factors.T <= limits.most).all(axis=1) if limits else slice(None)
    capped = np.where(
        (wrong & problem.y) @ problem.weights <= problem.allowances[1], wrong @ problem.weights, math.inf
    )
    return capped[allowed].min(initial=math.inf)


@pytest.mark.parametrize("seed", range(56))
def test_a_cold_search_matches_brute_force(seed):
    rng, (equal, at_least, basis) = np.random.default_rng(seed), list(PLANES.values())[seed % 7]
    X, y = brute.grid_table(seed // 14, ROWS, 3, levels=3)
    X[:, 2] *= seed % 5 > 0  # a constant column, whose weight is free to keep a constraint
    weights = rng.integers(0, 3, ROWS) + (np.arange(ROWS) < 2) if seed % 3 else None
    problem = mipdisc.Problem(X, y, sample_weight=weights, max_error_rate={1: 0.5} if seed % 4 == 3 else None)
    plane = PlaneConstraints(*(np.array(lines, dtype=float).reshape(-1, 4) for lines in (equal, at_least)))
    problem = problem.constrained(
        plane=plane if seed % 7 else None, limits=random_limits(rng) if seed % 2 or not seed % 7 else None
    )
    result = mipdisc.fit(problem, warm_start=False, time_limit=None)
    assert_proves(result, fewest(problem, labellings(X, at_least, basis)))
    assert result.rule is None or problem.admits(result.rule)


@pytest.mark.parametrize("seed", range(12))
def test_linear_constraints_combine_with_a_feature_limit(seed):
    X, y = brute.grid_table(seed, ROWS, 3)
    at_least = [[-1, 1, 0, 0], [0, 1, 0, 0]]
    plane = PlaneConstraints(np.empty((0, 4)), np.array(at_least, dtype=float))
    limits = random_limits(np.random.default_rng(seed)) if seed % 2 else None
    problem = mipdisc.Problem(X, y, max_features=2).constrained(plane=plane, limits=limits)
    bases = [np.eye(4)[[*pair, 3]] for pair in combinations(range(3), 2)]
    labels = np.vstack([labellings(X, at_least, basis) for basis in bases])
    assert_proves(mipdisc.fit(problem, warm_start=False, time_limit=None), fewest(problem, labels))


def test_boxes_keep_rows_that_must_be_right_or_wrong():
    problem = noisy_table(300, 2)
    factors = np.eye(300)[[3, 10, 20]] * np.array([[1], [1], [-1]])
    problem = problem.constrained(limits=WrongLimits(factors, np.array([0.0, 0.0, -1.0])))
    assert_proves(searched(problem, "boxes"), searched(problem, "conflicts").errors)


def test_a_row_near_the_origin_is_not_taken_to_lie_on_every_plane():
    problem = mipdisc.Problem([[1e-13], [1], [2], [-1], [-2]], [1, 1, 1, 0, 0], max_error_rate={0: 0, 1: 0})
    problem = problem.constrained(plane=PlaneConstraints(np.array([[0.0, 1.0]]), np.empty((0, 2))))
    result = mipdisc.fit(problem, warm_start=False)
    assert (result.status != "infeasible", result.lower_bound) == (True, 0)


def test_a_limit_on_rows_that_all_cancel_can_be_infeasible():
    problem = mipdisc.Problem([[0], [0], [1], [1]], [0, 1, 0, 1])
    for most, best in [(1.0, math.inf), (2.0, 2)]:
        limits = WrongLimits(np.ones((1, 4)), np.array([most]))
        assert_proves(mipdisc.fit(problem.constrained(limits=limits), warm_start=False), best)
