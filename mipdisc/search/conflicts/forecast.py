"""How many nodes are left, by stratified sampling of the tree (Chen 1992)."""

import math
from typing import NamedTuple

import numpy as np

from mipdisc.search.conflicts.presolve import Presolved
from mipdisc.search.conflicts.proof import Proof
from mipdisc.search.conflicts.tasks import Subtree, Task, perform
from mipdisc.search.conflicts.workspace import workspace_for


class Forecast(NamedTuple):
    nodes: float  # left to search
    work: float
    cost: float  # the work of the sample
    complete: bool  # if the sample was cut short, the tree is larger than it says


def forecast(presolved: Presolved, proof: Proof, allowance: float, rng: np.random.Generator) -> Forecast:
    """Estimate the rest of the proof, spending at most about `allowance` work.

    A stratum is the nodes with the same number of rows fixed right and a similar gap to the cutoff. Their
    subtrees are of similar size, so one random node is expanded for the whole stratum.
    """
    table, space = presolved.table, workspace_for(presolved.table)
    strata: dict[tuple[int, int], tuple[float, list[Subtree]]] = {}
    sampled = [(1.0, subtree) for subtree in proof.unfinished]
    if len(sampled) > 100:
        sampled = [(len(sampled) / 100, sampled[i][1]) for i in rng.choice(len(sampled), 100, replace=False)]
    nodes = work = cost = 0.0
    while sampled:
        count, subtree = sampled.pop()
        if cost > allowance or presolved.deadline.expired:
            return Forecast(nodes, work, cost, False)
        one_node = Task(
            table=table,
            subtrees=[subtree],
            cutoff=proof.cutoff,
            work=1.0,
            incumbent=presolved.incumbent.copy(),
            stop=presolved.stop,
        )
        report = perform(one_node, space)
        nodes, work, cost = nodes + count, work + count * report.work, cost + report.work
        if report.open:
            child = report.open[0]
            level = int((child.sides > 0).sum()), -int(8 * math.log(max(proof.cutoff - child.bound, 1.0)))
            others, children = strata.get(level, (0.0, []))
            strata[level] = (
                others + count,
                report.open if rng.random() * (others + count) <= count else children,
            )
        if strata and not sampled:
            count, children = strata.pop(min(strata))
            sampled = [(count, child) for child in children]
    return Forecast(nodes, work, cost, True)
