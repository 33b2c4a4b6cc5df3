"""What the models that put a price on the norm of the weights have in common."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyomo.environ as pyo

from mipdisc.arrays import Floats
from mipdisc.errors import InputError
from mipdisc.formulations.kit.algebra import Assignment, Model, Term
from mipdisc.formulations.kit.scaling import Scaling, shifted, standardised
from mipdisc.problem import Problem


def norm_scaling(problem: Problem, norm: int, standardise: bool) -> Callable[[Floats], Scaling]:
    """The scaling in which the norm is measured, for `sample_of`. It also checks these two options.

    Standardised features have variance 1 under the rows' weights. Otherwise they keep the table's units.
    """
    if isinstance(norm, bool) or norm not in (1, 2):
        raise InputError(f"norm must be 1 or 2, not {norm!r}")
    if not isinstance(standardise, bool | np.bool_):
        raise InputError(f"standardise must be true or false, not {standardise!r}")
    return partial(standardised, weights=problem.weights[problem.weights > 0]) if standardise else shifted


def add_norm(model: Model, norm: int) -> Term:
    """The cost of `model.w`: |w|^2 / 2, or for the 1-norm the sum of new variables `size` >= |w_j|."""
    if norm == 2:
        return sum(0.5 * w**2 for w in model.w.values())
    coordinates = list(model.w)
    model.size = pyo.Var(coordinates, domain=pyo.NonNegativeReals)
    model.size_above = pyo.Constraint(coordinates, rule=lambda m, j: m.size[j] >= m.w[j])
    model.size_below = pyo.Constraint(coordinates, rule=lambda m, j: m.size[j] >= -m.w[j])
    return sum(model.size.values())


def assign_norm(model: Model, w: Floats) -> Assignment:
    """The values of `model.w`, and of the variables that `add_norm` added."""
    yield from zip(model.w.values(), w.tolist(), strict=True)
    if model.component("size") is not None:
        yield from zip(model.size.values(), np.abs(w).tolist(), strict=True)


def largest_norm(cost: float, norm: int) -> float:
    """The norm of weights that have this cost."""
    return float(np.sqrt(2 * cost)) if norm == 2 else cost
