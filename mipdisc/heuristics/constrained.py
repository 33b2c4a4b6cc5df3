"""The heuristic for one plane under linear constraints on its numbers, and under limits on its wrong rows.

Equalities are a change of basis, and inequalities are hard rows of the vertex walk. A limit on the errors
of one group of rows is a cap. Any other limit on the wrong rows is priced into their weights, as a Lagrange
multiplier would be. A row whose weight is then negative is searched with the other label.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.clock import imported
from mipdisc.geometry.polish import polish
from mipdisc.geometry.separation import separate
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.plane import plane_vns
from mipdisc.heuristics.subproblem import LENGTH, NO_CAPS, RIGHT, Subproblem
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.side_constraints import WrongLimits

TINY = 1e-9
PRICE_ROUNDS = 10
PRICED_BUDGET = 0.2  # of each of those rounds
MOST_SWEPT = 5_000_000  # limits times rows, up to which every offset of each plane is tried


class Cone(NamedTuple):
    """The vectors v with `equal @ v == 0`, `at_least @ v >= 0` and `above @ v > 0`."""

    equal: Floats
    at_least: Floats
    above: Floats


def constrained_rules(problem: Problem, start: Rule | None, effort: Effort) -> Iterator[Rule]:
    """Ever better rules that keep the problem's linear constraints, limits, signs and error caps."""
    constraints, limits, spread = problem.constraints, _limits_of(problem), problem.X.std(axis=0)
    # The search is on standardised features. Its plane v is `to_users @ v` in the user's units.
    stretch, centre = 1 / np.where(spread > 0, spread, 1.0), problem.X.mean(axis=0)
    to_users = np.diag(np.append(stretch, 1.0))
    to_users[-1, :-1] = centre * stretch
    rows = np.column_stack([(problem.X - centre) * stretch, -np.ones(len(problem.X))])
    rows *= np.where(problem.y, 1.0, -1.0)[:, None]
    signs, plane = np.append(constraints.signs, 0), constraints.plane
    at_least = np.vstack([np.diag(signs)[signs != 0], *([plane.at_least] if plane else [])])
    must_be_right, must_be_wrong = _decided_rows(limits)
    decided = np.vstack([rows[must_be_right], -rows[must_be_wrong]])
    cone = Cone(plane.equal @ to_users if plane else rows[:0], at_least @ to_users, decided)
    weights = np.maximum(problem.weights * ~must_be_wrong, TINY * problem.weights.max())
    if (embedded := _subproblem(rows, weights, cone)) is None:
        return
    subproblem, basis = embedded
    is_open = np.maximum(limits.factors, 0) @ ~must_be_right > limits.tolerated
    subproblem = _with_cap(subproblem, WrongLimits(limits.factors[is_open], limits.most[is_open]))
    first = np.linalg.lstsq(to_users @ basis, problem.plane_of(start))[0] if start and start.planes else None
    can_sweep, least = not (plane and plane.on_offset) and limits.factors.size <= MOST_SWEPT, np.inf
    for point in _priced_points(subproblem, limits, first, effort):
        numbers = to_users @ basis @ point
        scores = problem.X @ numbers[:-1]
        offset = _best_offset(problem, limits, scores) if can_sweep else numbers[-1]
        wrong = (scores > offset) != problem.y
        if problem.weights @ wrong < least and limits.allow(wrong):
            # Polishing is what makes the plane keep the constraints exactly.
            rule = polish(problem, problem.rule([(numbers[:-1], offset, True)], False), effort.deadline)
            if problem.admits(rule):
                least = problem.errors(rule)
                yield rule


def _limits_of(problem: Problem) -> WrongLimits:
    """The problem's limits, with its error caps among them."""
    capped = [k for k, rate in enumerate(problem.constraints.max_error_rates) if rate < 1]
    factors = [problem.weights * (problem.classes == k) for k in capped]
    most = [problem.allowances[k] for k in capped]
    if own := problem.constraints.limits:
        factors, most = [*own.factors, *factors], [*own.most, *most]
    return WrongLimits(np.reshape(factors, (-1, len(problem.X))), np.array(most))


def _decided_rows(limits: WrongLimits) -> tuple[Mask, Mask]:
    """The rows that alone would break a limit if they were wrong, and those that would if they were right."""
    room = limits.tolerated - np.minimum(limits.factors, 0).sum(axis=1)
    return (limits.factors > room[:, None]).any(axis=0), (-limits.factors > room[:, None]).any(axis=0)


def _best_offset(problem: Problem, limits: WrongLimits, scores: Floats) -> float:
    """The offset with the fewest errors among those that keep the limits, or any offset if none does."""
    order = np.argsort(scores)
    scores, positive = scores[order], problem.y[order]
    counted = np.vstack([problem.weights, limits.factors])[:, order]
    # Below every score the negative rows are wrong. Passing a row makes it wrong if positive, and else right.
    steps = np.column_stack([counted @ ~positive, np.where(positive, counted, -counted)])
    totals, size = steps.cumsum(axis=1), float(np.ptp(scores)) or 1.0
    ends = np.concatenate([[scores[0] - size], scores, [scores[-1] + size]])
    is_allowed = (np.diff(ends) > TINY * size) & (totals[1:] <= limits.tolerated[:, None]).all(axis=0)
    best = np.where(is_allowed, totals[0], np.inf).argmin()
    return float(ends[best] + ends[best + 1]) / 2


def _priced_points(
    subproblem: Subproblem, limits: WrongLimits, point: Floats | None, effort: Effort
) -> Iterator[Floats]:
    """Search, then raise the price of each broken limit and lower that of each kept one, and search again."""
    weights, count = subproblem.weights, len(limits.most)
    sizes = np.maximum(np.abs(limits.factors).max(axis=1, initial=0.0), TINY)
    prices, steps, was_broken = np.zeros(count), np.full(count, 0.25), None
    is_capped = subproblem.positive & (subproblem.caps != NO_CAPS)  # a cap counts these under their own label
    for _ in range(PRICE_ROUNDS):
        priced = weights + weights.mean() * (prices / sizes) @ limits.factors
        sides = np.where((priced < 0) & ~is_capped, -1.0, 1.0)
        priced_rows = subproblem.rows * sides[:, None]
        current = replace(subproblem, rows=priced_rows, weights=np.maximum(sides * priced, 0.01 * weights))
        for found in plane_vns(current, effort, point):
            point = subproblem.placed(found.point)
            yield point
        broken = limits.factors @ (subproblem.rows @ point <= RIGHT) > limits.tolerated
        if effort.expired or not (broken.any() or prices.any()):
            return
        if was_broken is not None:
            steps *= np.where(broken != was_broken, 0.5, np.where(broken, 2.0, 1.0))
        prices, was_broken = np.maximum(0.0, prices + np.where(broken, steps, -steps)), broken
        effort = effort.with_budget(min(effort.budget, PRICED_BUDGET))


def _with_cap(subproblem: Subproblem, limits: WrongLimits) -> Subproblem:
    """Make the walk's two groups the rows inside and outside the first limit that counts errors."""
    for factors, most in zip(limits.factors, limits.tolerated, strict=True):
        ratios = factors / subproblem.weights
        group = ratios != 0
        if ratios.max() > 0 and np.allclose(ratios[group], ratios.max()):
            return replace(subproblem, positive=group, caps=(NO_CAPS[0], float(most / ratios.max())))
    return subproblem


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
