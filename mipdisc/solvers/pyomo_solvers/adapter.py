"""The adapter for a Pyomo solver, which was given by name or as an object.

A program that Pyomo starts, such as `cplex`, is out of the guardian's reach: if the caller is killed, it runs
on to its time limit. Some interfaces ignore an unknown option, and some, such as `gurobi`, report no nodes.
"""

import difflib
import inspect
import json
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept
from pyomo.common.tee import capture_output
from pyomo.opt import UnknownSolver

from mipdisc.deadline import Deadline
from mipdisc.errors import InputError, MissingDependencyError
from mipdisc.solvers.adapter import Adapter, Answer, Feature, Solution, SolveRequest, read_pairs
from mipdisc.solvers.embedded import Highs, Scip, Worker
from mipdisc.solvers.pyomo_solvers.interface import Interface
from mipdisc.solvers.pyomo_solvers.solving import INTERRUPTED, Orders, solve_file
from mipdisc.solvers.pyomo_solvers.vendors import FEATURES

# The interfaces that the tests hold against exact optima, and the adapter whose harmless options apply.
TESTED: dict[str, Adapter] = {"appsi_highs": Highs(), "scip_direct": Scip()}
INSTALL = "install it and its licence, so that Pyomo finds it"
MAX_SEED = 2_000_000_000  # Gurobi's

_CAPTURING = threading.Lock()  # Pyomo's capture of the process's output hangs in two threads at once


class PyomoSolver(Worker):
    """One of Pyomo's own solvers runs in a worker process if it was named. Any other runs in this process."""

    cutoff_options = ("cutoff", "objective_bound", "mip_tolerances_uppercutoff", "mipabscutoff")
    counts_nodes = False
    proves_when_late = False
    wind_down = 1.0  # Pyomo hands over a solution only once the solver has ended

    def __init__(self, given: Any) -> None:
        solver = _created(given) if isinstance(given, str) else given
        if isinstance(solver, UnknownSolver):
            raise MissingDependencyError(f"the solver {solver.name} is not installed: {INSTALL}")
        if not _is_from_factory(solver):
            raise InputError(
                f"a solver must be a name, or an object from pyomo.environ.SolverFactory, not {given!r}"
            )
        self.interface = Interface(solver)
        self.name = given if isinstance(given, str) else _name_of(solver)
        self.in_worker = isinstance(given, str) and all(map(_is_pyomos, type(solver).__mro__[:-1]))
        self.twin = TESTED.get(given) if isinstance(given, str) else None
        self.features = FEATURES.get(self.interface.vendor, frozenset(Feature))
        self.takes_start = self.interface.takes_start
        if self.twin is None:
            self.untested = (
                "mipdisc has not tested this solver"
                if isinstance(given, str)
                else "mipdisc cannot check which options a solver object has been given"
            )

    def version(self) -> str | None:
        with _silence():
            if not self.interface.is_available():
                return None
            with suppress(Exception):  # not every interface has a version, and each fails in its own way
                return ".".join(map(str, self.interface.solver.version()))
        return "unknown"

    @property
    def install(self) -> str:
        """A vendor's Python package serves only some of its names: `cplex` means the program, for example."""
        vendor = self.interface.vendor or self.name
        names = sorted((name for name in _known_names() if vendor in name.split("_")), key=_plainest)
        with _silence():
            ready = next((name for name in names if _is_available(name)), None)
        return f"use the solver {ready}, which is installed" if ready else INSTALL

    def unvetted(self, options: Mapping[str, Any]) -> list[str]:
        """An untested solver's bound is not believed under any options."""
        return self.twin.unvetted(options) if self.twin else []

    def not_taken(self, request: SolveRequest) -> list[str]:
        wanted = {"gap": "gap", "threads": "number of threads"}
        wanted |= {"seconds": "time limit"} if request.seconds is not None else {}
        wanted |= {"seed": "seed"} if request.seed else {}
        return [words for setting, words in wanted.items() if not self.interface.takes(setting)]

    def command(self, request: SolveRequest) -> list[str]:
        orders = json.dumps(_orders(request), default=str)
        return [sys.executable, "-m", "mipdisc.solvers.workers.pyomo_solver", self.name, orders]

    def solve_here(self, request: SolveRequest, deadline: Deadline) -> Answer | None:
        if self.in_worker:
            return None
        with _CAPTURING:
            answer = solve_file(self.interface, _orders(request))
        if answer.message == INTERRUPTED:  # the solver took the Ctrl-C for itself
            deadline.ctrl_c.set()
        return answer

    def parse(self, text: str, columns: Sequence[str]) -> Solution:
        return Solution("unfinished", read_pairs(text.splitlines()))


def _orders(request: SolveRequest) -> Orders:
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
    if name.partition(":")[0] not in (known := _known_names()):
        close = difflib.get_close_matches(name.lower(), [*known, "builtin"], n=1)
        hint = f" (did you mean {close[0]}?)" if close else ""
        raise InputError(
            f"unknown solver {name!r}{hint}: choose from auto, builtin, highs, cbc, glpk, scip, "
            "or a name that Pyomo knows, such as gurobi, cplex_direct or xpress"
        )
    with _silence():
        return pyo.SolverFactory(name)


@contextmanager
def _silence() -> Iterator[None]:
    """Creating or probing a solver prints licence notices and Pyomo's warnings."""
    with _CAPTURING, LoggingIntercept(module="pyomo"), capture_output(capture_fd=True):
        yield


def _known_names() -> list[str]:
    return sorted(name for name in pyo.SolverFactory if not name.startswith("_"))


def _plainest(name: str) -> tuple[bool, int]:
    return not name.endswith("_direct"), len(name)


def _is_available(name: str) -> bool:
    with suppress(Exception):  # a name that is only a suggestion must not raise the vendor's licence error
        return Interface(pyo.SolverFactory(name)).is_available()
    return False


def _is_from_factory(solver: Any) -> bool:
    """The objects of APPSI and `pyomo.contrib.solver` have other arguments, until the factory wraps them."""
    if isinstance(solver, type) or not (hasattr(solver, "solve") and hasattr(solver, "available")):
        return False
    return bool(inspect.signature(solver.available).parameters)


def _name_of(solver: Any) -> str:
    registered = (name for name in _known_names() if pyo.SolverFactory.get_class(name) is type(solver))
    name = next(registered, None) or getattr(solver, "name", None)
    return name if isinstance(name, str) else type(solver).__name__.lower()


def _is_pyomos(kind: type) -> bool:
    """A worker process knows the solvers that come with Pyomo, and none that the user has registered."""
    return kind.__module__.partition(".")[0] in ("pyomo", "abc")
