"""From a file's bytes to its cells: the rows of a text file or a workbook, or the columns of Parquet."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd

from mipdisc.encoding import MAX_CELLS, MAX_ROWS
from mipdisc.errors import InputError, import_extra
from mipdisc.tables.formats import format_of, usual_separator
from mipdisc.tables.layout import (
    SEPARATORS,
    TOP_ROWS,
    CellRows,
    TableLayout,
    find_separator,
    folded,
    listed,
    most_named,
)

_LIBSVM_LINE = re.compile(r"[-+]?[\d.]+(\s+qid:\d+)?(\s+\d+:[-+.\deE]+)+\s*(#.*)?")


def decoded(path: Path, content: bytes, layout: TableLayout) -> str:
    if layout.sheet is not None:
        raise InputError(f"--sheet is for .xlsx workbooks, and {path} is not one")
    try:
        text = content.decode(layout.encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {layout.encoding} text: name its encoding with --encoding, "
            "such as cp1252 or utf-16"
        ) from error
    return text.replace("\0", "")  # fixed-width exports pad their text with NUL


def separator_of(path: Path, text: str, layout: TableLayout, named: Collection[str]) -> str:
    """The separator of a delimited text. Other formats that come as text are refused by name."""
    skipped = layout.skip_rows or 0
    top = list(islice(io.StringIO(text, newline=None), skipped, skipped + TOP_ROWS))
    lines = [line.strip("\n") for line in top if line.strip()]
    first = next((line.strip() for line in lines if not line.startswith(("%", "#"))), "")
    if format_of(path) == ".arff" or re.match(r"(?i)@relation\s", first):
        raise InputError(f"{path} is in Weka's ARFF format: save it as CSV")
    if _LIBSVM_LINE.fullmatch(first):
        raise InputError(
            f"{path} is in LIBSVM format: save it as CSV, or in Python pass mipdisc.fit what "
            "sklearn.datasets.load_svmlight_file returns"
        )
    if layout.sep:
        return layout.sep
    readings = {sep: list(_parsed(iter(top), sep)) for sep in usual_separator(path) + SEPARATORS}
    return find_separator(readings, lines, named)


def text_rows(path: Path, text: str, sep: str) -> CellRows:
    # An added empty line comes out as an empty row, unless an open quote swallows it.
    *rows, last = _parsed(chain(io.StringIO(text, newline=""), ["\n"]), sep)
    if last:
        raise InputError(f"a quote in row {len(rows) + 1} of {path} is never closed")
    return rows


def workbook_rows(
    path: Path, content: bytes, layout: TableLayout, named: Collection[str]
) -> tuple[CellRows, str | None]:
    """A sheet's rows, and its name if the named columns led past the first sheet to it."""
    import_extra("openpyxl", "excel")
    try:
        with pd.ExcelFile(io.BytesIO(content), engine="openpyxl") as book:
            sheets = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
            sheets |= {name: name for name in book.sheet_names}
            found = _later_sheet(path, book, named) if layout.sheet is None else None
            chosen = (found or book.sheet_names[0]) if layout.sheet is None else sheets.get(layout.sheet)
            if chosen is None:
                raise InputError(f"{path} has no sheet {layout.sheet!r}, only {listed(book.sheet_names)}")
            grid = pd.read_excel(book, chosen, header=None, dtype=object, na_filter=False)
    except (BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise InputError(f"{path} is not an .xlsx workbook, or is damaged or has a password") from error
    return grid.where(grid.notna(), "#N/A").to_numpy().tolist(), found  # NaN is a formula's error


def parquet_table(path: Path, content: bytes, layout: TableLayout) -> pd.DataFrame:
    """The file's columns in their own types. An index that pandas saved with a name is a column too."""
    if layout.sheet is not None or layout.skip_rows or layout.header is False:
        raise InputError(f"{path} is a Parquet file, so --sheet, --skip-rows and --no-header do not apply")
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        rows, columns = file.metadata.num_rows, file.metadata.num_columns
        is_too_large = rows > MAX_ROWS or rows * columns > MAX_CELLS
        table = None if is_too_large else file.read().to_pandas(types_mapper=pd.ArrowDtype)
    except (arrow.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a Parquet file, or is damaged") from error
    if table is None:
        raise InputError(f"{path} is past the limit of {MAX_ROWS:,} rows and {MAX_CELLS:,} cells")
    if table.empty:
        raise InputError(f"{path} has no rows")
    named = [name for name in table.index.names if name is not None and name not in table.columns]
    return table.reset_index(named) if named else table


def _later_sheet(path: Path, book: pd.ExcelFile, named: Collection[str]) -> str | None:
    def has_columns(sheet: str) -> bool:
        top = pd.read_excel(book, sheet, header=None, nrows=TOP_ROWS, dtype=object, na_filter=False)
        return most_named(top.to_numpy().tolist(), named) == len(set(map(folded, named)))

    first, *later = book.sheet_names
    if not later or has_columns(first):
        return None
    found = list(filter(has_columns, later))
    if len(found) > 1:
        raise InputError(f"the sheets {listed(found)} of {path} each have the columns: choose with --sheet")
    return found[0] if found else None


def _parsed(lines: Iterator[str], sep: str) -> Iterator[tuple[str, ...]]:
    csv.field_size_limit(2**31 - 1)  # the limit on the file's size is enough
    # Tuples make a large file quicker to read than lists, since the garbage collector stops tracking them.
    return map(tuple, csv.reader(lines, delimiter=sep))
