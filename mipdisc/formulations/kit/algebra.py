"""Pieces of algebra that formulations share: scores, the objective, a normalisation and the common names."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyomo.environ as pyo
from pyomo.core.expr import LinearExpression, MonomialTermExpression

from mipdisc.arrays import Floats
from mipdisc.errors import InputError
from mipdisc.families.machines import Machines
from mipdisc.formulations.kit.sample import Sample

Model: TypeAlias = Any  # a Pyomo ConcreteModel
Term: TypeAlias = Any  # a Pyomo variable or expression, or a number
ByRow: TypeAlias = Any  # a term for each row: an indexed variable, a mapping or a function
Assignment: TypeAlias = Iterable[tuple[Term, float]]


def dot(numbers: Iterable[float], variables: Iterable[Term]) -> Term:
    """A scalar product, built several times faster than by `sum`."""
    return LinearExpression(list(map(MonomialTermExpression, zip(numbers, variables, strict=True))))


def scorer(sample: Sample, weights: Iterable[Term]) -> Callable[[int], Term]:
    """The function from a row to the product of its point with `weights`."""
    points, variables = sample.by_row(sample.points), _listed(weights)
    return lambda row: dot(points[row], variables)


def minimise_errors(model: Model, sample: Sample, wrong: ByRow) -> None:
    """Add the objective `errors`: the weight of the rows whose binary variable in `wrong` is 1."""
    model.errors = pyo.Objective(expr=dot(sample.costs.tolist(), terms_of(wrong, sample.rows)))


def add_faces(block: Model, w: list[Term], limit: int = 1) -> None:
    """Liittschwager and Wang's way to rule out the null plane, as Hansen and Karam's equations 2 and 3.

    D[l] forces w[l] >= 1, E[l] forces w[l] <= -1, and one of them is set.
    The weights lie in [-limit, limit], so a limit of 1 gives max|w| = 1.
    """
    coordinates = range(len(w))
    block.D = pyo.Var(coordinates, domain=pyo.Binary)
    block.E = pyo.Var(coordinates, domain=pyo.Binary)
    block.upper_face = pyo.Constraint(coordinates, rule=lambda m, j: w[j] >= -limit + (limit + 1) * m.D[j])
    block.lower_face = pyo.Constraint(coordinates, rule=lambda m, j: w[j] <= limit - (limit + 1) * m.E[j])
    block.one_face = pyo.Constraint(expr=sum(block.D.values()) + sum(block.E.values()) == 1)


def assign_faces(block: Model, w: Floats) -> Assignment:
    largest = int(np.abs(w).argmax())
    for j in range(len(w)):
        yield block.D[j], float(j == largest and w[j] > 0)
        yield block.E[j], float(j == largest and w[j] < 0)


def add_common_names(
    model: Model,
    sample: Sample,
    planes: Sequence[tuple[Sequence[Term], Term]] | Mapping[Any, tuple[Sequence[Term], Term]],
    wrong: ByRow,
) -> None:
    """Add `weight`, `offset` and `wrong`, from planes that point towards the positive class.

    Each plane is a pair (w, b) in the sample's coordinates: `w . point > b` is the positive side.
    Several are numbered from 1, unless a mapping gives them keys.
    """
    require_unused(model, "weight", "offset", "wrong")
    problem, scaling = sample.problem, sample.scaling
    weights, offsets, scaled = {}, {}, {}
    has_keys = isinstance(planes, Mapping)
    for level, (variables, b) in (
        planes.items() if isinstance(planes, Mapping) else enumerate(planes, start=1)
    ):
        w = _listed(variables)
        scaled[level] = w, b
        for feature, factors in zip(problem.features, scaling.forward, strict=True):
            weights[level, feature] = combination(factors.tolist(), w)
        offsets[level] = b + combination((scaling.centre @ scaling.forward).tolist(), w)
    if len(planes) == 1 and not has_keys:
        model.weight = pyo.Expression(list(problem.features), rule=lambda _, feature: weights[1, feature])
        model.offset = pyo.Expression(expr=offsets[1])
    else:
        model.weight = pyo.Expression(list(offsets), list(problem.features), initialize=weights)
        model.offset = pyo.Expression(list(offsets), initialize=offsets)
    live = sample.home >= 0
    homes = dict(zip(problem.row_numbers[live].tolist(), sample.home[live].tolist(), strict=True))
    terms = terms_of(wrong, sample.rows)
    model.wrong = pyo.Expression(list(homes), rule=lambda _, row: terms[homes[row]])
    model.mipdisc_planes = scaled


def plane_terms(model: Model) -> list[list[Term]]:
    """For each of the model's planes, its entries of `weight` and then its `offset`."""
    features = model.mipdisc_link.sample.problem.features
    if not model.offset.is_indexed():
        return [[*(model.weight[name] for name in features), model.offset]]
    return [[*(model.weight[key, name] for name in features), model.offset[key]] for key in _keys(model)]


def scaled_planes(model: Model) -> list[tuple[list[Term], Term]]:
    """The same planes as pairs (w, b) in the sample's coordinates, as the builder gave them."""
    if planes := getattr(model, "mipdisc_planes", None):
        return [planes[key] for key in _keys(model)]
    scaling = (
        model.mipdisc_link.sample.scaling
    )  # a model that version 0.1.0 pickled has only the common names
    return [
        (
            [combination(f.tolist(), weights) for f in scaling.backward],
            offset - combination(scaling.centre.tolist(), weights),
        )
        for *weights, offset in plane_terms(model)
    ]


def _keys(model: Model) -> list[Any]:
    link = model.mipdisc_link
    if isinstance(link.family, Machines):
        return list(link.sample.problem.labels)
    return list(model.offset) if model.offset.is_indexed() else [1]


def require_unused(model: Model, *names: str) -> None:
    for name in names:
        if model.component(name) is not None:
            raise InputError(f"mipdisc needs the name {name!r} on the model: give your component another")


def terms_of(by_row: ByRow, rows: Iterable[int]) -> list[Term]:
    return list(map(by_row.__getitem__ if hasattr(by_row, "__getitem__") else by_row, rows))


def _listed(variables: Any) -> list[Term]:
    """An indexed variable iterates over its keys, so take its values."""
    return list(variables.values() if hasattr(variables, "values") else variables)


def combination(factors: list[float], terms: Sequence[Term]) -> Term:
    """A scalar product with any linear terms, where `dot` needs plain variables.

    A sum of no terms is 0 times a variable, so that users can still constrain a constant feature's weight.
    """
    used = [factor * term for factor, term in zip(factors, terms, strict=True) if factor]
    return sum(used) if used else 0.0 * terms[0]
