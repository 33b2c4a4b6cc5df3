"""Linear constraints on the weights, removed by an exact change of variables.

If two weights are tied, their columns can be replaced by their sum. If one weight must be at least another,
their difference can be a variable of its own, with a sign. What is left is an ordinary problem with signs,
on which every method is quick.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.encoding import Column
from mipdisc.geometry.cone import Subspace, subspace
from mipdisc.geometry.decimals import combined, decimal
from mipdisc.geometry.separation import separate
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.side_constraints import PlaneConstraints


def with_interior(constraints: PlaneConstraints) -> PlaneConstraints | None:
    """The same constraints, with each inequality that can only hold as an equation written as one.

    The searches look for planes that keep every inequality strictly, so they need this form. None is
    returned if floating point sees such an inequality and exact arithmetic does not confirm it.
    """
    equal, at_least = constraints.equal, constraints.at_least
    while len(at_least):
        reduced = exact_products(at_least, subspace(equal, np.ones(equal.shape[1], dtype=bool)))
        at_least, reduced = at_least[reduced.any(axis=1)], reduced[reduced.any(axis=1)]
        if not len(reduced):
            break
        scaled = reduced / np.maximum(np.abs(reduced).max(axis=0), 1e-300)
        direction, conflict = separate(scaled / np.linalg.norm(scaled, axis=1, keepdims=True))
        if direction is not None:
            break
        if conflict is None:
            return None
        # Inequalities of which a positive combination is 0 must all be tight.
        sums = subspace(reduced[conflict].T, np.ones(len(conflict), dtype=bool)).matrix
        if sums.shape[1] != 1 or (sums < 0).any():
            return None
        equal = np.vstack([equal, at_least[conflict[sums[:, 0] > 0]]])
    return PlaneConstraints(equal, at_least)


def with_signs(constraints: PlaneConstraints, signs: Ints) -> PlaneConstraints:
    """The constraints, and the signs of the weights as further inequalities."""
    sign_rows = np.diag(np.append(signs, 0.0))[np.flatnonzero(signs)]
    return PlaneConstraints(constraints.equal, np.vstack([constraints.at_least, sign_rows]))


@dataclass(frozen=True)
class Substitution:
    """A problem in new variables, whose planes are the allowed planes of the user's problem.

    Attributes:
        slacks: The inequalities on the user's weights. Each one's slack is a variable of `variables`.
        variables: The solutions for the slacks followed by the weights. Its free places are the new features.
    """

    original: Problem
    problem: Problem
    slacks: Floats
    variables: Subspace

    @classmethod
    def of(cls, problem: Problem) -> Self | None:
        """None if the constraints tie the offset, or come with a feature limit or whole weights."""
        given = problem.constraints
        if not given.plane or given.plane.on_offset or given.max_features or given.integer_weights:
            return None
        if not (constraints := with_interior(with_signs(given.plane, given.signs))):
            return None
        slacks, equal, count = (
            constraints.at_least[:, :-1],
            constraints.equal[:, :-1],
            len(constraints.at_least),
        )
        equations = np.block([[np.zeros((len(equal), count)), equal], [-np.eye(count), slacks]])
        # Elimination solves for the last variables first, so the slacks stay free where they can.
        variables = subspace(equations, np.ones(equations.shape[1], dtype=bool))
        X, origin = (
            np.zeros((len(problem.X), max(len(variables.free), 1))),
            np.zeros((1, len(problem.features))),
        )
        for k, direction in enumerate(variables.directions):
            terms = {
                place - count: factor for place, factor in direction.items() if place >= count and factor
            }
            X[:, k] = combined(problem.X, origin, None, terms)
        signs = np.zeros(X.shape[1], dtype=np.int64)
        signs[: np.count_nonzero(np.array(variables.free) < count)] = 1
        # An inequality that depends on the others has no variable of its own, and stays a constraint.
        dependent = np.pad(variables.matrix[np.setdiff1d(np.arange(count), variables.free)], ((0, 0), (0, 1)))
        left = PlaneConstraints(dependent[:0], dependent) if len(dependent) else None
        names = tuple(f"u{k}" for k in range(X.shape[1]))
        substituted = problem.restated(X=X, features=names, columns=tuple(map(Column, names)))
        return cls(problem, substituted.constrained(signs=signs, plane=left), slacks, variables)

    def forward(self, rule: Rule) -> Rule:
        """A rule of the user's problem, in the new variables."""
        if not rule.planes or not self.variables.free:
            return self.problem.rule([], self.original.plane_of(rule)[-1] < 0)
        plane, free = self.original.plane_of(rule), self.variables.free
        values = np.append(np.maximum(self.slacks @ plane[:-1], 0.0), plane[:-1])[free]
        return self.problem.rule(
            [(values / self.variables.matrix[free, range(len(free))], plane[-1], True)], False
        )

    def back(self, rule: Rule) -> Rule:
        """The reverse of `forward`. The weights are summed exactly, so short decimals keep every equation."""
        plane = self.problem.plane_of(rule)
        if not rule.planes:
            return self.original.rule([], plane[-1] < 0)
        multiples = [decimal(value) for value in plane[: len(self.variables.free)]]
        weights = self.variables.plane(multiples)[len(self.slacks) :]
        return self.original.rule([(weights, plane[-1], True)], False)


def exact_products(rows: Floats, space: Subspace) -> Floats:
    """Each row's product with each direction, summed exactly."""
    products = [
        [
            sum((decimal(row[place]) * factor for place, factor in direction.items()), Fraction(0))
            for direction in space.directions
        ]
        for row in rows
    ]
    return np.array(products, dtype=float).reshape(len(rows), len(space.free))
