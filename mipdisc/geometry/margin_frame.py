"""A problem whose prices have a margin, in the coordinates of `least_norm.py`, and the way back to a rule."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.geometry.least_norm import MarginRows, empty_support, margin_rows, solve
from mipdisc.geometry.rows import Rows
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.rule.base import rounding_of

KEPT = 1 - 1e-7  # a solver's plane keeps the rows that have this signed score
DIGITS = 12  # of a rule's numbers, if that charges no further row. The later digits are rounding errors.


@dataclass(frozen=True, eq=False)
class MarginFrame:
    """A point is `(x[features] - centre) * stretch`.

    Attributes:
        table: The distinct rows of each class, in the user's units.
        features: Those that vary. The offset does the work of a constant feature at no cost.
    """

    table: Rows
    rows: MarginRows
    features: Mask
    centre: Floats
    stretch: Floats

    @classmethod
    def of(cls, problem: Problem) -> Self:
        prices, table = problem.prices, Rows.of(problem).merged(cancel=False)
        assert prices
        features = np.ptp(table.points, axis=0) > 0
        if prices.per_square is not None:
            norm, stretch = 2, prices.per_square[features] ** -0.5
        else:
            assert prices.per_unit is not None
            norm, stretch = 1, 1 / prices.per_unit[features]
        centre = np.median(table.points[:, features], axis=0)
        points = (table.points[:, features] - centre) * stretch
        rows = margin_rows(points, table.positive, prices.per_row * table.weights, norm)
        return cls(table, rows, features, centre, stretch)

    @property
    def signs(self) -> Floats:
        return np.where(self.table.positive, 1.0, -1.0)

    @property
    def points(self) -> Floats:
        return self.signs[:, None] * self.rows.vectors[:, :-1]

    @property
    def pulled_in(self) -> Floats:
        """The points, with far outliers moved towards the centre so that they do not decide any spread."""
        lengths = self.rows.lengths
        return self.points / np.maximum(lengths / np.quantile(lengths, 0.8), 1.0)[:, None]

    def principal_axes(self) -> tuple[Floats, Floats]:
        """How far the points spread along each of their principal axes, and those axes as lines."""
        points = self.pulled_in
        _, sizes, axes = np.linalg.svd(np.linalg.qr(points, mode="r"), full_matrices=False)
        return sizes / math.sqrt(len(points)), axes

    def plane(self, w: Floats, offset: float) -> Floats:
        """Weights and an offset for the frame's points, as a plane of `rows`."""
        return np.append(w, offset / abs(self.rows.vectors[0, -1]))

    def from_users(self, plane: Floats) -> tuple[Floats, float]:
        """The weights and the offset for the frame's points, from those in the user's units as one vector."""
        weights = plane[:-1]
        constant = weights[~self.features] @ self.table.points[0, ~self.features]
        offset = plane[-1] - constant - weights[self.features] @ self.centre
        return weights[self.features] / self.stretch, float(offset)

    def svm_on(self, kept: Mask) -> Floats:
        """The plane of least norm that keeps these rows. If they conflict, it is some other plane."""
        support, literals = empty_support(self.rows), 2 * np.flatnonzero(kept).astype(np.int32)
        solve(self.rows, literals, 1 / self.rows.lengths, support, math.inf)
        return support.plane

    def in_users_units(self, plane: Floats) -> tuple[Floats, float]:
        """Weights and an offset that keep the same rows outside the margin, in spite of rounding."""
        w = plane[:-1] * (np.abs(plane[:-1]) * np.abs(self.rows.vectors[:, :-1]).max(axis=0) > 1e-11)
        weights = np.zeros(len(self.features))
        weights[self.features] = w * self.stretch
        return onto_margin(self.table, weights, self.rows.vectors @ plane >= KEPT)


def margin_rule(problem: Problem, weights: Floats, offset: float) -> Rule:
    return problem.rule([(weights, offset, True)], False) if weights.any() else problem.rule([], offset < 0)


def onto_margin(table: Rows, weights: Floats, kept: Mask) -> tuple[Floats, float]:
    """The shortest multiple of the weights, with an offset, that gives the kept rows a signed score of 1.

    If no multiple does, or the kept rows are of one class, it is the constant plane of the heavier class.
    """
    points, positive = table.points[kept], table.positive[kept]
    scores = points @ weights
    low, high = scores[~positive].max(initial=-np.inf), scores[positive].min(initial=np.inf)
    noise = rounding_of(len(weights)) * (np.abs(points) @ np.abs(weights)).max(initial=0.0)
    if not noise < (high - low) / 4 < np.inf:
        return 0 * weights, -1.0 if table.weights[kept] @ (2.0 * positive - 1) > 0 else 1.0
    factor = 2 / (high - low - 2 * noise)
    plane = factor * np.append(weights, (low + high) / 2)
    short = np.array([float(f"{number:.{DIGITS}g}") for number in plane])
    short[-1] *= abs(short[-1]) > 10.0**-DIGITS
    signed = (2.0 * positive - 1) * (points @ short[:-1] - short[-1])
    plane = short if signed.min() >= 1 - 1e-10 + factor * noise else plane
    return plane[:-1] + 0.0, float(plane[-1] + 0.0)
