"""ConTree (Brita, van der Linden and Demirovic, 2025), the exact solver for trees of one-column splits.

ConTree works in single precision, and treats values less than 1e-7 apart as equal. So it gets the ranks of
the values, which it holds exactly. It runs in a process of its own, because it does not heed Ctrl-C, looks at
its clock only between cuts, and keeps one cache for all threads.
"""

import importlib.metadata
import json
import sys
import time
from collections import deque
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Ints
from mipdisc.deadline import Deadline
from mipdisc.files import naming
from mipdisc.solvers.supervisor import wait_for
from mipdisc.solvers.workers import PREFIX
from mipdisc.solvers.workspace import workspace

TESTED = ("1.0.8",)  # the versions whose optima we have compared with brute force
MOST_ROWS = 2**22  # so that single precision holds every count of rows, and the midpoint of any two ranks
WIND_DOWN = 0.3  # seconds past the deadline in which it may still hand over its best tree


class ContreeAnswer(NamedTuple):
    """`tree` is nested as `workers/contree.py` says. `failure` is the cause, if the process failed."""

    tree: list[Any] | None = None
    is_proved: bool = False
    failure: str | None = None


def installed_version() -> str | None:
    try:
        return importlib.metadata.version("pycontree")
    except importlib.metadata.PackageNotFoundError:
        return None


def best_tree(ranks: NDArray[np.int32], classes: Ints, depth: int, deadline: Deadline) -> ContreeAnswer:
    """The tree with the fewest wrong rows. `ranks` has a row for each of the table's, and no weights."""
    lines: deque[str] = deque()
    with workspace() as space:
        with naming(space.folder):
            np.save(space.folder / "ranks.npy", ranks)
            np.save(space.folder / "classes.npy", classes)
        end = time.time() + deadline.remaining
        command = [sys.executable, "-m", "mipdisc.solvers.workers.contree", str(depth), str(end)]
        with space.running(command, lines) as process:
            in_time = wait_for(process, deadline, deadline.log.report, WIND_DOWN)
    for line in lines:
        if line.startswith(PREFIX):
            return ContreeAnswer(**json.loads(line.removeprefix(PREFIX)))
    cause = lines[-1] if lines else f"exit status {process.returncode}"
    return ContreeAnswer(failure=cause if in_time else None)
