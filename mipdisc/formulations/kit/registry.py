"""The formulations by name. A builder enters itself with `@formulation`."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

from mipdisc.errors import InputError, require_choice, require_whole
from mipdisc.families import Family
from mipdisc.families.planes import plane_or_tree
from mipdisc.formulations.kit.algebra import Model
from mipdisc.heuristics import Method
from mipdisc.prices import Prices
from mipdisc.problem import Problem
from mipdisc.rule.base import BaseRule

Options: TypeAlias = dict[str, Any]


def one_model(problem: Problem, options: Options) -> list[Options]:
    return [options]


def both_signs(problem: Problem, options: Options) -> list[Options]:
    return [options] if "sign" in options else [options | {"sign": sign} for sign in (1, -1)]


def planes_of_depth(problem: Problem, options: Options) -> Family:
    return plane_or_tree(options.get("depth", 1))


@dataclass(frozen=True)
class Formulation:
    """A builder, and what it declares of itself.

    The code that solves a model reads these declarations, and never tests a formulation's name. Only the
    defaults name formulations, such as the model that `runs/plan/` builds for each family.

    Attributes:
        family: From the builder's options to the family of rules that the model is about.
        parts: From the user's options to those of each model that `fit` must solve to cover the family.
        side_constraints: Whether the builder honours them. If not, it refuses a problem that has any.
        counts_errors: Whether the objective is the weight of the wrong rows. If not, the rule that a run
            returns is the model's own, unpolished, even where another has fewer errors.
        start: Its own heuristic, from (problem, deadline, **options) to a rule, in place of the family's.
        for_proofs: Whether a warm run uses a cutoff by default, with the solver tuned for a proof.
        is_lazy: Whether the model has only the rows' binaries, and gets its conflicts as it is solved.
        prices: From (problem, **options) to the `Prices` that state its objective. Runs then judge rules by
            those prices, and the builtin search is the default solver.
        heuristic: The method that finds good rules under those prices.
    """

    name: str
    builder: Callable[..., Model]
    family: Callable[[Problem, Options], Family] = planes_of_depth
    parts: Callable[[Problem, Options], list[Options]] = one_model
    side_constraints: bool = False
    counts_errors: bool = True
    start: Callable[..., BaseRule | None] | None = None
    for_proofs: bool = False
    is_lazy: bool = False
    prices: Callable[..., Prices] | None = None
    heuristic: Method | None = None

    @property
    def is_ours(self) -> bool:
        return self.builder.__module__.startswith("mipdisc.")

    @property
    def defaults(self) -> Options:
        """Its options with their defaults. Every model that counts errors can have cuts."""
        named = list(inspect.signature(self.builder).parameters.values())[1:]
        own = {parameter.name: parameter.default for parameter in named}
        return own | {"cuts": own.get("cuts", False)} if self.counts_errors else own

    def default(self, option: str) -> Any:
        return self.defaults.get(option)

    def own(self, options: Options) -> Options:
        """The options without `cuts`, if the builder has that one only through its registration."""
        is_added = self.counts_errors and "cuts" not in inspect.signature(self.builder).parameters
        return {name: value for name, value in options.items() if not (is_added and name == "cuts")}

    def require_able(self, problem: Problem) -> None:
        if not isinstance(problem, Problem):
            raise InputError(f"a model is built from a mipdisc.Problem, not {type(problem).__name__}")
        if problem.constraints and not self.side_constraints:
            able = ", ".join(name for name, other in _REGISTRY.items() if other.side_constraints)
            raise InputError(f"{self.name} cannot honour side constraints: use one of {able}")

    def priced(self, problem: Problem, options: Options) -> Problem:
        """The problem under this formulation's prices, or under none if it declares none."""
        if not self.prices:
            return problem.restated(prices=None) if problem.prices else problem
        self.require_able(problem)
        return problem.restated(prices=self.prices(problem, **self.defaults | options))

    def takes(self, option: str) -> bool:
        return option in self.defaults

    def depth_for(self, given: int | None) -> int:
        """The depth that the user gave, or else the builder's own default."""
        own = self.default("depth")
        return given if given is not None else own if isinstance(own, int) else 1

    def checked(self, depth: int, options: Mapping[str, Any]) -> Options:
        """The builder's keyword arguments, or an error that names the one it does not take."""
        if require_whole("depth", depth, 1) > 1 and not self.takes("depth"):
            deep = ", ".join(name for name, other in _REGISTRY.items() if other.takes("depth"))
            raise InputError(f"{self.name} models one plane, so it takes no depth: for several use {deep}")
        for option in options:
            if not self.takes(option):
                known = ", ".join(self.defaults) or "none"
                owners = ", ".join(name for name, other in _REGISTRY.items() if other.takes(option))
                hint = f". That option is for {owners}" if owners else ""
                raise InputError(f"{self.name} has no option {option!r}; it has {known}{hint}")
        return {**options, "depth": depth} if self.takes("depth") else dict(options)


_REGISTRY: dict[str, Formulation] = {}


def register(entry: Formulation) -> Formulation:
    taken = _REGISTRY.get(entry.name)
    if taken and taken.is_ours:
        raise InputError(f"{entry.name} is one of mipdisc's own formulations: choose another name")
    _REGISTRY[entry.name] = entry
    return entry


def formulation_named(name: str) -> Formulation:
    require_choice("formulation", name, tuple(_REGISTRY))
    return _REGISTRY[name]


def build(
    problem: Problem, formulation: str = "strong", *, depth: int | None = None, **options: Any
) -> Model:
    """A plain Pyomo model of the problem, to inspect, extend, solve or export.

    Args:
        problem: The table, its weights and its side constraints.
        formulation: "strong", "lw", "lwtight", "glover1", "sps", "glen", "rlp", "ramp", "gehrlein", "oct",
            "hard_margin", "covering", or one that you registered with `mipdisc.formulations.kit`.
        depth: The number of planes, or of an oblique tree's levels. By default it is the builder's
            own, which is 1 for all of ours.
        **options: Those of the builder in `mipdisc.formulations`, such as `margin` and `cuts`.
    """
    chosen = formulation_named(formulation)
    return chosen.builder(problem, **chosen.checked(chosen.depth_for(depth), options))


def require_number(name: str, value: object, *, zero: bool = False) -> None:
    if not (isinstance(value, Real) and (0 < float(value) < math.inf or (zero and value == 0))):
        raise InputError(
            f"{name} must be a finite number {'of at least' if zero else 'above'} 0, not {value!r}"
        )


def require_sign(sign: object) -> None:
    if sign not in (1, -1):
        raise InputError(f"sign must be 1 or -1, not {sign!r}")
