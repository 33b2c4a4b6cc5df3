"""The moves of the search for an oblique tree. `tournament.py` has the loop around them.

The local search is alternating optimisation, after Carreira-Perpinan and Tavallali (2018). With the rest of
the tree held, a split matters only to the rows that reach it and that exactly one of its branches gets right.
That is a problem of one plane, for the vertex walk. A shake tilts a split, grows a branch afresh, or anneals
all the splits. One start is always the best tree of one-column splits that we can find.

A readable tree also pays for each term of a split beyond the first. One more free weight saves some training
errors by chance alone, and for a plane with the fewest errors that number grows with the cube root of the
errors. So the price of a term is in proportion to that cube root. `_with_terms` gets that trade at every
number of errors by raising the errors to the power 2/3, whose slope is one over their cube root.
"""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.families import Family
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.geometry.one_column import lists_every_split
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.drift import drift
from mipdisc.heuristics.effort import Effort, Offer, Search
from mipdisc.heuristics.full_tree import Cut, FullTree, Spaces, descend, reaches
from mipdisc.heuristics.joint_walk import Contest, annealed
from mipdisc.heuristics.one_column_trees import one_column_tree
from mipdisc.heuristics.splits import Sides, SplitMoves
from mipdisc.heuristics.tournament import SAMPLE_ROWS, LocalSearch, Schedule, search_rows, tournament_rules
from mipdisc.problem import Problem
from mipdisc.rule.tree import Leaf, Node, ObliqueTree, Split

MOST_SWEEPS = 8  # over the splits, in one local search
HEATS = np.geomspace(1.1, 0.3, 20)  # of the sweeps of one annealing, in rows of median weight
TERM_PRICE = 0.7  # in rows, times the cube root of the wrong rows
READABLE_BUDGET = 0.4  # of the budget, since a move under that price walks on several sets of columns

# The cells of the table that the search for one-column splits may sweep at a budget of 1.
ONE_COLUMN_QUOTA = 1.5e9
START_QUOTA = 6e7  # when its tree is only a start

CAPPED_HEATS = np.geomspace(0.6, 0.15, 300)  # of the steps of a walk under caps
CAPPED_RETRIES = 20  # descents that are repeated with higher factors, before the caps count as out of reach


def oblique_search(
    problem: Problem,
    family: Family,
    start: ObliqueTree | None,
    effort: Effort,
    offer: Offer,
    term_price: float = 0.0,
) -> Search:
    assert isinstance(family, ObliqueTrees)
    rows, rows_per_weight = search_rows(problem), _rows_per_weight(problem)
    is_one_column = (problem.constraints.max_features or len(problem.columns)) == 1
    is_goal = is_one_column and not problem.constraints.on_errors
    quota = effort.budget * (ONE_COLUMN_QUOTA if is_goal else START_QUOTA)
    deadline = effort.deadline.share(0.7 if is_goal else 0.25)
    first, is_finished = one_column_tree(
        problem, family, rows, _counts(rows, rows_per_weight), quota, deadline
    )
    if not family.split_price or effort.expired:  # the caller compares errors, and would not see the price
        offer(first)
    if is_goal and is_finished and family.min_leaf == 1 and lists_every_split(rows.points, problem.column_of):
        return lambda effort: iter([first])
    search_on = partial(_TreeSearch, problem, family, term_price, rows_per_weight)
    given = [first, start] if start else [first]
    return partial(tournament_rules, search_on, rows, given, only_last=bool(family.split_price or term_price))


def readable_search(
    problem: Problem, family: Family, start: ObliqueTree | None, effort: Effort, offer: Offer
) -> Search:
    """The search under a price on terms. It chooses the columns itself, so it takes no `max_features`."""
    search = oblique_search(problem, family, start, effort, offer, TERM_PRICE)
    return lambda effort: search(effort.with_budget(READABLE_BUDGET * effort.budget))


def _rows_per_weight(problem: Problem) -> Floats:
    """For the first of each set of equal rows, the number of those rows over their weight."""
    rows, ratios = Rows.of(problem), np.zeros(len(problem.X))
    weighed, counted = (
        replace(rows, weights=weights).merged(cancel=False)
        for weights in (rows.weights, np.sign(rows.weights))
    )
    ratios[weighed.source] = counted.weights / weighed.weights
    return ratios


def _counts(rows: Rows, rows_per_weight: Floats) -> Floats:
    """How many of the table's rows each of these merged or sampled rows stands for."""
    return (rows.weights * rows_per_weight[rows.source]).round(9)


class _TreeSearch(LocalSearch[FullTree]):
    """`guided` are the rows with their weights times the factors, which all moves use but the capped walk."""

    def __init__(
        self,
        problem: Problem,
        family: ObliqueTrees,
        term_price: float,
        rows_per_weight: Floats,
        rows: Rows,
        effort: Effort,
    ) -> None:
        super().__init__(problem, rows, effort)
        self.family, self.term_price, self.counts = family, term_price, _counts(rows, rows_per_weight)
        # A price is paid for each term, so each category of a text column then counts as a column.
        column_of = np.arange(len(problem.features)) if term_price else problem.column_of
        self.spaces = Spaces(rows, column_of, effort.deadline if len(rows) > 2 * SAMPLE_ROWS else None)
        self.moves = SplitMoves(self.spaces, problem.constraints.max_features, bool(term_price), effort)
        self.size = 2**family.depth  # one more than the number of splits
        # Under a price on terms, the last error or two matter little, so fewer shakes are spent on them.
        self.schedule = Schedule(starts=24, survivors=0.5, shakes=16 if term_price else 24)
        self.guided, self.retries = rows, CAPPED_RETRIES
        # A large table is priced like its sample, or every column that is not pure noise would be kept.
        self.price_unit = max(self.unit, float(rows.weights.sum()) / SAMPLE_ROWS)

    def started(self, turn: int) -> FullTree:
        return self._descended(self._grown([self.moves.level()] * (self.size - 1), 1, turn % 4 / 3))

    def resumed(self, rule: ObliqueTree) -> FullTree:
        cuts, waiting = [self.moves.level()] * (self.size - 1), [(1, rule.root)]
        for node, branch in waiting:
            if isinstance(branch, Split):
                cuts[node - 1] = self.moves.of_plane(np.array(branch.weights), branch.offset)
                waiting += [(2 * node, branch.below), (2 * node + 1, branch.above)]
        return self._descended(cuts)

    def shaken(self, tree: FullTree) -> FullTree:
        cuts, node, kind = list(tree.cuts), int(self.rng.integers(1, self.size)), self.rng.random()
        if kind < 0.25 and (node > 1 or self.size == 2):
            return self._descended(self._grown(cuts, node, 0.5))
        if kind < 0.4:
            tilted = self.moves.tilted(cuts[node - 1], reaches(cuts, node), self.rng.uniform(0.1, 0.6))
            return self._descended(tree.with_cut(node, tilted))
        if kind < 0.7 and self.problem.constraints.on_errors:
            return self._within_caps(self._relabelled(tree))
        return self._descended(self._annealed(tree))

    def rank(self, tree: FullTree) -> tuple[float, float]:
        return tree.excess, self._with_terms(tree)

    def rule(self, tree: FullTree) -> ObliqueTree:
        def branch(node: int) -> Node:
            if node >= self.size or not tree.kept[node]:
                return Leaf(self.problem.labels[tree.gives[node]])
            weights, offset = self.spaces.plane(tree.cuts[node - 1])
            return Split(tuple(weights), offset, branch(2 * node + 1), branch(2 * node))

        return self.family.pruned(self.problem, branch(1))

    def _with_terms(self, tree: FullTree) -> float:
        if not self.term_price:
            return tree.cost
        terms = sum(len(tree.cuts[node - 1].columns) - 1 for node in tree.nodes)
        return 1.5 * ((1 + tree.cost / self.price_unit) ** (2 / 3) - 1) + self.term_price * terms

    def _sides(self, tree: FullTree, node: int, table: Rows) -> Sides:
        below, above = (tree.predictions(child) == table.classes for child in (2 * node, 2 * node + 1))
        rows = np.flatnonzero((below != above) & reaches(tree.cuts, node))
        return Sides(rows, above[rows], table.weights[rows])

    def _annealed(self, tree: FullTree) -> Sequence[Cut]:
        """Let each split drift in turn while the temperature falls. The leaves keep their classes."""
        unit = self.unit * 1.5 ** self.rng.uniform(-1, 1)
        for heat, node in itertools.product(HEATS, tree.nodes):
            (rows, above, weights), cut = self._sides(tree, node, self.guided), tree.cuts[node - 1]
            if len(rows) and len(cut.point) > 1 and not self.effort.expired:
                signed = self.spaces.of(cut.columns).units[rows] * np.where(above, 1.0, -1.0)[:, None]
                cut = self.spaces.cut(cut.columns, drift(signed, weights, cut.point, heat * unit, self.rng))
                tree = replace(tree, cuts=tree.with_cut(node, self._roomy(cut, reaches(tree.cuts, node))))
        return tree.cuts

    def _grown(self, cuts: list[Cut], top: int, randomness: float) -> list[Cut]:
        """New splits from `top` down. Each is random with this chance, or else parts groups of classes."""
        waiting = [(top, reaches(cuts, top))]
        for node, reaching in waiting:
            if node < self.size and reaching.any() and not self.effort.expired:
                is_random = self.rng.random() < randomness and (2 * node < self.size or node == 1)
                cut = None if is_random else self.moves.between_classes(self.guided, reaching)
                cuts[node - 1] = cut = self._roomy(cut or self.moves.random(reaching), reaching)
                waiting += [(2 * node, reaching & ~cut.above), (2 * node + 1, reaching & cut.above)]
        return cuts

    def _descended(self, cuts: Sequence[Cut]) -> FullTree:
        """The price of splits comes in last, since a new split seldom pays for itself until it is fitted."""
        if not self.problem.constraints.on_errors:
            tree = self._swept(cuts, 0.0)
            return self._swept(tree.cuts, self.family.split_price) if self.family.split_price else tree
        while True:
            self.guided = replace(self.rows, weights=self.rows.weights * self.factors[self.rows.classes])
            tree = self._swept(cuts, 0.0)
            self.steer(self._losses(tree), 1.5)
            tree = self._within_caps(tree)
            if not tree.excess or not self.retries or self.effort.expired:
                return tree
            self.retries -= 1

    def _swept(self, cuts: Sequence[Cut], price: float) -> FullTree:
        """Refit the splits from the bottom up, until a sweep gains nothing."""
        judged = partial(
            FullTree.of, rows=self.guided, counts=self.counts, min_leaf=self.family.min_leaf, price=price
        )
        tree = judged(tuple(cuts))
        for _ in range(MOST_SWEEPS):
            before = self._with_terms(tree)
            for node in range(self.size - 1, 0, -1):
                if not self._with_terms(tree) or self.effort.expired:
                    return tree
                if node == 1 or tree.kept[node // 2]:
                    changed = [judged(tree.with_cut(node, cut)) for cut in self._refits(tree, node)]
                    tree = min([*changed, tree], key=self._with_terms)
            if self._with_terms(tree) == before:
                break
        return tree

    def _refits(self, tree: FullTree, node: int) -> list[Cut]:
        """Splits that may be better for this node; none if the node has one class."""
        table, reaching, cut = self.guided, reaches(tree.cuts, node), tree.cuts[node - 1]
        sides = self._sides(tree, node, table)
        if sides.above.all() or not sides.above.any():  # one branch is idle, so start anew
            if not (fresh := self.moves.between_classes(table, reaching)):
                return []
            cut, count = fresh, len(self.problem.labels)
            totals = np.bincount(2 * table.classes + cut.above, table.weights * reaching, 2 * count).reshape(
                -1, 2
            )
            pairs = totals[:, :1] + totals[:, 1] - np.diag(np.full(count, np.inf))
            pair = divmod(int(pairs.argmax()), count)  # the best classes for a leaf below and a leaf above
            rows = np.flatnonzero(reaching & np.isin(table.classes, pair))
            sides = Sides(rows, table.classes[rows] == pair[1], table.weights[rows])
        return [self._roomy(found, reaching) for found in self.moves.refits(cut, sides)]

    def _roomy(self, cut: Cut, reaching: Mask) -> Cut:
        least = self.family.min_leaf
        return cut if least == 1 else self.moves.leaving(least, cut, reaching, self.counts)

    def _losses(self, tree: FullTree) -> Floats:
        return self.losses(tree.predictions(1) != self.rows.classes)

    def _recounted(self, tree: FullTree) -> FullTree:
        """The tree's true errors with its leaves as they are. A leaf that is too small breaks every cap."""
        losses, sizes = self._losses(tree), np.bincount(descend(tree.cuts, 1), self.counts, 2 * self.size)
        for node in range(self.size - 1, 0, -1):
            sizes[node] = sizes[2 * node] + sizes[2 * node + 1]
        least = self.family.min_leaf
        is_cramped = least > 1 and any(sizes[2 * node : 2 * node + 2].min() < least for node in tree.nodes)
        return replace(tree, cost=float(losses.sum()), excess=np.inf if is_cramped else self.excess(losses))

    def _relabelled(self, tree: FullTree) -> FullTree:
        """The tree with the class of a random row at that row's leaf, and with the splits above it kept."""
        row, gives = self.rng.integers(len(self.rows)), tree.gives.copy()
        leaf = int(descend(tree.cuts, 1)[row])
        gives[leaf], path = self.rows.classes[row], {leaf >> up for up in range(1, self.family.depth + 1)}
        return replace(tree, gives=gives, kept=[kept or node in path for node, kept in enumerate(tree.kept)])

    def _within_caps(self, tree: FullTree) -> FullTree:
        """Walk on each split under the caps and the true weights. The leaves keep their classes."""
        tree, classes = self._recounted(tree), self.rows.classes
        for _ in range(MOST_SWEEPS):
            before = self.rank(tree)
            for node in tree.nodes:
                (rows, above, weights), cut = self._sides(tree, node, self.rows), tree.cuts[node - 1]
                settled = tree.predictions(1) != classes
                settled[rows] = False
                units, room = self.spaces.of(cut.columns).units[rows], self.rows.caps - self.losses(settled)
                contest = Contest.of_sides(units, above, classes[rows], weights, room)
                point = annealed(contest, cut.point[None], self.unit * CAPPED_HEATS, self.effort)[0]
                cut = self._roomy(self.spaces.cut(cut.columns, point), reaches(tree.cuts, node))
                tree = min(self._recounted(replace(tree, cuts=tree.with_cut(node, cut))), tree, key=self.rank)
            if self.rank(tree) == before or self.effort.expired:
                break
        return tree
