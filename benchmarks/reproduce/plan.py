"""How much to run, and the measurements that the experiments are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mipdisc
from benchmarks.common import Ledger, compared
from mipdisc import datasets

UCI = ("cancer", "echocardiogram", "glass_windows", "hepatitis", "housing", "iris")
NDC = ("ndc_a", "ndc_b", "ndc_c", "ndc_d", "ndc_e")
# By table, the rows of a sample on which a cold LWtight closes in a few seconds.
SAMPLES = (
    ("cancer", 220),
    ("echocardiogram", 50),
    ("glass_windows", 160),
    ("hepatitis", 110),
    ("housing", 120),
    ("iris", 40),
    ("ndc_a", 180),
    ("ndc_b", 100),
    ("ndc_c", 70),
    ("ndc_e", 60),
)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The defaults are the papers' own protocols, with a cap on each solve. They take days."""

    cap: float = 3600.0  # seconds for one fit of a whole table
    fold_cap: float = 120.0  # seconds for one fold
    left_out: int | None = None  # how many rows, drawn at random, leave-one-out tries; None for all
    margins: int | None = None  # how many of the printed margins, from the best for SPS; None for all
    tree_solvers: Sequence[str] = ("highs", "highs")  # for SPS, and for Glen
    tree_modes: Sequence[str] = ("cold", "warm")
    order_folds: int | str = "loo"
    uci: tuple[str, ...] = UCI
    whole: Sequence[str] = UCI + NDC
    solvers: Sequence[str] = ("highs", "cbc", "glpk")
    samples: tuple[tuple[str, int], ...] = SAMPLES
    draws: int = 5  # of each sample
    sample_cap: float = 60.0
    slow_to_close: tuple[str, ...] = ("cancer", "housing")
    limits: tuple[float, ...] = (1.0, 10.0, 60.0)
    quick_to_close: tuple[str, ...] = (
        "glass_windows",
        "hepatitis",
        "echocardiogram",
        "ndc_a",
        "iris",
        "cancer",
    )
    tree_table: str = "cancer"
    sizes: tuple[int, ...] = (*range(2_000, 20_001, 2_000), 100_000)
    tables_a_size: int = 10
    orders: int = 10
    banks: tuple[Path, str] | None = None  # a CSV file, and its column of labels


QUICK = Plan(
    cap=15.0,
    fold_cap=2.0,
    left_out=10,
    order_folds=10,
    draws=1,
    limits=(1.0, 10.0),
    quick_to_close=("glass_windows", "hepatitis"),
    sizes=(2_000, 5_000, 10_000, 20_000, 100_000),
    tables_a_size=1,
    orders=4,
)


@dataclass(frozen=True)
class Bench:
    plan: Plan
    ledger: Ledger
    folder: Path

    def compare(self, names: Sequence[str], cap: float, **options: Any) -> list[dict[str, Any]]:
        """The experiments share a file for each cap, so that none repeats another's run."""
        return compared(names, time_limit=cap, output=self.folder / f"runs-{cap:g}s.csv", **options)

    def compare_samples(self, **options: Any) -> pd.DataFrame:
        """The runs on every sample. Their seconds are processor time, which other jobs hardly change."""
        plan = self.plan
        tables = {
            f"{name} {rows} #{draw}": _sample(name, rows, draw)
            for draw in range(plan.draws)
            for name, rows in plan.samples
        }
        options |= {"solvers": plan.solvers, "time_limit": plan.sample_cap}
        runs = mipdisc.compare(tables, output=self.folder / "samples.csv", **options)
        if runs.attrs["interrupted"]:
            raise KeyboardInterrupt
        return runs.assign(seconds=runs["cpu_seconds"])


def _sample(name: str, rows: int, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    X, y = datasets.load(name)
    kept = np.random.default_rng(seed).permutation(len(X))[:rows]
    return X.iloc[kept], y.iloc[kept]


def cross_validated(
    name: str, folds: int | str, order: int = 0, rows: int | None = None, **options: Any
) -> dict[str, Any]:
    """`order` above 0 seeds a shuffle of the columns, and `rows` takes that many, evenly spaced."""
    X, y = datasets.load(name)
    if rows:
        kept = np.linspace(0, len(X) - 1, rows).astype(int)
        X, y = X.iloc[kept], y.iloc[kept]
    if order:
        X = X[np.random.default_rng(order).permutation(X.columns)]
    scores = mipdisc.evaluate(X, y, folds=folds, baselines=False, **options)
    return {
        "accuracy": 100 * scores.accuracy,
        "closed": sum(result.status.startswith("optimal") for result in scores.results),
    }


def time_or_bound(run: dict[str, Any]) -> object:
    """The seconds of a run that closed its model, or else how far its bound got."""
    return run["seconds"] if run["closed"] else f"open at {run['model_bound'] or 0:.3g}"
