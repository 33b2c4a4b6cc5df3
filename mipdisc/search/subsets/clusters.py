"""A binary tree over the columns. The cells of a few clusters bound every subset that is drawn from them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mipdisc.arrays import Floats, Ints
from mipdisc.deadline import Deadline
from mipdisc.geometry.frame import OutOfTime
from mipdisc.geometry.rows import Rows, distinct_rows

PAIRS = 8_192  # of rows of opposite class, on which columns are compared
MOST_VALUES = 2**16  # a cluster with more gives no bound
PENALTIES = (0.1, 0.25, 0.5, 1.0, 1.5, 2.5, 4.0, 8.0, 20.0, 1e3)  # Lagrange multipliers of a cap


class Clusters(NamedTuple):
    """The columns, followed by their merges. The last cluster holds every column."""

    halves: Ints  # the two clusters of each merge
    sizes: Ints  # the columns in each cluster
    values: Ints  # how many each cluster takes on the rows, or 0 for too many
    codes: NDArray[np.uint16]  # each cluster's value on each row
    weights: Floats  # of each row, under its class
    prices: Floats  # for each multiplier: the price of an error on either class, and a constant


def merges_of(rows: Rows, column_of: Ints, columns: int, deadline: Deadline) -> Ints:
    """Merge first the clusters that together tell the fewest rows of opposite class apart.

    Their joint cells then lose little of the bound. That joins weak columns, and those that are alike.
    """
    rng, differs = np.random.default_rng(0), np.zeros((2 * columns - 1, PAIRS), dtype=bool)
    if 0 < np.count_nonzero(rows.positive) < len(rows.positive):
        masses = (rows.weights * (rows.positive == side) for side in (False, True))
        left, right = (rng.choice(len(mass), PAIRS, p=mass / mass.sum()) for mass in masses)
        for feature, column in enumerate(column_of):
            differs[column] |= rows.points[left, feature] != rows.points[right, feature]
    bits, sizes = np.packbits(differs, axis=1).view(np.uint64), np.ones(len(differs))
    costs = np.full((len(bits), len(bits)), np.inf, dtype=np.float32)
    active, merges = np.zeros(len(bits), dtype=bool), []
    for new in range(len(bits)):
        if deadline.expired:
            raise OutOfTime
        if new >= columns:
            pair = list(divmod(int(costs[:new].argmin()), len(bits)))
            bits[new], sizes[new] = bits[pair[0]] | bits[pair[1]], sizes[pair].sum()
            costs[pair], costs[:, pair], active[pair] = np.inf, np.inf, False
            merges.append(pair)
        costs[new, active] = (
            np.bitwise_count(bits[active] | bits[new]).sum(axis=1) + sizes[active] + sizes[new]
        )
        active[new] = True
    return np.array(merges, dtype=np.int64).reshape(-1, 2)


def clusters_of(rows: Rows, column_of: Ints, merges: Ints, deadline: Deadline) -> Clusters:
    columns, count = len(merges) + 1, 2 * len(merges) + 1
    sizes, values = np.ones(count, dtype=np.int64), np.zeros(count, dtype=np.int64)
    codes = np.zeros((count, len(rows.weights)), dtype=np.uint16)
    for cluster in range(count):
        if deadline.expired:
            raise OutOfTime
        if cluster < columns:
            distinct, code = distinct_rows(rows.points[:, column_of == cluster])
        else:
            left, right = halves = merges[cluster - columns]
            sizes[cluster] = sizes[halves].sum()
            if not values[halves].all():
                continue
            code, distinct = pd.factorize(codes[left].astype(np.int64) * values[right] + codes[right])
        if len(distinct) <= MOST_VALUES:
            codes[cluster], values[cluster] = code, len(distinct)
    weights = np.column_stack([rows.weights * ~rows.positive, rows.weights * rows.positive])
    return Clusters(merges, sizes, values, codes, weights, _prices(rows))


def _prices(rows: Rows) -> Floats:
    """A rule within a cap has no fewer errors than: its errors, plus a penalty times (its class's - cap)."""
    prices = [(1.0, 1.0, rows.lost.sum())]
    for side in np.flatnonzero(np.isfinite(rows.caps)):
        for penalty in PENALTIES:
            refund = penalty * (rows.caps[side] - rows.lost[side]) * (1 + 1e-9)
            prices.append((1 + penalty * (side == 0), 1 + penalty * (side == 1), rows.lost.sum() - refund))
    return np.array(prices)
