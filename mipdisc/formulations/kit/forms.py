"""Linear functions of a model's variables as plain data, which can be saved and evaluated without Pyomo."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

import numpy as np
from pyomo.repn import generate_standard_repn

from mipdisc.arrays import Floats
from mipdisc.errors import InputError
from mipdisc.formulations.kit.algebra import Term

Form: TypeAlias = tuple[float, dict[str, float]]  # a constant, and a factor for each variable's name
Values: TypeAlias = Mapping[str, float]  # a value for each variable's name
Namer: TypeAlias = Callable[[Term], str | None]


def by_id(variable: Term) -> str:
    """The name of a variable in a model that has not been written to a file."""
    return str(id(variable))


def form_of(term: Term, name_of: Namer) -> Form:
    """A variable that has no name is in no constraint, and counts as 0."""
    if isinstance(term, int | float):
        return float(term), {}
    if term.is_variable_type() and not term.fixed:
        constant, pairs = 0.0, [(term, 1.0)]
    else:
        linear = generate_standard_repn(term, quadratic=False)
        if not linear.is_linear():
            raise InputError(f"the solvers need linear constraints, but the model has {str(term)[:80]}")
        constant, pairs = linear.constant, list(zip(linear.linear_vars, linear.linear_coefs, strict=True))
    return float(constant), {name: float(factor) for variable, factor in pairs if (name := name_of(variable))}


def evaluate(form: Form, values: Values) -> float:
    constant, factors = form
    return constant + sum(factor * values.get(name, 0.0) for name, factor in factors.items())


def evaluated(forms: Iterable[Form], values: Values) -> Floats:
    return np.array([evaluate(form, values) for form in forms])


def difference(first: Form, second: Form) -> Form:
    names = first[1] | second[1]
    return first[0] - second[0], {name: first[1].get(name, 0.0) - second[1].get(name, 0.0) for name in names}


def names_in(*groups: Iterable[Form]) -> set[str]:
    return {name for forms in groups for _, factors in forms for name in factors}
