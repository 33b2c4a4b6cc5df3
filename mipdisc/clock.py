"""The clock that time limits and reported times are read from.

The clock stands still while a kernel is compiled or a large library is imported. That work happens only in
the first run of a process, and the first run should get as much time to search as every later one.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any


class _Clock:
    """It takes no lock, because a signal handler may read it while the interrupted code is pausing it."""

    def __init__(self) -> None:
        self.pauses: list[None] = []  # one entry for each open pause: append and pop are atomic, += 1 is not
        self.paused_at = 0.0
        self.seconds_paused = 0.0
        self.work_paused_at = 0.0
        self.work_paused = 0.0  # processor seconds

    def now(self) -> float:
        """Seconds from an arbitrary origin."""
        return (self.paused_at if self.pauses else time.monotonic()) - self.seconds_paused

    def processor_seconds(self) -> float:
        """The processor time of this process, and of the solvers that it has run to their end."""
        times = os.times()
        return time.process_time() - self.work_paused + times.children_user + times.children_system

    def pause(self) -> None:
        """Stop the clock. Pauses may overlap, and the clock goes on when the last one has ended."""
        if not self.pauses:
            self.paused_at, self.work_paused_at = time.monotonic(), time.process_time()
        self.pauses.append(None)

    def resume(self) -> None:
        if len(self.pauses) == 1:
            self.seconds_paused += time.monotonic() - self.paused_at
            self.work_paused += time.process_time() - self.work_paused_at
        del self.pauses[-1:]


_clock = _Clock()
now, pause, resume = _clock.now, _clock.pause, _clock.resume
processor_seconds = _clock.processor_seconds


@contextmanager
def not_counted() -> Iterator[None]:
    """Keep the block's time out of every time limit and every reported time."""
    pause()
    try:
        yield
    finally:
        resume()


def imported(module: str) -> Any:
    """A large library that few runs need, imported now that it is needed and outside the time limit."""
    if module in sys.modules:
        return import_module(module)  # it waits if another thread is still importing the module
    with not_counted():
        return import_module(module)
