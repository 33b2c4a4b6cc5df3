"""Cross-validation of any method, beside baselines on the same folds."""

import time
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from mipdisc.arrays import Floats, Ints, Table
from mipdisc.disparity import Groups
from mipdisc.display import counted
from mipdisc.encoding import as_frame, encode, read_column
from mipdisc.errors import InputError, MipdiscWarning, require_whole
from mipdisc.evaluation.guesses import learnt_guesses, majority_guess, rule_guess
from mipdisc.evaluation.report import Evaluation
from mipdisc.evaluation.saved import evaluate_rule
from mipdisc.problem import PROBLEM_OPTIONS, Problem
from mipdisc.result import Result
from mipdisc.rule.base import BaseRule
from mipdisc.runs.fitting import fit
from mipdisc.validation import Fold, Guess, folds_of, run_folds, scores_of


def evaluate(
    X: Table,
    y: Any = None,
    *,
    rule: BaseRule | None = None,
    folds: Any = 10,
    groups: Any = None,
    seed: int = 0,
    jobs: int = 1,
    baselines: bool = True,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> Evaluation:
    """Cross-validate `fit(X, y, **options)`. Each fold learns everything from its own training rows.

    Rows of weight 0 and dropped rows are in no fold. Only two facts come from the whole table, and neither
    involves a label: which columns are text, and the categories of a column that `signs` names.

    Args:
        rule: A fitted rule to score on these rows instead. Nothing is then fitted, and there are no folds.
        folds: The number of stratified folds, "loo" to leave one row out at a time, or a splitter of
            scikit-learn.
        groups: Each row's group, such as its patient. A group's rows are held out together.
        seed: Shuffles the rows into folds, and seeds each fit.
        jobs: The number of processes that run folds.
        baselines: Whether to score RLP, logistic regression, CART and the majority class too.
        progress: Called with the number of folds that are done, and the number of folds.
        options: Those of `fit` and `Problem`. `time_limit` is for each fold. With `family="card"`, they are
            those of `fit_card`. With `sensitive_features`, the scores include each group's held-out rates.
    """
    began = time.monotonic()
    _refuse_shared_state(X, y, options)
    if rule is not None:
        if not isinstance(rule, BaseRule):
            raise InputError(f"rule must be a rule, such as Rule.load gives, not {type(rule).__name__}")
        return evaluate_rule(rule, X, y, baselines=baselines, **options)
    frame, seed = as_frame(X), require_whole("seed", seed, 0)
    if options.get("family") == "card":
        from mipdisc.evaluation.cards import CardFitter

        cards = CardFitter.of(frame, y, options | {"seed": seed}, baselines)
        whole, run_fold = cards.problem, cards.run_fold
    else:
        stated = {name: options.pop(name) for name in PROBLEM_OPTIONS & options.keys()}
        whole = Problem(frame, y, **stated)
        run_fold = _FoldFitter.of(whole, frame, stated, options | {"seed": seed}, baselines).run_fold
    splits = _split(whole, frame, folds, groups, seed)
    done = run_folds(splits, run_fold, jobs=require_whole("jobs", jobs, 1), progress=progress)
    results, guesses = [result for result, _ in done], [guess for _, guess in done]
    _warn_of_folds(results)
    tests = [test for _, test in splits]
    scores = {
        method: scores_of(
            whole.classes, whole.weights, tests, [guess[method] for guess in guesses], groups=whole.groups
        )
        for method in guesses[0]
    }
    return Evaluation(
        **vars(scores.pop("mipdisc")),
        labels=whole.labels,
        baselines=scores,
        seconds=time.monotonic() - began,
        results=tuple(results),
        held_out=tuple(whole.row_numbers[test].tolist() for test in tests),
    )


@dataclass(frozen=True)
class _FoldFitter:
    """What a fold needs: the raw rows, so that it learns its own medians, categories and class weights."""

    frame: pd.DataFrame
    labels: pd.Series
    sample_weight: Floats
    groups: Groups | None
    problem_options: dict[str, Any]
    fit_options: dict[str, Any]
    baselines: bool

    @classmethod
    def of(
        cls, whole: Problem, frame: pd.DataFrame, stated: dict[str, Any], fit: dict[str, Any], baselines: bool
    ) -> "_FoldFitter":
        given = stated.pop("sample_weight", None)
        weights = np.ones(len(frame)) if given is None else np.asarray(given, dtype=float).ravel()
        frame = frame.iloc[whole.row_numbers].copy()
        for column in whole.columns:
            # Columns are read once, since a fold may have too few rows to show what a column holds.
            frame[column.name] = cells = read_column(frame[column.name], column)
            if column.categories:
                signed = any(name in (stated.get("signs") or ()) for name in column.features)
                # A sign is relative to the baseline category, which must then be the same in each fold.
                frame[column.name] = pd.Categorical(cells, column.categories, ordered=signed)
        labels = pd.Series(whole.labels, dtype=object).iloc[whole.classes]
        stated.pop("sensitive_features", None)
        return cls(frame, labels, weights[whole.row_numbers], whole.groups, stated, fit, baselines)

    def problem(self, rows: Ints) -> Problem:
        weights, options = self.sample_weight[rows], dict(self.problem_options)
        max_disparity = options.pop("max_disparity", None)
        problem = Problem(self.frame.iloc[rows], self.labels.iloc[rows], sample_weight=weights, **options)
        grouped = problem.restated(groups=self.groups and self.groups.take(rows))
        return grouped.with_max_disparity(max_disparity, is_fold=True)

    def run_fold(self, fold: Fold) -> tuple[Result, dict[str, Guess]]:
        """The fold's result, and what each method says of the held-out rows."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", MipdiscWarning)  # the results keep them
            warnings.simplefilter("ignore", ConvergenceWarning)
            problem, unseen = self.problem(fold.train), self.frame.iloc[fold.test]
            result = fit(problem, **self.fit_options)
            guesses = {"mipdisc": _guess(problem, result, unseen)}
            if self.baselines and len(problem.labels) == 2:
                rlp = fit(problem.part(), formulation="rlp", warm_start=False, time_limit=None)
                guesses["rlp"] = _guess(problem, rlp, unseen)
            if self.baselines:
                points = encode(unseen, problem.columns)
                guesses |= learnt_guesses(problem, points, self.fit_options.get("depth") or 1)
        return result, guesses


def _refuse_shared_state(X: Table, y: Any, options: dict[str, Any]) -> None:
    if isinstance(X, Problem) or y is None:
        raise InputError("evaluate takes X and y, not a Problem: each fold encodes its own rows")
    if not isinstance(options.get("warm_start", True), bool):
        raise InputError("warm_start must be True or False: a given start may have seen the held-out rows")
    for name in ("certificate", "checkpoint", "client"):
        if options.get(name) is not None:
            raise InputError(f"{name} belongs to one run, so evaluate cannot use it")


def _split(whole: Problem, frame: pd.DataFrame, folds: Any, groups: Any, seed: int) -> list[Fold]:
    """Folds that each learn from every class."""
    sizes = np.bincount(whole.classes[whole.weights > 0])
    if isinstance(folds, str) or not (hasattr(folds, "split") or isinstance(folds, Iterable)):
        count = 2 if folds == "loo" else require_whole("folds, if it is not 'loo' or a splitter,", folds, 2)
        # Of several classes, a rare one may miss some folds. Two rows keep it in every fold's training rows.
        for index, least in ((sizes.argmin(), count if len(sizes) == 2 else 2), (sizes.argmax(), count)):
            if sizes[index] < least:
                small = f"class {whole.labels[index]!r} has {counted(sizes[index], 'row')}"
                raise InputError(f"{small}, too few for folds={folds}: it needs {least}")
    splits = folds_of(whole, frame, folds, groups, seed)
    for number, fold in enumerate(splits, 1):
        if not (learnt := np.bincount(whole.classes[fold.train], minlength=len(sizes))).all():
            raise InputError(
                f"fold {number} holds out every row of class {whole.labels[learnt.argmin()]!r}, so it cannot "
                "learn that class: choose other folds or groups"
            )
    return splits


def _guess(problem: Problem, result: Result, unseen: pd.DataFrame) -> Guess:
    if result.status == "interrupted":
        raise KeyboardInterrupt
    if result.rule is None:
        return majority_guess(problem.class_totals, len(unseen))
    return rule_guess(result.rule, problem.labels, unseen)


def _warn_of_folds(results: list[Result]) -> None:
    texts = []
    if empty := sum(result.rule is None for result in results):
        texts.append(f"{counted(empty, 'fold')} found no rule, and predicted the heavier class instead.")
    if warned := [result.warnings[0] for result in results if result.warnings]:
        texts.append(f"{counted(len(warned), 'fold')} gave a warning. The first: {warned[0]}")
    for text in texts:
        warnings.warn(text, MipdiscWarning, stacklevel=3)
