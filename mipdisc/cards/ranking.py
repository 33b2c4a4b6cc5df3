"""A local search for the lines and whole points that rank the rows best, by the area under the ROC curve.

The log loss is a good guide to the lines, but it does not see that a card of few totals leaves many rows
tied. This search does, and it finds, for example, several even steps on one strong column.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.cards.options import CardOptions
from mipdisc.cards.smoothing import SmoothedRows
from mipdisc.deadline import Deadline

POINT_PRICE = 0.0002  # in AUC, for each point on the card: small points are easier to add up
MOST_SIZES = 10  # of points, that are tried for a line
MOST_ROUNDS = 6


class Scoring(NamedTuple):
    """Candidates by position, and their points."""

    chosen: tuple[int, ...]
    points: tuple[int, ...]


def area_under_curve(negative: Floats, positive: Floats) -> Floats:
    """The AUC, from each class's weight at each score. The scores rise along the last axis."""
    pairs = negative.sum(axis=-1) * positive.sum(axis=-1)
    return (positive * (negative.cumsum(axis=-1) - negative / 2)).sum(axis=-1) / pairs


def improvements(
    rows: SmoothedRows, start: Scoring, options: CardOptions, deadline: Deadline
) -> Iterator[Scoring]:
    """Replace one line at a time by the best line and points beside the others, while that gains anything."""
    current, best, stalls = start, -np.inf, 0
    size, kept = len(start.chosen), len(options.kept)
    for turn in range(MOST_ROUNDS * size):
        place = turn % size
        if deadline.expired or stalls >= size:
            return
        others = Scoring(*(own[:place] + own[place + 1 :] for own in current))
        allowed = rows.allowed(others.chosen, options.force) & (place >= kept)
        allowed[current.chosen[place]] = True
        value, candidate, points = _best_line(rows, others, allowed, options.max_points)
        stalls = 0 if value > best + 1e-9 else stalls + 1
        if not stalls:
            best = value
            current = Scoring(
                *(
                    (*own[:place], new, *own[place:])
                    for own, new in zip(others, (candidate, points), strict=True)
                )
            )
            yield current


def staircase(rows: SmoothedRows, size: int, options: CardOptions) -> Scoring:
    """A start for `improvements` that puts as many lines as it can on the strongest column."""
    card = Scoring((), ())
    while len(card.chosen) < size and (allowed := rows.allowed(card.chosen, options.force)).any():
        if card.chosen and (same := allowed & (rows.columns == rows.columns[card.chosen[0]])).any():
            allowed = same
        _, candidate, points = _best_line(rows, card, allowed, 1)
        card = Scoring((*card.chosen, candidate), (*card.points, points))
    return card


def _best_line(rows: SmoothedRows, card: Scoring, allowed: Mask, max_points: int) -> tuple[float, int, int]:
    """The best line to add to the card: the AUC that it gives less the price of the points, and the line."""
    patterns, cells = rows.sample.cells(card.chosen, rows.rows)
    totals, levels = np.unique(patterns @ np.array(card.points, dtype=np.int64), return_inverse=True)
    candidates = np.flatnonzero(allowed)
    failing, meeting = rows.split(levels[cells], len(totals), candidates)
    sizes = np.unique(np.linspace(1, max_points, MOST_SIZES).round().astype(np.int64))
    choices = np.r_[sizes, -sizes]

    def pairs_in_order(positive: Floats, negative: Floats, lead: int) -> Floats:
        """The pairs in which the positive row, with `lead` more points, outranks the negative one."""
        under = np.c_[np.zeros(len(negative)), negative.cumsum(axis=1)]
        low, high = (np.searchsorted(totals, totals + lead, side) for side in ("left", "right"))
        return (positive * (under[:, low] + under[:, high])).sum(axis=1) / 2  # a tie counts as half

    same_side = sum(pairs_in_order(side[:, 1], side[:, 0], 0) for side in (failing, meeting))
    across = [
        pairs_in_order(meeting[:, 1], failing[:, 0], points)
        + pairs_in_order(failing[:, 1], meeting[:, 0], -points)
        for points in choices
    ]
    areas = (same_side + np.array(across)) / (rows.negative.sum() * rows.positive.sum())
    values = areas - POINT_PRICE * (np.abs(choices)[:, None] + sum(map(abs, card.points)))
    values[choices[:, None] * rows.signs[candidates] < 0] = -np.inf
    choice, place = np.unravel_index(values.argmax(), values.shape)
    return float(values[choice, place]), int(candidates[place]), int(choices[choice])
