"""CSV, TSV and .xlsx files as cells that are still as they were typed."""

import io
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd

from mipdisc.display import counted
from mipdisc.errors import InputError, MipdiscWarning, import_extra
from mipdisc.files import replacing

MAX_BYTES = 500_000_000
WORKBOOKS = (".xlsx", ".xlsm")


@dataclass(frozen=True)
class Layout:
    """How a file is laid out. The user says so; nothing is guessed from its contents."""

    sep: str | None = None  # by default a tab for .tsv, and else a comma
    decimal: str = "."
    encoding: str = "utf-8"
    sheet: str | None = None  # a name, or a number from 1
    skip_rows: int = 0

    def __post_init__(self) -> None:
        if self.sep in ("tab", r"\t"):
            object.__setattr__(self, "sep", "\t")
        if self.sep is not None and (len(self.sep.encode()) != 1 or self.sep in '"\r\n'):
            raise InputError(f"--sep must be one character, such as ';', or the word tab, not {self.sep!r}")
        if self.decimal not in (".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}")
        try:
            " ".encode(self.encoding)
        except LookupError as error:
            raise InputError(f"unknown --encoding {self.encoding!r}: try cp1252 or utf-16") from error


@dataclass(frozen=True)
class Sheet:
    """The rows under a header, indexed by the row numbers that a spreadsheet shows for the file."""

    path: Path
    layout: Layout
    header: tuple[str, ...]  # as typed; the columns of `cells` have these names, stripped
    cells: pd.DataFrame

    @classmethod
    def of(cls, name: str, table: pd.DataFrame) -> "Sheet":
        """A table in memory, as if it had been read from a CSV file."""
        cells = table.astype(str).astype(object).set_axis(range(2, len(table) + 2))
        return cls(Path(name), Layout(), tuple(table.columns), cells)

    @property
    def listing(self) -> str:
        return _listed(list(self.cells.columns))

    def require(self, names: Sequence[str]) -> None:
        """Refuse names that are not those of exactly one column."""
        columns = list(self.cells.columns)
        for name in names:
            if columns.count(name) > 1:
                raise InputError(f"two columns of {self.path} are named {name!r}: rename one")
            if name not in columns:
                raise InputError(f"{self.path} has no column {name!r}{self._why_not(name)}")

    def texts(self, name: str) -> pd.Series:
        """One column as text; a workbook's numbers are spelled with the layout's decimal mark."""
        cells = self.cells[name]
        return cells.map(self._spelled).astype(object) if is_workbook(self.path) else cells

    def _why_not(self, name: str) -> str:
        for other in self.cells.columns:
            if other.casefold() == name.casefold():
                return f", but has {other!r}: the case of a name matters"
        if len(self.header) == 1 and not is_workbook(self.path):
            return f", only the one column {self.listing}: name the separator with --sep, such as ';' or tab"
        options = "--sheet and --skip-rows" if is_workbook(self.path) else "--skip-rows"
        return f"; its header has {self.listing} (if that is not its header, see {options})"

    def _spelled(self, cell: Any) -> str:
        return repr(cell).replace(".", self.layout.decimal) if isinstance(cell, float) else str(cell)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in WORKBOOKS


def read_sheet(path: Path, layout: Layout) -> Sheet:
    """Read a file's header and rows. Empty rows, and empty columns without a name, are left out."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".parquet", ".gz", ".zip"):
        raise InputError(f"cannot read {path}: save it as CSV, TSV or .xlsx")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is past the limit of {MAX_BYTES // 10**6} MB: pass arrays in Python")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    grid = (_read_workbook if is_workbook(path) else _read_text)(path, content, layout)
    grid.index += layout.skip_rows + 1
    empty = grid
    for column in grid:
        empty = empty.loc[_blank(empty[column])]
    grid = grid.drop(index=empty.index)
    if len(grid) < 2:
        raise InputError(f"{path} has no rows{' under its header' if len(grid) else ''}")
    grid = grid[[j for j in grid if str(grid[j].iloc[0]).strip() or not all(_blank(grid[j]))]]
    header = tuple(str(cell) for cell in grid.iloc[0])
    names = [name.strip() or f"column {j + 1}" for j, name in zip(grid, header, strict=True)]
    return Sheet(path, layout, header, grid.iloc[1:].set_axis(names, axis=1))


def csv_with(sheet: Sheet, name: str, values: Sequence[Any], sep: str | None = None) -> str:
    """The sheet with one more column, as CSV."""
    sep = sep or sheet.layout.sep or ","
    table = sheet.cells.set_axis(range(len(sheet.header)), axis=1).assign(added=values)
    text = table.to_csv(sep=sep, header=[*sheet.header, name], index=False, lineterminator="\n")
    if re.search(f'(^|{re.escape(sep)})"?(=|[-+@][A-Za-z]+[(|])', text, re.MULTILINE):
        warnings.warn(
            "a cell starts like a formula, which a spreadsheet would run: -o FILE.xlsx keeps it as text",
            MipdiscWarning,
            stacklevel=2,
        )
    return text


def save_with(sheet: Sheet, name: str, values: Sequence[Any], path: Path) -> None:
    """Write the sheet with one more column: as a workbook or TSV if the path says so, and else as CSV."""
    with replacing(path) as scratch:
        if is_workbook(path):
            rows = zip(sheet.cells.itertuples(index=False, name=None), values, strict=True)
            _write_workbook(scratch, [(*sheet.header, name), *((*row, value) for row, value in rows)])
        else:
            sep = "\t" if path.suffix.lower() == ".tsv" else None
            scratch.write_bytes(csv_with(sheet, name, values, sep).encode())


def _blank(cells: pd.Series) -> list[bool]:
    return [not str(cell).strip() for cell in cells.to_numpy()]


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name if len(name) <= 60 else f"{name[:60]}...") for name in names[:15])
    return shown if len(names) <= 15 else f"{shown} and {len(names) - 15} more"


def _read_text(path: Path, content: bytes, layout: Layout) -> pd.DataFrame:
    def parse(rows: int | None) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(content),
            sep=layout.sep or ("\t" if path.suffix.lower() == ".tsv" else ","),
            encoding=layout.encoding,
            skiprows=layout.skip_rows,
            nrows=rows,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,  # they count in the row numbers
        )

    if layout.sheet is not None:
        raise InputError(f"--sheet is for .xlsx workbooks, and {path} is not one")
    try:
        return parse(None)
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {layout.encoding} text: name its encoding with --encoding, "
            "such as cp1252 or utf-16"
        ) from error
    except pd.errors.EmptyDataError as error:
        raise InputError(
            f"{path} has nothing in row {layout.skip_rows + 1}: if its header is elsewhere, see --skip-rows"
        ) from error
    except pd.errors.ParserError as error:
        ragged = re.search(r"fields in line (\d+), saw (\d+)", str(error))
        if not ragged:
            raise InputError(f"{path} is not a table, or a quote in it is never closed ({error})") from error
        header = list(parse(1).iloc[0])
        raise InputError(
            f"row {ragged[1]} of {path} has {ragged[2]} cells, but its header has "
            f"{counted(len(header), 'cell')}, {_listed(header)}: mend that row, name the separator with "
            "--sep, or pass over a title with --skip-rows"
        ) from error


def _read_workbook(path: Path, content: bytes, layout: Layout) -> pd.DataFrame:
    import_extra("openpyxl", "excel")
    try:
        with pd.ExcelFile(io.BytesIO(content), engine="openpyxl") as book:
            sheets = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
            sheets |= {name: name for name in book.sheet_names}
            chosen = book.sheet_names[0] if layout.sheet is None else sheets.get(layout.sheet)
            if chosen is None:
                raise InputError(f"{path} has no sheet {layout.sheet!r}, only {_listed(book.sheet_names)}")
            grid = pd.read_excel(
                book, chosen, header=None, skiprows=layout.skip_rows, dtype=object, na_filter=False
            )
    except (BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise InputError(f"{path} is not an .xlsx workbook, or is damaged or has a password") from error
    return grid.where(grid.notna(), "#N/A")  # a formula's error


def _write_workbook(path: Path, rows: Sequence[Sequence[Any]]) -> None:
    openpyxl = import_extra("openpyxl", "excel")
    if len(rows) > 2**20:
        raise InputError(f"{len(rows):,} rows are more than a workbook holds: write CSV")
    book = openpyxl.Workbook()
    for number, row in enumerate(rows, 1):
        for position, value in enumerate(row, 1):
            try:
                cell = book.active.cell(number, position, None if value == "" else value)
            except openpyxl.utils.exceptions.IllegalCharacterError as error:
                raise InputError(f"a workbook cannot hold the control character in {value!r}") from error
            if cell.data_type == "f":
                cell.data_type = "s"  # text that starts with = stays text
    book.save(path)
