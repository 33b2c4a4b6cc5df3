"""Time to a proof of the best plane: `strong` and the builtin search, beside cold LWtight and SCIP.

Every run has one thread, and every figure is processor time. A rival that ends without a true proof counts
with the time that it used, so its ratio is a lower bound. The rivals' runs are kept in the ledger and in a
file beside it: delete those files to repeat them. Our own runs are always made afresh.
"""

import argparse
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mipdisc
from benchmarks.common import BEST, RESULTS, Ledger, compared, geometric_mean, grouped, markdown, warm_up
from benchmarks.scip_peer import scip_indicators

TABLES = ("glass_windows", "ndc_a", "echocardiogram", "hepatitis", "cancer", "ndc_b", "iris")
Runs = dict[str, dict[str, Any]]  # by table


def cold_lwtight(names: Sequence[str], cap: float, ledger: Ledger) -> Runs:
    output = ledger.path.with_name(f"{ledger.path.stem}-{cap:g}s.csv")
    runs = compared(names, formulations="lwtight", warm_modes="cold", time_limit=cap, output=output)
    return {run["table"]: run for run in runs}


def ours(names: Sequence[str], solver: str, seeds: int, cap: float) -> Runs:
    """Each table's run of median time."""
    runs = compared(names, solvers=solver, seeds=range(seeds), time_limit=cap)
    by_time = grouped(sorted(runs, key=lambda run: run["cpu_seconds"]), "table")
    return {name: group[(seeds - 1) // 2] for (name,), group in by_time.items()}


def is_proof(name: str, run: dict[str, Any]) -> bool:
    return run["status"] == "optimal" and run["errors"] == BEST[name]


def shown(name: str, run: dict[str, Any]) -> str:
    seconds = f"{run['cpu_seconds']:.3g}"
    return seconds if is_proof(name, run) else f"no proof in {seconds} (bound {run['lower_bound']:g})"


def print_ratio(title: str, rival: Runs, own: Runs) -> None:
    """The geometric mean over the tables on which our run ended in a proof."""
    proved = [name for name in own if is_proof(name, own[name])]
    if proved:
        ratio = geometric_mean(rival[name]["cpu_seconds"] / own[name]["cpu_seconds"] for name in proved)
        print(f"{title}: {ratio:,.1f} times sooner, over {len(proved)} of {len(own)} tables")


def time_building(rows: int = 20_000) -> None:
    problem, seconds = mipdisc.Problem(*mipdisc.datasets.ndc(rows, 6, 12)), []
    names = ("lw", "lwtight", "glover1", "rlp", "sps", "glen", "strong")
    for name in names:
        began = time.process_time()
        mipdisc.build(problem, name)
        seconds.append(time.process_time() - began)
    print(f"\nSeconds to build a model of {rows:,} rows", markdown(names, [seconds]), sep="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=BEST, default=TABLES, metavar="NAME")
    parser.add_argument("--cap", type=float, default=300.0, help="seconds for each run")
    parser.add_argument("--seeds", type=int, default=3, help="for `strong`; the search always has five")
    parser.add_argument("--ledger", type=Path, default=RESULTS / "proofs.json")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", mipdisc.MipdiscWarning)
    warm_up()
    ledger, names, cap = Ledger(arguments.ledger), arguments.tables, arguments.cap
    cold = cold_lwtight(names, cap, ledger)
    scip = {name: ledger.measure(scip_indicators, name, cap) for name in names}
    strong, search = ours(names, "highs", arguments.seeds, cap), ours(names, "builtin", 5, cap)
    rows = (
        [name, BEST[name], *(shown(name, runs[name]) for runs in (cold, scip, strong, search))]
        for name in names
    )
    print(markdown(["Table", "Errors", "Cold LWtight", "SCIP", "`strong`", "Search"], rows), end="\n\n")
    print_ratio("`strong` against cold LWtight", cold, strong)
    print_ratio("The search against cold LWtight", cold, search)
    print_ratio("The search against SCIP", scip, search)
    time_building()


if __name__ == "__main__":
    main()
