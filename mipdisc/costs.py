"""What a mistake on each row costs: sample weights, class weights, and the unit that they share."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from numbers import Real

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Ints, Label
from mipdisc.encoding import MAX_MAGNITUDE, plain_cells
from mipdisc.errors import InputError, require_choice


def sample_weights(given: pd.Series) -> Floats:
    weights = pd.to_numeric(plain_cells(given), errors="coerce").to_numpy(dtype=float)
    usable = np.isfinite(weights) & (weights >= 0)
    if not usable.all():
        row = int(usable.argmin())
        raise InputError(
            f"weights must be finite and not negative, but row {given.index[row]} has {given.iloc[row]}"
        )
    return weights


def times_class_weights(
    costs: Floats, classes: Ints, labels: Sequence[Label], class_weight: Mapping[Label, float] | str | None
) -> Floats:
    totals = np.bincount(classes, costs, minlength=len(labels))
    if not totals.all():
        raise InputError(
            f"every row of class {labels[int(totals.argmin())]!r} has zero weight: each class needs a row"
        )
    if isinstance(class_weight, str):
        require_choice("class_weight", class_weight, ("balanced",))
        factors = totals.sum() / (len(labels) * totals)
    else:
        factors = np.array(by_class("class_weight", class_weight, labels))
    if not (np.isfinite(factors) & (factors > 0)).all():
        raise InputError(f"class weights must be finite and above 0, not {class_weight}")
    if costs.max() > MAX_MAGNITUDE / factors.max():
        raise InputError(f"weights must be at most {MAX_MAGNITUDE:g}: scale them down")
    return costs * factors[classes]


def by_class(name: str, values: Mapping[Label, float] | None, labels: Sequence[Label]) -> tuple[float, ...]:
    """The values in the order of `labels`; 1 for a class that is left out."""
    values = {} if values is None else values
    if not isinstance(values, Mapping) or not all(isinstance(value, Real) for value in values.values()):
        raise InputError(f"{name} must map labels to numbers, such as {{{labels[-1]!r}: 0.5}}")
    for label in values:
        if label not in labels:
            raise InputError(f"{name} names the label {label!r}, but the labels are {listed(labels)}")
    return tuple(float(values.get(label, 1.0)) for label in labels)


def listed(labels: Sequence[Label]) -> str:
    return f"{', '.join(map(repr, labels[:-1]))} and {labels[-1]!r}"


def common_unit(weights: Floats) -> float | None:
    """The largest number of which every weight is a whole multiple, down to 1e-9 of the largest weight."""
    distinct = np.sort(pd.unique(weights[weights > 0]))
    ratios, parts = distinct / distinct[0], 1
    while parts * ratios[-1] <= 1e9:
        multiples = ratios * parts
        uneven = np.abs(multiples - multiples.round()) > 1e-15 * multiples
        if not uneven.any():
            return float(distinct[0] / parts)
        finer = Fraction(multiples[uneven][0]).limit_denominator(10**6).denominator
        if finer == 1:
            break
        parts *= finer
    return None
