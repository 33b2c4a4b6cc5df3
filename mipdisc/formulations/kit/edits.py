"""What the user has changed in a model, as plain data, and whether a rule keeps those changes.

A constraint on `weight`, `offset` and `wrong` speaks about the rule, so `wrong[i]` is 1 exactly when the rule
gets row i wrong. A solver's binaries need not agree with that. Every rule that comes out of an edited model
is therefore checked here, by recounting its wrong rows. `edit_reader.py` finds the edits.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import linprog

from mipdisc.arrays import Floats, Ints
from mipdisc.formulations.kit.forms import Values, evaluated
from mipdisc.formulations.kit.readout import Readout
from mipdisc.problem import Problem
from mipdisc.rule.base import BaseRule

ROUNDING = 1e-9  # the relative error that a rule's own numbers may have in a constraint
SOLVER_TOLERANCE = 1e-6  # and the error that the values of a solver's solution may have


class Terms(NamedTuple):
    """A linear expression without its constant. One that is not linear lists its members, each with a 1.

    Attributes:
        plane: Factors by place among the planes' numbers, which are each plane's weights and then its offset.
        wrong: Factors by the place of a row in the problem.
        variables: Factors by name, for the variables that are neither of those.
        is_internal: Whether any of `variables` is the model's own, and not one that the user added.
    """

    plane: dict[int, float]
    wrong: dict[int, float]
    variables: dict[str, float]
    is_internal: bool = False
    is_linear: bool = True

    @property
    def only_wrong(self) -> bool:
        return self.is_linear and not (self.plane or self.variables)


class Limit(NamedTuple):
    """low <= terms <= high: a constraint that the user added, or a variable that they fixed or bounded."""

    name: str
    terms: Terms
    low: float
    high: float

    def gaining_rows(self) -> list[int]:
        """The rows for which calling a right row wrong could help to satisfy this limit."""
        terms = self.terms
        if not terms.is_linear:
            return list(terms.wrong)
        least, most = -math.inf, math.inf
        if terms.only_wrong:  # `sum == 0` has a lower end too, but one that no rule can fall below
            least, most = (sum(end(f, 0.0) for f in terms.wrong.values()) for end in (min, max))
        return [row for row, f in terms.wrong.items() if (self.low > least if f > 0 else self.high < most)]


class OwnObjective(NamedTuple):
    """The user's objective is `sense * (terms + constant)`, and the part in brackets is to be minimised."""

    name: str
    terms: Terms
    constant: float
    sense: int

    def gaining_rows(self) -> list[int]:
        return [row for row, factor in self.terms.wrong.items() if factor < 0 or not self.terms.is_linear]

    def cost(self, problem: Problem, rule: BaseRule) -> float:
        """The part in brackets, for an objective that speaks only of the wrong rows."""
        wrong = problem.wrong(rule)
        return math.fsum([self.constant, *(f for row, f in self.terms.wrong.items() if wrong[row])])


@dataclass(frozen=True, eq=False)
class Edits:
    """It is false for a model that is as it was built.

    Attributes:
        limits: The changes that can only take rules away.
        objective: The objective, if the user replaced the model's.
        alterations: The other changes to the model's own algebra, each as a clause for a message.
    """

    limits: list[Limit] = field(default_factory=list)
    objective: OwnObjective | None = None
    alterations: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.limits or self.objective or self.alterations)

    @cached_property
    def gaining_rows(self) -> Ints:
        """The rows for which `wrong` must mean really wrong, since an edit could gain from a false 1."""
        rows = [row for limit in self.limits for row in limit.gaining_rows()]
        return np.unique(rows + (self.objective.gaining_rows() if self.objective else [])).astype(np.int64)

    @property
    def depends_on_scale(self) -> bool:
        """Whether a plane could keep the limits at one scale and break them at another."""
        return any(
            terms.is_internal or (terms.plane and (terms.wrong or {low, high} - {0, -math.inf, math.inf}))
            for _, terms, low, high in self.limits
        )

    def limit_the_offset(self, problem: Problem) -> bool:
        """Whether a limit speaks of an offset, or of one of the model's variables that might be an offset."""
        width = len(problem.features) + 1
        return any(
            t.is_internal or any(k % width == width - 1 for k in t.plane) for _, t, _, _ in self.limits
        )

    def need_the_solution(self, readout: Readout) -> bool:
        """Whether only a solution's own planes are known to keep the edits, so that no others will do.

        A rule of one plane has its `weight` and `offset` in plain view. A rule of several does not, since it
        drops idle planes and may mirror the others.
        """
        if self.objective and not self.objective.terms.only_wrong:
            return True
        return any(
            terms.is_internal or not terms.is_linear or (terms.plane and not readout.is_one_plane)
            for _, terms, _, _ in self.limits
        )

    def broken(
        self, problem: Problem, rule: Any, readout: Readout, values: Values, tolerance: float = ROUNDING
    ) -> str | None:
        """The name of the first limit that the rule breaks, or None if it keeps them all.

        The wrong rows are recounted from the rule. `values` is a solution of the model, which supplies what
        the rule cannot: the user's own variables, and the numbers of several planes.
        """
        if not self.limits:
            return None
        wrong = problem.wrong(rule)
        if readout.is_one_plane:
            planes = problem.plane_of(rule)[None]
        else:
            planes = np.array([evaluated(forms, values) for forms in readout.planes])
        numbers, sizes = planes.ravel().tolist(), _sizes(problem, planes).ravel().tolist()
        for name, terms, low, high in self.limits:
            if not terms.is_linear:  # the solution keeps it, so the rule does if the solution is a real one
                is_kept = not terms.wrong or readout.is_real(problem, values)
            else:
                parts = [factor for row, factor in terms.wrong.items() if wrong[row]]
                room = 1e-12 * sum(map(abs, parts))
                parts += [factor * numbers[place] for place, factor in terms.plane.items()]
                room += tolerance * sum(abs(factor) * sizes[place] for place, factor in terms.plane.items())
                for variable, factor in terms.variables.items():
                    parts.append(factor * values.get(variable, 0.0))
                    room += SOLVER_TOLERANCE * (abs(factor) + abs(parts[-1]))
                is_kept = low - room <= math.fsum(parts) <= high + room
            if not is_kept:
                return name
        return None

    def best(self, problem: Problem, *rules: Any) -> Any:
        """The first of the best rules: by the user's objective if a rule decides it, and else by errors."""
        objective = self.objective
        if objective is None or not objective.terms.only_wrong:
            return problem.best(*rules)
        return min(filter(None, rules), key=lambda rule: objective.cost(problem, rule), default=None)

    def contradict_each_other(self) -> bool:
        """Whether the limits have no solution, whatever the rest of the model is."""
        linear = [limit for limit in self.limits if limit.terms.is_linear]
        lines = [
            {
                (kind, key): f
                for kind in ("plane", "wrong", "variables")
                for key, f in getattr(t, kind).items()
            }
            for _, t, _, _ in linear
        ]
        columns = list(dict.fromkeys(key for line in lines for key in line))
        sides = []
        for line, (_, _, low, high) in zip(lines, linear, strict=True):
            size = max(map(abs, line.values()), default=0.0) or 1.0
            factors = np.array([line.get(key, 0.0) for key in columns]) / size
            ends = ((1, high), (-1, low))
            sides += [(sign * factors, sign * end / size) for sign, end in ends if math.isfinite(end)]
        if not columns or not sides:
            return any(end < 0 for _, end in sides)
        bounds = [(0, 1) if kind == "wrong" else (None, None) for kind, _ in columns]
        return bool(linprog(np.zeros(len(columns)), *zip(*sides, strict=True), bounds=bounds).status == 2)

    def renamed(self, names: Mapping[str, str]) -> Self:
        """The edits with their variables named as in a file, which leaves out those that no row has."""

        def in_file(terms: Terms) -> Terms:
            return terms._replace(variables={names[v]: f for v, f in terms.variables.items() if v in names})

        limits = [
            limit._replace(terms=in_file(limit.terms))
            for limit in self.limits
            if not limit.terms.is_linear or limit.terms.variables.keys() <= names.keys()
        ]
        objective = self.objective and self.objective._replace(terms=in_file(self.objective.terms))
        return replace(self, limits=limits, objective=objective)


def _sizes(problem: Problem, planes: Floats) -> Floats:
    """For each number of each plane, the size at which it would move the scores as much as the largest."""
    ranges = np.append(np.ptp(problem.X, axis=0), 0.0)
    largest = (np.abs(planes) * ranges).max(axis=1, keepdims=True)
    return np.maximum(np.abs(planes), largest / np.where(ranges > 0, ranges, 1.0))
