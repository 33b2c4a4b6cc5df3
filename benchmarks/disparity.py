"""Limits on the disparity between groups: proofs, the heuristic, and a comparison with Fairlearn.

    python -m benchmarks disparity FOLDER [--proofs] [--fairlearn]

FOLDER holds compas_groups.csv.gz and adult_checklist.csv.gz, each with the columns `label` and `group`.
docs/benchmarks/disparity.md says where they come from. --fairlearn needs `pip install fairlearn`. Times are
processor seconds.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

import mipdisc
from benchmarks.common import markdown
from mipdisc.arrays import Floats

LIMIT = 0.05  # on the disparity in false positive rates, in the comparison with Fairlearn
DRAWS = 100  # over which a randomised classifier's predictions are averaged


class Grouped(NamedTuple):
    X: pd.DataFrame
    y: pd.Series
    group: pd.Series

    def take(self, rows: Any) -> "Grouped":
        return Grouped(self.X.iloc[rows], self.y.iloc[rows], self.group.iloc[rows])

    def errors(self, said: Floats) -> float:
        """`said` is each row's chance of being predicted positive, so these are expected errors."""
        return float(np.abs(said - self.y).sum())

    def disparity(self, said: Floats) -> float:
        return float(np.ptp(pd.Series(said, self.y.index)[self.y == 0].groupby(self.group).mean()))


Predictor = Callable[[Grouped], Floats]


def read(folder: Path, name: str) -> Grouped:
    X = pd.read_csv(folder / f"{name}.csv.gz")
    return Grouped(X.drop(columns=["label", "group"]), X.label, X.group)


def normal_rows(rows: int, features: int, groups: int) -> Grouped:
    """Normal features, of which two are shifted by the group, and labels from a noisy plane."""
    rng = np.random.default_rng(0)
    group, X = rng.integers(groups, size=rows), rng.normal(size=(rows, features))
    X[:, :2] += np.outer(group / (groups - 1), [1.2, -0.4])
    y = X @ np.linspace(1, 0.3, features) + 0.6 * rng.normal(size=rows) > 0.4
    return Grouped(pd.DataFrame(X), pd.Series(y.astype(int)), pd.Series(group))


def timed(call: Callable[[], Any]) -> tuple[Any, float]:
    began = time.process_time()
    return call(), time.process_time() - began


def proofs(folder: Path) -> Iterator[list[object]]:
    compas, adult = read(folder, "compas_groups"), read(folder, "adult_checklist")
    both, checklist = {"fpr": 0.05, "fnr": 0.05}, {"max_features": 5, "integer_weights": 1}
    cases: list[tuple[str, Grouped, dict[str, float], dict[str, Any]]] = [
        ("COMPAS", compas, {}, {}),
        ("COMPAS", compas, {"fpr": 0.05}, {}),
        ("COMPAS", compas, both, {}),
        ("COMPAS", compas, {"selection": 0.03}, {}),
        ("COMPAS, 3 columns", compas, {"fpr": 0.05}, {"max_features": 3}),
        ("COMPAS, 3 columns, weights to 3", compas, {"fpr": 0.05}, {"max_features": 3, "integer_weights": 3}),
        ("COMPAS, weights to 3", compas, {"fpr": 0.05}, {"integer_weights": 3}),
        ("Adult, checklist of 5", adult, both, checklist | {"signs": dict.fromkeys(adult.X, "+")}),
        ("Normal 400 x 6", normal_rows(400, 6, 2), {"selection": 0.05}, {}),
        ("Normal 300 x 5, 3 groups", normal_rows(300, 5, 3), both, {}),
    ]
    for name, (X, y, group), limits, options in cases:
        fit = partial(mipdisc.fit, X, y, sensitive_features=group, max_disparity=limits, **options)
        found, search_time = timed(partial(fit, heuristic_only=True))
        result, seconds = timed(fit)
        asked = ", ".join(f"{rate} {limit}" for rate, limit in limits.items()) or "none"
        yield [name, asked, result.errors, result.lower_bound, seconds, found.errors, search_time]


def by_mipdisc(train: Grouped, *, limit: float = LIMIT, sees_group: bool = False) -> Predictor:
    def features(rows: Grouped) -> pd.DataFrame:
        return rows.X.assign(group=rows.group) if sees_group else rows.X

    result = mipdisc.fit(
        features(train), train.y, sensitive_features=train.group, max_disparity={"fpr": limit}
    )
    return lambda rows: np.asarray(result.rule.predict(features(rows)), dtype=float)


def by_logistic(train: Grouped) -> Predictor:
    model = LogisticRegression().fit(train.X, train.y)
    return lambda rows: model.predict(rows.X)


def best_within_limit(train: Grouped, predictors: list[Predictor]) -> Predictor:
    said = [predictor(train) for predictor in predictors]
    ranks = [(max(train.disparity(own), LIMIT), train.errors(own)) for own in said]
    return predictors[ranks.index(min(ranks))]


def by_grid_search(train: Grouped) -> Predictor:
    from fairlearn.reductions import FalsePositiveRateParity, GridSearch

    search = GridSearch(LogisticRegression(), FalsePositiveRateParity(), grid_size=100)
    search.fit(train.X, train.y, sensitive_features=train.group)
    return best_within_limit(train, [partial(_mixed, [own], [1.0]) for own in search.predictors_])


def by_exponentiated_gradient(train: Grouped) -> Predictor:
    """Fairlearn bounds each group's distance from the overall rate, so the bound is scaled to match."""
    from fairlearn.reductions import ExponentiatedGradient, FalsePositiveRateParity

    bound = LIMIT * train.group[train.y == 0].value_counts(normalize=True).max()
    model = ExponentiatedGradient(LogisticRegression(), FalsePositiveRateParity(difference_bound=bound))
    model.fit(train.X, train.y, sensitive_features=train.group)
    return partial(_mixed, list(model.predictors_), model.weights_[model.predictors_.index].tolist())


def _mixed(models: list[Any], shares: list[float], rows: Grouped) -> Floats:
    return np.array(shares) @ [model.predict(rows.X) for model in models]


def by_threshold_optimizer(train: Grouped) -> Predictor:
    from fairlearn.postprocessing import ThresholdOptimizer

    model = ThresholdOptimizer(
        estimator=LogisticRegression(), constraints="false_positive_rate_parity", tol=LIMIT
    )
    model.fit(train.X, train.y, sensitive_features=train.group)
    return lambda rows: np.mean(
        [model.predict(rows.X, sensitive_features=rows.group, random_state=seed) for seed in range(DRAWS)],
        axis=0,
    )


METHODS: dict[str, Callable[[Grouped], Predictor]] = {
    "Logistic regression, no limit": by_logistic,
    "mipdisc": by_mipdisc,
    "mipdisc, at a limit of 0.03": partial(by_mipdisc, limit=0.03),
    "`GridSearch`": by_grid_search,
    "`ExponentiatedGradient`": by_exponentiated_gradient,
    "mipdisc, with the group as a column": partial(by_mipdisc, sees_group=True),
    "`ThresholdOptimizer`": by_threshold_optimizer,
}


def beside_fairlearn(table: Grouped) -> Iterator[list[object]]:
    for name, method in METHODS.items():
        predictor, seconds = timed(partial(method, table))
        said, held_out = predictor(table), np.empty(len(table.y))
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(table.X, table.y):
            held_out[test] = method(table.take(train))(table.take(test))
        figures = [(table.errors(own), f"{table.disparity(own):.4f}") for own in (said, held_out)]
        yield [name, *figures[0], *figures[1], seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--proofs", action="store_true")
    parser.add_argument("--fairlearn", action="store_true")
    arguments = parser.parse_args()
    X, y, group = normal_rows(60, 4, 2)
    for integer_weights in (None, 1):  # so that no timed run loads a kernel
        mipdisc.fit(
            X > 0, y, sensitive_features=group, max_disparity={"fpr": 0.01}, integer_weights=integer_weights
        )
    if arguments.proofs:
        headers = ["Table", "Limits", "Errors", "Bound", "Seconds", "Heuristic's errors", "Its seconds"]
        print(markdown(headers, proofs(arguments.folder)), flush=True)
    if arguments.fairlearn:
        headers = ["Method", "Training errors", "Disparity", "Held-out errors", "Disparity", "Seconds"]
        print(markdown(headers, beside_fairlearn(read(arguments.folder, "compas_groups"))))


if __name__ == "__main__":
    main()
