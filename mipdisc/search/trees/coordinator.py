"""One search for several planes from start to end: a schedule for each shape, the lowest one first."""

import math
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from mipdisc.arrays import Floats
from mipdisc.bounds import Bound, true_bound
from mipdisc.certificates.step_files import StepFolder
from mipdisc.families.planes import PlaneList
from mipdisc.search.conflicts.presolve import Presolved
from mipdisc.search.trees.improver import Improver
from mipdisc.search.trees.rows import Rows, Shape, shapes_of
from mipdisc.search.trees.schedule import Proof, Schedule
from mipdisc.search.trees.tasks import Report, Task, explore

TASK_WORK = 1e8  # in about nanoseconds, but not read from a clock, so that a run repeats
MAIN_SHARE, COLD_MAIN_SHARE = 1 / 8, 1 / 2  # of a schedule's work, with and without the heuristic's help
MOST_CELLS = 100_000  # rows x (features + 1) at which the root's LPs take seconds
MOST_LEVELS = 8  # each level doubles the shapes of a tree


class Coordinator:
    """Searches until the bound meets the best rule, which `presolved` keeps.

    Args:
        improver: Looks for better rules between the tasks; None for a cold search.
        folder: Where the steps of proofs are collected, if they are wanted.
    """

    def __init__(
        self,
        presolved: Presolved,
        rows: Rows,
        family: PlaneList,
        improver: Improver | None,
        *,
        gap: float,
        folder: StepFolder | None,
    ) -> None:
        self.presolved, self.deadline, self.rows, self.family = presolved, presolved.deadline, rows, family
        self.improver, self.gap, self.folder = improver, gap, folder
        self.affordable = rows.vectors.size <= MOST_CELLS and family.depth <= MOST_LEVELS
        shapes = shapes_of(family) if self.affordable and presolved.best else []
        main_share = MAIN_SHARE if improver else COLD_MAIN_SHARE
        self.schedules = [Schedule(rows, shape, presolved.point, folder, main_share) for shape in shapes]
        self.running: dict[Future[Report], tuple[Schedule, Proof, Task]] = {}
        self.nodes, self.work = 0, 0.0

    @property
    def bound(self) -> float:
        least = min((schedule.bound for schedule in self.schedules), default=0.0)
        return float(min(self.presolved.best, least))

    @property
    def goal(self) -> float:
        """The bound that ends the search."""
        best, step = self.presolved.best, self.rows.step
        return best - math.floor(self.gap * (best + self.presolved.constant) / step) * step

    @property
    def reached(self) -> bool:
        return (
            all(schedule.reaches(self.goal) for schedule in self.schedules)
            if self.schedules
            else self.goal <= 0
        )

    @property
    def stalled(self) -> bool:
        return any(schedule.stalled and not schedule.reaches(self.goal) for schedule in self.schedules)

    def run(self, jobs: int) -> None:
        """Search until the goal, the deadline, or nothing is left that could be done."""
        with ThreadPoolExecutor(jobs, thread_name_prefix="mipdisc") as threads:
            try:
                while not self.reached and not self.deadline.expired and self._advance(threads, jobs):
                    self._report()
            finally:
                self.presolved.stop[0] = True
        self._absorb(0.0)

    def _advance(self, threads: ThreadPoolExecutor, jobs: int) -> bool:
        for schedule in sorted(
            self.schedules, key=lambda schedule: (schedule.bound, schedule.proved is not None)
        ):
            while len(self.running) < jobs and not schedule.stalled and not schedule.reaches(self.goal):
                proof = schedule.proof_due(self.goal)
                if not (task := proof.next_task(TASK_WORK, jobs, self.presolved.stop, schedule.names)):
                    break
                self.running[threads.submit(explore, task)] = schedule, proof, task
        if not self.running:
            return bool(self.improver and self.improver.run_unless_stalled())
        self._absorb(min(0.05, self.deadline.remaining))
        if self.improver and not self.reached:
            self.improver.run_if_due(self.work)
        return True

    def _absorb(self, seconds: float) -> None:
        for future in wait(self.running, seconds, FIRST_COMPLETED).done:
            (schedule, proof, task), report = self.running.pop(future), future.result()
            self.nodes, self.work = self.nodes + report.nodes, self.work + report.work
            if report.planes:
                self._offer(schedule.shape, report.planes)
                if self.presolved.best >= task.cutoff:  # rounding has spoilt the rule
                    report.open, report.bound = report.open[:-1], 0.0
            schedule.absorb(proof, task, report)
        if self.folder:
            self.folder.keep_only(steps for schedule in self.schedules for steps in schedule.step_files)

    def _offer(self, shape: Shape, points: list[Floats]) -> None:
        problem, planes = self.presolved.problem, []
        for point, gives in zip(points, (*shape.gives, shape.gives[-1]), strict=True):
            planes.append((*self.rows.whitening.plane(point if gives else -point), gives))
        rule = problem.rule(planes, not shape.gives[-1])
        if self.family.holds(problem, rule):
            self.presolved.offer(rule)

    def _report(self) -> None:
        doubts = (self.rows.fragility,) if self.rows.fragility else ()
        bound = Bound(self.presolved.in_weights(self.bound), doubts=doubts)
        self.deadline.log.report(bound=true_bound(self.presolved.problem, bound), nodes=self.nodes)
