"""The rows that no pure plane can take."""

import numpy as np

from mipdisc.arrays import Mask
from mipdisc.deadline import Deadline
from mipdisc.geometry.fragility import conflict_tolerance, fragility
from mipdisc.geometry.frame import build_frame
from mipdisc.problem import Problem
from mipdisc.search.trees.witnesses import try_rows

BATCH_WORK = 5e7  # about the nanoseconds between two looks at the deadline


def enclosed(problem: Problem, among: Mask, deadline: Deadline) -> Mask:
    """Of these rows, those that lie in the convex hull of the other class's.

    A row is left out if that is in doubt, as on a fragile table, or if the time runs out first.
    """
    found = np.zeros(len(problem.X), dtype=bool)
    chosen = np.flatnonzero(among)
    points, positive = problem.X[chosen], problem.y[chosen]
    if positive.all() or not positive.any():
        return found
    frame = build_frame(points, positive, np.ones(len(chosen)), cancel=False)
    if fragility(points[frame.source], frame.whitening):
        return found
    vectors, tolerance = frame.whitening.rows(points, positive), conflict_tolerance(points, frame.whitening)
    for side in (True, False):
        hull, targets = frame.rows[positive[frame.source] != side], np.flatnonzero(positive == side)
        size = 1 + int(BATCH_WORK / (hull.size * hull.shape[1]))
        for batch in np.split(targets, np.arange(size, len(targets), size)):
            if deadline.expired:
                return found
            conflicts = try_rows(hull, vectors[batch], tolerance, np.array([False]))[1]
            found[chosen[batch[list(conflicts)]]] = True
    return found
