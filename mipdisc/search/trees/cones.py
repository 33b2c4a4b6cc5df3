"""What a node knows of the upper planes: a cone for each, and the rows that are sure to get past them.

At each level a row may be fixed *right* (1), on the side of its own class, or *wrong* (-1). So a plane takes
the rows of its own class that are right and those of the other class that are wrong. The rest go on.
"""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.geometry.conflict_lp import ZERO
from mipdisc.geometry.separation import separate
from mipdisc.search.trees.rows import Shape, TreeRows
from mipdisc.search.trees.witnesses import is_conflict, try_rows


class Deduction(NamedTuple):
    """A conflict of these fixed rows at one level: with a `row`, which it makes wrong, or on their own."""

    level: int
    fixed: Ints
    row: int | None


class Cones:
    """The fixed rows of each upper plane. A row of the other class that reaches a pure plane is right.

    Attributes:
        sides: By level and row: 1, -1, or 0 for a free row.
        binding: The fixed rows that do not follow from the others.
        deductions: What `tightened` found, for a certificate.
    """

    def __init__(self, rows: TreeRows, shape: Shape) -> None:
        levels, (count, d) = len(shape.gives), rows.vectors.shape
        self.rows, self.shape = rows, shape
        self.own = np.array([rows.positive == gives for gives in shape.gives])
        self.sides = np.zeros((levels, count), np.int8)
        self.binding = np.zeros((levels, count), bool)
        self.deductions: list[Deduction] = []
        self._tightened: Cones | None = None
        self._witnesses = np.zeros((levels, count, d))  # for each free row, a plane that has it right, or 0
        self._seen = self.binding.copy()  # the binding rows that the witnesses are known to keep

    def _copy(self) -> "Cones":
        """The witnesses are shared, until `tightened` changes them."""
        twin = copy(self)
        twin.sides, twin.binding, twin.deductions, twin._tightened = (
            self.sides.copy(),
            self.binding.copy(),
            [],
            None,
        )
        return twin

    def fixing(self, level: int, row: int, side: int) -> "Cones":
        child = self._copy()
        child.sides[level, row], child.binding[level, row] = side, True
        return child

    @property
    def empty(self) -> bool:
        return bool(self.deductions and self.deductions[-1].row is None)

    def reaching(self, level: int) -> Mask:
        """The rows that none of the planes above this level can take."""
        return np.all(self.sides[:level] == np.where(self.own[:level], -1, 1), axis=0)

    def lost(self) -> Mask:
        """The rows inside a region that an upper plane cuts off."""
        return np.any((self.sides < 0) & ~self.own, axis=0)

    def counted(self) -> Mask:
        """The rows that are errors if the last plane has them wrong, apart from those already lost."""
        counted = self.reaching(len(self.sides))
        if not self.shape.pure:  # a row of the inner class is an error whichever plane cuts it off
            counted |= ~self.own[0] & ~self.lost()
        return counted & (self.rows.weights > 0)

    def tightened(self, stop: Mask) -> tuple["Cones", float]:
        """These cones with every row fixed wrong that they cannot have right, and the work that this took.

        Several proofs may reach the same node, so the result is kept.
        """
        if self._tightened:
            return self._tightened, 0.0
        tightened = self._copy()
        work, self._tightened = tightened._tighten(stop), tightened
        return tightened, work

    def _tighten(self, stop: Mask) -> float:
        work = 0.0
        self._witnesses, self._seen = self._witnesses.copy(), self._seen.copy()
        for level, sides in enumerate(self.sides):
            arriving = self.reaching(level)
            if self.shape.pure:
                kept_out = arriving & ~self.own[level]
                sides[kept_out], self.binding[level, kept_out] = 1, True
            else:
                arriving &= self.rows.weights > 0
            fresh = self._newly_fixed(level)
            if len(fresh) and (contradiction := self._contradiction(level, fresh, stop)):
                self.deductions.append(contradiction)
                break
            doubtful = np.flatnonzero(arriving & (sides == 0) & ~self._witnesses[level].any(axis=1))
            found, cost = self._fix_implied(level, doubtful, stop)
            self.deductions, work = self.deductions + found, work + cost
        return work

    def literals(self, level: int, chosen: Ints) -> Floats:
        """The vectors of these rows, negated for those that are fixed wrong."""
        return self.rows.vectors[chosen] * np.where(self.sides[level, chosen] < 0, -1.0, 1.0)[:, None]

    def certificate_steps(self) -> Iterator[list[object]]:
        """The deductions, as steps of a certificate."""
        for level, fixed, row in self.deductions:
            names = (self.sides[level, fixed] * self.rows.names[fixed]).tolist()
            if row is None:
                yield ["void", level + 1, names]
            else:
                yield ["force", level + 1, [*names, int(self.rows.names[row])]]

    def _newly_fixed(self, level: int) -> Ints:
        """The binding rows that have come since the last call. Forgets the witnesses that they rule out."""
        fresh = np.flatnonzero(self.binding[level] & ~self._seen[level])
        self._seen[level], witnesses = self.binding[level], self._witnesses[level]
        known = np.flatnonzero(witnesses.any(axis=1))
        witnesses[known[(witnesses[known] @ self.literals(level, fresh).T < -ZERO).any(axis=1)]] = 0.0
        return fresh

    def _contradiction(self, level: int, fresh: Ints, stop: Mask) -> Deduction | None:
        """A conflict among the fixed rows. After a branch, one LP for its row mostly shows there is none."""
        fixed = np.flatnonzero(self.binding[level])
        vectors = self.literals(level, fixed)
        if len(fresh) == 1 < len(fixed):
            is_fresh = fixed == fresh[0]
            if try_rows(vectors[~is_fresh], vectors[is_fresh], self.rows.tolerance, stop)[0].any():
                return None
        conflict = separate(vectors).conflict
        if conflict is None or not is_conflict(vectors[conflict], self.rows.tolerance):
            return None
        return Deduction(level, fixed[conflict], None)

    def _fix_implied(self, level: int, doubtful: Ints, stop: Mask) -> tuple[list[Deduction], float]:
        """Give each of these rows a witness, or a conflict that fixes it. Doubt leaves a row free."""
        fixed = np.flatnonzero(self.binding[level])
        self._witnesses[level, doubtful], conflicts, work = try_rows(
            self.literals(level, fixed), self.rows.vectors[doubtful], self.rows.tolerance, stop
        )
        self.sides[level, doubtful[list(conflicts)]] = -1
        return [Deduction(level, fixed[members], doubtful[i]) for i, members in conflicts.items()], work
