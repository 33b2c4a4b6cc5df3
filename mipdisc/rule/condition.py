"""A yes/no condition on one column, in words that can be read aloud."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from mipdisc.arrays import Mask
from mipdisc.display import printable
from mipdisc.encoding import Column, read_column
from mipdisc.errors import InputError, require_choice

Values: TypeAlias = Any  # one column: floats with NaN for a gap, or a pandas Categorical

COMPARISONS = {
    "<=": (operator.le, "{} or under"),
    ">": (operator.gt, "over {}"),
    ">=": (operator.ge, "{} or more"),
    "=": (operator.eq, "is {}"),
}
TESTS = (*COMPARISONS, "in", "missing", "known")


@dataclass(frozen=True)
class Condition:
    """`value` is a number for a comparison, the categories for "in", and None for "missing" and "known".

    A missing value meets only the test "missing", and the conditions that have `or_missing`.
    """

    column: str
    test: str
    value: Any = None
    or_missing: bool = False

    def __post_init__(self) -> None:
        require_choice("test", self.test, TESTS)
        if self.test in COMPARISONS and not math.isfinite(self.value):
            raise InputError(f"the condition on {self.column!r} needs a finite number")
        if self.test == "in":
            if isinstance(self.value, str) or not self.value:
                raise InputError(f"the condition on {self.column!r} needs a list of categories")
            object.__setattr__(self, "value", tuple(self.value))

    def holds(self, values: Values) -> Mask:
        if self.test in COMPARISONS:
            met = COMPARISONS[self.test][0](values, self.value)
        elif self.test == "in":
            met = values.isin(self.value)
        else:
            met = pd.isna(values) == (self.test == "missing")
        return met | pd.isna(values) if self.or_missing else met

    def __str__(self) -> str:
        if self.test == "in":
            return printable(f"{self.column} is {category_list(self.value, self.or_missing)}")
        said = COMPARISONS[self.test][1].format(number_text(self.value)) if self.test in COMPARISONS else None
        words = said or f"is {self.test}"
        return printable(f"{self.column} {words}{', or missing' if self.or_missing else ''}")


def read_values(cells: pd.Series, column: Column) -> Values:
    """A column's cells as a card sees them."""
    read = read_column(cells, column)
    return pd.Categorical(read) if column.categories else read.to_numpy()


def number_text(value: float) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    whole = float(value).is_integer() and abs(value) < 1e15
    return f"{int(value):{',' if abs(value) >= 10_000 else ''}}" if whole else repr(float(value))


def category_list(names: Sequence[str], or_missing: bool = False) -> str:
    """The categories as they are read aloud: "rent, shared or missing"."""
    is_list = len(names) + or_missing > 1
    *first, last = [*(_category(name, is_list) for name in names), *["missing"] * or_missing]
    return f"{', '.join(first)}{' or ' if first else ''}{last}"


def _category(name: str, is_in_list: bool) -> str:
    """In quotes where the line would otherwise have two readings, or the end of a name is hard to see."""
    is_unclear = "," in name or (" " if is_in_list else " or ") in name or name in ("missing", "known")
    return f'"{name}"' if is_unclear else name
