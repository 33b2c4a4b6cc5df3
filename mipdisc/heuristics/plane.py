"""Variable neighbourhood search for one plane, with the vertex walk as its local search.

Each round shakes (perturbs) the best plane and searches from there. A round that finds no better plane is a
stall, and the search ends after a set number of stalls in a row.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from mipdisc.arrays import Floats
from mipdisc.geometry.separation import separate
from mipdisc.heuristics.descent import logistic, peeled, sharpened, smoothed
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.subproblem import NO_CAPS, Candidate, Subproblem, best_of
from mipdisc.heuristics.walk import anneal

MOST_ROUNDS = 3  # all the rounds of a search, as a multiple of the stalls that end it
FIRST_WALK_STEPS = 20  # steps for each dimension, in the first and shortest walk
SAMPLE_ROWS = 3_000  # a larger table is explored on samples, and then on the rows near the plane
MOST_STARTS = 60  # that are tried on the first sample of a large table
SAMPLE_GROWTH = 6  # each sample is this many times as large as the one before
MANY_ERRORS = 25  # per dimension; above this, smoothed descent improves a plane faster than the walk
LEAST_MARGIN = 1e-10  # a plane that separates the classes by less is not trusted


def plane_vns(subproblem: Subproblem, effort: Effort, start: Floats | None = None) -> Iterator[Candidate]:
    """Yield planes, each better than the one before. There is always at least one."""
    if subproblem.dimension == 1 or not subproblem.size:
        yield quick_plane(subproblem, effort)
        return
    best = None
    for found in _candidates(subproblem, effort, start):
        if best is None or found.beats(best):
            best = found
            yield best
            if not best.errors:
                return


def _candidates(subproblem: Subproblem, effort: Effort, start: Floats | None) -> Iterator[Candidate]:
    """Candidate planes, the quickest to compute first, so that a good one is there early."""
    sample = subproblem.sample(max(SAMPLE_ROWS, 20 * subproblem.dimension), effort.rng)
    if sample is subproblem:
        # In a whitened frame, the weighted sum of the rows is nearly the least-squares fit.
        first = subproblem.judge(subproblem.weights @ subproblem.rows)
        first = _walked(
            subproblem,
            first,
            FIRST_WALK_STEPS * subproblem.dimension,
            effort,
            subproblem.typical_weight(first.point),
        )
    else:
        first = subproblem.judge(logistic(sample, sample.weights, effort))
    yield first
    if effort.expired:
        return
    direction = separate(subproblem.rows, subproblem.hard_rows, deadline=effort.deadline).direction
    if direction is not None and (subproblem.rows @ direction).min() > LEAST_MARGIN:
        yield Candidate(0.0, 0.0, direction)
    starts = [first.point] if start is None else [start, first.point]
    if sample is subproblem:
        yield from _rounds(subproblem, best_of(*map(subproblem.judge, starts)), effort)
    else:
        yield from _large_rounds(subproblem, sample, starts, effort)


def quick_plane(subproblem: Subproblem, effort: Effort) -> Candidate:
    """A reasonable plane for little work: one descent and a very short walk."""
    if subproblem.dimension == 1 or not subproblem.size:
        return best_of(subproblem.judge(subproblem.lift), subproblem.judge(-subproblem.lift))
    found = sharpened(
        subproblem, logistic(subproblem, subproblem.weights, effort, steps=4), subproblem.size / 5, effort
    )
    steps = 1 + int(60 * subproblem.dimension * min(1.0, 500 / subproblem.size))
    return _walked(subproblem, found, steps, effort, subproblem.typical_weight(found.point))


def improve(
    subproblem: Subproblem, direction: Floats, steps: int, effort: Effort, unit: float | None = None
) -> Candidate:
    """The local search: smoothed descent where errors are many, then a walk on the rows near the plane.

    `unit` is the weight that counts as one row when the temperature is set. By default it is the mean weight
    of the wrong rows.
    """
    found = subproblem.judge(direction)
    if subproblem.caps != NO_CAPS:
        found = best_of(found, subproblem.judge(subproblem.shifted(found.point)))
    unit = unit or subproblem.typical_weight(found.point)
    wrong = min(found.errors / unit, subproblem.size / 2)
    if wrong > MANY_ERRORS * subproblem.dimension:
        found = sharpened(subproblem, found.point, wrong * effort.rng.uniform(0.1, 1), effort)
    return _walked(subproblem, found, steps, effort, unit)


def _walked(subproblem: Subproblem, start: Candidate, steps: int, effort: Effort, unit: float) -> Candidate:
    """One vertex walk from `start`, at a temperature that suits the table.

    The barriers between local minima grow with about the square root of the errors, and so does the
    temperature. It is lowered in many dimensions, where a hot walk never returns to good planes, and for a
    short walk, which has no time to cool.
    """
    wrong = min(start.errors / unit, subproblem.size / 4)
    temperature = 0.45 + 0.28 * (wrong / subproblem.dimension) ** 0.46 * min(1.0, 7 / subproblem.dimension)
    temperature *= min(1.0, steps / (50 * subproblem.dimension * min(subproblem.dimension, 10))) ** 0.25
    temperature *= 1.5 ** effort.rng.uniform(-1, 1)
    near = _near_rows(subproblem, start.point)
    found = anneal(near, start, steps, effort, heat=temperature, unit=unit)
    return found if near is subproblem else best_of(subproblem.judge(found.point), start)


def _near_rows(subproblem: Subproblem, point: Floats) -> Subproblem:
    """The rows near the plane: those on which planes of nearly equal errors can disagree."""
    return subproblem.near(
        point, int(max(SAMPLE_ROWS, 8 * subproblem.size ** (2 / 3), 100 * subproblem.dimension))
    )[0]


def _resampled(subproblem: Subproblem, point: Floats, effort: Effort) -> Candidate:
    """Another plane of about the same quality: descend under random weights, then under the true ones."""
    near, rng = _near_rows(subproblem, point), effort.rng
    smoothed_rows = near.size / 10 * 2.5 ** rng.uniform(-1, 1)
    noise = rng.exponential(size=near.size) ** rng.uniform(0.2, 0.8)
    point = smoothed(replace(near, weights=near.weights * noise), point, smoothed_rows, effort)
    return subproblem.judge(sharpened(near, point, smoothed_rows / 2, effort).point)


def _rounds(subproblem: Subproblem, best: Candidate, effort: Effort) -> Iterator[Candidate]:
    """Shake the best plane, harder after each failure, and search from there."""
    max_stalls, steps = _stalls_and_steps(subproblem, effort.budget)
    short_steps = 2 * FIRST_WALK_STEPS * subproblem.dimension
    while short_steps < steps / 2:
        best = _walked(subproblem, best, short_steps, effort, subproblem.typical_weight(best.point))
        short_steps *= 2
        yield best
    failures = 0
    for turn in range(MOST_ROUNDS * max_stalls if max_stalls > 1 else 1):
        if failures >= max_stalls or effort.expired:
            return
        point = (
            _shaken(subproblem, best.point, failures, effort)
            if turn
            else quick_plane(subproblem, effort).point
        )
        found = improve(subproblem, point, steps, effort)
        failures = 0 if found.beats(best) else failures + 1
        best = best_of(found, best)
        yield best


def _large_rounds(
    subproblem: Subproblem, sample: Subproblem, starts: list[Floats], effort: Effort
) -> Iterator[Candidate]:
    """Search a small sample from many starts, keep the best as the samples grow, then walk on all rows."""
    rounds, steps = _stalls_and_steps(subproblem, effort.budget * 2 / 3)
    shakes = range(1, min(rounds, MOST_STARTS))
    pool = [*starts, *(_shaken(sample, starts[0], k, effort) for k in shakes if not effort.expired)]
    while sample is not subproblem:
        pool = [improve(sample, point, 1 + steps // 10, effort).point for point in pool if not effort.expired]
        sample = subproblem.sample(
            SAMPLE_GROWTH * sample.size
            if 2 * SAMPLE_GROWTH * sample.size < subproblem.size
            else subproblem.size,
            effort.rng,
        )
        ranked = sorted(map(sample.judge, [*pool, starts[0]]), key=lambda found: found.rank)
        pool = [found.point for found in ranked[: 1 + len(pool) // 3]]
        yield subproblem.judge(pool[0])
        if effort.expired:
            return
    best = subproblem.judge(pool[0])
    for turn in range(rounds):
        if effort.expired:
            return
        unit = subproblem.typical_weight(best.point)
        if turn < len(pool):
            found = sharpened(
                subproblem, pool[turn], min(best.errors / unit, 8 * subproblem.size ** (2 / 3)), effort
            )
            yield found
        else:
            found = best if turn % 3 == 0 else _resampled(subproblem, best.point, effort)
        best = best_of(_walked(subproblem, found, steps, effort, unit), best)
        yield best


def _stalls_and_steps(subproblem: Subproblem, budget: float) -> tuple[int, int]:
    """How many stalls in a row end a search, and how many steps each round's walk takes."""
    rounds = min(5 + subproblem.dimension, 20) * budget
    steps = min(100 * subproblem.dimension**2, 24_000)
    cells = min(subproblem.size, max(800, 20 * subproblem.dimension)) * subproblem.dimension
    return math.ceil(rounds), 1 + int(min(steps, 5e8 / cells) * min(1.0, 10 * budget))


def _shaken(subproblem: Subproblem, point: Floats, strength: int, effort: Effort) -> Floats:
    """The start of a round. As `strength` rises, it cycles through four ever wider neighbourhoods.

    They are the plane itself, a tilted copy, a new fit that leaves out the rows that are most wrong, and a
    nearly random plane.
    """
    rng, kind = effort.rng, strength % 4
    if kind == 0:
        errors = subproblem.judge(point).errors
        many = errors > MANY_ERRORS * subproblem.dimension * subproblem.typical_weight(point)
        return _resampled(subproblem, point, effort).point if many and strength else point
    if kind == 2:
        return peeled(
            subproblem, subproblem.weights * rng.exponential(size=subproblem.size) ** (strength > 2), effort
        )
    noise = rng.normal(size=subproblem.dimension) / math.sqrt(subproblem.dimension)
    tilted = point / math.sqrt(point @ point) + noise * (0.4 if kind == 1 else 2.0)
    return subproblem.shifted(subproblem.placed(tilted))
