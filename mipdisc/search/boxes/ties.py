"""Boxes that halving cannot settle, because some of their planes pass through all of their undecided rows."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.geometry.fragility import FAR
from mipdisc.geometry.rows import Rows
from mipdisc.search.boxes.frames import EPS, BoxFrame, Tie
from mipdisc.search.boxes.workspace import NUMBER, ROUNDING, WEIGHT, BoxWorkspace, Layout
from mipdisc.search.conflicts.subtrees import Subtree
from mipdisc.search.conflicts.table import Table, lay_out_cone

CLEAR = 1e-9  # a score or a weight this far from 0, beside its terms, has a sign that can be relied on
MOST_TOLERANCE = 1e-9  # of a conflict in a box's own coordinates, which magnify rounding
USUAL_ROUNDING = 0.25  # of the worst case, which a true tie seldom passes


@dataclass(frozen=True, eq=False)
class TiedBox:
    """A box, with the places of its undecided rows in the layout, and their segments."""

    layout: Layout
    low: Floats
    high: Floats
    lost: Floats
    places: Ints
    segments: Ints

    @classmethod
    def at(cls, space: BoxWorkspace, level: int) -> "TiedBox":
        layout, path = space.layout, space.path
        places, segments = _places(layout, path.counts[level])
        return cls(layout, path.low[level], path.high[level], path.lost[level].copy(), places, segments)

    @property
    def numbers(self) -> Ints:
        return np.sort(self.layout.lines[NUMBER, self.places].astype(np.int64))

    @property
    def open_signs(self) -> Mask:
        """Which hard rows some weights in the box break, or all but break."""
        hard_rows, n = self.layout.hard_rows, len(self.layout.typical)
        return np.minimum(hard_rows * self.low[:n], hard_rows * self.high[:n]).sum(axis=1) <= CLEAR

    def as_cone(self, rows: Rows, step: float) -> tuple[Table, Subtree, Floats] | None:
        """The box as a conflict search, with its faces as hard rows, and the matrix that maps points back.

        A direction (t, u) stands for t times the centre plus u times the half-widths, so that the cone is
        wide however small the box. None if rounding could pass for a conflict there.
        """
        layout, n = self.layout, len(self.layout.typical)
        is_open = np.append(
            self.low[:n] < self.high[:n], np.bincount(self.segments // 2, minlength=len(self.low) - n) > 0
        )
        back = np.column_stack([(self.low + self.high) / 2, np.diag((self.high - self.low) / 2)[:, is_open]])
        vectors = _vectors(layout, self.places, self.segments)
        directions, signs = vectors @ back, layout.hard_rows @ back[:n]
        lengths = np.linalg.norm(directions, axis=1)
        rounding = layout.lines[ROUNDING, self.places] + EPS * (np.abs(vectors) @ np.abs(back[:, 0]))
        noise, far = rounding / lengths, np.count_nonzero(np.abs(vectors).max(axis=1) > FAR)
        if not noise.max(initial=0.0) <= MOST_TOLERANCE or far > 1:
            return None
        # One tolerance serves every row, so it is the least: more would move some row beyond its rounding.
        tolerance = max(USUAL_ROUNDING * noise.min(initial=MOST_TOLERANCE), 8 * EPS)
        axes = np.eye(back.shape[1])
        hard_rows = np.vstack([axes[:1], axes[0] + axes[1:], axes[0] - axes[1:], signs[signs.any(axis=1)]])
        hard_rows /= np.linalg.norm(hard_rows, axis=1, keepdims=True)
        undecided = rows.only(layout.lines[NUMBER, self.places].astype(np.int64), lost=self.lost)
        table, sides = lay_out_cone(directions / lengths[:, None], undecided, hard_rows, step, tolerance)
        return table, Subtree(sides, axes[0]), back

    def flattened(self, frame: BoxFrame, rows: Rows) -> BoxFrame | None:
        """A frame of fewer dimensions for the undecided rows alone, if they lie on one plane.

        Its best rule bounds the box in any case. It is a real rule too if that plane does as well as the box
        on all the other rows, so no frame is given otherwise.
        """
        layout, n, centre = self.layout, len(self.layout.typical), (self.low + self.high) / 2
        is_open = self.open_signs
        on_plane = np.vstack([
            _vectors(layout, self.places, self.segments),
            np.pad(layout.hard_rows[is_open], ((0, 0), (0, len(centre) - n))),
        ])  # fmt: skip
        on_plane /= np.linalg.norm(on_plane, axis=1, keepdims=True)
        anchor = centre - np.linalg.lstsq(on_plane, on_plane @ centre, rcond=CLEAR)[0]
        if (
            np.abs(anchor[:n]).max(initial=0.0) < 0.5
            or (layout.hard_rows[~is_open] @ anchor[:n] < CLEAR).any()
        ):
            return None
        own = frame.own(rows)
        places, segments = _places(layout, layout.sizes)
        is_other = ~np.isin(places, self.places, kind="table")
        places, segments = places[is_other], segments[is_other]
        scores = _vectors(layout, places, segments) @ anchor
        lost = own.lost + np.bincount(segments % 2, layout.lines[WEIGHT, places] * (scores < 0), 2)
        if (np.abs(scores) < CLEAR).any() or (lost > self.lost * (1 + 1e-12)).any():
            return None
        signs = own.signs.copy()
        signs[np.flatnonzero(~frame.grouped)[frame.signed(rows)[~is_open]]] = 0
        tie = Tie(frame, self.numbers, self.lost, signs, frame.plane(rows, anchor))
        flat = BoxFrame.real(rows, frame.features, frame.grouped, tie=tie)
        return flat if flat.basis.shape[1] < n else None

    def swept(self, frame: BoxFrame, rows: Rows) -> tuple[float, Floats]:
        """For a box of one vector of whole weights, its fewest errors and its plane, in exact arithmetic."""
        n, numbers = len(self.layout.typical), self.numbers
        plane, last = frame.plane(rows, self.low), frame.plane(rows, self.high)[-1]
        used = np.flatnonzero(frame.basis @ self.low[:n])
        points, copies = np.unique(rows.points[np.ix_(numbers, used)], axis=0, return_inverse=True)
        whole = [int(weight) for weight in plane[used]]
        scores = [
            sum(w * Fraction(repr(x)) for w, x in zip(whole, row, strict=True)) for row in points.tolist()
        ]
        levels, ranks = np.unique(np.array(scores, dtype=object), return_inverse=True)
        slots = 2 * ranks[copies.ravel()] + rows.positive[numbers]
        weights = np.bincount(slots, rows.weights[numbers], 2 * len(levels)).reshape(-1, 2)
        alarms = self.lost[0] + np.append(np.cumsum(weights[::-1, 0])[::-1], 0.0)
        missed = self.lost[1] + np.append(0.0, np.cumsum(weights[:, 1]))
        errors = np.where((alarms <= rows.caps[0]) & (missed <= rows.caps[1]), alarms + missed, np.inf)
        edges, cut = [plane[-1], *map(float, levels), last], int(errors.argmin())
        plane[-1] = (edges[cut] + edges[cut + 1]) / 2
        return float(errors[cut]), plane


def _places(layout: Layout, counts: Ints) -> tuple[Ints, Ints]:
    """The places of the first rows of each segment, and their segments."""
    segments = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(segments)) + (layout.starts - np.cumsum(counts) + counts)[segments], segments


def _vectors(layout: Layout, places: Ints, segments: Ints) -> Floats:
    """Rows whose product with a point of a box is positive where the point gets them right."""
    n = len(layout.typical)
    vectors = np.zeros((len(places), n + len(layout.starts) // 2))
    vectors[:, :n] = layout.lines[:n, places].T
    vectors[np.arange(len(places)), n + segments // 2] = 1.0 - 2 * (segments % 2)
    return vectors
