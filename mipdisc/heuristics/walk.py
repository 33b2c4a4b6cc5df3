"""The vertex walk: simulated annealing over the planes that pass through as many rows as a plane can.

A step is a simplex pivot, made by the kernel in `pivots.py`. This module runs the steps in batches. A batch
looks only at a window, the rows nearest to the plane, since a few pivots cannot reach the others. Each batch
builds its tableau anew, which also clears the rounding errors of earlier pivots.
"""

import math

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.heuristics import pivots
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.subproblem import Candidate, Subproblem

BATCH_STEPS = 1_000  # the steps in a batch, unless the table is wide
BATCH_CELLS = 2e8  # the most table cells that a batch reads, so that the deadline is polled
TRUST_RADIUS = 0.6  # how far a batch may move, as a share of the distance to rows outside its window


def anneal(
    subproblem: Subproblem, start: Candidate, steps: int, effort: Effort, *, heat: float, unit: float
) -> Candidate:
    """The best plane seen on one walk from `start`, which may be `start` itself.

    The temperature falls from `heat` rows of weight `unit` to a fraction of one. The hotter the walk, the
    more crossings a step chooses among, and the more of the rows near the plane a batch looks at.
    """
    best, point, penalty, done = start, start.point, 2.0, 0
    cooling = math.log(min(heat / 3, 0.5) / heat) / steps
    while done < steps and best.rank > (0, subproblem.settled.sum()) and not effort.expired:
        span = int(np.clip(32 * (heat * math.exp(cooling * done)) ** 1.2, 16, 400))
        point = subproblem.placed(point)
        window, distance = subproblem.near(point, max(800, 20 * span, 20 * subproblem.dimension))
        batch = min(
            steps - done, max(BATCH_STEPS, 30 * subproblem.dimension), 1 + int(BATCH_CELLS / window.rows.size)
        )
        temperatures = unit * heat * np.exp(cooling * np.arange(done, done + batch))
        reach = min(
            2 * math.sqrt(point @ point), TRUST_RADIUS * math.sqrt(subproblem.dimension) * max(distance, 1e3)
        )
        move, best_move, penalty = pivots.walk(
            *_tableau(window, point), reach, span, temperatures, effort.rng.random((batch, 2)), penalty
        )
        found, point, done = subproblem.judge(point + best_move), point + move, done + batch
        if not best.beats(found):
            best = found
    return best


def _tableau(
    subproblem: Subproblem, point: Floats
) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats, Floats]:
    """The arrays of `pivots.walk`. Hard rows are rows of a third group, with a threshold of 1."""
    rows = np.concatenate([subproblem.rows, subproblem.hard_rows])
    slack = rows @ point
    slack[: subproblem.size] -= subproblem.thresholds
    slack[subproblem.size :] -= 1.0
    costs = np.zeros((len(rows), 3))
    costs[: subproblem.size, 1] = subproblem.weights * subproblem.positive
    costs[: subproblem.size, 0] = subproblem.weights - costs[: subproblem.size, 1]
    costs[subproblem.size :, 2] = 1.0
    loss = (slack < 0) @ costs
    loss[:2] += subproblem.settled
    caps = np.array(subproblem.caps) + 1e-13 * subproblem.weights.sum()  # the kernel's running sums drift
    return rows, np.ascontiguousarray(rows.T), slack, costs, loss, caps, perpendicular(point)


def perpendicular(point: Floats) -> Floats:
    """An orthonormal basis, by rows, of the directions perpendicular to `point` (Householder)."""
    mirror = point / math.sqrt(point @ point)
    mirror[0] += math.copysign(1.0, mirror[0])
    return np.eye(len(point))[1:] - np.outer(mirror[1:], mirror / abs(mirror[0]))
