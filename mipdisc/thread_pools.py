"""Hold the thread pools of BLAS and OpenMP to a run's `jobs`.

Left alone, they take every core, and on a busy machine a small solve then waits long for its threads.
"""

import functools
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import ThreadpoolController

_in_charge = threading.Lock()


@contextmanager
def pools_held_to(jobs: int) -> Iterator[None]:
    """Shrink the pools that are larger than `jobs`, and restore them afterwards.

    Of runs that overlap, only the first does so. A later one would restore the first run's limit in place of
    the host program's own setting.
    """
    with ExitStack() as cleanup:
        if _in_charge.acquire(blocking=False):
            cleanup.callback(_in_charge.release)
            pools = _pools(len(sys.modules))
            larger = [pool["filepath"] for pool in pools.info() if (pool["num_threads"] or 1) > jobs]
            cleanup.enter_context(pools.select(filepath=larger).limit(limits=jobs))
        yield


@functools.lru_cache(maxsize=1)
def _pools(modules: int) -> ThreadpoolController:
    """Finding the pools takes longer than a small fit, so it is repeated only after an import."""
    return ThreadpoolController()
