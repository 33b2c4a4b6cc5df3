"""The MIP engine: the root cuts, then every model that a formulation needs, within one deadline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

from mipdisc.arrays import Ints
from mipdisc.bounds import Bound, Scope, true_bound
from mipdisc.deadline import Deadline
from mipdisc.formulations.kit.cuts import cuts_for
from mipdisc.formulations.kit.cuts.base import RootCuts
from mipdisc.formulations.kit.edits import Edits
from mipdisc.formulations.kit.link import link_of
from mipdisc.formulations.kit.registry import Options, formulation_named
from mipdisc.formulations.kit.sample import build_seconds
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.runs.engines.mip.repair import repaired_solution
from mipdisc.runs.engines.mip.rounds import Solved, solve_in_rounds
from mipdisc.runs.outcome import Ending, Outcome, StopReason, merge
from mipdisc.runs.question import Question, SolverChoice
from mipdisc.runs.steps import Engine
from mipdisc.solvers import require_ready

CUT_SHARE = 0.25  # of the engine's time, for the root cuts
WORTH_RESUMING = 2.0  # seconds that must be left to go back to a model whose turn ran out


@dataclass(frozen=True)
class Mip(Engine):
    """A formulation, by its name and its builder's options, on a MIP solver.

    Attributes:
        after_full_heuristic: Whether the start comes from our own heuristic at its full budget. Only such a
            start is good enough to switch off the solver's primal heuristics.
        repair: The heuristic that repairs a solution which is no real rule, unless it has run already.
    """

    formulation: str
    options: Options
    solver: SolverChoice
    after_full_heuristic: bool = False
    repair: Engine | None = None

    def __str__(self) -> str:
        return f"Mip({self.formulation} on {self.solver.adapter.name})"

    def require_ready(self) -> None:
        require_ready(self.solver.adapter, self.solver.options)

    def run(self, question: Question, incumbent: Rule | None, deadline: Deadline) -> Outcome:
        problem = question.problem
        parts = formulation_named(self.formulation).parts(problem, self.options)
        conflicts, root_bound = self._root_cuts(question, incumbent, deadline)
        solved: dict[int, Solved] = {}
        queue = list(range(len(parts)))
        while queue:
            index, turn = queue[0], deadline.share(1 / len(queue))
            part = self._solve(question, parts[index], conflicts, incumbent, turn)
            latest = part.outcome
            both = merge(problem, solved[index].outcome, latest) if index in solved else latest
            solved[index] = part._replace(outcome=both)
            if latest.rule and latest.model_objective == problem.errors(latest.rule) == 0:
                break
            incumbent = problem.best(incumbent, latest.rule) if incumbent else None  # a cold run stays cold
            queue = queue[1:]
            if not queue and len(parts) > 1 and _has_time_to_resume(question, deadline, len(parts)):
                queue = [i for i, part in solved.items() if part.outcome.ending is Ending.TIME_LIMIT]
        if warning := min(solved.values(), key=lambda part: _objective(part.outcome)).warning:
            deadline.log.warn(warning)
        outcome = _of_all_parts(problem, [part.outcome for part in solved.values()], deadline)
        if self.repair and any(part.needs_repair for part in solved.values()):
            outcome.rule = repaired_solution(question, self.repair, outcome.rule, deadline)
        return merge(problem, Outcome(rule=None, ending=outcome.ending, bound=root_bound), outcome)

    @property
    def _has_cuts(self) -> bool:
        return bool(self.options.get("cuts", formulation_named(self.formulation).default("cuts")))

    def _root_cuts(self, question: Question, guide: Rule | None, deadline: Deadline) -> RootCuts:
        """The conflicts are found once for all the models."""
        if not self._has_cuts or deadline.expired:
            return RootCuts([], Bound())
        with deadline.log.phase("cuts"):
            found = cuts_for(question.family).find(question.problem, deadline.share(CUT_SHARE), guide)
        deadline.log.report(bound=true_bound(question.problem, found.bound))
        return found

    def _solve(
        self,
        question: Question,
        options: Options,
        conflicts: list[Ints],
        start: Rule | None,
        deadline: Deadline,
    ) -> Solved:
        formulation, seconds = formulation_named(self.formulation), _seconds_to_build(question)
        if deadline.expired or deadline.remaining <= seconds:
            return Solved(self._unbuilt(seconds, start, deadline))
        with deadline.log.phase("build"):
            uncut = {"cuts": False} if formulation.takes("cuts") else {}
            model = formulation.builder(question.problem, **options | uncut)
        if self._has_cuts:
            with deadline.log.phase("cuts"):
                link = link_of(model)
                cuts_for(link.family).add(model, link, conflicts, deadline.share(CUT_SHARE))
        settings, is_good = question.settings, self.after_full_heuristic
        return solve_in_rounds(model, start, settings, self.solver, deadline, Edits(), is_good)

    def _unbuilt(self, seconds: float, start: Rule | None, deadline: Deadline) -> Outcome:
        ending, solver = Ending.TIME_LIMIT.unless_expired(deadline), self.solver.adapter.name
        outcome = Outcome(rule=start, ending=ending, solver=solver, formulation=self.formulation)
        if not deadline.expired:
            reason = (
                f"building the model takes about {seconds:,.1f} s, and {deadline.remaining:,.1f} s were left"
            )
            outcome.stop_reason = reason
            if start is None:
                deadline.log.warn(f"No {self.formulation} model was solved: {reason}. Raise the time limit.")
        return outcome


def _seconds_to_build(question: Question) -> float:
    return build_seconds(question.problem, question.family.planes(question.problem))


def _has_time_to_resume(question: Question, deadline: Deadline, parts: int) -> bool:
    """Models that close early leave time for those whose turn ran out."""
    needed = max(WORTH_RESUMING, parts * _seconds_to_build(question))
    return not deadline.expired and deadline.remaining > needed


def _objective(outcome: Outcome) -> float:
    return float("inf") if outcome.model_objective is None else outcome.model_objective


def _of_all_parts(problem: Problem, outcomes: Sequence[Outcome], deadline: Deadline) -> Outcome:
    """Several models together have the weakest of their bounds, and the least conclusive of their endings.

    A model without a solution is closed too, so it counts only towards the true bound if another has a rule.
    """
    if len(outcomes) == 1:
        return outcomes[0]
    bounds = [outcome.bound for outcome in outcomes]
    bounds = [replace(b, scope=Scope.FAMILY) if b.scope is Scope.PART else b for b in bounds]
    if any(outcome.rule for outcome in outcomes):
        outcomes = [o for o in outcomes if o.rule or o.stop_reason is not StopReason.MODEL_INFEASIBLE]
    ordered = sorted(outcomes, key=lambda outcome: list(Ending).index(outcome.ending))[::-1]
    model_bounds = [outcome.model_bound for outcome in outcomes if outcome.model_bound is not None]
    merged, best = reduce(partial(merge, problem), ordered), min(outcomes, key=_objective)
    return replace(
        merged,
        rule=(best.own_objective and best.rule) or merged.rule,
        own_objective=best.own_objective,
        bound=min(bounds, key=lambda bound: true_bound(problem, bound, deadline.log)),
        model_objective=best.model_objective,
        model_bound=min(model_bounds) if len(model_bounds) == len(outcomes) else None,
        warm_mode=next(
            (mode for mode in ("start", "cutoff") if mode in {o.warm_mode for o in outcomes}), None
        ),
    )
