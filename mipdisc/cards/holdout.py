"""How cards made in this way do on rows that they have not seen."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Ints
from mipdisc.cards.baselines import BaselineScores, auc_of, baseline_scores
from mipdisc.cards.confidence import TooFewRowsError
from mipdisc.cards.making import MadeCard, make_card
from mipdisc.cards.question import CardQuestion
from mipdisc.deadline import Deadline
from mipdisc.rates import Confusion, Rate, confusion_by_group
from mipdisc.rule.card import Card
from mipdisc.validation import Fold, Guess, make_folds, run_folds, scores_of

CALIBRATION_BINS = 10


class CalibrationBin(NamedTuple):
    """Some rows of similar risk: their mean risk, and their share of events with its interval."""

    risk: float
    rows: float
    share: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Holdout:
    """Figures on held-out rows. Each fold makes its own conditions and card from its training rows.

    Attributes:
        rows: Those that were held out: all of them, unless time ran out before the last fold.
        accuracies: The accuracy in each fold.
        auc: The mean over the folds of the area under the ROC curve of the totals.
        errors: The mistakes, weighted by their costs.
        confusion: Counts of rows, as `confusion[true][predicted]`, the negative class first.
        aucs: The AUC in each fold.
        logistic_auc: The mean AUC of a logistic regression on all usable columns, in the same folds.
        column_auc: The same for the single column that ranks a fold's training rows best.
        column: The column that most folds chose.
        calibration: The held-out rows, in bins by the risk that their fold's card gave them.
    """

    rows: int
    accuracy: float
    accuracies: list[float]
    balanced_accuracy: float
    auc: float
    errors: float
    confusion: list[list[int]]
    aucs: tuple[float, ...] = ()
    logistic_auc: float | None = None
    column_auc: float | None = None
    column: str | None = None
    calibration: tuple[CalibrationBin, ...] = ()

    @property
    def at_cutoff(self) -> Confusion:
        return Confusion._make([*self.confusion[0], *self.confusion[1], self.errors])


class HeldOutFigures(NamedTuple):
    """The summary, and the held-out rows at each total of the card and in each group."""

    summary: Holdout
    by_total: dict[int, Confusion]
    by_group: dict[Any, Confusion]


class _FoldFigures(NamedTuple):
    card: Card
    totals: Ints  # of the held-out rows
    lower: Floats  # for each held-out row, the share of the training rows that have a lower total
    equal: Floats  # and the share that have the same total
    baselines: BaselineScores | None


class _NoCardError(Exception):
    """A fold found no card within the limits."""


def hold_out(
    question: CardQuestion, made: MadeCard, deadline: Deadline, *, seconds: float = math.inf, baselines: bool
) -> HeldOutFigures | None:
    """Cross-validate `make_card`, for as many folds as there is time. A fold gets at most `seconds`."""
    log, (question, folds) = deadline.log, _folds(question)
    if not folds:
        log.warn("There are no hold-out figures, since one class has a single row.")
        return None

    def fit_fold(fold: Fold) -> _FoldFigures | None:
        train, test = question.take(fold.train), question.take(fold.test)
        card = make_card(train, deadline.within(seconds), made.cutoff_rule).card
        if deadline.expired:
            return None  # `run_folds` leaves it out
        if card is None:
            raise _NoCardError
        known, totals = (card.added(part.lines_met(card)) for part in (train, test))
        order = np.argsort(known)
        shares = np.r_[0, train.counts[order].cumsum()] / train.counts.sum()
        lower = shares[np.searchsorted(known[order], totals, "left")]
        equal = shares[np.searchsorted(known[order], totals, "right")] - lower
        others = baseline_scores(train, test) if baselines and train.sources else None
        return _FoldFigures(card, totals, lower, equal, others)

    try:
        found = run_folds(
            folds, fit_fold, deadline=deadline, progress=lambda done, of: log.report(done=done / of)
        )
    except (_NoCardError, TooFewRowsError) as error:
        lack = (
            "found no card within the limits"
            if isinstance(error, _NoCardError)
            else "has too few rows for the confidence"
        )
        log.warn(f"There are no hold-out figures, since a fold {lack}.")
        return None
    done = [figures for figures in found if figures]
    if len(done) < len(folds):
        figures = f"hold-out figures for {len(done)} of {len(folds)} folds" if done else "no hold-out figures"
        advice = "" if deadline.interrupted else " Raise the time limit."
        log.warn(f"There are {figures}, since the run was cut short.{advice}")
    if not done or not made.card:
        return None
    return _pooled(question, made.card, [fold.test for fold in folds[: len(done)]], done)


def _folds(question: CardQuestion) -> tuple[CardQuestion, list[Fold]]:
    """The folds, and the question whose rows they number.

    A row stays whole, since its weight may be an amount, and a copy of it must then not be held out. But a
    table of counts has one row for each kind of case, so there each count is dealt out among the folds.
    """
    options, y = question.options, question.y
    if not _is_table_of_counts(question):
        count = min(options.folds, int(np.bincount(y).min()))
        return question, make_folds(y.astype(np.int64), count, seed=options.seed) if count > 1 else []
    rng, left = np.random.default_rng(options.seed), question.sample_weight.astype(np.int64)
    count = min(options.folds, int(np.bincount(y, left).min()))
    dealt = np.zeros((count, len(y)), dtype=np.int64)
    for fold in range(count):
        for own in (~y, y):
            dealt[fold, own] = rng.multivariate_hypergeometric(left[own], left[own].sum() // (count - fold))
        left -= dealt[fold]
    fold_of, rows = np.nonzero(dealt)
    pairs = [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(count)]
    return question.take(rows, dealt[fold_of, rows].astype(float)), make_folds(
        y[rows].astype(np.int64), pairs
    )


def _is_table_of_counts(question: CardQuestion) -> bool:
    """Whether the weights are whole, and mostly on combinations of values that occur with both labels."""
    if not question.has_whole_counts or question.sample_weight.max() == 1 or not question.sources:
        return False
    table = pd.DataFrame({name: source.values for name, source in question.sources.items()})
    labels = (
        pd.Series(question.y).groupby(pd.util.hash_pandas_object(table, index=False)).transform("nunique")
    )
    return bool(np.average(labels > 1, weights=question.counts) > 0.5)


def _pooled(
    question: CardQuestion, card: Card, tests: Sequence[Ints], folds: Sequence[_FoldFigures]
) -> HeldOutFigures:
    rows = np.concatenate(tests)
    y, counts, costs = question.y[rows], question.counts[rows], question.problem.weights[rows]
    said = [fold.totals >= fold.card.threshold for fold in folds]
    guesses = [
        Guess(own.astype(np.int64), np.c_[-f.totals, f.totals]) for own, f in zip(said, folds, strict=True)
    ]
    scores = scores_of(question.y.astype(np.int64), question.problem.weights, tests, guesses, question.counts)

    def areas(ranked: Sequence[np.ndarray]) -> list[float]:
        return [
            auc_of(own, question.y[test], question.counts[test])
            for own, test in zip(ranked, tests, strict=True)
        ]

    others, compared = [fold.baselines for fold in folds if fold.baselines], {}
    if others:
        compared = {
            "logistic_auc": float(np.mean(areas([own.logistic for own in others]))),
            "column_auc": float(np.mean(areas([own.column for own in others]))),
            "column": Counter(own.column_name for own in others).most_common(1)[0][0],
        }
    summary = Holdout(
        rows=round(counts.sum()) if question.has_whole_counts else len(rows),
        accuracy=scores.accuracy,
        accuracies=list(scores.fold_accuracies),
        balanced_accuracy=scores.balanced_accuracy,
        auc=scores.auc or 0.0,
        errors=scores.errors,
        confusion=scores.confusion,
        aucs=tuple(areas([fold.totals for fold in folds])),
        calibration=_calibration(np.concatenate([f.card.risks_at(f.totals) for f in folds]), y, counts),
        **compared,  # type: ignore[arg-type]
    )
    # Each fold has points of its own. So a total of the card stands for the cut-off that selects the same
    # share of the fold's training rows, and a total that straddles this share is selected in part.
    lower, equal = (
        np.concatenate([fold.lower for fold in folds]),
        np.concatenate([fold.equal for fold in folds]),
    )
    own_totals, by_total = card.added(question.lines_met(card)), {}
    for total in (row.total for row in card.risk):
        if question.options.keep_points:
            selected = np.concatenate([fold.totals for fold in folds]) >= total
        else:
            passed_over = np.average(own_totals < total, weights=question.counts)
            selected = (1 - (passed_over - lower) / equal.clip(min=1e-12)).clip(0, 1)
        by_total[total] = Confusion.of(y, selected, counts, costs)
    groups = question.groups
    by_group = (
        {} if groups is None else confusion_by_group(groups[rows], y, np.concatenate(said), counts, costs)
    )
    return HeldOutFigures(summary, by_total, by_group)


def _calibration(risks: Floats, y: np.ndarray, counts: Floats) -> tuple[CalibrationBin, ...]:
    """The bins give both classes the same weight, so that a rare class is spread over several of them."""
    distinct, places = np.unique(risks, return_inverse=True)
    weights = np.bincount(places, counts / np.bincount(y, counts)[y.astype(int)]) / 2
    bins = ((weights.cumsum() - weights / 2) * CALIBRATION_BINS).astype(int)[places]
    sums = (np.bincount(bins, own).tolist() for own in (counts, counts * distinct[places], counts * y))
    return tuple(
        CalibrationBin(risk / rows, rows, *Rate.of(events, rows))
        for rows, risk, events in zip(*sums, strict=True)
        if rows
    )
