"""The rows that the searches for machines and trees work on, and their one-plane subproblems."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.geometry.rows import distinct_rows, draw_by_weight
from mipdisc.heuristics.subproblem import Subproblem
from mipdisc.problem import Problem


@dataclass(frozen=True, eq=False)
class ClassRows:
    """Distinct rows in the user's units. `counts` says how many of the table's rows each stands for."""

    points: Floats
    classes: Ints
    weights: Floats
    counts: Floats

    @classmethod
    def of(cls, problem: Problem) -> Self:
        """In an order of their own, so that the table's order does not change the rule."""
        live = np.flatnonzero(problem.weights)
        table = np.column_stack([problem.X[live], problem.classes[live]])
        first, copies = distinct_rows(table)
        order = np.argsort(np.einsum("ij,j->i", table, np.log(np.arange(table.shape[1]) + np.pi))[first])
        weights, counts = np.bincount(copies, problem.weights[live]), np.bincount(copies)
        source = live[first[order]]
        return cls(
            problem.X[source],
            problem.classes[source],
            weights[order].astype(float),
            counts[order].astype(float),
        )

    def __len__(self) -> int:
        return len(self.classes)

    def sample(self, count: int, rng: np.random.Generator) -> "ClassRows":
        """At most `count` rows, drawn by weight, that together weigh as much as all."""
        if len(self) <= count:
            return self
        shuffled = rng.permutation(len(self))
        drawn, weights = draw_by_weight(self.weights[shuffled], count, rng)
        drawn = shuffled[drawn]
        counts = self.counts[drawn] * weights / self.weights[drawn]
        return ClassRows(self.points[drawn], self.classes[drawn], weights, counts)

    def stages(self, first: int, growth: int, rng: np.random.Generator) -> list["ClassRows"]:
        """Ever larger samples, of which the last is all the rows."""
        stages, count = [], first
        while 2 * count < len(self):
            stages.append(self.sample(count, rng))
            count *= growth
        return [*stages, self]


def sides_subproblem(
    rows: Floats, above: Mask, weights: Floats, lift: Floats, hard_rows: Floats, rng: np.random.Generator
) -> Subproblem:
    """The subproblem of a plane that should have these unit rows above it, and the others below."""
    signed = rows * np.where(above, 1.0, -1.0)[:, None]
    return Subproblem(signed, weights, above, rng.uniform(1, 2, len(rows)), lift, hard_rows)
