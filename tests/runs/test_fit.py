"""The routes of `fit` and `vns`, and the arguments that they refuse."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

import mipdisc
from mipdisc import InputError, Problem, fit, vns
from mipdisc.geometry import separation
from mipdisc.heuristics import find_rule
from mipdisc.runs.engines import heuristic
from tests import brute
from tests.mips import assert_truthful, clouds

X, y = clouds(9, rows=16, features=3)


@pytest.mark.parametrize("options", [{}, {"heuristic_only": True}, {"depth": 2}])
def test_no_plane_of_many_features_is_widened_after_the_deadline(options, monkeypatch):
    points = np.random.default_rng(0).normal(size=(600, 300))
    problem = Problem(points, points[:, 0] > 0)
    start = problem.rule([(np.eye(300)[0], 0.1, True)], False)
    monkeypatch.setattr(separation, "nnls", None)
    assert fit(problem, warm_start=start, time_limit=0, **options).errors <= problem.errors(start)


@pytest.mark.parametrize(
    ("options", "solver", "formulation"),
    [
        ({}, "builtin", None),
        ({"heuristic": "paper"}, "builtin", None),
        ({"formulation": "lwtight"}, "highs", "lwtight"),
        ({"cuts": False}, "highs", "strong"),
        ({"signs": {"x0": "-", "x1": "-"}}, "builtin", None),
        ({"depth": 2, "warm_start": False}, "builtin", None),
        ({"depth": 2, "cuts": True}, "highs", "strong"),
        ({"heuristic_only": True}, None, None),
    ],
)
def test_auto_takes_the_best_route(options, solver, formulation):
    result = fit(X, y, **options)
    assert (result.solver, result.formulation) == (solver, formulation)
    assert result.status == ("optimal" if solver else "heuristic")
    assert (result.model_objective is None) == (formulation is None)
    assert sum(result.phases.values()) <= result.seconds
    assert result.history[-1][1:] == (result.errors, result.lower_bound)
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"solver": "gurobbi"}, "unknown solver"),
        ({"solver": "builtin", "depth": 2, "formulation": "sps"}, "a formulation"),
        ({"solver": "builtin", "formulation": "lw"}, "a formulation"),
        ({"solver": "highs", "certificate": "proof"}, "certificate needs the builtin solver"),
        ({"heuristic_only": True, "checkpoint": "state"}, "checkpoint needs the builtin solver"),
        ({"heuristic_only": True, "warm_start": False}, "choose one of the two"),
        ({"heuristic_only": True, "model_options": {"convex": 1}}, "no option 'convex'"),
        ({"heuristic_only": True, "formulation": "lw", "depth": 2}, "models one plane"),
        ({"depth": 2, "max_features": 1}, "one plane"),
        ({"depth": 0}, "depth must be"),
        ({"time_limit": -1}, "time limit"),
        ({"gap": 1}, "gap must be"),
        ({"seed": -1}, "seed must be"),
        ({"jobs": 0}, "jobs"),
        ({"warm_mode": "hot"}, "unknown warm_mode"),
        ({"warm_start": "yes"}, "a Result or a Rule"),
        ({"class_weight": {1: 1e308}}, "scale them down"),
    ],
)
def test_a_bad_request_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        fit(X, y, **options)


def test_a_misspelt_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="timelimit"):
        fit(X, y, timelimit=3)


def test_the_start_of_an_easy_model_gets_a_share_of_the_budget_unless_the_table_is_tiny(monkeypatch):
    budgets = []

    def recording(*arguments, budget, **options):
        budgets.append(budget)
        return find_rule(*arguments, budget=budget, **options)

    monkeypatch.setattr(heuristic, "find_rule", recording)
    assert fit(X, y, formulation="lwtight").errors == brute.best_plane(X, y)
    for shift in (4, 0):
        fit(*clouds(0, rows=400, features=4, shift=shift), formulation="lwtight", budget=0.1, time_limit=1)
    assert budgets[::2] == pytest.approx([0.01, 0.001, 0.001])
    assert budgets[1::2] == pytest.approx([1, 0.003, 0.1])


@pytest.mark.parametrize("seed", range(4))
def test_the_search_proves_a_feature_limit_subset_by_subset(seed):
    X, y = (
        brute.grid_table(seed, rows=14, features=4)
        if seed % 2
        else clouds(seed, rows=14, features=4, shift=0)
    )
    weights, limit = np.random.default_rng(seed).integers(1, 4, 14), 1 + seed % 3 // 2
    result = fit(X, y, sample_weight=weights, max_features=limit, budget=1e-3, time_limit=None)
    assert_truthful(result, X, y, brute.best_plane(X, y, weights, max_features=limit), weights)
    assert (result.status, result.solver) == ("optimal", "builtin")
    assert len(result.rule.used_columns) <= limit


def test_a_start_is_matched_by_feature_name():
    start = vns(Problem(X[:, :2], y))
    options = {"formulation": "lw", "budget": 0, "time_limit": 0}
    assert fit(X, y, warm_start=start, **options).errors == start.errors
    with pytest.raises(InputError, match="feature 'x1'"):
        fit(X[:, :1], y, warm_start=start)


@pytest.mark.parametrize("convex", [0, 1])
def test_glens_heuristic_keeps_the_convex_class(convex):
    result = fit(X, y, formulation="glen", depth=2, heuristic_only=True, model_options={"convex": convex})
    assert result.rule == vns(Problem(X, y), depth=2, convex=convex).rule
    assert result.errors == brute.best_region(X, y, 2, convex)


def test_every_public_name_exists_and_is_documented():
    assert all(getattr(mipdisc, name).__doc__ for name in mipdisc.__all__)


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import mipdisc", "numpy pandas numba pyomo"),
        ("import mipdisc; mipdisc.fit", "pyomo sklearn highspy"),
    ],
)
def test_imports_stay_light(code, absent):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not set(loaded.split()) & set(absent.split())


def test_a_given_plane_starts_the_search_for_a_tree():
    result = fit(X, y, depth=2, warm_start=vns(Problem(X, y)), budget=0.05)
    assert (result.errors, result.model_size) == (brute.best_tree(X, y, 2), None)


@pytest.mark.parametrize(
    "options",
    [{}, {"solver": "highs"}, {"depth": 2}, {"max_features": 2}, {"formulation": "oct", "depth": 2}],
    ids=str,
)
def test_a_given_start_is_improved_unless_the_budget_is_0(options):
    X, y = clouds(3, rows=60, features=3)
    poor = fit(X, y, heuristic_only=True, time_limit=0, **options)
    # The gap stops every exact method at once, which leaves the rule to the heuristic.
    quick = options | {"budget": 0.2, "gap": 0.99, "time_limit": 4}
    alone = fit(X, y, heuristic_only=True, **quick)
    improved = fit(X, y, warm_start=poor, **quick)
    assert improved.phases["heuristic"] > 0
    assert improved.errors <= alone.errors + 1 < poor.errors
    assert fit(X, y, warm_start=poor, heuristic_only=True, **quick | {"budget": 0}).errors == poor.errors


def test_a_budget_of_0_needs_a_start():
    with pytest.raises(InputError, match="budget of 0"):
        fit(*clouds(0), budget=0)
