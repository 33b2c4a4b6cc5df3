"""A model's edits as a `Problem`, which the heuristic and the builtin search can solve."""

import math
from dataclasses import dataclass

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.formulations.kit.edits import Edits, Limit, OwnObjective, Terms
from mipdisc.formulations.kit.forms import Values
from mipdisc.problem import Problem
from mipdisc.side_constraints import PlaneConstraints, WrongLimits


@dataclass(frozen=True, eq=False)
class Statement:
    """The question that a model asks, as far as a `Problem` can state it.

    An edit that is left out could only have taken rules away. So a lower bound for `problem` holds for the
    whole model, although the best rule of `problem` may break that edit.

    Attributes:
        problem: The table under the edits that fit. Its errors plus `constant` are `costs @ wrong`.
        costs: For each row, the cost of getting it wrong: its weight, or its factor in `objective`.
        objective: The user's objective, if `problem` states it.
        left_out: For each edit that does not fit, a clause that names it and says why.
    """

    problem: Problem
    costs: Floats
    constant: float
    objective: OwnObjective | None
    left_out: list[str]


def statement_of(problem: Problem, edits: Edits, known: Values | None = None) -> Statement:
    """The edits of a model of one plane. The user's own variables count as constants if they are `known`."""
    limits = [limit if known is None else _given(limit, known) for limit in edits.limits]
    left_out = [*edits.alterations, *filter(None, map(_misfit, limits))]
    linear = [limit for limit in limits if limit.terms.is_linear and not limit.terms.variables]
    stated = _with_plane(problem, [limit for limit in linear if limit.terms.plane and not limit.terms.wrong])
    stated = _with_limits(
        stated, *_upper_limits([limit for limit in linear if limit.terms.only_wrong], len(problem.X))
    )
    objective = edits.objective
    if objective and not objective.terms.only_wrong:
        left_out.append(f"the objective {objective.name} is not a linear function of wrong alone")
    if not (objective and objective.terms.only_wrong):
        return Statement(stated, problem.weights, 0.0, None, left_out)
    costs = _dense(objective.terms.wrong, len(problem.X))
    return Statement(_with_costs(stated, costs), costs, math.fsum(costs[costs < 0]), objective, left_out)


def limits_of(problem: Problem) -> list[Limit]:
    """The reverse of `statement_of`: a problem's own linear constraints, as if the user had added them."""

    def sparse(line: Floats) -> dict[int, float]:
        return {place: float(line[place]) for place in np.flatnonzero(line).tolist()}

    name, plane, wrong, limits = "of the problem", problem.constraints.plane, problem.constraints.limits, []
    for lines, high in ((plane.equal, 0.0), (plane.at_least, math.inf)) if plane else ():
        limits += [Limit(name, Terms(sparse(line), {}, {}), 0.0, high) for line in lines]
    for line, most in zip(wrong.factors, wrong.tolerated.tolist(), strict=True) if wrong else ():
        limits.append(Limit(name, Terms({}, sparse(line), {}), -math.inf, most))
    return limits


def _misfit(limit: Limit) -> str | None:
    name, terms, low, high = limit
    if not terms.is_linear:
        return f"the constraint {name} is not linear"
    if terms.variables:
        return f"the constraint {name} has a variable other than weight, offset and wrong"
    if terms.plane and terms.wrong:
        return f"the constraint {name} mixes wrong with weight or offset"
    if terms.plane and {low, high} - {0, -math.inf, math.inf}:
        return (
            f"the constraint {name} depends on the scale of the plane, which is arbitrary "
            "(compare weights with each other or with 0)"
        )
    return None


def _given(limit: Limit, known: Values) -> Limit:
    terms = limit.terms
    if terms.is_internal or not terms.is_linear or not (terms.plane or terms.wrong):
        return limit
    part = round(math.fsum(factor * known.get(name, 0.0) for name, factor in terms.variables.items()), 9)
    return Limit(limit.name, terms._replace(variables={}), limit.low - part, limit.high - part)


def _dense(factors: dict[int, float], length: int) -> Floats:
    line = np.zeros(length)
    line[list(factors)] = list(factors.values())
    return line


def _with_plane(problem: Problem, limits: list[Limit]) -> Problem:
    """A sum that must be at least some positive number is also at least 0, so that much of it is kept."""
    own, width = problem.constraints.plane, len(problem.features) + 1
    equal, at_least = ([*own.equal], [*own.at_least]) if own else ([], [])
    for _, terms, low, high in limits:
        line = _dense(terms.plane, width)
        if low == high == 0:
            equal.append(line)
        else:
            at_least += [line] * (low >= 0) + [-line] * (high <= 0)
    if not (equal or at_least):
        return problem
    return problem.constrained(
        plane=PlaneConstraints(*(np.reshape(r, (-1, width)) for r in (equal, at_least)))
    )


def _upper_limits(limits: list[Limit], rows: int) -> tuple[list[Floats], list[float]]:
    """The limits as `factors @ wrong <= most`. All the rows that must be right share one of them."""
    factors, most, must_be_right = [], [], np.zeros(rows)
    for _, terms, low, high in limits:
        for sign, end in (1, high), (-1, -low):
            sizes = [sign * factor for factor in terms.wrong.values()]
            if sizes and 0 <= end < min(sizes) * (1 - 1e-9):
                must_be_right[list(terms.wrong)] = 1.0
            elif end < sum(size for size in sizes if size > 0):  # some set of wrong rows would break it
                factors.append(sign * _dense(terms.wrong, rows))
                most.append(end)
    return ([*factors, must_be_right], [*most, 0.0]) if must_be_right.any() else (factors, most)


def _with_limits(problem: Problem, factors: list[Floats], most: list[float]) -> Problem:
    if not factors:
        return problem
    if own := problem.constraints.limits:
        factors, most = [*own.factors, *factors], [*own.most, *most]
    return problem.constrained(limits=WrongLimits(np.array(factors), np.array(most)))


def _with_costs(problem: Problem, costs: Floats) -> Problem:
    """The problem whose errors are these costs, up to a constant.

    A row of negative cost gets the other label, since a rule then gets it right exactly when it used to get
    it wrong. The error caps speak of the old weights and labels, so they become limits first.
    """
    if not costs.any():  # every rule is as good as any other, so the errors may as well choose one
        return problem
    capped = [k for k, rate in enumerate(problem.constraints.max_error_rates) if rate < 1]
    caps = [problem.weights * (problem.classes == k) for k in capped]
    problem = _with_limits(problem, caps, [problem.allowances[k] for k in capped])
    flipped, limits = costs < 0, problem.constraints.limits
    if limits:
        moved = limits.factors[:, flipped].sum(axis=1)
        limits = WrongLimits(np.where(flipped, -limits.factors, limits.factors), limits.most - moved)
    problem = problem.constrained(limits=limits, max_error_rates=(1.0, 1.0))
    return problem.restated(weights=np.abs(costs), classes=problem.classes ^ flipped)
