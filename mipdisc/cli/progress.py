"""Progress on standard error: one live line on a terminal, and else a plain line every few seconds."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from mipdisc.cli.output import say
from mipdisc.display import amount, counted

if TYPE_CHECKING:
    from mipdisc.result import Progress

PLAIN_PERIOD = 5.0


@contextmanager
def status_line(quiet: bool) -> Iterator[Callable[[str], None]]:
    """Yield a function that shows the latest state, at a pace that suits standard error."""
    if quiet or not sys.stderr.isatty():
        yield _plain_lines(math.inf if quiet else PLAIN_PERIOD)
        return
    from rich.console import Console
    from rich.text import Text

    # While it is live, Rich puts whatever else is printed above the line.
    with Console(stderr=True).status("", spinner="line", refresh_per_second=5) as status:
        yield lambda line: status.renderable.update(text=Text(line))


class RunProgress:
    """A `progress=` callback for `fit`. It remembers the counts that a report leaves out."""

    def __init__(self, show: Callable[[str], None], quiet: bool) -> None:
        self.show, self.quiet = show, quiet
        self.phase = ""
        self.nodes: int | None = None
        self.shares: list[tuple[float, float]] = []  # the first and the latest (time, share done)

    def __call__(self, progress: "Progress") -> None:
        if progress.message and not self.quiet:
            say(progress.message)
        if progress.phase != self.phase:
            self.phase, self.nodes, self.shares = progress.phase, None, []
        if progress.nodes is not None:
            self.nodes = progress.nodes
        if progress.done is not None:
            # A resumed search starts partly done, and a search that restarts falls back.
            rising = self.shares and progress.done >= self.shares[0][1]
            self.shares = [*(self.shares[:1] if rising else ()), (progress.time, progress.done)]
        best = "none yet" if progress.incumbent is None else amount(progress.incumbent)
        parts = [f"errors {best}", f"bound {amount(progress.bound)}"]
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


def fold_progress(show: Callable[[str], None]) -> Callable[[int, int], None]:
    """A `progress=` callback for `evaluate`."""
    began = time.monotonic()

    def listen(done: int, total: int) -> None:
        spent = time.monotonic() - began
        left = f", about {duration(spent * (total - done) / done)} left" if 0 < done < total else ""
        show(f"[{'#' * (30 * done // total):-<30}] {done} of {total} folds, {duration(spent)}{left}")

    return listen


def duration(seconds: float) -> str:
    for unit, size in (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.1f} s"


def _plain_lines(period: float) -> Callable[[str], None]:
    due, last = time.monotonic() + period, ""

    def sometimes(line: str) -> None:
        nonlocal due, last
        if time.monotonic() >= due and line != last:  # a run's clock stands still during compilation
            due, last = time.monotonic() + period, line
            say(line)

    return sometimes
