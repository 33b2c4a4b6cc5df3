"""The full heuristic, for when the search does not close soon."""

from dataclasses import dataclass

from mipdisc.deadline import Deadline
from mipdisc.families.planes import PlaneList
from mipdisc.heuristics import find_rule
from mipdisc.heuristics.plane_lists import tree_search
from mipdisc.search.conflicts.presolve import Presolved

FIRST_DUE = 3e9  # the search's work before the first run, in about nanoseconds
IDLE_RUNS = 2  # later runs in a row that find nothing, after which there are no more


@dataclass
class Improver:
    """The first run is the one that `heuristic_only` makes. Each later one has twice the budget.

    Attributes:
        latest: When the first run begins, however little work the search has done by then.
        share: Of the time that is left, the most that a run may take.
    """

    presolved: Presolved
    family: PlaneList
    seed: int
    budget: float
    jobs: int
    latest: Deadline
    share: float
    due: float = FIRST_DUE
    runs: int = 0
    idle: int = 0

    def run_if_due(self, work: float) -> None:
        """A run each time that the search's work has grown fourfold."""
        if work >= self.due or (self.latest.expired and not self.runs):
            self.due = 4 * work
            self.run_unless_stalled(self.share)

    def run_unless_stalled(self, share: float = 1.0) -> bool:
        """Returns whether there was a run."""
        if self.idle >= IDLE_RUNS:
            return False
        presolved, deadline, before = self.presolved, self.presolved.deadline, self.presolved.errors
        with deadline.log.phase("heuristic"):
            rule = find_rule(
                presolved.problem,
                deadline.share(share),
                self.family,
                tree_search,
                seed=self.seed + self.runs,
                budget=self.budget * 2**self.runs,
                jobs=self.jobs,
                start=presolved.rule if self.runs else None,
            )
            presolved.offer(self.family.polish(presolved.problem, rule, deadline))
        self.idle = self.idle + 1 if self.runs and presolved.errors == before else 0
        self.runs += 1
        return True
