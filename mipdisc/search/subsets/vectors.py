"""Whole weights under linear constraints, which boxes cannot keep: every vector is tried at every offset.

A subset gets here only if real weights on its columns beat the cutoff, so most subsets never do.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.geometry.rows import Rows
from mipdisc.search.space import Report
from mipdisc.side_constraints import ROUNDING

BATCH = 300_000  # vectors times rows times sums, that are computed at a time
MOST_DECIMALS = 6  # of values that are scored as whole numbers


@dataclass(frozen=True, eq=False)
class Vectors:
    """The planes on these features whose weights are whole numbers from `low` to `high`."""

    features: Ints
    low: Ints
    high: Ints

    @classmethod
    def root(cls, rows: Rows, features: Ints, max_weight: int) -> "Vectors":
        """The weight of a constant feature changes no label, but a constraint on the plane may need it."""
        largest = max_weight * ((np.ptp(rows.points, axis=0) > 0) | (rows.plane is not None))
        return cls(features, -largest * (rows.signs <= 0), largest * (rows.signs >= 0))

    def search(self, report: Report) -> list["Vectors"]:
        rows, counts = report.rows_on(self.features), self.high - self.low + 1
        cells = len(rows) * (2 + (len(rows.limits.most) if rows.limits else 0))
        if math.prod(counts.tolist()) * cells > BATCH and counts.max() > 1:
            axis = np.arange(len(counts)) == counts.argmax()
            middle, report.work = (self.low + self.high) // 2, report.work + 3e4
            return [
                replace(self, high=np.where(axis, middle, self.high)),
                replace(self, low=np.where(axis, middle + 1, self.low)),
            ]
        vectors = self.low + np.arange(counts.prod())[:, None] // (counts.cumprod() // counts) % counts
        report.work, report.nodes = report.work + 2e5 + 20 * len(vectors) * cells, report.nodes + len(vectors)
        if len(vectors := vectors[_keep_plane_constraints(rows, vectors)].astype(float)):
            self._sweep(report, rows, vectors)
        return []

    def _sweep(self, report: Report, rows: Rows, vectors: Floats) -> None:
        points, unit, is_exact = _as_whole_numbers(rows.points, np.abs(vectors).max())
        scores = np.zeros((len(vectors), len(rows)))
        for weights, column in zip(vectors.T, points.T, strict=True):  # one order of sums keeps ties tied
            scores += np.outer(weights, column)
        order = scores.argsort(axis=1)
        scores, reach = np.take_along_axis(scores, order, axis=1), 1 + np.abs(scores).max()
        edges = np.column_stack([scores[:, 0] - reach, scores, scores[:, -1] + reach])
        gaps = np.diff(edges, axis=1)

        def sums(factors: Floats) -> Floats:
            """Below every score the negative rows are wrong. A row changes sides as the offset passes it."""
            changes = np.pad(np.where(rows.positive, factors, -factors)[order], ((0, 0), (1, 0)))
            return factors @ ~rows.positive + changes.cumsum(axis=1)

        allowed = gaps > 0
        for k in np.flatnonzero(rows.caps < np.inf):
            allowed &= sums(rows.weights * (rows.positive == k)) + rows.lost[k] <= rows.caps[k]
        for factors, most in zip(rows.limits.factors, rows.limits.most, strict=True) if rows.limits else ():
            allowed &= sums(factors) <= most
        errors = np.where(allowed, rows.lost.sum() + sums(rows.weights), np.inf)
        vector, cut = np.unravel_index(errors.argmin(), errors.shape)
        offset = (edges[vector, cut] + edges[vector, cut + 1]) / 2 * unit
        report.offer_plane(errors[vector, cut], self.features, lambda: np.append(vectors[vector], offset))
        rounding = len(points.T) * ROUNDING * (np.abs(vectors) @ np.abs(points).max(axis=0))
        if not is_exact and ((gaps > 0) & (gaps <= rounding[:, None])).any():  # the order is in doubt
            report.give_up(rows.lost.sum())


def _keep_plane_constraints(rows: Rows, vectors: Ints) -> Mask:
    """Which vectors keep the constraints on the plane, which must not involve the offset."""
    if not rows.plane:
        return np.ones(len(vectors), dtype=bool)
    lines = np.vstack([rows.plane.equal, -rows.plane.equal, rows.plane.at_least])[:, :-1].T
    return (vectors @ lines >= -2 * ROUNDING * (np.abs(vectors) @ np.abs(lines))).all(axis=1)


def _as_whole_numbers(points: Floats, max_weight: float) -> tuple[Floats, float, bool]:
    """The points in a unit that makes every score exact, that unit, and whether there is such a unit."""
    for decimals in range(MOST_DECIMALS + 1):
        whole = (points * 10**decimals).round()
        if (
            np.array_equal(whole / 10**decimals, points)
            and max_weight * np.abs(whole).sum(axis=1).max() < 2**50
        ):
            return whole, 10.0**-decimals, True
    return points, 1.0, False
