"""One search by parts from start to end: which work is done next, and what is known so far."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from mipdisc.bounds import Bound, true_bound
from mipdisc.errors import WriteError
from mipdisc.search.checkpoints import next_save
from mipdisc.search.conflicts.coordinator import FIRST_TASK, ROUNDING
from mipdisc.search.conflicts.improver import Improver
from mipdisc.search.conflicts.table import proved_by
from mipdisc.search.parts.incumbent import Incumbent
from mipdisc.search.parts.proof import Proof
from mipdisc.search.parts.saving import PartCheckpoint
from mipdisc.search.parts.schedule import Schedule
from mipdisc.search.parts.space import Space
from mipdisc.search.parts.subsets import Clustered, Subsets
from mipdisc.search.parts.tasks import Part, Task, TaskState
from mipdisc.search.workers import Workers

SMALL_SHARE = 1 / 8  # of the work, for the schedule while the main proof is in reach, or else for that proof
LATE = 0.4  # of the time
# The main proof is in reach while its forecast is at most these times the work left: early, and once late.
EARLY_REACH, LATE_REACH = 10, 2
WORK_PER_ROW = 1_000  # the least in a task, since each open part begins with a pass over the rows
SHARED_OUT = 1e7  # the work of a task while there are too few parts for the workers


class Coordinator:
    """Shares the workers between the main proof, which would close the table, and a rising bound.

    Attributes:
        proved: The highest cutoff of a closed proof, in ticks.
        credit: The work that is owed to the schedule's proofs.
    """

    def __init__(
        self,
        space: Space,
        incumbent: Incumbent,
        improver: Improver | None,
        gap: float,
        checkpoint: PartCheckpoint | None,
    ) -> None:
        self.space, self.incumbent, self.improver, self.gap = space, incumbent, improver, gap
        self.deadline, self.checkpoint, self.stop = incumbent.deadline, checkpoint, np.array([False])
        # A pass over every subset costs much the same at any low cutoff, so it skips those.
        self.schedule = Schedule(0.3 if space.size < len(space.categorical) and not space.clusters else 0.85)
        self.proved, self.nodes, main = float(space.rows.lost.sum()), 0, None
        if checkpoint and checkpoint.saved:
            self.proved, self.nodes, main, self.schedule.proof = checkpoint.restore(incumbent)
        self.main = main if main and main.cutoff >= self.goal * (1 - ROUNDING) else self._begin(self.goal)
        self.memories: list[dict[str, dict[Hashable, Any]]] = []
        self.work = self.credit = self.next_save = 0.0
        self.began, self.late = self.deadline.log.elapsed, self.deadline.share(LATE)

    @property
    def goal(self) -> float:
        """The bound that ends the search."""
        best, step = self.incumbent.best, self.space.step
        return best - math.floor(self.gap * best / step) * step if self.incumbent.rule else best

    @property
    def bound(self) -> float:
        return proved_by(min(self.proved, self.incumbent.best), self.space.step)

    @property
    def reached(self) -> bool:
        return self.bound >= self.goal * (1 - ROUNDING)

    @property
    def finished(self) -> bool:
        return self.reached or self.main.closed

    def run(self, workers: Workers) -> None:
        """Search until the goal or the deadline."""
        try:
            self._save()
            while not self.finished and not self.deadline.expired:
                while len(workers.running) < workers.width and (task := self._next_task(workers)):
                    workers.submit(task)
                if self._absorb(workers.finished(min(0.05, self.deadline.remaining))) and not self.finished:
                    if self.improver:
                        self.improver.run_if_due(self.work)
                    if self.deadline.log.elapsed >= self.next_save:
                        self._save()
                bound = Bound(self.incumbent.scale.to_weight(self.bound) if self.incumbent.rule else 0.0)
                self.deadline.log.report(bound=true_bound(self.incumbent.problem, bound), nodes=self.nodes)
        finally:
            self.stop[0] = True
            self._absorb(workers.close())
            self._save()

    def _begin(self, cutoff: float) -> Proof:
        """Without the cell bound, the subsets with the incumbent's columns go first."""
        space, plane = self.space, self.incumbent.plane
        root: Part
        if space.clusters:
            root = Clustered(np.full(space.size, len(space.clusters.sizes) - 1))
        else:
            columns = np.arange(len(space.categorical))
            used = np.isin(columns, [] if plane is None else space.column_of[plane[:-1] != 0])
            root = Subsets(columns[:0], np.argsort(~used, kind="stable"))
        return Proof(cutoff, [root])

    @property
    def _ceiling(self) -> float:
        """The best rule's errors plus their sampling noise. A proof's work grows as its cutoff nears this."""
        return self.incumbent.best * (1 + 1 / math.sqrt(1 + self.incumbent.wrong_rows))

    @property
    def _work_left(self) -> float:
        """What fits before the deadline. A checkpoint's search may go on in later runs."""
        if self.checkpoint or not self.work:
            return math.inf
        return self.deadline.remaining * self.work / max(self.deadline.log.elapsed - self.began, 1e-6)

    def _main_is_in_reach(self) -> bool:
        """Judged by the schedule's proofs, or by the share of the subsets that it has been through."""
        forecast, size = self.schedule.forecast(self.goal, self._ceiling), self.space.size
        if not self.space.clusters:
            subsets = math.comb(len(self.space.categorical), size)
            waiting = sum(part.count(size) for part in self.main.unfinished if isinstance(part, Subsets))
            if (done := (subsets - waiting - len(self.main.running) - 1) / subsets) > 0:
                forecast = min(forecast, self.main.work / done)
        needed = max(forecast - self.main.work, self.main.work / 4)
        if self.late.expired:
            return needed <= LATE_REACH * self._work_left
        return forecast == math.inf or needed <= EARLY_REACH * self._work_left

    def _scheduled(self) -> Proof | None:
        """A proof at the goal would repeat the main one, unless that began from a worse rule."""
        if self.schedule.proof is None and self.incumbent.rule:
            work, step = (1 - SMALL_SHARE) * self._work_left, self.space.step
            cutoff = self.schedule.next_cutoff(self.proved, self.goal, self._ceiling, work)
            cutoff = min(math.ceil(cutoff / step) * step, self.goal)
            if self.proved < cutoff and (cutoff < self.goal or self.space.max_weight):
                self.schedule.proof = self._begin(cutoff)
        return self.schedule.proof

    def _next_task(self, workers: Workers) -> Task | None:
        scheduled = self._scheduled() if self.credit > 0 else None
        proof = scheduled if scheduled and scheduled.open else self.main
        if not proof.open:
            return None
        work = min(max(FIRST_TASK, self.work / (8 * workers.width)), workers.longest)
        if len(proof.open) + len(proof.running) < workers.width:
            work = min(work, SHARED_OUT)
        proof.cutoff = min(proof.cutoff, self.goal)
        task = Task(
            space=self.space,
            parts=proof.take(workers.width),
            cutoff=proof.cutoff,
            work=max(work, WORK_PER_ROW * len(self.space.rows.weights)),
            incumbent=self.incumbent.shared,
            stop=self.stop,
            guide=self.incumbent.plane,
            wrong_rows=self.incumbent.wrong_rows,
            memory=self.memories.pop() if self.memories else {},
        )
        proof.running.append(task)
        return task

    def _absorb(self, finished: list[tuple[Task, TaskState]]) -> bool:
        share = SMALL_SHARE if self._main_is_in_reach() else 1 - SMALL_SHARE
        for task, state in finished:
            if state.plane is not None:
                self.incumbent.offer_plane(state.plane, state.errors)
            proof = self.main if task in self.main.running else self.schedule.proof
            assert proof
            proof.absorb(task, state)
            self.memories.append(task.memory)
            self.nodes, self.work = self.nodes + state.nodes, self.work + state.work
            self.credit += state.work * (share - (proof is not self.main))
            if proof.closed and proof is not self.main:
                self.schedule.advance()
            if proof.closed:
                self.proved = max(self.proved, proof.cutoff)
        return bool(finished)

    def _save(self) -> None:
        if not self.checkpoint or self.incumbent.shared[0] < self.incumbent.best:
            return  # proofs may rest on a rule that a running task has yet to report
        began = self.deadline.log.elapsed
        try:
            self.checkpoint.save(
                self.space, self.incumbent, self.proved, self.nodes, self.main, self.schedule.proof
            )
        except WriteError as error:
            self.deadline.log.alert(f"A checkpoint was not saved, so resuming may repeat work: {error}.")
        self.next_save = next_save(began, self.deadline.log.elapsed)
