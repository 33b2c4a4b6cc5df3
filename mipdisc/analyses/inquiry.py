"""The loop that puts an analysis's questions to the heuristic and the exact search, within one time limit."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from mipdisc.bounds import closes, true_bound
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.families.planes import OnePlane
from mipdisc.geometry.rows import distinct_rows
from mipdisc.heuristics.one_plane import plane_search
from mipdisc.problem import Problem
from mipdisc.result import Progress
from mipdisc.rule import Rule
from mipdisc.runs.engines.heuristic import QuickStart
from mipdisc.runs.engines.search import ExactSearch, ProofFiles
from mipdisc.runs.outcome import Ending, StopReason, raise_warnings
from mipdisc.runs.question import Question, Settings
from mipdisc.runs.steps import Engine
from mipdisc.search.state import ONLY_THE_OPTIMUM, Enough
from mipdisc.side_constraints import WrongLimits
from mipdisc.timed_run import timed_run

K = TypeVar("K", bound=Hashable)

SCOUTING_SHARE = 0.4  # of the time, for asking the heuristic alone before the first search
SCOUTING_FACTOR = 2  # times as long as a search that ran out of time, for asking the heuristic again
POLISH_SECONDS = 1.0  # for polishing the rules once the time is up
# The time is divided among at most this many questions. With thousands of questions, equal shares would be
# too short to settle any of them.
MOST_SHARES = 20


class Query(NamedTuple):
    """One question: the fewest errors on a problem, a rule to start from, and what settles it sooner."""

    problem: Problem
    start: Rule | None = None
    enough: Enough = ONLY_THE_OPTIMUM


class Finding(NamedTuple):
    """The best rule that was found, unpolished, and a true bound. The bound is infinite if no rule exists."""

    rule: Rule | None
    bound: float


class Agenda(ABC, Generic[K]):
    """What an analysis still has to ask, and what it has learnt. A key of type K names one question."""

    name: str  # of the phase, in progress reports
    # Whether the heuristic answers every question before the search proves any. If not, the heuristic gets
    # its turn only after a search has run out of time.
    scouts_first = True

    @abstractmethod
    def open_questions(self) -> list[K]:
        """The questions that are not settled, in the order in which to ask them."""

    def infer(self, key: K) -> bool:
        """Settle a question from the earlier answers alone, and return whether that could be done."""
        return False

    @abstractmethod
    def query(self, key: K) -> Query: ...

    @abstractmethod
    def learn(self, key: K, finding: Finding) -> None: ...

    @property
    @abstractmethod
    def share_done(self) -> float: ...


@dataclass(frozen=True)
class Inquiry:
    """One run of an analysis. Every search gets all of the run's threads, or its cluster."""

    deadline: Deadline
    settings: Settings
    client: Any

    def settle(self, agenda: Agenda[Any], share: float = 1.0) -> Ending:
        """Ask until no question is open, for at most this share of the time that is left.

        Every question gets a turn before any gets a second one. A second search starts from the roots again,
        so it is given at least twice the time of the first.

        Returns:
            The status of whatever is still open.
        """
        deadline = self.deadline.share(share)
        seconds_given: dict[Hashable, float] = {}  # infinite if more time would not help
        scouted: set[Hashable] = set()
        with deadline.log.phase(agenda.name):
            deadline.log.report(done=0.0)
            if agenda.scouts_first:
                self._scout(agenda, scouted, deadline.share(SCOUTING_SHARE))
            while not deadline.expired:
                keys = [key for key in agenda.open_questions() if seconds_given.get(key, 0) < math.inf]
                if not keys:
                    break
                key = next((key for key in keys if key not in seconds_given), None)
                key = min(keys, key=seconds_given.__getitem__) if key is None else key
                if agenda.infer(key):
                    continue
                seconds = max(deadline.remaining / min(len(keys), MOST_SHARES), 2 * seconds_given.get(key, 0))
                turn, query = deadline.within(seconds), agenda.query(key)
                search = ExactSearch(plane_search, ProofFiles(client=self.client), enough=query.enough)
                agenda.learn(key, self._answer(query, search, turn))
                seconds_given[key] = seconds if turn.expired else math.inf
                deadline.log.report(done=agenda.share_done)
                if turn.expired:  # proofs are hard on this table, so time is better spent on finding rules
                    self._scout(agenda, scouted, deadline.within(SCOUTING_FACTOR * seconds))
        return Ending.STOPPED.unless_expired(deadline)

    def polished(self, problem: Problem, rule: Rule) -> Rule:
        """The rule with a wide margin and short numbers. It makes no more errors."""
        if self.deadline.expired and self._overtime.expired:
            return rule
        return OnePlane().polish(problem, rule, self.deadline)

    @cached_property
    def _overtime(self) -> Deadline:
        return Deadline(POLISH_SECONDS)

    def _scout(self, agenda: Agenda[Any], asked: set[Hashable], deadline: Deadline) -> None:
        """Ask the heuristic alone. Its rules spare many searches, and are the answer if no proof ends."""
        while not deadline.expired and (keys := [k for k in agenda.open_questions() if k not in asked]):
            asked.add(keys[0])
            agenda.learn(keys[0], self._answer(agenda.query(keys[0]), QuickStart(), deadline))
            deadline.log.report(done=agenda.share_done)

    def _answer(self, query: Query, engine: Engine, deadline: Deadline) -> Finding:
        problem, inner = query.problem, deadline.unlogged()
        start = query.start if query.start and problem.admits(query.start) else None
        outcome = engine.run(Question(problem, OnePlane(), self.settings), start, inner)
        bound = true_bound(problem, outcome.bound, inner.log)
        if outcome.stop_reason and not isinstance(outcome.stop_reason, StopReason):
            inner.log.warn(f"A search stopped early: {outcome.stop_reason}.")
        if outcome.ending is Ending.INFEASIBLE:
            bound = math.inf
        if outcome.rule and not closes(errors := problem.errors(outcome.rule), bound):
            inner.log.warn("A bound was discarded as numerically false, since a rule makes fewer errors.")
            bound = 0.0
        elif outcome.rule and closes(bound, errors, problem.unit):
            bound = errors
        for text in inner.log.warnings:
            deadline.log.warn(text)
        return Finding(outcome.rule, bound)


@contextmanager
def inquiring(
    time_limit: float | None, seed: int, jobs: int, client: Any, progress: Callable[[Progress], None] | None
) -> Iterator[Inquiry]:
    """Start an analysis, and raise its warnings when it ends."""
    settings = Settings(seed=seed, jobs=jobs, polish=False)
    with timed_run(time_limit, progress, jobs) as deadline:
        yield Inquiry(deadline, settings, client)
    raise_warnings(deadline.log, stacklevel=5)


def require_two_class_problem(problem: object, analysis: str) -> None:
    if not isinstance(problem, Problem):
        raise InputError(f"{analysis} takes a mipdisc.Problem, not {type(problem).__name__}")
    if len(problem.labels) != 2:
        raise InputError(
            f"{analysis} is for two classes, and the table has {len(problem.labels)}: make a target that "
            "sets one class against the rest"
        )


def merged(problem: Problem) -> Problem:
    """The problem with its equal rows of one class merged, which makes each question quicker to set up."""
    keys = 2 * distinct_rows(problem.X)[1] + problem.classes
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    weights: Any = np.bincount(places, problem.weights)
    limits = problem.constraints.limits
    if problem.unit:  # a sum of many weights is rounded, and must stay a multiple of their unit
        weights = np.bincount(places, np.round(problem.weights / problem.unit)) * problem.unit
    if limits:
        limits = WrongLimits(np.array([np.bincount(places, line) for line in limits.factors]), limits.most)
    smaller = problem.part(firsts).restated(weights=weights, constraints=problem.constraints, groups=None)
    return smaller.constrained(limits=limits)


def yes_or_no(problem: Problem, errors: float) -> Enough:
    """What settles whether some rule makes at most these errors.

    The answer is yes for a rule with at most the result's `errors`, and no for a bound above them. They lie a
    little above the given errors, so that the rounding of a sum of weights decides nothing.
    """
    if problem.unit:
        units = math.floor(errors / problem.unit * (1 + 1e-12))
        return Enough((units + 0.5) * problem.unit, (units + 1) * problem.unit)
    lightest = problem.weights[problem.weights > 0].min()
    return Enough(errors * (1 + 1e-9), max(errors * (1 + 1e-7), lightest / 2))


def status_of(problem: Problem, errors: float, bound: float, ending: Ending) -> dict[str, Any]:
    """The columns `errors`, `lower_bound` and `status` of one answer. Without a rule, `errors` is NaN."""
    if bound == math.inf:
        return {"errors": errors, "lower_bound": math.nan, "status": Ending.INFEASIBLE.value}
    if closes(bound, errors, problem.unit):
        return {"errors": errors, "lower_bound": errors, "status": "optimal"}
    return {"errors": errors, "lower_bound": bound, "status": ending.value}
