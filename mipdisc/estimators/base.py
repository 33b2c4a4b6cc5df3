"""What the scikit-learn classifiers share."""

import copy
import datetime
from collections.abc import Mapping
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from mipdisc.arrays import Floats, Label, Table
from mipdisc.costs import sample_weights
from mipdisc.encoding import as_frame, dense, foreign_frame, one_form_each
from mipdisc.errors import InputError
from mipdisc.problem import in_order, one_per_row
from mipdisc.result import Result, Tally
from mipdisc.rule import Rule
from mipdisc.rule.base import BaseRule
from mipdisc.runs import fitting

ClassWeight = Mapping[Label, float] | str | None
Options = Mapping[str, Any] | None


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """A classifier around `fit`. Its parameters are `fit`'s, under scikit-learn's names.

    Attributes:
        result_: The `Result` of the fit, with its errors, bound and status.
        rule_: The rule, which predicts without this class.
        classes_: The labels, sorted. Of two, the second is the positive one.
    """

    missing: str

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        return self._fit_copy(X, y, sample_weight)

    def _fit_copy(self, X: Table, y: Any, sample_weight: Any, **more: Any) -> Self:
        """Fit a copy and then take over its state, so that a refused refit changes nothing."""
        fitted = copy.copy(self)
        fitted._fit(X, y, sample_weight, **more)
        self.__dict__ = fitted.__dict__
        return self

    def _fit(self, X: Table, y: Any, sample_weight: Any, **more: Any) -> None:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        X = self._checked(X, reset=True)
        y, classes = _labels_and_classes(y)
        if len(classes) > 2 and not self.__sklearn_tags__().classifier_tags.multi_class:
            raise InputError(
                f"Only binary classification is supported, and y has {len(classes)} classes: "
                "use HyperplaneClassifier or ObliqueTreeClassifier"
            )
        options = self._fit_options() | more
        state, options["jobs"] = options.pop("random_state"), effective_n_jobs(options.pop("n_jobs"))
        options["seed"] = (
            state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
        )
        weighed = _weighed_labels(X, y, sample_weight)
        if weighed.nunique() == 1 < len(classes):
            result = self._constant_result(X, weighed, classes.tolist())
        else:
            if 0 < weighed.nunique() < len(classes):
                y = _without_classes(y, set(classes) - set(weighed), weighed.iloc[0], options)
            result = self._run(X, y, sample_weight=sample_weight, **options)
        if result.rule is None:
            raise InputError(f"no rule was found: the status is {result.status}")
        self.result_, self.rule_, self.classes_ = result, result.rule, classes

    def _constant_result(self, X: Table, weighed: pd.Series, classes: list[Label]) -> Result:
        """All the weight is in one class, as happens in a bootstrap sample of a rare outcome."""
        (label,) = in_order(weighed.unique())
        rule = self._constant_rule(tuple(as_frame(X).columns), label, classes)
        tallies = (Tally(label, len(weighed), 0, 0.0),)
        return Result(rule=rule, errors=0, misclassified=0, lower_bound=0, status="optimal", classes=tallies)

    def _constant_rule(self, names: tuple[str, ...], label: Label, classes: list[Label]) -> BaseRule:
        return Rule(names, (), label)

    def predict(self, X: Table) -> np.ndarray:
        points = self._points(X)
        given = np.array([self.classes_.tolist().index(label) for label in self.rule_.leaf_labels])
        return self.classes_[given[self.rule_.leaves(points)]]

    def _points(self, X: Table) -> Floats:
        check_is_fitted(self, "rule_")
        return self.rule_.transform(self._checked(X, reset=False))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing not in ("refuse", "drop")  # "drop" is for fitting alone
        tags.input_tags.sparse = True
        return tags

    def _run(self, X: Table, y: Any, **options: Any) -> Result:
        return fitting.fit(X, y, **options)

    def _fit_options(self) -> dict[str, Any]:
        return self.get_params(deep=False)

    def _checked(self, X: Table, reset: bool) -> Table:
        """An array as it is; a data frame as one of pandas, with its columns matched by name."""
        X = dense(X) if (frame := foreign_frame(X)) is None else frame
        if _is_raw_array(X):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return np.asarray(X, dtype=object)
        if not isinstance(X, pd.DataFrame):
            floats, finite = (np.float64, np.float32, np.float16), self.missing == "refuse"
            return validate_data(self, X, reset=reset, dtype=floats, ensure_all_finite=finite)
        if X.columns.has_duplicates:
            X = as_frame(X)
        names, given = (
            [] if reset else [column.name for column in self.rule_.columns],
            list(map(str, X.columns)),
        )
        if sorted(names) == sorted(given):
            X = X.iloc[:, [given.index(name) for name in names]]
        validate_data(self, X, reset=reset, skip_check_array=True)
        return X if reset else X.set_axis(names, axis=1)


class GroupAwareClassifier(RuleClassifier):
    """A classifier that can limit the disparity between groups."""

    max_disparity: Mapping[str, float] | None = None  # for an estimator that was pickled by version 0.1

    def fit(self, X: Table, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None) -> Self:
        """`sensitive_features` names each row's group. Predicting does not need the groups."""
        return self._fit_copy(X, y, sample_weight, sensitive_features=sensitive_features)


def _is_raw_array(X: Table) -> bool:
    """Whether an array or a list of rows holds cells that a conversion to floats would refuse or alter."""
    if not isinstance(X, list | tuple) and not (isinstance(X, np.ndarray) and X.dtype.kind in "OU"):
        return False
    cells = np.asarray(X, dtype=object)
    special = (str, type(pd.NA), np.float32, datetime.date)
    return cells.ndim == 2 and any(issubclass(kind, special) for kind in set(map(type, cells.flat)))


def _labels_and_classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The labels as an array, and the sorted classes. `Problem` drops or refuses the missing labels."""
    if isinstance(y, list | tuple) or pd.api.types.is_extension_array_dtype(getattr(y, "dtype", None)):
        y = np.array(
            pd.Series(y, dtype=object) if np.ndim(y) == 1 else y, dtype=object
        )  # NaN must not be "nan"
    y = column_or_1d(y, warn=True)
    labelled = y[~pd.isna(y)]
    if y.dtype.kind in "OU":
        y = one_form_each(pd.Series(y, dtype=object)).to_numpy()
        distinct = pd.unique(y[~pd.isna(y)]).tolist()
        if 0 < sum(isinstance(label, str) for label in distinct) < len(distinct):
            raise InputError(
                f"the labels mix text and numbers, such as {in_order(distinct)[:: len(distinct) - 1]}"
            )
        labelled = np.array(y[~pd.isna(y)].tolist())
    check_classification_targets(labelled)
    return y, np.unique(labelled)


def _weighed_labels(X: Table, y: np.ndarray, sample_weight: Any) -> pd.Series:
    """The labels of the rows whose weight is above 0."""
    rows = pd.DataFrame(index=getattr(X, "index", range(len(X))))
    labels = one_per_row("y", y, rows)
    if sample_weight is not None:
        labels = labels[sample_weights(one_per_row("sample_weight", sample_weight, rows)) > 0]
    return labels.dropna()


def _without_classes(y: np.ndarray, absent: set[Label], other: Label, options: dict[str, Any]) -> np.ndarray:
    """Take the classes whose rows all have weight 0 out of the labels and the options.

    Those rows count as absent, so they can take any `other` label, and all rows keep their positions.
    """
    for name in ("class_weight", "max_error_rate"):
        if isinstance(options.get(name), Mapping):
            options[name] = {label: value for label, value in options[name].items() if label not in absent}
    return np.where(pd.Series(y).isin(absent), other, y)


def keep_arguments(arguments: dict[str, Any]) -> None:
    """Store a constructor's arguments untouched under their own names, as scikit-learn requires."""
    vars(arguments["self"]).update({name: value for name, value in arguments.items() if name != "self"})
