"""What a sheet's cells mean: numbers, categories, missing values and labels."""

import re
import warnings
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Mask
from mipdisc.column_kinds import Kind, judge_column, stray_cell
from mipdisc.encoding import one_form_each
from mipdisc.errors import InputError, MipdiscWarning
from mipdisc.numerals import GAPS_AMONG_NUMBERS, Notation, doubtful_cell, is_money, notation_of, odd_units
from mipdisc.rule.base import BaseRule
from mipdisc.tables.sheets import Sheet


def read_features(sheet: Sheet, names: Sequence[str], categorical: Collection[str] = ()) -> pd.DataFrame:
    """The named columns: as numbers where every cell is one, and else as text."""
    meant: dict[str, str] = {}
    for name in names:
        if (other := meant.setdefault(sheet.find(name), name)) != name:
            raise InputError(f"{sheet.path} needs a column for each of {other!r} and {name!r}, and has one")
    columns = {
        name: _words(sheet.texts(name)).astype("category") if name in categorical else _typed(sheet, name)
        for name in names
    }
    return pd.DataFrame(columns, index=sheet.cells.index)


def read_for_rule(sheet: Sheet, rule: BaseRule) -> pd.DataFrame:
    """The columns that a rule uses, each read as it was when the rule was fitted."""
    return read_features(sheet, rule.used_columns, [c.name for c in rule.columns if c.categories])


def read_labels(sheet: Sheet, name: str, dropping: bool = False) -> pd.Series:
    """Labels that print as the file spells them: whole numbers where that holds, and else text.

    "none" names a class, as beside "mild" and "severe". It is a gap among numbers, and beside two other
    labels if the user is `dropping` the rows with gaps.
    """
    labels = one_form_each(_words(sheet.texts(name)))
    if labels.nunique() > 2:
        spelled = labels.str.lower()
        is_gap = spelled.isin(GAPS_AMONG_NUMBERS)
        if not (_are_numbers(labels) or (dropping and spelled[~is_gap].nunique() == 2)):
            is_gap &= spelled != "none"
        labels = _one_spelling(labels.mask(is_gap))
    distinct = labels.dropna().unique()
    if all(re.fullmatch("0|-?[1-9][0-9]{0,14}", label) for label in distinct):
        return labels.map({label: int(label) for label in distinct}).astype("Int64").astype(object)
    return labels


def row_names(sheet: Sheet) -> str | None:
    """The first column, if it has no name and tells the rows apart, as R's and pandas' row names do."""
    cells = sheet.cells.iloc[:, 0].map(str)
    if sheet.header[0].strip() or not cells.is_unique or cells.str.fullmatch(r"\s*-?\d*[.,]\d+\s*").any():
        return None
    return sheet.cells.columns[0]


def warn_of_identifiers(features: pd.DataFrame) -> None:
    """Name the columns of numbers that look like row identifiers; a rule could learn the rows' order."""
    for name, cells in features.select_dtypes("number").items():
        if judge_column(name, cells).kind is Kind.IDENTIFIER:
            message = f"column {name!r} looks like an identifier; if it is one, leave it out with --drop"
            warnings.warn(message, MipdiscWarning, stacklevel=2)


def _words(texts: pd.Series) -> pd.Series:
    return pd.Series([text.strip() or None for text in texts.to_numpy()], texts.index, dtype=object)


def _typed(sheet: Sheet, name: str) -> pd.Series:
    column, given = sheet.column(name), sheet.layout
    cells = column.to_numpy()
    texts = [cell for cell in cells if isinstance(cell, str)]  # a workbook also has numbers and dates
    plain = None
    if given.decimal != "," and given.thousands != "." and "_" not in "".join(texts):
        with suppress(ValueError, TypeError):  # the quick way for plain numbers
            plain = pd.Series(cells.astype(float), column.index)
    if plain is not None:
        _require_one_reading(sheet, column, texts, ".")
        return plain
    distinct = dict.fromkeys(texts)
    if given.thousands:
        notation = Notation(given.decimal or ("," if given.thousands == "." else "."), given.thousands)
    else:
        notation = notation_of(distinct, given.decimal)
    odd = odd_units(distinct)
    meanings = {text: None if text in odd else notation.read(text) for text in distinct}
    numbers = [meanings[cell] if isinstance(cell, str) else Notation().read(str(cell)) for cell in cells]
    strays = np.array([number is None for number in numbers])
    for text, number in meanings.items():
        if number is None and text not in odd and Notation().read(text) is not None:
            raise InputError(
                f"column {name!r} has {text!r} in row {(column == text).idxmax()}, but the decimal mark is "
                "a comma: if the point separates thousands, pass --thousands '.'"
            )
    if strays.any():
        return _with_text(_words(sheet.texts(name)), name, np.array(numbers, dtype=float), strays)
    _require_one_reading(sheet, column, distinct, notation.decimal)
    if notation.decimal == "," and not (given.decimal or given.thousands):
        sheet.note("decimal commas")
    if notation.thousands and not given.thousands:
        sheet.note(f"{notation.thousands!r} between thousands")
    return pd.Series(numbers, column.index, dtype=float)


def _with_text(words: pd.Series, name: str, numbers: Floats, is_stray: Mask) -> pd.Series:
    """A column in which some cells are not numbers in the file's notation."""
    kind = judge_column(name, words).kind
    if kind in (Kind.NUMBERS, Kind.IDENTIFIER):  # only in a notation that the user's flags rule out
        raise InputError(f"column {name!r} holds numbers, but {stray_cell(words[is_stray])}")
    # The numbers are read, so that a later message names a cell that is at fault. Amounts stay as they are
    # typed, since only their signs show that two units are mixed.
    if kind is Kind.MIXED and not odd_units(words.dropna().unique()):
        return pd.Series(np.where(is_stray, words, numbers.astype(object)), words.index, dtype=object)
    return words


def _require_one_reading(sheet: Sheet, column: pd.Series, texts: Collection[str], mark: str) -> None:
    """Ask about a column of cells such as 1,234, unless the rest of the file shows what the mark means."""
    if sheet.layout.decimal or sheet.layout.thousands or not (cell := doubtful_cell(texts, mark)):
        return
    # A point is the usual decimal mark, except where semicolons have taken the comma's place, and in money,
    # which seldom has three decimals.
    usual = set() if sheet.found_sep == ";" or is_money(cell) else {"."}
    if (sheet.decimal_marks or usual) != {mark}:
        raise InputError(
            f"column {column.name!r} has {cell!r} in row {(column == cell).idxmax()}, which can be read in "
            f"two ways: pass --decimal '{mark}' or --thousands '{mark}'"
        )


def _are_numbers(labels: pd.Series) -> bool:
    return all(Notation().read(label) is not None for label in labels.dropna().unique())


def _one_spelling(labels: pd.Series) -> pd.Series:
    """Give labels that differ only in case, or as 1 and 1.0 do, their most common spelling."""
    counts = labels.value_counts().sort_index().sort_values(kind="stable")
    meanings = {label: re.sub(r"^(-?\d+)\.0+$", r"\1", label.casefold()) for label in counts.index}
    usual = {meaning: label for label, meaning in meanings.items()}
    if len(usual) in (1, len(counts)) or len(counts) == 2:
        return labels
    respelled = {label: usual[meaning] for label, meaning in meanings.items()}
    changes = ", ".join(f"{old!r} as {new!r}" for old, new in respelled.items() if old != new)
    warnings.warn(
        f"labels that differ only in case, or by .0, are one: reading {changes}",
        MipdiscWarning,
        stacklevel=2,
    )
    return labels.map(respelled).astype(object)
