"""Numbers as people write them: 1234.5, 1234,5, 1,234.5, $1,200.50, 1.200,50 € and 7.5%.

Every number is read as the float nearest to its decimal spelling. A number in single precision is spelled by
its shortest decimal, so 0.1 is 0.1 whichever type held it.
"""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from mipdisc.arrays import Floats

# How R, spreadsheets, databases and Python write a missing value.
GAP_WORDS = ("", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "?")
# Among numbers these words can mean nothing else, so their case does not matter, and two more join them.
GAPS_AMONG_NUMBERS = tuple(dict.fromkeys([*map(str.lower, GAP_WORDS), "none", "-nan"]))
THOUSANDS = (",", ".", " ", "'")

_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(GAPS_AMONG_NUMBERS, math.nan)
_PLAIN_SIGNS = str.maketrans("\u2212\u00a0\u202f\u2019", "-  '")
_PLAIN_SIGNS |= {0xFEE0 + ord(sign): ord(sign) for sign in "+-.,0123456789%$"}  # full-width forms
_DIGITS = r"[.,]?\d[\d.,' ]*"
_CURRENCY = "(?:[A-Z]{0,2}[$]|[£¥฿\u20a0-\u20c0]|EUR|USD|GBP|CHF)"
_NUMERAL = re.compile(rf"[-+]?{_DIGITS}([eE][-+]?\d+)?")
_AMOUNT = re.compile(
    rf"(?P<before>[-+(]?) *(?P<prefix>{_CURRENCY})? *(?P<after>[-+(]?) *(?P<digits>{_DIGITS})"
    rf"(?P<suffix>{_CURRENCY}|%)?(?P<close>\)?)"
)
_DECIMAL = re.compile(r"[-+]?\d+([.,])\d+")
_TWO_READINGS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_POINT_CURRENCIES = ("$", "US$", "£", "¥", "₹")  # an amount that starts with one of these has a decimal point


@dataclass(frozen=True)
class Notation:
    decimal: str = "."
    thousands: str = ""

    def read(self, text: str) -> float | None:
        """The float nearest to the decimal as it is spelled; NaN for a gap, and None for other text."""
        text, unit = split_unit(text)
        if text.lower() in _WORDS:
            return _WORDS[text.lower()]
        if self.thousands and self.thousands in text:
            groups = rf"[-+]?[1-9]\d{{0,2}}([{self.thousands}]\d{{3}})+([{self.decimal}]\d+)?"
            if not re.fullmatch(groups, text):
                return None
            text = text.replace(self.thousands, "")
        if "_" in text or (self.decimal == "," and "." in text):  # Python reads the band 18_25 as 1825
            return None
        text = text.replace(self.decimal, ".")
        try:
            return float(Decimal(text).scaleb(-2)) if unit == "%" else float(text)
        except (ValueError, ArithmeticError):
            return None


def split_unit(text: str) -> tuple[str, str]:
    """A cell's number, and its currency or percent sign. Accountants write -$5 as ($5)."""
    text = text.strip() if text.isascii() else text.strip().translate(_PLAIN_SIGNS)
    match = _AMOUNT.fullmatch(text)
    if not match or bool(match["prefix"]) == bool(match["suffix"]):
        return text, ""
    sign = {"": "", "+": "", "-": "-", "()": "-"}.get(match["before"] + match["after"] + match["close"])
    return (
        (text, "") if sign is None else (sign + match["digits"].strip(), match["prefix"] or match["suffix"])
    )


def is_numeral(text: str) -> bool:
    """Whether a cell looks like a number in some notation."""
    return bool(_NUMERAL.fullmatch(split_unit(text)[0]))


def notation_of(texts: Iterable[str], decimal: str | None) -> Notation:
    """The simplest notation that reads all of a column's numerals, with this decimal mark if one is given.

    A thousands separator is taken only if some cell, such as 1,234.5 or $1,234, has no reading without one.
    """
    numerals = [text for text in texts if is_numeral(text)]
    point, comma = Notation("."), Notation(",")
    if decimal is None and any(text.strip("-+( ").startswith(_POINT_CURRENCIES) for text in numerals):
        usual = Notation(".", ",")
        if all(usual.read(text) is not None for text in numerals):
            return usual if any("," in text for text in numerals) else point
    grouped = any(point.read(text) is None and comma.read(text) is None for text in numerals)
    for thousands in THOUSANDS if grouped else ("",):
        for mark in decimal or ".,":
            notation = Notation(mark, thousands)
            if mark != thousands and all(notation.read(text) is not None for text in numerals):
                return notation
    return Notation(decimal or ("," if decimal_marks(numerals) == {","} else "."))


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that some cell shows to be decimal marks, as 1,5 does and 1,500 does not."""
    matches = (_DECIMAL.fullmatch(split_unit(text)[0]) for text in texts)
    return {match[1] for match in matches if match and not _TWO_READINGS.fullmatch(match[0])}


def doubtful_cell(texts: Collection[str], mark: str) -> str | None:
    """A cell such as 1,234, if in every numeral of the column the mark could also separate thousands."""
    example = None
    for text in texts:
        if mark in text and is_numeral(text):
            if not _TWO_READINGS.fullmatch(split_unit(text)[0]):
                return None
            example = example or text
    return example


def is_money(text: str) -> bool:
    return split_unit(text)[1] not in ("", "%")


def odd_units(texts: Iterable[str]) -> set[str]:
    """The numerals that cannot be compared with a column's first amount, such as €5 after $5.

    A bare 5 may stand beside $5. Beside 5% it could mean 5% or 500%, so there only a bare 0 is allowed.
    """
    units = {text: split_unit(text)[1] for text in texts if is_numeral(text)}
    first = next(filter(None, units.values()), "")
    return {
        text
        for text, unit in units.items()
        if unit != first and (unit or (first == "%" and re.search("[1-9]", text)))
    }


def shortest_decimals(values: np.ndarray) -> Floats:
    """Floats of single or half precision as the doubles that print the same: 0.1, not 0.10000000149.

    Printing and parsing each value would do this, but slowly. So values of a usual size are rounded to 6, 7,
    8 and 9 digits, and each takes the first rounding that leads back to it.
    """
    wide = values.astype(float)
    sizes = np.abs(wide)
    # Powers of ten are exact up to 1e22, which keeps the rounding below correct within this range.
    is_usual = (sizes >= 1e-13) & (sizes < 1e6) & (values.dtype == np.float32)
    left = np.flatnonzero(is_usual)
    scales = np.array([float(10**power) for power in range(20)])[
        5 - np.floor(np.log10(sizes[left])).astype(int)
    ]
    for _ in range(4):
        rounded = np.rint(wide[left] * scales) / scales
        fits = rounded.astype(np.float32) == values[left]
        wide[left[fits]] = rounded[fits]
        left, scales = left[~fits], 10 * scales[~fits]
    rest = np.r_[left, np.flatnonzero(~is_usual & (sizes > 0))]
    wide[rest] = values[rest].astype(str).astype(float)
    return wide
