"""From a table's columns to a matrix of numbers: text categories and missing values."""

import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Table
from mipdisc.errors import InputError, MipdiscWarning

MAX_CATEGORIES = 100
MAX_MAGNITUDE = 1e150  # squares and products of larger values overflow

# A number as people write one: 1.5, 1,5, 1 234, (12), $5, 5%.
_DRESSED_NUMBER = "[-+\u2212($€£ ]*[.,]?[0-9][0-9.,'\u2019 \u00a0\u202f]*([eE][-+]?[0-9]+)?[%$€£)]?"
_FITTING = "or pass --missing drop or --missing median (missing= in Python)"
_PREDICTING = "leave those rows out (--skip-missing), or use a rule fitted with --missing median"


@dataclass(frozen=True)
class Column:
    """One column of the user's table.

    A text column lists its `categories`. The first is the baseline; each of the others is a 0/1 feature.
    The baseline is the most common category, unless an ordered categorical column puts another first.
    `fill` stands in for a missing value; without it, one is refused.
    """

    name: str
    categories: tuple[str, ...] = ()
    fill: float | str | None = None

    @property
    def features(self) -> tuple[str, ...]:
        if not self.categories:
            return (self.name,)
        return tuple(f"{self.name}={category}" for category in self.categories[1:])


def as_frame(X: Table, names: Sequence[str] | None = None) -> pd.DataFrame:
    """`X` as a DataFrame with distinct text names. An array's columns are `names`, or x0, x1, ..."""
    if isinstance(X, pd.DataFrame):
        frame = X.set_axis([str(name) for name in X.columns], axis=1)
        if frame.columns.has_duplicates:
            raise InputError(f"two columns are named {frame.columns[frame.columns.duplicated()][0]!r}")
        return frame
    try:
        array = np.asarray(X)
    except ValueError as error:
        raise InputError("the rows of X differ in length") from error
    if array.ndim == 0:
        raise InputError(f"X must be a DataFrame or a dense array, not {type(X).__name__}")
    if array.ndim != 2:
        raise InputError(f"X must be a table of rows by features, but its shape is {array.shape}")
    if names is not None and len(names) != array.shape[1]:
        raise InputError(f"X has {array.shape[1]} columns, but the rule has {len(names)}")
    return pd.DataFrame(array, columns=names or [f"x{j}" for j in range(array.shape[1])], copy=False)


def learn_columns(frame: pd.DataFrame, *, fill: bool) -> tuple[Column, ...]:
    """Decide how each column is read; with `fill`, keep its median or its most common category."""
    return tuple(_learn_column(name, cells, fill) for name, cells in frame.items())


def encode(frame: pd.DataFrame, columns: Sequence[Column], needed: Collection[str] | None = None) -> Floats:
    """The features of `columns`, matched by name. Columns outside `needed` are left at 0."""
    matrix = np.zeros((len(frame), sum(len(column.features) for column in columns)))
    first = 0
    for column in columns:
        width = len(column.features)
        if needed is None or column.name in needed:
            if column.name not in frame.columns:
                raise InputError(f"the table has no column {column.name!r}")
            cells = _filled(frame[column.name], column, _FITTING if needed is None else _PREDICTING)
            read = _indicators if column.categories else _numbers
            matrix[:, first : first + width] = read(cells, column)
        first += width
    return matrix


def category_name(cell: object) -> str:
    """A cell as a category. The code 3 is still 3 when a gap has turned its column into floats."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()


def _learn_column(name: str, cells: pd.Series, fill: bool) -> Column:
    present = cells.dropna()
    if present.empty:
        raise InputError(f"column {name!r} is empty: drop it (--drop)")
    if cells.dtype.kind in "mM" or isinstance(cells.dtype, pd.PeriodDtype):
        raise InputError(f"column {name!r} holds dates or times: turn it into numbers, or drop it (--drop)")
    declared = isinstance(cells.dtype, pd.CategoricalDtype)
    if not declared and (cells.dtype.kind != "O" or pd.to_numeric(present, errors="coerce").notna().all()):
        return Column(name, fill=_median(_numbers(present, Column(name))) if fill else None)
    texts = _texts(present)
    counts = texts.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if not declared:
        _require_plain_words(name, texts)
    if len(counts) > (MAX_CATEGORIES if declared else min(MAX_CATEGORIES, max(8, len(present) // 2))):
        raise InputError(
            f"column {name!r} looks like an identifier or free text, with {len(counts)} different values "
            f"in {len(present)} rows: drop it (--drop)"
        )
    order = _texts(cells.cat.categories.to_series()).unique() if declared and cells.cat.ordered else None
    return Column(name, tuple(counts.index if order is None else order), counts.index[0] if fill else None)


def _median(values: Floats) -> float:
    """The median as a person would write it: that of 0.1 and 0.2 is 0.15, not 0.15000000000000002."""
    middle = (float(np.quantile(values, 0.5, method=side)) for side in ("lower", "higher"))
    return float(sum(Fraction(repr(value)) for value in middle) / 2)


def _require_plain_words(name: str, texts: pd.Series) -> None:
    """Refuse text that is probably numbers, or one category spelled in two ways."""
    override = "or declare the column to be categories (--categorical; the category dtype in Python)"
    if texts.str.fullmatch(_DRESSED_NUMBER).mean() >= 0.5:
        strays = texts[pd.to_numeric(texts, errors="coerce").isna()]
        if len(strays):
            raise InputError(f"{_stray_cell(name, strays)}, {override}")
    spellings = texts.drop_duplicates()
    folded = spellings.str.casefold()
    if folded.duplicated().any():
        twins = spellings[(folded == folded[folded.duplicated()].iloc[0]).to_numpy()]
        raise InputError(
            f"column {name!r} has {twins.iloc[0]!r} in row {twins.index[0]} and {twins.iloc[1]!r} in row "
            f"{twins.index[1]}, which differ only in case: spell them alike, {override}"
        )


def _texts(cells: pd.Series) -> pd.Series:
    return cells.astype(object).map(category_name).astype(object)


def _stray_cell(name: str, strays: pd.Series) -> InputError:
    cell = strays.iloc[0]
    comma = re.fullmatch(r"\s*[-+]?\d*,\d+([eE][-+]?\d+)?\s*", str(cell))
    advice = "if that is a decimal comma, pass --decimal ','; else " if comma else ""
    return InputError(
        f"column {name!r} holds numbers, but row {strays.index[0]} has {cell!r}: "
        f"{advice}write it as a plain number"
    )


def _filled(cells: pd.Series, column: Column, remedy: str) -> pd.Series:
    gaps = cells.isna()
    if not gaps.any():
        return cells
    if column.fill is None:
        raise InputError(
            f"column {column.name!r} has a missing value (NaN) in row {gaps.idxmax()}, {gaps.sum()} in all: "
            f"fill them in, {remedy}"
        )
    return cells.astype(object).where(~gaps, column.fill)


def _numbers(cells: pd.Series, column: Column) -> Floats:
    if cells.dtype.kind == "c":
        raise InputError(f"column {column.name!r} holds complex numbers")
    if cells.dtype.kind not in "biuf":
        strays = cells[pd.to_numeric(cells.astype(object), errors="coerce").isna()]
        if len(strays):
            raise _stray_cell(column.name, strays)
    values = cells.to_numpy(dtype=float)
    usable = np.abs(values) <= MAX_MAGNITUDE
    if not usable.all():
        row = int(usable.argmin())
        raise InputError(
            f"column {column.name!r} has {values[row]} in row {cells.index[row]}: "
            f"values must be finite, and at most {MAX_MAGNITUDE:g} in size"
        )
    return values[:, None]


def _indicators(cells: pd.Series, column: Column) -> Floats:
    texts = _texts(cells)
    codes = pd.Index(column.categories).get_indexer(texts)
    unseen = texts[codes < 0]
    if len(unseen):
        warnings.warn(
            f"column {column.name!r} has a category that the rule never saw, {unseen.iloc[0]!r} in row "
            f"{unseen.index[0]} ({len(unseen)} such rows): they count as {column.categories[0]!r}, "
            "the baseline",
            MipdiscWarning,
            stacklevel=2,
        )
    return (codes[:, None] == np.arange(1, len(column.categories))).astype(float)
