"""No false claim of a solver is passed on: against exact optima, with poor starts and raw options."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks import soundness
from mipdisc import MipdiscWarning, Problem, build, fit, solve
from mipdisc.bounds import Bound, closes, true_bound
from mipdisc.solvers import ADAPTERS
from tests import brute
from tests.mips import assert_truthful, clouds, impersonate, only, quietly, threshold_rule

table = cache(soundness.table)


@pytest.mark.parametrize("seed", range(7))
def test_a_sample_of_the_soundness_benchmark(solver, seed):
    drawn = table(seed)
    for case in soundness.cases(drawn, [solver], 5 if solver in ("cbc", "glpk") else 1):
        assert soundness.run(drawn, case)[1] == [], case


def test_the_benchmark_notices_false_claims():
    drawn = table(0)
    result = fit(drawn.problem)
    lower = replace(drawn, optimum=drawn.optimum - 1)
    assert soundness.falsehoods(drawn, result, result.errors) == []
    assert len(soundness.falsehoods(lower, result, result.errors)) == 3


@only("cbc")
def test_cbc_does_not_cut_off_the_optimum(solver):
    X = [[7, 0], [9, 4], [5, 4], [6, 4], [0, 8], [5, 7], [0, 2], [4, 6], [5, 1], [7, 5]]
    y = [0, 1, 0, 1, 1, 0, 0, 1, 0, 1]
    result = fit(X, y, solver=solver, formulation="lwtight", warm_start=threshold_rule(4.5), budget=0)
    assert (result.errors, result.lower_bound) == (1, 1)


@quietly
@pytest.mark.parametrize("seed", [272, 456])
def test_costs_that_differ_in_the_last_digit(solver, seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(8, 17))
    X, y = rng.integers(0, 50, (rows, 2)), rng.integers(0, 2, rows)
    y[:2] = 0, 1
    costs = 10.0 ** rng.integers(4, 9) + rng.integers(0, 9, rows)
    result, best = (
        fit(X, y, sample_weight=costs, solver=solver, warm_start=False),
        brute.best_plane(X, y, costs),
    )
    assert_truthful(result, X, y, best, costs)
    assert result.lower_bound > 0.999 * best


def test_an_optimum_stands_only_if_no_other_sum_of_weights_is_close():
    X, y = clouds(0, rows=4)
    apart = Problem(X, y, sample_weight=[0.3, np.pi, 0.3, np.pi])
    assert true_bound(apart, Bound(np.pi + 0.3, tolerance=1e-5, attained=True)) == np.pi + 0.3
    close = Problem(X, y, sample_weight=1e7 + np.arange(4))
    assert 2e7 - 50 < true_bound(close, Bound(2e7 + 3, tolerance=40, attained=True)) < 2e7 + 1


def test_a_bound_one_short_of_large_whole_errors_does_not_close():
    assert not closes(3e9, 3e9 + 1)
    assert closes(0.3, 0.1 + 0.2)


@pytest.mark.parametrize(
    ("solver", "options"),
    [
        ("cbc", {"maxIterations": 20}),
        ("cbc", {"sec": 0.002}),
        ("cbc", {"log": 2, "maxNodes": 50}),
        ("highs", {"user_objective_scale": 3, "mip_max_nodes": 5}),
        ("glpk", {"nomip": True}),
        ("scip", {"numerics/feastol": 1e-3, "limits/nodes": 5}),
    ],
    indirect=["solver"],
    ids=str,
)
def test_under_an_unvetted_option_a_solver_proves_nothing(solver, options):
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=60).round(2), rng.normal(size=60).round(2)]
    y = (X[:, 0] + 0.5 * X[:, 1] + 0.5 * rng.normal(size=60) > 0).astype(int)
    live, start = [], {"warm_start": threshold_rule(0.5), "warm_mode": "cutoff"}
    with pytest.warns(MipdiscWarning) as raised:
        result = fit(
            X, y, solver=solver, formulation="lwtight", solver_options=options, progress=live.append, **start
        )
    assert f"might make its bound false ({next(iter(options))}=" in str(raised[0].message)
    assert (result.lower_bound, result.status) == (0, "stopped")
    assert {moment.bound for moment in [*live, *result.history]} == {0}


@quietly
def test_an_unvetted_option_keeps_the_rule_and_gives_no_infeasible():
    (X, y), options = clouds(0, rows=14), {"mip_feasibility_tolerance": 1e-7}
    result = fit(X, y, formulation="lwtight", warm_start=False, solver_options=options)
    assert (result.errors, result.status) == (brute.best_plane(X, y), "stopped")
    assert result.model_bound == result.errors
    impossible = build(Problem(X, y, max_error_rate={0: 0, 1: 0}))
    assert [solve(impossible, solver_options=raw).status for raw in (None, options)] == [
        "infeasible",
        "stopped",
    ]


@pytest.mark.parametrize(
    ("name", "harmless", "unvetted"),
    [
        ("cbc", {"maxN": 5, "-MAXNODES": "5", "cuts": "off", "ratio": 1e-05, "log": 1}, {}),
        ("cbc", {}, {"maxIt": 5, "max": True, "cuts": "on", "cutsOnOff": False, "gomory": "root", "log": 0}),
        ("cbc", {}, {"maxNodes": "-max", "threads": 104, "heur": True}),
        (
            "glpk",
            {"dfs": True, "--mipgap": 0.1, "cuts": False},
            {"cuts": True, "max": True, "nointopt": False},
        ),
        ("highs", {"presolve": "off", "mip_heuristic_effort": 0.1}, {"solve_relaxation": True}),
        ("scip", {"heuristics/rins/freq": -1}, {"limits/primal": 3, "misc/allowweakdualreds": True}),
    ],
)
def test_options_are_vetted_by_name_and_value(name, harmless, unvetted):
    assert ADAPTERS[name].unvetted(harmless) == []
    assert ADAPTERS[name].unvetted(unvetted) == [f"{option}={value}" for option, value in unvetted.items()]


@pytest.mark.parametrize("ending", ["print('Result - Stopped on difficulties')", "", "raise SystemExit(3)"])
def test_a_bound_is_withdrawn_after_an_ending_that_is_not_recognised(ending, monkeypatch):
    impersonate(
        monkeypatch, "cbc", f"import time; print('Lower bound: 2', flush=True); time.sleep(0.2); {ending}"
    )
    live = []
    with pytest.warns(MipdiscWarning, match="The bound of cbc is not trusted"):
        result = solve(build(Problem(*clouds(0)), "lwtight"), "cbc", progress=live.append)
    assert (result.status, result.lower_bound, result.model_bound, live[-1].bound) == ("stopped", 0, 2, 0)
    assert not any(moment.bound for moment in result.history)
