"""The rows that make `wrong[i] = 1` mean that the rule really gets row i wrong.

A big-M model has only half of that: `wrong[i] = 0` forces row i onto its own side, and `wrong[i] = 1` merely
allows it to be elsewhere. While the objective counts errors, no solver gains from calling a right row wrong.
A constraint such as "both groups have equally many errors" gives it a reason to, and so does a negative cost.
For each row that an edit could gain from, we add the other half:

    wrong[i] <= the sum of way[i, k] over the ways k in which the rule can get row i wrong
    each score that way k needs >= margin - M (1 - way[i, k])

One plane has only one way, so there `wrong[i]` stands for `way[i, k]`.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyomo.environ as pyo
from pyomo.core.expr import identify_variables

from mipdisc.arrays import Ints
from mipdisc.families.machines import Machines
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.families.planes import ConvexRegion
from mipdisc.formulations.kit.algebra import Model, Term, combination, scaled_planes
from mipdisc.formulations.kit.big_m import safe_margin
from mipdisc.formulations.kit.forms import by_id, form_of
from mipdisc.formulations.kit.readout import leaves_under

LEAST_BIG_M = 100.0  # for a model with free weights, which may have no big-M of its own


class Side(NamedTuple):
    """A row's scores on some planes, each times a sign, must sum to at least the margin while `when` is 1."""

    signs: dict[int, float]  # by the place of the plane
    when: Term = 1


class Way(NamedTuple):
    """One way to get a row wrong. It needs all of its sides, and is open only while `possible` is 1."""

    sides: list[Side]
    possible: Term = 1


def add_wrong_sides(model: Model, block: Model, rows: Ints) -> None:
    """Fill a block of the model with the rows that force these rows of the problem to a wrong side."""
    link = model.mipdisc_link
    sample, planes = link.sample, scaled_planes(model)
    ranges = np.array([_score_ranges(model, w, b) for w, b in planes])
    # A margin that rounds of cuts lower to 0 must reach 0 here too, or the bound of those rounds is not true.
    margin = model.margin if link.margin.fallback else max(link.margin.size, safe_margin(ranges.max()))
    most = link.margin.fallback or margin
    block.side, block.choice = pyo.ConstraintList(), pyo.ConstraintList()
    block.way = pyo.VarList(domain=pyo.Binary)
    for place in np.unique(sample.home[rows]).tolist():
        row, ways = sample.rows[place], list(_ways(model, int(sample.classes[place])))
        scores = [combination(sample.points[place].tolist(), w) - b for w, b in planes]
        chosen = [block.way.add() for _ in ways] if len(ways) > 1 else [model.wrong[row].expr]
        if len(ways) > 1:
            block.choice.add(sum(chosen) >= model.wrong[row].expr)
        for way, is_chosen in zip(ways, chosen, strict=True):
            if not isinstance(way.possible, int):
                block.choice.add(is_chosen <= way.possible)
            for signs, when in way.sides:
                score = sum(sign * scores[p] for p, sign in signs.items())
                M = float(ranges[list(signs), place].sum()) + 2 * most
                block.side.add(score + M * (2 - is_chosen - when) >= margin)


def _ways(model: Model, own: int) -> Iterator[Way]:
    """The ways to get a row of the class `own` wrong. Planes of two classes point to the positive one."""
    link = model.mipdisc_link
    family, others = link.family, [k for k in range(len(link.sample.problem.labels)) if k != own]
    astray, levels = -1.0 if own else 1.0, range(family.depth)
    if isinstance(family, Machines):
        yield from (Way([Side({rival: 1.0, own: -1.0})]) for rival in others)
    elif isinstance(family, ObliqueTrees):
        for leaf in leaves_under(1, family.depth):
            path = [Side({(leaf >> up + 1) - 1: 1.0 if leaf >> up & 1 else -1.0}) for up in levels]
            yield Way(path, sum(link.binaries.leaf_class(model, k, leaf) for k in others))
    elif isinstance(family, ConvexRegion):
        sides = [Side({level: astray}) for level in levels]
        # A row of the inner class is wrong beyond any one plane, and an outer row only inside all of them.
        is_inner = own != pyo.value(link.binaries.gives_positive(model, 1), exception=False)
        yield from [Way([side]) for side in sides] if is_inner else [Way(sides)]
    else:
        # An upper plane takes rows of its own class only, so a wrong row passes them all.
        sides = [Side({family.depth - 1: astray})]
        for level in levels[:-1]:
            positive = link.binaries.gives_positive(model, level + 1)
            sides += [Side({level: -1.0}, positive), Side({level: 1.0}, 1 - positive)]
        yield Way(sides)


def _score_ranges(model: Model, weights: Sequence[Term], offset: Term) -> np.ndarray:
    """For each of the model's rows, how large its score on a plane can need to be, of either sign."""
    points, sizes = model.mipdisc_link.sample.points, np.array([_largest(weight) for weight in weights])
    if np.isinf(sizes).any():
        return np.full(len(points), 2 * _own_big_m(model))
    products = np.abs(points) @ sizes
    # An offset beyond every row gives the same labels as one that is just beyond them.
    return products + (size if math.isfinite(size := _largest(offset)) else products.max())


def _largest(term: Term) -> float:
    """The largest size of a linear term within the bounds of its variables."""
    variables = {by_id(v): v for v in identify_variables(term)}
    constant, factors = form_of(term, by_id)
    ends = {
        name: [math.inf if end is None else abs(end) for end in variables[name].bounds] for name in factors
    }
    return abs(constant) + sum(abs(factor) * max(ends[name]) for name, factor in factors.items())


def _own_big_m(model: Model) -> float:
    """The largest factor of a binary in the model's rows. With free weights, only that limits the scores."""
    bodies = (row.body for row in model.component_data_objects(pyo.Constraint, active=True))
    linear = (body for body in bodies if body.polynomial_degree() == 1)
    forms = (form_of(body, lambda v: by_id(v) if v.is_binary() else None) for body in linear)
    return max([LEAST_BIG_M, *(abs(factor) for _, factors in forms for factor in factors.values())])
