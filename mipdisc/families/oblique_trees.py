"""The family of oblique trees, which may err at any leaf, for any number of classes."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real

import numpy as np

from mipdisc.arrays import Floats, Ints, Label, Mask
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError, require_whole
from mipdisc.families import Family, NotInFamilyError, is_too_late_to_polish, require_known, weights_by_name
from mipdisc.geometry.idle_terms import without_idle_terms
from mipdisc.geometry.margin import widest_plane
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.rule.base import BaseRule
from mipdisc.rule.tree import Leaf, Node, ObliqueTree, Split, arrivals, root_of

MAX_DEPTH = 6


@dataclass(frozen=True)
class ObliqueTrees(Family[ObliqueTree]):
    """The trees of at most `depth` levels that pruning leaves whole.

    Both options only narrow the family, so trees are still compared by their errors, and a bound for all
    trees of this depth holds for these. The problem's `max_features` limits each split.

    Attributes:
        min_leaf: The least number of training rows at a leaf.
        split_price: Every branch saves more than this many errors for each of its splits, against one leaf.
    """

    min_leaf: int = 1
    split_price: float = 0.0

    def __post_init__(self) -> None:
        if require_whole("depth", self.depth, 1) > MAX_DEPTH:
            raise InputError(f"a depth of {self.depth} is past the limit of {MAX_DEPTH} for an oblique tree")
        require_whole("min_leaf", self.min_leaf, 1)
        if not (isinstance(self.split_price, Real) and 0 <= self.split_price < math.inf):
            raise InputError(f"split_price must be a finite number of at least 0, not {self.split_price!r}")

    @property
    def places_wrong_rows(self) -> bool:
        """Whether it matters at which leaf a wrong row ends."""
        return self.min_leaf > 1 or self.split_price > 0

    def require_able(self, problem: Problem) -> None:
        if replace(problem.constraints, max_features=None, max_error_rates=(1.0,)):
            raise InputError(
                "signs, whole weights and limits on a disparity are for one plane and two classes: "
                "of the side constraints, an oblique tree takes only max_features and max_error_rate"
            )
        if problem.constraints.on_errors and self.split_price:
            raise InputError(
                "split_price does not go with max_error_rate, since a split that keeps a cap need not save "
                "any errors: limit the tree with min_leaf or its depth"
            )

    def constant(self, problem: Problem, label: Label) -> ObliqueTree:
        shares = _leaf(problem, np.flatnonzero(problem.weights))[0].shares
        return tree_of(problem, Leaf(label, shares))

    def constants(self, problem: Problem) -> list[ObliqueTree]:
        """Only the best, unless a cap can rule it out."""
        if problem.constraints.on_errors:
            return super().constants(problem)
        return [self.constant(problem, problem.labels[problem.class_totals.argmax()])]

    def matched(self, problem: Problem, rule: BaseRule) -> ObliqueTree:
        if not isinstance(rule, Rule | ObliqueTree):
            raise NotInFamilyError("it is not a tree")
        require_known(problem, rule)
        return tree_of(problem, _renamed(problem, rule, root_of(rule)))

    def adopt(self, problem: Problem, rule: BaseRule) -> ObliqueTree:
        """The tree comes back pruned, which it must survive with no more errors."""
        given = self.matched(problem, rule)
        tree = self.pruned(problem, given.root)
        if tree.depth > self.depth:
            raise NotInFamilyError(f"it has {tree.depth} levels, more than {self.depth}")
        if (problem.wrong(tree) != problem.wrong(given)).any() and _is_worse(problem, tree, given):
            raise NotInFamilyError("it has a leaf that is too small, or a split that is not worth its price")
        if not problem.admits(tree):
            raise NotInFamilyError("it breaks a side constraint")
        return tree

    def pruned(self, problem: Problem, root: Node) -> ObliqueTree:
        """Any tree as one that keeps `min_leaf` and `split_price`, with the heaviest class at each leaf.

        Under a cap a leaf may have to give a lighter class, so the leaves then keep their classes.
        """
        if problem.constraints.on_errors:
            return as_labelled(problem, root, self.min_leaf)
        return tree_of(problem, self._pruned(problem, root, np.flatnonzero(problem.weights))[0])

    def _pruned(self, problem: Problem, node: Node, rows: Ints) -> tuple[Node, float]:
        """The branch for these rows, and its errors plus the price of its splits."""
        leaf, errors = _leaf(problem, rows)
        if isinstance(node, Leaf):
            return leaf, errors
        taken = node.takes(problem.X[rows])
        if taken.all() or not taken.any():
            return self._pruned(problem, node.above if taken.all() else node.below, rows)
        if min(taken.sum(), (~taken).sum()) < self.min_leaf:
            return leaf, errors
        above, cost_above = self._pruned(problem, node.above, rows[taken])
        below, cost_below = self._pruned(problem, node.below, rows[~taken])
        cost = cost_above + cost_below + self.split_price
        return (
            (replace(node, above=above, below=below), cost) if cost < errors * (1 - 1e-12) else (leaf, errors)
        )

    def polish(self, problem: Problem, rule: ObliqueTree, deadline: Deadline | None = None) -> ObliqueTree:
        """Drop the terms that the errors do not need, and widen the margins of the splits.

        A change to a branch can free a term in the split above it, so this repeats while terms go.
        """
        tree = self.pruned(problem, rule.root)
        while not is_too_late_to_polish(problem, deadline):
            terms, tree = _terms(tree), self._polished_once(problem, tree, deadline)
            if _terms(tree) >= terms or (deadline and deadline.expired):
                break
        return tree

    def _polished_once(self, problem: Problem, tree: ObliqueTree, deadline: Deadline | None) -> ObliqueTree:
        """Hold only the rows that need each split. If pruning then costs errors, keep every row's path."""
        rows = np.flatnonzero(problem.weights)
        for keep_paths in (False, True):
            polished = self.pruned(problem, _widened(problem, tree.root, rows, keep_paths, deadline))
            if not _is_worse(problem, polished, tree) and problem.admits(polished):
                return polished
        return tree

    def planes(self, problem: Problem) -> int:
        """Both sides of each split, and as many planes as have the terms that place a row at a leaf."""
        leaves = int(2**self.depth)
        placing = leaves * (self.depth + 6) * (3 if self.places_wrong_rows else 1)
        return 2 * (leaves - 1) + placing // (len(problem.features) + 2)

    def least_errors(self, problem: Problem) -> float:
        """A tree also gets wrong every class for which it has no leaf."""
        leaves = min(2**self.depth, max(1, int(np.count_nonzero(problem.weights)) // self.min_leaf))
        leafless = np.sort(problem.class_totals)[:-leaves]
        return max(super().least_errors(problem), math.fsum(leafless))

    def bound_from_pairs(self, problem: Problem, pairs: Floats) -> float:
        """One split is a plane between two classes, and gets all the others wrong."""
        if self.depth > 1:
            return 0.0
        totals = problem.class_totals
        indices = zip(*np.triu_indices(len(totals), 1), strict=True)
        return min(float(pairs[a, b]) + math.fsum(np.delete(totals, [a, b])) for a, b in indices)


def tree_of(problem: Problem, root: Node) -> ObliqueTree:
    return ObliqueTree(problem.features, root, problem.columns)


def as_labelled(problem: Problem, root: Node, min_leaf: int = 1) -> ObliqueTree:
    """The tree with its own labels and its leaves' shares.

    A split goes if both of its leaves have one label, or if it sends fewer than `min_leaf` rows one way.
    """

    def reached(node: Node, rows: Ints) -> Node:
        if isinstance(node, Leaf):
            return Leaf(node.label, _leaf(problem, rows)[0].shares)
        taken = node.takes(problem.X[rows])
        if min(taken.sum(), (~taken).sum()) < min_leaf:
            return reached(node.above if 2 * taken.sum() > len(rows) else node.below, rows)
        above, below = reached(node.above, rows[taken]), reached(node.below, rows[~taken])
        if isinstance(above, Leaf) and isinstance(below, Leaf) and above.label == below.label:
            return reached(above, rows)
        return replace(node, above=above, below=below)

    return tree_of(problem, reached(root, np.flatnonzero(problem.weights)))


def _terms(tree: ObliqueTree) -> int:
    return sum(int(np.count_nonzero(split.weights)) for split in tree.splits)


def _is_worse(problem: Problem, tree: ObliqueTree, other: ObliqueTree) -> bool:
    return problem.errors(tree) > problem.errors(other) * (1 + 1e-12)


def _leaf(problem: Problem, rows: Ints) -> tuple[Leaf, float]:
    """The best leaf for these rows, and its errors."""
    totals = np.bincount(problem.classes[rows], problem.weights[rows], minlength=len(problem.labels))
    shares = totals / totals.sum()
    heaviest = int(shares.argmax())
    leaf = Leaf(problem.labels[heaviest], tuple(zip(problem.labels, shares, strict=True)))
    return leaf, math.fsum(np.delete(totals, heaviest))


def _renamed(problem: Problem, rule: BaseRule, node: Node) -> Node:
    if isinstance(node, Leaf):
        return node
    above, below = _renamed(problem, rule, node.above), _renamed(problem, rule, node.below)
    return Split(weights_by_name(problem, rule, node.weights), node.offset, above, below)


def _widened(problem: Problem, node: Node, rows: Ints, keep_paths: bool, deadline: Deadline | None) -> Node:
    if isinstance(node, Leaf) or not len(rows):
        return node
    taken = node.takes(problem.X[rows])
    above, below = (_right(problem, branch, rows) for branch in (node.above, node.below))
    held = np.where(taken, above & ~below, below & ~above) | keep_paths
    points = problem.X[rows]
    weights, offset = without_idle_terms(
        points[held], taken[held], np.array(node.weights), node.offset, deadline
    )
    sides = problem.two_classes(rows, taken).restated(X=points * (weights != 0))
    weights, offset = widest_plane(sides, held, weights, offset, deadline) or (weights, offset)
    node = _easy_to_read(replace(node, weights=tuple(weights), offset=offset))
    taken = node.takes(points)
    return replace(
        node,
        above=_widened(problem, node.above, rows[taken], keep_paths, deadline),
        below=_widened(problem, node.below, rows[~taken], keep_paths, deadline),
    )


def _easy_to_read(split: Split) -> Split:
    """The split with its first weight positive, and its decimal points moved so that no weight is tiny."""
    used = [weight for weight in split.weights if weight]
    if not used:
        return split
    if used[0] < 0:
        split = Split(tuple(-weight for weight in split.weights), -split.offset, split.below, split.above)
    least = min(map(abs, used))
    places = -1 - math.floor(math.log10(least)) if 1e-12 < least < 0.01 else 0
    *weights, offset = (
        float(Decimal(repr(number)).scaleb(places)) for number in (*split.weights, split.offset)
    )
    return replace(split, weights=tuple(weights), offset=offset)


def _right(problem: Problem, node: Node, rows: Ints) -> Mask:
    """Which of these rows the branch would get right."""
    right = np.zeros(len(problem.X), dtype=bool)
    for leaf, arrived in arrivals(node, problem.X, rows):
        right[arrived] = problem.classes[arrived] == problem.labels.index(leaf.label)
    return right[rows]
