"""Depth-first branch and bound on an explicit stack.

A node fixes some rows as right or wrong. Its bound is the weight fixed wrong (`lost`) plus a packing of
conflicts among the free rows (`packed`). It is pruned when that bound shows that it holds no rule with
fewer errors than the cutoff, which falls with the incumbent. Under caps or limits the weights are those that
the node's multipliers give.
"""

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.compiled import kernel
from mipdisc.search.conflicts.centre import enter_cone, measure_rows, recentre
from mipdisc.search.conflicts.multipliers import fixed_bound, set_penalties, weigh_rows
from mipdisc.search.conflicts.node import add_conflicts, branching_row, count_errors, is_ruled_out
from mipdisc.search.conflicts.packing import make_feasible, mark_useless, optimise, refresh
from mipdisc.search.conflicts.steps import (
    BRANCH,
    EMPTY,
    LEAF,
    confirm_packing,
    fix_implied,
    is_conflict,
    log_step,
)
from mipdisc.search.conflicts.table import Table
from mipdisc.search.conflicts.workspace import Node, Pool, Stack, StepLog, Walkers
from mipdisc.search.subkernels import fused_subkernel, subkernel
from mipdisc.search.ticks import PRUNING_TOLERANCE

# Indices into a task's `progress` array. BEST is the errors of the best point seen, and LEAF_BOUND the
# least bound of a leaf that could be neither pruned nor split.
WORK, NODES, CUTOFF, BEST, LEAF_BOUND = range(5)
ROUNDS, COLD_ROUNDS = 5, 10  # pricing rounds at a node, with and without conflicts from its parent


@subkernel
def load_node(stack: Stack, top: int, node: Node, pool: Pool) -> None:
    """Load the node at the top of the stack into `node` and `pool`."""
    for row in range(len(node.sides)):
        node.sides[row], pool.prices[row] = stack.sides[top, row], stack.prices[top, row]
    for j in range(len(node.point)):
        node.point[j] = stack.points[top, j]
    for k in range(len(pool.multipliers)):
        pool.multipliers[k] = stack.multipliers[top, k]
    first = stack.spans[top, 0]
    pool.length[0] = stack.spans[top, 1] - first
    for conflict in range(pool.length[0]):
        pool.free[conflict], pool.amounts[conflict] = (
            stack.free[first + conflict],
            stack.amounts[first + conflict],
        )
        for place in range(pool.members.shape[1]):
            pool.members[conflict, place] = stack.members[first + conflict, place]


@subkernel
def split(stack: Stack, top: int, node: Node, pool: Pool, literal: int, bound: float) -> None:
    """Replace the top of the stack by its two children. The one in which `literal` holds comes first."""
    first = last = stack.spans[top - 1, 1] if top else 0
    for conflict in range(pool.length[0]):
        stack.free[last], stack.amounts[last] = pool.free[conflict], pool.amounts[conflict]
        for place in range(pool.members.shape[1]):
            stack.members[last, place] = pool.members[conflict, place]
        last += pool.free[conflict] > 0
    for level in range(top, top + 2):
        stack.spans[level, 0], stack.spans[level, 1], stack.bounds[level] = first, last, bound
        for row in range(len(node.sides)):
            stack.sides[level, row], stack.prices[level, row] = node.sides[row], pool.prices[row]
        for j in range(len(node.point)):
            stack.points[level, j] = node.point[j]
        for k in range(len(pool.multipliers)):
            stack.multipliers[level, k] = pool.multipliers[k]
        stack.sides[level, literal >> 1] = 1 if (level > top) != (literal & 1) else -1


@subkernel
def _pruning_limit(
    table: Table, node: Node, errors: float, incumbent: Floats, progress: Floats, best: Floats
) -> float:
    """Offer the node's point as the incumbent, and return the bound above which a node is pruned."""
    if errors < progress[BEST]:
        progress[BEST], incumbent[0] = errors, min(errors, incumbent[0])
        for j in range(len(best)):
            best[j] = node.point[j]
    progress[CUTOFF] = min(progress[CUTOFF], progress[BEST], incumbent[0])
    return progress[CUTOFF] - max(table.step, PRUNING_TOLERANCE * progress[CUTOFF])


@fused_subkernel
def _bound(
    table: Table,
    node: Node,
    pool: Pool,
    walkers: Walkers,
    log: StepLog,
    stop: Mask,
    progress: Floats,
    limit: float,
) -> tuple[float, float]:
    """Bound the node by rounds of pricing. Returns the weight fixed wrong and the packing's sum.

    If the two together pass `limit`, the packing has been confirmed and logged.
    """
    lost, packed = fixed_bound(table, node, pool), 0.0
    refresh(table, pool, node.sides)
    for turn in range(1 + (ROUNDS if pool.length[0] else COLD_ROUNDS)):
        if turn:
            progress[WORK] += add_conflicts(table, node, pool, walkers, stop, turn - 1)
        has_fixed = fix_implied(table, node, pool, log)
        if has_fixed:
            refresh(table, pool, node.sides)
        packed, logged = optimise(table, node, pool), log.length[0]
        if has_fixed or table.limits:
            lost = fixed_bound(table, node, pool)
        progress[WORK] += 80 * pool.length[0] + (10 + 8 * table.limits) * len(node.sides)
        if lost + packed > limit - 0.5 * table.typical:
            packed = make_feasible(table, pool)
        if lost + packed > limit:
            packed = confirm_packing(table, node, pool, log, lost + packed - limit)
            if lost + packed > limit:
                break
            log.length[0] = logged
        mark_useless(pool)
        if stop[0]:
            break
    return lost, packed


@kernel(_nrt=False, no_cfunc_wrapper=True)
def descend(
    table: Table,
    node: Node,
    pool: Pool,
    walkers: Walkers,
    stack: Stack,
    log: StepLog,
    height: int,
    incumbent: Floats,
    stop: Mask,
    progress: Floats,
    best: Floats,
    work: float,
    branching: bool,
) -> int:
    """Search from the top of the stack, and return its height.

    It stops when the stack is empty, `work` is spent, `stop` is set, or the stack or the log
    could not take another node.
    """
    (d, n), nothing = table.columns.shape, pool.members[0][:0]
    while height and progress[WORK] < work and not stop[0]:
        top, capacity = height - 1, len(pool.free)
        crowded = height == len(stack.bounds) or stack.spans[top, 1] + capacity > len(stack.free)
        if crowded or log.length[0] + capacity + n >= len(log.kinds):
            break
        load_node(stack, top, node, pool)
        progress[NODES] += 1
        progress[WORK] += 5_000 + n * d * (d + 10) / 2
        conflict = log.members[log.length[0]]
        entered = enter_cone(table.columns, node.sides, node.point, node.scores, conflict)
        if not entered and is_conflict(table, conflict, node.by_feature):
            log_step(log, EMPTY, nothing, 0.0)
            height = top
            continue
        if table.limits:
            weigh_rows(table, pool)
            set_penalties(table, pool)
        recentre(table, node, 2 if pool.length[0] else 12)
        measure_rows(table, node)
        limit = _pruning_limit(table, node, count_errors(table, node), incumbent, progress, best)
        lost, packed = _bound(table, node, pool, walkers, log, stop, progress, limit)
        lost = np.inf if is_ruled_out(table, node, limit) else lost
        row = branching_row(table, node, pool, limit - lost - packed)
        if lost + packed <= limit and row >= 0 and branching:
            literal = 2 * row + (node.scores[row] <= 0)
            log_step(log, BRANCH, nothing, float(literal))
            split(stack, top, node, pool, literal, lost + packed)
            height += 1
            continue
        if lost + packed <= limit:
            make_feasible(table, pool)
            progress[LEAF_BOUND] = min(
                progress[LEAF_BOUND], lost + confirm_packing(table, node, pool, log, 0.0)
            )
        log_step(log, LEAF, nothing, 0.0)
        height = top
    return height
