"""Labels that stand in a table's target column, but name no class."""

import re
import warnings
from difflib import SequenceMatcher

import pandas as pd

from mipdisc.display import counted
from mipdisc.errors import InputError, MipdiscWarning
from mipdisc.numerals import is_numeral
from mipdisc.tables.sheets import Sheet

FEW_ROWS = 3
USUAL_ROWS = 10  # a label is stray only beside classes with at least this many rows
RARE_SHARE = 0.05  # a misspelling has at most this share of the rows of the label that it resembles


def refuse_stray_labels(sheet: Sheet, target: str, labels: pd.Series) -> None:
    """Refuse a label that is probably no class: a second header row, a note, or a misspelling.

    Taking it for a class would silently turn a question about two classes into one about three. Any other
    class of very few rows may well be meant, so it gets only a warning.
    """
    counts = labels.value_counts()
    usual, single = counts[counts >= USUAL_ROWS], counts[counts == 1]
    if len(counts) < 3 or len(single) > len(counts) / 2 + 1:  # `Problem` refuses a column of names
        return
    remedy = f"If it is a class, pass --categorical {target!r}"
    first = labels.index[0]
    if labels[first] in single.index and _looks_like_a_header(sheet, first):
        raise InputError(
            f"row {first} of {sheet.path} looks like a second header row, with {labels[first]!r} in column "
            f"{target!r}: delete that row. {remedy}"
        )
    for label, count in counts[::-1].items():
        rivals = counts.index[counts * RARE_SHARE >= count if count > 1 else counts > 1]
        like = [other for other in rivals if _resembles(str(label), str(other))]
        if like or (count == 1 and len(usual) == len(counts) - len(single) == 2):
            row = (labels == label).idxmax()
            doubt = (
                f"is it {like[0]!r}?"
                if like
                else f"the others are {usual.index[0]!r} and {usual.index[1]!r}."
            )
            raise InputError(
                f"the label {label!r} has only {counted(count, 'row')}, in row {row} of {sheet.path}: "
                f"{doubt} Mend or delete that row. {remedy}"
            )
    label, count = counts.index[-1], counts.iloc[-1]
    if len(usual) and (count == 1 or count <= min(FEW_ROWS, RARE_SHARE * usual.min())):
        row = (labels == label).idxmax()
        message = f"the class {label!r} has only {counted(count, 'row')}, such as row {row}: is it meant?"
        warnings.warn(message, MipdiscWarning, stacklevel=2)


def _looks_like_a_header(sheet: Sheet, row: int) -> bool:
    """Whether a row holds no number, and nothing that comes again in its column."""
    cells = sheet.cells.loc[row]
    filled = cells.map(lambda cell: bool(str(cell).strip())).to_numpy(dtype=bool)
    if len(sheet.cells) < USUAL_ROWS or any(is_numeral(str(cell)) for cell in cells):
        return False
    return not any(
        (sheet.cells.iloc[:, j].map(str) == str(cells.iloc[j])).sum() > 1 for j in filled.nonzero()[0]
    )


def _resembles(label: str, other: str) -> bool:
    """Labels that differ in a digit or a sign, as A+ and A- do, are different classes."""
    if re.findall(r"[-+<>\d]", label) != re.findall(r"[-+<>\d]", other):
        return False
    label, other = (re.sub(r"[\s.,;:!'\"_]", "", text.casefold()) for text in (label, other))
    # The same first letter keeps a word apart from its negation, as in typical and atypical.
    return label[:1] == other[:1] and SequenceMatcher(None, label, other).ratio() >= 0.9
