"""What the releases offered still works, and what they saved still opens. Their own code wrote the fixtures.

Two releases had the number 0.1.0. The first wrote `interface-0.1.json` and `pickles-0.1`. The second wrote
`saved-0.1.0`, where `facts.json` records what each pickled object answered in that release.
"""

import gzip
import inspect
import json
import pickle
import pkgutil
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import typer

import mipdisc
from mipdisc.cli import app
from tests import FIXTURES

SAVED = FIXTURES / "saved-0.1.0"
FACTS = json.loads((SAVED / "facts.json").read_text())
INTERFACES = [
    json.loads(path.read_text()) for path in (FIXTURES / "interface-0.1.json", SAVED / "interface.json")
]
NAMES = [pytest.param(*entry, id=entry[0]) for release in INTERFACES for entry in release["names"].items()]
FLAGS = [pytest.param(*entry, id=entry[0]) for release in INTERFACES for entry in release["flags"].items()]
X = pd.DataFrame(
    {
        "age": [22, 25, 31, 38, 44, 52, 58, 63, 29, 47, None, 35],
        "debt": [1.5, 7, 2, 8.5, 3, 9, 1, 6, 4, 2.5, 5, 6.5],
        "home": ["rent", "rent", "own", "rent", "own", "own", "rent", "own", "own", "rent", "own", "rent"],
    }
)
Y = ["no", "yes", "no", "yes", "yes", "no", "no", "yes", "no", "no", "yes", "no"]
THREE_CLASSES = ["low", "high", "low", "high", "mid", "mid", "low", "mid", "low", "mid", "high", "high"]
BEST_PLANE = ["no", "yes", "no", "yes", "yes", "yes", "no", "yes", "yes", "no", "yes", "no"]


def unpickled(name):
    return pickle.loads((FIXTURES / "pickles-0.1" / f"{name}.pickle").read_bytes())


def opened(name):
    return pickle.loads(gzip.decompress((SAVED / f"{name}.pickle.gz").read_bytes()))


def saved(*kinds):
    return [name for name in FACTS if name.partition("-")[0] in kinds]


def assert_holds(now, released):
    """Every released key keeps its value. A later version may add keys, and may write a newer format."""
    if isinstance(released, dict):
        for key in released.keys() - {"format"}:
            assert_holds(now[key], released[key])
    elif isinstance(released, list):
        for new, old in zip(now, released, strict=True):
            assert_holds(new, old)
    else:
        assert now == released


@pytest.mark.parametrize(("name", "released"), NAMES)
def test_a_public_name_keeps_its_arguments_and_their_defaults(name, released):
    value = pkgutil.resolve_name(name)
    if released is None:
        assert name.rpartition(".")[2] in pkgutil.resolve_name(name.rpartition(".")[0]).__all__
        return
    now = [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(value).parameters.values()
    ]
    # `depth=None` stands for the formulation's own default, which is 1 for every one that was released.
    now = [
        ["depth", kind, "1"] if [name, default] == ["depth", "None"] else [name, kind, default]
        for name, kind, default in now
    ]
    assert [argument for argument in released if argument not in now] == []
    positional = [argument for argument in released if argument[1] == "POSITIONAL_OR_KEYWORD"]
    assert now[: len(positional)] == positional
    assert [new for new in now if new not in released and new[2] is None and "VAR" not in new[1]] == []


@pytest.mark.parametrize(("command", "released"), FLAGS)
def test_a_command_keeps_its_flags(command, released):
    parameters = typer.main.get_command(app).commands[command].params
    flags = {flag for parameter in parameters for flag in (*parameter.opts, *parameter.secondary_opts)}
    assert set(released) <= flags


@pytest.mark.parametrize(
    ("name", "predicted"),
    [("HyperplaneClassifier", BEST_PLANE), ("SPSTreeClassifier", Y), ("PiecewiseLinearClassifier", Y)],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_pickled_estimator_predicts_and_refits(name, predicted):
    estimator = unpickled(name)
    assert estimator.predict(X).tolist() == predicted
    assert (estimator.decision_function(X) > 0).tolist() == [label == "yes" for label in predicted]
    assert estimator.get_params() == type(estimator)(missing="median").get_params()
    assert estimator.result_.errors == estimator.fit(X, Y).result_.errors


def test_a_pickled_result_and_rule_are_whole():
    result = unpickled("result")
    assert (result.errors, result.lower_bound, result.status, result.solver) == (2, 2, "optimal", "highs")
    assert result.rule.predict(X).tolist() == BEST_PLANE
    assert "predict yes  (7 rows, 2 wrong)" in str(result)
    assert mipdisc.Rule.from_dict(json.loads(json.dumps(result.to_dict()))["rule"]) == result.rule
    assert unpickled("rule").predict(X).tolist() == Y


def test_a_pickled_problem_keeps_its_side_constraints():
    options = {"max_features": 2, "class_weight": {"yes": 2}, "max_error_rate": {"yes": 0.5}}
    problem, fresh = unpickled("problem"), mipdisc.Problem(X, Y, missing="median", **options)
    assert not problem.admits(unpickled("result").rule)  # which uses three columns
    assert mipdisc.fit(problem).rule == mipdisc.fit(fresh).rule


def test_a_pickled_evaluation_prints():
    evaluation = unpickled("evaluation")
    assert evaluation.to_dict()["confusion"] == [[3, 4], [3, 2]]
    assert "41.67%" in str(evaluation)


def test_a_class_that_has_moved_opens_before_the_package_is_imported():
    script = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')))"
    printed = subprocess.check_output([sys.executable, "-c", script, FIXTURES / "pickles-0.1/verdict.pickle"])
    assert b"the rule makes 2 errors, and no plane makes fewer" in printed


@pytest.mark.parametrize("name", saved("result", "rule", "evaluation"))
def test_a_saved_value_keeps_its_figures_and_prints(name):
    value, facts = opened(name), FACTS[name]
    assert_holds(json.loads(json.dumps(value.to_dict())), facts["document"])
    assert str(value)
    assert repr(value)
    if facts.get("predicted"):
        rule = getattr(value, "rule", value)
        assert rule.predict(X).tolist() == facts["predicted"]
        assert mipdisc.Rule.from_dict(rule.to_dict()).predict(X).tolist() == facts["predicted"]
        assert "CASE" in rule.to_sql()


def test_a_saved_card_result_writes_its_report():
    assert "age over 60, or missing" in opened("result-card").report()


@pytest.mark.parametrize("name", saved("problem"))
def test_a_saved_problem_has_the_same_optimum(name):
    result = mipdisc.fit(opened(name))
    assert (result.errors, result.status) == (FACTS[name]["errors"], "optimal")


@pytest.mark.parametrize("name", saved("estimator"))
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_saved_estimator_gives_the_same_scores_and_refits(name):
    estimator, facts = opened(name), FACTS[name]
    assert estimator.predict(X).tolist() == facts["predicted"]
    assert getattr(estimator, facts["method"])(X) == pytest.approx(np.array(facts["scores"]))
    assert_holds(json.loads(json.dumps(estimator.get_params())), facts["parameters"])
    assert [field for field in facts["fitted"] if not hasattr(estimator, field)] == []
    labels = Y if len(estimator.classes_) == 2 else THREE_CLASSES
    if "C" in estimator.get_params():  # twelve distinct rows are too few to choose it by cross-validation
        estimator.set_params(C=10)
    assert estimator.fit(pd.concat([X] * 6), labels * 6).score(X, labels) > 0.6


@pytest.mark.parametrize("name", saved("model"))
@pytest.mark.filterwarnings("ignore::mipdisc.MipdiscWarning")
def test_a_saved_model_solves_and_exports(name, tmp_path):
    model, facts = opened(name), FACTS[name]
    assert (model.nvariables(), model.nconstraints()) == (facts["variables"], facts["constraints"])
    result = mipdisc.solve(model)
    assert result.errors == facts["errors"]
    assert facts["lower_bound"] <= result.lower_bound <= result.errors
    assert result.model_objective == pytest.approx(facts["model_objective"])
    assert all(
        path.stat().st_size for path in mipdisc.export(model, tmp_path / "model.lp", warm_start=result)
    )


@pytest.mark.parametrize("name", saved("error"))
def test_a_saved_error_keeps_its_class_and_message(name):
    error = opened(name)
    assert (f"error-{type(error).__name__}", str(error)) == (name, "the cause")


def test_the_small_saved_values_open():
    assert isinstance(opened("progress"), mipdisc.Progress)
    assert opened("plane") == opened("rule-plane").planes[0]
    assert "no SPS tree of depth 2 makes fewer" in str(opened("verdict"))


def test_a_saved_comparison_resumes_without_repeating_a_run(tmp_path):
    path, repeated = shutil.copy(SAVED / "runs.csv", tmp_path), []
    numbers = X[["age", "debt"]].fillna(40)
    limits = {"max_features": 1, "signs": {"debt": "+"}, "integer_weights": 3, "max_error_rate": {"yes": 0.6}}
    runs = mipdisc.compare(
        {"two": (numbers, Y), "=side": mipdisc.Problem(numbers, Y, **limits)},
        {"lwtight": {"margin": 1e-3}, "strong": {}},
        ["highs", "builtin"],
        ["cold"],
        output=path,
        progress=lambda *run: repeated.append(run),
    )
    released = pd.read_csv(SAVED / "runs.csv")
    assert repeated == []
    for column in ("status", "errors", "lower_bound", "seconds", "fingerprint"):
        assert runs[column].tolist() == released[column].tolist()
    assert mipdisc.summarise(runs)["closed"].tolist() == [2, 2, 2]
