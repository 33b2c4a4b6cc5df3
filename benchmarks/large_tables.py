"""Proofs on tall tables and under a feature limit, beside the conflict search and HiGHS.

python -m benchmarks.large_tables [CASE...] [--methods A,B] [--cap SECONDS] [--jobs N] [--gap SHARE]

The tables that are not generated are read from NAME.csv.gz in the folder `--tables`, with a column `label`.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mipdisc
from benchmarks.analyst import FEATURES, MISSED_YES, TARGET, loans
from benchmarks.common import markdown
from mipdisc import datasets
from mipdisc.families.planes import OnePlane
from mipdisc.heuristics.one_plane import plane_search
from mipdisc.runs.engines.heuristic import QuickStart
from mipdisc.runs.engines.search import ExactSearch
from mipdisc.runs.outcome import conclude
from mipdisc.runs.plan.request import START_SHARE
from mipdisc.runs.question import Question, Settings
from mipdisc.runs.steps import Step, run_steps
from mipdisc.timed_run import timed_run

# Each case's table and side constraints. An NDC table is its rows, features and seed.
CASES: dict[str, tuple[str | tuple[int, int, int], dict[str, Any]]] = {
    "skin": ("skin", {}),
    "ndc-100000x4": ((100_000, 4, 1), {}),
    "ndc-1000000x3": ((1_000_000, 3, 12), {}),
    "ndc-5000x5": ((5_000, 5, 1), {}),
    "ai4i": ("ai4i", {}),
    "rice": ("rice", {}),
    "ndc-100000x6": ((100_000, 6, 12), {}),
    "adult01-5": ("adult01", {"max_features": 5, "integer_weights": 5}),
    "adult01-7": ("adult01", {"max_features": 7}),
    "mushroom01-5": ("mushroom01", {"max_features": 5}),
    "loans": ("loans", {"max_features": FEATURES, "class_weight": {"yes": MISSED_YES}, "missing": "median"}),
}


def problem_of(case: str, folder: Path) -> mipdisc.Problem:
    source, options = CASES[case]
    if isinstance(source, tuple):
        return mipdisc.Problem(*datasets.ndc(*source))
    if source == "loans":
        table = loans(np.random.default_rng(0)).rename(columns={TARGET: "label"})
    else:
        table = pd.read_csv(folder / f"{source}.csv.gz")
    return mipdisc.Problem(table.drop(columns="label"), table["label"], **options)


def by_conflicts(problem: mipdisc.Problem, time_limit: float, jobs: int, gap: float) -> mipdisc.Result:
    """The conflict search alone."""
    search = ExactSearch(plane_search, only="conflicts")
    question = Question(problem, OnePlane(), Settings(jobs=jobs, gap=gap))
    with timed_run(time_limit, None, jobs) as deadline:
        outcome = run_steps(question, [Step(QuickStart(), START_SHARE), Step(search)], None, deadline)
        return conclude(problem, outcome, deadline.log)


def by_highs(problem: mipdisc.Problem, **options: Any) -> mipdisc.Result:
    return mipdisc.fit(problem, solver="highs", **options)


METHODS: dict[str, Callable[..., mipdisc.Result]] = {
    "default": mipdisc.fit,
    "conflicts": by_conflicts,
    "highs": by_highs,
}


def measure(method: str, problem: mipdisc.Problem, **options: Any) -> list[object]:
    began = time.process_time()
    try:
        result = METHODS[method](problem, **options)
    except mipdisc.InputError:  # a model that is too large to build
        return ["refused", None, None, None, None]
    gap = f"{1 - result.lower_bound / (result.errors or 1):.1%}"
    return [result.errors, result.lower_bound, gap, result.seconds, time.process_time() - began]


def load_kernels() -> None:
    X, y = datasets.ndc(3_000, 3, 1)
    mipdisc.fit(X, y)
    mipdisc.fit(X[:100], y[:100])
    mipdisc.fit(
        np.random.default_rng(0).integers(0, 2, (100, 14)), y[:100], max_features=3, integer_weights=2
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--methods", default=",".join(METHODS))
    parser.add_argument("--tables", type=Path, default=Path("tables"))
    parser.add_argument("--cap", type=float, default=60, help="seconds for each run")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--gap", type=float, default=0.0)
    flags, rows = parser.parse_args(), []
    if unknown := {*flags.cases} - {*CASES} | {*flags.methods.split(",")} - {*METHODS}:
        parser.error(f"no such case or method: {', '.join(sorted(unknown))}")
    load_kernels()
    for case in flags.cases or CASES:
        problem = problem_of(case, flags.tables)
        for method in flags.methods.split(","):
            options = {"time_limit": flags.cap, "jobs": flags.jobs, "gap": flags.gap}
            rows.append([case, method, *measure(method, problem, **options)])
            print(markdown([], rows[-1:]).splitlines()[-1], file=sys.stderr)
    print(markdown(["Case", "Method", "Errors", "Bound", "Gap", "Seconds", "Own CPU s"], rows))


if __name__ == "__main__":
    main()
