"""What the user has changed in a model, and which rules keep those changes."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyomo.environ as pyo
from scipy.optimize import linprog

from mipdisc.errors import InputError
from mipdisc.families.planes import PlaneList
from mipdisc.formulations.kit.algebra import Model, Term
from mipdisc.formulations.kit.forms import Form, Values, evaluate, form_of, names_in
from mipdisc.formulations.kit.link import link_of, readout_of, snapshot_of
from mipdisc.formulations.kit.readout import Readout
from mipdisc.geometry.polish import levels_of
from mipdisc.problem import Problem
from mipdisc.rule import Rule

TOLERANCE = 1e-9


class Limit(NamedTuple):
    """low <= form <= high, divided by `size`, the largest coefficient of a variable that is not binary.

    An SOS constraint is a limit too, with `is_sos` set. Its form only lists its members, and has no ends.
    """

    form: Form
    low: float
    high: float
    size: float
    is_sos: bool = False


@dataclass(frozen=True, eq=False)
class Changes:
    """False for a model that is as it was built.

    Attributes:
        rows: The constraints that were added or rewritten.
        limits: Those rows, then each changed bound or fixing.
        binaries: The model's binary variables, named by their ids as in the limits.
    """

    rows: list[Term] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)
    binaries: frozenset[str] = frozenset()
    objective: bool = False
    other: bool = False

    def __bool__(self) -> bool:
        return bool(self.limits or self.objective or self.other)

    @property
    def scale_free(self) -> bool:
        """Whether a plane that keeps the limits keeps them at every scale."""
        return all(
            limit.form[1].keys() <= self.binaries
            or (limit.form[1].keys().isdisjoint(self.binaries) and _is_homogeneous(limit))
            for limit in self.limits
        )

    def admitted(self, model: Model, rule: Rule) -> Rule | None:
        """The rule, if it keeps the limits; at the model's scale, if they depend on that.

        None also if it takes a solver to tell, because of an SOS or of variables of the user's own.
        """
        if not self.limits:
            return rule
        link = link_of(model)
        problem = link.sample.problem
        values = {_id(variable): value for variable, value in link.assign(model, link, rule)}
        for form, low, high, _, is_sos in self.limits:
            if is_sos or not (
                form[1].keys() <= values.keys()
                and low - TOLERANCE <= evaluate(form, values) <= high + TOLERANCE
            ):
                return None
        readout = readout_of(model, _id)
        if not readout.variables() <= values.keys():  # the builder's map sets only binaries, as do the limits
            return rule
        limited = names_in(limit.form for limit in self.limits)
        if self.scale_free and _only_rescales(readout, problem, rule, values, limited):
            return rule
        held = readout.rule(problem, values)
        return held if held and problem.errors(held) <= problem.errors(rule) else None

    def contradictory(self) -> bool:
        """Whether the limits exclude each other, whatever the rest of the model is."""
        names = sorted({name for limit in self.limits for name in limit.form[1]})
        sides = [
            (sign * np.array([factors.get(name, 0.0) for name in names]), sign * (end - constant))
            for (constant, factors), low, high, *_ in self.limits
            for sign, end in ((1, high), (-1, low))
            if math.isfinite(end)
        ]
        if not names or not sides:
            return any(end < 0 for _, end in sides)
        bounds = [(0, 1) if name in self.binaries else (None, None) for name in names]
        return bool(linprog(np.zeros(len(names)), *zip(*sides, strict=True), bounds=bounds).status == 2)

    @contextmanager
    def rescaled(self) -> Iterator[None]:
        """Bring the added rows to a size near 1 for the length of the block.

        The weight of a column in the billions has coefficients inside every solver's tolerance.
        """
        odd = [
            (row, row.expr, limit.size)
            for row, limit in zip(self.rows, self.limits, strict=False)
            if not 0.1 <= limit.size <= 100
        ]
        try:
            for row, _, size in odd:
                low, high = (None if end is None else end / size for end in (row.lb, row.ub))
                row.set_value((row.body / size, low) if row.equality else (low, row.body / size, high))
            yield
        finally:
            for row, expression, _ in odd:
                row.set_value(expression)


def changes_of(model: Model) -> Changes:
    snapshot = snapshot_of(model)
    rows, variables = snapshot.new_rows(model), snapshot.changed_variables()
    everything = model.component_data_objects(pyo.Var) if rows or variables else ()
    binaries = frozenset(_id(variable) for variable in everything if variable.is_binary())
    ranges = [(_form_of_row(row), row.lb, row.ub) for row in rows]
    for variable in variables:
        low, high = (variable.value, variable.value) if variable.fixed else variable.bounds
        ranges.append(((0.0, {_id(variable): 1.0}), low, high))
    limits = [_limit(form, low, high, binaries) for form, low, high in ranges]
    for ordered_set in snapshot.new_ordered_sets(model):
        members = dict.fromkeys(map(_id, ordered_set.get_variables()), 1.0)
        limits.append(Limit((0.0, members), -math.inf, math.inf, 1.0, is_sos=True))
    return Changes(
        rows, limits, binaries, not snapshot.same_objective(model), not snapshot.same_otherwise(model)
    )


def _form_of_row(row: Term) -> Form:
    try:
        return form_of(row.body, _id)
    except InputError:
        raise InputError(
            f"the constraint {row.name} is not linear, so it needs a solver that you call through Pyomo"
        ) from None


def _id(variable: Term) -> str:
    return str(id(variable))


def _limit(form: Form, low: float | None, high: float | None, binaries: frozenset[str]) -> Limit:
    constant, factors = form
    size = max((abs(factor) for name, factor in factors.items() if name not in binaries), default=0.0) or 1.0
    scaled = constant / size, {name: factor / size for name, factor in factors.items()}
    return Limit(
        scaled, -math.inf if low is None else low / size, math.inf if high is None else high / size, size
    )


def _is_homogeneous(limit: Limit) -> bool:
    return all(math.isinf(end) or end == limit.form[0] for end in (limit.low, limit.high))


def _only_rescales(readout: Readout, problem: Problem, rule: Rule, values: Values, limited: set[str]) -> bool:
    """Whether the values are the rule's own but for scale, as far as the `limited` variables can tell."""
    if not isinstance(readout.family, PlaneList):
        return limited.isdisjoint(readout.variables())
    offsets = names_in(plane[-1] for plane in readout.planes)
    with_offsets = bool(limited & (offsets - names_in(*(plane[:-1] for plane in readout.planes))))
    ours, theirs = (
        [np.append(level.weights, level.offset * with_offsets) for level in levels]
        for levels in (levels_of(problem, rule), readout.levels(problem, values))
    )
    return len(ours) == len(theirs) and all(
        np.allclose(a * np.linalg.norm(b), b * np.linalg.norm(a), rtol=1e-7, atol=0)
        for a, b in zip(ours, theirs, strict=True)
    )
