"""A bound for tables that are too large for one search tree.

The rows are split at random into blocks. Every plane makes at least a block's fewest errors on that block,
so the sum of those fewest errors is a bound for the table.
"""

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from mipdisc.arrays import Ints
from mipdisc.geometry.rows import Rows
from mipdisc.search.conflicts.space import MAX_NODE_WORK, ConflictSpace, node_work
from mipdisc.search.space import Guide, Report, Task
from mipdisc.search.state import SearchState
from mipdisc.search.ticks import proved_by
from mipdisc.search.track import Track

FIRST_ERRORS = 16  # the wrong rows in a block of the first size
FIRST_ALLOWANCE = 1e8  # the work that the search of one such block may take


class Blocks(Track):
    """Passes over the blocks. The first pass takes each block's root bound, and the later ones search.

    After a pass that solves most of its blocks, the blocks are merged in pairs, which gives a higher bound.
    Each pass allows a block more work than the pass before.
    """

    def __init__(
        self, name: str, state: SearchState, entry_work: Callable[[Guide], float], rows: Callable[[], Rows]
    ) -> None:
        super().__init__(name, state, entry_work)
        self._rows, self._size, self._bounds = rows, 0, np.empty(0)
        self._order: Ints = np.empty(0, dtype=np.int64)
        self._largest = int(MAX_NODE_WORK / node_work(1, state.rows.points.shape[1], 0))
        self._waiting: deque[int] = deque()
        self._running: dict[Task, int] = {}
        self._allowance, self._is_branching, self._solved = FIRST_ALLOWANCE, False, 0

    def next_task(self, longest: float) -> Task | None:
        while not self.is_exhausted and not self.state.deadline.expired:
            if not self._waiting and self._running:
                return None
            if not self._waiting:
                self._next_pass()
            elif task := self._task(block := self._waiting.popleft()):
                self._running[task] = block
                return task
        return None

    def absorb(self, task: Task, report: Report) -> None:
        block = self._running.pop(task)
        if not report.open:
            bound = min(report.bound, proved_by(report.cutoff, self.state.step))
            self._bounds[block], self._solved = max(self._bounds[block], bound), self._solved + 1
            self.bound = max(self.bound, float(self._rows().lost.sum() + self._bounds.sum()))
        if block == 0:  # recounting every block's plane on the whole table would take too long
            self.state.offer_planes(report.planes)

    def _task(self, block: int) -> Task | None:
        """None for a block on which floating point cannot be trusted. It adds nothing to the bound."""
        chosen = self._order[block * self._size : (block + 1) * self._size]
        space = ConflictSpace.of(self._rows().only(chosen, lost=np.zeros(2)), self.state.step)
        if space.fragility:
            self._solved += 1
            return None
        return Task(
            space=space,
            nodes=space.roots(self.state.guide),
            cutoff=float(space.rows.weights.sum()),
            work=self._allowance,
            incumbent=np.array([math.inf]),
            stop=self.state.stop,
            guide=self.state.guide,
            branching=self._is_branching,
        )

    def _next_pass(self) -> None:
        count, features = self._rows().points.shape
        if not self._size:
            size = max(FIRST_ERRORS * count // max(self.state.guide.wrong_rows, 1), 8 * (features + 1))
            self._size = max(min(size, self._largest // 2), 1)
            self._order, self._bounds = (
                np.random.default_rng(0).permutation(count),
                np.zeros(-(-count // self._size)),
            )
            self.is_exhausted = self._size <= features + 1  # so few rows hold no conflict
        elif not self._is_branching:
            self._is_branching = True
        elif 2 * self._solved <= len(self._bounds):
            self._allowance *= 6
        else:
            self.is_exhausted = len(self._bounds) == 1 or 2 * self._size > self._largest
            self._bounds = np.add.reduceat(self._bounds, np.arange(0, len(self._bounds), 2))
            self._size, self._allowance = 2 * self._size, 6 * self._allowance
        self._waiting, self._solved = deque(range(len(self._bounds))), 0
