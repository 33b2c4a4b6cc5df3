"""Perform the runs of a comparison: one after another here, or side by side in other processes."""

import threading
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor, Future, as_completed
from contextlib import contextmanager, suppress
from typing import Any

from mipdisc import __version__
from mipdisc.clock import processor_seconds
from mipdisc.errors import InputError
from mipdisc.interrupts import CTRL_C_TAKEN
from mipdisc.result import Result
from mipdisc.runs.comparison.cases import NO_MODEL, Case
from mipdisc.runs.comparison.constrained import fit_constrained
from mipdisc.runs.comparison.measures import incumbents_text
from mipdisc.runs.comparison.records import FAILED, KEY, PHASES, Row
from mipdisc.runs.comparison.relaxation import root_bound
from mipdisc.runs.fitting import fit
from mipdisc.runs.outcome import RAISES_WARNINGS

# "heuristic" is the status of a solved model whose objective is not the errors.
CLOSED = ("optimal", "optimal_for_model", "infeasible", "heuristic")

_under_way: list[threading.Event] = []  # for each run in this process, whether another has overlapped it


def rows_in_turn(cases: Sequence[Case]) -> Generator[Row, None, None]:
    """Each case's row, until a run is interrupted. That run has no row, so that it is run again."""
    roots: dict[tuple[str, str], float | None] = {}
    CTRL_C_TAKEN.clear()
    for case in cases:
        if case.model_key not in roots:
            roots[case.model_key] = _root_of(case)
        row = _row_of(case)
        if CTRL_C_TAKEN.is_set() or row["status"] == "interrupted":
            return
        yield row | {"root_bound": roots[case.model_key]}


def rows_side_by_side(cases: Sequence[Case], workers: int, client: Any) -> Generator[Row, None, None]:
    """The rows in the order in which their runs end, on a Dask client or else in local processes."""
    roots: dict[tuple[str, str], Future[float | None]] = {}
    runs: dict[Future[Row], Case] = {}
    with _executor(workers, client) as executor:
        for case in cases:
            if case.model_key not in roots:
                roots[case.model_key] = executor.submit(_root_of, case)
            runs[executor.submit(_row_of, case)] = case
        for future in as_completed(runs):
            case, root = runs[future], roots[runs[future].model_key]
            error = future.exception()  # a worker died, or the case could not be sent to it
            row = _heading(case) | _failure(error) if error else future.result()
            if isinstance(error, KeyboardInterrupt) or row["status"] == "interrupted":
                raise KeyboardInterrupt  # the Ctrl-C reached a worker before it reached this process
            yield row | {"root_bound": None if root.exception() else root.result()}


@contextmanager
def _executor(workers: int, client: Any) -> Iterator[Executor]:
    """Both kinds send a function of the user's own by value, so it may come from a notebook."""
    if client is not None:
        executor = client.get_executor(pure=False)
        try:
            yield executor
        finally:
            executor.shutdown(wait=False)  # which cancels the runs that have not begun
        return
    from joblib.externals.loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(workers)
    try:
        yield executor
    except BaseException:
        executor.shutdown(kill_workers=True)
        raise
    executor.shutdown()


def _root_of(case: Case) -> float | None:
    if case.variant.label == NO_MODEL or case.variant.name is None:
        return None
    with suppress(Exception):  # if the builder fails, the run's own row will say why
        return root_bound(case.problem, case.variant, case.limits["time_limit"])
    return None


def _row_of(case: Case) -> Row:
    row, silenced = _heading(case), RAISES_WARNINGS.set(False)  # the warnings go into the row
    try:
        row["solver_version"] = (
            __version__ if case.solver.name == "builtin" else case.solver.adapter.version()
        )
        with _processor_time(row):
            result = fit_constrained(case) if case.variant.constrain else fit(case.problem, **case.arguments)
    except Exception as error:  # the builder, or the solver, may be the user's own
        return row | _failure(error)
    finally:
        RAISES_WARNINGS.reset(silenced)
    return row | _figures(result)


@contextmanager
def _processor_time(row: Row) -> Iterator[None]:
    """Record the block's processor time, unless it was mixed with that of a run in another thread."""
    overlapped = threading.Event()
    _under_way.append(overlapped)
    if len(_under_way) > 1:
        for each in list(_under_way):
            each.set()
    began = processor_seconds()
    try:
        yield
        row["cpu_seconds"] = None if overlapped.is_set() else round(processor_seconds() - began, 6)
    finally:
        _under_way.remove(overlapped)


def _heading(case: Case) -> Row:
    row: Row = dict(zip(KEY, case.key, strict=True))
    return row | {"time_limit": case.limits["time_limit"], "fingerprint": case.fingerprint()}


def _failure(error: BaseException) -> Row:
    reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return {"status": FAILED, "closed": False, "stop_reason": " ".join(reason.split())}


def _figures(result: Result) -> Row:
    copied = [
        "status",
        "errors",
        "lower_bound",
        "objective",
        "objective_bound",
        "model_objective",
        "model_bound",
    ]
    copied += ["nodes", "stop_reason"]
    phases = {name.replace("-", "_"): seconds for name, seconds in result.phases.items()}
    seconds = {phase: phases.get(phase, 0.0) for phase in PHASES if phase != "other"}
    seconds["other"] = max(0.0, result.seconds - sum(seconds.values()))
    return {
        **{name: getattr(result, name) for name in copied},
        **(result.model_size._asdict() if result.model_size else {}),
        **{f"seconds_{phase}": round(spent, 6) for phase, spent in seconds.items()},
        "seconds": round(result.seconds, 6),
        "closed": result.status in CLOSED,
        "warm_mode_used": result.warm_mode,
        "warnings": " ".join(result.warnings),
        "incumbents": incumbents_text(result),
    }
