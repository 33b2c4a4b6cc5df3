"""A proof in progress: the open nodes of one cutoff."""

import math
from dataclasses import dataclass, field
from typing import Any

from mipdisc.certificates.writing import StepFile
from mipdisc.search.space import Report, Task
from mipdisc.search.ticks import proved_by

BUNDLE = 8  # nodes that are handed out together, since most of the deepest ones close at once


@dataclass(eq=False)
class Proof:
    """A proof that no rule beats `cutoff`. Once no node is left, it has shown `bound`.

    The cutoff may be lowered at any time, because a node that was closed stays closed under a lower cutoff.

    Attributes:
        steps: For each section of a certificate, the file that collects its steps. Empty if none is wanted.
        branching: False for a proof that only bounds the root nodes.
        bound: The least bound of the nodes that have been closed.
    """

    cutoff: float
    open: list[Any]
    steps: list[StepFile] = field(default_factory=list)
    branching: bool = True
    bound: float = math.inf
    work: float = 0.0
    running: list[Task] = field(default_factory=list)

    @property
    def is_closed(self) -> bool:
        return not self.open and not self.running

    @property
    def unfinished(self) -> list[Any]:
        return self.open + [node for task in self.running for node in task.nodes]

    @property
    def failure(self) -> str | None:
        """Why recorded steps were lost, or None while they are whole."""
        return next((file.failure for file in self.steps if file.failure), None)

    def take(self, workers: int) -> list[Any]:
        """One worker's share of the open nodes. Taking the deepest ones keeps the open nodes few."""
        count = max(math.ceil(len(self.open) / workers), min(len(self.open) // 2, BUNDLE))
        self.open, taken = self.open[:-count], self.open[-count:]
        return taken

    def absorb(self, task: Task, report: Report) -> None:
        for section, steps in report.steps.items():
            self.steps[section].append(steps)
        self.running.remove(task)
        self.open += report.open
        self.cutoff, self.work = min(self.cutoff, report.cutoff), self.work + report.work
        self.bound = min(self.bound, report.bound, proved_by(report.cutoff, task.space.step))
