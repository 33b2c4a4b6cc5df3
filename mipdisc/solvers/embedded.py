"""HiGHS and SCIP, which are Python libraries. Each runs in a worker process, like the other solvers.

A process can be killed when it overruns, cannot take the caller down with it, and shares no state with
another solve.
"""

import importlib.metadata
import json
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from mipdisc.errors import extra_command
from mipdisc.solvers.adapter import (
    ANY,
    Adapter,
    Feature,
    Solution,
    SolveRequest,
    SolverStatus,
    Start,
    Termination,
    pairs_text,
    read_pairs,
)
from mipdisc.solvers.workers import PREFIX

MAX_SCIP_THREADS = 64
# SCIP moves the quadratic part of an objective into a variable of its own, named for the kind of file.
SCIP_QUADRATIC_PARTS = ("quadobjvar", "qmatrixvar")


class Worker(Adapter):
    """A solver that one of our programs in `workers` runs."""

    def follow(self, line: str, status: SolverStatus) -> None:
        if line.startswith(PREFIX):
            news = json.loads(line.removeprefix(PREFIX))
            if "termination" in news:
                news["termination"] = Termination(news["termination"])
            vars(status).update(news)

    def start_text(self, start: Start) -> str:
        return pairs_text({"=obj=": start.objective, **start.values})


class _Embedded(Worker):
    package: ClassVar[str]

    def version(self) -> str | None:
        try:
            return importlib.metadata.version(self.package)
        except importlib.metadata.PackageNotFoundError:
            return None

    def _worker(self, request: SolveRequest, options: dict[str, Any], **more: Any) -> list[str]:
        orders = {"model": request.model.name, "options": options | dict(request.options), "tee": request.tee}
        orders |= {"has_start": request.has_start, "has_good_rule": request.has_good_rule, **more}
        return [sys.executable, "-m", f"mipdisc.solvers.workers.{self.name}", json.dumps(orders, default=str)]


class Highs(_Embedded):
    name = "highs"
    package = "highspy"
    install = "run pip install highspy"
    layout = re.compile(r"Model status\n|=obj= ")
    features = frozenset({Feature.QP})
    cutoff_options = ("objective_bound",)
    # Not here, among others: `user_objective_scale`, under which it reports a scaled bound.
    harmless_options: ClassVar[Mapping[str, str]] = {
        "time_limit|mip_(rel|abs)_gap|mip_max_(nodes|leaves|stall_nodes|improving_sols)": ANY,
        "random_seed|threads|parallel|presolve|mip_allow_restart|mip_detect_symmetry": ANY,
        r"mip_heuristic_\w+|mip_pscost_minreliable|mip_(lp|pool)_age_limit|mip_pool_soft_limit": ANY,
        "output_flag|log_to_console|log_file|mip_min_logging_interval": ANY,
    }

    def command(self, request: SolveRequest) -> list[str]:
        options: dict[str, Any] = {"random_seed": request.seed, "threads": request.threads}
        options |= {"mip_rel_gap": request.gap, "mip_abs_gap": 1e-7}
        if request.seconds is not None:
            options["time_limit"] = request.seconds
        return self._worker(request, options)

    def parse(self, text: str, columns: Sequence[str]) -> Solution:
        lines = text.splitlines()
        if text.startswith("=obj="):
            return Solution("unfinished", read_pairs(lines[1:]))
        claim = {"Optimal": "optimal", "Infeasible": "infeasible"}.get(lines[1], "unfinished")
        if lines[lines.index("# Primal solution values") + 1] != "Feasible":
            return Solution(claim, None)
        heading = [line.startswith("# Columns") for line in lines].index(True)
        count = abs(int(lines[heading].split()[-1]))  # negative in the sparse layout
        listed = lines[heading + 1 : heading + 1 + count]
        if len(listed) < count:
            raise ValueError("it is cut short")
        return Solution(claim, read_pairs(listed))


class Scip(_Embedded):
    name = "scip"
    package = "pyscipopt"
    install = extra_command("scip")
    layout = re.compile(r"solution status:|objective value:|no solution available")
    features = frozenset(Feature)
    takes_lazy_rows = True
    harmless_options: ClassVar[Mapping[str, str]] = {
        "limits/(time|gap|absgap|nodes|totalnodes|stallnodes|solutions|bestsol|restarts|memory)": ANY,
        r"randomization/\w+|lp/threads|display/.+": ANY,
        r"heuristics/\w+/freq|branching/\w+/priority|nodeselection/\w+/stdpriority": ANY,
        "presolving/max(rounds|restarts)|separating/max(rounds|cuts)(root)?": ANY,
    }

    def command(self, request: SolveRequest) -> list[str]:
        options: dict[str, Any] = {"randomization/randomseedshift": request.seed, "limits/gap": request.gap}
        options["lp/threads"] = min(request.threads, MAX_SCIP_THREADS)
        if request.seconds is not None:
            options["limits/time"] = request.seconds
        return self._worker(request, options, has_lazy_rows=request.has_lazy_rows)

    def parse(self, text: str, columns: Sequence[str]) -> Solution:
        heading, _, values = text.partition("objective value:")
        claim = (
            "optimal" if "optimal" in heading else "infeasible" if "infeasible" in heading else "unfinished"
        )
        lines = [line for line in values.splitlines()[1:] if line.split(" ")[0] not in SCIP_QUADRATIC_PARTS]
        return Solution(claim, read_pairs(lines) if values else None)

    def start_text(self, start: Start) -> str:
        own = {} if start.quadratic is None else dict.fromkeys(SCIP_QUADRATIC_PARTS, start.quadratic)
        return super().start_text(start) + pairs_text(own)
