"""The rows and weights of a search, laid out for its kernels.

A *literal* names a row with a sign: `2 * row` says that the row is right, and `2 * row + 1` that it is wrong.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Floats
from mipdisc.geometry.rows import Rows
from mipdisc.search.simd import LANES
from mipdisc.side_constraints import WrongLimits

Singles = NDArray[np.float32]
Literals = NDArray[np.int32]
Sides = NDArray[np.int8]  # for each row: 1 if it is fixed right, -1 if it is fixed wrong, 0 if it is free


class Table(NamedTuple):
    columns: Floats  # the unit rows, feature by feature
    literals: Singles  # the vector of each literal, padded with zeros to whole lanes
    weights: Floats  # for bounds: the `costs`, plus the terms of the current node's multipliers
    typical: float  # the weight of a typical row
    step: float  # two rules' errors differ by a multiple of this
    tolerance: float  # how far from 0 a conflict's combination may be, as a share of its multipliers
    lost: float
    costs: Floats  # a rule's errors are `lost` plus these over its wrong rows
    capped: Floats  # for each cap or limit, the factor with which each row counts when it is wrong
    caps: Floats
    sizes: Floats  # for each cap or limit, the sum of its factors and its cap, without their signs
    limits: int  # how many of them have multipliers: all but the one that holds the hard rows


def lay_out(vectors: Floats, weights: Floats, step: float, tolerance: float, lost: float = 0.0) -> Table:
    """The table of these unit vectors, without caps."""
    count, d = vectors.shape
    literals = np.zeros((2 * count, -(-d // LANES) * LANES), dtype=np.float32)
    literals[::2, :d], literals[1::2, :d] = vectors, -vectors
    return Table(
        columns=np.array(vectors.T, order="C"),
        literals=literals,
        weights=np.array(weights),
        typical=float(np.sort(weights)[count // 2]),
        step=float(step),
        tolerance=float(tolerance),
        lost=float(lost),
        costs=np.array(weights),
        capped=np.empty((0, count)),
        caps=np.empty(0),
        sizes=np.empty(0),
        limits=0,
    )


def lay_out_cone(
    vectors: Floats, rows: Rows, hard_rows: Floats, step: float, tolerance: float
) -> tuple[Table, Sides]:
    """The table of these rows with their caps, followed by hard rows that confine the planes to a cone.

    It also returns the sides of the root, which fix every row that a cap or a limit decides on its own.
    """
    count, hard = len(vectors), len(hard_rows)
    factors = np.array([~rows.positive, rows.positive]) * rows.weights
    factors, caps = factors[rows.caps < np.inf], (rows.caps - rows.lost)[rows.caps < np.inf]
    if rows.limits:
        factors, caps = np.vstack([factors, rows.limits.factors]), np.append(caps, rows.limits.most)
    factors = np.pad(factors, ((0, 0), (0, hard)))
    if hard:  # a cap of 0 on the hard rows keeps a point outside the cone from counting as a rule
        factors, caps = np.vstack([factors, np.arange(count + hard) >= count]), np.append(caps, 0.0)
    costs = np.append(rows.weights, np.full(hard, rows.weights.max(initial=step)))
    table = lay_out(np.vstack([vectors, hard_rows]), costs, step, tolerance, rows.lost.sum())._replace(
        capped=np.ascontiguousarray(factors),
        caps=caps,
        sizes=np.abs(factors).sum(axis=1) + np.abs(caps),
        limits=len(caps) - (hard > 0),
    )
    if not costs.all():  # a row that costs nothing still counts in a limit
        table = table._replace(typical=float(np.median(costs[costs > 0])) if costs.any() else float(step))
    right, wrong = WrongLimits(factors, caps).forced()
    return table, np.where(right, 1, -1 * wrong).astype(np.int8)
