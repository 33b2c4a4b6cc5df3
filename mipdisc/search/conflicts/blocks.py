"""A bound for tables too large for one tree: the sum of the fewest errors of disjoint blocks of rows."""

from collections import deque

import numpy as np

from mipdisc.search.conflicts.presolve import MAX_NODE_WORK, Presolved
from mipdisc.search.conflicts.tasks import Report, Subtree, Task

FIRST_ERRORS = 16  # wrong rows in a block of the first size
FIRST_WORK = 1e8  # allowed for each block of that size


class Blocks:
    """Passes over a random partition. The first takes each block's root bound, and the later ones search.

    After a pass that solves most of its blocks, they merge in pairs. Each pass allows a block more work.
    """

    def __init__(self, presolved: Presolved, seed: int) -> None:
        count, d = presolved.rows.shape
        self.largest = int(MAX_NODE_WORK / (8 * d * d))
        size = max(FIRST_ERRORS * count // max(presolved.wrong_rows, 1), 8 * d)
        self.size = min(size, self.largest // 2)
        self.order = np.random.default_rng(seed).permutation(count).astype(np.int32)
        self.bounds = np.zeros(-(-count // self.size) if self.size > d else 0)
        self.waiting = deque(range(len(self.bounds)))
        self.running: dict[Task, int] = {}
        self.allowance, self.branching, self.closed = FIRST_WORK, False, 0

    @property
    def bound(self) -> float:
        return float(self.bounds.sum())

    def next_task(self, presolved: Presolved, work: float, workers: int) -> Task | None:
        if not self.waiting and not self.running:
            self._next_pass()
        if not self.waiting:
            return None
        block = self.waiting.popleft()
        chosen = self.order[block * self.size : (block + 1) * self.size]
        root = Subtree(np.zeros(len(chosen), dtype=np.int8), presolved.point)
        task = Task(
            table=presolved.table_of(chosen),
            subtrees=[root],
            cutoff=presolved.weights[chosen].sum(),
            work=self.allowance,
            incumbent=np.array([np.inf]),
            stop=presolved.stop,
            branching=self.branching,
        )
        self.running[task] = block
        return task

    def absorb(self, presolved: Presolved, task: Task, report: Report) -> None:
        block = self.running.pop(task)
        if not report.open:
            self.bounds[block], self.closed = max(self.bounds[block], report.bound), self.closed + 1
        if block == 0 and report.nodes:
            presolved.offer_point(report.point)

    def _next_pass(self) -> None:
        if self.branching and 2 * self.closed > len(self.bounds):
            if len(self.bounds) == 1 or 2 * self.size > self.largest:
                return
            self.bounds = np.add.reduceat(self.bounds, np.arange(0, len(self.bounds), 2))
            self.size *= 2
        self.allowance *= 6 if self.branching else 1
        self.waiting, self.branching, self.closed = deque(range(len(self.bounds))), True, 0
