"""Prices: the part of the user's question that says what a plane costs, when that is more than its errors.

A formulation such as `hard_margin` turns its options into one `Prices`. The heuristic, the exact search and
the model builder all read that value, and `Problem.objective` prices a rule by it.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask

ON_MARGIN = 1e-9  # a score that is this share of the margin short of it has only been rounded
SAME_OBJECTIVE = 1e-6  # under prices the objective has no unit, and a bound this close proves it


@dataclass(frozen=True, eq=False, kw_only=True)
class Prices:
    """The objective of one plane with weights w, in the table's own units:

        per_row * (the weight of the rows that are charged)
          + sum of per_column[c] over the columns c with a weight that is not 0
          + sum of per_unit[j] |w_j|  +  sum of per_square[j] w_j^2 / 2

    A row's *signed score* is `w . x - offset` for the positive class, and minus that for the other. A row is
    *charged* if its signed score is below `margin`. With no margin it is charged if the score is 0 or less.
    So every row that the rule gets wrong is charged. A constant rule is charged for the other class only.

    With `whole_offset`, the offset must be a whole number, like the weights. Such a plane cannot be moved off
    the rows that lie on it, so the caps of `max_error_rate` count the charged rows.
    """

    per_row: float = 1.0
    margin: float = 0.0
    per_column: Floats | None = None  # for each of the table's columns, so a text column has one price
    per_unit: Floats | None = None  # for each feature
    per_square: Floats | None = None  # for each feature
    whole_offset: bool = False

    def charged(self, signed_scores: Floats) -> Mask:
        return ~((signed_scores > 0) & (signed_scores >= self.margin * (1 - ON_MARGIN)))

    def of_weights(self, weights: Floats, column_of: Ints) -> float:
        """What the plane's weights cost. `column_of` gives the column of each feature."""
        costs: list[float] = []
        if self.per_column is not None:
            costs += self.per_column[np.unique(column_of[weights != 0])].tolist()
        if self.per_unit is not None:
            costs += (self.per_unit * np.abs(weights)).tolist()
        if self.per_square is not None:
            costs += (self.per_square * weights * weights / 2).tolist()
        return math.fsum(costs)

    def linear(self) -> tuple[Floats, Floats]:
        """`per_column` and `per_unit`, for the methods that need both."""
        assert self.per_column is not None
        assert self.per_unit is not None
        return self.per_column, self.per_unit

    def record(self) -> dict[str, object]:
        """The prices as JSON values, for a checkpoint or a model map."""
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        fields: dict[str, Any] = {
            name: np.array(v, float) if isinstance(v, list) else v for name, v in record.items()
        }
        return cls(**fields)
