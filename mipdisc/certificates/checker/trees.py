"""The steps that bound several planes: they divide up the upper planes, and bound the last in each part.

This is format 2. It extends format 1, whose terms `plane.py` defines.

A class is written `true` if it is the first row's. The header adds `family` (`"sps"` or `"region"`),
`depth`, and `inside`, the classes that a region may hold (empty for `"sps"`). `bound` covers this family,
and `rule` must belong to it.

A shape lists the class given at each level, from 1: each plane but the last. An SPS tree has any shape;
a region's levels all give the outer class. Every shape needs one proof, but a file without steps proves the
constant.

A tree node has literals for each level, and a waiting set and stack for the last plane. The rows with
weight after merging step 1 arrive at level 1. In an SPS tree, each arriving row r that is not of the
level's class adds `r` there. A row arrives at the next level if it has the level's class and `-r`, or the
other class and `r`.

In leaves, a row weighs 0 unless it arrives at the last plane. A region's inner rows differ: one with `-r`
at any level moves its weight to the constant, and the others keep theirs.

- `["shape", classes]` begins a proof, at tree node 0: no literals, and the empty node waiting.
- `["node", name]` selects an open tree node.
- `["force", level, conflict]` must apply there with one free literal r. The level gets `-r`.
- `["void", level, conflict]` must have no free literal there. It closes the tree node.
- `["split", level, r, name, name]` needs a row that is not in the level, and unused names. Two tree nodes
  replace this one, with `r` and with `-r`. Each waits for all that it had left.
- `["part", name, [literals, ...]]` moves these waiting or stacked nodes to a new tree node with the same
  levels.
- `["restart"]` leaves only the empty node waiting.
- Steps of format 1 apply to the last plane.

A tree node closes when its waiting set and stack are empty. All must end closed.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from mipdisc.certificates.checker import ProofError, whole
from mipdisc.certificates.checker.plane import Claim, PlaneProof, branched, deduced
from mipdisc.certificates.checker.table import ExactTable, Fixed


@dataclass(frozen=True)
class Rules:
    """SPS trees of this depth or, if `inside` lists any classes, the convex regions around one of those."""

    depth: int
    inside: frozenset[bool]

    @classmethod
    def of(cls, header: dict[str, Any]) -> "Rules":
        inside = frozenset(_classes(header["inside"]))
        if header["family"] != ("region" if inside else "sps"):
            raise ValueError("the family must be sps, or region with a class inside")
        return cls(whole(header["depth"], 2), inside)

    def name(self, table: ExactTable) -> str:
        if not self.inside:
            return f"SPS tree of depth {self.depth}"
        labels = [table.labels[table.rows[0][1] == first] for first in self.inside]
        return f"convex region of {self.depth} planes" + f" around {labels[0]!r}" * (len(labels) == 1)

    def has(self, shape: tuple[bool, ...]) -> bool:
        fits = not self.inside or any(inside not in shape for inside in self.inside)
        return len(shape) == self.depth - 1 and fits

    def require_member(self, rule: dict[str, Any], wrong_leaves: set[int], table: ExactTable) -> None:
        labels = [*(plane["label"] for plane in rule["planes"]), rule["otherwise"]]
        *gives, otherwise = (table.is_positive(label) == table.rows[0][1] for label in labels)
        if self.inside:
            fits = len(gives) <= 1 or (otherwise in self.inside and otherwise not in gives)
        else:
            fits = all(leaf >= len(gives) - 1 for leaf in wrong_leaves)
        if len(gives) > self.depth or not fits:
            raise ProofError(f"the certificate's rule is no {self.name(table)}")


@dataclass(frozen=True)
class _Cones:
    """The literals that hold at each upper plane, whose classes are `shape`."""

    whole_claim: Claim
    shape: tuple[bool, ...]
    pure: bool
    fixed: tuple[Fixed, ...]

    def with_literals(self, level: int, literals: Fixed) -> "_Cones":
        return replace(self, fixed=(*self.fixed[:level], literals, *self.fixed[level + 1 :]))

    def is_own(self, level: int, row: int) -> bool:
        rows = self.whole_claim.table.rows
        return (rows[row - 1][1] == rows[0][1]) == self.shape[level]

    @cached_property
    def literals(self) -> list[Fixed]:
        """Each level's fixed literals, and those that follow from a pure leaf."""
        return self._descend[0]

    @cached_property
    def claim(self) -> Claim:
        """What the last plane must show, on the rows that count against it."""
        table, arriving, lost = self.whole_claim.table, self._descend[1], set()
        if not self.pure:
            inner = {row for row in table.weights if not self.is_own(0, row)}
            lost = {row for row in inner if any(-row in fixed for fixed in self.fixed)}
            arriving = (arriving | inner) - lost
        return self.whole_claim._replace(
            weights=Counter({row: table.weights[row] for row in arriving}),
            constant=table.constant + sum(table.weights[row] for row in lost),
        )

    @cached_property
    def _descend(self) -> tuple[list[Fixed], set[int]]:
        """Follow the rows that no plane so far can have taken."""
        arriving, literals = set(self.whole_claim.table.weights), []
        for level, fixed in enumerate(self.fixed):
            own = {row for row in arriving if self.is_own(level, row)}
            literals.append(known := fixed | (arriving - own) if self.pure else fixed)
            arriving = {row for row in arriving if (-row if row in own else row) in known}
        return literals, arriving


class _TreeProof:
    """The open nodes by name. Each is the cones of the upper planes, and the proof for the last plane."""

    def __init__(self, root: _Cones) -> None:
        self.nodes, self.current = {0: (root, PlaneProof())}, 0

    @property
    def closed(self) -> bool:
        return not any(last.open for _, last in self.nodes.values())

    def follow(self, kind: str, *content: Any) -> None:
        if kind == "node":
            if self.current in self.nodes and not self.nodes[self.current][1].open:
                del self.nodes[self.current]
            (self.current,) = content
        if self.current not in self.nodes:
            raise ProofError("a step is for a node that the proof has not left open")
        cones, last = self.nodes[self.current]
        if kind in ("split", "force", "void"):
            self._narrow(kind, *content)
        elif kind == "restart":
            self.nodes[self.current] = cones, PlaneProof()
        elif kind == "part":
            name, subtrees = content
            self._add(name, cones, [last.take(subtree) for subtree in subtrees])
        elif kind != "node":
            (argument,) = content
            last.follow(kind, argument, cones.claim)

    def _narrow(self, kind: str, number: int, argument: Any, *names: int) -> None:
        cones, last = self.nodes.pop(self.current)
        level, table = whole(number, 1) - 1, cones.whole_claim.table
        if kind == "split":
            parts = branched(whole(argument, 1), cones.literals[level], table)[::-1]
        else:
            parts = deduced(argument, int(kind == "force"), cones.literals[level], table)
            names = (self.current,) * len(parts)
        for name, literals in zip(names, parts, strict=True):
            self._add(name, cones.with_literals(level, literals), last.open)

    def _add(self, name: int, cones: _Cones, subtrees: Iterable[Fixed]) -> None:
        if whole(name, 0) in self.nodes:
            raise ProofError(f"two open nodes are named {name}")
        self.nodes[name] = cones, PlaneProof(subtrees)


def check_trees(records: Iterable[Any], rules: Rules, claim: Claim) -> None:
    """Every shape needs a closed proof, unless equal rows of opposite class give the bound by themselves."""
    proofs: dict[tuple[bool, ...], _TreeProof] = {}
    for kind, *content in records:
        if kind == "shape":
            shape = _classes(*content)
            if shape in proofs or not rules.has(shape):
                raise ProofError("a shape is repeated, or is not one of the family's")
            root = _Cones(claim, shape, not rules.inside, (frozenset(),) * len(shape))
            proofs[shape] = proof = _TreeProof(root)
        elif proofs:
            proof.follow(kind, *content)
        else:
            raise ProofError("a step comes before the first shape")
    if not proofs and claim.bound <= claim.constant:
        return
    if not proofs or len(proofs) < (len(rules.inside) or 2 ** (rules.depth - 1)):
        raise ProofError("the proof is incomplete: it leaves a shape out")
    if not all(proof.closed for proof in proofs.values()):
        raise ProofError("the proof is incomplete: it leaves a node open")


def _classes(flags: list[Any]) -> tuple[bool, ...]:
    if any(type(flag) is not bool for flag in flags):
        raise ValueError(f"{flags!r} is not a list of true and false")
    return tuple(flags)
