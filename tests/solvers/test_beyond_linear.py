"""Quadratic objectives, SOS constraints and disjunctions, against enumeration."""

import itertools
import json

import numpy as np
import pyomo.environ as pyo
import pytest
from pyomo.gdp import Disjunction
from scipy.optimize import minimize

from mipdisc import InputError, Problem, build, export, fit, read_solution, solve
from mipdisc.formulations import kit
from tests import FIXTURES, brute
from tests.mips import clouds, only, quietly, require_solver, threshold_rule

pytestmark = quietly
X, Y = clouds(3, rows=9, shift=0.8)
X = X * [3, 0.5] + [10, -2]
PROBLEM, SIGNS, C = Problem(X, Y), np.where(Y, 1, -1), 2.0


@kit.formulation("test_margin", counts_errors=False)
def build_margin(problem, *, whole=True):
    """|w|^2 / 2 + C for each row inside the margin or, without `whole`, the ordinary SVM."""
    sample, model = kit.sample_of(problem, kit.unscaled), pyo.ConcreteModel()
    model.w, model.b = pyo.Var(sample.coordinates), pyo.Var()
    model.z = pyo.Var(sample.rows, domain=pyo.Binary if whole else pyo.NonNegativeReals)
    score, sign, M = kit.scorer(sample, model.w), sample.by_row(sample.signs), 100 if whole else 1
    norm = sum(w**2 for w in model.w.values()) / 2
    model.loss = pyo.Objective(expr=norm + C * sum(model.z.values()))
    model.side = pyo.Constraint(sample.rows, rule=lambda m, i: sign[i] * (score(i) - m.b) >= 1 - M * m.z[i])
    kit.add_common_names(model, sample, [(model.w, model.b)], model.z)
    return kit.finish(model, sample)


@kit.formulation("test_sos")
def build_sos(problem):
    """No big-M: either a row's slack is 0, or the row is not counted as right."""
    sample, model = kit.sample_of(problem, kit.standardised), pyo.ConcreteModel()
    model.w, model.b = pyo.Var(sample.coordinates), pyo.Var()
    model.slack = pyo.Var(sample.rows, domain=pyo.NonNegativeReals)
    model.z, model.right = (pyo.Var(sample.rows, domain=pyo.Binary) for _ in range(2))
    score, sign = kit.scorer(sample, model.w), sample.by_row(sample.signs)
    kit.minimise_errors(model, sample, model.z)
    model.side = pyo.Constraint(sample.rows, rule=lambda m, i: sign[i] * (score(i) - m.b) >= 1 - m.slack[i])
    model.opposite = pyo.Constraint(sample.rows, rule=lambda m, i: m.z[i] + m.right[i] == 1)
    model.either = pyo.SOSConstraint(sample.rows, rule=lambda m, i: [m.slack[i], m.right[i]], sos=1)
    kit.add_common_names(model, sample, [(model.w, model.b)], model.z)
    return kit.finish(model, sample)


def margins(rule):
    (plane,) = rule.planes
    return np.where(plane.label == Y, 1, -1) * (X @ plane.weights - plane.offset)


def loss(rule):
    return np.square(rule.planes[0].weights).sum() / 2 + C * (margins(rule) < 1 - 1e-5).sum()


@pytest.fixture(scope="module")
def least_loss():
    """The ordinary SVM of every set of rows that is worth keeping, by SciPy."""
    best, rows = (
        C * min(np.bincount(Y)),
        np.column_stack([X - X.mean(axis=0), -np.ones(len(X))]) * SIGNS[:, None],
    )
    for count in range(min(np.bincount(Y))):
        for lost in itertools.combinations(range(len(X)), count):
            kept = {"type": "ineq", "fun": lambda v, lost=lost: np.delete(rows, lost, axis=0) @ v - 1}
            found = minimize(lambda v: v[:2] @ v[:2] / 2, np.zeros(3), constraints=kept, tol=1e-10)
            best = min(best, found.fun + C * count) if found.success else best
    assert best < C * min(np.bincount(Y))
    return best


def require(name):
    pytest.importorskip({"gurobi": "gurobipy", "cplex_direct": "cplex"}.get(name, "mipdisc"))
    require_solver("cbc" if name == "cbc" else "scip")


@pytest.mark.parametrize("name", ["auto", "scip_direct", "gurobi", "cplex_direct"])
def test_a_quadratic_objective_reaches_the_optimum_in_the_tables_units(name, least_loss):
    require(name)
    result = solve(build(PROBLEM, "test_margin"), name, warm_start=fit(PROBLEM))
    assert (result.model_objective, loss(result.rule)) == pytest.approx((least_loss, least_loss), rel=1e-4)
    assert (result.status, result.lower_bound, result.warm_mode) == ("optimal_for_model", 0, "start")


@only("scip")
def test_scip_accepts_the_start_of_a_quadratic_model(solver, capfd):
    solve(build(PROBLEM, "test_margin"), solver, warm_start=fit(PROBLEM), tee=True)
    assert "1/1 feasible solution given by solution candidate storage" in capfd.readouterr().out


@only("highs", "scip")
def test_a_quadratic_program_without_integers_is_the_ordinary_svm(solver):
    svm = pytest.importorskip("sklearn.svm").SVC(kernel="linear", C=C, tol=1e-8).fit(X, Y)
    rule = solve(build(PROBLEM, "test_margin", whole=False), solver).rule
    assert margins(rule) == pytest.approx(SIGNS * svm.decision_function(X), abs=0.01)


@pytest.mark.parametrize("name", ["auto", "cbc", "gurobi", "cplex_direct"])
@pytest.mark.parametrize("start", [None, threshold_rule(10)])
def test_a_formulation_of_sos_constraints_reaches_the_fewest_errors(name, start):
    require(name)
    result = solve(build(PROBLEM, "test_sos"), name, warm_start=start)
    assert result.errors == result.model_objective == brute.best_plane(X, Y)
    assert result.warm_mode == (start and "start")


def sparse_model(problem, level):
    model = build(problem, "lwtight", margin=1e-3)
    model.few = pyo.SOSConstraint(var=model.w, sos=level)
    return model


@only("scip", "cbc")
@pytest.mark.parametrize(("seed", "level"), [(0, 1), (1, 1), (2, 2), (3, 2)])
def test_the_rule_keeps_an_added_sos_constraint(solver, seed, level):
    points, labels = clouds(seed, rows=14, features=3)
    problem, runs = Problem(points, labels), [range(first, first + level) for first in range(4 - level)]
    result = solve(sparse_model(problem, level), solver, warm_start=fit(problem) if seed % 2 else None)
    assert result.errors == min(brute.best_plane(points[:, run], labels) for run in runs)
    assert any(set(np.flatnonzero(result.rule.planes[0].weights)) <= set(run) for run in runs)


@only("highs", "cbc", "glpk")
def test_another_solver_refuses_by_the_components_name(solver):
    with pytest.raises(InputError, match=f"loss is a quadratic objective.*{solver} does not take.*scip"):
        solve(build(PROBLEM, "test_margin"), solver)


@only("highs", "glpk")
def test_another_solver_refuses_an_sos_by_its_name(solver):
    with pytest.raises(InputError, match="few is an SOS constraint"):
        solve(sparse_model(PROBLEM, 1), solver)


@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize("name", ["test_margin", "test_sos"])
def test_an_exported_file_keeps_them_and_its_solution_is_read(name, suffix, tmp_path, least_loss):
    scip = pytest.importorskip("pyscipopt").Model()
    path, map_path, start = export(
        build(PROBLEM, name), tmp_path / f"m.{suffix}", warm_start=fit(PROBLEM), solver="scip"
    )
    scip.hideOutput()
    scip.readProblem(str(path))
    assert scip.checkSol(scip.readSolFile(str(start)), original=True)
    scip.optimize()
    scip.writeBestSol(str(tmp_path / "m.sol"))
    result = read_solution(map_path, tmp_path / "m.sol", PROBLEM)
    expected = least_loss if name == "test_margin" else brute.best_plane(X, Y)
    assert (scip.getObjVal(), result.model_objective) == pytest.approx((expected, expected), rel=1e-4)
    assert name == "test_sos" or loss(result.rule) == pytest.approx(expected, rel=1e-4)
    assert ("products" in json.loads(map_path.read_text())) == (name == "test_margin")


def test_a_saved_map_of_a_quadratic_model_opens(least_loss):
    files = (FIXTURES / f"model-map-3-quadratic.{suffix}" for suffix in ("json", "sol"))
    assert read_solution(*files, PROBLEM).model_objective == pytest.approx(least_loss, rel=1e-4)


def either_feature(problem):
    model = build(problem, "lwtight", margin=1e-3)
    model.either = Disjunction(expr=[[model.weight["x0"] == 0], [model.weight["x1"] == 0]])
    return model


@pytest.mark.parametrize("transformation", ["gdp.bigm", "gdp.hull"])
def test_a_transformed_disjunction_is_kept(solver, transformation, tmp_path):
    points, labels = clouds(1, rows=14)
    problem = Problem(points, labels)
    model, best = either_feature(problem), min(brute.best_plane(points[:, [j]], labels) for j in range(2))
    assert best > brute.best_plane(points, labels)
    pyo.TransformationFactory(transformation).apply_to(model)
    result = solve(model, solver, warm_start=fit(problem) if solver in ("highs", "cbc") else None)
    assert (result.errors, len(result.rule.used_columns)) == (best, 1)
    assert all(export(model, tmp_path / f"m.{suffix}", warm_start=result) for suffix in ("lp", "mps"))


def test_what_no_solver_is_given_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"either is a Disjunction.*gdp\.bigm"):
        solve(either_feature(PROBLEM))
    model = build(PROBLEM, "lwtight")
    model.ball = pyo.Constraint(expr=sum(w**2 for w in model.w.values()) <= 1.5)
    with pytest.raises(InputError, match="the constraint ball is not linear"):
        solve(model)
    model = sparse_model(PROBLEM, 1)
    model.w[0].fix(1)
    for suffix in ("lp", "mps"):
        with pytest.raises(InputError, match=r"few.*w\[0\]"):
            export(model, tmp_path / f"never.{suffix}")
