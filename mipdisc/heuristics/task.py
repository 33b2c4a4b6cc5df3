"""One plane's question in frame coordinates: find v with a_i . v > 0 for the greatest weight of rows."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask

LENGTH = 1e6  # of a point whose thresholds are between 1 and 2, so margins under 1e-6 count as errors
RIGHT = 0.5  # the score above which a row is safely right


class Candidate(NamedTuple):
    """A plane, with its errors past the caps and in all."""

    excess: float
    errors: float
    point: Floats

    @property
    def rank(self) -> tuple[float, float]:
        return self.excess, self.errors

    def beats(self, other: "Candidate") -> bool:
        return self.rank < (other.excess, other.errors * (1 - 1e-12))


@dataclass(frozen=True, eq=False)
class Task:
    """Unit rows with weights, and the constraints on a plane for them."""

    rows: Floats
    weights: Floats
    positive: Mask
    thresholds: Floats  # random, between 1 and 2, which rids the walk of ties
    walls: Floats  # linearly independent unit rows that must be right
    caps: Floats = field(default_factory=lambda: np.full(2, math.inf))  # on each class's errors
    settled: Floats = field(default_factory=lambda: np.zeros(2))  # each class's errors on rows left out
    length: float = LENGTH

    @classmethod
    def of(cls, rows: Floats, weights: Floats, positive: Mask) -> "Task":
        thresholds = np.random.default_rng(0).uniform(1, 2, len(rows))
        return cls(rows, weights, positive, thresholds, rows[:0], length=max(LENGTH, 100.0 * len(rows)))

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def dimension(self) -> int:
        return self.rows.shape[1]

    def only(self, kept: Ints | Mask) -> "Task":
        return replace(
            self,
            rows=self.rows[kept],
            weights=self.weights[kept],
            positive=self.positive[kept],
            thresholds=self.thresholds[kept],
        )

    def near(self, point: Floats, count: int) -> tuple["Task", float]:
        """The task on the `count` rows nearest to a plane, and the least score of a row left out."""
        if self.size <= count:
            return self, math.inf
        scores = self.rows @ point
        distances = np.abs(scores)
        order = np.argpartition(distances, count)
        wrong = scores <= RIGHT
        wrong[order[:count]] = False
        window = replace(self.only(order[:count]), settled=self.losses(wrong))
        return window, float(distances[order[count]])

    def losses(self, wrong: Mask) -> Floats:
        at = np.flatnonzero(wrong)
        return self.settled + np.bincount(self.positive[at], self.weights[at], minlength=2)

    def placed(self, direction: Floats) -> Floats:
        """A direction as a point of the walk: of about the usual length, and inside the walls."""
        length = math.sqrt(direction @ direction)
        if not length:
            return self.placed(np.ones(self.dimension))
        point = direction * (1.0001 if 0.9 <= length / self.length <= 10 else self.length / length)
        if len(self.walls):
            point += self._wall_normals @ np.maximum(0.0, 1.0001 - self.walls @ point)
        return point

    def judge(self, direction: Floats) -> Candidate:
        point = self.placed(direction)
        losses = self.losses(self.rows @ point <= RIGHT)
        return Candidate(float(np.maximum(0.0, losses - self.caps).sum()), float(losses.sum()), point)

    def typical_weight(self, point: Floats) -> float:
        """The mean weight of the rows that a plane gets wrong: the unit of temperature."""
        lost = self.weights[self.rows @ point <= RIGHT]
        return float(lost.mean() if len(lost) else self.weights.min())

    @cached_property
    def _wall_normals(self) -> Floats:
        return np.linalg.pinv(self.walls)
