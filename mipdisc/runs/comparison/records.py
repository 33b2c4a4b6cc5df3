"""The table of runs: its columns, and its CSV file.

A file of format 1 has the columns `FIRST_COLUMNS`. A file of format 2 has `COLUMNS`, and then the column
`format`, which holds the number 2.
"""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from mipdisc.errors import InputError
from mipdisc.files import replacing

Row: TypeAlias = dict[str, Any]

KEY = ("table", "formulation", "solver", "warm_mode", "seed")
PHASES = ("heuristic", "cuts", "build", "hand_over", "solve", "search", "polish", "other")
FAILED = "failed"  # the status of a run that raised
FORMAT = 2
FIRST_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("table", "formulation", "solver", "warm_mode"), str),
    "seed": int,
    "status": str,
    "closed": bool,
    **dict.fromkeys(("errors", "lower_bound", "model_objective", "model_bound", "root_bound"), float),
    **dict.fromkeys(("nodes", "seconds", *(f"seconds_{phase}" for phase in PHASES)), float),
    **dict.fromkeys(("variables", "integers", "constraints", "time_limit"), float),
    **dict.fromkeys(("warm_mode_used", "stop_reason", "warnings", "fingerprint"), str),
}
COLUMNS: dict[str, type] = {
    **FIRST_COLUMNS,
    **dict.fromkeys(("objective", "objective_bound", "gap", "model_gap", "root_gap", "best_known"), float),
    **dict.fromkeys(("primal_integral", "seconds_to_best", "cpu_seconds"), float),
    **dict.fromkeys(("solver_version", "incumbents"), str),
}
# A spreadsheet would run a cell that begins with one of these, so it is written after an apostrophe.
ESCAPED = ("=", "+", "-", "@", "\t", "\r", "'")


def key_of(row: Row) -> tuple[Any, ...]:
    return tuple(row[name] for name in KEY)


def frame_of(rows: Iterable[Row]) -> pd.DataFrame:
    """Missing numbers are NaN, and missing text is empty."""
    cells = [
        [row.get(name) or "" if kind is str else row.get(name) for name, kind in COLUMNS.items()]
        for row in rows
    ]
    return pd.DataFrame(cells, columns=list(COLUMNS)).astype(COLUMNS)


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*COLUMNS, "format"])
        writer.writerows([*(_cell(row.get(name)) for name in COLUMNS), FORMAT] for row in rows)


def read_rows(path: Path) -> list[Row]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            heading, *lines = [line for line in csv.reader(file) if line] or [list(FIRST_COLUMNS)]
        cells = [dict(zip(heading, line, strict=True)) for line in lines]
        if heading[: len(KEY)] == list(KEY) and any(int(row.get("format", 1)) > FORMAT for row in cells):
            raise InputError(f"{path} was written by a newer version of mipdisc: upgrade to go on with it")
        if heading not in (list(FIRST_COLUMNS), [*COLUMNS, "format"]):
            raise ValueError("it has other columns")
        return [{name: _value(row.get(name, ""), kind) for name, kind in COLUMNS.items()} for row in cells]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path} is not a file that compare wrote ({error}): choose another name") from error


def _cell(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(ESCAPED):
        return f"'{value}"
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _value(text: str, kind: type) -> Any:
    if kind is str:
        return text.removeprefix("'")
    if kind is bool:
        return text.lower() == "true"
    return kind(text) if text else None
