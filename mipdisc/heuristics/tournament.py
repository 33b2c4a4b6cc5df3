"""The outer loop of the searches for machines and oblique trees.

Many starts are made, and they compete in rounds. Each round keeps the best few, and shakes them: it perturbs
a candidate and runs the local search again. The rounds end when one candidate is left. A large table is
searched on a sample, and the winner is then refitted on ever larger samples.

A family supplies the moves, as a subclass of `LocalSearch`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.geometry.frame import OutOfTime
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.plane import SAMPLE_GROWTH
from mipdisc.problem import Problem

C = TypeVar("C")  # a rule in the form that its local search works on

SAMPLE_ROWS = 2_000  # a table of more than twice as many is explored on a sample


class Schedule(NamedTuple):
    """The size of a tournament at a budget of 1."""

    starts: int
    survivors: float  # the share of the candidates that go on to the next round
    shakes: int  # in each round, shared among its candidates
    agreeing: float = math.inf  # the rounds end early once this many candidates share the best cost


class LocalSearch(ABC, Generic[C]):
    """A family's moves on one set of rows. Each move returns a candidate that it has already improved.

    Attributes:
        factors: A Lagrange multiplier for each class. Moves that cannot keep the caps themselves multiply the
            weights by it, so that they end near the caps.
        unit: The weight of a typical row, in which temperatures are measured.
    """

    schedule: Schedule

    def __init__(self, problem: Problem, rows: Rows, effort: Effort) -> None:
        self.problem, self.rows, self.effort, self.rng = problem, rows, effort, effort.rng
        self.factors = np.ones(len(problem.labels))
        self.unit = float(np.median(rows.weights))

    @abstractmethod
    def started(self, turn: int) -> C:
        """A candidate from scratch."""

    @abstractmethod
    def resumed(self, rule: Any) -> C:
        """A candidate from a rule of the family, which may have been fitted to other rows."""

    @abstractmethod
    def shaken(self, candidate: C) -> C:
        """A candidate from a perturbed copy of this one."""

    @abstractmethod
    def rank(self, candidate: C) -> tuple[float, float]:
        """The errors above the caps, and then the cost. Less is better."""

    @abstractmethod
    def rule(self, candidate: C) -> Any:
        """The candidate in the user's units."""

    def losses(self, wrong: Mask) -> Floats:
        """The weight of these rows in each class."""
        rows = self.rows
        return np.bincount(rows.classes, rows.weights * wrong, len(self.problem.labels)).astype(float)

    def excess(self, losses: Floats) -> float:
        return float(np.maximum(losses - self.rows.caps, 0).sum())

    def steer(self, losses: Floats, step: float) -> None:
        """Raise the factor of each class that is over its cap by `step`, and lower the others towards 1."""
        self.factors = np.clip(self.factors * np.where(losses > self.rows.caps, step, step**-0.5), 1, 1e4)


def search_rows(problem: Problem) -> Rows:
    """The distinct rows in an order of their own, so that the table's order does not change the rule."""
    rows = replace(Rows.of(problem), classes=problem.classes).merged(cancel=False)
    table = np.column_stack([rows.points, rows.classes])
    return rows.only(np.argsort(np.einsum("ij,j->i", table, np.log(np.arange(table.shape[1]) + np.pi))))


def tournament_rules(
    search_on: Callable[[Rows, Effort], LocalSearch],
    rows: Rows,
    given: list[Any],
    effort: Effort,
    *,
    only_last: bool = False,
) -> Iterator[Any]:
    """Ever better rules. The `given` rules compete with the starts.

    `only_last` is for a cost that includes a price: a rule of higher cost can then have fewer errors, and the
    caller, who compares errors, would keep it.
    """
    if effort.expired:
        return
    first, *larger = _stages(rows, effort.rng)
    search = search_on(first, effort.in_half_the_time() if larger else effort)
    for best in _improvements(search, given):
        rule = search.rule(best)
        if not only_last:
            yield rule
    with suppress(OutOfTime):
        for stage in larger:
            if not effort.expired:
                search, factors = search_on(stage, effort), search.factors
                search.factors = factors
                rule = search.rule(search.resumed(rule))
                if not only_last:
                    yield rule
    if only_last:
        yield rule


def _stages(rows: Rows, rng: np.random.Generator) -> list[Rows]:
    """Ever larger samples, of which the last is all the rows."""
    stages, count = [], SAMPLE_ROWS
    while 2 * count < len(rows):
        stages.append(rows.only(rng.permutation(len(rows))).sample(count, rng))
        count *= SAMPLE_GROWTH
    return [*stages, rows]


def _improvements(search: LocalSearch[C], given: list[Any]) -> Iterator[C]:
    """Ever better candidates, at least one."""
    least = (math.inf, math.inf)
    for candidate in _candidates(search, given):
        if (rank := search.rank(candidate)) < least:
            least = rank
            yield candidate
        if not any(least) or search.effort.expired:
            return


def _candidates(search: LocalSearch[C], given: list[Any]) -> Iterator[C]:
    schedule, budget = search.schedule, search.effort.budget
    pool: list[tuple[tuple[float, float], C]] = []

    def is_agreed() -> bool:
        ranks = [rank for rank, _ in pool]
        return ranks.count(min(ranks)) >= max(2, schedule.agreeing * budget)

    for turn in range(-len(given), max(1, math.ceil(schedule.starts * budget))):
        found = search.resumed(given[turn]) if turn < 0 else search.started(turn)
        pool.append((search.rank(found), found))
        yield found
    while True:
        pool = sorted(pool, key=lambda entry: entry[0])[: max(1, int(len(pool) * schedule.survivors))]
        for _ in range(math.ceil(schedule.shakes * budget / len(pool))):
            for place in range(len(pool)):
                found = search.shaken(pool[place][1])
                if (rank := search.rank(found)) <= pool[place][0]:
                    pool[place] = rank, found
                yield found
            if is_agreed():
                return
        if len(pool) == 1:
            return
