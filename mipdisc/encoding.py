"""From a table's columns to a matrix of numbers: text categories and missing values."""

import re
import sys
import unicodedata
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Label, Table
from mipdisc.column_kinds import Kind, as_texts, judge_column, require_numbers
from mipdisc.errors import InputError, MipdiscWarning
from mipdisc.numerals import GAP_WORDS, shortest_decimals

MAX_ROWS = 10_000_000
MAX_FEATURES = 1_000
MAX_CELLS = 200_000_000
MAX_MAGNITUDE = 1e150  # squares and products of larger values overflow
MIN_SPREAD = 1e-150  # a column with a smaller spread needs weights whose squares overflow
MAX_SPREADS = 1e153  # a value more spreads than this from its column's median overflows once it is scaled

# A category that is a number. Codes with leading zeros are text, and 1,000 has two readings.
_CODE = re.compile(r"[-+]?(0|[1-9][0-9]*)(\.[0-9]+|,(?![0-9]{3}$)[0-9]+)?([eE][-+][0-9]{1,3})?")
_FITTING = "or pass --missing drop, median or indicator (missing= in Python)"
_DECLARE = "or declare the column to be categories (--categorical; the category dtype in Python)"
_REMEDIES = {Kind.MIXED: f", {_DECLARE}", Kind.DATES: f": turn it into numbers, drop it (--drop), {_DECLARE}"}
_PREDICTING = "leave those rows out (--skip-missing), or use a rule fitted with --missing median"


@dataclass(frozen=True)
class Column:
    """One column of the user's table.

    A text column lists its `categories`. The first is the baseline; each of the others is a 0/1 feature.
    The baseline is the most common category, unless an ordered categorical column puts another first.
    `fill` stands in for a missing value; without it, one is refused. With `marks_gaps`, a last 0/1 feature
    says whether the value was missing.
    """

    name: str
    categories: tuple[str, ...] = ()
    fill: float | str | None = None
    marks_gaps: bool = False

    @property
    def features(self) -> tuple[str, ...]:
        own = (
            [f"{self.name}={category}" for category in self.categories[1:]]
            if self.categories
            else [self.name]
        )
        return (*own, f"{self.name} is missing") if self.marks_gaps else tuple(own)

    def to_dict(self) -> dict[str, Any]:
        """The saved form, which has the key `marks_gaps` only where that is true."""
        saved = {"name": self.name, "categories": list(self.categories), "fill": self.fill}
        return saved | {"marks_gaps": True} if self.marks_gaps else saved

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Column":
        return cls(saved["name"], tuple(saved["categories"]), saved["fill"], bool(saved.get("marks_gaps")))


def as_frame(X: Table, names: Sequence[str] | None = None) -> pd.DataFrame:
    """`X` as a DataFrame with distinct text names. An array's columns are `names`, or x0, x1, ...

    Every table enters through here, so no later step meets single precision or Arrow's types.
    """
    frame = _named_frame(X, names)
    dtypes = zip(frame.columns, frame.dtypes, strict=True)
    odd = [name for name, dtype in dtypes if dtype.kind not in "biu" and dtype != np.float64]
    if odd:
        frame = pd.DataFrame(
            {name: plain_cells(cells) if name in odd else cells for name, cells in frame.items()}, copy=False
        )
    return frame


def plain_cells(cells: pd.Series) -> pd.Series:
    """The cells with each float32 as its shortest decimal, and with Arrow's text as Python's."""
    dtype = cells.dtype
    if isinstance(dtype, pd.SparseDtype):
        return plain_cells(cells.sparse.to_dense())
    if dtype.kind == "f" and dtype.itemsize < 8:
        narrow = cells.to_numpy(dtype=f"f{dtype.itemsize}", na_value=np.nan)
        return pd.Series(shortest_decimals(narrow), cells.index)
    if isinstance(dtype, pd.CategoricalDtype):
        return cells.cat.rename_categories(pd.Index(plain_cells(dtype.categories.to_series())))
    if isinstance(dtype, pd.ArrowDtype) and dtype.kind not in "biufmM":
        if str(dtype).startswith("dictionary"):
            return plain_cells(cells.array.__arrow_array__().to_pandas().set_axis(cells.index))
        return cells.astype(object).where(cells.notna(), None)
    if pd.api.types.is_object_dtype(dtype) and not {np.float32, np.float16}.isdisjoint(
        map(type, cells.to_numpy())
    ):
        wide = [float(str(cell)) if isinstance(cell, np.floating) else cell for cell in cells.to_numpy()]
        return pd.Series(wide, cells.index, dtype=object)
    return cells


def _named_frame(X: Table, names: Sequence[str] | None) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return _without_repeats(X.set_axis([str(name) for name in X.columns], axis=1))
    if (frame := foreign_frame(X)) is not None:
        unnamed = [f"x{j}" for j in range(frame.shape[1])]
        if names is None or list(names) != unnamed or frame.columns.isin(unnamed).any():
            return frame
        message = "the rule was fitted without column names, so the frame's columns are taken in their order"
        warnings.warn(message, MipdiscWarning, stacklevel=2)
        return frame.set_axis(unnamed, axis=1)
    X = dense(X)
    try:
        array = np.asarray(X)
    except ValueError as error:
        raise InputError("the rows of X differ in length") from error
    if array.ndim == 0:
        raise InputError(f"X must be a data frame or an array, not {type(X).__name__}")
    if array.ndim != 2:
        raise InputError(f"X must be a table of rows by features, but its shape is {array.shape}")
    if names is not None and len(names) != array.shape[1]:
        raise InputError(f"X has {array.shape[1]} columns, but the rule has {len(names)}")
    return pd.DataFrame(array, columns=names or [f"x{j}" for j in range(array.shape[1])], copy=False)


def foreign_frame(X: Table) -> pd.DataFrame | None:
    """A data frame of another library, such as polars or pyarrow, as one of pandas; else None."""
    if isinstance(X, pd.DataFrame | np.ndarray | list | tuple):
        return None
    import narwhals as nw

    try:
        frame = nw.from_native(X, pass_through=True)
        if isinstance(frame, nw.LazyFrame):
            frame = frame.collect()
        elif frame is X and hasattr(X, "column_names") and hasattr(X, "__arrow_c_stream__"):
            frame = nw.from_arrow(X, backend="pyarrow")  # a record batch
    except nw.exceptions.DuplicateError as error:
        raise InputError("two columns have the same name: rename one") from error
    if not isinstance(frame, nw.DataFrame):
        return None

    def converted(cells: Any) -> Any:  # column by column, since `to_pandas` needs pyarrow
        if cells.dtype.is_nested():
            raise InputError(f"column {cells.name!r} holds lists or records, not single values")
        if cells.dtype == nw.Enum:
            return pd.Categorical(cells.to_list(), cells.dtype.categories, ordered=True)
        if cells.dtype == nw.Categorical:
            return pd.Categorical(cells.to_list())
        return cells.to_numpy()

    return pd.DataFrame({str(cells.name): converted(cells) for cells in frame.iter_columns()})


def dense(X: Table) -> Table:
    """A sparse matrix as an array, if that is within the limits; anything else as it is."""
    sparse = sys.modules.get("scipy.sparse")  # whoever made a sparse matrix has imported it
    if sparse is None or not sparse.issparse(X):
        return X
    require_within_limits(X.shape[0], X.shape[-1])
    return X.toarray()


def require_within_limits(rows: int, features: int) -> None:
    if rows > MAX_ROWS or features > MAX_FEATURES or rows * features > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows of {features:,} features are past the limit of {MAX_ROWS:,} rows, "
            f"{MAX_FEATURES:,} features and {MAX_CELLS:,} cells: sample the rows or select features"
        )


def learn_columns(frame: pd.DataFrame, *, fill: bool, mark_gaps: bool = False) -> tuple[Column, ...]:
    """Decide how each column is read; with `fill`, keep its median or its most common category.

    With `mark_gaps`, each column that has a gap gets a feature for its gaps.
    """
    columns = (_learn_column(name, cells, fill) for name, cells in frame.items())
    return tuple(
        replace(column, marks_gaps=True)
        if mark_gaps and read_column(frame[column.name], column).hasnans
        else column
        for column in columns
    )


def encode(frame: pd.DataFrame, columns: Sequence[Column], needed: Collection[str] | None = None) -> Floats:
    """The features of `columns`, matched by name. Columns outside `needed` are left at 0."""
    matrix = np.zeros((len(frame), sum(len(column.features) for column in columns)))
    first = 0
    for column in columns:
        width = len(column.features)
        if needed is None or column.name in needed:
            if column.name not in frame.columns:
                raise InputError(f"the table has no column {column.name!r}")
            remedy = _FITTING if needed is None else _PREDICTING
            cells, end = read_column(frame[column.name], column), first + width - column.marks_gaps
            read = _indicators if column.categories else _numbers
            matrix[:, first:end] = read(_filled(cells, column, remedy), column)
            if column.marks_gaps:
                matrix[:, end] = cells.isna()
        first += width
    return matrix


def read_column(cells: pd.Series, column: Column) -> pd.Series:
    """The cells as a rule reads them: numbers, or the column's own spellings of categories. A gap is NaN."""
    if not column.categories:
        return pd.Series(require_numbers(column.name, cells), cells.index, copy=False)
    codes, distinct = pd.factorize(cells)  # the code of a gap is -1
    texts = as_categories(pd.Series(distinct), column.categories)
    read = np.append(texts.mask(texts.isin(gap_words(column))).to_numpy(dtype=object), np.nan)
    return pd.Series(read[codes], cells.index, dtype=object)


def gap_words(column: Column) -> list[str]:
    """The texts that stand for a missing value in this column of categories."""
    return [word for word in GAP_WORDS if word not in column.categories]


def one_form_each(labels: pd.Series, known: Collection[Label] = ()) -> pd.Series:
    """The labels, with each text in one Unicode form: the `known` one, or else the most common one.

    An accented letter can be stored as one character or as two, and both look the same.
    """
    if labels.dtype.kind not in "OU":
        return labels
    usual: dict[str, str] = {}
    texts = [label for label in [*known, *labels.value_counts().index] if isinstance(label, str)]
    forms = {text: usual.setdefault(unicodedata.normalize("NFC", text), text) for text in texts}
    return labels.replace(forms) if len(usual) < len(forms) else labels


def as_categories(cells: pd.Series, categories: Sequence[str]) -> pd.Series:
    """The cells as text, spelled as `categories` has them: 2.0 is the category 2, unless both are listed."""
    texts = as_texts(cells)
    by_value = {_value(category): category for category in reversed(categories)}
    spelled = {t: t if t in categories else by_value.get(_value(t), t) for t in texts.dropna().unique()}
    return texts.map(spelled).astype(object)


def _value(category: str) -> Decimal | str:
    """What the spellings of one category have in common."""
    if _CODE.fullmatch(category):
        return Decimal(category.replace(",", "."))
    return unicodedata.normalize("NFC", category)


def _most_common_first(texts: pd.Series) -> list[str]:
    return list(texts.value_counts().sort_index().sort_values(ascending=False, kind="stable").index)


def _one_spelling_each(texts: Sequence[str]) -> list[str]:
    """The first spelling of each category. 2 and 2.0 are one, but the versions 1.1 and 1.10 are two."""
    first: dict[Decimal | str, str] = {}
    for text in texts:
        value = _value(text)
        first.setdefault(text if isinstance(value, Decimal) and value != int(value) else value, text)
    return list(first.values())


def _without_repeats(frame: pd.DataFrame) -> pd.DataFrame:
    repeats = frame.columns.duplicated()
    for name in frame.columns[repeats]:
        first, *others = (cells.astype(object) for _, cells in frame[name].items())
        if not all(first.equals(other) for other in others):
            raise InputError(f"two columns are named {name!r}, and their values differ")
    return frame.loc[:, ~repeats] if repeats.any() else frame


def _learn_column(name: str, cells: pd.Series, fill: bool) -> Column:
    judgement = judge_column(name, cells)
    if judgement.kind in (Kind.NUMBERS, Kind.IDENTIFIER):
        values = _numbers(read_column(cells, Column(name)).dropna(), Column(name))
        _require_spread(name, values)
        return Column(name, fill=_median(values) if fill else None)
    if judgement.kind is not Kind.CATEGORIES:
        clause = judgement.reason.removeprefix("it ")
        raise InputError(f"column {name!r} {clause}{_REMEDIES.get(judgement.kind, ': drop it (--drop)')}")
    present, declared = cells.dropna(), isinstance(cells.dtype, pd.CategoricalDtype)
    spellings = _one_spelling_each(_most_common_first(as_texts(present)))
    if not declared:
        _require_one_case(name, as_texts(present))
    order = common = _most_common_first(as_categories(present, spellings))
    if declared and cells.cat.ordered:
        order = list(as_categories(cells.cat.categories.to_series(), spellings).unique())
    return Column(name, tuple(order), common[0] if fill else None)


def _require_spread(name: str, values: Floats) -> None:
    """Refuse a column that cannot be scaled by its spread, the median distance from its median."""
    sizes = np.abs(values)
    least = max(MIN_SPREAD, sizes.max() / MAX_SPREADS)
    # Two different floats above 1e17 times `least` differ by more than `least`, so most columns end here.
    if not ((sizes > 0) & (sizes < 1e17 * least)).any():
        return
    distances = np.abs(values - np.quantile(values, 0.5, method="lower"))
    if distances.any() and (spread := np.quantile(distances[distances > 0], 0.5, method="lower")) < least:
        raise InputError(
            f"the values of column {name!r} mostly differ by about {spread:.0e}, too little to compute with "
            f"(the least is {least:.0e}): take their logarithm, scale them up, or round the tiny ones to 0"
        )


def _median(values: Floats) -> float:
    """The median as a person would write it: that of 0.1 and 0.2 is 0.15, not 0.15000000000000002."""
    middle = (float(np.quantile(values, 0.5, method=side)) for side in ("lower", "higher"))
    return float(sum(Fraction(repr(value)) for value in middle) / 2)


def _require_one_case(name: str, texts: pd.Series) -> None:
    """Refuse what is probably one category in two spellings."""
    spellings = texts.drop_duplicates()
    spellings = spellings[~spellings.map(_value).duplicated()]
    folded = spellings.str.casefold()
    if folded.duplicated().any():
        twins = spellings[(folded == folded[folded.duplicated()].iloc[0]).to_numpy()]
        raise InputError(
            f"column {name!r} has {twins.iloc[0]!r} in row {twins.index[0]} and {twins.iloc[1]!r} in row "
            f"{twins.index[1]}, which differ only in case: spell them alike, {_DECLARE}"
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
    return cells.where(~gaps, column.fill)


def _numbers(cells: pd.Series, column: Column) -> Floats:
    values = cells.to_numpy(dtype=float)
    usable = np.abs(values) <= MAX_MAGNITUDE
    if not usable.all():
        row = int(usable.argmin())
        raise InputError(
            f"column {column.name!r} has {values[row]} in row {cells.index[row]}: "
            f"values must be finite, and at most {MAX_MAGNITUDE:g} in size"
        )
    return values[:, None]


def _indicators(texts: pd.Series, column: Column) -> Floats:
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
