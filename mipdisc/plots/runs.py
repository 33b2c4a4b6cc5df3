"""Pictures of errors and bounds: over the time of a run, and over runs."""

from collections.abc import Mapping

import numpy as np

from mipdisc.plots.canvas import COLOURS, Axes, drawing, legend
from mipdisc.result import Result


def history(result: Result, *, ax: Axes | None = None) -> Axes:
    """The best rule's errors and the lower bound over the time of a run, or its objective under prices."""
    is_priced = result.measure != "errors"
    last = (result.objective, result.objective_bound) if is_priced else (result.errors, result.lower_bound)
    moments = [*result.history, (result.seconds, *last)]
    times, errors, bounds = np.array(moments, dtype=float).T
    with drawing(ax) as ax:
        ax.fill_between(times, bounds, errors, step="post", color="0.92", linewidth=0)
        _errors_and_bounds(ax, times, errors, bounds, drawstyle="steps-post", markevery=[-1])
        ax.set(xlabel="seconds", xlim=(0, None))
        if is_priced:
            ax.set(ylabel="objective")
    return ax


def features(results: Mapping[int, Result], *, ax: Axes | None = None) -> Axes:
    """Errors and lower bounds against `max_features`, from a result for each limit."""
    limits = sorted(limit for limit, result in results.items() if result.rule)
    with drawing(ax) as ax:
        errors, bounds = [results[k].errors for k in limits], [results[k].lower_bound for k in limits]
        _errors_and_bounds(ax, limits, errors, bounds)
        ax.set(xlabel="most features allowed", xticks=limits)
    return ax


def _errors_and_bounds(ax: Axes, across: object, errors: object, bounds: object, **style: object) -> None:
    ax.plot(across, errors, "o-", color=COLOURS[0], label=" best rule", clip_on=False, **style)
    ax.plot(across, bounds, ".--", color=COLOURS[1], label=" lower bound", clip_on=False, **style)
    ax.set(ylabel="training errors", ylim=(0, None))
    legend(ax)
