"""Depth-first branch and bound over the kept rows and the cost of the norm, on an explicit stack.

Each node has three numbers, all true of every plane in it that beats the cutoff:

    floor    the least that the norm costs: the start of the node's range, or the SVM on its fixed rows
    charged  the least weight that is charged: the rows fixed as charged, plus a packing of conflicts
    ceiling  the most that the norm costs: the end of the range, or the cutoff less the price of `charged`

The node is pruned when its floor passes its ceiling. A lower ceiling gives more conflicts, which raise
`charged`, which lowers the ceiling again. Weights are in the table's ticks, and costs in the user's units.
"""

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.compiled import kernel
from mipdisc.geometry.least_norm import MarginRows, Support, clear, cost_of, dot, solve
from mipdisc.geometry.margin_frame import KEPT
from mipdisc.search.conflicts.centre import enter_cone, measure_rows, recentre
from mipdisc.search.conflicts.descent import BEST, CUTOFF, LEAF_BOUND, NODES, WORK, load_node, split
from mipdisc.search.conflicts.node import branching_row
from mipdisc.search.conflicts.packing import make_feasible, mark_useless, optimise, refresh, row_of
from mipdisc.search.conflicts.table import Table
from mipdisc.search.conflicts.workspace import Node, Pool, Stack, Walkers
from mipdisc.search.margins.cone import NormCone, radius_of, set_tangents
from mipdisc.search.margins.pricing import ONLY_FIXED, Supports, add_conflicts, list_rows
from mipdisc.search.subkernels import fused_subkernel, subkernel
from mipdisc.search.ticks import PRUNING_TOLERANCE

ROUNDS, COLD_ROUNDS = 6, 10  # pricing rounds at a node, with and without conflicts from its parent
WIDEST_RANGE = 0.6  # of costs that is not divided, as a share of the price of the rows that are charged


@subkernel
def _offer(rows: MarginRows, support: Support, progress: Floats, best: Floats) -> None:
    """Keep the support's plane if it is the best so far."""
    objective = cost_of(rows, support.plane)
    for row in range(len(rows.costs)):
        objective += rows.costs[row] * (not dot(rows.vectors[row], support.plane) >= KEPT)
    if objective < progress[BEST]:
        progress[BEST], progress[CUTOFF] = objective, min(objective, progress[CUTOFF])
        for j in range(len(best)):
            best[j] = support.plane[j]


@subkernel
def _offer_point(
    rows: MarginRows, node: Node, supports: Supports, floor: float, progress: Floats, best: Floats
) -> None:
    """Try the SVM on the rows that the node's point keeps, if they are enough to beat the best plane."""
    count, spare = 0, progress[CUTOFF]
    for row in range(len(rows.costs)):
        supports.literals[count] = 2 * row
        count, spare = count + (node.scores[row] > 0), spare - rows.costs[row] * (not node.scores[row] > 0)
    if spare > floor:
        clear(supports.trial)
        _, is_kept, work = solve(rows, supports.literals[:count], supports.urgency, supports.trial, spare)
        progress[WORK] += work
        if is_kept:
            _offer(rows, supports.trial, progress, best)


@subkernel
def _solve_fixed(
    rows: MarginRows,
    node: Node,
    pool: Pool,
    supports: Supports,
    ceiling: float,
    progress: Floats,
    best: Floats,
) -> float:
    """The least that the norm costs with the node's fixed rows. That plane is also offered."""
    clear(supports.fixed)
    literals = supports.literals[: list_rows(node, pool, ONLY_FIXED, supports.literals)]
    proved, is_kept, work = solve(rows, literals, supports.urgency, supports.fixed, 1.01 * ceiling)
    progress[WORK] += work
    if is_kept:
        _offer(rows, supports.fixed, progress, best)
    else:
        clear(supports.fixed)
    return proved


@subkernel
def _fix_implied(table: Table, node: Node, pool: Pool) -> float:
    """Fix as charged the row of each conflict that has one free row. Returns all the weight so fixed."""
    lost, has_changed = 0.0, False
    for conflict in range(pool.length[0]):
        if pool.free[conflict] == 1:
            node.sides[row_of(pool, conflict, np.int32(0))], has_changed = -1, True
    if has_changed:
        refresh(table, pool, node.sides)
    for row in range(len(node.sides)):
        lost += table.weights[row] * (node.sides[row] < 0)
    return lost


@subkernel
def _spare(cone: NormCone, charged: float, progress: Floats) -> float:
    """The most that a plane which is charged for this weight can spend on its norm, and beat the cutoff."""
    return float(progress[CUTOFF] * (1 - PRUNING_TOLERANCE) - cone.tick_price * charged)


@subkernel
def _fix_kept(cone: NormCone, node: Node, rises: Floats, slack: float) -> bool:
    """Fix as kept each free row that would raise the bound past `slack` if it were charged.

    `rises` has the weight that each row would add. Returns whether any row was fixed.
    """
    has_fixed = False
    for row in range(len(node.sides)):
        if node.sides[row] == 0 and cone.tick_price * rises[row] > slack:
            node.sides[row], has_fixed = 1, True
    return has_fixed


@subkernel
def _fix_unpacked(
    table: Table, cone: NormCone, node: Node, pool: Pool, floor: float, progress: Floats
) -> bool:
    """`_fix_kept`, by the weight of each row that a packing of conflicts leaves unused."""
    charged = (_fix_implied(table, node, pool) + make_feasible(table, pool)) * (1 - 1e-14)
    return _fix_kept(cone, node, pool.spare, _spare(cone, charged, progress) - floor)


@fused_subkernel
def _bound(
    table: Table,
    rows: MarginRows,
    cone: NormCone,
    node: Node,
    pool: Pool,
    walkers: Walkers,
    supports: Supports,
    stop: Mask,
    progress: Floats,
    floor: float,
    ceiling: float,
    charged: float,
    branching: bool,
) -> tuple[float, float, float]:
    """Rounds of pricing. Returns an estimate of the charged weight, a bound on it, and the new ceiling."""
    estimate = 0.0
    for turn in range(1 + (ROUNDS if pool.length[0] else COLD_ROUNDS)):
        if turn:
            progress[WORK] += add_conflicts(
                table, rows, cone, node, pool, walkers, supports, ceiling, stop, turn - 1
            )
        lost = _fix_implied(table, node, pool)
        estimate = lost + optimise(table, node, pool)
        progress[WORK] += 80 * pool.length[0] + 10 * len(node.sides)
        if not branching or _spare(cone, estimate + table.typical, progress) < ceiling:
            least = (lost + make_feasible(table, pool)) * (1 - 1e-14)
            charged = max(charged, np.ceil(least / table.step) * table.step)
        ceiling = min(ceiling, _spare(cone, charged, progress))
        if floor >= ceiling or stop[0]:
            break
        mark_useless(pool)
    return estimate, charged, ceiling


@subkernel
def _dividing_cost(
    table: Table, cone: NormCone, floor: float, ceiling: float, charged: float, progress: Floats
) -> float:
    """Where to divide the node's range of costs, or 0 if it is better to branch on a row.

    The bound counts the norm at the floor, but has conflicts only for the ceiling, so it falls short by up to
    the width of the range. Branching on rows narrows the range too, and is the better way unless the range
    is wide beside what the rows contribute to the bound.
    """
    row_price, step_price = cone.tick_price * table.typical, cone.tick_price * table.step
    if ceiling - floor <= max(row_price / 2, WIDEST_RANGE * cone.tick_price * charged):
        return 0.0
    middle = np.sqrt((floor + row_price) * (ceiling + row_price)) - row_price
    # The best place is one where a plane with a whole number of charged rows just ties with the cutoff.
    steps = np.round((_spare(cone, 0.0, progress) - middle) / step_price)
    middle = _spare(cone, table.step * steps, progress)
    return middle if floor + row_price / 1e3 < middle < ceiling - row_price / 1e3 else 0.0


@subkernel
def _violated_row(rows: MarginRows, node: Node, plane: Floats) -> int:
    """The free row that the plane is furthest from keeping, or -1 if it keeps them all."""
    chosen, lowest = -1, KEPT
    for row in range(len(rows.costs)):
        score = dot(rows.vectors[row], plane)
        if node.sides[row] == 0 and score < lowest:
            chosen, lowest = row, score
    return chosen


@kernel(_nrt=False, no_cfunc_wrapper=True)
def descend_margins(
    table: Table,
    rows: MarginRows,
    cone: NormCone,
    node: Node,
    pool: Pool,
    walkers: Walkers,
    stack: Stack,
    supports: Supports,
    incumbent: Floats,
    unit: float,
    stop: Mask,
    progress: Floats,
    best: Floats,
    work: float,
    branching: bool,
) -> int:
    """Search from the one node on the stack, and return the stack's height.

    It stops when the stack is empty or full, `work` is spent, or `stop` is set. `incumbent` is in the
    driver's ticks, each of which is worth `unit`.
    """
    (d, n), height, ranges = table.columns.shape, 1, supports.ranges
    while height and progress[WORK] < work and not stop[0]:
        top = height - 1
        if height == len(stack.bounds) or stack.spans[top, 1] + len(pool.free) > len(stack.free):
            break
        load_node(stack, top, node, pool)
        height, charged = top, stack.bounds[top]
        progress[NODES] += 1
        progress[CUTOFF] = min(progress[CUTOFF], incumbent[0] * unit)
        refresh(table, pool, node.sides)
        lost = _fix_implied(table, node, pool)
        charged = max(charged, lost)
        if _fix_kept(cone, node, table.weights, _spare(cone, lost, progress) - ranges[top, 0]):
            refresh(table, pool, node.sides)
        floor, ceiling = ranges[top, 0], min(ranges[top, 1], _spare(cone, charged, progress))
        if floor < ceiling:
            floor = max(floor, _solve_fixed(rows, node, pool, supports, ceiling, progress, best))
            ceiling = min(ceiling, _spare(cone, charged, progress))
        if floor >= ceiling:
            continue

        progress[WORK] += 5_000 + n * d * (d + 10) / 2
        radius, plane = radius_of(rows, ceiling), supports.fixed.plane
        for _ in range(2 if pool.length[0] else 4):
            set_tangents(table, rows, cone, node.point, plane, radius, walkers.lines)
            enter_cone(table.columns, node.sides, node.point, node.scores, supports.literals)
            recentre(table, node, 2 if pool.length[0] else 4)
        measure_rows(table, node)
        _offer_point(rows, node, supports, floor, progress, best)

        estimate, charged, ceiling = _bound(
            table,
            rows,
            cone,
            node,
            pool,
            walkers,
            supports,
            stop,
            progress,
            floor,
            ceiling,
            charged,
            branching,
        )
        if floor >= ceiling:
            continue

        gap = _spare(cone, estimate, progress) - floor
        middle = _dividing_cost(table, cone, floor, ceiling, estimate, progress)
        is_tight = branching and gap < cone.tick_price * table.typical
        if is_tight and _fix_unpacked(table, cone, node, pool, floor, progress):
            middle = ceiling  # the node is searched again with those rows fixed, and its sibling is empty
        row = branching_row(table, node, pool, 2 * max(gap, 0.0) / cone.tick_price)
        row = row if row >= 0 else _violated_row(rows, node, plane)
        if not branching or (row < 0 and not middle):
            progress[LEAF_BOUND] = min(progress[LEAF_BOUND], floor + cone.tick_price * charged)
            continue
        height = top + 2
        if middle:  # the last row is a hard one, so splitting on it and fixing it again makes two copies
            split(stack, top, node, pool, 2 * (n - 1), charged)
            stack.sides[top, n - 1] = 1
        else:
            split(stack, top, node, pool, 2 * row + (node.scores[row] <= 0), charged)
        ranges[top, 0], ranges[top, 1] = middle or floor, ceiling
        ranges[top + 1, 0], ranges[top + 1, 1] = floor, middle or ceiling
    return height
