"""A plane without the terms that it does not need to keep its rows on their sides."""

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.deadline import Deadline
from mipdisc.geometry.separation import separate
from mipdisc.rule.base import above

NEAR_ROWS = 3  # for each term: how many rows join the working set at a time
LATE_CELLS = 20_000  # on more, no term is dropped once the time is up


def without_idle_terms(
    points: Floats, sides: Mask, weights: Floats, offset: float, deadline: Deadline | None = None
) -> tuple[Floats, float]:
    """Drop one term after another, the weakest first, as long as some plane on the others parts the sides.

    No single term can then be dropped, although a plane on other features may have fewer terms. The given
    plane must have the rows of `sides` above it, and the other rows below.
    """

    def is_late() -> bool:
        return deadline is not None and deadline.expired and points.size > LATE_CELLS

    if np.count_nonzero(weights) <= 1 or sides.all() or not sides.any() or is_late():
        return weights, offset
    features = np.flatnonzero((weights != 0) & (np.ptp(points, axis=0) > 0))
    centre = np.median(points[:, features], axis=0)
    spread = np.abs(points[:, features] - centre).mean(axis=0)
    signed = np.column_stack([(points[:, features] - centre) / spread, np.ones(len(points))])
    signed *= (np.where(sides, 1.0, -1.0) / np.linalg.norm(signed, axis=1))[:, None]
    working = np.zeros(len(points), dtype=bool)
    working[np.argsort(np.abs(points @ weights - offset))[: NEAR_ROWS * signed.shape[1]]] = True
    used, untried = np.ones(len(features) + 1, dtype=bool), list(range(len(features)))
    while untried and used.sum() > 2 and not is_late():
        untried.remove(weakest := min(untried, key=lambda j: abs(weights[features[j]]) * spread[j]))
        fewer = used & (np.arange(len(used)) != weakest)
        if (direction := _separating(signed, fewer, working, deadline)) is not None:
            shorter = np.zeros(len(weights))
            shorter[features] = direction[:-1] / spread
            moved = float(shorter[features] @ centre - direction[-1])
            if np.array_equal(above(shorter, moved, points), sides):
                used, weights, offset = fewer, shorter, moved
    return weights, offset


def _separating(signed: Floats, used: Mask, working: Mask, deadline: Deadline | None) -> Floats | None:
    """A direction on the used coordinates that gets every row right, or None if none is found.

    It solves for the `working` rows, and adds the rows that it gets wrong to that mask. The few rows that
    show one term to be needed mostly show it for the next term too.
    """
    direction = np.zeros(len(used))
    while (found := separate(signed[working][:, used], deadline=deadline).direction) is not None:
        direction[used] = found
        scores = signed @ direction
        wrong = np.flatnonzero((scores <= 0) & ~working)
        if not len(wrong):
            return direction
        working[wrong[np.argsort(scores[wrong])[: NEAR_ROWS * len(found)]]] = True
    return None
