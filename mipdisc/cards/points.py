"""Whole points and a cut-off for one set of conditions, and how good the resulting drafts are."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.cards.cutoff import CutoffRule, Cutoffs, cheapest, class_costs, wrong_at
from mipdisc.cards.ranking import area_under_curve
from mipdisc.cards.sample import CardSample
from mipdisc.cards.smoothing import SmoothedRows

SCALES = 30  # at which a regression's coefficients are rounded


class Draft(NamedTuple):
    """A card before it is worded: candidates by position, their points, and the cut-off."""

    chosen: tuple[int, ...]
    points: tuple[int, ...]
    threshold: int

    def totals(self, sample: CardSample) -> Ints:
        return np.array(self.points, dtype=np.int64) @ sample.met[list(self.chosen)]

    def errors(self, sample: CardSample) -> float:
        return float(sample.costs @ ((self.totals(sample) >= self.threshold) != sample.y))


class Trial(NamedTuple):
    """How a draft does. Its errors are in units of the cost of an average row."""

    draft: Draft
    errors: float
    expected_errors: float  # on the smoothed labels
    auc: float  # on the smoothed labels


def roundings(coefficients: Floats, signs: Ints, most: int) -> Ints:
    """Rows of whole points in about the ratios of the coefficients. None is 0, and each has its sign."""
    directions = np.where(signs, signs, np.where(coefficients < 0, -1, 1))
    sizes = (coefficients * directions).clip(min=0)
    sizes /= max(sizes.max(initial=0), 1e-12)
    rounded = np.outer(np.geomspace(1, 1.5 * most, SCALES), sizes).round().clip(1, most).astype(np.int64)
    return np.unique(in_lowest_terms(rounded), axis=0) * directions


def in_lowest_terms(points: Ints) -> Ints:
    return points // np.gcd.reduce(points, axis=1, keepdims=True)


def trials_of(rows: SmoothedRows, chosen: tuple[int, ...], points: Ints, rule: CutoffRule) -> Iterator[Trial]:
    """A trial for each row of `points` that can keep the limits, at its cheapest cut-off."""
    sample, cutoffs = rows.sample, Cutoffs(rows.sample, chosen, points)
    alarm, miss = class_costs(sample, rule)
    errors = cutoffs.wrong(sample.counts * np.where(sample.y, miss, alarm))
    negative, positive = (cutoffs.weight_at(own, rows.rows) for own in (rows.negative, rows.positive))
    expected, areas = wrong_at(alarm * negative, miss * positive), area_under_curve(negative, positive)
    for card, place in enumerate(cheapest(errors, cutoffs.allowed()).tolist()):
        if place >= 0:
            draft = Draft(chosen, tuple(points[card].tolist()), int(cutoffs.totals[place]))
            yield Trial(draft, errors[card, place], expected[card, place], areas[card])
