"""The presolved problem that the search works on, and its incumbent: the best rule so far."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Floats
from mipdisc.deadline import Deadline
from mipdisc.geometry.fragility import conflict_tolerance, fragility
from mipdisc.geometry.frame import build_frame
from mipdisc.geometry.polish import levels_of
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.search.conflicts.table import Table, lay_out
from mipdisc.search.conflicts.tasks import Subtree

MAX_NODE_WORK = 2e9  # rows x wrong rows x d x d at which a node takes about a second


@dataclass(frozen=True)
class Scale:
    """Weights count in whole `unit`s, and a unit has `ticks` parts."""

    unit: float
    ticks: int

    @classmethod
    def of(cls, problem: Problem) -> "Scale":
        if problem.unit:
            return cls(problem.unit, 10_000)
        lightest = problem.weights[problem.weights > 0].min()
        return cls(2.0 ** (math.floor(math.log2(lightest)) - 36), 1)

    def to_ticks(self, weights: Floats) -> Floats:
        return np.round(weights / self.unit) * self.ticks

    def to_weight(self, ticks: float) -> float:
        return ticks / self.ticks * self.unit


class Presolved:
    """The distinct rows, with weights in ticks that leave out what every plane gets wrong.

    Attributes:
        names: Each row's number in the table, from 1.
        fragility: Why floating point may see false conflicts in this table, or None.
        best: The least errors that the search has seen. The rule makes as many, unless rounding spoilt it.
        incumbent, stop: Arrays of one element that threads share: the least errors, and the stop flag.
    """

    def __init__(self, problem: Problem, deadline: Deadline, rule: Rule) -> None:
        self.problem, self.deadline, self.scale = problem, deadline, Scale.of(problem)
        frame = build_frame(problem.X, problem.y, self.scale.to_ticks(problem.weights), deadline=deadline)
        self.whitening, self.constant = frame.whitening, frame.constant
        self.rows, self.weights, self.names = frame.rows, frame.weights, frame.source + 1
        self.fragility = fragility(problem.X[frame.source], frame.whitening)
        self.incumbent, self.stop = np.array([np.inf]), np.array([False])
        self.best = self.errors = np.inf
        self.offer(rule)

    @cached_property
    def table(self) -> Table:
        return self.table_of(np.arange(len(self.rows)))

    def table_of(self, chosen: NDArray[np.integer]) -> Table:
        tolerance = conflict_tolerance(self.problem.X[self.names[chosen] - 1], self.whitening)
        return lay_out(self.rows[chosen], self.weights[chosen], self.scale.ticks, tolerance)

    @property
    def affordable(self) -> bool:
        """Whether a node of the whole table is quick enough to search."""
        count, d = self.rows.shape
        return count * max(self.wrong_rows, 8) * d * d <= MAX_NODE_WORK

    def root(self) -> Subtree:
        return Subtree(np.zeros(len(self.rows), dtype=np.int8), self.point)

    def in_weights(self, ticks: float) -> float:
        """Errors or a bound, in the user's weights."""
        return self.scale.to_weight(ticks + self.constant)

    def offer(self, rule: Rule) -> None:
        """Keep the rule if it is the best so far."""
        if (errors := self.problem.errors(rule)) >= self.errors:
            return
        wrong = self.problem.wrong(rule)[self.names - 1]
        self.rule, self.errors, self.wrong_rows = rule, errors, int(wrong.sum())
        self._lower(float(self.weights[wrong].sum()))
        level = levels_of(self.problem, rule)[0] if rule.planes else None
        point = self.whitening.direction(level.weights, level.offset) if level else self.weights @ self.rows
        length = np.linalg.norm(point)
        self.point = point / length if length else np.eye(len(point))[0]
        self.deadline.log.report(incumbent=errors)

    def offer_point(self, point: Floats, errors: float = np.inf) -> None:
        """Offer a direction, with its errors if a task has counted them."""
        self._lower(errors)
        self.offer(self.problem.rule([(*self.whitening.plane(point), True)], False))

    def _lower(self, errors: float) -> None:
        self.best = min(self.best, errors)
        self.incumbent[0] = min(self.incumbent[0], self.best)
