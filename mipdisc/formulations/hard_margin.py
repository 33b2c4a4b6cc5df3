"""The SVM with the hard-margin loss of Brooks (2011), reconstructed, with a weight for each row.

    s_i     +1 for a positive row and -1 for a negative one
    c_i     the weight of row i
    w, b    the weights and the offset
    z       1 for a row that is wrong or inside the margin

    minimise    |w|^2 / 2 + C sum c_i z_i
    subject to  s_i (w.x_i - b) >= 1 - M_i z_i

With `norm=1` the first term is sum |w_j|, so that the model is linear. `wrong[row]` is z, so it is also 1
for a row that is on the right side but inside the margin.
"""

from dataclasses import replace

import numpy as np
import pyomo.environ as pyo

from mipdisc.arrays import Floats
from mipdisc.bounds import Scope
from mipdisc.deadline import Deadline
from mipdisc.formulations.kit.algebra import Assignment, Model, add_common_names, dot, scorer
from mipdisc.formulations.kit.big_m import farthest
from mipdisc.formulations.kit.builder import finish, formulation
from mipdisc.formulations.kit.link import Link
from mipdisc.formulations.kit.norms import add_norm, assign_norm, largest_norm, norm_scaling
from mipdisc.formulations.kit.placement import plane_of
from mipdisc.formulations.kit.registry import require_number
from mipdisc.formulations.kit.sample import Sample, sample_of
from mipdisc.geometry.margin_frame import KEPT
from mipdisc.heuristics import find_rule
from mipdisc.heuristics.margins import margin_search
from mipdisc.prices import Prices
from mipdisc.problem import Problem
from mipdisc.rule import Rule

QUICK_BUDGET = 0.01  # of the heuristic, for the solution from which big-M is derived
LARGEST_SAFE_M = 1e4  # with a larger big-M, solvers prove false optima, so their bound is not taken as true


def margin_prices(problem: Problem, *, C: float, norm: int, standardise: bool, **_: object) -> Prices:
    """The objective in the table's own units. A constant feature gets a price too, so no rule uses it."""
    require_number("C", C)
    scaling = norm_scaling(problem, norm, standardise)(problem.X[problem.weights > 0])
    spreads = np.where(scaling.backward.any(axis=0), np.abs(scaling.backward).sum(axis=0), 1.0)
    prices = Prices(per_row=float(C), margin=1.0)
    return replace(prices, per_square=spreads**2) if norm == 2 else replace(prices, per_unit=spreads)


@formulation("hard_margin", counts_errors=False, prices=margin_prices, heuristic=margin_search)
def build_hard_margin(
    problem: Problem,
    *,
    C: float = 1.0,
    norm: int = 2,
    standardise: bool = True,
    big_m: float | None = None,
    cuts: bool = False,
) -> Model:
    """The plane with the best balance between a wide margin and few rows that are wrong or inside it.

    Args:
        problem: The table and its weights.
        C: The price of a row that is wrong or inside the margin. A smaller one gives a wider margin.
        norm: 2 for Brooks's model, which needs a solver of quadratic programs, or 1 for a linear model.
        standardise: False to measure the norm in the table's own units.
        big_m: One M for all rows. By default each row gets one that is known to keep an optimum.
        cuts: Whether the model gets conflict cuts.
    """
    sample = sample_of(problem, norm_scaling(problem, norm, standardise))
    if big_m is not None:
        require_number("big_m", big_m)
    by_row = m_by_row(sample, norm) if big_m is None else np.full(len(sample.rows), float(big_m))
    M, sign = sample.by_row(by_row), sample.by_row(sample.signs)

    model = pyo.ConcreteModel("hard_margin")
    model.w = pyo.Var(sample.coordinates)
    model.b = pyo.Var()
    model.z = pyo.Var(sample.rows, domain=pyo.Binary)
    score, loss = scorer(sample, model.w), dot((C * sample.costs).tolist(), model.z.values())

    model.norm_and_loss = pyo.Objective(expr=add_norm(model, norm) + loss)
    model.side = pyo.Constraint(
        sample.rows, rule=lambda m, i: sign[i] * (score(i) - m.b) + M[i] * m.z[i] >= 1
    )

    add_common_names(model, sample, [(model.w, model.b)], model.z)
    is_safe = big_m is None and by_row.max() <= LARGEST_SAFE_M
    return finish(model, sample, assign=_assign, scope=Scope.FAMILY if is_safe else Scope.MODEL)


def m_by_row(sample: Sample, norm: int) -> Floats:
    """An M for each row that keeps an optimum.

    Any solution's objective limits the optimum's norm. Unless the optimum is a constant rule, which needs an
    M of 2, it keeps a row of each class. So row i falls short of the margin by at most that norm times its
    distance from the farthest row of its own class.
    """
    problem, distances = sample.problem, np.empty(len(sample.rows))
    known = problem.objective(find_rule(problem, Deadline(), method=margin_search, budget=QUICK_BUDGET))
    for own in (sample.positive, ~sample.positive):
        if own.any():
            distances[own] = farthest(sample.points[own], sample.points[own], 2 if norm == 2 else np.inf)
    return np.maximum(2.0, largest_norm(known, norm) * distances)


def _assign(model: Model, link: Link, rule: Rule) -> Assignment:
    """The rule's plane at its own scale, which is part of a solution here."""
    sample = link.sample
    w, b = plane_of(sample, rule)
    yield model.b, b
    yield from assign_norm(model, w)
    is_charged = sample.signs * (sample.points @ w - b) < KEPT
    yield from zip(model.z.values(), (1.0 * is_charged).tolist(), strict=True)
