"""A frame: the coordinates in which boxes are drawn, and the way from there back to the user's planes."""

from dataclasses import dataclass

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.geometry.conditioning import condition
from mipdisc.geometry.rebasing import Rebasing
from mipdisc.geometry.rows import Rows, distinct_rows
from mipdisc.search.boxes.axes import choose_axes
from mipdisc.search.boxes.workspace import NUMBER, PAIRS_FROM, ROUNDING, WEIGHT, Layout, in_segments

EPS = np.finfo(float).eps
MOST_DECIMALS = 6  # of values whose scores under whole weights are treated as whole numbers


@dataclass(frozen=True, eq=False)
class Tie:
    """Rows that all lie on one plane, the anchor. Tilting it a little splits them, and moves no other row.

    Attributes:
        rows: Their numbers among the rows of the `outer` frame's features.
        lost: The weight of each class that is wrong among the other rows.
        signs: Those signs that the anchor leaves open.
    """

    outer: "BoxFrame"
    rows: Ints
    lost: Floats
    signs: Ints
    anchor: Floats


@dataclass(frozen=True, eq=False)
class BoxFrame:
    """A row's coordinates are its boxed features, less its group's centre, times the basis.

    Attributes:
        features: Those of the table that a plane may use. The methods take the rows on these features.
        grouped: Which of them are not boxed: rows that agree on those are a group.
        max_weight: The largest whole weight, or 0 for real weights.
        tie: The rows that the frame is confined to, if any.
        rebasing: Exact coordinates that take the place of the boxed features, if those are badly scaled.
    """

    features: Ints
    grouped: Mask
    centres: Floats
    basis: Floats
    max_weight: int = 0
    tie: Tie | None = None
    rebasing: Rebasing | None = None

    @classmethod
    def real(
        cls, rows: Rows, features: Ints, grouped: Mask, guide: Floats | None = None, tie: Tie | None = None
    ) -> "BoxFrame":
        first, groups = _groups(rows, grouped)
        if tie:
            rows, groups = rows.only(tie.rows, lost=tie.lost, signs=tie.signs), groups[tie.rows]
        points, signs = _boxed(rows.points, grouped), rows.signs[~grouped]
        # Within a tie, rows that lie on one plane up to the rounding of computed values count as on it.
        rebasing, dimension, noisy, _ = condition(points, signs, groups, len(first), keep_noise=not tie)
        if rebasing:
            points = rebasing.points(points, groups)
            guide = None if guide is None else np.append(*rebasing.plane(guide[:-1], guide[-1]))
        sign_rows = _sign_rows(signs, rebasing)[signs != 0]
        dimension -= noisy if tie else 0
        centres, basis = choose_axes(
            points, rows.positive, rows.weights, groups, len(first), sign_rows, dimension, guide
        )
        return cls(features, grouped, centres, basis, tie=tie, rebasing=rebasing)

    @classmethod
    def whole(cls, rows: Rows, features: Ints, max_weight: int) -> "BoxFrame":
        """The table's own axes, without those of constant features, around the medians."""
        centre = np.quantile(rows.points, 0.5, axis=0, method="lower", keepdims=True)
        basis = np.eye(len(features))[:, np.ptp(rows.points, axis=0) > 0]
        return cls(features, np.zeros(len(features), dtype=bool), centre, basis, max_weight)

    def own(self, rows: Rows) -> Rows:
        return rows.only(self.tie.rows, lost=self.tie.lost, signs=self.tie.signs) if self.tie else rows

    def signed(self, rows: Rows) -> Ints:
        """The features that give the layout's hard rows, as places among the boxed ones."""
        signs = (self.tie.signs if self.tie else rows.signs)[~self.grouped]
        return np.flatnonzero((_sign_rows(signs, self.rebasing) @ self.basis).any(axis=1))

    def lay_out(self, rows: Rows) -> Layout:
        groups, numbers = _groups(rows, self.grouped)[1], np.arange(len(rows.weights))
        if self.tie:
            groups, numbers = groups[self.tie.rows], self.tie.rows
        signed, rows = self.signed(rows), self.own(rows)
        points, n = _boxed(rows.points, self.grouped), self.basis.shape[1]
        if self.rebasing:
            points = self.rebasing.points(points, groups)
        centres = self.centres.take(groups, axis=0) if len(self.centres) > 1 else self.centres
        lines = np.empty((n + 3, len(points)))
        np.matmul(self.basis.T, (points - centres).T, out=lines[:n])
        lines[:n] *= 2.0 * rows.positive - 1
        # What the values' decimal spelling, the change of axes and a score's sum can each be off by.
        reach = np.abs(self.basis).sum(axis=1) * max(1, self.max_weight) * EPS
        lines[ROUNDING] = np.abs(points) @ reach + (len(reach) + 3) * (np.abs(points - centres) @ reach)
        lines[WEIGHT], lines[NUMBER] = rows.weights, numbers
        hard_rows = _sign_rows(rows.signs[~self.grouped], self.rebasing)[signed] @ self.basis
        return Layout(
            *in_segments(lines, 2 * groups + rows.positive, 2 * len(self.centres)),
            typical=np.abs(lines[:n]).mean(axis=1) if self.max_weight else np.ones(n),
            hard_rows=np.ascontiguousarray(hard_rows / np.linalg.norm(hard_rows, axis=1, keepdims=True)),
            caps=np.array(rows.caps),
            margin=_margin(points, lines[ROUNDING].max()) if self.max_weight else 0.0,
            whole=bool(self.max_weight),
            pairs=n >= PAIRS_FROM and not self.max_weight,
        )

    def roots(self, layout: Layout) -> list[tuple[Floats, Floats]]:
        """Boxes that hold every rule: the faces of a cube, or the whole weights. The last is the best."""
        n = self.basis.shape[1]
        furthest = np.abs(layout.lines[: n + 1]).sum(axis=0).max() * max(1, self.max_weight)
        high = np.append(
            np.full(n, max(1.0, self.max_weight)), np.full(len(self.centres), 1.1 * furthest or 1.0)
        )
        high[n:] += 2 * layout.margin
        if self.max_weight or not n:
            low = -high
            low[:n][(layout.hard_rows > 0).any(axis=0)] = high[:n][(layout.hard_rows < 0).any(axis=0)] = 0
            return [(low, high)]
        faces = []
        for axis in reversed(range(n)):
            for side in (-1.0, 1.0):
                faces.append((-high, high.copy()))
                faces[-1][0][axis] = faces[-1][1][axis] = side
        return faces

    def plane(self, rows: Rows, point: Floats) -> Floats:
        """The plane of a point of a box, in the user's units, on this frame's own rows."""
        n, plane = self.basis.shape[1], np.zeros(len(self.features) + 1)
        weights = self.basis @ point[:n]
        offsets = point[n:] + self.centres @ weights
        if self.rebasing:
            weights, offsets = self.rebasing.users_plane(weights, offsets)
        plane[:-1][~self.grouped], plane[-1] = weights, offsets[0]
        if len(offsets) > 1:
            levels = rows.points[_groups(rows, self.grouped)[0]][:, self.grouped]
            plane[:-1][self.grouped] = shifts = np.linalg.lstsq(
                levels[1:] - levels[0], offsets[0] - offsets[1:]
            )[0]
            plane[-1] += levels[0] @ shifts
        return plane

    def untied(self, rows: Rows, plane: Floats) -> Floats:
        """A plane for all the rows, from one for this frame's own: each anchor, tilted towards it."""
        if not self.tie:
            return plane
        outer, anchor = self.tie.outer, self.tie.anchor
        numbers = outer.tie.rows if outer.tie else np.arange(len(rows.weights))
        others = rows.points[np.setdiff1d(numbers, self.tie.rows)]
        settled = (outer.tie.signs if outer.tie else rows.signs) != self.tie.signs
        room, push = (np.abs(np.append(others @ p[:-1] - p[-1], p[:-1][settled])) for p in (anchor, plane))
        return outer.untied(rows, anchor + plane / (2 * (push / room).max(initial=0.0) or 1.0))


def _groups(rows: Rows, grouped: Mask) -> tuple[Ints, Ints]:
    """Each group's first row, and each row's group."""
    if not grouped.any():
        return np.zeros(1, dtype=np.int64), np.zeros(len(rows.weights), dtype=np.int64)
    return distinct_rows(rows.points[:, grouped])


def _sign_rows(signs: Ints, rebasing: Rebasing | None) -> Floats:
    """For each boxed feature, the row whose product with the rebased weights is its weight times its sign."""
    return signs[:, None] * (rebasing.matrix if rebasing else np.eye(len(signs)))


def _boxed(points: Floats, grouped: Mask) -> Floats:
    return points[:, ~grouped] if grouped.any() else points


def _margin(points: Floats, rounding: float) -> float:
    """If all scores are multiples of one step, some offset is half a step from each: ask for a bit less."""
    for decimals in range(MOST_DECIMALS + 1):
        step = 10.0**-decimals
        if rounding < 1e-3 * step and np.array_equal(points.round(decimals), points):
            return 0.4 * step
    return 0.0
