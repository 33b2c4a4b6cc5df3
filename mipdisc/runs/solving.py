"""`solve`: from a model that the user built to a recounted result."""

from collections.abc import Callable, Mapping
from typing import Any

from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.changes import changes_of
from mipdisc.formulations.kit.link import link_of
from mipdisc.result import Progress, Result
from mipdisc.rule.base import BaseRule
from mipdisc.runs.engines.mip.rounds import solve_in_rounds
from mipdisc.runs.outcome import conclude
from mipdisc.runs.question import Question, Settings, SolverChoice
from mipdisc.solvers import require_ready
from mipdisc.timed_run import timed_run


def solve(
    model: Model,
    solver: Any = "auto",
    *,
    warm_start: Result | BaseRule | None = None,
    warm_mode: str = "auto",
    time_limit: float | None = None,
    seed: int = 0,
    threads: int = 1,
    gap: float = 0.0,
    solver_options: Mapping[str, Any] | None = None,
    tee: bool = False,
    progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Solve a model from `build`, with any constraints that you added, and recount its rule.

    The model is left as it was found, apart from its variables' values.

    Args:
        model: The Pyomo model.
        solver: "highs", "cbc", "glpk" or "scip"; any other name that Pyomo knows; or a Pyomo solver
            object. "auto" is HiGHS.
        warm_start: A rule, or a result that has one. The rule that is returned has no more errors,
            unless you changed the objective.
        warm_mode: "start" gives the solver that rule, and "cutoff" asks it for a better one only.
            "auto" is a cutoff for `strong`, `gehrlein` and `oct`, and a start for the others.
        time_limit: Seconds of wall time for the whole call.
        seed: The solver's random seed.
        threads: The solver's threads. GLPK has one.
        gap: Stop once the relative gap is this small.
        solver_options: The solver's own options, by its own names.
        tee: Print the solver's log.
        progress: Called with a `Progress` as the run goes.
    """
    link = link_of(model)
    question = Question(link.sample.problem, link.family, Settings(seed=seed, jobs=threads, gap=gap))
    choice = SolverChoice(solver, warm_mode, solver_options or {}, tee)
    require_ready(choice.adapter, choice.options)
    with timed_run(time_limit, progress, threads) as deadline:
        start = question.start_from(warm_start, deadline.log)
        outcome, warning = solve_in_rounds(
            model, start, question.settings, choice, deadline, changes_of(model)
        )
        if warning:
            deadline.log.warn(warning)
        return conclude(question.problem, outcome, deadline.log)
