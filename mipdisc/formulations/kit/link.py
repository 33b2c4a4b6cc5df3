"""What ties a plain Pyomo model to its problem."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, SupportsIndex

import pyomo.environ as pyo
from pyomo.repn import generate_standard_repn

from mipdisc.bounds import Scope
from mipdisc.errors import InputError
from mipdisc.families import Family
from mipdisc.families.machines import Machines
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.families.planes import OnePlane
from mipdisc.formulations.kit.algebra import Assignment, Model, Term, plane_terms
from mipdisc.formulations.kit.edit_reader import edits_of
from mipdisc.formulations.kit.edits import Edits
from mipdisc.formulations.kit.fixable import make_fixable
from mipdisc.formulations.kit.forms import Form, Namer, form_of
from mipdisc.formulations.kit.readout import Readout, leaves_under
from mipdisc.formulations.kit.registry import Formulation, formulation_named, require_number
from mipdisc.formulations.kit.sample import Sample
from mipdisc.formulations.kit.side_constraints import (
    add_linear_constraints,
    gaining_rows_of,
    needs_every_offset,
)
from mipdisc.formulations.kit.snapshot import OURS, Snapshot
from mipdisc.formulations.kit.wrong_sides import add_wrong_sides
from mipdisc.rule.base import BaseRule

WRONG_SIDES = f"{OURS}wrong_sides"  # the block of the rows that the user's edits call for
REAL_MARGIN = 1e-3  # well above big-M times the integrality tolerance of any solver
PROOF_SHARE = 2 / 3  # of the time, for the rounds of a model whose bound is true at margin 0 only

make_fixable()


def plain_flag(model: Model, level: int, row: int) -> Term:
    return model.wrong[row].expr


def always_positive(model: Model, level: int) -> Term:
    return 1


def oct_at_leaf(model: Model, row: int, leaf: int) -> Term:
    return model.z[row, leaf].expr


def oct_leaf_class(model: Model, k: int, leaf: int) -> Term:
    return model.c[k, leaf]


class Binaries(NamedTuple):
    """Where a model of one or more planes keeps its decisions. The default is a model of one plane.

    Attributes:
        flag: By level and row, the binary that is 0 when the row is held on its own side of that plane.
        waiver: By level and row, the whole multiplier of big-M, where that is more than `flag`.
        gives_positive: By level, 1 if the plane gives the positive class, and 0 for the negative.
        at_leaf: For an oblique tree, by row and leaf, 1 if the row is placed at that leaf.
        leaf_class: For an oblique tree, by class and leaf, 1 if the leaf gives that class.
    """

    flag: Callable[[Model, int, int], Term] = plain_flag
    waiver: Callable[[Model, int, int], Term] | None = None
    gives_positive: Callable[[Model, int], Term] = always_positive
    at_leaf: Callable[[Model, int, int], Term] = oct_at_leaf
    leaf_class: Callable[[Model, int, int], Term] = oct_leaf_class


class Margin(NamedTuple):
    """How far held rows stay from the plane, in the model's coordinates.

    With a `fallback`, the model is solved at `size` in rounds of cuts, and `model.margin` rises to it if they
    fail. There are at most `rounds` of them. None begins after the share `patience` of the time, and none
    runs past `share` of it.
    """

    size: float = 0.0
    fallback: float | None = None
    rounds: int = 10
    patience: float = 1 / 3
    share: float = 1.0


def proof_first(margin: float | None, share: float = 1.0) -> tuple[float, Margin, Scope]:
    """For a model that covers its family at margin 0 only: the margin to build it with, and the link's terms.

    Unless the user fixes a margin, the model has one that makes its solutions real, for a file or for plain
    Pyomo, and `solve` lowers it to 0 for its rounds.
    """
    if margin is None:
        return (
            REAL_MARGIN,
            Margin(0.0, REAL_MARGIN, rounds=200, patience=PROOF_SHARE, share=share),
            Scope.FAMILY,
        )
    require_number("margin", margin, zero=True)
    return margin, Margin(margin), Scope.MODEL if margin else Scope.FAMILY


def assign_wrong(model: Model, link: "Link", rule: BaseRule) -> Assignment:
    """The default map from a rule to variables. It sets the binaries in `wrong`; an LP does the rest."""
    sample = link.sample
    for row, is_wrong in sample.by_row(sample.problem.wrong(rule)[sample.source]).items():
        yield from set_binary(model.wrong[row], is_wrong)


def set_binary(term: Term, value: bool) -> Assignment:
    """The assignment that gives a term this value, if the term depends on one binary variable only."""
    linear = generate_standard_repn(term)
    if len(linear.linear_vars) == 1 and linear.linear_vars[0].is_binary():
        yield linear.linear_vars[0], (float(value) - linear.constant) / linear.linear_coefs[0]


@dataclass(frozen=True, eq=False, kw_only=True)
class Link:
    """What a builder says of its model.

    Attributes:
        sample: The rows that it was built on.
        name: The name of its formulation.
        assign: From (model, link, rule) to pairs of a variable and its value; to none if the model has no
            place for the rule. Variables that it leaves out are found by solving the model for them.
        scope: The rules that are solutions of the model, and that the solver's bound therefore covers.
        widening: If it is not 0, the model has a parameter `widening` that is added to every big-M. At this
            value the model has a place for every plane, and not only for the best offset of each direction.
    """

    sample: Sample
    name: str = ""
    family: Family = field(default_factory=OnePlane)
    assign: Callable[[Model, "Link", Any], Assignment] = assign_wrong
    binaries: Binaries = field(default_factory=Binaries)
    margin: Margin = field(default_factory=Margin)
    scope: Scope = Scope.MODEL
    widening: float = 0.0

    @property
    def formulation(self) -> Formulation:
        return formulation_named(self.name)

    def without_prices(self) -> "Link":
        """The link for a model whose objective may no longer be the one that its prices state."""
        problem = self.sample.problem
        if not problem.prices:
            return self
        return replace(
            self, sample=replace(self.sample, problem=problem.restated(prices=None)), scope=Scope.MODEL
        )

    def __deepcopy__(self, _: object) -> "Link":
        return self  # it holds no component, so a clone of the model can share it


class BuiltModel(pyo.ConcreteModel):
    """A Pyomo model in which `wrong` keeps its meaning under the user's edits, and which pickles."""

    def block_data_objects(self, *arguments: Any, **options: Any) -> Any:
        """Every Pyomo solver and writer finds a model's components through this method.

        So it is the one place where we can catch up with the edits of a user who calls a solver directly.
        """
        snapshot = vars(self).get("mipdisc_snapshot")
        if snapshot is not None and not snapshot.is_paused and snapshot.has_new_edits(self):
            current_edits(self)
        return super().block_data_objects(*arguments, **options)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """Drop the lambdas, which have done their work once a component is constructed."""
        for component in self.component_objects((pyo.Constraint, pyo.Expression, pyo.Objective)):
            for name in vars(component).keys() & {"rule", "_rule"}:  # Pyomo's releases differ
                vars(component)[name] = None
        return super().__reduce_ex__(protocol)


def attach(model: Model, link: Link) -> Model:
    """Finish a model: from here on, any change counts as the user's."""
    model.__class__ = BuiltModel
    model.mipdisc_link, model.mipdisc_snapshot = link, None
    model.del_component(WRONG_SIDES)  # of a model that this one's builder has extended
    problem = link.sample.problem
    if all(model.component(name) is None for name in ("plane_equal", "wrong_limit")):
        add_linear_constraints(model, link.sample)
        if len(rows := gaining_rows_of(problem)):
            model.wrong_sides = pyo.Block()
            add_wrong_sides(model, model.wrong_sides, rows)
    if link.widening and needs_every_offset(problem):
        model.widening = link.widening
    model.mipdisc_snapshot = Snapshot(model)
    return model


def current_edits(model: Model) -> Edits:
    """The user's edits, after giving the model the rows and the big-M that those edits call for."""
    link, snapshot = link_of(model), model.mipdisc_snapshot
    with snapshot.paused():
        edits, sides = edits_of(model), model.component(WRONG_SIDES)
        rows = [] if link.formulation.is_lazy else edits.gaining_rows.tolist()  # a lazy model has no plane
        if rows != (sides.covered if sides is not None else []):
            model.del_component(WRONG_SIDES)
            if rows:
                model.add_component(WRONG_SIDES, sides := pyo.Block())
                sides.covered = rows
                add_wrong_sides(model, sides, edits.gaining_rows)
        if link.widening:
            needs_width = (
                rows or edits.limit_the_offset(link.sample.problem) or needs_every_offset(link.sample.problem)
            )
            with snapshot.accepting_parameters(model):
                model.widening = link.widening if needs_width else 0.0
        snapshot.has_new_edits(model)
    if edits.objective:
        model.mipdisc_link = link.without_prices()
    return edits


def link_of(model: Model) -> Link:
    link = getattr(model, "mipdisc_link", None)
    if link is None:
        raise InputError(f"expected a model from mipdisc.build, not {type(model).__name__}")
    if not link.name:
        raise InputError("the model's builder is not registered: decorate it with @kit.formulation(name)")
    return link


def readout_of(model: Model, name_of: Namer) -> Readout:
    """The model's planes and pattern as forms, in which `name_of` names the variables.

    The planes come from the common names. Any other binaries of the pattern are in `Link.binaries`.
    """
    link = model.mipdisc_link
    family, sample, problem = link.family, link.sample, link.sample.problem

    def forms(groups: Iterable[Iterable[Term]]) -> list[list[Form]]:
        return [[form_of(term, name_of) for term in group] for group in groups]

    planes, home = forms(plane_terms(model)), sample.home.tolist()
    wrong = (
        [] if isinstance(family, OnePlane) else [form_of(model.wrong[row], name_of) for row in sample.rows]
    )
    if isinstance(family, Machines):
        return Readout(family, home, planes, [wrong])
    if isinstance(family, ObliqueTrees):
        leaves, columns = leaves_under(1, family.depth), problem.column_of.tolist()
        placed = forms([link.binaries.at_leaf(model, row, leaf) for row in sample.rows] for leaf in leaves)
        gives = forms(
            [link.binaries.leaf_class(model, k, leaf) for k in range(len(problem.labels))] for leaf in leaves
        )
        usable = [[1] * len(columns)] * len(planes)
        if problem.constraints.max_features:
            used = [dict(split.used.items()) for split in model.split.values()]
            usable = [[binaries.get(column, 0) for column in columns] for binaries in used]
        return Readout(family, home, planes, placed, gives, forms(usable), wrong)
    levels, binaries = range(1, family.depth + 1), link.binaries
    flags = forms([binaries.flag(model, level, row) for row in sample.rows] for level in levels)
    labels = forms([binaries.gives_positive(model, level)] for level in levels)
    return Readout(family, home, planes, flags, labels, wrong=wrong)
