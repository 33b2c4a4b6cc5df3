"""SLIM, the supersparse linear integer model of Ustun and Rudin (2016), reconstructed, with weighted rows.

    s_i     +1 for a positive row and -1 for a negative one; equal rows of one class are merged
    c_i     the weight of row i
    w, b    the weights, whole numbers in [-K, K], and the offset, a whole number
    z       1 for a row that is wrong or has a score of 0
    used    1 for a column with a weight that is not 0
    size    |w_j|

    minimise    sum c_i z_i + sum feature_price_k used_k + weight_price sum size_j
    subject to  s_i (w.x_i - b) + M_i z_i >= margin
                -size_j <= w_j <= size_j
                size_j <= K used_k          for the column k of feature j

If all values are multiples of one step, so are all scores. A margin of that step then excludes no rule.
"""

from collections.abc import Mapping

import numpy as np
import pyomo.environ as pyo

from mipdisc.arrays import Floats
from mipdisc.bounds import Scope
from mipdisc.errors import InputError
from mipdisc.formulations.kit.algebra import Assignment, Model, add_common_names, dot, scorer
from mipdisc.formulations.kit.big_m import safe_margin
from mipdisc.formulations.kit.builder import finish, formulation
from mipdisc.formulations.kit.link import Link
from mipdisc.formulations.kit.placement import plane_of
from mipdisc.formulations.kit.registry import require_number
from mipdisc.formulations.kit.sample import sample_of
from mipdisc.formulations.kit.scaling import Scaling
from mipdisc.formulations.kit.side_constraints import add_error_caps, columns_of, features_of, grid_step
from mipdisc.heuristics.priced import priced_search
from mipdisc.prices import Prices
from mipdisc.problem import Problem
from mipdisc.rule import Rule

USUAL_SHARE = 0.01  # of the rows' weight: the default price of a column
LEAST_MARGIN = 1e-4  # a hundred times the solvers' feasibility tolerances

FeaturePrice = float | Mapping[str, float] | None


def slim_prices(
    problem: Problem, *, feature_price: FeaturePrice, weight_price: float | None, **_: object
) -> Prices:
    problem.require_two_classes("slim")
    constraints = problem.constraints
    if not constraints.integer_weights:
        raise InputError("slim needs a limit on its whole weights: give integer_weights, such as 10")
    if constraints.limits or constraints.plane:
        raise InputError(
            "slim cannot honour max_disparity: use integer_weights and max_features without slim"
        )
    per_column = _column_prices(problem, feature_price)
    if weight_price is None:  # all the weights together then cost less than any one row or column
        costs = np.append(problem.weights, per_column)
        weight_price = 0.5 * costs[costs > 0].min() / (constraints.integer_weights * len(problem.features))
    require_number("weight_price", weight_price, zero=True)
    per_unit = np.full(len(problem.features), float(weight_price))
    return Prices(per_column=per_column, per_unit=per_unit, whole_offset=True)


def _column_prices(problem: Problem, given: FeaturePrice) -> Floats:
    names = [column.name for column in problem.columns]
    prices = dict.fromkeys(names, USUAL_SHARE * float(problem.weights.sum()))
    if given is None:
        given = {}
    for name, price in (given if isinstance(given, Mapping) else dict.fromkeys(names, given)).items():
        if str(name) not in prices:
            raise InputError(f"feature_price names {name!r}, which is not a column of the table")
        require_number("feature_price", price, zero=True)
        prices[str(name)] = float(price)
    return np.array(list(prices.values()))


@formulation("slim", counts_errors=False, side_constraints=True, prices=slim_prices, heuristic=priced_search)
def build_slim(
    problem: Problem,
    *,
    feature_price: FeaturePrice = None,
    weight_price: float | None = None,
    margin: float | None = None,
    cuts: bool = False,
) -> Model:
    """A scoring system with few columns and small whole weights. The problem must have `integer_weights`.

    Args:
        problem: The table, its weights and its side constraints.
        feature_price: The errors that a column must save to be worth using: one number, or a number by
            column name. A column without a price costs 1% of the rows' weight.
        weight_price: The price of each unit of weight. By default it is so small that it only breaks ties.
        margin: The least signed score of a row that is not charged. By default it is the step of the table's
            values, or the least that solvers can tell from 0 if that is more.
        cuts: Whether the model gets conflict cuts.
    """
    assert problem.prices
    (per_column, per_unit), constraints = problem.prices.linear(), problem.constraints
    K = constraints.integer_weights or 0
    sample = sample_of(problem, _shifted_by_whole_numbers, merge=True)
    largest_scores = K * np.abs(sample.points).sum(axis=1)
    largest_offset, step = float(np.ceil(largest_scores.max())) + 1, grid_step(problem.X[sample.source])
    least_margin = max(LEAST_MARGIN, safe_margin(2 * largest_offset))
    if margin is None:
        margin = min(max(step, least_margin), 1.0)
    require_number("margin", margin)
    M, sign = sample.by_row(largest_scores + largest_offset + margin), sample.by_row(sample.signs)
    features, column = features_of(sample), columns_of(sample).tolist()
    signs = constraints.signs[features].tolist()

    model = pyo.ConcreteModel("slim")
    model.w = pyo.Var(
        sample.coordinates,
        domain=pyo.Integers,
        bounds=lambda _, j: (-K * (signs[j] <= 0), K * (signs[j] >= 0)),
    )
    model.b = pyo.Var(domain=pyo.Integers, bounds=(-largest_offset, largest_offset))
    model.z = pyo.Var(sample.rows, domain=pyo.Binary)
    model.used = pyo.Var(sorted(set(column)), domain=pyo.Binary)
    model.size = pyo.Var(sample.coordinates, bounds=(0, K))
    score = scorer(sample, model.w)

    model.errors_and_prices = pyo.Objective(
        expr=dot(sample.costs.tolist(), model.z.values())
        + dot(per_column[list(model.used)].tolist(), model.used.values())
        + dot(per_unit[features].tolist(), model.size.values())
    )
    model.side = pyo.Constraint(
        sample.rows, rule=lambda m, i: sign[i] * (score(i) - m.b) + M[i] * m.z[i] >= margin
    )
    model.size_above = pyo.Constraint(sample.coordinates, rule=lambda m, j: m.size[j] >= m.w[j])
    model.size_below = pyo.Constraint(sample.coordinates, rule=lambda m, j: m.size[j] >= -m.w[j])
    model.size_if_used = pyo.Constraint(
        sample.coordinates, rule=lambda m, j: m.size[j] <= K * m.used[column[j]]
    )
    if constraints.max_features:
        model.max_features = pyo.Constraint(expr=sum(model.used.values()) <= constraints.max_features)
    add_error_caps(model, sample, model.z)

    add_common_names(model, sample, [(model.w, model.b)], model.z)
    has_every_rule = least_margin <= margin <= step
    return finish(model, sample, assign=_assign, scope=Scope.FAMILY if has_every_rule else Scope.MODEL)


def _shifted_by_whole_numbers(X: Floats) -> Scaling:
    """The table's own units, around its rounded medians, so that the offset stays whole and M is small.

    A constant feature with a fraction keeps its coordinate, since it can add what a whole offset cannot.
    """
    centre = np.median(X, axis=0).round()
    kept = np.eye(len(centre))[(centre != X).any(axis=0)]
    return Scaling(centre, kept.T, kept)


def _assign(model: Model, link: Link, rule: Rule) -> Assignment:
    sample = link.sample
    w, b = plane_of(sample, rule)
    b = float(np.clip(b, *model.b.bounds))
    margin = model.side[sample.rows[0]].lb
    is_charged = sample.signs * (sample.points @ w - b) < margin * (1 - 1e-6)
    used = set(columns_of(sample)[w != 0].tolist())
    yield model.b, b
    yield from zip(model.w.values(), w.tolist(), strict=True)
    yield from zip(model.size.values(), np.abs(w).tolist(), strict=True)
    yield from ((variable, float(column in used)) for column, variable in model.used.items())
    yield from zip(model.z.values(), (1.0 * is_charged).tolist(), strict=True)
