"""Give a model to a solver with what is already known: a rule as a MIP start, or its errors as a cutoff."""

import math
from dataclasses import dataclass
from pathlib import Path

from mipdisc.deadline import Deadline
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.edit_reader import added_rows_rescaled
from mipdisc.formulations.kit.edits import Edits
from mipdisc.formulations.kit.forms import Values
from mipdisc.formulations.kit.link import link_of
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.runs.engines.mip.repair import repaired_start
from mipdisc.runs.engines.mip.starts import admitted, solution_for
from mipdisc.solvers.writer import Written, write_model

CUTOFF_STEP = 5e-7  # under prices, a cutoff asks for an objective that is lower by this share
CUTOFF_RANGE = 1e4  # past this ratio of the largest cost to the unit, tolerances swallow the cutoff's step


@dataclass(frozen=True, eq=False)
class Handover:
    """A written model, and what goes with it.

    Attributes:
        start: The known rule, repaired if the user's constraints required it; None if they exclude it.
        values: That rule as a solution of the model, if it is one.
        mode: How it reaches the solver: "start", "cutoff" or not at all.
        threshold: With a cutoff, the file admits only objectives below this.
    """

    written: Written
    start: Rule | None
    values: Values | None
    mode: str | None
    threshold: float | None


def hand_over(
    model: Model,
    path: Path,
    start: Rule | None,
    warm_mode: str,
    deadline: Deadline,
    edits: Edits,
    *,
    spare: Rule | None = None,
    gap: float = 0.0,
    exporting: bool = False,
) -> Handover:
    """Write the model. A start that the model excludes becomes a cutoff, except in an export.

    `spare` is a second rule to choose the start from, which is ours and not the user's.
    """
    link = link_of(model)
    problem = link.sample.problem
    counts_errors = link.formulation.counts_errors and not edits.objective
    unit = cutoff_unit(problem) if counts_errors else None
    scale = _objective_scale(problem) if counts_errors and not exporting else 1.0
    wants_cutoff = warm_mode == "cutoff" or (
        warm_mode == "auto" and link.formulation.for_proofs and not exporting
    )
    takes_cutoff = bool(unit) or (wants_cutoff and has_linear_prices(problem))
    if start and warm_mode == "cutoff" and not takes_cutoff:
        deadline.log.warn(
            "A cutoff needs an objective that counts errors in whole steps, or one with linear prices, so "
            "the solver gets the rule as a MIP start instead."
        )

    def write(rule: Rule | None) -> tuple[Written, float | None]:
        cutoff = threshold = None
        if rule and unit:
            steps = math.ceil(problem.errors(rule) / unit * (1 - gap) - 1e-6)
            cutoff, threshold = (unit, steps - 1.0), unit * steps
        elif rule and takes_cutoff:
            threshold = problem.objective(rule) * (1 - max(gap, CUTOFF_STEP))
            cutoff = 1.0, threshold
        with added_rows_rescaled(model):
            written = write_model(model, path, deadline, scale=scale, cutoff=cutoff, readable=exporting)
        return written, threshold

    kept = [admitted(model, edits, each) for each in (start, spare) if each]
    rule = written_for = edits.best(problem, *kept)
    written, threshold = write(rule if wants_cutoff else None)
    if not all(kept):
        rule = repaired_start(model, written, edits, start, spare, deadline)
    values = solution_for(model, written, edits, rule, deadline) if rule else None
    if values and not (link.formulation.counts_errors or problem.prices):
        # Only the model knows the objective. It is that of these values, so the rule must be theirs too.
        rule = written.readout.rule(problem, values)
    is_due = (threshold is None or rule is not written_for) and (wants_cutoff or not (values or exporting))
    if rule and takes_cutoff and is_due:
        written, threshold = write(rule)
        values = solution_for(model, written, edits, rule, deadline) if values else None
    mode = "cutoff" if threshold is not None else "start" if values else None
    return Handover(written, rule, values, mode, threshold)


def has_linear_prices(problem: Problem) -> bool:
    """Whether the objective has prices and no squares, so that a cutoff is a linear row."""
    return problem.prices is not None and problem.prices.per_square is None


def _objective_scale(problem: Problem) -> float:
    """The divisor that puts costs well above the solvers' absolute tolerances."""
    costs = problem.weights[problem.weights > 0]
    unit = problem.unit
    return unit if unit and costs.max() <= 1e7 * unit else float(max(costs.min(), costs.max() / 1e7))


def cutoff_unit(problem: Problem) -> float | None:
    """The step of the objective, if it is large enough for a cutoff."""
    return problem.unit if problem.unit and problem.weights.max() <= CUTOFF_RANGE * problem.unit else None
