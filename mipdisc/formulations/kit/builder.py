"""The first and the last line of every builder: `@formulation` and `finish`."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

import pyomo.environ as pyo
from pyomo.common.gc_manager import PauseGC

from mipdisc.bounds import Scope
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError, require_choice
from mipdisc.families import Family
from mipdisc.families.names import NAMED_FAMILIES, named_family
from mipdisc.formulations.kit.algebra import Model, require_unused
from mipdisc.formulations.kit.cuts import cuts_for
from mipdisc.formulations.kit.link import Link, attach
from mipdisc.formulations.kit.patterns import link_for_family
from mipdisc.formulations.kit.registry import Formulation, Options, register
from mipdisc.formulations.kit.sample import Sample
from mipdisc.problem import Problem

Builder = TypeVar("Builder", bound=Callable[..., Model])


def formulation(name: str, **declared: Any) -> Callable[[Builder], Builder]:
    """Register a builder, so that `build`, `fit` and `compare` know it by this name.

    A builder takes a `Problem` and its own options as keywords, and returns `finish(model, sample)`. If it
    counts errors it also gets the option `cuts`, which it need name only to document it or to turn it on.

    Args:
        name: A name of your own can be registered again, as when a notebook's cell is rerun.
        **declared: `family`, the kind of rule that it models, by one of the names that `fit` takes. By
            default that is the kind which `fit` would choose for the table's classes and the depth.
            `counts_errors=False` if the objective is not the weight of the wrong rows;
            `start`, a heuristic of its own, from (problem, deadline, **options) to a rule;
            `parts`, from (problem, options) to the options of each model, if `fit` must solve several.
    """
    if not isinstance(name, str):
        raise InputError('a formulation needs a name, as in @formulation("mine")')
    if isinstance(family := declared.get("family"), str):
        require_choice("family", family, tuple(NAMED_FAMILIES))

    def decorate(builder: Builder) -> Builder:
        @functools.wraps(builder)
        def build(problem: Problem, **options: Any) -> Model:
            entry.require_able(problem)
            cuts = options.get("cuts", entry.default("cuts"))
            with PauseGC():
                model = builder(entry.priced(problem, options), **entry.own(options))
                link = _link_as(entry, model, options)
                if cuts:
                    own = cuts_for(link.family)
                    own.add(model, link, own.find(link.sample.problem, Deadline()).conflicts, Deadline())
                return attach(model, link)

        by_name = isinstance(family, str) or not (family or builder.__module__.startswith("mipdisc."))
        named: dict[str, Any] = {"family": functools.partial(_family_named, family)} if by_name else {}
        entry = register(Formulation(name, build, **declared | named))
        return cast(Builder, build)

    return decorate


def _family_named(name: str | None, problem: Problem, options: Options) -> Family:
    return named_family(problem, name, options.get("depth", 1))


def finish(model: Model, sample: Sample, **declared: Any) -> Model:
    """The last step of a builder, after `add_common_names`.

    Args:
        model: The Pyomo model.
        sample: The rows that it was built on.
        **declared: `scope=Scope.FAMILY` if every real rule is a solution with its errors as objective, which
            makes the solver's bound a true one; `assign`, the map from a rule to the variables' values.
            Both are described under `Link`.
    """
    if any(model.component(name) is None for name in ("weight", "offset", "wrong")):
        raise InputError("the model lacks weight, offset or wrong: call add_common_names before finish")
    require_unused(model, "conflict")
    model.conflict = pyo.ConstraintList()
    model.mipdisc_link = Link(sample=sample, **declared)
    return model


def _link_as(entry: Formulation, model: Model, options: Options) -> Link:
    """A model that extends another builder's does not inherit that one's claim to a true bound."""
    link = getattr(model, "mipdisc_link", None)
    if link is None:
        raise InputError(f"the builder of {entry.name} must end with: return finish(model, sample)")
    if not entry.is_ours:
        family = entry.family(link.sample.problem, entry.defaults | options)
        if not link.name:
            link = link_for_family(model, link, family, entry.name)
        elif (type(family), family.depth) != (type(link.family), link.family.depth):
            raise InputError(
                f"{entry.name} extends a model of another kind of rule than its own: give the builder the "
                "option depth, and declare the family in @formulation"
            )
    link = link if entry.prices else link.without_prices()
    keeps_scope = (entry.counts_errors or entry.prices) and not link.name
    return replace(link, name=entry.name, scope=link.scope if keeps_scope else Scope.MODEL)
