"""The open nodes of the conflict search, and the call that runs its compiled loop on them."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.search.conflicts.descent import BEST, CUTOFF, LEAF_BOUND, NODES, WORK, descend
from mipdisc.search.conflicts.recording import step_lines, subtree_line
from mipdisc.search.conflicts.table import Literals, Sides, Table
from mipdisc.search.conflicts.turning import rows_to_turn, with_turned
from mipdisc.search.conflicts.workspace import Stack, Workspace
from mipdisc.search.ticks import proved_by, rounded_up

ROOT_PASSES = 6  # that look for a root's multipliers
TURN_AFTER = 8e6  # the work after which the open subtrees get their rows turned anew
TURNING_WORK = 1e5


@dataclass(frozen=True, eq=False)
class Subtree:
    """An open node. `sides` defines it. The other fields come from its parent, and only save time."""

    sides: Sides
    point: Floats
    bound: float = 0.0
    prices: Floats | float = 0.0
    conflicts: tuple[Literals, Literals, Floats] | None = None  # as in a stack: members, free, amounts
    multipliers: Floats | None = None
    turned: Mask | None = (
        None  # the rows that are turned round in `prices` and `conflicts`, but not in `sides`
    )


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

    def run(subtree: Subtree, work: float, branching: bool) -> list[Subtree]:
        own = table if subtree.turned is None else with_turned(table, memory.walkers, subtree.turned)
        push(memory.stack, subtree)
        if names is not None:
            lines.append(subtree_line(subtree.sides, names))
        height, nodes = 1, -1.0
        while height and progress[NODES] > nodes:  # again, if it stopped only because the log was full
            nodes, memory.log.length[0] = progress[NODES], 0
            height = descend(own, *memory, height, incumbent, stop, progress, best, float(work), branching)
            if names is not None:
                lines.extend(step_lines(memory.log, names))
        return [subtree_at(memory.stack, level, subtree.turned) for level in range(height)]

    def with_multipliers(root: Subtree) -> Subtree | None:
        """Bound a root a few times, to find its multipliers before it is split. None if that prunes it."""
        root, other_leaves = replace(root, multipliers=np.zeros(table.limits)), progress[LEAF_BOUND]
        for _ in range(ROOT_PASSES):
            root, progress[LEAF_BOUND] = _turned_anew(table, root), math.inf
            was_stopped = run(root, math.inf, branching=False)
            is_pruned, progress[LEAF_BOUND] = progress[LEAF_BOUND] == math.inf, other_leaves
            if was_stopped or is_pruned:
                return root if was_stopped else None
            root = _continued(root, memory)
        return root

    can_turn = bool((table.capped < 0).any())
    while waiting and progress[WORK] < work and not stop[0]:
        subtree = waiting.pop()
        if not table.limits:
            waiting += run(subtree, work, branching)
        elif ready := subtree if subtree.multipliers is not None else with_multipliers(subtree):
            progress[WORK] += TURNING_WORK
            until = min(work, progress[WORK] + TURN_AFTER) if can_turn else work
            waiting += run(_turned_anew(table, ready), max(until, progress[WORK] + 1), branching)
    leaf_bound = math.inf
    if progress[LEAF_BOUND] < proved_by(progress[CUTOFF], table.step):
        leaf_bound = rounded_up(proved_by(progress[LEAF_BOUND], table.step), table.step)
    return Descent(waiting, leaf_bound, int(progress[NODES]), progress[WORK], progress[BEST], best, lines)


def _turned_anew(table: Table, subtree: Subtree) -> Subtree:
    """The subtree with the rows turned that its multipliers call for, less its conflicts on those rows."""
    assert subtree.multipliers is not None
    before = np.zeros(len(subtree.sides), dtype=bool) if subtree.turned is None else subtree.turned
    turned = rows_to_turn(table, subtree.multipliers, subtree.sides, before)
    changed, conflicts = turned != before, subtree.conflicts
    if conflicts and changed.any():
        members, free, amounts = conflicts
        kept = ~(changed[members >> 1] & (members >= 0)).any(axis=1)
        conflicts = members[kept], free[kept], amounts[kept]
    prices = np.where(changed, 1 - np.minimum(subtree.prices, 1.0), subtree.prices)
    return replace(subtree, prices=prices, conflicts=conflicts, turned=turned)


def _continued(subtree: Subtree, memory: Workspace) -> Subtree:
    """The subtree that was just bounded, with all that the kernel learnt of it."""
    node, pool = memory.node, memory.pool
    kept = np.flatnonzero(pool.free[: pool.length[0]])
    return Subtree(
        _signed(node.sides, subtree.turned),
        node.point.copy(),
        subtree.bound,
        pool.prices.copy(),
        (pool.members[kept], pool.free[kept], pool.amounts[kept]),
        pool.multipliers.copy(),
        subtree.turned,
    )


def _signed(sides: Sides, turned: Mask | None) -> Sides:
    return sides.copy() if turned is None else np.where(turned, -sides, sides)


def push(stack: Stack, subtree: Subtree) -> None:
    stack.sides[0], stack.points[0] = _signed(subtree.sides, subtree.turned), subtree.point
    stack.prices[0], stack.bounds[0], stack.spans[0] = subtree.prices, subtree.bound, 0
    stack.multipliers[0] = 0.0 if subtree.multipliers is None else subtree.multipliers
    if subtree.conflicts:
        stack.spans[0, 1] = count = len(subtree.conflicts[0])
        stack.members[:count], stack.free[:count], stack.amounts[:count] = subtree.conflicts


def subtree_at(stack: Stack, level: int, turned: Mask | None = None) -> Subtree:
    span = slice(*stack.spans[level])
    return Subtree(
        _signed(stack.sides[level], turned),
        stack.points[level].copy(),
        float(stack.bounds[level]),
        stack.prices[level].copy(),
        (stack.members[span].copy(), stack.free[span].copy(), stack.amounts[span].copy()),
        stack.multipliers[level].copy(),
        turned,
    )
