"""A local search for the lines and points that make few errors under limits on a disparity.

The lines that rank the rows best often have no useful cut-off that keeps such a limit. This search may pass
a limit at a price, and it raises that price until the card keeps the limits.
"""

from collections.abc import Iterator

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.cards.options import CardOptions
from mipdisc.cards.ranking import MOST_ROUNDS, MOST_SIZES, Scoring
from mipdisc.cards.smoothing import SmoothedRows
from mipdisc.deadline import Deadline

PRICES = (1.0, 2.0, 5.0, 1e6)  # in errors, of passing a limit by one row
MOST_CELLS = 2**22  # of the candidates' rows that are turned into numbers at a time


def within_limits(
    rows: SmoothedRows, start: Scoring, options: CardOptions, deadline: Deadline
) -> Iterator[Scoring]:
    """Replace one line at a time by the best line and points beside the others. Yields each better card."""
    sample, limits = rows.sample, rows.sample.limits
    scales = (limits.factors != 0) @ sample.costs / np.maximum(np.abs(limits.factors).sum(axis=1), 1e-300)
    lines = np.vstack([sample.costs, scales[:, None] * limits.factors]).T
    # With no row selected the positive rows are wrong. Selecting a row makes it wrong or right.
    unselected = sample.y @ lines - np.append(0.0, scales * limits.tolerated)
    changes = np.where(sample.y[:, None], -lines, lines)
    current, size = start, len(start.chosen)
    for price in PRICES:
        least, stalls = np.inf, 0
        for turn in range(MOST_ROUNDS * size):
            if deadline.expired or stalls >= size:
                break
            place = size - 1 - turn % size
            others = Scoring(*(own[:place] + own[place + 1 :] for own in current))
            allowed = rows.allowed(others.chosen, options.force) & (place >= len(options.kept))
            allowed[current.chosen[place]] = True
            energy, *line = _best_line(rows, others, allowed, options.max_points, unselected, changes, price)
            stalls = 0 if energy < least * (1 - 1e-9) else stalls + 1
            if not stalls:
                least = energy
                current = Scoring(
                    *((*own[:place], new, *own[place:]) for own, new in zip(others, line, strict=True))
                )
                yield current


def _best_line(
    rows: SmoothedRows,
    card: Scoring,
    allowed: Mask,
    max_points: int,
    unselected: Floats,
    changes: Floats,
    price: float,
) -> tuple[float, int, int]:
    """The least errors plus prices that one more line can give the card, and that line."""
    sample, candidates = rows.sample, np.flatnonzero(allowed)
    patterns, cells = sample.cells(card.chosen)
    totals, levels = np.unique(patterns @ np.array(card.points, dtype=np.int64), return_inverse=True)
    # The effect of selecting the rows from each total up: all of them, or those that meet a candidate.
    everyone = np.zeros((len(totals) + 1, changes.shape[1]))
    meeting = np.zeros((len(candidates), *everyone.shape))
    for level in range(len(totals)):
        at = np.flatnonzero(levels[cells] == level)
        everyone[: level + 1] += changes[at].sum(axis=0)
        for part in np.array_split(at, 1 + len(at) * len(sample.met) // MOST_CELLS):
            meeting[:, : level + 1] += (sample.met.take(part, axis=1)[candidates] @ changes[part])[:, None]
    sizes = np.unique(np.linspace(1, max_points, MOST_SIZES).round().astype(np.int64))
    best = np.inf, 0, 0
    for points in np.c_[sizes, -sizes].ravel().tolist():
        cutoffs = np.union1d(totals, totals + points)
        failed, met = np.searchsorted(totals, cutoffs), np.searchsorted(totals, cutoffs - points)
        sums = unselected + everyone[failed] - meeting[:, failed] + meeting[:, met]
        energies = (sums[..., 0] + price * sums[..., 1:].clip(min=0).sum(axis=2)).min(axis=1)
        energies[points * rows.signs[candidates] < 0] = np.inf
        if energies.min() < best[0] * (1 - 1e-9):
            best = float(energies.min()), int(candidates[energies.argmin()]), points
    return best
