"""One node of the search: pricing (finding conflicts that raise its bound), and the row to branch on."""

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.geometry.conflict_lp import ZERO
from mipdisc.search.conflicts.packing import MAX_KEPT_CHARGE, ascend, charge_of, register
from mipdisc.search.conflicts.table import Table
from mipdisc.search.conflicts.walkers import FREE_COST, gather_candidates, reprice, walk
from mipdisc.search.conflicts.workspace import BLOCK, OVERLOAD_PENALTY, Node, Pool, Walkers
from mipdisc.search.subkernels import inlined_subkernel, subkernel


@subkernel
def _sum_at_point(factors: Floats, node: Node) -> float:
    """The sum of the factors over the point's wrong rows. A row in doubt counts in the worse way."""
    total = 0.0
    for row in range(len(factors)):
        total += factors[row] * (
            node.scores[row] < -ZERO if factors[row] < 0 else not node.scores[row] > ZERO
        )
    return total


@subkernel
def _least_sum(factors: Floats, node: Node) -> float:
    """The least sum of the factors over the wrong rows that the fixed rows allow."""
    total = 0.0
    for row in range(len(factors)):
        total += factors[row] * (node.sides[row] <= 0 if factors[row] < 0 else node.sides[row] < 0)
    return total


@subkernel
def count_errors(table: Table, node: Node) -> float:
    """The errors at the node's point, or infinity if the point may break a cap or a limit."""
    for capped in range(len(table.caps)):
        if _sum_at_point(table.capped[capped], node) > table.caps[capped]:
            return np.inf
    return table.lost + _sum_at_point(table.costs, node)


@subkernel
def is_ruled_out(table: Table, node: Node, limit: float) -> bool:
    """Whether the fixed rows alone break a cap or a limit, or cost more than `limit`."""
    for capped in range(len(table.caps)):
        if _least_sum(table.capped[capped], node) > table.caps[capped]:
            return True
    return table.limits > 0 and table.lost + _least_sum(table.costs, node) > limit


@inlined_subkernel
def is_target(node: Node, pool: Pool, walkers: Walkers, row: int, turn: int) -> bool:
    """Whether this round of pricing seeks a conflict through the row.

    It does so for each free row that is wrong at the point or has a high price. It skips a row whose price is
    over 1, since no conflict through it could raise the bound, and one that gave nothing in the last round.
    """
    price = pool.trial_prices[row]
    is_right = node.depths[row] > -0.05 and price < 0.3
    if node.sides[row] or price > 1 or is_right or (turn and walkers.charges[row] > 1.1):
        walkers.charges[row] = 0.0
        return False
    return True


@inlined_subkernel
def keep_conflict(node: Node, pool: Pool, walkers: Walkers, target: int, found: bool, shift: int) -> None:
    """Add the conflict in the pool's next place, if one was found and it is new and cheap.

    It takes an amount at once, which raises its rows' prices, so the next walks avoid them.
    """
    new = pool.length[0]
    pool.free[new], pool.amounts[new] = len(node.point) + 1, 0.0
    walkers.charges[target] = 0.0 if found else np.inf
    if found and register(pool, node.sides, new):
        walkers.charges[target] = charge_of(pool, np.uint32(new))
        if walkers.charges[target] < MAX_KEPT_CHARGE:
            pool.length[0] += 1
            ascend(pool, np.uint32(new))
            for place in range(pool.free[new]):
                row = pool.members[new, place] >> 1
                reprice(walkers, row, FREE_COST + max(pool.trial_prices[row], 0.0), shift)


@subkernel
def add_conflicts(table: Table, node: Node, pool: Pool, walkers: Walkers, stop: Mask, turn: int) -> float:
    """One round of pricing. Returns the work, in about nanoseconds."""
    d, shift, pivots = len(node.point), (61 * turn + pool.length[0]) % 256, 0
    used = gather_candidates(table, node, walkers, pool.trial_prices, shift)
    for target in range(len(node.sides)):
        if not is_target(node, pool, walkers, target, turn):
            continue
        new = pool.length[0]
        if stop[0] or new == len(pool.free):
            break
        found, steps = walk(table, node, walkers, pool.trial_prices, used, target, pool.members[new])
        pivots += steps
        keep_conflict(node, pool, walkers, target, found, shift)
    return pivots * (d + 1) * (used * BLOCK / 20 + 20.0)


@subkernel
def branching_row(table: Table, node: Node, pool: Pool, gap: float) -> int:
    """A row that raises the bound in both children, or -1 if no free row is wrong or priced.

    Fixing a row wrong gains about 1 less its price. Fixing it right gains the more, the more wrong it is
    at the point, until that side is pruned at once.

    Under limits any free row will do, since a rule may have to get a row wrong to keep a limit. A row whose
    cost the multipliers cancel raises the bound on both sides, wherever the point is.
    """
    chosen, most, enough = -1, 0.0, 0.1 * (gap / table.typical + 1)
    for row in range(len(node.sides)):
        price = min(pool.prices[row], 1.0)
        if node.sides[row] == 0 and (price > 0 or not node.scores[row] > ZERO or table.limits):
            wrongness, weight = min(max(0.02 - node.depths[row], 1e-3), enough), table.weights[row]
            if table.limits:
                size = OVERLOAD_PENALTY / pool.penalties[row]
                wrongness, weight = wrongness + 0.05 + 0.15 * max(1 - abs(weight) / size, 0.0), size
            merit = np.sqrt(price + 1e-4) * (1.01 - price) * wrongness * weight
            if merit > most or chosen < 0:
                chosen, most = row, merit
    return chosen
