"""The points whose label follows from the labels of other points, under every plane.

Write a point as the vector (x, 1), negated if its label is negative. A plane gives a point its label exactly
if the plane's vector has a positive product with the point's. So a plane that gives some points their labels
also gives the right label to any point whose vector is a sum of theirs with positive factors.
"""

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.clock import imported

SAFETY = 1e3  # a factor counts as positive if it is this many times its largest rounding error


class Enclosure:
    """A test in floating point that errs on one side only: near a face of the cone, it says no."""

    def __init__(self, points: Floats, positive: Mask) -> None:
        points = points[:, np.ptp(points, axis=0) > 0]
        centre, spread = points.mean(axis=0), points.std(axis=0)
        vectors = np.column_stack([(points - centre) / spread, np.ones(len(points))])
        self.vectors = vectors * (np.where(positive, 1, -1) / np.linalg.norm(vectors, axis=1))[:, None]
        # A cell stands for a decimal. Centring a column far from 0 magnifies the cell's rounding error.
        magnified = 1 + (np.abs(centre) / spread).max(initial=0.0)
        self.noise = np.finfo(float).eps * magnified * vectors.shape[1]

    def around(self, point: int, known: Ints) -> Mask:
        """The points inside one cone of known points that holds `point`; all false if there is none."""
        inside, size = np.zeros(len(self.vectors), dtype=bool), self.vectors.shape[1]
        if len(known) < size:
            return inside
        try:
            factors = imported("scipy.optimize").nnls(self.vectors[known].T, self.vectors[point])[0]
        except RuntimeError:  # it did not converge
            return inside
        corners = self.vectors[known[factors > 0]]
        if len(corners) != size or (error := SAFETY * self.noise * np.linalg.cond(corners)) >= 1:
            return inside
        factors = np.linalg.solve(corners.T, self.vectors.T)
        return factors.min(axis=0) > error * np.abs(factors).sum(axis=0)
