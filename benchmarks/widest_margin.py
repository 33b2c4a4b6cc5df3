"""Does the widest margin among the planes with the fewest errors predict better than any other of them?"""

import argparse

import numpy as np
from sklearn.model_selection import StratifiedKFold

import mipdisc
from benchmarks.common import markdown, table

TABLES = ("echocardiogram", "glass_windows", "hepatitis", "iris", "new_thyroid", "cancer", "ndc_a", "ndc_b")
PRICES = (1e6, 1.0)


def measure(name: str, folds: int, seed: int) -> list[float]:
    """The held-out accuracies in percent, and the folds in which the large C has the fewest errors too."""
    problem = table(name)
    X, y, right, ties = problem.X, problem.classes, np.zeros(1 + len(PRICES)), 0
    for train, test in StratifiedKFold(folds, shuffle=True, random_state=seed).split(X, y):
        results = [mipdisc.fit(X[train], y[train])]
        results += [
            mipdisc.fit(X[train], y[train], formulation="hard_margin", model_options={"C": C}) for C in PRICES
        ]
        right += [np.sum(result.rule.predict(X[test]) == y[test]) for result in results]
        ties += results[1].errors == results[0].errors
    return [*(100 * right / len(y)), ties]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", default=TABLES)
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    scores = {name: measure(name, arguments.folds, arguments.seed) for name in arguments.tables}
    headers = ["Table", "Fewest errors", "C = 1,000,000", "C = 1", "Folds with equal training errors"]
    print(markdown(headers, ([name, *row] for name, row in scores.items())))
    values = np.array(list(scores.values()))
    for column in (1, 2):
        gains = values[:, column] - values[:, 0]
        print(
            f"Gain, {headers[column + 1]}: {gains.mean():+.2f} ± {gains.std(ddof=1) / len(gains) ** 0.5:.2f}"
        )


if __name__ == "__main__":
    main()
