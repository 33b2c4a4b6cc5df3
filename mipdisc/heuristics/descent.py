"""Starting planes, from Newton's method on smooth stand-ins for the count of errors."""

import math
from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dposv

from mipdisc.arrays import Floats
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.task import NO_CAPS, Candidate, Task, best_of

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


def peeled(task: Task, weights: Floats, effort: Effort) -> Floats:
    """Chinneck's peeling on the logistic loss: fit, drop the rows that are most wrong, and fit again."""
    weights, point = weights.copy(), logistic(task, weights, effort)
    while not effort.expired:
        violations = -(task.rows @ point) * (weights > 0)
        wrong = np.count_nonzero(violations > 0)
        if not wrong:
            break
        weights[np.argsort(-violations)[: 1 + wrong // 5]] = 0.0
        if not weights.any():
            break
        point = logistic(task, weights, effort, point, steps=2)
    return point


def sharpened(task: Task, direction: Floats, blurred: float, effort: Effort) -> Candidate:
    """Descend on ever less smoothed errors, from where the `blurred` nearest rows are partly wrong."""
    best = task.judge(_within_caps(task, direction))
    point, blurred = best.point, min(blurred, task.size / 3)
    while blurred > 1.5 * task.dimension and not effort.expired:
        point = smoothed(task, point, blurred, effort)
        best = best_of(best, task.judge(point))
        blurred /= 1 + 1.5 * min(1.0, 8 / task.dimension) ** 0.5
    return best


def smoothed(task: Task, point: Floats, blurred: float, effort: Effort) -> Floats:
    """Descend on a sigmoid of the scores as wide as the `blurred` nearest rows. Far rows take no part."""
    window = task.near(point, int(3 * blurred))[0]
    width = np.partition(np.abs(window.rows @ point), int(blurred))[int(blurred)]
    scaled, steps = point / max(width, 1.0), min(12, 3 + task.dimension // 6)
    point = _newton(window, _priced(window, scaled), _step_loss, scaled, steps, effort, pinned=True)
    return _within_caps(task, point)


def _within_caps(task: Task, direction: Floats) -> Floats:
    point = task.placed(direction)
    return point if task.caps == NO_CAPS else task.placed(task.shifted(point))


def _priced(task: Task, point: Floats) -> Floats:
    """The weights, with the caps' Lagrange multiplier: the one at which the present offset is the best."""
    if task.caps == NO_CAPS:
        return task.weights
    pulls = task.weights * _step_loss(task.rows @ point)[1] * np.abs(task.rows @ task.lift)
    by_class = np.bincount(task.positive, pulls, minlength=2) + 1e-3 * pulls.sum() + 1e-300
    return task.weights * np.where(task.positive, by_class[0], by_class[1]) / by_class.sum()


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
