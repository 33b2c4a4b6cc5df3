"""Build, `load_rule`, `add_cutoff`, a solver of Pyomo's own, `read_rule`."""

import numpy as np
import pyomo.environ as pyo
import pytest

from mipdisc import InputError, MipdiscWarning, Problem, build, fit, solve, vns
from mipdisc.formulations import add_cutoff, load_rule, read_rule
from tests import brute
from tests.mips import clouds, violations

X, y = clouds(5, rows=14, shift=1.5)
PROBLEM = Problem(X, y)
POOR = PROBLEM.rule([(np.array([1.0, 0.2]), -0.9, True)], False)
COUNTING = [
    *((name, 1) for name in ("lw", "lwtight", "glover1", "strong", "sps", "glen")),
    *((name, 2) for name in ("strong", "sps", "glen")),
]

pytestmark = pytest.mark.filterwarnings("error::mipdisc.MipdiscWarning")


def run(model, **options):
    return pyo.SolverFactory("appsi_highs").solve(model, **options).solver.termination_condition


@pytest.mark.parametrize(("name", "depth"), COUNTING)
def test_a_start_then_a_cutoff_then_a_proof(name, depth):
    model = build(PROBLEM, name, depth=depth, margin=1e-2)
    assert load_rule(model, POOR)
    assert violations(model) == []
    add_cutoff(model, POOR)
    assert model.cutoff.ub == PROBLEM.errors(POOR) - 1
    run(model)
    rule = read_rule(model)
    assert PROBLEM.errors(rule) == round(pyo.value(model.errors)) <= brute.best_plane(X, y)
    add_cutoff(model, rule)
    assert run(model, load_solutions=False) == "infeasible"
    assert read_rule(model) == rule


@pytest.mark.parametrize("name", ["rlp", "ramp"])
def test_a_model_with_another_objective_takes_a_start_and_no_cutoff(name):
    model = build(PROBLEM, name)
    assert load_rule(model, vns(PROBLEM, budget=0.05))
    with pytest.raises(InputError, match="counts errors"):
        add_cutoff(model, POOR)
    run(model, warmstart=True)
    expected = fit(PROBLEM, formulation=name).rule.planes[0].weights
    assert read_rule(model).planes[0].weights == pytest.approx(expected, abs=1e-5)


def test_a_cutoff_is_in_the_unit_of_the_weights():
    problem = Problem(X, y, class_weight={0: 0.5, 1: 1.5})
    model = build(problem, "lwtight")
    add_cutoff(model, POOR)
    load_rule(model, POOR)
    assert pyo.value(model.cutoff.body) - model.cutoff.ub == 1
    assert model.cutoff.ub == problem.errors(POOR) / 0.5 - 1


@pytest.mark.parametrize("name", ["lwtight", "strong", "glover1"])
def test_reading_keeps_the_users_constraints(name):
    model = build(PROBLEM, name, margin=1e-3)
    model.mine = pyo.Constraint(expr=model.weight["x0"] == 0)
    run(model)
    rule = read_rule(model)
    assert (rule.planes[0].weights[0], PROBLEM.errors(rule)) == (0, brute.best_plane(X[:, 1:], y))


def test_a_quadratic_constraint_is_left_to_the_users_solver():
    model = build(PROBLEM, "lwtight")
    model.mine = pyo.Constraint(expr=model.w[0] ** 2 + model.w[1] ** 2 <= 2)
    assert load_rule(model, POOR)
    weights = read_rule(model).planes[0].weights
    assert weights[1] / weights[0] == pytest.approx(0.2)


def test_reading_warns_of_an_objective_that_is_not_real():
    problem = Problem([[0, x] for x in range(8)] + [[1, 0], [1, 7]], [0, 1] * 4 + [1, 1])
    model = build(problem, "lwtight")
    run(model)
    with pytest.warns(MipdiscWarning, match="objective is 0, but its own solution makes"):
        read_rule(model)


@pytest.mark.parametrize("name", ["glover1", "sps"])
def test_a_start_of_the_wrong_sign_is_not_loaded_silently(name):
    problem = Problem(*clouds(7, rows=16, shift=4))
    with pytest.warns(MipdiscWarning, match="not a feasible start"):
        assert not load_rule(build(problem, name, sign=-1), vns(problem, budget=0.05))


def test_bad_input_is_named():
    model = build(PROBLEM, "lwtight")
    with pytest.raises(InputError, match="solve it first"):
        read_rule(model)
    with pytest.raises(InputError, match="a result without one"):
        load_rule(model, solve(model, time_limit=0))
    model.cutoff = pyo.Constraint(expr=model.offset >= -100)
    with pytest.raises(InputError, match="needs the name 'cutoff'"):
        add_cutoff(model, POOR)
