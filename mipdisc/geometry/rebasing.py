"""An exact change of coordinates that makes a badly scaled table a well scaled one.

Floating point loses the information in a column whose values are far from 0 beside their spread, such as
a timestamp, and in columns that nearly cancel, such as `paid` and `billed`. A rebasing replaces each such
column by an exact combination: the timestamp less one of its values, or `paid - billed`. The change can be
undone, so the rebased table has the same planes as the user's. `conditioning.py` finds the combinations.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.geometry.decimals import Combination, combined, decimal


@dataclass(frozen=True, eq=False)
class Rebasing:
    """The fields are plain, so that a checkpoint can hold them.

    Attributes:
        origins: For each group of rows, the row from which its steps are measured. Most tables are one group.
        terms: Lists of a replaced column, a column that takes part in its combination, and the factor as
            text. A replaced column has the factor 1 in its own combination. Of the other replaced columns,
            only those listed earlier take part in it.
        noise: The replaced columns that hold nothing but the rounding errors of a computed column.
    """

    origins: Floats
    terms: list[list]
    noise: Ints

    @classmethod
    def of(cls, origins: Floats, combinations: dict[int, Combination], noise: list[int]) -> "Rebasing":
        terms = [
            [column, source, str(factor)]
            for column, combination in combinations.items()
            for source, factor in combination.items()
        ]
        return cls(origins, terms, np.array(noise, dtype=np.int64))

    @cached_property
    def combinations(self) -> dict[int, dict[int, Fraction]]:
        combinations: dict[int, dict[int, Fraction]] = {}
        for column, source, factor in self.terms:
            combinations.setdefault(column, {})[source] = Fraction(factor)
        return combinations

    @cached_property
    def matrix(self) -> Floats:
        """The matrix that turns weights on the rebased columns into weights on the user's."""
        matrix = np.eye(self.origins.shape[1])
        for column, combination in self.combinations.items():
            matrix[list(combination), column] = [float(factor) for factor in combination.values()]
        return matrix

    def points(self, points: Floats, groups: Ints | None = None) -> Floats:
        """The rows in the new coordinates."""
        rebased = np.array(points, dtype=float)
        for column, combination in self.combinations.items():
            rebased[:, column] = combined(points, self.origins, groups, combination)
        return rebased

    def users_plane(self, weights: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        """Weights, and an offset for each group, in the user's units. The weights of noise are left out."""
        weights = weights.copy()
        weights[self.noise] = 0.0
        replaced = list(self.combinations)
        return self.matrix @ weights, offsets + self.origins @ (self.matrix[:, replaced] @ weights[replaced])

    def plane(self, weights: Floats, offset: float) -> tuple[Floats, float]:
        """The reverse of `users_plane` for one group. Its terms cancel, so it is computed exactly."""
        exact, limit = [decimal(weight) for weight in weights], decimal(offset)
        for column, combination in reversed(self.combinations.items()):
            for source, factor in combination.items():
                limit -= exact[column] * factor * decimal(self.origins[0, source])
                if source != column:
                    exact[source] -= exact[column] * factor
        return np.array([float(weight) for weight in exact]), float(limit)
