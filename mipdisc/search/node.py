"""One node of the search: a point inside its cone, a packing of conflicts, and a row to branch on."""

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.compiled import kernel
from mipdisc.geometry.conflict_lp import UNBOUNDED, ZERO, project, solve_conflict

WIDTH, BARRIER = 0.1, 0.3


@kernel
def _enter_cone(columns: Floats, sides: Ints, point: Floats, scores: Floats) -> bool:
    """Move the point inside every fixed row. False if the cone is empty."""
    d, n = columns.shape
    members, ray, slacks = np.empty(d, np.int64), np.empty(d), np.empty(n)
    project(columns, point, scores)
    for row in range(n):
        if sides[row] and scores[row] <= ZERO:
            for i in range(n):
                slacks[i] = 1 + 0.1 * (i * 0.618 % 1) if sides[i] and i != row else np.inf
            target = columns[:, row].copy()
            size = solve_conflict(columns, slacks, target, members, ray)
            if size >= 0:
                return False
            if size == UNBOUNDED:
                point += (0.01 - 1.1 * scores[row] / (target * ray).sum()) * ray
                point /= np.sqrt((point * point).sum())
                project(columns, point, scores)
    return True


@kernel(fastmath=True)
def _potential(scores: Floats, sides: Ints, weights: Floats) -> float:
    total = 0.0
    for i in range(len(scores)):
        if not sides[i]:
            total += weights[i] / (1 + np.exp(scores[i] / WIDTH))
        elif scores[i] > 0:
            total -= BARRIER * np.log(scores[i])
        else:
            return 1e300
    return total


@kernel(fastmath=True)
def _newton_step(columns: Floats, sides: Ints, weights: Floats, scores: Floats, point: Floats) -> Floats:
    d, n = columns.shape
    slopes, bends = np.empty(n), np.empty(n)
    for i in range(n):
        if sides[i]:
            slopes[i], bends[i] = BARRIER / scores[i], BARRIER / scores[i] ** 2
        else:
            s = 1 / (1 + np.exp(scores[i] / WIDTH))
            slopes[i] = weights[i] * s * (1 - s) / WIDTH
            bends[i] = slopes[i] * abs(1 - 2 * s) / WIDTH
    system = np.zeros((d, d + 1))
    radial = (slopes * scores).sum()
    for j in range(d):
        system[j, j], system[j, d] = 1.0, -radial * point[j]
        for i in range(n):
            system[j, d] += slopes[i] * columns[j, i]
        for k in range(d):
            total = 0.0
            for i in range(n):
                total += bends[i] * columns[j, i] * columns[k, i]
            system[j, k] += total
    for j in range(d):
        for k in range(d):
            factor = system[k, j] / system[j, j] if k != j else 0.0
            for m in range(d + 1):
                system[k, m] -= factor * system[j, m]
    step = np.empty(d)
    for j in range(d):
        step[j] = system[j, d] / system[j, j]
    return step


@kernel
def _recentre(columns: Floats, sides: Ints, weights: Floats, point: Floats, scores: Floats) -> None:
    level = _potential(scores, sides, weights)
    for _ in range(3):
        step = _newton_step(columns, sides, weights, scores, point)
        for _ in range(8):
            trial = point + step
            trial /= np.sqrt((trial * trial).sum())
            project(columns, trial, scores)
            lower = _potential(scores, sides, weights)
            if lower < level:
                level = lower
                for j in range(len(point)):
                    point[j] = trial[j]
                break
            step *= 0.5
        project(columns, point, scores)


@kernel
def _pack(columns: Floats, sides: Ints, weights: Floats, scores: Floats, room: float, votes: Floats) -> float:
    d, n = columns.shape
    members, ray, slacks = np.empty(d + 1, np.int64), np.empty(d), np.empty(n)
    costs, left, packed = np.empty(n), weights.copy(), 0.0
    for i in range(n):
        cost = 0.001 if sides[i] else 1 / (abs(scores[i]) + 0.02) if scores[i] > ZERO else np.inf
        costs[i] = cost * (1 + 0.1 * (i * 0.618 % 1))
    for row in np.argsort(scores):
        while not sides[row] and scores[row] <= ZERO and left[row] > 0 and packed <= room:
            for i in range(n):
                slacks[i] = costs[i]
            size = solve_conflict(columns, slacks, columns[:, row].copy(), members, ray)
            if size < 0:
                costs[row] = 1 / (abs(scores[row]) + 0.02)
                break
            members[size] = row
            free = [i for i in members[: size + 1] if not sides[i]]
            amount = left[row]
            for i in free:
                amount = min(amount, left[i])
            packed += amount
            for i in free:
                left[i] -= amount
                votes[i] += 1 / len(free)
                if left[i] <= 0:
                    costs[i] = np.inf
            if len(free) == 1:
                sides[row], costs[row] = -1, 0.001
                for j in range(d):
                    columns[j, row] = -columns[j, row]
    return packed


@kernel
def evaluate(
    table: Floats, weights: Floats, sides: Ints, point: Floats, limit: float
) -> tuple[float, float, int, int]:
    """The node's bound, the errors at its point, the row to branch on, and the side to take first."""
    d, n = table.shape
    columns, scores, votes, lost = table.copy(), np.empty(n), np.zeros(n), 0.0
    for i in range(n):
        if sides[i] < 0:
            lost += weights[i]
            for j in range(d):
                columns[j, i] = -columns[j, i]
    if lost > limit or not _enter_cone(columns, sides, point, scores):
        return np.inf, np.inf, -1, 0
    _recentre(columns, sides, weights / weights.mean(), point, scores)
    errors = 0.0
    for i in range(n):
        errors += weights[i] * (sides[i] < 0 or scores[i] <= ZERO)
    bound = lost + _pack(columns, sides, weights, scores, limit - lost, votes)
    chosen, most = -1, -np.inf
    for i in range(n):
        if not sides[i] and (votes[i] > 0 or scores[i] <= ZERO) and votes[i] - 1e-6 * scores[i] > most:
            chosen, most = i, votes[i] - 1e-6 * scores[i]
    return bound, errors, chosen, 1 if scores[chosen] > 0 else -1
