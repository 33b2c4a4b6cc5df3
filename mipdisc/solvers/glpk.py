"""GLPK, through the `glpsol` program."""

import math
import re
from collections.abc import Sequence

from mipdisc.solvers.adapter import (
    IMPROVED,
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

_PROGRESS = re.compile(r"^\+ *\d+: .*>= +(\S+|tree is empty) .*\((\d+); (\d+)\)")
_REFUSAL = re.compile(r"^Invalid .*[`']|^No .* specified|^Only one input")
_ENDINGS = {
    "INTEGER OPTIMAL SOLUTION FOUND": "closed",
    "RELATIVE MIP GAP TOLERANCE REACHED": "gap",
    "TIME LIMIT EXCEEDED": "time limit",
    "PROBLEM HAS NO INTEGER FEASIBLE SOLUTION": "infeasible",
    "PROBLEM HAS NO PRIMAL FEASIBLE SOLUTION": "infeasible",
    "LP HAS NO PRIMAL FEASIBLE SOLUTION": "infeasible",
    "OPTIMAL LP SOLUTION FOUND": "closed",
    "OPTIMAL SOLUTION FOUND BY LP PREPROCESSOR": "closed",
}


class Glpk(Adapter):
    name = "glpk"
    install = "install the glpsol program: apt install glpk-utils, or brew install glpk"
    cost_range = 2e5
    layout = re.compile(r"(c.*\n)*s (mip|bas) ")

    def version(self) -> str | None:
        return program_version("glpsol", "--version", r"Solver,? v?(\d\S*)")

    def command(self, request: Request) -> list[str]:
        options: dict[str, object] = {"lp": request.model.name, "write": SOLUTION, "seed": request.seed}
        options |= {
            "save": IMPROVED.replace("{:03d}", "*"),
            "mipgap": request.gap,
            "pcost": request.for_proof,
        }
        if request.seconds is not None:
            options["tmlim"] = max(1, math.ceil(request.seconds))  # whole seconds; the supervisor is exact
        if request.has_start:
            options |= {
                "use": START,
                "nointopt": True,
            }  # with presolve, an unimproved start comes back as zeros
        return line_buffered(["glpsol", *flags(options | dict(request.options), "--")])

    def follow(self, line: str, log: Log) -> None:
        if found := _PROGRESS.match(line):
            log.nodes = int(found[2]) + int(found[3])
            if found[1][-1].isdigit():
                log.bound = float(found[1])
        elif line.startswith("Integer optimization begins"):
            log.ending = None  # only the root LP has ended
        elif _REFUSAL.match(line):
            log.refusal = line
        else:
            log.ending = next((end for text, end in _ENDINGS.items() if line.startswith(text)), log.ending)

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
