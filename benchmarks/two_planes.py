"""The search for several planes: against brute force, beside cold `sps` on HiGHS, and on harder questions.

Every timed run has one thread, and times are processor seconds. The runs of `sps` are kept in the ledger.
"""

import argparse
import math
import os
import tempfile
import time
import warnings
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

import mipdisc
from benchmarks.common import RESULTS, Ledger, markdown, table

TABLES = ("iris", "echocardiogram", "haberman", "cancer")
PARTS = ("brute", "sps", "strong", "deeper", "certificates")
REGION = {"depth": 2, "formulation": "glen", "solver": "builtin"}


def problem_named(name: str) -> mipdisc.Problem:
    """A named table, or a CSV file with the column `label`."""
    if not name.endswith(".csv"):
        return table(name)
    rows = pd.read_csv(name)
    return mipdisc.Problem(rows.drop(columns="label"), rows["label"])


def timed(name: str, **options: Any) -> dict[str, Any]:
    problem, before = problem_named(name), _processor_seconds()
    result = mipdisc.fit(problem, **options).to_dict()
    return result | {"processor": _processor_seconds() - before}


def _processor_seconds() -> float:
    """Of this process and of the solvers that it has run."""
    return time.process_time() + sum(os.times()[2:4])


def _proof(name: str) -> dict[str, Any]:
    """A run of under a second is noisy, so it is the median of five."""
    runs = [timed(name, depth=2, time_limit=None)]
    if runs[0]["processor"] < 1:
        runs += [timed(name, depth=2, time_limit=None) for _ in range(4)]
    return sorted(runs, key=lambda run: run["processor"])[len(runs) // 2]


def beside_sps(names: list[str], cap: float, times: float, ledger: Ledger) -> str:
    """`sps` stops at `cap` seconds, or at so many `times` the search's."""
    rows = []
    for name in names:
        ours = _proof(name)
        limit = min(cap, times * ours["seconds"])
        sps = ledger.measure(timed, name, depth=2, formulation="sps", warm_start=False, time_limit=limit)
        over = "over " * (sps["status"] == "time_limit")
        rival = f"{over}{sps['processor']:.1f}", f"{over}{sps['processor'] / ours['processor']:.0f}"
        rows.append([Path(name).stem, _cell(ours), ours["nodes"], ours["processor"], sps["errors"], *rival])
    return markdown(["Table", "Errors", "Nodes", "Search, s", "`sps` errors", "`sps`, s", "Ratio"], rows)


def compared(names: list[str], cap: float, questions: dict[str, dict[str, Any]]) -> str:
    rows = []
    for name in names:
        runs = [timed(name, time_limit=cap, **options) for options in questions.values()]
        rows.append([Path(name).stem, *(cell for run in runs for cell in (_cell(run), run["processor"]))])
    return markdown(["Table", *(cell for title in questions for cell in (title, "s"))], rows)


def certificates(names: list[str]) -> str:
    """A fit checks its own certificate, so its time includes a check."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            path = Path(folder, "proof")
            run = timed(name, depth=2, time_limit=None, certificate=path)
            sizes = run["nodes"], run["processor"], path.stat().st_size / 1e6
            rows.append([Path(name).stem, _cell(run), *sizes, "yes" if run["certified"] else "no"])
    return markdown(["Table", "Errors", "Nodes", "Search and check, s", "MB", "Certified"], rows)


def _cell(run: dict[str, Any]) -> str:
    return f"{run['errors']}" + (", proved" if run["status"] == "optimal" else f" ≥ {run['lower_bound']}")


def against_brute_force(tables: int) -> str:
    """Raises at the first table whose search or certificate disagrees with the exact optimum."""
    tests = import_module("tests.search.test_trees")  # by name, since the tests are not type-checked
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proof")
        for seed, kind in product(range(tables), tests.KINDS):
            rows = tests.small if seed % 5 == 0 else tests.tiny
            start = tests.poor_start(seed, rows) if seed % 7 < 3 else False
            options = {"jobs": 1 + seed // 2 % 2, "budget": 0, "time_limit": None}
            tests.assert_proves_the_optimum(kind, seed, path, rows, warm_start=start, **options)
            if seed % 4 == 0:
                tests.assert_stops_with_a_true_bound(kind, seed, path, 1 + seed % 37, rows, **options)
    return f"{tables} small tables agree with brute force, as trees of depth 2 and 3 and as regions."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument(
        "tables", nargs="*", default=TABLES, help="names, or CSV files with the column `label`"
    )
    parser.add_argument("--cap", type=float, default=600.0, help="the seconds of a run that may not close")
    parser.add_argument(
        "--times", type=float, default=math.inf, help="cap sps at this multiple of the search"
    )
    parser.add_argument("--count", type=int, default=400, help="the tables to check against brute force")
    parser.add_argument("--ledger", type=Path, default=RESULTS / "two_planes.json")
    arguments = parser.parse_args()
    names, cap = arguments.tables, arguments.cap
    if arguments.part == "brute":
        print(against_brute_force(arguments.count))
        return
    warnings.simplefilter("ignore", mipdisc.MipdiscWarning)
    for options in ({"depth": 2}, REGION, {"depth": 2, "formulation": "sps", "time_limit": 0.5}):
        timed("iris", **options)  # load the kernels and the lazy imports
    if arguments.part == "sps":
        print(beside_sps(names, cap, arguments.times, Ledger(arguments.ledger)))
    elif arguments.part == "strong":
        print(compared(names, cap, {"`strong` on HiGHS": {"depth": 2, "solver": "highs"}}))
    elif arguments.part == "deeper":
        print(compared(names, cap, {"Depth 3": {"depth": 3}, "Region of 2 planes": REGION}))
    else:
        print(certificates(names))


if __name__ == "__main__":
    main()
