"""The coordinates in which our methods work: find v with a_i . v > 0 for the greatest weight of rows."""

from dataclasses import dataclass

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask

RANK_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class Whitening:
    """A map from the user's units to unit vectors, under which planes become directions v.

    Columns are centred and scaled by medians, and rows scaled to unit length, before the SVD: whitening
    alone lets one outlier, or one column's units, hide the other directions.
    """

    centre: Floats
    stretch: Floats  # 1 / spread for each feature, and 0 for a constant one
    basis: Floats  # features + 1 by d
    inverse: Floats  # d by features + 1

    def rows(self, points: Floats, positive: Mask) -> Floats:
        """The rows a_i: v gets row i right exactly when a_i . v > 0."""
        rows = _lifted(points, self.centre, self.stretch) @ self.basis
        rows *= (np.where(positive, 1.0, -1.0) / np.linalg.norm(rows, axis=1))[:, None]
        return rows

    def plane(self, direction: Floats) -> tuple[Floats, float]:
        """The weights, towards the positive class, and the offset of a direction, in the user's units."""
        lifted = self.basis @ direction
        weights = lifted[:-1] * self.stretch
        return weights, float(weights @ self.centre - lifted[-1])

    def direction(self, weights: Floats, offset: float) -> Floats:
        """The unit direction of a plane in the user's units, or 0 for the null plane."""
        scaled = np.divide(weights, self.stretch, out=np.zeros(len(weights)), where=self.stretch > 0)
        direction = self.inverse @ np.append(scaled, weights @ self.centre - offset)
        return direction / (np.linalg.norm(direction) or 1.0)


@dataclass(frozen=True, eq=False)
class Frame:
    """A table's distinct rows in whitened coordinates."""

    rows: Floats
    weights: Floats
    source: Ints  # for each row, the first row of the table with its point and class
    constant: float  # errors that every plane makes, from equal rows of opposite class
    whitening: Whitening


def whiten(points: Floats) -> Whitening:
    centre = np.median(points, axis=0)
    deviations = (np.abs(column - middle) for column, middle in zip(points.T, centre, strict=True))
    stretch = np.array([1 / np.median(d[d > 0]) if d.any() else 0.0 for d in deviations])
    triangle = np.linalg.qr(_lifted(points, centre, stretch), mode="r")
    _, sizes, axes = np.linalg.svd(triangle, full_matrices=False)
    kept = sizes > RANK_TOLERANCE * sizes[0]
    return Whitening(centre, stretch, axes[kept].T / sizes[kept], axes[kept] * sizes[kept, None])


def distinct_rows(points: Floats) -> tuple[Ints, Ints]:
    """The first occurrence of each distinct row, in order, and for every row its place in that list."""
    padded = np.ascontiguousarray(
        np.column_stack([points, np.zeros(len(points))]) + 0.0
    )  # no -0.0, no empty rows
    as_bytes = padded.view(np.dtype((np.void, padded.strides[0]))).ravel()
    _, first, copies = np.unique(as_bytes, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[copies]


def build_frame(points: Floats, positive: Mask, weights: Floats, *, cancel: bool = True) -> Frame:
    """Drop weightless rows, merge equal ones and whiten.

    With `cancel`, equal rows of opposite class cancel into `constant`. That is right for one plane only,
    and it can leave no rows at all.
    """
    live = np.flatnonzero(weights > 0)
    first, copies = distinct_rows(points[live])
    slots = 2 * copies + positive[live]
    totals = np.bincount(slots, weights[live], minlength=2 * len(first)).reshape(-1, 2)
    shared = totals.min(axis=1) if cancel else np.zeros(len(first))
    net = (totals - shared[:, None]).ravel()
    filled, where = np.unique(slots, return_index=True)
    source, merged = live[where][net[filled] > 0], net[filled][net[filled] > 0]
    whitening = whiten(points[live[first]])
    return Frame(
        whitening.rows(points[source], positive[source]), merged, source, float(shared.sum()), whitening
    )


def _lifted(points: Floats, centre: Floats, stretch: Floats) -> Floats:
    lifted = np.ones((len(points), len(centre) + 1))
    np.subtract(points, centre, out=lifted[:, :-1])
    lifted[:, :-1] *= stretch
    lifted /= np.linalg.norm(lifted, axis=1)[:, None]
    return lifted
