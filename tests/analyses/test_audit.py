"""`audit` against brute force, for each kind of rule, and the commands `audit` and `frontier`."""

import json
import pickle
from html.parser import HTMLParser
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import mipdisc
from tests.analyses.cases import Case
from tests.command import refusal, run, run_json

MARKUP = '<script>alert("x")</script> & $x$'


def assert_matches(found, case, X, said):
    """`said` holds the labels that each rival gives."""
    labels, errors = found.rule.predict(X), case.errors(said)
    assert found.errors == pytest.approx(case.errors(labels))
    best = (found.best.errors, found.best.lower_bound, case.errors(found.best.rule.predict(X)))
    assert (best, found.best.status) == (pytest.approx([errors.min()] * 3), "optimal")
    assert list(found.fairest) == ["fpr", "fnr", "error", "selection"]
    for rate, rival in found.fairest.items():
        least, own = case.disparity(said[errors <= found.errors + 1e-9], rate).min(), rival.rule.predict(X)
        assert found.disparity[rate] == pytest.approx(case.disparity(labels, rate))
        assert (rival.value, rival.lower_bound, case.disparity(own, rate)) == pytest.approx(
            [least] * 3, abs=1e-9
        )
        assert (rival.errors, rival.status) == (pytest.approx(case.errors(own)), "optimal")
        assert rival.errors <= found.errors + 1e-9
    flippable = (said[errors <= found.allowed_errors + 1e-9] != labels).any(axis=0)
    assert found.ambiguity.flippable.tolist() == flippable.tolist()
    assert found.ambiguous == pytest.approx((np.average(flippable, weights=case.weights), 0))
    for row in np.flatnonzero(flippable):
        assert found.ambiguity.witness[row].predict(X)[row] != labels[row]


@pytest.mark.parametrize(("seed", "weights"), list(enumerate(["equal", "whole", "tenths", "real"])))
@pytest.mark.parametrize("plane", [(1, -2), (0, 1), None])
def test_an_audit_of_a_plane_agrees_with_brute_force(seed, weights, plane):
    case = Case.of(seed, weights, groups=2 + seed % 2)
    rule = (
        mipdisc.Rule(("x0", "x1"), (mipdisc.Plane(plane, 1, 1),), 0)
        if plane
        else mipdisc.fit(case.problem).rule
    )
    found = mipdisc.audit(rule, case.X, case.y, slack=0.05, time_limit=None, **case.keywords)
    assert_matches(found, case, case.X, case.labellings(max(rule.width, 1)))


@pytest.mark.parametrize(
    ("seed", "options"), [(0, {"checklist": True}), (1, {"max_points": 2, "fewest_errors": True}), (4, {})]
)
def test_an_audit_of_a_card_agrees_with_brute_force(seed, options):
    case = Case.of(seed, features=4)
    X = pd.DataFrame(case.X >= 2, columns=list("abcd"))
    card = mipdisc.fit_card(X, case.y, lines=2, folds=0, heuristic_only=True, **options).rule
    found = mipdisc.audit(card, X, case.y, sensitive_features=case.groups, slack=0.08, time_limit=None)
    most, lines = max(abs(line.points) for line in card.lines), len(card.lines)
    totals = [
        X[list(names)].to_numpy() @ points
        for names in combinations(X, lines)
        for points in product(range(-most, most + 1), repeat=lines)
    ]
    assert_matches(found, case, X, np.array([own >= cut for own in totals for cut in {*own, 99}], dtype=int))
    assert {type(rival.rule) for rival in (found.best, *found.fairest.values())} == {mipdisc.Card}


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    "model", [LogisticRegression(), SVC(kernel="linear"), make_pipeline(StandardScaler(), RidgeClassifier())]
)
def test_a_linear_model_of_scikit_learn_is_audited_by_its_own_predictions(model, named):
    case = Case.of(5)
    X = pd.DataFrame(case.X, columns=["a", "b"]) if named else case.X
    model.fit(X, np.where(case.y, "yes", "no"))
    found = mipdisc.audit(model, X, np.where(case.y, "yes", "no"), time_limit=None)
    assert found.ambiguity.label.tolist() == model.predict(X).tolist()
    assert found.best.errors == case.errors(case.labellings(max(found.rule.width, 1))).min()


def test_a_rule_keeps_its_own_categories_and_medians_on_another_table():
    first = pd.DataFrame({"kind": list("aaabbcc"), "x": [0, 1, np.nan, 3, 4, 5, 9], "z": range(7)})
    rule = mipdisc.Rule(
        (problem := mipdisc.Problem(first, [0, 1] * 3 + [0], missing="median")).features,
        (mipdisc.Plane((2, -1, 1, 0), 3.2, 1),),
        0,
        problem.columns,
    )
    X = pd.DataFrame({"x": [np.nan, 0, 2, np.nan, 9, 9], "kind": list("cccabb"), "more": [1, 2] * 3})
    found = mipdisc.audit(rule, X, [0, 1, 0, 1, 1, 0], time_limit=None)
    assert found.ambiguity.label.tolist() == rule.predict(X).tolist() == [0, 0, 0, 1, 1, 1]
    assert found.best.errors == (found.best.rule.predict(X) != [0, 1, 0, 1, 1, 0]).sum() < found.errors + 1


def test_a_cap_that_the_rule_misses_is_raised_to_its_level_and_named():
    X, y = [[0], [1], [2], [3], [4], [5]], [1, 0, 0, 0, 1, 1]
    rule = mipdisc.Rule(("x0",), (mipdisc.Plane((1,), 3.5, 1),), 0)
    found = mipdisc.audit(rule, X, y, max_error_rate={1: 0})
    assert (found.best.rule, found.best.status) == (rule, "optimal")
    assert "at most 33.33% of class 1 wrong" in found.rivals


def test_without_time_an_audit_claims_nothing():
    case = Case.of(2)
    rule = mipdisc.Rule(("x0", "x1"), (mipdisc.Plane((1, -2), 1, 1),), 0)
    found = pickle.loads(pickle.dumps(mipdisc.audit(rule, case.X, case.y, time_limit=0, **case.keywords)))
    assert (found.best.lower_bound, found.best.status) == (0, "time_limit")
    assert all(rival.lower_bound == 0 for rival in found.fairest.values())
    assert sum(found.ambiguous) == pytest.approx(1)
    assert "time ran out" in " ".join(str(found).split())


def test_what_cannot_be_audited_is_refused():
    case = Case.of(0)
    rule = mipdisc.Rule(("x0", "x1"), (mipdisc.Plane((1, -2), 1, 1),), 0)
    for given, options, message in [
        (SVC().fit(case.X, case.y), {}, "does not label these rows as one plane"),
        (LogisticRegression(), {}, "must be fitted"),
        (mipdisc.Rule(rule.features, rule.planes * 2, 0), {}, "several planes"),
        (rule, {"signs": {"x1": "+"}}, "does not keep"),
        (rule, {"rates": ["fpr"]}, "needs groups"),
        (rule, {"sensitive_features": case.y}, "has no rows of class 0"),
        (rule, {"sensitive_features": [None, *case.groups[1:]]}, "group of row 0 is missing"),
    ]:
        with pytest.raises(mipdisc.InputError, match=message):
            mipdisc.audit(given, case.X, case.y, **options)


@pytest.fixture
def table(tmp_path):
    case, path = Case.of(1), tmp_path / "table.csv"
    columns = {
        MARKUP: case.X[:, 0],
        "=b": case.X[:, 1],
        "leak": case.y,
        "y": np.where(case.y, MARKUP + "!", "0"),
    }
    pd.DataFrame(columns | {"group": np.where(case.groups, MARKUP, "</table>")}).to_csv(path, index=False)
    return case, path


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *(name for name, _ in attributes)}

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("command", [["fit", "--max-features", 1], ["card", "--lines", 2, "--folds", 0]])
def test_the_command_audits_a_saved_rule_on_the_columns_that_it_was_fitted_on(command, table, tmp_path):
    (case, path), saved, page = table, tmp_path / "rule.json", tmp_path / "audit.html"
    common = [path, "--target", "y", "--group", "group"]
    fitted = run_json(*command, *common, "--drop", "leak", "--positive", MARKUP + "!", "--save", saved)
    found = run_json("audit", saved, *common, "--report", page, "--rate", "fpr,error")
    assert (found["errors"], list(found["fairest"])) == (fitted["errors"], ["fpr", "error"])
    assert 0 < found["best"]["errors"] <= found["errors"]
    assert [own["rows"] for own in found["group_rates"]] == np.bincount(case.groups).tolist()
    assert run_json("audit", saved, *common, "--features", "leak")["best"]["errors"] == 0
    parsed = Page(page.read_text())
    assert parsed.tags.isdisjoint({"script", "src", "href", "link"})
    assert (MARKUP in parsed.text, "</table>" in parsed.text) == (True, True)
    assert "about these rows" in run("audit", saved, *common, "--time-limit", 0).out
    assert "would overwrite" in refusal("audit", saved, *common, "--report", saved)


@pytest.mark.parametrize("over", ["classes", "features", "disparity"])
def test_the_command_writes_a_frontier_with_its_rules_and_its_picture(over, table, tmp_path):
    (case, path), points, rules, plot = table, tmp_path / "points.csv", tmp_path / "rules", tmp_path / "a.png"
    command = ["frontier", path, "--target", "y", "--drop", "leak", "--group", "group", "--over", over]
    printed = run_json(*command, "-o", points, "--save", rules, "--plot", plot)["points"]
    written, cells = pd.read_csv(points), pd.read_csv(path)
    assert written.errors.tolist() == [point["errors"] for point in printed]
    assert written.errors.min() == case.errors(case.labellings()).min()
    for point in printed:
        file = rules / f"rule-{point['point']}.json"
        assert json.loads(file.read_text()) == point["rule"]
        assert (mipdisc.Rule.load(file).predict(cells) != cells.y).sum() == point["errors"]
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert "already holds" in refusal(*command, "--save", rules)
    assert "about the training rows" in run(*command).out
