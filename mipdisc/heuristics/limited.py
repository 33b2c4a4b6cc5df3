"""The heuristic for one plane under limits on its wrong rows, such as limits on a disparity.

Each limit is moved into the rows' weights with a Lagrange multiplier. A row whose weight is then negative
gets the other label, which leaves an ordinary problem for the ordinary heuristic. A small linear program over
the rules seen so far chooses the next multipliers (Kelley, 1960).

The best rule under the limits is often the best for no multipliers at all, least of all where many rows are
equal. So the planes that the multipliers give are then annealed, with a sweep over the offsets that keep
the limits.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.clock import imported
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.lattice import Lattice
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.side_constraints import WrongLimits

PRICE_ROUNDS = 12
PRICED_BUDGET = 0.1  # of each of those rounds
MOST_MULTIPLIER = 100.0  # a limit's factors are scaled to the rows' weights, so this outweighs the errors
OFFSETS = 16  # of each plane, that the linear program learns from
ANNEALING_ROUNDS = 24  # at budget 1
GRIDS = (8, 25, 80, 250, 800)  # the largest whole weight, on scaled columns, in each round in turn

Unlimited = Callable[[Problem, Rule | None, Effort], Iterator[Rule]]


def limited_rows(problem: Problem) -> Rows:
    """One row for each distinct point, with the caps among the limits.

    Each limit is scaled so that its factors are as large as the weights of the rows that it counts.
    """
    rows, limits = Rows.of(problem), problem.constraints.limits
    assert limits
    capped = np.flatnonzero(rows.caps < np.inf)
    factors = np.vstack([limits.factors, (rows.classes == capped[:, None]) * rows.weights])
    most = np.append((limits.most + limits.tolerated) / 2, rows.caps[capped])
    weights = np.where(rows.weights > 0, rows.weights, rows.weights.mean())
    sizes = np.abs(factors).sum(axis=1)
    scales = np.divide((factors != 0) @ weights, sizes, out=np.ones(len(most)), where=sizes > 0)
    scaled = WrongLimits(factors * scales[:, None], most * scales)
    return replace(rows, caps=np.full(2, np.inf), limits=scaled).merged()


def limited_rules(
    problem: Problem, rows: Rows, unlimited: Unlimited, start: Rule | None, effort: Effort
) -> Iterator[Rule]:
    """Rules with real weights, each at its best offset. Some may break a limit, if no offset keeps them all.

    Args:
        rows: What `limited_rows` gives.
        unlimited: The heuristic for a problem whose only limit says that some rows must be right.
    """
    if not len(rows):
        return
    plane, lattice = problem.constraints.plane, Lattice.of(problem, rows, grid=1)
    found = [problem.plane_of(start)[:-1]] if start and start.planes else []
    for rule in _priced_rules(
        problem, rows, unlimited, start, effort if plane else effort.in_half_the_time()
    ):
        yield rule
        if rule.planes and not (plane and plane.on_offset):
            found.append(problem.plane_of(rule)[:-1])
            yield lattice.rule(lattice.from_users(found[-1]))
    if found and not plane:  # no lattice keeps linear constraints on the weights
        yield from _annealed_rules(problem, rows, found, effort)


def _priced_rules(
    problem: Problem, rows: Rows, unlimited: Unlimited, rule: Rule | None, effort: Effort
) -> Iterator[Rule]:
    """The best plane found for each of a sequence of multipliers."""
    assert rows.limits
    right, wrong = rows.limits.forced()
    worst = rows.limits.factors @ wrong + rows.limits.factors.clip(min=0) @ ~(right | wrong)
    is_open = worst > rows.limits.most  # the forced rows alone keep the other limits
    limits = WrongLimits(rows.limits.factors[is_open], rows.limits.most[is_open])
    effort = effort.with_budget(effort.budget * (PRICED_BUDGET if is_open.any() else 1.0))
    multipliers, seen = np.zeros(len(limits.most)), []
    lines = np.vstack([rows.weights, limits.factors])
    for _ in range(PRICE_ROUNDS):
        weights = rows.weights + multipliers @ limits.factors
        priced = _priced_problem(problem, rows, weights, right, wrong)
        rule = priced.best(*unlimited(priced, rule, effort))
        if rule is None:
            return
        yield rule
        weights_and_offset = problem.plane_of(rule)
        scores = rows.points @ weights_and_offset[:-1]
        offsets = [weights_and_offset[-1]]
        if not (problem.constraints.plane or right.any() or wrong.any()):
            offsets += [-math.inf, *np.quantile(scores, np.linspace(0, 1, OFFSETS))]
        seen += [lines @ ((scores > offset) != rows.positive) for offset in offsets]
        if effort.expired or not is_open.any():
            return
        following = _best_multipliers(np.array(seen), limits.most)
        if np.allclose(following, multipliers, rtol=0.01, atol=1e-6):
            return
        multipliers = following


def _priced_problem(problem: Problem, rows: Rows, weights: Floats, right: Mask, wrong: Mask) -> Problem:
    """The problem with these signed weights, in which the rows that the limits force must be right."""
    is_forced, sizes = right | wrong, np.abs(weights)
    sizes = np.maximum(sizes, 1e-3 * (sizes.mean() or 1.0))
    flipped = np.where(is_forced, wrong, weights < 0)
    limits = WrongLimits(is_forced[None].astype(float), np.zeros(1)) if is_forced.any() else None
    if problem.constraints.max_features:  # the search over subsets has no hard rows
        sizes, limits = np.where(is_forced, sizes.sum(), sizes), None
    return problem.constrained(limits=limits, max_error_rates=(1.0, 1.0), integer_weights=None).restated(
        X=rows.points, classes=(rows.positive ^ flipped).astype(np.int64), weights=sizes, groups=None
    )


def _best_multipliers(seen: Floats, most: Floats) -> Floats:
    """The multipliers under which the cheapest rule seen is dearest.

    Each line of `seen` holds a rule's errors, and then its sum in each limit.
    """
    scale = np.abs(seen).max() or 1.0
    errors, excesses = seen[:, 0] / scale, (seen[:, 1:] - most) / scale
    solved = imported("scipy.optimize").linprog(
        np.append(-1.0, np.full(len(most), 1e-6)),  # of equally good multipliers, the smallest
        A_ub=np.column_stack([np.ones(len(seen)), -excesses]),
        b_ub=errors,
        bounds=[(None, None), *[(0, MOST_MULTIPLIER)] * len(most)],
    )
    return solved.x[1:] if solved.success else np.zeros(len(most))


def _annealed_rules(problem: Problem, rows: Rows, found: list[Floats], effort: Effort) -> Iterator[Rule]:
    """Anneal from the best weights so far and from the others in turn, on coarse and on fine lattices."""
    rng, judge = effort.rng, Lattice.of(problem, rows, grid=1)

    def energy(weights: Floats) -> float:
        return judge.energy(judge.from_users(weights))

    found = sorted(found, key=energy)
    best, rounds = found[0], ANNEALING_ROUNDS * effort.budget
    steps = judge.usual_steps(rounds)
    for turn in range(math.ceil(rounds)):
        if effort.expired:
            return
        lattice = judge.with_grid(GRIDS[(turn + 2) % len(GRIDS)])
        start = lattice.on_grid(lattice.from_users(best if turn % 2 == 0 else found[turn // 2 % len(found)]))
        annealed = lattice.annealed(start, steps, 0.15 * 3 ** rng.uniform(-1, 1), effort)
        if lattice.energy(annealed) < energy(best):
            rule = lattice.rule(annealed)
            best = problem.plane_of(rule)[:-1]
            yield rule
