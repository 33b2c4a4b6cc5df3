"""The builtin search behind Pyomo's solver interface, as `SolverFactory("mipdisc")` returns it."""

import math
from collections.abc import Mapping
from typing import Any, Self

import pyomo.environ as pyo
from pyomo.common.collections import Bunch
from pyomo.core.expr.symbol_map import SymbolMap
from pyomo.opt import Solution, SolutionStatus, SolverResults, SolverStatus, TerminationCondition

import mipdisc
from mipdisc.errors import InputError
from mipdisc.exchange.plain_pyomo import read_rule
from mipdisc.formulations.kit.algebra import Model
from mipdisc.result import Result
from mipdisc.runs.outcome import StopReason
from mipdisc.runs.solving import solve

OPTIONS = ("time_limit", "threads", "gap", "seed", "checkpoint", "client", "warm_start", "progress")

_ENDINGS = {
    "optimal": (SolverStatus.ok, TerminationCondition.optimal),
    "infeasible": (SolverStatus.warning, TerminationCondition.infeasible),
    "time_limit": (SolverStatus.aborted, TerminationCondition.maxTimeLimit),
    "interrupted": (SolverStatus.aborted, TerminationCondition.userInterrupt),
}


class BuiltinSolver:
    """Solves a model from `mipdisc.build` as `mipdisc.solve(model, "builtin")` does.

    Attributes:
        options: Keywords of `mipdisc.solve`, among those in `OPTIONS`.
        result: The `Result` of the last solve, which has the rule.
    """

    name = "mipdisc"

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        self.options = Bunch(**(options or {}))
        self.result: Result | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def available(self, exception_flag: bool = True) -> bool:
        return True

    def license_is_valid(self) -> bool:
        return True

    def warm_start_capable(self) -> bool:
        return True

    def version(self) -> tuple[int, ...]:
        return tuple(map(int, mipdisc.__version__.split(".")[:3]))

    def solve(
        self,
        model: Model,
        *,
        options: Mapping[str, Any] | None = None,
        timelimit: float | None = None,
        warmstart: bool = False,
        load_solutions: bool = True,
        tee: bool = False,
        **keywords: Any,
    ) -> SolverResults:
        """The keywords are Pyomo's usual ones, or any of the options. `tee` prints the result."""
        for about_files in "keepfiles", "symbolic_solver_labels":  # the search writes no model file
            keywords.pop(about_files, None)
        given = {**self.options, **(options or {}), **keywords}
        if unknown := given.keys() - set(OPTIONS):
            raise InputError(
                f"the solver mipdisc has no option {min(unknown)!r}; it has {', '.join(OPTIONS)}"
            )
        if timelimit is not None:
            given["time_limit"] = timelimit
        variables = list(model.component_data_objects(pyo.Var))
        before = [variable.value for variable in variables]
        if warmstart:
            given.setdefault("warm_start", _loaded_rule(model))
        self.result = result = solve(model, "builtin", **given)
        if tee:
            print(result)
        answer = _answer(model, result)
        if result.rule and not load_solutions:
            _move_solution(variables, before, answer)
        return answer


def _loaded_rule(model: Model) -> Any:
    """The rule in the model's variables. As with other solvers, an unusable start is no error."""
    try:
        return read_rule(model)
    except InputError:
        return None


def _answer(model: Model, result: Result) -> SolverResults:
    answer, goal = SolverResults(), next(model.component_data_objects(pyo.Objective, active=True))
    # Pyomo's other solvers also call a stop at the gap that was asked for "optimal".
    status = "optimal" if result.stop_reason == StopReason.GAP else result.status
    ending = _ENDINGS.get(status, (SolverStatus.warning, TerminationCondition.other))
    answer.solver.name, (answer.solver.status, answer.solver.termination_condition) = "mipdisc", ending
    answer.solver.message, answer.solver.wallclock_time = result.stop_reason or result.status, result.seconds
    answer.problem.name, answer.problem.sense = model.name, goal.sense
    worst = math.inf if goal.is_minimizing() else -math.inf
    bound = -worst if result.objective_bound is None else result.objective_bound
    found = worst if result.objective is None else result.objective
    answer.problem.lower_bound, answer.problem.upper_bound = (
        (bound, found) if goal.is_minimizing() else (found, bound)
    )
    return answer


def _move_solution(variables: list[Any], before: list[float | None], answer: SolverResults) -> None:
    """Move the variables' values to the answer, for `model.solutions.load_from`, and restore the old."""
    solution, symbols = Solution(), SymbolMap()
    is_optimal = answer.solver.termination_condition == TerminationCondition.optimal
    solution.status = SolutionStatus.optimal if is_optimal else SolutionStatus.feasible
    for number, (variable, old) in enumerate(zip(variables, before, strict=True)):
        if variable.value is not None:
            symbols.addSymbol(variable, f"x{number}")
            solution.variable[f"x{number}"] = {"Value": variable.value}
        variable.set_value(old, skip_validation=True)
    answer.solution.insert(solution)
    answer._smap = symbols
