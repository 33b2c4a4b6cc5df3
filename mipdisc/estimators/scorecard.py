"""The classifier whose rule is a scorecard."""

import warnings
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mipdisc.arrays import Floats, Label, Table
from mipdisc.cards.options import CardOptions
from mipdisc.cards.question import CardQuestion
from mipdisc.cards.run import CardRun
from mipdisc.encoding import Column
from mipdisc.errors import MipdiscWarning
from mipdisc.estimators.base import ClassWeight, GroupAwareClassifier, keep_arguments
from mipdisc.result import Result
from mipdisc.rule.card import Card, Risk
from mipdisc.timed_run import timed_run


class ScorecardClassifier(GroupAwareClassifier):
    """A card of at most `lines` conditions with whole points, from a raw table. See `fit_card`.

    `rule_` is a `Card` and `result_` a `CardResult`, which has hold-out figures if `folds` is 2 or more.
    The bound takes most of a run's time and does not change the card, so `fit` leaves it until `result_` is
    first read. Pickling reads `result_`, so that a saved estimator is complete and holds no training rows.
    """

    # The defaults for an estimator that was pickled before it had these parameters.
    missing = "keep"
    positive = min_sensitivity = min_specificity = confidence = None
    checklist = False

    def __init__(
        self,
        lines: int = 5,
        *,
        max_points: int = 5,
        min_support: float = 0.02,
        signs: Mapping[str, int | str] | None = None,
        force: Collection[str] | None = None,
        forbid: Collection[str] | None = None,
        missing: str = "keep",
        positive: Label | None = None,
        class_weight: ClassWeight = None,
        max_error_rate: Mapping[Label, float] | None = None,
        max_disparity: Mapping[str, float] | None = None,
        min_sensitivity: float | None = None,
        min_specificity: float | None = None,
        confidence: float | None = None,
        checklist: bool = False,
        fewest_errors: bool = False,
        heuristic_only: bool = False,
        folds: int = 0,
        time_limit: float | None = 25,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        keep_arguments(locals())

    @property
    def result_(self) -> Result:
        state = self.__dict__
        if "result_" not in state:
            raise NotFittedError("this ScorecardClassifier has no result_ until it is fitted")
        if run := state.get("_unfinished"):
            state["result_"], state["_unfinished"] = _with_bound(run, state["result_"]), None
        return state["result_"]

    @result_.setter
    def result_(self, result: Result) -> None:
        self.__dict__["result_"] = result

    def __getstate__(self) -> dict[str, Any]:
        if vars(self).get("_unfinished"):
            _ = self.result_
        return super().__getstate__()

    def __copy__(self) -> Self:
        """A copy shares the unfinished run, where the default would finish it through `__getstate__`."""
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin

    def predict_proba(self, X: Table) -> Floats:
        """The card's risk for each row's total. It never falls as the total rises, and it ignores costs."""
        check_is_fitted(self, "rule_")
        risks = self.rule_.risks(self._checked(X, reset=False))
        return np.c_[1 - risks, risks][:, :: 1 if self.rule_.labels[1] == self.classes_[1] else -1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, X: Table, y: Any, sample_weight: Any, **more: Any) -> None:
        self._unfinished: CardRun | None = None
        super()._fit(X, y, sample_weight, **more)

    def _constant_rule(self, names: tuple[str, ...], label: Label, classes: list[Label]) -> Card:
        risk = float(label == classes[1])
        return Card(
            (), int(not risk), (classes[0], classes[1]), (Risk(0, 0, risk, risk),), tuple(map(Column, names))
        )

    def _run(
        self, X: Table, y: Any, sample_weight: Any = None, sensitive_features: Any = None, **given: Any
    ) -> Result:
        options = CardOptions.of(**given)
        with timed_run(options.time_limit, None, options.jobs) as deadline:
            run = CardRun.of(CardQuestion.of(X, y, options, sample_weight, sensitive_features), deadline)
            self._unfinished = None if options.heuristic_only or run.made.search else run
            return run.result(deadline, with_bound=False)


def _with_bound(run: CardRun, earlier: Result) -> Result:
    """Finish a run, in the time that its card has left."""
    options = run.question.options
    seconds = options.time_limit and max(0.0, options.time_limit - earlier.seconds)
    with timed_run(seconds, None, options.jobs) as deadline, warnings.catch_warnings():
        warnings.simplefilter("ignore", MipdiscWarning)  # `fit` has raised them
        later = run.result(deadline)
    return replace(
        later,
        seconds=earlier.seconds + later.seconds,
        phases=earlier.phases | later.phases,
        warnings=tuple(dict.fromkeys(earlier.warnings + later.warnings)),
    )
