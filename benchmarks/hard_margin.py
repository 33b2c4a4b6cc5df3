"""The hard-margin SVM on Brooks's instances, beside the published values.

Those values are of Santana, Serrano, Schiffer and Vidal (2022). FOLDER holds each table as NAME.csv.gz, with
its class in the column `label`. It also holds `published.csv`, with the columns table, rows, features, C,
best and bound. Each cap is in processor seconds, so that a busy machine changes no result. A case that one
cap does not prove is run again from nothing with the next.
"""

import argparse
import time
from contextlib import AbstractContextManager
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

import mipdisc
from benchmarks.common import RESULTS, Ledger, geometric_mean, markdown
from mipdisc import clock

# The published values have the tolerances of a MIP solver: a case counts as closed at this relative gap, and
# a value may be this much below that of any real plane.
TOLERANCE = 1e-4


def on_processor_time() -> AbstractContextManager[object]:
    """Make time limits count processor seconds."""
    stand_in = SimpleNamespace(monotonic=time.process_time, process_time=time.process_time)
    return mock.patch.object(clock, "time", stand_in)


def solved(folder: Path, name: str, C: float, cap: float, solver: str = "builtin") -> dict[str, Any]:
    """One run. Its objective is recounted here from the rule's own numbers."""
    table = pd.read_csv(folder / f"{name}.csv.gz")
    problem, began = mipdisc.Problem(table.drop(columns="label"), table.label), clock.processor_seconds()
    options = {"C": C, "standardise": False}
    result = mipdisc.fit(
        problem,
        formulation="hard_margin",
        model_options=options,
        solver=solver,
        time_limit=cap,
        warm_start=solver == "builtin",
    )
    seconds, plane = clock.processor_seconds() - began, problem.plane_of(result.rule)
    scores = np.where(problem.y, 1, -1) * (problem.X @ plane[:-1] - plane[-1])
    objective = float(plane[:-1] @ plane[:-1] / 2 + C * np.count_nonzero(scores < 1 - 1e-9))
    assert np.isclose(objective, result.objective or 0.0, rtol=1e-9), (name, C)
    is_proved = result.status in ("optimal", "optimal_for_model")
    return {
        "ours": objective,
        "our_bound": result.objective_bound,
        "proved": is_proved,
        "used": seconds,
        "cap": cap,
    }


def measured(folder: Path, cases: pd.DataFrame, caps: list[float], ledger: Ledger) -> pd.DataFrame:
    """Each case's last run. A call that was stopped goes on from the ledger."""
    runs: dict[Any, dict[str, Any]] = {}
    for cap in caps:
        for index, name, C in zip(cases.index, cases.table, cases.C, strict=True):
            if not runs.get(index, {}).get("proved"):
                runs[index] = ledger.measure(solved, folder, name, C, cap)
    return cases.join(pd.DataFrame.from_dict(runs, orient="index"))


def report(runs: pd.DataFrame) -> None:
    """The counts, and then every case that was open or that we do not prove."""
    runs = runs.assign(gap=1 - runs.bound / runs.best, our_gap=1 - runs.our_bound / runs.ours)
    is_open, is_worse = runs.gap > TOLERANCE, runs.ours > runs.best * (1 + TOLERANCE)
    counts = {
        "Cases": runs.proved | True,
        "Proved": runs.proved,
        "Proved within 10 s": runs.proved & (runs.used <= 10),
        "Proved within 1 s": runs.proved & (runs.used <= 1),
        "Not proved, with a narrower gap": ~runs.proved & (runs.our_gap < runs.gap),
        "Not proved, with a wider gap": ~runs.proved & (runs.our_gap >= runs.gap),
        "A better value": runs.ours < runs.best * (1 - TOLERANCE),
        "A worse value": is_worse,
    }
    lines = ([name, int(rows[is_open].sum()), int(rows[~is_open].sum())] for name, rows in counts.items())
    print(markdown(["", "Published as open", "Published as closed"], lines), end="\n\n")
    headers = ["Table", "Features", "C", "Published", "Its bound", "Ours", "Our bound", "Seconds"]
    shown = runs[is_open | is_worse | ~runs.proved].to_dict("records")
    print(markdown(headers, map(_line, shown)))
    print(
        f"\nOur bound over the published value is at most 1 + {(runs.our_bound / runs.best).max() - 1:.1e}."
    )
    print(f"The closed cases take {runs.used[~is_open].median():.2f} s at the median.")
    false = runs[runs.our_bound > runs.best * (1 + TOLERANCE / 10)]
    if len(false):
        raise SystemExit(f"These bounds pass a published solution's value:\n{false.to_string()}")


def _line(run: dict[str, Any]) -> list[object]:
    best, bound, ours, our_bound = (f"{run[name]:,.2f}" for name in ("best", "bound", "ours", "our_bound"))
    return [
        run["table"],
        run["features"],
        run["C"],
        best,
        bound,
        ours,
        "proved" if run["proved"] else our_bound,
        run["used"],
    ]


def against_scip(folder: Path, runs: pd.DataFrame, cap: float, ledger: Ledger) -> None:
    """SCIP's time is the processor time that it used, whether or not it closed the model within `cap`."""
    lines = []
    for run in runs[runs.proved].to_dict("records"):
        scip = ledger.measure(solved, folder, run["table"], run["C"], cap, "scip")
        lines.append(
            [run["table"], run["C"], run["used"], scip["used"], scip["proved"], scip["used"] / run["used"]]
        )
    print(markdown(["Table", "C", "Ours", "SCIP", "SCIP closed it", "Ratio"], lines))
    print(f"\nThe geometric mean of the ratios is {geometric_mean(line[-1] for line in lines):.0f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--caps", type=float, nargs="+", default=[60.0], help="in processor seconds")
    parser.add_argument("--only", default="rows > 0", help="a pandas query that chooses the cases")
    parser.add_argument("--sample", type=int, help="draw this many of those cases, with the seed 0")
    parser.add_argument("--scip", type=float, help="also run SCIP, for this many seconds of wall time")
    parser.add_argument("--ledger", type=Path, default=RESULTS / "hard_margin.json")
    arguments = parser.parse_args()
    cases, ledger = (
        pd.read_csv(arguments.folder / "published.csv").query(arguments.only),
        Ledger(arguments.ledger),
    )
    cases = cases.sample(arguments.sample, random_state=0).sort_index() if arguments.sample else cases
    mipdisc.fit(*mipdisc.datasets.ndc(100, 3, 0), formulation="hard_margin")  # which loads the kernels
    with on_processor_time():
        runs = measured(arguments.folder, cases, arguments.caps, ledger)
    report(runs)
    if arguments.scip:
        against_scip(arguments.folder, runs, arguments.scip, ledger)


if __name__ == "__main__":
    main()
