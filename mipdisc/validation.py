"""Cross-validation: how rows are split into folds, the loop over the folds, and the held-out scores.

`evaluate`, a card's hold-out figures, and the estimators that choose their own parameters all use it.
"""

import statistics
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Ints, Table
from mipdisc.disparity import GroupRates, Groups, disparities, rates_by_group
from mipdisc.errors import InputError

if TYPE_CHECKING:
    from mipdisc.deadline import Deadline
    from mipdisc.problem import Problem

T = TypeVar("T")


class Fold(NamedTuple):
    """The positions of the rows that a fold learns from, and of those that it holds out."""

    train: Ints
    test: Ints


class Guess(NamedTuple):
    """What a method says of some held-out rows."""

    classes: Ints  # for each row, a position in the labels
    leanings: Floats  # rows by labels: higher where that label is likelier


@dataclass(frozen=True, kw_only=True)
class Scores:
    """How a method did on held-out rows, pooled over the folds.

    Attributes:
        accuracy: The share of rows that it got right, from 0 to 1.
        balanced_accuracy: The mean of the classes' accuracies.
        errors: Its mistakes, weighted by the sample and class weights.
        confusion: Counts of rows, as `confusion[true][predicted]`, in the order of the labels.
        auc: The area under the ROC curve, as a mean over the folds, and over the classes against the rest.
            None if no fold holds two classes.
        fold_accuracies: The accuracy in each fold.
        accuracy_sd: Their standard deviation; None if there is one fold.
        group_rates: The rates of each group of `sensitive_features`, as in `Result`.
        disparity: For each rate, the largest in a group minus the smallest; None without groups.
    """

    accuracy: float
    balanced_accuracy: float
    errors: float
    confusion: list[list[int]]
    auc: float | None = None
    fold_accuracies: tuple[float, ...] = field(default=(), repr=False)
    group_rates: tuple[GroupRates, ...] = field(default=(), repr=False)
    disparity: dict[str, float] | None = None

    @property
    def accuracy_sd(self) -> float | None:
        return statistics.stdev(self.fold_accuracies) if len(self.fold_accuracies) > 1 else None

    def to_dict(self) -> dict[str, Any]:
        scores = {name: getattr(self, name) for name in Scores.__dataclass_fields__}
        scores["group_rates"] = [own._asdict() for own in self.group_rates]
        return scores | {"fold_accuracies": list(self.fold_accuracies), "accuracy_sd": self.accuracy_sd}


def make_folds(
    classes: np.ndarray,
    cv: Any,
    *,
    weights: Floats | None = None,
    groups: Any = None,
    seed: int = 0,
    X: Table = None,
) -> list[Fold]:
    """Split the rows into folds. A row of weight 0 is in none of them.

    Args:
        classes: Each row's class, as a position in the labels.
        cv: A number of stratified folds, which is lowered if there are too few rows or groups for it; "loo",
            to leave out one row or group at a time; a splitter of scikit-learn; or (train, test) pairs.
        weights: Each row's weight.
        groups: Each row's group, such as its patient. No group is both learnt from and held out, unless a
            splitter that is given ignores groups.
        seed: Shuffles the rows into a number of folds.
        X: The table, for a splitter that looks at it.
    """
    from sklearn import model_selection as splitters

    is_live = np.ones(len(classes), dtype=bool) if weights is None else weights > 0
    live, groups = np.flatnonzero(is_live), _group_numbers(groups, is_live)
    live_groups = None if groups is None else groups[live]
    if isinstance(cv, Integral):
        count = min(int(cv), np.bincount(classes[live]).max())
        count = count if live_groups is None else min(count, len(np.unique(live_groups)))
        if count < 2:
            return []
        kind = splitters.StratifiedKFold if groups is None else splitters.StratifiedGroupKFold
        splitter = kind(count, shuffle=True, random_state=seed % 2**32)
    elif isinstance(cv, str) and cv == "loo":
        splitter = splitters.LeaveOneOut() if groups is None else splitters.LeaveOneGroupOut()
    else:  # the user's own folds speak of all rows, including those of weight 0
        splitter, live, live_groups = splitters.check_cv(cv), np.arange(len(classes)), groups
    table = X if X is not None and len(live) == len(classes) else live[:, None]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        try:
            pairs = [(live[a], live[b]) for a, b in splitter.split(table, classes[live], live_groups)]
        except (ValueError, IndexError) as error:
            raise InputError(f"the rows cannot be split into these folds: {error}") from error
    folds = (Fold(train[is_live[train]], test[is_live[test]]) for train, test in pairs)
    return [fold for fold in folds if len(fold.train) and len(fold.test)]


def folds_of(problem: "Problem", X: Table, cv: Any, groups: Any, seed: int) -> list[Fold]:
    """The folds of a problem that was made from the table `X`, as positions in the problem.

    The user's splitter and groups speak of the rows of `X`, of which the problem may have dropped some.
    """
    classes, weights = np.zeros(len(X), dtype=np.int64), np.zeros(len(X))
    classes[problem.row_numbers], weights[problem.row_numbers] = problem.classes, problem.weights
    folds = make_folds(classes, cv, weights=weights, groups=groups, seed=seed, X=X)
    if not folds:
        raise InputError("there are too few rows or groups to cross-validate")
    return [Fold(*(np.searchsorted(problem.row_numbers, rows) for rows in fold)) for fold in folds]


def run_folds(
    folds: Sequence[Fold],
    fit_fold: Callable[[Fold], T],
    *,
    deadline: "Deadline | None" = None,
    jobs: int = 1,
    progress: Callable[[int, int], None] | None = None,
) -> list[T]:
    """What `fit_fold` returns for each fold in order, until the deadline.

    A fold that the deadline cut short is left out, since it would understate the method. `progress` gets the
    number of folds that are done and the number of folds. With `jobs` above 1, folds run in other processes.
    """
    report = progress or (lambda done, total: None)
    report(0, len(folds))
    if deadline and deadline.expired:
        return []
    if jobs == 1:
        running = (fit_fold(fold) for fold in folds)
    else:
        from joblib import Parallel, delayed

        running = Parallel(n_jobs=jobs, return_as="generator")(map(delayed(fit_fold), folds))
    done: list[T] = []
    for found in running:
        if deadline and deadline.expired:
            break
        done.append(found)
        report(len(done), len(folds))
    return done


def scores_of(
    truth: Ints,
    costs: Floats,
    tests: Sequence[Ints],
    guesses: Sequence[Guess],
    counts: Floats | None = None,
    *,
    groups: Groups | None = None,
) -> Scores:
    """Pool the guesses for each fold's held-out rows. Folds share no scale, so their AUCs are averaged.

    Args:
        truth: Each row's class, as a position in the labels.
        costs: What a mistake on each row adds to `errors`.
        tests: The held-out rows of each fold.
        guesses: The guess for each fold.
        counts: How many rows each row stands for in the other scores; by default 1.
        groups: The groups whose rates to give, where there are two classes.
    """
    counts = np.ones(len(truth)) if counts is None else counts
    rows, said = np.concatenate(tests), np.concatenate([guess.classes for guess in guesses])
    labels, pairs = guesses[0].leanings.shape[1], list(zip(tests, guesses, strict=True))
    confusion = np.bincount(labels * truth[rows] + said, counts[rows], labels**2).reshape(labels, labels)
    present = confusion.any(axis=1)
    areas = [_auc(truth[test], guess.leanings, counts[test]) for test, guess in pairs if np.ptp(truth[test])]
    by_group = (
        groups.take(rows).confusions(truth[rows] == 1, truth[rows] != said, costs[rows]) if groups else {}
    )
    return Scores(
        group_rates=rates_by_group(by_group),
        disparity=disparities(by_group) if by_group else None,
        accuracy=float(confusion.trace() / confusion.sum()),
        balanced_accuracy=float(np.mean(confusion.diagonal()[present] / confusion.sum(axis=1)[present])),
        errors=float(costs[rows][truth[rows] != said].sum()),
        confusion=(confusion if (confusion % 1).any() else confusion.astype(np.int64)).tolist(),
        auc=float(np.mean(areas)) if areas else None,
        fold_accuracies=tuple(
            float(np.average(truth[test] == guess.classes, weights=counts[test])) for test, guess in pairs
        ),
    )


def _group_numbers(groups: Any, is_live: np.ndarray) -> np.ndarray | None:
    if groups is None:
        return None
    given = np.asarray(groups)
    if given.shape != is_live.shape:
        raise InputError(f"groups must hold one value for each of {len(is_live)} rows, not {given.shape}")
    numbers = pd.factorize(given, sort=True)[0]
    if (is_absent := is_live & (numbers < 0)).any():
        raise InputError(f"the group of row {is_absent.argmax()} is missing")
    return numbers


def _auc(truth: Ints, leanings: Floats, counts: Floats) -> float:
    from sklearn.metrics import roc_auc_score

    areas = [roc_auc_score(truth == k, leanings[:, k], sample_weight=counts) for k in np.unique(truth)]
    return float(np.mean(areas))
