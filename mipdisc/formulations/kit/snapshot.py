"""A record of a model as it was built, against which the user's edits show."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import pyomo.environ as pyo
from pyomo.core.base.indexed_component import ActiveIndexedComponent

from mipdisc.formulations.kit.algebra import Model, Term

OURS = "mipdisc_"  # begins the name of each component that mipdisc adds to a model after building it
_ALGEBRAIC = (pyo.Block, pyo.Constraint, pyo.Objective, pyo.SOSConstraint)


class Domain(NamedTuple):
    bounds: tuple[float | None, float | None]
    is_integer: bool
    fixed: bool

    def includes(self, other: "Domain") -> bool:
        (low, high), (other_low, other_high) = self.bounds, other.bounds
        return (
            (low is None or (other_low is not None and other_low >= low))
            and (high is None or (other_high is not None and other_high <= high))
            and self.is_integer == other.is_integer
            and not self.fixed
        )


class Snapshot:
    """It holds the model's own expressions and variables, so a clone's snapshot holds the clone's.

    Attributes:
        valid: The constraints that the user added and declared valid. They do not count as edits.
        last_seen: What `has_new_edits` saw when it was last asked.
        is_paused: Whether mipdisc itself is changing the model, so that there is no point in asking.
    """

    # A snapshot that version 0.1.0 pickled has none of these.
    ordered_sets: Sequence[Term] = ()
    components: Sequence[Term] = ()
    valid: Sequence[Term] = ()
    last_seen: Sequence[object] = ()
    is_paused = False

    def __init__(self, model: Model) -> None:
        self.objectives = [goal.expr for goal in _active(model, pyo.Objective)]
        self.rows = [row.expr for row in _active(model, pyo.Constraint)]
        self.ordered_sets = _active(model, pyo.SOSConstraint)
        self.variables = _active(model, pyo.Var)
        self.domains = list(map(domain_of, self.variables))
        self.parameters = list(map(pyo.value, _active(model, pyo.Param)))
        self.components = list(model.component_map().values())
        self.has_new_edits(model)

    def new_objective(self, model: Model) -> list[Term] | None:
        """The active objectives, or None if the model has the one that it was built with."""
        goals = _active(model, pyo.Objective)
        is_same = len(goals) == 1 and goals[0].expr is self.objectives[0] and goals[0].is_minimizing()
        return None if is_same else goals

    def new_rows(self, model: Model) -> list[Term]:
        """The constraints that were added or rewritten."""
        built, valid = set(map(id, self.rows)), set(map(id, self.valid))
        rows = (row for row in _active(model, pyo.Constraint) if id(row.expr) not in built)
        return [row for row in rows if valid.isdisjoint((id(row), id(row.parent_component())))]

    def new_ordered_sets(self, model: Model) -> list[Term]:
        """The SOS constraints that were added."""
        built = set(map(id, self.ordered_sets))
        return [each for each in _active(model, pyo.SOSConstraint) if id(each) not in built]

    def changed_variables(self) -> list[tuple[Term, Domain]]:
        """The variables that were fixed or given other bounds, each with its domain as it was built."""
        pairs = zip(self.variables, self.domains, strict=True)
        return [(variable, built) for variable, built in pairs if domain_of(variable) != built]

    def alterations(self, model: Model) -> list[str]:
        """Each constraint that was taken away, changed parameter and unknown component, as a clause.

        The cuts in `model.conflict` only speed up a solver, so the model means the same without them.
        """
        present = {id(row.expr) for row in (*_active(model, pyo.Constraint), *_cuts(model))}
        missing = set(map(id, self.rows)) - present
        found = []
        if missing:
            every = model.component_data_objects(pyo.Constraint, active=None)
            found = [f"the constraint {row.name} is deactivated" for row in every if id(row.expr) in missing]
            found = found or ["one of the model's own constraints is deleted or rewritten"]
        found += [
            f"the constraint {each.name} is deactivated" for each in self.ordered_sets if not each.active
        ]
        for component in model.component_objects(active=True):
            is_unknown = isinstance(component, ActiveIndexedComponent) and component.ctype not in _ALGEBRAIC
            if is_unknown and any(part.active for part in component.values()):
                found.append(f"{component.name} is a {component.ctype.__name__}")
        pairs = zip(_active(model, pyo.Param), self.parameters, strict=False)
        return found + [f"the parameter {now} is changed" for now, built in pairs if pyo.value(now) != built]

    def has_new_edits(self, model: Model) -> bool:
        """Whether the user's components or the objective differ from when this was last asked.

        Pyomo's solvers and writers cause many calls, so it does not look inside the model's own components.
        """
        built = {id(component) for component in self.components if component.ctype is not pyo.Objective}
        own = [each for each in model.component_map().values() if id(each) not in built]
        seen, before = [*_contents(own), *self.valid], self.last_seen
        self.last_seen = seen
        return len(seen) != len(before) or any(a is not b for a, b in zip(seen, before, strict=True))

    @contextmanager
    def paused(self) -> Iterator[None]:
        before, self.is_paused = self.is_paused, True
        try:
            yield
        finally:
            self.is_paused = before

    @contextmanager
    def accepting_parameters(self, model: Model) -> Iterator[None]:
        """What the block does to the model's parameters is mipdisc's own doing, and is no edit."""
        parameters = _active(model, pyo.Param)[: len(self.parameters)]
        before = list(map(pyo.value, parameters))
        yield
        for place, (parameter, value) in enumerate(zip(parameters, before, strict=True)):
            if value == self.parameters[place]:
                self.parameters[place] = pyo.value(parameter)


def _active(model: Model, kind: type) -> list[Term]:
    """The active components of a kind, without those that mipdisc has added since the model was built."""
    return [
        entry
        for component in model.component_objects(kind, active=True)
        if not component.name.startswith(OURS)
        for entry in component.values()
        if getattr(entry, "active", True)
    ]


def _contents(components: Iterable[Term]) -> Iterator[object]:
    """The objects that these components hold. Pyomo replaces one of them whenever a component changes."""
    for component in components:
        kind = component.ctype
        if component.local_name.startswith(OURS) or kind not in (*_ALGEBRAIC, pyo.Param):
            continue
        for entry in component.values():
            if kind is pyo.Param:
                yield pyo.value(entry, exception=False) if component.mutable else None
            elif entry.active and kind is pyo.Block:
                yield from _contents(entry.component_map().values())
            elif entry.active:
                yield from (getattr(entry, "expr", entry), getattr(entry, "sense", None))


def _cuts(model: Model) -> list[Term]:
    return list(cuts.values()) if (cuts := model.component("conflict")) is not None else []


def domain_of(variable: Term) -> Domain:
    return Domain(variable.bounds, variable.is_integer(), variable.fixed)
