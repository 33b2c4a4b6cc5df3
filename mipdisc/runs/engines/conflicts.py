"""The engine of the conflict search, with its checkpoint and its certificate."""

import copy
import math
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mipdisc.bounds import Bound, true_bound
from mipdisc.certificates.step_files import StepFolder
from mipdisc.certificates.verification import fingerprint
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.files import PathLike, is_stream, require_writable
from mipdisc.geometry.frame import OutOfTime
from mipdisc.geometry.polish import polish
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.runs.engines.certifying import certify
from mipdisc.runs.engines.heuristic import QuickStart
from mipdisc.runs.outcome import Ending, Outcome
from mipdisc.runs.question import Question
from mipdisc.runs.steps import Engine, Step, run_steps
from mipdisc.search.checkpoints import Checkpoint, reserving
from mipdisc.search.conflicts.coordinator import Coordinator
from mipdisc.search.conflicts.improver import Improver
from mipdisc.search.conflicts.presolve import Presolved
from mipdisc.search.workers import Cluster, ClusterError, Threads, Workers
from mipdisc.side_constraints import read_side_constraints


@dataclass(frozen=True)
class ProofFiles:
    """Where an exact search writes its proof, keeps its state, and runs its tasks."""

    certificate: PathLike | None = None
    checkpoint: PathLike | None = None
    client: Any = None

    def require_usable(self) -> None:
        paths = [path for path in (self.certificate, self.checkpoint) if path is not None]
        for path in paths:
            require_writable(path)
        if len({Path(path).resolve() for path in paths}) < len(paths):
            raise InputError("the certificate and the checkpoint must be different files")

    def workers(self, jobs: int) -> Workers:
        return Threads(jobs) if self.client is None else Cluster(self.client)


NO_FILES = ProofFiles()


@dataclass(frozen=True)
class ConflictSearch(Engine):
    """Find the best single plane and prove it, or stop with the best rule and bound so far.

    Attributes:
        improve: Whether the heuristic looks for better rules between the search's tasks.
        enough: A bound at which the search may stop.
    """

    files: ProofFiles = NO_FILES
    improve: bool = True
    enough: float = math.inf

    def require_ready(self) -> None:
        self.files.require_usable()

    def run(self, question: Question, incumbent: Rule | None, deadline: Deadline) -> Outcome:
        problem = question.problem
        rule = problem.best(incumbent, *question.family.constants(problem))
        assert rule
        with ExitStack() as cleanup:
            if self.files.checkpoint is not None:
                cleanup.enter_context(reserving(self.files.checkpoint, deadline))
            try:
                with deadline.log.phase("search"):
                    search = self._coordinator(question, Presolved(problem, deadline, rule), cleanup)
                    reason = _search(search, self.files.workers(question.settings.jobs))
            except OutOfTime:
                return self._unsearched(problem, rule, deadline)
            return self._outcome(search, reason)

    def _coordinator(self, question: Question, presolved: Presolved, cleanup: ExitStack) -> Coordinator:
        """On a fragile table the steps are always kept, since only a checked proof counts there."""
        settings, certificate, path = question.settings, self.files.certificate, self.files.checkpoint
        certifying = certificate is not None or presolved.fragility is not None
        checkpoint = None if path is None else Checkpoint(path, fingerprint(question.problem), certifying)
        folder, kept = None, checkpoint.folder if checkpoint else None
        if certifying or kept:
            beside = None if certificate is None or is_stream(certificate) else certificate
            folder = cleanup.enter_context(closing(StepFolder(presolved.deadline, kept, beside)))
        return Coordinator(
            presolved,
            Improver(presolved, settings.seed, settings.budget, settings.jobs) if self.improve else None,
            gap=settings.gap,
            enough=self.enough,
            seed=settings.seed,
            folder=folder,
            checkpoint=checkpoint,
        )

    def _outcome(self, search: Coordinator, reason: str) -> Outcome:
        presolved, deadline = search.presolved, search.deadline
        if presolved.fragility and search.finished and not search.reached:
            deadline.log.warn(f"The search could not close the gap in floating point: {presolved.fragility}.")
        ending = Ending.STOPPED if search.finished else Ending.STOPPED.unless_expired(deadline)
        with deadline.log.phase("polish"):
            rule = polish(presolved.problem, presolved.rule, deadline)
        outcome = Outcome(
            rule=rule,
            ending=ending,
            bound=Bound(presolved.in_weights(search.bound)),
            stop_reason=reason if ending is Ending.STOPPED else None,
            solver="builtin",
            nodes=search.nodes,
        )
        if self.files.certificate is not None or (presolved.fragility and search.bound):
            with deadline.log.phase("certificate"):
                certify(outcome, search, self.files.certificate)
        return outcome

    def _unsearched(self, problem: Problem, rule: Rule, deadline: Deadline) -> Outcome:
        """The time ran out while a large table was being prepared."""
        outcome = Outcome(
            rule=rule, ending=Ending.TIME_LIMIT.unless_expired(deadline), solver="builtin", nodes=0
        )
        if self.files.certificate is not None:
            outcome.certified = False
            deadline.log.warn("No certificate was written: the run ended before the search began.")
        with deadline.log.phase("polish"):
            outcome.rule = polish(problem, rule, deadline)
        return outcome


@dataclass(frozen=True)
class Unconstrained(Engine):
    """The conflict search without the side constraints. Its bound holds under them, and its rule may too."""

    def run(self, question: Question, incumbent: Rule | None, deadline: Deadline) -> Outcome:
        problem, free = question.problem, copy.copy(question.problem)
        free.constraints = read_side_constraints(problem.columns, problem.labels, None, None, None, None)
        vars(free).pop("allowances", None)
        errors = problem.errors(incumbent) if incumbent else math.inf
        steps = [Step(QuickStart(), 0.5), Step(ConflictSearch(enough=errors))]
        relaxed = Question(free, question.family, replace(question.settings, gap=0.0))
        with deadline.log.phase("search"):
            found = run_steps(relaxed, steps, incumbent, deadline.unlogged())
        return Outcome(
            rule=found.rule if problem.admits(found.rule) else None,
            ending=Ending.STOPPED.unless_expired(deadline),
            bound=Bound(min(true_bound(free, found.bound), errors)),
            solver="builtin",
            nodes=found.nodes,
        )


def _search(search: Coordinator, workers: Workers) -> str:
    """Run the search, and say why it stopped in case that is neither the optimum nor the clock."""
    try:
        search.run(workers)
    except ClusterError as error:
        return str(error)
    if not search.finished:
        return "the table is too large for the search"
    return "gap" if search.reached and search.goal < search.presolved.best else "numerical trouble"
