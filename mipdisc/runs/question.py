"""Step 1 of a run, ask: the problem, the family and the settings, each validated once."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

from mipdisc.errors import InputError, require_choice, require_whole
from mipdisc.families import Family, NotInFamilyError
from mipdisc.problem import Problem
from mipdisc.result import Result
from mipdisc.rule.base import BaseRule
from mipdisc.run_log import RunLog
from mipdisc.solvers import adapter_for
from mipdisc.solvers.adapter import Adapter

WARM_MODES = ("auto", "start", "cutoff")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The arguments of `fit` that mean the same to every engine."""

    seed: int = 0
    jobs: int = 1
    gap: float = 0.0
    budget: float = 1.0
    polish: bool = True

    def __post_init__(self) -> None:
        require_whole("seed", self.seed, 0)
        require_whole("the number of jobs or threads", self.jobs, 1)
        if not (isinstance(self.gap, Real) and 0 <= self.gap < 1):
            raise InputError(f"gap must be at least 0 and below 1, not {self.gap!r}")
        if not (isinstance(self.budget, Real) and 0 <= self.budget < math.inf):
            raise InputError(f"budget must be a finite number of at least 0, not {self.budget!r}")

    def require_budget(self) -> None:
        """Refuse a budget of 0 in a run whose first rule has to come from the heuristic."""
        if not self.budget:
            raise InputError("a budget of 0 uses a given warm start as it is: give one, or a budget above 0")


@dataclass(frozen=True)
class Question:
    """Which rule of this family has the fewest errors on this problem?"""

    problem: Problem
    family: Family
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        self.family.require_able(self.problem)

    def start_from(self, given: object, log: RunLog) -> Any:
        """The user's warm start as a rule of the family, or None with a warning if it is of another."""
        rule = given.rule if isinstance(given, Result) else given
        if rule is None:
            return None
        if not isinstance(rule, BaseRule):
            raise InputError(f"a warm start must be a Result or a Rule, not {type(given).__name__}")
        try:
            return self.family.adopt(self.problem, rule)
        except NotInFamilyError as reason:
            log.warn(f"The warm start was dropped: {reason}.")
            return None


@dataclass(frozen=True)
class SolverChoice:
    """The solver that the user chose, how it gets a start, its raw options, and whether its log is shown."""

    name: Any = "auto"  # or a Pyomo solver object
    warm_mode: str = "auto"
    options: Mapping[str, Any] = field(default_factory=dict)
    tee: bool = field(default=False, compare=False)  # showing the log changes no route

    def __post_init__(self) -> None:
        require_choice("warm_mode", self.warm_mode, WARM_MODES)
        if self.name != "builtin":
            _ = self.adapter  # an unknown solver is refused here, before the run's clock starts

    def __reduce__(self) -> tuple[Any, ...]:
        return SolverChoice, (self.name, self.warm_mode, self.options, self.tee)  # without the adapter

    @cached_property
    def adapter(self) -> Adapter:
        return adapter_for(self.name)

    def for_model(self, model: Any) -> "SolverChoice":
        """This choice, if the solver takes the model. "auto" moves to a solver that does."""
        from mipdisc.solvers.features import able_solver  # which imports Pyomo

        able = able_solver(model, self.adapter, may_replace=self.name == "auto" and not self.options)
        return self if able is self.adapter else replace(self, name=able.name)

    @property
    def distrust(self) -> str | None:
        """Why the solver's claims are not believed, if a raw option is the cause."""
        unvetted = ", ".join(self.adapter.unvetted(self.options))
        return f"it was given options that might make its bound false ({unvetted})" if unvetted else None
