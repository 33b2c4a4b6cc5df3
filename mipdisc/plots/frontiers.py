"""The picture of a frontier: its rules, the region that no rule reaches, and logistic regression's curve."""

import math
import warnings
from typing import Any

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats
from mipdisc.disparity import RATE_NAMES, disparities
from mipdisc.display import printable
from mipdisc.errors import InputError
from mipdisc.plots.canvas import COLOURS, Axes, drawing
from mipdisc.problem import Problem

OUT_OF_REACH: dict[str, Any] = {"color": "0.88", "linewidth": 0, "label": "proved out of reach"}
BASELINE: dict[str, Any] = {"color": COLOURS[1], "linewidth": 1.2, "label": "logistic regression"}
CUTOFFS = 200  # of the logistic regression, whose disparities are compared
MOST_REFITTED = 30  # numbers of columns for which the logistic regression is fitted anew


def frontier(points: pd.DataFrame, problem: Problem, *, ax: Axes | None = None) -> Axes:
    """The rules that `mipdisc.frontier` found on this problem. A hollow mark is a rule without a proof.

    Logistic regression is fitted to the same rows, under none of the side constraints.
    """
    draw = {"false_positives": _over_classes, "features": _over_features, "disparity": _over_disparity}
    kind = next((name for name in draw if name in getattr(points, "columns", ())), None)
    if kind is None or not isinstance(problem, Problem):
        raise InputError("pass the table that frontier returned, and then its Problem")
    found = points[points["rule"].notna()]
    if found.empty:
        raise InputError("the frontier has no rule to draw")
    with drawing(ax) as ax:
        across, up = draw[kind](ax, found, problem)
        is_proved = (found["status"] == "optimal").to_numpy()
        for chosen, face, label in (
            (is_proved, COLOURS[0], "proved optimal"),
            (~is_proved, "white", "best found"),
        ):
            if chosen.any():
                style = {"color": COLOURS[0], "markerfacecolor": face, "markersize": 5, "clip_on": False}
                ax.plot(across[chosen], up[chosen], "o", label=label, zorder=3, **style)
        ax.legend(loc="lower right" if kind == "false_positives" else "upper right", frameon=False)
    return ax


def _over_classes(ax: Axes, points: pd.DataFrame, problem: Problem) -> tuple[Floats, Floats]:
    from sklearn.metrics import roc_curve

    (negatives, positives), grid = problem.class_totals, np.linspace(0, 1, 501)
    across, up = 1 - points["specificity"].to_numpy(), points["sensitivity"].to_numpy()
    grid = np.union1d(grid, across)
    misses = [
        (bound - alarm * negatives * grid) / miss for alarm, miss, bound in points.attrs.get("bounds", ())
    ]
    highest = (1 - np.max([0 * grid, *misses], axis=0) / positives).clip(min=0)
    ax.fill_between(grid, highest, 1, **OUT_OF_REACH)
    ax.plot(*roc_curve(problem.y, _logistic_scores(problem), sample_weight=problem.weights)[:2], **BASELINE)
    ax.plot(across, up, color=COLOURS[0], linewidth=1.2)
    label = printable(problem.labels[1])
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="false positive rate on the training rows")
    ax.set(ylabel=f"sensitivity for class {label}")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:.0%}")
    return across, up


def _over_features(ax: Axes, points: pd.DataFrame, problem: Problem) -> tuple[Floats, Floats]:
    across, up, bounds = (
        points[name].to_numpy(dtype=float) for name in ("features", "errors", "lower_bound")
    )
    ax.fill_between(
        np.repeat(across, 2) + np.tile([-0.5, 0.5], len(across)), np.repeat(bounds, 2), **OUT_OF_REACH
    )
    errors = _eliminated(problem, across.astype(int))
    ax.plot(list(errors), list(errors.values()), marker=".", **BASELINE)
    ax.plot(across, up, color=COLOURS[0], linewidth=1.2)
    ax.set(xlabel="most columns allowed", ylabel="training errors", xlim=(across[0] - 0.5, across[-1] + 0.5))
    ax.set_ylim(0, 1.35 * max(up.max(), *errors.values(), 1e-9))
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    return across, up


def _over_disparity(ax: Axes, points: pd.DataFrame, problem: Problem) -> tuple[Floats, Floats]:
    """Logistic regression trades the disparity only through its cut-off, so its curve is of cut-offs."""
    if problem.groups is None or "rate" not in points.attrs:
        raise InputError("pass the table as frontier returned it, and the Problem that has the groups")
    across, up, rate = (
        points["disparity"].to_numpy(),
        points["errors"].to_numpy(dtype=float),
        points.attrs["rate"],
    )
    scores, pairs = _logistic_scores(problem), []
    for cutoff in np.unique([*np.quantile(scores, np.linspace(0, 1, CUTOFFS)), 0.0, -np.inf]):
        wrong = (scores > cutoff) != problem.y
        disparity = disparities(problem.groups.confusions(problem.y, wrong, problem.weights))[rate]
        pairs.append((disparity, problem.weights @ wrong))
    levels, errors = np.array(sorted(pairs)).T
    errors, loosest = np.minimum.accumulate(errors), points["max_disparity"].max()
    right = 1.1 * max(across.max(), levels[errors.argmin()], 0.01)
    limits, bounds = np.array([(0.0, 0.0), *points.attrs["bounds"]]).T
    bounds = np.maximum.accumulate(bounds[::-1])[::-1].clip(max=problem.weights.sum())
    ax.fill_between(limits, bounds, step="pre", **OUT_OF_REACH)
    ax.step([*levels, right], [*errors, errors[-1]], where="post", **BASELINE)
    ax.step([*across, min(right, loosest)], [*up, up[-1]], where="post", color=COLOURS[0], linewidth=1.2)
    low, high = min(up.min(), errors.min()), max(up.max(), errors.max())
    room = 0.25 * (high - low) or 1.0
    ax.set(xlim=(0, right), ylim=(max(0.0, low - room), high + room), ylabel="training errors")
    ax.set(xlabel=f"disparity in the {RATE_NAMES[rate]}")
    ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    return across, up


def _logistic(problem: Problem, features: Any = slice(None)) -> tuple[Floats, Floats]:
    """The scores of a logistic regression on these standardised features, and its coefficients."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    points = StandardScaler().fit_transform(problem.X[:, features])
    weights = problem.weights / problem.weights[problem.weights > 0].mean()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = LogisticRegression(max_iter=1000).fit(points, problem.y, sample_weight=weights)
    return model.decision_function(points), model.coef_[0]


def _logistic_scores(problem: Problem) -> Floats:
    return _logistic(problem)[0] if problem.features else np.zeros(len(problem.X))


def _eliminated(problem: Problem, sizes: Any) -> dict[int, float]:
    """The errors of logistic regression at some sizes, as the columns with the least weight are dropped."""
    errors: dict[int, float] = {}
    columns = np.unique(problem.column_of)
    if not len(columns):
        return errors
    coefficients = _logistic(problem)[1]
    for size in sizes[:: math.ceil(len(sizes) / MOST_REFITTED)][::-1]:
        strength = np.bincount(problem.column_of[np.isin(problem.column_of, columns)], coefficients**2)
        columns = columns[np.argsort(-strength[columns], kind="stable")[:size]]
        scores, coefficients = _logistic(problem, np.isin(problem.column_of, columns))
        errors[int(size)] = float(problem.weights @ ((scores > 0) != problem.y))
    return errors
