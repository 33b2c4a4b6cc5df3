"""The frontier between the two kinds of error: the convex hull of the ROC points of all planes.

Two neighbouring points of the known hull tie under one pair of class costs. A search under those costs either
finds a rule beyond their edge, which is a new point, or proves that there is none. Errors come in whole
units, so an edge needs no search if the bounds of its neighbours leave no whole point beyond it.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mipdisc.analyses.inquiry import Agenda, Finding, Inquiry, Query, merged, status_of
from mipdisc.analyses.shifts import Shifts
from mipdisc.bounds import closes
from mipdisc.costs import common_unit
from mipdisc.families.planes import OnePlane
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.runs.outcome import Ending

PARTS = 1e6  # a class whose weights share no unit is measured in this many parts of its total weight
MOST_LISTED = 20_000  # units in a class, up to which the whole points that the bounds allow are listed


class Mistakes(NamedTuple):
    """The weight of a rule's false positives and false negatives, each in the unit of its class."""

    alarms: float
    misses: float


class ClassCosts(NamedTuple):
    """The cost of one unit of false positives, and of one unit of false negatives."""

    alarm: float
    miss: float

    @classmethod
    def tying(cls, left: Mistakes, right: Mistakes) -> "ClassCosts":
        """The costs under which two points tie. With small whole costs, the search can round bounds up."""
        alarm, miss = left.misses - right.misses, right.alarms - left.alarms
        divisor = math.gcd(int(alarm), int(miss)) if alarm.is_integer() and miss.is_integer() else 1
        return cls(alarm / divisor, miss / divisor)

    def of(self, point: Mistakes) -> float:
        return self.alarm * point.alarms + self.miss * point.misses


EQUAL_COSTS = ClassCosts(1.0, 1.0)


class ClassFrontier(Agenda[ClassCosts]):
    """A question for each edge of the known hull: does any rule lie beyond it?

    Attributes:
        units: The unit of each class, in the problem's weights.
        counted: The problem with its rows merged, and each weight in the unit of its class.
        rules: A rule for each point of the known hull, from the fewest false positives to the most.
        bounds: For each pair of costs that was searched, the total cost that no rule can beat.
    """

    name = "frontier"

    def __init__(self, problem: Problem) -> None:
        units = [common_unit(problem.weights[own]) for own in (~problem.y, problem.y)]
        self.units = np.array([unit or problem.class_totals[k] / PARTS for k, unit in enumerate(units)])
        counts = problem.weights / self.units[problem.classes]
        counts = np.where(np.array(units, dtype=bool)[problem.classes], counts.round(), counts)
        self.problem, self.counted = problem, merged(problem.restated(weights=counts))
        self.rules: dict[Mistakes, Rule] = {}
        self.bounds: dict[ClassCosts, float] = {}
        negatives, positives = self.counted.class_totals.tolist()
        # These costs rank the rules by one kind of error, and break ties by the other.
        self._fewest_alarms, self._fewest_misses = (
            ClassCosts(positives + 1, 1.0),
            ClassCosts(1.0, negatives + 1),
        )
        # For each number of false positives, the fewest false negatives that the bounds allow.
        is_listed = all(units) and max(negatives, positives) <= MOST_LISTED
        self._alarms = np.arange(negatives + 1 if is_listed else 0.0)
        self._least_misses = np.zeros(len(self._alarms))
        self._keep(OnePlane().constants(problem))

    @property
    def share_done(self) -> float:
        return 1 - len(self.open_questions()) / (len(self.rules) + 1)

    def open_questions(self) -> list[ClassCosts]:
        """The edges that have the most room beyond them go first, since their bounds may close the others."""
        if not self.rules:
            return [] if self._is_infeasible else [EQUAL_COSTS]
        points = list(self.rules)
        edges = [ClassCosts.tying(left, right) for left, right in pairwise(points)]
        sides = [ClassCosts(1.0, 0.0), *edges, ClassCosts(0.0, 1.0)]
        order = sorted(range(len(edges)), key=lambda k: -_room(points[k], points[k + 1], *sides[k : k + 3]))
        tests = [(edges[k], points[k]) for k in order]
        # Constraints may exclude the constant rules, and then the ends of the hull are not known either.
        tests += [(self._fewest_alarms, points[0])] * bool(points[0].alarms)
        tests += [(self._fewest_misses, points[-1])] * bool(points[-1].misses)
        return [costs for costs, point in tests if not self._is_best(point, costs)]

    def query(self, key: ClassCosts) -> Query:
        weights = self.counted.weights * np.where(self.counted.y, key.miss, key.alarm)
        cheapest = min(self.rules, key=key.of, default=None)
        return Query(self.counted.restated(weights=weights), self.rules[cheapest] if cheapest else None)

    def learn(self, key: ClassCosts, finding: Finding) -> None:
        if finding.bound > self.bounds.get(key, 0.0):
            self.bounds[key] = finding.bound
            least = np.ceil((np.floor(finding.bound) - key.alarm * self._alarms) / key.miss)
            self._least_misses = np.maximum(self._least_misses, least)
        if finding.rule and self._mistakes(finding.rule) not in self.rules:
            shifts = Shifts.of(self.counted, finding.rule)
            pairs = zip(shifts.false_positives.tolist(), shifts.false_negatives.tolist(), strict=True)
            places = {Mistakes(*pair): place for place, pair in enumerate(pairs)}
            new = [point for point in _lower_hull([*places, *self.rules]) if point not in self.rules]
            self._keep([finding.rule, *(shifts.rule(self.problem, places[point]) for point in new)])

    def table(self, inquiry: Inquiry, ending: Ending) -> pd.DataFrame:
        self._keep([inquiry.polished(self.problem, rule) for rule in self.rules.values()])
        points = list(self.rules)
        edges = [*(ClassCosts.tying(left, right) for left, right in pairwise(points)), self._fewest_misses]
        self.bounds |= {costs: bound for costs in edges if (bound := self._bound(costs))}
        rows = [self._row(point, edge, ending) for point, edge in zip(points, edges, strict=False)]
        if not rows:
            figures = ("false_positives", "false_negatives", "sensitivity", "specificity")
            status = status_of(self.problem, math.nan, math.inf if self._is_infeasible else 0.0, ending)
            rows = [dict.fromkeys(figures, math.nan) | status | {"edge_proved": False, "rule": None}]
        table = pd.DataFrame(rows)
        table.attrs["bounds"] = [
            (*(costs / self.units).tolist(), bound) for costs, bound in self.bounds.items()
        ]
        return table

    def _row(self, point: Mistakes, edge: ClassCosts, ending: Ending) -> dict[str, Any]:
        problem, rule = self.problem, self.rules[point]
        wrong, (negatives, positives) = problem.wrong(rule), problem.class_totals
        alarms, misses = (math.fsum(problem.weights[wrong & own]) for own in (~problem.y, problem.y))
        errors = math.fsum(problem.weights[wrong])
        return {
            "false_positives": alarms,
            "false_negatives": misses,
            "sensitivity": 1 - misses / positives,
            "specificity": 1 - alarms / negatives,
            **status_of(problem, errors, self._least_errors(point, errors), ending),
            "edge_proved": not point.misses or self._is_best(point, edge),
            "rule": rule,
        }

    @property
    def _is_infeasible(self) -> bool:
        return math.inf in self.bounds.values()

    def _bound(self, costs: ClassCosts) -> float:
        allowed = costs.alarm * self._alarms + costs.miss * self._least_misses
        return max(self.bounds.get(costs, 0.0), float(allowed.min()) if len(allowed) else 0.0)

    def _is_best(self, point: Mistakes, costs: ClassCosts) -> bool:
        return closes(self._bound(costs), costs.of(point))

    def _least_errors(self, point: Mistakes, errors: float) -> float:
        """A bound on the rules that are no worse than this point in either kind of error.

        Such a rule can cost less than the point by no more than the distance to a bound. It saves the most
        errors if all of that saving is on the cheaper kind.
        """
        saving = errors
        for costs, bound in self.bounds.items():
            distance = 0.0 if closes(bound, costs.of(point)) else costs.of(point) - bound
            saving = min(saving, distance * float((self.units / costs).max()))
        unit = self.problem.unit
        return max(0.0, errors - (math.floor(saving / unit + 1e-6) * unit if unit else saving))

    def _mistakes(self, rule: Rule) -> Mistakes:
        wrong, y = self.counted.wrong(rule), self.counted.y
        return Mistakes(*(math.fsum(self.counted.weights[wrong & own]) for own in (~y, y)))

    def _keep(self, rules: Iterable[Rule]) -> None:
        """Add the rules that keep the side constraints, and drop all that are not on the hull."""
        known = self.rules | {self._mistakes(rule): rule for rule in rules if self.problem.admits(rule)}
        self.rules = {point: known[point] for point in _lower_hull(known)}


def _room(left: Mistakes, right: Mistakes, before: ClassCosts, own: ClassCosts, after: ClassCosts) -> float:
    """How much less than an edge a rule could cost, if only the two neighbouring edges were proved."""

    def turn(first: ClassCosts, second: ClassCosts) -> float:
        return first.alarm * second.miss - first.miss * second.alarm

    return (
        (right.alarms - left.alarms) / own.miss * turn(before, own) * turn(own, after) / turn(before, after)
    )


def _lower_hull(points: Iterable[Mistakes]) -> list[Mistakes]:
    """The points that are the only cheapest under some costs, by rising false positives."""
    hull: list[Mistakes] = []
    for point in sorted(points):
        if hull and point.misses >= hull[-1].misses:
            continue
        while len(hull) > 1 and not _is_below(hull[-1], hull[-2], point):
            hull.pop()
        hull.append(point)
    return hull


def _is_below(middle: Mistakes, left: Mistakes, right: Mistakes) -> bool:
    """Whether the middle point lies below the line between the others, by more than rounding."""
    fall = (left.misses - middle.misses) * (right.alarms - left.alarms)
    return fall > (left.misses - right.misses) * (middle.alarms - left.alarms) * (1 + 1e-13)
