"""The classifier whose rule is an oblique tree."""

import itertools
import time
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np

from mipdisc.arrays import Floats, Ints, Label, Table
from mipdisc.encoding import as_frame
from mipdisc.errors import InputError, require_whole
from mipdisc.estimators.base import ClassWeight, Options, RuleClassifier, keep_arguments
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.problem import Problem
from mipdisc.result import Result
from mipdisc.rule.base import BaseRule
from mipdisc.rule.tree import Leaf, ObliqueTree
from mipdisc.runs.fitting import fit
from mipdisc.validation import Fold, folds_of, run_folds

INNER_BUDGET = 0.15  # of the budget, for each fit of the inner cross-validation
INNER_TIME = 0.5  # of the time limit, for all of them


class ObliqueTreeClassifier(RuleClassifier):
    """An oblique tree of at most `depth` levels, with few weighted errors and few terms in each split.

    Args:
        min_leaf: The least number of training rows at a leaf.
        split_price: The errors that each split must save.
        max_features: The most columns in each split. The tree then has the fewest errors within that limit.
        max_error_rate: By label, the largest share of that class's weight that may be misclassified.
        fewest_errors: Seek the fewest training errors, however many terms that takes.
        cv: A number of folds or a splitter, to choose the depth and the columns in each split by
            cross-validation. `depth` and `max_features` are then the most that is tried.

    Attributes:
        size_: The `depth` and `max_features` that the tree was fitted with.
    """

    # An estimator that version 0.1 pickled has neither parameter, and was fitted as these values ask.
    max_error_rate: Mapping[Label, float] | None = None
    fewest_errors = True

    def __init__(
        self,
        depth: int = 2,
        *,
        min_leaf: int = 1,
        split_price: float = 0.0,
        max_features: int | None = None,
        max_error_rate: Mapping[Label, float] | None = None,
        fewest_errors: bool = False,
        cv: Any = None,
        class_weight: ClassWeight = None,
        missing: str = "refuse",
        solver: str = "auto",
        heuristic_only: bool = False,
        time_limit: float | None = 60,
        budget: float = 1.0,
        gap: float = 0.0,
        model_options: Options = None,
        solver_options: Options = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        keep_arguments(locals())

    def fit(self, X: Table, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """`groups` names each row's group for `cv`, which then holds a group's rows out together."""
        if groups is not None and self.cv is None:
            raise InputError("groups is for cross-validation: set cv, or leave groups out")
        return self._fit_copy(X, y, sample_weight, groups=groups)

    def predict_proba(self, X: Table) -> Floats:
        """Each class's share of the training weight at the row's leaf."""
        points = self._points(X)
        return self.rule_.shares(points, self.classes_.tolist())

    def _constant_rule(self, names: tuple[str, ...], label: Label, classes: list[Label]) -> BaseRule:
        return ObliqueTree(names, Leaf(label))

    def _run(self, X: Table, y: Any, sample_weight: Any = None, groups: Any = None, **options: Any) -> Result:
        cv = options.pop("cv")
        stated = {name: options.pop(name) for name in ("class_weight", "missing", "max_error_rate")}
        pruning = {name: options.pop(name) for name in ("min_leaf", "split_price")}
        options |= {"family": "tree", "model_options": pruning | dict(options["model_options"] or {})}
        size = {name: options.pop(name) for name in ("depth", "max_features")}
        options["fewest_errors"] = options["fewest_errors"] or size["max_features"] is not None
        problem = Problem(X, y, sample_weight=sample_weight, max_features=size["max_features"], **stated)
        if cv is not None:
            ObliqueTrees(size["depth"], **pruning)  # refuse bad options before any fold is fitted
            began, limit = time.monotonic(), options["time_limit"]
            cv = require_whole("cv", cv, 2) if isinstance(cv, Integral) else cv
            folds = folds_of(problem, as_frame(X), cv, groups, options["seed"])
            size = _chosen_size(problem, _sizes(problem, **size), folds, options)
            options["time_limit"] = limit and max(
                limit - (time.monotonic() - began), limit * (1 - INNER_TIME)
            )
        self.size_ = size
        return _fit_size(problem, slice(None), size, options)


def _fit_size(problem: Problem, rows: Ints | slice, size: dict[str, Any], options: dict[str, Any]) -> Result:
    part = problem.part(rows, size["max_features"])
    capped = part.constrained(max_error_rates=problem.constraints.max_error_rates)
    return fit(capped, depth=size["depth"], **options)


def _sizes(problem: Problem, depth: int, max_features: int | None) -> list[dict[str, Any]]:
    """The sizes to try, smallest first."""
    limits = [limit for limit in (1, 2) if limit < min(max_features or np.inf, len(problem.columns))]
    pairs = itertools.product(range(1, depth + 1), [*limits, max_features])
    return [{"depth": levels, "max_features": limit} for levels, limit in pairs]


def _chosen_size(
    problem: Problem, sizes: Sequence[dict[str, Any]], folds: Sequence[Fold], options: dict[str, Any]
) -> dict[str, Any]:
    """The first size with the fewest held-out errors, by the heuristic alone."""
    limit = options["time_limit"] and INNER_TIME * options["time_limit"] / (len(folds) * len(sizes))
    quick: dict[str, Any] = options | {
        "heuristic_only": True,
        "budget": INNER_BUDGET * options["budget"],
        "time_limit": limit,
    }

    def held_out_errors(fold: Fold) -> list[float]:
        errors = []
        for size in sizes:
            result = _fit_size(problem, fold.train, size, quick)
            if result.status == "interrupted":
                raise KeyboardInterrupt
            errors.append(problem.part(fold.test).errors(result.rule) if result.rule else np.inf)
        return errors

    return sizes[int(np.sum(run_folds(folds, held_out_errors), axis=0).argmin())]
