"""The conflict search against brute force and a MIP solver."""

import warnings

import numpy as np
import pytest

import mipdisc
from mipdisc import datasets
from mipdisc.deadline import Deadline
from mipdisc.families.planes import OnePlane
from mipdisc.search.conflicts.space import ConflictSpace
from mipdisc.search.conflicts.subtrees import search_subtrees
from mipdisc.search.conflicts.workspace import workspace_for
from mipdisc.search.space import Task
from mipdisc.search.state import SearchState
from tests.brute import best_plane, grid_table
from tests.search.harness import (
    SmallTasks,
    interrupted_when,
    noisy_table,
    searched,
)


def awkward_table(seed):
    """A small table of one of eight awkward kinds, with weights or None."""
    rng, kind = np.random.default_rng(seed), seed % 8
    X, y = grid_table(seed, rows=11, features=1 + seed // 8 % 3, levels=2 if kind == 1 else 4)
    weights = {2: rng.integers(0, 4, 11) + (np.arange(11) < 2), 3: np.exp(rng.normal(0, 2, 11))}.get(kind)
    if kind == 4:
        X = np.column_stack([X, X[:, 0] - 2 * X[:, -1], np.full(11, 7.0)])
    elif kind == 5:
        X = np.array([[float(f"{x}e{6 if j % 2 else -6}") for j, x in enumerate(row)] for row in X])
    elif kind == 6:
        X[rng.integers(11), 0] = 1e7
    elif kind == 7:
        X, weights = rng.normal(size=X.shape).round(2), rng.integers(1, 9, 11) / 3
    return X, y, weights


@pytest.mark.parametrize("seed", range(240))
def test_a_cold_search_matches_brute_force_and_is_certified(seed, tmp_path):
    X, y, weights = awkward_table(seed)
    result = mipdisc.fit(X, y, sample_weight=weights, warm_start=False, certificate=tmp_path / "proof")
    assert (result.status, result.solver, result.certified) == ("optimal", "builtin", True)
    assert result.errors == pytest.approx(best_plane(X, y, weights), rel=1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_rows_too_close_for_float32_never_give_a_false_bound(seed):
    rng = np.random.default_rng(seed)
    X = np.tile(rng.normal(size=(6, 2)), (2, 1)) + 1e-6 * rng.normal(size=(12, 2))
    y = rng.permutation(12) < 6
    result = mipdisc.fit(X, y, warm_start=False)
    assert result.lower_bound <= best_plane(X, y) <= result.errors


@pytest.mark.parametrize("gap", [1e-11, 3e-12, 1e-12, 3e-13])
@pytest.mark.parametrize("warm", [True, False])
def test_rows_that_miss_a_conflict_by_more_than_rounding_prune_nothing(gap, warm):
    # The line y = x - gap / 2 separates the classes, though the first three rows are all but collinear.
    X, y = [[0, 0], [1, 1 - gap], [2, 2], [0, 2], [2, 0]], [0, 1, 0, 0, 1]
    assert mipdisc.fit(X, y, warm_start=warm).lower_bound == 0


@pytest.mark.filterwarnings("ignore:The search.*very far from the others")
@pytest.mark.parametrize("seed", range(35, 150, 10))
def test_far_rows_never_give_a_false_bound(seed):
    X, y = grid_table(seed, rows=12, features=2, levels=6)
    X[:4, 0] += 1e6
    result = mipdisc.fit(X, y)
    assert result.lower_bound <= best_plane(X, y) <= result.errors


@pytest.mark.parametrize("far", [(1e6, 1e6 + 1), (1e12, 2e12)])
def test_far_rows_that_nearly_conflict_are_separated(far):
    result = mipdisc.fit(np.array([0, 1, 2, 3, 4, *far])[:, None], np.arange(7) == 6, warm_start=False)
    assert (result.errors, result.status) == (0, "optimal")


def test_far_rows_keep_a_bound_that_the_exact_check_confirms(tmp_path):
    X, y = [[0], [1], [2], [3], [4], [1e6], [2e6]], [0, 1, 0, 1, 0, 0, 0]
    for _ in range(2):
        result = mipdisc.fit(X, y, checkpoint=tmp_path / "state")
        assert (result.status, result.errors, result.certified) == ("optimal", 2, None)


def test_columns_that_differ_in_the_last_digits_are_told_apart():
    rng = np.random.default_rng(0)
    starts, lengths = 1.7e15 + rng.integers(0, 3e13, 60), rng.integers(1, 600, 60)
    result = mipdisc.fit(np.column_stack([starts, starts + lengths]), lengths > 300)
    assert (result.status, result.errors) == ("optimal", 0)


@pytest.mark.parametrize("seed", range(3))
def test_the_search_matches_the_strong_formulation(seed):
    X, y = datasets.ndc(60, 3, seed)
    weights = 1 + np.arange(60) % (seed + 1)
    solved = mipdisc.fit(X, y, sample_weight=weights, solver="highs", time_limit=None)
    searched = mipdisc.fit(X, y, sample_weight=weights, warm_start=False, time_limit=None)
    assert (searched.status, searched.errors) == (solved.status, solved.errors) == ("optimal", solved.errors)


@pytest.fixture(scope="module")
def middling():
    problem = noisy_table(200, 7)
    return problem, mipdisc.fit(problem, time_limit=None)


@pytest.mark.parametrize("seed", range(4))
def test_uneven_weights_give_a_certified_optimum(seed, tmp_path):
    X, y = datasets.ndc(90, 4, seed + 10)
    weights = (
        {"class_weight": "balanced"} if seed % 2 else {"sample_weight": np.exp(np.sin(range(90)) * 4 * seed)}
    )
    result = mipdisc.fit(X, y, warm_start=False, time_limit=None, certificate=tmp_path / "proof", **weights)
    assert (result.status, result.certified) == ("optimal", True)


@pytest.mark.parametrize("jobs", [1, 3])
def test_small_tasks_on_threads_give_the_same_certified_optimum(middling, jobs, tmp_path):
    problem, known = middling
    result = mipdisc.fit(
        problem,
        client=SmallTasks(1e6, jobs),
        warm_start=False,
        time_limit=None,
        certificate=tmp_path / "proof",
    )
    assert (result.status, result.errors, result.certified) == ("optimal", known.errors, True)
    assert [path.name for path in tmp_path.iterdir()] == ["proof"]


def test_a_poor_start_is_improved(middling):
    problem, known = middling
    poor = problem.rule([(np.array([0.0, 1, 0, 0, 0, 0, 0]), 0.0, True)], False)
    result = mipdisc.fit(problem, warm_start=poor, budget=0, time_limit=None)
    assert (result.status, result.errors) == ("optimal", known.errors)


def test_the_same_seed_gives_the_same_run(middling):
    problem, known = middling
    again = mipdisc.fit(problem, time_limit=None)
    assert (again.rule, again.nodes) == (known.rule, known.nodes)


def test_a_gap_stops_early_with_a_true_bound(middling, tmp_path):
    problem, known = middling
    result = mipdisc.fit(problem, gap=0.2, time_limit=None, certificate=tmp_path / "proof")
    assert (result.status, result.stop_reason, result.certified) == ("stopped", "gap", True)
    assert 0.8 * result.errors <= result.lower_bound < known.errors
    assert result.nodes < known.nodes


def test_no_time_still_gives_a_rule(middling):
    result = mipdisc.fit(middling[0], time_limit=0)
    assert (result.status, result.lower_bound) == ("time_limit", 0)
    assert result.errors == middling[0].errors(result.rule)


def test_a_hopeless_table_says_so_and_its_bound_rises_until_ctrl_c(tmp_path):
    problem = noisy_table(400, 15)

    def enough(reports):
        return len({r.bound for r in reports}) > 3 and any(
            "out of reach" in (r.message or "") for r in reports
        )

    with warnings.catch_warnings(action="ignore"):  # Ctrl-C leaves no time to check the certificate
        result, reports = interrupted_when(problem, enough, budget=0.05, certificate=tmp_path / "proof")
    assert result.status == "interrupted"
    assert 0 < result.lower_bound < result.errors
    assert any(report.nodes for report in reports)
    verdict = mipdisc.verify(tmp_path / "proof", problem)
    assert (verdict.lower_bound, verdict.errors, verdict.optimal) == (
        result.lower_bound,
        result.errors,
        False,
    )


def test_rows_that_all_cancel_need_no_search(tmp_path):
    result = mipdisc.fit([[0], [0], [1], [1]], [0, 1, 0, 1], certificate=tmp_path / "proof")
    assert (result.status, result.errors, result.nodes, result.certified) == ("optimal", 2, 0, True)


def root_task(problem, rule, **options):
    state = SearchState(problem, OnePlane(), Deadline(), gap=0.0, start=rule)
    space = ConflictSpace.of(state.rows, state.step)
    shared = {"incumbent": state.shared, "stop": state.stop, "guide": state.guide}
    return Task(
        space=space, nodes=space.roots(state.guide), cutoff=state.best, work=1e30, **shared, **options
    )


def test_a_cramped_workspace_only_slows_the_search(middling):
    problem, known = middling
    task = root_task(problem, None)
    table, limits = task.space.table, {"cutoff": task.cutoff, "work": task.work, "stop": task.stop}
    descent = search_subtrees(table, workspace_for(table, 6_000), task.nodes, **limits)
    assert (descent.open, descent.errors / table.step, descent.leaf_bound) == ([], known.errors, np.inf)


def test_the_forecast_is_near_the_true_work(middling):
    task = root_task(middling[0], middling[1].rule)
    guesses = [task.space.forecast(task, seed, Deadline()).work for seed in range(5)]
    assert 0.5 < np.mean(guesses) / task.perform().work < 2


def test_blocks_bound_a_table_with_many_errors():
    problem = noisy_table(1_400, 2)
    result = searched(problem, "blocks")
    bounds = [moment.bound for moment in result.history]
    assert len(set(bounds)) > 5
    assert bounds == sorted(bounds)
    assert result.lower_bound == searched(problem, "boxes").errors  # the blocks merge until one is the table
