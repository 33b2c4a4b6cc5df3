"""Run a solver's process: follow its output, keep the deadline, and pass on Ctrl-C."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TextIO

from mipdisc.errors import InputError
from mipdisc.solvers.adapter import IMPROVED, SOLUTION, Adapter, Log, Request
from mipdisc.watch import Watch

POLL = 0.05
LATE = 0.2  # seconds past the deadline at which a solver is asked to stop
GRACE = 0.8  # seconds from then until it is killed


class Answer(NamedTuple):
    """`ending` is None if the run was cut short before the solver gave one, whatever it said after that."""

    ending: str | None
    values: dict[str, float] | None
    bound: float | None
    nodes: int | None


class _Follower:
    """Reads what a running solver has written since the last look."""

    def __init__(self, adapter: Adapter, folder: Path, columns: Sequence[str], output: TextIO) -> None:
        self.adapter, self.folder, self.columns, self.output = adapter, folder, columns, output
        self.log, self.pending, self.last_line, self.seen = Log(), "", "", 0
        self.latest: dict[str, float] | None = None

    def read_log(self) -> None:
        *lines, self.pending = (self.pending + self.output.read()).split("\n")
        for line in filter(None, map(str.strip, lines)):
            self.adapter.follow(line, self.log)
            self.last_line = line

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
    request: Request,
    columns: Sequence[str],
    watch: Watch,
    on_log: Callable[[Log], None],
    on_solution: Callable[[dict[str, float]], None],
) -> Answer:
    folder = request.model.parent
    path = folder / "solver.log"
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path)
    }
    with path.open("wb") as sink, path.open(encoding="utf-8", errors="replace") as output:
        follower = _Follower(adapter, folder, columns, output)

        def look() -> None:
            follower.read_log()
            if follower.log.refusal:
                raise InputError(f"{adapter.name} refuses an option: {follower.log.refusal}")
            on_log(follower.log)
            for values in follower.new_solutions(lambda: watch.expired):
                on_solution(values)

        command = adapter.command(request)
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink
        )
        try:
            in_time = _wait(process, watch, look)
        finally:
            process.kill()
            process.wait()
        look()
    log = follower.log
    ending = (
        log.ending or f"{adapter.name} failed with exit status {process.returncode}: {follower.last_line}"
    )
    if process.returncode and log.ending:
        ending = f"{adapter.name} failed with exit status {process.returncode}"
    # When its time runs out in presolve, CBC can call a feasible model infeasible.
    trusted = in_time or ending in ("closed", "gap")
    values = follower.solution(SOLUTION) if process.returncode == 0 else None
    return Answer(ending if trusted else None, values or follower.latest, log.bound, log.nodes)


def _wait(process: subprocess.Popen[bytes], watch: Watch, look: Callable[[], None]) -> bool:
    """Wait until the process ends or is to be killed. True if it ended before the watch expired."""
    while not watch.expired:
        if _has_ended(process, min(POLL, watch.remaining)):
            return not watch.expired
        look()
    if watch.interrupted or not _has_ended(process, LATE):
        process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        _has_ended(process, GRACE)
    return False


def _has_ended(process: subprocess.Popen[bytes], seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None
