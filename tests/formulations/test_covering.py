"""The formulation `covering`: lazy rows on SCIP, and rounds on the other solvers."""

import numpy as np
import pyomo.environ as pyo
import pytest

from mipdisc import InputError, Problem, build, compare, export, fit, solve
from tests import brute
from tests.mips import assert_truthful, clouds, in_turn, quietly, threshold_rule

pytestmark = quietly
X, Y = clouds(1, rows=14, shift=0.5)
POOR = threshold_rule(-9)
RUNS = {
    "cold": {"warm_start": False},
    "cold and unpolished": {"warm_start": False, "polish": False},
    "poor cutoff": {"warm_start": POOR, "budget": 0},
    "poor start": {"warm_start": POOR, "budget": 0, "warm_mode": "start"},
}


def table(kind):
    if kind == "ties":
        return *map(np.asarray, brute.grid_table(3)), None
    weights = np.random.default_rng(0).integers(0, 5, len(Y)) / 2
    return (X * [1e6, 1e-4] + [1e9, 0], Y, weights) if kind == "scaled and weighted" else (X, Y, None)


@pytest.mark.parametrize("kind", ["plain", "ties", "scaled and weighted"])
def test_it_proves_the_optimum_from_no_conflicts(solver, kind):
    points, labels, weights = table(kind)
    best = brute.best_plane(points, labels, weights)
    run = list(RUNS.values())[(len(kind) + len(solver) + ord(solver[0])) % len(RUNS)]
    result = fit(
        points, labels, sample_weight=weights, formulation="covering", solver=solver, cuts=False, **run
    )
    assert_truthful(result, points, labels, best, weights)
    assert (result.status, result.model_objective, result.model_bound) == ("optimal", best, best)
    assert result.warnings == ()


@pytest.mark.parametrize(
    ("solver", "run"), [("scip", "cold"), ("scip", "poor start"), ("cbc", "cold")], indirect=["solver"]
)
def test_scip_needs_one_solve_and_another_solver_several(solver, run, capfd):
    result = fit(X, Y, formulation="covering", solver=solver, cuts=False, tee=True, **RUNS[run])
    log = capfd.readouterr().out
    solves = log.count("SCIP Status") + log.count("command line - ")
    assert (result.errors, result.status, solves == 1) == (
        brute.best_plane(X, Y),
        "optimal",
        solver == "scip",
    )


def test_the_model_has_only_binaries_and_is_left_as_it_was():
    model = build(Problem(X, Y), "covering")
    assert all(variable.is_binary() for variable in model.component_data_objects(pyo.Var))
    size = model.nvariables(), model.nconstraints()
    assert solve(model, "appsi_highs").errors == brute.best_plane(X, Y)
    assert (model.nvariables(), model.nconstraints()) == size == (len(Y), len(model.conflict))


@in_turn(["row"], [0], [3], [5], [6])
def test_a_limit_with_a_variable_of_the_users_own_is_kept(solver, row):
    problem = Problem(X, Y)
    first, second = np.flatnonzero(problem.wrong(fit(problem).rule))[:2].tolist()
    model = build(problem, "covering", cuts=False)
    model.choice = pyo.Var(domain=pyo.Binary)
    model.either = pyo.Constraint(expr=model.wrong[first] <= model.choice)
    model.other = pyo.Constraint(expr=model.wrong[second] <= 1 - model.choice)
    model.wrong[row].fix(0)
    heavy = [1 + 99 * np.isin(range(len(Y)), (row, right)) for right in (first, second)]
    result = solve(model, solver)
    wrong = problem.wrong(result.rule)
    assert result.errors == min(brute.best_plane(X, Y, weights) for weights in heavy)
    assert not wrong[row]
    assert not (wrong[first] and wrong[second])


def test_a_run_that_is_cut_short_reports_a_real_objective_and_a_true_bound():
    points, labels = clouds(0, rows=150, features=4, shift=0.5)
    (run,) = compare({"t": (points, labels)}, "covering", time_limit=2, progress=False).itertuples()
    assert run.status == "time_limit"
    assert run.lower_bound < run.errors
    assert np.isnan(run.model_objective) or run.model_objective >= run.errors


def test_what_needs_a_plane_is_refused(tmp_path):
    def edited(constraint):
        model = build(Problem(X, Y), "covering")
        model.mine = pyo.Constraint(expr=constraint(model))
        return model

    with pytest.raises(InputError, match="a file cannot hold it"):
        export(build(Problem(X, Y), "covering"), tmp_path / "model.lp")
    for constraint in (lambda m: m.weight["x0"] == m.weight["x1"], lambda m: m.wrong[0] + m.wrong[1] >= 2):
        with pytest.raises(InputError, match="mine needs a model with a plane"):
            solve(edited(constraint), "highs")
