"""The classifiers whose rule is one plane, a linear machine, or a list of planes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mipdisc.arrays import Floats, Label, Table
from mipdisc.estimators.base import ClassWeight, GroupAwareClassifier, Options, RuleClassifier, keep_arguments
from mipdisc.rule import Plane
from mipdisc.rule.machine import LinearMachine


class _PlanesClassifier(RuleClassifier):
    def decision_function(self, X: Table) -> Floats:
        """Above 0 exactly for the rows predicted as `classes_[1]`, and larger further from the boundary.

        With three or more classes it is the machine's score for each class.
        """
        points = self._points(X)
        if len(self.classes_) > 2:
            weights, constants = self._class_planes()
            return points @ weights.T + constants
        return self.rule_.scores(points, self.classes_[1])

    def _class_planes(self) -> tuple[Floats, Floats]:
        """The weights and the constant of a linear score for each of `classes_`.

        A class that had no weight in training scores 1 below the mean of the others, so it never wins.
        """
        rule = self.rule_
        if isinstance(rule, LinearMachine):
            planes = rule.classes
        else:  # at most two classes had weight
            planes = (*rule.planes, Plane((0.0,) * len(rule.features), 0.0, rule.otherwise))
        scores = {plane.label: np.array([*plane.weights, 0.0 - plane.offset]) for plane in planes}
        never = np.mean(list(scores.values()), axis=0) - np.r_[np.zeros(len(rule.features)), 1.0]
        rows = np.array([scores.get(label, never) for label in self.classes_.tolist()])
        return rows[:, :-1], rows[:, -1]


class _TwoClassClassifier(_PlanesClassifier):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class HyperplaneClassifier(GroupAwareClassifier, _PlanesClassifier):
    """The hyperplane with the fewest weighted errors on the training rows, under any side constraints.

    With three or more classes it is the linear machine, and `coef_` and `intercept_` have a row for each.

    Attributes:
        coef_: The weights towards `classes_[1]`, of shape (1, features), in the order of `rule_.features`.
        intercept_: The constant of the decision function, of shape (1,).
    """

    def __init__(
        self,
        *,
        max_features: int | None = None,
        signs: Mapping[str, int | str] | None = None,
        integer_weights: int | None = None,
        max_error_rate: Mapping[Label, float] | None = None,
        max_disparity: Mapping[str, float] | None = None,
        class_weight: ClassWeight = None,
        missing: str = "refuse",
        formulation: str | None = None,
        solver: str = "auto",
        heuristic_only: bool = False,
        time_limit: float | None = 60,
        budget: float = 1.0,
        gap: float = 0.0,
        margin: float | None = None,
        model_options: Options = None,
        solver_options: Options = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        keep_arguments(locals())

    @property
    def coef_(self) -> Floats:
        return self._linear()[0]

    @property
    def intercept_(self) -> Floats:
        return self._linear()[1]

    def _linear(self) -> tuple[Floats, Floats]:
        check_is_fitted(self, "rule_")
        weights, constants = self._class_planes()
        return (weights, constants) if len(weights) > 2 else (np.diff(weights, axis=0), np.diff(constants))


class SPSTreeClassifier(_TwoClassClassifier):
    """An SPS tree of `depth` planes: each but the last sets aside rows of one class without a mistake."""

    def __init__(
        self,
        depth: int = 2,
        *,
        class_weight: ClassWeight = None,
        missing: str = "refuse",
        formulation: str | None = None,
        solver: str = "auto",
        heuristic_only: bool = False,
        time_limit: float | None = 60,
        budget: float = 1.0,
        gap: float = 0.0,
        margin: float | None = None,
        model_options: Options = None,
        solver_options: Options = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        keep_arguments(locals())


class PiecewiseLinearClassifier(_TwoClassClassifier):
    """Glen's model: `planes` planes enclose the class `convex`, by default whichever does better."""

    def __init__(
        self,
        planes: int = 2,
        *,
        convex: Label | None = None,
        class_weight: ClassWeight = None,
        missing: str = "refuse",
        solver: str = "auto",
        heuristic_only: bool = False,
        time_limit: float | None = 60,
        budget: float = 1.0,
        gap: float = 0.0,
        margin: float | None = None,
        solver_options: Options = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        keep_arguments(locals())

    def _fit_options(self) -> dict[str, Any]:
        options = super()._fit_options()
        depth, convex = options.pop("planes"), options.pop("convex")
        model_options = None if convex is None else {"convex": convex}
        return options | {"formulation": "glen", "depth": depth, "model_options": model_options}
