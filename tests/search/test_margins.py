"""The hard-margin SVM through `fit`, against the SVM on every pattern of kept rows."""

import itertools
import json

import numpy as np
import pytest

import mipdisc
from mipdisc import InputError, Problem, Rule
from tests import brute
from tests.geometry.test_least_norm import least_cost
from tests.search.harness import SmallTasks, local_cluster, noisy_table


def fit(problem, C=1.0, norm=2, standardise=False, **options):
    settings = {"C": C, "norm": norm, "standardise": standardise}
    return mipdisc.fit(problem, formulation="hard_margin", model_options=settings, time_limit=300, **options)


def enumerated(problem, C, norm):
    """The optimum in the table's own units. Patterns are tried in the order of what their rows cost."""
    signs, best = np.where(problem.y, 1.0, -1.0), np.inf
    patterns = np.array(list(itertools.product([False, True], repeat=len(signs))))
    for kept in sorted(patterns, key=lambda kept: problem.weights @ ~kept):
        lost = C * problem.weights @ ~kept
        if lost >= best:
            break
        sides = np.ones(kept.sum())
        best = min(best, lost + (least_cost(problem.X[kept], signs[kept], sides, norm) if kept.any() else 0))
    return best


def recounted(problem, rule, C, norm):
    plane = problem.plane_of(rule)
    w, scores = plane[:-1], np.where(problem.y, 1, -1) * (problem.X @ plane[:-1] - plane[-1])
    return (w @ w / 2 if norm == 2 else np.abs(w).sum()) + C * problem.weights @ (scores < 1 - 1e-9)


def tiny_table(seed):
    """Every second table is on a grid, so it has ties, and equal rows of the same and of opposite classes."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(6, 11), rng.integers(1, 5)
    X = (
        rng.integers(-1, 2, shape) * 1.0
        if seed % 2
        else rng.normal(size=shape) * rng.choice([0.3, 1, 5], shape[1])
    )
    weights = [None, rng.integers(1, 4, len(X)), rng.uniform(0.2, 3, len(X))][seed % 3]
    return Problem(X, rng.permutation(len(X)) % 2, sample_weight=weights), rng.choice([0.3, 2, 20, 1000])


def assert_proves(result, optimum):
    assert (result.status, result.objective) == ("optimal", pytest.approx(optimum, rel=2e-6))
    assert result.objective_bound <= result.objective
    assert all(moment.bound <= optimum * (1 + 1e-7) for moment in result.history)


@pytest.mark.parametrize("norm", [1, 2])
def test_a_cold_search_finds_the_enumerated_optimum(norm):
    for seed in range(60 if norm == 2 else 18):
        problem, C = tiny_table(seed)
        result = fit(problem, C, norm, warm_start=False)
        assert_proves(result, enumerated(problem, C, norm))
        assert result.objective == pytest.approx(recounted(problem, result.rule, C, norm), rel=1e-12)
        assert result.lower_bound <= result.errors == problem.errors(result.rule)


def test_a_wide_table_has_the_enumerated_optimum():
    rng = np.random.default_rng(0)
    problem = Problem(rng.normal(size=(9, 40)) / 6, np.arange(9) % 2)
    assert_proves(fit(problem, warm_start=False), enumerated(problem, 1.0, 2))


@pytest.mark.parametrize(("rows", "features", "C"), [(60, 3, 1), (50, 6, 30), (40, 30, 0.2)])
@pytest.mark.parametrize("norm", [1, 2])
def test_the_search_and_the_heuristic_agree_without_each_other(rows, features, C, norm):
    problem = noisy_table(rows, features)
    found = fit(problem, C, norm, heuristic_only=True, budget=0.1)
    assert (found.status, found.objective_bound) == ("heuristic", 0)
    assert_proves(fit(problem, C, norm, warm_start=False), found.objective)


def test_standardised_columns_may_have_any_units_and_origin():
    problem = noisy_table(40, 3)
    X = problem.X
    expected = fit(Problem((X - X.mean(axis=0)) / X.std(axis=0), problem.y), 5).objective
    odd = np.column_stack([X * [1e-7, 1e9, 100] + [0, 0, 1.7e9], np.full(40, 3.0)])
    result = fit(Problem(odd, problem.y), 5, standardise=True)
    assert (result.objective, result.objective_bound) == pytest.approx((expected, expected), rel=2e-6)
    assert result.rule.planes[0].weights[-1] == 0


def test_columns_of_very_different_sizes_keep_their_own_units():
    rng = np.random.default_rng(3)
    for _ in range(6):
        problem = Problem(rng.normal(size=(9, 3)) * [1e4, 1, 1e-2], rng.permutation(9) % 2)
        assert_proves(fit(problem, 50, 1, warm_start=False), enumerated(problem, 50, 1))
        assert fit(problem, 50, 2, warm_start=False).status == "optimal"


def test_a_weight_counts_as_copies_of_its_row():
    problem, copies = noisy_table(30, 2), np.arange(30) % 3
    weighted = fit(Problem(problem.X, problem.y, sample_weight=copies), standardise=True)
    repeated = Problem(problem.X.repeat(copies, axis=0), problem.y.repeat(copies))
    assert_proves(fit(repeated, standardise=True), weighted.objective)


def test_a_very_large_price_gives_the_widest_margin_among_the_fewest_errors():
    rng = np.random.default_rng(5)
    problem = Problem(rng.normal(size=(12, 2)), np.arange(12) % 2)
    fewest, signs = mipdisc.fit(problem).errors, np.where(problem.y, 1.0, -1.0)
    sets = map(list, itertools.combinations(range(12), 12 - fewest))
    least = min(least_cost(problem.X[kept], signs[kept], np.ones(len(kept)), 2) for kept in sets)
    result = fit(problem, 1e6)
    w = np.array(result.rule.planes[0].weights)
    assert (result.errors, w @ w / 2, result.status) == (fewest, pytest.approx(least), "optimal")


@pytest.mark.parametrize(("X", "C"), [(np.ones((5, 2)), 1.0), (np.arange(5.0)[:, None], 1e-6)])
def test_a_constant_rule_can_be_the_optimum(X, C):
    result = fit(Problem(X, [0, 1, 1, 0, 1]), C)
    assert (result.rule.planes, result.objective, result.status) == ((), 2 * C, "optimal")


def test_threads_a_cluster_and_a_resumed_checkpoint_reach_the_same_optimum(tmp_path):
    problem, path = noisy_table(90, 5), tmp_path / "state.json"
    optimum = fit(problem).objective
    assert_proves(fit(problem, warm_start=False, client=SmallTasks(1e6, jobs=3)), optimum)
    cut = fit(problem, warm_start=False, checkpoint=path, client=SmallTasks(1e6, tasks=12))
    assert 0 < cut.objective_bound < optimum <= cut.objective * (1 + 1e-9)
    with pytest.raises(InputError, match="other prices"):
        fit(problem, 2.0, checkpoint=path)
    assert_proves(fit(problem, warm_start=False, checkpoint=path), optimum)
    with local_cluster() as client:
        assert_proves(fit(problem, client=client), optimum)


def test_a_gap_ends_the_search_with_a_true_bound():
    problem = noisy_table(90, 5)
    optimum, result = fit(problem).objective, fit(problem, gap=0.2)
    assert 0.8 * result.objective * (1 - 1e-9) <= result.objective_bound <= optimum * (1 + 1e-9)


def test_every_report_speaks_of_the_objective():
    problem, reports = noisy_table(40, 2), []
    result = fit(problem, 3, progress=reports.append)
    saved = json.loads(json.dumps(result.to_dict()))
    assert saved["objective"] == pytest.approx(recounted(problem, Rule.from_dict(saved["rule"]), 3, 2))
    assert (saved["formulation"], saved["solver"], saved["measure"]) == (
        "hard_margin",
        "builtin",
        "objective",
    )
    assert f"objective    {result.objective:.10g}, bound {result.objective_bound:.10g}" in str(result)
    last = reports[-1]
    assert (last.measure, last.incumbent, last.bound) == (
        "objective",
        result.objective,
        result.objective_bound,
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"C": 0}, "C must be"),
        ({"norm": 3}, "norm must be 1 or 2"),
        ({"standardise": "no"}, "standardise must be"),
        ({"heuristic": "paper"}, "counts errors only"),
        ({"certificate": "proof.gz"}, "has no certificate"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        fit(noisy_table(10, 2), **options)


def test_side_constraints_and_more_classes_are_refused():
    X = np.arange(12.0).reshape(6, 2)
    with pytest.raises(InputError, match="cannot honour side constraints"):
        fit(Problem(X, [0, 1] * 3, max_features=1))
    with pytest.raises(InputError, match="two classes"):
        fit(Problem(X, [0, 1, 2] * 2))


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("seed", range(4))
def test_the_objective_holds_in_an_exact_recount(seed, norm):
    problem, options = noisy_table(30, 3, seed), {"C": 10, "norm": norm, "standardise": False}
    result = mipdisc.fit(problem, formulation="hard_margin", model_options=options, time_limit=None)
    (*weights, offset), signs = (
        brute.exact([problem.plane_of(result.rule)])[0],
        np.where(problem.y, 1, -1).tolist(),
    )
    scores = [
        sum(w * x for w, x in zip(weights, row, strict=True)) - offset for row in brute.exact(problem.X)
    ]
    charged = sum(sign * score < 1 for sign, score in zip(signs, scores, strict=True))
    size = sum(w * w / 2 if norm == 2 else abs(w) for w in weights)
    assert (result.status, result.objective) == (
        "optimal",
        pytest.approx(float(size + 10 * charged), rel=1e-12),
    )


def overlapping_table(seed, features):
    """Rows near a few centres, so that no plane of a modest norm separates them. Odd seeds are on a grid."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(20, 3)) @ rng.normal(size=(3, features)) / 2 + rng.normal(size=(20, features)) / 12
    X[-3:] = X[:3]
    weights = rng.integers(1, 4, len(X)) if seed % 3 else None
    return Problem((2 * X).round() / 2 if seed % 2 else X, rng.permutation(20) % 2, sample_weight=weights)


@pytest.mark.parametrize("features", [9, 13, 14, 22])
@pytest.mark.parametrize(("norm", "solver"), [(1, "highs"), (2, "scip")])
def test_each_way_of_finding_conflicts_agrees_with_a_mip_solver(features, norm, solver):
    """The number of features decides whether conflicts come from tangents, from the SVM, or from both."""
    if solver == "scip":
        pytest.importorskip("pyscipopt")
    problem, C = overlapping_table(features, features), [0.5, 3.0][features > 13]
    reference = fit(problem, C, norm, solver=solver, warm_start=False)
    assert reference.status in ("optimal", "optimal_for_model")
    assert_proves(fit(problem, C, norm, warm_start=False), reference.objective)


@pytest.mark.parametrize("budget", [1e-6, 0.05])
def test_the_heuristic_never_loses_its_start(budget):
    problem = overlapping_table(1, 14)
    best = fit(problem, 3)
    found = fit(problem, 3, heuristic_only=True, warm_start=best.rule, budget=budget)
    assert found.objective == pytest.approx(best.objective, rel=1e-9)
