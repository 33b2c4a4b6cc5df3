"""A run of a comparison in which every model gets the user's own constraints."""

from dataclasses import dataclass, replace

from mipdisc.arrays import Ints
from mipdisc.deadline import Deadline
from mipdisc.formulations.kit.link import current_edits, link_of
from mipdisc.formulations.kit.registry import Options
from mipdisc.formulations.kit.sample import build_seconds
from mipdisc.result import Result
from mipdisc.rule import Rule
from mipdisc.runs.comparison.cases import Case, Variant
from mipdisc.runs.engines.mip.engine import Mip
from mipdisc.runs.engines.mip.rounds import Solved, solve_in_rounds
from mipdisc.runs.outcome import conclude
from mipdisc.runs.plan import Choices, family_of, plan
from mipdisc.runs.plan.request import START_SHARE
from mipdisc.runs.question import Question, Settings
from mipdisc.runs.solving import solve
from mipdisc.runs.steps import run_steps
from mipdisc.timed_run import timed_run


@dataclass(frozen=True, kw_only=True)
class ConstrainedMip(Mip):
    """Each of a formulation's models is built, changed and solved as `build` and `solve` would."""

    variant: Variant

    @property
    def _has_cuts(self) -> bool:
        return False  # the builder adds them, since any later row would count as the user's

    def _solve(
        self,
        question: Question,
        options: Options,
        conflicts: list[Ints],
        start: Rule | None,
        deadline: Deadline,
    ) -> Solved:
        seconds = build_seconds(question.problem, question.family.planes(question.problem))
        if deadline.expired or deadline.remaining <= seconds:
            return Solved(self._unbuilt(seconds, None, deadline))  # the start may break the constraints
        with deadline.log.phase("build"):
            model = self.variant.model(question.problem, options)
        model.mipdisc_link = link_of(model).without_prices()  # the user's function may change the objective
        return solve_in_rounds(model, start, question.settings, self.solver, deadline, current_edits(model))


def fit_constrained(case: Case) -> Result:
    """The heuristic knows nothing of the constraints, so its rule is only a start, and never the answer."""
    problem, variant, limits = case.problem, case.variant, case.limits
    assert variant.name is not None
    if case.solver.name == "builtin":
        model = variant.model(problem, variant.builder_options)
        shared = {"time_limit": limits["time_limit"], "threads": limits["jobs"], "gap": limits["gap"]}
        return solve(model, "builtin", seed=case.seed, **shared)
    choices = Choices(
        depth=variant.depth, formulation=variant.name, model_options=variant.options, heuristic_only=True
    )
    settings = Settings(seed=case.seed, jobs=limits["jobs"], gap=limits["gap"])
    solver = replace(case.solver, warm_mode=case.arguments["warm_mode"])
    with timed_run(limits["time_limit"], None, limits["jobs"]) as deadline:
        question, start = Question(problem, family_of(problem, choices), settings), None
        if case.warm_mode != "cold":
            with deadline.log.phase("heuristic"):  # unlogged, since its rules may break the constraints
                turn = deadline.share(START_SHARE).unlogged()
                start = run_steps(question, plan(question, choices), None, turn).rule
        engine = ConstrainedMip(variant.name, variant.builder_options, solver, variant=variant)
        return conclude(problem, engine.run(question, start, deadline), deadline.log)
