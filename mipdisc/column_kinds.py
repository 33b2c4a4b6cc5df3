"""The one judge of what a column holds, and of which cells are gaps.

`fit` refuses a column that holds neither numbers nor categories, and a card leaves such a column out. Both
ask `judge_column`, so they cannot disagree about a date, an identifier, a band or a gap.
"""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats
from mipdisc.errors import InputError, MipdiscWarning
from mipdisc.numerals import (
    GAP_WORDS,
    GAPS_AMONG_NUMBERS,
    Notation,
    doubtful_cell,
    is_money,
    is_numeral,
    notation_of,
    odd_units,
    split_unit,
)

MAX_CATEGORIES = 100
FEW_VALUES = 12  # text with at most this many different values is never taken for an identifier

_ROW_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key|nr|no|number|rownames)\.?$|^unnamed)|[a-z]I[dD]$")
_DAY, _MONTH, _YEAR = r"(0?[1-9]|[12]\d|3[01])", r"(0?[1-9]|1[0-2])", r"[12]\d{3}"
_MONTH_NAME = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sept?(ember)?|oct(ober)?"
    r"|nov(ember)?|dec(ember)?)\.?"
)
_NTH, _WEEKDAY = rf"{_DAY}(st|nd|rd|th)?", r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_TIME = r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?( ?(z|utc|[-+]\d\d(:?\d\d)?))?"
_DATES = (
    rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}",
    rf"({_DAY}[-/]{_MONTH}|{_MONTH}[-/]{_DAY})[-/]({_YEAR}|\d\d)",
    rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}|[0-3]\d\.[01]\d\.\d\d",
    rf"{_YEAR}[-/](0[1-9]|1[0-2])|{_MONTH}/{_YEAR}",
    rf"({_NTH}\.?[- ]?)?{_MONTH_NAME}[- ]?({_NTH},? )?({_YEAR}|\d\d)|{_NTH}[- ]{_MONTH_NAME}",
    rf"{_YEAR}年{_MONTH}月({_DAY}日)?",
)
_DATE = re.compile(rf"(?i)({_WEEKDAY})?({'|'.join(_DATES)})(,?[ t]{_TIME})?")
_EDGE = r"-?[$€£]?\d[\d.,]* ?[%kK€]?"
_NUMBER_IN_BAND = re.compile(r"(?:(?<![\d%kK€])(?<![\d%kK€] )-)?\d[\d.,]*(?<!,)")  # 10-14 has no minus
_OPEN_BAND = re.compile(rf"([<>]=?|[≤≥]) ?{_EDGE}|{_EDGE}\+")
_BAND = re.compile(
    rf"[\[(]?{_EDGE} ?([-\u2013\u2014_]|to) ?{_EDGE}[\])]?|[\[(]{_EDGE}, ?{_EDGE}[\])]|{_OPEN_BAND.pattern}"
)


class Kind(Enum):
    NUMBERS = auto()
    CATEGORIES = auto()
    IDENTIFIER = auto()  # whole numbers that seem to name the rows
    MIXED = auto()  # mostly numbers, with some other text
    DATES = auto()
    FREE_TEXT = auto()
    COMPLEX = auto()
    EMPTY = auto()


@dataclass(frozen=True)
class Judgement:
    """What a column holds.

    Attributes:
        reason: Why the column is of doubtful use, as a clause such as "it holds dates or times".
        gap_words: In a column of text, the words such as NA that stand for a missing value.
        distinct: In a column of text, the number of different values.
        bands: In a column of bands, such as 10-14 and 15+, its categories in rising order.
    """

    kind: Kind
    reason: str = ""
    gap_words: tuple[str, ...] = ()
    distinct: int = 0
    bands: tuple[str, ...] = ()


def judge_column(name: str, cells: pd.Series) -> Judgement:
    """The categorical dtype declares a column to be categories, whatever its cells look like."""
    held = pd.api.types.infer_dtype(cells)
    if cells.isna().all():
        return Judgement(Kind.EMPTY, "it is empty")
    if cells.dtype.kind in "mM" or held.startswith(("date", "time", "period")):
        return Judgement(Kind.DATES, "it holds dates or times")
    if held == "complex":
        return Judgement(Kind.COMPLEX, "it holds complex numbers")
    if held == "categorical":
        distinct = len(_text_counts(cells))
        if distinct > MAX_CATEGORIES:
            return _free_text(distinct, cells)
        return Judgement(Kind.CATEGORIES, distinct=distinct)
    values, strays = read_numbers(cells)
    if len(strays):
        return _judge_text(cells, strays)
    if np.isnan(values).all():
        return Judgement(Kind.EMPTY, "it is empty")
    if _names_rows(name, values):
        return Judgement(Kind.IDENTIFIER, "it looks like an identifier")
    return Judgement(Kind.NUMBERS)


def with_gaps(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with NaN in each cell whose text stands for a missing value.

    Among categories such a word could also be a name, as NA is Namibia's, so a warning says how it was read.
    """
    frame = frame.copy(deep=False)
    for name, cells in frame.items():
        if cells.dtype.kind != "O" or isinstance(cells.dtype, pd.CategoricalDtype):
            continue
        values, strays = read_numbers(cells)
        if not len(strays):
            frame[name] = cells.mask(np.isnan(values))
            continue
        if words := _gap_words(cells, _text_counts(cells)):
            warnings.warn(gap_word_warning(name, words[0]), MipdiscWarning, stacklevel=3)
        frame[name] = cells.mask(as_texts(cells).isin(["", *words]))
    return frame


def gap_word_warning(name: str, word: str) -> str:
    return (
        f"In column {name!r}, {word!r} was read as a missing value. If it is a category, name the column "
        "with --categorical (in Python, use the dtype category)."
    )


def read_numbers(cells: pd.Series) -> tuple[Floats, pd.Series]:
    """The cells as numbers, with NaN for a gap; and the cells that are other text."""
    if cells.dtype.kind in "biuf":
        return cells.to_numpy(dtype=float, na_value=np.nan), cells.iloc[:0]
    codes, distinct = pd.factorize(cells.to_numpy(dtype=object))  # the code of a gap is -1
    is_number = pd.notna(pd.to_numeric(distinct, errors="coerce"))
    numbers = np.where(is_number, distinct, np.nan).astype(float)
    is_stray = ~is_number
    is_stray[is_stray] = [str(cell).strip().lower() not in GAPS_AMONG_NUMBERS for cell in distinct[is_stray]]
    if is_stray.any() and split_unit(str(distinct[is_stray][0]))[1]:
        amounts = _amounts([str(cell) for cell in distinct])
        is_stray = np.array([amount is None for amount in amounts])
        numbers = np.array(amounts, dtype=float)
    return np.r_[numbers, np.nan][codes], cells[np.r_[is_stray, False][codes]]


def require_numbers(name: str, cells: pd.Series) -> Floats:
    """The cells as numbers, with NaN for a gap. Any other text is refused."""
    if cells.dtype.kind == "c":
        raise InputError(f"column {name!r} holds complex numbers")
    values, strays = read_numbers(cells)
    if len(strays):
        raise InputError(f"column {name!r} holds numbers, but {stray_cell(strays)}")
    return values


def stray_cell(strays: pd.Series) -> str:
    """A clause that names the first of the cells that are not numbers, and says how to mend it."""
    cell = strays.iloc[0]
    advice = "write it as a plain number"
    if re.fullmatch(r"\s*[-+]?\d*,\d+([eE][-+]?\d+)?\s*", str(cell)):
        advice = f"if that is a decimal comma, pass --decimal ','; else {advice}"
    elif is_numeral(str(cell)):
        advice = "write all of the column's numbers in one unit and one notation"
    return f"row {strays.index[0]} has {cell!r}: {advice}"


def category_name(cell: object) -> str:
    """A cell as a category. The code 3 is still 3 when a gap has turned its column into floats."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()


def as_texts(cells: pd.Series) -> pd.Series:
    return cells.astype(object).map(category_name, na_action="ignore").astype(object)


def _amounts(texts: list[str]) -> list[float | None]:
    """Money or percentages as numbers; None for a cell that has no reading, or two."""
    notation, odd = notation_of(texts, None), odd_units(texts)
    cell = doubtful_cell(texts, notation.decimal)
    if cell and (notation.decimal == "," or is_money(cell)):
        odd.add(cell)
    return [None if text in odd else notation.read(text) for text in texts]


def _text_counts(cells: pd.Series) -> pd.Series:
    """The number of rows with each text."""
    counts = cells.astype(object).value_counts()
    return counts.groupby(pd.Index(map(category_name, counts.index), dtype=object)).sum()


def _gap_words(cells: pd.Series, counts: pd.Series) -> tuple[str, ...]:
    """A column that has blanks writes its gaps that way, so there NA is a name."""
    has_blanks = cells.hasnans or "" in counts.index
    return () if has_blanks else tuple(word for word in GAP_WORDS if word in counts.index)


def _judge_text(cells: pd.Series, strays: pd.Series) -> Judgement:
    counts = _text_counts(cells)
    words = _gap_words(cells, counts)
    counts = counts.drop(list(GAP_WORDS), errors="ignore")
    texts, distinct = counts.index, len(counts)

    def mostly(pattern: re.Pattern[str]) -> bool:
        return 2 * counts[[bool(pattern.fullmatch(text)) for text in texts]].sum() >= counts.sum()

    if mostly(_DATE) or (distinct > FEW_VALUES and mostly(re.compile(_TIME, re.IGNORECASE))):
        return Judgement(Kind.DATES, "it holds dates or times")
    # Bands such as 10-14 are categories, and so are a few counts with an open end, such as 0, 1, 2 and 3+.
    closed = [text for text in texts if not _OPEN_BAND.fullmatch(text)]
    is_capped_count = len(closed) < distinct <= FEW_VALUES and all(text.isdecimal() for text in closed)
    is_banded = is_capped_count or mostly(_BAND)
    if not is_banded and 2 * counts[[is_numeral(text.strip("()-")) for text in texts]].sum() >= counts.sum():
        reason = f"it holds numbers, but {stray_cell(strays)}"
        return Judgement(Kind.MIXED, reason, words, distinct)
    if distinct > (MAX_CATEGORIES if is_banded else min(MAX_CATEGORIES, max(FEW_VALUES, cells.count() // 2))):
        return _free_text(distinct, cells)
    return Judgement(Kind.CATEGORIES, "", words, distinct, _in_rising_order(texts) if is_banded else ())


def _in_rising_order(texts: Sequence[str]) -> tuple[str, ...]:
    """Bands and single values in their order; or nothing, unless each ends before the next one starts."""
    ends = {}
    for text in texts:
        edges = [Notation(".", ",").read(edge) for edge in _NUMBER_IN_BAND.findall(text)]
        numbers = [edge for edge in edges if edge is not None]
        if not (_BAND.fullmatch(text) or text.isdecimal()) or len(numbers) < len(edges):
            return ()
        low = -np.inf if text.startswith(("<", "≤")) else numbers[0]
        ends[text] = (low, np.inf if text.startswith((">", "≥")) or text.endswith("+") else numbers[-1])
    order = sorted(ends, key=ends.__getitem__)
    edges_in_order = [edge for text in order for edge in ends[text]]
    return tuple(order) if edges_in_order == sorted(edges_in_order) else ()


def _free_text(distinct: int, cells: pd.Series) -> Judgement:
    values = f"{distinct:,} different values in {cells.count():,} rows"
    return Judgement(Kind.FREE_TEXT, f"it looks like an identifier or free text, with {values}")


def _names_rows(name: str, values: Floats) -> bool:
    """Whole numbers that all differ, and that either leave no gap or are named like an identifier."""
    if len(values) < 10 or (values[:10] != values[:10].round()).any() or not np.isfinite(values).all():
        return False
    counts_rows = np.ptp(values) == len(values) - 1 and not re.fullmatch(r"x\d+", name)  # x0 is an array's
    if not (counts_rows or _ROW_NAME.search(name)):
        return False
    return not (values % 1).any() and len(np.unique(values)) == len(values)
