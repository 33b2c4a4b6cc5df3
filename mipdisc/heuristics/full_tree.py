"""The tree that the search for oblique trees works on: every level is full, and pruning only marks it.

Nodes are numbered from 1 at the root. Node t sends the rows below its plane to 2t, and those above to 2t + 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.deadline import Deadline
from mipdisc.geometry.frame import Whitening, whiten
from mipdisc.geometry.rows import Rows

CACHED_CELLS = 20_000_000  # of whitened rows, over all sets of columns

Columns = tuple[int, ...]


class TreeCoordinates(NamedTuple):
    """The rows as unit vectors, whitened on some of the columns."""

    features: Mask
    whitening: Whitening
    units: Floats
    lift: Floats  # the direction that lowers the offset


class Cut(NamedTuple):
    """A split on some of the columns, as a direction in their space, and the rows that are above it."""

    columns: Columns
    point: Floats
    above: Mask


class Spaces:
    """Whitens the rows for each set of columns that is asked for, and converts planes to cuts and back."""

    def __init__(self, rows: Rows, column_of: Ints, deadline: Deadline | None) -> None:
        self.rows, self.column_of, self.deadline = rows, column_of, deadline
        self.of = lru_cache(max(2, min(500, CACHED_CELLS // rows.points.size)))(self._whitened)

    def _whitened(self, columns: Columns) -> TreeCoordinates:
        features = np.isin(self.column_of, columns)
        points = self.rows.points[:, features]
        whitening = whiten(points, deadline=self.deadline)
        units = whitening.rows(points, np.ones(len(points), dtype=bool), self.deadline)
        return TreeCoordinates(
            features, whitening, units, whitening.direction(np.zeros(points.shape[1]), -1.0)
        )

    def cut(self, columns: Columns, point: Floats) -> Cut:
        return Cut(columns, point, self.of(columns).units @ point > 0)

    def cut_of(self, columns: Columns, weights: Floats, offset: float) -> Cut:
        space = self.of(columns)
        return self.cut(columns, space.whitening.direction(weights[space.features], offset))

    def plane(self, cut: Cut) -> tuple[Floats, float]:
        space, weights = self.of(cut.columns), np.zeros(len(self.column_of))
        weights[space.features], offset = space.whitening.plane(cut.point / (np.linalg.norm(cut.point) or 1))
        return weights, offset


@dataclass(frozen=True, eq=False)
class FullTree:
    """Cuts, with their best pruning.

    Attributes:
        cuts: That of node t is at t - 1.
        kept: By node, whether pruning keeps its split.
        gives: By node, the class that the pruned tree gives the rows that end there.
        cost: The pruned tree's errors, plus the price of its splits.
        excess: Its errors above the caps.
    """

    cuts: tuple[Cut, ...]
    kept: list[bool]
    gives: Ints
    cost: float
    excess: float = 0.0

    @classmethod
    def of(cls, cuts: tuple[Cut, ...], rows: Rows, counts: Floats, min_leaf: int, price: float) -> "FullTree":
        """`counts` says how many of the table's rows each row stands for."""
        size, count, leaves = len(cuts) + 1, len(rows.caps), descend(cuts, 1)
        totals = np.bincount(leaves * count + rows.classes, rows.weights, 2 * size * count).reshape(-1, count)
        sizes = np.bincount(leaves, counts, 2 * size).tolist()
        for node in range(size - 1, 0, -1):
            totals[node] = totals[2 * node] + totals[2 * node + 1]
            sizes[node] = sizes[2 * node] + sizes[2 * node + 1]
        costs, gives = (totals.sum(axis=1) - totals.max(axis=1)).tolist(), totals.argmax(axis=1)
        kept = [False] * size
        for node in range(size - 1, 0, -1):
            cost = costs[2 * node] + costs[2 * node + 1] + price
            if min(sizes[2 * node], sizes[2 * node + 1]) >= min_leaf and cost <= costs[node] * (1 + 1e-12):
                kept[node], costs[node] = True, cost
        for node in range(1, size):
            kept[node] = kept[node] and (node == 1 or kept[node // 2])
            if not kept[node]:
                gives[2 * node] = gives[2 * node + 1] = gives[node]
        return cls(cuts, kept, gives, costs[1])

    @property
    def nodes(self) -> list[int]:
        """The nodes whose splits are kept, from the bottom up."""
        return [node for node in range(len(self.cuts), 0, -1) if self.kept[node]]

    def with_cut(self, node: int, cut: Cut) -> tuple[Cut, ...]:
        return (*self.cuts[: node - 1], cut, *self.cuts[node:])

    def predictions(self, node: int) -> Ints:
        """The class that the branch under this node would give each row."""
        return self.gives[descend(self.cuts, node)]


def reaches(cuts: Sequence[Cut], node: int) -> Mask:
    """Which rows reach this node."""
    if node == 1:
        return np.ones(len(cuts[0].above), dtype=bool)
    return reaches(cuts, node // 2) & (cuts[node // 2 - 1].above == bool(node % 2))


def descend(cuts: Sequence[Cut], node: int) -> Ints:
    """The node under the last level that each row would reach from this one."""
    if node > len(cuts):
        return np.array(node)
    return np.where(cuts[node - 1].above, descend(cuts, 2 * node + 1), descend(cuts, 2 * node))
