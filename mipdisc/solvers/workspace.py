"""The temporary folder and the process of one solve, neither of which outlives the caller."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from mipdisc.files import naming
from mipdisc.solvers import guardian


@dataclass(frozen=True)
class SolverFolder:
    folder: Path
    guardian: subprocess.Popen[bytes]

    @contextmanager
    def running(self, command: list[str], lines: deque[str]) -> Iterator[subprocess.Popen[bytes]]:
        """Run a solver in the folder until the block ends. Its output is appended to `lines` as it comes."""
        paths = os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path)
        command, source, sink = _line_buffered(command)
        reader = threading.Thread(target=_read_lines, args=(source, lines), daemon=True)
        reader.start()
        try:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=os.environ | {"PYTHONPATH": paths},
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
            )
        except OSError:
            self.require_folder()
            raise
        finally:
            os.close(sink)
        try:
            self._guard(process.pid)
            yield process
        finally:
            process.kill()
            self._guard(0)
            process.wait()
            reader.join(0.5)  # longer only if the solver has left a child that holds the output open

    def require_folder(self) -> None:
        with naming(self.folder):
            self.folder.stat()

    def _guard(self, pid: int) -> None:
        assert self.guardian.stdin
        with suppress(OSError):
            self.guardian.stdin.write(b"%d\n" % pid)


@contextmanager
def workspace() -> Iterator[SolverFolder]:
    with naming("a temporary folder"):
        folder = tempfile.mkdtemp(prefix="mipdisc-")
    with ExitStack() as cleanup:
        try:
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", guardian.__file__, str(os.getpid()), folder],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # out of reach of a hang-up, and of a signal to the whole group
            )
            cleanup.enter_context(process)
            cleanup.callback(process.kill)
            yield SolverFolder(Path(folder), process)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _line_buffered(command: list[str]) -> tuple[list[str], int, int]:
    """The command, and the two ends of its output.

    A program holds back its output, and loses it when killed, unless it runs under stdbuf or writes to
    a terminal. Our Python workers flush by themselves.
    """
    if command[0] != sys.executable:
        if shutil.which("stdbuf"):
            return ["stdbuf", "-oL", *command], *os.pipe()
        with suppress(AttributeError, OSError):  # Windows has no pseudo-terminal, nor do some containers
            return command, *os.openpty()
    return command, *os.pipe()


def _read_lines(source: int, lines: deque[str]) -> None:
    # A pseudo-terminal ends with an error.
    with suppress(OSError), os.fdopen(source, encoding="utf-8", errors="replace") as output:
        for line in output:
            if line.endswith("\n") and line.strip():  # a killed solver can leave half a line
                lines.append(line.rstrip())
