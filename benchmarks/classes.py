"""Machines and oblique trees: accuracy on new rows, training errors over seeds, proofs, and large tables.

    python -m benchmarks classes FOLDER [holdout] [one-column] [machines] [proofs] [large]

FOLDER holds NAME.csv or NAME.csv.gz for each table, with the class in the last column. Times are processor
time, which includes that of a solver's own process. `holdout` and `one-column` need the extra `trees`.
"""

import argparse
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, make_classification
from sklearn.decomposition import PCA
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.tree import DecisionTreeClassifier

import mipdisc
from benchmarks.common import markdown
from mipdisc import datasets
from mipdisc.errors import import_extra

Table = tuple[np.ndarray, np.ndarray]

HOLDOUT = [
    "fetal", "balance3", "bank_train", "bupa", "cancer", "cleveland5", "glass6", "haberman", "ionosphere",
    "pima", "raisin", "wilt",
]  # fmt: skip
ONE_COLUMN = ["bank_train", "raisin", "wilt", "glass6", "pima"]
MACHINES = ["balance3", "glass6", "cleveland5", "segment", "digits", "clusters6", "clusters8", "clusters10"]
PROOFS = [("iris3", 1), ("balance3", 1), ("iris3", 2)]
CONTREE_SECONDS = 5  # for each fold; it then gives its best tree so far


def read(folder: Path, name: str) -> Table:
    """A table from the folder, or a generated one. Digits is projected, since its pixels are separable."""
    if name == "digits":
        X, y = load_digits(return_X_y=True)
        return PCA(12, svd_solver="full").fit_transform(X).round(4), y
    if name.startswith("clusters"):
        count = int(name.removeprefix("clusters"))
        shape = {"n_informative": 6, "n_redundant": 0, "n_clusters_per_class": 1, "class_sep": 1.5}
        return make_classification(60 * count, 6, n_classes=count, flip_y=0.03, random_state=count, **shape)
    table = pd.read_csv(next(folder.glob(f"{name}.csv*")))
    return table.iloc[:, :-1].to_numpy(float), pd.factorize(table.iloc[:, -1], sort=True)[0]


def timed(call: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    began = sum(os.times()[:4])
    return call(*arguments, **options), sum(os.times()[:4]) - began


def holdout(folder: Path, depth: int) -> None:
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    models = {
        "Default": mipdisc.ObliqueTreeClassifier(depth, time_limit=None),
        "Fewest errors": mipdisc.ObliqueTreeClassifier(
            depth, fewest_errors=True, heuristic_only=True, time_limit=None
        ),
        "CART": DecisionTreeClassifier(max_depth=depth, random_state=0),
        "ConTree": import_extra("pycontree", "trees").ConTree(depth, time_limit=CONTREE_SECONDS),
    }
    table = pd.DataFrame(index=HOLDOUT)
    for name in HOLDOUT:
        X, y = read(folder, name)
        for title, model in models.items():
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # ConTree's time limit
                scores, seconds = timed(
                    cross_validate, model, X, y, cv=folds, return_estimator=True, error_score="raise"
                )
            table.loc[name, title] = 100 * scores["test_score"].mean()
            if isinstance(model, mipdisc.ObliqueTreeClassifier):
                splits = [split for fitted in scores["estimator"] for split in fitted.rule_.splits]
                table.loc[name, f"{title}: terms"] = np.mean([np.count_nonzero(s.weights) for s in splits])
                table.loc[name, f"{title}: seconds"] = seconds / folds.n_splits
    table.loc["mean"] = table.mean()
    print(markdown([f"Depth {depth}", *table], table.round(1).astype(str).itertuples()), flush=True)


def one_column(folder: Path) -> None:
    rows = []
    for name in ONE_COLUMN:
        for depth in (2, 3):
            options = {"family": "tree", "depth": depth, "max_features": 1, "time_limit": None}
            proved, proof_seconds = timed(mipdisc.fit, *read(folder, name), **options)
            found, seconds = timed(mipdisc.fit, *read(folder, name), heuristic_only=True, **options)
            rows.append((name, depth, proved.errors, proved.status, proof_seconds, found.errors, seconds))
    print(markdown(["Table", "Depth", "Errors", "Status", "Seconds", "Heuristic alone", "Seconds"], rows))


def machines(folder: Path, seeds: int) -> None:
    rows = []
    for name in MACHINES:
        problem = mipdisc.Problem(*read(folder, name))
        runs = [timed(mipdisc.vns, problem, seed=seed) for seed in range(seeds)]
        errors = " ".join(map(str, sorted(result.errors for result, _ in runs)))
        shape = f"{len(problem.X):,} x {len(problem.features)}"
        rows.append((name, shape, len(problem.labels), errors, float(np.mean([run[1] for run in runs]))))
    print(markdown(["Table", "Shape", "Classes", "Errors on each seed", "Seconds"], rows), flush=True)


def proofs(folder: Path) -> None:
    """The default `fit`, which chooses whether to build a model."""
    rows = []
    for name, depth in PROOFS:
        result, seconds = timed(mipdisc.fit, *read(folder, name), depth=depth, time_limit=120)
        rows.append((name, depth if depth > 1 else "machine", result.errors, result.lower_bound, seconds))
    print(markdown(["Table", "Depth", "Errors", "Bound", "Seconds"], rows))


def large() -> None:
    X, side = datasets.ndc(100_000, 10, 1)
    problem = mipdisc.Problem(X, side + 2 * (X["x1"] + X["x2"] > 0))
    rules: dict[str, dict[str, Any]] = {
        "Machine": {},
        "Depth 3, fewest errors": {"depth": 3},
        "Depth 3, few terms": {"depth": 3, "fewest_errors": False},
    }
    rows = []
    for title, options in rules.items():
        result, seconds = timed(mipdisc.fit, problem, heuristic_only=True, time_limit=None, **options)
        rows.append((title, result.errors, seconds))
    print(markdown(["Rule", "Errors", "Seconds"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["holdout", "one-column", "machines", "proofs", "large"])
    parser.add_argument("--depths", type=int, nargs="+", default=[2], help="of the trees in holdout")
    parser.add_argument("--seeds", type=int, default=10, help="of each machine")
    arguments = parser.parse_args()
    for depth in (1, 2):  # load the kernels
        mipdisc.vns(mipdisc.Problem(*read(arguments.folder, "glass6")), depth=depth, budget=0.1)
    if "holdout" in arguments.parts:
        for depth in arguments.depths:
            holdout(arguments.folder, depth)
    if "one-column" in arguments.parts:
        one_column(arguments.folder)
    if "machines" in arguments.parts:
        machines(arguments.folder, arguments.seeds)
    if "proofs" in arguments.parts:
        proofs(arguments.folder)
    if "large" in arguments.parts:
        large()


if __name__ == "__main__":
    main()
