"""Pricing: conflicts of low charge, by a float32 dual simplex on the conflict LP.

A target is the row that a conflict must hold, and a walk is a run of pivots for one target. Every basis of
the dual simplex is such a conflict, so a walk can start from the basis that its target reached at the last
node. The LP weights each row's price by its multiplier, whereas the packing pays it in full. So the
members' costs are scaled down by their multipliers (slope scaling), and the walk returns the cheapest
conflict on its way, which is often not its last.

A conflict found here is a guess until it is confirmed in float64.
"""

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.search.conflicts.table import Literals, Singles, Table
from mipdisc.search.conflicts.workspace import BLOCK, Node, Walkers
from mipdisc.search.simd import (
    LANES,
    add_product,
    broadcast,
    counting,
    divide,
    least,
    load,
    plus,
    store,
    total,
    where_below,
)
from mipdisc.search.subkernels import inlined_subkernel, subkernel

FIXED_COST, FREE_COST = 0.001, 0.01  # a free row costs this plus its price
BIG_M = 1e3  # the cost of an axis, or of a literal that does not hold at this node
MAX_CANDIDATE_PRICE = 0.15  # rows of a higher price are not candidates
MIN_VIOLATION = 0.003  # a smaller violation is not worth a pivot
MIN_MULTIPLIER = 1e-5  # smaller multipliers count as 0
MAX_BASIS_AGE = 300  # pivots after which a basis starts afresh, to shed its rounding errors
INFINITE = 1e30


@inlined_subkernel
def reprice(walkers: Walkers, row: int, price: float, shift: int) -> None:
    """Set a row's cost. `shift` varies the jitter, so that walks do not repeat."""
    walkers.costs[row] = cost = price * walkers.jitter[row + shift]
    place = walkers.places[row]
    if place >= 0:
        walkers.blocks[place // BLOCK, -1, place % BLOCK] = cost


@subkernel
def gather_candidates(table: Table, node: Node, walkers: Walkers, trial_prices: Floats, shift: int) -> int:
    """Pack the rows that may enter a basis, at unit length in the cone's metric. Returns the blocks used."""
    d, count = len(node.point), 0
    for row in range(len(trial_prices)):
        side = node.sides[row]
        walkers.places[row] = -1
        if side or trial_prices[row] <= MAX_CANDIDATE_PRICE:
            literal, shrink = 2 * row + (side < 0), np.float32(1 / node.lengths[row])
            block, vector = walkers.blocks[count // BLOCK], table.literals[literal]
            for j in range(d):
                block[j, count % BLOCK] = shrink * vector[j]
            walkers.candidates[count], walkers.places[row] = literal, count
            count += 1
        reprice(walkers, row, FIXED_COST if side else FREE_COST + max(trial_prices[row], 0.0), shift)
    for place in range(count % BLOCK, BLOCK):
        walkers.blocks[count // BLOCK, d, place] = INFINITE
    return (count + BLOCK - 1) // BLOCK


@inlined_subkernel
def most_violated(blocks: Singles, used: int, vertex: Singles) -> int:
    """The place of the candidate with the most negative slack at the vertex, or -1."""
    d = blocks.shape[1] - 1
    lowest, where, places = broadcast(-MIN_VIOLATION), broadcast(-1), counting(0)
    for b in range(used):
        costs = blocks[b, d]
        slack0, slack1, slack2, slack3 = load(costs, 0), load(costs, 8), load(costs, 16), load(costs, 24)
        for j in range(d):
            line, x = blocks[b, j], vertex[j]
            slack0, slack1 = add_product(slack0, x, load(line, 0)), add_product(slack1, x, load(line, 8))
            slack2, slack3 = add_product(slack2, x, load(line, 16)), add_product(slack3, x, load(line, 24))
        low, high = where_below(slack1, slack0, slack1, slack0), where_below(slack3, slack2, slack3, slack2)
        offset = where_below(
            high, low, where_below(slack3, slack2, 24, 16), where_below(slack1, slack0, 8, 0)
        )
        low = where_below(high, low, high, low)
        where = where_below(low, lowest, plus(places, offset), where)
        lowest, places = where_below(low, lowest, low, lowest), plus(places, BLOCK)
    return int(least(where_below(least(lowest), lowest, INFINITE, where)))


@inlined_subkernel
def to_basis(edges: Singles, vector: Singles, coordinates: Singles) -> None:
    """The vector's coordinates in the basis."""
    for k in range(0, len(coordinates), LANES):
        coordinate = broadcast(0)
        for j in range(len(edges)):
            coordinate = add_product(coordinate, vector[j], load(edges[j], k))
        store(coordinates, k, coordinate)


@inlined_subkernel
def leaving_member(multipliers: Singles, coordinates: Singles) -> int:
    """The member whose multiplier reaches 0 first as the entering row's grows, or -1."""
    lowest, where = broadcast(INFINITE), broadcast(-1)
    for k in range(0, len(coordinates), LANES):
        multiplier, coordinate = load(multipliers, k), load(coordinates, k)
        ratio = divide(plus(where_below(multiplier, 0, 0, multiplier), 0.1 * MIN_MULTIPLIER), coordinate)
        ratio = where_below(10 * MIN_MULTIPLIER, coordinate, ratio, INFINITE)
        where, lowest = (
            where_below(ratio, lowest, counting(k), where),
            where_below(ratio, lowest, ratio, lowest),
        )
    return int(least(where_below(least(lowest), lowest, INFINITE, where)))


@inlined_subkernel
def pivot(edges: Singles, multipliers: Singles, coordinates: Singles, leaving: int) -> None:
    shrink = np.float32(-1) / coordinates[leaving]
    for k in range(0, len(coordinates), LANES):
        own = where_below(counting(k), leaving, 0, where_below(leaving, counting(k), 0, -1))
        store(coordinates, k, add_product(0, plus(load(coordinates, k), own), shrink))
    moved = multipliers[leaving]
    for k in range(0, len(coordinates), LANES):
        store(multipliers, k, add_product(load(multipliers, k), moved, load(coordinates, k)))
    for j in range(len(edges)):
        line = edges[j]
        moved = line[leaving]
        for k in range(0, len(coordinates), LANES):
            store(line, k, add_product(load(line, k), moved, load(coordinates, k)))


@inlined_subkernel
def find_vertex(
    edges: Singles, costs: Singles, multipliers: Singles, scaled: Singles, vertex: Singles
) -> None:
    """The point at which every member is tight, at a cost that is the lower the larger its multiplier."""
    sums = broadcast(0)
    for k in range(0, len(costs), LANES):
        sums = plus(sums, load(multipliers, k))
    mean = total(sums) / np.float32(len(edges))
    for k in range(0, len(costs), LANES):
        store(scaled, k, divide(add_product(0, load(costs, k), -mean), plus(load(multipliers, k), mean)))
    for j in range(len(edges)):
        products = broadcast(0)
        for k in range(0, len(costs), LANES):
            products = add_product(products, load(edges[j], k), load(scaled, k))
        vertex[j] = total(products)


@inlined_subkernel
def basis_charge(multipliers: Singles, prices: Singles) -> float:
    """The sum of the prices of the members with positive multipliers."""
    charge = broadcast(0)
    for k in range(0, len(prices), LANES):
        charge = plus(charge, where_below(MIN_MULTIPLIER, load(multipliers, k), load(prices, k), 0))
    return total(charge)


@inlined_subkernel
def _has_drifted(table: Table, basis: Literals, multipliers: Singles, target: int) -> bool:
    """Whether rounding errors have taken the basis's combination too far from 0."""
    error, size = broadcast(0), np.float32(1)
    for j in range(0, len(multipliers), LANES):
        residual = load(table.literals[2 * target], j)
        for k in range(len(basis)):
            residual = add_product(residual, multipliers[k], load(table.literals[basis[k]], j))
            size += multipliers[k] * (j == 0)
        error = add_product(error, residual, residual)
    return not total(error) < (10 * MIN_MULTIPLIER * size) ** 2


@inlined_subkernel
def member_price(node: Node, trial_prices: Floats, row: int) -> float:
    """What a member adds to a conflict's charge. A small extra for each free row favours short conflicts."""
    return max(trial_prices[row], 0.0) + 0.04 * (node.sides[row] == 0)


@inlined_subkernel
def resume_basis(table: Table, node: Node, walkers: Walkers, trial_prices: Floats, target: int) -> int:
    """The slot that holds the target's basis, with the members' costs and prices brought up to date."""
    slot = target % len(walkers.targets)
    basis, costs, prices = walkers.bases[slot], walkers.lines[0], walkers.lines[1]
    if walkers.targets[slot] != target or walkers.ages[slot] > MAX_BASIS_AGE:
        walkers.targets[slot], walkers.ages[slot] = target, 0
        for k in range(len(basis)):
            walkers.edges[slot, k][:] = 0.0
            basis[k], walkers.edges[slot, k, k] = -1, -1.0 if table.literals[2 * target, k] > 0 else 1.0
    for k in range(len(basis)):
        row = basis[k] >> 1
        holds = (basis[k] >= 0) & ((basis[k] & 1) == (node.sides[row] < 0))
        costs[k] = walkers.costs[row] * node.lengths[row] if holds else BIG_M * walkers.jitter[k]
        prices[k] = member_price(node, trial_prices, row) if holds else BIG_M
    return slot


@inlined_subkernel
def walk(
    table: Table, node: Node, walkers: Walkers, trial_prices: Floats, used: int, target: int, found: Literals
) -> tuple[bool, int]:
    """Put a cheap conflict of the target in `found`, with -1 in unused places.

    Returns whether there is one, and the number of pivots.
    """
    d, slot = len(node.point), resume_basis(table, node, walkers, trial_prices, target)
    basis, edges, lines = walkers.bases[slot], walkers.edges[slot], walkers.lines
    costs, prices, multipliers, coordinates, vertex = lines[0], lines[1], lines[2], lines[3], lines[4]
    to_basis(edges, table.literals[2 * target + 1], multipliers)
    cheapest, pivots, found[d] = BIG_M, 0, 2 * target
    while pivots < (3 * d if cheapest < BIG_M else 30 + 6 * d):
        pivots += 1
        find_vertex(edges, costs, multipliers, coordinates, vertex)
        charge = basis_charge(multipliers, prices)
        if charge <= cheapest and charge < BIG_M:
            cheapest = charge
            for k in range(d):
                found[k] = basis[k] if multipliers[k] > MIN_MULTIPLIER else -1
        place = most_violated(walkers.blocks, used, vertex)
        if place < 0:
            break
        literal = walkers.candidates[place]
        to_basis(edges, table.literals[literal], coordinates)
        k, row = leaving_member(multipliers, coordinates), literal >> 1
        if k < 0:
            break
        pivot(edges, multipliers, coordinates, k)
        basis[k], costs[k], prices[k] = (
            literal,
            walkers.costs[row] * node.lengths[row],
            member_price(node, trial_prices, row),
        )
    walkers.ages[slot] += pivots
    if cheapest < BIG_M and _has_drifted(table, basis, multipliers, target):
        walkers.targets[slot], cheapest = -1, BIG_M
    return cheapest < BIG_M, pivots
