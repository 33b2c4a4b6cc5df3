"""The heuristic for a tree whose splits each use one column. It is also the first start of an oblique tree.

The last level of splits is found by a sweep. For a split above it, the search probes a cut, builds the best
branches that it can under that cut, and halves the stretches of cuts on both sides of it, the most promising
stretch first. It passes over a stretch in which no cut is likely to gain, by the two arguments of Brita, van
der Linden and Demirovic (2025): a branch makes no fewer errors when it gets more rows, and moving a row from
one branch to the other saves at most that row's weight.

Each level has a quota of work, and the arguments fail under a least leaf size, so the search claims no bound.
"""

import heapq
from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Floats, Ints
from mipdisc.compiled import kernel
from mipdisc.deadline import Deadline
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.geometry.one_column import Orderings
from mipdisc.geometry.rows import Rows
from mipdisc.problem import Problem
from mipdisc.rule.tree import Leaf, Node, ObliqueTree

Places = NDArray[np.int32]

PROBE_CELLS = 2_000  # work is counted in cells of the table that are swept; the Python in a probe costs these
BRANCH_SHARE = 1 / 24  # of a node's quota, that one branch under one cut may spend


class _Branch(NamedTuple):
    """A leaf, or a cut in an ordering. The cost is the errors plus the price of the splits."""

    cost: float
    ordering: int = -1
    rank: int = 0
    below: "_Branch | None" = None
    above: "_Branch | None" = None


class _Cuts(NamedTuple):
    """The cuts that one ordering allows in a node's rows: the last rank and the weight below each."""

    ranks: Places
    weights: list[float]


class _Probe(NamedTuple):
    """A place in a `_Cuts`, and the costs of the two branches under that cut."""

    place: int
    below: float
    above: float


_LEAF = _Branch(0.0)


def one_column_tree(
    problem: Problem, family: ObliqueTrees, rows: Rows, counts: Floats, quota: float, deadline: Deadline
) -> tuple[ObliqueTree, bool]:
    """The best tree found without regard to caps, and whether the search ended within all of its quotas."""
    orderings = Orderings.of(rows, problem.column_of, deadline)
    search, root = _CutSearch(family, rows, counts, orderings.ranks, deadline), _LEAF
    if len(orderings.ranks):
        root = search.best(np.argsort(orderings.ranks, axis=1).astype(np.int32), family.depth, quota)

    def node(branch: _Branch) -> Node:
        if not (branch.above and branch.below):
            return Leaf(problem.labels[0])  # pruning gives each leaf its class
        return orderings.split(branch.ordering, branch.rank, node(branch.above), node(branch.below))

    return family.pruned(problem.part(), node(root)), not search.was_cut_short


class _CutSearch:
    """A node's rows are an `order` here: a matrix that lists them once in each ordering."""

    def __init__(
        self, family: ObliqueTrees, rows: Rows, counts: Floats, ranks: Places, deadline: Deadline
    ) -> None:
        self.rows, self.counts, self.ranks, self.deadline = rows, counts, ranks, deadline
        self.min_leaf, self.price = float(family.min_leaf), float(family.split_price)
        self.table = ranks, rows.classes, rows.weights, counts, len(rows.caps), self.min_leaf
        self.tie = 1e-12 * float(rows.weights.sum())
        self.leeway = (self.min_leaf - 1) * float(np.median(rows.weights / counts)) / 2
        self.work, self.was_cut_short = 0.0, False

    def best(self, order: Places, depth: int, quota: float) -> _Branch:
        if depth == 1:
            return self._stumps(order, 0, len(self.rows))[0]
        totals = np.bincount(self.rows.classes[order[0]], self.rows.weights[order[0]])
        best, end = _Branch(float(totals.sum() - totals.max())), self.work + quota
        if best.cost <= self.price + self.tie:
            return best
        self.work += 4 * order.size
        purities, purest = _purest_cuts(order, *self.table)
        cuts: dict[int, _Cuts] = {}
        # Each ordering's purest cut is probed before any stretch, since a purity is negated here.
        waiting: list[tuple[float, int, _Probe | None, _Probe | None]] = [
            (-purity, ordering, None, None) for ordering, purity in enumerate(purities.tolist()) if purity
        ]
        heapq.heapify(waiting)
        while waiting and best.cost > self.price + self.tie:
            if cuts and (self.work >= end or self.deadline.expired):
                self.was_cut_short = True
                break
            _, ordering, left, right = heapq.heappop(waiting)
            if left is None or right is None:
                cuts[ordering] = own = self._cuts(order[ordering], ordering)
                left, right = _Probe(-1, 0.0, 0.0), _Probe(len(own.ranks), 0.0, 0.0)
                place = int(np.searchsorted(own.ranks, purest[ordering]))
            elif (place := self._middle(cuts[ordering], left, right, best.cost)) < 0:
                continue
            rank = int(cuts[ordering].ranks[place])
            below, above = self._branches(order, ordering, rank, depth - 1, quota * BRANCH_SHARE)
            if (cost := below.cost + above.cost + self.price) < best.cost - self.tie:
                best = _Branch(cost, ordering, rank, below, above)
            probe = _Probe(place, below.cost, above.cost)
            for first, last in ((left, probe), (probe, right)):
                if last.place - first.place > 1:
                    heapq.heappush(waiting, (3 * cost + first.below + last.above, ordering, first, last))
        return best

    def _cuts(self, listed: Places, ordering: int) -> _Cuts:
        ranks, counts = self.ranks[ordering][listed], self.counts[listed].cumsum()
        is_roomy = np.minimum(counts, counts[-1] - counts)[:-1] >= self.min_leaf
        ends = np.flatnonzero((ranks[:-1] != ranks[1:]) & is_roomy)
        return _Cuts(ranks[ends], self.rows.weights[listed].cumsum()[ends].tolist())

    def _middle(self, cuts: _Cuts, left: _Probe, right: _Probe, best: float) -> int:
        """The middle of the cuts between two probes that may beat `best`, or -1 if none may."""
        # Under a least leaf size more rows can allow a better branch, so the arguments get some leeway.
        target = best - self.price - self.tie + self.leeway
        if left.below + right.above >= target:
            return -1
        first, last, weights = left.place + 1, right.place, cuts.weights
        if left.place >= 0:
            first = bisect_right(weights, weights[left.place] + left.below + left.above - target, first, last)
        if right.place < len(weights):
            last = bisect_left(
                weights, weights[right.place] - right.below - right.above + target, first, last
            )
        return (first + last) // 2 if first < last else -1

    def _branches(self, order: Places, ordering: int, rank: int, depth: int, quota: float) -> list[_Branch]:
        if depth == 1:
            return self._stumps(order, ordering, rank)
        is_above = self.ranks[ordering][order] > rank
        return [
            self.best(order[side].reshape(len(order), -1), depth, quota) for side in (~is_above, is_above)
        ]

    def _stumps(self, order: Places, ordering: int, rank: int) -> list[_Branch]:
        """The best branch of at most one split, below a cut and above it."""
        self.work += order.size + PROBE_CELLS
        return [
            _Branch(errors + self.price, int(best), int(last), _LEAF, _LEAF)
            if errors + self.price < as_leaf - self.tie
            else _Branch(as_leaf)
            for as_leaf, errors, best, last in _best_stumps(order, ordering, rank, *self.table).tolist()
        ]


@kernel
def _best_stumps(
    order: Places, ordering: int, rank: int,
    ranks: Places, classes: Ints, weights: Floats, counts: Floats, class_count: int, min_leaf: float,
) -> Floats:  # fmt: skip
    """For each side of a cut: its errors as a leaf, and the errors, ordering and rank of its best split."""
    size, found = order.shape[1], np.zeros((2, 4))
    totals, right_after, sides = np.zeros((2, class_count)), np.zeros(size), np.empty(len(weights), np.uint8)
    weight, count, most_right = np.zeros(2), np.zeros(2), np.zeros(2)
    heaviest, passed, previous = np.zeros(2), np.zeros(2), np.zeros(2)
    for i in range(size):
        row = np.uint32(order[0, i])
        sides[row] = ranks[ordering, row] > rank
        weight[sides[row]] += weights[row]
        count[sides[row]] += counts[row]
    for j in range(len(order)):
        _clear(totals, heaviest)
        for i in range(size - 1, -1, -1):
            row = np.uint32(order[j, i])
            side, own = sides[row], np.uint32(classes[row])
            totals[side, own] += weights[row]
            right_after[i] = heaviest[side] = max(heaviest[side], totals[side, own])
        _clear(totals, heaviest)
        passed[0], passed[1] = 0.0, 0.0
        for i in range(size):
            row = np.uint32(order[j, i])
            side, own = sides[row], np.uint32(classes[row])
            right = heaviest[side] + right_after[i]
            if right > most_right[side] and ranks[j, row] != previous[side]:  # noqa: SIM102
                if min_leaf <= passed[side] <= count[side] - min_leaf:
                    most_right[side], found[side, 2], found[side, 3] = right, j, previous[side]
            totals[side, own] += weights[row]
            heaviest[side] = max(heaviest[side], totals[side, own])
            passed[side] += counts[row]
            previous[side] = ranks[j, row]
    for side in range(2):
        found[side, 0], found[side, 1] = weight[side] - heaviest[side], weight[side] - most_right[side]
    return found


@kernel
def _clear(totals: Floats, heaviest: Floats) -> None:
    for side in range(2):
        heaviest[side] = 0.0
        for own in range(totals.shape[1]):
            totals[side, own] = 0.0


@kernel
def _purest_cuts(
    order: Places, ranks: Places, classes: Ints, weights: Floats, counts: Floats, class_count: int,
    min_leaf: float,
) -> tuple[Floats, Ints]:  # fmt: skip
    """For each ordering, the Gini purity and the rank of its purest cut. The purity is 0 if it has no cut."""
    purities, purest = np.zeros(len(order)), np.zeros(len(order), np.int64)
    totals, below, weight, count = np.zeros(class_count), np.zeros(class_count), 0.0, 0.0
    for row in order[0]:
        totals[classes[row]] += weights[row]
        weight, count = weight + weights[row], count + counts[row]
    for j in range(len(order)):
        squares_below, squares_above, weight_below, passed = 0.0, 0.0, 0.0, 0.0
        for own in range(class_count):
            below[own] = 0.0
            squares_above += (totals[own] / weight) ** 2
        for i in range(order.shape[1] - 1):
            row = order[j, i]
            own, share = classes[row], weights[row] / weight
            squares_below += share * (2 * below[own] + share)
            squares_above -= share * (2 * (totals[own] / weight - below[own]) - share)
            below[own] += share
            weight_below, passed = weight_below + share, passed + counts[row]
            if ranks[j, row] != ranks[j, order[j, i + 1]] and min_leaf <= passed <= count - min_leaf:
                purity = (
                    1 + squares_below / weight_below + max(squares_above, 0.0) / max(1 - weight_below, 1e-9)
                )
                if purity > purities[j]:
                    purities[j], purest[j] = purity, ranks[j, row]
    return purities, purest
