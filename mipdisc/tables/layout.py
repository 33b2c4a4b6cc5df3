"""Find a file's separator and header, from the user's flags or from the columns that the user named."""

import csv
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mipdisc.errors import InputError
from mipdisc.numerals import THOUSANDS, is_numeral

SEPARATORS = "\t;|,"  # a comma is last, since it also stands inside numbers and text
TOP_ROWS = 100  # the header is sought among this many rows

CellRows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class TableLayout:
    """The layout flags. Where one is None, the file's contents decide."""

    sep: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None  # a name, or a number from 1
    skip_rows: int | None = None
    header: bool | None = None

    def __post_init__(self) -> None:
        if self.sep in ("tab", r"\t"):
            object.__setattr__(self, "sep", "\t")
        if self.sep is not None and (len(self.sep.encode()) != 1 or self.sep in '"\r\n'):
            raise InputError(f"--sep must be one character, such as ';', or the word tab, not {self.sep!r}")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}")
        if self.thousands is not None and (self.thousands not in THOUSANDS or self.thousands == self.decimal):
            raise InputError(f"--thousands must be one of {listed(THOUSANDS)}, and differ from --decimal")
        try:
            " ".encode(self.encoding)
        except LookupError as error:
            raise InputError(f"unknown --encoding {self.encoding!r}: try cp1252 or utf-16") from error


def folded(name: object) -> str:
    """A name in a form that ignores capitals, surrounding spaces, and the way its accents are stored."""
    return unicodedata.normalize("NFC", str(name).strip().casefold())


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name if len(name) <= 60 else f"{name[:60]}...") for name in names[:15])
    return shown if len(names) <= 15 else f"{shown} and {len(names) - 15} more"


def is_blank(cells: Sequence[Any]) -> bool:
    return not any(map(str.strip, map(str, cells)))


def find_separator(readings: Mapping[str, CellRows], lines: Sequence[str], named: Collection[str]) -> str:
    """The separator under which the top rows show the most named columns; the first in `readings` on a tie.

    `readings` has the top rows as each separator would split them. If none of them shows a named column,
    `csv.Sniffer` guesses from the lines.
    """
    shown = {sep: most_named(rows, named) for sep, rows in readings.items()}
    best = max(shown, key=shown.__getitem__)
    if shown[best]:
        return best
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        return sniffer.sniff("\n".join(lines[:20])[:50_000], SEPARATORS).delimiter
    except csv.Error:
        return best


def find_header(rows: CellRows, named: Collection[str]) -> int:
    """Which of these non-empty rows is the header: the first, unless the named columns stand under a title.

    A name can also be a word of the title, or a value in the data, so the rows around it must agree.
    """
    filled = [sum(bool(str(cell).strip()) for cell in row) for row in rows]

    def has_numbers(at: int) -> bool:
        return at < len(rows) and any(is_numeral(str(cell)) for cell in rows[at])

    def under_a_title(at: int) -> bool:
        """Whether the rows above are much emptier than this one, or this one is words above numbers."""
        above = max(filled[:at], default=0)
        if 2 * above <= filled[at]:
            return True
        return not has_numbers(at) and (above < filled[at] or has_numbers(at + 1))

    matches = {at: count for at, row in enumerate(rows) if (count := _matches(row, named))}
    matches = {at: count for at, count in matches.items() if under_a_title(at)}
    best = [at for at, count in matches.items() if count == max(matches.values())]
    return next((at for at in best if 2 * filled[at] > max(filled[other] for other in best)), 0)


def most_named(rows: CellRows, named: Collection[str]) -> int:
    """The most named columns that any one of the rows shows."""
    return max((_matches(row, named) for row in rows), default=0)


def _matches(row: Sequence[Any], named: Collection[str]) -> int:
    return len(set(map(folded, row)).intersection(map(folded, named)))
