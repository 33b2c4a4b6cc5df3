"""What few training errors buy on unseen rows: NDC tables with outliers, and cross-validation on cancer."""

import argparse
import statistics
import time
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import mipdisc
from benchmarks.common import markdown, warm_up
from mipdisc import datasets
from mipdisc.arrays import Floats, Ints

TEST_ROWS = 20_000
SHAPES = ((200, 6), (2_000, 6), (20_000, 6), (1_000, 20))
SHARES = (0.05, 0.1, 0.2)
OUTLIER_STRETCH = 3.0


def spoiled(X: Floats, y: Ints, kind: str, share: float, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """Give a share of the rows the other label. As outliers, they also move away from the table's centre."""
    X, y, rows = X.copy(), y.copy(), rng.permutation(len(y))[: round(share * len(y))]
    y[rows] = 1 - y[rows]
    if kind == "outliers":
        centre = X.mean(axis=0)
        X[rows] = centre + OUTLIER_STRETCH * (X[rows] - centre)
    return X, y


def accuracies(rows: int, features: int, seed: int, kind: str, share: float) -> list[float]:
    """Ours, logistic regression's and the linear SVM's, in percent, on clean rows of the same clusters."""
    X, y = map(np.asarray, datasets.ndc(rows + TEST_ROWS, features, seed))
    train = spoiled(X[:rows], y[:rows], kind, share, np.random.default_rng(seed))
    rule = mipdisc.fit(*train, heuristic_only=True, time_limit=None).rule
    assert rule is not None
    rivals = (
        make_pipeline(StandardScaler(), model).fit(*train) for model in (LogisticRegression(), LinearSVC())
    )
    return [100 * float(np.mean(model.predict(X[rows:]) == y[rows:])) for model in (rule, *rivals)]


def outliers(tables: int) -> None:
    lines = []
    for rows, features in SHAPES:
        for kind, share in (("clean", 0.0), ("flipped", 0.1), *(("outliers", share) for share in SHARES)):
            scores = np.array([accuracies(rows, features, 100 + seed, kind, share) for seed in range(tables)])
            gains = scores[:, 0] - scores[:, 1:].max(axis=1)
            cells = [f"{mean:.2f}" for mean in scores.mean(axis=0)]
            gain = f"{gains.mean():+.2f} ± {statistics.stdev(gains) / tables**0.5:.2f}"
            training = f"{share:.0%} {kind}" if share else kind
            lines.append([f"{rows:,} x {features}", training, *cells, gain, int((gains > 0).sum())])
    headers = ["Table", "Training rows", "mipdisc", "Logistic", "Linear SVM", "Gain on the better"]
    print(markdown([*headers, f"Wins of {tables}"], lines), end="\n\n")


def cancer(folds: int | str, budget: float) -> None:
    rules: dict[str, dict[str, Any]] = {
        "SPS tree, depth 3": {"depth": 3},
        "Glen's region, 3 planes": {"depth": 3, "formulation": "glen"},
        "One plane": {},
    }
    lines, (X, y) = [], datasets.load("cancer")
    for name, options in rules.items():
        began = time.process_time()
        scores = mipdisc.evaluate(
            X,
            y,
            folds=folds,
            baselines=not options,
            heuristic_only=True,
            time_limit=None,
            budget=budget,
            **options,
        )
        training = statistics.mean(result.errors or 0 for result in scores.results)
        seconds = time.process_time() - began
        lines.append([name, f"{scores.accuracy:.2%}", scores.errors, f"{training:.1f}", seconds])
        lines += [
            [key, f"{rival.accuracy:.2%}", rival.errors, None, None]
            for key, rival in scores.baselines.items()
        ]
    print(markdown(["Rule", "Accuracy", "Held-out errors", "Mean training errors", "CPU seconds"], lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=10, help="NDC tables of each shape; 0 skips that part")
    parser.add_argument("--folds", default="loo", help="on cancer: a number, or loo; 0 skips that part")
    parser.add_argument("--budget", type=float, default=0.05, help="of each fit on cancer")
    arguments = parser.parse_args()
    warm_up()
    if arguments.tables:
        outliers(arguments.tables)
    if arguments.folds != "0":
        cancer(arguments.folds if arguments.folds == "loo" else int(arguments.folds), arguments.budget)


if __name__ == "__main__":
    main()
