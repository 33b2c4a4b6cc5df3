"""The kernels of the heuristics against plain NumPy. `py_func` reaches those that Python cannot call."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mipdisc.heuristics import lattice, pivots
from mipdisc.heuristics.oracle import best_cut

quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)
seeds = st.integers(0, 2**32)


def energy_at(offset, scores, positive, weights, caps, penalty):
    errors = np.bincount(positive, weights * ((scores > offset) != positive), minlength=2)
    return errors.sum() + penalty * np.maximum(errors - caps, 0).sum()


def least_energy(scores, *rest):
    return min(energy_at(offset, scores, *rest) for offset in (-np.inf, *scores))


@quick
@given(seeds, st.integers(1, 120), st.sampled_from([1, 4, 1000]), st.sampled_from([0.0, 5.0, np.inf]))
def test_the_best_cut_is_the_best_of_every_offset(seed, size, levels, cap):
    rng = np.random.default_rng(seed)
    scores = rng.integers(levels, size=size).astype(float) ** 2
    positive, weights, caps = rng.random(size) < 0.5, rng.uniform(0.5, 2, size), np.array([cap, 20.0])
    offset, energy = best_cut(scores, positive, weights, 1e-9, caps, 3.0)
    assert energy == pytest.approx(least_energy(scores, positive, weights, caps, 3.0), abs=1e-9)
    assert energy == pytest.approx(energy_at(offset, scores, positive, weights, caps, 3.0), abs=1e-9)


@quick
@given(seeds)
def test_the_lattice_anneals_within_its_box_and_reports_the_true_energy(seed):
    rng = np.random.default_rng(seed)
    columns, positive = rng.integers(-4, 5, (4, 30)).astype(float), rng.random(30) < 0.5
    costs, caps = rng.uniform(0.5, 2, 30), np.full(2, np.inf)
    sample = columns, positive, costs, np.abs(columns).max(axis=1), caps, np.empty((0, 0))
    low, high, column_of = np.array([0.0, -3, -3, -3]), np.full(4, 3.0), np.array([0, 1, 1, 2])
    weights, best, scores = np.zeros(4), np.zeros(4), np.zeros(30)
    start = least_energy(scores, positive, costs, caps, 0.0)
    box, temperatures = (low, high, column_of, 2), np.full(200, 0.5)
    least = lattice._anneal(
        weights, scores, best, start, sample, box, temperatures, rng.random((200, 8)), 2.0
    )
    assert least == pytest.approx(least_energy(best @ columns, positive, costs, caps, 0.0))
    assert least < start
    assert np.array_equal(best, np.clip(best.round(), low, high))
    assert len(set(column_of[best != 0])) <= 2
    lattice.score(columns, best, scores)
    assert np.array_equal(scores, best @ columns)


@pytest.mark.parametrize("d", range(1, 10))
def test_the_unrolled_projection_is_a_matrix_product(d):
    rng = np.random.default_rng(d)
    columns, vector, out = rng.normal(size=(d, 7)), rng.normal(size=d), np.full(7, np.nan)
    pivots.project.py_func(columns, vector, out)
    assert out == pytest.approx(vector @ columns)


@quick
@given(seeds)
def test_crossings_come_in_order_with_the_losses_of_a_recount(seed):
    rng, size = np.random.default_rng(seed), 30
    slack, rate, costs = rng.normal(size=size), rng.normal(size=size), rng.random((size, 3))
    found, order, times = np.empty(size + 1, np.uint32), np.empty(size, int), np.empty(size)
    count = pivots.crossings_within.py_func(slack, rate, 1.5, found)
    pivots.sort_crossings.py_func(slack, rate, found, count, 1.5, np.empty(2 * size + 2, int), times, order)
    crossings = -slack / rate
    assert list(order[:count]) == [row for row in np.argsort(crossings) if abs(crossings[row]) < 1.5]
    losses = np.empty((count, 3))
    pivots._losses_along.py_func(slack, rate, costs, order, count, (slack < 0) @ costs, losses)
    assert losses == pytest.approx((slack + np.outer(times[:count], rate) < -1e-12) @ costs)


@quick
@given(seeds, st.integers(2, 5))
def test_the_walk_ends_on_a_vertex_whose_losses_it_knows(seed, d):
    rng, size, steps = np.random.default_rng(seed), 40, 100
    rows, start = rng.normal(size=(size, d)), rng.normal(size=size)
    costs = np.eye(3)[rng.integers(2, size=size)]
    slack, loss, caps = start.copy(), (start < 0) @ costs, np.full(2, np.inf)
    tableau = rows, rows.T.copy(), slack, costs, loss, caps, np.eye(d)[1:]
    move, best, _ = pivots.walk(*tableau, 10.0, 40, np.full(steps, 0.5), rng.random((steps, 2)), 2.0)
    recounted, tight = start + rows @ move, slack > pivots.TIGHT / 2
    assert tight.sum() == d - 1
    assert recounted == pytest.approx(np.where(tight, 0.0, slack), abs=1e-7)
    assert loss == pytest.approx((recounted < -1e-7) @ costs)
    assert np.count_nonzero(start + rows @ best < -1e-7) <= loss.sum()
