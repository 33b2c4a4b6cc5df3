"""Variable neighbourhood search for one plane, with the vertex walk as its local search."""

from collections.abc import Iterator

from mipdisc.geometry.separation import separate
from mipdisc.heuristics.descent import logistic
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.task import Candidate, Task
from mipdisc.heuristics.walk import Schedule, anneal


def search_plane(task: Task, effort: Effort) -> Iterator[Candidate]:
    """Ever better planes."""
    best = task.judge(logistic(task, task.weights, effort))
    yield best
    direction = separate(task.rows).direction
    if direction is not None:
        yield task.judge(direction)
        return
    unit = task.typical_weight(best.point)
    for _ in range(max(1, int(10 * effort.budget))):
        steps = int(2000 * task.dimension * min(1, 10 * effort.budget)) + 1
        found = anneal(task, best, Schedule(steps, unit, unit / 4), effort)
        if found.beats(best):
            best = found
            yield best
