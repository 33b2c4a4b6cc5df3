"""The kernels of the conflict search against plain NumPy and SciPy's linprog.

Python cannot call a subkernel, so small jitted callers do.
"""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit
from scipy.optimize import linprog

from mipdisc.search import simd as lanes
from mipdisc.search.conflicts.centre import BARRIER, SHARPNESS, enter_cone, measure_rows, recentre
from mipdisc.search.conflicts.packing import make_feasible, optimise, refresh
from mipdisc.search.conflicts.steps import is_conflict
from mipdisc.search.conflicts.table import lay_out
from mipdisc.search.conflicts.workspace import workspace_for

quick = settings(derandomize=True, max_examples=30, deadline=None, database=None)
seeds = st.integers(0, 2**32)
TICKS = 10_000.0


def random_table(rng, size, d):
    rows = rng.normal(size=(size, d))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    table = lay_out(rows, TICKS * rng.integers(1, 4, size), TICKS, 1e-12)
    return rows, table, workspace_for(table)


def vectors_of(literals, rows):
    literals = literals[literals >= 0]
    return rows[literals // 2] * (1 - 2 * (literals % 2))[:, None]


def cancel_out(vectors):
    """Whether some convex combination of the vectors is 0."""
    ones = np.ones(len(vectors))
    return linprog(ones, A_eq=np.vstack([vectors.T, ones]), b_eq=np.eye(vectors.shape[1] + 1)[-1]).success


@njit
def run_lanes(numbers, out):
    a, b = lanes.load(numbers, 0), lanes.load(numbers, 9)
    lanes.store(out, 0, lanes.plus(a, b))
    lanes.store(out, 8, lanes.divide(a, b))
    lanes.store(out, 16, lanes.add_product(a, b, 3))
    lanes.store(out, 24, lanes.where_below(a, b, a, 7))
    return lanes.least(a), lanes.total(a), lanes.total(lanes.plus(lanes.counting(2), lanes.broadcast(1)))


@njit
def run_is_conflict(table, literals, system):
    return is_conflict(table, literals, system)


@njit
def run_enter_cone(columns, sides, point, scores, conflict):
    return enter_cone(columns, sides, point, scores, conflict)


@njit
def run_recentre(table, node):
    recentre(table, node, 12)
    measure_rows(table, node)


@njit
def run_packing(table, node, pool, sides):
    refresh(table, pool, sides)
    for _ in range(50):
        optimise(table, node, pool)
    return make_feasible(table, pool)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@quick
@given(seed=seeds)
def test_lanes_compute_what_numpy_does(dtype, seed):
    numbers, out = np.random.default_rng(seed).normal(size=17).astype(dtype), np.empty(32, dtype)
    a, b = numbers[:8], numbers[9:]
    assert run_lanes(numbers, out) == pytest.approx((a.min(), a.sum(), np.arange(3, 11).sum()), abs=1e-5)
    assert out == pytest.approx(np.concatenate([a + b, a / b, a + 3 * b, np.where(a < b, a, 7)]), abs=1e-5)


@pytest.mark.parametrize("d", [2, 7, 8, 17])
@quick
@given(seed=seeds)
def test_a_conflict_is_confirmed_and_its_near_misses_are_not(d, seed):
    rows, table, space = random_table(np.random.default_rng(seed), d + 1, d)
    multipliers = np.linalg.svd(rows.T)[2][-1]
    conflict = (2 * np.arange(d + 1) + (multipliers < 0)).astype(np.int32)
    assert run_is_conflict(table, conflict, space.node.by_feature)
    for spoilt in (conflict[seed % d] ^ 1, -1):  # one literal negated, or left out
        literals = conflict.copy()
        literals[seed % d] = spoilt
        assert not run_is_conflict(table, literals, space.node.by_feature)


def test_the_point_enters_the_cone_unless_a_conflict_shows_it_empty():
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(40):
        rows, table, _ = random_table(rng, 12, 4)
        sides, point = rng.integers(-1, 2, 12).astype(np.int8), np.eye(4)[0]
        scores, conflict = np.empty(12), np.empty(5, np.int32)
        entered = run_enter_cone(table.columns, sides, point, scores, conflict)
        outcomes.add(entered)
        if entered:
            assert scores == pytest.approx(rows @ point)
            assert (sides * scores)[sides != 0].min() > 0
        else:
            literals = conflict[conflict >= 0]
            assert np.array_equal(sides[literals // 2], 1 - 2 * (literals % 2))
            assert cancel_out(vectors_of(conflict, rows))
    assert outcomes == {True, False}


@quick
@given(seeds, st.integers(2, 6))
def test_recentring_lowers_the_potential_and_measures_the_rows(seed, d):
    rows, table, (node, *_) = random_table(np.random.default_rng(seed), 30, d)
    node.point[:], node.scores[:] = np.eye(d)[0], rows[:, 0]
    node.sides[:] = np.sign(node.scores) * (np.arange(30) < 5)

    def potential():
        x = SHARPNESS * node.scores[5:]
        errors = table.weights[5:] @ (0.5 - 0.5 * x / np.hypot(1, x)) / table.typical
        return errors - BARRIER * np.log(node.sides[:5] * node.scores[:5]).sum()

    before = potential()
    run_recentre(table, node)
    assert potential() < before
    assert node.scores == pytest.approx(rows @ node.point)
    factor = np.tril(node.factor)
    lengths = np.linalg.norm(np.linalg.solve(factor, rows.T), axis=0)
    assert node.lengths == pytest.approx(lengths / lengths.mean())
    assert node.depths == pytest.approx(node.scores / lengths / np.linalg.norm(node.point @ factor))


@quick
@given(seeds)
def test_the_packing_overloads_no_row_and_nears_the_lp_optimum(seed):
    rng, size, count = np.random.default_rng(seed), 20, 40
    _, table, space = random_table(rng, size, 3)
    pool, sides = space.pool, np.zeros(size, np.int8)
    sides[:2] = 1, -1
    members = np.array([rng.choice(size, 4, replace=False) for _ in range(count)])
    pool.length[0], pool.members[:count], pool.free[:count] = count, 2 * members, 4
    pool.amounts[:], pool.prices[:] = 0.0, 0.0
    packed, amounts = run_packing(table, space.node, pool, sides), pool.feasible[:count]
    incidence = np.eye(size)[members].sum(axis=1).T
    binding = incidence[1] == 0  # row 1 is fixed wrong, which already covers its conflicts
    assert packed == amounts.sum()
    assert np.array_equal(amounts, np.abs(amounts.round()) * binding)
    assert (incidence[2:] @ amounts <= table.weights[2:]).all()
    optimum = -linprog(-1.0 * binding, A_ub=incidence[2:], b_ub=table.weights[2:]).fun
    assert 0.98 * optimum <= packed <= optimum + 1e-6
