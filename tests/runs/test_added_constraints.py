"""`solve` on a model that the user has changed."""

import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest

from mipdisc import InputError, MipdiscWarning, Problem, build, fit, solve, vns
from mipdisc.formulations import load_rule, read_rule
from mipdisc.formulations.kit.link import current_edits
from tests import brute
from tests.mips import clouds, in_turn, only, quietly, violations

X, y = clouds(5, rows=16, shift=1.5)
PROBLEM = Problem(pd.DataFrame(X, columns=["age", "dose"]), y)


def towards_positive(rule):
    (plane,) = rule.planes
    return np.array(plane.weights) * (1 if plane.label == 1 else -1)


@pytest.fixture(scope="module")
def free():
    start = vns(PROBLEM, budget=0.1)
    assert towards_positive(start.rule)[0] > 0
    return start


@in_turn(
    ["name", "mode"],
    ("lwtight", "cutoff"),
    ("strong", "cutoff"),
    ("glover1", "start"),
    ("sps", "cutoff"),
    ("glen", "start"),
    ("strong", "start"),
)
def test_a_start_that_breaks_a_constraint_is_neither_cutoff_nor_answer(name, mode, free, solver):
    model = build(PROBLEM, name, **({"margin": 1e-3} if name == "glover1" else {}))
    model.mine = pyo.Constraint(expr=model.weight["age"] <= 0)
    with pytest.warns(MipdiscWarning, match="warm start breaks a constraint"):
        result = solve(model, solver, warm_start=free, warm_mode=mode)
    assert towards_positive(result.rule)[0] <= 0
    assert result.errors == result.model_bound == brute.best_plane(X, y, signs=[-1, 0]) > free.errors
    assert result.lower_bound >= free.errors


@only("cbc")
def test_a_start_is_repaired_where_its_rows_allow(solver):
    problem = Problem([[0, 0], [1, 1], [2, 2.5], [3, 3], [0.5, 0.5]], [0, 0, 1, 1, 1])
    start = problem.rule([(np.array([1.0, 1.0]), 3.0, True)], False)
    model = build(problem, "lwtight", margin=0.01)
    model.mine = pyo.Constraint(expr=model.weight["x0"] == 0)
    with pytest.warns(MipdiscWarning, match="was repaired"):
        result = solve(model, solver, warm_start=start)
    assert (result.rule.planes[0].weights[0], result.errors, result.warm_mode) == (0, 1, "start")


@only("glpk")
def test_a_start_that_keeps_the_constraints_is_used_without_warning(free, solver):
    model = build(PROBLEM)
    model.slack = pyo.Var(bounds=(0, None))
    model.mine = pyo.Constraint(expr=model.weight["age"] == model.slack)
    result = solve(model, solver, warm_start=free)
    assert (result.errors, result.warm_mode, result.warnings) == (free.errors, "cutoff", ())
    assert result.status == "optimal"


@quietly
@only("cbc")
def test_a_row_that_must_be_right_is_right(free, solver):
    row = int(PROBLEM.wrong(free.rule).argmax())
    model = build(PROBLEM)
    model.mine = pyo.Constraint(expr=model.wrong[row] == 0)
    result = solve(model, solver, warm_start=free)
    assert not PROBLEM.wrong(result.rule)[row]
    assert result.errors == brute.best_plane(X, y, np.where(np.arange(16) == row, 100, 1))


@quietly
def test_a_fixed_variable_is_respected_and_kept(free):
    model = build(PROBLEM, "lwtight", margin=1e-4)
    model.w[1].fix(0)
    result = solve(model, warm_start=free)
    assert result.rule.planes[0].weights[1] == model.w[1].value == 0
    assert result.errors == brute.best_plane(X[:, :1], y)


def test_the_polish_keeps_a_ratio_of_weights():
    model = build(PROBLEM)
    model.mine = pyo.Constraint(expr=model.weight["age"] == 3 * model.weight["dose"])
    result = solve(model)
    age, dose = towards_positive(result.rule)
    assert age == pytest.approx(3 * dose)
    assert result.errors == brute.best_plane((3 * X[:, :1] + X[:, 1:]).round(3), y)


@quietly
@only("cbc")
def test_contradictory_constraints_are_infeasible(free, solver):
    model = build(PROBLEM)
    model.mine = pyo.Constraint(expr=sum(model.wrong.values()) <= free.errors - 1)
    result = solve(model, solver, warm_start=free)
    assert (result.status, result.rule) == ("infeasible", None)


def test_the_users_own_objective_decides(free):
    model = build(PROBLEM, "lwtight", margin=1e-3)
    model.errors.deactivate()
    model.mine = pyo.Objective(
        expr=-sum(model.wrong[i] * (100 if y[i] else 1) for i in range(16)), sense=pyo.maximize
    )
    result = solve(model, warm_start=free)
    assert result.model_objective == -brute.best_plane(X, y, np.where(y, 100, 1))
    assert (result.objective, result.objective_bound) == (result.model_objective,) * 2
    assert (result.classes[1].misclassified, result.status) == (0, "optimal")
    assert result.lower_bound <= free.errors


@quietly
def test_solve_leaves_the_model_as_it_found_it():
    problem = Problem(*brute.grid_table(4, rows=10, features=3, levels=2), class_weight={0: 0.25})
    model = build(problem, cuts=False)
    before = [component.name for component in model.component_objects()]
    first = solve(model, warm_start=problem.rule([], True))
    assert [component.name for component in model.component_objects()] == before
    assert not current_edits(model)
    assert (solve(model).errors, first.status) == (first.errors, "optimal")


@pytest.mark.parametrize("bad", [lambda m: m.w[0] * m.w[1] <= 1, lambda m: pyo.exp(m.w[0]) <= 2])
def test_a_nonlinear_constraint_is_refused(bad):
    model = build(PROBLEM)
    model.mine = pyo.Constraint(expr=bad(model))
    with pytest.raises(InputError, match="linear"):
        solve(model)


def test_a_start_of_another_kind_is_dropped():
    deep = vns(PROBLEM, depth=3, budget=0.02)
    with pytest.warns(MipdiscWarning, match="dropped: it has . planes"):
        result = fit(PROBLEM, warm_start=deep, heuristic_only=True, budget=0.02)
    assert len(result.rule.planes) == 1
    with pytest.raises(InputError, match="expected a model from"):
        solve(pyo.ConcreteModel())


def staircase(scale=1.0):
    """The first column separates the classes, with a negative weight."""
    a = np.arange(10.0)
    return Problem(pd.DataFrame({"a": a * scale, "b": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3]}), a < 5)


@quietly
@in_turn(
    ["name", "scale"],
    ("strong", 1e9),
    ("lwtight", 1e9),
    ("strong", 1e6),
    ("lwtight", 1e-9),
    ("lwtight", 1e6),
    ("strong", 1e-9),
)
def test_a_constraint_holds_whatever_the_columns_units(name, scale, solver):
    problem = staircase(scale)
    model = build(problem, name, margin=1e-4)
    model.mine = pyo.Constraint(expr=model.weight["a"] >= 0)
    written = model.mine.expr
    result = solve(model, solver, warm_start=vns(problem, budget=0.02))
    assert towards_positive(result.rule)[0] >= 0
    assert result.errors == brute.best_plane(staircase().X, problem.y, signs=[1, 0])
    assert min(moment.incumbent for moment in result.history) == result.errors
    assert model.mine.expr is written


@pytest.mark.parametrize(("name", "limit"), [("glover1", 60), ("sps", 0)])
def test_a_start_that_only_the_models_own_sign_excludes_is_kept(name, limit):
    problem = staircase()
    start = problem.rule([(np.array([-1.0, 0.0]), -4.5, True)], False)
    model = build(problem, name, margin=1e-3)
    model.mine = pyo.Constraint(["a", "b"], rule=lambda m, feature: m.weight[feature] <= 0)
    result = solve(model, warm_start=start, time_limit=limit)
    assert (result.rule, result.warnings) == (start, ())
    assert solve(model, polish=False).status == "stopped"


def test_constraints_that_contradict_each_other_are_infeasible_in_any_model():
    model = build(staircase(), "glover1")
    model.above = pyo.Constraint(expr=model.weight["a"] >= 1)
    model.below = pyo.Constraint(expr=model.weight["a"] <= 0)
    assert solve(model).status == "infeasible"


def test_tied_weights_of_dependent_columns_are_not_called_infeasible():
    model = build(Problem([[x, 2 * x] for x in range(6)], [0, 0, 0, 1, 1, 1]))
    model.mine = pyo.Constraint(expr=model.weight["x0"] == 0)
    assert solve(model, polish=False).status == "stopped"
    assert solve(model).rule.planes[0].weights == (0, 1)


def test_a_replaced_objective_still_warns_of_rows_on_the_plane():
    model = build(Problem([[0, x] for x in range(8)] + [[1, 0], [1, 7]], [0, 1] * 4 + [1, 1]), margin=0)
    model.conflict.deactivate()
    model.del_component(model.errors)
    model.mine = pyo.Objective(expr=2 * sum(model.wrong.values()))
    pyo.SolverFactory("appsi_highs").solve(model)
    with pytest.warns(MipdiscWarning, match="count of errors is 0"):
        read_rule(model)


WIDER = clouds(3, rows=18, features=3, shift=1.0)


def with_own_binary(model):
    """Of the first two features, at most one has a weight."""
    model.u = pyo.Var(domain=pyo.Binary)
    model.first = pyo.Constraint([1, -1], rule=lambda m, s: s * m.weight["x0"] <= 100 * m.u)
    model.second = pyo.Constraint([1, -1], rule=lambda m, s: s * m.weight["x1"] <= 100 * (1 - m.u))
    return model.weight["x2"] == 0


def best_where(keeps):
    wrong = brute.half_spaces(WIDER[0]) != WIDER[1]
    return wrong[keeps(wrong)].sum(axis=1).min()


def errors_of(model, label):
    return sum(model.wrong[row] for row in np.flatnonzero(WIDER[1] == label).tolist())


REPAIRS = {
    "an equality": (
        lambda m: m.weight["x0"] == -m.weight["x1"],
        lambda X, y: brute.best_plane(np.c_[X[:, 0] - X[:, 1], X[:, 2]].round(3), y),
    ),
    "an inequality": (
        lambda m: m.weight["x0"] + m.weight["x1"] <= 0,
        lambda X, y: brute.best_plane(
            np.c_[X[:, 0], X[:, 1] - X[:, 0], X[:, 2]].round(3), y, signs=[-1, 0, 0]
        ),
    ),
    "rows that must be right": (
        lambda m: errors_of(m, 0) == 0,
        lambda X, y: best_where(lambda wrong: ~wrong[:, y == 0].any(axis=1)),
    ),
    "a cap": (
        lambda m: errors_of(m, 0) <= 1,
        lambda X, y: best_where(lambda wrong: wrong[:, y == 0].sum(axis=1) <= 1),
    ),
}


@pytest.mark.parametrize(("kind", "name"), list(zip(REPAIRS, ["lwtight", "strong"] * 2, strict=True)))
def test_the_heuristic_repairs_a_poor_start_to_the_optimum(name, kind):
    (constraint, optimum), problem = REPAIRS[kind], Problem(*WIDER)
    model = build(problem, name)
    model.mine = pyo.Constraint(expr=constraint(model))
    with pytest.warns(MipdiscWarning, match="was repaired"):
        assert load_rule(model, problem.rule([(np.array([1.0, 0.5, -2.0]), 0.0, True)], False))
    assert violations(model) == []
    assert problem.errors(read_rule(model)) == optimum(*WIDER)


@pytest.mark.parametrize("depth", [1, 2])
def test_variables_of_the_users_own_are_repaired_through_the_model(depth):
    problem = Problem(*WIDER)
    model = build(problem, depth=depth)
    if depth == 1:
        model.mine = pyo.Constraint(expr=with_own_binary(model))
    else:
        model.mine = pyo.Constraint([1, 2], ["x0", "x1"], rule=lambda m, d, name: m.weight[d, name] == 0)
    with pytest.warns(MipdiscWarning, match="was repaired"):
        assert load_rule(model, vns(problem, depth=depth, budget=0.1))
    assert violations(model) == []
    assert len(read_rule(model).used_features) <= 1


def test_a_limit_that_is_no_cap_is_priced():
    problem = Problem(*clouds(1, rows=120, shift=1.0))
    model = build(problem, "lwtight")
    lost = [sum(model.wrong[row] for row in range(label, 120, 2)) for label in (0, 1)]
    model.mine = pyo.Constraint(expr=3 * lost[0] <= lost[1])
    with pytest.warns(MipdiscWarning, match="was repaired"):
        assert load_rule(model, problem.rule([(np.array([1.0, 1.0]), -1.0, True)], False))
    wrong = problem.wrong(read_rule(model))
    assert 3 * wrong[::2].sum() <= wrong[1::2].sum() < 45
