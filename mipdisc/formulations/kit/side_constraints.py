"""A problem's side constraints as rows of a single-plane model whose coordinates are its features."""

import numpy as np
import pyomo.environ as pyo

from mipdisc.arrays import Floats, Ints
from mipdisc.errors import InputError
from mipdisc.formulations.kit.algebra import (
    Assignment,
    ByRow,
    Model,
    Term,
    combination,
    dot,
    scaled_planes,
    terms_of,
)
from mipdisc.formulations.kit.placement import axis
from mipdisc.formulations.kit.sample import Sample
from mipdisc.problem import Problem

MAX_DECIMALS = 6


def features_of(sample: Sample) -> Ints:
    """The feature behind each coordinate."""
    return np.abs(sample.scaling.forward).argmax(axis=0)


def columns_of(sample: Sample) -> Ints:
    """The table's column behind each coordinate."""
    return sample.problem.column_of[features_of(sample)]


def grid_step(X: Floats) -> float:
    """The largest power of ten, at most 1, of which every value is a whole multiple; 0 if there is none.

    Under whole-number weights, two scores that differ then differ by at least this step.
    """
    return next((10.0**-k for k in range(MAX_DECIMALS + 1) if np.array_equal(X.round(k), X)), 0.0)


def add_side_constraints(model: Model, sample: Sample, w: list[Term], wrong: ByRow, K: float) -> None:
    """Bound the weights `w`, of which none need be larger than K, and add rows on them and on `wrong`.

    The linear constraints are written later, by `add_linear_constraints`, since they need the common names.
    """
    add_weight_limits(model, sample, w, K)
    add_error_caps(model, sample, wrong)


def add_weight_limits(model: Model, sample: Sample, w: list[Term], K: float) -> None:
    constraints = sample.problem.constraints
    if constraints.integer_weights:
        for weight in w:
            weight.domain, weight.bounds = pyo.Integers, (-K, K)
    for j, sign in enumerate(constraints.signs[features_of(sample)]):
        if sign:
            w[j].bounds = (0, w[j].ub) if sign > 0 else (w[j].lb, 0)
    if constraints.max_features:
        column = columns_of(sample).tolist()
        model.used = pyo.Var(sorted(set(column)), domain=pyo.Binary)
        model.used_above = pyo.Constraint(sample.coordinates, rule=lambda m, j: w[j] <= K * m.used[column[j]])
        model.used_below = pyo.Constraint(
            sample.coordinates, rule=lambda m, j: w[j] >= -K * m.used[column[j]]
        )
        model.max_features = pyo.Constraint(expr=sum(model.used.values()) <= constraints.max_features)


def add_error_caps(model: Model, sample: Sample, wrong: ByRow) -> None:
    """One row for each class that has a cap, for any number of classes."""

    def within_allowance(m: Model, k: int) -> object:
        costs, rows = sample.costs[sample.classes == k], np.array(sample.rows)[sample.classes == k]
        lost = dot((costs / costs.min()).tolist(), terms_of(wrong, rows.tolist()))
        return lost <= sample.problem.allowances[k] / costs.min()

    capped = [k for k, rate in enumerate(sample.problem.constraints.max_error_rates) if rate < 1]
    model.max_error_rate = pyo.Constraint(capped, rule=within_allowance)


def add_linear_constraints(model: Model, sample: Sample) -> None:
    """Write the problem's linear constraints on the plane and its limits on the wrong rows."""
    problem, scaling = sample.problem, sample.scaling
    if plane := problem.constraints.plane:
        ((w, b),) = scaled_planes(model)
        # The weights are `forward @ w` and the offset is `b + centre @ forward @ w`.
        to_users = np.vstack([scaling.forward, scaling.centre @ scaling.forward])

        def product(line: Floats) -> Term:
            factors = np.append(line @ to_users, line[-1])
            return combination((factors / (np.abs(factors).max() or 1.0)).tolist(), [*w, b])

        model.plane_equal = pyo.Constraint(
            range(len(plane.equal)), rule=lambda _, k: product(plane.equal[k]) == 0
        )
        model.plane_at_least = pyo.Constraint(
            range(len(plane.at_least)), rule=lambda _, k: product(plane.at_least[k]) >= 0
        )
    if limits := problem.constraints.limits:
        live = sample.home >= 0
        if limits.factors[:, ~live].any():
            raise InputError("a limit counts a row of weight 0, which no model has: use the builtin solver")
        flags = [model.wrong[row].expr for row in sample.rows]

        def within_limit(_: Model, k: int) -> object:
            factors = np.bincount(sample.home[live], limits.factors[k, live])
            size, used = np.abs(factors).max() or 1.0, np.flatnonzero(factors).tolist() or [0]
            return (
                dot((factors[used] / size).tolist(), [flags[i] for i in used]) <= limits.tolerated[k] / size
            )

        model.wrong_limit = pyo.Constraint(range(len(limits.most)), rule=within_limit)


def gaining_rows_of(problem: Problem) -> Ints:
    """The rows for which calling a right row wrong could help to satisfy one of the problem's limits."""
    limits = problem.constraints.limits
    return np.flatnonzero((limits.factors < 0).any(axis=0) if limits else [])


def needs_every_offset(problem: Problem) -> bool:
    """Whether moving a plane's offset so that more rows are right could break one of the constraints."""
    plane = problem.constraints.plane
    return bool(len(gaining_rows_of(problem)) or (plane and plane.on_offset))


def coordinate_signs(problem: Problem) -> Ints:
    """The sign that is asked of each coordinate, or 0."""
    return problem.constraints.signs[np.ptp(problem.X[problem.weights > 0], axis=0) > 0]


def spare_direction(sample: Sample, sign: float = 1.0) -> Floats:
    """An axis that the side constraints allow, of this sign if possible, for a rule that needs none."""
    signs = sample.problem.constraints.signs[features_of(sample)]
    allowed = np.flatnonzero(signs * sign >= 0)
    return axis(sample, int(allowed[0]), sign) if len(allowed) else axis(sample, sign=-sign)


def assign_side(model: Model, sample: Sample, w: Floats) -> Assignment:
    if sample.problem.constraints.max_features:
        used = set(columns_of(sample)[w != 0].tolist())
        yield from ((variable, float(column in used)) for column, variable in model.used.items())
