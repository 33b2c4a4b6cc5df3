"""The plane of least norm for some literals, against SciPy's solvers."""

import numpy as np
import pytest
from scipy.optimize import linprog, nnls

from mipdisc.geometry.least_norm import empty_support, margin_rows, solve


def least_cost(points, signs, sides, norm):
    """The 1-norm by an LP. The 2-norm by Lawson and Hanson's least distance, with the offset eliminated."""
    signed, d = (sides * signs)[:, None] * points, points.shape[1]
    if norm == 1:
        rows = np.column_stack([signed, -signed, -sides * signs])
        found = linprog([1] * 2 * d + [0], -rows, -sides, bounds=[(0, None)] * 2 * d + [(None, None)])
        return found.fun if found.status == 0 else np.inf
    pairs = [(i, j) for i in np.flatnonzero(sides * signs > 0) for j in np.flatnonzero(sides * signs < 0)]
    if not pairs:
        return 0.0
    system = np.array([[*(signed[i] + signed[j]), sides[i] + sides[j]] for i, j in pairs]).T
    residual = system @ nnls(system, np.eye(d + 1)[-1], maxiter=10_000)[0] - np.eye(d + 1)[-1]
    return np.inf if abs(residual[-1]) < 1e-11 else np.sum((residual[:-1] / residual[-1]) ** 2) / 2


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("has_ties", [False, True])
def test_the_proved_cost_is_the_least(norm, has_ties):
    rng, finite = np.random.default_rng(0), 0
    for _ in range(150):
        count, d = rng.integers(2, 14), rng.integers(1, 8)
        points = rng.integers(-1, 2, (count, d)) * 1.0 if has_ties else rng.normal(size=(count, d))
        signs, sides = rng.choice([-1.0, 1.0], count), rng.choice([-1.0, 1.0], count, p=[0.2, 0.8])
        rows = margin_rows(points, signs > 0, np.ones(count), norm)
        support, literals = empty_support(rows), (2 * np.arange(count) + (sides < 0)).astype(np.int32)
        proved, is_kept, _ = solve(rows, literals, 1 / rows.lengths, support, 1e12)
        expected = least_cost(points, signs, sides, norm)
        if expected == np.inf:
            assert (proved > 1e9, is_kept) == (True, False)
        else:
            finite += 1
            assert (proved, is_kept) == (pytest.approx(expected, rel=1e-7, abs=1e-9), True)
            assert (sides * (rows.vectors @ support.plane - 1)).min() > -1e-8
    assert 30 < finite < 140
