"""The classifier whose plane minimises the ramp loss, with its C chosen by cross-validation."""

from typing import Any, NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Mask, Table
from mipdisc.clock import not_counted
from mipdisc.deadline import Deadline
from mipdisc.errors import require_whole
from mipdisc.estimators.base import ClassWeight, Options, keep_arguments
from mipdisc.estimators.planes import _TwoClassClassifier
from mipdisc.geometry.rows import draw_by_weight
from mipdisc.problem import Problem
from mipdisc.result import Result
from mipdisc.rule import Rule
from mipdisc.runs import fitting
from mipdisc.runs.outcome import Ending, Outcome, conclude
from mipdisc.timed_run import timed_run
from mipdisc.validation import Fold, make_folds, run_folds

GRID = 8 * 2.5 ** np.arange(8)  # C times the sum of the weights: from hardly a feature used, to no penalty
MOST_ROWS = 3_000  # a larger table is cross-validated on a sample
CHOOSING_SHARE = 0.5  # of the time


class RampClassifier(_TwoClassClassifier):
    """One plane with a wide margin, which rows with the wrong label cannot pull far.

    Args:
        C: The price of the loss against the 1-norm of the weights; by default chosen by cross-validation.
        folds: The number of folds for that choice.
        refit: True to fit one plane to all rows at the chosen C. By default the plane is the mean of the
            folds' planes at that C and its two neighbours, which predicts better on a small table.
        heuristic_only: False to refit, and go on from the heuristic's plane with a MIP solver.

    Attributes:
        C_: The C that was given or chosen.
        coef_: The weights towards `classes_[1]`, of shape (1, features), in the order of `rule_.features`.
        intercept_: The constant of the decision function, of shape (1,).
    """

    def __init__(
        self,
        C: float | None = None,
        *,
        folds: int = 5,
        refit: bool = False,
        class_weight: ClassWeight = None,
        missing: str = "refuse",
        solver: str = "auto",
        heuristic_only: bool = True,
        time_limit: float | None = 60,
        gap: float = 0.0,
        solver_options: Options = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        keep_arguments(locals())

    def _run(self, X: Table, y: Any, **options: Any) -> Result:
        C, folds = options.pop("C"), require_whole("folds", options.pop("folds"), 2)
        refit = options.pop("refit") or not options["heuristic_only"]
        asked = {name: options.pop(name) for name in ("class_weight", "sample_weight", "missing")}
        problem, result = Problem(X, y, **asked), None
        if C is None:
            rng = np.random.default_rng(require_whole("seed", options["seed"], 0))
            with timed_run(options["time_limit"], None) as deadline:
                C, mean = cross_validated(problem, folds, rng, deadline)
                if deadline.interrupted and not mean:
                    raise KeyboardInterrupt  # there is no rule yet to return
                if mean and (deadline.interrupted or not refit):
                    outcome = Outcome(rule=mean, ending=Ending.HEURISTIC.unless_expired(deadline))
                    result = conclude(problem, outcome, deadline.log)
            options["time_limit"] = options["time_limit"] and deadline.remaining
        result = result or fitting.fit(problem, formulation="ramp", model_options={"C": C}, **options)
        if result.rule:
            origin, planes = np.zeros((1, len(problem.features))), result.rule.planes
            self.C_, self.coef_ = C, np.array([planes[0].weights]) if planes else origin
            self.intercept_ = result.rule.scores(origin, problem.labels[1])
        return result


class Choice(NamedTuple):
    C: float
    mean: Rule | None  # of the folds' planes around C; None unless every fold of the whole table was fitted


def cross_validated(problem: Problem, folds: int, rng: np.random.Generator, deadline: Deadline) -> Choice:
    """The C of the grid with the fewest held-out errors, over the folds that end within its share of time."""
    with not_counted():  # for Pyomo's import
        from mipdisc.formulations.kit import standardised
        from mipdisc.formulations.ramp import RampSearch

    deadline = deadline.share(CHOOSING_SHARE)
    X, positive, weights = _distinct_rows(problem)
    is_sampled = len(X) > MOST_ROWS
    if is_sampled:
        drawn, weights = draw_by_weight(weights, MOST_ROWS, rng)
        X, positive = X[drawn], positive[drawn]
    scaling, grid = standardised(X, weights), GRID / weights.sum()
    points, splits = scaling.points(X), make_folds(positive, folds, seed=int(rng.integers(2**32)))

    def fit_fold(fold: Fold) -> tuple[Floats, Floats]:
        """For each C, the held-out errors and the plane."""
        train, test = fold
        search = RampSearch(points[train], np.where(positive[train], 1.0, -1.0))
        found = [search.best(C * weights[train], deadline) for C in grid]
        errors = [weights[test] @ ((points[test] @ w > b) != positive[test]) for _, w, b in found]
        return np.array(errors), np.array([np.append(w, b) for _, w, b in found])

    usable = [fold for fold in splits if len(np.unique(positive[fold.train])) == 2]
    done = run_folds(usable, fit_fold, deadline=deadline)
    if not done:
        return Choice(float(grid[len(grid) // 2]), None)
    errors, planes = np.sum([errors for errors, _ in done], axis=0), [planes for _, planes in done]
    best = int(np.argmax(errors <= errors.min() * (1 + 1e-9)))
    if is_sampled or len(planes) < folds:
        return Choice(float(grid[best]), None)
    mean = np.array(planes)[:, max(best - 1, 0) : best + 2].mean(axis=(0, 1))
    plane = *scaling.in_users_units(mean[:-1], mean[-1]), True
    rule = problem.rule([plane], False) if mean[:-1].any() else problem.rule([], mean[-1] < 0)
    return Choice(float(grid[best]), rule)


def _distinct_rows(problem: Problem) -> tuple[Floats, Mask, Floats]:
    """Equal rows become one, in sorted order, so that none is both trained on and held out."""
    live = problem.weights > 0
    rows, copies = np.unique(np.column_stack([problem.X, problem.y])[live], axis=0, return_inverse=True)
    weights = np.bincount(copies.ravel(), problem.weights[live]).astype(float)
    return rows[:, :-1], rows[:, -1] > 0, weights
