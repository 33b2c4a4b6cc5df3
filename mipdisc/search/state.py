"""What all the parts of one search share: the best rule, the goal, and how much work the time allows."""

import math
from typing import NamedTuple

import numpy as np

from mipdisc.deadline import Deadline
from mipdisc.families.planes import PlaneList
from mipdisc.heuristics.finder import Incumbent
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.search.space import Guide, Planes
from mipdisc.search.ticks import Scale

EARLY_SHARE = 0.5  # of the time. After it, a proof that may not finish gives way to the bound.


class Enough(NamedTuple):
    """What ends a search before the optimum is proved, for a question that needs only a yes or a no.

    Attributes:
        errors: Any rule with at most these errors ends the search.
        bound: A proof that no rule has fewer errors than this ends the search.
    """

    errors: float = -math.inf
    bound: float = math.inf


ONLY_THE_OPTIMUM = Enough()


class SearchState:
    """Only the driver's thread changes this, apart from the two arrays that tasks share.

    Attributes:
        best: The least objective that the search has seen, in ticks. The incumbent's rule has that value,
            unless it lost a row to rounding on its way back to the user's units.
        beyond_any: More errors than any rule can make. It is `best` while no rule is known.
        shared, stop: The arrays `Task.incumbent` and `Task.stop`.
        width: How many tasks can run at a time.
        waited: The seconds that the driver has waited for tasks, which did `work`.
    """

    def __init__(
        self,
        problem: Problem,
        family: PlaneList,
        deadline: Deadline,
        *,
        gap: float,
        start: Rule | None,
        enough: Enough = ONLY_THE_OPTIMUM,
    ) -> None:
        self.problem, self.family, self.deadline, self.gap = problem, family, deadline, gap
        self.scale = Scale.of(problem)
        self.rows, self.step = self.scale.rows(problem), float(self.scale.ticks)
        self.incumbent = Incumbent(problem, deadline, lambda rule: not family.misfit(problem, rule))
        self.best = self.beyond_any = 2 * float(self.rows.weights.sum() + self.rows.lost.sum())
        if problem.prices and (largest := problem.constraints.integer_weights):
            dearest = problem.prices.of_weights(np.full(len(problem.features), largest), problem.column_of)
            self.best = self.beyond_any = self.beyond_any + dearest / self.scale.unit
        self._enough_errors = enough.errors
        self._enough_bound = min(self.beyond_any, float(self.scale.to_ticks(np.array(enough.bound))))
        self.shared, self.stop = np.array([self.best]), np.array([False])
        self.guide = Guide(None, len(self.rows) // 4)
        self.width, self.nodes, self.work, self.waited = 1, 0, 0.0, 0.0
        self._early = deadline.share(EARLY_SHARE)
        for rule in filter(None, (start, *family.constants(problem))):
            self.offer(rule)

    @property
    def goal(self) -> float:
        """The bound that ends the search: the best rule's errors, less the gap that the user accepts.

        It is lower if the question says that less is `Enough`.
        """
        if self.incumbent.objective <= self._enough_errors:
            return 0.0
        gap = math.floor(self.gap * self.best / self.step) * self.step if self.incumbent.rule else 0.0
        return min(self.best - gap, self._enough_bound)

    @property
    def plain_bound(self) -> float:
        """The bound that needs no search: what equal rows cost, or `beyond_any` if a limit cannot be kept."""
        limits = self.rows.limits
        if limits and (limits.factors.clip(max=0).sum(axis=1) > limits.most).any():
            return self.beyond_any
        return float(self.rows.lost.sum())

    @property
    def is_late(self) -> bool:
        return self._early.expired

    @property
    def work_per_second(self) -> float:
        return self.work / self.waited if self.work and self.waited else 1e9 * self.width

    @property
    def work_left(self) -> float:
        """The work that fits before the deadline, at the pace so far."""
        return self.deadline.remaining * self.work_per_second

    def offer(self, rule: Rule) -> None:
        """Keep a rule if it is of the family and, when recounted, is the best so far."""
        if self.incumbent.offer(rule):
            wrong = self.incumbent.charged[self.rows.source]
            self.guide = Guide(self.problem.plane_of(rule) if rule.planes else None, int(wrong.sum()))
            if self.problem.prices:
                self.lower_best(self.incumbent.objective / self.scale.unit)
            else:
                self.lower_best(float(self.rows.lost.sum() + self.rows.weights[wrong].sum()))

    def offer_planes(self, planes: Planes | None) -> None:
        if planes and all(
            np.isfinite(weights).all() and math.isfinite(offset) for weights, offset, _ in planes
        ):
            rule = self.problem.rule(planes, not planes[-1][2])
            # A plane from floating point keeps an equation only roughly, and the polish makes that exact.
            self.offer(
                self.family.polish(self.problem, rule, self.deadline)
                if self.problem.constraints.plane
                else rule
            )

    def lower_best(self, errors: float) -> None:
        self.best = min(self.best, errors)
        self.shared[0] = min(self.shared[0], self.best)
