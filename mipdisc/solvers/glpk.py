"""GLPK, through the `glpsol` program. It prints its bound every 5 s, so an interrupted run has an old one."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from mipdisc.solvers.adapter import (
    IMPROVED,
    NUMBER,
    SOLUTION,
    START,
    WHOLE,
    Adapter,
    Solution,
    SolveRequest,
    SolverStatus,
    Start,
    Termination,
    flags,
    program_version,
)

_PROGRESS = re.compile(r"^\+ *\d+: .*>= +(\S+|tree is empty) .*\((\d+); (\d+)\)")
_REFUSAL = re.compile(r"^Invalid .*[`']|^No .* specified|^Only one input")
_TERMINATIONS = {
    "INTEGER OPTIMAL SOLUTION FOUND": Termination.OPTIMAL,
    "RELATIVE MIP GAP TOLERANCE REACHED": Termination.GAP,
    "TIME LIMIT EXCEEDED": Termination.TIME_LIMIT,
    "PROBLEM HAS NO INTEGER FEASIBLE SOLUTION": Termination.INFEASIBLE,
    "PROBLEM HAS NO PRIMAL FEASIBLE SOLUTION": Termination.INFEASIBLE,
    "LP HAS NO PRIMAL FEASIBLE SOLUTION": Termination.INFEASIBLE,
    "OPTIMAL LP SOLUTION FOUND": Termination.OPTIMAL,
    "OPTIMAL SOLUTION FOUND BY LP PREPROCESSOR": Termination.OPTIMAL,
    "PROBLEM HAS NO FEASIBLE SOLUTION": Termination.INFEASIBLE,
}


class Glpk(Adapter):
    name = "glpk"
    install = "install the glpsol program: apt install glpk-utils, or brew install glpk"
    cost_range = 2e5
    layout = re.compile(r"(c.*\n)*s (mip|bas) ")
    tolerance = 1e-5
    wind_down = 0.6
    harmless_options: ClassVar[Mapping[str, str]] = {
        "tmlim|seed": WHOLE,
        "mipgap": NUMBER,
        "first|last|mostf|drtom|pcost|dfs|bfs|bestp|bestb|fpump": "True|False|None|",
        "nointopt": "True|None|",
        "cuts|gomory|mir|cover|clique": "False",
    }

    def own_limit(self, seconds: float) -> float:
        """It takes whole seconds. It prints its bound at that limit, and not when it is interrupted."""
        return max(1, round(seconds))

    def version(self) -> str | None:
        return program_version("glpsol", "--version", r"Solver,? v?(\d\S*)")

    def command(self, request: SolveRequest) -> list[str]:
        options: dict[str, object] = {"lp": request.model.name, "write": SOLUTION, "seed": request.seed}
        options |= {
            "save": IMPROVED.replace("{:03d}", "*"),
            "mipgap": request.gap,
            "pcost": request.for_proof,
        }
        if request.seconds is not None:
            options["tmlim"] = self.own_limit(request.seconds)
        if request.has_start:
            options |= {
                "use": START,
                "nointopt": True,
            }  # with presolve, an unimproved start comes back as zeros
        return ["glpsol", *flags(options | dict(request.options), "--")]

    def follow(self, line: str, status: SolverStatus) -> None:
        if found := _PROGRESS.match(line):
            status.nodes = int(found[2]) + int(found[3])
            if found[1][-1].isdigit():
                status.bound = float(found[1])
        elif line.startswith(("Integer optimization begins", "GLPK Integer Optimizer")):
            if status.termination is Termination.OPTIMAL:  # only the root LP has ended
                status.termination, status.message = None, ""
        elif _REFUSAL.match(line):
            status.refusal = line
        elif said := next((end for text, end in _TERMINATIONS.items() if line.startswith(text)), None):
            status.termination, status.message = said, line.partition(";")[0].lower()

    def start_text(self, start: Start) -> str:
        lines = [f"s mip {len(start.activities)} {len(start.values)} f {start.objective!r}"]
        lines += [f"i {i} {value!r}" for i, value in enumerate(start.activities, start=1)]
        lines += [f"j {j} {value!r}" for j, value in enumerate(start.values.values(), start=1)]
        return "\n".join([*lines, "e o f\n"])

    def parse(self, text: str, columns: Sequence[str]) -> Solution:
        records = [line.split() for line in text.splitlines() if line.strip()]
        _, kind, _, count, *status, _ = records[[record[0] for record in records].index("s")]
        if records[-1][0] != "e" or int(count) != len(columns):
            raise ValueError(f"it is cut short, or has other than the model's {len(columns)} columns")
        if status[0] not in "of":
            return Solution("infeasible" if status[0] == "n" else "unfinished", None)
        place = 2 if kind == "mip" else 3
        values = {columns[int(record[1]) - 1]: float(record[place]) for record in records if record[0] == "j"}
        return Solution("optimal" if status in (["o"], ["f", "f"]) else "unfinished", values)
