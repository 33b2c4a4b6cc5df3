"""The rows and weights of a search, laid out for its kernels.

A *literal* names a row with a sign: `2 * row` says that the row is right, and `2 * row + 1` that it is wrong.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Floats
from mipdisc.geometry.rows import Rows
from mipdisc.search.simd import LANES

Singles = NDArray[np.float32]
Literals = NDArray[np.int32]
Sides = NDArray[np.int8]  # for each row: 1 if it is fixed right, -1 if it is fixed wrong, 0 if it is free


class Table(NamedTuple):
    columns: Floats  # the unit rows, feature by feature
    literals: Singles  # the vector of each literal, padded with zeros to whole lanes
    weights: Floats
    typical: float  # the weight of a typical row
    step: float  # two rules' errors differ by a multiple of this
    tolerance: float  # how far from 0 a conflict's combination may be, as a share of its multipliers
    lost: float  # the errors that every rule makes outside the table
    capped: Floats  # for each cap, the weight with which each row counts towards it when the row is wrong
    caps: Floats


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
        capped=np.empty((0, count)),
        caps=np.empty(0),
    )


def lay_out_cone(
    vectors: Floats, rows: Rows, hard_rows: Floats, step: float, tolerance: float
) -> tuple[Table, Sides]:
    """The table of these rows with their caps, followed by hard rows that confine the planes to a cone.

    It also returns the sides of the root, which fix every row that no allowed rule gets wrong.
    """
    is_hard = np.arange(len(vectors) + len(hard_rows)) >= len(vectors)
    weights = np.append(rows.weights, np.full(len(hard_rows), rows.weights.max(initial=step)))
    positive = np.append(rows.positive, np.zeros(len(hard_rows), dtype=bool))
    # The hard rows are a third class with a cap of 0, so that no point outside the cone counts as a rule.
    classes = np.array([~positive & ~is_hard, positive, is_hard]) * weights
    caps = np.append(rows.caps - rows.lost, 0.0 if len(hard_rows) else np.inf)
    table = lay_out(np.vstack([vectors, hard_rows]), weights, step, tolerance, rows.lost.sum())
    table = table._replace(capped=np.ascontiguousarray(classes[caps < np.inf]), caps=caps[caps < np.inf])
    return table, np.asarray((table.capped > table.caps[:, None]).any(axis=0), np.int8)
