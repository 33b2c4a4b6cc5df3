"""Run a solver's process: follow its output, keep the deadline, and pass on Ctrl-C."""

import math
import signal
import subprocess
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.solvers.adapter import (
    CAN_INTERRUPT,
    IMPROVED,
    SOLUTION,
    Adapter,
    Answer,
    SolveRequest,
    SolverStatus,
    Termination,
)
from mipdisc.solvers.workers import PREFIX
from mipdisc.solvers.workspace import SolverFolder

POLL = 0.05
LATE = 0.2  # seconds past the deadline at which a solver is asked to stop
LATEST = 1.1  # the same, for one that is about to stop at its own limit
GRACE = 0.8  # seconds from then until it is killed
EARLY = 1.0  # a solver that stops for time this close to the deadline has met our limit


class _Follower:
    """Reads what a running solver has written since the last look."""

    def __init__(self, adapter: Adapter, folder: Path, columns: Sequence[str], tee: bool) -> None:
        self.adapter, self.folder, self.columns, self.tee = adapter, folder, columns, tee
        self.status, self.lines, self.last_line, self.seen = SolverStatus(), deque[str](), "", 0
        self.latest: dict[str, float] | None = None

    def read_output(self) -> None:
        for _ in range(len(self.lines)):
            line = self.lines.popleft()
            if self.tee and not line.startswith(PREFIX):
                with suppress(OSError, UnicodeError):  # a log that cannot be shown does not end the run
                    print(line, flush=True)
            self.last_line = line.strip()
            self.adapter.follow(self.last_line, self.status)

    def new_solutions(self, hurry: Callable[[], bool]) -> Iterator[dict[str, float]]:
        """Every new incumbent in order, so that a run repeats; in a hurry, only the newest."""
        while True:
            if hurry() and (self.folder / IMPROVED.format(self.seen + 2)).exists():
                self.seen += 1
            elif (values := self.solution(IMPROVED.format(self.seen + 1))) is not None:
                self.seen, self.latest = self.seen + 1, values
                yield values
            else:
                return

    def solution(self, name: str) -> dict[str, float] | None:
        """None if the file is missing, half written or has no solution."""
        with suppress(OSError, ValueError, IndexError):
            return self.adapter.parse((self.folder / name).read_text(encoding="utf-8"), self.columns).values
        return None


def supervise(
    adapter: Adapter,
    request: SolveRequest,
    space: SolverFolder,
    columns: Sequence[str],
    deadline: Deadline,
    on_status: Callable[[SolverStatus], None],
    on_solution: Callable[[dict[str, float]], None],
) -> Answer:
    """Raises WriteError if the folder vanishes, since the solver can then save nothing."""
    if answer := adapter.solve_here(request, deadline):
        ending = _termination(adapter, answer.termination, 0, not deadline.expired, deadline)
        return answer._replace(termination=ending)
    follower = _Follower(adapter, space.folder, columns, request.tee)
    status = follower.status

    def look() -> None:
        follower.read_output()
        if status.refusal:
            raise InputError(f"{adapter.name} refuses an option: {status.refusal}")
        space.require_folder()
        on_status(status)
        for values in follower.new_solutions(lambda: deadline.expired):
            on_solution(values)

    limit = math.inf if request.seconds is None else adapter.own_limit(request.seconds)
    overtime = limit - (request.seconds or 0.0) + adapter.wind_down
    began = time.monotonic()
    with space.running(adapter.command(request), follower.lines) as process:
        in_time = wait_for(process, deadline, look, overtime if LATE < overtime <= LATEST else LATE)
    # The deadline stands still while a kernel compiles, and the solver's clock does not.
    in_time = in_time and time.monotonic() - began < limit
    code = process.returncode
    follower.read_output()
    status.termination = termination = _termination(adapter, status.termination, code, in_time, deadline)
    look()
    message = status.message or follower.last_line
    if termination is Termination.FAILED and code:
        cause = (code < 0 and signal.strsignal(-code)) or follower.last_line
        message = f"{adapter.name} failed with exit status {code} in {space.folder}: {cause}"
    values = follower.solution(SOLUTION) if code == 0 else None
    if values is None and termination is Termination.OPTIMAL:
        termination, message = Termination.FAILED, f"{adapter.name} could not write {space.folder / SOLUTION}"
    return Answer(termination, message, values or follower.latest, status.bound, status.nodes)


def _termination(
    adapter: Adapter, said: Termination | None, code: int, in_time: bool, deadline: Deadline
) -> Termination:
    """How the solve ended, from what the solver said, its exit status and the clock."""
    if in_time:
        if code:
            return Termination.FAILED
        if said is Termination.TIME_LIMIT and deadline.remaining < EARLY:
            return Termination.CUT_SHORT
        return said or Termination.UNKNOWN
    if said is Termination.UNKNOWN:
        return said
    is_proof = said in (Termination.OPTIMAL, Termination.GAP) and adapter.proves_when_late and code == 0
    return said if said and is_proof else Termination.CUT_SHORT


def wait_for(
    process: subprocess.Popen[bytes], deadline: Deadline, look: Callable[[], None], overtime: float
) -> bool:
    """Wait until the process ends or is to be killed. True if it ended before the deadline expired."""
    while not deadline.expired:
        if _has_ended(process, min(POLL, deadline.remaining)):
            return not deadline.expired
        look()
    if deadline.interrupted or not _has_ended(process, overtime):
        if CAN_INTERRUPT:  # elsewhere its own limit, or the console's Ctrl-C, stops it during the grace
            process.send_signal(signal.SIGINT)
        _has_ended(process, GRACE)
    return False


def _has_ended(process: subprocess.Popen[bytes], seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None
