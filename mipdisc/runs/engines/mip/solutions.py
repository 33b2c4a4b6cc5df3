"""Between rules and the solutions of a written model, keeping any constraints that the user added.

Nothing here knows what kind of rule the model holds: that is the readout's part.
"""

import numpy as np
from scipy import sparse

from mipdisc.deadline import Deadline
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.changes import Changes
from mipdisc.formulations.kit.forms import Values
from mipdisc.formulations.kit.link import link_of
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.solvers.writer import Written

SPARE_SECONDS = 0.5  # for the small LP that fits a rule to a model, also once the deadline has passed


def rule_behind(
    model: Model, written: Written, values: Values, changes: Changes, deadline: Deadline, *, polished: bool
) -> Rule | None:
    """A solution's real rule, or None if it has none that keeps every constraint."""
    link = link_of(model)
    problem = link.sample.problem
    polished = polished and link.formulation.counts_errors and not changes.objective
    if not polished or not changes.limits:
        return written.readout.rule(problem, values, polished, deadline)
    kept = real_solution(model, written, values, deadline)
    if not kept:
        return None
    if changes.scale_free and (
        tidy := changes.admitted(model, link.family.polish(problem, kept[0], deadline))
    ):
        return tidy
    return kept[0]


def real_solution(
    model: Model, written: Written, values: Values, deadline: Deadline
) -> tuple[Rule, Values] | None:
    """The widest solution that holds the rows which this one claims or, failing that, really holds."""
    problem, readout = link_of(model).sample.problem, written.readout
    kept = widened(
        problem, written, {name: round(values[name]) for name in readout.pattern()}, patience(deadline)
    )
    if not kept and (raw := readout.rule(problem, values)):
        return conformed(model, written, raw, deadline)
    return kept


def conformed(model: Model, written: Written, rule: Rule, deadline: Deadline) -> tuple[Rule, Values] | None:
    """The widest-margin solution of the model itself that holds the rows which `rule` holds.

    If the model does not count errors, it is the best solution with the rule's integer values.
    """
    link, matrix, assigned = link_of(model), written.matrix, assigned_to(model, written, rule)
    problem, pattern = link.sample.problem, written.readout.pattern()
    if not link.formulation.counts_errors:
        whole = {name: value for name, value in assigned.items() if matrix.integer[matrix.places[name]]}
        values = matrix.solved(whole, patience(deadline))
        best = written.readout.rule(problem, values) if values else None
        return (best, values) if best and values else None
    held = {name: value for name, value in assigned.items() if name in pattern}
    return widened(problem, written, held, patience(deadline)) if held else None


def widened(
    problem: Problem, written: Written, pattern: Values, seconds: float
) -> tuple[Rule, Values] | None:
    """Fix which rows are held, and move the planes away from them as far as every constraint allows."""
    blocks, constants = [], []
    for claim in written.readout.claims(problem, pattern):
        rows, (plane, shift) = claim.signed_rows(problem), written.matrix.of_forms(claim.plane)
        blocks.append(sparse.csr_array(rows) @ plane)
        constants.append(rows @ shift)
    margins = sparse.vstack(blocks, format="csr"), np.concatenate(constants)
    values = written.matrix.solved(pattern, seconds, margins)
    if values is None or not written.readout.is_real(problem, values):
        return None
    rule = written.readout.rule(problem, values)
    return (rule, values) if rule else None


def solution_for(model: Model, written: Written, rule: Rule, deadline: Deadline) -> Values | None:
    """The rule's own values or, if the model excludes those, others that hold the same rows."""
    assigned = assigned_to(model, written, rule)
    values = written.matrix.completed(assigned, patience(deadline)) if assigned else None
    was_solved = values and not written.readout.variables() <= assigned.keys()
    # An LP over the planes puts rows on them, unless the model has a margin.
    if values and not (was_solved and link_of(model).formulation.counts_errors):
        return values
    other = conformed(model, written, rule, deadline)
    return other[1] if other else values


def assigned_to(model: Model, written: Written, rule: Rule) -> dict[str, float]:
    """The values that the builder's map gives the file's columns for a rule."""
    link, names = link_of(model), written.names
    assigned = {names[id(v)]: float(value) for v, value in link.assign(model, link, rule) if id(v) in names}
    if assigned and "ONE_VAR_CONSTANT" in written.matrix.places:
        assigned["ONE_VAR_CONSTANT"] = 1.0
    return assigned


def patience(deadline: Deadline) -> float:
    return max(SPARE_SECONDS, deadline.remaining / 10)
