"""Lagrange multipliers, which bring caps and limits into a node's bound.

A limit says `factors @ wrong <= most`. For any multiplier m >= 0, a rule that keeps the limit makes at least
`errors + m * (factors @ wrong - most)` errors. That sum gives each row a new weight, its cost plus m times
its factor, and the packing of conflicts bounds it like any other weighted errors.

Each node has its own multipliers, because fixing a heavy row changes which ones are best. They start from
the parent's and rise with the packing's amounts, in the same coordinate ascent. Any multipliers give a true
bound, so it does not matter that the ascent is stopped early.

A free row of negative weight is bounded as if it were wrong, and no conflict can use it. `turning.py` keeps
such rows few.
"""

import numpy as np

from mipdisc.search.conflicts.table import Table
from mipdisc.search.conflicts.workspace import OVERLOAD_PENALTY, Node, Pool
from mipdisc.search.subkernels import subkernel

ROUNDING = 1e-13  # of the multipliers' terms in a bound, which may cancel
MOST_RISE = 1e6  # of a row's weight through one multiplier, in typical weights


@subkernel
def weigh_rows(table: Table, pool: Pool) -> None:
    """Set the table's weights from the multipliers, in whole ticks that are rounded down."""
    weights = table.weights
    for row in range(len(weights)):
        weights[row] = table.costs[row]
    for k in range(table.limits):
        multiplier, factors = pool.multipliers[k], table.capped[k]
        for row in range(len(weights) if multiplier else 0):
            weights[row] += multiplier * factors[row]
    for row in range(len(weights)):
        weights[row] = np.floor(weights[row])


@subkernel
def set_penalties(table: Table, pool: Pool) -> None:
    """A row's penalty follows the largest of its terms, so that its price is steady where they cancel."""
    for row in range(len(table.weights)):
        weight, cost = table.weights[row], table.costs[row]
        size = max(abs(weight), abs(cost), abs(weight - cost), 0.5 * table.typical)
        pool.penalties[row] = OVERLOAD_PENALTY / size


@subkernel
def fixed_bound(table: Table, node: Node, pool: Pool) -> float:
    """The bound without any conflict: the weight of the rows fixed wrong, less the multipliers' terms."""
    bound = table.lost
    for row in range(len(node.sides)):
        weight = table.weights[row]
        bound += weight * (node.sides[row] <= 0 if weight < 0 else node.sides[row] < 0)
    for k in range(table.limits):
        bound -= pool.multipliers[k] * (table.caps[k] + ROUNDING * table.sizes[k])
    return np.floor(bound) if table.limits else bound


@subkernel
def ascend_multipliers(table: Table, node: Node, pool: Pool) -> None:
    """Move each multiplier towards the value at which the trial prices meet its limit exactly.

    A trial price between 0 and 1 says how wrong a free row is, and it falls as the row's weight rises. The
    step supposes that every free row's price moves, so it never goes too far. Longer steps make the
    multipliers of opposite limits drive each other up.
    """
    trial_prices, penalties, sides = pool.trial_prices, pool.penalties, node.sides
    for k in range(table.limits):
        factors, multiplier, excess, slope = table.capped[k], pool.multipliers[k], -table.caps[k], 0.0
        for row in range(len(sides)):
            price = min(max(trial_prices[row], 0.0), 1.0) if sides[row] == 0 else 1.0 * (sides[row] < 0)
            excess += factors[row] * price
            slope += (sides[row] == 0) * penalties[row] * factors[row] ** 2
        if slope > 0 and (excess > 0 or multiplier > 0):
            highest = MOST_RISE * table.typical * len(sides) / table.sizes[k]
            pool.multipliers[k] = min(max(multiplier + excess / slope, 0.0), highest)
            change = pool.multipliers[k] - multiplier
            for row in range(len(sides)):
                trial_prices[row] -= change * penalties[row] * factors[row]
