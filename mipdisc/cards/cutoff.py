"""The total from which a card predicts the event: the cheapest one that keeps the limits."""

from enum import Enum, auto

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.cards.sample import CardSample


class CutoffRule(Enum):
    """How a card's cut-off was chosen."""

    LEAST_COST = auto()
    YOUDEN = auto()  # the largest sum of sensitivity and specificity
    GIVEN = auto()


class Cutoffs:
    """Every cut-off of some cards that have the same lines and different points.

    `totals` runs from the least total of any of the cards to one past the greatest. The methods return arrays
    with a row for each card and a column for each of those totals, taken as the cut-off.
    """

    def __init__(self, sample: CardSample, chosen: tuple[int, ...], points: Ints) -> None:
        patterns, self.cells = sample.cells(chosen)
        totals = points @ patterns.T
        self.sample, self.totals = sample, np.arange(totals.min(), totals.max() + 2)
        self._bins = totals - totals.min() + len(self.totals) * np.arange(len(points))[:, None]

    def weight_at(self, weights: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """The weight that has each total. `weights` has an entry for each of these rows of the sample."""
        cards, cells = self._bins.shape
        by_cell = np.tile(np.bincount(self.cells[rows], weights, cells), cards)
        by_total = np.bincount(self._bins.ravel(), by_cell, cards * len(self.totals))
        return by_total.astype(float).reshape(cards, -1)

    def wrong(self, weights: Floats) -> Floats:
        """The weight of the rows that each cut-off gets wrong."""
        y = self.sample.y
        return wrong_at(self.weight_at(weights * ~y), self.weight_at(weights * y))

    def allowed(self) -> np.ndarray:
        """Which cut-offs keep the sample's limits."""
        limits, allowed = self.sample.limits, np.ones((len(self._bins), len(self.totals)), dtype=bool)
        for factors, most in zip(limits.factors, limits.tolerated, strict=True):
            allowed &= self.wrong(factors) <= most
        return allowed


def wrong_at(negative: Floats, positive: Floats) -> Floats:
    """For each total as the cut-off: the positive weight under it, plus the negative weight from it up."""
    return positive.cumsum(axis=-1) - positive + negative[..., ::-1].cumsum(axis=-1)[..., ::-1]


def cheapest(costs: Floats, allowed: np.ndarray) -> Ints:
    """For each card, the place of the allowed cut-off of least cost, or -1 if none is allowed.

    Of equal cut-offs it is the last, which is a total that occurs.
    """
    costs = np.where(allowed, costs, np.inf)
    is_least = costs <= costs.min(axis=1, keepdims=True) * (1 + 1e-12)
    return np.where(allowed.any(axis=1), costs.shape[1] - 1 - is_least[:, ::-1].argmax(axis=1), -1)


def class_costs(sample: CardSample, rule: CutoffRule) -> Floats:
    """The cost of one wrong row of each class, scaled so that the average row costs 1."""
    rows, costs = (np.bincount(sample.y, own) for own in (sample.counts, sample.costs))
    shares = np.full(2, 0.5) if rule is CutoffRule.YOUDEN else costs / costs.sum()
    return shares * rows.sum() / rows
