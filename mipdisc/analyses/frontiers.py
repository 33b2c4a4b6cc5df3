"""`frontier`: the best rules along one trade-off, each with its own bound."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import pandas as pd

from mipdisc.analyses.classes import ClassFrontier
from mipdisc.analyses.inquiry import inquiring, require_two_class_problem
from mipdisc.analyses.staircases import DisparityFrontier, FeatureFrontier
from mipdisc.disparity import RATE_NAMES
from mipdisc.errors import InputError, require_choice
from mipdisc.problem import Problem
from mipdisc.result import Progress

USUAL_STEP = 0.01
_SUMS = ("false_positives", "false_negatives", "errors", "lower_bound")


def frontier(
    problem: Problem,
    over: str = "classes",
    *,
    rate: str | None = None,
    step: float | None = None,
    time_limit: float | None = 60,
    seed: int = 0,
    jobs: int = 1,
    client: Any = None,
    progress: Callable[[Progress], None] | None = None,
) -> pd.DataFrame:
    """Find the best planes along one trade-off, and say how close to optimal each is on the training rows.

    Every rule keeps the problem's side constraints. `time_limit` is for the whole call, and `seed`, `jobs`,
    `client` and `progress` are as for `fit`.

    Args:
        problem: The table, its weights and its side constraints.
        over: "classes" for false positives against false negatives, "features" for the errors against the
            number of columns, or "disparity" for the errors against the disparity between the groups.
        rate: The rate whose disparity is traded: "fpr", "fnr", "error" or "selection". By default it is the
            one that the problem's `max_disparity` names, or else "fpr".
        step: The distance between the limits on the disparity; by default 0.01. With 0, every limit is tried.

    Returns:
        A row for each rule, with the columns `errors`, `lower_bound`, `status` and `rule`. Over the classes
        it also has `false_positives`, `false_negatives`, `sensitivity`, `specificity` and `edge_proved`; over
        the features, `features`; and over the disparity, `disparity` and `max_disparity`.
    """
    require_two_class_problem(problem, "frontier")
    with inquiring(time_limit, seed, jobs, client, progress) as inquiry:
        agenda = _agenda(problem, over, rate, step)
        points = agenda.table(inquiry, inquiry.settle(agenda))
    for name in points.columns.intersection(_SUMS):
        if (points[name] % 1 == 0).all() and points[name].max() < 2**53:
            points[name] = points[name].astype("int64")
    return points


def _agenda(
    problem: Problem, over: str, rate: str | None, step: float | None
) -> ClassFrontier | FeatureFrontier | DisparityFrontier:
    require_choice("trade-off", over, ("classes", "features", "disparity"))
    if over != "disparity":
        if rate is not None or step is not None:
            raise InputError(
                f"a rate and a step are for the frontier over the disparity, not over the {over}"
            )
        return ClassFrontier(problem) if over == "classes" else FeatureFrontier(problem)
    if problem.groups is None:
        raise InputError("a disparity needs groups: pass --group COLUMN (sensitive_features= in Python)")
    if rate is None and len(problem.max_disparity) > 1:
        raise InputError(f"name the rate whose disparity is traded: {' or '.join(problem.max_disparity)}")
    rate = next(iter(problem.max_disparity), "fpr") if rate is None else rate
    require_choice("rate", rate, tuple(RATE_NAMES))
    step = USUAL_STEP if step is None else step
    if not (isinstance(step, Real) and (step == 0 or 1e-6 <= step <= 1)):
        raise InputError(f"step must be 0, or a share from 0.000001 to 1 such as 0.01, not {step!r}")
    return DisparityFrontier(problem, rate, step)
