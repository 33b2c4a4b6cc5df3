"""The covering LP over conflicts: a bound for one plane, and the conflicts that are worth adding as cuts.

A conflict is a set of rows that no plane gets all right. With z_i for how wrong row i is, the LP minimises
the weighted sum of z, subject to z summing to at least 1 over each conflict.
"""

from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.deadline import Deadline
from mipdisc.geometry.conflicts import find_conflicts
from mipdisc.geometry.fragility import fragility
from mipdisc.geometry.frame import build_frame
from mipdisc.heuristics import find_rule
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.search.covering_lp import CoveringLp

ROUNDS = 60
WORK = 4e8  # the limit on conflict LPs x rows x dimensions squared
KEPT_SLACK = 0.3  # a conflict whose constraint has more slack at the end is not returned


class Cover(NamedTuple):
    """Conflicts, as rows of the problem, and the bound for one plane that covering them gives."""

    conflicts: list[Ints]
    bound: float


def root_cover(problem: Problem, deadline: Deadline, guide: Rule | None = None) -> Cover:
    """The cuts that raise the root bound, sought around a good plane; none if they might be false."""
    frame = build_frame(problem.X, problem.y, problem.weights, cancel=False)
    if fragility(problem.X[frame.source], frame.whitening):
        return Cover([], 0.0)
    if guide is None or len(guide.planes) > 1:
        guide = find_rule(problem, deadline.unlogged(), budget=0.02)
    scores = np.zeros(len(frame.rows))
    if guide and guide.planes:
        plane = guide.planes[0]
        towards = 1.0 if plane.label == problem.labels[1] else -1.0
        scores = towards * frame.rows @ frame.whitening.direction(np.array(plane.weights), plane.offset)
    count = 2 * np.count_nonzero(scores <= 0) + frame.rows.shape[1]
    conflicts, bound = cover(frame.rows, frame.weights, np.argsort(scores)[:count], deadline)
    return Cover([frame.source[conflict] for conflict in conflicts], bound)


def cover(rows: Floats, weights: Floats, targets: Ints, deadline: Deadline) -> Cover:
    """Solve the covering LP over z alone, and add the conflicts of the targets that its solution violates."""
    lp, rng = CoveringLp(rows, weights, None), np.random.default_rng(0)
    calls = int(WORK / (rows.size * rows.shape[1])) + 1
    for _ in range(ROUNDS):
        wrong = lp.excused()
        chosen = targets[wrong[targets] < 1 - 1e-6][: calls // 2 + 1]
        calls -= len(chosen)
        found = find_conflicts(rows, chosen, wrong + rng.uniform(0.001, 0.01, len(wrong)))
        if deadline.expired or not lp.add(found) or not lp.solve(deadline) or calls <= 0:
            break
    return Cover(lp.tight(KEPT_SLACK)[0], lp.bound)
