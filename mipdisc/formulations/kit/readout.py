"""From the values of a model's variables back to a rule in the user's units, for every family.

A solution has planes, and binaries that we call its *pattern*. The pattern claims that certain rows lie
strictly on certain sides of those planes. A solver's tolerances, or a margin of 0, can make such a claim
false, so the code that checks and repairs solutions works with the claims and needs nothing else.
"""

from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.deadline import Deadline
from mipdisc.families import Family
from mipdisc.families.machines import Machines, machine_of
from mipdisc.families.oblique_trees import ObliqueTrees, as_labelled, tree_of
from mipdisc.families.planes import ConvexRegion, PlaneList
from mipdisc.formulations.kit.forms import Form, Values, difference, evaluated, names_in
from mipdisc.geometry.margin import widest_plane
from mipdisc.geometry.polish import Level, is_sps, polish, rule_of, widest_rule
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.rule.tree import Leaf, Node, Split


class SideClaim(NamedTuple):
    """A pattern's claim about one plane: each of `rows` lies strictly above it, or else strictly below."""

    plane: list[Form]  # the weights and then the offset
    rows: Ints
    above: Mask
    usable: Mask  # the features that the plane may use, which `max_features` limits for a tree's split

    def signed_rows(self, problem: Problem) -> Floats:
        """One vector for each row, whose product with the plane is above 0 if the claim is true of it."""
        lifted = np.column_stack([problem.X[self.rows], -np.ones(len(self.rows))])
        return lifted * np.where(self.above, 1.0, -1.0)[:, None]

    def numbers(self, problem: Problem, values: Values) -> tuple[Floats, float]:
        """The plane's weights and offset in a solution."""
        plane = evaluated(self.plane, values)
        return _cleaned(problem, plane[:-1] * self.usable), float(plane[-1])

    def as_problem(self, problem: Problem, values: Values) -> tuple[Problem, Level]:
        """The two groups of rows as a problem of two classes, and the plane that is said to part them."""
        sides = problem.two_classes(self.rows, self.above)
        sides.X = sides.X * self.usable
        return sides, Level(*self.numbers(problem, values), True, np.ones(len(self.rows), dtype=bool))


@dataclass(frozen=True)
class Readout:
    """A rule's numbers as linear forms of the variables. It needs no Pyomo model, so a map file holds one.

    Attributes:
        home: For each row of the problem, its place among the model's rows; -1 for a row of weight 0.
        planes: The weights and then the offset of each level of a list of planes, each class of a machine,
            or each split of a tree. A tree's nodes are in the order of `leaves_under`.
        rows: Groups of one binary for each of the model's rows. A list of planes has a group for each level,
            and a machine has one group; there a binary is 0 for a row that is held on its own side. A tree
            has a group for each leaf, in which a binary is 1 for a row that is placed there.
        labels: For each level, one form that is 1 if the plane gives the positive class. For each leaf, one
            form for each class, which is 1 if the leaf gives that class.
        usable: For each split of a tree, 1 for each feature that `max_features` leaves to it.
        wrong: For several planes, each model row's `wrong`, which belongs to the pattern too.
    """

    family: Family
    home: list[int]
    planes: list[list[Form]]
    rows: list[list[Form]]
    labels: list[list[Form]] = field(default_factory=list)
    usable: list[list[Form]] = field(default_factory=list)
    wrong: list[Form] = field(default_factory=list)

    @property
    def is_one_plane(self) -> bool:
        return isinstance(self.family, PlaneList) and self.family.depth == 1

    def pattern(self) -> set[str]:
        """The variables that say where the rows are held, and which class each leaf gives."""
        return names_in(*self.rows, *self.labels, self.wrong)

    def variables(self) -> set[str]:
        """The variables that the planes are made of."""
        return names_in(*self.planes)

    def claims(self, problem: Problem, values: Values) -> list[SideClaim]:
        """What the pattern among these values says of each plane or, in a machine, of each two classes."""
        if isinstance(self.family, Machines):
            return self._claims_of_machine(problem, values)
        if isinstance(self.family, ObliqueTrees):
            return self._claims_of_tree(problem, values)
        levels = zip(self.planes, self.levels(problem, values), strict=True)
        every = np.ones(len(problem.features), dtype=bool)
        return [SideClaim(plane, np.flatnonzero(up.held), problem.y[up.held], every) for plane, up in levels]

    def slacks(self, problem: Problem, values: Values) -> Floats:
        """For each row, how far it lies on the sides that are claimed for it; infinite if none is."""
        least = np.full(len(problem.X), np.inf)
        for claim in self.claims(problem, values):
            slacks = claim.signed_rows(problem) @ np.append(*claim.numbers(problem, values))
            least[claim.rows] = np.minimum(least[claim.rows], slacks)
        return least

    def is_real(self, problem: Problem, values: Values) -> bool:
        """Whether the solution's own planes keep every claim of its pattern."""
        return bool(self.slacks(problem, values).min() > 0)

    def rule(
        self, problem: Problem, values: Values, polished: bool = False, deadline: Deadline | None = None
    ) -> Any:
        """The solution's rule, or None if it breaks a side constraint or is not of the family.

        A polished rule has the widest planes that make the claims true, wherever such planes exist. The rule
        of a model that has no planes of its own is always such a one.
        """
        polished = polished or not self.variables()
        if isinstance(self.family, Machines):
            return self._machine(self.family, problem, values, polished, deadline)
        if isinstance(self.family, ObliqueTrees):
            return self._tree(self.family, problem, values, polished, deadline)
        return self._plane_list(problem, values, polished, deadline)

    def held(self, problem: Problem, values: Values, group: int = 0) -> Mask:
        """The problem's rows whose binary in this group is 0."""
        return (problem.weights > 0) & (evaluated(self.rows[group], values) < 0.5)[self.home]

    def levels(self, problem: Problem, values: Values) -> list[Level]:
        """For a list of planes: each plane, with the rows that arrive there and are claimed to be held."""
        levels, arriving = [], problem.weights > 0
        if problem.prices and problem.prices.whole_offset:
            values = {**values, **{name: float(round(values.get(name, 0.0))) for name in self.variables()}}
        for level, (forms, label) in enumerate(zip(self.planes, self.labels, strict=True)):
            plane, gives_positive = evaluated(forms, values), bool(evaluated(label, values)[0] > 0.5)
            held = arriving & self.held(problem, values, level)
            levels.append(Level(_cleaned(problem, plane[:-1]), float(plane[-1]), gives_positive, held))
            arriving = arriving & ~(held & (problem.y == gives_positive))
        return levels

    def _claims_of_machine(self, problem: Problem, values: Values) -> list[SideClaim]:
        held, claims = self.held(problem, values), []
        for first, second in combinations(range(len(self.planes)), 2):
            rows = np.flatnonzero(held & np.isin(problem.classes, (first, second)))
            lead = list(map(difference, self.planes[first], self.planes[second]))
            claims.append(
                SideClaim(lead, rows, problem.classes[rows] == first, np.ones(len(lead) - 1, dtype=bool))
            )
        return claims

    def _claims_of_tree(self, problem: Problem, values: Values) -> list[SideClaim]:
        placed, claims = np.array([evaluated(leaf, values) > 0.5 for leaf in self.rows]), []
        leaf_of = np.where(placed.any(axis=0), len(self.rows) + placed.argmax(axis=0), 0)[self.home]
        for node, (plane, usable) in enumerate(zip(self.planes, self.usable, strict=True), start=1):
            under = leaves_under(node, self.family.depth)
            rows = np.flatnonzero((problem.weights > 0) & np.isin(leaf_of, under))
            above = leaf_of[rows] >= under[len(under) // 2]
            claims.append(SideClaim(plane, rows, above, evaluated(usable, values) > 0.5))
        return claims

    def _plane_list(
        self, problem: Problem, values: Values, polished: bool, deadline: Deadline | None
    ) -> Rule | None:
        levels, is_pure = self.levels(problem, values), not isinstance(self.family, ConvexRegion)
        if not polished:
            rule = rule_of(problem, levels)
            return rule if problem.admits(rule) else None
        if is_pure:
            # An upper plane must not take a row of the other class, even one that the model has released.
            live = problem.weights > 0
            upper = [
                replace(up, held=up.held | (live & (problem.y != up.gives_positive))) for up in levels[:-1]
            ]
            levels = [*upper, levels[-1]]
        rule = widest_rule(problem, levels, pure=is_pure, deadline=deadline)
        is_allowed = problem.admits(rule) and (not is_pure or is_sps(problem, rule))
        return polish(problem, rule, deadline) if is_allowed else None

    def _machine(
        self, family: Machines, problem: Problem, values: Values, polished: bool, deadline: Deadline | None
    ) -> Any:
        numbers = np.array([evaluated(forms, values) for forms in self.planes])
        own = machine_of(problem, numbers[:, :-1], numbers[:, -1])
        if not polished:
            return own
        claimed = family.holding(problem, self.held(problem, values), own, deadline)
        return family.polish(problem, problem.best(claimed, own) or own, deadline)

    def _tree(
        self,
        family: ObliqueTrees,
        problem: Problem,
        values: Values,
        polished: bool,
        deadline: Deadline | None,
    ) -> Any:
        planes = []
        for claim in self.claims(problem, values):
            sides, level = claim.as_problem(problem, values)
            own = level.weights, level.offset
            planes.append((polished and widest_plane(sides, level.held, *own, deadline)) or own)

        def branch(node: int) -> Node:
            if node > len(planes):
                return Leaf(problem.labels[evaluated(self.labels[node - len(self.labels)], values).argmax()])
            weights, offset = planes[node - 1]
            return Split(tuple(weights), offset, branch(2 * node + 1), branch(2 * node))

        if polished:
            return family.polish(problem, tree_of(problem, branch(1)), deadline)
        # A real solution keeps its own labels, since the user's constraints may have chosen them.
        return (as_labelled if self.is_real(problem, values) else family.pruned)(problem, branch(1))


def leaves_under(node: int, depth: int) -> range:
    """The root of a tree is node 1, and node m has the children 2m, below its plane, and 2m + 1, above it."""
    levels = depth + 1 - node.bit_length()
    return range(node << levels, (node + 1) << levels)


def _cleaned(problem: Problem, weights: Floats) -> Floats:
    """Remove what tolerances and rounding leave in weights that are meant to be 0, or whole."""
    constraints = problem.constraints
    weights = np.where(
        weights * constraints.signs < 0, 0.0, weights.round() if constraints.integer_weights else weights
    )
    effects = np.abs(weights) * (1.0 if constraints.integer_weights else np.ptp(problem.X, axis=0))
    kept = effects > 1e-12 * effects.max()
    if constraints.max_features:
        by_column = np.bincount(problem.column_of, effects)
        kept &= np.isin(problem.column_of, np.argsort(-by_column, kind="stable")[: constraints.max_features])
    return np.where(kept, weights, 0.0)
