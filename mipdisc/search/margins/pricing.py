"""Pricing: conflicts of low charge, for a limit on what the norm may cost.

There are two ways to find one. `_walk` is the dual simplex of `conflicts/walkers.py`, in which a tangent to
the limit may enter the basis whenever the vertex lies outside the limit. `_grow` adds cheap rows to the
node's own SVM until its norm costs too much. Either way `cost_proved` confirms the conflict in float64 at
once, and the conflict then holds in the whole subtree, since the limit can only fall there.

Tangents describe the limit well only in a few dimensions. In more, the walk goes without them, and so finds
rows that no plane of any norm keeps. `_grow` then picks out those of them that already break the limit. In
many dimensions some plane may keep all the cheap rows, so where the walk fails `_grow` is given every row.
"""

import math
from typing import NamedTuple

from mipdisc.arrays import Floats, Mask
from mipdisc.geometry.least_norm import MarginRows, Support, clear, copy_support, cost_proved, solve
from mipdisc.search.conflicts.node import is_target, keep_conflict
from mipdisc.search.conflicts.packing import MAX_KEPT_CHARGE
from mipdisc.search.conflicts.table import Literals, Singles, Table
from mipdisc.search.conflicts.walkers import (
    BIG_M,
    FIXED_COST,
    INFINITE,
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
from mipdisc.search.margins.cone import HARD_ROWS, NormCone, radius_of, tangent_at
from mipdisc.search.subkernels import inlined_subkernel, subkernel

TANGENT = -2  # in a basis, in place of a literal
ONLY_FIXED = -math.inf  # the price at which `list_rows` lists no free row
LEAST_PRICE = 0.08  # what `_grow` adds to each row's price, so that it prefers short conflicts
# The cone has two dimensions more than there are independent features.
FEW_DIMENSIONS = 9  # up to here, every round of pricing uses tangents
MANY_DIMENSIONS = 16  # from here, none does. In between, every second round does.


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
    has_tangents = d <= FEW_DIMENSIONS or (d < MANY_DIMENSIONS and turn % 2 == 0)
    radius = 1.001 * radius_of(rows, ceiling)
    for target in range(n):
        if not is_target(node, pool, walkers, target, turn):
            continue
        if stop[0] or pool.length[0] == len(pool.free):
            break
        members = pool.members[pool.length[0]]
        found, pivots = _walk(
            table, rows, cone, node, walkers, supports, pool.trial_prices, used, target, radius, has_tangents,
            members,
        )  # fmt: skip
        work += pivots * (d + 1) * (used * BLOCK / 20 + 25.0)
        if found and has_tangents:
            found = _confirm(rows, supports, members, ceiling)
        elif found:
            count = _list_conflict(node, pool, members, supports.literals)
            found, spent = _grow(rows, cone, node, pool, walkers, supports, count, target, ceiling, shift)
            work += spent
        if d >= MANY_DIMENSIONS and not (found and _charge(pool, members) < MAX_KEPT_CHARGE):
            count = list_rows(node, pool, MAX_KEPT_CHARGE, supports.literals)
            found, spent = _grow(rows, cone, node, pool, walkers, supports, count, target, ceiling, shift)
            work += spent
        keep_conflict(node, pool, walkers, target, found, shift)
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
    has_tangents: bool,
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
        outside = tangent_at(rows, cone, vertex, radius, tangent) / tangent_length if has_tangents else 0.0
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
def _charge(pool: Pool, members: Literals) -> float:
    """`charge_of`, for a conflict that is not yet in the pool and so may have unused places."""
    charge = 0.0
    for literal in members:
        if literal >= 0:
            charge += max(pool.trial_prices[literal >> 1], 0.0)
    return charge


@subkernel
def list_rows(node: Node, pool: Pool, price: float, literals: Literals) -> int:
    """List the literals of the fixed rows, and of the free rows that are cheaper than `price`.

    Returns their count.
    """
    count = 0
    for row in range(len(node.sides) - HARD_ROWS):
        literals[count] = 2 * row + (node.sides[row] < 0)
        count += node.sides[row] != 0 or pool.trial_prices[row] < price
    return count


@subkernel
def _list_conflict(node: Node, pool: Pool, members: Literals, literals: Literals) -> int:
    """List the literals of the fixed rows, and the free ones among `members`. Returns their count."""
    count = list_rows(node, pool, ONLY_FIXED, literals)
    for literal in members:
        literals[count] = literal
        count += literal >= 0 and node.sides[literal >> 1] == 0
    return count


@subkernel
def _grow(
    rows: MarginRows,
    cone: NormCone,
    node: Node,
    pool: Pool,
    walkers: Walkers,
    supports: Supports,
    count: int,
    target: int,
    ceiling: float,
    shift: int,
) -> tuple[bool, float]:
    """Put a cheap conflict among the first `count` of `supports.literals` in the pool's next place.

    Returns whether there is one, and the work. Of the violated rows, the one enters whose violation is the
    largest for its price, in the metric of the node's cone. The target counts as free of charge.
    """
    trial, literals, found = supports.trial, supports.literals[:count], pool.members[pool.length[0]]
    for literal in literals:
        row = literal >> 1
        least = LEAST_PRICE * (0.3 if node.sides[row] else walkers.jitter[row + (shift + 7 * target) % 256])
        price = least + max(pool.trial_prices[row], 0.0) if row != target else 1e-6
        supports.cheapness[row] = 1 / (price * node.lengths[row] * cone.sizes[row])
    copy_support(supports.fixed, trial)
    proved, _, work = solve(rows, literals, supports.cheapness, trial, ceiling * (1 + 1e-9))
    found[:], size = -1, 0
    for k in range(trial.size[0]):
        literal = trial.members[k]
        if literal >= 0 and trial.multipliers[k] > 0 and node.sides[literal >> 1] == 0:
            found[min(size, len(found) - 1)], size = literal, size + 1
    return proved > ceiling and size <= len(found), work + 4 * len(rows.costs)
