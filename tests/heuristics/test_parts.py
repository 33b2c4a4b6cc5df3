"""The oracle, the paper's VNS and the walk's kernel, each against a plain recomputation."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize

from mipdisc import datasets
from mipdisc.deadline import Deadline
from mipdisc.geometry.frame import build_frame
from mipdisc.geometry.rows import draw_by_weight
from mipdisc.heuristics import find_rule, paper
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.oracle import best_cut
from mipdisc.heuristics.subproblem import Subproblem
from mipdisc.heuristics.walk import anneal
from mipdisc.problem import Problem
from tests import brute


@pytest.mark.parametrize("seed", range(40))
def test_the_oracle_matches_trying_every_cut(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(1, 300))
    scores = [rng.normal(size=size), rng.standard_cauchy(size) ** 3, rng.integers(0, 9, size) / 3][seed % 3]
    positive, weights = scores + rng.normal(size=size) > 0.5, rng.integers(1, 5, size) * 1.0
    caps, penalty = rng.uniform(0, 40, 2), seed % 2 * 100.0

    def energy(offset):
        lost = np.bincount(positive, weights * ((scores > offset) != positive), minlength=2)
        return lost.sum() + penalty * np.maximum(0, lost - caps).sum()

    offset, least = best_cut(scores, positive, weights, 0.0, caps, penalty)
    assert least == pytest.approx(min(map(energy, [-math.inf, *scores])))
    assert least == pytest.approx(energy(offset))


def test_the_oracle_does_not_cut_within_a_tie():
    scores, positive = np.array([0.3, 0.1 + 0.2]), np.array([False, True])
    assert best_cut(scores, positive, np.ones(2), 1e-12, np.full(2, math.inf), 0.0)[1] == 1


def test_angles_are_spherical_coordinates():
    a, b = 0.7, -2.1
    expected = [math.cos(a), math.sin(a) * math.cos(b), math.sin(a) * math.sin(b)]
    assert paper.direction_of(np.array([a, b])) == pytest.approx(expected)


def test_shells_are_disjoint_layers_drawn_uniformly():
    rng = np.random.default_rng(0)
    for shell in (1, 2, paper.SHELLS):
        radii = (
            np.array([np.abs(paper.in_shell(shell, 3, rng)).max() for _ in range(1_000)]) * 2 * paper.SHELLS
        )
        assert shell - 1 <= radii.min() <= radii.max() <= shell
        assert np.median(radii) == pytest.approx((((shell - 1) ** 3 + shell**3) / 2) ** (1 / 3), abs=0.05)


def test_nelder_mead_descends_as_far_as_scipys():
    search = paper.PaperSearch.of(Problem(*datasets.ndc(400, 4, 12)))
    effort, ours, theirs = Effort(Deadline(), np.random.default_rng(0), 1.0), [], []

    def missed(angles):
        return paper.count_missed(angles, search.sample)[0]

    for start in effort.rng.uniform(-1, 1, (30, 3)):
        ours.append(search._descend(start, effort)[1])
        options = {"initial_simplex": start + paper.SIMPLEX * np.eye(4, 3, k=-1)}
        theirs.append(minimize(missed, start, method="Nelder-Mead", options=options).fun)
    assert np.mean(ours) == pytest.approx(np.mean(theirs), rel=0.1)


@pytest.mark.parametrize("seed", range(10))
def test_the_papers_vns_is_exact_for_one_feature(seed):
    X, y = brute.grid_table(seed, rows=15, features=1, levels=8)
    rule = find_rule(Problem(X, y), Deadline(), method=paper.paper_search)
    assert brute.recount(rule.to_dict(), X, y) == brute.best_plane(X, y)


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_vns_comes_near_a_planted_plane(seed):
    rng = np.random.default_rng(seed)
    X, flips = rng.normal(size=(500, 3)) * [1, 100, 0.01], rng.random(500) < 0.05
    problem = Problem(X, (X @ [-1, 0.02, 50] > 0.4) != flips)
    assert (
        problem.errors(find_rule(problem, Deadline(), method=paper.paper_search, seed=seed))
        <= flips.sum() + 2
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_walk_alone_finds_the_optimum_from_anywhere(seed):
    X, y = brute.grid_table(seed, rows=20, levels=9)
    frame = build_frame(X, y == 1, np.ones(len(y)))
    subproblem, effort = Subproblem.of(frame, y == 1), Effort(Deadline(), np.random.default_rng(seed), 1.0)
    found = anneal(
        subproblem, subproblem.judge(effort.rng.normal(size=3)), 20_000, effort, heat=2.0, unit=1.0
    )
    assert found.errors + frame.constant == brute.best_plane(X, y)


def test_a_window_counts_like_the_whole_task():
    X, y = map(np.asarray, datasets.ndc(2_000, 4, 12))
    subproblem = Subproblem.of(build_frame(X, y == 1, np.ones(len(y))), y == 1)
    point = subproblem.placed(np.ones(subproblem.dimension))
    window, distance = subproblem.near(point, 100)
    moved = point + 0.9 * distance * np.eye(subproblem.dimension)[0]
    assert window.size < 110
    assert window.judge(moved).errors == subproblem.judge(moved).errors


def test_a_sample_keeps_heavy_rows_and_the_total():
    weights = np.r_[np.ones(1_000), 0.0, 500.0]
    drawn, shares = draw_by_weight(weights, 100, np.random.default_rng(0))
    assert 1_000 not in drawn
    assert shares.sum() == pytest.approx(1_500)
    assert shares[drawn == 1_001] == pytest.approx(500, abs=15)
