"""Run a heuristic on one thread or several, and keep its best rule."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np

from mipdisc.deadline import Deadline
from mipdisc.families import Family
from mipdisc.families.planes import OnePlane
from mipdisc.geometry.frame import OutOfTime
from mipdisc.heuristics.effort import Effort, Method
from mipdisc.heuristics.one_plane import plane_search
from mipdisc.problem import Problem
from mipdisc.rule.base import BaseRule

ONE_PLANE = OnePlane()


class Incumbent:
    """The best rule so far. Each is recounted in the user's units, so the history holds only real values."""

    def __init__(
        self, problem: Problem, deadline: Deadline, admits: Callable[[Any], bool] | None = None
    ) -> None:
        """`admits` says which rules are allowed. By default they are those that keep the side constraints."""
        self.problem, self.log, self._admits = problem, deadline.log, admits or problem.admits
        self.rule: Any = None
        self.objective, self.charged = math.inf, np.zeros(0, dtype=bool)

    def offer(self, rule: BaseRule) -> bool:
        """Keep the rule if it is allowed and is the best so far, and return whether it was kept."""
        charged = self.problem.charged(rule)
        objective = self.problem.objective(rule, charged)
        if objective >= self.objective or not self._admits(rule):
            return False
        self.rule, self.objective, self.charged = rule, objective, charged
        self.log.report(incumbent=objective)
        return True


def find_rule(
    problem: Problem,
    deadline: Deadline,
    family: Family = ONE_PLANE,
    method: Method = plane_search,
    *,
    seed: int = 0,
    budget: float = 1.0,
    jobs: int = 1,
    start: BaseRule | None = None,
) -> Any:
    """The best rule of the family that `method` finds, unpolished; None if none keeps the side constraints.

    It is never worse than a constant rule, nor than `start`, which must be of the family.
    """
    first = Incumbent(problem, deadline)
    for rule in filter(None, (start, *family.constants(problem))):
        first.offer(rule)
    if deadline.expired or not budget or not first.objective or not problem.features:
        return first.rule
    try:
        search = method(
            problem, family, start, Effort(deadline, np.random.default_rng(seed), budget), first.offer
        )
    except OutOfTime:
        return first.rule

    def run(job: int) -> Incumbent:
        incumbent = copy(first)
        with suppress(OutOfTime):
            for rule in search(Effort(deadline, np.random.default_rng([seed, job]), budget)):
                incumbent.offer(rule)
                if not incumbent.objective:
                    break
        return incumbent

    if jobs == 1:
        return run(0).rule
    with ThreadPoolExecutor(jobs) as threads:
        return min(threads.map(run, range(jobs)), key=lambda incumbent: incumbent.objective).rule
