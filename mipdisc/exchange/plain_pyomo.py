"""Between a rule and a model's own variables, for those who call a Pyomo solver themselves."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import pyomo.environ as pyo

from mipdisc.deadline import Deadline
from mipdisc.errors import InputError, MipdiscWarning
from mipdisc.families import NotInFamilyError
from mipdisc.formulations.kit.algebra import Model, require_unused
from mipdisc.formulations.kit.edits import Edits
from mipdisc.formulations.kit.forms import by_id
from mipdisc.formulations.kit.link import current_edits, link_of
from mipdisc.result import Result
from mipdisc.rule import Rule
from mipdisc.rule.base import BaseRule
from mipdisc.runs.engines.mip.claims import NO_REAL_RULE, false_claim
from mipdisc.runs.engines.mip.handover import CUTOFF_STEP, Handover, cutoff_unit, hand_over
from mipdisc.runs.engines.mip.starts import admitted, make_room, reader_of
from mipdisc.runs.outcome import raise_warnings
from mipdisc.solvers.workspace import workspace

CUTOFF_DOC = "Admits only rules with fewer errors than the one given to add_cutoff."
NO_PLACE = (
    "This rule is not a feasible start for the model, because the model's sign, face, margin, big-M or "
    "added constraints exclude it."
)
SECONDS = 60.0  # for fitting a rule to a model
TOLERANCE = 1e-7


def load_rule(model: Model, rule: Result | Rule) -> bool:
    """Set the model's variables to a rule, as a start, and return whether they are a solution.

    A rule that breaks constraints of yours is repaired, as by `solve`. That, and a rule for which the model
    has no place, each give a `MipdiscWarning`. Fixed variables keep their values. If the rule passes closer
    to a row than the model's default margin, the margin is lowered to fit it.
    """
    link, start, deadline = link_of(model), _adopted(model, rule), Deadline(SECONDS)
    with _without_cutoff(model):
        edits = current_edits(model)
        start = make_room(model, edits, start)
        assigned = list(link.assign(model, link, start))
        for variable, value in assigned:
            if not variable.fixed:
                variable.set_value(value, skip_validation=True)
        is_complete = len(assigned) == sum(1 for _ in model.component_data_objects(pyo.Var))
        is_writable = _is_writable(model)
        is_feasible = (not is_writable or (is_complete and not edits)) and _is_solution(model)
        if not is_feasible and is_writable:
            given = _handed_over(model, start, edits, deadline)
            if given.start and not given.values:  # the repaired rule may lie inside the margin too
                given = _handed_over(model, make_room(model, edits, given.start), edits, deadline)
            if values := given.values:
                is_feasible = True
                for name, variable in given.written.variables.items():
                    variable.set_value(values[name], skip_validation=True)
    if not is_feasible:
        deadline.log.warn(NO_PLACE)
    raise_warnings(deadline.log)
    return is_feasible


def add_cutoff(model: Model, rule: Result | Rule) -> None:
    """Add the row `model.cutoff`, objective <= U - 1, where U is the rule's errors.

    If the solver then says "infeasible", the model holds no better rule. With weights, the 1 is their common
    unit. Under prices, U is the rule's objective, and the row asks for a relative 5e-7 less. A rule that
    breaks constraints of yours is repaired first. A second call replaces the row.
    """
    link, start, deadline = link_of(model), _adopted(model, rule), Deadline(SECONDS)
    problem = link.sample.problem
    with _without_cutoff(model):
        edits, unit = current_edits(model), cutoff_unit(problem)
        if edits.objective or not (problem.prices or (unit and link.formulation.counts_errors)):
            raise InputError(
                "a cutoff needs an objective that counts errors in whole steps, or prices: use load_rule"
            )
        kept = admitted(model, edits, start) or _handed_over(model, start, edits, deadline).start
    if kept is None:
        raise InputError("the rule breaks a constraint that was added to the model, so it gives no cutoff")
    if _has_cutoff(model):
        model.del_component("cutoff")
    require_unused(model, "cutoff")
    objective = next(model.component_data_objects(pyo.Objective, active=True)).expr
    most = round(problem.errors(kept) / unit) - 1 if unit else problem.objective(kept) * (1 - CUTOFF_STEP)
    model.cutoff = pyo.Constraint(expr=objective / (unit or 1) <= most, doc=CUTOFF_DOC)
    raise_warnings(deadline.log)


def read_rule(model: Model, *, polish: bool = True) -> Rule:
    """The rule that the model's variables describe. Count its errors with `Problem.errors`.

    With `polish`, each plane is the widest-margin one that keeps your constraints, for the rows that the
    solution marks as right. The planes stay as they are under a constraint that is not linear, or an
    objective that depends on them. A `MipdiscWarning` says if the rule has more errors than the solution.

    Raises:
        InputError: The solution has no rule that keeps your constraints when its wrong rows are recounted.
    """
    link, deadline = link_of(model), Deadline(SECONDS)
    sample, problem = link.sample, link.sample.problem
    values = {
        by_id(v): round(v.value) if v.is_integer() else v.value
        for v in model.component_data_objects(pyo.Var)
        if v.value is not None
    }
    with _without_cutoff(model):
        edits = current_edits(model)
        reader, polished = reader_of(model, edits), polish and link.formulation.counts_errors
        if values.keys().isdisjoint(reader.readout.variables() | reader.readout.pattern()):
            raise InputError("the model's variables have no values: solve it first")
        if polished and edits.limits and _is_writable(model):
            written = _handed_over(model, None, edits, deadline).written
            reader = reader_of(model, edits, written)
            values = {name: values.get(by_id(v), 0.0) for name, v in written.variables.items()}
    rule = reader.rule(values, deadline, polished=polished)
    if rule is None:
        raise InputError(NO_REAL_RULE)
    if link.formulation.counts_errors:
        wrong = [round(pyo.value(model.wrong[row], exception=False) or 0) for row in sample.rows]
        counted = "count of errors" if edits.objective else "objective"
        claimed, slacks = math.fsum(sample.costs * wrong), reader.readout.slacks(problem, values)
        if doubt := false_claim(problem, slacks, claimed, rule, counted):
            warnings.warn(doubt, MipdiscWarning, stacklevel=2)
    return rule


def _adopted(model: Model, given: Result | Rule) -> Rule:
    link, rule = link_of(model), given.rule if isinstance(given, Result) else given
    if not isinstance(rule, BaseRule):
        what = "a result without one" if isinstance(given, Result) else type(given).__name__
        raise InputError(f"expected a Rule, or a Result that has one, not {what}")
    try:
        return link.family.adopt(link.sample.problem, rule)
    except NotInFamilyError as reason:
        raise InputError(f"the rule does not fit this model: {reason}") from None


def _handed_over(model: Model, start: Rule | None, edits: Edits, deadline: Deadline) -> Handover:
    with workspace() as space:
        return hand_over(model, space.folder / "model.lp", start, "start", deadline, edits, exporting=True)


def _is_writable(model: Model) -> bool:
    """False for a model that only the user's own solver can read, such as one with a quadratic constraint."""
    goals = model.component_data_objects(pyo.Objective, active=True)
    rows = model.mipdisc_snapshot.new_rows(model)
    return all(goal.polynomial_degree() in (0, 1, 2) for goal in goals) and all(
        row.body.polynomial_degree() in (0, 1) for row in rows
    )


def _is_solution(model: Model) -> bool:
    """Whether the variables that have values keep their bounds, and the rows that they decide."""
    ranges = [(v.lb, v.value, v.ub) for v in model.component_data_objects(pyo.Var)]
    for row in model.component_data_objects(pyo.Constraint, active=True):
        ranges.append((row.lb, pyo.value(row.body, exception=False), row.ub))
    return all(
        value is None
        or ((low is None or value >= low - TOLERANCE) and (high is None or value <= high + TOLERANCE))
        for low, value, high in ranges
    )


def _has_cutoff(model: Model) -> bool:
    return getattr(model.component("cutoff"), "doc", None) == CUTOFF_DOC


@contextmanager
def _without_cutoff(model: Model) -> Iterator[None]:
    """The cutoff excludes the very rule that it came from, which must still load and read."""
    is_active = _has_cutoff(model) and model.cutoff.active
    try:
        if is_active:
            model.cutoff.deactivate()
        yield
    finally:
        if is_active:
            model.cutoff.activate()
