"""The one place that decides whether a bound is true.

An engine states what it knows of its bound in a `Bound`. Only `true_bound` turns that into a number that
the user is shown, in a result or in a progress report.
"""

import math
from dataclasses import dataclass
from enum import Enum

import numpy as np

from mipdisc.prices import SAME_OBJECTIVE
from mipdisc.problem import Problem
from mipdisc.run_log import RunLog

SAME = 1e-9  # errors and a bound this close, relatively, are equal
MOST_SUMS = 1_000_000  # of weights, that are listed to confirm a solver's optimum


class Scope(Enum):
    """The rules that a bound, or a model, covers."""

    FAMILY = "every rule of the family"
    PART = "one of several parts that together are the family, such as one face of the 2n split"
    MODEL = "only the solutions of one model, whose margin, normalisation or big-M excludes some rules"


@dataclass(frozen=True)
class Bound:
    """An engine's claim that no rule in `scope` has fewer errors than `value`, or a lower objective.

    Attributes:
        tolerance: How much too high `value` can be, through a solver's tolerances. None if it is exact.
        attained: Whether `value` is a solver's optimum, and so the errors of some set of rows.
        doubts: Warnings that say why the arithmetic behind `value` cannot be trusted.
        verified: The bound that holds in spite of any doubt, because it was checked exactly.
    """

    value: float = 0.0
    scope: Scope = Scope.FAMILY
    tolerance: float | None = None
    attained: bool = False
    doubts: tuple[str, ...] = ()
    verified: float = 0.0


def true_bound(problem: Problem, bound: Bound, log: RunLog | None = None) -> float:
    """The errors that no rule of the family can beat. The doubts that lower it go to `log` as warnings."""
    log = log or RunLog()
    for doubt in bound.doubts:
        log.warn(doubt)
    if bound.scope is not Scope.FAMILY or bound.doubts:
        return bound.verified
    if bound.tolerance is None:
        return bound.value
    safe, unit = bound.value - bound.tolerance - 1e-7 * abs(bound.value), problem.unit
    safe = max(0.0, math.ceil(safe / unit) * unit if unit else safe)
    if not bound.attained or problem.prices or closes(safe, bound.value, unit):
        return safe
    if _stands_alone(problem, bound.value, bound.tolerance):
        return bound.value
    log.warn(
        "The bound is lowered by the tolerance of the solver, which cannot tell sums of these weights "
        f"apart within {bound.tolerance:.2g}."
    )
    return safe


def closes(bound: float, errors: float, unit: float | None = None) -> bool:
    """Whether a bound reaches the errors. A whole unit of the weights is never put down to rounding."""
    if not unit and float(bound).is_integer() and float(errors).is_integer() and errors < 2**36:
        unit = 1.0  # above that size, the search rounds weights
    return bool(bound >= errors - min(SAME * errors, (unit or math.inf) / 2))


def proves(problem: Problem, bound: float, objective: float) -> bool:
    """Whether a bound shows that a rule with this value of `Problem.objective` is optimal."""
    if problem.prices:
        return bound >= objective * (1 - SAME_OBJECTIVE)
    return closes(bound, objective, problem.unit)


def _stands_alone(problem: Problem, errors: float, tolerance: float) -> bool:
    """Whether no other sum of the rows' weights lies within the tolerance of these errors."""
    sums, listed = np.zeros(1), 0
    weights, counts = np.unique(problem.weights[problem.weights > 0], return_counts=True)
    for weight, count in zip(weights[::-1], counts[::-1], strict=True):
        multiples = weight * np.arange(min(count, (errors + tolerance) // weight) + 1)
        if (listed := listed + len(sums) * len(multiples)) > MOST_SUMS:
            return False
        sums = np.add.outer(sums, multiples).ravel()
        sums = sums[sums <= errors + tolerance]
    near = sums[sums >= errors - tolerance]
    return bool(len(near) and np.abs(near - errors).max() <= 1e-14 * errors)
