"""The steps of a proof. Only conflicts that are confirmed in float64 fix a row or prune a node.

BRANCH splits a node on a row. FIX makes a row wrong. PACK gives a conflict an amount. LEAF closes a node on
the amounts before it, and EMPTY closes one whose fixed rows are themselves a conflict.
"""

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.search.conflicts.packing import row_of
from mipdisc.search.conflicts.table import Literals, Table
from mipdisc.search.conflicts.workspace import Node, Pool, StepLog
from mipdisc.search.simd import LANES, add_product, load, store
from mipdisc.search.subkernels import subkernel

# NumPy integers, since Numba compiles a kernel once more for each plain constant that it is given.
BRANCH, FIX, PACK, LEAF, EMPTY = np.arange(5)


@subkernel
def log_step(log: StepLog, kind: np.integer, members: Literals, amount: float) -> None:
    """Add a step. The amount of a BRANCH is the literal that is taken first."""
    entry = log.length[0]
    log.kinds[entry], log.amounts[entry] = kind, amount
    for place in range(len(members)):
        log.members[entry, place] = members[place]
    log.length[0] += 1


@subkernel
def _eliminate(system: Floats, unknowns: int, d: int) -> bool:
    """Gaussian elimination with partial pivoting on the first columns. False if they are dependent."""
    for k in range(unknowns):
        top, largest = k, 0.0
        for j in range(k, d):
            size = abs(system[j, k])
            top, largest = j if size > largest else top, max(size, largest)
        if not largest > 1e-14:
            return False
        shrink, first = 1 / system[top, k], k - k % LANES
        for m in range(first, unknowns + 1, LANES):
            pivot_line = add_product(0, load(system[top], m), shrink)
            store(system[top], m, load(system[k], m))
            store(system[k], m, pivot_line)
        for j in range(k + 1, d):
            line = system[j]
            factor = -line[k]
            for m in range(first, unknowns + 1, LANES):
                store(line, m, add_product(load(line, m), factor, load(system[k], m)))
    return True


@subkernel
def is_conflict(table: Table, members: Literals, system: Floats) -> bool:
    """Whether a non-negative combination of the literals is 0, with a multiplier of 1 on the last."""
    columns = table.columns
    d, size = len(columns), 0
    system[:] = 0.0
    for literal in members:
        if literal >= 0:
            sign, row = 1.0 - 2 * (literal & 1), np.uint32(literal >> 1)
            for j in range(d):
                system[j, np.uint32(size)] = sign * columns[j, row]
            size += 1
    last = size - 1
    if not _eliminate(system, last, d):
        return False
    multipliers, weight, error = system[d], 1.0, 0.0
    multipliers[last] = 1.0
    for k in range(last - 1, -1, -1):
        multiplier = 0.0
        for m in range(k + 1, size):
            multiplier -= system[k, m] * multipliers[m]
        multipliers[k], weight, error = multiplier, weight + abs(multiplier), max(error, -multiplier)
    for j in range(last, d):
        error = max(error, abs(system[j, last]))
    return error <= table.tolerance * weight


@subkernel
def fix_implied(table: Table, node: Node, pool: Pool, log: StepLog) -> bool:
    """A conflict with one free row makes that row wrong in the whole subtree. Returns whether any did."""
    has_fixed = False
    for conflict in range(pool.length[0]):
        row = row_of(pool, conflict, np.int32(0))
        if pool.free[conflict] == 1 and node.sides[row] == 0:
            pool.free[conflict] = 0
            if is_conflict(table, pool.members[conflict], node.by_feature):
                log_step(log, FIX, pool.members[conflict], 0.0)
                node.sides[row], has_fixed = -1, True
    return has_fixed


@subkernel
def confirm_packing(table: Table, node: Node, pool: Pool, log: StepLog, surplus: float) -> float:
    """Confirm and log the conflicts of the feasible packing, and return the sum of their amounts.

    Conflicts that add up to less than `surplus` are left out, the smallest first: that saves confirming
    them here, and checking them in a certificate.
    """
    for small in (0.05, 0.25, np.inf):
        for conflict in range(pool.length[0]):
            if pool.feasible[conflict] < min(surplus, small * table.typical):
                surplus, pool.feasible[conflict] = surplus - pool.feasible[conflict], 0.0
    packed = 0.0
    for conflict in range(pool.length[0]):
        if pool.feasible[conflict] > 0 and is_conflict(table, pool.members[conflict], node.by_feature):
            log_step(log, PACK, pool.members[conflict], pool.feasible[conflict])
            packed += pool.feasible[conflict]
        elif pool.feasible[conflict] > 0:
            pool.free[conflict] = 0
    return packed
