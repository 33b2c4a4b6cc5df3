"""The clock that time limits and reported times are read from.

The clock stands still while a kernel is compiled or a large library is imported. That work happens only in
the first run of a process, and the first run should get as much time to search as every later one.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class _Clock:
    """It takes no lock, because a signal handler may read it while the interrupted code is pausing it."""

    def __init__(self) -> None:
        self.pauses: list[None] = []  # one entry for each open pause: append and pop are atomic, += 1 is not
        self.paused_at = 0.0
        self.seconds_paused = 0.0

    def now(self) -> float:
        """Seconds from an arbitrary origin."""
        return (self.paused_at if self.pauses else time.monotonic()) - self.seconds_paused

    def pause(self) -> None:
        """Stop the clock. Pauses may overlap, and the clock goes on when the last one has ended."""
        if not self.pauses:
            self.paused_at = time.monotonic()
        self.pauses.append(None)

    def resume(self) -> None:
        if len(self.pauses) == 1:
            self.seconds_paused += time.monotonic() - self.paused_at
        del self.pauses[-1:]


_clock = _Clock()
now, pause, resume = _clock.now, _clock.pause, _clock.resume


@contextmanager
def not_counted() -> Iterator[None]:
    """Keep the block's time out of every time limit and every reported time."""
    pause()
    try:
        yield
    finally:
        resume()
