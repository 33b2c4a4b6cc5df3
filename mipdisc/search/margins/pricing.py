"""Pricing: conflicts of low charge, for a limit on what the norm may cost.

There are two ways to find one. `_walk` is the dual simplex of `conflicts/walkers.py`, in which a tangent to
the limit enters the basis whenever the vertex lies outside the limit. `_grow` adds cheap rows to the node's
own SVM until its norm costs too much. Either way `cost_proved` confirms the conflict in float64 at once, and
the conflict then holds in the whole subtree, since the limit can only fall there.
"""

from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.geometry.least_norm import MarginRows, Support, clear, copy_support, cost_proved, solve
from mipdisc.search.conflicts.packing import MAX_KEPT_CHARGE, ascend, charge_of, register
from mipdisc.search.conflicts.table import Literals, Singles, Table
from mipdisc.search.conflicts.walkers import (
    BIG_M,
    FIXED_COST,
    FREE_COST,
    INFINITE,
    MAX_CANDIDATE_PRICE,
    MIN_MULTIPLIER,
    MIN_VIOLATION,
    basis_charge,
    find_vertex,
    gather_candidates,
    leaving_member,
    member_price,
    most_violated,
    pivot,
    reprice,
    resume_basis,
    to_basis,
)
from mipdisc.search.conflicts.workspace import BLOCK, Node, Pool, Walkers
from mipdisc.search.margins.cone import NormCone, radius_of, tangent_at
from mipdisc.search.subkernels import inlined_subkernel, subkernel

TANGENT = -2  # in a basis, in place of a literal
LEAST_PRICE = 0.05  # what `_grow` adds to each row's price, so that it prefers short conflicts


class Supports(NamedTuple):
    """What a worker needs for the margin, beside the workspace of the conflict search."""

    fixed: Support  # the plane of least norm for the node's fixed rows
    trial: Support
    literals: Literals  # scratch: a list of rows
    urgency: Floats  # for `solve`, the same for rows of equal length
    cheapness: Floats  # for `solve`, higher for rows of a low price
    multipliers: Floats  # of the last walk's conflict
    radii: Floats  # for each place of each basis that holds a tangent, the radius that it touches
    tangent: Singles
    ranges: Floats  # for each level of the stack, the least and the most that the norm may cost
    grows: bool  # whether pricing uses `_grow`, and not `_walk`


@subkernel
def add_conflicts(
    table: Table,
    rows: MarginRows,
    cone: NormCone,
    node: Node,
    pool: Pool,
    walkers: Walkers,
    supports: Supports,
    ceiling: float,
    stop: Mask,
    turn: int,
) -> float:
    """One round of pricing, as in `conflicts/node.py`. Returns the work, in about nanoseconds."""
    d, n, shift, work = len(node.point), len(rows.costs), (61 * turn + pool.length[0]) % 256, 0.0
    used = gather_candidates(table, node, walkers, pool.trial_prices, shift)
    for row in range(n + 1, len(node.sides)):  # these tangents change from node to node, unlike a basis
        reprice(walkers, row, INFINITE, shift)
    radius = 1.001 * radius_of(rows, ceiling)
    for target in range(n):
        trial_price, new = pool.trial_prices[target], pool.length[0]
        is_right = node.depths[target] > -0.02 and trial_price < 0.3
        if node.sides[target] or trial_price > 1 or is_right or (turn and walkers.charges[target] > 1.1):
            walkers.charges[target] = 0.0
            continue
        if stop[0] or new == len(pool.free):
            break
        members = pool.members[new]
        if supports.grows:
            found, spent = _grow(rows, node, pool, walkers, supports, target, ceiling, shift, members)
            work += spent
        else:
            found, pivots = _walk(
                table, rows, cone, node, walkers, supports, pool.trial_prices, used, target, radius, members
            )
            work += pivots * (d + 1) * (used * BLOCK / 20 + 25.0)
            found = found and _confirm(rows, supports, members, ceiling)
        pool.free[new], pool.amounts[new], walkers.charges[target] = d + 1, 0.0, 0.0 if found else np.inf
        if found and register(pool, node.sides, new):
            walkers.charges[target] = charge_of(pool, np.uint32(new))
            if walkers.charges[target] < MAX_KEPT_CHARGE:
                pool.length[0] += 1
                ascend(pool, np.uint32(new))
                for place in range(pool.free[new]):
                    row = members[place] >> 1
                    reprice(walkers, row, FREE_COST + max(pool.trial_prices[row], 0.0), shift)
    return work


@inlined_subkernel
def _walk(
    table: Table,
    rows: MarginRows,
    cone: NormCone,
    node: Node,
    walkers: Walkers,
    supports: Supports,
    trial_prices: Floats,
    used: int,
    target: int,
    radius: float,
    found: Literals,
) -> tuple[bool, int]:
    """Put a cheap conflict of the target in `found`. Returns whether there is one, and the pivots."""
    d, n, slot = len(node.point), len(rows.costs), resume_basis(table, node, walkers, trial_prices, target)
    basis, edges, lines, radii = walkers.bases[slot], walkers.edges[slot], walkers.lines, supports.radii[slot]
    costs, prices, multipliers, coordinates, vertex = lines[0], lines[1], lines[2], lines[3], lines[4]
    tangent, tangent_length = supports.tangent, node.lengths[n + 1]
    for k in range(d):
        if basis[k] == TANGENT and radii[k] >= radius * 0.9995:
            costs[k], prices[k] = FIXED_COST * tangent_length, 0.0
    for j in range(d):
        tangent[j] = -table.literals[2 * target, j]
    to_basis(edges, tangent, multipliers)
    cheapest, pivots, found[d], supports.multipliers[d] = BIG_M, 0, 2 * target, 1 / cone.sizes[target]
    while pivots < (3 * d if cheapest < BIG_M else 30 + 10 * d):
        pivots += 1
        find_vertex(edges, costs, multipliers, coordinates, vertex)
        charge = basis_charge(multipliers, prices)
        if charge <= cheapest and charge < BIG_M:
            cheapest = charge
            for k in range(d):
                is_member = multipliers[k] > MIN_MULTIPLIER and 0 <= basis[k] < 2 * n
                found[k] = basis[k] if is_member else -1
                supports.multipliers[k] = multipliers[k] / cone.sizes[basis[k] >> 1 if is_member else 0]
        outside = tangent_at(rows, cone, vertex, radius, tangent) / tangent_length
        literal = _entering(walkers, used, vertex, outside)
        if literal == -1:
            break
        to_basis(edges, tangent if literal == TANGENT else table.literals[literal], coordinates)
        k, row = leaving_member(multipliers, coordinates), literal >> 1
        if k < 0:
            break
        pivot(edges, multipliers, coordinates, k)
        basis[k], radii[k], costs[k], prices[k] = literal, radius, FIXED_COST * tangent_length, 0.0
        if literal != TANGENT:
            costs[k], prices[k] = (
                walkers.costs[row] * node.lengths[row],
                member_price(node, trial_prices, row),
            )
    walkers.ages[slot] += pivots
    return cheapest < BIG_M, pivots


@inlined_subkernel
def _entering(walkers: Walkers, used: int, vertex: Singles, outside: float) -> int:
    """The most violated literal, or the tangent if its slack `outside` is worse, or -1."""
    place, literal, slack = most_violated(walkers.blocks, used, vertex), -1, -MIN_VIOLATION
    if place >= 0:
        literal, block = walkers.candidates[place], walkers.blocks[place // BLOCK]
        slack = block[-1, place % BLOCK]
        for j in range(len(block) - 1):
            slack += block[j, place % BLOCK] * vertex[j]
    # The tangent counts double, since it adds nothing to the charge.
    return TANGENT if FIXED_COST + 2 * outside < slack else literal


@subkernel
def _confirm(rows: MarginRows, supports: Supports, members: Literals, ceiling: float) -> bool:
    """Whether the walk's multipliers prove the conflict or, if they are too coarse, exact ones do."""
    trial, count = supports.trial, 0
    if cost_proved(rows, members, supports.multipliers, trial.scratch[0, : len(trial.plane)]) > ceiling:
        return True
    for literal in members:
        supports.literals[count] = literal
        count += literal >= 0
    clear(trial)
    return solve(rows, supports.literals[:count], supports.urgency, trial, 1.01 * ceiling)[0] > ceiling


@subkernel
def _grow(
    rows: MarginRows,
    node: Node,
    pool: Pool,
    walkers: Walkers,
    supports: Supports,
    target: int,
    ceiling: float,
    shift: int,
    found: Literals,
) -> tuple[bool, float]:
    """Put a cheap conflict of the target in `found`. Returns whether there is one, and the work."""
    trial, count = supports.trial, 0
    for row in range(len(rows.costs)):
        side, price = node.sides[row], max(pool.trial_prices[row], 0.0)
        supports.literals[count] = 2 * row + (side < 0)
        count += side != 0 or price <= MAX_CANDIDATE_PRICE or row == target
        cost = LEAST_PRICE * (0.3 if side else walkers.jitter[row + (shift + 7 * target) % 256]) + price
        supports.cheapness[row] = supports.urgency[row] / (cost if row != target else 1e-6)
    copy_support(supports.fixed, trial)
    proved, _, work = solve(rows, supports.literals[:count], supports.cheapness, trial, ceiling * (1 + 1e-9))
    found[:], count = -1, 0
    for k in range(trial.size[0]):
        literal = trial.members[k]
        if literal >= 0 and trial.multipliers[k] > 0 and node.sides[literal >> 1] == 0:
            found[min(count, len(found) - 1)], count = literal, count + 1
    return proved > ceiling and count <= len(found), work + 4 * len(rows.costs)
