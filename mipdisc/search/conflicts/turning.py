"""Turning rows round, so that the multipliers leave them a positive weight.

A row of negative weight is better wrong than right, but a conflict only shows that some row must be wrong.
Turned round, the row stands for the other label at the same point. Its weight is then positive, and conflicts
can use it. An open subtree remembers the rows that were turned when its prices and conflicts were found.
"""

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.search.conflicts.table import Sides, Table
from mipdisc.search.conflicts.workspace import Walkers


def rows_to_turn(table: Table, multipliers: Floats, sides: Sides, turned: Mask) -> Mask:
    """The free rows of negative weight, and those fixed rows that are turned already."""
    return np.where(sides == 0, table.costs + multipliers @ table.capped[: table.limits] < 0, turned)


def with_turned(table: Table, walkers: Walkers, turned: Mask) -> Table:
    """A table for one worker, whose weights the kernel may change, with these rows turned round.

    The worker's simplex bases keep their vectors under the new literals, but a turned target starts afresh.
    """
    if (changed := turned != walkers.turned).any():
        bases = walkers.bases
        bases ^= (bases >= 0) & changed.take(bases >> 1, mode="clip")
        walkers.targets[changed[walkers.targets]], walkers.turned[:] = -1, turned
    table = table._replace(weights=table.weights.copy())
    if not turned.any():
        return table
    signs = np.where(turned, -1.0, 1.0)
    return table._replace(
        columns=table.columns * signs,
        literals=table.literals * signs.repeat(2).astype(np.float32)[:, None],
        lost=table.lost + float(table.costs @ turned),
        costs=table.costs * signs,
        capped=table.capped * signs,
        caps=table.caps - table.capped @ turned,
    )
