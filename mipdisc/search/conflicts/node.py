"""One node of the search: pricing (finding conflicts that raise its bound), and the row to branch on."""

import numpy as np

from mipdisc.arrays import Mask
from mipdisc.geometry.conflict_lp import ZERO
from mipdisc.search.conflicts.packing import MAX_KEPT_CHARGE, ascend, charge_of, register
from mipdisc.search.conflicts.table import Table
from mipdisc.search.conflicts.walkers import FREE_COST, gather_candidates, reprice, walk
from mipdisc.search.conflicts.workspace import BLOCK, Node, Pool, Walkers
from mipdisc.search.subkernels import subkernel


@subkernel
def count_errors(table: Table, node: Node) -> tuple[float, float]:
    """The bound from the rows fixed wrong, and the errors on the rows not clearly right at the point."""
    lost, errors = table.lost, table.base
    for row in range(len(node.sides)):
        lost += table.weights[row] * (node.sides[row] < 0)
        errors += table.costs[row] * (not node.scores[row] > ZERO)
    return lost, errors


@subkernel
def broken_cap(table: Table, node: Node) -> int:
    """The first cap or limit that the point may break, or -1. A row in doubt counts in the worse way."""
    for capped in range(len(table.caps)):
        used = 0.0
        for row in range(len(node.sides)):
            factor = table.capped[capped, row]
            used += factor * (node.scores[row] < -ZERO if factor < 0 else not node.scores[row] > ZERO)
        if used > table.caps[capped]:
            return capped
    return -1


@subkernel
def is_ruled_out(table: Table, node: Node, limit: float) -> bool:
    """Whether the fixed rows alone break a cap or a limit, or cost more than `limit`."""
    for capped in range(len(table.caps)):
        used = 0.0
        for row in range(len(node.sides)):
            factor = table.capped[capped, row]
            used += factor * (node.sides[row] <= 0 if factor < 0 else node.sides[row] < 0)
        if used > table.caps[capped]:
            return True
    errors = table.base
    for row in range(len(node.sides)):
        errors += table.costs[row] * (node.sides[row] < 0)
    return len(table.caps) > 0 and errors > limit


@subkernel
def mending_row(table: Table, node: Node, capped: int) -> int:
    """A free row that would help to keep this limit by being wrong, and is near the plane; or -1."""
    chosen, most = -1, 0.0
    for row in range(len(node.sides)):
        merit = -table.capped[capped, row] / (0.02 + abs(node.depths[row]))
        if node.sides[row] == 0 and merit > most:
            chosen, most = row, merit
    return chosen


@subkernel
def add_conflicts(table: Table, node: Node, pool: Pool, walkers: Walkers, stop: Mask, turn: int) -> float:
    """One round of pricing. Returns the work, in about nanoseconds.

    It seeks a cheap conflict through each free row that is wrong at the point or has a high price. Each new
    conflict takes an amount at once, which raises its rows' prices, so the next walks avoid them.
    """
    d, shift, pivots = len(node.point), (61 * turn + pool.length[0]) % 256, 0
    used = gather_candidates(table, node, walkers, pool.trial_prices, shift)
    for target in range(len(node.sides)):
        trial_price, new = pool.trial_prices[target], pool.length[0]
        if node.sides[target] or trial_price > 1 or (node.depths[target] > -0.05 and trial_price < 0.3):
            walkers.charges[target] = 0.0
            continue
        if turn and walkers.charges[target] > 1.1:  # it found nothing of use in the last round
            walkers.charges[target] = 0.0
            continue
        if stop[0] or new == len(pool.free):
            break
        found, steps = walk(table, node, walkers, pool.trial_prices, used, target, pool.members[new])
        pivots += steps
        pool.free[new], pool.amounts[new], walkers.charges[target] = d + 1, 0.0, 0.0 if found else np.inf
        if found and register(pool, node.sides, new):
            walkers.charges[target] = charge_of(pool, np.uint32(new))
            if walkers.charges[target] < MAX_KEPT_CHARGE:
                pool.length[0] += 1
                ascend(pool, np.uint32(new))
                for place in range(pool.free[new]):
                    row = pool.members[new, place] >> 1
                    reprice(walkers, row, FREE_COST + max(pool.trial_prices[row], 0.0), shift)
    return pivots * (d + 1) * (used * BLOCK / 20 + 20.0)


@subkernel
def branching_row(table: Table, node: Node, pool: Pool, gap: float) -> int:
    """A row that raises the bound in both children, or -1 if no free row is wrong or priced.

    Fixing a row wrong gains about 1 less its price. Fixing it right gains the more, the more wrong it is
    at the point, until that side is pruned at once.
    """
    chosen, most, enough = -1, 0.0, 0.1 * (gap / table.typical + 1)
    for row in range(len(node.sides)):
        price = min(pool.prices[row], 1.0)
        if node.sides[row] == 0 and (price > 0 or not node.scores[row] > ZERO):
            wrongness = min(max(0.02 - node.depths[row], 1e-3), enough)
            merit = np.sqrt(price + 1e-4) * (1.01 - price) * wrongness * table.weights[row]
            if merit > most or chosen < 0:
                chosen, most = row, merit
    return chosen
