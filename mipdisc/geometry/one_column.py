"""The splits that use one column of the table, stated as cuts in orderings of the rows.

A numeric column orders the rows by its values. A text column has a 0/1 feature for each category but one, and
a split on it may take any set of its categories. So each such set is an ordering of its own, with two ranks.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Floats, Ints
from mipdisc.deadline import Deadline
from mipdisc.geometry.frame import OutOfTime
from mipdisc.geometry.rows import Rows
from mipdisc.rule.tree import Node, Split

MOST_CATEGORIES = 6  # a text column with more has too many sets of categories to list


@dataclass(frozen=True, eq=False)
class Orderings:
    """Ranks lose nothing to rounding: two values that differ at all get different ranks.

    Attributes:
        features: For each ordering, the features of its column.
        factors: For each ordering, the weights of those features.
        values: For each ordering, the distinct weighted sums, ascending.
        ranks: For each ordering and row, the place of the row's sum in `values`.
    """

    width: int  # the number of features in the table
    features: list[Ints]
    factors: list[Floats]
    values: list[Floats]
    ranks: NDArray[np.int32]

    @classmethod
    def of(cls, rows: Rows, column_of: Ints, deadline: Deadline) -> Self:
        """Raises `OutOfTime` once the deadline has passed."""
        features, factors, values, ranks = [], [], [], []
        for own in _columns(column_of):
            if deadline.expired:
                raise OutOfTime
            for weights in _factors(rows, own):
                distinct, rank = np.unique(rows.points[:, own] @ weights, return_inverse=True)
                if len(distinct) > 1:
                    features.append(own)
                    factors.append(weights)
                    values.append(distinct)
                    ranks.append(rank.astype(np.int32))
        table = np.array(ranks, dtype=np.int32).reshape(len(ranks), len(rows))
        return cls(len(column_of), features, factors, values, table)

    def split(self, ordering: int, rank: int, above: Node, below: Node) -> Split:
        """The split that sends the rows up to this rank below."""
        low, high = self.values[ordering][rank : rank + 2]
        weights, middle = np.zeros(self.width), low / 2 + high / 2
        weights[self.features[ordering]] = self.factors[ordering]
        return Split(tuple(weights), middle if low <= middle < high else low, above, below)


def lists_every_split(points: Floats, column_of: Ints) -> bool:
    """Whether the orderings of these rows hold every split on one column."""
    return all(len(own) == 1 or _has_few_categories(points[:, own]) for own in _columns(column_of))


def _columns(column_of: Ints) -> list[Ints]:
    return [np.flatnonzero(column_of == column) for column in np.unique(column_of)]


def _is_text(cells: Floats) -> bool:
    return bool(np.isin(cells, (0, 1)).all() and cells.sum(axis=1).max() <= 1)


def _has_few_categories(cells: Floats) -> bool:
    return cells.shape[1] < MOST_CATEGORIES and _is_text(cells)


def _factors(rows: Rows, features: Ints) -> Iterator[Floats]:
    """Many categories are ordered by their share of each class, as in CART, and are also taken one by one."""
    cells = rows.points[:, features]
    if len(features) > 1 and _has_few_categories(cells):
        yield from (np.array(chosen) for chosen in product((0.0, 1.0), repeat=len(features)) if any(chosen))
        return
    yield from np.eye(len(features))
    if len(features) > 1 and _is_text(cells):
        yield np.ones(len(features))
        category = (cells @ np.arange(1, len(features) + 1)).astype(np.int64)
        totals = np.zeros((len(rows.caps), len(features) + 1))
        np.add.at(totals, (rows.classes, category), rows.weights)
        for shares in totals / np.maximum(totals.sum(axis=0), 1e-300):
            places = shares.argsort().argsort().astype(float)
            yield places[1:] - places[0]
