"""The unit vectors of the conflict search under general linear constraints on the plane.

Equations confine the directions to a subspace, and inequalities become hard rows. Most constraints never get
here, because `geometry/substitution.py` removes them first. Those that do come tie the offset, depend on each
other, or come with a feature limit.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.deadline import Deadline
from mipdisc.geometry.cone import Subspace, subspace
from mipdisc.geometry.decimals import decimal
from mipdisc.geometry.fragility import conflict_tolerance, fragility
from mipdisc.geometry.frame import Whitening, whiten
from mipdisc.geometry.rows import Rows
from mipdisc.geometry.substitution import exact_products, with_interior, with_signs

ON_EVERY_PLANE = 1e-12  # a unit row that is this short within the subspace may lie on every allowed plane
TOO_FINE = "the constraints on the plane involve columns or factors that floating point cannot tell apart"


class UnitRows(NamedTuple):
    """Rows as unit vectors, such that a direction v gets a row right when `vector @ v > 0`.

    Attributes:
        span: Its columns turn v into a direction of `whitening`. None if the two are the same.
        solutions: The exact solutions of the equations, onto which a plane is moved.
        tolerance, fragility: See `geometry/fragility.py`.
    """

    rows: Rows
    vectors: Floats
    hard_rows: Floats
    whitening: Whitening
    span: Floats | None
    tolerance: float
    fragility: str | None
    solutions: Subspace | None = None

    def plane(self, direction: Floats) -> Floats:
        """The weights and then the offset, in the user's units."""
        if self.span is None or self.solutions is None:
            return np.append(*self.whitening.plane(direction))
        plane, free = np.append(*self.whitening.score(self.span @ direction)), self.solutions.free
        multiples = plane[free] / self.solutions.matrix[free, range(len(free))]
        return self.solutions.plane([decimal(multiple) for multiple in multiples])


def unit_rows(rows: Rows, deadline: Deadline | None) -> UnitRows:
    if rows.plane:
        return _within_constraints(rows, deadline)
    whitening = whiten(rows.points, rows.signs, deadline)
    vectors, hard_rows = whitening.rows(rows.points, rows.positive, deadline), whitening.hard_rows(rows.signs)
    tolerance, doubt = conflict_tolerance(rows.points, whitening), fragility(rows.points, whitening)
    return UnitRows(rows, vectors, hard_rows, whitening, None, tolerance, doubt)


def _within_constraints(rows: Rows, deadline: Deadline | None) -> UnitRows:
    assert rows.plane
    # A weight that changes no score can still matter to a constraint, so every plane needs a direction. An
    # extra point for each constant column, and a sign for every column, keep the whitening from dropping any.
    first, features = rows.points[0], rows.points.shape[1]
    extra = (first + np.diag(np.maximum(np.abs(first), 1.0)))[np.ptp(rows.points, axis=0) == 0]
    whitening = whiten(np.vstack([rows.points, extra]), np.ones(features, dtype=np.int64), deadline)
    vectors, doubt = whitening.rows(rows.points, rows.positive, deadline), fragility(rows.points, whitening)
    constraints = with_interior(with_signs(rows.plane, rows.signs))
    solutions = subspace((constraints or rows.plane).equal, np.ones(features + 1, dtype=bool))
    free = len(solutions.free)
    if not constraints or not free or whitening.rebasing or vectors.shape[1] <= features:
        return UnitRows(rows, vectors, vectors[:0], whitening, None, 0.0, TOO_FINE)
    to_plane = np.column_stack([np.append(*whitening.score(axis)) for axis in np.eye(features + 1)])
    span = np.eye(features + 1)
    if len(equal := constraints.equal[constraints.equal.any(axis=1)]):
        span = np.linalg.svd(_unit(equal @ to_plane))[2][-free:].T
    vectors = vectors @ span
    lengths = np.linalg.norm(vectors, axis=1)
    kept = np.flatnonzero(lengths > ON_EVERY_PLANE)
    lifted = np.column_stack([rows.points, -np.ones(len(rows))])[lengths <= ON_EVERY_PLANE]
    if not len(kept) or lengths[kept].min() < 1e-6 or exact_products(lifted, solutions).any():
        return UnitRows(rows, vectors, vectors[:0], whitening, span, 0.0, TOO_FINE)
    # A row on the plane gets the negative class.
    always_wrong = rows.positive & (lengths <= ON_EVERY_PLANE)
    rows = replace(rows, lost=rows.lost + np.array([0.0, rows.weights @ always_wrong]))
    if limits := rows.limits:
        rows = replace(rows, limits=replace(limits, most=limits.most - limits.factors @ always_wrong))
    hard_rows = _unit(constraints.at_least @ to_plane @ span)
    tolerance = min(4 * conflict_tolerance(rows.points, whitening) / lengths[kept].min(), 1e-11)
    return UnitRows(
        rows.only(kept), _unit(vectors[kept]), hard_rows, whitening, span, tolerance, doubt, solutions
    )


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
