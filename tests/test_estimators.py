import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from mipdisc import InputError
from mipdisc.estimators import (
    HyperplaneClassifier,
    ObliqueTreeClassifier,
    PiecewiseLinearClassifier,
    RampClassifier,
    ScorecardClassifier,
    SPSTreeClassifier,
)
from tests import brute

QUICK = {"heuristic_only": True, "budget": 0.02}
ALL = [HyperplaneClassifier(**QUICK), SPSTreeClassifier(**QUICK), PiecewiseLinearClassifier(**QUICK)]
EXCEPTIONS = {
    "check_class_weight_classifiers": "It wants 87% of new rows to get the heavy class, but the optimal rule "
    "gives the light class whatever room the heavy one's training rows leave.",
}


@parametrize_with_checks([*ALL, ObliqueTreeClassifier(**QUICK)], expected_failed_checks=lambda _: EXCEPTIONS)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(6))
def test_the_coefficients_are_those_of_an_optimal_plane(seed):
    X, y = brute.grid_table(seed)
    weights = np.random.default_rng(seed).integers(1, 4, len(y))
    model = HyperplaneClassifier(class_weight={1: 2}).fit(X, y.astype(int), weights)
    costs = weights * (1 + y)
    assert model.result_.errors == costs[model.predict(X) != y].sum() == brute.best_plane(X, y, costs)
    assert model.decision_function(X) == pytest.approx(X @ model.coef_[0] + model.intercept_)


def test_side_constraints_show_in_the_coefficients():
    X, y = brute.grid_table(1, features=3)
    model = HyperplaneClassifier(max_features=2, signs={"x0": "-"}, integer_weights=2).fit(X, y)
    assert model.result_.errors == brute.best_plane(X, y, max_features=2, signs=[-1, 0, 0], integer_weights=2)
    assert set(model.coef_[0]) <= {-2, -1, 0, 1, 2}
    assert np.count_nonzero(model.coef_) <= 2
    assert model.coef_[0, 0] <= 0


def test_constraints_that_admit_no_rule_raise():
    with pytest.raises(InputError, match="infeasible"):
        HyperplaneClassifier(max_error_rate={0: 0, 1: 0}).fit([[0], [1], [2]], [0, 1, 0])


@pytest.mark.parametrize("model", [SPSTreeClassifier(2), PiecewiseLinearClassifier(2, convex="in")])
def test_two_planes_cut_out_a_band(model):
    X, y = np.arange(9.0)[:, None], ["out"] * 3 + ["in"] * 3 + ["out"] * 3
    assert model.fit(X, y).predict(X).tolist() == y
    scores = model.decision_function(X)
    assert scores[0] > scores[2] > 0 > scores[4]


def test_a_frame_may_have_text_and_gaps_and_the_model_pickles():
    X = pd.DataFrame({"town": ["a", "b", "b", "c", None, "a"], "size": [1, 2, None, 4, 5, 6]})
    y = ["low", "high", "high", "low", "low", "low"]
    model = pickle.loads(pickle.dumps(HyperplaneClassifier(missing="median").fit(X, y)))
    assert model.predict(X).tolist() == y
    assert model.feature_names_in_.tolist() == ["town", "size"]


def test_a_grid_search_runs_pipelines_in_two_processes():
    X, species = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), SPSTreeClassifier(heuristic_only=True, budget=0.1))
    search = GridSearchCV(
        pipeline,
        {"spstreeclassifier__depth": [1, 2]},
        cv=StratifiedKFold(2, shuffle=True, random_state=0),
        n_jobs=2,
        error_score="raise",
    )
    assert search.fit(X, species == 1).best_params_ == {"spstreeclassifier__depth": 2}


@pytest.mark.parametrize("model", ALL)
def test_one_against_the_rest_handles_three_classes(model):
    corners = np.array([[0, 0], [10, 0], [0, 10]])
    y = np.repeat(np.arange(3), 10)
    X = corners[y] + np.random.default_rng(0).normal(size=(30, 2))
    assert OneVsRestClassifier(model).fit(X, y).score(X, y) == 1


def test_three_classes_get_a_machine_and_two_class_rules_say_so():
    X, y = load_iris(return_X_y=True)
    model = HyperplaneClassifier(**QUICK).fit(X, y)
    assert model.decision_function(X) == pytest.approx(X @ model.coef_.T + model.intercept_)
    assert np.count_nonzero(model.predict(X) != y) == model.result_.errors == 1
    with pytest.raises(InputError, match="ObliqueTreeClassifier"):
        SPSTreeClassifier().fit(X, y)


def test_a_trees_probabilities_are_the_weighted_shares_at_its_leaves():
    X, y = [[0], [0], [1], [1], [1]], ["a", "b", "b", "c", "c"]
    model = ObliqueTreeClassifier(1, **QUICK).fit(X, y, [3, 1, 2, 4, 4])
    assert model.predict_proba([[0], [1]]).tolist() == [[0.75, 0.25, 0], [0, 0.2, 0.8]]


def test_cross_validation_finds_the_size_that_the_classes_need():
    X = np.random.default_rng(0).uniform(-1, 1, (150, 3))
    X[:, 0] += np.sign(X[:, 0])
    model = ObliqueTreeClassifier(2, cv=2, heuristic_only=True, budget=0.3)
    assert model.fit(X, X[:, 0] > 0).size_ == {"depth": 1, "max_features": 1}
    assert model.fit(X, (X[:, 0] > 0) ^ (X[:, 1] > 0)).size_["depth"] == 2


def test_columns_named_by_numbers_are_matched_in_any_order():
    table, y = pd.DataFrame([[0, 5], [1, 3], [2, 4], [3, 1]]), [0, 0, 1, 1]
    assert HyperplaneClassifier(**QUICK).fit(table, y).score(table[[1, 0]], y) == 1


def test_a_missing_text_label_is_dropped_or_named():
    X, y = [[0], [1], [2], [3]], np.array(["no", None, "yes", "yes"], dtype=object)
    assert HyperplaneClassifier(missing="drop", **QUICK).fit(X, y).classes_.tolist() == ["no", "yes"]
    with pytest.raises(InputError, match="label of row 1 is missing"):
        HyperplaneClassifier(**QUICK).fit(X, y)


def test_a_polars_frame_is_matched_by_name():
    table, y = pl.DataFrame({"a": [1, 2, 8, 9], "b": [9, 8, 2, 1], "town": list("uvuv")}), [0, 0, 1, 1]
    model = HyperplaneClassifier(**QUICK).fit(table, y)
    assert model.predict(table.select("town", "b", "a")).tolist() == y
    assert model.feature_names_in_.tolist() == ["a", "b", "town"]


def test_a_sparse_matrix_is_made_dense_only_within_the_limits():
    X, y = brute.grid_table(1)
    models = [HyperplaneClassifier(**QUICK).fit(table, y) for table in (X, sparse.csr_array(X))]
    assert models[0].rule_ == models[1].rule_
    assert models[1].predict(sparse.csc_matrix(X)).tolist() == models[0].predict(X).tolist()
    with pytest.raises(InputError, match="past the limit"):
        models[0].fit(sparse.coo_array((10**6, 10**6)), np.arange(10**6) % 2)


@pytest.mark.parametrize("labels", [list(range(4)), [0, 0, 0], [0, 1]])
def test_a_refused_refit_changes_nothing(labels):
    model = HyperplaneClassifier(**QUICK).fit(pd.DataFrame({"a": [1, 2]}), ["no", "yes"])
    before = pickle.dumps(model)
    with pytest.raises(InputError):
        model.fit(np.eye(3), labels)
    assert pickle.dumps(model) == before


EVERY = [*ALL, ObliqueTreeClassifier(**QUICK), RampClassifier(C=10), ScorecardClassifier(heuristic_only=True)]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("model", EVERY, ids=lambda model: type(model).__name__)
def test_a_table_with_text_may_come_as_arrow_objects_or_lists(model):
    X, y = pd.DataFrame({"age": [30, 30, 50, 50] * 10, "home": ["own", "rent"] * 20}), [0, 1] * 20
    forms = [X.convert_dtypes(dtype_backend="pyarrow"), X.to_numpy(), X.to_numpy().tolist()]
    for fitted_on, asked_of in zip(forms, [*forms[1:], forms[1]], strict=True):
        assert sklearn.clone(model).fit(fitted_on, y).predict(asked_of).tolist() == y


@pytest.mark.filterwarnings("ignore::mipdisc.MipdiscWarning")
@pytest.mark.parametrize(
    ("labels", "dtype"),
    [
        ([0, 1, np.nan], None),
        ([0, 1, None], None),
        (["no", "yes", np.nan], None),
        ([0, 1, np.nan], float),
        ([0, 1, None], "Int64"),
        ([False, True, None], "boolean"),
        (["no", "yes", None], "string[pyarrow]"),
        (["no", "yes", None], "category"),
    ],
)
def test_rows_without_a_label_are_left_out_or_named(labels, dtype):
    X, y = [[1], [9], [5]] * 8, pd.Series(labels * 8, dtype=dtype) if dtype else labels * 8
    for model in HyperplaneClassifier(missing="drop", **QUICK), ScorecardClassifier(heuristic_only=True):
        assert model.fit(X, y).predict(X[:2]).tolist() == model.classes_.tolist() == labels[:2]
    with pytest.raises(InputError, match="label of row 2 is missing"):
        HyperplaneClassifier(**QUICK).fit(X, y)


@pytest.mark.parametrize("missing", ["refuse", "drop", "median"])
def test_the_tag_for_gaps_says_whether_predict_takes_them(missing):
    model = HyperplaneClassifier(missing=missing, **QUICK).fit([[1], [2], [8]], [0, 0, 1])
    if model.__sklearn_tags__().input_tags.allow_nan:
        assert model.predict([[np.nan]]).tolist() == [0]
    else:
        with pytest.raises(ValueError, match="NaN"):
            model.predict([[np.nan]])


def test_single_precision_gives_the_rule_of_double_precision():
    X, y = np.array([[0.1], [0.3], [0.7], [1.1]]), [0, 0, 1, 1]
    rules = [HyperplaneClassifier(**QUICK).fit(table, y).rule_ for table in (X, X.astype(np.float32))]
    assert rules[0] == rules[1]


@pytest.mark.parametrize("model", EVERY, ids=lambda model: type(model).__name__)
@pytest.mark.parametrize("kept", ["no", "yes"])
def test_all_the_weight_in_one_class_gives_that_class(model, kept):
    X, y = np.arange(4.0)[:, None], np.array(["no", "no", "yes", "yes"])
    model = sklearn.clone(model).fit(X, y, sample_weight=y == kept)
    assert (model.predict(X).tolist(), model.classes_.tolist()) == ([kept] * 4, ["no", "yes"])
    if hasattr(model, "predict_proba"):
        assert model.predict_proba(X)[:, 1].tolist() == [float(kept == "yes")] * 4
    else:
        assert (model.decision_function(X) > 0).tolist() == [kept == "yes"] * 4


@pytest.mark.parametrize("classes", [3, 4])
def test_a_class_of_no_weight_is_listed_and_never_predicted(classes):
    y = np.repeat(np.arange(classes), 3)
    X, weights = 1.0 * y[:, None], 1 * (y != 1)
    model = HyperplaneClassifier(class_weight={1: 9}, **QUICK).fit(X, y, weights)
    scores = model.decision_function(X)
    assert scores.shape == (len(y), classes)
    assert scores == pytest.approx(X @ model.coef_.T + model.intercept_)
    assert (model.score(X, y, weights), 1 in scores.argmax(axis=1)) == (1, False)
    assert not ObliqueTreeClassifier(**QUICK).fit(X, y, weights).predict_proba(X)[:, 1].any()


@pytest.mark.parametrize("model", [HyperplaneClassifier(**QUICK), ObliqueTreeClassifier(1, **QUICK)], ids=str)
def test_bagging_survives_samples_that_miss_the_rare_class(model):
    X, y = np.arange(12.0)[:, None], np.arange(12) == 11
    bag = BaggingClassifier(model, n_estimators=8, random_state=0).fit(X, y)
    has_it = [11 in rows for rows in bag.estimators_samples_]
    assert 0 < sum(has_it) < 8
    assert bag.predict_proba(X)[-1, 1] == np.mean(has_it)


@pytest.mark.parametrize("cv", [3, GroupKFold(3)], ids=str)
def test_a_tree_holds_its_groups_out_together(cv):
    """Each patient's rows are alike, so a deeper tree does better only by learning the patients by heart."""
    patient = np.repeat(np.arange(4), 12)
    X, y = 1.0 * patient[:, None], patient % 2
    X[0] = np.nan
    model = ObliqueTreeClassifier(2, cv=cv, missing="drop", heuristic_only=True, budget=0.3)
    assert model.fit(X, y, groups=patient).size_["depth"] == 1
    assert model.set_params(cv=3).fit(X, y).size_["depth"] == 2
    with pytest.raises(InputError, match="groups"):
        model.set_params(cv=GroupKFold(3)).fit(X, y)
