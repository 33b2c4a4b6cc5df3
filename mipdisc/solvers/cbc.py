"""CBC, through the `cbc` program."""

import re
from collections.abc import Sequence

from mipdisc.solvers.adapter import (
    SOLUTION,
    START,
    Adapter,
    Log,
    Request,
    Solution,
    Start,
    flags,
    line_buffered,
    program_version,
)

_NUMBER = r"(-?\d[\d.e+-]*)"
_BOUND = re.compile(rf"^(?:Cbc0010I|Cbc0005I).*best possible {_NUMBER}|^Lower bound: +{_NUMBER}")
_ROOT = re.compile(rf"^Continuous objective value is {_NUMBER}")
_NODES = re.compile(r"^Cbc0010I After (\d+) nodes|^Enumerated nodes: +(\d+)")
_INFEASIBLE = re.compile(r"^(Result - .*infeasible|Problem is infeasible|Pre-processing says infeasible)")
_REFUSAL = re.compile(r"^No match for|^Short match for|^Multiple matches for|valid range is|is illegal for")


class Cbc(Adapter):
    name = "cbc"
    install = "install the cbc program: apt install coinor-cbc, or brew install cbc"
    layout = re.compile(r"(Optimal|Stopped|Infeasible|Integer infeasible|Unbounded).* objective value")
    cutoff_options = ("cuto", "inc")  # cutoff and increment, which CBC lets users shorten

    def version(self) -> str | None:
        return program_version("cbc", "-quit", r"Version: (\S+)")

    def command(self, request: Request) -> list[str]:
        options: dict[str, object] = {"timeMode": "elapsed", "ratioGap": request.gap}
        options |= {"randomCbcSeed": request.seed + 1, "randomSeed": request.seed + 1}  # 0 means the clock
        if request.seconds is not None:
            options["sec"] = request.seconds
        if request.threads > 1:
            options["threads"] = request.threads
        if request.for_proof:
            options |= {"heuristicsOnOff": "off", "cutsOnOff": "off"}
        if request.has_start:
            options["mipstart"] = START
        arguments = flags(options | dict(request.options), "-")
        return line_buffered(["cbc", request.model.name, *arguments, "-solve", "-solution", SOLUTION])

    def follow(self, line: str, log: Log) -> None:
        if found := _BOUND.match(line) or _ROOT.match(line):
            log.bound = float(found[found.lastindex or 1])
        if found := _NODES.match(line):
            log.nodes = int(found[1] or found[2])
        if _REFUSAL.search(line):
            log.refusal = log.refusal or line
        elif _INFEASIBLE.match(line):
            log.ending = "infeasible"
        elif line.startswith("Result - Optimal"):
            log.ending = "gap" if "gap" in line else "closed"
        elif line.startswith("Optimal - objective value"):  # a linear program
            log.ending = "closed"
        elif line.startswith("Result - "):
            log.ending = line.removeprefix("Result - ")

    def start_text(self, start: Start) -> str:
        return "".join(f"{j} {name} {value!r}\n" for j, (name, value) in enumerate(start.values.items()))

    def parse(self, text: str, columns: Sequence[str]) -> Solution:
        heading, *lines = text.splitlines()
        if "nfeasible" in heading:
            return Solution("infeasible", None)
        if "no integer solution" in heading or heading.startswith("Unbounded"):
            return Solution("unfinished", None)
        fields = (line.removeprefix("**").split() for line in lines if line.strip())
        values = {name: float(value) for _, name, value, _ in fields}
        return Solution("optimal" if heading.startswith("Optimal -") else "unfinished", values)
