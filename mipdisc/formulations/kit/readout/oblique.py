"""The readout of a model of an oblique tree.

The root is node 1, and node m has the children 2m, below its plane, and 2m + 1, above it. The model's
`weight` and `offset` are indexed by node, `z[row, leaf]` places the rows, and `c[class, leaf]` labels a leaf.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.deadline import Deadline
from mipdisc.families.oblique_trees import ObliqueTrees, as_labelled, tree_of
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.link import Link
from mipdisc.formulations.kit.readout import (
    Form,
    Namer,
    Readout,
    Values,
    cleaned,
    evaluated,
    form_of,
    names_in,
    plane_forms,
    signed_rows,
)
from mipdisc.geometry.margin import widest_plane
from mipdisc.geometry.polish import Level
from mipdisc.problem import Problem
from mipdisc.rule.tree import Leaf, Node, ObliqueTree, Split


def leaves_under(node: int, depth: int) -> range:
    levels = depth + 1 - node.bit_length()
    return range(node << levels, (node + 1) << levels)


class SplitForms(NamedTuple):
    plane: list[Form]  # the weights and then the offset
    usable: list[Form]  # 1 for each feature that `max_features` leaves to it


class LeafForms(NamedTuple):
    gives: list[Form]  # 1 for its class
    rows: list[Form]  # 1 for each row that is placed there


class Claim(NamedTuple):
    """What a solution says of one split.

    Attributes:
        rows: The problem's rows that are placed under it.
        sides: Those rows in the `usable` features, with the ones above as the positive class.
        level: Its plane.
    """

    rows: Ints
    usable: Mask
    sides: Problem
    level: Level


@dataclass(frozen=True)
class TreeReadout(Readout):
    options: dict[str, Any]  # of the family
    splits: list[SplitForms]
    leaves: list[LeafForms]

    @classmethod
    def of(cls, model: Model, link: Link, name_of: Namer) -> Self:
        sample, problem = link.sample, link.sample.problem

        def usable(node: int, column: int) -> Form:
            if not problem.constraints.max_features:
                return 1.0, {}
            return form_of(dict(model.split[node].used.items()).get(column, 0), name_of)

        splits = [
            SplitForms(
                plane_forms(model, node, problem.features, name_of),
                [usable(node, column) for column in problem.column_of.tolist()],
            )
            for node in model.branches
        ]
        leaves = [
            LeafForms(
                [form_of(model.c[k, leaf], name_of) for k in range(len(problem.labels))],
                [form_of(model.z[row, leaf].expr, name_of) for row in sample.rows],
            )
            for leaf in model.leaves
        ]
        options = {name: np.array(value).item() for name, value in asdict(link.family).items()}
        return cls(sample.home.tolist(), options, splits, leaves)

    @classmethod
    def read(cls, document: Mapping[str, Any]) -> Self:
        splits = [SplitForms(**split) for split in document["splits"]]
        return cls(
            document["home"], document["options"], splits, [LeafForms(**leaf) for leaf in document["leaves"]]
        )

    def saved(self) -> dict[str, Any]:
        nodes = {"splits": [s._asdict() for s in self.splits], "leaves": [t._asdict() for t in self.leaves]}
        return {"format": 2, "kind": "tree", "options": self.options, **nodes, "home": self.home}

    @property
    def family(self) -> ObliqueTrees:
        return ObliqueTrees(**self.options)

    def claims(self, problem: Problem, values: Values) -> Iterator[Claim]:
        """One for each split, from the root."""
        placed = np.array([evaluated(leaf.rows, values) > 0.5 for leaf in self.leaves])
        leaf_of = np.where(placed.any(axis=0), len(self.leaves) + placed.argmax(axis=0), 0)[self.home]
        for node, forms in enumerate(self.splits, start=1):
            under, usable = leaves_under(node, self.family.depth), evaluated(forms.usable, values) > 0.5
            rows = np.flatnonzero((problem.weights > 0) & np.isin(leaf_of, under))
            sides = problem.two_classes(rows, leaf_of[rows] >= under[len(under) // 2])
            sides.X = sides.X * usable
            plane = evaluated(forms.plane, values)
            level = Level(
                cleaned(problem, plane[:-1] * usable), plane[-1], True, np.ones(len(rows), dtype=bool)
            )
            yield Claim(rows, usable, sides, level)

    def pattern(self) -> set[str]:
        return names_in(*(leaf.gives + leaf.rows for leaf in self.leaves))

    def variables(self) -> set[str]:
        return names_in(*(split.plane for split in self.splits))

    def rule(
        self, problem: Problem, values: Values, how: str = "none", deadline: Deadline | None = None
    ) -> ObliqueTree:
        """Unpolished, a real solution keeps its own labels, which the user's constraints may have chosen."""
        claims = list(self.claims(problem, values))
        planes = [(claim.level.weights, claim.level.offset) for claim in claims]
        if how != "none":
            planes = [
                widest_plane(claim.sides, claim.level.held, *plane, deadline) or plane
                for claim, plane in zip(claims, planes, strict=True)
            ]

        def branch(node: int) -> Node:
            if node > len(planes):
                return Leaf(
                    problem.labels[evaluated(self.leaves[node - len(self.leaves)].gives, values).argmax()]
                )
            weights, offset = planes[node - 1]
            return Split(tuple(weights), offset, branch(2 * node + 1), branch(2 * node))

        if how != "none":
            return self.family.polish(problem, tree_of(problem, branch(1)), deadline)
        return (as_labelled if self.is_real(problem, values) else self.family.pruned)(problem, branch(1))

    def is_real(self, problem: Problem, values: Values) -> bool:
        return all((c.level.takes(c.sides.X) == c.sides.y).all() for c in self.claims(problem, values))

    def margins(self, problem: Problem, pattern: Values) -> list[tuple[Floats, list[Form]]]:
        return [
            (signed_rows(problem.X[claim.rows], claim.sides.y), split.plane)
            for split, claim in zip(self.splits, self.claims(problem, pattern), strict=True)
        ]

    def slacks(self, problem: Problem, values: Values) -> Floats:
        least = np.full(len(problem.X), np.inf)
        for rows, _, sides, level in self.claims(problem, values):
            slacks = signed_rows(sides.X, sides.y) @ np.append(level.weights, level.offset)
            least[rows] = np.minimum(least[rows], slacks)
        return least
