"""The heuristic for one plane under linear constraints on its numbers, and with rows that must be right.

Equalities are a change of basis. Inequalities, and the rows that must be right, are hard rows of the vertex
walk. `limited.py` reduces any other limit on the wrong rows to this case.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.clock import imported
from mipdisc.geometry.polish import polish
from mipdisc.geometry.separation import separate
from mipdisc.geometry.sweep import best_offset
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.plane import plane_vns
from mipdisc.heuristics.subproblem import LENGTH, Subproblem
from mipdisc.problem import Problem
from mipdisc.rule import Rule

TINY = 1e-9


class Cone(NamedTuple):
    """The vectors v with `equal @ v == 0`, `at_least @ v >= 0` and `above @ v > 0`."""

    equal: Floats
    at_least: Floats
    above: Floats


def constrained_rules(problem: Problem, start: Rule | None, effort: Effort) -> Iterator[Rule]:
    """Ever better rules that keep the problem's linear constraints, signs and error caps."""
    constraints, spread = problem.constraints, problem.X.std(axis=0)
    # The search is on standardised features. Its plane v is `to_users @ v` in the user's units.
    stretch, centre = 1 / np.where(spread > 0, spread, 1.0), problem.X.mean(axis=0)
    to_users = np.diag(np.append(stretch, 1.0))
    to_users[-1, :-1] = centre * stretch
    rows = np.column_stack([(problem.X - centre) * stretch, -np.ones(len(problem.X))])
    rows *= np.where(problem.y, 1.0, -1.0)[:, None]
    signs, plane = np.append(constraints.signs, 0), constraints.plane
    at_least = np.vstack([np.diag(signs)[signs != 0], *([plane.at_least] if plane else [])])
    must_be_right = constraints.limits.forced()[0] if constraints.limits else np.zeros(len(rows), dtype=bool)
    cone = Cone(plane.equal @ to_users if plane else rows[:0], at_least @ to_users, rows[must_be_right])
    weights = np.maximum(problem.weights, TINY * problem.weights.max())
    if (embedded := _subproblem(rows, weights, cone)) is None:
        return
    subproblem, basis = embedded
    if constraints.on_errors:
        subproblem = replace(subproblem, positive=problem.y, caps=problem.allowances)
    first = (
        np.linalg.lstsq(to_users @ basis, problem.plane_of(start))[0].astype(float)
        if start and start.planes
        else None
    )
    can_sweep, least = not (constraints.limits or (plane and plane.on_offset)), np.inf
    for found in plane_vns(subproblem, effort, first):
        numbers = to_users @ basis @ subproblem.placed(found.point)
        scores = problem.X @ numbers[:-1]
        offset = (
            best_offset(scores, problem.y, problem.weights, problem.allowances)[0]
            if can_sweep
            else numbers[-1]
        )
        if problem.weights @ ((scores > offset) != problem.y) < least:
            # Polishing is what makes the plane keep the constraints exactly.
            rule = polish(problem, problem.rule([(numbers[:-1], offset, True)], False), effort.deadline)
            if problem.admits(rule):
                least = problem.errors(rule)
                yield rule


def _subproblem(rows: Floats, weights: Floats, cone: Cone) -> tuple[Subproblem, Floats] | None:
    """The rows in whitened coordinates of the cone's span, and that basis; None if the cone is empty."""
    basis = _span(cone)
    if basis is None:
        return None
    rows, hard_rows = (_unit(_unit(part) @ basis) for part in (rows, np.vstack([cone.at_least, cone.above])))
    hard_rows = hard_rows[hard_rows.any(axis=1)]
    _, sizes, axes = np.linalg.svd(np.vstack([rows, hard_rows]), full_matrices=False)
    kept = sizes > TINY * sizes[0]
    if not kept.any():
        return None
    whitening = axes[kept].T / sizes[kept]
    rows, hard_rows = _unit(rows @ whitening), _unit(hard_rows @ whitening)
    inward = separate(hard_rows).direction if len(hard_rows) else np.ones(rows.shape[1])
    if inward is None:
        return None
    subproblem = Subproblem(
        rows,
        weights,
        positive=np.ones(len(rows), dtype=bool),
        thresholds=np.random.default_rng(0).uniform(1, 2, len(rows)),
        lift=inward,
        hard_rows=hard_rows,
        length=max(LENGTH, 100.0 * len(rows)),
        inward=inward,
    )
    return subproblem, basis @ whitening


def _span(cone: Cone) -> Floats | None:
    """An orthonormal basis of the cone's span. Inequalities with no room between them are equalities."""
    null_space = imported("scipy.linalg").null_space
    inequalities = _unit(np.vstack([cone.at_least, cone.above]))
    is_strict = np.arange(len(inequalities)) >= len(cone.at_least)
    basis = null_space(_unit(cone.equal), TINY) if len(cone.equal) else np.eye(inequalities.shape[1])
    while basis.size:
        reduced = _unit(inequalities @ basis)
        is_open = reduced.any(axis=1)
        if (is_strict & ~is_open).any():
            return None
        if not is_open.any() or (conflict := separate(reduced[is_open]).conflict) is None:
            return basis
        tight = reduced[is_open][conflict]
        takes_part = np.linalg.norm(null_space(tight.T, TINY), axis=1) > 1e-6  # the others are rounding
        if not takes_part.any():
            return None
        basis = basis @ null_space(tight[takes_part], TINY)
    return None


def _unit(rows: Floats) -> Floats:
    """The rows at length 1, but 0 where only rounding is left of them."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.divide(rows, lengths, out=np.zeros(rows.shape), where=lengths > 1e-12)
