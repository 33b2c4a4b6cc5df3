"""SLIM's Pyomo model, against enumeration and against the builtin search."""

import pyomo.environ as pyo
import pytest

import mipdisc
from mipdisc.formulations import load_rule
from tests.formulations.test_hard_margin import solved_by_highs
from tests.search.test_slim import KINDS, assert_is_best, awkward_case, least_objective, recounted, slim

ON_A_GRID = KINDS[:4]


@pytest.mark.parametrize("seed", range(6))
def test_highs_proves_the_best_rule(seed):
    problem, prices = awkward_case(seed, 20, ON_A_GRID)
    result = slim(problem, prices | {"cuts": seed % 2 == 0}, solver="highs", warm_start=seed % 3 == 0)
    assert_is_best(result, problem, prices)


@pytest.mark.parametrize("warm_mode", ["start", "cutoff"])
def test_a_warm_run_keeps_the_optimum(warm_mode):
    problem, prices = awkward_case(11, 20, ON_A_GRID)
    assert_is_best(slim(problem, prices, solver="highs", warm_mode=warm_mode), problem, prices)


@pytest.mark.parametrize("seed", range(5))
def test_a_rule_is_a_solution_with_its_own_objective(seed):
    problem, prices = awkward_case(seed, 20, ON_A_GRID)
    model, best = mipdisc.build(problem, "slim", **prices), slim(problem, prices)
    load_rule(model, best.rule)
    assert pyo.value(model.errors_and_prices) == pytest.approx(best.objective)
    assert min(row.slack() for row in model.component_data_objects(pyo.Constraint)) > -1e-9


def test_values_off_any_grid_give_no_false_bound():
    problem, prices = awkward_case(1, 20, KINDS[4:5])
    prices = {"feature_price": 0.3, "weight_price": 0.05}
    result = slim(problem, prices | {"margin": 3.0}, solver="highs", warm_start=False)
    assert result.objective == pytest.approx(recounted(problem, result.rule, **prices))
    assert result.objective_bound <= least_objective(problem, **prices) < result.objective
    assert result.status != "optimal"


def test_a_built_model_can_go_to_the_builtin_search():
    problem, prices = awkward_case(2, 20, ON_A_GRID)
    assert_is_best(mipdisc.solve(mipdisc.build(problem, "slim", **prices), "builtin"), problem, prices)


def test_an_exported_model_gives_back_its_rule(tmp_path):
    problem, prices = awkward_case(13, 20, ON_A_GRID)
    model = mipdisc.build(problem, "slim", **prices)
    result = mipdisc.read_solution(*solved_by_highs(model, tmp_path), problem)
    assert (result.objective, result.status) == (
        pytest.approx(least_objective(problem, **prices)),
        "optimal_for_model",
    )
    assert result.objective == pytest.approx(recounted(problem, result.rule, **prices))
