"""Ctrl-C during a run: the first ends the run in order and keeps its rule, and a second raises."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# A run can receive a Ctrl-C and still end as optimal, so a loop over runs cannot learn of the Ctrl-C from
# the result. Such a loop clears this event before it starts, and looks at it after each run.
CTRL_C_TAKEN = threading.Event()


@contextmanager
def ctrl_c_sets(pressed: threading.Event) -> Iterator[None]:
    """Make Ctrl-C set the event while the block runs, or raise KeyboardInterrupt if it is set already.

    Python handles signals in the main thread only, so this does nothing in other threads. A handler that a
    host program installed from C stays in charge, because Python could not put it back afterwards.
    """

    def handle(*_: object) -> None:
        if pressed.is_set():
            raise KeyboardInterrupt
        pressed.set()
        CTRL_C_TAKEN.set()

    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    previous = signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
