"""The adapter for a Pyomo solver, which was given by name or as an object.

A program that Pyomo starts, such as `cplex`, is out of the guardian's reach: if the caller is killed, it runs
on to its time limit. Some interfaces ignore an unknown option, and some, such as `gurobi`, report no nodes.
"""

import difflib
import json
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any

import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept
from pyomo.common.tee import capture_output
from pyomo.opt import UnknownSolver

from mipdisc.deadline import Deadline
from mipdisc.errors import InputError, MissingDependencyError
from mipdisc.solvers.adapter import Adapter, Answer, Feature, Request, Solution, read_pairs
from mipdisc.solvers.embedded import Highs, Scip, Worker
from mipdisc.solvers.pyomo_solvers.interfaces import interface_of, known_names, solver_named
from mipdisc.solvers.pyomo_solvers.solving import INTERRUPTED, Orders, solve_file
from mipdisc.solvers.pyomo_solvers.vendors import FEATURES

# The interfaces that the tests hold against exact optima, and the adapter whose harmless options apply.
TESTED: dict[str, Adapter] = {"appsi_highs": Highs(), "scip_direct": Scip()}
MAX_SEED = 2_000_000_000  # Gurobi's

_CAPTURING = threading.Lock()  # Pyomo's capture of the process's output hangs in two threads at once


class PyomoSolver(Worker):
    """One of Pyomo's own solvers runs in a worker process if it was named. Any other runs in this process."""

    install = "install it and its licence, so that Pyomo finds it"
    cutoff_options = ("cutoff", "objective_bound", "mip_tolerances_uppercutoff", "mipabscutoff")
    counts_nodes = False
    proves_when_late = False
    wind_down = 1.0  # Pyomo hands over a solution only once the solver has ended

    def __init__(self, given: Any) -> None:
        solver = _created(given) if isinstance(given, str) else given
        if isinstance(solver, UnknownSolver):
            raise MissingDependencyError(f"the solver {solver.name} is not installed: {self.install}")
        if isinstance(solver, type) or not (hasattr(solver, "solve") and hasattr(solver, "available")):
            raise InputError(f"a solver must be a name or a Pyomo solver object, not {given!r}")
        self.interface = interface_of(solver)
        self.name = given if isinstance(given, str) else _name_of(solver)
        self.in_worker = isinstance(given, str) and all(map(_is_pyomos, type(solver).__mro__[:-1]))
        self.twin = TESTED.get(given) if isinstance(given, str) else None
        self.features = FEATURES.get(self.interface.vendor, frozenset(Feature))
        self.takes_start = self.interface.takes_start
        if self.twin is None:
            self.untested = (
                "mipdisc has not tested this solver"
                if isinstance(given, str)
                else "mipdisc cannot vouch for the settings of a solver object"
            )

    def version(self) -> str | None:
        with _CAPTURING, LoggingIntercept(module="pyomo"), capture_output(capture_fd=True):  # licence notices
            return "unknown" if self.interface.is_available() else None

    def unvetted(self, options: Mapping[str, Any]) -> list[str]:
        """An untested solver's bound is not believed under any options."""
        return self.twin.unvetted(options) if self.twin else []

    def not_taken(self, request: Request) -> list[str]:
        wanted = {"gap": "gap", "threads": "number of threads"}
        wanted |= {"seconds": "time limit"} if request.seconds is not None else {}
        wanted |= {"seed": "seed"} if request.seed else {}
        return [words for setting, words in wanted.items() if not self.interface.takes(setting)]

    def command(self, request: Request) -> list[str]:
        orders = json.dumps(_orders(request), default=str)
        return [sys.executable, "-m", "mipdisc.solvers.workers.pyomo_solver", self.name, orders]

    def solve_here(self, request: Request, deadline: Deadline) -> Answer | None:
        if self.in_worker:
            return None
        with _CAPTURING:
            answer = solve_file(self.interface, _orders(request))
        if answer.message == INTERRUPTED:  # the solver took the Ctrl-C for itself
            deadline.ctrl_c.set()
        return answer

    def parse(self, text: str, columns: Sequence[str]) -> Solution:
        return Solution("unfinished", read_pairs(text.splitlines()))


def _orders(request: Request) -> Orders:
    return Orders(
        model=str(request.model),
        ends=None if request.seconds is None else time.time() + request.seconds,
        settings={"gap": request.gap, "seed": int(request.seed % MAX_SEED), "threads": int(request.threads)},
        options=dict(request.options),
        has_start=request.has_start,
        tee=request.tee,
    )


def _created(name: str) -> Any:
    """Pyomo would run any program of an unknown name, so only registered names are passed on."""
    if name.partition(":")[0] not in (known := known_names()):
        close = difflib.get_close_matches(name.lower(), [*known, "builtin"], n=1)
        hint = f" (did you mean {close[0]}?)" if close else ""
        raise InputError(
            f"unknown solver {name!r}{hint}: choose from auto, builtin, highs, cbc, glpk, scip, "
            "or a name that Pyomo knows, such as gurobi, cplex or xpress"
        )
    with _CAPTURING, LoggingIntercept(module="pyomo"), capture_output(capture_fd=True):
        return solver_named(name)


def _name_of(solver: Any) -> str:
    registered = (name for name in known_names() if _class_named(name) is type(solver))
    name = next(registered, None) or getattr(solver, "name", None)
    return name if isinstance(name, str) else type(solver).__name__.lower()


def _class_named(name: str) -> type | None:
    return pyo.SolverFactory.get_class(name) if name in pyo.SolverFactory else None


def _is_pyomos(kind: type) -> bool:
    """A worker process knows the solvers that come with Pyomo, and none that the user has registered."""
    return kind.__module__.partition(".")[0] in ("pyomo", "abc")
