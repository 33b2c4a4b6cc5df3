"""What a model holds beyond linear constraints and a linear objective, and which solvers take that."""

from typing import Any

import pyomo.environ as pyo

from mipdisc.errors import InputError
from mipdisc.solvers import ADAPTERS
from mipdisc.solvers.adapter import Adapter, Feature


def features_of(model: Any) -> dict[Feature, str]:
    """Each feature that the model has, with the name of the first component that has it."""
    found = {}
    for goal in model.component_data_objects(pyo.Objective, active=True):
        if goal.polynomial_degree() == 2:
            variables = model.component_data_objects(pyo.Var)
            is_mixed = any(variable.is_integer() and not variable.fixed for variable in variables)
            found[Feature.MIQP if is_mixed else Feature.QP] = goal.name
    for ordered_set in model.component_data_objects(pyo.SOSConstraint, active=True):
        found.setdefault(Feature.SOS, ordered_set.name)
    return found


def able_solver(model: Any, chosen: Adapter, *, may_replace: bool) -> Adapter:
    """The chosen solver if it takes the model. If not, SCIP where that is allowed, or else an error."""
    features = features_of(model)
    lacking = [feature for feature in features if feature not in chosen.features]
    if not lacking:
        return chosen
    able = ADAPTERS["scip"]  # which takes them all
    is_installed = able.version() is not None
    if may_replace and is_installed:
        return able
    raise InputError(
        f"{features[lacking[0]]} is {lacking[0].value}, which {chosen.name} does not take: "
        f"use the solver {able.name}{'' if is_installed else f' ({able.install})'}, or export the model"
    )
