"""The kernels of the geometry against NumPy and SciPy's linprog."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linprog

from mipdisc.geometry.conflict_lp import UNBOUNDED, project, solve_conflict
from mipdisc.geometry.rows import distinct_rows

quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)


def test_project_is_a_matrix_product():
    rng = np.random.default_rng(0)
    columns, direction, scores = rng.normal(size=(5, 37)), rng.normal(size=5), np.full(37, np.nan)
    project(columns, direction, scores)
    assert scores == pytest.approx(direction @ columns)


@pytest.mark.parametrize("d", [2, 3, 6])
def test_the_conflict_lp_gives_the_cheapest_conflict_or_a_ray(d):
    rng, outcomes = np.random.default_rng(d), set()
    for _ in range(25):
        columns, target = rng.normal(size=(d, 2 * d + 1)), rng.normal(size=d)
        costs, members, ray = rng.uniform(1, 2, 2 * d + 1), np.empty(d, np.int64), np.empty(d)
        costs[-1] = np.inf  # this row is left out
        size = solve_conflict(columns, costs.copy(), target, members, ray)
        dual = linprog(costs[:-1], A_eq=columns[:, :-1], b_eq=-target)
        outcomes.add(dual.success)
        if dual.success:
            assert sorted(members[:size]) == list(np.flatnonzero(dual.x > 1e-9))
        else:
            assert size == UNBOUNDED
            assert ray @ target > 0
            assert (ray @ columns[:, :-1]).min() > -1e-9
    assert outcomes == {True, False}


@quick
@given(
    arrays(
        float,
        st.tuples(st.integers(1, 40), st.integers(1, 3)),
        elements=st.sampled_from([0.0, -0.0, 1.0, 1e300]),
    )
)
def test_distinct_rows_are_those_that_numpy_finds(points):
    first, copies = distinct_rows(points)
    assert list(first) == sorted(np.unique(points + 0.0, axis=0, return_index=True)[1])
    assert np.array_equal(points[first][copies], points)
