"""`compare`: run every table, formulation, solver and warm mode, and keep each run as it ends."""

import math
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from numbers import Real
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from mipdisc.display import amount, printable
from mipdisc.errors import InputError, MipdiscWarning, require_whole
from mipdisc.files import PathLike, is_stream, locked, require_writable
from mipdisc.runs.comparison.cases import Case, cases_of, listed, problems_of, solvers_of, variants_of
from mipdisc.runs.comparison.measures import add_measures
from mipdisc.runs.comparison.records import FAILED, Row, frame_of, key_of, read_rows, write_rows
from mipdisc.runs.comparison.running import rows_in_turn, rows_side_by_side
from mipdisc.runs.question import Settings


def compare(
    tables: Mapping[str, Any],
    formulations: Iterable[str] | Mapping[str, Mapping[str, Any]] = ("strong",),
    solvers: Iterable[Any] | Mapping[str, Any] = ("highs",),
    warm_modes: Iterable[str] = ("auto",),
    *,
    seeds: Iterable[int] = (0,),
    depth: int | None = None,
    model_options: Mapping[str, Any] | None = None,
    solver_options: Mapping[str, Mapping[str, Any]] | None = None,
    constrain: Callable[[Any], object] | None = None,
    time_limit: float | None = 60,
    jobs: int = 1,
    gap: float = 0.0,
    workers: int = 1,
    client: Any = None,
    output: PathLike | None = None,
    progress: bool | Callable[[int, int, Row], None] = True,
) -> pd.DataFrame:
    """Run `fit` on every combination, and return a table with one row a run.

    A run that raises is a row with the status "failed". Ctrl-C returns the runs that have ended, with a
    warning, and sets `attrs["interrupted"]` of the table. An unknown name or option, or a missing solver, is
    refused before the first run. The builtin solver has no model, so it runs once, as the formulation "none".

    Each row has a fingerprint of its run's rows, options and limits, and a saved run of the same name with
    another is an error. It does not see a function's code or a solver object's settings.

    Args:
        tables: By name, a `Problem` or a pair (X, y).
        formulations: Their names. Or, by a label of your own, the builder's options, among which
            "formulation" names the builder if the label does not.
        solvers: Names or Pyomo solver objects, in a list or by a label of your own.
        warm_modes: Any of "cold", "start", "cutoff" and "auto".
        seeds: Each combination is run once with each.
        depth: The depth of every formulation that has none among its own options. By default, each
            builder's own.
        model_options: Options for every builder.
        solver_options: By solver, its own options.
        constrain: A function that adds constraints of your own to a model. Every model gets them, and is
            then solved as by `solve`.
        time_limit: Seconds of wall time for each run, its heuristic included.
        jobs: Threads for each run.
        gap: Each run stops once its relative gap is this small.
        workers: How many runs go side by side, each in a process of its own on this computer.
        client: A Dask client, whose workers take the runs in place of this computer.
        output: A CSV file that is written after each run. The runs that it already has are not repeated,
            unless they failed, and it keeps the rows that this call does not ask for.
        progress: True prints a line for each run on standard error. A function is called in its place, with
            the number of runs that are done, the number in all, and the new row.
    """
    seeds, seconds = listed("seeds", seeds), math.inf if time_limit is None else time_limit
    for seed in seeds:
        Settings(seed=seed, jobs=jobs, gap=gap)
    if not (isinstance(seconds, Real) and seconds >= 0):
        raise InputError(f"the time limit must be 0 or more seconds, not {time_limit!r}")
    _require_workers(workers, jobs, client)
    cases = cases_of(
        problems_of(tables),
        variants_of(formulations, depth, model_options or {}, constrain),
        solvers_of(solvers, solver_options or {}),
        listed("warm_modes", warm_modes),
        seeds,
        1 if depth is None else depth,
        {"time_limit": float(seconds), "jobs": jobs, "gap": float(gap)},
    )
    report = progress if callable(progress) else _print_progress if progress else lambda *_: None
    path = None if output is None else Path(output)
    groups: dict[object, list[Case]] = {}
    for case in cases:
        groups.setdefault(case.rivalry, []).append(case)
    rivals = {case.key: group for group in groups.values() for case in group}
    with _saved_rows(path) as rows:
        waiting = [case for case in cases if not _is_done(case, rows.get(case.key), path)]
        done = len(cases) - len(waiting)
        is_spread = waiting and (workers > 1 or client is not None)
        new_rows = rows_side_by_side(waiting, workers, client) if is_spread else rows_in_turn(waiting)
        for group in groups.values():
            _measure(group, rows)
        with suppress(KeyboardInterrupt), closing(new_rows):
            for row in new_rows:
                rows[key_of(row)], done = row, done + 1
                _measure(rivals[key_of(row)], rows)
                _save(path, rows.values())
                report(done, len(cases), row)
    runs = frame_of(rows[case.key] for case in cases if case.key in rows)
    runs.attrs["interrupted"] = done < len(cases)
    if done < len(cases):
        warnings.warn(f"Interrupted after {done} of {len(cases)} runs.", MipdiscWarning, stacklevel=2)
    return runs


def _require_workers(workers: int, jobs: int, client: Any) -> None:
    if client is not None and not hasattr(client, "get_executor"):
        raise InputError(f"client must be a Dask client, not {type(client).__name__}")
    if require_whole("workers", workers, 1) > 1 and client is not None:
        raise InputError("give workers or a client, not both: a Dask cluster has its own workers")
    if workers > 1 and workers * jobs > (cores := joblib.cpu_count()):
        text = f"The runs need {workers * jobs} cores and share {cores}, so their times will be too long."
        warnings.warn(text, MipdiscWarning, stacklevel=3)


def _measure(rivals: list[Case], rows: Mapping[tuple[Any, ...], Row]) -> None:
    add_measures(
        [rows[case.key] for case in rivals if case.key in rows],
        counts_errors=rivals[0].counts_errors,
        has_prices=rivals[0].has_prices,
    )


@contextmanager
def _saved_rows(path: Path | None) -> Iterator[dict[tuple[Any, ...], Row]]:
    """The file's rows by their keys. Two comparisons on one file would drop each other's rows."""
    with ExitStack() as held:
        if path:
            require_writable(path)
            if is_stream(path) or path.suffix.lower() in (".xlsx", ".xls", ".json"):
                raise InputError(f"the runs go to a CSV file, which {path} is not")
            try:
                held.enter_context(locked(path, "compare"))
            except TimeoutError:
                raise InputError(f"another comparison is writing {path}") from None
            except OSError:
                pass  # this file system has no locks
        yield {key_of(row): row for row in read_rows(path)} if path and path.exists() else {}


def _save(path: Path | None, rows: Iterable[Row]) -> None:
    """A file that is open in a spreadsheet, or a full disk, does not lose the runs that are in memory."""
    try:
        if path:
            write_rows(path, rows)
    except OSError as error:
        warnings.warn(f"The latest run is not saved: {error}.", MipdiscWarning, stacklevel=3)


def _is_done(case: Case, row: Row | None, path: Path | None) -> bool:
    if row is None or row["status"] == FAILED:
        return False
    if row["fingerprint"] != case.fingerprint():
        raise InputError(
            f"{path} has a run of {_title(row)} with other rows, options or limits: "
            "repeat those, or choose another file"
        )
    return True


def _title(row: Row) -> str:
    return "{table}, {formulation} on {solver}, {warm_mode}, seed {seed}".format(**row)


def _print_progress(done: int, total: int, row: Row) -> None:
    parts = [row["status"] + (f" ({row['stop_reason']})" if row["stop_reason"] else "")]
    if row.get("errors") is not None:
        parts.append(f"errors {amount(row['errors'])}, bound {amount(row['lower_bound'])}")
    if row.get("objective") not in (None, row.get("errors")) and row.get("objective_bound") is not None:
        parts.append(f"objective {amount(row['objective'])}, bound {amount(row['objective_bound'])}")
    if "seconds" in row:
        parts.append(f"{row['seconds']:.1f} s")
    with suppress(OSError):
        print(printable(f"[{done}/{total}] {_title(row)}: {', '.join(parts)}"), file=sys.stderr, flush=True)
