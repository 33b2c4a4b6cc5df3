"""A plane without the terms that it does not need to keep its rows on their sides."""

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.deadline import Deadline
from mipdisc.geometry.separation import separate
from mipdisc.rule.base import above

NEAR_ROWS = 8  # for each feature; the rows nearest to the plane mostly suffice to show that a term is needed
LATE_CELLS = 5_000_000  # that the remaining attempts may still read once the time is up


def without_idle_terms(
    points: Floats, sides: Mask, weights: Floats, offset: float, deadline: Deadline | None = None
) -> tuple[Floats, float]:
    """Drop one term after another, the weakest first, as long as some plane on the others parts the sides.

    No single term can then be dropped, although a plane on other features may have fewer terms. The given
    plane must have the rows of `sides` above it, and the other rows below.
    """
    if sides.all() or not sides.any():
        return weights, offset
    features = np.flatnonzero((weights != 0) & (np.ptp(points, axis=0) > 0))
    centre = np.median(points[:, features], axis=0)
    spread = np.abs(points[:, features] - centre).mean(axis=0)
    signed = np.column_stack([(points[:, features] - centre) / spread, np.ones(len(points))])
    signed *= (np.where(sides, 1.0, -1.0) / np.linalg.norm(signed, axis=1))[:, None]
    used, untried = np.ones(len(features) + 1, dtype=bool), set(range(len(features)))
    while untried and used.sum() > 2:
        weakest = min(untried, key=lambda j: abs(weights[features[j]]) * spread[j])
        untried.remove(weakest)
        fewer, distances = used & (np.arange(len(used)) != weakest), np.abs(points @ weights - offset)
        near = np.argsort(distances)[: NEAR_ROWS * int(used.sum())]
        direction = separate(signed[near][:, fewer], deadline=deadline).direction
        if direction is not None and len(near) < len(points):
            direction = separate(signed[:, fewer], priority=distances, deadline=deadline).direction
        if direction is not None:
            shorter = np.zeros(len(weights))
            shorter[features[fewer[:-1]]] = direction[:-1] / spread[fewer[:-1]]
            moved = float(shorter[features] @ centre - direction[-1])
            if np.array_equal(above(shorter, moved, points), sides):
                used, weights, offset = fewer, shorter, moved
        if deadline and deadline.expired and len(untried) * points.size > LATE_CELLS:
            break
    return weights, offset
