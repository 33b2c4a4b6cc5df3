"""The open nodes of the conflict search, and the call that runs its compiled loop on them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.search.conflicts.descent import BEST, CUTOFF, LEAF_BOUND, NODES, WORK, descend
from mipdisc.search.conflicts.recording import step_lines, subtree_line
from mipdisc.search.conflicts.table import Literals, Sides, Table
from mipdisc.search.conflicts.workspace import Stack, Workspace
from mipdisc.search.ticks import proved_by, rounded_up


@dataclass(frozen=True, eq=False)
class Subtree:
    """An open node. `sides` defines it. The other fields come from its parent, and only save time."""

    sides: Sides
    point: Floats
    bound: float = 0.0
    prices: Floats | float = 0.0
    conflicts: tuple[Literals, Literals, Floats] | None = None  # as in a stack: members, free, amounts


class Descent(NamedTuple):
    """What a search of some subtrees did.

    Attributes:
        leaf_bound: The least bound of the leaves that were neither pruned nor split, or infinity.
        errors, point: Of the best direction that was seen, even if it does not beat the cutoff.
        lines: The recorded steps of the proof.
    """

    open: list[Subtree]
    leaf_bound: float
    nodes: int
    work: float
    errors: float
    point: Floats
    lines: list[str]


def search_subtrees(
    table: Table,
    memory: Workspace,
    subtrees: list[Subtree],
    *,
    cutoff: float,
    work: float,
    stop: Mask,
    incumbent: Floats | None = None,
    names: Ints | None = None,
    branching: bool = True,
) -> Descent:
    """Search these subtrees, the last one first, for rules that beat the cutoff.

    `stop`, `incumbent` and `branching` are as in a `Task`. The steps are recorded if `names` gives each
    row's number in a certificate.
    """
    incumbent = np.array([math.inf]) if incumbent is None else incumbent
    progress = np.array([0.0, 0.0, cutoff, math.inf, math.inf])
    best, waiting, lines = np.zeros(len(memory.node.point)), list(subtrees), []
    while waiting and progress[WORK] < work and not stop[0]:
        subtree = waiting.pop()
        push(memory.stack, subtree)
        if names is not None:
            lines.append(subtree_line(subtree.sides, names))
        height, nodes = 1, -1.0
        while height and progress[NODES] > nodes:  # again, if it stopped only because the log was full
            nodes, memory.log.length[0] = progress[NODES], 0
            height = descend(table, *memory, height, incumbent, stop, progress, best, float(work), branching)
            if names is not None:
                lines += step_lines(memory.log, names)
        waiting += [subtree_at(memory.stack, level) for level in range(height)]
    leaf_bound = math.inf
    if progress[LEAF_BOUND] < proved_by(progress[CUTOFF], table.step):
        leaf_bound = rounded_up(proved_by(progress[LEAF_BOUND], table.step), table.step)
    return Descent(waiting, leaf_bound, int(progress[NODES]), progress[WORK], progress[BEST], best, lines)


def push(stack: Stack, subtree: Subtree) -> None:
    stack.sides[0], stack.points[0], stack.prices[0] = subtree.sides, subtree.point, subtree.prices
    stack.bounds[0], stack.spans[0] = subtree.bound, 0
    if subtree.conflicts:
        stack.spans[0, 1] = count = len(subtree.conflicts[0])
        stack.members[:count], stack.free[:count], stack.amounts[:count] = subtree.conflicts


def subtree_at(stack: Stack, level: int) -> Subtree:
    span = slice(*stack.spans[level])
    return Subtree(
        stack.sides[level].copy(),
        stack.points[level].copy(),
        float(stack.bounds[level]),
        stack.prices[level].copy(),
        (stack.members[span].copy(), stack.free[span].copy(), stack.amounts[span].copy()),
    )
