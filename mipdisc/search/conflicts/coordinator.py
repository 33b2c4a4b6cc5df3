"""One search from start to end: which work is done next, and what is known so far."""

import math

import numpy as np

from mipdisc.bounds import Bound, true_bound
from mipdisc.certificates.step_files import StepFolder
from mipdisc.errors import WriteError
from mipdisc.search.checkpoints import Checkpoint, Proofs, next_save
from mipdisc.search.conflicts.allocation import Allocation
from mipdisc.search.conflicts.blocks import Blocks
from mipdisc.search.conflicts.forecast import forecast
from mipdisc.search.conflicts.improver import Improver
from mipdisc.search.conflicts.presolve import Presolved
from mipdisc.search.conflicts.proof import Ladder, Proof
from mipdisc.search.conflicts.tasks import Report, Task
from mipdisc.search.workers import Workers

# Work is counted in about nanoseconds, but not read from a clock, so that a run repeats.
FIRST_TASK, FIRST_FORECAST = 5e7, 2e9
MANY_ERRORS = 300  # wrong rows above which blocks give a better bound than a ladder
ROUNDING = 5e-10  # the share of the goal that a bound may lack, when the weights have no common unit


class Coordinator:
    """Shares the workers between the main proof, which would close the table, and a rising bound.

    Args:
        improver: Looks for better rules between the tasks; None for a cold search.
        enough: A bound, in the user's weights, at which to stop.
        folder: Where the steps of proofs are collected, if a certificate is wanted.
    """

    def __init__(
        self,
        presolved: Presolved,
        improver: Improver | None,
        *,
        gap: float,
        enough: float,
        seed: int,
        folder: StepFolder | None,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.presolved, self.deadline, self.improver = presolved, presolved.deadline, improver
        self.gap, self.seed, self.folder, self.checkpoint = gap, seed, folder, checkpoint
        self.enough = (
            np.ceil(enough / presolved.scale.unit * (1 - 1e-12)) * presolved.scale.ticks - presolved.constant
        )
        saved, self.saved_bound = checkpoint.restore(presolved, folder) if checkpoint else ({}, 0.0)
        self.main, self.ladder = saved.get("main"), Ladder(folder, saved.get("proved"), saved.get("rung"))
        self.blocks: Blocks | None = None
        self.owners: dict[Task, Proof | Ladder | Blocks] = {}
        self.nodes, self.start_errors = self.main.nodes if self.main else 0, presolved.errors
        self.work = self.bound_work = self.next_save = 0.0
        self.waited, self.next_forecast = 0.0, min(FIRST_FORECAST, 1e8 * self.deadline.remaining)
        self.allocation = Allocation(self.deadline, resumable=checkpoint is not None)

    @property
    def closed_proofs(self) -> list[Proof]:
        """The highest bound first."""
        closed = (proof for proof in (self.main, self.ladder.proved) if proof and proof.closed)
        return sorted(closed, key=lambda proof: -proof.bound)

    @property
    def proof(self) -> Proof | None:
        return next(iter(self.closed_proofs), None)

    @property
    def bound(self) -> float:
        proof = self.proof
        return max(self.saved_bound, proof.bound if proof else 0.0, self.blocks.bound if self.blocks else 0.0)

    @property
    def goal(self) -> float:
        """The bound that ends the search."""
        best, constant, step = self.presolved.best, self.presolved.constant, self.presolved.scale.ticks
        return min(self.enough, best - math.floor(self.gap * (best + constant) / step) * step)

    @property
    def reached(self) -> bool:
        return self.bound >= self.goal * (1 - ROUNDING)

    @property
    def finished(self) -> bool:
        return self.reached or bool(self.main and self.main.closed)

    def run(self, workers: Workers) -> None:
        """Search until the goal, the deadline, or nothing is left that could be done."""
        try:
            self._reopen()
            self._save()
            while not self.finished and not self.deadline.expired and self._advance(workers):
                self._report()
        finally:
            self.presolved.stop[0] = True
            self._absorb(workers.close())
            self._save()

    def _reopen(self) -> None:
        """A saved proof that aimed at a wider gap cannot reach this run's goal."""
        if self.main and self.main.cutoff < self.goal * (1 - ROUNDING):
            if self.main is self.proof:
                self.ladder.proved = self.main
            self.main = None

    def _advance(self, workers: Workers) -> bool:
        while len(workers.running) < workers.width and (task := self._next_task(workers)):
            workers.submit(task)
        if not workers.running:
            return bool(self.improver and self.improver.run_unless_stalled())
        began = self.deadline.log.elapsed
        reports = workers.finished(min(0.05, self.deadline.remaining))
        self.waited += self.deadline.log.elapsed - began
        if self._absorb(reports) and not self.finished:
            if self.main and self.work / workers.width >= self.next_forecast:
                self._look_ahead(self.main, workers.width)
            if self.improver and self.allocation.out_of_reach:
                self.improver.run_within_time_share()
            elif self.improver:
                self.improver.run_if_due(self.work)
            if self.deadline.log.elapsed >= self.next_save:
                self._save()
        return True

    def _next_task(self, workers: Workers) -> Task | None:
        presolved = self.presolved
        if self.main is None and presolved.affordable:
            self.main, self.allocation.out_of_reach = Proof.begin(presolved, self.goal, self.folder), False
        streams: list[Proof | Ladder | Blocks] = []
        if self.main:
            self.main.cutoff = min(self.main.cutoff, self.goal)
            streams.append(self.main)
        else:
            self.allocation.give_up()
        if self.work or presolved.wrong_rows > MANY_ERRORS or not self.main:
            streams.insert(0 if self.bound_work <= self._bound_share() * self.work else 1, self._bounder())
        work = min(max(FIRST_TASK, self.work / (8 * workers.width)), workers.longest)
        for stream in streams:
            if task := stream.next_task(presolved, work, workers.width):
                self.owners[task] = stream
                return task
        return None

    def _bound_share(self) -> float:
        """With no heuristic to mend a poor start, the ladder finds good rules sooner than the main proof."""
        poor_start = not self.improver and self.presolved.errors < self.start_errors
        least = 0.5 if poor_start or self.presolved.wrong_rows > MANY_ERRORS else 0.0
        return max(self.allocation.bound_share, least)

    def _bounder(self) -> Ladder | Blocks:
        if self.main and (self.folder or self.presolved.wrong_rows <= MANY_ERRORS):
            return self.ladder
        self.blocks = self.blocks or Blocks(self.presolved, self.seed)
        return self.blocks

    def _absorb(self, finished: list[tuple[Task, Report]]) -> bool:
        for task, report in finished:
            stream, proved = self.owners.pop(task), self.ladder.proved
            stream.absorb(self.presolved, task, report)
            self.nodes, self.work = self.nodes + report.nodes, self.work + report.work
            self.bound_work += report.work * (stream is not self.main)
            if self.ladder.proved is not proved and self.folder:
                self._save()
        return bool(finished)

    def _look_ahead(self, main: Proof, width: int) -> None:
        """Forecast the time to a proof, and share the work from here on to suit."""
        pace = self.waited / self.work
        allowance = max(self.work / width, min(0.03 * self.deadline.remaining, 20.0) * 1e9)
        ahead = forecast(self.presolved, main, allowance, np.random.default_rng([self.seed, main.nodes]))
        self.next_forecast = max(self.work / width + 20 * ahead.cost, 1.05 * self.work / width)
        if self.deadline.expired:
            return
        share = self.allocation.bound_share
        self.allocation.revise(ahead.work * pace, main.nodes + ahead.nodes if ahead.complete else None)
        if self.allocation.bound_share != share:
            self.bound_work = self.allocation.bound_share * self.work

    def _report(self) -> None:
        done = self.allocation.done(self.main.nodes) if self.main else None
        presolved = self.presolved
        bound = Bound(
            presolved.in_weights(self.bound), doubts=(presolved.fragility,) if presolved.fragility else ()
        )
        self.deadline.log.report(bound=true_bound(presolved.problem, bound), nodes=self.nodes, done=done)

    def _save(self) -> None:
        """Write the checkpoint, and only then remove the steps that are no longer needed."""
        if self.presolved.incumbent[0] < self.presolved.best:
            return  # proofs may rest on a rule that a running task has yet to report
        proofs: Proofs = {"main": self.main, "proved": self.ladder.proved, "rung": self.ladder.rung}
        began = self.deadline.log.elapsed
        try:
            if self.checkpoint:
                self.checkpoint.save(self.presolved, proofs, self.bound)
            if self.folder:
                self.folder.keep_only(proof.steps for proof in proofs.values() if proof and proof.steps)
        except WriteError as error:
            self.deadline.log.alert(f"A checkpoint was not saved, so resuming may repeat work: {error}.")
        self.next_save = next_save(began, self.deadline.log.elapsed)
