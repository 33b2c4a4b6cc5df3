"""From a rule to a solution of a model, for a solver to start from or for the user to read."""

import math
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.core.expr import identify_variables

from mipdisc.deadline import Deadline
from mipdisc.families.planes import PlaneList
from mipdisc.formulations.kit.algebra import Model, Term, scaled_planes
from mipdisc.formulations.kit.edits import Edits
from mipdisc.formulations.kit.forms import Values, by_id, form_of
from mipdisc.formulations.kit.link import link_of, readout_of
from mipdisc.formulations.kit.placement import plane_of
from mipdisc.runs.engines.mip.solutions import SolutionReader, seconds_for_lp
from mipdisc.solvers.writer import Written

ROOM = 0.9  # a margin that is lowered for a rule is this share of the rule's own, against rounding


def reader_of(model: Model, edits: Edits, written: Written | None = None) -> SolutionReader:
    """For values that are named as in the written file or, without one, by the ids of the variables."""
    problem = link_of(model).sample.problem
    if written is None:
        return SolutionReader(problem, readout_of(model, by_id), edits)
    names = {str(identity): name for identity, name in written.names.items()}
    return SolutionReader(problem, written.readout, edits.renamed(names), written.matrix)


def admitted(model: Model, edits: Edits, rule: Any) -> Any:
    """The rule if it keeps the user's limits, at the model's scale if they need that, and otherwise None.

    The answer is None too if only a solver could tell, as when a limit has a variable of the user's own.
    """
    if not (rule and edits.limits):
        return rule
    link, reader, terms = link_of(model), reader_of(model, edits), [limit.terms for limit in edits.limits]
    problem, readout, needed = reader.problem, reader.readout, {name for t in terms for name in t.variables}
    if not all(each.is_linear for each in terms):
        return None
    is_in_view = not needed and (readout.is_one_plane or not any(each.plane for each in terms))
    if is_in_view and (reader.if_kept(rule, {}) or not edits.depends_on_scale):
        return reader.if_kept(rule, {})
    values = {by_id(variable): value for variable, value in link.assign(model, link, rule)}
    if not needed | readout.variables() <= values.keys():
        return None
    rescaled = reader.if_kept(readout.rule(problem, values), values)
    return rescaled if rescaled and problem.errors(rescaled) <= problem.errors(rule) else None


def conformed(
    model: Model, written: Written, edits: Edits, rule: Any, deadline: Deadline
) -> tuple[Any, Values] | None:
    """The widest-margin solution of the model that gets the same rows right as `rule`, and its rule.

    If the model does not count errors, it is the best solution with the rule's integer values.
    """
    reader, matrix, assigned = (
        reader_of(model, edits, written),
        written.matrix,
        assigned_to(model, written, rule),
    )
    if not link_of(model).formulation.counts_errors:
        whole = {name: value for name, value in assigned.items() if matrix.integer[matrix.places[name]]}
        values = matrix.solved(whole, seconds_for_lp(deadline))
        best = written.readout.rule(reader.problem, values) if values else None
        return (best, values) if best and values else None
    pattern = {name: assigned[name] for name in assigned.keys() & written.readout.pattern()}
    return reader.widened(pattern, seconds_for_lp(deadline)) if pattern else None


def solution_for(
    model: Model, written: Written, edits: Edits, rule: Any, deadline: Deadline
) -> Values | None:
    """The rule's own values or, if the model excludes those, others that get the same rows right."""
    assigned = assigned_to(model, written, rule)
    values = written.matrix.completed(assigned, seconds_for_lp(deadline)) if assigned else None
    was_solved = values and not written.readout.variables() <= assigned.keys()
    # An LP over the planes puts rows on them, unless the model has a margin.
    if values and not (was_solved and link_of(model).formulation.counts_errors):
        return values
    other = conformed(model, written, edits, rule, deadline)
    return other[1] if other else values


def assigned_to(model: Model, written: Written, rule: Any) -> dict[str, float]:
    """The values that the builder's map gives the file's columns for a rule."""
    link, names = link_of(model), written.names
    assigned = {names[id(v)]: float(value) for v, value in link.assign(model, link, rule) if id(v) in names}
    if assigned and "ONE_VAR_CONSTANT" in written.matrix.places:
        assigned["ONE_VAR_CONSTANT"] = 1.0
    return assigned


def objective_of(model: Model, rule: Any) -> float:
    """The objective of a rule in a model that minimises; infinite if the builder's map does not settle it."""
    link = link_of(model)
    for variable, value in link.assign(model, link, rule):
        _set(variable, value)
    objective = pyo.value(next(model.component_data_objects(pyo.Objective, active=True)), exception=False)
    return math.inf if objective is None else objective


def set_margin(model: Model, margin: float) -> None:
    with model.mipdisc_snapshot.accepting_parameters(model):
        model.margin = margin


def has_default_margin(model: Model, edits: Edits) -> bool:
    """Whether the margin is ours to move, because the user neither chose it nor altered the model."""
    return link_of(model).margin.fallback is not None and not edits.alterations


def make_room(model: Model, edits: Edits, rule: Any) -> Any:
    """Lower a default margin as far as the rule needs to be a solution with its own errors.

    It returns the rule to use, which is a polished one if the rule as given is too close to a row.
    """
    link = link_of(model)
    if not has_default_margin(model, edits):
        return rule
    default = link.margin.fallback
    assert default is not None
    room = _room(model, rule)
    if room < default and (wide := admitted(model, edits, link.family.polish(link.sample.problem, rule))):
        rule, room = max((wide, _room(model, wide)), (rule, room), key=lambda pair: pair[1])
    set_margin(model, max(min(default, room), link.margin.size) if room > 0 else default)
    return rule


def _room(model: Model, rule: Any) -> float:
    """The largest margin at which the builder's map gives up none of the rule's right rows."""
    link = link_of(model)
    set_margin(model, 0.0)
    values = {by_id(variable): value for variable, value in link.assign(model, link, rule)}
    return ROOM * float(readout_of(model, by_id).slacks(link.sample.problem, values).min())


def load(model: Model, edits: Edits, rule: Any) -> None:
    """Set the model's variables to a rule, so that the user can read `weight`, `offset` and `wrong`."""
    link = link_of(model)
    assigned = {id(variable): (variable, value) for variable, value in link.assign(model, link, rule)}
    for variable, value in assigned.values():
        _set(variable, value)
    if not (isinstance(link.family, PlaneList) and link.family.depth == 1):
        return
    # The builder's map may have moved the offset, and given up the rows that are inside the model's margin.
    sample, ((weights, offset),) = link.sample, scaled_planes(model)
    w, b = plane_of(sample, rule)
    is_normalised = any(id(variable) in assigned for weight in weights for variable in _variables(weight))
    if is_normalised and w.any():
        scale = np.linalg.norm(list(map(pyo.value, weights))) / np.linalg.norm(w)
        w, b = scale * w, scale * b
    # The map stands for a constant rule by a plane beside the rows, since most models exclude zero weights.
    if w.any() or edits or not is_normalised:
        for term, value in zip([*weights, offset], [*w, b], strict=True):
            _set(term, value)
    for row, is_wrong in sample.by_row(sample.problem.wrong(rule)[sample.source]).items():
        _set(model.wrong[row].expr, is_wrong)


def fit_margin(model: Model, edits: Edits, rule: Any) -> None:
    """Lower a default margin until no row lies inside it, for the one plane that `load` has just set."""
    if rule.planes and has_default_margin(model, edits):
        link, ((weights, offset),) = link_of(model), scaled_planes(model)
        nearest = ROOM * float(
            np.abs(link.sample.points @ list(map(pyo.value, weights)) - pyo.value(offset)).min()
        )
        if link.margin.size < nearest < model.margin.value:
            set_margin(model, nearest)


def _variables(term: Term) -> list[Term]:
    if isinstance(term, int | float):
        return []
    return [term] if term.is_variable_type() else list(identify_variables(term))


def _set(term: Term, value: float) -> None:
    """Give a value to a variable that is not fixed, or to a linear term in one such variable."""
    if pyo.is_variable_type(term):
        if not term.fixed and term.value != value:
            term.set_value(float(value), skip_validation=True)
    elif len(variables := [variable for variable in _variables(term) if not variable.fixed]) == 1:
        constant, factors = form_of(term, by_id)
        _set(variables[0], (float(value) - constant) / factors[by_id(variables[0])])
