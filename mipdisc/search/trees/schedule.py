"""The schedule of cutoffs for one shape: its bound rises, proof by proof, until it meets the best rule."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.certificates.step_files import StepFile, StepFolder
from mipdisc.search.conflicts.table import proved_by
from mipdisc.search.proof_steps import compressed, spell
from mipdisc.search.trees.cones import Cones
from mipdisc.search.trees.rows import Rows, Shape
from mipdisc.search.trees.tasks import Node, Report, Task

GROWTH = 4.0  # each proof aims at this many times the work of the last
SMALL = 1e7  # less work than this tells nothing of the growth
ROUNDING = (
    5e-10  # the share of a cutoff that a bound may lack, when the weights are too fine to prune exactly
)


@dataclass(eq=False)
class Proof:
    """A proof that no rule of the shape has fewer errors than `cutoff`. Once closed, it has shown `bound`."""

    cutoff: float
    open: list[Node]
    steps: StepFile | None
    branching: bool
    bound: float = math.inf
    work: float = 0.0
    running: list[Task] = field(default_factory=list)

    @property
    def closed(self) -> bool:
        return not self.open and not self.running

    def next_task(self, work: float, jobs: int, stop: Mask, names: Iterator[int]) -> Task | None:
        """Hand out the deepest nodes, and leave some for each other thread."""
        if len(self.open) == 1 and len(self.running) + 1 < jobs:
            self._divide(self.open[0], names)
        if not self.open:
            return None
        kept = 0 if jobs == 1 else len(self.open) // 2
        task = Task(
            nodes=self.open[kept:],
            cutoff=self.cutoff,
            work=work if kept or jobs == 1 else min(work, SMALL),
            stop=stop,
            names=names,
            recording=bool(self.steps and not self.steps.failure),
            branching=self.branching,
        )
        del self.open[kept:]
        self.running.append(task)
        return task

    def absorb(self, task: Task, report: Report) -> None:
        self._record(b"".join(report.proof))
        self.running.remove(task)
        self.open += report.open
        self.bound, self.work = min(self.bound, task.cutoff, report.bound), self.work + report.work

    def _divide(self, node: Node, names: Iterator[int]) -> None:
        """Move half of a node's subtrees to a new node, so that another thread has work."""
        if node.entered and len(node.subtrees) > 1:
            part = replace(node, name=next(names), subtrees=node.subtrees[1::2])
            node.subtrees = node.subtrees[::2]
            self.open.append(part)
            self._record(
                compressed([spell(["node", node.name]), spell(["part", part.name, part.subtree_literals()])])
            )

    def _record(self, steps: bytes) -> None:
        if self.steps:
            self.steps.append(steps)


class Schedule:
    """The proofs of one shape. The first is the root's own bound.

    Attributes:
        proved: The closed proof with the highest bound.
        rising: The proof of the next cutoff, one `stride` above that bound.
        main: The proof that aims at the goal, and is what finds better rules.
        main_share: Its share of the work, until the rising cutoff has come to the goal.
        stalled: Whether rounding has kept the rising proof from its cutoff, as it would any higher one.
    """

    def __init__(
        self, rows: Rows, shape: Shape, point: Floats, folder: StepFolder | None, main_share: float
    ) -> None:
        self.rows, self.shape, self.point, self.folder = rows, shape, point, folder
        self.cones, self.names = Cones(rows, shape), count(1)
        self.proved: Proof | None = None
        self.rising: Proof | None = None
        self.main: Proof | None = None
        self.main_share, self.work, self.stalled = main_share, 0.0, False
        self.stride = float(np.median(rows.weights[rows.weights > 0]))

    @property
    def bound(self) -> float:
        return self.proved.bound if self.proved else 0.0

    @property
    def step_files(self) -> list[StepFile]:
        return [proof.steps for proof in (self.proved, self.rising, self.main) if proof and proof.steps]

    def reaches(self, goal: float) -> bool:
        return self._meets(self.bound, goal)

    def proof_due(self, goal: float) -> Proof:
        """The proof whose turn it is. One that would end within half a stride of the goal is the main one."""
        step = self.rows.step
        if not self.proved:
            self.rising = self.rising or self._new_proof(goal, branching=False)
            return self.rising
        self.main = self.main or self._new_proof(goal)
        self.main.cutoff = goal
        if not self.rising and self.bound + 1.5 * self.stride < goal:
            self.rising = self._new_proof(self.bound + round(self.stride / step) * step)
        self.rising = self.rising or self.main
        self.rising.cutoff = min(self.rising.cutoff, goal)
        return self.main if self.main.open and self.main.work < self.main_share * self.work else self.rising

    def absorb(self, proof: Proof, task: Task, report: Report) -> None:
        proof.absorb(task, report)
        self.work += report.work
        if not proof.closed:
            return
        if proof is self.rising:
            self.stalled = proof.branching and not self._meets(proof.bound, proof.cutoff)
            self.rising = None
            if self.proved:
                growth = max(proof.work, SMALL) / max(self.proved.work, SMALL)
                factor = np.clip(math.log(GROWTH) / math.log(max(growth, 1.1)), 0.5, 2.0)
                self.stride = max(self.stride * factor, self.rows.step)
        if proof is self.main:  # if it fell short, the lower cutoffs may still get further
            self.main, self.main_share = None, 0.0
        if not self.proved or proof.bound > self.bound:
            self.proved = proof

    def _meets(self, bound: float, cutoff: float) -> bool:
        is_exact = proved_by(cutoff, self.rows.step) == cutoff
        return bound >= (cutoff if is_exact else cutoff * (1 - ROUNDING))

    def _new_proof(self, cutoff: float, *, branching: bool = True) -> Proof:
        steps = self.folder.new() if self.folder else None
        return Proof(cutoff, [Node.root(self.cones, self.point)], steps, branching)
