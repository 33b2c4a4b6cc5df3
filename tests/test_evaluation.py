import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import mipdisc
from mipdisc import InputError, MipdiscWarning, datasets
from mipdisc.evaluation import evaluate

X, Y = datasets.ndc(60, 3, seed=4)
QUICK = {"heuristic_only": True, "budget": 0.02, "baselines": False, "folds": 3}


def test_the_scores_are_those_of_each_folds_rule_on_its_held_out_rows():
    seen = []
    scores = evaluate(X, Y, folds=3, class_weight={1: 3}, progress=lambda *done: seen.append(done))
    guess = np.full(60, -1)
    for result, rows in zip(scores.results, scores.held_out, strict=True):
        guess[rows] = result.rule.predict(X.iloc[rows])
        assert sum(tally.rows for tally in result.classes) == 40
        assert abs(Y[rows].sum() - Y.sum() / 3) < 1
    assert scores.confusion == metrics.confusion_matrix(Y, guess).tolist()
    assert scores.accuracy == metrics.accuracy_score(Y, guess) < 1
    assert scores.balanced_accuracy == metrics.balanced_accuracy_score(Y, guess)
    assert scores.errors == scores.confusion[0][1] + 3 * scores.confusion[1][0]
    assert seen == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_logistic_regression_runs_on_the_same_folds():
    model = make_pipeline(StandardScaler(), LogisticRegression())
    guess = cross_val_predict(model, X, Y, cv=StratifiedKFold(3, shuffle=True, random_state=5))
    scores = evaluate(X, Y, **QUICK | {"baselines": True}, seed=5, max_features=1)
    assert scores.baselines["logistic"].confusion == metrics.confusion_matrix(Y, guess).tolist()
    assert scores.baselines["rlp"].accuracy > 0.6


@pytest.mark.parametrize("depth", [1, 2])
def test_three_classes_have_baselines_an_auc_and_a_spread(depth):
    table, y = load_iris(return_X_y=True)
    scores = evaluate(table, y, **QUICK | {"baselines": True}, depth=depth)
    folds, logistic = (
        StratifiedKFold(3, shuffle=True, random_state=0),
        make_pipeline(StandardScaler(), LogisticRegression()),
    )
    cart = cross_val_score(DecisionTreeClassifier(max_leaf_nodes=6, random_state=0), table, y, cv=folds)
    auc = cross_val_score(logistic, table, y, cv=folds, scoring="roc_auc_ovr").mean()
    assert scores.baselines["cart"].accuracy_sd == pytest.approx(cart.std(ddof=1))
    assert scores.baselines["logistic"].auc == pytest.approx(auc)
    assert (scores.baselines["majority"].auc, list(scores.baselines)) == (
        0.5,
        ["logistic", "cart", "majority"],
    )
    assert np.trace(scores.confusion) / 150 == scores.accuracy > 0.9
    assert "AUC" in str(scores)


def test_a_given_rule_is_scored_on_rows_of_any_classes():
    rule = mipdisc.Rule(("a",), (mipdisc.Plane((1,), 2.5, "yes"),), "no")
    table, y = pd.DataFrame({"a": [1, 2, 3, 4, None]}), ["no", "yes", "no", "yes", "no"]
    scores = evaluate(table, y, rule=rule, missing="drop", class_weight={"yes": 3})
    assert (scores.accuracy, scores.errors, scores.auc, scores.confusion) == (0.5, 4, 0.75, [[1, 1], [1, 1]])
    alone = evaluate(table[:3], ["no"] * 3, rule=rule, class_weight={"yes": 3})
    assert (alone.confusion, alone.auc) == ([[2, 1], [0, 0]], None)
    with pytest.warns(MipdiscWarning, match="never gives 'Yes'"):
        assert evaluate(table[:3], ["no", "no", "Yes"], rule=rule).errors == 1
    with pytest.raises(InputError, match="none of them"):
        evaluate(table[:2], [0, 1], rule=rule)
    with pytest.raises(InputError, match="depth cannot be used with rule"):
        evaluate(table, y, rule=rule, depth=2)


@pytest.mark.parametrize("depth", [1, 2])
def test_no_fold_sees_its_held_out_rows(depth):
    table = X.assign(x1=X.x1.mask(X.index % 7 == 0), town=["a", "b", "c"] * 20)
    options = QUICK | {"missing": "median", "class_weight": "balanced", "depth": depth}
    before = evaluate(table, Y, **options)
    for fold, rows in enumerate(before.held_out):
        changed = table.copy()
        changed.loc[rows, ["x1", "x2", "town"]] = [1e6, -1e6, "elsewhere"]
        assert evaluate(changed, Y, **options).results[fold].rule == before.results[fold].rule


def test_processes_give_the_same_rules():
    one, two = (evaluate(X, Y, **QUICK, jobs=jobs) for jobs in (1, 2))
    assert [result.rule for result in one.results] == [result.rule for result in two.results]


def test_dropped_and_weightless_rows_are_not_scored():
    table = pd.DataFrame({"x": [None, 1, 2, 3, 11, 12, 13, 14]})
    options = QUICK | {"folds": "loo", "missing": "drop", "sample_weight": [1] * 7 + [0]}
    scores = evaluate(table, list("aaaabbba"), **options)
    assert scores.held_out == ([1], [2], [3], [4], [5], [6])
    assert scores.accuracy == 1


def test_a_sign_on_a_category_means_the_same_in_every_fold():
    table = pd.DataFrame({"town": list("aabbaabb")})
    scores = evaluate(table, [0, 0, 1, 1] * 2, **QUICK | {"folds": "loo"}, signs={"town=b": "+"})
    assert scores.accuracy == 1


def test_a_table_that_says_nothing_scores_as_the_larger_class():
    scores = evaluate(pd.DataFrame({"town": ["a"] * 6}), [0, 0, 0, 0, 1, 1], folds=2)
    assert scores.confusion == scores.baselines["logistic"].confusion == [[4, 0], [2, 0]]


def test_a_fold_without_a_rule_is_reported():
    with pytest.warns(MipdiscWarning, match="2 folds found no rule"):
        scores = evaluate(np.ones((4, 1)), [0, 1] * 2, folds=2, baselines=False, max_error_rate={0: 0, 1: 0})
    assert scores.statuses == {"infeasible": 2}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"folds": 1}, "at least 2"),
        ({"folds": 50}, "too few"),
        ({"warm_start": mipdisc.Rule(tuple(X), (), 0)}, "held-out rows"),
        ({"certificate": "proof"}, "one run"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(X, Y, **options)
