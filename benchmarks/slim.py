"""SLIM's proofs, on MIPLIB's adult-regularized and on tables with a dear and a cheap price for a column.

FOLDER holds the tables as NAME.csv or NAME.csv.gz, with the class in the column `label`. The cap is in
processor seconds, so that a busy machine changes no result.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import pandas as pd

import mipdisc
from benchmarks.common import RESULTS, Ledger, markdown
from benchmarks.hard_margin import on_processor_time

MIPLIB = {"feature_price": 325.61, "weight_price": 0.353924}
MIPLIB_BEST = 7022.953543478  # in version 31 of MIPLIB 2017's list of solutions

# The tables, with the price of a column as a share of the rows. None stands for MIPLIB's prices.
CASES = [
    ("adult01", None),
    ("mushroom01", 0.01),
    ("haberman", 0.01),
    ("cancer", 0.01),
    ("cancer", 0.001),
    ("mammo", 0.01),
    ("mammo", 0.001),
    ("bupa", 0.01),
    ("cleveland", 0.01),
    ("pima", 0.01),
]


def solved(folder: Path, name: str, share: float | None, cap: float) -> list[Any]:
    table = pd.read_csv(next(folder.glob(f"{name}.csv*")))
    problem = mipdisc.Problem(table.drop(columns="label"), table.label, integer_weights=10)
    prices, began = {"feature_price": share * len(table)} if share else MIPLIB, time.process_time()
    result = mipdisc.fit(problem, formulation="slim", model_options=prices, time_limit=cap, jobs=1)
    seconds = time.process_time() - began
    assert share or (result.objective_bound or 0) <= MIPLIB_BEST + 1e-4, (
        "the bound passes a published solution"
    )
    return [
        f"{name} ({len(table):,} x {len(problem.columns)})",
        f"{prices['feature_price']:g}",
        result.rule.width,
        f"{result.errors:,}",
        f"{result.objective:,.4f}",
        "proved" if result.status == "optimal" else f"{result.objective_bound:,.1f}",
        round(seconds, 1),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cap", type=float, default=20.0)
    arguments, ledger = parser.parse_args(), Ledger(RESULTS / "slim.json")
    for name in ("cancer", "mammo"):  # to load the kernels, so that no timed run pays for them
        solved(arguments.folder, name, 0.01, 300.0)
    with on_processor_time():
        rows = [ledger.measure(solved, arguments.folder, *case, arguments.cap) for case in CASES]
    print(markdown(["Table", "Price", "Columns", "Errors", "Objective", "Bound", "Seconds"], rows))


if __name__ == "__main__":
    main()
