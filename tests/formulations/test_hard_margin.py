"""The models with a price on the norm, on MIP solvers, against enumeration and the builtin search."""

import operator
from pathlib import Path

import highspy
import numpy as np
import pyomo.environ as pyo
import pytest

import mipdisc
from mipdisc.formulations import add_cutoff, load_rule
from tests.search.harness import noisy_table
from tests.search.test_margins import enumerated, fit, recounted, tiny_table

PROBLEM = noisy_table(16, 2, seed=1)
FIXTURES = Path(__file__).parents[1] / "fixtures"


def solved_by_highs(model, folder, **options):
    """The map and the solution file of an exported model, which HiGHS solves with no help from mipdisc."""
    path, map_path, *_ = mipdisc.export(model, folder / "model.mps", **options)
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(path))
    highs.run()
    highs.writeSolution(str(folder / "model.sol"), 0)
    return map_path, folder / "model.sol"


@pytest.mark.parametrize(
    ("solver", "norm", "seed", "options"),
    [
        ("highs", 1, 0, {"warm_start": False}),
        ("highs", 1, 1, {"warm_mode": "cutoff"}),
        ("cbc", 1, 2, {"cuts": True}),
        ("glpk", 1, 4, {}),
        ("scip", 2, 5, {"warm_start": False}),
        ("scip", 2, 6, {"cuts": True}),
    ],
)
def test_a_solver_reaches_the_enumerated_optimum(solver, norm, seed, options):
    if solver == "scip":
        pytest.importorskip("pyscipopt")
    problem, _ = tiny_table(seed)
    optimum, result = enumerated(problem, 4.0, norm), fit(problem, 4.0, norm, solver=solver, **options)
    assert result.objective == pytest.approx(recounted(problem, result.rule, 4.0, norm))
    assert (result.objective, result.status) == (pytest.approx(optimum, rel=1e-6), "optimal")
    assert result.objective_bound <= optimum * (1 + 1e-9)


def test_the_cuts_keep_the_optimum_and_raise_the_relaxation():
    problem, options = noisy_table(60, 4), {"norm": 1, "standardise": False}
    best, model = fit(problem, 1.0, 1), mipdisc.build(problem, "hard_margin", cuts=True, **options)
    load_rule(model, best)
    assert pyo.value(model.norm_and_loss) == pytest.approx(best.objective)
    assert min(pyo.value(cut.body) for cut in model.conflict.values()) >= 1
    pyo.TransformationFactory("core.relax_integer_vars").apply_to(model)
    pyo.SolverFactory("appsi_highs").solve(model)
    assert 0.5 * best.objective < pyo.value(model.norm_and_loss) <= best.objective


def test_the_builtin_solver_takes_the_model_until_it_is_edited():
    model = mipdisc.build(PROBLEM, "hard_margin", C=3, norm=1, standardise=False)
    free = mipdisc.solve(model, "builtin")
    assert (free.status, pyo.value(model.norm_and_loss)) == ("optimal", pytest.approx(free.objective))
    model.small = pyo.Constraint(expr=model.weight["x0"] <= 0.5)
    with pytest.raises(mipdisc.InputError, match="only without edits"):
        mipdisc.solve(model, "builtin")
    edited = mipdisc.solve(model, "highs")
    assert PROBLEM.plane_of(edited.rule)[0] <= 0.5 + 1e-6
    assert edited.objective == pytest.approx(recounted(PROBLEM, edited.rule, 3, 1))
    assert (edited.objective, edited.objective_bound) == (pytest.approx(edited.model_objective, rel=1e-5), 0)


def test_a_new_objective_is_not_reported_as_the_old_one():
    model = mipdisc.build(PROBLEM, "hard_margin", norm=1)
    model.norm_and_loss.deactivate()
    model.own = pyo.Objective(expr=sum(model.size.values()) + 7 * sum(model.z.values()))
    result = mipdisc.solve(model, "highs")
    assert (result.objective, result.objective_bound, result.measure) == (None, None, "errors")


def test_a_cutoff_row_asks_for_a_better_objective():
    model, best = mipdisc.build(PROBLEM, "hard_margin", norm=1, standardise=False), fit(PROBLEM, 1.0, 1)
    add_cutoff(model, best)
    assert best.objective * (1 - 1e-6) < pyo.value(model.cutoff.upper) < best.objective


def test_compare_sets_the_search_beside_a_solver():
    options = {"svm": {"formulation": "hard_margin", "norm": 1}}
    runs = mipdisc.compare({"table": PROBLEM}, formulations=options, solvers=["builtin", "highs"])
    optimum = fit(PROBLEM, 1.0, 1, standardise=True).objective
    assert (list(runs.formulation), list(runs.status)) == (["svm"] * 2, ["optimal"] * 2)
    assert np.allclose(runs[["objective", "objective_bound", "best_known"]], optimum, rtol=1e-6)
    assert runs.primal_integral.notna().all()


def test_the_ramp_loss_with_the_2_norm_in_the_tables_units():
    pytest.importorskip("pyscipopt")
    options = {"C": 2.0, "norm": 2, "standardise": False}

    def loss(result):
        plane = PROBLEM.plane_of(result.rule)
        scores = np.where(PROBLEM.y, 1, -1) * (PROBLEM.X @ plane[:-1] - plane[-1])
        return plane[:-1] @ plane[:-1] / 2 + 2.0 * np.clip(1 - scores, 0, 2).sum()

    solved = mipdisc.fit(PROBLEM, formulation="ramp", model_options=options, warm_start=False)
    found = mipdisc.fit(PROBLEM, formulation="ramp", model_options=options, heuristic_only=True)
    assert (solved.solver, solved.model_objective) == ("scip", pytest.approx(loss(solved), rel=1e-4))
    assert found.rule.planes
    assert loss(solved) * (1 - 1e-4) <= loss(found) <= loss(solved) * 1.05


@pytest.mark.parametrize("seed", range(4))
def test_the_solution_of_an_exported_model_has_a_recounted_objective(seed, tmp_path):
    problem, _ = tiny_table(seed)
    model = mipdisc.build(problem, "hard_margin", C=4, norm=1, standardise=False)
    result = mipdisc.read_solution(*solved_by_highs(model, tmp_path), problem)
    assert (result.status, result.objective_bound) == ("optimal_for_model", 0)
    assert result.objective == pytest.approx(recounted(problem, result.rule, 4, 1), rel=1e-12)
    assert result.objective == pytest.approx(enumerated(problem, 4, 1), rel=1e-6)


def test_an_exported_cutoff_that_nothing_beats_gives_back_the_start_with_its_objective(tmp_path):
    model, best = mipdisc.build(PROBLEM, "hard_margin", C=3, norm=1, standardise=False), fit(PROBLEM, 3, 1)
    files = solved_by_highs(model, tmp_path, warm_start=best, warm_mode="cutoff")
    assert mipdisc.read_solution(*files, PROBLEM).objective == pytest.approx(best.objective)


def test_an_exported_model_keeps_its_edits_when_the_margin_is_restored(tmp_path):
    model = mipdisc.build(PROBLEM, "hard_margin", C=3, norm=1, standardise=False)
    model.small = pyo.Constraint(expr=model.weight["x0"] <= 0.5)
    result = mipdisc.read_solution(*solved_by_highs(model, tmp_path), PROBLEM)
    assert PROBLEM.plane_of(result.rule)[0] <= 0.5 + 1e-6
    assert result.objective == pytest.approx(recounted(PROBLEM, result.rule, 3, 1))
    assert result.objective == pytest.approx(result.model_objective, rel=1e-5)


@pytest.mark.parametrize("relation", [operator.le, operator.eq])
def test_a_binding_edit_does_not_cost_the_support_vectors_their_margin(relation):
    """CBC prints eight digits, so its support vectors fall short, and the SVM on them breaks the edit."""
    rng = np.random.default_rng(1)
    X = rng.normal(size=(14, 3)) * [1, 3, 0.5] + 2
    problem = mipdisc.Problem(X, X[:, 0] + 0.8 * rng.normal(size=14) > 2)
    for column, limit in enumerate([0.3, 0.5]):
        model = mipdisc.build(problem, "hard_margin", C=3, norm=1)
        model.limit = pyo.Constraint(expr=relation(model.weight[f"x{column}"], limit))
        result = mipdisc.solve(model, "cbc")
        assert result.objective == pytest.approx(result.model_objective, rel=1e-6)
        weight = problem.plane_of(result.rule)[column]
        assert relation(round(weight, 6), limit)


def test_a_saved_map_with_prices_opens():
    problem, _ = tiny_table(1)
    files = (FIXTURES / f"model-map-4-prices.{suffix}" for suffix in ("json", "sol"))
    assert mipdisc.read_solution(*files, problem).objective == pytest.approx(enumerated(problem, 4, 1))
