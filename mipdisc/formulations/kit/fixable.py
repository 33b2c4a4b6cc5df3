"""Let `weight`, `offset` and `wrong` be fixed and read like variables.

They cannot be variables, because each is a function of the model's own: a weight in the user's units mixes
all the whitened coordinates. They are Pyomo expressions, and fixing one adds an equation to the constraint
`model.fixings`.

A subclass of Pyomo's expression would be the natural home for these methods. But several of Pyomo's solver
interfaces look up each node of an expression by its exact type, and refuse a subclass. So the methods are put
on Pyomo's own classes, in a way that hides them from every expression but our three.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import pyomo.environ as pyo
from pyomo.core.base.expression import ExpressionData, IndexedExpression

from mipdisc.errors import InputError

COMMON_NAMES = ("weight", "offset", "wrong")


def _value(entry: Any) -> float | None:
    return pyo.value(entry, exception=False)


def _is_fixed(entry: Any) -> bool:
    return entry.name in (entry.model().component("fixings") or ())


def _fix(component: Any, value: float | None = None) -> None:
    """Hold each entry at this value, or by default at its present one."""
    model = component.model()
    for entry in _entries(component):
        held = _value(entry) if value is None else value
        if held is None:
            raise InputError(f"{entry.name} has no value yet, so give fix() the value to hold it at")
        if model.component("fixings") is None:
            model.fixings = pyo.Constraint(pyo.Any)
        model.fixings[entry.name] = entry == held


def _unfix(component: Any) -> None:
    for entry in filter(_is_fixed, _entries(component)):
        del entry.model().fixings[entry.name]


def _entries(component: Any) -> list[Any]:
    return list(component.values()) if component.is_indexed() else [component]


def _is_common_name(component: Any) -> bool:
    block = None if component is None else component.parent_block()
    return block is not None and "mipdisc_link" in vars(block) and component.local_name in COMMON_NAMES


class _OnCommonNames:
    """An attribute that only the common names of a model from `build` have."""

    def __init__(self, name: str, of: Callable[[Any], Any]) -> None:
        self.name, self.of = name, of

    def __get__(self, expression: Any, kind: type) -> Any:
        if expression is None or not _is_common_name(expression.parent_component()):
            raise AttributeError(f"{kind.__name__!r} object has no attribute {self.name!r}")
        return self.of(expression)


def make_fixable() -> None:
    """Add the attributes to Pyomo's classes. Any that Pyomo itself has is left alone."""
    methods = {"fix": _fix, "unfix": _unfix, "free": _unfix}
    bound: dict[str, Any] = {name: partial(partial, method) for name, method in methods.items()}
    of_entry = bound | {"value": _value, "fixed": _is_fixed}
    for kind, attributes in (IndexedExpression, bound), (ExpressionData, of_entry):
        for name, of in attributes.items():
            if not hasattr(kind, name):
                setattr(kind, name, _OnCommonNames(name, of))
