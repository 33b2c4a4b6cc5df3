"""The runs that a comparison is made of, all checked before the first one starts."""

import hashlib
import itertools
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from typing import Any

import numpy as np

from mipdisc.errors import InputError, require_choice
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.link import current_edits
from mipdisc.formulations.kit.registry import Formulation, Options, formulation_named, register
from mipdisc.problem import Problem
from mipdisc.runs.plan import Choices, family_of
from mipdisc.runs.question import WARM_MODES, SolverChoice
from mipdisc.solvers import require_ready

NO_MODEL = "none"  # the formulation of the builtin solver's runs
FIRST_CONSTRAINTS = ("max_features", "signs", "integer_weights", "max_error_rates")


@dataclass(frozen=True)
class Variant:
    """A formulation with its builder's options, under the label that the user gave it."""

    label: str
    name: str | None
    depth: int
    options: Mapping[str, Any]
    constrain: Callable[[Model], object] | None = None

    @property
    def builder_options(self) -> Options:
        return formulation_named(self.name or NO_MODEL).checked(self.depth, self.options)

    def model(self, problem: Problem, options: Options) -> Model:
        """One of the formulation's models, with the user's constraints."""
        model = formulation_named(self.name or NO_MODEL).builder(problem, **options)
        returned = self.constrain(model) if self.constrain else None
        if returned is not None and not current_edits(model):
            raise InputError("constrain must add its constraints to the model, as in model.mine = ...")
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        """A formulation of the user's own goes along to a worker process, which may not know it."""
        entry = None if self.name is None else formulation_named(self.name)
        return _received, (None if entry is None or entry.is_ours else entry, vars(self))


def _received(entry: Formulation | None, fields: dict[str, Any]) -> Variant:
    if entry:
        register(entry)
    return Variant(**fields)


@dataclass(frozen=True)
class Case:
    """One run. `limits` are the arguments of `fit` that the whole comparison shares."""

    table: str
    problem: Problem
    variant: Variant
    solver_label: str
    solver: SolverChoice
    warm_mode: str
    seed: int
    limits: Mapping[str, Any]

    @property
    def key(self) -> tuple[str, str, str, str, int]:
        return self.table, self.variant.label, self.solver_label, self.warm_mode, self.seed

    @property
    def model_key(self) -> tuple[str, str]:
        """Cases with the same key solve the same models."""
        return self.table, self.variant.label

    @property
    def counts_errors(self) -> bool:
        return self.variant.name is None or formulation_named(self.variant.name).counts_errors

    @property
    def has_prices(self) -> bool:
        """Whether the run minimises the formulation's prices, which `constrain` may replace."""
        name = self.variant.name
        return bool(name and formulation_named(name).prices and not self.variant.constrain)

    @property
    def rivalry(self) -> tuple[object, ...]:
        """Cases with the same value minimise one objective over one family of rules, on one table."""
        variant = self.variant
        if self.counts_errors:
            with suppress(InputError):  # the run itself will fail, and say why
                choices = Choices(
                    depth=variant.depth, formulation=variant.name, model_options=variant.options
                )
                return self.table, family_of(self.problem, choices)
        return self.model_key

    @property
    def arguments(self) -> dict[str, Any]:
        return {
            "formulation": self.variant.name,
            "depth": self.variant.depth,
            "model_options": self.variant.options,
            "solver": self.solver.name,
            "solver_options": self.solver.options,
            "warm_start": self.warm_mode != "cold",
            "warm_mode": "auto" if self.warm_mode == "cold" else self.warm_mode,
            "seed": self.seed,
            **self.limits,
        }

    def fingerprint(self) -> str:
        """A digest of the rows and the settings, by which a resumed comparison knows its own runs."""
        problem, digest = self.problem, hashlib.sha256()
        for array in (problem.X, problem.classes, problem.weights):
            digest.update(np.ascontiguousarray(array, dtype="<f8").data)
        # A kind of constraint that came later counts only where it is used, so that older files still resume.
        fields = vars(problem.constraints).items()
        constraints = {
            name: value for name, value in fields if value is not None or name in FIRST_CONSTRAINTS
        }
        settings: list[object] = [problem.X.shape, constraints, self.arguments]
        settings += [self.variant.constrain] if self.variant.constrain else []
        digest.update(json.dumps(settings, sort_keys=True, default=_plain).encode())
        return f"x{digest.hexdigest()[:12]}"  # the letter keeps a spreadsheet from reading a number


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if is_dataclass(value) and type(value).__module__.startswith("mipdisc."):
        return vars(value)
    return getattr(value, "__qualname__", type(value).__qualname__)  # a repr can hold an address


def problems_of(tables: Any) -> dict[str, Problem]:
    if not isinstance(tables, Mapping) or not tables:
        raise InputError("tables must map one or more names to a Problem or to a pair (X, y)")
    problems = {}
    for name, table in tables.items():
        if not (isinstance(table, Problem) or (isinstance(table, tuple) and len(table) == 2)):
            raise InputError(f"table {name!r} must be a Problem or a pair (X, y), not {type(table).__name__}")
        try:
            problems[str(name)] = table if isinstance(table, Problem) else Problem(*table)
        except InputError as error:
            raise InputError(f"table {name!r}: {error}") from error
    _require_distinct("tables", [str(name) for name in tables])
    return problems


def variants_of(
    formulations: Any, depth: int | None, shared: Mapping[str, Any], constrain: Any
) -> list[Variant]:
    if constrain is not None and not callable(constrain):
        raise InputError(f"constrain must be a function of the model, not {type(constrain).__name__}")
    is_labelled = isinstance(formulations, Mapping)
    variants = []
    for label in listed("formulations", formulations):
        own = formulations[label] if is_labelled else {}
        if not isinstance(own, Mapping):
            raise InputError(f"formulation {label!r} must map to a dict of its options, not {own!r}")
        options = {"formulation": label, "depth": depth, **shared, **own}
        name = options.pop("formulation")
        levels = formulation_named(name).depth_for(options.pop("depth"))
        formulation_named(name).checked(levels, options)
        variants.append(Variant(str(label), name, levels, options, constrain))
    return variants


def solvers_of(solvers: Any, options: Mapping[str, Mapping[str, Any]]) -> dict[str, SolverChoice]:
    labels = listed("solvers", solvers)
    given = [solvers[label] for label in labels] if isinstance(solvers, Mapping) else labels
    labels = [label if isinstance(label, str) else SolverChoice(label).adapter.name for label in labels]
    _require_distinct("solvers", labels)
    if strange := options.keys() - set(labels):
        raise InputError(f"solver_options maps each solver to its options, but {min(strange)!r} is not one")
    choices = {
        label: SolverChoice(solver, options=options.get(label, {}))
        for label, solver in zip(labels, given, strict=True)
    }
    for choice in choices.values():
        if choice.name != "builtin":
            require_ready(choice.adapter, choice.options)
    return choices


def cases_of(
    problems: Mapping[str, Problem],
    variants: list[Variant],
    solvers: Mapping[str, SolverChoice],
    warm_modes: list[str],
    seeds: list[int],
    depth: int,
    limits: Mapping[str, Any],
) -> list[Case]:
    """A table's runs for one seed come together, so that a comparison cut short has whole instances."""
    for mode in warm_modes:
        require_choice("warm mode", mode, ("cold", *WARM_MODES))
    cases = {}
    for table, seed, variant, label, mode in itertools.product(
        problems, seeds, variants, solvers, warm_modes
    ):
        if solvers[label].name == "builtin" and variant.name and formulation_named(variant.name).prices:
            mode = "cold" if mode == "cold" else "auto"  # the search minimises that formulation's objective
        elif solvers[label].name == "builtin" and variant.constrain:  # it reads the constraints from a model
            variant, mode = Variant(NO_MODEL, "strong", depth, {"cuts": False}, variant.constrain), "auto"
        elif solvers[label].name == "builtin":  # it has no model, and one way to take a start
            variant, mode = Variant(NO_MODEL, None, depth, {}), "cold" if mode == "cold" else "auto"
        case = Case(table, problems[table], variant, label, solvers[label], mode, int(seed), limits)
        cases[case.key] = case
    return list(cases.values())


def listed(what: str, given: Any) -> list[Any]:
    """One value may stand for a list of one."""
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise InputError(f"{what} is empty: a comparison needs one or more")
    _require_distinct(what, values)
    return values


def _require_distinct(what: str, values: list[Any]) -> None:
    for place, value in enumerate(values):
        if value in values[:place]:
            raise InputError(f"{what} has {value!r} twice: each needs a name of its own")
