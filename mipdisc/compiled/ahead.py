"""Compile the kernels of a run's later steps on spare cores, while the run compiles those of its first step.

Numba compiles only one kernel at a time in a process, so the later kernels are compiled by child processes.
Each child makes one of the sample runs of `mipdisc.precompile`, which stores the kernels that it calls. When
the run needs such a kernel, it waits for the child's lock on that kernel and then loads the result.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar

# The sample runs that have not been started, and the clean-up that ends the children with the run.
_waiting: ContextVar[tuple[list[str], ExitStack] | None] = ContextVar("waiting", default=None)


@contextmanager
def compiling_ahead(sample_runs: Sequence[str]) -> Iterator[None]:
    """If the block has to compile a kernel, also start these sample runs, the first ones first."""
    with ExitStack() as cleanup:
        cleanup.callback(_waiting.reset, _waiting.set((list(sample_runs), cleanup)))
        yield


def start_children() -> None:
    """Called before a kernel is compiled. If a child fails, the run compiles that kernel itself."""
    if not (waiting := _waiting.get()) or not waiting[0]:
        return
    from joblib import cpu_count

    names, cleanup = waiting
    for name in names[: cpu_count() - 1]:
        with suppress(OSError):
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", "mipdisc.precompile", name],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # this copy of the package
            )
            cleanup.callback(child.wait)
            cleanup.callback(child.kill)
    names.clear()
