"""The memory of one worker. Its size depends on the table alone, and the kernels allocate none.

`table.py` defines literals and ticks, and `packing.py` amounts, prices and charges.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.search.conflicts.table import Literals, Sides, Singles, Table
from mipdisc.search.simd import LANES

OVERLOAD_PENALTY = 0.3  # the rise in a row's price when it carries twice its weight
BLOCK = 32  # candidates priced at a time


class Node(NamedTuple):
    """The current node: a cone of directions, and a point inside it."""

    sides: Sides
    point: Floats
    scores: Floats  # each row's product with the point
    lengths: Floats  # each row's length in the cone's own metric, as a multiple of the mean
    depths: Floats  # how right each row is at the point in that metric, from -1 to 1
    factor: Floats  # the metric's Cholesky factor
    turned: Floats  # scratch, shaped like the table's columns
    by_row: Floats  # scratch: three numbers for each row
    by_feature: Floats  # scratch: d + 1 by d + 1, padded to whole lanes


class Pool(NamedTuple):
    """The node's conflicts, and a fractional packing of them."""

    length: Ints  # one number
    members: Literals  # each conflict's literals, those of free rows first, padded with -1
    free: Literals  # how many are of free rows; 0 marks a conflict to be dropped
    amounts: Floats  # the packing in progress, which may overload rows
    feasible: Floats  # a packing in whole ticks that overloads none
    step_sizes: Floats  # the amount that raises the conflict's charge by 1
    keys: NDArray[np.uint64]  # a hash of the free rows
    by_key: Literals  # the conflict last seen with each hash
    order: NDArray[np.uint32]  # the conflicts by size
    active: NDArray[np.uint32]  # scratch: those of them with an amount
    starts: Ints  # scratch for sorting by size
    row_keys: NDArray[np.uint64]
    penalties: Floats  # how far each row's price moves for a tick of load
    prices: Floats  # each row's multiplier: how wrong it is in the covering LP
    trial_prices: Floats  # the price plus the penalty on the row's overload
    spare: Floats  # each row's weight that `feasible` leaves
    multipliers: Floats  # of the caps and limits; see `multipliers.py`


class Walkers(NamedTuple):
    """A simplex basis for each target row, kept from node to node, and the rows that may enter one."""

    targets: Literals
    ages: Literals  # pivots since the basis was fresh
    bases: Literals  # literals, or -1 for a coordinate axis
    edges: Singles  # each basis's inverse
    blocks: Singles  # the candidates, BLOCK at a time: d coordinates, then the cost
    candidates: Literals  # the literal at each place in the blocks
    places: Literals  # each row's place in the blocks, or -1
    jitter: Singles
    costs: Singles  # each row's cost, per unit of its length
    charges: Floats  # what each target's last conflict cost
    lines: Singles  # scratch: five vectors of whole lanes
    turned: Mask  # the rows that were turned round when the bases were found; see `turning.py`


class Stack(NamedTuple):
    """Open nodes. Each starts from its parent's point, prices, multipliers and conflicts."""

    sides: Sides
    points: Floats
    prices: Floats
    multipliers: Floats
    bounds: Floats  # the parent's bound: a guide, since its conflicts were not confirmed
    spans: Ints  # where each node's conflicts start and end below
    members: Literals
    free: Literals
    amounts: Floats


class StepLog(NamedTuple):
    """The steps of the proof so far."""

    length: Ints  # one number
    kinds: Literals
    members: Literals
    amounts: Floats


class Workspace(NamedTuple):
    node: Node
    pool: Pool
    walkers: Walkers
    stack: Stack
    log: StepLog


def workspace_for(table: Table, size: int = 2**25) -> Workspace:
    """The walkers, the stack and the stack's conflicts may each take about `size` bytes."""
    (d, n), padded = table.columns.shape, table.literals.shape[1]
    capacity = min(8 * n + 64, 2**16, size // (4 * d))
    slots = max(1, min(n, size // (4 * d * padded)))
    levels = max(4, min(128, size // (9 * n)))
    saved = max(2 * capacity, min(levels * capacity // 4, size // (4 * d)))
    logged = 2 * (capacity + n)
    scrambled = np.arange(1, n + 257, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    scrambled = (scrambled ^ scrambled >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    scrambled ^= scrambled >> np.uint64(29)
    return Workspace(
        Node(
            sides=np.empty(n, np.int8),
            point=np.empty(d),
            scores=np.empty(n),
            lengths=np.empty(n),
            depths=np.empty(n),
            factor=np.empty((d, d)),
            turned=np.empty((d, n)),
            by_row=np.empty((3, n)),
            by_feature=np.empty((d + 1, (d // LANES + 1) * LANES)),
        ),
        Pool(
            length=np.zeros(1, np.int64),
            members=_literals(capacity, d + 1),
            free=_literals(capacity),
            amounts=np.empty(capacity),
            feasible=np.empty(capacity),
            step_sizes=np.empty(capacity),
            keys=np.empty(capacity, np.uint64),
            by_key=np.zeros(1 << capacity.bit_length(), np.int32),
            order=np.empty(capacity, np.uint32),
            active=np.empty(capacity, np.uint32),
            starts=np.empty(d + 3, np.int64),
            row_keys=scrambled,
            penalties=OVERLOAD_PENALTY / np.maximum(table.weights, 1.0),
            prices=np.empty(n),
            trial_prices=np.empty(n),
            spare=np.empty(n),
            multipliers=np.empty(table.limits),
        ),
        Walkers(
            targets=np.full(slots, -1, np.int32),
            ages=_literals(slots),
            bases=_literals(slots, d),
            edges=_aligned(slots, d, padded),
            blocks=_aligned(n // BLOCK + 1, d + 1, BLOCK),
            candidates=_literals(n),
            places=_literals(n),
            jitter=(1 + scrambled * 2.0**-65).astype(np.float32),
            costs=np.empty(n, np.float32),
            charges=np.empty(n),
            lines=_aligned(5, padded),
            turned=np.zeros(n, dtype=bool),
        ),
        Stack(
            sides=np.empty((levels, n), np.int8),
            points=np.empty((levels, d)),
            prices=np.empty((levels, n)),
            multipliers=np.empty((levels, table.limits)),
            bounds=np.empty(levels),
            spans=np.empty((levels, 2), np.int64),
            members=_literals(saved, d + 1),
            free=_literals(saved),
            amounts=np.empty(saved),
        ),
        StepLog(np.zeros(1, np.int64), _literals(logged), _literals(logged, d + 1), np.empty(logged)),
    )


def _literals(*shape: int) -> Literals:
    return np.empty(shape, np.int32)


def _aligned(*shape: int) -> Singles:
    """Zeros that start on a cache line, so that no load of lanes straddles two."""
    size = int(np.prod(shape))
    memory = np.zeros(size + 16, np.float32)
    first = -memory.ctypes.data % 64 // 4
    return memory[first : first + size].reshape(shape)
