"""What a sheet's cells mean: numbers, categories, missing values and labels."""

import math
import re
import warnings
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from mipdisc.errors import InputError, MipdiscWarning
from mipdisc.rule import Rule
from mipdisc.tables.sheets import Sheet

# These mean "missing" only among numbers or as a third label. Among categories, NA and None are names.
_GAPS = ("", "?", "na", "n/a", "#n/a", "nan", "null", "none")
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(_GAPS, math.nan)
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|index|key|nr|no))\.?$|[a-z]I[dD]$")


def read_features(sheet: Sheet, names: Sequence[str], categorical: Collection[str] = ()) -> pd.DataFrame:
    """The named columns: as numbers where every cell is one, and else as text."""
    sheet.require(names)
    columns = {
        name: _words(sheet.texts(name)).astype("category") if name in categorical else _typed(sheet, name)
        for name in names
    }
    return pd.DataFrame(columns, index=sheet.cells.index)


def read_for_rule(sheet: Sheet, rule: Rule) -> pd.DataFrame:
    """The columns that a rule uses, each read as it was when the rule was fitted."""
    return read_features(sheet, rule.used_columns, [c.name for c in rule.columns if c.categories])


def read_labels(sheet: Sheet, name: str) -> pd.Series:
    """Labels that print as the file spells them: whole numbers where that holds, and else text."""
    sheet.require([name])
    labels = _words(sheet.texts(name))
    if labels.nunique() > 2:
        labels = _one_spelling(labels.mask(labels.str.lower().isin(_GAPS)))
    distinct = labels.dropna().unique()
    if all(re.fullmatch("0|-?[1-9][0-9]{0,14}", label) for label in distinct):
        return labels.map({label: int(label) for label in distinct}).astype("Int64").astype(object)
    return labels


def warn_of_identifiers(features: pd.DataFrame) -> None:
    """Name the columns of numbers that look like row identifiers; a rule could learn the rows' order."""
    for name, cells in features.select_dtypes("number").items():
        if len(cells) < 10 or (cells % 1 != 0).any() or not cells.is_unique:
            continue
        if _IDENTIFIER.search(name) or (cells.diff().iloc[1:] == 1).all():
            message = f"column {name!r} looks like an identifier; if it is one, leave it out with --drop"
            warnings.warn(message, MipdiscWarning, stacklevel=2)


def _words(texts: pd.Series) -> pd.Series:
    return pd.Series([text.strip() or None for text in texts.to_numpy()], texts.index, dtype=object)


def _typed(sheet: Sheet, name: str) -> pd.Series:
    texts, decimal = sheet.texts(name), sheet.layout.decimal
    cells = texts.to_numpy()
    if decimal == "." and "_" not in "".join(cells):  # Python would read the age band 18_25 as 1825
        with suppress(ValueError):
            return pd.Series(cells.astype(float), texts.index)
    meanings = {text: _number(text.strip(), decimal) for text in texts.unique()}
    numbers = [meanings[text] for text in cells]
    if None not in numbers:
        return pd.Series(numbers, texts.index, dtype=float)
    for text, number in meanings.items():
        if number is None and _number(text.strip(), ".") is not None:
            raise InputError(
                f"column {name!r} has {text!r} in row {(texts == text).idxmax()}, but --decimal is ',': "
                "write numbers without a point or a thousands separator"
            )
    strays = np.array([number is None for number in numbers])
    if strays.sum() > np.isfinite(np.array(numbers, dtype=float)).sum():
        return _words(texts)
    # Mostly numbers: hand on the stray cells as they are, for the encoding to name.
    return pd.Series(np.where(strays, cells, np.array(numbers, dtype=object)), texts.index, dtype=object)


def _number(text: str, decimal: str) -> float | None:
    """The float nearest to the decimal as it is spelled; NaN for a gap, and None for other text."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if "_" in text or (decimal == "," and "." in text):
        return None
    try:
        return float(text.replace(decimal, "."))
    except ValueError:
        return None


def _one_spelling(labels: pd.Series) -> pd.Series:
    """If the labels are two but for their case, give each its most common spelling."""
    counts = labels.value_counts().sort_index().sort_values(kind="stable")
    usual = {label.casefold(): label for label in counts.index}
    if len(usual) != 2 or len(counts) == 2:
        return labels
    respelled = {label: usual[label.casefold()] for label in counts.index}
    changes = ", ".join(f"{old!r} as {new!r}" for old, new in respelled.items() if old != new)
    warnings.warn(f"labels that differ only in case are one: reading {changes}", MipdiscWarning, stacklevel=2)
    return labels.map(respelled).astype(object)
