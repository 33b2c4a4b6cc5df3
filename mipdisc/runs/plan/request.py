"""What a route is given: the question, the user's choices of method, and the time."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mipdisc.errors import InputError, require_choice, require_whole
from mipdisc.heuristics import Method
from mipdisc.problem import Problem
from mipdisc.runs.engines.search import ProofFiles
from mipdisc.runs.question import Question, SolverChoice

START_SHARE = 0.5  # of the time, for the heuristic that goes before an exact method


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The arguments of `fit` that say which methods to use."""

    family: str | None = None
    depth: int = 1
    formulation: str | None = None
    model_options: Mapping[str, Any] = field(default_factory=dict)
    solver: SolverChoice = field(default_factory=SolverChoice)
    heuristic: str = "walk"
    heuristic_only: bool = False
    fewest_errors: bool = True
    start: str = "heuristic"  # or "given" to use the user's rule as it is, or "none" for a cold run
    files: ProofFiles = field(default_factory=ProofFiles)

    def __post_init__(self) -> None:
        require_whole("depth", self.depth, 1)
        require_choice("heuristic", self.heuristic, ("walk", "paper"))

    @property
    def asks_for_mip_solver(self) -> bool:
        return self.solver not in (SolverChoice("auto"), SolverChoice("builtin"))

    @property
    def asks_for_model(self) -> bool:
        return bool(self.formulation or self.model_options or self.asks_for_mip_solver)

    def refuse_builtin(self, obstacle: str) -> None:
        """Refuse the builtin solver, and whatever needs it, in a run that cannot use it."""
        if self.solver.name == "builtin":
            raise InputError(f"the builtin solver cannot be used with {obstacle}: use the solver highs")
        self.refuse_files(obstacle)

    def refuse_files(self, obstacle: str) -> None:
        for name, value in vars(self.files).items():
            if value is not None:
                raise InputError(f"a {name} needs the builtin solver, which cannot be used with {obstacle}")


@dataclass(frozen=True)
class Request:
    question: Question
    choices: Choices
    heuristic: Method
    formulation: str  # of the model, if the route builds one
    seconds: float

    @property
    def problem(self) -> Problem:
        return self.question.problem

    @property
    def runs_heuristic(self) -> bool:
        return self.choices.start == "heuristic"

    @property
    def is_cold(self) -> bool:
        return self.choices.start == "none"

    @property
    def is_one_point(self) -> bool:
        return not np.ptp(self.problem.X[self.problem.weights > 0], axis=0).any()
