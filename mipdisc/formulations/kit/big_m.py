"""How far on the wrong side of a plane each row can need to be."""

import numpy as np
from scipy.spatial.distance import cdist

from mipdisc.arrays import Floats
from mipdisc.formulations.kit.sample import Sample

METRICS = {1: "cityblock", 2: "euclidean", np.inf: "chebyshev"}
PAIR_BUDGET = 3e7  # past this many differences between the classes, bounding boxes stand in for the rows
LOOSEST_INTEGRALITY = 1e-5  # GLPK's tolerance; the other solvers' are ten times smaller or more


def safe_margin(big_m: float) -> float:
    """The least margin that a row cannot fake through a binary that is nearly, but not quite, 0."""
    return 1.2 * LOOSEST_INTEGRALITY * float(big_m)


def common_m(sample: Sample) -> Floats:
    """Hansen and Karam's equation 4: one M for all rows."""
    return np.full(len(sample.rows), 2 * sample.points.shape[1] * np.abs(sample.points).max())


def m_by_row(sample: Sample) -> Floats:
    """Their equation 5: n times the largest coordinate of the table (for the offset), and of the row."""
    largest = np.abs(sample.points).max(axis=1)
    return sample.points.shape[1] * (largest.max() + largest)


def reach(sample: Sample, norm: float) -> Floats:
    """The largest distance, in the norm 1, 2 or infinity, from each row to the other class.

    With weights of dual norm at most 1, no row lies further than this on the wrong side, once the offset
    is inside the overlap of the classes' scores. Moving it there makes no row wrong.
    """
    positives, negatives = sample.points[sample.positive], sample.points[~sample.positive]
    distances = np.empty(len(sample.rows))
    distances[sample.positive] = farthest(positives, negatives, norm)
    distances[~sample.positive] = farthest(negatives, positives, norm)
    return distances


def farthest(points: Floats, others: Floats, norm: float) -> Floats:
    """For each point, the largest distance to one of the others or, if they are many, to their box."""
    if points.size * len(others) <= PAIR_BUDGET:
        return cdist(points, others, METRICS[norm]).max(axis=1)
    corner = np.maximum(points - others.min(axis=0), others.max(axis=0) - points)
    return np.linalg.norm(corner, ord=norm, axis=1)
