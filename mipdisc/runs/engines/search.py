"""The engine of the exact search, for one plane, an SPS tree or a convex region."""

from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mipdisc.bounds import Bound, closes, true_bound
from mipdisc.certificates.writing import StepFolder
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.families import is_too_late_to_polish
from mipdisc.families.planes import PlaneList
from mipdisc.files import PathLike, is_stream, require_writable
from mipdisc.geometry.conditioning import condition
from mipdisc.geometry.frame import COMPUTED
from mipdisc.geometry.substitution import Substitution
from mipdisc.heuristics import Method
from mipdisc.rule import Rule
from mipdisc.runs.engines.certifying import certify
from mipdisc.runs.outcome import Ending, Outcome, StopReason
from mipdisc.runs.question import Question
from mipdisc.runs.steps import Engine
from mipdisc.search.checklists.space import is_checklist_question
from mipdisc.search.checkpoints import Checkpoint, reserving
from mipdisc.search.choice import tracks_for
from mipdisc.search.driver import Driver
from mipdisc.search.improver import Improver
from mipdisc.search.state import ONLY_THE_OPTIMUM, Enough, SearchState
from mipdisc.search.workers import ClusterError, workers_for


@dataclass(frozen=True)
class ProofFiles:
    """Where an exact search writes its proof, keeps its state, and runs its tasks."""

    certificate: PathLike | None = None
    checkpoint: PathLike | None = None
    client: Any = None


NO_FILES = ProofFiles()


@dataclass(frozen=True)
class ExactSearch(Engine):
    """Find the family's best rule and prove it, or stop with the best rule and bound so far.

    Attributes:
        heuristic: It looks for better rules between the search's tasks. With None, only the search does.
        only: The name of one track in `search/choice.py`, for benchmarks that measure a method alone.
        enough: The rule or the bound that ends the search early.
    """

    heuristic: Method | None = None
    files: ProofFiles = NO_FILES
    only: str | None = None
    enough: Enough = ONLY_THE_OPTIMUM

    def require_ready(self) -> None:
        paths = [path for path in (self.files.certificate, self.files.checkpoint) if path is not None]
        for path in paths:
            require_writable(path)
        if len({Path(path).resolve() for path in paths}) < len(paths):
            raise InputError("the certificate and the checkpoint must be different files")

    def sample_runs(self, question: Question) -> list[str]:
        """Before a plain search there is too little to compile to repay the start of a second process."""
        constraints = question.problem.constraints
        if question.problem.prices and question.problem.prices.whole_offset:
            return ["slim", "conflicts", "boxes"]
        if constraints.integer_weights:
            return ["checklists" if is_checklist_question(question.problem) else "boxes"]
        if constraints.max_features:
            return ["conflicts", "boxes"]
        return ["conflicts"] if constraints or question.family.depth > 1 else []

    def run(self, question: Question, incumbent: Rule | None, deadline: Deadline) -> Outcome:
        if not (substitution := Substitution.of(question.problem)):
            outcome = self._search(question, incumbent, deadline)
            return self._with_noise_bound(question, outcome, deadline) if outcome.bound.doubts else outcome
        problem, start = question.problem, incumbent and substitution.forward(incumbent)
        outcome = self._search(replace(question, problem=substitution.problem), start, deadline)
        rule = outcome.rule and substitution.back(outcome.rule)
        if rule and not problem.admits(rule):  # through the rounding of long decimals
            rule = question.family.polish(problem, rule, deadline)
        return replace(outcome, rule=problem.best(rule if rule and problem.admits(rule) else None, incumbent))

    def _with_noise_bound(self, question: Question, outcome: Outcome, deadline: Deadline) -> Outcome:
        """A true bound for a table that has a column which was computed from others in floating point.

        The search ignored that column's rounding errors, which a plane could use. So a second search takes
        those errors as a feature of their own. Only its bound is kept.
        """
        problem, conditioning = question.problem, condition(question.problem.X, keep_noise=True)
        if deadline.expired or not (conditioning.has_noise and conditioning.rebasing):
            return outcome
        noisy = replace(question, problem=problem.restated(X=conditioning.rebasing.points(problem.X)))
        second = ExactSearch(self.heuristic, ProofFiles(client=self.files.client))
        with deadline.log.phase("search"):
            found = second._search(noisy, None, deadline.unlogged())
        bound = max(true_bound(problem, found.bound), outcome.bound.verified)
        if not closes(bound, problem.errors(outcome.rule), problem.unit):
            return replace(outcome, bound=replace(outcome.bound, verified=bound))
        if outcome.certified is False:
            deadline.log.warn(f"The bound is not certified: {COMPUTED}.")
        return replace(outcome, bound=Bound(bound))

    def _search(self, question: Question, incumbent: Rule | None, deadline: Deadline) -> Outcome:
        problem, family, files, log = question.problem, question.family, self.files, deadline.log
        if files == NO_FILES and is_too_late_to_polish(problem, deadline):  # or even to merge the rows
            rule = problem.best(incumbent, *family.constants(problem))
            return Outcome(
                rule=rule, ending=Ending.TIME_LIMIT.unless_expired(deadline), solver="builtin", nodes=0
            )
        with ExitStack() as cleanup:
            if files.checkpoint is not None:
                cleanup.enter_context(reserving(files.checkpoint, deadline))
            with log.phase("search"):
                driver = self._driver(question, incumbent, deadline, cleanup)
                try:
                    driver.run(workers_for(files.client, question.settings.jobs))
                    outcome = _outcome(driver)
                except ClusterError as error:
                    outcome = _outcome(driver, str(error))
            outcome.unwritten = ("checkpoint",) * driver.is_unsaved
            if outcome.rule and question.settings.polish:
                with log.phase("polish"):
                    outcome.rule = family.polish(problem, outcome.rule, deadline)
            if files.certificate is not None or driver.bound() > driver.bound(trusted=True):
                with log.phase("certificate"):
                    certify(outcome, driver, files.certificate)
            return outcome

    def _driver(
        self, question: Question, start: Rule | None, deadline: Deadline, cleanup: ExitStack
    ) -> Driver:
        family, settings, certificate = question.family, question.settings, self.files.certificate
        assert isinstance(family, PlaneList)
        state = SearchState(
            question.problem, family, deadline, gap=settings.gap, start=start, enough=self.enough
        )
        checkpoint = improver = None
        if self.files.checkpoint is not None:
            checkpoint = Checkpoint(self.files.checkpoint, state, certifying=certificate is not None)
        beside = None if certificate is None or is_stream(certificate) else certificate
        folder = StepFolder(deadline, checkpoint.steps_folder if checkpoint else None, beside)
        cleanup.enter_context(closing(folder))
        if self.heuristic:
            improver = Improver(
                state, self.heuristic, seed=settings.seed, budget=settings.budget, jobs=settings.jobs
            )
        tracks = tracks_for(state, folder, certifying=certificate is not None)
        return Driver(state, [t for t in tracks if self.only in (None, t.name)], improver, folder, checkpoint)


def _outcome(driver: Driver, failure: str | None = None) -> Outcome:
    """The reason for stopping shows in the result only if the bound does not prove the rule."""
    state, ending, reason = driver.state, Ending.STOPPED, failure
    if driver.has_reached_goal and state.goal == state.beyond_any:
        return Outcome(rule=None, ending=Ending.INFEASIBLE, solver="builtin", nodes=state.nodes)
    if driver.has_reached_goal:
        reason = StopReason.GAP if state.goal < state.best else StopReason.NUMERICAL_TROUBLE
    elif state.deadline.expired:
        ending = ending.unless_expired(state.deadline)
    elif driver.has_closed_proof and not failure:
        reason = StopReason.NUMERICAL_TROUBLE
        for cause in {track.fragility for track in driver.tracks if track.fragility}:
            state.deadline.log.warn(f"The search could not close the gap in floating point: {cause}.")
    return Outcome(
        rule=state.incumbent.rule,
        ending=ending,
        bound=Bound(state.scale.to_weight(driver.bound())),
        stop_reason=(reason or StopReason.OUT_OF_REACH) if ending is Ending.STOPPED else None,
        solver="builtin",
        nodes=state.nodes,
    )
