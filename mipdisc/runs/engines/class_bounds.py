"""True bounds for machines and oblique trees that need no model."""

import itertools
import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from mipdisc.bounds import Bound, true_bound
from mipdisc.deadline import Deadline
from mipdisc.families import NotInFamilyError
from mipdisc.families.planes import OnePlane
from mipdisc.heuristics.one_plane import plane_search
from mipdisc.problem import Problem
from mipdisc.rule.base import BaseRule
from mipdisc.runs.engines.heuristic import QuickStart
from mipdisc.runs.engines.search import ExactSearch
from mipdisc.runs.outcome import Ending, Outcome
from mipdisc.runs.question import Question
from mipdisc.runs.steps import Engine, Step, run_steps


@dataclass(frozen=True)
class RowCountBound(Engine):
    """The errors that a count of the rows shows every rule to make."""

    def run(self, question: Question, incumbent: BaseRule | None, deadline: Deadline) -> Outcome:
        bound = Bound(0.0 if deadline.expired else question.family.least_errors(question.problem))
        return Outcome(rule=incumbent, ending=Ending.STOPPED.unless_expired(deadline), bound=bound)


@dataclass(frozen=True)
class ClassPairs(Engine):
    """The conflict search on each pair of classes, whose bounds the family combines.

    A pair's plane is also a rule of the family. It is the optimum for a machine of two classes, and the best
    of them is the optimum for a tree with one split.
    """

    def run(self, question: Question, incumbent: BaseRule | None, deadline: Deadline) -> Outcome:
        problem, family, totals = question.problem, question.family, question.problem.class_totals
        pairs = sorted(itertools.combinations(range(len(totals)), 2), key=lambda pair: totals[[*pair]].min())
        bounds, nodes = np.zeros((len(totals), len(totals))), 0
        settings, steps = (
            replace(question.settings, gap=0.0),
            [Step(QuickStart(), 0.5), Step(ExactSearch(plane_search))],
        )
        with deadline.log.phase("search"):
            for done, (first, second) in enumerate(pairs):  # the small ones first, which leave time over
                if deadline.expired:
                    break
                pair, turn = _pair(problem, first, second), deadline.share(1 / (len(pairs) - done)).unlogged()
                found = run_steps(Question(pair, OnePlane(), settings), steps, None, turn)
                bounds[first, second] = bounds[second, first] = true_bound(pair, found.bound)
                nodes += found.nodes or 0
                with suppress(NotInFamilyError):
                    incumbent = problem.best(incumbent, family.adopt(problem, found.rule))
        bound, unit = family.bound_from_pairs(problem, bounds), problem.unit
        if unit:  # errors come in whole units
            bound = max(bound, math.ceil(bound / unit * (1 - 1e-9)) * unit)
        ending = Ending.STOPPED.unless_expired(deadline)
        return Outcome(rule=incumbent, ending=ending, bound=Bound(bound), solver="builtin", nodes=nodes)


def _pair(problem: Problem, first: int, second: int) -> Problem:
    """The rows of two classes, with no side constraint."""
    rows = np.flatnonzero(np.isin(problem.classes, (first, second)))
    return problem.two_classes(
        rows, problem.classes[rows] == second, (problem.labels[first], problem.labels[second])
    )
