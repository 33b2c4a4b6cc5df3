"""A record of a model as it was built, against which the user's changes show."""

from collections.abc import Sequence
from typing import NamedTuple

import pyomo.environ as pyo

from mipdisc.formulations.kit.algebra import Model, Term


class Domain(NamedTuple):
    bounds: tuple[float | None, float | None]
    is_integer: bool
    fixed: bool


class Snapshot:
    """It holds the model's own expressions and variables, so a clone's snapshot holds the clone's."""

    ordered_sets: Sequence[Term] = ()  # a snapshot that 0.1.0 pickled has none

    def __init__(self, model: Model) -> None:
        self.objectives = [goal.expr for goal in _active(model, pyo.Objective)]
        self.rows = [row.expr for row in _active(model, pyo.Constraint)]
        self.ordered_sets = _active(model, pyo.SOSConstraint)
        self.variables = _active(model, pyo.Var)
        self.domains = list(map(_domain, self.variables))
        self.parameters = list(map(pyo.value, _active(model, pyo.Param)))

    def same_objective(self, model: Model) -> bool:
        goals = _active(model, pyo.Objective)
        same = len(goals) == 1 and goals[0].expr is self.objectives[0]
        return same and goals[0].is_minimizing()

    def new_rows(self, model: Model) -> list[Term]:
        """The constraints that were added or rewritten."""
        built = set(map(id, self.rows))
        return [row for row in _active(model, pyo.Constraint) if id(row.expr) not in built]

    def new_ordered_sets(self, model: Model) -> list[Term]:
        """The SOS constraints that were added."""
        built = set(map(id, self.ordered_sets))
        return [each for each in _active(model, pyo.SOSConstraint) if id(each) not in built]

    def changed_variables(self) -> list[Term]:
        pairs = zip(self.variables, self.domains, strict=True)
        return [variable for variable, domain in pairs if _domain(variable) != domain]

    def same_otherwise(self, model: Model) -> bool:
        """Whether the number of constraints and the parameters are as they were."""
        parameters = list(map(pyo.value, _active(model, pyo.Param)))
        count = len(_active(model, pyo.Constraint)) + len(_active(model, pyo.SOSConstraint))
        return count == len(self.rows) + len(self.ordered_sets) and parameters == self.parameters


def _active(model: Model, kind: type) -> list[Term]:
    return list(model.component_data_objects(kind, active=True))


def _domain(variable: Term) -> Domain:
    return Domain(variable.bounds, variable.is_integer(), variable.fixed)
