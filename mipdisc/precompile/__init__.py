"""Compile every kernel before any run needs it, for `mipdisc compile` and for the wheel.

Numba compiles a kernel for the types of the arguments that it is called with. The surest way to learn those
types is to make the calls, so `sample_runs.py` lists small runs that together reach every kernel. This file
shares those runs among processes, because one process can compile only one kernel at a time.
"""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

from mipdisc.precompile.sample_runs import SAMPLE_RUNS, KernelUse, perform
from mipdisc.processors import PORTABLE_ENVIRONMENT


def compile_all(
    *, portable: bool = False, jobs: int | None = None, progress: Callable[[int, int], None] | None = None
) -> set[KernelUse]:
    """Compile the kernels that are not stored yet, and return all of them.

    Args:
        portable: Compile for the wheel's level of processor, and not for this very processor.
        jobs: The number of processes. By default there is one for each core.
        progress: Called with the number of sample runs that are done, and the number of all of them.
    """
    from joblib import cpu_count  # unlike os.cpu_count, it heeds a container's limit

    uses: set[KernelUse] = set()
    pool = ProcessPoolExecutor(
        min(jobs or cpu_count(), len(SAMPLE_RUNS)),
        multiprocessing.get_context("spawn"),
        _set_environment,
        (PORTABLE_ENVIRONMENT if portable else {},),
    )
    try:
        runs = [pool.submit(perform, name) for name in SAMPLE_RUNS]
        if progress:
            progress(0, len(runs))
        for done, run in enumerate(as_completed(runs), 1):
            uses |= run.result()
            if progress:
                progress(done, len(runs))
    finally:
        pool.shutdown(cancel_futures=True)
    return uses


def files_of(uses: set[KernelUse]) -> list[Path]:
    """The files that hold these kernels. It is an error if one could not be stored."""
    files = {use.file for use in uses if use.file}
    if lost := {use.kernel for use in uses if use.file is None}:
        raise OSError(f"{min(lost)} could not be stored: set NUMBA_CACHE_DIR to a writable folder with room")
    return sorted(files)


def _set_environment(variables: dict[str, str]) -> None:
    os.environ.update(variables)
