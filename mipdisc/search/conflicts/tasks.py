"""Subtrees as self-contained tasks, the unit of work for threads, clusters, checkpoints and certificates."""

import math
from dataclasses import dataclass, field

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.search.conflicts.descent import BEST, CUTOFF, LEAF_BOUND, NODES, WORK, descend
from mipdisc.search.conflicts.table import Literals, Sides, Table
from mipdisc.search.conflicts.workspace import Stack, Workspace, workspace_for
from mipdisc.search.proof_steps import compressed, spell_steps, spell_subtree


@dataclass(frozen=True, eq=False)
class Subtree:
    """An open node. `sides` defines it; the rest, from its parent, only makes its search faster."""

    sides: Sides
    point: Floats
    bound: float = 0.0
    prices: Floats | float = 0.0
    conflicts: tuple[Literals, Literals, Floats] | None = None  # as in a stack: members, free, amounts


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    """Show that no rule in these subtrees has fewer errors than `cutoff`, or get as far as `work` allows.

    Attributes:
        incumbent: The errors of the best rule. Threads share the array, and a cluster copies it.
        stop: Whether to stop at once, shared in the same way.
        names: Each row's number in a certificate, if the proof is to be written down.
        branching: False to settle for the bound of each subtree's root.
    """

    table: Table
    subtrees: list[Subtree]
    cutoff: float
    work: float
    incumbent: Floats
    stop: Mask
    names: Ints | None = None
    branching: bool = True

    def perform(self) -> "Report":
        return perform(self)


@dataclass(frozen=True, eq=False)
class Report:
    """What a task did. Outside the subtrees that are left `open`, no rule has fewer errors than `bound`."""

    open: list[Subtree]
    bound: float
    nodes: int
    work: float
    errors: float  # of the best direction seen
    point: Floats
    proof: bytes = field(repr=False)


def perform(task: Task, space: Workspace | None = None) -> Report:
    space = space or workspace_for(task.table)
    progress = np.array([0.0, 0.0, task.cutoff, math.inf, math.inf])
    best, waiting, lines = np.zeros(len(space.node.point)), list(task.subtrees), []
    while waiting and progress[WORK] < task.work and not task.stop[0]:
        subtree = waiting.pop()
        _push(space.stack, subtree)
        if task.names is not None:
            lines.append(spell_subtree(subtree.sides, task.names))
        height, nodes = 1, -1.0
        while height and progress[NODES] > nodes:  # again, if it stopped only because the log was full
            nodes, space.log.length[0] = progress[NODES], 0
            height = descend(
                task.table,
                *space,
                height,
                task.incumbent,
                task.stop,
                progress,
                best,
                task.work,
                task.branching,
            )
            if task.names is not None:
                lines += spell_steps(space.log, task.names)
        waiting += [_subtree_at(space.stack, level) for level in range(height)]
    bound = task.table.proved_by(progress[CUTOFF])
    if progress[LEAF_BOUND] < bound:
        bound = task.table.rounded_up(task.table.proved_by(progress[LEAF_BOUND]))
    proof = compressed(lines) if lines else b""
    return Report(waiting, bound, int(progress[NODES]), progress[WORK], progress[BEST], best, proof)


def _push(stack: Stack, subtree: Subtree) -> None:
    stack.sides[0], stack.points[0], stack.prices[0] = subtree.sides, subtree.point, subtree.prices
    stack.bounds[0], stack.spans[0] = subtree.bound, 0
    if subtree.conflicts:
        stack.spans[0, 1] = count = len(subtree.conflicts[0])
        stack.members[:count], stack.free[:count], stack.amounts[:count] = subtree.conflicts


def _subtree_at(stack: Stack, level: int) -> Subtree:
    span = slice(*stack.spans[level])
    return Subtree(
        stack.sides[level].copy(),
        stack.points[level].copy(),
        float(stack.bounds[level]),
        stack.prices[level].copy(),
        (stack.members[span].copy(), stack.free[span].copy(), stack.amounts[span].copy()),
    )
