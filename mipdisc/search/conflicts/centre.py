"""A node's point: a direction that keeps the node's fixed rows and gets few free rows wrong.

Branching fixes rows as right or wrong, and the directions that agree form a cone. The point minimises a
potential in that cone: smoothed errors plus a logarithmic barrier. It is a candidate for the incumbent, and
it guides pricing and branching. No bound depends on it.
"""

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.compiled import kernel
from mipdisc.geometry.conflict_lp import UNBOUNDED, ZERO, project, solve_conflict
from mipdisc.search.conflicts.table import Literals, Sides, Table
from mipdisc.search.conflicts.workspace import Node
from mipdisc.search.subkernels import subkernel

SHARPNESS = 6.0  # of the smoothed step that counts a free row as wrong
BARRIER = 0.3  # the weight of the logarithmic barrier on fixed rows


@kernel(_nrt=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def enter_cone(columns: Floats, sides: Sides, point: Floats, scores: Floats, conflict: Literals) -> bool:
    """Move the point inside every fixed row. If the cone is empty, put the proof in `conflict` instead."""
    d, n = columns.shape
    project(columns, point, scores)
    for row in range(n):
        if sides[row] == 0 or sides[row] * scores[row] > ZERO:
            continue
        fixed, count = np.empty(n, np.int64), 0
        for i in range(n):
            fixed[count] = i
            count += sides[i] != 0 and i != row
        cone, costs, target = np.empty((d, count)), np.empty(count), np.empty(d)
        for j in range(d):
            target[j] = sides[row] * columns[j, row]
            for k in range(count):
                cone[j, k] = sides[fixed[k]] * columns[j, fixed[k]]
                costs[k] = 1 + 0.1 * (k * 0.618 % 1)  # unequal, against degeneracy
        members, ray = np.empty(d, np.int64), np.empty(d)
        size = solve_conflict(cone, costs, target, members, ray)
        if size >= 0:
            for k in range(d + 1):
                i = fixed[members[k]] if k < size else row
                conflict[k] = 2 * i + (sides[i] < 0) if k <= size else -1
            return False
        if size == UNBOUNDED:
            _advance(point, 0.01 - 1.1 * sides[row] * scores[row] / _dot(target, ray), ray, point)
            project(columns, point, scores)
    return True


@subkernel
def _dot(left: Floats, right: Floats) -> float:
    product = 0.0
    for i in range(len(left)):
        product += left[i] * right[i]
    return product


@subkernel
def _advance(start: Floats, distance: float, direction: Floats, end: Floats) -> None:
    """Step, and return to the unit sphere."""
    for j in range(len(start)):
        end[j] = start[j] + distance * direction[j]
    length = np.sqrt(_dot(end, end))
    for j in range(len(start)):
        end[j] /= length


@subkernel
def _potential(table: Table, sides: Sides, scores: Floats) -> float:
    """The smoothed errors among the free rows, plus the barrier."""
    errors, barrier, product = 0.0, 0.0, 1.0
    for i in range(len(scores)):
        x = SHARPNESS * scores[i]
        errors += (sides[i] == 0) * table.weights[i] * (0.5 - 0.5 * x / np.sqrt(1 + x * x))
    for i in range(len(scores)):
        product *= max(sides[i] * scores[i], 0.0) + (sides[i] == 0)
        if product < 1e-200:
            barrier, product = barrier - np.log(product), 1.0
    return errors / table.typical + BARRIER * (barrier - np.log(product))


@subkernel
def _factorise(columns: Floats, curvatures: Floats, scratch: Floats, factor: Floats) -> None:
    """The Cholesky factor of the identity plus the rows' outer products, weighted by `curvatures`."""
    for j in range(len(factor)):
        for i in range(len(curvatures)):
            scratch[i] = curvatures[i] * columns[j, i]
        for k in range(j + 1):
            entry = _dot(scratch, columns[k]) + (j == k)
            for m in range(k):
                entry -= factor[j, m] * factor[k, m]
            factor[j, k] = np.sqrt(max(entry, 1.0)) if j == k else entry / factor[k, k]


@subkernel
def _newton_step(table: Table, node: Node, step: Floats) -> None:
    """The step on the sphere, with the curvature taken as positive."""
    slopes, curvatures, factor, d = node.by_row[0], node.by_row[1], node.factor, len(step)
    for i in range(len(slopes)):
        x = SHARPNESS * node.scores[i]
        damping = 1 / (1 + x * x)
        slope = 0.5 * SHARPNESS / table.typical * table.weights[i] * damping * np.sqrt(damping)
        push = 1 / np.copysign(max(abs(node.scores[i]), ZERO), node.scores[i])
        slopes[i] = BARRIER * push if node.sides[i] else slope
        curvatures[i] = BARRIER * push * push if node.sides[i] else 3 * SHARPNESS * abs(slope * x) * damping
    _factorise(table.columns, curvatures, node.by_row[2], factor)
    outward = _dot(slopes, node.scores)
    for j in range(d):
        step[j] = _dot(slopes, table.columns[j]) - outward * node.point[j]
        for k in range(j):
            step[j] -= factor[j, k] * step[k]
        step[j] /= factor[j, j]
    for j in range(d - 1, -1, -1):
        for k in range(j + 1, d):
            step[j] -= factor[k, j] * step[k]
        step[j] /= factor[j, j]


@subkernel
def recentre(table: Table, node: Node, steps: int) -> None:
    """Lower the potential by damped Newton steps."""
    d = len(node.point)
    step, trial, scores = node.by_feature[0][:d], node.by_feature[1][:d], node.by_row[0]
    level = _potential(table, node.sides, node.scores)
    for _ in range(steps):
        _newton_step(table, node, step)
        distance, lower = 2.0, np.inf
        while distance > 0.01 and not lower < level:
            distance /= 2
            _advance(node.point, distance, step, trial)
            project(table.columns, trial, scores)
            lower = _potential(table, node.sides, scores)
        if not lower < level:
            return
        level = lower
        for j in range(d):
            node.point[j] = trial[j]
        for i in range(len(scores)):
            node.scores[i] = scores[i]


@subkernel
def measure_rows(table: Table, node: Node) -> None:
    """Each row's length and depth (see `Node`) in the metric of the last Newton step's Hessian.

    That metric undoes the narrowness of the cone, so that rows can be compared fairly.
    """
    (d, n), factor, turned, lengths = table.columns.shape, node.factor, node.turned, node.lengths
    lengths[:] = 0.0
    reach = 0.0
    for j in range(d):
        for i in range(n):
            turned[j, i] = table.columns[j, i]
        for k in range(j):
            entry = factor[j, k]
            for i in range(n):
                turned[j, i] -= entry * turned[k, i]
        shrink, along = 1 / factor[j, j], 0.0
        for i in range(n):
            turned[j, i] *= shrink
            lengths[i] += turned[j, i] ** 2
        for k in range(j, d):
            along += factor[k, j] * node.point[k]
        reach += along * along
    mean = 0.0
    for i in range(n):
        lengths[i] = np.sqrt(lengths[i])
        node.depths[i] = node.scores[i] / (lengths[i] * np.sqrt(reach))
        mean += lengths[i] / n
    for i in range(n):
        lengths[i] /= mean
