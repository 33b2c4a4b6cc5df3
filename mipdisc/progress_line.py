"""A run's progress as one line of text. It is shown in a terminal, or under a notebook's cell."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from mipdisc.display import amount, counted, printable

if TYPE_CHECKING:
    from mipdisc.result import Progress

QUIET_SECONDS = 2.0  # in a notebook, a run that ends sooner shows nothing
PERIOD = 0.5  # the seconds between two updates there

Listener = Callable[["Progress"], None]


class ProgressLine:
    """A `progress=` callback that passes the state to `show`, and any message to `tell`.

    It remembers the counts that a report leaves out.
    """

    def __init__(self, show: Callable[[str], None], tell: Callable[[str], None]) -> None:
        self.show, self.tell = show, tell
        self.phase = ""
        self.nodes: int | None = None
        self.shares: list[tuple[float, float]] = []  # the first and the latest (time, share done)

    def __call__(self, progress: "Progress") -> None:
        if progress.message:
            self.tell(progress.message)
        if progress.phase != self.phase:
            self.phase, self.nodes, self.shares = progress.phase, None, []
        if progress.nodes is not None:
            self.nodes = progress.nodes
        if progress.done is not None:
            # A resumed search starts partly done, and a search that restarts falls back.
            rising = self.shares and progress.done >= self.shares[0][1]
            self.shares = [*(self.shares[:1] if rising else ()), (progress.time, progress.done)]
        best = "none yet" if progress.incumbent is None else amount(progress.incumbent)
        parts = [f"{progress.measure} {best}", f"bound {amount(progress.bound)}"]
        if self.shares and progress.incumbent is None and not progress.bound:
            parts = []  # an analysis of many questions has no one figure for either
        if self.nodes:
            parts.append(counted(self.nodes, "node"))
        heading = f"{duration(progress.time)} {self.phase}".rstrip()
        self.show(f"{heading}: {', '.join(parts + self._outlook())}")

    def _outlook(self) -> list[str]:
        if not self.shares:
            return []
        (began, first), (now, done) = self.shares[0], self.shares[-1]
        parts = [f"{100 * done:.3g}% done"]
        if done > first:
            parts.append(f"about {duration((now - began) * (1 - done) / (done - first))} left")
        return parts


def duration(seconds: float) -> str:
    for unit, size in (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.1f} s"


@contextmanager
def progress_or_notebook_line(progress: Listener | None) -> Iterator[Listener | None]:
    """Yield the user's callback or, in a notebook's main thread, one that shows a line until the run ends."""
    ipython = sys.modules.get("IPython")
    in_notebook = ipython and hasattr(ipython.get_ipython(), "kernel")
    if progress or not in_notebook or threading.current_thread() is not threading.main_thread():
        yield progress
        return
    output = _CellOutput()
    try:
        yield ProgressLine(output.show, output.tell)
    finally:
        output.clear()


class _CellOutput:
    """One output under the cell, which each update replaces."""

    def __init__(self) -> None:
        self.due = time.monotonic() + QUIET_SECONDS
        self.message = ""
        self.handle: Any = None

    def tell(self, message: str) -> None:
        """The next update comes at once, since a long silence may follow, as during a compilation."""
        self.message, self.due = printable(message), 0.0

    def show(self, line: str) -> None:
        if time.monotonic() < self.due:
            return
        from IPython.display import DisplayHandle

        self.due, bundle = time.monotonic() + PERIOD, {"text/plain": f"{self.message}\n{line}".strip()}
        if self.handle is None:
            self.handle = DisplayHandle()
            self.handle.display(bundle, raw=True)
        else:
            self.handle.update(bundle, raw=True)

    def clear(self) -> None:
        if self.handle:
            self.handle.update({"text/plain": ""}, raw=True)
