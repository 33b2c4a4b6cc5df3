"""The Pyomo components behind `weight`, `offset` and `wrong`: expressions that can be fixed like variables.

They cannot be variables, because each is a function of the model's own: a weight in the user's units mixes
all the whitened coordinates. Fixing one therefore adds an equation to the constraint `model.fixings`.
"""

from typing import Any

import pyomo.environ as pyo
from pyomo.core.base.expression import ExpressionData, IndexedExpression, ScalarExpression

from mipdisc.errors import InputError


class _Fixing:
    """The part of a Pyomo variable's interface that is about its value."""

    __slots__ = ()

    @property
    def value(self: Any) -> float | None:
        return pyo.value(self, exception=False)

    @property
    def fixed(self: Any) -> bool:
        return self.name in (self.model().component("fixings") or ())

    def fix(self: Any, value: float | None = None) -> None:
        """Hold the expression at this value, or by default at its present one."""
        model, value = self.model(), self.value if value is None else value
        if value is None:
            raise InputError(f"{self.name} has no value yet, so give fix() the value to hold it at")
        if model.component("fixings") is None:
            model.fixings = pyo.Constraint(pyo.Any)
        model.fixings[self.name] = self == value

    def unfix(self: Any) -> None:
        if self.fixed:
            del self.model().fixings[self.name]

    free = unfix


class FixableEntry(_Fixing, ExpressionData):
    __slots__ = ()


class FixableScalar(_Fixing, ScalarExpression):
    pass


class FixableIndexed(IndexedExpression):
    _ComponentDataClass = FixableEntry

    def fix(self, value: float | None = None) -> None:
        for entry in self.values():
            entry.fix(value)

    def unfix(self) -> None:
        for entry in self.values():
            entry.unfix()

    free = unfix
