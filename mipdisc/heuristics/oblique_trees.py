"""Variable neighbourhood search for an oblique tree.

The local search is alternating optimisation, after Carreira-Perpinan and Tavallali (2018). With the rest of
the tree held, a split matters only to the rows that reach it and that exactly one of its branches gets right.
That is a problem of one plane, for the vertex walk. A shake tilts a split, grows a branch afresh, or anneals
all the splits.
"""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.families import Family
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.geometry.frame import OutOfTime
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.class_rows import ClassRows, sides_subproblem
from mipdisc.heuristics.descent import logistic
from mipdisc.heuristics.drift import drift
from mipdisc.heuristics.effort import Effort, Offer, Search
from mipdisc.heuristics.full_tree import Columns, Cut, FullTree, Spaces, descend, reaches
from mipdisc.heuristics.plane import SAMPLE_GROWTH, improve
from mipdisc.heuristics.subsets import Screen
from mipdisc.problem import Problem
from mipdisc.rule.tree import Leaf, Node, ObliqueTree, Split

STARTS = 24  # at budget 1; the better half of them go on to each further round
SHAKES = 16  # in each round, shared among its trees
WALK_STEPS = 30  # for each dimension
MOST_SWEEPS = 8  # over the splits, in one local search
HEATS = np.geomspace(1.1, 0.3, 20)  # of the sweeps of one annealing, in rows of median weight
SAMPLE_ROWS = 2_000  # a table of more than twice as many is explored on a sample


def oblique_search(
    problem: Problem, family: Family, start: ObliqueTree | None, effort: Effort, offer: Offer
) -> Search:
    assert isinstance(family, ObliqueTrees)
    return partial(_rules, problem, family, ClassRows.of(problem), start)


def _rules(
    problem: Problem, family: ObliqueTrees, rows: ClassRows, start: ObliqueTree | None, effort: Effort
) -> Iterator[ObliqueTree]:
    """Search a sample of a large table, then refit its best tree on ever larger samples.

    Under a price, a tree with fewer errors may cost more, so only the last tree is offered.
    """
    first, *larger = rows.stages(SAMPLE_ROWS, SAMPLE_GROWTH, effort.rng)
    search = _TreeSearch(problem, family, first, effort.in_half_the_time() if larger else effort)
    for best in search.rounds(start):
        rule = search.rule(best)
        if not family.split_price:
            yield rule
    with suppress(OutOfTime):
        for stage in larger:
            if not effort.expired:
                search = _TreeSearch(problem, family, stage, effort)
                rule = search.rule(search.descended(search.cuts_of(rule)))
    yield rule


class _TreeSearch:
    def __init__(self, problem: Problem, family: ObliqueTrees, rows: ClassRows, effort: Effort) -> None:
        self.problem, self.family, self.rows = problem, family, rows
        self.effort, self.rng = effort, effort.rng
        self.spaces = Spaces(
            rows, problem.column_of, effort.deadline if len(rows) > 2 * SAMPLE_ROWS else None
        )
        self.columns: Columns = tuple(np.unique(problem.column_of).tolist())
        self.limit = min(problem.constraints.max_features or len(self.columns), len(self.columns))
        self.size = 2**family.depth  # one more than the number of splits

    def rounds(self, start: ObliqueTree | None) -> Iterator[FullTree]:
        """Ever cheaper trees, at least one."""
        least = math.inf
        for tree in self._candidates(start):
            if tree.cost < least:
                least = tree.cost
                yield tree
            if not least or self.effort.expired:
                return

    def _candidates(self, start: ObliqueTree | None) -> Iterator[FullTree]:
        """Descend from many starts, then shake the better half of the trees until one is left."""
        pool = []
        for turn in range(max(2, math.ceil(STARTS * self.effort.budget))):
            cuts = self.cuts_of(start) if start and not turn else self._grown([], 1, turn % 4 / 3)
            pool.append(self.descended(cuts))
            yield pool[-1]
        while len(pool) > 1:
            pool = sorted(pool, key=lambda tree: tree.cost)[: len(pool) // 2]
            for place in range(len(pool)):
                for _ in range(math.ceil(SHAKES * self.effort.budget / len(pool))):
                    found = self.descended(self._shaken(pool[place]))
                    pool[place] = min(found, pool[place], key=lambda tree: tree.cost)
                    yield found

    def _shaken(self, tree: FullTree) -> list[Cut]:
        cuts, node, kind = list(tree.cuts), int(self.rng.integers(1, self.size)), self.rng.random()
        if kind < 0.25 and (node > 1 or self.size == 2):
            return self._grown(cuts, node, 0.5)
        if kind < 0.4:
            cuts[node - 1] = self._tilted(cuts[node - 1], reaches(cuts, node), self.rng.uniform(0.1, 0.6))
            return cuts
        return self._annealed(tree)

    def _annealed(self, tree: FullTree) -> list[Cut]:
        """Let each split drift in turn while the temperature falls. The leaves keep their classes."""
        cuts, classes, weights = list(tree.cuts), self.rows.classes, self.rows.weights
        unit = float(np.median(weights)) * 1.5 ** self.rng.uniform(-1, 1)
        nodes = [node for node in range(self.size - 1, 0, -1) if tree.kept[node]]
        for heat, node in itertools.product(HEATS, nodes):
            below, above = (tree.gives[descend(cuts, child)] == classes for child in (2 * node, 2 * node + 1))
            reaching, cut = reaches(cuts, node), cuts[node - 1]
            rows = np.flatnonzero((below != above) & reaching)
            if len(rows) and len(cut.point) > 1 and not self.effort.expired:
                signed = self.spaces.of(cut.columns).units[rows] * np.where(above[rows], 1.0, -1.0)[:, None]
                point = drift(signed, weights[rows], cut.point, heat * unit, self.rng)
                cuts[node - 1] = self._roomy(self.spaces.cut(cut.columns, point), reaching)
        return cuts

    def _grown(self, cuts: list[Cut], top: int, randomness: float) -> list[Cut]:
        """New splits from `top` down. Each is random with this chance, or else parts groups of classes."""
        cuts = cuts or [self._level()] * (self.size - 1)
        waiting = [(top, reaches(cuts, top))]
        for node, reaching in waiting:
            if node < self.size and reaching.any() and not self.effort.expired:
                is_random = self.rng.random() < randomness and (2 * node < self.size or node == 1)
                cut = (None if is_random else self._between_classes(reaching)) or self._random(reaching)
                cuts[node - 1] = cut
                waiting += [(2 * node, reaching & ~cut.above), (2 * node + 1, reaching & cut.above)]
        return cuts

    def _level(self) -> Cut:
        """A split that sends every row below."""
        columns = self.columns[: self.limit]
        return self.spaces.cut(columns, -self.spaces.of(columns).lift)

    def _random(self, reaching: Mask) -> Cut:
        columns = tuple(sorted(self.rng.choice(self.columns, self.limit, replace=False).tolist()))
        point = self.rng.normal(size=len(self.spaces.of(columns).lift))
        return self._shifted(columns, point, reaching, self.rng.uniform(0.25, 0.75))

    def _tilted(self, cut: Cut, reaching: Mask, angle: float) -> Cut:
        noise = self.rng.normal(size=len(cut.point)) * np.linalg.norm(cut.point) / math.sqrt(len(cut.point))
        if not reaching.any():
            return cut
        below = 1 - cut.above[reaching].mean() + self.rng.normal() * angle / 4
        return self._shifted(cut.columns, cut.point + angle * noise, reaching, min(max(below, 0.03), 0.97))

    def _shifted(self, columns: Columns, point: Floats, reaching: Mask, below: float) -> Cut:
        """The parallel split that has about this share of the reaching rows below it."""
        space = self.spaces.of(columns)
        units = space.units[reaching]
        scores = np.sort((units @ point) / (units @ space.lift))
        last = scores[min(max(round(below * len(scores)), 1), len(scores)) - 1]
        higher = scores[scores > last + 1e-9 * (scores[-1] - scores[0])]
        offset = (last + higher[0]) / 2 if len(higher) else last + abs(last) + 1
        return self.spaces.cut(columns, point - offset * space.lift)

    def _between_classes(self, reaching: Mask) -> Cut | None:
        """The logistic fit between two classes drawn by weight; each other class joins the nearer one."""
        rows = np.flatnonzero(reaching)
        classes, weights = self.rows.classes[rows], self.rows.weights[rows]
        totals = np.bincount(classes, weights)
        if np.count_nonzero(totals) < 2:
            return None
        first, second = np.argsort(-totals * self.rng.exponential(size=len(totals)))[:2]
        pair = rows[(classes == first) | (classes == second)]
        cut = self._logistic(pair, self.rows.classes[pair] == first)
        goes_above = np.bincount(classes, weights * cut.above[rows]) > totals / 2
        goes_above[first], goes_above[second] = True, False
        return cut if len(pair) == len(rows) else self._logistic(rows, goes_above[classes])

    def _logistic(self, rows: Ints, above: Mask) -> Cut:
        """The two sides weigh about the same, so that the plane passes through the rows."""
        weights = self.rows.weights[rows]
        weights = weights / np.bincount(above, weights)[above * 1] ** self.rng.uniform(0.3, 1)
        columns = self._promising((), rows, above, weights)
        space = self.spaces.of(columns)
        subproblem = sides_subproblem(
            space.units[rows], above, weights, space.lift, space.units[:0], self.rng
        )
        return self.spaces.cut(columns, logistic(subproblem, weights, self.effort, steps=3))

    def _promising(self, chosen: Columns, rows: Ints, above: Mask, weights: Floats) -> Columns:
        """Add columns up to the limit, each among those with which least squares fits the sides best."""
        if self.limit == len(self.columns):
            return self.columns
        sides = Rows.of_arrays(self.rows.points[rows], above, weights)
        screen = Screen(sides, self.problem.column_of, len(self.problem.columns))
        while len(chosen) < self.limit:
            ranked = [
                c for c in np.argsort(-screen.fits(chosen)).tolist() if c in self.columns and c not in chosen
            ]
            chosen = (*chosen, ranked[min(self.rng.geometric(0.5), len(ranked)) - 1])
        return tuple(sorted(chosen))

    def descended(self, cuts: list[Cut]) -> FullTree:
        """The price comes in last, since new splits seldom pay for themselves before they are fitted."""
        tree = self._swept(cuts, 0.0)
        return self._swept(list(tree.cuts), self.family.split_price) if self.family.split_price else tree

    def _swept(self, cuts: list[Cut], price: float) -> FullTree:
        """Refit the splits from the bottom up, until a sweep gains nothing."""
        tree = self._judged(cuts, price)
        for _ in range(MOST_SWEEPS):
            before = tree.cost
            for node in range(self.size - 1, 0, -1):
                if not tree.cost or self.effort.expired:
                    return tree
                if (node == 1 or tree.kept[node // 2]) and (cut := self._refitted(tree, node)):
                    changed = self._judged([*tree.cuts[: node - 1], cut, *tree.cuts[node:]], price)
                    tree = changed if changed.cost <= tree.cost else tree
            if tree.cost == before:
                break
        return tree

    def _refitted(self, tree: FullTree, node: int) -> Cut | None:
        """The best split that a short walk finds for this node; None if the node has one class."""
        classes, reaching, cut = self.rows.classes, reaches(tree.cuts, node), tree.cuts[node - 1]
        weights = self.rows.weights
        below, above = (reaching & (tree.predictions(child) == classes) for child in (2 * node, 2 * node + 1))
        if not (below & ~above).any() or not (above & ~below).any():  # one branch is idle, so start anew
            if not (fresh := self._between_classes(reaching)):
                return None
            cut, count = fresh, len(self.problem.labels)
            totals = np.bincount(2 * classes + cut.above, weights * reaching, 2 * count).reshape(count, 2)
            pairs = totals[:, :1] + totals[:, 1] - np.diag(np.full(count, np.inf))
            below, above = (reaching & (classes == k) for k in divmod(int(pairs.argmax()), count))
        rows = np.flatnonzero(above != below)
        found, errors = self._walked(cut, rows, above[rows], weights[rows])
        if self.limit < len(self.columns) and errors:
            others = tuple(self.rng.permutation(cut.columns)[1:].tolist())
            columns = self._promising(others, rows, above[rows], weights[rows])
            guess = (weights[rows] * np.where(above[rows], 1, -1)) @ self.spaces.of(columns).units[rows]
            swapped, fewer = self._walked(self.spaces.cut(columns, guess), rows, above[rows], weights[rows])
            found = swapped if fewer < errors else found
        return self._roomy(found, reaching)

    def _walked(self, cut: Cut, rows: Ints, above: Mask, weights: Floats) -> tuple[Cut, float]:
        space = self.spaces.of(cut.columns)
        if len(space.lift) == 1:  # the columns are constant
            return cut, math.inf
        subproblem = sides_subproblem(
            space.units[rows], above, weights, space.lift, space.units[:0], self.rng
        )
        found = improve(subproblem, cut.point, WALK_STEPS * subproblem.dimension, self.effort)
        return self.spaces.cut(cut.columns, found.point), found.errors

    def _roomy(self, cut: Cut, reaching: Mask) -> Cut:
        """The split, moved if need be to leave about the least leaf size on each side."""
        if self.family.min_leaf == 1:
            return cut
        total = self.rows.counts @ reaching
        below, least = self.rows.counts @ (reaching & ~cut.above) / total, self.family.min_leaf / total
        share = float(min(max(below, least), 1 - least))
        return cut if share == below else self._shifted(cut.columns, cut.point, reaching, share)

    def _judged(self, cuts: list[Cut], price: float) -> FullTree:
        return FullTree.of(tuple(cuts), self.rows, len(self.problem.labels), self.family.min_leaf, price)

    def cuts_of(self, rule: ObliqueTree) -> list[Cut]:
        cuts, waiting = [self._level()] * (self.size - 1), [(1, rule.root)]
        for node, branch in waiting:
            if isinstance(branch, Split):
                weights = np.array(branch.weights)
                used = self.problem.column_of[weights != 0].tolist()
                columns = tuple(sorted(list(dict.fromkeys([*used, *self.columns]))[: self.limit]))
                cuts[node - 1] = self.spaces.cut_of(columns, weights, branch.offset)
                waiting += [(2 * node, branch.below), (2 * node + 1, branch.above)]
        return cuts

    def rule(self, tree: FullTree) -> ObliqueTree:
        def branch(node: int) -> Node:
            if node >= self.size or not tree.kept[node]:
                return Leaf(self.problem.labels[tree.gives[node]])
            weights, offset = self.spaces.plane(tree.cuts[node - 1])
            return Split(tuple(weights), offset, branch(2 * node + 1), branch(2 * node))

        return self.family.pruned(self.problem, branch(1))
