"""Caps that hold on new rows, at a stated confidence.

A cap that holds on the training rows often fails on new ones, because the card was fitted to those very
rows. So half of each capped class is set aside before the card is made, and is used only to choose the
cut-off. A cut-off passes if its errors on those rows would be unlikely under an error rate above the cap.
The rate only grows as the cut-off moves one way, so all cut-offs can be tested at the full confidence. This
is the umbrella algorithm of Tong, Feng and Li (2018).
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import betaincc

from mipdisc.arrays import Floats
from mipdisc.cards.cutoff import CutoffRule, Cutoffs, cheapest, class_costs
from mipdisc.cards.points import Draft
from mipdisc.cards.question import CardQuestion
from mipdisc.cards.sample import CardSample
from mipdisc.errors import InputError

# The card is made for this share of the errors that pass, so that it has a cut-off that is likely to pass.
AIM = 0.5


class TooFewRowsError(InputError):
    """A class is too small to show that its cap holds, even if the card gets all of it right."""


class SetAside(NamedTuple):
    """The question that the card is made from, and the counts of the rows that only choose its cut-off."""

    learning: CardQuestion
    counts: Floats  # for each row of the whole question


def set_aside(question: CardQuestion) -> SetAside:
    """Split each capped class in half. With kept points nothing is fitted, so all rows are set aside."""
    rng, aside, caps = np.random.default_rng(question.options.seed), np.zeros(len(question.y)), []
    is_fitted, weights = not question.options.keep_points, question.sample_weight.copy()
    for label, cap, rows in zip(question.labels, question.caps, (~question.y, question.y), strict=True):
        if cap >= 1:
            caps.append(cap)
            continue
        units = weights[rows].astype(np.int64) if question.has_whole_counts else np.ones(rows.sum(), np.int64)
        drawn = rng.multivariate_hypergeometric(units, (units.sum() + 1) // 2) if is_fitted else units
        aside[rows] = drawn if question.has_whole_counts else drawn * question.counts[rows]
        passing = most_errors(aside[rows].sum(), cap, _doubt(question))
        if passing < 0 or units.sum() < 2:
            raise TooFewRowsError(_too_few(question, label, cap, question.counts[rows].sum()))
        caps.append(AIM * passing / aside[rows].sum())
        if is_fitted:  # the other half counts double, so that the classes keep their proportion
            weights[rows] = 2 * (units - drawn if question.has_whole_counts else (1 - drawn) * weights[rows])
    rest = np.flatnonzero(weights)
    is_two_sided = max(question.caps) < 1  # two tighter caps could leave no card, where the real ones do
    learning = replace(
        question.take(rest, weights[rest]), caps=question.caps if is_two_sided else tuple(caps)
    )
    return SetAside(learning, aside)


def most_errors(rows: float, cap: float, doubt: float) -> int:
    """The largest k for which k or fewer errors have a chance of at most `doubt` at the rate `cap`, or -1."""
    low, high = -1, math.floor(rows * cap)
    while low < high:
        errors = (low + high + 1) // 2
        is_unlikely = betaincc(errors + 1, rows - errors, cap) <= doubt  # the binomial distribution function
        low, high = (errors, high) if is_unlikely else (low, errors - 1)
    return low


def with_safe_cutoff(
    draft: Draft, whole: CardSample, question: CardQuestion, aside: Floats, rule: CutoffRule
) -> Draft | None:
    """The draft at its cheapest cut-off that passes the test and keeps the limits on all training rows."""
    cutoffs = Cutoffs(whole, draft.chosen, np.array([draft.points], dtype=np.int64))
    allowed, merged = cutoffs.allowed(), np.bincount(whole.merged_row, aside).astype(float)
    for cap, rows in zip(question.caps, (~whole.y, whole.y), strict=True):
        if cap < 1:
            allowed &= (
                cutoffs.wrong(merged * rows) <= most_errors(merged[rows].sum(), cap, _doubt(question)) + 1e-9
            )
    costs = whole.counts * class_costs(whole, rule)[whole.y.astype(int)]
    (place,) = cheapest(cutoffs.wrong(costs), allowed)
    return draft._replace(threshold=int(cutoffs.totals[place])) if place >= 0 else None


def _doubt(question: CardQuestion) -> float:
    """The chance of failing that each cap is allowed. Two caps share it, so that both hold at once."""
    return (1 - (question.options.confidence or 0)) / sum(cap < 1 for cap in question.caps)


def _too_few(question: CardQuestion, label: object, cap: float, rows: float) -> str:
    if cap <= 0:
        return (
            f"no number of rows can show that a card never gets class {label!r} wrong: raise its cap above 0"
        )
    needed = math.ceil(math.log(_doubt(question)) / math.log1p(-cap))
    needed = needed if question.options.keep_points else max(2, 2 * needed - 1)
    return (
        f"class {label!r} has {rows:,.0f} rows, and a cap of {100 * cap:g}% at this confidence needs at "
        f"least {needed:,}: raise the cap, or lower the confidence"
    )
