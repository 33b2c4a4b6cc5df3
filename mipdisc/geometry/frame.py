"""The coordinates in which our methods work: find v with a_i . v > 0 for the greatest weight of rows.

A row a_i is a table row with a constant 1 appended, whitened, scaled to unit length, and negated if its
class is negative. A plane with its offset is then one direction v. Hard rows are extra rows that v must get
right; they express sign constraints on the weights.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.deadline import Deadline
from mipdisc.geometry.conditioning import condition
from mipdisc.geometry.rebasing import Rebasing
from mipdisc.geometry.rows import Rows, distinct_rows
from mipdisc.geometry.separation import separate

RANK_TOLERANCE = 1e-10
MEDIAN_ROWS = 4_000  # medians are taken over about this many rows, evenly spaced
BLOCK_CELLS = 200_000
CANCELLATION = 1e7  # if a score's terms are this many spreads, rounding them can move a row across a plane
COMPUTED = (
    "a column was computed from others in floating point, and a rule could use its rounding errors "
    "(drop that column, or round it to the digits that matter)"
)
UNRESOLVED = "some columns are so nearly dependent that floating point cannot tell them apart"


class OutOfTime(Exception):
    """The deadline passed before the frame was built."""


@dataclass(frozen=True, eq=False)
class Whitening:
    """A map from the user's units to unit vectors, under which planes become directions v.

    A badly scaled table is first rebased, exactly. Then columns are centred and scaled by medians, and rows
    scaled to unit length, before the SVD: whitening alone lets one outlier, or one column's units, hide the
    other directions. `centre`, `stretch`, `basis` and `inverse` refer to the rebased columns.

    Attributes:
        lost: Why some planes have no direction here, so that a bound on directions is no bound on planes.
        fitted: The table's rows and signs, kept if rounding a plane to the user's units can move a row.
    """

    centre: Floats
    stretch: Floats  # 1 / spread for each feature, and 0 for a constant one
    basis: Floats  # features + 1 by d
    inverse: Floats  # d by features + 1
    rebasing: Rebasing | None = None
    lost: str | None = None
    fitted: tuple[Floats, Ints] | None = None

    def rebased(self, points: Floats) -> Floats:
        return self.rebasing.points(points) if self.rebasing else points

    def standardised(self, points: Floats) -> Floats:
        """The rebased rows, in spreads from the medians."""
        return (self.rebased(points) - self.centre) * self.stretch

    def rows(self, points: Floats, positive: Mask, deadline: Deadline | None = None) -> Floats:
        """The rows a_i: v gets row i right exactly when a_i . v > 0."""
        rows = np.empty((len(points), self.basis.shape[1]))
        for block in blocks(points, deadline):
            turned = _lifted(self.rebased(points[block]), self.centre, self.stretch) @ self.basis
            rows[block] = turned * (np.where(positive[block], 1.0, -1.0) / _lengths(turned))[:, None]
        return rows

    def hard_rows(self, signs: Ints) -> Floats:
        """A unit row for each signed feature that varies: its weight has that sign when the row is right."""
        hard_rows = _sign_rows(signs, self.stretch, self.rebasing) @ self.basis
        return hard_rows / _lengths(hard_rows)[:, None]

    def score(self, direction: Floats) -> tuple[Floats, float]:
        """The weights and the offset of a direction in the user's units. The map is linear."""
        lifted = self.basis @ direction
        weights = lifted[:-1] * self.stretch
        offset = weights @ self.centre - lifted[-1]
        if self.rebasing:
            weights, (offset,) = self.rebasing.users_plane(weights, np.array([offset]))
        return weights, float(offset)

    def plane(self, direction: Floats) -> tuple[Floats, float]:
        """Weights towards the positive class, and an offset, that split the rows as the direction does."""
        return self.score(self._centred(direction))

    def vector(self, weights: Floats, offset: float) -> Floats:
        """The reverse of `score`."""
        if self.rebasing:
            weights, offset = self.rebasing.plane(weights, offset)
        scaled = np.divide(weights, self.stretch, out=np.zeros(len(weights)), where=self.stretch > 0)
        return self.inverse @ np.append(scaled, weights @ self.centre - offset)

    def direction(self, weights: Floats, offset: float) -> Floats:
        """The unit direction of a plane in the user's units, or 0 for the null plane."""
        vector = self.vector(weights, offset)
        return vector / (np.linalg.norm(vector) or 1.0)

    def _centred(self, direction: Floats) -> Floats:
        """Move a direction away from the nearest rows, so that they keep their sides when it is rounded."""
        if self.fitted is None:
            return direction
        rows, signs = self.fitted
        scores = rows @ direction
        sided = rows * np.where(scores > 0, 1.0, -1.0)[:, None]
        widest = separate(sided, self.hard_rows(signs), np.abs(scores)).direction
        return direction if widest is None else widest


@dataclass(frozen=True, eq=False)
class Frame:
    """A table's distinct rows in whitened coordinates."""

    rows: Floats
    weights: Floats
    source: Ints  # for each row, the first row of the table with its point and class
    constant: float  # errors that every plane makes, from equal rows of opposite class
    whitening: Whitening


def blocks(points: Floats, deadline: Deadline | None = None) -> Iterator[slice]:
    """Slices of the rows, small enough that their temporary copies take little memory."""
    step = max(BLOCK_CELLS // (points.shape[1] + 1), 4 * points.shape[1])
    for first in range(0, len(points), step):
        if first and deadline and deadline.expired:
            raise OutOfTime
        yield slice(first, first + step)


def whiten(points: Floats, signs: Ints | None = None, deadline: Deadline | None = None) -> Whitening:
    """Directions that change no row's score are dropped, unless they change a weight that `signs` names."""
    signs = np.zeros(points.shape[1], dtype=np.int64) if signs is None else signs
    rebasing, dimension, noisy, has_noise = condition(points, signs)
    rebased = rebasing.points(points) if rebasing else points
    centre, stretch = _centre_and_stretch(rebased)
    triangle = _sign_rows(np.abs(signs), stretch, rebasing)
    for block in blocks(points, deadline):
        stacked = np.vstack([triangle, _lifted(rebased[block], centre, stretch)])
        triangle = np.asarray(np.linalg.qr(stacked, mode="r"))
    _, sizes, axes = np.linalg.svd(triangle, full_matrices=False)
    kept = sizes > RANK_TOLERANCE * sizes[0]
    kept[dimension + 1 - noisy :] = False
    lost = COMPUTED if has_noise else UNRESOLVED if np.count_nonzero(kept) <= dimension else None
    basis, inverse = axes[kept].T / sizes[kept], axes[kept] * sizes[kept, None]
    whitening = Whitening(centre, stretch, basis, inverse, rebasing, lost)
    if rebasing and (np.abs(points).max(axis=0) @ np.abs(rebasing.matrix) * stretch).max() > CANCELLATION:
        return replace(
            whitening, fitted=(whitening.rows(points, np.ones(len(points), bool), deadline), signs)
        )
    return whitening


def _sign_rows(signs: Ints, stretch: Floats, rebasing: Rebasing | None) -> Floats:
    """For each signed feature that varies, the unit row that gives its signed weight from a lifted vector."""
    signed = np.flatnonzero(signs * stretch)
    rows = np.zeros((len(signed), len(stretch) + 1))
    if rebasing:
        rows[:, :-1] = rebasing.matrix[signed] * stretch
        rows /= np.abs(rows).max(axis=1, keepdims=True)
    else:
        rows[np.arange(len(signed)), signed] = 1.0
    return rows * signs[signed, None]


def build_frame(
    points: Floats,
    positive: Mask,
    weights: Floats,
    *,
    cancel: bool = True,
    signs: Ints | None = None,
    deadline: Deadline | None = None,
) -> Frame:
    """Drop weightless rows, merge equal ones and whiten.

    With `cancel`, equal rows of opposite class cancel into `constant`. That is right for one plane only,
    and it can leave no rows at all. With a `deadline`, a large table raises `OutOfTime` once that expires.
    """
    rows = Rows.of_arrays(points, positive, weights).merged(cancel=cancel)
    spanning = rows.points
    if len(rows) < np.count_nonzero(weights):  # each point counts once, even if its rows have cancelled
        spanning = points if weights.all() else points[weights > 0]
        spanning = spanning[distinct_rows(spanning)[0]]
    whitening = whiten(spanning, signs, deadline)
    vectors = whitening.rows(rows.points, rows.positive, deadline)
    return Frame(vectors, rows.weights, rows.source, float(rows.lost.sum()), whitening)


def _centre_and_stretch(points: Floats) -> tuple[Floats, Floats]:
    """Each column's median, and 1 over its median non-zero absolute deviation."""
    sample = np.sort(points[:: 1 + len(points) // MEDIAN_ROWS], axis=0)
    centre = (sample[(len(sample) - 1) // 2] + sample[len(sample) // 2]) / 2
    deviations = np.sort(np.abs(sample - centre), axis=0)
    twice_middle = np.count_nonzero(deviations == 0, axis=0) + len(sample) - 1
    columns = np.arange(len(centre))
    spread = deviations[twice_middle // 2, columns] / 2
    spread += deviations[np.minimum((twice_middle + 1) // 2, len(sample) - 1), columns] / 2
    for j in np.flatnonzero(spread == 0):  # constant in the sample, but perhaps not in the table
        others = points[points[:, j] != centre[j], j]
        spread[j] = np.median(np.abs(others - centre[j])) if len(others) else np.inf
    return centre, 1 / spread


def _lifted(points: Floats, centre: Floats, stretch: Floats) -> Floats:
    lifted = np.ones((len(points), len(centre) + 1))
    lifted[:, :-1] = (points - centre) * stretch
    lifted /= _lengths(lifted)[:, None]
    return lifted


def _lengths(rows: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))
