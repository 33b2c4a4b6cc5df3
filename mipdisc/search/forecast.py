"""How many nodes are left, by stratified sampling of the tree (Chen 1992)."""

import math
from typing import NamedTuple

import numpy as np

from mipdisc.search.proofs import Proof
from mipdisc.search.setting import Setting
from mipdisc.search.tasks import Subtree, Task, perform
from mipdisc.search.workspace import workspace_for


class Forecast(NamedTuple):
    nodes: float  # left to search; infinite if the sample itself was too long
    node_work: float  # the work of a typical one
    cost: float  # the work of the sample


def forecast(setting: Setting, proof: Proof, allowance: float, rng: np.random.Generator) -> Forecast:
    """Nodes of about the same bound have subtrees of about the same size, so one of them stands for all."""
    table, space = setting.table, workspace_for(setting.table)
    strata: dict[int, tuple[float, list[Subtree]]] = {}
    sampled = [(1.0, subtree) for subtree in proof.unfinished]
    if len(sampled) > 100:
        sampled = [(len(sampled) / 100, sampled[i][1]) for i in rng.choice(len(sampled), 100, replace=False)]
    nodes = work = cost = 0.0
    while sampled:
        count, subtree = sampled.pop()
        if cost > allowance or setting.watch.expired:
            return Forecast(math.inf, math.inf, cost)
        report = perform(
            Task(table, [subtree], proof.cutoff, 1.0, setting.incumbent.copy(), setting.stop), space
        )
        nodes, work, cost = nodes + count, work + count * report.work, cost + report.work
        if report.open:
            level = int(2 * report.open[0].bound / table.typical)
            others, children = strata.get(level, (0.0, []))
            strata[level] = (
                others + count,
                report.open if rng.random() * (others + count) <= count else children,
            )
        if strata and not sampled:
            count, children = strata.pop(min(strata))
            sampled = [(count, child) for child in children]
    return Forecast(nodes, work / max(nodes, 1), cost)
