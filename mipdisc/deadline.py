"""The time by which a run, or one part of it, must end."""

import math
import threading
from copy import copy

from mipdisc.clock import now
from mipdisc.run_log import RunLog


class Deadline:
    """When a run, or one part of it, must end. Long loops poll `expired`, and write to `log`."""

    def __init__(self, seconds: float | None = None, log: RunLog | None = None) -> None:
        self.log = log or RunLog()
        self.end = math.inf if seconds is None else now() + seconds
        self.ctrl_c = threading.Event()  # shared by all the deadlines that derive from this one

    @property
    def remaining(self) -> float:
        return max(0.0, self.end - now())

    @property
    def interrupted(self) -> bool:
        return self.ctrl_c.is_set()

    @property
    def expired(self) -> bool:
        return self.interrupted or now() >= self.end

    def share(self, fraction: float) -> "Deadline":
        """The deadline after this fraction of the remaining time."""
        return self.within(self.remaining * fraction)

    def within(self, seconds: float) -> "Deadline":
        """The deadline after these seconds, or this one if that is sooner."""
        return self._derived(min(self.end, now() + seconds), self.log)

    def extended(self, seconds: float) -> "Deadline":
        """A deadline these seconds after this one, for short work that must not be left undone."""
        return self._derived(self.end + seconds, self.log)

    def unlogged(self) -> "Deadline":
        """The same deadline for a subproblem, whose rules and bounds are not those of this run."""
        return self._derived(self.end, RunLog(lambda _: self.log.report()))

    def _derived(self, end: float, log: RunLog) -> "Deadline":
        derived = copy(self)
        derived.end, derived.log = end, log
        return derived
