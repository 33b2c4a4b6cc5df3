"""The incumbent of a search by parts: the best rule so far."""

import math

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.deadline import Deadline
from mipdisc.geometry.polish import levels_of
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.search.conflicts.presolve import Scale


class Incumbent:
    """The best rule that keeps the side constraints, recounted, or None.

    Attributes:
        best: The least errors that the search has seen, in ticks. The rule makes as many, unless rounding
            spoilt it. With no rule, it is more than any rule can make.
        shared: The same as an array, which threads lower as they find rules.
        plane: The rule's weights, towards the positive class, and its offset; None for a constant rule.
    """

    def __init__(self, problem: Problem, deadline: Deadline) -> None:
        self.problem, self.deadline, self.scale = problem, deadline, Scale.of(problem)
        self.ticks = self.scale.to_ticks(problem.weights)
        self.rule: Rule | None = None
        self.plane: Floats | None = None
        self.errors, self.wrong_rows = math.inf, len(self.ticks) // 4
        self.best = self.beyond_any = 2 * float(self.ticks.sum())
        self.shared = np.array([self.best])

    def offer(self, rule: Rule) -> None:
        wrong = self.problem.wrong(rule)
        errors = math.fsum(self.problem.weights[wrong])
        if errors >= self.errors or not self.problem.admits(rule):
            return
        self.rule, self.errors, self.wrong_rows = rule, errors, int(np.count_nonzero(self.ticks[wrong]))
        level = levels_of(self.problem, rule)[0] if rule.planes else None
        self.plane = np.append(level.weights, level.offset) if level else None
        self._lower(float(self.ticks[wrong].sum()))
        self.deadline.log.report(incumbent=errors)

    def offer_plane(self, plane: Floats, errors: float = math.inf) -> None:
        """Offer a plane, with its errors if a task has counted them."""
        self._lower(errors)
        weights = np.where(plane[:-1] * self.problem.constraints.signs < 0, 0.0, plane[:-1])  # by rounding
        if np.isfinite(plane).all():
            self.offer(self.problem.rule([(weights, float(plane[-1]), True)], False))

    def _lower(self, errors: float) -> None:
        self.best = min(self.best, errors)
        self.shared[0] = min(self.shared[0], self.best)
