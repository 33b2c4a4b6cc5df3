"""SPS trees and convex regions: improve one plane at a time, with the others held fixed.

A tree is a list of planes. Each gives its class to the rows on one side and passes the rest on. In an SPS
tree every leaf but the last plane's must be pure: it takes rows of its own class only.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.heuristics.descent import logistic
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.plane import improve
from mipdisc.heuristics.subproblem import NO_CAPS, RIGHT, Subproblem

PASSES = 400  # each improves every plane once; this many are made for each added plane, at budget 1
MAX_STALLS = 4  # a descent ends after this many passes in a row without a gain
SAMPLE_ROWS = 2_000  # trees for a larger table are first tried on a sample of this size
ACCEPT_WORSE = 0.15  # the chance that the search continues from a tree that is worse than the current one
FINALISTS = 4  # how many of the sample's best trees are then fitted to the whole table
# The share of its weight that an indifferent row keeps is drawn from these (see `PlaneListSearch._pass`).
INDIFFERENT_SHARES = (0.003, 0.005, 0.01, 0.02, 0.05, 0.5)


class Tree(NamedTuple):
    """Planes that all point towards the positive class, and the class that each hands out."""

    points: tuple[Floats, ...]
    gives: tuple[bool, ...]
    errors: float = math.inf  # infinite for a tree that is not yet counted, or whose leaves are not pure


@dataclass(frozen=True)
class PlaneListSearch:
    """The search among SPS trees if `convex` is None, and otherwise among regions around that class."""

    subproblem: Subproblem
    convex: bool | None

    def search(self, shallower: Tree, depth: int, effort: Effort) -> Iterator[Tree]:
        """Yield ever better rules of `depth` planes, starting from a good rule that may have fewer."""
        best = self.counted(shallower)
        sample = replace(
            self,
            subproblem=self.subproblem.sample(max(SAMPLE_ROWS, 20 * self.subproblem.dimension), effort.rng),
        )
        if sample.subproblem is self.subproblem:
            finds = self._explore(best, depth, effort)
        else:
            tried = sample._explore(sample.counted(shallower), depth, effort.in_half_the_time())
            finds = self._refine(best, sorted(tried, key=lambda tree: tree.errors), depth, effort)
        for found in finds:
            if found.errors < best.errors:
                best = found
                yield best

    def counted(self, tree: Tree) -> Tree:
        """The tree with its errors, which are infinite for an SPS tree with an impure upper leaf."""
        taken, arriving = self._taken(tree), np.ones(self.subproblem.size, dtype=bool)
        if self.convex is None:
            for leaving, gives in zip(taken[:-1], tree.gives, strict=False):
                if (arriving & leaving & (self.subproblem.positive != gives)).any():
                    return tree._replace(errors=math.inf)
                arriving &= ~leaving
        return tree._replace(errors=float(self.subproblem.weights @ self._wrong_from(tree, taken)[0]))

    def _explore(self, current: Tree, depth: int, effort: Effort) -> Iterator[Tree]:
        """Shake the current tree and descend, repeatedly. Yields the best tree of each descent."""
        passes = math.ceil(PASSES * effort.budget * min(1.0, 1e4 / self.subproblem.rows.size) ** 0.5)
        while passes > 0 and not effort.expired:
            trees = list(self._descend(self._shaken(current, depth, effort), effort))
            found = min(trees, key=lambda tree: tree.errors)
            passes -= len(trees)
            yield found
            if found.errors <= current.errors or (
                found.errors < math.inf and effort.rng.random() < ACCEPT_WORSE
            ):
                current = found

    def _refine(self, best: Tree, ranked: list[Tree], depth: int, effort: Effort) -> Iterator[Tree]:
        """Fit the sample's best trees to every row."""
        finalists = math.ceil(FINALISTS * effort.budget * min(1.0, 1e6 / self.subproblem.rows.size))
        for tree in [*ranked[:finalists], self._grown(best, depth, effort)]:
            if not effort.expired:
                yield from self._descend(tree, effort, most=4)

    def _shaken(self, tree: Tree, depth: int, effort: Effort) -> Tree:
        """The tree with some planes, or all, drawn afresh."""
        rng = effort.rng
        kept = min(len(tree.points), depth - 1) if rng.random() < 0.6 else rng.integers(depth)
        levels = np.sort(rng.permutation(len(tree.points))[:kept])
        if self.convex is not None:
            levels = rng.permutation(levels)
        return self._grown(
            Tree(tuple(tree.points[i] for i in levels), tuple(tree.gives[i] for i in levels)), depth, effort
        )

    def _grown(self, tree: Tree, depth: int, effort: Effort) -> Tree:
        """The tree with planes put in at random levels, each fitted to randomly weighted rows."""
        rng, subproblem = effort.rng, self.subproblem.sample(SAMPLE_ROWS, effort.rng)
        points, gives = list(tree.points), list(tree.gives)
        while len(points) < depth:
            level = rng.integers(len(points) + 1)
            gives.insert(level, bool(rng.integers(2)) if self.convex is None else not self.convex)
            towards = np.where(subproblem.positive, 1.0, -1.0) * (
                subproblem.rows @ rng.normal(size=subproblem.dimension)
            )
            focus = np.exp(towards * rng.uniform(0, 3) * (subproblem.positive == gives[level]))
            points.insert(
                level, subproblem.placed(logistic(subproblem, subproblem.weights * focus, effort, steps=3))
            )
        return Tree(tuple(points), tuple(gives))

    def _descend(self, tree: Tree, effort: Effort, most: int = 30) -> Iterator[Tree]:
        """The tree after each pass over its planes, until several passes bring no gain.

        Rows that stay wrong gain weight, which pushes the search out of a local minimum.
        """
        least, failures, boost = math.inf, 0, np.zeros(self.subproblem.size)
        for _ in range(most):
            tree = self.counted(self._pass(tree, self.subproblem.weights * (1 + boost), effort))
            yield tree
            failures = 0 if tree.errors < least else failures + 1
            least = min(least, tree.errors)
            if failures >= MAX_STALLS or not least or effort.expired:
                return
            wrong = self._wrong_from(tree, self._taken(tree))[0]
            raised = wrong * effort.rng.exponential(size=len(wrong)) * min(1.0, 5 / (1 + wrong.sum())) ** 0.5
            boost = 0.7 * boost + raised

    def _pass(self, tree: Tree, weights: Floats, effort: Effort) -> Tree:
        """Improve each plane on the rows that reach it.

        A row is indifferent to a plane if it ends up right, or ends up wrong, on both sides of that plane.
        Such a row keeps a small share of its weight. The plane then takes rows of its own class where that
        costs nothing, which leaves fewer rows for the later planes.
        """
        subproblem, points = self.subproblem, list(tree.points)
        wrong, arriving = self._wrong_from(tree, self._taken(tree)), np.arange(subproblem.size)
        unit = float(np.median(subproblem.weights))
        steps = 1 + int(
            15 * subproblem.dimension * min(subproblem.dimension, 10) * min(1.0, effort.budget) ** 0.3
        )
        for level, gives in enumerate(tree.gives):
            if not len(arriving) or effort.expired:
                break
            own, caps = subproblem.positive[arriving] == gives, NO_CAPS
            matters = wrong[level + 1][arriving] == own
            if self.convex is None and level < len(points) - 1:
                matters, caps = matters | ~own, (0.0, math.inf) if gives else (math.inf, 0.0)
            share = INDIFFERENT_SHARES[effort.rng.integers(len(INDIFFERENT_SHARES))]
            costs = weights[arriving] * np.where(matters, 1.0, share)
            part = replace(subproblem.only(arriving), weights=costs, caps=caps)
            points[level] = improve(part, points[level], steps, effort, unit).point
            arriving = arriving[(part.rows @ points[level] > RIGHT) != own]
        return Tree(tuple(points), tree.gives)

    def _taken(self, tree: Tree) -> list[Mask]:
        """The rows to which each plane gives its class. One too near to tell counts as on the wrong side."""
        return [
            (self.subproblem.rows @ point > RIGHT) == (self.subproblem.positive == gives)
            for point, gives in zip(tree.points, tree.gives, strict=True)
        ]

    def _wrong_from(self, tree: Tree, taken: list[Mask]) -> list[Mask]:
        """For each level, and for `otherwise`, the rows that would end up wrong if they got that far."""
        wrong = [self.subproblem.positive == tree.gives[-1]]
        for leaving, gives in zip(reversed(taken), reversed(tree.gives), strict=True):
            wrong.append(np.where(leaving, self.subproblem.positive != gives, wrong[-1]))
        return wrong[::-1]
