"""Whether rows can all be right at once, and the direction that gets them right by the widest margin."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from mipdisc.arrays import Floats, Ints
from mipdisc.deadline import Deadline

BATCH = 1_000  # rows that enter the least-squares problem at a time
EXACT = 1e-11  # a combination of unit rows that is shorter than this is 0
SECONDS_PER_STEP = 1e-8  # a generous estimate of a solve's time, for each row times dimension squared
GRACE = 0.3  # the seconds that one solve may run past the deadline


class Separation(NamedTuple):
    """Either a direction or a conflict. Both are None when floating point cannot tell, or time is short."""

    direction: Floats | None
    conflict: Ints | None


def in_time(rows: int, dimension: int, deadline: Deadline | None) -> bool:
    """Whether to begin a solve of this size, which nothing can interrupt."""
    if deadline is None:
        return True
    left = 0.0 if deadline.interrupted else deadline.remaining
    return SECONDS_PER_STEP * rows * dimension**2 <= left + GRACE


def separate(
    rows: Floats,
    hard_rows: Floats | None = None,
    priority: Floats | None = None,
    deadline: Deadline | None = None,
) -> Separation:
    """Find the unit v that maximises the least `rows @ v`, subject to `hard_rows @ v >= 0`.

    That v points at the nearest point of the rows' convex hull, which is a non-negative least-squares
    problem (Lawson and Hanson's least-distance programming). If the hull holds the origin, the rows that
    carry it are a conflict. Rows enter in batches, those of lowest `priority` first.
    """
    hard_rows = np.empty((0, rows.shape[1])) if hard_rows is None else hard_rows
    if len(rows) <= BATCH:
        active = np.arange(len(rows))
    elif priority is None:
        active = np.linspace(0, len(rows) - 1, BATCH).astype(np.int64)
    else:
        active = np.argpartition(priority, BATCH)[:BATCH]
    while in_time(len(active), rows.shape[1], deadline):
        nearest, shares = _nearest_point(rows[active], hard_rows)
        length = np.linalg.norm(nearest)
        if length <= EXACT:
            return Separation(None, active[shares > 0] if shares.any() else None)
        scores = rows @ (nearest / length)
        least = scores[active].min()
        if least <= 0:
            return Separation(None, None)
        closer = np.flatnonzero(scores < least * (1 - 1e-6))
        if not len(closer):
            return Separation(nearest / length, None)
        active = np.concatenate([active, closer[np.argsort(scores[closer])[:BATCH]]])
    return Separation(None, None)


def _nearest_point(rows: Floats, hard_rows: Floats) -> tuple[Floats, Floats]:
    """The point of the hull nearest to the origin, up to a factor, and each row's share in it."""
    spanning = np.vstack([rows, hard_rows])
    is_row = np.arange(len(spanning)) < len(rows)
    target = np.append(np.zeros(rows.shape[1]), 1.0)
    try:
        shares, _ = nnls(
            np.vstack([spanning.T, is_row]), target, maxiter=50 * len(target) + 3 * len(spanning)
        )
    except RuntimeError:  # out of iterations
        return np.zeros(rows.shape[1]), np.zeros(len(rows))
    nearest = shares @ spanning
    if np.linalg.norm(nearest) > EXACT:
        # The sum above cancels badly when the margin is small; the touching rows' equations do not.
        touching = shares > 0
        refined = np.linalg.lstsq(spanning[touching], is_row[touching].astype(float))[0]
        if (rows @ refined).min() > 0.5:
            nearest = refined * (np.linalg.norm(nearest) / np.linalg.norm(refined))
    return nearest, shares[is_row]
