"""The ramp loss, against an LP for every set of rows that could be past the ramp."""

import ast
import itertools
from functools import cache

import numpy as np
import pyomo.environ as pyo
import pytest
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import mipdisc
from mipdisc import InputError, MipdiscWarning, Problem, RampClassifier, build, fit, solve, vns
from mipdisc.formulations import kit
from tests import ROOT
from tests.mips import clouds, in_turn


def objective(X, y, rule, C):
    """From the rule alone, in the user's units."""
    weights = np.array(rule.planes[0].weights) if rule.planes else np.zeros(X.shape[1])
    margins = np.where(y, 1, -1) * rule.scores(X, 1)
    return np.abs(weights) @ X.std(axis=0) + C * np.clip(1 - margins, 0, 2).sum()


@cache
def optimum(seed, C):
    """With a loss of 2 for each, at most half of the rows are past the ramp."""
    X, y = clouds(seed, rows=8, shift=0.5)
    rows = np.where(y, 1, -1)[:, None] * np.c_[X / X.std(axis=0), -X / X.std(axis=0), np.ones(8), -np.ones(8)]
    kept = (list(kept) for size in range(5, 9) for kept in itertools.combinations(range(8), size))
    return min(
        8 * C,
        *(
            2 * C * (8 - len(k))
            + linprog([1] * 4 + [0, 0] + [C] * len(k), -np.c_[rows[k], np.eye(len(k))], -np.ones(len(k))).fun
            for k in kept
        ),
    )


@in_turn(["seed", "C", "warm"], (0, 0.6, True), (1, 5.0, False), (2, 20.0, True), (1, 5.0, True))
def test_the_rule_is_the_models_optimum(seed, C, warm, solver):
    X, y = clouds(seed, rows=8, shift=0.5)
    result = fit(X, y, formulation="ramp", model_options={"C": C}, solver=solver, warm_start=warm)
    assert result.model_objective == pytest.approx(optimum(seed, C), rel=1e-5)
    assert objective(X, y, result.rule, C) == pytest.approx(optimum(seed, C), rel=1e-5)
    assert (result.lower_bound, result.status) == (0, "optimal_for_model" if result.errors else "optimal")


def test_a_start_with_fewer_errors_does_not_displace_the_models_plane():
    X, y = clouds(3, rows=16)
    problem, options = Problem(X, y), {"C": 0.5}
    fewest = vns(problem, budget=0.1)
    for result in (
        fit(problem, formulation="ramp", model_options=options, warm_start=fewest),
        solve(build(problem, "ramp", **options), warm_start=fewest),
    ):
        assert result.errors > fewest.errors
        assert objective(X, y, result.rule, 0.5) == pytest.approx(result.model_objective)
    start = fit(problem, formulation="ramp", model_options=options, heuristic_only=True)
    assert result.model_objective - 1e-6 <= objective(X, y, start.rule, 0.5) <= 1.1 * result.model_objective


def test_it_keeps_the_users_constraints():
    problem = Problem(*clouds(3, rows=12))
    model = build(problem, "ramp")
    model.mine = pyo.Constraint(expr=model.weight["x0"] == 0)
    with pytest.warns(MipdiscWarning, match="was repaired"):
        result = solve(model, warm_start=fit(problem, formulation="ramp", heuristic_only=True))
    assert ("x0" in result.rule.used_features, result.warm_mode) == (False, "start")


def test_it_is_written_with_public_names_only():
    public = {"mipdisc": mipdisc.__all__, "mipdisc.formulations": mipdisc.formulations.__all__}
    for node in ast.walk(ast.parse((ROOT / "mipdisc/formulations/ramp.py").read_text())):
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith("mipdisc") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (node.level or node.module.startswith("mipdisc")):
            assert {alias.name for alias in node.names} <= set(public[node.module])
        elif isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_") or node.value.id == "self"
            assert getattr(node.value, "id", None) != "kit" or node.attr in kit.__all__


@parametrize_with_checks([RampClassifier(folds=2)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_mislabelled_outliers_do_not_turn_the_classifiers_plane():
    X, y = clouds(0, rows=2200, shift=3)
    train, labels = X[:200].copy(), y[:200].copy()
    train[:20], labels[:20] = train[:20] + 12, 0
    model = RampClassifier().fit(train, labels)
    assert (
        model.score(X[200:], y[200:]) > 0.9 > LogisticRegression().fit(train, labels).score(X[200:], y[200:])
    )
    assert model.decision_function(X) == pytest.approx(X @ model.coef_[0] + model.intercept_)
    assert (
        RampClassifier(model.C_).fit(train, labels).rule_
        == RampClassifier(refit=True).fit(train, labels).rule_
    )


@pytest.mark.parametrize(("options", "cause"), [({"C": 0}, "C must be"), ({"folds": 1}, "folds must be")])
def test_a_bad_parameter_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        RampClassifier(**options).fit(*clouds(0))


def test_three_classes_are_sent_to_another_estimator():
    with pytest.raises(InputError, match="3 classes: use HyperplaneClassifier"):
        RampClassifier().fit(clouds(0, rows=12)[0], [0, 1, 2] * 4)


@pytest.mark.parametrize("options", [{}, {"C": 0.1}], ids=str)
def test_a_rare_outcome_is_ranked_about_as_well_as_by_logistic_regression(options):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 4))
    y = X @ [1, -0.7, 0.3, 0] + rng.logistic(size=4000) > 3.6
    model, reference = (
        each.fit(X[:1000], y[:1000]) for each in (RampClassifier(**options), LogisticRegression())
    )
    ours, theirs = (roc_auc_score(y[1000:], each.decision_function(X[1000:])) for each in (model, reference))
    assert ours > theirs - 0.02 > 0.7
    assert (model.predict(X) == (model.decision_function(X) > 0)).all()
    assert model.result_.errors == (model.predict(X[:1000]) != y[:1000]).sum() <= y[:1000].sum()


def test_a_given_start_stays_if_it_is_better_than_the_heuristics_plane():
    def run(problem, **options):
        return fit(problem, formulation="ramp", model_options={"C": 5}, **options).rule

    X, y = clouds(1, rows=16, shift=0.8)
    best, own = run(Problem(X, y)), run(Problem(X, y), heuristic_only=True)
    assert objective(X, y, best, 5) < objective(X, y, own, 5) - 0.01
    assert run(Problem(X, y), heuristic_only=True, warm_start=best) == best
