"""The best rule that one search has found."""

import math

from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.watch import Watch


class Incumbent:
    """Recounts each rule in the user's units, so that the history holds only real errors."""

    def __init__(self, problem: Problem, watch: Watch) -> None:
        self.problem, self.watch = problem, watch
        self.rule: Rule | None = None
        self.errors = math.inf

    def offer(self, rule: Rule) -> None:
        errors = self.problem.errors(rule)
        if errors < self.errors and (not self.problem.side or self.problem.admits(rule)):
            self.rule, self.errors = rule, errors
            self.watch.report(incumbent=errors)
