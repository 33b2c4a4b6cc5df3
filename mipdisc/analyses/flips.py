"""`ambiguity`: the rows that a nearly best rule labels otherwise (Marx, Calmon and Ustun, 2020)."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from mipdisc.analyses.enclosure import Enclosure
from mipdisc.analyses.inquiry import (
    Agenda,
    Finding,
    Query,
    inquiring,
    merged,
    require_two_class_problem,
    yes_or_no,
)
from mipdisc.analyses.shifts import Shifts
from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.errors import InputError
from mipdisc.families.planes import OnePlane, in_features_of
from mipdisc.geometry.rows import distinct_rows
from mipdisc.problem import Problem
from mipdisc.result import Progress, Result
from mipdisc.rule import Rule
from mipdisc.rule.base import BaseRule
from mipdisc.side_constraints import WrongLimits

FIRST_BATCH = 64  # points


def ambiguity(
    problem: Problem,
    rule: Rule | Result,
    slack: float = 0.01,
    *,
    time_limit: float | None = 60,
    seed: int = 0,
    jobs: int = 1,
    client: Any = None,
    progress: Callable[[Progress], None] | None = None,
) -> pd.DataFrame:
    """For each row, find out whether a rule that is nearly as good gives it the other label.

    The other rules are the planes that keep the problem's side constraints. `time_limit` is for the whole
    call, and `seed`, `jobs`, `client` and `progress` are as for `fit`.

    Args:
        problem: The table, its weights and its side constraints.
        rule: One plane, or a result that has one.
        slack: How many more errors than `rule` another rule may make, as a share of the total weight.

    Returns:
        A row for each row of the problem, indexed by its position in the table. `label` is what `rule` gives
        it. `flippable` is True if another rule was found, False if there is proved to be none, and missing if
        the time ran out first. `witness` is that other rule, and `witness_errors` are its errors.
    """
    require_two_class_problem(problem, "ambiguity")
    with inquiring(time_limit, seed, jobs, client, progress) as inquiry:
        flips = Flips(problem, plane_in(problem, rule), slack)
        inquiry.settle(flips)
        return flips.table()


def plane_in(problem: Problem, given: object) -> Rule:
    """The user's rule of one plane, in the problem's features."""
    rule = given.rule if isinstance(given, Result) else given
    if not isinstance(rule, Rule) or len(rule.planes) > 1:
        raise InputError("the rule must be one plane, or a result that has one. For a card, use audit")
    return in_features_of(problem, rule)


def require_slack(slack: object) -> None:
    if isinstance(slack, bool) or not (isinstance(slack, Real) and 0 <= float(slack) <= 1):
        raise InputError(f"slack must be a share from 0 to 1, such as 0.01, not {slack!r}")


class Flips(Agenda[int]):
    """A question for each distinct point: does a rule within the allowed errors give it the other label?

    A point gets its label forced by a copy of it that weighs more than the allowed errors. Once a point is
    proved to keep its label, every later question forces that label too. This excludes no allowed rule, and
    it leaves the search far fewer planes to rule out. A point that lies among such points needs no search.

    Attributes:
        said: For each point, whether the rule calls it positive.
        witness_of: For each point, a position in `witnesses`, or -1.
        is_firm: The points that are proved to keep their label.
    """

    name = "ambiguity"
    scouts_first = False

    def __init__(self, problem: Problem, rule: Rule, slack: float) -> None:
        require_slack(slack)
        allowed = problem.errors(rule) + slack * math.fsum(problem.weights)
        self.problem, self.enough = problem, yes_or_no(problem, allowed)
        self.allowed_errors = self.enough.bound - problem.unit if problem.unit else allowed
        self.firsts, self.point_of = distinct_rows(problem.X)
        self.points = problem.X[self.firsts]
        self.said = (problem.wrong(rule) ^ problem.y)[self.firsts]
        self.witnesses: list[tuple[Rule, float]] = []
        self.witness_of = np.full(len(self.firsts), -1)
        self.is_firm = np.zeros(len(self.firsts), dtype=bool)
        self._merged, self._enclosure = merged(problem), Enclosure(self.points, self.said)
        self._searched: list[int] = []  # the firm points that took a search; the others follow from these
        self._order = _order_of(np.abs(rule.scores(self.points, problem.labels[1])))
        for known in (rule, *OnePlane().constants(problem)):
            self.offer(known)

    @property
    def is_open(self) -> Mask:
        return ~self.is_firm & (self.witness_of < 0)

    @property
    def share_done(self) -> float:
        return 1 - float(self.is_open.mean())

    def open_questions(self) -> list[int]:
        return self._order[self.is_open[self._order]].tolist()

    def infer(self, key: int) -> bool:
        self.is_firm |= self._enclosure.around(key, np.array(self._searched))
        return bool(self.is_firm[key])

    def query(self, key: int) -> Query:
        forced = np.array([*self._searched, key])
        labels = self.said[forced] ^ (forced == key)
        return Query(
            _forcing(self._merged, self.points[forced], labels, self.enough.bound), None, self.enough
        )

    def learn(self, key: int, finding: Finding) -> None:
        if finding.rule:
            self.offer(finding.rule)
        if finding.bound > self.enough.errors and self.witness_of[key] < 0:
            self.is_firm[key] = True
            self._searched.append(key)

    def offer(self, rule: Rule) -> None:
        """Take a rule as a witness, and also its plane moved as far to each side as the errors allow."""
        shifts = Shifts.of(self._merged, rule)
        allowed = np.flatnonzero(shifts.false_positives + shifts.false_negatives <= self.enough.errors)
        for candidate in (rule, *(shifts.rule(self.problem, k) for k in {*allowed[:1], *allowed[-1:]})):
            wrong = self.problem.wrong(candidate)
            flipped = ((wrong ^ self.problem.y)[self.firsts] != self.said) & (self.witness_of < 0)
            errors = math.fsum(self.problem.weights[wrong]) if flipped.any() else math.inf
            if errors <= self.enough.errors and self.problem.admits(candidate):
                self.witness_of[flipped] = len(self.witnesses)
                self.witnesses.append((candidate, errors))

    def table(self, as_given: Callable[[Rule], BaseRule] = lambda plane: plane) -> pd.DataFrame:
        witnesses = [(as_given(plane), errors) for plane, errors in self.witnesses]
        rules, errors = zip(*witnesses, (None, math.nan), strict=True)  # the last is at position -1
        witness_of = self.witness_of[self.point_of]
        columns = {
            "label": pd.Series(self.problem.labels).to_numpy()[self.said[self.point_of].astype(int)],
            "flippable": pd.arrays.BooleanArray(witness_of >= 0, self.is_open[self.point_of]),
            "witness": np.array(rules, dtype=object)[witness_of],
            "witness_errors": np.array(errors)[witness_of],
        }
        return pd.DataFrame(columns, index=self.problem.row_numbers)


def _order_of(distances: Floats) -> Ints:
    """The points in batches that double in size, each spread over all distances, and its farthest first.

    A rule that flips a far point flips many nearer ones, which favours the far points. But a near point that
    keeps its label settles many farther ones. Batches give most of both gains.
    """
    places = np.random.default_rng(0).permutation(len(distances))
    return np.lexsort((-distances, np.log2(1 + places // FIRST_BATCH).astype(int)))


def _forcing(problem: Problem, points: Floats, positive: Mask, weight: float) -> Problem:
    """The problem with a row of this weight for each point. The new rows loosen no cap and no limit."""
    count, constraints = len(points), problem.constraints
    larger = problem.restated(
        X=np.vstack([problem.X, points]),
        classes=np.append(problem.classes, positive),
        weights=np.append(problem.weights, np.full(count, weight)),
        row_numbers=np.arange(len(problem.X) + count),
    )
    if limits := constraints.limits:
        limits = WrongLimits(np.pad(limits.factors, ((0, 0), (0, count))), limits.most)
    rates = np.array(constraints.max_error_rates)
    if constraints.on_errors:
        rates = np.where(rates < 1, rates * problem.class_totals / larger.class_totals, 1.0)
    return larger.constrained(limits=limits, max_error_rates=tuple(rates.tolist()))
