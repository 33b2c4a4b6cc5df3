"""The classifier whose rule is a scorecard."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mipdisc.arrays import Floats, Label, Table
from mipdisc.cards.fitting import fit_card
from mipdisc.encoding import Column
from mipdisc.estimators.base import ClassWeight, RuleClassifier, keep_arguments
from mipdisc.result import Result
from mipdisc.rule.card import Card, Risk


class ScorecardClassifier(RuleClassifier):
    """A card of at most `lines` conditions with whole points, from a raw table. See `fit_card`.

    `rule_` is a `Card` and `result_` a `CardResult`, which has hold-out figures if `folds` is 2 or more.
    """

    missing = "condition"

    def __init__(
        self,
        lines: int = 5,
        *,
        max_points: int = 5,
        min_support: float = 0.02,
        signs: Mapping[str, int | str] | None = None,
        force: Collection[str] | None = None,
        forbid: Collection[str] | None = None,
        class_weight: ClassWeight = None,
        max_error_rate: Mapping[Label, float] | None = None,
        fewest_errors: bool = False,
        heuristic_only: bool = False,
        folds: int = 0,
        time_limit: float | None = 25,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        keep_arguments(locals())

    def predict_proba(self, X: Table) -> Floats:
        """The card's risk for each row's total. It never falls as the total rises, and it ignores costs."""
        check_is_fitted(self, "rule_")
        risks = self.rule_.risks(self._checked(X, reset=False))
        return np.c_[1 - risks, risks]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _constant_rule(self, names: tuple[str, ...], label: Label, classes: list[Label]) -> Card:
        risk = float(label == classes[1])
        return Card(
            (), int(not risk), (classes[0], classes[1]), (Risk(0, 0, risk, risk),), tuple(map(Column, names))
        )

    def _run(self, X: Table, y: Any, **options: Any) -> Result:
        return fit_card(X, y, **options)
