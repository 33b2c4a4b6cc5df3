"""The search for several planes and the hull bound, against brute force."""

import signal

import numpy as np
import pytest

import mipdisc
from mipdisc import MipdiscWarning, Problem
from mipdisc.deadline import Deadline
from mipdisc.geometry.separation import Separation
from mipdisc.search.trees import completion, witnesses
from mipdisc.search.trees.covering import hull_bound
from mipdisc.search.trees.hulls import enclosed
from tests import brute
from tests.search.harness import (
    SmallTasks,
    noisy_table,
)

KINDS = {
    "two": {"depth": 2},
    "three": {"depth": 3},
    "region": {"depth": 2, "family": "region"},
}


def tiny(seed):
    """Ties, equal rows of opposite class and, by turns, weights that are equal, whole or fractional."""
    rng, features = np.random.default_rng(seed), 1 + seed % 3
    X, y = brute.grid_table(seed // 9 % 12, *[(16, 1, 12), (12, 2, 4), (7, 3, 3)][features - 1])
    y[2:] = rng.permutation(y[2:])
    whole = rng.integers(0, 4, len(y)) + (np.arange(len(y)) < 2)
    return X, y, [np.ones(len(y)), whole, rng.uniform(0.1, 3, len(y))][seed // 3 % 3]


def small(seed):
    """Large enough that the last plane's search branches, and that upper planes inherit its subtrees."""
    rng = np.random.default_rng(seed)
    X, y = brute.grid_table(seed // 2 % 3, *[(22, 2, 7), (13, 3, 4)][seed % 2])
    y[2:] = rng.permutation(y[2:])
    return X, y, [np.ones(len(y)), rng.integers(1, 4, len(y)), rng.uniform(0.1, 3, len(y))][seed % 3]


def fewest_errors(kind, X, y, weights):
    if kind == "region":
        return min(brute.best_region(X, y, 2, inside, weights) for inside in (0, 1))
    return brute.best_tree(X, y, KINDS[kind]["depth"], weights)


def assert_proves_the_optimum(kind, seed, path, table=tiny, **options):
    X, y, weights = table(seed)
    result = mipdisc.fit(X, y, sample_weight=weights, certificate=path, **KINDS[kind], **options)
    best = pytest.approx(fewest_errors(kind, X, y, weights))
    assert (result.status, result.certified) == ("optimal", True), seed
    assert result.lower_bound == best, seed
    assert brute.recount(result.rule.to_dict(), X, y, weights) == best, seed


def poor_start(seed, table):
    """One random plane, which belongs to every family."""
    rng, problem = np.random.default_rng(seed), Problem(*table(seed)[:2])
    weights = rng.normal(size=problem.X.shape[1])
    return problem.rule(
        [(weights, float(np.median(problem.X @ weights)) + 0.01, bool(seed % 2))], not seed % 2
    )


def assert_stops_with_a_true_bound(kind, seed, path, after, table=small):
    """Stop `after` so many tasks of one node each. The exact checker must confirm whatever is claimed."""
    X, y, weights = table(seed)
    reports, best = [0.0], fewest_errors(kind, X, y, weights)
    options = {"progress": lambda now: reports.append(now.bound), "certificate": path, "warm_start": False}
    client = SmallTasks(1.0, jobs=1 + after % 2, tasks=after)
    result = mipdisc.fit(X, y, sample_weight=weights, client=client, **KINDS[kind], **options)
    verdict = mipdisc.verify(path, X, y, sample_weight=weights)
    assert max(result.lower_bound, *reports) <= best + 1e-9 <= result.errors + 2e-9, seed
    assert (verdict.lower_bound, verdict.errors) == pytest.approx((result.lower_bound, result.errors)), seed
    return result


@pytest.mark.parametrize(("kind", "tables"), [("two", 36), ("three", 18), ("region", 9)])
def test_a_cold_search_proves_the_optimum(kind, tables, tmp_path):
    for seed in range(tables):
        assert_proves_the_optimum(kind, seed, tmp_path / "proof", warm_start=False, time_limit=None)


@pytest.mark.parametrize("kind", KINDS)
def test_a_poor_start_leads_to_the_optimum(kind, tmp_path):
    for seed in (1, 6):
        start = poor_start(seed, small)
        options = {"warm_start": start, "budget": 0, "time_limit": None}
        assert_proves_the_optimum(kind, seed, tmp_path / "proof", small, **options)


def test_no_row_is_left_on_a_plane_when_polishing_drops_another():
    X, y, weights = small(45)
    rule = mipdisc.fit(X, y, sample_weight=weights, depth=3, warm_start=False).rule
    assert len(rule.planes) == 2
    assert np.abs(X @ rule.planes[0].weights - rule.planes[0].offset).min() > 0.01


@pytest.mark.parametrize("kind", KINDS)
def test_a_search_that_is_stopped_anywhere_has_a_true_bound(kind, tmp_path):
    results = [
        assert_stops_with_a_true_bound(kind, seed, tmp_path / "proof", after)
        for seed, after in [(6, 3), (6, 8), (6, 16), (2, 6), (2, 10), (2, 40), (0, 5), (0, 40)]
    ]
    assert any(result.status == "stopped" and result.lower_bound for result in results)


@pytest.mark.parametrize("kind", KINDS)
def test_threads_prove_the_optimum_in_the_smallest_tasks(kind, tmp_path):
    for seed in range(1, 18, 3):
        assert_proves_the_optimum(
            kind, seed, tmp_path / "proof", client=SmallTasks(1.0, 3), budget=0.1, time_limit=None
        )


@pytest.fixture(scope="module")
def noisy():
    problem = noisy_table(80, 3)
    return problem, mipdisc.fit(problem, depth=2, time_limit=None)


def test_threads_share_one_nodes_subtrees(noisy, tmp_path):
    problem, best = noisy
    result = mipdisc.fit(
        problem, depth=2, client=SmallTasks(1.0, 4), warm_start=False, certificate=tmp_path / "proof"
    )
    assert (result.errors, result.status, result.certified) == (best.errors, "optimal", True)


def test_a_run_repeats(noisy):
    problem, first = noisy
    second = mipdisc.fit(problem, depth=2, time_limit=None)
    assert (second.rule, second.nodes) == (first.rule, first.nodes)
    assert all(moment.bound <= first.errors for moment in first.history)


def test_a_gap_stops_the_search_with_a_certified_bound(noisy, tmp_path):
    problem, best = noisy
    result = mipdisc.fit(problem, depth=3, gap=0.9, certificate=tmp_path / "proof")
    assert 0.1 * result.errors <= result.lower_bound <= best.errors
    assert result.certified
    assert mipdisc.verify(tmp_path / "proof", problem).lower_bound == result.lower_bound


def test_ctrl_c_leaves_a_rule_and_a_true_bound(tmp_path):
    def interrupt(progress):
        if progress.bound > 10 and not sent:
            sent.append(signal.raise_signal(signal.SIGINT))

    problem, sent = noisy_table(400, 6), []
    with pytest.warns(MipdiscWarning, match="mipdisc verify"):
        result = mipdisc.fit(problem, depth=2, progress=interrupt, certificate=tmp_path / "proof")
    assert result.status == "interrupted"
    assert 10 < mipdisc.verify(tmp_path / "proof", problem).lower_bound == result.lower_bound < result.errors


def test_no_time_leaves_a_rule_and_a_certificate(noisy, tmp_path):
    result = mipdisc.fit(noisy[0], depth=2, time_limit=0, certificate=tmp_path / "proof")
    assert (result.status, result.lower_bound) == ("time_limit", 0)
    assert mipdisc.verify(tmp_path / "proof", noisy[0]).errors == result.errors


def test_a_table_out_of_reach_gets_the_full_heuristic():
    problem, options = noisy_table(26_000, 3), {"depth": 2, "budget": 0.01, "time_limit": None}
    result = mipdisc.fit(problem, **options)
    assert (result.status, result.stop_reason) == ("stopped", "a proof is out of reach")
    assert result.errors <= mipdisc.fit(problem, heuristic_only=True, **options).errors


def test_unconfirmed_conflicts_fix_nothing(monkeypatch):
    monkeypatch.setattr(witnesses, "is_conflict", lambda vectors, _: np.zeros(len(vectors), dtype=bool))
    for seed in range(1, 18, 3):
        X, y, weights = tiny(seed)
        result = mipdisc.fit(X, y, sample_weight=weights, depth=2, warm_start=False)
        assert result.lower_bound == pytest.approx(brute.best_tree(X, y, 2, weights))


def test_a_node_in_doubt_is_not_pruned(noisy, monkeypatch):
    monkeypatch.setattr(completion, "separate", lambda _: Separation(None, None))
    X, y = brute.grid_table(0, rows=12, features=1, levels=12)
    result = mipdisc.fit(X, y, depth=2, warm_start=False)
    assert (result.status, result.stop_reason) == ("stopped", "numerical trouble")
    assert result.lower_bound <= brute.best_tree(X, y, 2) < result.errors


@pytest.mark.filterwarnings("ignore::mipdisc.MipdiscWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_a_fragile_table_gets_no_false_bound(kind):
    for seed in range(4):
        X, y = brute.grid_table(seed, rows=11, levels=6)
        X[:5, 0] = 1e13 + X[:5, 0]
        result = mipdisc.fit(X, y, warm_start=False, **KINDS[kind])
        assert result.lower_bound <= fewest_errors(kind, X, y, None) <= result.errors


@pytest.mark.parametrize("convex", [0, 1])
def test_a_region_is_proved_around_the_class_that_was_named(convex, tmp_path):
    X, y = brute.grid_table(4, rows=14, levels=5)
    options = {"model_options": {"convex": convex}, "certificate": tmp_path / "proof"}
    result = mipdisc.fit(X, y, **KINDS["region"], **options)
    assert result.lower_bound == result.errors == brute.best_region(X, y, 2, convex)
    assert mipdisc.verify(tmp_path / "proof", X, y).family == f"convex region of 2 planes around {convex}"


def test_a_row_is_enclosed_exactly_if_no_pure_plane_takes_it():
    for seed in range(18):
        X, y, _ = tiny(seed)
        spaces = brute.half_spaces(X)
        pure = ~(spaces & (y == 0)).any(axis=1) | ~(spaces & (y == 1)).any(axis=1)
        found = enclosed(Problem(X, y), np.ones(len(y), dtype=bool), Deadline())
        assert found.tolist() == (~spaces[pure].any(axis=0)).tolist()


def test_the_hull_bound_holds_for_regions_of_more_planes():
    bounds, optima = [], []
    for seed in range(18):
        X, y, weights = tiny(seed)
        bounds.append(hull_bound(Problem(X, y, sample_weight=weights), (bool(seed % 2),), Deadline()))
        optima.append(brute.best_region(X, y, 3, seed % 2, weights))
    assert (np.array(bounds) <= np.array(optima) + 1e-9).all()
    assert sum(bounds) >= 0.9 * sum(optima)


def test_the_hull_bound_ends_a_run_that_is_within_its_gap():
    result = mipdisc.fit(noisy_table(100, 2), gap=0.5, **KINDS["region"])
    assert (result.stop_reason, result.nodes) == ("gap", 0)
    assert result.lower_bound >= 0.5 * result.errors


@pytest.mark.parametrize(
    "options",
    [
        {"solver_options": {"mip_rel_gap": 0.0}},
        {"cuts": False},
        {"warm_mode": "cutoff"},
        {"model_options": {"cuts": True}},
    ],
)
def test_the_options_of_a_model_still_ask_for_one(options):
    X, y = brute.grid_table(0, rows=8, features=1, levels=12)
    result = mipdisc.fit(X, y, depth=2, budget=0.02, **options)
    assert (result.formulation, result.errors) == ("strong", brute.best_tree(X, y, 2))


@pytest.mark.parametrize(("name", "best"), [("iris", 1), ("echocardiogram", 2), ("haberman", 61)])
def test_the_papers_tables_are_proved(name, best, paper_table):
    result = mipdisc.fit(paper_table(name), depth=2, time_limit=None)
    assert (result.status, result.errors) == ("optimal", best)
