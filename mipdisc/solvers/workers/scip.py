"""Solve a model file with SCIP, which stops in order at SIGINT by itself."""

import json
import sys
from typing import Any

import pyscipopt
from pyscipopt import SCIP_EVENTTYPE, SCIP_PARAMSETTING

from mipdisc.solvers.adapter import LAZY_ROWS, SOLUTION, START, Termination
from mipdisc.solvers.workers import Reporter

LIMITS = ("node", "totalnode", "stallnode", "sol", "bestsol", "restart", "mem")
TERMINATIONS = {
    "optimal": Termination.OPTIMAL,
    "infeasible": Termination.INFEASIBLE,
    "gaplimit": Termination.GAP,
    "timelimit": Termination.TIME_LIMIT,
    "userinterrupt": Termination.OTHER_LIMIT,
} | {f"{kind}limit": Termination.OTHER_LIMIT for kind in LIMITS}


def main(
    model: str, has_start: bool, has_good_rule: bool, has_lazy_rows: bool, options: dict[str, Any], tee: bool
) -> None:
    scip, reporter = pyscipopt.Model(), Reporter()
    scip.hideOutput(not tee)
    scip.readProblem(model)
    if has_lazy_rows:
        from mipdisc.solvers.workers.lazy_conflicts import add_lazy_conflicts  # which loads Numba

        add_lazy_conflicts(scip, LAZY_ROWS, int(options["randomization/randomseedshift"]))
    if has_good_rule:
        scip.setHeuristics(SCIP_PARAMSETTING.OFF)
    for name, value in options.items():
        try:
            scip.setParam(name, value)
        except (KeyError, TypeError, ValueError):
            reporter.say(refusal=f"unknown option, or a value out of range: {name}={value}")
            return
    if has_start:
        scip.addSol(scip.readSolFile(START))
    variables = scip.getVars()

    def poll(*_: object) -> None:
        if reporter.is_due():
            reporter.progress(scip.getDualbound(), scip.getNTotalNodes())

    def save(*_: object) -> None:
        best = scip.getBestSol()
        values = {variable.name: scip.getSolVal(best, variable) for variable in variables}
        reporter.improved(f"objective value: {scip.getSolObjVal(best)}", values)

    scip.attachEventHandlerCallback(poll, [SCIP_EVENTTYPE.NODESOLVED])
    scip.attachEventHandlerCallback(save, [SCIP_EVENTTYPE.BESTSOLFOUND])
    scip.optimize()
    if scip.getNSols():
        scip.writeBestSol(SOLUTION)
    reporter.progress(scip.getDualbound(), scip.getNTotalNodes())
    reporter.ended(TERMINATIONS.get(scip.getStatus(), Termination.UNKNOWN), scip.getStatus())


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
