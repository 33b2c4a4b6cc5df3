"""Machines and oblique trees, against brute force."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import mipdisc
from mipdisc import InputError, LinearMachine, MipdiscWarning, Plane, Problem
from mipdisc.bounds import true_bound
from mipdisc.deadline import Deadline
from mipdisc.families.machines import Machines, machine_of
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.runs.engines.class_bounds import ClassPairs, RowCountBound
from mipdisc.runs.question import Question
from mipdisc.runs.steps import Step, run_steps
from tests import brute
from tests.brute_classes import best_machine, best_oblique_tree, class_table, predictions
from tests.command import refusal, run, run_json

QUICK = {"heuristic_only": True, "budget": 0.25}
IRIS = load_iris(return_X_y=True)


def recount(result, X, y, weights):
    return weights @ (predictions(result.rule.to_dict(), X) != y)


def bounded(problem, family):
    """The bound and the rule of the steps that need no model, from the poorest start."""
    steps = [Step(RowCountBound()), Step(ClassPairs())]
    outcome = run_steps(Question(problem, family), steps, family.constant(problem, 0), Deadline())
    return true_bound(problem, outcome.bound), problem.errors(outcome.rule)


@pytest.mark.parametrize("seed", range(6))
def test_the_machine_is_the_best_and_its_bound_is_true(seed):
    X, y, weights = class_table(seed, rows=9, classes=3 + seed % 2)
    problem, best = Problem(X, y, sample_weight=weights), best_machine(X, y, weights)
    result = mipdisc.fit(problem, heuristic_only=True)
    assert result.errors == recount(result, X, y, weights) == best
    assert bounded(problem, Machines())[0] <= best


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", [{}, {"min_leaf": 3}, {"price": 1.5}, {"max_features": 1}], ids=str)
def test_the_tree_is_the_best_and_its_bound_is_true(seed, options):
    X, y, weights = class_table(seed, rows=12, classes=2 + seed, levels=4)
    problem = Problem(X, y, sample_weight=weights, max_features=options.get("max_features"))
    pruning = {"min_leaf": options.get("min_leaf", 1), "split_price": options.get("price", 0)}
    best = best_oblique_tree(X, y, weights, 2, **options)
    for attempt in range(10 if "min_leaf" in options else 1):  # the walk does not see the sizes of the leaves
        result = mipdisc.fit(
            problem, family="tree", depth=2, model_options=pruning, seed=attempt, **QUICK | {"budget": 0.5}
        )
        if (cost := result.errors + pruning["split_price"] * len(result.rule.splits)) <= best:
            break
    assert cost == best
    assert result.errors == recount(result, X, y, weights)
    assert min(leaf.rows for leaf in result.leaves) >= pruning["min_leaf"]
    assert result.rule.width <= options.get("max_features", 2)
    assert bounded(problem, ObliqueTrees(2, **pruning))[0] <= result.errors


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("family", [Machines(), ObliqueTrees(1)], ids=str)
def test_two_classes_give_the_optimum_of_one_plane(seed, family):
    X, y = brute.grid_table(seed)
    weights = np.random.default_rng(seed).uniform(1, 2, len(y)) ** (seed % 2)
    best = brute.best_plane(X, y, weights)
    assert bounded(Problem(X, y * 1, sample_weight=weights), family) == pytest.approx((best, best))


@pytest.mark.parametrize("seed", range(4))
def test_one_split_is_proved_for_any_number_of_classes(seed):
    X, y, weights = class_table(seed, rows=12, classes=4)
    result = mipdisc.fit(X, y, sample_weight=weights, formulation="oct", budget=0.01)
    assert (result.errors, result.status) == (best_oblique_tree(X, y, weights, 1), "optimal")


def test_three_classes_need_no_flag_and_the_pairs_prove_iris():
    result = mipdisc.fit(*IRIS, budget=0.2)
    assert isinstance(result.rule, LinearMachine)
    assert (result.errors, result.lower_bound, result.status) == (1, 1, "optimal")


def test_pairs_around_a_cycle_count_half_each():
    X, y = np.repeat([[0.0], [1], [2]], 4, axis=0), np.array([0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 0, 0])
    pairs = 2 * (1 - np.eye(3))
    assert Machines().bound_from_pairs(Problem(X, y), pairs) == 3 <= best_machine(X, y, np.ones(12))


def test_the_polish_moves_a_machine_off_its_ties():
    problem = Problem([[0], [1], [2], [3]], [0, 0, 1, 2])
    tied = machine_of(problem, np.array([[0], [1], [2]]), np.array([0, 1, 3]))
    polished = Machines().polish(problem, tied)
    scores = np.sort(polished.class_scores(problem.X))
    assert problem.errors(tied) == problem.errors(polished) == 0
    assert (scores[:, -1] - scores[:, -2]).min() > 0.1


@pytest.mark.parametrize("depth", [1, 2])
def test_a_large_table_is_fitted_through_samples(depth):
    X = np.random.default_rng(0).normal(size=(6500, 3))
    y = np.digitize(X[:, 0] + X[:, 1], [-1, 1])
    assert mipdisc.fit(X, y, depth=depth, heuristic_only=True, budget=0.05).errors < 10


@pytest.mark.parametrize("depth", [1, 2])
def test_a_seed_gives_one_rule_and_a_start_is_kept_with_no_time(depth):
    first, second = (mipdisc.vns(Problem(*IRIS), depth=depth, budget=0.1) for _ in range(2))
    assert first.rule == second.rule
    assert mipdisc.vns(Problem(*IRIS), depth=depth, start=first, time_limit=0).errors == first.errors


def test_a_start_with_too_small_a_leaf_is_dropped():
    X, y = np.arange(8.0)[:, None], [0] * 7 + [1]
    start = mipdisc.Rule(("x0",), (Plane((1,), 6.5, 1),), 0)
    with pytest.warns(MipdiscWarning, match="leaf that is too small"):
        result = mipdisc.fit(
            X, y, formulation="oct", model_options={"min_leaf": 2}, warm_start=start, **QUICK
        )
    assert (result.errors, result.rule.depth) == (1, 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"formulation": "lw"}, "one plane is for two classes.*gehrlein"),
        ({"formulation": "glen", "depth": 2}, "for two classes.*oct"),
        ({"heuristic": "paper"}, "for two classes"),
        ({"positive": 1}, "for two classes"),
        ({"max_features": 2}, "use a tree"),
        ({"depth": 2, "integer_weights": 3}, "only max_features"),
        ({"solver": "builtin"}, "linear machine"),
        ({"certificate": "proof"}, "linear machine"),
        ({"depth": 7}, "limit of 6"),
        ({"depth": 2, "model_options": {"min_leaf": 0}}, "min_leaf"),
        ({"depth": 2, "model_options": {"split_price": -1}}, "split_price"),
    ],
)
def test_what_cannot_be_done_names_what_can(options, cause):
    with pytest.raises(InputError, match=cause):
        mipdisc.fit(*IRIS, **options)


@pytest.mark.parametrize("flags", [(), ("--depth", 2, "--min-leaf", 10, "--split-price", 2)])
def test_the_command_fits_saves_predicts_and_scores(flags, tmp_path):
    table, rule = tmp_path / "t.csv", tmp_path / "rule.json"
    labels = np.array(["none", "mild", "severe"])[IRIS[1]]
    pd.DataFrame(IRIS[0]).add_prefix("x").assign(y=labels).to_csv(table, index=False)
    fitted = run_json(
        "fit", table, "--target", "y", "--heuristic-only", "--budget", 0.1, "--save", rule, *flags
    )
    said = [line.rpartition(",")[2] for line in run("predict", rule, table).out.splitlines()[1:]]
    assert said == predictions(fitted["rule"], IRIS[0]).tolist()
    scoring = "evaluate", table, "--target", "y", "--rule", rule
    assert run_json(*scoring)["accuracy"] == pytest.approx(1 - fitted["errors"] / 150)
    assert "150 rows" in run(*scoring).out
    assert "--depth cannot be used with --rule" in refusal(*scoring, "--depth", 2)
