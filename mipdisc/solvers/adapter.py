"""What the library needs to know of a solver. Each one is a program that reads a model file."""

import re
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

START, SOLUTION = "start.sol", "solution.sol"
IMPROVED = "found{:03d}.sol"  # each new incumbent, numbered from 1, from the solvers that can save them


@dataclass(frozen=True, kw_only=True)
class Request:
    """One solve, in the vocabulary that all solvers share. It runs in the model file's folder."""

    model: Path
    seconds: float | None
    seed: int = 0
    threads: int = 1
    gap: float = 0.0
    has_start: bool = False
    for_proof: bool = False  # a good rule is known, so the effort belongs on the bound
    options: Mapping[str, Any] = field(default_factory=dict)


class Start(NamedTuple):
    values: dict[str, float]  # every column, in the model file's order
    objective: float
    activities: list[float]  # the value of every row


class Solution(NamedTuple):
    """A solution file: "optimal", "infeasible" or "unfinished", and the values if it has any."""

    claim: str
    values: dict[str, float] | None


@dataclass
class Log:
    """What a solver has said so far. `ending` is "closed", "infeasible", "gap", or in its own words."""

    bound: float | None = None
    nodes: int | None = None
    ending: str | None = None
    refusal: str | None = None  # its complaint about an option


class Adapter(ABC):
    name: ClassVar[str]
    install: ClassVar[str]
    layout: ClassVar[re.Pattern[str]]  # how its solution files begin
    cost_range: ClassVar[float] = 2e7  # the ratio of costs past which its tolerances swallow the small ones
    cutoff_options: ClassVar[tuple[str, ...]] = ()  # raw options that would make its bound a false one

    @abstractmethod
    def version(self) -> str | None:
        """None if the solver is not installed."""

    @abstractmethod
    def command(self, request: Request) -> list[str]: ...

    @abstractmethod
    def follow(self, line: str, log: Log) -> None:
        """Update `log` from one line of the solver's output."""

    @abstractmethod
    def start_text(self, start: Start) -> str: ...

    @abstractmethod
    def parse(self, text: str, columns: Sequence[str]) -> Solution:
        """Read a solution file. A damaged one raises ValueError or IndexError."""


def program_version(program: str, flag: str, pattern: str) -> str | None:
    if not shutil.which(program):
        return None
    output = subprocess.run([program, flag], stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
    found = re.search(pattern, output)
    return found[1] if found else "unknown"


def line_buffered(command: list[str]) -> list[str]:
    """A program that writes to a file holds back its output, and loses it when it is killed."""
    return ["stdbuf", "-oL", *command] if shutil.which("stdbuf") else command


def flags(options: Mapping[str, Any], prefix: str) -> list[str]:
    """Options as arguments. The values None, True and "" give a flag alone, and False leaves it out."""
    arguments = []
    for name, value in options.items():
        if value is not False:
            alone = value is None or value is True or value == ""
            arguments += [prefix + name.lstrip("-"), *([] if alone else [str(value)])]
    return arguments
