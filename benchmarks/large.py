"""`fit(X, y, heuristic_only=True)` on large NDC tables: errors, time and memory beside linear baselines.

Times are CPU seconds of the whole call. The memory part needs Linux.
"""

import argparse
import resource
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import numpy as np
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import mipdisc
from benchmarks.common import markdown, warm_up
from mipdisc import datasets
from mipdisc.arrays import Floats, Ints

TABLE_SEEDS = (12, 17)
MEMORY_CAP = 6  # times the data, beyond the imports

Value = TypeVar("Value")


def arrays(rows: int, features: int, seed: int) -> tuple[Floats, Ints]:
    X, y = datasets.ndc(rows, features, seed)
    return np.ascontiguousarray(X), y.to_numpy()


def clocked(call: Callable[[], Value]) -> tuple[Value, float]:
    began = time.process_time()
    return call(), time.process_time() - began


def ours(X: Floats, y: Ints, seeds: range, **options: Any) -> tuple[list[int], float]:
    """Each seed's errors, and the median seconds."""
    fit = partial(mipdisc.fit, X, y, heuristic_only=True, time_limit=None, **options)
    runs = [clocked(partial(fit, seed=seed)) for seed in seeds]
    return [result.misclassified or 0 for result, _ in runs], statistics.median(
        seconds for _, seconds in runs
    )


def logistic(X: Floats, y: Ints) -> tuple[int, float]:
    """The errors of scikit-learn's default fit, and the median seconds of three."""
    runs = [clocked(lambda: LogisticRegression().fit(X, y)) for _ in range(3)]
    return int((runs[0][0].predict(X) != y).sum()), statistics.median(seconds for _, seconds in runs)


def rlp_errors(X: Floats, y: Ints) -> int:
    """RLP through its dual, which has one constraint for each feature and so suits a million rows."""
    rows = np.column_stack([X / X.std(axis=0), np.ones(len(y))]) * (2 * y - 1)[:, None]
    bounds = np.column_stack([np.zeros(len(y)), len(y) / np.bincount(y)[y]])
    dual = linprog(
        -np.ones(len(y)),
        A_eq=rows.T,
        b_eq=np.zeros(rows.shape[1]),
        bounds=bounds,
        method="highs-ipm",
        options={"presolve": False},
    )
    return int((rows @ -dual.eqlin.marginals <= 0).sum())


def between(errors: list[int]) -> str:
    return " to ".join(f"{value:,}" for value in sorted({min(errors), max(errors)}))


def many_rows(rows: int, seeds: int, long_budget: float) -> None:
    lines, seconds = [], {}
    for seed in TABLE_SEEDS:
        for size in (rows // 10, rows):
            X, y = arrays(size, 6, seed)
            errors, seconds[seed, size] = ours(X, y, range(seeds))
            best = min(errors + ours(X, y, range(seeds, seeds + 1), budget=long_budget)[0])
            baseline, baseline_seconds = logistic(X, y)
            rivals = baseline, int((LinearSVC().fit(X, y).predict(X) != y).sum()), rlp_errors(X, y)
            found = between(errors), f"{best:,}", f"{max(errors) / best - 1:.3%}"
            times = seconds[seed, size], baseline_seconds, seconds[seed, size] / baseline_seconds
            lines.append([f"{size:,} x 6, seed {seed}", *found, *(f"{count:,}" for count in rivals), *times])
    headers = ["Table", "Errors", "Best of any run", "Worst gap", "Logistic", "`LinearSVC`", "RLP"]
    print(markdown([*headers, "Seconds", "Logistic's seconds", "Ratio"], lines), end="\n\n")
    for seed in TABLE_SEEDS:
        growth = seconds[seed, rows] / seconds[seed, rows // 10]
        print(f"Seed {seed}: ten times the rows take {growth:.1f} times the time")


def other_shapes(seeds: int) -> None:
    lines = []
    for rows, features, depth in ((20_000, 100, 1), (5_000, 20, 1), (5_000, 20, 3)):
        X, y = arrays(rows, features, 1)
        errors, seconds = ours(X, y, range(seeds), depth=depth)
        baseline, baseline_seconds = logistic(X, y)
        lines.append(
            [f"{rows:,} x {features}", depth, between(errors), f"{baseline:,}", seconds, baseline_seconds]
        )
    print(
        "",
        markdown(["Table", "Depth", "Errors", "Logistic", "Seconds", "Logistic's seconds"], lines),
        sep="\n",
    )


def status_bytes(field: str) -> int:
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(field))
    return 1024 * int(line.split()[1])


def capped_peak(saved: Path, data_bytes: int) -> float:
    """Load a table and fit it under a cap on the address space. The peak counts the table itself."""
    mipdisc.fit(*arrays(5_000, 6, 0), heuristic_only=True)
    cap, before = status_bytes("VmSize") + MEMORY_CAP * data_bytes, status_bytes("VmRSS")
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    with np.load(saved) as stored:
        X, y = stored["X"], stored["y"]
    mipdisc.fit(X, y, heuristic_only=True)
    return (status_bytes("VmHWM") - before) / data_bytes


def memory(rows: int) -> None:
    X, y = arrays(rows, 6, TABLE_SEEDS[0])
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as process:
        np.savez(saved := Path(folder) / "table.npz", X=X, y=y)
        peak = process.submit(capped_peak, saved, X.nbytes).result()
    print(f"\nPeak memory beyond the imports at {rows:,} x 6: {peak:.1f} times X, capped at {MEMORY_CAP}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the larger tables")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--other-seeds", type=int, default=3, help="for the wide table and the tree")
    parser.add_argument(
        "--long-budget", type=float, default=10.0, help="of one more run, to find the best value"
    )
    arguments = parser.parse_args()
    warm_up()
    many_rows(arguments.rows, arguments.seeds, arguments.long_budget)
    other_shapes(arguments.other_seeds)
    memory(arguments.rows)


if __name__ == "__main__":
    main()
