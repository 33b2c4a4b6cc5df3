"""The heuristic on large generated tables, beside logistic regression. Times are processor seconds."""

import argparse
import statistics
import time

from sklearn.linear_model import LogisticRegression

import mipdisc
from benchmarks.common import markdown, warm_up

SHAPES = ((100_000, 6), (1_000_000, 6), (5_000, 20), (20_000, 100))


def measure(rows: int, features: int, seeds: int) -> list[object]:
    X, y = mipdisc.datasets.ndc(rows, features, 12)
    errors, seconds = set(), []
    for seed in range(seeds):
        began = time.process_time()
        errors.add(mipdisc.fit(X, y, heuristic_only=True, time_limit=None, seed=seed).misclassified or 0)
        seconds.append(time.process_time() - began)
    began = time.process_time()
    logistic = LogisticRegression().fit(X, y)
    logistic_seconds = time.process_time() - began
    return [
        f"{rows:,} x {features}",
        " to ".join(f"{count:,}" for count in sorted({min(errors), max(errors)})),
        statistics.median(seconds),
        f"{(logistic.predict(X) != y).sum():,}",
        logistic_seconds,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = parser.parse_args().seeds
    warm_up()
    mipdisc.fit(*mipdisc.datasets.ndc(5_000, 6, 0), heuristic_only=True)  # loads the kernels of large tables
    headers = ["Table", "Errors", "Seconds", "Logistic regression: errors", "Its seconds"]
    print(markdown(headers, [measure(*shape, seeds) for shape in SHAPES]))


if __name__ == "__main__":
    main()
