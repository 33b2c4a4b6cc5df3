"""The rows and weights of a search, laid out for its kernels.

A literal names a row with a sign: `2 * row` says that the row is right, and `2 * row + 1` that it is
wrong. Weights are whole numbers of a small unit, the tick, so that bounds add up exactly. The cutoff is
the number of errors that a rule must beat: a node that cannot beat it is pruned.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Floats
from mipdisc.search.lanes import LANES

Singles = NDArray[np.float32]
Literals = NDArray[np.int32]
Sides = NDArray[np.int8]  # for each row: 1 if it is fixed right, -1 if it is fixed wrong, 0 if it is free

PRUNING_TOLERANCE = 1e-10  # a bound within this share of the cutoff prunes, however fine the weights are


class Table(NamedTuple):
    columns: Floats  # the unit rows, feature by feature
    literals: Singles  # the vector of each literal, padded with zeros to whole lanes
    weights: Floats
    typical: float  # the weight of a typical row
    step: float  # two rules' errors differ by a multiple of this
    tolerance: float  # how far from 0 a conflict's combination may be, as a share of its multipliers
    capped: Floats  # for each class with a cap, the weights of its rows, and 0 for the other rows
    caps: Floats  # the most weight of each such class that may be wrong

    def rounded_up(self, ticks: float) -> float:
        return math.ceil(ticks / self.step) * self.step

    def proved_by(self, cutoff: float) -> float:
        return proved_by(cutoff, self.step)


def proved_by(cutoff: float, step: float) -> float:
    """The bound that holds once every node has been pruned against this cutoff."""
    if PRUNING_TOLERANCE * cutoff <= step:
        return cutoff
    return math.ceil(cutoff * (1 - 2 * PRUNING_TOLERANCE) / step) * step


def lay_out(rows: Floats, weights: Floats, step: float, tolerance: float) -> Table:
    count, d = rows.shape
    literals = np.zeros((2 * count, -(-d // LANES) * LANES), dtype=np.float32)
    literals[::2, :d], literals[1::2, :d] = rows, -rows
    typical = float(np.sort(weights)[count // 2])
    columns, no_caps = np.array(rows.T, order="C"), (np.empty((0, count)), np.empty(0))
    return Table(columns, literals, np.array(weights), typical, float(step), float(tolerance), *no_caps)
