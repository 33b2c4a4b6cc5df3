"""A file's table as named columns, whose cells are still as they were typed."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from mipdisc.display import counted
from mipdisc.encoding import plain_cells
from mipdisc.errors import InputError, MipdiscWarning
from mipdisc.numerals import GAPS_AMONG_NUMBERS, decimal_marks, is_numeral
from mipdisc.tables.formats import is_parquet, is_text, is_workbook, read_content, usual_separator
from mipdisc.tables.layout import TOP_ROWS, CellRows, TableLayout, find_header, folded, is_blank, listed
from mipdisc.tables.reading import decoded, parquet_table, separator_of, text_rows, workbook_rows


@dataclass(frozen=True)
class Sheet:
    """The rows under a header, indexed by the row numbers that a spreadsheet shows for the file."""

    path: Path
    layout: TableLayout
    header: tuple[str, ...]  # as typed; the columns of `cells` have these names, stripped
    cells: pd.DataFrame
    found_sep: str | None = None  # a separator that neither the user nor the file's name gave
    notes: list[str] = field(default_factory=list)  # what was guessed so far, to tell the user
    typed: pd.DataFrame | None = None  # a Parquet file's columns, in their own types

    @classmethod
    def of(cls, name: str, table: pd.DataFrame) -> "Sheet":
        """A table in memory, as if it had been read from a CSV file."""
        cells = table.astype(str).astype(object).set_axis(range(2, len(table) + 2))
        return cls(Path(name), TableLayout(), tuple(table.columns), cells)

    @property
    def listing(self) -> str:
        return listed(list(self.cells.columns))

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The decimal marks that the top rows show beyond doubt."""
        return decimal_marks(cell for cell in self.cells[:TOP_ROWS].to_numpy().flat if isinstance(cell, str))

    def note(self, reading: str) -> None:
        if reading not in self.notes:
            self.notes.append(reading)

    def spellings(self, name: str) -> list[str]:
        """The columns that a name can mean: the one spelled so, or else those in other capitals."""
        if name in self.cells.columns:
            return [name]
        return [other for other in self.cells.columns.unique() if folded(other) == folded(name)]

    def find(self, name: str) -> str:
        """The file's spelling of a column's name."""
        found = self.spellings(name)
        if not found:
            raise InputError(f"{self.path} has no column {name!r}{self._why_not()}")
        if len(found) > 1:
            raise InputError(f"{self.path} has no column {name!r}, but has {listed(found)}: which is meant?")
        if found[0] != name:
            self.note(f"{found[0]!r} for {name!r}")
        return found[0]

    def column(self, name: str) -> pd.Series:
        cells = self.cells[self.find(name)]
        if cells.ndim == 1:
            return cells
        copies = cells.map(lambda cell: str(cell).strip())
        differs = copies.ne(copies.iloc[:, 0].to_numpy(), axis=0).any(axis=1)
        if differs.any():
            raise InputError(
                f"two columns of {self.path} are named {name!r}, and differ in row {differs.idxmax()}: "
                "rename one"
            )
        self.note(f"the repeated column {name!r} taken once")
        return cells.iloc[:, 0]

    def texts(self, name: str) -> pd.Series:
        """One column as text; typed numbers are spelled with the layout's decimal mark."""
        cells = self.column(name)
        return cells if is_text(self.path) else cells.map(self._spelled).astype(object)

    def _why_not(self) -> str:
        if is_parquet(self.path):
            return f", only {self.listing}"
        if self.layout.header is False:
            return f": with --no-header, its columns are named {self.listing}"
        if len(self.header) == 1 and not is_workbook(self.path):
            return f", only the one column {self.listing}: see --sep and --skip-rows"
        options = f"{'--sheet, ' if is_workbook(self.path) else ''}--skip-rows and --no-header"
        return f"; its header has {self.listing} (if that is not its header, see {options})"

    def _spelled(self, cell: Any) -> str:
        return repr(cell).replace(".", self.layout.decimal or ".") if isinstance(cell, float) else str(cell)


def read_sheet(path: Path, layout: TableLayout, named: Collection[str] = ()) -> Sheet:
    """Read a file's header and rows. Empty rows, and empty columns without a name, are left out.

    The columns that the user or a rule has `named` settle what the layout leaves open.
    """
    content, text, sep, later_sheet = read_content(path), "", None, None
    if is_parquet(path):
        return _parquet_sheet(path, content, layout)
    clues = () if layout.header is False else named
    if is_workbook(path):
        rows, later_sheet = workbook_rows(path, content, layout, clues)
    else:
        text = decoded(path, content, layout)
        sep = separator_of(path, text, layout, clues)
        rows = text_rows(path, text, sep)
    numbers = [n for n in range((layout.skip_rows or 0) + 1, len(rows) + 1) if not is_blank(rows[n - 1])]
    rows = [rows[number - 1] for number in numbers]
    at = find_header(rows[:TOP_ROWS], clues) if layout.skip_rows is None else 0
    first = 0 if layout.header is False else at + 1
    if len(rows) <= first:
        raise InputError(f"{path} has no rows{' under its header' if rows else ''}")
    header = [str(cell if first else j) for j, cell in enumerate(rows[at], 1)]
    body = rows[first:]
    if first and _has_row_names(header, body, text, sep):
        header.insert(0, "")
    numbers, header_row = numbers[first:], numbers[at]
    repeats = [number for number, row in zip(numbers, body, strict=True) if first and row == rows[at]]
    if repeats and _repeats_are_headers(rows[at], body, len(repeats)):
        numbers, body = sorted(set(numbers) - set(repeats)), [row for row in body if row != rows[at]]
    else:
        repeats = []
    cells = _rectangle(path, header, body, numbers)
    header += [""] * (cells.shape[1] - len(header))
    kept = [j for j in cells if (first and header[j].strip()) or not is_blank(cells[j])]
    cells = cells[kept].set_axis([header[j].strip() or f"column {j + 1}" for j in kept], axis=1)
    found = None if sep in (layout.sep, usual_separator(path)) else sep
    sheet = Sheet(path, layout, tuple(header[j] for j in kept), cells, found)
    if later_sheet:
        sheet.note(f"its data on the sheet {later_sheet!r}")
    if found:
        sheet.note("tabs between cells" if found == "\t" else f"{found!r} between cells")
    if at:
        sheet.note(f"its header in row {header_row}")
    if repeats:
        sheet.note(f"its header repeated in row {repeats[0]} and left out")
    if layout.header is None:
        _notice_data_as_header(sheet, named)
    return sheet


def _parquet_sheet(path: Path, content: bytes, layout: TableLayout) -> Sheet:
    """A missing value becomes an empty cell, as in the other formats. Rows are numbered from 1."""
    typed = parquet_table(path, content, layout)
    typed = typed.set_axis(range(1, len(typed) + 1))
    columns = (plain_cells(cells).astype(object) for _, cells in typed.items())
    cells = pd.concat([column.where(column.notna(), "") for column in columns], axis=1)
    header = tuple(map(str, typed.columns))
    names = [name.strip() or f"column {j}" for j, name in enumerate(header, 1)]
    return Sheet(path, layout, header, cells.set_axis(names, axis=1), typed=typed)


def _repeats_are_headers(header: Sequence[Any], body: CellRows, repeats: int) -> bool:
    """Whether the rows that equal the header come from joining files, and are not data.

    They do if the header has words above numbers, or if they are few and its words occur in no other row.
    """
    if _has_words_over_numbers(list(map(str, header)), body):
        return True
    sharing = sum(any(name == cell for name, cell in zip(header, row, strict=False)) for row in body)
    return sharing == repeats <= len(body) / 10


def _has_words_over_numbers(header: Sequence[str], body: CellRows) -> bool:
    columns = zip(header, *body[:TOP_ROWS], strict=False)
    return any(
        not is_numeral(name)
        and folded(name) not in GAPS_AMONG_NUMBERS
        and 2 * sum(is_numeral(str(cell)) for cell in cells) > len(cells)
        for name, *cells in columns
    )


def _has_row_names(header: Sequence[str], body: CellRows, text: str, sep: str | None) -> bool:
    """Whether each row starts with a name that has no cell in the header, as R's write.table has it."""
    if any(len(row) != len(header) + 1 for row in body) or is_blank([row[-1] for row in body]):
        return False
    names = [row[0] for row in body]
    # In a file of commas, an unquoted decimal comma would also give each row one more cell. So there the
    # names must be quoted, or count the rows.
    counts_rows = len(names) >= 10 and names == [str(n + 1) for n in range(len(names))]
    return len(set(names)) == len(names) and (sep != "," or f'\n"{names[0]}",' in text or counts_rows)


def _rectangle(path: Path, header: Sequence[str], body: CellRows, numbers: Sequence[int]) -> pd.DataFrame:
    """Refuse rows of another length than the header, unless all differ only by a separator at the end."""
    width, lengths = len(header), set(map(len, body))
    if len(lengths) > 1 or not is_blank(header[min(lengths) :]) or not all(is_blank(r[width:]) for r in body):
        uneven = [(number, row) for number, row in zip(numbers, body, strict=True) if len(row) != width]
        number, row = next((pair for pair in uneven if len(pair[1]) != max(lengths)), uneven[0])
        remedy = "mend that row, or see --sep and --skip-rows"
        if lengths == {width + 1}:
            remedy = "quote cells that hold the separator; if the rows start with row names, name that column"
        raise InputError(
            f"row {number} of {path} has {counted(len(row), 'cell')}, {listed(row)}, but the table has "
            f"{counted(width, 'column')}, {listed(header)}: {remedy}"
        )
    return pd.DataFrame(body, index=numbers, dtype=object)


def _notice_data_as_header(sheet: Sheet, named: Collection[str]) -> None:
    """Refuse a header that is a row of data in which the named columns were found by chance."""
    names, wanted = list(sheet.cells.columns), set(map(folded, named))
    if not wanted or not wanted <= set(map(folded, names)):
        return
    if _has_words_over_numbers(sheet.header, sheet.cells[:TOP_ROWS].to_numpy().tolist()):
        return
    repeats = []
    for j, name in enumerate(names):
        below = [folded(cell) for cell in sheet.cells.iloc[: 10 * TOP_ROWS, j]]
        if folded(name) in below:
            repeats.append(folded(name))
    positions = [str(j) for j in range(len(names) + 1)]
    if not wanted.intersection(repeats) and not wanted <= set(positions):
        return
    doubt = (
        f"the header of {sheet.path}, {sheet.listing}, looks like a row of data: pass --no-header, "
        "which names the columns 1, 2, 3 and so on, or --header if it is the header"
    )
    # A header of 0, 1, 2 and so on, perhaps with a few names, is how pandas saves an array. That is more
    # likely to be meant, so it gets only a warning.
    numerals = [name for name in names if is_numeral(name)]
    own_words = len(numerals) < len(names) and all(map(is_numeral, repeats))
    numbered = names in (positions[:-1], positions[1:]) or (own_words and set(numerals) <= set(positions))
    if not numbered and (numerals or len(repeats) == len(names)):
        raise InputError(doubt)
    warnings.warn(doubt, MipdiscWarning, stacklevel=2)
