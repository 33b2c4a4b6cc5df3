"""The frontiers over a limit that is tightened step by step: the number of features, or a disparity.

A rule that keeps one limit keeps every looser limit, and a bound under one limit holds under every tighter
limit. So the fewest errors fall like a staircase as the limit rises, and each answer serves many levels.
"""

import math
from abc import abstractmethod
from typing import Any, NamedTuple

import pandas as pd

from mipdisc.analyses.inquiry import Agenda, Finding, Inquiry, Query, status_of, yes_or_no
from mipdisc.bounds import closes
from mipdisc.families.planes import OnePlane
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.runs.outcome import Ending
from mipdisc.search.state import Enough

SAME_DISPARITY = 1e-9  # two disparities that are closer than this count as equal


class Stair(NamedTuple):
    """A rule, its errors, and the tightest limit that it keeps."""

    errors: float
    level: float
    rule: Rule


class Staircase(Agenda[float]):
    """
    Attributes:
        stairs: The known rules that no other beats in both errors and level, from the fewest errors.
        bounds: The bound under each limit that was searched.
    """

    name = "frontier"

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.stairs: list[Stair] = []
        self.bounds: dict[float, float] = {}
        for rule in OnePlane().constants(problem):
            self.offer(rule)

    @abstractmethod
    def level_of(self, rule: Rule) -> float: ...

    @abstractmethod
    def limited(self, level: float) -> Problem: ...

    @abstractmethod
    def levels(self) -> list[float]:
        """The limits whose answers give the whole frontier, in the order in which to ask."""

    @property
    def share_done(self) -> float:
        return 1 - len(self.open_questions()) / max(len(self.levels()), 1)

    def best(self, level: float) -> Stair | None:
        return next((stair for stair in self.stairs if stair.level <= level + SAME_DISPARITY / 2), None)

    def bound(self, level: float) -> float:
        looser = (bound for limit, bound in self.bounds.items() if limit >= level - SAME_DISPARITY / 2)
        return max(looser, default=0.0)

    def open_questions(self) -> list[float]:
        return [level for level in self.levels() if not self._is_settled(level)]

    def query(self, key: float) -> Query:
        """A rule that meets the bound of a looser limit is optimal, and needs no proof of its own."""
        best = self.best(key)
        return Query(self.limited(key), best and best.rule, Enough(errors=self.bound(key)))

    def learn(self, key: float, finding: Finding) -> None:
        self.bounds[key] = max(finding.bound, self.bounds.get(key, 0.0))
        if finding.rule:
            self.offer(finding.rule)

    def offer(self, rule: Rule) -> None:
        """Keep a rule unless another beats it. It replaces a rule with which it ties."""
        if self.problem.admits(rule):
            known = [Stair(self.problem.errors(rule), self.level_of(rule), rule), *self.stairs]
            self.stairs = []
            for stair in sorted(known, key=lambda stair: stair.level):
                if not self.stairs or not closes(stair.errors, self.stairs[0].errors, self.problem.unit):
                    is_same_level = self.stairs and stair.level - self.stairs[0].level < SAME_DISPARITY / 2
                    self.stairs[: bool(is_same_level)] = [stair]

    def polish(self, inquiry: Inquiry, *only: Stair) -> None:
        for stair in only or tuple(self.stairs):
            self.offer(inquiry.polished(self.limited(stair.level), stair.rule))

    def row(self, level: float, ending: Ending) -> dict[str, Any]:
        best = self.best(level)
        figures = status_of(self.problem, best.errors if best else math.nan, self.bound(level), ending)
        return figures | {"rule": best and best.rule}

    def _is_settled(self, level: float) -> bool:
        best, bound = self.best(level), self.bound(level)
        return closes(bound, best.errors, self.problem.unit) if best else bound == math.inf


class FewestErrors(Staircase):
    """A staircase of one step: the best rule under the problem's own constraints."""

    name = "best rule"

    def level_of(self, rule: Rule) -> float:
        return 0.0

    def limited(self, level: float) -> Problem:
        return self.problem

    def levels(self) -> list[float]:
        return [0.0]


class FeatureFrontier(Staircase):
    """The fewest errors with at most 1, 2, 3 and more of the table's columns."""

    @property
    def most(self) -> int:
        return self.problem.constraints.max_features or len(self.problem.columns)

    def level_of(self, rule: Rule) -> float:
        return max(rule.width, 1)

    def limited(self, level: float) -> Problem:
        return self.problem if level >= self.most else self.problem.constrained(max_features=int(level))

    def levels(self) -> list[float]:
        """The loosest limit goes first, since its bound holds for all of the others."""
        return [self.most, *range(1, self.most)]

    def table(self, inquiry: Inquiry, ending: Ending) -> pd.DataFrame:
        self.polish(inquiry)
        return pd.DataFrame([{"features": k} | self.row(k, ending) for k in range(1, self.most + 1)])


class DisparityStaircase(Staircase):
    """A staircase over the disparity of one rate. The problem's own limits on every rate stay."""

    def __init__(self, problem: Problem, rate: str) -> None:
        problem.with_max_disparity({rate: 0.0})  # which refuses groups that do not have this rate
        self.rate, self.loosest = rate, problem.max_disparity.get(rate, 1.0)
        super().__init__(problem)

    def level_of(self, rule: Rule) -> float:
        return self.problem.disparity(rule)[self.rate]

    def limited(self, level: float) -> Problem:
        return self.problem.with_max_disparity({**self.problem.max_disparity, self.rate: level})


class DisparityFrontier(DisparityStaircase):
    """The fewest errors under each limit that is a multiple of `step`, or with a step of 0 under every limit.

    Only the highest such limit below each known rule needs a search. Its bound holds down to the next rule.
    The multiples begin at one step. A limit of exactly 0 is met only by a coincidence of the groups' counts,
    and proving that there is none would take all of the time.
    """

    def __init__(self, problem: Problem, rate: str, step: float) -> None:
        self.step = step
        super().__init__(problem, rate)

    def levels(self) -> list[float]:
        below = [stair.level - SAME_DISPARITY for stair in self.stairs if stair.level >= SAME_DISPARITY]
        if self.step:
            below = [round(level // self.step * self.step, 12) for level in below if level >= self.step]
        return list(dict.fromkeys([self.loosest, *below]))

    def table(self, inquiry: Inquiry, ending: Ending) -> pd.DataFrame:
        self.polish(inquiry)
        rows = [
            {"disparity": best.level if best else math.nan, "max_disparity": level} | self.row(level, ending)
            for level in sorted(self.levels())
            if (best := self.best(level)) or not self.stairs
        ]
        table = pd.DataFrame(rows)
        table.attrs |= {"rate": self.rate, "bounds": sorted(self.bounds.items())}
        return table


class LeastDisparity(DisparityStaircase):
    """The least disparity of any rule that makes no more errors than a given rule, found by bisection."""

    name = "least disparity"
    NARROW = 0.01  # an interval below this width is not halved again

    def __init__(self, problem: Problem, rate: str, rule: Rule) -> None:
        super().__init__(problem, rate)
        self.enough = yes_or_no(problem, problem.errors(rule))
        self.offer(rule)

    @property
    def fairest(self) -> Stair:
        return [stair for stair in self.stairs if stair.errors <= self.enough.errors][-1]

    @property
    def excluded(self) -> float:
        """The highest limit that is proved to allow no rule with so few errors; below 0 if there is none."""
        return max(
            (limit for limit, bound in self.bounds.items() if bound > self.enough.errors), default=-1.0
        )

    def levels(self) -> list[float]:
        """The middle of the interval that is left, and the limit that only a fairer rule keeps."""
        low, high = max(self.excluded, 0.0), self.fairest.level - SAME_DISPARITY
        return [(low + high) / 2] * (high - low > self.NARROW) + [high] * (high >= 0)

    def query(self, key: float) -> Query:
        return super().query(key)._replace(enough=self.enough)

    def _is_settled(self, level: float) -> bool:
        return level <= self.excluded
