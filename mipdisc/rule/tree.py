"""An oblique tree: each split is a plane, and each leaf gives a class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from mipdisc.arrays import Floats, Ints, Label, Mask
from mipdisc.display import WIDTH, leaf_text, printable
from mipdisc.encoding import Column
from mipdisc.errors import InputError
from mipdisc.rule.base import BaseRule, above, store_plane
from mipdisc.rule.planes import Rule
from mipdisc.rule.printing import condition_lines, footnotes


@dataclass(frozen=True)
class Leaf:
    """`shares` pairs each label with its share of the training weight at this leaf, if that is known."""

    label: Label
    shares: tuple[tuple[Label, float], ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "shares", tuple((label, float(share)) for label, share in self.shares))
        if not all(0 <= share <= 1 for _, share in self.shares):
            raise InputError("a leaf's shares must lie between 0 and 1")

    def share(self, label: Label) -> float:
        return dict(self.shares or [(self.label, 1.0)]).get(label, 0.0)


@dataclass(frozen=True)
class Split:
    """Sends the rows with `weights . x > offset` to `above`, and the others to `below`."""

    weights: tuple[float, ...]
    offset: float
    above: "Node"
    below: "Node"

    def __post_init__(self) -> None:
        store_plane(self)

    def takes(self, points: Floats) -> Mask:
        return above(np.array(self.weights), self.offset, points)


Node: TypeAlias = Leaf | Split


def nodes_of(node: Node) -> Iterator[Node]:
    """The node, then all those under `above`, then all those under `below`."""
    yield node
    if isinstance(node, Split):
        yield from nodes_of(node.above)
        yield from nodes_of(node.below)


def depth_of(node: Node) -> int:
    return 1 + max(depth_of(node.above), depth_of(node.below)) if isinstance(node, Split) else 0


def arrivals(node: Node, points: Floats, rows: Ints) -> Iterator[tuple[Leaf, Ints]]:
    """Each leaf under the node, in order, with those of `rows` that reach it."""
    if isinstance(node, Leaf):
        yield node, rows
    else:
        taken = node.takes(points[rows])
        yield from arrivals(node.above, points, rows[taken])
        yield from arrivals(node.below, points, rows[~taken])


@dataclass(frozen=True)
class ObliqueTree(BaseRule):
    """A binary tree of planes. Its leaves are numbered as they print, `above` before `below`."""

    features: tuple[str, ...]
    root: Node
    columns: tuple[Column, ...] = ()

    def __post_init__(self) -> None:
        self._check_features([split.weights for split in self.splits])

    @property
    def depth(self) -> int:
        return depth_of(self.root)

    @property
    def splits(self) -> list[Split]:
        return [node for node in nodes_of(self.root) if isinstance(node, Split)]

    @property
    def leaf_nodes(self) -> list[Leaf]:
        return [node for node in nodes_of(self.root) if isinstance(node, Leaf)]

    @property
    def leaf_labels(self) -> list[Label]:
        return [leaf.label for leaf in self.leaf_nodes]

    @property
    def used_features(self) -> list[str]:
        splits = self.splits
        return [name for j, name in enumerate(self.features) if any(split.weights[j] for split in splits)]

    @property
    def width(self) -> int:
        """The most columns that one split uses."""
        names = [column.name for column in self.columns for _ in column.features]
        return max((len({names[j] for j in np.flatnonzero(s.weights)}) for s in self.splits), default=0)

    def leaves(self, points: Floats) -> Ints:
        leaves = np.empty(len(points), dtype=np.int64)
        for index, (_, rows) in enumerate(arrivals(self.root, points, np.arange(len(points)))):
            leaves[rows] = index
        return leaves

    def shares(self, points: Floats, labels: Sequence[Label]) -> Floats:
        """For each row, the share of each of these labels at its leaf."""
        by_leaf = np.array([[leaf.share(label) for label in labels] for leaf in self.leaf_nodes])
        return by_leaf[self.leaves(points)]

    def scores(self, points: Floats, positive: Label) -> Floats:
        """The share of `positive` at the row's leaf, less 1 if the leaf gives another label."""
        by_leaf = np.array([leaf.share(positive) - (leaf.label != positive) for leaf in self.leaf_nodes])
        return by_leaf[self.leaves(points)]

    def text(self, tallies: Sequence[Any] = ()) -> str:
        notes = (f"  ({leaf_text(tally)})" for tally in tallies)

        def lines(node: Node, indent: str) -> list[str]:
            if isinstance(node, Leaf):
                return [f"{indent}predict {printable(node.label)}{next(notes, '')}"]
            terms = condition_lines(self.features, node, WIDTH - 9 - len(indent))
            condition, deeper = f"\n{indent}        ".join(terms), f"{indent}    "
            first = [f"{indent}if {condition}:", *lines(node.above, deeper)]
            return [*first, f"{indent}else:", *lines(node.below, deeper)]

        return ("" if self.splits else "always ") + "\n".join([*lines(self.root, ""), *footnotes(self)])

    def to_dict(self) -> dict[str, Any]:
        document = {"format": 3, "kind": "tree", "features": list(self.features), "root": _saved(self.root)}
        return document | self._saved_columns()

    @classmethod
    def read(cls, document: dict[str, Any], columns: tuple[Column, ...]) -> Self:
        return cls(document["features"], _read(document["root"]), columns)


def root_of(rule: Rule | ObliqueTree) -> Node:
    """A list of planes is a tree with a leaf above each split."""
    if isinstance(rule, ObliqueTree):
        return rule.root
    node: Node = Leaf(rule.otherwise)
    for plane in reversed(rule.planes):
        node = Split(plane.weights, plane.offset, Leaf(plane.label), node)
    return node


def _saved(node: Node) -> dict[str, Any]:
    if isinstance(node, Leaf):
        shares = {"shares": [list(pair) for pair in node.shares]} if node.shares else {}
        return {"label": node.label, **shares}
    branches = {"above": _saved(node.above), "below": _saved(node.below)}
    return {"weights": list(node.weights), "offset": node.offset, **branches}


def _read(saved: dict[str, Any]) -> Node:
    if "weights" not in saved:
        return Leaf(saved["label"], saved.get("shares", ()))
    return Split(saved["weights"], saved["offset"], _read(saved["above"]), _read(saved["below"]))
