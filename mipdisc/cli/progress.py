"""Progress on standard error: one live line on a terminal, and else a plain line every few seconds."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mipdisc.cli.output import say
from mipdisc.progress_line import ProgressLine, duration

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


class RunProgress(ProgressLine):
    """A `progress=` callback for `fit`, whose messages go to standard error."""

    def __init__(self, show: Callable[[str], None], quiet: bool) -> None:
        super().__init__(show, (lambda message: None) if quiet else say)


def progress_bar(
    show: Callable[[str], None], unit: str, *, forecast: bool = True
) -> Callable[[int, int], None]:
    """A `progress=` callback that takes how many of the units, such as folds, are done and their total."""
    began = time.monotonic()

    def listen(done: int, total: int) -> None:
        spent = time.monotonic() - began
        is_known = forecast and 0 < done < total
        left = f", about {duration(spent * (total - done) / done)} left" if is_known else ""
        show(f"[{'#' * (30 * done // total):-<30}] {done} of {total} {unit}, {duration(spent)}{left}")

    return listen


def _plain_lines(period: float) -> Callable[[str], None]:
    due, last = time.monotonic() + period, ""

    def sometimes(line: str) -> None:
        nonlocal due, last
        if time.monotonic() >= due and line != last:  # a run's clock stands still during compilation
            due, last = time.monotonic() + period, line
            say(line)

    return sometimes
