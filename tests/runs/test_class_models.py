"""The models of machines and oblique trees on the whole MIP route, against brute force."""

import pickle

import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest

import mipdisc
from mipdisc import InputError, MipdiscWarning, Problem, Rule, build, export, read_solution, solve
from mipdisc.formulations import add_cutoff, load_rule, read_rule
from mipdisc.formulations.kit.link import current_edits
from mipdisc.runs.engines.mip.engine import Mip
from mipdisc.runs.plan import Choices, family_of, plan
from mipdisc.runs.question import Question
from models.write import FOLDER, three_classes
from tests import FIXTURES, brute
from tests.brute_classes import best_machine, class_table, fewest_tree_errors, predictions
from tests.command import run, run_json
from tests.exchange.test_export import copied
from tests.exchange.test_export import run as run_solver
from tests.mips import only, violations

MODELS = {"gehrlein": {}, "oct": {"depth": 2}}
each_model = pytest.mark.parametrize("name", MODELS)


def fewest(name, X, y, weights):
    return best_machine(X, y, weights) if name == "gehrlein" else fewest_tree_errors(X, y, weights, 2)


def recount(rule, X, y, weights):
    return weights @ (predictions(rule.to_dict(), X) != y)


def assert_proved(result, X, y, weights, best):
    assert result.errors == pytest.approx(best) == recount(result.rule, X, y, weights)
    assert (result.lower_bound, result.status) == (result.errors, "optimal")
    assert all(moment.bound <= best + 1e-9 for moment in result.history)


def poor_start(problem):
    return Rule(problem.features, (), problem.labels[0])


@each_model
def test_every_solver_proves_the_optimum_from_cold(name, solver):
    X, y, weights = class_table(0, rows=9)
    options = {"formulation": name, **MODELS[name], "solver": solver}
    result = mipdisc.fit(X, y, sample_weight=weights, warm_start=False, **options)
    assert_proved(result, X, y, weights, fewest(name, X, y, weights))
    assert (result.formulation, result.solver) == (name, solver)


@each_model
@pytest.mark.parametrize("mode", ["start", "cutoff"])
def test_every_solver_improves_on_a_poor_start(name, mode, solver):
    X, y, weights = class_table(2, rows=7)
    problem = Problem(X, y, sample_weight=weights)
    result = solve(
        build(problem, name, **MODELS[name]), solver, warm_start=poor_start(problem), warm_mode=mode
    )
    assert_proved(result, X, y, weights, fewest(name, X, y, weights))
    assert result.warm_mode == mode


@only("glpk")
@each_model
@pytest.mark.parametrize("seed", range(3))
def test_the_rounds_alone_prove_it_under_class_and_row_weights(name, seed, solver):
    X, y, weights = class_table(seed, rows=8, classes=3 + seed % 2, levels=4)
    weights[seed] = 0
    problem = Problem(X * [1000, 0.125], y, sample_weight=weights, class_weight={0: 2**0.5})
    result = solve(build(problem, name, cuts=False, **MODELS[name]), solver)
    live = weights > 0
    best = fewest(name, X[live], y[live], problem.weights[live])
    assert_proved(result, problem.X, y, problem.weights, best)


@only("glpk")
@pytest.mark.parametrize(
    "options",
    [{"min_leaf": 4}, {"split_price": 3}, {"min_leaf": 2, "split_price": 1.5}, {"max_features": 1}],
    ids=str,
)
def test_a_tree_is_the_best_that_keeps_its_options(options, solver):
    X, y, weights = class_table(3, rows=9, levels=4)
    best = fewest_tree_errors(X, y, weights, 2, **options)
    assert best > fewest_tree_errors(X, y, weights, 2)
    pruning = {key: value for key, value in options.items() if key != "max_features"}
    problem = Problem(X, y, sample_weight=weights, max_features=options.get("max_features"))
    model = build(problem, "oct", depth=2, **pruning)
    result = solve(model, solver)
    assert_proved(result, X, y, weights, best)
    assert min(leaf.rows for leaf in result.leaves) >= options.get("min_leaf", 1)
    assert result.rule.width <= options.get("max_features", 2)
    assert violations(model) == []
    assert (read_rule(model).predict(X) == result.rule.predict(X)).all()


@only("glpk")
@each_model
@pytest.mark.parametrize("seed", range(3))
def test_two_classes_and_one_level_give_the_optimum_of_one_plane(name, seed, solver):
    X, y = brute.grid_table(seed)
    result = solve(build(Problem(X, y * 1), name), solver)
    assert_proved(result, X, y, np.ones(len(y)), brute.best_plane(X, y))


@only("glpk")
def test_a_machine_has_conflicts_that_no_pair_of_classes_has(solver):
    """Three sticks in a pinwheel: a plane parts any two, but the three planes cannot meet in a point."""
    X = np.array([[1, 0], [20, 0], [9, 1], [-10, 20], [0, 9], [0, -10]], dtype=float)
    y, weights = np.repeat([0, 1, 2], 2), np.ones(6)
    assert [brute.best_plane(X[y != k], y[y != k] == (k + 1) % 3) for k in range(3)] == [0, 0, 0]
    assert best_machine(X, y, weights) == 1
    assert_proved(solve(build(Problem(X, y), "gehrlein"), solver), X, y, weights, 1)


@only("glpk")
@each_model
def test_a_fixed_margin_claims_no_bound(name, solver):
    X, y, weights = class_table(0, rows=9)
    result = solve(build(Problem(X, y, sample_weight=weights), name, margin=0.4, **MODELS[name]), solver)
    assert (result.lower_bound, result.status) == (0, "optimal_for_model")
    assert result.model_objective >= result.errors == recount(result.rule, X, y, weights)


@only("glpk")
def test_a_tie_of_all_the_scores_is_recounted(solver):
    X, y, weights = class_table(0, rows=9)
    model = build(Problem(X, y, sample_weight=weights), "gehrlein", margin=0, cuts=False)
    with pytest.warns(MipdiscWarning, match="objective is 0, but its own solution makes"):
        result = solve(model, solver)
    assert (result.errors, result.lower_bound) == (recount(result.rule, X, y, weights), 0)


@only("glpk")
@each_model
def test_plain_pyomo_loads_cuts_off_and_reads(name, solver):
    X, y, weights = class_table(0, rows=9)
    problem = Problem(X, y, sample_weight=weights)
    model, best = (
        pickle.loads(pickle.dumps(build(problem, name, **MODELS[name]))),
        fewest(name, X, y, weights),
    )
    assert not current_edits(model)
    add_cutoff(model, poor_start(problem))
    pyo.SolverFactory(solver).solve(model)
    rule = read_rule(model)
    assert recount(rule, X, y, weights) == pyo.value(model.errors) == best
    fresh = build(problem, name, **MODELS[name])
    assert load_rule(fresh, rule)
    assert (violations(fresh), pyo.value(fresh.errors)) == ([], best)
    add_cutoff(fresh, rule)
    assert pyo.SolverFactory(solver).solve(fresh).solver.termination_condition == "infeasible"


@only("glpk")
@each_model
def test_the_users_constraint_is_kept_by_a_solve_and_by_an_export(name, solver, tmp_path):
    """The light row at 0 must be right, although a heavier one of another class shares its point."""
    X, y, weights = np.array([[0.0], [0], [1], [2]]), np.array([0, 1, 1, 2]), np.array([1, 5, 2, 2])
    problem = Problem(X, y, sample_weight=weights)
    model = build(problem, name, **MODELS[name])
    model.mine = pyo.Constraint(expr=model.wrong[0] == 0)
    kept = solve(model, solver)
    assert (kept.errors, kept.lower_bound, kept.rule.predict(X).tolist()) == (5, 5, [0, 0, 1, 2])
    with pytest.warns(MipdiscWarning, match="It was repaired"):
        path, names = export(
            model, tmp_path / "m.lp", warm_start=mipdisc.vns(problem, **MODELS[name]), warm_mode="cutoff"
        )
    assert read_solution(names, run_solver(solver, path), X, y).rule.predict(X)[0] == 0


@pytest.mark.parametrize(("name", "suffix"), [("gehrlein", ".lp"), ("oct", ".mps")])
def test_every_solver_reads_the_files_in_models(name, suffix, solver, tmp_path):
    X, labels = three_classes()
    solution = run_solver(solver, copied(name + suffix, tmp_path))
    result = read_solution(FOLDER / f"{name}{suffix}.map.json", solution, X, labels)
    best = fewest(name, X.to_numpy(), np.unique(labels, return_inverse=True)[1], np.ones(8))
    assert result.errors == result.model_objective == recount(result.rule, X, labels, np.ones(8)) == best


@pytest.mark.parametrize(("kind", "errors"), [("machine", 2), ("tree", 1)])
def test_a_map_of_format_2_opens(kind, errors):
    files = (FIXTURES / f"model-map-2-{kind}{suffix}" for suffix in (".json", ".sol"))
    result = read_solution(*files, *three_classes())
    assert (result.rule.to_dict()["kind"], result.errors, result.model_objective) == (kind, errors, errors)


@pytest.mark.parametrize(("name", "depth"), [("gehrlein", 1), ("oct", 2)])
def test_the_command_exports_the_usual_model_with_a_start_that_loads(name, depth, solver, tmp_path):
    X, y, _ = class_table(1, rows=12, levels=4)
    table, path = tmp_path / "t.csv", tmp_path / "m.lp"
    pd.DataFrame(X).add_prefix("x").assign(y=np.array(["b", "a", "c"])[y]).to_csv(table, index=False)
    flags = "--depth", depth, "--class-weight", "a=2", "--solver", solver, "--budget", 0.02
    assert run("export", table, "--target", "y", "-o", path, *flags).status == 0
    solution = run_solver(solver, path, f"{path}.start.sol", root_only=True)
    read = run_json("read-solution", f"{path}.map.json", solution, table, "--target", "y")
    wrong = predictions(read["rule"], X) != np.array(["b", "a", "c"])[y]
    assert (read["formulation"], read["warm_mode"]) == (name, "start")
    assert read["errors"] == read["model_objective"] == (1 + (y == 1)) @ wrong


@only("glpk")
def test_compare_runs_both_models(solver):
    X, y, _ = class_table(0, rows=9)
    runs = mipdisc.compare({"t": (X, y)}, formulations=MODELS, solvers=[solver], warm_modes=["cold"])
    assert runs.errors.tolist() == [fewest(name, X, y, np.ones(9)) for name in MODELS]
    assert (runs.status == "optimal").all()
    assert (runs.root_bound <= runs.errors).all()


@pytest.mark.parametrize(
    ("rows", "name", "options", "cause"),
    [
        (9, "oct", {"depth": 40}, "limit of 6"),
        (9, "gehrlein", {"depth": 2}, "takes no depth.*oct"),
        (9, "gehrlein", {"margin": -1}, "margin"),
        (9, "gehrlein", {"min_leaf": 2}, "That option is for oct"),
        (3_000, "oct", {"depth": 6}, "coefficients, past the limit"),
        (200_000, "gehrlein", {}, "coefficients, past the limit"),
    ],
)
def test_a_model_past_a_limit_is_refused(rows, name, options, cause):
    with pytest.raises(InputError, match=cause):
        build(Problem(*class_table(0, rows=rows)[:2]), name, **options)


@pytest.mark.parametrize(
    ("rows", "choices", "builds"),
    [
        (60, {}, True),
        (60, {"depth": 2}, True),
        (20, {"depth": 3}, True),
        (60, {"depth": 3}, False),
        (60, {"depth": 3, "model_options": {"margin": 0.01}}, True),
        (20_000, {}, False),
    ],
    ids=str,
)
def test_a_model_is_planned_only_where_it_can_close_or_is_asked_for(rows, choices, builds):
    problem, choices = Problem(*class_table(0, rows=rows, levels=50)[:2]), Choices(**choices)
    steps = plan(Question(problem, family_of(problem, choices)), choices)
    models = [step for step in steps if isinstance(step.engine, Mip)]
    assert len(models) == builds
    assert all(
        (step.if_wrong is None) == bool(choices.model_options) for step in models
    )  # else only if few are wrong
