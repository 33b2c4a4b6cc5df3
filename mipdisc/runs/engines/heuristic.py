"""The engines that look for a good rule without a search for a proof."""

from dataclasses import dataclass, replace

from mipdisc.bounds import Bound
from mipdisc.deadline import Deadline
from mipdisc.heuristics import Method, find_rule
from mipdisc.heuristics.one_plane import plane_search
from mipdisc.rule import Rule
from mipdisc.rule.base import BaseRule
from mipdisc.runs.outcome import Ending, Outcome, StopReason
from mipdisc.runs.question import Question
from mipdisc.runs.steps import Engine, wrong_rows

QUICK_SHARE = 0.01  # of the budget for each plane, for the start of an exact search
HARD_MODEL = 250  # wrong rows times features, from which a model's start gets the full budget
LEAST_SHARE = 0.03  # of the budget, for the start of the easiest model
TINY_TABLE = 200  # cells, on which the full budget takes less time than starting a solver
IDLE_RESTARTS = 2  # restarts in a row that find nothing, after which no more are tried


@dataclass(frozen=True)
class Heuristic(Engine):
    """One run of a family's heuristic, with this share of the budget, and its rule polished."""

    method: Method
    budget_share: float = 1.0

    def run(self, question: Question, incumbent: BaseRule | None, deadline: Deadline) -> Outcome:
        problem, family, settings = question.problem, question.family, question.settings
        seed, budget, jobs = settings.seed, self.budget_share * settings.budget, settings.jobs
        with deadline.log.phase("heuristic"):
            rule = find_rule(
                problem, deadline, family, self.method, seed=seed, budget=budget, jobs=jobs, start=incumbent
            )
        ending = Ending.HEURISTIC.unless_expired(deadline)
        if rule and settings.polish:
            with deadline.log.phase("polish"):
                rule = family.polish(problem, rule, deadline)
        return Outcome(rule=rule, ending=ending)


@dataclass(frozen=True)
class QuickStart(Engine):
    """A short run of a heuristic on one thread. An exact search runs more of it if the proof takes long."""

    method: Method = plane_search

    def run(self, question: Question, incumbent: Rule | None, deadline: Deadline) -> Outcome:
        problem, family, settings = question.problem, question.family, question.settings
        budget = QUICK_SHARE * family.depth * settings.budget
        with deadline.log.phase("heuristic"):
            rule = find_rule(
                problem, deadline, family, self.method, seed=settings.seed, budget=budget, start=incumbent
            )
        return Outcome(rule=rule, ending=Ending.HEURISTIC.unless_expired(deadline))


@dataclass(frozen=True)
class SizedStart(Engine):
    """The heuristic for one plane before a model, with a budget that grows with the solver's likely work.

    A solver's tree is about as deep as the optimum has wrong rows, and branches about once for each feature.
    A short run shows how many rows are wrong, so a model that closes in a second waits for no long run.
    """

    def run(self, question: Question, incumbent: Rule | None, deadline: Deadline) -> Outcome:
        problem, settings = question.problem, question.settings
        rule = QuickStart().run(question, incumbent, deadline).rule
        hardness = wrong_rows(problem, rule) * len(problem.features) / HARD_MODEL
        share = 1.0 if problem.X.size <= TINY_TABLE else min(max(hardness**2, LEAST_SHARE), 1.0)
        sized = replace(question, settings=replace(settings, budget=share * settings.budget))
        return Heuristic(plane_search).run(sized, rule, deadline)


@dataclass(frozen=True)
class Restarts(Engine):
    """The heuristic again from new seeds, with a budget that doubles, until it stops finding better rules."""

    method: Method

    def run(self, question: Question, incumbent: BaseRule | None, deadline: Deadline) -> Outcome:
        deadline.log.report(
            message="A proof is out of reach for this table, so the time is spent on a better rule."
        )
        settings, idle = question.settings, 0
        while idle < IDLE_RESTARTS and not deadline.expired:
            settings = replace(settings, seed=settings.seed + 1, budget=2 * settings.budget)
            found = Heuristic(self.method).run(replace(question, settings=settings), incumbent, deadline)
            best = question.problem.best(incumbent, found.rule)
            incumbent, idle = best, idle + 1 if best is incumbent else 0
        ending = Ending.STOPPED.unless_expired(deadline)
        reason = StopReason.OUT_OF_REACH if ending is Ending.STOPPED else None
        return Outcome(rule=incumbent, ending=ending, stop_reason=reason)


@dataclass(frozen=True)
class ConstantRule(Engine):
    """When every row is the same point, the constant rules are the only ones."""

    def run(self, question: Question, incumbent: BaseRule | None, deadline: Deadline) -> Outcome:
        problem = question.problem
        rule = problem.best(*question.family.constants(problem))
        if rule is None:
            return Outcome(rule=None, ending=Ending.INFEASIBLE)
        return Outcome(rule=rule, ending=Ending.HEURISTIC, bound=Bound(problem.errors(rule)))
