"""The ramp loss of Brooks (2011), reconstructed, by default with a 1-norm so that the model is linear.

    s_i     +1 for a positive row and -1 for a negative one, with features standardised by weight by default
    w, b    the weights and the offset; size_j is at least |w_j|
    xi      how far a row falls short of a margin of 1, up to 2
    z       1 for a row past the ramp, whose loss is 2 however far away it is

    minimise    sum size_j + C sum c_i (xi_i + 2 z_i)
    subject to  s_i (w.x_i - b) >= 1 - xi_i - M_i z_i

With `norm=2` the first term is |w|^2 / 2, as in the paper.
The objective is not the errors: `wrong[row]` is the row's loss, which is at least 1 for a wrong row.
This file uses mipdisc's public names only, as a formulation of the user's own would.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import highspy
import numpy as np
import pyomo.environ as pyo

from mipdisc import Problem, Rule
from mipdisc.formulations import kit

SEARCHED_ROWS = 2_000  # on a larger table the builder takes M from the constant rule, with no search
MOST_ROUNDS = 30
PAST_RAMP = -1 - 1e-7  # the margin below which a row's loss no longer grows


class RampPlane(NamedTuple):
    objective: float
    w: np.ndarray
    b: float


class RampSearch:
    """Local optima of the ramp loss on fixed points, for any prices C c_i of the rows' losses.

    It solves a hinge LP on the rows kept, drops those past the ramp, and repeats. The LP is in its dual form,
    where dropping a point or changing C changes only the columns' bounds, so each solve takes few pivots.
    For the 2-norm the dual is a QP, with one more column for each weight.
    """

    def __init__(self, points: np.ndarray, signs: np.ndarray, norm: int = 1) -> None:
        self.points, self.signs, self.norm = points, signs, norm
        count, features = points.shape
        self.columns = np.arange(count, dtype=np.int32)
        self.lp = highspy.Highs()
        self.lp.silent()
        self.lp.setOptionValue("presolve", "off")
        self.lp.addVars(count, np.zeros(count), np.zeros(count))
        self.lp.changeColsCost(count, self.columns, -np.ones(count))
        for values, limit in (
            *((signs * points[:, j], 1.0 * (norm == 1)) for j in range(features)),
            (signs, 0.0),
        ):
            self.lp.addRow(-limit, limit, count, self.columns, values)
        if norm == 2:
            for j in range(features):
                self.lp.addCol(0.0, -np.inf, np.inf, 1, np.array([j], np.int32), np.array([-1.0]))
            starts = np.maximum(np.arange(count + features, dtype=np.int32) - count, 0)
            squared = np.arange(count, count + features, dtype=np.int32)
            triangular = int(highspy.HessianFormat.kTriangular)
            self.lp.passHessian(count + features, features, triangular, starts, squared, np.ones(features))

    def best(self, prices: np.ndarray, deadline: kit.Deadline) -> RampPlane:
        """The best of the two constant rules, and of descents from two starts.

        The first start is the plain hinge plane. Far rows with the wrong label can turn that one around, so
        the second gives rows less weight the further they lie from the middle.
        """
        found = [self._priced(np.zeros(self.points.shape[1]), b, prices) for b in (1.0, -1.0)]
        distances = np.square(self.points).sum(axis=1)
        typical = np.quantile(distances, 0.5, weights=prices, method="inverted_cdf") or 1.0
        for limits in prices, prices / np.maximum(1.0, distances / typical) ** 2:
            found += self._descent(limits, prices, deadline)
        least = min(solution.objective for solution in found)
        return next(solution for solution in found if solution.objective <= least * (1 + 1e-9))

    def _descent(self, limits: np.ndarray, prices: np.ndarray, deadline: kit.Deadline) -> list[RampPlane]:
        path: list[RampPlane] = []
        while len(path) < MOST_ROUNDS and (plane := self._hinge_plane(limits, deadline)):
            path.append(self._priced(*plane, prices))
            kept = prices * (self._margins(*plane) >= PAST_RAMP)
            if np.array_equal(kept, limits):
                break
            limits = kept
        return path

    def _hinge_plane(self, prices: np.ndarray, deadline: kit.Deadline) -> tuple[np.ndarray, float] | None:
        if deadline.expired:
            return None
        self.lp.changeColsBounds(len(prices), self.columns, np.zeros(len(prices)), prices)
        self.lp.setOptionValue("time_limit", self.lp.getRunTime() + deadline.remaining)
        self.lp.run()
        if self.lp.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        duals = np.array(self.lp.getSolution().row_dual)
        return -np.where(np.abs(duals[:-1]) > 1e-10, duals[:-1], 0.0), float(duals[-1])

    def _margins(self, w: np.ndarray, b: float) -> np.ndarray:
        return self.signs * (self.points @ w - b)

    def _priced(self, w: np.ndarray, b: float, prices: np.ndarray) -> RampPlane:
        size = np.abs(w).sum() if self.norm == 1 else w @ w / 2
        return RampPlane(float(size + prices @ np.clip(1 - self._margins(w, b), 0, 2)), w, b)


def ramp_start(
    problem: Problem, deadline: kit.Deadline, *, C: float = 1.0, norm: int = 1, standardise: bool = True
) -> Rule:
    """A good plane for the model `ramp`, at the scale that it has there."""
    kit.require_number("C", C)
    live = problem.weights > 0
    X, weights = problem.X[live], problem.weights[live]
    scaling = kit.norm_scaling(problem, norm, standardise)(X)
    search = RampSearch(scaling.points(X), np.where(problem.y[live], 1.0, -1.0), norm)
    _, w, b = search.best(C * weights, deadline)
    if not w.any():
        return problem.rule([], b < 0)
    return problem.rule([(*scaling.in_users_units(w, b), True)], False)


@kit.formulation("ramp", counts_errors=False, start=ramp_start)
def build_ramp(problem: Problem, *, C: float = 1.0, norm: int = 1, standardise: bool = True) -> Any:
    """The plane with a wide margin, on which no row can pull by more than a fixed amount.

    Args:
        problem: The table and its weights.
        C: The price of the loss against that of the weights. A smaller one gives a wider margin.
        norm: 1 for a linear model, or 2 for Brooks's, which needs a solver of quadratic programs.
        standardise: False to measure the norm in the table's own units.
    """
    kit.require_number("C", C)
    sample = kit.sample_of(problem, kit.norm_scaling(problem, norm, standardise))
    M, sign = sample.by_row(big_m(sample, C, norm)), sample.by_row(sample.signs)

    model = pyo.ConcreteModel("ramp")
    model.w = pyo.Var(sample.coordinates)
    model.b = pyo.Var()
    size = kit.add_norm(model, norm)
    model.xi = pyo.Var(sample.rows, bounds=(0, 2))
    model.z = pyo.Var(sample.rows, domain=pyo.Binary)
    score, prices = kit.scorer(sample, model.w), C * sample.costs

    loss = kit.dot([*prices.tolist(), *(2 * prices).tolist()], [*model.xi.values(), *model.z.values()])
    model.norm_and_loss = pyo.Objective(expr=size + loss)
    model.side = pyo.Constraint(
        sample.rows, rule=lambda m, i: sign[i] * (score(i) - m.b) + m.xi[i] + M[i] * m.z[i] >= 1
    )

    kit.add_common_names(model, sample, [(model.w, model.b)], lambda i: model.xi[i] + 2 * model.z[i])
    return kit.finish(model, sample, assign=_assign)


def big_m(sample: kit.Sample, C: float, norm: int = 1) -> np.ndarray:
    """An M for each row that keeps an optimum.

    Any solution's objective bounds the optimum's norm. Moving the offset to within 1 of the overlap of
    the classes' scores raises no loss, and row i is then at most that norm times its reach, plus 1, astray.
    """
    prices = C * sample.costs
    objective = 2 * min(prices[sample.positive].sum(), prices[~sample.positive].sum())
    if len(sample.rows) <= SEARCHED_ROWS:
        objective = RampSearch(sample.points, sample.signs, norm).best(prices, kit.Deadline()).objective
    return 2 + kit.largest_norm(objective, norm) * kit.reach(sample, np.inf if norm == 1 else 2)


def _assign(model: Any, link: kit.Link, rule: Rule) -> Iterator[tuple[Any, float]]:
    """The rule's plane at its own scale, which is part of a solution here."""
    sample = link.sample
    w, b = kit.plane_of(sample, rule)
    shortfalls = np.maximum(0.0, 1 - sample.signs * (sample.points @ w - b))
    yield model.b, b
    yield from kit.assign_norm(model, w)
    yield from zip(model.xi.values(), np.where(shortfalls > 2, 0.0, shortfalls).tolist(), strict=True)
    yield from zip(model.z.values(), (1.0 * (shortfalls > 2)).tolist(), strict=True)
