"""The engines that bound several planes: the search over the upper planes, and the bound from hulls."""

from contextlib import ExitStack, closing
from dataclasses import dataclass, replace

from mipdisc.bounds import Bound, true_bound
from mipdisc.certificates.step_files import StepFolder
from mipdisc.clock import not_counted
from mipdisc.deadline import Deadline
from mipdisc.families.planes import ConvexRegion, PlaneList
from mipdisc.files import PathLike, is_stream, require_writable
from mipdisc.geometry.frame import OutOfTime
from mipdisc.heuristics.plane_lists import tree_search
from mipdisc.rule import Rule
from mipdisc.runs.engines.certifying import certify_trees
from mipdisc.runs.engines.heuristic import Heuristic
from mipdisc.runs.outcome import Ending, Outcome
from mipdisc.runs.question import Question
from mipdisc.runs.steps import Engine
from mipdisc.search.conflicts.presolve import Presolved
from mipdisc.search.trees.coordinator import Coordinator
from mipdisc.search.trees.improver import Improver
from mipdisc.search.trees.rows import Rows

QUICK_BUDGET_SHARE = 0.02  # the search soon improves a poor start, and the full heuristic comes later


@dataclass(frozen=True)
class QuickTree(Engine):
    """A short run of the heuristic for several planes, on one thread, as the start of the search."""

    def run(self, question: Question, incumbent: Rule | None, deadline: Deadline) -> Outcome:
        settings = replace(question.settings, budget=QUICK_BUDGET_SHARE * question.settings.budget, jobs=1)
        return Heuristic(tree_search).run(replace(question, settings=settings), incumbent, deadline)


@dataclass(frozen=True)
class TreeSearch(Engine):
    """Find the best SPS tree or convex region and prove it, or stop with the best rule and bound so far.

    Attributes:
        certificate: Where to write the proof.
        heuristic_share: Of the time that is left, the most that one run of the heuristic may take while the
            search does not close. With 0, only the search improves the rule.
        heuristic_after: The share of the time after which the first such run begins at the latest.
    """

    certificate: PathLike | None = None
    heuristic_share: float = 0.0
    heuristic_after: float = 0.0

    def require_ready(self) -> None:
        if self.certificate is not None:
            require_writable(self.certificate)

    def run(self, question: Question, incumbent: Rule | None, deadline: Deadline) -> Outcome:
        problem, family = question.problem, question.family
        rule = problem.best(incumbent, *family.constants(problem))
        assert rule
        with ExitStack() as cleanup:
            try:
                with deadline.log.phase("search"):
                    search = self._coordinator(question, Presolved(problem, deadline, rule), cleanup)
                    search.run(question.settings.jobs)
            except OutOfTime:
                return self._unsearched(rule, deadline)
            return self._outcome(question, search)

    def _coordinator(self, question: Question, presolved: Presolved, cleanup: ExitStack) -> Coordinator:
        """On a fragile table the steps are always kept, since only a checked proof counts there."""
        family, settings, deadline = question.family, question.settings, presolved.deadline
        assert isinstance(family, PlaneList)
        rows, folder, improver = Rows.of(presolved), None, None
        if self.certificate is not None or rows.fragility:
            beside = None if self.certificate is None or is_stream(self.certificate) else self.certificate
            folder = cleanup.enter_context(closing(StepFolder(deadline, None, beside)))
        if self.heuristic_share:
            latest = deadline.share(self.heuristic_after)
            improver = Improver(
                presolved, family, settings.seed, settings.budget, settings.jobs, latest, self.heuristic_share
            )
        return Coordinator(presolved, rows, family, improver, gap=settings.gap, folder=folder)

    def _outcome(self, question: Question, search: Coordinator) -> Outcome:
        presolved, deadline, fragility = search.presolved, search.deadline, search.rows.fragility
        ending = Ending.STOPPED if search.reached else Ending.STOPPED.unless_expired(deadline)
        if fragility and search.stalled:
            deadline.log.warn(f"The search could not close the gap in floating point: {fragility}.")
        rule = presolved.rule
        if question.settings.polish:
            with deadline.log.phase("polish"):
                rule = search.family.polish(presolved.problem, rule, deadline)
        outcome = Outcome(
            rule=rule,
            ending=ending,
            bound=Bound(presolved.in_weights(search.bound)),
            stop_reason=_stop_reason(search) if ending is Ending.STOPPED else None,
            solver="builtin",
            nodes=search.nodes,
        )
        if self.certificate is not None or (fragility and search.bound):
            with deadline.log.phase("certificate"):
                certify_trees(outcome, search, self.certificate)
        return outcome

    def _unsearched(self, rule: Rule, deadline: Deadline) -> Outcome:
        """The time ran out while a large table was being prepared."""
        if self.certificate is not None:
            deadline.log.warn("No certificate was written: the run ended before the search began.")
        certified = None if self.certificate is None else False
        ending = Ending.TIME_LIMIT.unless_expired(deadline)
        return Outcome(rule=rule, ending=ending, solver="builtin", nodes=0, certified=certified)


def _stop_reason(search: Coordinator) -> str:
    if not search.affordable:
        return "a proof is out of reach"
    return "gap" if search.reached and search.goal < search.presolved.best else "numerical trouble"


@dataclass(frozen=True)
class HullBound(Engine):
    """A bound for convex regions of any number of planes. On a noisy table it is far above the search's."""

    def run(self, question: Question, incumbent: Rule | None, deadline: Deadline) -> Outcome:
        with not_counted():  # it imports HiGHS
            from mipdisc.search.trees.covering import hull_bound

        problem, family, gap = question.problem, question.family, question.settings.gap
        assert isinstance(family, ConvexRegion)
        with deadline.log.phase("cuts"):
            bound = Bound(hull_bound(problem, family.inside, deadline), tolerance=0.0)
        outcome = Outcome(rule=incumbent, ending=Ending.STOPPED, bound=bound, solver="builtin", nodes=0)
        if gap and incumbent and true_bound(problem, bound) >= (1 - gap) * problem.errors(incumbent):
            return replace(outcome, stop_reason="gap")
        return replace(outcome, ending=Ending.STOPPED.unless_expired(deadline))
