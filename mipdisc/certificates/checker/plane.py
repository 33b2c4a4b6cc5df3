"""The steps that bound one plane: its nodes must cover every plane, and each leaf must reach the bound.

This is format 1. The file is gzip, in several members, with one JSON value a line: a header, then steps.
The header has `format`, `kind` (`"mipdisc certificate"`) and:

- `table`: the hex SHA-256 of the text `ROWSxFEATURES`, the features row by row, 1 or 0 for whether each row
  has the first row's class, and the weights. Numbers are little-endian float64, with 0 for -0.
- `unit`, `ticks`: weights count in whole units, each of `ticks` parts.
- `bound`: every plane gets at least this many units wrong.
- `rule`: a saved rule (docs/formats.md), whose errors the checker recounts.

Rows
----
Rows are numbered from 1, as in `Problem.X`. A feature's value is its shortest decimal spelling. A row's
vector is (1, x) for one class and -(1, x) for the other. Its weight, sample times class, is rounded to
whole units, ties to even, by at most a relative 1e-11. Then equal rows of nonzero weight merge:

1. The first of each class takes the weight of that class's others.
2. If both classes are there, the smaller weight is subtracted from both and added to the constant.

Conflicts
---------
The literal `r` says that row r is right; `-r` says that it is wrong, and negates its vector. Literals are a
conflict if their vectors have exactly one linear dependence, up to scale, and its coefficients do not
differ in sign. No plane that misses every row makes them all true, and other planes can be moved off their
rows.

A node is a set of literals. A conflict's literals outside the node are free. The conflict applies if each
free literal is positive and its negation is not in the node.

Steps
-----
The checker keeps a waiting set, at first the empty node alone, and a stack. Both must end empty. Every step
but `subtree` pops a node.

- `["subtree", literals]` moves the stack to the waiting set, and then this node, which must be there, to
  the stack.
- `["branch", literal]` needs a row that is not in the node. It pushes the node with the negation, then with
  the literal.
- `["fix", conflict]` must apply with one free literal r. It pushes the node with `-r`.
- `["empty", conflict]` must have no free literal.
- `["leaf", [[amount, conflict], ...]]` needs conflicts that apply and whole amounts of at least 0, in
  ticks. The amounts in which a row is free total at most its weight. The constant, the weights of the
  node's negative literals and all amounts together exceed `bound` - 1 units.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from mipdisc.certificates.checker import ProofError, whole
from mipdisc.certificates.checker.table import ExactTable, Fixed
from mipdisc.display import amount


class Claim(NamedTuple):
    """That a plane's errors on rows of these `weights`, plus `constant`, are at least `bound`, in units."""

    table: ExactTable
    weights: Counter[int]
    constant: int
    bound: int
    ticks: int


class PlaneProof:
    """`stack` holds the open nodes of the subtree in hand, and `waiting` all the others."""

    def __init__(self, waiting: Iterable[Fixed] = (frozenset(),)) -> None:
        self.waiting = set(waiting)
        self.stack: list[Fixed] = []

    @property
    def open(self) -> set[Fixed]:
        return self.waiting.union(self.stack)

    def take(self, literals: list[int]) -> Fixed:
        """Put the subtree in hand aside, and remove this node from the open ones."""
        self.waiting.update(self.stack)
        self.stack, node = [], frozenset(literals)
        if node not in self.waiting:
            raise ProofError("a subtree is not one that the proof has left open")
        self.waiting.remove(node)
        return node

    def follow(self, kind: str, content: Any, claim: Claim) -> None:
        if kind == "subtree":
            self.stack = [self.take(content)]
        elif self.stack:
            self.stack += _step(kind, content, self.stack.pop(), claim)
        else:
            raise ProofError("a step follows the end of its subtree")


def check_plane(records: Iterable[Any], claim: Claim) -> None:
    proof = PlaneProof()
    for kind, content in records:
        proof.follow(kind, content, claim)
    if proof.open:
        raise ProofError("the proof is incomplete: it leaves a subtree open")


def branched(literal: int, fixed: Fixed, table: ExactTable) -> list[Fixed]:
    """The node with the literal's negation, and the node with the literal."""
    if literal in fixed or -literal in fixed or whole(abs(literal), 1) > len(table.rows):
        raise ProofError(f"row {abs(literal)} is not free to branch on")
    return [fixed | {-literal}, fixed | {literal}]


def deduced(conflict: list[int], free_rows: int, fixed: Fixed, table: ExactTable) -> list[Fixed]:
    """The node with the conflict's one free row wrong, or nothing if the conflict has no free row."""
    free = table.free_rows(conflict, fixed)
    if len(free) != free_rows:
        raise ProofError(f"the conflict {conflict} has too many or too few free rows for its step")
    return [fixed | {-row} for row in free]


def _step(kind: str, content: Any, fixed: Fixed, claim: Claim) -> list[Fixed]:
    """The nodes that remain of this one after the step, the next one last."""
    if kind == "branch":
        return branched(content, fixed, claim.table)
    if kind != "leaf":
        return deduced(content, {"fix": 1, "empty": 0}[kind], fixed, claim.table)
    if _leaf_ticks(content, fixed, claim) <= (claim.bound - 1) * claim.ticks:
        raise ProofError(f"a leaf does not reach the bound {amount(float(claim.bound * claim.table.unit))}")
    return []


def _leaf_ticks(packing: Any, fixed: Fixed, claim: Claim) -> int:
    """The weight fixed wrong, plus the amounts of the conflicts, which together may not overload a row."""
    table, weights, constant, _, ticks = claim
    reached = ticks * (constant + sum(weights[-literal] for literal in fixed if literal < 0))
    loads: Counter[int] = Counter()
    for share, conflict in packing:
        reached += whole(share, 0)
        for row in table.free_rows(conflict, fixed):
            loads[row] += share
    for row, load in loads.items():
        if load > ticks * weights[row]:
            raise ProofError(f"a leaf's conflicts count row {row} for more than its weight")
    return reached
