"""What a card is compared with on held-out rows: a logistic regression, and the best single column."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.cards.columns import Source
from mipdisc.cards.cutoff import wrong_at
from mipdisc.cards.logistic import fit_ridge
from mipdisc.cards.question import CardQuestion
from mipdisc.cards.ranking import area_under_curve

MOST_CELLS = 10_000_000  # rows times features; the baselines learn from a sample of a larger table
PRIOR_ROWS = 10  # that pull a category's share of events towards the table's


class BaselineScores(NamedTuple):
    """Each baseline's scores for a fold's held-out rows, with the cut-off of least training cost for each.

    A score is higher where the event is likelier, and predicts the event from the cut-off up.
    """

    logistic: Floats
    column: Floats
    column_name: str
    logistic_cutoff: float
    column_cutoff: float


def auc_of(scores: np.ndarray, y: Mask, counts: Floats) -> float:
    places = np.unique(scores, return_inverse=True)[1]
    return float(area_under_curve(*(np.bincount(places, counts * own).astype(float) for own in (~y, y))))


def baseline_scores(train: CardQuestion, test: CardQuestion) -> BaselineScores:
    """Both baselines learn from the training rows alone, and from every column that the card may use."""
    class_totals = train.problem.class_totals
    width = sum(len(source.column.categories) + 2 for source in train.sources.values())
    if len(train.y) > (most := MOST_CELLS // width):
        rng = np.random.default_rng(train.options.seed)
        by_class = (np.flatnonzero(train.y == k) for k in (False, True))
        train = train.take(np.concatenate([rng.permutation(own)[: max(most // 2, 1)] for own in by_class]))
    # Each column's training rows and then its held-out rows.
    seen, y, counts = slice(len(train.y)), train.y, train.counts
    costs = counts * (class_totals / np.bincount(y, counts))[y.astype(int)]
    values = {
        name: np.r_[_as_numbers(own), _as_numbers(test.sources[name])] for name, own in train.sources.items()
    }
    features = [f for name, own in train.sources.items() for f in _features(values[name], own, seen)]
    design = np.array(features, dtype=float).T
    coefficients = fit_ridge(design[seen], y.astype(float), counts, np.ones(len(features)))
    rankings = (
        (name, scores)
        for name, own in train.sources.items()
        for scores in _rankings(values[name], own, y, counts)
    )
    areas = ((auc_of(scores[seen], y, counts), name, scores) for name, scores in rankings)
    area, name, scores = max(areas, key=lambda found: abs(found[0] - 0.5))
    both = (design @ coefficients[1:], scores * (1 if area >= 0.5 else -1))
    cutoffs = (_cheapest_cutoff(own[seen], y, costs) for own in both)
    return BaselineScores(both[0][len(y) :], both[1][len(y) :], name, *cutoffs)


def _cheapest_cutoff(scores: Floats, y: Mask, costs: Floats) -> float:
    """The lowest score to select. NaN selects none."""
    distinct, places = np.unique(scores, return_inverse=True)
    negative, positive = (
        np.bincount(places, costs * own, len(distinct) + 1).astype(float) for own in (~y, y)
    )
    return float(np.r_[distinct, np.nan][wrong_at(negative, positive).argmin()])


def _as_numbers(source: Source) -> Floats:
    """Categories become their codes, with 0 for a missing one."""
    return source.values.codes + 1.0 if source.column.categories else source.values


def _features(values: Floats, source: Source, seen: slice) -> Iterator[np.ndarray]:
    """An indicator for each category; or the standardised numbers, and an indicator for their gaps."""
    if source.column.categories:
        yield from (values == code for code in np.unique(values[seen]))
        return
    yield np.isnan(values)
    if len(finite := values[seen][np.isfinite(values[seen])]):
        low, middle, high = np.quantile(finite, [0, 0.5, 1], method="lower")
        filled = np.nan_to_num(values.clip(low, high), nan=middle) / (max(-low, high) or 1)
        yield (filled - filled[seen].mean()) / (filled[seen].std() or 1)


def _rankings(values: Floats, source: Source, y: Mask, counts: Floats) -> Iterator[Floats]:
    """Categories by their share of events; or the numbers, with their gaps at either end or in the middle."""
    if source.column.categories:
        codes = values.astype(np.int64)
        events, rows = (np.bincount(codes[: len(y)], own, codes.max() + 1) for own in (counts * y, counts))
        yield ((events + PRIOR_ROWS * np.average(y, weights=counts)) / (rows + PRIOR_ROWS))[codes]
        return
    gaps = np.isnan(values)
    known = values[: len(y)][~gaps[: len(y)]]
    middle = np.quantile(known, 0.5, method="lower") if len(known) else 0.0
    for fill in (middle, -np.inf, np.inf) if len(known) < len(y) else (middle,):
        yield np.where(gaps, fill, values)
