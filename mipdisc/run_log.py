"""The log of what a run has found so far, which also feeds the user's `progress` callback."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from mipdisc.clock import now
from mipdisc.result import Moment, Progress


@dataclass
class RunLog:
    """The history, phases and warnings of a run. Every part of the run writes to the same log."""

    listener: Callable[[Progress], None] | None = None
    began: float = field(default_factory=now)
    current_phase: str = ""
    measure: str = "errors"  # or "objective", for a problem that has prices
    incumbent: float | None = None
    bound: float = 0.0
    history: list[Moment] = field(default_factory=list)
    phases: dict[str, float] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def elapsed(self) -> float:
        return now() - self.began

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """Add the block's time to the phase `name`, less the time of any phase inside it."""
        outer, counted, began = self.current_phase, sum(self.phases.values()), now()
        self.current_phase = name
        self.report()
        try:
            yield
        finally:
            nested = sum(self.phases.values()) - counted
            self.phases[name] = self.phases.get(name, 0.0) + now() - began - nested
            self.current_phase = outer

    def report(
        self,
        *,
        incumbent: float | None = None,
        bound: float | None = None,
        nodes: int | None = None,
        done: float | None = None,
        message: str | None = None,
    ) -> None:
        """Record `Problem.objective` of a real rule, or a true lower bound on it.

        Values that improve on nothing are ignored. `done` is the estimated share of a search that is over.
        """
        with self.lock:
            before = (self.incumbent, self.bound)
            if incumbent is not None and (self.incumbent is None or incumbent < self.incumbent):
                self.incumbent = float(incumbent)
            if bound is not None:
                self.bound = max(self.bound, float(bound))
            moment = Moment(self.elapsed, self.incumbent, self.bound)
            if (self.incumbent, self.bound) != before:
                self.history.append(moment)
            if self.listener:
                self.listener(Progress(*moment, self.current_phase, nodes, done, message, self.measure))

    def warn(self, text: str) -> None:
        """Keep a warning for the result."""
        if text not in self.warnings:
            self.warnings.append(text)

    def alert(self, text: str) -> None:
        """A warning that cannot wait for the result: it is also a progress message, once."""
        if text not in self.warnings:
            self.warn(text)
            self.report(message=text)


_under_way: dict[int, RunLog] = {}


@contextmanager
def receiving_announcements(log: RunLog) -> Iterator[None]:
    """Pass announcements to this log while the block runs."""
    _under_way[id(log)] = log
    try:
        yield
    finally:
        del _under_way[id(log)]


def announce(text: str) -> None:
    """Tell every run that is under way about a delay that affects the whole process, such as a compilation.

    A run without a `progress` callback is told through the logger "mipdisc".
    """
    logs = list(_under_way.values())
    for log in logs:
        log.report(message=text)
    if logs and not any(log.listener for log in logs):
        logging.getLogger("mipdisc").warning(text)
