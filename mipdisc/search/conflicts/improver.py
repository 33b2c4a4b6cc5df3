"""Further heuristic runs during the search: short ones if a proof is in reach, and full ones if not."""

from dataclasses import dataclass
from typing import Protocol

from mipdisc.deadline import Deadline
from mipdisc.heuristics import find_rule
from mipdisc.problem import Problem
from mipdisc.rule import Rule

FIRST_BUDGET_SHARE = 0.01  # the first heuristic run's share of the budget
MOST_FRUITLESS = 3  # full runs in a row that find nothing, when there is no search to run


class Keeper(Protocol):
    """What holds a search's best rule."""

    problem: Problem
    deadline: Deadline
    errors: float

    @property
    def rule(self) -> Rule | None: ...

    def offer(self, rule: Rule) -> None: ...


@dataclass
class Improver:
    """Runs the heuristic from the incumbent, and offers what it finds as the new incumbent."""

    keeper: Keeper
    seed: int
    budget: float
    jobs: int
    share: float = FIRST_BUDGET_SHARE  # of the budget, in the last run
    due: float = 4e7  # the search's work at which the next run starts
    runs: int = 0
    fruitless: int = 0

    def run_if_due(self, work: float) -> None:
        """A longer run each time that the search's work has grown fourfold."""
        if work >= self.due:
            self.due = 4 * work
            self._run(min(3 * self.share, 1.0))

    def run_within_time_share(self) -> None:
        """Full runs for up to half of the time, and for less after runs that find nothing."""
        deadline = self.keeper.deadline
        if deadline.log.phases.get("heuristic", 0.0) <= deadline.log.elapsed / (2 + self.fruitless):
            self._run(1.0)

    def run_unless_stalled(self) -> bool:
        """A full run, unless the last few found nothing. Returns whether there was one."""
        if self.fruitless >= MOST_FRUITLESS:
            return False
        self._run(1.0)
        return True

    def _run(self, share: float) -> None:
        keeper, deadline = self.keeper, self.keeper.deadline
        self.share, self.runs, before = share, self.runs + 1, keeper.errors
        seed, budget = self.seed + 1_000_003 * self.runs, share * self.budget
        with deadline.log.phase("heuristic"):
            rule = find_rule(
                keeper.problem, deadline, seed=seed, budget=budget, jobs=self.jobs, start=keeper.rule
            )
        if rule:
            keeper.offer(rule)
        self.fruitless = 0 if keeper.errors < before else self.fruitless + (share == 1.0)
