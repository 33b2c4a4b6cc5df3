"""A fractional packing of a node's conflicts: the dual of the LP that covers each with wrong rows.

Every rule gets a free row of each conflict wrong. So if each conflict takes an amount, and the amounts on a
row (its load) never exceed its weight, their sum bounds the errors. The amounts come from coordinate ascent
on the augmented Lagrangian.

A row's price is its Lagrange multiplier, and its trial price is that plus a penalty on its overload. A
conflict's charge is the sum of its rows' trial prices: one whose charge is below 1 can raise the bound.
"""

from typing import Any

import numpy as np

from mipdisc.search.conflicts.multipliers import ascend_multipliers, weigh_rows
from mipdisc.search.conflicts.table import Sides, Table
from mipdisc.search.conflicts.workspace import Node, Pool
from mipdisc.search.subkernels import inlined_subkernel, scalar_subkernel, subkernel

MAX_KEPT_CHARGE = 1.15  # an unused conflict with a higher charge is dropped
PRICE_UPDATES, SWEEPS = 4, 2  # price updates in `optimise`, and sweeps of ascent before each


@inlined_subkernel
def row_of(pool: Pool, conflict: Any, place: Any) -> Any:
    """Unsigned, which spares each look-up the test for a negative index."""
    return np.uint32(np.uint32(pool.members[np.uint32(conflict), place]) >> np.uint32(1))


@scalar_subkernel
def charge_of(pool: Pool, conflict: Any) -> float:
    charge = 0.0
    for place in range(pool.free[conflict]):
        charge += max(pool.trial_prices[row_of(pool, conflict, place)], 0.0)
    return charge


@inlined_subkernel
def _add_load(pool: Pool, conflict: int, load: float) -> None:
    for place in range(pool.free[conflict]):
        row = row_of(pool, conflict, place)
        pool.trial_prices[row] += load * pool.penalties[row]


@inlined_subkernel
def ascend(pool: Pool, conflict: Any) -> None:
    """One step of coordinate ascent: move a conflict's amount so that its charge nears 1."""
    change = max((1 - charge_of(pool, conflict)) * pool.step_sizes[conflict], -pool.amounts[conflict])
    pool.amounts[conflict] += change
    _add_load(pool, conflict, change)


@inlined_subkernel
def register(pool: Pool, sides: Sides, conflict: int) -> bool:
    """Move a conflict's fixed rows to its end, and set its hash and step size.

    Returns False if it contradicts a fixed row, has no free row, or repeats an earlier conflict.
    """
    members, free, place = pool.members[conflict], pool.free[conflict], 0
    key, penalty = np.uint64(0), 0.0
    while place < free:
        literal = members[place]
        row = np.uint32(literal >> 1)
        if literal >= 0 and sides[row] == 0:
            key, penalty, place = key + pool.row_keys[row], penalty + pool.penalties[row], place + 1
        elif literal < 0 or (literal & 1) == (sides[row] < 0):
            free -= 1
            members[place], members[free] = members[free], literal
        else:
            return False
    slot = key & np.uint64(len(pool.by_key) - 1)
    duplicate = pool.by_key[slot]
    if duplicate < conflict and pool.keys[duplicate] == key and pool.free[duplicate]:
        pool.amounts[duplicate] += pool.amounts[conflict]
        return False
    pool.by_key[slot], pool.keys[conflict] = conflict, key
    pool.free[conflict], pool.step_sizes[conflict] = free, 1 / penalty
    return free > 0


@subkernel
def refresh(table: Table, pool: Pool, sides: Sides) -> None:
    """Bring the conflicts and the trial prices up to date with the fixed rows."""
    for row in range(len(sides)):
        pool.prices[row] *= sides[row] == 0
        pool.trial_prices[row] = pool.prices[row] - pool.penalties[row] * table.weights[row]
    for conflict in range(pool.length[0]):
        if pool.free[conflict] and not register(pool, sides, conflict):
            pool.free[conflict] = 0
    for conflict in range(pool.length[0]):
        if pool.amounts[conflict] > 0:
            _add_load(pool, conflict, pool.amounts[conflict])


@subkernel
def _sort_by_size(pool: Pool) -> None:
    """Sweeps run several times faster when the processor can predict the length of each loop."""
    pool.starts[:] = 0
    for conflict in range(pool.length[0]):
        pool.starts[pool.free[conflict] + 1] += 1
    for size in range(1, len(pool.starts)):
        pool.starts[size] += pool.starts[size - 1]
    for conflict in range(pool.length[0]):
        pool.order[pool.starts[pool.free[conflict]]] = conflict
        pool.starts[pool.free[conflict]] += 1


@subkernel
def optimise(table: Table, node: Node, pool: Pool) -> float:
    """Improve the amounts and any multipliers, and update the prices.

    It returns the amounts' sum, which is not yet a bound.
    """
    _sort_by_size(pool)
    order, active = pool.order[pool.starts[0] : pool.length[0]], pool.active[:0]
    highest = 1.0 if table.limits else np.inf  # nothing else stops the price of a row of negative weight
    for update in range(PRICE_UPDATES):
        if update % 2 == 0:  # until the next such pass, skip unused conflicts with a high charge
            count = 0
            for conflict in order:
                pool.active[count] = conflict
                count += (pool.amounts[conflict] > 0) | (charge_of(pool, conflict) < 1.02)
            active = pool.active[:count]
        for _ in range(SWEEPS):
            for conflict in active:
                ascend(pool, conflict)
        if table.limits:
            ascend_multipliers(table, node, pool)
        for row in range(len(pool.prices)):
            overload = pool.trial_prices[row] - pool.prices[row]
            pool.prices[row] = min(max(pool.trial_prices[row], 0.0), highest)
            pool.trial_prices[row] = pool.prices[row] + overload
    if table.limits:
        weigh_rows(table, pool)
    packed = 0.0
    for conflict in active:
        packed += pool.amounts[conflict]
    return packed


@subkernel
def make_feasible(table: Table, pool: Pool) -> float:
    """Round the amounts to a packing that overloads no row, and return its sum.

    Conflicts on overloaded rows are scaled down, and the weight that is then spare is filled greedily.
    """
    _sort_by_size(pool)
    spare, packed, order = pool.spare, 0.0, pool.order[pool.starts[0] : pool.length[0]]
    pool.feasible[: pool.length[0]] = 0.0
    spare[:] = 0.0
    count = 0
    for conflict in order:
        pool.active[count] = conflict
        count += pool.amounts[conflict] > 0
    for conflict in pool.active[:count]:
        for place in range(pool.free[conflict]):
            spare[row_of(pool, conflict, place)] += pool.amounts[conflict]
    for conflict in pool.active[:count]:
        share, amount = 1.0, pool.amounts[conflict]
        for place in range(pool.free[conflict]):
            row = row_of(pool, conflict, place)
            share = min(share, max(table.weights[row], 0.0) / max(spare[row], 1.0))
        pool.feasible[conflict] = np.floor(share * amount)
        for place in range(pool.free[conflict]):
            spare[row_of(pool, conflict, place)] -= amount - pool.feasible[conflict]
    for row in range(len(spare)):
        spare[row] = np.floor(max(table.weights[row], 0.0) - spare[row] + 0.5)
    for conflict in order:
        more = np.inf
        for place in range(pool.free[conflict]):
            more = min(more, spare[row_of(pool, conflict, place)])
        more = max(more, -pool.feasible[conflict])  # negative while a row is still overloaded
        for place in range(pool.free[conflict]):
            spare[row_of(pool, conflict, place)] -= more
        pool.feasible[conflict] += more
        packed += pool.feasible[conflict]
    return packed


@subkernel
def mark_useless(pool: Pool) -> None:
    """Mark for dropping each conflict that has no amount and a high charge."""
    for conflict in pool.order[pool.starts[0] : pool.length[0]]:
        useless = (charge_of(pool, conflict) > MAX_KEPT_CHARGE) & (pool.amounts[conflict] == 0)
        pool.free[conflict] *= not useless
