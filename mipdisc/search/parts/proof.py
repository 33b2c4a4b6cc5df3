"""A proof in progress: the open parts of one cutoff."""

import math
from dataclasses import dataclass, field

from mipdisc.search.parts.tasks import Part, Task, TaskState


@dataclass(eq=False)
class Proof:
    """That no rule has fewer errors than `cutoff`, once no part is open."""

    cutoff: float
    open: list[Part]
    work: float = 0.0
    running: list[Task] = field(default_factory=list)

    @property
    def closed(self) -> bool:
        return not self.open and not self.running

    @property
    def unfinished(self) -> list[Part]:
        return self.open + [part for task in self.running for part in task.parts]

    def take(self, workers: int) -> list[Part]:
        """The deepest parts, which keeps the open ones few. The largest are left for the other workers."""
        count = (
            len(self.open) if workers == 1 else math.ceil(len(self.open) * (1 - 1 / workers) / (workers - 1))
        )
        self.open, taken = self.open[:-count], self.open[-count:]
        return taken

    def absorb(self, task: Task, state: TaskState) -> None:
        self.running.remove(task)
        self.open += state.open
        self.cutoff, self.work = min(self.cutoff, state.cutoff), self.work + state.work
