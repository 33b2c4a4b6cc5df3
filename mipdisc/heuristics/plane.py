"""Variable neighbourhood search for one plane, with the vertex walk as its local search."""

import math
from collections.abc import Iterator
from dataclasses import replace

from mipdisc.arrays import Floats
from mipdisc.geometry.separation import separate
from mipdisc.heuristics.descent import logistic, peeled, sharpened, smoothed
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.task import NO_CAPS, Candidate, Task, best_of
from mipdisc.heuristics.walk import anneal

MOST_ROUNDS = 3  # times the patience
SPRINT = 20  # steps for each dimension, in the first and shortest walk
SMALL = 3_000  # rows; a larger table is explored on samples, and searched on the rows near the plane
MOST_STARTS = 60  # on the first sample
GROWTH = 6  # from one sample's size to the next
MANY_ERRORS = 25  # for each dimension: from here on, smoothed descent is the quickest way downhill
LEAST_MARGIN = 1e-10


def search_plane(task: Task, effort: Effort, start: Floats | None = None) -> Iterator[Candidate]:
    """Ever better planes, at least one."""
    if task.dimension == 1 or not task.size:
        yield glance(task, effort)
        return
    best = None
    for found in _finds(task, effort, start):
        if best is None or found.beats(best):
            best = found
            yield best
            if not best.errors:
                return


def _finds(task: Task, effort: Effort, start: Floats | None) -> Iterator[Candidate]:
    """The cheapest planes come first, so that a good one is there within a millisecond or two."""
    sample = task.sample(max(SMALL, 20 * task.dimension), effort.rng)
    if sample is task:
        first = task.judge(task.weights @ task.rows)  # in a whitened frame, nearly the least-squares fit
        first = _walked(task, first, SPRINT * task.dimension, effort, task.typical_weight(first.point))
    else:
        first = task.judge(logistic(sample, sample.weights, effort))
    yield first
    if effort.expired:
        return
    direction = separate(task.rows, task.walls, watch=effort.watch).direction
    if direction is not None and (task.rows @ direction).min() > LEAST_MARGIN:
        yield Candidate(0.0, 0.0, direction)
    starts = [first.point] if start is None else [start, first.point]
    if sample is task:
        yield from _rounds(task, best_of(*map(task.judge, starts)), effort)
    else:
        yield from _large_rounds(task, sample, starts, effort)


def glance(task: Task, effort: Effort) -> Candidate:
    """A fair plane for the least work: one descent and a very short walk."""
    if task.dimension == 1 or not task.size:
        return best_of(task.judge(task.lift), task.judge(-task.lift))
    found = sharpened(task, logistic(task, task.weights, effort, steps=4), task.size / 5, effort)
    steps = 1 + int(60 * task.dimension * min(1.0, 500 / task.size))
    return _walked(task, found, steps, effort, task.typical_weight(found.point))


def improve(
    task: Task, direction: Floats, steps: int, effort: Effort, unit: float | None = None
) -> Candidate:
    """The local search: smoothed descent where errors are many, then a walk on the rows near the plane.

    `unit` is the weight of a row that matters; by default, of a typical wrong one.
    """
    found = task.judge(direction)
    if task.caps != NO_CAPS:
        found = best_of(found, task.judge(task.shifted(found.point)))
    unit = unit or task.typical_weight(found.point)
    wrong = min(found.errors / unit, task.size / 2)
    if wrong > MANY_ERRORS * task.dimension:
        found = sharpened(task, found.point, wrong * effort.rng.uniform(0.1, 1), effort)
    return _walked(task, found, steps, effort, unit)


def _walked(task: Task, start: Candidate, steps: int, effort: Effort, unit: float) -> Candidate:
    """The ridges between basins grow with about the root of the errors, which sets the temperature.

    In many dimensions a hot walk loses its way for good, and a short one has no time to cool.
    """
    wrong = min(start.errors / unit, task.size / 4)
    heat = 0.45 + 0.28 * (wrong / task.dimension) ** 0.46 * min(1.0, 7 / task.dimension)
    heat *= min(1.0, steps / (50 * task.dimension * min(task.dimension, 10))) ** 0.25
    heat *= 1.5 ** effort.rng.uniform(-1, 1)
    region = _region(task, start.point)
    found = anneal(region, start, steps, effort, heat=heat, unit=unit)
    return found if region is task else best_of(task.judge(found.point), start)


def _region(task: Task, point: Floats) -> Task:
    """The rows that can change sides between planes whose errors differ by chance alone."""
    return task.near(point, int(max(SMALL, 8 * task.size ** (2 / 3), 100 * task.dimension)))[0]


def _resampled(task: Task, point: Floats, effort: Effort) -> Candidate:
    """A plane that is as good as this one but for chance: a descent under random weights, then a true one."""
    region, rng = _region(task, point), effort.rng
    blurred = region.size / 10 * 2.5 ** rng.uniform(-1, 1)
    noise = rng.exponential(size=region.size) ** rng.uniform(0.2, 0.8)
    point = smoothed(replace(region, weights=region.weights * noise), point, blurred, effort)
    return task.judge(sharpened(region, point, blurred / 2, effort).point)


def _rounds(task: Task, best: Candidate, effort: Effort) -> Iterator[Candidate]:
    """Shake the best plane, harder after each failure, and search from there."""
    patience, steps = _plan(task, effort.budget)
    sprint = 2 * SPRINT * task.dimension
    while sprint < steps / 2:
        best = _walked(task, best, sprint, effort, task.typical_weight(best.point))
        sprint *= 2
        yield best
    failures = 0
    for turn in range(MOST_ROUNDS * patience if patience > 1 else 1):
        if failures >= patience or effort.expired:
            return
        point = _shaken(task, best.point, failures, effort) if turn else glance(task, effort).point
        found = improve(task, point, steps, effort)
        failures = 0 if found.beats(best) else failures + 1
        best = best_of(found, best)
        yield best


def _large_rounds(task: Task, sample: Task, starts: list[Floats], effort: Effort) -> Iterator[Candidate]:
    """Find the basins on a sample, keep the best as the samples grow, then walk in the one that is left."""
    rounds, steps = _plan(task, effort.budget * 2 / 3)
    shakes = range(1, min(rounds, MOST_STARTS))
    pool = [*starts, *(_shaken(sample, starts[0], k, effort) for k in shakes if not effort.expired)]
    while sample is not task:
        pool = [improve(sample, point, 1 + steps // 10, effort).point for point in pool if not effort.expired]
        sample = task.sample(
            GROWTH * sample.size if 2 * GROWTH * sample.size < task.size else task.size, effort.rng
        )
        ranked = sorted(map(sample.judge, [*pool, starts[0]]), key=lambda found: found.rank)
        pool = [found.point for found in ranked[: 1 + len(pool) // 3]]
        yield task.judge(pool[0])
        if effort.expired:
            return
    best = task.judge(pool[0])
    for turn in range(rounds):
        if effort.expired:
            return
        unit = task.typical_weight(best.point)
        if turn < len(pool):
            found = sharpened(task, pool[turn], min(best.errors / unit, 8 * task.size ** (2 / 3)), effort)
            yield found
        else:
            found = best if turn % 3 == 0 else _resampled(task, best.point, effort)
        best = best_of(_walked(task, found, steps, effort, unit), best)
        yield best


def _plan(task: Task, budget: float) -> tuple[int, int]:
    """The rounds without a gain that end a search, and the steps of each."""
    rounds = min(5 + task.dimension, 20) * budget
    steps = min(100 * task.dimension**2, 24_000)
    cells = min(task.size, max(800, 20 * task.dimension)) * task.dimension
    return math.ceil(rounds), 1 + int(min(steps, 5e8 / cells) * min(1.0, 10 * budget))


def _shaken(task: Task, point: Floats, strength: int, effort: Effort) -> Floats:
    """A start in one of four neighbourhoods: the plane itself, tilted, peeled afresh, or anywhere."""
    rng, kind = effort.rng, strength % 4
    if kind == 0:
        many = task.judge(point).errors > MANY_ERRORS * task.dimension * task.typical_weight(point)
        return _resampled(task, point, effort).point if many and strength else point
    if kind == 2:
        return peeled(task, task.weights * rng.exponential(size=task.size) ** (strength > 2), effort)
    noise = rng.normal(size=task.dimension) / math.sqrt(task.dimension)
    tilted = point / math.sqrt(point @ point) + noise * (0.4 if kind == 1 else 2.0)
    return task.shifted(task.placed(tilted))
