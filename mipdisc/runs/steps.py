"""Step 3 of a run, run: the interface of an engine, and the loop over a plan's steps."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mipdisc.bounds import true_bound
from mipdisc.compiled.ahead import compiling_ahead
from mipdisc.deadline import Deadline
from mipdisc.problem import Problem
from mipdisc.rule.base import BaseRule
from mipdisc.runs.outcome import Ending, Outcome, StopReason, merge
from mipdisc.runs.question import Question

UNPROVED = (0, math.inf)  # as a step's `if_wrong`: it runs whenever the question is still open


class Engine(ABC):
    """One method. An engine is a frozen dataclass of its own options, and keeps nothing between runs."""

    def require_ready(self) -> None:  # noqa: B027 (most engines need nothing)
        """Refuse a missing solver or a path that cannot be written, before any step spends time."""

    def sample_runs(self, question: Question) -> list[str]:
        """The runs of `mipdisc.precompile` that should compile this engine's kernels on spare cores."""
        return []

    @abstractmethod
    def run(self, question: Question, incumbent: Any, deadline: Deadline) -> Outcome:
        """Improve on the best rule so far, which may be None, and bound the others by the deadline."""


def wrong_rows(problem: Problem, rule: BaseRule | None) -> int:
    return int(np.count_nonzero(problem.weights[problem.wrong(rule)])) if rule else 0


@dataclass(frozen=True)
class Step:
    """An engine, and the share of the remaining time that it gets, up to `longest` seconds.

    A step with `if_wrong` is optional. It runs only if the question is still open, and the number of rows
    that the best rule gets wrong is from the first of these two numbers to the second.
    """

    engine: Engine
    share: float = 1.0
    if_wrong: tuple[float, float] | None = None
    longest: float = math.inf

    def is_due(self, problem: Problem, outcome: Outcome) -> bool:
        if self.if_wrong is None:
            return True
        if outcome.stop_reason is StopReason.GAP or outcome.settles(problem):
            return False
        return self.if_wrong[0] <= wrong_rows(problem, outcome.rule) <= self.if_wrong[1]


def run_steps(
    question: Question, steps: Sequence[Step], start: BaseRule | None, deadline: Deadline
) -> Outcome:
    problem, outcome = question.problem, Outcome(rule=start, ending=Ending.HEURISTIC)
    for step in steps:
        step.engine.require_ready()
    with compiling_ahead([name for step in steps[1:] for name in step.engine.sample_runs(question)]):
        for step in steps:
            if step.is_due(problem, outcome):
                step_deadline = deadline.share(step.share).within(step.longest)
                latest = step.engine.run(question, outcome.rule, step_deadline)
                deadline.log.report(bound=true_bound(problem, latest.bound, deadline.log))
                outcome = merge(problem, outcome, latest)
    return outcome
