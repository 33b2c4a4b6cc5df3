"""Solve a model file with one of Pyomo's solvers: python -m ... NAME ORDERS."""

import json
import signal
import sys
from pathlib import Path

from pyomo.common.tempfiles import TempfileManager
from pyomo.environ import SolverFactory

from mipdisc.solvers.adapter import SOLUTION, Answer, Termination, pairs_text
from mipdisc.solvers.pyomo_solvers.interface import Interface
from mipdisc.solvers.pyomo_solvers.solving import INTERRUPTED, Orders, solve_file
from mipdisc.solvers.workers import Reporter


def main(name: str, orders: Orders) -> None:
    TempfileManager.tempdir = str(Path.cwd())  # which is removed even if this process is killed
    # A library such as Gurobi stops in order at SIGINT. For a program, the exception makes Pyomo kill it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        answer = solve_file(Interface(SolverFactory(name)), orders)
    except KeyboardInterrupt:
        answer = Answer(Termination.OTHER_LIMIT, INTERRUPTED)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if answer.values:
        Path(SOLUTION).write_text(pairs_text(answer.values), encoding="utf-8")
    Reporter().say(
        bound=answer.bound, nodes=answer.nodes, termination=answer.termination.value, message=answer.message
    )


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
