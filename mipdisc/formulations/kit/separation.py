"""`conflicts`: our separation routine, for a cutting-plane loop or a callback of the user's own."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
import pyomo.environ as pyo

from mipdisc.arrays import Floats, Ints
from mipdisc.certificates.checker.table import ExactTable
from mipdisc.errors import InputError, require_whole
from mipdisc.geometry.conflicts import violated_conflicts
from mipdisc.geometry.frame import whiten
from mipdisc.problem import Problem


def conflicts(problem: Problem, values: Any, *, most: int = 100, seed: int = 0) -> list[list[int]]:
    """Conflicts over which these values of `wrong` sum to less than 1, the most violated first.

    A conflict is a set of rows that no plane gets all right, so `sum(wrong[i] for i in conflict) >= 1` is a
    valid cut. Each is confirmed in exact arithmetic. For values of 0 and 1, the list is empty only if a plane
    gets all the rows at 0 right, or if floating point cannot tell. For fractional values the search is a
    heuristic, and may miss a violated conflict.

    Args:
        problem: A table of two classes. Its side constraints are not used, and cannot make a cut invalid.
        values: A number for each row of the table; or a mapping from rows to numbers, such as a solved
            model's `wrong`, in which a row that is absent counts as 1.
        most: The most conflicts to return.
        seed: For the random choice among conflicts that are equally violated.

    Returns:
        Lists of rows, numbered as `wrong` numbers them. Rows of weight 0 are in none.
    """
    if not isinstance(problem, Problem):
        raise InputError(f"conflicts needs a mipdisc.Problem, not {type(problem).__name__}")
    problem.require_two_classes("a conflict")
    rng, most = np.random.default_rng(require_whole("seed", seed, 0)), require_whole("most", most, 1)
    live, rows, exact = _prepared(problem)
    found = (
        live[conflict] for conflict in violated_conflicts(rows, _by_row(problem, values)[live], most, rng)
    )
    return [
        problem.row_numbers[conflict].tolist()
        for conflict in found
        if exact.holds(tuple((conflict + 1).tolist()))
    ]


@lru_cache(maxsize=1)
def _prepared(problem: Problem) -> tuple[Ints, Floats, ExactTable]:
    """The rows that count, their unit vectors, and the exact table, kept for the next call of a loop."""
    live = np.flatnonzero(problem.weights > 0)
    rows = whiten(problem.X[live]).rows(problem.X[live], problem.y[live])
    return (
        live,
        rows,
        ExactTable(problem.restated(weights=np.ones(len(problem.X))), Fraction(1), lambda: None),
    )


def _by_row(problem: Problem, values: Any) -> Floats:
    """A value for each of the problem's rows, which leave out any that were dropped for a gap."""
    numbers = problem.row_numbers
    try:
        if isinstance(values, Mapping | pyo.Component):
            given = np.array([pyo.value(values[row]) if row in values else 1.0 for row in numbers.tolist()])
        else:
            given = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError("values must be numbers, or the `wrong` of a model that has been solved") from error
    if given.ndim == 1 and len(given) > numbers[-1] >= len(numbers):
        given = given[numbers]
    if given.shape != numbers.shape or not np.isfinite(given).all():
        raise InputError(f"values must hold one finite number for each of the {len(numbers)} rows")
    return given.clip(0, 1)
