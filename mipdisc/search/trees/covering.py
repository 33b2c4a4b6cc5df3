"""Covering bounds for several planes: the cuts of a tree's model, and a bound for convex regions."""

from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.deadline import Deadline
from mipdisc.geometry.conflicts import find_conflicts
from mipdisc.geometry.fragility import conflict_tolerance, fragility
from mipdisc.geometry.frame import build_frame
from mipdisc.problem import Problem
from mipdisc.search.covering_lp import CoveringLp
from mipdisc.search.trees.witnesses import try_rows

ROUNDS = 30
KEPT_SLACK = 0.1  # a cut with more slack at the end is not returned
WORK = 2e8  # the limit on LPs x rows x dimensions squared, for the conflicts and again for the pairs


class TreeCover(NamedTuple):
    """The cuts, as rows of the problem, and the LP's bound."""

    conflicts: list[Ints]
    cliques: list[Ints]
    bound: float


def tree_cover(problem: Problem, sure: Mask, takeable: Mask, deadline: Deadline) -> TreeCover:
    """The cuts for the rows that are `sure` to reach the last plane, and the `takeable` ones, of one class.

    There are none if they might be false.
    """
    if len(np.unique(problem.y[sure | takeable])) < 2:
        return TreeCover([], [], 0.0)
    frame = build_frame(problem.X, problem.y, problem.weights * (sure | takeable), cancel=False)
    rows, points, positive = frame.rows, problem.X[frame.source], problem.y[frame.source]
    if fragility(points, frame.whitening):
        return TreeCover([], [], 0.0)
    free, calls = np.flatnonzero(takeable[frame.source]), WORK / (rows.size * rows.shape[1])
    hull = rows[~np.isin(positive, positive[free])]
    tolerance = conflict_tolerance(points, frame.whitening)
    apart = _pairs(hull, rows[free], tolerance, calls, deadline)
    lp, rng = CoveringLp(rows, frame.weights, tolerance, free), np.random.default_rng(0)
    fewer = positive == (2 * positive.sum() < len(positive))  # every conflict has a row of this class
    for _ in range(ROUNDS):
        excused = lp.excused()
        targets = np.flatnonzero((excused < 1 - 1e-6) & (fewer | (excused > 0.05)))
        targets = rng.permutation(targets)[: int(calls / 8) + 1]
        calls -= len(targets)
        conflicts = find_conflicts(rows, targets, excused + rng.uniform(0.001, 0.01, len(rows)))
        cliques = _cliques(apart, lp.taken + rng.uniform(0, 0.05, len(free)))
        if deadline.expired or not lp.add(conflicts, cliques) or not lp.solve(deadline) or calls <= 0:
            break
    conflicts, cliques = lp.tight(KEPT_SLACK)
    return TreeCover([frame.source[c] for c in conflicts], [frame.source[free[c]] for c in cliques], lp.bound)


def hull_bound(problem: Problem, inside: tuple[bool, ...], deadline: Deadline) -> float:
    """Errors that no convex region around one of these classes can beat, however many planes it has.

    A region that holds some rows holds their convex hull. So it errs on every conflict that has only one row
    of the outer class, and the covering LP over those conflicts is a bound.
    """
    frame = build_frame(problem.X, problem.y, problem.weights)
    points, positive = problem.X[frame.source], problem.y[frame.source]
    if len(np.unique(positive)) < 2 or fragility(points, frame.whitening):
        return frame.constant
    rows, tolerance, bounds = frame.rows, conflict_tolerance(points, frame.whitening), []
    rng, calls = np.random.default_rng(0), int(WORK / (8 * rows.size * rows.shape[1])) + 1
    for done, side in enumerate(inside):
        lp = CoveringLp(rows, frame.weights, tolerance)
        turn = deadline.share(1 / (len(inside) - done))
        for _ in range(ROUNDS):
            wrong = lp.excused()
            targets = rng.permutation(np.flatnonzero((positive != side) & (wrong < 1 - 1e-6)))[:calls]
            costs = np.where(positive == side, wrong + rng.uniform(0.001, 0.01, len(rows)), np.inf)
            if turn.expired or not lp.add(find_conflicts(rows, targets, costs)) or not lp.solve(turn):
                break
        bounds.append(lp.bound)
    return frame.constant + min(bounds)


def _pairs(hull: Floats, free: Floats, tolerance: float, calls: float, deadline: Deadline) -> Mask:
    """Which two of the free rows no plane has right together with the hull. None, if they are too many."""
    count = len(free) if len(free) ** 2 <= 2 * calls else 0
    apart, never = np.zeros((count, count), dtype=bool), np.array([False])
    for row in range(count):
        if not deadline.expired:
            conflicts = try_rows(np.vstack([hull, free[row]]), free[:row], tolerance, never)[1]
            apart[row, list(conflicts)] = True
    return apart | apart.T


def _cliques(apart: Mask, merits: Floats) -> list[Ints]:
    """A clique around each row, grown greedily."""
    cliques = []
    for row in np.flatnonzero(apart.any(axis=1)):
        members, fitting = [row], apart[row]
        while fitting.any():
            members.append(np.where(fitting, merits, -1.0).argmax())
            fitting = fitting & apart[members[-1]]
        cliques.append(np.sort(members))
    return cliques
