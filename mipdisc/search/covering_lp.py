"""The covering LP: the cheapest fractional choice of wrong rows that has a row of every known conflict.

It bounds one plane, or the last plane of an SPS tree whose pure first plane may take some of the rows. With
z_i for how wrong row i is, and v_i for how far the first plane takes it:

    minimise    sum c_i z_i
    subject to  sum of z_i + v_i over a conflict >= 1
                sum of v_i over a clique <= 1

A clique is a set of rows no two of which a pure plane can take together.
"""

from collections.abc import Sequence

import highspy
import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.deadline import Deadline
from mipdisc.search.trees.witnesses import is_conflict


class CoveringLp:
    """Its columns are each z and then each v, and each cut is `sign * sum of its columns >= sign`.

    Args:
        free: The rows that have a v. A clique is a list of places in it.
        tolerance: How far from 0 a conflict's combination may be. One that is further is not added.
            With None, the conflicts are taken as they are given.
    """

    def __init__(
        self, rows: Floats, weights: Floats, tolerance: float | None, free: Ints | None = None
    ) -> None:
        free = np.empty(0, np.int64) if free is None else free
        self.rows, self.tolerance = rows, tolerance
        self.free, self.count, self.scale = free, len(weights), weights.max()
        self.costs = np.append(weights / self.scale, np.zeros(len(free)))
        self.values, self.bound = np.zeros(len(self.costs)), 0.0
        self.cuts: dict[bytes, tuple[float, Ints]] = {}
        self.highs = highspy.Highs()
        self.highs.silent()
        self.highs.addVars(len(self.costs), self.values, self.values + 1)
        self.highs.changeColsCost(len(self.costs), np.arange(len(self.costs), dtype=np.int32), self.costs)

    @property
    def taken(self) -> Floats:
        return self.values[self.count :]

    def excused(self) -> Floats:
        """z + v, for each row."""
        return self.values[: self.count] + np.bincount(self.free, self.taken, self.count)

    def add(self, conflicts: list[Ints], cliques: Sequence[Ints] = ()) -> bool:
        """Add the cuts that the solution violates. Returns whether there are any."""
        column_of = np.full(self.count, -1)
        column_of[self.free] = self.count + np.arange(len(self.free))
        cuts = [(1.0, np.append(rows, column_of[rows][column_of[rows] >= 0])) for rows in conflicts]
        before = len(self.cuts)
        for sign, columns in cuts + [(-1.0, self.count + clique) for clique in cliques]:
            if self._slack(sign, columns) > -1e-3 or columns.tobytes() in self.cuts:
                continue
            if (
                sign < 0
                or self.tolerance is None
                or is_conflict(self.rows[columns[columns < self.count]], self.tolerance)
            ):
                self.cuts[columns.tobytes()] = sign, columns
                signs = np.full(len(columns), sign)
                self.highs.addRow(sign, highspy.kHighsInf, len(columns), columns.astype(np.int32), signs)
        return len(self.cuts) > before

    def solve(self, deadline: Deadline) -> bool:
        """The bound comes from the duals, in a form that is valid however inexact they are."""
        self.highs.setOptionValue("time_limit", self.highs.getRunTime() + deadline.remaining)
        self.highs.run()
        if self.highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return False
        solution, reduced, total = self.highs.getSolution(), self.costs.copy(), 0.0
        for (sign, columns), dual in zip(self.cuts.values(), solution.row_dual, strict=True):
            if dual > 0:
                reduced[columns] -= sign * dual
                total += sign * dual
        self.values = np.array(solution.col_value).clip(0, 1)
        self.bound = max(self.bound, float(self.scale * (total + reduced.clip(max=0).sum())))
        return True

    def tight(self, slack: float) -> tuple[list[Ints], list[Ints]]:
        """The conflicts and the cliques that have less than this slack."""
        kept = [cut for cut in self.cuts.values() if self._slack(*cut) < slack]
        conflicts = [columns[columns < self.count] for sign, columns in kept if sign > 0]
        return conflicts, [columns - self.count for sign, columns in kept if sign < 0]

    def _slack(self, sign: float, columns: Ints) -> float:
        return sign * (float(self.values[columns].sum()) - 1)
