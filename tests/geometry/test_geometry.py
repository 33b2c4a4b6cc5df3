"""Frames, offsets, separation and the polish, against exact arithmetic and an LP solver."""

import math

import numpy as np
import pytest
from scipy.optimize import linprog, minimize

from mipdisc.deadline import Deadline
from mipdisc.geometry import margin
from mipdisc.geometry.frame import build_frame, whiten
from mipdisc.geometry.polish import Level, is_sps, polish, widest_rule
from mipdisc.geometry.rows import distinct_rows
from mipdisc.geometry.separation import separate
from mipdisc.geometry.sweep import best_offset
from mipdisc.problem import Problem
from tests import brute


@pytest.mark.parametrize("features", [0, 1, 3])
def test_distinct_rows_are_numbered_in_order_of_appearance(features):
    points = np.random.default_rng(0).choice([0.0, -0.0, 1.0, 0.1, 1e100], (500, features))
    numbers = {}
    expected = [numbers.setdefault(tuple(row), len(numbers)) for row in points]
    first, copies = distinct_rows(points)
    assert copies.tolist() == expected
    assert first.tolist() == [expected.index(number) for number in range(len(numbers))]


@pytest.mark.parametrize("cancel", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_a_frame_counts_any_plane_as_the_table_does(seed, cancel):
    rng = np.random.default_rng(seed)
    grid, y = brute.grid_table(seed, rows=60, features=3)
    X = np.column_stack([grid * [1e6, 1e-6, 1], np.full(60, 7.0), grid[:, 2] * 2])
    weights = rng.integers(0, 4, 60) * 1.0
    frame = build_frame(X, y == 1, weights, cancel=cancel)
    assert frame.rows.shape[1] == 4
    assert np.linalg.norm(frame.rows, axis=1) == pytest.approx(1)
    for direction in rng.normal(size=(10, 4)):
        plane, offset = frame.whitening.plane(direction)
        assert plane[3] == 0
        assert frame.constant + frame.weights @ (frame.rows @ direction <= 0) == weights @ (
            (X @ plane > offset) != y
        )
        assert frame.whitening.direction(plane, offset) == pytest.approx(
            direction / np.linalg.norm(direction)
        )


def test_a_column_that_varies_in_one_row_of_many_is_kept():
    points = np.column_stack([np.arange(90_000.0), np.zeros(90_000)])
    points[45_001, 1] = 1e-9
    assert whiten(points).basis.shape[1] == 3


@pytest.mark.parametrize("seed", range(10))
def test_the_best_offset_keeps_the_allowances(seed):
    X, y = brute.grid_table(seed, rows=15, features=1, levels=6)
    rate = [0, 0.3, 1][seed % 3]
    offset, errors = best_offset(X[:, 0], y == 1, np.ones(15), (math.inf, rate * y.sum()))
    assert errors == brute.best_plane(X, y, signs=[1], rates=(1, rate))
    assert errors == np.count_nonzero((X[:, 0] > offset) != y)


def is_separable(rows):
    return linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(rows)), bounds=(None, None)).success


@pytest.mark.parametrize("seed", range(30))
def test_separation_gives_a_direction_or_a_conflict(seed):
    X, y = brute.grid_table(seed, rows=7, features=3)
    rows = build_frame(X, y == 1, np.ones(7), cancel=False).rows
    direction, conflict = separate(rows)
    if is_separable(rows):
        assert (rows @ direction).min() > 0
    else:
        assert direction is None
        assert not is_separable(rows[conflict])


def test_separation_looks_past_its_first_batch():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5_000, 4))
    rows = build_frame(X, X.sum(axis=1) > 0.2, np.ones(5_000)).rows
    assert (rows @ separate(rows).direction).min() > 0
    rows[1_234] = -rows[0] - rows[1]
    assert separate(rows).direction is None


@pytest.mark.parametrize("seed", range(20))
def test_the_polish_loses_no_row_and_keeps_pure_leaves(seed):
    rng = np.random.default_rng(seed)
    problem = Problem(*brute.grid_table(seed, rows=25, features=3))
    planes = [(rng.integers(-2, 3, 3), rng.integers(-3, 4), rng.random() < 0.5) for _ in range(1 + seed % 3)]
    rule = problem.rule(planes, not planes[-1][2])
    polished = polish(problem, rule)
    assert not (problem.wrong(polished) & ~problem.wrong(rule)).any()
    assert is_sps(problem, polished) or not is_sps(problem, rule)


def test_the_polished_margin_is_the_widest():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 3))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    problem = Problem(X, X @ [1, 2, -1] > 0.3)
    rows = np.column_stack([X, -np.ones(40)]) * np.where(problem.y, 1, -1)[:, None]
    holds = {"type": "ineq", "fun": lambda v: rows @ v - 1}
    widest = minimize(lambda v: v[:3] @ v[:3], np.ones(4), constraints=holds).fun ** -0.5
    (plane,) = polish(problem, problem.rule([([1, 2, -1], 0.3, True)], False)).planes
    reached = (rows @ [*plane.weights, plane.offset]).min() / np.linalg.norm(plane.weights)
    assert 0.85 * widest < reached <= widest * 1.001


def test_polishing_near_rows_reaches_the_margin_of_polishing_all(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3_000, 4))
    X = X[np.abs(X @ [1, 1, -1, 0]) > 0.6]
    problem = Problem(X, X @ [1, 1, -1, 0] > 0)
    tilted = problem.rule([([1.1, 0.95, -1, 0.05], 0.1, True)], False)

    def reached():
        (plane,) = polish(problem, tilted).planes
        return ((X @ plane.weights - plane.offset) * (2 * problem.y - 1)).min() / np.linalg.norm(
            plane.weights
        )

    monkeypatch.setattr(margin, "NEAR_ROWS", 10_000)
    whole = reached()
    monkeypatch.setattr(margin, "NEAR_ROWS", 3)
    assert reached() == pytest.approx(whole, rel=0.1)


def test_rows_claimed_on_the_plane_get_the_best_real_offset():
    problem = Problem([[0], [1], [1], [1], [2]], [0, 0, 1, 1, 1])
    rule = widest_rule(problem, [Level(np.ones(1), 1.0, True, np.ones(5, dtype=bool))], pure=False)
    assert problem.wrong(rule).tolist() == [False, True, False, False, False]


def test_a_plane_that_changes_no_row_is_dropped():
    problem = Problem([[0], [1], [2], [3]], [0, 0, 1, 1])
    rule = problem.rule([([1], 2.5, True), ([1], 9, False), ([1], 1.9, True)], False)
    assert [(plane.weights, plane.offset) for plane in polish(problem, rule).planes] == [((1,), 1.5)]


def test_a_wide_plane_is_not_widened_past_the_deadline(monkeypatch):
    X = np.random.default_rng(0).normal(size=(1_000, 300))
    problem = Problem(X, X[:, 0] > 0)
    rule = problem.rule([(np.eye(300)[0] + 0.01, 0.0, True)], False)
    monkeypatch.delattr("mipdisc.geometry.separation.nnls")
    assert not (problem.wrong(polish(problem, rule, Deadline(0))) & ~problem.wrong(rule)).any()
