"""Find what the user has changed in a Pyomo model, and write it in terms of `weight`, `offset` and `wrong`.

The common names are read as they stand in the user's expressions. Expanding them into the model's scaled
variables would turn the user's exact factors into rounded ones.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.core import expr as nodes

from mipdisc.errors import InputError
from mipdisc.formulations.kit.algebra import Model, Term, plane_terms, scaled_planes
from mipdisc.formulations.kit.edits import Edits, Limit, OwnObjective, Terms
from mipdisc.formulations.kit.forms import by_id, form_of
from mipdisc.formulations.kit.snapshot import Domain, domain_of

PLANE, WRONG, VARIABLE, CONSTANT = range(4)  # what a part of an expression can stand for
Atom = tuple[int, int | str]  # one of those, and a place or a name


class _NotLinearError(Exception):
    pass


def edits_of(model: Model) -> Edits:
    """The edits of a model from `build`. Its variables are named by their ids."""
    snapshot, reader = model.mipdisc_snapshot, _Reader(model)
    changed = snapshot.changed_variables()
    limits = [reader.limit(row.name, row.body, row.lb, row.ub) for row in snapshot.new_rows(model)]
    limits += [reader.variable_limit(variable, built) for variable, built in changed]
    for ordered_set in snapshot.new_ordered_sets(model):
        limits.append(Limit(ordered_set.name, reader.members(ordered_set.get_variables()), 0.0, 0.0))
    alterations = snapshot.alterations(model)
    alterations += [
        f"the domain of {v.name} is widened" for v, built in changed if not built.includes(domain_of(v))
    ]
    goals = snapshot.new_objective(model)
    if goals is not None and len(goals) != 1:
        return Edits(limits, None, [f"the model has {len(goals)} active objectives", *alterations])
    return Edits(limits, reader.objective(goals[0]) if goals else None, alterations)


def declare_valid(*constraints: Term) -> None:
    """Declare that constraints which you added to a model are valid cuts, and so exclude no rule.

    The model then counts as one that you did not edit. The solver's bound stays a true one, the model gets no
    help from the builtin search, and a comparison with the model without your cuts is fair. Nothing checks
    the claim, so a cut that is not valid can make `lower_bound` false.

    Args:
        *constraints: Pyomo constraints, each a single one, an indexed one or a list.
    """
    for constraint in constraints:
        if getattr(constraint, "ctype", None) is not pyo.Constraint:
            raise InputError(f"declare_valid takes Pyomo constraints, not {type(constraint).__name__}")
        snapshot = getattr(constraint.model(), "mipdisc_snapshot", None)
        if snapshot is None:
            raise InputError(
                f"add {constraint.name} to a model from mipdisc.build before you declare it valid"
            )
        snapshot.valid = [*snapshot.valid, constraint]


def require_linear(rows: Iterable[Term]) -> None:
    for row in rows:
        if row.body.polynomial_degree() not in (0, 1):
            raise InputError(
                f"the constraint {row.name} is not linear, so it needs a solver that you call through Pyomo"
            )


@contextmanager
def added_rows_rescaled(model: Model) -> Iterator[None]:
    """Bring the user's constraints to a size near 1 for the length of the block.

    The weight of a column in the billions has coefficients that are inside every solver's tolerance.
    """
    snapshot = model.mipdisc_snapshot
    rows = snapshot.new_rows(model)
    require_linear(rows)
    with snapshot.paused(), ExitStack() as undo:
        for row in rows:
            factors = form_of(row.body, lambda v: None if v.is_binary() else by_id(v))[1].values()
            size = max(map(abs, factors), default=0.0) or 1.0
            if not 0.1 <= size <= 100:
                undo.callback(row.set_value, row.expr)
                low, high = (None if end is None else end / size for end in (row.lb, row.ub))
                row.set_value((row.body / size, low) if row.equality else (low, row.body / size, high))
        yield


class _Reader:
    def __init__(self, model: Model) -> None:
        self.model, self.link = model, model.mipdisc_link

    @cached_property
    def plane_atoms(self) -> dict[int, tuple[Atom, float]]:
        """By id, `weight` and `offset`, and the model's own variables that are a multiple of a weight."""
        model, sample = self.model, self.link.sample
        numbers = [term for plane in plane_terms(model) for term in plane]
        atoms: dict[int, tuple[Atom, float]] = {id(t): ((PLANE, k), 1.0) for k, t in enumerate(numbers)}
        backward = sample.scaling.backward
        for index, (weights, _) in enumerate(() if self.link.formulation.is_lazy else scaled_planes(model)):
            for weight, factors in zip(weights, backward, strict=True):
                if pyo.is_variable_type(weight) and np.count_nonzero(factors) == 1:
                    feature = int(np.abs(factors).argmax())
                    atoms[id(weight)] = (PLANE, index * (len(factors) + 1) + feature), float(factors[feature])
        return atoms

    @cached_property
    def wrong_atoms(self) -> dict[int, tuple[Atom, float]]:
        """By id, `wrong` and its binaries. In a model that does not count errors, `wrong` is only a loss."""
        atoms: dict[int, tuple[Atom, float]] = {}
        if self.link.formulation.counts_errors:
            places = np.flatnonzero(self.link.sample.home >= 0).tolist()
            for place, entry in zip(places, self.model.wrong.values(), strict=True):
                atoms[id(entry)] = (WRONG, place), 1.0
                if pyo.is_variable_type(entry.expr):
                    atoms.setdefault(id(entry.expr), ((WRONG, place), 1.0))
        return atoms

    def atom_of(self, node: Term) -> tuple[Atom, float] | None:
        """The common name that a part of an expression is a multiple of, and that multiple."""
        if not pyo.is_potentially_variable(node) or not (
            node.is_variable_type() or node.is_named_expression_type()
        ):
            return None
        return self.plane_atoms.get(id(node)) or self.wrong_atoms.get(id(node))

    @cached_property
    def internal(self) -> set[str]:
        return set(map(by_id, self.model.mipdisc_snapshot.variables))

    def limit(self, name: str, body: Term, low: float | None, high: float | None) -> Limit:
        terms, constant = self.terms(body)
        low, high = -math.inf if low is None else low, math.inf if high is None else high
        return Limit(name, terms, low - constant, high - constant)

    def variable_limit(self, variable: Term, built: Domain) -> Limit:
        atom, factor = self.atom_of(variable) or ((VARIABLE, by_id(variable)), 1.0)
        moved = (
            None if now == before else now for now, before in zip(variable.bounds, built.bounds, strict=True)
        )
        low, high = (variable.value, variable.value) if variable.fixed else moved
        ends = -math.inf if low is None else float(low), math.inf if high is None else float(high)
        return Limit(variable.name, self._sorted([(atom, factor)]), *ends)

    def objective(self, goal: Term) -> OwnObjective:
        sense = 1 if goal.is_minimizing() else -1
        return OwnObjective(goal.name, *self.terms(goal.expr, sense), sense)

    def terms(self, expression: Term, factor: float = 1.0) -> tuple[Terms, float]:
        """The expression's terms and its constant."""
        sums: dict[Atom, float] = defaultdict(float)
        try:
            self._add(expression, factor, sums)
        except _NotLinearError:
            return self.members(nodes.identify_variables(expression)), 0.0
        constant = sums.pop((CONSTANT, 0), 0.0)
        return self._sorted(sums.items()), constant

    def members(self, variables: Iterable[Term]) -> Terms:
        """What a constraint that is not linear speaks of."""
        atoms = ((self.atom_of(v) or ((VARIABLE, by_id(v)), 1.0))[0] for v in variables)
        return self._sorted((atom, 1.0) for atom in atoms)._replace(is_linear=False)

    def _sorted(self, factors: Iterable[tuple[Atom, float]]) -> Terms:
        kinds: list[dict[Any, float]] = [{}, {}, {}]
        plane, wrong, variables = kinds
        for (kind, key), factor in factors:
            if factor:
                kinds[kind][key] = float(factor)
        return Terms(plane, wrong, variables, bool(variables) and not self.internal.isdisjoint(variables))

    def _add(self, node: Term, factor: float, sums: dict[Atom, float]) -> None:
        """Add `factor` times the expression to the sums."""
        if found := self.atom_of(node):
            atom, size = found
            sums[atom] += factor * size
        elif not pyo.is_potentially_variable(node) or (node.is_variable_type() and node.fixed):
            sums[CONSTANT, 0] += factor * _number(node)
        elif node.is_variable_type():
            sums[VARIABLE, by_id(node)] += factor
        elif node.is_named_expression_type() or isinstance(node, nodes.SumExpression):
            for part in node.args:
                self._add(part, factor, sums)
        elif isinstance(node, nodes.NegationExpression):
            self._add(node.arg(0), -factor, sums)
        elif isinstance(node, nodes.ProductExpression):
            first, second = node.args
            if not pyo.is_potentially_variable(second) or not pyo.is_fixed(first):
                first, second = second, first
            self._add(second, factor * _number(first), sums)
        elif isinstance(node, nodes.DivisionExpression):
            self._add(node.arg(0), factor / _number(node.arg(1)), sums)
        else:
            sums[CONSTANT, 0] += factor * _number(node)


def _number(node: Term) -> float:
    number = pyo.value(node, exception=False) if pyo.is_fixed(node) else None
    if number is None:
        raise _NotLinearError
    return float(number)
