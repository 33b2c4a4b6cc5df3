"""Time to a true proof of one plane: `strong` and the builtin search against cold LWtight and SCIP.

Everything runs on one thread. A run that ends without a true proof counts at its cap. The rivals' runs are
kept in the ledger, so delete it to repeat them; ours are always run afresh.
"""

import argparse
import statistics
import time
import warnings
from pathlib import Path
from typing import Any

import mipdisc
from benchmarks.common import BEST, RESULTS, Ledger, geometric_mean, markdown, table, warm_up
from benchmarks.scip_peer import scip_indicators

MIP_TABLES = ("glass_windows", "echocardiogram", "iris", "cancer", "ndc_a", "ndc_b")
SEARCH_TABLES = ("hepatitis", "iris", "cancer", "ndc_b", "ndc_c")


def cold_lwtight(name: str, cap: float) -> dict[str, Any]:
    return mipdisc.fit(table(name), formulation="lwtight", warm_start=False, time_limit=cap).to_dict()


def ours(name: str, solver: str, seeds: int, cap: float) -> dict[str, Any]:
    """The run of median time."""
    runs = [mipdisc.fit(table(name), solver=solver, seed=seed, time_limit=cap) for seed in range(seeds)]
    middle = statistics.median_low(run.seconds for run in runs)
    return next(run for run in runs if run.seconds == middle).to_dict()


def to_proof(name: str, run: dict[str, Any], cap: float) -> float:
    return run["seconds"] if run["status"] == "optimal" and run["errors"] == BEST[name] else cap


def shown(name: str, run: dict[str, Any], cap: float) -> object:
    seconds = to_proof(name, run, cap)
    return seconds if seconds < cap else f"no proof (bound {run['lower_bound']:g})"


def compare_strong(ledger: Ledger, cap: float) -> None:
    rows, ratios = [], []
    for name in MIP_TABLES:
        cold, strong = ledger.measure(cold_lwtight, name, cap), ours(name, "highs", 3, cap)
        ratios.append(to_proof(name, cold, cap) / to_proof(name, strong, cap))
        phases = strong["phases"]
        parts = phases["heuristic"], phases["cuts"], phases["build"] + phases["hand-over"], phases["solve"]
        rows.append([name, BEST[name], shown(name, cold, cap), shown(name, strong, cap), *parts, ratios[-1]])
    headers = ["Table", "Errors", "Cold LWtight", "`strong`", "Heuristic", "Cuts", "Build", "Solve", "Ratio"]
    print(markdown(headers, rows), f"\nGeometric mean: {geometric_mean(ratios):.0f} times sooner\n", sep="\n")


def compare_search(ledger: Ledger, cap: float, scip_cap: float) -> None:
    rows, over_scip, over_cold = [], [], []
    for name in SEARCH_TABLES:
        cold, scip = ledger.measure(cold_lwtight, name, cap), ledger.measure(scip_indicators, name, scip_cap)
        seconds = to_proof(name, ours(name, "builtin", 5, cap), cap)
        over_scip.append(to_proof(name, scip, scip_cap) / seconds)
        over_cold.append(to_proof(name, cold, cap) / seconds)
        rivals = shown(name, scip, scip_cap), shown(name, cold, cap)
        rows.append([name, BEST[name], seconds, *rivals, over_scip[-1], over_cold[-1]])
    headers = ["Table", "Errors", "Search", "SCIP", "Cold LWtight", "Ratio to SCIP", "Ratio to LWtight"]
    print(markdown(headers, rows))
    means = geometric_mean(over_scip), geometric_mean(over_cold)
    print("\nGeometric means: {:,.0f} and {:,.0f} times sooner".format(*means))


def time_building(rows: int = 20_000) -> None:
    problem, seconds = mipdisc.Problem(*mipdisc.datasets.ndc(rows, 6, 12)), []
    names = ("lw", "lwtight", "glover1", "rlp", "sps", "glen", "strong")
    for name in names:
        began = time.process_time()
        mipdisc.build(problem, name)
        seconds.append(time.process_time() - began)
    print(f"\nCPU seconds to build {rows:,} rows", markdown(names, [seconds]), sep="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cap", type=float, default=300.0, help="seconds for each HiGHS run")
    parser.add_argument("--scip-cap", type=float, default=600.0, help="seconds for each SCIP run")
    parser.add_argument("--ledger", type=Path, default=RESULTS / "proofs.json")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", mipdisc.MipdiscWarning)
    warm_up()
    ledger = Ledger(arguments.ledger)
    compare_strong(ledger, arguments.cap)
    compare_search(ledger, arguments.cap, arguments.scip_cap)
    time_building()


if __name__ == "__main__":
    main()
