"""Which columns of a table are redundant, and which need the exact coordinates of `rebasing.py`.

Floating point only raises the suspicion that some columns are dependent. Exact arithmetic on the decimals
then decides: either a column is redundant on every row, or what is left of it becomes a coordinate.

The work is done on a sample. A dependence found there is tested on all the rows, and rows that break it
join the sample. An ordinary table shows nothing suspicious in the sample, and costs no more than that.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.geometry.decimals import (
    MOST_PLACES,
    Combination,
    combined,
    dependences,
    fixed_point,
    is_nonzero,
    looks_computed,
)
from mipdisc.geometry.rebasing import Rebasing

SAMPLE_ROWS = 300  # and four more for each column
PLAIN_DIGITS = 5
LARGE_OFFSET = 1e3  # in spreads
NEARLY_DEPENDENT = 1e-5  # the share of a column that is left after a regression on the others
FACTOR_PRECISION = 1e-6  # a regression's factors are rounded to this share of the column's spread
MOST_REGRESSIONS = 8  # of one column; each gains about six digits
CORE_SHARES = (1.0, 0.9, 0.75, 0.6)  # of the sample, on which a dependence with exceptions is sought
MOST_TRIMMED_COLUMNS = 100
MOST_LONG_ROWS = 50_000  # a longer column of 17-digit values takes too long to shift in exact arithmetic
ROUNDING = 4 * np.finfo(float).eps


class Conditioning(NamedTuple):
    """What a table needs before floating point can be trusted with it.

    Attributes:
        rebasing: None if the table is well scaled as it is.
        dimension: The exact number of independent directions that change the scores within a group of rows,
            or change a signed weight of a column that varies.
        noisy: How many of those directions hold only the rounding errors of computed columns.
        has_noise: Whether a rule could use such errors, even if only on some rows or within its signs.
    """

    rebasing: Rebasing | None
    dimension: int
    noisy: int = 0
    has_noise: bool = False


def condition(
    points: Floats,
    signs: Ints | None = None,
    groups: Ints | None = None,
    count: int = 1,
    *,
    keep_noise: bool = False,
) -> Conditioning:
    """Examine a table. `groups` puts each row in one of `count` sets, which each have an offset of their own.

    A column such as `a + b`, computed in floating point, differs from the true sum by rounding errors.
    With `keep_noise` those errors become a coordinate, as a true bound needs. A good rule ignores them.
    """
    if not points.size:
        return Conditioning(None, 0)
    if _is_plain(points, groups if count > 1 else None):
        return Conditioning(None, points.shape[1])
    signs = np.zeros(points.shape[1], dtype=np.int64) if signs is None else signs
    sample = _Sample.of(points, groups if count > 1 else None, count)
    redundant: dict[int, Combination] = {}
    if sample.null_space().size:
        if sample.has_full_row_rank(signs == 0):  # there are more columns than rows
            signed = np.count_nonzero(signs * sample.stretch)
            return Conditioning(sample.rebasing({}, []), sample.rank(signs == 0) + int(signed))
        sample, redundant = _redundant_columns(sample, signs)
    free = [j for j in _in_order(sample, signs).tolist() if j not in redundant]
    dimension = len(free) + sum(bool(signs[j]) and len(redundant[j]) > 1 for j in redundant)
    if signs.any() and len(free) > 1:
        pinned = _pinned(sample, signs)
        free = [j for j in free if not pinned[j]]
    combinations: dict[int, Combination] = {}
    noise: list[int] = []
    if found := _nearly_dependent(sample, free):
        sample, combinations, noise = found
    everywhere = [j for j in noise if not signs[j] and sample.is_noise_everywhere(combinations[j])]
    if not keep_noise:
        combinations = {j: combination for j, combination in combinations.items() if j not in noise}
    rebasing = sample.rebasing(combinations, everywhere if keep_noise else [])
    return Conditioning(rebasing, dimension, len(everywhere), bool(noise))


def exact_shifts(points: Floats) -> Rebasing | None:
    """The rebasing that only removes large offsets, for a caller that needs a coordinate for each column."""
    return _Sample.of(points, None, 1).rebasing({}, []) if points.size else None


def _is_plain(points: Floats, groups: Ints | None) -> bool:
    """A quick test that most recorded tables pass: few digits, and clearly independent columns.

    A search over subsets of the columns examines thousands of tables, so the full examination would show.
    """
    picked = slice(None, None, 1 + len(points) // (SAMPLE_ROWS // 3 + 4 * points.shape[1]))
    sample = points[picked]
    largest = np.abs(sample).max(axis=0)
    if not 1e-12 < largest.min() <= largest.max() < 10**PLAIN_DIGITS:
        return False
    scales = 10.0 ** (PLAIN_DIGITS - 1 - np.floor(np.log10(largest)))
    if not (np.rint(sample * scales) / scales == sample).all():
        return False
    if groups is None:
        steps = (sample - sample[0]) / largest
    else:
        _, first, members = np.unique(groups[picked], return_index=True, return_inverse=True)
        steps = (sample - sample[first[members]]) / largest
    return bool(np.linalg.eigvalsh(steps.T @ steps)[0] > 1e-6 * len(steps))


class _Sample:
    """Some rows of a table as steps from their origins, which are typical rows among them.

    Attributes:
        steps: Exact to rounding, even in the columns that have a large offset.
        stretch: 1 over each column's median non-zero step, or 0 if the column is constant in the sample.
    """

    def __init__(self, table: Floats, table_groups: Ints | None, count: int, rows: Ints) -> None:
        self.table, self.table_groups, self.count, self.rows = table, table_groups, count, rows
        self.points, self.groups = table[rows], None if table_groups is None else table_groups[rows]
        distances = np.abs(self.points - np.sort(self.points, axis=0)[len(rows) // 2])
        distances = distances @ _stretch(distances)
        if table_groups is None:
            self.origins = self.points[[distances.argmin()]]
        else:
            # Later assignments win, so a group's origin is its most typical row in the sample, if it has one.
            chosen, order = np.zeros(count, dtype=np.int64), rows[np.argsort(-distances)]
            chosen[table_groups] = np.arange(len(table))
            chosen[table_groups[order]] = order
            self.origins = table[chosen]
        self.steps = self.points - self.origins[0 if self.groups is None else self.groups]
        self.stretch = _stretch(np.abs(self.steps))
        self.offset = np.flatnonzero(np.abs(self.origins).max(axis=0) * self.stretch > LARGE_OFFSET).tolist()
        for column in self.offset:
            self.steps[:, column] = self.values({column: Fraction(1)})
        self.scaled = _tamed(self.steps * self.stretch)
        self.gram = self.scaled.T @ self.scaled

    @classmethod
    def of(cls, table: Floats, groups: Ints | None, count: int) -> "_Sample":
        size = SAMPLE_ROWS + 4 * table.shape[1] + 2 * count
        return cls(table, groups, count, np.arange(0, len(table), 1 + len(table) // size))

    def on(self, rows: Ints) -> "_Sample":
        return _Sample(self.table, self.table_groups, self.count, rows)

    def values(self, combination: Combination) -> Floats:
        return combined(self.points, self.origins, self.groups, combination)

    def null_space(self, columns: Mask | list[int] | slice = slice(None)) -> Floats:
        """The directions, among these columns, in which floating point sees next to no variation."""
        return _null_space(self.gram[columns][:, columns])

    def rank(self, columns: Mask) -> int:
        """A lower bound on the exact rank of these columns."""
        return int(np.count_nonzero(columns)) - self.null_space(columns).shape[1]

    def has_full_row_rank(self, columns: Mask) -> bool:
        """Whether these columns give the table's distinct rows the highest rank that they can have."""
        if len(self.rows) < len(self.table) or len(self.rows) > 4 * (len(columns) + self.count):
            return False
        rows = self.points if self.groups is None else np.column_stack([self.points, self.groups])
        origins = 1 if self.groups is None else len(set(self.groups.tolist()))
        return self.rank(columns) == len({row.tobytes() for row in rows}) - origins

    def is_noise(self, combination: Combination, values: Floats) -> bool:
        """Whether these values of a combination are within the rounding of a computed column in it."""
        columns, factors = _as_arrays(combination)
        shares = np.abs(factors) * np.abs(self.steps[:, columns]).max(axis=0)
        if (np.abs(values) > self._rounding(self.points, self.groups, combination)).any():
            return False
        return any(looks_computed(self.points[:, j]) for j in columns[shares > 1e-9 * shares.max()])

    def is_noise_everywhere(self, combination: Combination) -> bool:
        columns, factors = _as_arrays(combination)
        groups = self.table_groups
        steps = self.table[:, columns] - self.origins[:, columns][0 if groups is None else groups]
        return bool((np.abs(steps @ factors) <= 4 * self._rounding(self.table, groups, combination)).all())

    def rebasing(self, combinations: dict[int, Combination], noise: list[int]) -> Rebasing | None:
        """The rebasing with these combinations, which also shifts the other columns of large offset."""
        shifts: dict[int, Combination] = {
            j: {j: Fraction(1)}
            for j in self.offset
            if j not in combinations and (len(self.table) <= MOST_LONG_ROWS or fixed_point(self.points[:, j]))
        }
        return Rebasing.of(self.origins, shifts | combinations, noise) if shifts or combinations else None

    def _rounding(self, points: Floats, groups: Ints | None, combination: Combination) -> Floats:
        columns, factors = _as_arrays(combination)
        origins = np.abs(self.origins[:, columns]) + np.median(np.abs(self.points[:, columns]), axis=0)
        sizes = np.abs(points[:, columns]) + origins[0 if groups is None else groups]
        return ROUNDING * (sizes @ np.abs(factors))


def _redundant_columns(sample: _Sample, signs: Ints) -> tuple[_Sample, dict[int, Combination]]:
    """The columns that depend exactly on others on every row, and a sample that has the table's rank."""
    while (null := sample.null_space()).size:
        order, on_sample = _in_order(sample, signs), (sample.points, sample.origins, sample.groups)
        suspects = order[np.abs(null[order]).max(axis=1) > 1e-7]
        redundant = dependences(*on_sample, suspects)
        if len(suspects) < len(order) and (signs.any() or len(redundant) < null.shape[1]):
            # A column can take part with a tiny share, as `fee` does in `paid = billed + fee`.
            redundant = dependences(*on_sample, order)
        exceptions = [np.empty(0, dtype=np.int64)]
        for combination in redundant.values() if len(sample.rows) < len(sample.table) else ():
            rows = np.flatnonzero(is_nonzero(sample.table, sample.origins, sample.table_groups, combination))
            exceptions.append(rows[:: 1 + len(rows) // 20])
        if not any(map(len, exceptions)):
            return sample, redundant
        sample = sample.on(np.union1d(sample.rows, np.concatenate(exceptions)))
    return sample, {}


def _in_order(sample: _Sample, signs: Ints) -> Ints:
    """The columns in the order in which they are kept: of two that depend on each other, the later gives way.

    Signed columns come last, since each of their weights is a direction in any case. Among those the wide
    ones come first, so that a narrow column is expressed by the difference of two wide ones.
    """
    return np.lexsort((sample.stretch * (signs != 0), signs != 0))


def _pinned(sample: _Sample, signs: Ints) -> Mask:
    """The signed columns whose sign keeps them from cancelling against the others.

    If `paid` and `billed` must both have positive weights, no rule can use their difference. As a coordinate
    it would only squeeze the permitted weights into a sliver.
    """
    null, pinned = sample.null_space(), np.zeros(len(signs), dtype=bool)
    shares = np.linalg.norm(null, axis=1)
    signed = np.flatnonzero((signs != 0) & (shares > 1e-3))
    if len(signed) > 1:
        from scipy.optimize import nnls

        # By Farkas's lemma, a weight must be 0 if the other signs together imply the opposite sign for it.
        hard_rows = null[signed] * (signs[signed] / shares[signed])[:, None]
        for place, column in enumerate(signed):
            pinned[column] = nnls(np.delete(hard_rows, place, axis=0).T, -hard_rows[place])[1] < 1e-3
    return pinned


def _nearly_dependent(
    sample: _Sample, columns: list[int]
) -> tuple[_Sample, dict[int, Combination], list[int]] | None:
    """Combinations of independent columns that nearly cancel, on all of the sample or on most of it.

    Returns the sample whose origins they suit, the combinations, and the columns among those that are noise.
    """
    if len(columns) < 2:
        return None
    found = None
    for core in _cores(sample, columns):
        combinations, noise = _reduced(core, columns, sample)
        if len(combinations) > (len(found[1]) if found else 0):
            found = core, combinations, noise
    return found


def _cores(sample: _Sample, columns: list[int]) -> list[_Sample]:
    """The sample, and ever smaller parts of it, as far as some of these columns look dependent on them.

    A few rows where `paid` is far from `billed` hide that it is within a cent on all the others. Such rows
    have a high leverage, so each part leaves out the rows of highest leverage with respect to the one before.
    """
    cores = [sample] if sample.null_space(columns).size else []
    if len(columns) > MOST_TRIMMED_COLUMNS or not (fine := _have_many_digits(sample, columns)).any():
        return cores
    steps = (sample.steps * sample.stretch)[:, columns]
    lifted, leverage, found = _tamed(np.column_stack([steps, np.ones(len(steps))])), np.zeros(len(steps)), 0
    for share in CORE_SHARES:
        if (size := int(share * len(steps))) < len(columns) + 3:
            break
        kept = np.argpartition(leverage, size - 1)[:size]
        variances, directions = np.linalg.eigh(lifted[kept].T @ lifted[kept])
        floor = NEARLY_DEPENDENT**2 * variances[-1]
        leverage = np.square(lifted @ directions) @ (1 / np.maximum(variances, floor))
        if variances[0] < floor:
            # Rare categories and columns that are mostly 0 also vanish on a core, but they hide nothing.
            flat = directions[:-1, variances < floor][fine & (np.ptp(steps[kept], axis=0) > 0)]
            if flat.size and (count := np.linalg.matrix_rank(flat, tol=1e-3)) > found:
                cores += [sample.on(np.sort(sample.rows[kept]))] if share < 1 else []
                found = count
    return cores


def _have_many_digits(sample: _Sample, columns: list[int]) -> Mask:
    """The columns of over two values whose digits are fine enough, beside their spread, to hide anything."""
    points = sample.points[:, columns]
    places = np.floor(np.log10(sample.stretch[columns] / NEARLY_DEPENDENT))
    scales = 10.0 ** places.clip(0, MOST_PLACES)
    fine = (places < 0) | (np.rint(points * scales) / scales != points).any(axis=0)
    return fine & ((points > points.min(axis=0)) & (points < points.max(axis=0))).any(axis=0)


def _reduced(core: _Sample, columns: list[int], whole: _Sample) -> tuple[dict[int, Combination], list[int]]:
    """Gram-Schmidt on the core's rows, with exact residuals. Returns the combinations, and which are noise.

    A column that the earlier ones nearly explain is replaced by its residual. The regression's factors are
    rounded to short decimals, which finds the 1 of `paid - billed`, and the regression is repeated on the
    residual for as long as that shrinks. Any factors are safe, since the residual is computed exactly.
    """
    damping = 1 / np.maximum(1.0, np.abs(core.steps * core.stretch).max(axis=1))
    kept: list[Combination] = []
    coordinates, combinations, noise = np.empty((len(damping), 0)), {}, []
    for column in columns:
        combination: Combination = {column: Fraction(1)}
        values = core.steps[:, column]
        for regression in range(MOST_REGRESSIONS):
            factors = _short_factors(coordinates, values * damping, 0.1 if regression else NEARLY_DEPENDENT)
            if factors is None:
                break
            combination = _less(combination, factors, kept)
            values = core.values(combination)
            if not regression and values.any():  # an exact factor, such as 1/3, need not be a decimal
                involved = np.array([j for j in columns if j in combination])
                if exact := dependences(core.points, core.origins, core.groups, involved).get(column):
                    combination, values = exact, np.zeros(len(values))
        if len(combination) > 1 and not values.any():
            # It cancels exactly on the core. Only tiny exceptions on the other rows need a coordinate.
            if not _has_tiny_values(whole, core.origins, combination):
                continue
            combinations[column] = combination
        elif len(combination) > 1:
            combinations[column] = combination
            if core.is_noise(combination, values):
                noise.append(column)
                continue
        if values.any():
            kept.append(combination)
            coordinates = np.column_stack([coordinates, values * damping])
    return combinations, noise


def _short_factors(coordinates: Floats, values: Floats, most_left: float) -> list[Fraction] | None:
    """The rounded factors of a regression, or None if it leaves more than this share of the values."""
    if not coordinates.size or not values.any():
        return None
    sizes, size = np.abs(coordinates).max(axis=0), np.abs(values).max()
    scaled, target = coordinates / sizes, values / size
    factors = np.linalg.lstsq(scaled, target)[0]
    left = np.linalg.norm(target - scaled @ factors) / np.linalg.norm(target)
    if not left < most_left:
        return None
    # Digits that explain less than the residual are chance, and would spoil a factor such as 1 or 2.54.
    precision = max(FACTOR_PRECISION, left) * size / sizes
    units = [Fraction(10) ** math.ceil(math.log10(step)) for step in precision.tolist()]
    short = [round(Fraction(f) / unit) * unit for f, unit in zip(factors * size / sizes, units, strict=True)]
    return short if any(short) else None


def _less(combination: Combination, factors: list[Fraction], others: list[Combination]) -> Combination:
    result = dict(combination)
    for factor, other in zip(factors, others, strict=True):
        for column, share in other.items() if factor else ():
            result[column] = result.get(column, Fraction(0)) - factor * share
    return {column: factor for column, factor in result.items() if factor}


def _has_tiny_values(sample: _Sample, origins: Floats, combination: Combination) -> bool:
    columns, factors = _as_arrays(combination)
    sizes = np.abs(combined(sample.points, origins, sample.groups, combination))
    spread = (np.abs(factors) / sample.stretch[columns]).max()
    return bool(((sizes > 0) & (sizes < NEARLY_DEPENDENT * spread)).any())


def _as_arrays(combination: Combination) -> tuple[Ints, Floats]:
    return np.array(list(combination)), np.array([float(factor) for factor in combination.values()])


def _null_space(gram: Floats) -> Floats:
    variances, directions = np.linalg.eigh(gram)
    return directions[:, variances <= NEARLY_DEPENDENT**2 * variances.max(initial=0.0)]


def _stretch(sizes: Floats) -> Floats:
    """1 over the median of each column's non-zero values, or 0 if it has none."""
    places = (np.count_nonzero(sizes == 0, axis=0) + len(sizes) - 1) // 2 + 1
    spread = np.sort(sizes, axis=0)[np.minimum(places, len(sizes) - 1), np.arange(sizes.shape[1])]
    return np.divide(1.0, spread, out=np.zeros(len(spread)), where=spread > 0)


def _tamed(rows: Floats) -> Floats:
    """The rows, shortened to entries of at most 1, so that one outlier cannot hide the other rows."""
    return rows / np.maximum(1.0, np.abs(rows).max(axis=1, keepdims=True))
