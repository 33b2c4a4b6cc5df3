"""What every run sets up when it starts: a deadline, a log, a Ctrl-C handler and a limit on threads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Real

from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.interrupts import ctrl_c_sets
from mipdisc.progress_line import progress_or_notebook_line
from mipdisc.result import Progress
from mipdisc.run_log import RunLog, receiving_announcements
from mipdisc.thread_pools import pools_held_to


@contextmanager
def timed_run(
    time_limit: float | None, progress: Callable[[Progress], None] | None, jobs: int = 1
) -> Iterator[Deadline]:
    """Start a run, with the thread pools of BLAS and OpenMP held to `jobs` threads."""
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit >= 0):
        raise InputError(f"the time limit must be 0 or more seconds, not {time_limit!r}")
    with progress_or_notebook_line(progress) as listener:
        deadline = Deadline(time_limit, RunLog(listener))
        with receiving_announcements(deadline.log), pools_held_to(jobs), ctrl_c_sets(deadline.ctrl_c):
            yield deadline
