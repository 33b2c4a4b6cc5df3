"""Solve one model, and again with cuts or a wider margin for as long as its optimum is not a real rule."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import pyomo.environ as pyo

from mipdisc.bounds import closes, true_bound
from mipdisc.deadline import Deadline
from mipdisc.errors import WriteError
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.cuts import cuts_for
from mipdisc.formulations.kit.edits import Edits
from mipdisc.formulations.kit.link import link_of
from mipdisc.rule import Rule
from mipdisc.run_log import RunLog
from mipdisc.runs.engines.mip.attempt import Attempt
from mipdisc.runs.engines.mip.claims import NO_REAL_RULE, big_m_holds, not_believed
from mipdisc.runs.engines.mip.lazy import require_no_plane, solve_lazily
from mipdisc.runs.engines.mip.starts import admitted, has_default_margin, load
from mipdisc.runs.outcome import Ending, Outcome, merge
from mipdisc.runs.question import Settings, SolverChoice
from mipdisc.solvers.writer import OutOfTimeError


class Solved(NamedTuple):
    outcome: Outcome
    warning: str | None = None  # that the objective of the solver's last solution is not real
    needs_repair: bool = False  # that solution belongs to no real rule, and the outcome's rule may be poor


def solve_in_rounds(
    model: Model,
    start: Rule | None,
    settings: Settings,
    solver: SolverChoice,
    deadline: Deadline,
    edits: Edits,
    start_is_good: bool = False,
    spare: Rule | None = None,
) -> Solved:
    """The last two arguments are those of `Attempt.run`."""
    solver = solver.for_model(model)
    link, log, warning, is_false = link_of(model), deadline.log, None, False
    problem, has_own_objective = (
        link.sample.problem,
        bool(edits.objective or not (link.formulation.counts_errors or link.sample.problem.prices)),
    )
    rule = edits.best(problem, *(admitted(model, edits, each) for each in (start, spare)))
    outcome = Outcome(rule=rule, ending=Ending.STOPPED, solver=solver.adapter.name, formulation=link.name)
    if link.formulation.is_lazy:
        require_no_plane(model, edits)
        with _restoring(model):
            outcome = solve_lazily(model, outcome, settings, solver, deadline, edits, start_is_good)
        outcome.own_objective = has_own_objective
        _judge_closure(outcome, solver, log)
        return Solved(outcome, None, settings.polish and outcome.ending is Ending.TIME_LIMIT)
    patience = deadline.share(link.margin.patience)
    first_turn = deadline.share(link.margin.share) if link.margin.share < 1 else deadline
    with _restoring(model):
        is_lowered = _lower_margin(model, edits)
        for done in range(1, link.margin.rounds + 2):
            attempt = Attempt(model, settings, solver, first_turn if _can_rise(model) else deadline, edits)
            try:
                # In a later round the best rule so far is ours, and the user has been told about theirs.
                attempt.run(start if done == 1 else None, spare if done == 1 else outcome.rule, start_is_good)
            except OutOfTimeError:
                outcome.ending = Ending.TIME_LIMIT.unless_expired(deadline)
                if not _has_time_left(attempt, deadline):
                    break
                model.margin = link.margin.fallback
                continue
            except WriteError as error:
                outcome.rule = edits.best(problem, outcome.rule, attempt.outcome.rule)
                outcome.ending, outcome.stop_reason = Ending.STOPPED, str(error)
                log.warn(f"The solver was stopped: {error}.")
                break
            # The attempt began with the best rule so far, and has judged its own by the model's objective.
            earlier = replace(outcome, rule=None) if attempt.outcome.rule and has_own_objective else outcome
            outcome, warning, is_false = (
                merge(problem, earlier, attempt.outcome),
                attempt.warning,
                attempt.is_false,
            )
            log.report(bound=true_bound(problem, attempt.outcome.bound, log))
            if is_lowered and _can_rise(model):
                warning = None  # false solutions are part of the proof
            if is_lowered and outcome.settles(problem):
                break
            if outcome.ending is Ending.TIME_LIMIT and _has_time_left(attempt, deadline):
                model.margin = link.margin.fallback
            elif _is_false_optimum(attempt, outcome):
                with log.phase("cuts"):
                    _tighten(model, attempt, may_cut=done < link.margin.rounds and not patience.expired)
            else:
                break
    if is_lowered and outcome.rule and not any(limit.terms.variables for limit in edits.limits):
        load(model, edits, outcome.rule)  # the values from margin 0 need not describe the rule
    outcome.own_objective = has_own_objective
    _judge_closure(outcome, solver, log)
    return Solved(outcome, warning, is_false and settings.polish and not outcome.settles(problem))


def _judge_closure(outcome: Outcome, solver: SolverChoice, log: RunLog) -> None:
    """Take back "optimal for the model" where the solver's closing of it means less."""
    if outcome.ending is not Ending.OPTIMAL_FOR_MODEL:
        return
    if outcome.model_size and not outcome.model_size.integers and outcome.own_objective:  # an LP baseline
        outcome.ending = Ending.HEURISTIC
    elif solver.distrust:
        outcome.ending = Ending.STOPPED
        outcome.stop_reason = f"{outcome.solver} says that its solution is optimal, but {solver.distrust}"
        log.warn(not_believed(solver.adapter.name, solver.distrust))
    elif outcome.rule is None:
        outcome.ending, outcome.stop_reason = Ending.STOPPED, NO_REAL_RULE


def _lower_margin(model: Model, edits: Edits) -> bool:
    """Begin at the margin at which the solver's bound is a true one, unless an edit rules that bound out."""
    margin = link_of(model).margin
    if not (has_default_margin(model, edits) and big_m_holds(link_of(model), edits)):
        return False
    model.margin = margin.size
    return True


def _can_rise(model: Model) -> bool:
    fallback = link_of(model).margin.fallback
    return fallback is not None and model.margin.value < fallback


def _has_time_left(attempt: Attempt, deadline: Deadline) -> bool:
    """Whether the attempt had only the first margin's share of the time."""
    return attempt.deadline is not deadline and not deadline.expired


def _is_false_optimum(attempt: Attempt, outcome: Outcome) -> bool:
    """Whether the solver closed the model on a solution that no rule matches, and a remedy is left."""
    if (
        outcome.ending is not Ending.OPTIMAL_FOR_MODEL
        or attempt.found is None
        or not _can_rise(attempt.model)
    ):
        return False
    return outcome.rule is None or not closes(attempt.claimed_errors, attempt.problem.errors(outcome.rule))


def _tighten(model: Model, attempt: Attempt, *, may_cut: bool) -> None:
    link, readout, cuts = attempt.link, attempt.given.written.readout, []
    if may_cut and attempt.found:
        cuts = list(cuts_for(link.family).against(model, link, readout, attempt.found, attempt.deadline))
    for cut in cuts:
        model.mipdisc_rounds.add(cut)
    if not cuts:
        model.margin = link.margin.fallback


@contextmanager
def _restoring(model: Model) -> Iterator[None]:
    """Give the rounds a place for their cuts, and undo what they change."""
    margin = model.margin.value if link_of(model).margin.fallback else None
    model.mipdisc_rounds = pyo.ConstraintList()
    try:
        with model.mipdisc_snapshot.paused():
            yield
    finally:
        model.del_component("mipdisc_rounds")
        if margin is not None:
            model.margin = margin
