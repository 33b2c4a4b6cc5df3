"""The classifier whose plane minimises the ramp loss, with its C chosen by cross-validation."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Mask, Table
from mipdisc.clock import not_counted
from mipdisc.deadline import Deadline
from mipdisc.errors import require_whole
from mipdisc.estimators.base import ClassWeight, Options, keep_arguments
from mipdisc.estimators.planes import _TwoClassClassifier
from mipdisc.geometry.rows import draw_by_weight
from mipdisc.geometry.sweep import best_offset
from mipdisc.problem import Problem
from mipdisc.result import Result
from mipdisc.rule import Rule
from mipdisc.run_log import RunLog
from mipdisc.runs import fitting
from mipdisc.runs.outcome import Ending, Outcome, conclude
from mipdisc.timed_run import timed_run
from mipdisc.validation import Fold, make_folds, run_folds

GRID = 8 * 2.5 ** np.arange(8)  # C times the sum of the weights: from hardly a feature used, to no penalty
MOST_ROWS = 3_000  # a larger table is cross-validated on a sample
CHOOSING_SHARE = 0.5  # of the time
# A plane must save this share of a constant rule's errors, or it is fitted again with classes of equal
# weight. That is only done if the rarer class weighs less than UNEVEN times the other.
LEAST_SAVING, UNEVEN = 0.2, 0.8


class RampClassifier(_TwoClassClassifier):
    """One plane with a wide margin, which rows with the wrong label cannot pull far.

    If one class is so rare that the best such plane gives it up, the plane is fitted with classes of equal
    weight, so that `decision_function` still ranks the rows. Its offset is then set by the real weights.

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
        asked = {name: options.pop(name) for name in ("class_weight", "sample_weight", "missing")}
        problem = Problem(X, y, **asked)
        C, result = _fitted(problem, **options)
        if _ignores_the_rarer_class(problem, result):
            left = options["time_limit"] and max(0.0, options["time_limit"] - result.seconds)
            C, result = _ranking(problem, result, options | {"time_limit": left}) or (C, result)
        if result.rule:
            origin, planes = np.zeros((1, len(problem.features))), result.rule.planes
            self.C_, self.coef_ = C, np.array([planes[0].weights]) if planes else origin
            self.intercept_ = result.rule.scores(origin, problem.labels[1])
        return result


def _fitted(
    problem: Problem, *, C: float | None, folds: int, refit: bool, **options: Any
) -> tuple[float, Result]:
    """The C that was given or chosen, and the plane for it. The other options are those of `fit`."""
    require_whole("folds", folds, 2)
    if C is not None:
        return C, fitting.fit(problem, formulation="ramp", model_options={"C": C}, **options)
    rng = np.random.default_rng(require_whole("seed", options["seed"], 0))
    with timed_run(options["time_limit"], None) as deadline:
        C, mean = cross_validated(problem, folds, rng, deadline)
        if deadline.interrupted and not mean:
            raise KeyboardInterrupt  # there is no rule yet to return
        if mean and (deadline.interrupted or (options["heuristic_only"] and not refit)):
            outcome = Outcome(rule=mean, ending=Ending.HEURISTIC.unless_expired(deadline))
            return C, conclude(problem, outcome, deadline.log)
    spent, options["time_limit"] = deadline.log.elapsed, options["time_limit"] and deadline.remaining
    result = fitting.fit(problem, formulation="ramp", model_options={"C": C}, **options)
    return C, replace(result, seconds=result.seconds + spent)


def _ignores_the_rarer_class(problem: Problem, result: Result) -> bool:
    """Whether the plane is hardly better than giving every row the commoner label.

    When one class is rare and overlaps the other, the ramp loss is least with all of its rows given up. The
    weights are then 0 or mere noise, and say nothing about which rows are likelier to be of that class.
    """
    rarer, commoner = sorted(problem.class_totals)
    is_uneven = 0 < rarer < UNEVEN * commoner and result.status != "interrupted"
    return bool(is_uneven and result.errors is not None and result.errors > (1 - LEAST_SAVING) * rarer)


def _ranking(problem: Problem, first: Result, options: dict[str, Any]) -> tuple[float, Result] | None:
    """The plane for classes of equal weight, moved to the offset that is best for their real weights."""
    totals, live = problem.class_totals, problem.weights > 0
    C, even = _fitted(
        problem.restated(weights=problem.weights * (totals.mean() / totals)[problem.classes]), **options
    )
    if not (even.rule and even.rule.planes):
        return None
    weights = problem.plane_of(even.rule)[:-1]
    offset, _ = best_offset(problem.X[live] @ weights, problem.y[live], problem.weights[live])
    ending = Ending(even.status) if even.status in ("interrupted", "time_limit") else Ending.HEURISTIC
    outcome = Outcome(rule=problem.rule([(weights, offset, True)], False), ending=ending, formulation="ramp")
    return C, replace(conclude(problem, outcome, RunLog()), seconds=first.seconds + even.seconds)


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
