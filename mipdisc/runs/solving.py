"""`solve`: from a model that the user built, and may have edited, to a recounted result."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from mipdisc.bounds import true_bound
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.files import PathLike
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.edit_reader import require_linear
from mipdisc.formulations.kit.edits import Edits
from mipdisc.formulations.kit.link import current_edits, link_of
from mipdisc.result import Progress, Result
from mipdisc.rule.base import BaseRule
from mipdisc.runs.edited import bound_as_row, heuristic_for, search_for_bound, solve_by_search, with_bounds
from mipdisc.runs.engines.mip.repair import repaired_solution
from mipdisc.runs.engines.mip.rounds import solve_in_rounds
from mipdisc.runs.engines.mip.starts import admitted
from mipdisc.runs.engines.search import NO_FILES, ProofFiles
from mipdisc.runs.outcome import Ending, Outcome, conclude
from mipdisc.runs.question import Question, Settings, SolverChoice
from mipdisc.solvers import require_ready
from mipdisc.timed_run import timed_run

AFTER_PROOF = 5.0  # the most seconds for a solver to confirm an optimum that the search has already proved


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
    polish: bool = True,
    checkpoint: PathLike | None = None,
    client: Any = None,
    progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Solve a model from `build`, with any constraints that you added, and recount its rule.

    A MIP solver gets a model that you edited together with the builtin search's bound and rule for those of
    your edits that the search can take. A model that you did not edit gets no such help.

    Args:
        model: The Pyomo model. The solution is loaded into its variables.
        solver: "builtin", for a model of one plane; "highs", "cbc", "glpk" or "scip"; any other name that
            Pyomo knows; or a Pyomo solver object. "auto" is HiGHS, or SCIP where HiGHS cannot take the model.
        warm_start: A rule, or a result that has one. The rule that is returned has no more errors,
            unless you changed the objective.
        warm_mode: "start" gives a MIP solver that rule, and "cutoff" asks it for a better one only.
            "auto" is a cutoff for `strong`, `gehrlein` and `oct`, and a start for the others.
        time_limit: Seconds of wall time for the whole call.
        seed: The solver's random seed.
        threads: The solver's threads. GLPK has one.
        gap: Stop once the relative gap is this small.
        solver_options: A MIP solver's own options, by its own names.
        tee: Print a MIP solver's log.
        polish: False to return the solver's own planes. By default they are widened, and a solution that
            belongs to no real rule is repaired by the heuristic.
        checkpoint: Where the builtin search saves its state, and resumes from.
        client: A Dask client on which the builtin search runs.
        progress: Called with a `Progress` as the run goes.
    """
    edits = current_edits(model)  # first, since a new objective takes the formulation's prices off the link
    link, files = link_of(model), ProofFiles(None, checkpoint, client)
    settings = Settings(seed=seed, jobs=threads, gap=gap, polish=polish)
    question = Question(link.sample.problem, link.family, settings)
    choice = SolverChoice(solver, warm_mode, solver_options or {}, tee)
    is_builtin = choice.name == "builtin"
    if is_builtin and choice.options:
        raise InputError("the builtin solver has no solver_options: use time_limit, threads, gap and seed")
    if not is_builtin:
        if files != NO_FILES:
            raise InputError("a checkpoint or a client needs the builtin solver")
        choice = choice.for_model(model)
        require_ready(choice.adapter, choice.options)
    with timed_run(time_limit, progress, threads) as deadline:
        start, deadline.log.measure = question.start_from(warm_start, deadline.log), question.problem.measure
        if is_builtin:
            outcome = solve_by_search(model, edits, question, start, files, deadline)
        elif (edits.limits or edits.objective) and link.formulation.counts_errors and not edits.alterations:
            outcome = _after_search(model, edits, question, choice, start, deadline)
        else:
            outcome = _on_solver(model, edits, question, choice, start, None, deadline)
        return conclude(question.problem, outcome, deadline.log)


def _after_search(
    model: Model, edits: Edits, question: Question, solver: SolverChoice, start: Any, deadline: Deadline
) -> Outcome:
    require_linear(model.mipdisc_snapshot.new_rows(model))  # before the search spends any time
    searched = search_for_bound(edits, question, start, deadline)
    if searched.outcome.ending is Ending.INFEASIBLE:
        return replace(searched.outcome, formulation=link_of(model).name)
    if not searched.statement.objective:
        deadline.log.report(bound=true_bound(question.problem, searched.outcome.bound))
    spare = searched.outcome.rule if question.settings.polish else None
    with bound_as_row(model, searched):
        turn = deadline.within(AFTER_PROOF) if spare and searched.is_complete else deadline
        outcome = _on_solver(model, edits, question, solver, start, spare, turn)
    return with_bounds(outcome, searched, question, edits)


def _on_solver(
    model: Model,
    edits: Edits,
    question: Question,
    solver: SolverChoice,
    start: Any,
    spare: Any,
    deadline: Deadline,
) -> Outcome:
    solved = solve_in_rounds(model, start, question.settings, solver, deadline, edits, spare=spare)
    outcome = solved.outcome
    if solved.warning:
        deadline.log.warn(solved.warning)
    # A spare rule has been through the heuristic already.
    if solved.needs_repair and not (spare or edits.objective):
        keeps = partial(admitted, model, edits)
        outcome.rule = repaired_solution(question, heuristic_for(question), outcome.rule, deadline, keeps)
    return outcome
