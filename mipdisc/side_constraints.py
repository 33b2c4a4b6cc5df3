"""Side constraints: the part of the user's question that says which rules are allowed.

Keywords of `Problem`, constraints written in Pyomo and a card's limits all become one `SideConstraints`. The
heuristic, the exact search and the model builders read that value, and `Problem.admits` checks a rule
against it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mipdisc.arrays import Floats, Ints, Label, Mask
from mipdisc.costs import by_class
from mipdisc.encoding import Column
from mipdisc.errors import InputError, require_whole

_SIGNS: dict[object, int] = {1: 1, "+": 1, -1: -1, "-": -1}
ROUNDING = 2.0**-51  # of a product of two doubles, each of which stands for a decimal


@dataclass(frozen=True, eq=False)
class PlaneConstraints:
    """Homogeneous linear constraints on a plane p: `equal @ p == 0` and `at_least @ p >= 0`.

    The vector p holds the weights, in the table's units and towards the positive class, and then the offset.
    """

    equal: Floats
    at_least: Floats

    @property
    def on_offset(self) -> bool:
        return bool(self.equal[:, -1].any() or self.at_least[:, -1].any())

    def allow(self, plane: Floats) -> bool:
        """Decided in exact arithmetic, on the shortest decimal spelling of each number.

        A factor such as 1/3 is itself rounded, and no plane of doubles may keep it exactly. So a constraint
        may be missed by the rounding error of its terms, which is below their 15th digit.
        """
        rows = np.vstack([self.equal, self.at_least])
        products, allowances = (
            [_exact_product(row, plane) for row in rows],
            ROUNDING * np.abs(rows) @ np.abs(plane),
        )
        misses = [
            *map(abs, products[: len(self.equal)]),
            *(-product for product in products[len(self.equal) :]),
        ]
        return all(float(miss) <= allowance for miss, allowance in zip(misses, allowances, strict=True))


@dataclass(frozen=True, eq=False)
class WrongLimits:
    """Linear limits `factors @ wrong <= most`, where `wrong` is 1 for each row that the rule gets wrong.

    `factors` has a line for each limit and a column for each row of the problem, and its entries may have
    either sign. A row of weight 0 costs nothing, but it still counts in a limit.
    """

    factors: Floats
    most: Floats

    @property
    def tolerated(self) -> Floats:
        """`most`, plus the rounding error that a sum of the factors can have."""
        return self.most + 1e-12 * np.abs(self.factors).sum(axis=1)

    def forced(self) -> tuple[Mask, Mask]:
        """The rows that some limit, on its own, needs to be right, and those that it needs to be wrong."""
        room = (self.most - self.factors.clip(max=0).sum(axis=1))[:, None]
        return (self.factors > room).any(axis=0), (-self.factors > room).any(axis=0)

    def allow(self, wrong: Mask) -> bool:
        return bool((self.factors @ wrong <= self.tolerated).all())


@dataclass(frozen=True, eq=False)
class SideConstraints:
    """Validated side constraints, by feature position, by class and by row."""

    max_features: int | None  # counts the table's columns, so a text column is one
    signs: Ints  # for each feature: +1 for weight >= 0 towards the positive class, -1 for <= 0, 0 for free
    integer_weights: int | None  # K: weights are whole numbers in [-K, K], in the user's units
    max_error_rates: tuple[float, ...]  # of each class, by weight; 1 is no cap
    plane: PlaneConstraints | None = None  # such as tied or ordered weights
    limits: WrongLimits | None = None  # such as rows that must be right, or limits on a disparity

    @property
    def on_weights(self) -> bool:
        return bool(self.max_features or self.integer_weights or self.signs.any() or self.plane)

    @property
    def on_errors(self) -> bool:
        """Whether a class has a cap on its errors."""
        return min(self.max_error_rates) < 1

    def __bool__(self) -> bool:
        return self.on_weights or self.on_errors or self.limits is not None

    def allow(self, weights: Floats) -> bool:
        """Whether weights towards the positive class have the signs and whole numbers that were asked for."""
        limit = self.integer_weights
        is_whole = not limit or (weights == np.clip(weights.round(), -limit, limit)).all()
        return bool(is_whole and (weights * self.signs >= 0).all())


def _exact_product(factors: Floats, plane: Floats) -> Fraction:
    pairs = zip(factors.tolist(), plane.tolist(), strict=True)
    return sum((Fraction(repr(a)) * Fraction(repr(b)) for a, b in pairs if a and b), Fraction(0))


def read_side_constraints(
    columns: Sequence[Column],
    labels: Sequence[Label],
    max_features: int | None,
    signs: Mapping[str, int | str] | None,
    integer_weights: int | None,
    max_error_rate: Mapping[Label, float] | None,
) -> SideConstraints:
    if max_features is not None and require_whole("max_features", max_features, 1) >= len(columns):
        max_features = None
    if integer_weights is not None:
        integer_weights = require_whole("integer_weights", integer_weights, 1)
    rates = by_class("max_error_rate", max_error_rate, labels)
    if not all(0 <= rate <= 1 for rate in rates):
        raise InputError(f"max_error_rate must lie between 0 and 1, not {max_error_rate}")
    return SideConstraints(max_features, _signs_by_feature(signs or {}, columns), integer_weights, rates)


def _signs_by_feature(signs: Mapping[str, int | str], columns: Sequence[Column]) -> Ints:
    if not isinstance(signs, Mapping):
        raise InputError("signs must map feature names to '+' or '-'")
    features = [name for column in columns for name in column.features]
    vector = np.zeros(len(features), dtype=np.int64)
    for name, sign in signs.items():
        if str(name) not in features:
            raise InputError(f"signs names {name!r}, which is not one of the features: {', '.join(features)}")
        if sign not in _SIGNS:
            raise InputError(f"the sign of {name!r} must be '+' or '-' (or 1 or -1), not {sign!r}")
        vector[features.index(str(name))] = _SIGNS[sign]
    return vector
