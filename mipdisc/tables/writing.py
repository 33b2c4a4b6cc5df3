"""A sheet with more columns, as CSV, TSV, a workbook or Parquet."""

import csv
import io
import re
import warnings
from collections.abc import Mapping, Sequence
from datetime import date, time, timedelta
from numbers import Number
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from mipdisc.errors import InputError, MipdiscWarning, import_extra
from mipdisc.files import replacing
from mipdisc.numerals import is_numeral
from mipdisc.tables.formats import format_of, is_parquet, is_text, is_workbook, write_content
from mipdisc.tables.layout import CellRows
from mipdisc.tables.sheets import Sheet

MAX_CELL_TEXT = 32_767  # in a workbook
_FORMULA = re.compile(r"\s*(=|[-+@].*\w)", re.DOTALL)  # a sign without a letter or digit after it is harmless


def csv_with(sheet: Sheet, added: Mapping[str, Sequence[Any]], sep: str | None = None) -> str:
    """The sheet with more columns, as CSV."""
    sep = sep or sheet.layout.sep or sheet.found_sep or ","
    if sheet.layout.decimal == "," or (
        not sheet.layout.decimal and sep == ";" and sheet.decimal_marks == {","}
    ):
        added = {name: _with_decimal_commas(values) for name, values in added.items()}
    lines: list[str] = []
    # The writer quotes a cell's line break only if it is part of the line end. So lines are written with
    # CR LF, which has both kinds, and their ends are changed to LF afterwards.
    writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=sep, lineterminator="\r\n")
    writer.writerows(_without_formulas(_rows_with(sheet, added), len(sheet.header) * is_text(sheet.path)))
    text = "".join(line.removesuffix("\r\n") + "\n" for line in lines)
    if re.search(f'(^|{re.escape(sep)})"?(=|[-+@][A-Za-z]+[(|])', text, re.MULTILINE):
        warnings.warn(
            "a cell starts like a formula, which a spreadsheet would run: -o FILE.xlsx keeps it as text",
            MipdiscWarning,
            stacklevel=2,
        )
    return text


def save_with(sheet: Sheet, added: Mapping[str, Sequence[Any]], path: Path) -> None:
    """Write the sheet with more columns, in the format and the compression that the path's name says."""
    with replacing(path) as scratch:
        if is_workbook(path):
            content = _workbook(_rows_with(sheet, added))
        elif is_parquet(path):
            content = _parquet(sheet, added)
        else:
            content = csv_with(sheet, added, "\t" if format_of(path) == ".tsv" else None).encode()
        write_content(scratch, content, path)


def _without_formulas(rows: CellRows, untouched: int) -> CellRows:
    """Put an apostrophe before each text that a spreadsheet would run, which marks it as text.

    The first `untouched` columns came from a CSV file, and are passed on as they were.
    """
    texts = {cell for row in rows for cell in row[untouched:] if isinstance(cell, str)}
    marked = {text: f"'{text}" for text in texts if _FORMULA.match(text) and not is_numeral(text)}
    if not marked:
        return rows
    warnings.warn(
        f"text such as {min(marked)!r} starts like a formula, so it is written after an apostrophe: "
        "-o FILE.xlsx keeps it as it is",
        MipdiscWarning,
        stacklevel=3,
    )
    return [
        (
            *row[:untouched],
            *(marked.get(cell, cell) if isinstance(cell, str) else cell for cell in row[untouched:]),
        )
        for row in rows
    ]


def _parquet(sheet: Sheet, added: Mapping[str, Sequence[Any]]) -> bytes:
    """A Parquet file's columns keep their types. Those of another file stay the text that they were."""
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    if sheet.cells.columns.has_duplicates:
        raise InputError(
            f"two columns of {sheet.path} have one name, which Parquet does not allow: write CSV"
        )
    table = sheet.cells.map(str) if sheet.typed is None else sheet.typed.set_axis(sheet.header, axis=1)
    columns = {}
    for name, values in added.items():
        is_mixed = len({type(value) for value in values if value != ""}) > 1
        cells = [None if value == "" else str(value) if is_mixed else value for value in values]
        columns[name] = pd.Series(pd.array(cells), table.index)
    whole = arrow.Table.from_pandas(pd.concat([table, pd.DataFrame(columns)], axis=1), preserve_index=False)
    # pandas cannot read back its own notes on Arrow's nested types, so the notes are left off.
    parquet.write_table(whole.replace_schema_metadata(), content := io.BytesIO())
    return content.getvalue()


def _rows_with(sheet: Sheet, added: Mapping[str, Sequence[Any]]) -> CellRows:
    rows = zip(sheet.cells.to_numpy(), *added.values(), strict=True)
    return [(*sheet.header, *added), *((*row, *values) for row, *values in rows)]


def _with_decimal_commas(values: Sequence[Any]) -> list[Any]:
    return [repr(value).replace(".", ",") if isinstance(value, float) else value for value in values]


def _for_workbook(value: Any) -> Any:
    """What a workbook has no type for, such as a list or a time with its zone, is written as text."""
    if isinstance(value, str):
        return value or None
    has_type = isinstance(value, Number | date | time | timedelta) and getattr(value, "tzinfo", None) is None
    return value if has_type else str(value)


def _workbook(rows: CellRows) -> bytes:
    openpyxl = import_extra("openpyxl", "excel")
    if len(rows) > 2**20:
        raise InputError(f"{len(rows):,} rows are more than a workbook holds: write CSV")
    book = openpyxl.Workbook()
    for number, row in enumerate(rows, 1):
        for position, value in enumerate(row, 1):
            try:
                cell = book.active.cell(number, position, _for_workbook(value))
            except openpyxl.utils.exceptions.IllegalCharacterError as error:
                raise InputError(f"a workbook cannot hold the control character in {value!r}") from error
            if isinstance(value, str) and value:
                if len(value) > MAX_CELL_TEXT:
                    raise InputError(f"a text in row {number} is too long for a workbook's cell: write CSV")
                cell.data_type = "s"  # or =1+1 would be a formula, and #N/A an error
    book.save(content := io.BytesIO())
    return content.getvalue()
