"""The programs that run HiGHS, SCIP and Pyomo's solvers. They import little, since each solve starts one.

Each runs in a process of its own, so that it can be stopped at the deadline. Read `highs.py` first.
"""

import json
import os
import time
from pathlib import Path

from mipdisc.solvers.adapter import IMPROVED, INFINITE, Termination

PREFIX = "mipdisc "


class Reporter:
    """Tells the supervising process what the solver has found, through its output and numbered files."""

    def __init__(self) -> None:
        self.saved = 0
        self.quiet_until = 0.0

    def say(self, **news: object) -> None:
        print(f"\n{PREFIX}{json.dumps(news)}", flush=True)

    def ended(self, termination: Termination, message: str) -> None:
        self.say(termination=termination.value, message=message)

    def is_due(self) -> bool:
        return time.monotonic() >= self.quiet_until

    def progress(self, bound: float, nodes: int) -> None:
        self.quiet_until = time.monotonic() + 0.1
        self.say(bound=bound if abs(bound) < INFINITE else None, nodes=max(nodes, 0))

    def improved(self, heading: str, values: dict[str, float]) -> None:
        self.saved += 1
        scratch = Path("scratch.sol")
        lines = [heading, *(f"{name} {float(value)!r}" for name, value in values.items())]
        try:
            scratch.write_text("\n".join(lines), encoding="utf-8")
            scratch.replace(IMPROVED.format(self.saved))
        except OSError as error:  # an exception would not get out of every solver's callback
            print(f"\ncannot write {scratch}: {error.strerror}", flush=True)
            os._exit(1)
