"""Solve a model file with HiGHS."""

import json
import signal
import sys
from typing import Any

import highspy

from mipdisc.solvers.adapter import SOLUTION, START, Termination
from mipdisc.solvers.workers import Reporter

TERMINATIONS = {
    "kOptimal": Termination.OPTIMAL,
    "kInfeasible": Termination.INFEASIBLE,
    "kTimeLimit": Termination.TIME_LIMIT,
    "kSolutionLimit": Termination.OTHER_LIMIT,
    "kInterrupt": Termination.OTHER_LIMIT,
}
NO_HEURISTICS = {
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
}


def main(model: str, has_start: bool, has_good_rule: bool, options: dict[str, Any], tee: bool) -> None:
    highs, reporter, stop = highspy.Highs(), Reporter(), []
    signal.signal(signal.SIGINT, lambda *_: stop.append(True))
    highs.silent(not tee)
    highs.readModel(model)
    if not (highs.getLp().integrality_ or highs.getHessianNumNz()):
        highs.setOptionValue("solver", "ipm")  # on thousands of rows, far sooner than the simplex method
    for name, value in NO_HEURISTICS.items() if has_good_rule else ():
        highs.setOptionValue(name, value)  # an older HiGHS lacks some of them, which does no harm
    for name, value in options.items():
        if highs.setOptionValue(name, str(value)) == highspy.HighsStatus.kError:
            reporter.say(refusal=f"unknown option, or a value out of range: {name}={value}")
            return
    if has_start:
        highs.readSolution(START, 0)
    names = highs.getLp().col_names_

    def poll(event: Any) -> None:
        event.interrupt(bool(stop))
        if reporter.is_due():
            reporter.progress(event.data_out.mip_dual_bound, event.data_out.mip_node_count)

    def save(event: Any) -> None:
        found = event.data_out
        reporter.improved(
            f"=obj= {found.objective_function_value}", dict(zip(names, found.mip_solution, strict=False))
        )

    highs.cbMipInterrupt.subscribe(poll)
    highs.cbMipImprovingSolution.subscribe(save)
    highs.run()
    highs.writeSolution(SOLUTION, 0)
    info, status = highs.getInfo(), highs.getModelStatus()
    is_mip = info.mip_node_count >= 0
    if is_mip:
        reporter.progress(info.mip_dual_bound, info.mip_node_count)
    termination = TERMINATIONS.get(status.name, Termination.UNKNOWN)
    has_gap = is_mip and info.objective_function_value - info.mip_dual_bound > 1e-6
    if termination is Termination.OPTIMAL and has_gap:  # HiGHS also calls a stop at its gap optimal
        termination = Termination.GAP
    reporter.ended(termination, highs.modelStatusToString(status))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
