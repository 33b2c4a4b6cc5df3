"""Variable neighbourhood search for one plane, with the vertex walk as its local search."""

import math
from collections.abc import Iterator

from mipdisc.arrays import Floats
from mipdisc.geometry.separation import separate
from mipdisc.heuristics.descent import logistic, peeled, sharpened
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.task import NO_CAPS, Candidate, Task, best_of
from mipdisc.heuristics.walk import anneal

PATIENCE = 12  # rounds without a gain, at budget 1
MOST_ROUNDS = 3  # times the patience
SMALL = 3_000  # rows; a larger table is explored on samples, and searched on the rows near the plane
MOST_STARTS = 60  # on the first sample
GROWTH = 6  # from one sample's size to the next
MANY_ERRORS = 25  # for each dimension: from here on, smoothed descent is the quickest way downhill
LEAST_MARGIN = 1e-10


def search_plane(task: Task, effort: Effort, start: Floats | None = None) -> Iterator[Candidate]:
    """Ever better planes, at least one."""
    if task.dimension == 1 or not task.size:
        yield best_of(task.judge(task.lift), task.judge(-task.lift))
        return
    sample = task.sample(max(SMALL, 20 * task.dimension), effort.rng)
    best = task.judge(logistic(sample, sample.weights, effort))
    yield best
    if not best.errors or effort.expired:
        return
    direction = separate(task.rows, task.walls).direction
    if direction is not None and (task.rows @ direction).min() > LEAST_MARGIN:
        yield Candidate(0.0, 0.0, direction)
        return
    starts = [best.point] if start is None else [start, best.point]
    if sample is task:
        finds = _rounds(task, best_of(*map(task.judge, starts)), effort)
    else:
        finds = _large_rounds(task, sample, starts, effort)
    for found in finds:
        if found.beats(best):
            best = found
            yield best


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
    """Planes differ by chance in about the cube root of their errors, which sets the temperature."""
    wrong = min(start.errors / unit, task.size / 4)
    heat = (0.25 + 0.5 * (wrong / task.dimension) ** (1 / 3)) * 1.5 ** effort.rng.uniform(-1, 1)
    heat *= min(1.0, steps / (50 * task.dimension**2)) ** 0.25  # a short walk has no time to cool
    region = task.near(start.point, int(max(SMALL, 8 * task.size ** (2 / 3), 100 * task.dimension)))[0]
    found = anneal(region, start, steps, effort, heat=heat, unit=unit)
    return found if region is task else best_of(task.judge(found.point), start)


def _rounds(task: Task, best: Candidate, effort: Effort) -> Iterator[Candidate]:
    """Shake the best plane, harder after each failure, and search from there."""
    patience, steps = _plan(task, effort.budget)
    failures = 0
    for turn in range(MOST_ROUNDS * patience if patience > 1 else 1):
        if failures >= patience or effort.expired:
            return
        if turn == 0:
            best = best_of(best, sharpened(task, best.point, task.size / 5, effort))
            yield best
        found = improve(task, _shaken(task, best.point, failures, effort), steps, effort)
        failures = 0 if found.beats(best) else failures + 1
        best = best_of(found, best)
        yield best


def _large_rounds(task: Task, sample: Task, starts: list[Floats], effort: Effort) -> Iterator[Candidate]:
    """Find the basins on a sample, keep the best as the samples grow, then walk in the one that is left."""
    patience, steps = _plan(task, effort.budget)
    shakes = range(1, min(2 * patience // 3, MOST_STARTS))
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
    for turn in range(patience):
        if effort.expired:
            return
        unit = task.typical_weight(best.point)
        if turn < len(pool):
            found = sharpened(task, pool[turn], min(best.errors / unit, 8 * task.size ** (2 / 3)), effort)
            yield found
        elif turn % 3 == 2:
            found = sharpened(task, best.point, task.size ** (2 / 3) * 3 ** effort.rng.uniform(-1, 1), effort)
        else:
            found = best
        best = best_of(_walked(task, found, steps, effort, unit), best)
        yield best


def _plan(task: Task, budget: float) -> tuple[int, int]:
    """The rounds without a gain that end a search, and the steps of each."""
    rounds = PATIENCE * budget
    steps = 100 * task.dimension * min(task.dimension, 10)
    cells = min(task.size, max(800, 20 * task.dimension)) * task.dimension
    return math.ceil(rounds), 1 + int(min(steps, 5e8 / cells) * min(1.0, rounds))


def _shaken(task: Task, point: Floats, strength: int, effort: Effort) -> Floats:
    """A start in one of four neighbourhoods: the plane itself, tilted, peeled afresh, or anywhere."""
    rng, kind = effort.rng, strength % 4
    if kind == 0:
        return point
    if kind == 2:
        return peeled(task, task.weights * rng.exponential(size=task.size) ** (strength > 2), effort)
    noise = rng.normal(size=task.dimension) / math.sqrt(task.dimension)
    tilted = point / math.sqrt(point @ point) + noise * (0.4 if kind == 1 else 2.0)
    return task.shifted(task.placed(tilted))
