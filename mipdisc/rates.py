"""The rates of a rule with two classes, in all rows or in each group, with their confidence intervals."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Mask

Z = 1.959963984540054  # the normal quantile of a two-sided 95% interval
MISSING_GROUP = "(missing)"


class Rate(NamedTuple):
    """A share of some rows, with its 95% interval (Wilson, 1927). All three are NaN if there are no rows."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, part: float, whole: float) -> "Rate":
        if whole <= 0:
            return cls(math.nan, math.nan, math.nan)
        share = min(1.0, part / whole)
        centre = (part + Z**2 / 2) / (whole + Z**2)
        radius = Z * math.sqrt(whole * share * (1 - share) + Z**2 / 4) / (whole + Z**2)
        return cls(share, min(share, max(0.0, centre - radius)), max(share, min(1.0, centre + radius)))


class Confusion(NamedTuple):
    """Rows by their class and their prediction, and what the wrong ones cost together."""

    true_negatives: float
    false_positives: float
    false_negatives: float
    true_positives: float
    cost: float

    @classmethod
    def of(cls, truth: Mask, predicted: Mask | Floats, counts: Floats, costs: Floats) -> "Confusion":
        """Count the rows.

        Args:
            truth: Which rows are positive.
            predicted: Which rows are predicted positive. A fraction predicts that share of a row positive.
            counts: How many rows each row stands for.
            costs: What a mistake on each row costs.
        """
        said = predicted.astype(float)
        cells = ((1 - said) * ~truth, said * ~truth, (1 - said) * truth, said * truth)
        return cls._make([*(float(counts @ cell) for cell in cells), float(costs @ (cells[1] + cells[2]))])

    @property
    def rows(self) -> float:
        return sum(self[:4])

    @property
    def positives(self) -> float:
        return self.true_positives + self.false_negatives

    def rates(self) -> dict[str, Rate]:
        """`selection` is the share of rows predicted positive; `ppv` and `npv` are the predictive values."""
        true_negatives, false_positives, false_negatives, true_positives, _ = self
        return {
            "sensitivity": Rate.of(true_positives, self.positives),
            "specificity": Rate.of(true_negatives, true_negatives + false_positives),
            "ppv": Rate.of(true_positives, true_positives + false_positives),
            "npv": Rate.of(true_negatives, true_negatives + false_negatives),
            "accuracy": Rate.of(true_positives + true_negatives, self.rows),
            "selection": Rate.of(true_positives + false_positives, self.rows),
        }

    def record(self, prefix: str = "") -> dict[str, float]:
        """One row of a table: each rate with its `_low` and `_high`, and then the counts and the cost."""
        rates = {
            name + suffix: number
            for name, rate in self.rates().items()
            for suffix, number in zip(("", "_low", "_high"), rate, strict=True)
        }
        return {prefix + name: number for name, number in (rates | self._asdict()).items()}


def confusion_by_group(
    groups: Any, truth: Mask, predicted: Mask, counts: Floats, costs: Floats
) -> dict[Any, Confusion]:
    """`Confusion.of` for each group, in sorted order. The rows without a group come last, as one group."""
    codes, names = pd.factorize(np.asarray(groups, dtype=object), sort=True)
    members = {name: codes == code for code, name in [*enumerate(names.tolist()), (-1, MISSING_GROUP)]}
    return {
        name: Confusion.of(truth[rows], predicted[rows], counts[rows], costs[rows])
        for name, rows in members.items()
        if rows.any()
    }
