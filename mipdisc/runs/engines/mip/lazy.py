"""Solve a model whose conflicts are generated as they are needed, such as `covering`.

The model with the conflicts found so far is a relaxation, so each solve gives a true bound. SCIP asks for
more conflicts as it branches, and normally needs one solve. Any other solver gets them between solves.
"""

from dataclasses import replace

from mipdisc.bounds import true_bound
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError, WriteError
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.cuts import cuts_for
from mipdisc.formulations.kit.edits import Edits, Limit, OwnObjective
from mipdisc.formulations.kit.link import link_of
from mipdisc.rule import Rule
from mipdisc.runs.engines.mip.attempt import Attempt
from mipdisc.runs.outcome import Ending, Outcome, StopReason, merge
from mipdisc.runs.question import Settings, SolverChoice
from mipdisc.solvers.writer import OutOfTimeError


def require_no_plane(model: Model, edits: Edits) -> None:
    """Without a plane in the model, nothing can hold the weights, or force a row to be really wrong."""
    parts: list[Limit | OwnObjective] = [*edits.limits, *([edits.objective] if edits.objective else [])]
    for edit in parts:
        if edit.terms.plane or edit.gaining_rows():
            raise InputError(
                f"{edit.name} needs a model with a plane, and {link_of(model).name} has only the binaries "
                "of the rows: use the formulation strong, or the solver builtin"
            )


def solve_lazily(
    model: Model,
    outcome: Outcome,
    settings: Settings,
    solver: SolverChoice,
    deadline: Deadline,
    edits: Edits,
    start_is_good: bool,
) -> Outcome:
    """Improve on `outcome`, which holds the start. The conflicts go into `model.mipdisc_rounds`."""
    link, log, model_bound = link_of(model), deadline.log, None
    problem = link.sample.problem
    while True:
        attempt = Attempt(model, settings, solver, deadline, edits)
        try:
            attempt.run(outcome.rule, None, start_is_good)
        except OutOfTimeError:
            outcome.ending = Ending.TIME_LIMIT.unless_expired(deadline)
            break
        except WriteError as error:
            outcome.ending, outcome.stop_reason = Ending.STOPPED, str(error)
            log.warn(f"The solver was stopped: {error}.")
            break
        rule = edits.best(problem, attempt.outcome.rule, outcome.rule)
        outcome = replace(merge(problem, outcome, attempt.outcome), rule=rule)
        log.report(bound=true_bound(problem, outcome.bound, log))
        if attempt.outcome.model_bound is not None and not edits.objective:
            outcome.model_bound = model_bound = max(attempt.outcome.model_bound, model_bound or 0.0)
        is_closed = outcome.ending is Ending.OPTIMAL_FOR_MODEL or outcome.stop_reason == StopReason.GAP
        if not (is_closed and attempt.found) or (not edits.objective and outcome.settles(problem)):
            break
        with log.phase("cuts"):
            readout = attempt.given.written.readout
            cuts = list(cuts_for(link.family).against(model, link, readout, attempt.found, deadline))
        for cut in cuts:
            model.mipdisc_rounds.add(cut)
        if not cuts:
            break
    outcome.model_objective = _objective(model, edits, outcome.rule, outcome.model_objective)
    return outcome


def _objective(model: Model, edits: Edits, rule: Rule | None, solvers_own: float | None) -> float | None:
    """The solver's last solution may break a conflict that it has not seen, so the rule's value counts."""
    problem, objective = link_of(model).sample.problem, edits.objective
    if rule is None:
        return None
    if objective is None:
        return problem.errors(rule)
    return objective.sense * objective.cost(problem, rule) if objective.terms.only_wrong else solvers_own
