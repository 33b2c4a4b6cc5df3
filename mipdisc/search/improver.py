"""Heuristic runs between a search's tasks. A better rule lowers the cutoff, and so prunes more nodes."""

from mipdisc.heuristics import Method, find_rule
from mipdisc.search.state import SearchState

MOST_FRUITLESS = 2  # full runs in a row that find nothing, after which a search without a track ends
LONGEST_RUN = 0.7  # of the time that is left
LATEST_START = 0.15  # of the time, after which the first run begins however little work the search has done
ROUNDING = 1e-9  # under prices, one rule can come back with an objective that is lower by up to this share


class Improver:
    """Decides when the heuristic runs, and with what budget.

    The first run at the full budget is the one that `heuristic_only` makes, so a search that has the time
    for it never ends with a worse rule. Every other run starts from the best rule, with a new seed.
    """

    def __init__(self, state: SearchState, method: Method, *, seed: int, budget: float, jobs: int) -> None:
        self.state, self.method, self.seed, self.budget, self.jobs = state, method, seed, budget, jobs
        # Short runs often improve a plane. A tree needs the full budget to do better than the search itself.
        self._share = 0.03 if state.family.depth == 1 else 1.0
        self._latest_start = state.deadline.share(LATEST_START)
        self._runs = self._full_runs = self._fruitless = 0
        self._work_at_last_run = 0.0

    def run_if_due(self, first_work: float) -> None:
        """A run after this much work, and a longer one each time that the work has grown fourfold."""
        is_due = self.state.work >= max(first_work, 4 * self._work_at_last_run)
        if is_due or (not self._runs and self._latest_start.expired):
            self._run(self._share)
            self._share = min(3 * self._share, 1.0)

    def run_within_time_share(self) -> None:
        """Full runs for up to half of the time. Each run that finds nothing halves that share."""
        log = self.state.deadline.log
        if not self._full_runs or log.phases.get("heuristic", 0.0) <= log.elapsed / 2 ** (
            1 + self._fruitless
        ):
            self._run(1.0)

    def run_unless_stalled(self) -> bool:
        """A full run, unless the last few found nothing. Returns whether there was one."""
        if self._fruitless >= MOST_FRUITLESS:
            return False
        self._run(2.0**self._fruitless, time_share=1.0)
        return True

    def _run(self, share: float, time_share: float = LONGEST_RUN) -> None:
        state, is_full = self.state, share >= 1
        is_first_full, before = is_full and not self._full_runs, state.incumbent.objective
        self._runs, self._full_runs, self._work_at_last_run = (
            self._runs + 1,
            self._full_runs + is_full,
            state.work,
        )
        with state.deadline.log.phase("heuristic"):
            rule = find_rule(
                state.problem,
                state.deadline.share(time_share),
                state.family,
                self.method,
                seed=self.seed if is_first_full else self.seed + 1_000_003 * self._runs,
                budget=share * self.budget,
                jobs=self.jobs,
                start=None if is_first_full else state.incumbent.rule,
            )
        if rule:
            state.offer(rule)
        is_better = state.incumbent.objective < before * (1 - ROUNDING)
        self._fruitless = 0 if is_better else self._fruitless + is_full
