"""The problem for one plane in whitened coordinates: find v with a_i . v > 0 for the greatest weight of rows.

A point is such a v, scaled to a standard length. Hard rows must be right; they hold the sign constraints.
Caps limit each class's errors, and a plane's excess is its errors above them.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.geometry.frame import Frame
from mipdisc.geometry.rows import draw_by_weight
from mipdisc.geometry.sweep import best_offset

LENGTH = 1e6  # of a point; thresholds are between 1 and 2, so margins under 1e-6 count as errors
RIGHT = 0.5  # the score above which a row is safely right
NO_CAPS = (math.inf, math.inf)


class Candidate(NamedTuple):
    """A plane, with its errors above the caps and its total errors."""

    excess: float
    errors: float
    point: Floats

    @property
    def rank(self) -> tuple[float, float]:
        return self.excess, self.errors

    def beats(self, other: "Candidate") -> bool:
        return self.rank < (other.excess, other.errors * (1 - 1e-12))


@dataclass(frozen=True, eq=False)
class Subproblem:
    """Unit rows with weights, and the constraints on a plane for them."""

    rows: Floats
    weights: Floats
    positive: Mask
    thresholds: Floats  # the score that each row needs in the walk: random in [1, 2], to break ties
    lift: Floats  # the direction that lowers the offset and changes no weight
    hard_rows: Floats  # linearly independent unit rows that must be right
    caps: tuple[float, ...] = NO_CAPS  # on the errors of the negative and the positive class
    settled: Floats = field(default_factory=lambda: np.zeros(2))  # each class's errors on rows left out
    length: float = LENGTH
    # Under general linear constraints: a direction that gets every hard row right. The hard rows may then be
    # dependent, the groups in `positive` need not be the classes, and the offset cannot move on its own.
    inward: Floats | None = None

    @classmethod
    def of(
        cls, frame: Frame, positive: Mask, signs: Ints | None = None, caps: tuple[float, ...] = NO_CAPS
    ) -> "Subproblem":
        """The subproblem of a frame whose table has the classes `positive`."""
        size, whitening = len(frame.rows), frame.whitening
        thresholds = np.random.default_rng(0).uniform(1, 2, size)
        lift = whitening.direction(np.zeros(len(whitening.centre)), -1.0)
        hard_rows = frame.rows[:0] if signs is None else whitening.hard_rows(signs)
        length = max(LENGTH, 100.0 * size)
        return cls(
            frame.rows,
            frame.weights,
            positive[frame.source],
            thresholds,
            lift,
            hard_rows,
            caps,
            length=length,
        )

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def dimension(self) -> int:
        return self.rows.shape[1]

    def only(self, kept: Ints) -> "Subproblem":
        return replace(
            self,
            rows=self.rows.take(kept, axis=0),
            weights=self.weights[kept],
            positive=self.positive[kept],
            thresholds=self.thresholds[kept],
        )

    def sample(self, count: int, rng: np.random.Generator) -> "Subproblem":
        """At most `count` rows, drawn by weight, that together weigh as much as all."""
        if self.size <= count:
            return self
        drawn, weights = draw_by_weight(self.weights, count, rng)
        return replace(self.only(drawn), weights=weights)

    def near(self, point: Floats, count: int) -> tuple["Subproblem", float]:
        """The subproblem on about `count` rows nearest to a plane, and the largest size of their scores."""
        if self.size <= count:
            return self, math.inf
        scores = self.rows @ point
        distances = np.abs(scores)
        distance = float(np.partition(distances, count)[count])
        kept, wrong = np.flatnonzero(distances <= distance)[: 2 * count], scores <= RIGHT
        wrong[kept] = False
        return replace(self.only(kept), settled=self.losses(wrong)), distance

    def losses(self, wrong: Mask) -> Floats:
        at = np.flatnonzero(wrong)
        return self.settled + np.bincount(self.positive[at], self.weights[at], minlength=2)

    def placed(self, direction: Floats) -> Floats:
        """A direction as a point of the walk: of about the usual length, and right on the hard rows."""
        length = math.sqrt(direction @ direction)
        if not length:
            return self.placed(np.ones(self.dimension))
        point = direction * (1.0001 if 0.9 <= length / self.length <= 10 else self.length / length)
        if len(self.hard_rows):
            point += self._hard_row_normals @ np.maximum(0.0, 1.0001 - self.hard_rows @ point)
            if self.inward is not None:
                shortfalls = (1.0001 - self.hard_rows @ point) / (self.hard_rows @ self.inward)
                point += max(0.0, shortfalls.max()) * self.inward
        return point

    def judge(self, direction: Floats) -> Candidate:
        """The direction as a candidate, with its errors counted."""
        point = self.placed(direction)
        losses = self.losses(self.rows @ point <= RIGHT)
        return Candidate(float(np.maximum(0.0, losses - self.caps).sum()), float(losses.sum()), point)

    def shifted(self, point: Floats) -> Floats:
        """The parallel plane with the fewest errors within the caps, or this one if none keeps them."""
        if self.inward is not None:
            return point
        scores = (self.rows @ point) / (self.rows @ self.lift)
        allowances = self.caps[0] - self.settled[0], self.caps[1] - self.settled[1]
        offset, errors = best_offset(scores, self.positive, self.weights, allowances)
        return point - offset * self.lift if errors < math.inf else point

    def typical_weight(self, point: Floats) -> float:
        """The mean weight of the rows that a plane gets wrong: the unit of temperature."""
        lost = self.weights[self.rows @ point <= RIGHT]
        return float(lost.mean() if len(lost) else self.weights.min())

    @cached_property
    def _hard_row_normals(self) -> Floats:
        return np.linalg.pinv(self.hard_rows).astype(float)


def best_of(*candidates: Candidate) -> Candidate:
    return min(candidates, key=lambda candidate: candidate.rank)
