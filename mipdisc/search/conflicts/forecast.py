"""The work that a tree of fixed rows still needs, by stratified sampling (Chen, 1992).

A stratum holds the nodes that have the same number of rows fixed right, and a similar gap to the cutoff.
Their subtrees are of similar size, so one random node is expanded for the whole stratum.
"""

import math
from collections.abc import Callable

import numpy as np

from mipdisc.deadline import Deadline
from mipdisc.search.conflicts.table import Sides
from mipdisc.search.space import Forecast, N, Task

MOST_SAMPLED = 100  # open nodes from which a forecast starts


def sampled_forecast(
    task: Task,
    spent: float,
    deadline: Deadline,
    expand: Callable[[N], tuple[float, list[N]]],
    describe: Callable[[N], tuple[Sides, float]],
) -> Forecast:
    """`expand` gives a node's work and its children. `describe` gives its sides and its gap in ticks."""
    rng = np.random.default_rng(int(spent))
    chosen = rng.permutation(len(task.nodes))[:MOST_SAMPLED]
    sampled = [(len(task.nodes) / len(chosen), task.nodes[i]) for i in chosen]
    strata: dict[tuple[int, int], tuple[float, list[N]]] = {}
    work = cost = 0.0
    while sampled and cost <= task.work and not deadline.expired:
        count, node = sampled.pop()  # `count` is the number of nodes that this one stands for
        node_work, children = expand(node)
        work, cost = work + count * node_work, cost + node_work
        if children:
            sides, gap = describe(children[0])
            level = int((sides > 0).sum()), -int(8 * math.log(max(gap, 1.0)))
            others, kept = strata.get(level, (0.0, []))
            strata[level] = others + count, children if rng.random() * (others + count) <= count else kept
        if strata and not sampled:
            count, children = strata.pop(min(strata))
            sampled = [(count, child) for child in children]
    return Forecast(work, error=2.0, is_complete=not sampled, cost=cost)
