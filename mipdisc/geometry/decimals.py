"""Exact linear algebra on a table's values, each of which stands for its shortest decimal: 5.1 is 51/10.

A *step* is a row less its origin, which is another row of the table. A *combination* is a weighted sum of
the columns of the steps. Values with few digits are handled as 64-bit integers, and others as Python's.
"""

import math
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask

Combination: TypeAlias = Mapping[int, Fraction]  # the factor of each column that takes part

MOST_PLACES = 22  # higher powers of ten are not exact in floating point
EXACT_WHOLE = 2.0**53  # whole numbers below this are exact in floating point
FIRST_ROWS = 64  # rows from which the number of decimal places is guessed


def decimal(value: float) -> Fraction:
    return Fraction(repr(float(value)))


def fixed_point(values: Floats) -> tuple[Ints, int] | None:
    """The values as whole numbers of one decimal place, and that place; None if they need too many digits."""
    first = fixed_point(values[:FIRST_ROWS]) if len(values) > FIRST_ROWS else (None, 0)
    if first is None:
        return None
    largest = float(np.abs(values).max(initial=0.0))
    for places in range(first[1], MOST_PLACES + 1):
        scale = 10.0**places
        # With coarser floats than this, two decimals of these places could share one float.
        if largest >= EXACT_WHOLE or math.ulp(largest) * scale > 1:
            return None
        whole = np.rint(values * scale)
        if np.array_equal(whole / scale, values):
            return whole.astype(np.int64), places
    return None


def looks_computed(values: Floats) -> bool:
    """Whether some value has more than 15 digits, as the results of floating-point arithmetic do."""
    if (fixed := fixed_point(values)) and (fixed[1] == 0 or np.abs(fixed[0]).max(initial=0) < 1e15):
        return False
    return any(float(f"{value:.15g}") != value for value in values.tolist())


def whole_steps(values: Floats, origins: Floats, groups: Ints | None) -> tuple[np.ndarray, int]:
    """One column's steps as whole numbers, and how many of those make 1. Each group has its own origin."""
    both = np.concatenate([origins, values])
    whole, places = fixed_point(both) or _long_fixed_point(both)
    return whole[len(origins) :] - (whole[0] if groups is None else whole[groups]), 10**places


def combined(points: Floats, origins: Floats, groups: Ints | None, combination: Combination) -> Floats:
    """The combination on each row. It is summed exactly, and only then rounded."""
    steps, factors = [], []
    for column, factor in combination.items():
        whole, unit = whole_steps(points[:, column], origins[:, column], groups)
        steps.append(whole)
        factors.append(factor / unit)
    denominator = math.lcm(*(factor.denominator for factor in factors))
    terms = [(int(factor * denominator), whole) for factor, whole in zip(factors, steps, strict=True)]
    if max(denominator, sum(abs(f) * int(np.abs(whole).max(initial=1)) for f, whole in terms)) >= 2**62:
        terms = [(factor, whole.astype(object)) for factor, whole in terms]
    return np.asarray(sum(factor * whole for factor, whole in terms) / denominator, dtype=float)


def is_nonzero(points: Floats, origins: Floats, groups: Ints | None, combination: Combination) -> Mask:
    """The rows on which the combination is not exactly 0. Constant and repeated columns need no decimals."""
    columns, factors = list(combination), list(combination.values())
    if len(columns) == 1:
        return points[:, columns[0]] != (origins[0 if groups is None else groups, columns[0]])
    if len(columns) == 2 and abs(ratio := -factors[1] / factors[0]) == 1:
        first, second = columns
        if all(np.array_equal(rows[:, first], int(ratio) * rows[:, second]) for rows in (points, origins)):
            return np.zeros(len(points), dtype=bool)
    return combined(points, origins, groups, combination) != 0


def dependences(
    points: Floats, origins: Floats, groups: Ints | None, columns: Ints
) -> dict[int, Combination]:
    """For each of the columns that depends on those listed before it, a combination that is always 0."""
    from flint import fmpz_mat

    steps, units = zip(*(whole_steps(points[:, j], origins[:, j], groups) for j in columns), strict=True)
    matrix = np.column_stack(steps)
    if len(matrix) * int(np.abs(matrix).max()) ** 2 < EXACT_WHOLE:
        # The Gram matrix has the same null space and is far smaller, and here floats compute it exactly.
        matrix = (matrix.T.astype(float) @ matrix.astype(float)).astype(np.int64)
    echelon, denominator, rank = fmpz_mat(list(map(list, set(map(tuple, matrix.tolist()))))).rref()
    lines = echelon.tolist()[:rank]
    leading = [next(k for k, entry in enumerate(line) if entry) for line in lines]
    found: dict[int, Combination] = {}
    for k in sorted(set(range(len(columns))) - set(leading)):
        found[int(columns[k])] = {int(columns[k]): Fraction(1)} | {
            int(columns[lead]): Fraction(-int(line[k]) * units[lead], int(denominator) * units[k])
            for lead, line in zip(leading, lines, strict=True)
            if line[k]
        }
    return found


def _long_fixed_point(values: Floats) -> tuple[np.ndarray, int]:
    """`fixed_point` for any values, as Python's integers."""
    distinct, copies = np.unique(values, return_inverse=True)
    ratios = [Decimal(repr(value)).as_integer_ratio() for value in distinct.tolist()]
    common, places = math.lcm(*{below for _, below in ratios}), 0
    while 10**places % common:
        places += 1
    unit = 10**places
    return np.array([above * (unit // below) for above, below in ratios], dtype=object)[copies], places
