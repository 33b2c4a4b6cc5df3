"""The fewest errors of any card. A card is a plane with whole weights on a few 0/1 columns, as for `fit`.

A search that is cut short has a weak bound. So the proof is made for the most promising conditions first, and
then for longer and longer lists, until one has them all or the next would not end in time.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mipdisc.cards.drafting import Drafts
from mipdisc.cards.points import Draft
from mipdisc.cards.question import CardQuestion
from mipdisc.cards.sample import CardSample
from mipdisc.deadline import Deadline
from mipdisc.encoding import Column
from mipdisc.families.planes import OnePlane
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.runs.outcome import Ending, Outcome
from mipdisc.runs.plan import Choices, plan
from mipdisc.runs.question import Question, Settings, SolverChoice
from mipdisc.runs.steps import run_steps

FIRST_SUBSETS = 20_000  # of conditions, in the first proof
LEAST_GROWTH, MOST_GROWTH = 1.5, 100.0  # in subsets, from one proof to the next
TIME_POWER = 0.8  # a proof's time grows about as this power of its subsets
MOST_CONDITIONS = 1_000
MOST_CELLS = 50_000_000  # rows times conditions


class CardSearch(NamedTuple):
    """The outcome among all cards on the listed candidates, with a `Draft` as its rule."""

    listed: list[int]
    outcome: Outcome
    is_proof: bool


class _Feature(NamedTuple):
    """A feature of the plane: a candidate as it is, or with `side` -1 its opposite."""

    candidate: int
    side: int


class Shortlist(NamedTuple):
    """The cards on the listed candidates, stated as a problem about one plane."""

    listed: list[int]
    features: list[_Feature]
    problem: Problem

    def plane(self, draft: Draft) -> Rule:
        return _plane(draft, self.features, self.problem)

    def draft(self, rule: Rule) -> Draft:
        return _draft(rule, self.features, self.problem)


@dataclass(frozen=True)
class CardProver:
    """Forced columns, kept lines and the limits on overlap are left out: they only remove cards."""

    question: CardQuestion
    sample: CardSample
    drafts: Drafts

    def widest_proof(self, deadline: Deadline) -> CardSearch:
        """The proof on the most conditions or, if not even the first one ends, that search."""
        began, best, lines = deadline.log.elapsed, self.drafts.fewest_errors, self.question.options.lines
        proof = self.search(self.size_for(FIRST_SUBSETS), best, deadline)
        while proof.is_proof:
            spent, size, best = deadline.log.elapsed - began, len(proof.listed), proof.outcome.rule
            allowed = deadline.remaining - spent  # so that there is time to repeat this proof
            growth = min((max(allowed, 0) / max(spent, 1e-3)) ** (1 / TIME_POWER), MOST_GROWTH)
            larger = self.size_for(growth * math.comb(size, lines))
            if deadline.expired or growth < LEAST_GROWTH or larger <= size:
                break
            began, wider = deadline.log.elapsed, self.search(larger, best, deadline.within(allowed))
            if not wider.is_proof:
                if wider.outcome.rule != best:  # a better card, whose conditions join the shorter list
                    wider = self.search(size, wider.outcome.rule, deadline)
                return wider if wider.is_proof else proof
            proof = wider
        return proof

    def shortlist(self, size: int, start: Draft | None) -> Shortlist:
        """The drafts' candidates and the most promising others, `size` in all."""
        features = self._features(listed := self._listed(size, start))
        return Shortlist(listed, features, self._problem(features))

    def search(self, size: int, start: Draft | None, deadline: Deadline) -> CardSearch:
        """Search the cards on a shortlist of this size."""
        if deadline.expired:
            return CardSearch(self._listed(size, start), Outcome(rule=start, ending=Ending.TIME_LIMIT), False)
        options, (listed, features, problem) = self.question.options, self.shortlist(size, start)
        inner = deadline.unlogged()  # its bounds fail for longer lists
        question = Question(problem, OnePlane(), Settings(seed=options.seed, jobs=options.jobs))
        given = question.start_from(_plane(start, features, problem), inner.log) if start else None
        choices = Choices(solver=SolverChoice("builtin"), start="given" if given else "heuristic")
        outcome = run_steps(question, plan(question, choices, deadline.remaining), given, inner)
        is_better = outcome.rule and (not given or problem.errors(outcome.rule) < problem.errors(given))
        draft = _draft(outcome.rule, features, problem) if is_better else start
        return CardSearch(listed, replace(outcome, rule=draft), outcome.settles(problem))

    def _listed(self, size: int, start: Draft | None) -> list[int]:
        own = dict.fromkeys(j for draft in (self.drafts.for_new_rows, start) if draft for j in draft.chosen)
        ranked = dict.fromkeys([*own, *np.argsort(self.drafts.least_loss, kind="stable").tolist()])
        return sorted(list(ranked)[: max(size, len(own))])

    def size_for(self, subsets: float) -> int:
        """The longest list of conditions that has no more than these subsets, and fits in memory."""
        most = min(len(self.sample.candidates), MOST_CONDITIONS, MOST_CELLS // len(self.question.y))
        return max(
            size for size in range(most + 1) if math.comb(size, self.question.options.lines) <= subsets
        )

    def _features(self, listed: list[int]) -> list[_Feature]:
        """With one point a line, each opposite is a feature too, and then the plane is a checklist."""
        if self.question.options.max_points > 1:
            return [_Feature(j, 1) for j in listed]
        return [
            _Feature(j, side)
            for j in listed
            for side in (1, -1)
            if side * self.sample.candidates[j].sign >= 0
        ]

    def _problem(self, features: list[_Feature]) -> Problem:
        sample, options = self.sample, self.question.options
        met = np.array([sample.met[j] == (side > 0) for j, side in features] or [np.zeros(len(sample.y))])
        names = tuple(f"x{place}" for place in range(len(met)))
        signs = [sample.candidates[j].sign if options.max_points > 1 else 1 for j, _ in features] or [0]
        on_conditions = self.question.problem.restated(
            X=np.ascontiguousarray(met.T[sample.merged_row], dtype=float),
            features=names,
            columns=tuple(map(Column, names)),
        )
        return on_conditions.constrained(
            max_features=options.lines if options.lines < len(names) else None,
            integer_weights=options.max_points,
            signs=np.array(signs, dtype=np.int64),
        )


def _plane(draft: Draft, features: list[_Feature], problem: Problem) -> Rule:
    weights, threshold = np.zeros(len(problem.features)), draft.threshold
    for candidate, points in zip(draft.chosen, draft.points, strict=True):
        side = -1 if points < 0 and (candidate, -1) in features else 1
        weights[features.index(_Feature(candidate, side))] = side * points
        threshold -= points * (side < 0)
    return problem.rule([(weights, threshold - 0.5, True)], otherwise=False)


def _draft(rule: Rule, features: list[_Feature], problem: Problem) -> Draft:
    event = problem.labels[1]
    if not rule.planes or rule.planes[0].label == rule.otherwise:
        return Draft((), (), int(rule.otherwise != event))
    (plane,) = rule.planes
    sign, threshold = (
        (1, math.floor(plane.offset) + 1) if plane.label == event else (-1, math.ceil(-plane.offset))
    )
    points: Counter[int] = Counter()
    for place in np.flatnonzero(plane.weights):
        (candidate, side), weight = features[place], sign * int(plane.weights[place])
        points[candidate] += side * weight
        threshold -= weight * (side < 0)
    chosen = tuple(candidate for candidate in points if points[candidate])
    return Draft(chosen, tuple(points[candidate] for candidate in chosen), threshold)
