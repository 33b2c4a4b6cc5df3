"""Proofs in progress: the open subtrees of one cutoff, and a ladder of rising cutoffs."""

import math
from dataclasses import dataclass, field

from mipdisc.certificates.step_files import StepFile, StepFolder
from mipdisc.search.conflicts.presolve import Presolved
from mipdisc.search.conflicts.tasks import Report, Subtree, Task

BUNDLE = 8  # subtrees handed out together, since most of the deepest are a node or two
SHARED_OUT = 2e7  # the work of a task while there are too few subtrees for the workers


@dataclass(eq=False)
class Proof:
    """That no rule has fewer errors than `cutoff`. Once it is closed, `bound` is what it has shown.

    Attributes:
        steps: The file that collects the certificate's steps, if one is wanted.
    """

    cutoff: float
    open: list[Subtree]
    steps: StepFile | None
    branching: bool = True
    bound: float = math.inf
    nodes: int = 0
    work: float = 0.0
    running: list[Task] = field(default_factory=list)

    @classmethod
    def begin(
        cls, presolved: Presolved, cutoff: float, folder: StepFolder | None, *, branching: bool = True
    ) -> "Proof":
        return cls(cutoff, [presolved.root()], folder.new() if folder else None, branching)

    @property
    def closed(self) -> bool:
        return not self.open and not self.running

    @property
    def unfinished(self) -> list[Subtree]:
        return self.open + [subtree for task in self.running for subtree in task.subtrees]

    def next_task(self, presolved: Presolved, work: float, workers: int) -> Task | None:
        """Hand out the deepest subtrees, which keeps the open ones few, and leave some for each worker."""
        if not self.open:
            return None
        left = len(self.open)
        count = left if workers == 1 else max(math.ceil(left / (2 * workers)), min(left // 2, BUNDLE))
        if len(self.open) + len(self.running) < workers:
            work = min(work, SHARED_OUT)
        self.open, subtrees = self.open[:-count], self.open[-count:]
        task = Task(
            table=presolved.table,
            subtrees=subtrees,
            cutoff=self.cutoff,
            work=work,
            incumbent=presolved.incumbent,
            stop=presolved.stop,
            names=presolved.names if self.steps and not self.steps.failure else None,
            branching=self.branching,
        )
        self.running.append(task)
        return task

    def absorb(self, presolved: Presolved, task: Task, report: Report) -> None:
        if report.errors < presolved.best:
            presolved.offer_point(report.point, report.errors)
        if self.steps:
            self.steps.append(report.proof)
        self.running.remove(task)
        self.open += report.open
        self.bound = min(self.bound, report.bound)
        self.nodes, self.work = self.nodes + report.nodes, self.work + report.work


@dataclass(eq=False)
class Ladder:
    """A bound that rises with time: proofs of ever higher cutoffs, each a few times the work of the last.

    The first rung is the root's own bound.
    """

    folder: StepFolder | None
    proved: Proof | None = None
    rung: Proof | None = None
    stride: float = 0.0

    @property
    def bound(self) -> float:
        return self.proved.bound if self.proved else 0.0

    def next_task(self, presolved: Presolved, work: float, workers: int) -> Task | None:
        if self.rung is None and self.proved is None:
            self.rung = Proof.begin(presolved, presolved.best, self.folder, branching=False)
        elif self.rung is None:
            self.stride = self.stride or presolved.table.typical
            cutoff = presolved.table.rounded_up(self.bound + self.stride)
            if cutoff >= presolved.best:
                return None
            self.rung = Proof.begin(presolved, cutoff, self.folder)
        return self.rung.next_task(presolved, work, workers)

    def absorb(self, presolved: Presolved, task: Task, report: Report) -> None:
        assert self.rung
        rung = self.rung
        rung.absorb(presolved, task, report)
        if not rung.closed:
            return
        growth = rung.work / self.proved.work if self.proved else 3.0
        self.stride *= 1.6 if growth < 2 or rung.bound <= self.bound else 0.6 if growth > 4 else 1.0
        if not self.proved or rung.bound > self.bound:
            self.proved = rung
        self.rung = None
