"""A written model as arrays: what the solver really reads, against which starts and answers are checked."""

import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import highspy
import numpy as np
from scipy import sparse

from mipdisc.arrays import Floats, Ints
from mipdisc.solvers.adapter import Start
from mipdisc.solvers.model_file import quiet_highs, read_model

TOLERANCE = 1e-8


class Matrix:
    """The rows and columns of a model file, in the file's order. The row `ignored` is left out of checks.

    Attributes:
        lp: The linear part of the model.
        quadratic: The lower triangular Q of the objective's term x'Qx. It is empty in a linear model.
        ordered_sets: The SOS constraints.
    """

    def __init__(self, path: Path, ignored: str = "") -> None:
        highs, self.ordered_sets = read_model(path)
        status, row = highs.getRowByName(ignored)
        if status == highspy.HighsStatus.kOk:
            highs.changeRowBounds(row, -highspy.kHighsInf, highspy.kHighsInf)
        self.lp = lp = highs.getLp()
        self.names: list[str] = lp.col_names_
        self.places = {name: j for j, name in enumerate(self.names)}
        self.costs = np.array(lp.col_cost_)
        self.lower, self.upper = np.array(lp.col_lower_), np.array(lp.col_upper_)
        self.integer = np.zeros(len(self.names), dtype=bool)
        self.integer[: len(lp.integrality_)] = [
            kind == highspy.HighsVarType.kInteger for kind in lp.integrality_
        ]
        entries = lp.a_matrix_
        self.rows = sparse.csc_array(
            (entries.value_, entries.index_, entries.start_), shape=(lp.num_row_, lp.num_col_)
        )
        self.quadratic = sparse.csc_array((lp.num_col_, lp.num_col_))
        self.hessian: highspy.HighsHessian | None = None
        if highs.getHessianNumNz():
            self.hessian = hessian = highs.getModel().hessian_
            triangle = sparse.csc_array(
                (hessian.value_, hessian.index_, hessian.start_), self.quadratic.shape
            )
            self.quadratic = triangle - sparse.diags_array(triangle.diagonal() / 2)

    def vector(self, values: Mapping[str, float]) -> Floats:
        return np.array([values.get(name, 0.0) for name in self.names])

    def of_forms(self, forms: Sequence[tuple[float, Mapping[str, float]]]) -> tuple[sparse.csr_array, Floats]:
        """Linear forms of the columns, each a constant and factors by name, as a matrix and a vector."""
        matrix = sparse.lil_array((len(forms), len(self.names)))
        for row, (_, factors) in enumerate(forms):
            for name, factor in factors.items():
                matrix[row, self.places[name]] = factor
        return matrix.tocsr(), np.array([constant for constant, _ in forms])

    def objective(self, values: Mapping[str, float]) -> float:
        vector = self.vector(values)
        return float(self.costs @ vector + vector @ (self.quadratic @ vector) + self.lp.offset_)

    def rounded(self, values: Mapping[str, float], relaxed: Collection[str] = ()) -> dict[str, float] | None:
        """A solver's values with its integers and zeros made exact, or None if they are no solution."""
        vector = self.vector(values)
        whole, loose = np.where(self.integer, vector.round(), vector), self._columns(relaxed)
        whole[loose] = vector[loose]
        for excess in self._excess_members(vector):
            whole[excess] = 0.0
        is_solution = np.abs(whole - vector).max() < 1e-3 and not self._is_garbage(vector)
        return self._named(whole) if is_solution else None

    def _is_garbage(self, vector: Floats) -> bool:
        """Whether a solver's values break a row by far more than any tolerance or rounding explains."""
        return bool((self._row_excess(vector) > 1e-3 * (1 + abs(self.rows) @ np.abs(vector))).any())

    def start(self, values: Mapping[str, float]) -> Start:
        vector = self.vector(values)
        quadratic = float(vector @ (self.quadratic @ vector)) if self.quadratic.nnz else None
        return Start(self._named(vector), self.objective(values), (self.rows @ vector).tolist(), quadratic)

    def completed(self, known: Mapping[str, float], seconds: float) -> dict[str, float] | None:
        """A solution with these values, or None. Columns that are left out get their best values."""
        if len(known) < len(self.names):
            return self.solved(known, seconds)
        vector = self.vector(known)
        excess = [self.lower - vector, vector - self.upper, self._row_excess(vector)]
        excess += (np.abs(vector[members]) for members in self._excess_members(vector))
        return dict(known) if max(part.max(initial=0.0) for part in excess) <= TOLERANCE else None

    def solved(
        self,
        fixed: Mapping[str, float],
        seconds: float,
        margins: tuple[sparse.csr_array, Floats] | None = None,
        relaxed: Collection[str] = (),
    ) -> dict[str, float] | None:
        """The best solution with some columns fixed, or None if there is none.

        With `margins` = (G, h), the best has the largest t in G x + h >= t, and t must be above 0.
        The columns in `relaxed` may be fractional. HiGHS does this work, so under SOS constraints, or under a
        quadratic objective with integers left open, the solution is a good one and need not be the best.
        """
        columns, loose = self._columns(fixed), self._columns(relaxed)
        values, count = np.array(list(fixed.values())), len(self.names)
        if ((values < self.lower[columns] - TOLERANCE) | (values > self.upper[columns] + TOLERANCE)).any():
            return None
        highs, ends = quiet_highs(), time.monotonic() + seconds
        highs.setOptionValue("mip_feasibility_tolerance", 1e-9)
        highs.passModel(self.lp)
        highs.changeColsBounds(len(columns), columns, values, values)
        highs.changeColsIntegrality(len(loose), loose, np.zeros(len(loose), dtype=np.uint8))
        if margins:
            highs.changeColsCost(count, np.arange(count, dtype=np.int32), np.zeros(count))
            highs.addCol(-1.0, 1e-8, 1.0, 0, np.empty(0, dtype=np.int32), np.empty(0))
            rows = sparse.hstack([margins[0], -np.ones((len(margins[1]), 1))], format="csr")
            limits = -margins[1], np.full(rows.shape[0], highspy.kHighsInf)
            highs.addRows(rows.shape[0], *limits, rows.nnz, rows.indptr[:-1], rows.indices, rows.data)
        elif self.quadratic.nnz:  # without its squares, the objective could fall for ever in these columns
            squared = np.unique(self.quadratic.nonzero()).astype(np.int32)
            highs.changeColsCost(len(squared), squared, np.zeros(len(squared)))
        vector = self._keeping_sets(highs, ends)
        if vector is not None and self.quadratic.nnz and not margins:
            vector = self._least_quadratic(highs, vector, np.setdiff1d(self.integer.nonzero(), loose), ends)
        return None if vector is None else self.rounded(self._named(vector), relaxed)

    def _keeping_sets(self, highs: highspy.Highs, ends: float) -> Floats | None:
        """A solution that keeps every SOS constraint, by a depth-first search over which members are 0."""
        everything, lp = np.arange(len(self.names), dtype=np.int32), highs.getLp()
        lower, upper = (np.array(bound[: len(everything)]) for bound in (lp.col_lower_, lp.col_upper_))
        open_nodes = [np.zeros(len(everything), dtype=bool)]
        while open_nodes and time.monotonic() <= ends:
            zero = open_nodes.pop()
            if (lower[zero] > 0).any() or (upper[zero] < 0).any():
                continue
            bounds = np.where(zero, 0.0, lower), np.where(zero, 0.0, upper)
            highs.changeColsBounds(len(everything), everything, *bounds)
            if (vector := self._run(highs, ends)) is None:
                continue
            sets = zip(self.ordered_sets, self._excess_members(vector), strict=True)
            broken = next((s for s, excess in sets if (np.abs(vector[excess]) > TOLERANCE).any()), None)
            if broken is None:
                return vector
            members = self._columns(broken.columns)
            for excess in reversed(_outside_windows(members, broken.level, vector)):
                open_nodes.append(zero | np.isin(everything, excess))
        return None

    def _least_quadratic(self, highs: highspy.Highs, vector: Floats, whole: Ints, ends: float) -> Floats:
        """Keep a solution's integers and the zeros of its SOS, and minimise over the other columns."""
        everything = np.arange(len(vector), dtype=np.int32)
        held = np.unique(np.concatenate([whole, *self._excess_members(vector)])).astype(np.int32)
        highs.changeColsBounds(len(held), held, vector[held].round(), vector[held].round())
        highs.changeColsIntegrality(len(vector), everything, np.zeros(len(vector), dtype=np.uint8))
        highs.changeColsCost(len(vector), everything, self.costs)
        assert self.hessian is not None
        highs.passHessian(self.hessian)
        best = self._run(highs, ends)
        return vector if best is None else best  # HiGHS refuses an objective that is not convex

    def _run(self, highs: highspy.Highs, ends: float) -> Floats | None:
        highs.setOptionValue("time_limit", highs.getRunTime() + max(0.0, ends - time.monotonic()))
        highs.run()
        if highs.getInfo().primal_solution_status != highspy.kSolutionStatusFeasible:
            return None
        return np.array(highs.getSolution().col_value[: len(self.names)])

    def _excess_members(self, vector: Floats) -> list[Ints]:
        """For each SOS constraint, the columns that must be 0 if its largest members are to stay."""
        return [_outside_windows(self._columns(s.columns), s.level, vector)[0] for s in self.ordered_sets]

    def _columns(self, names: Collection[str]) -> np.ndarray:
        return np.array([self.places[name] for name in names], dtype=np.int32)

    def _row_excess(self, vector: Floats) -> Floats:
        activity = self.rows @ vector
        return np.maximum(self.lp.row_lower_ - activity, activity - self.lp.row_upper_)

    def _named(self, vector: Floats) -> dict[str, float]:
        return dict(zip(self.names, (vector + 0.0).tolist(), strict=True))


def _outside_windows(members: Ints, level: int, vector: Floats) -> list[Ints]:
    """For each run of `level` neighbours in an SOS, the other members. The largest run comes first."""
    firsts = range(max(1, len(members) - level + 1))
    ranked = sorted(firsts, key=lambda first: -np.abs(vector[members[first : first + level]]).sum())
    return [np.delete(members, slice(first, first + level)) for first in ranked]
