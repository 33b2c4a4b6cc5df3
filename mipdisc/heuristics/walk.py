"""The vertex walk: simulated annealing over the planes that pass through as many rows as a plane can."""

import math
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.heuristics import pivots
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.task import Candidate, Task

LEG = 1_000  # steps between two fresh tableaux, which also bounds the drift of rounding
LEG_CELLS = 2e8  # the most table cells that a leg reads, so that the deadline is polled
TRUST = 0.6


class Schedule(NamedTuple):
    steps: int
    hot: float  # the first and the last temperature, in the rows' weights
    cold: float
    span: int = 24  # the crossings that a step chooses among
    window: int = 2_000  # the most rows that a leg looks at


def anneal(task: Task, start: Candidate, schedule: Schedule, effort: Effort) -> Candidate:
    """The best plane seen on one walk from `start`, which may be `start` itself."""
    if task.dimension == 1:
        opposite = task.judge(-start.point)
        return opposite if opposite.beats(start) else start
    best, point, penalty = start, start.point, 2.0
    cells = min(task.size, schedule.window) * task.dimension
    leg = int(min(max(LEG, 30 * task.dimension), LEG_CELLS / cells))
    cooling = math.log(schedule.cold / schedule.hot) / schedule.steps
    for first in range(0, schedule.steps, leg):
        if effort.expired or best.rank == (0, task.settled.sum()):
            break
        temperatures = schedule.hot * np.exp(cooling * np.arange(first, min(first + leg, schedule.steps)))
        point = task.placed(point)
        window, distance = task.near(point, schedule.window)
        reach = min(2 * math.sqrt(point @ point), TRUST * math.sqrt(task.dimension) * max(distance, 1e3))
        dice = effort.rng.random((len(temperatures), 2))
        move, best_move, penalty = pivots.walk(
            *_tableau(window, point), reach, schedule.span, temperatures, dice, penalty
        )
        found, point = task.judge(point + best_move), point + move
        if not best.beats(found):
            best = found
    return best


def _tableau(task: Task, point: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats, Floats]:
    """The arrays of `pivots.walk`. Walls are rows of a third group, with a threshold of 1."""
    rows = np.concatenate([task.rows, task.walls])
    slack = rows @ point
    slack[: task.size] -= task.thresholds
    slack[task.size :] -= 1.0
    costs = np.zeros((len(rows), 3))
    costs[: task.size, 1] = task.weights * task.positive
    costs[: task.size, 0] = task.weights - costs[: task.size, 1]
    costs[task.size :, 2] = 1.0
    loss = (slack < 0) @ costs
    loss[:2] += task.settled
    caps = task.caps + 1e-13 * task.weights.sum()  # the kernel's running sums drift
    return rows, np.ascontiguousarray(rows.T), slack, costs, loss, caps, _perpendicular(point)


def _perpendicular(point: Floats) -> Floats:
    """An orthonormal basis, by rows, of the directions perpendicular to `point` (Householder)."""
    mirror = point / math.sqrt(point @ point)
    mirror[0] += math.copysign(1.0, mirror[0])
    return np.eye(len(point))[1:] - np.outer(mirror[1:], mirror / abs(mirror[0]))
