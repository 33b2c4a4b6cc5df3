"""The engine of the search by parts: boxes, cells, and conflicts under side constraints."""

from contextlib import ExitStack
from dataclasses import dataclass

from mipdisc.bounds import Bound
from mipdisc.deadline import Deadline
from mipdisc.geometry.frame import OutOfTime
from mipdisc.rule import Rule
from mipdisc.runs.engines.conflicts import NO_FILES, ProofFiles
from mipdisc.runs.outcome import Ending, Outcome
from mipdisc.runs.question import Question
from mipdisc.runs.steps import Engine
from mipdisc.search.checkpoints import reserving
from mipdisc.search.conflicts.improver import Improver
from mipdisc.search.parts.coordinator import Coordinator
from mipdisc.search.parts.incumbent import Incumbent
from mipdisc.search.parts.saving import PartCheckpoint
from mipdisc.search.parts.space import space_of, with_clusters
from mipdisc.search.workers import ClusterError

FIRST_IMPROVEMENT = 1e9  # the work at which the heuristic runs again; the search finds good rules itself


@dataclass(frozen=True)
class PartSearch(Engine):
    """Find the best single plane under any side constraints and prove it, or stop with a rule and a bound.

    Attributes:
        improve: Whether the heuristic looks for better rules between the search's tasks.
        boxes_above: For 1, 2, ... features, the wrong rows above which a subset of the columns gets boxes
            and not conflicts. More features get conflicts.
        cells: Whether the cell bound picks out the subsets.
    """

    files: ProofFiles = NO_FILES
    improve: bool = True
    boxes_above: tuple[float, ...] = (0,) * 7
    cells: bool = False

    def require_ready(self) -> None:
        self.files.require_usable()

    def run(self, question: Question, incumbent: Rule | None, deadline: Deadline) -> Outcome:
        problem, best = question.problem, Incumbent(question.problem, deadline)
        for rule in filter(None, (incumbent, *question.family.constants(problem))):
            best.offer(rule)
        with ExitStack() as cleanup, deadline.log.phase("search"):
            if self.files.checkpoint is not None:
                cleanup.enter_context(reserving(self.files.checkpoint, deadline))
            try:
                outcome = self._searched(self._coordinator(question, best), question.settings.jobs)
            except OutOfTime:
                outcome = Outcome(rule=best.rule, ending=Ending.TIME_LIMIT.unless_expired(deadline), nodes=0)
        if outcome.rule and question.settings.polish:
            with deadline.log.phase("polish"):
                outcome.rule = question.family.polish(problem, outcome.rule, deadline)
        outcome.solver = "builtin"
        return outcome

    def _coordinator(self, question: Question, best: Incumbent) -> Coordinator:
        problem, settings, path = question.problem, question.settings, self.files.checkpoint
        checkpoint = None if path is None else PartCheckpoint(path, problem)
        if best.deadline.expired and not checkpoint:
            raise OutOfTime
        space, merges = space_of(problem, self.boxes_above), checkpoint.merges if checkpoint else None
        if merges is not None or self.cells:
            space = with_clusters(space, best.deadline.extended(0.5), merges)
        improver = Improver(best, settings.seed, settings.budget, settings.jobs, due=FIRST_IMPROVEMENT)
        return Coordinator(space, best, improver if self.improve else None, settings.gap, checkpoint)

    def _searched(self, search: Coordinator, jobs: int) -> Outcome:
        best, reason = search.incumbent, None
        try:
            search.run(self.files.workers(jobs))
        except ClusterError as error:
            reason = str(error)
        if search.reached and best.best == best.beyond_any:
            return Outcome(rule=None, ending=Ending.INFEASIBLE, nodes=search.nodes)
        if search.finished:
            reason = "gap" if search.reached and search.goal < best.best else "numerical trouble"
        return Outcome(
            rule=best.rule,
            ending=Ending.STOPPED if reason else Ending.STOPPED.unless_expired(search.deadline),
            bound=Bound(best.scale.to_weight(search.bound)),
            stop_reason=reason,
            nodes=search.nodes,
        )
