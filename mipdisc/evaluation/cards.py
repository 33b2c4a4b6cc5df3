"""One fold of `evaluate` for a scorecard."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats
from mipdisc.cards.baselines import baseline_scores
from mipdisc.cards.options import OPTION_NAMES, CardOptions
from mipdisc.cards.question import CardQuestion
from mipdisc.cards.run import CardRun
from mipdisc.errors import InputError, MipdiscWarning
from mipdisc.evaluation.guesses import majority_guess
from mipdisc.problem import Problem
from mipdisc.result import Result
from mipdisc.timed_run import timed_run
from mipdisc.validation import Fold, Guess

BY_ROW = ("sample_weight", "sensitive_features")


@dataclass(frozen=True)
class CardFitter:
    """Makes a card from each fold's training rows. It seeks no bound, since a bound changes no card."""

    question: CardQuestion
    baselines: bool

    @classmethod
    def of(cls, frame: pd.DataFrame, y: Any, given: dict[str, Any], baselines: bool) -> "CardFitter":
        options = {name: value for name, value in given.items() if name not in ("family", *BY_ROW)}
        if unknown := options.keys() - (OPTION_NAMES - {"alternatives"}):
            raise InputError(f"{min(unknown)} is no option of a card that evaluate can use")
        checked = CardOptions.of(folds=0, **options)
        return cls(CardQuestion.of(frame, y, checked, *map(given.get, BY_ROW)), baselines)

    @property
    def problem(self) -> Problem:
        """The classes and costs of the rows that are used, with their places in the user's table."""
        question = self.question
        return question.problem.restated(row_numbers=question.row_numbers, groups=question.weighted_groups)

    def run_fold(self, fold: Fold) -> tuple[Result, dict[str, Guess]]:
        train, test = self.question.take(fold.train), self.question.take(fold.test)
        with warnings.catch_warnings(), timed_run(train.options.time_limit, None) as deadline:
            warnings.simplefilter("ignore", MipdiscWarning)  # the results keep them
            result = CardRun.of(train, deadline).result(deadline, with_bound=False)
        if result.status == "interrupted":
            raise KeyboardInterrupt
        card, majority = result.rule, majority_guess(train.problem.class_totals, len(test.y))
        guesses = {"mipdisc": _guess(card.added(test.lines_met(card)), card.threshold) if card else majority}
        if self.baselines and train.sources:
            others = baseline_scores(train, test)
            guesses["logistic"] = _guess(others.logistic, others.logistic_cutoff)
            guesses["column"] = _guess(others.column, others.column_cutoff)
        return result, guesses | ({"majority": majority} if self.baselines else {})


def _guess(scores: Floats, cutoff: float) -> Guess:
    ranks = np.unique(scores, return_inverse=True)[1].astype(float)  # a score may be infinite
    return Guess((scores >= cutoff).astype(np.int64), np.c_[-ranks, ranks])
