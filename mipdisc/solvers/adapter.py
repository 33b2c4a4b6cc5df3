"""What the library needs to know of a solver. Each one is a program that reads a model file."""

import os
import re
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

if TYPE_CHECKING:
    from mipdisc.deadline import Deadline

START, SOLUTION = "start.sol", "solution.sol"
LAZY_ROWS = "rows.npz"  # the rows among which a solver that takes lazy rows seeks conflicts
IMPROVED = "found{:03d}.sol"  # each new incumbent, numbered from 1, from the solvers that can save them
INFINITE = 1e19  # a bound this large is a solver's way to say that it has none
CAN_INTERRUPT = os.name == "posix"  # on Windows, a signal to a process kills it

# Patterns for the values of raw options.
ANY = r".*"
WHOLE = r"\d+"
NUMBER = r"(\d+\.?\d*|\.\d+)(e[+-]?\d+)?"


@dataclass(frozen=True, kw_only=True)
class SolveRequest:
    """One solve, in the vocabulary that all solvers share. It runs in the model file's folder."""

    model: Path
    seconds: float | None
    seed: int = 0
    threads: int = 1
    gap: float = 0.0
    has_start: bool = False
    has_good_rule: bool = False  # so the solver's own heuristics would only cost time
    for_proof: bool = False  # a warm run of a tight model, where careful branching pays
    has_lazy_rows: bool = False  # the file LAZY_ROWS is beside the model
    options: Mapping[str, Any] = field(default_factory=dict)
    tee: bool = False  # show the solver's log


class Feature(Enum):
    """What a model may hold that only some solvers take."""

    QP = "a quadratic objective"
    MIQP = "a quadratic objective in a model with integer variables"
    SOS = "an SOS constraint"


class Start(NamedTuple):
    values: dict[str, float]  # every column, in the model file's order
    objective: float
    activities: list[float]  # the value of every row
    quadratic: float | None = None  # the quadratic part of the objective, if the objective has one


class Solution(NamedTuple):
    """A solution file: "optimal", "infeasible" or "unfinished", and the values if it has any."""

    claim: str
    values: dict[str, float] | None


class Termination(Enum):
    """How a solve ended."""

    OPTIMAL = "optimal"
    INFEASIBLE = "infeasible"
    GAP = "gap"
    TIME_LIMIT = "time limit"  # the solver's own
    OTHER_LIMIT = "other limit"  # of nodes or solutions, or an interrupt
    CUT_SHORT = "cut short"  # by the run's deadline or Ctrl-C
    FAILED = "failed"
    UNKNOWN = "unknown"

    @property
    def keeps_bound(self) -> bool:
        """Whether the solver's last bound holds after this ending."""
        return self not in (Termination.FAILED, Termination.UNKNOWN)


class Answer(NamedTuple):
    """How a solve ended. `message` says so in the solver's own words, or in ours if it failed."""

    termination: Termination
    message: str = ""
    values: dict[str, float] | None = None
    bound: float | None = None
    nodes: int | None = None


@dataclass
class SolverStatus:
    """What a solver has said so far."""

    bound: float | None = None
    nodes: int | None = None
    termination: Termination | None = None
    message: str = ""  # its own words for the termination
    refusal: str | None = None  # its complaint about an option


class FileLayout(ABC):
    """A solver's start and solution files. `layout` matches how a solution file begins."""

    name: str
    layout: ClassVar[re.Pattern[str]]

    @abstractmethod
    def start_text(self, start: Start) -> str: ...

    @abstractmethod
    def parse(self, text: str, columns: Sequence[str]) -> Solution:
        """Read a solution file. A damaged one raises ValueError or LookupError."""


class Adapter(FileLayout):
    """One solver: its command, its output and files, and how far it can be believed.

    Attributes:
        cost_range: The ratio of costs past which its tolerances swallow the small ones.
        tolerance: By how much its bound can be too high, as a share of the sum of the costs.
        harmless_options: The raw options that leave its bound true, as patterns for a name and its value.
        cutoff_options: How the names of the raw options that are refused begin.
        proves_when_late: Whether its "optimal" holds when it comes after its time has run out.
        wind_down: Seconds past its own time limit that it needs to print its bound, if SIGINT loses that.
        counts_nodes: Whether it always reports its nodes, so that no count means none.
        features: What it takes beyond a linear model.
        takes_lazy_rows: Whether it can be given conflicts while it branches.
        takes_start: Whether it can be given a MIP start.
        untested: Why none of its bounds is taken as a true one, if that is so.
    """

    cost_range: ClassVar[float] = 2e7
    tolerance: ClassVar[float] = 1e-6
    harmless_options: ClassVar[Mapping[str, str]] = {}
    cutoff_options: ClassVar[tuple[str, ...]] = ()
    proves_when_late: ClassVar[bool] = True
    wind_down: ClassVar[float] = 0.0
    counts_nodes: ClassVar[bool] = True
    features: frozenset[Feature] = frozenset()
    takes_lazy_rows: ClassVar[bool] = False
    takes_start: bool = True
    untested: str | None = None

    def unvetted(self, options: Mapping[str, Any]) -> list[str]:
        """Those of these raw options that are not known to be harmless, as NAME=VALUE."""
        return [
            f"{name}={value}"
            for name, value in options.items()
            if not any(
                re.fullmatch(names, name.lstrip("-"), re.IGNORECASE)
                and re.fullmatch(values, str(value), re.IGNORECASE)
                for names, values in self.harmless_options.items()
            )
        ]

    def own_limit(self, seconds: float) -> float:
        """The time limit that it is given when these seconds are left."""
        return seconds

    def not_taken(self, request: SolveRequest) -> list[str]:
        """The settings of this request that cannot be passed to it, in words for the user."""
        return []

    def solve_here(self, request: SolveRequest, deadline: "Deadline") -> Answer | None:
        """The answer of a solver that cannot run in a process of its own; None for one that can."""
        return None

    @property
    @abstractmethod
    def install(self) -> str:
        """What to do if the solver is missing."""

    @abstractmethod
    def version(self) -> str | None:
        """None if the solver is not installed."""

    @abstractmethod
    def command(self, request: SolveRequest) -> list[str]: ...

    @abstractmethod
    def follow(self, line: str, status: SolverStatus) -> None:
        """Update `status` from one line of the solver's output."""


def pairs_text(values: Mapping[str, float]) -> str:
    return "".join(f"{name} {value!r}\n" for name, value in values.items())


def read_pairs(lines: Iterable[str]) -> dict[str, float]:
    return {name: float(value) for name, value, *_ in map(str.split, filter(str.strip, lines))}


def program_version(program: str, flag: str, pattern: str) -> str | None:
    if not shutil.which(program):
        return None
    done = subprocess.run([program, flag], stdin=subprocess.DEVNULL, capture_output=True)
    found = re.search(pattern, done.stdout.decode(errors="replace"))
    return found[1] if found else "unknown"


def flags(options: Mapping[str, Any], prefix: str) -> list[str]:
    """Options as arguments. The values None, True and "" give a flag alone, and False leaves it out."""
    arguments = []
    for name, value in options.items():
        if value is not False:
            alone = value is None or value is True or value == ""
            arguments += [prefix + name.lstrip("-"), *([] if alone else [str(value)])]
    return arguments
