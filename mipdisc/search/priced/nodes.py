"""The nodes of a `PricedSpace`, down to one subset of the columns."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np

from mipdisc.arrays import Ints
from mipdisc.search.priced.whole_boxes import WholeBox
from mipdisc.search.space import Report
from mipdisc.search.subsets.nodes import UNLIMITED, Clustered, PlaneNode, Subset, Subsets

if TYPE_CHECKING:
    from mipdisc.search.priced.space import PricedSpace

NODE_WORK = 3e4  # of a node that Python expands
SHORT_TRY = 2e8  # the work in which a search on all the columns usually gets its root bound
MANY_SUBSETS = 30  # that are worth one search on all their columns together
LEAST_SCREEN = 2e6  # a search with real weights spends this much on setting up


def _space(report: Report) -> "PricedSpace":
    return cast("PricedSpace", report.task.space)


def _is_too_dear(report: Report, price: float, errors: float = 0.0) -> bool:
    """Whether rules lose to the cutoff if their weights cost `price` and they make at least these errors."""
    space = _space(report)
    report.work += NODE_WORK
    return price + space.tick_price * max(errors, space.real.rows.lost.sum()) > report.limit()


@dataclass(frozen=True, eq=False)
class Sizes:
    """Every rule that uses at least `size` columns.

    If no real plane on all the columns is good enough to pay for that many, no subset needs to be searched.
    """

    size: int

    def search(self, report: Report) -> list[PlaneNode]:
        space, size, most = _space(report), self.size, _space(report).real.columns.chosen
        price, every = space.cheapest(size), np.arange(len(space.per_column))
        if size > most or _is_too_dear(report, price):
            return []
        if space.real.clusters:
            root = np.full(size, len(space.real.clusters.sizes) - 1)
            return [Sizes(size + 1), Choices(size, Clustered(root))]
        plane = report.task.guide.plane
        used = np.isin(every, [] if plane is None else space.real.columns.of_feature[plane[:-1] != 0])
        then: list[PlaneNode] = [
            Sizes(size + 1),
            Choices(size, Subsets(every[:0], np.argsort(~used, kind="stable"))),
        ]
        # The screen may save this size, and with a short try all the larger sizes too.
        counts = [math.comb(len(every), larger) for larger in range(size, min(size + 8, most + 1))]
        allowance = max(
            _work_of(report, counts[0], size), min(_work_of(report, sum(counts), size), SHORT_TRY)
        )
        return _screened(every, price, then, allowance)


@dataclass(frozen=True, eq=False)
class Choices:
    """Every rule that uses exactly the columns of one of the subsets in `part`, which have this `size`.

    Attributes:
        is_screened: Whether real planes on all the columns of those subsets together have been tried.
    """

    size: int
    part: Subsets | Clustered
    is_screened: bool = True

    def search(self, report: Report) -> list[PlaneNode]:
        space, part, size = _space(report), self.part, self.size
        price = space.cheapest(size)
        if isinstance(part, Subsets):
            price = space.cheapest(size, part.chosen) + space.cheapest(size - len(part.chosen), part.others)
        if _is_too_dear(report, price):
            return []
        if not self.is_screened and isinstance(part, Subsets) and part.count(size) >= MANY_SUBSETS:
            allowance = min(_work_of(report, part.count(size), size), SHORT_TRY) / 4
            return _screened(np.union1d(part.chosen, part.others), price, [Choices(size, part)], allowance)
        inner = space.real_report(report, price, report.task.work - report.work + NODE_WORK, size)
        children = cast("list[Subset | Subsets | Clustered]", part.search(inner))
        report.work, report.nodes = report.work + inner.work, report.nodes + inner.nodes
        # The last child of `Subsets` takes a column, so it has all its parent's columns. The first drops one.
        return [
            Support(child.columns, child.bound)
            if isinstance(child, Subset)
            else Choices(size, child, is_screened=child is children[-1])
            for child in children
        ]


@dataclass(frozen=True, eq=False)
class Support:
    """Every rule that uses exactly these columns. Its errors are at least `bound`, in `real`'s ticks."""

    columns: Ints
    bound: float

    def search(self, report: Report) -> list[PlaneNode]:
        space = _space(report)
        price, features = space.cheapest(len(self.columns), self.columns), space.features_of(self.columns)
        if _is_too_dear(report, price, self.bound):
            return []
        inner = space.real_report(report, price, 0.0)
        rows = inner.rows_on(features)
        report.work, report.nodes = report.work + inner.work, report.nodes + 1
        if _is_too_dear(report, price, rows.lost.sum()):
            return []
        # Real weights get as much work as it would take to try every vector of whole weights.
        vectors = min((2 * space.max_weight + 1) ** len(features), UNLIMITED)
        return _screened(self.columns, price, [WholeBox(self.columns)], float(vectors * len(rows)))


@dataclass(frozen=True, eq=False)
class Screen:
    """A search with real weights and a real offset, which holds more rules than the nodes `then` do.

    Those nodes are pruned if none of its rules beats the cutoff once `price` is added. If one does, or if the
    search needs more work than its `allowance`, they are searched after all.
    """

    parts: list[PlaneNode]
    price: float
    then: list[PlaneNode]
    allowance: float

    def search(self, report: Report) -> list[PlaneNode]:
        if _is_too_dear(report, self.price):
            return []
        work = min(report.task.work - report.work + NODE_WORK, self.allowance)
        inner = _space(report).real_report(report, self.price, work)
        left = inner.search(self.parts)
        report.work, report.nodes = report.work + inner.work, report.nodes + inner.nodes
        allowance = float(self.allowance - inner.work)
        if inner.errors < math.inf or inner.cutoff < inner.task.cutoff or (left and allowance < 1):
            return self.then
        return [Screen(left, self.price, self.then, allowance)] if left else []


def _work_of(report: Report, subsets: int, size: int) -> float:
    """A low guess at the work of ruling out this many subsets, each by a search of its own."""
    return float(min(subsets, UNLIMITED) * (5e5 + 500 * size * len(_space(report).real.rows)))


def _screened(columns: Ints, price: float, nodes: list[PlaneNode], allowance: float) -> list[PlaneNode]:
    return [Screen([Subset(columns)], price, nodes, allowance)] if allowance >= LEAST_SCREEN else nodes
