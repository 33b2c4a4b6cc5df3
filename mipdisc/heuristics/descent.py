"""Starting planes, from Newton's method on smooth stand-ins for the count of errors."""

import math
from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dposv

from mipdisc.arrays import Floats
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.task import Task

RIDGE = 1e-7
WALL_STIFFNESS = 10.0

# Of each row's score: the loss, its slope downhill, and a curvature that is not negative.
Loss = Callable[[Floats], tuple[Floats, Floats, Floats]]


def logistic(
    task: Task, weights: Floats, effort: Effort, start: Floats | None = None, steps: int = 8
) -> Floats:
    """The logistic fit."""
    start = np.zeros(task.dimension) if start is None else start
    return _newton(task, weights, _logistic_loss, start, steps, effort, pinned=False)


def smoothed(
    task: Task, weights: Floats, direction: Floats, width: float, effort: Effort, steps: int = 4
) -> Floats:
    """A unit direction downhill on the errors, where a row within `width` of the plane is partly wrong."""
    start = direction / (width * math.sqrt(direction @ direction))
    point = _newton(task, weights, _step_loss, start, steps, effort, pinned=True)
    return point / math.sqrt(point @ point)


def peeled(task: Task, weights: Floats, effort: Effort) -> Floats:
    """Chinneck's peeling on the logistic loss: fit, drop the most costly wrong rows, and fit again."""
    weights, point = weights.copy(), logistic(task, weights, effort)
    while not effort.expired:
        violations = -(task.rows @ point) * (weights > 0)
        wrong = np.count_nonzero(violations > 0)
        if not wrong:
            break
        weights[np.argsort(-violations / task.weights)[: 1 + wrong // 6]] = 0.0
        point = logistic(task, weights, effort, point, steps=3)
    return point


def _logistic_loss(scores: Floats) -> tuple[Floats, Floats, Floats]:
    wrong = 0.5 - 0.5 * np.tanh(0.5 * scores)
    loss = np.maximum(-scores, 0.0) - np.log(np.maximum(wrong, 1 - wrong))
    return loss, wrong, wrong * (1 - wrong)


def _step_loss(scores: Floats) -> tuple[Floats, Floats, Floats]:
    side = np.tanh(scores)
    slope = 0.5 - 0.5 * side * side
    return 0.5 - 0.5 * side, slope, 0.5 * slope * np.abs(side)


def _newton(
    task: Task, weights: Floats, loss: Loss, point: Floats, steps: int, effort: Effort, *, pinned: bool
) -> Floats:
    """Damped Newton steps; `pinned` keeps the point's length. Walls are stiff springs."""
    rows, walls, shares = task.rows, task.walls, weights / weights.sum()
    ridge = RIDGE * np.eye(task.dimension)

    def measure(at: Floats) -> tuple[float, Floats, Floats, Floats]:
        values, slopes, curvatures = loss(rows @ at)
        past = np.maximum(0.0, -(walls @ at))
        value = shares @ values + 0.5 * (WALL_STIFFNESS * (past @ past) + RIDGE * (at @ at))
        return value, slopes, curvatures, past

    value, slopes, curvatures, past = measure(point)
    for _ in range(steps):
        if effort.expired:
            break
        downhill = (shares * slopes) @ rows + WALL_STIFFNESS * past @ walls - RIDGE * point
        bent = rows * np.sqrt(shares * curvatures)[:, None]
        hessian = bent.T @ bent + WALL_STIFFNESS * walls[past > 0].T @ walls[past > 0] + ridge
        if pinned:
            along = point / math.sqrt(point @ point)
            downhill -= along * (along @ downhill)
            hessian += np.outer(along, along) * 1e3 * hessian.trace()
        step = dposv(hessian, downhill)[1]
        for fraction in (1.0, 0.3, 0.1, 0.02):
            trial = point + fraction * step
            if pinned:
                trial *= math.sqrt((point @ point) / (trial @ trial))
            measured = measure(trial)
            if measured[0] < value:
                break
        else:
            break
        gain, point = value - measured[0], trial
        value, slopes, curvatures, past = measured
        if gain < (1e-5 if pinned else 1e-3) * value:
            break
    return point
