"""`read_solution`: a solver's own solution file as a recounted result."""

import math
from pathlib import Path
from typing import Any

from mipdisc.arrays import Table
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.exchange.layouts import LAYOUTS, UNSTATED
from mipdisc.exchange.model_map import ModelMap, read_map
from mipdisc.files import PathLike
from mipdisc.problem import Problem
from mipdisc.result import Result
from mipdisc.runs.engines.mip.claims import NO_REAL_RULE, false_claim
from mipdisc.runs.outcome import Ending, Outcome, conclude
from mipdisc.solvers.adapter import Solution
from mipdisc.solvers.matrix import Matrix


def read_solution(
    map_path: PathLike, solution_path: PathLike, X: Table | Problem, y: Any = None, **problem_options: Any
) -> Result:
    """Make a rule of a solution that a solver wrote for an exported model, and recount it.

    A solution file does not say with what gap or options it was found, so `lower_bound` is 0, and the
    best status short of no errors is "optimal_for_model".

    Args:
        map_path: The `PATH.map.json` that `export` wrote.
        solution_path: A solution file of HiGHS, CBC, GLPK (from `--write`), SCIP, Gurobi or CPLEX, or
            a plain list of names and values.
        X: The table that was exported, or its `Problem`.
        y: The labels, unless `X` is a `Problem`.
        **problem_options: Those of `Problem`. The map remembers them, so none is needed.
    """
    deadline, known = Deadline(), read_map(map_path)
    problem = known.problem(X, y, problem_options)
    solver, solution = _parsed(Path(solution_path), known)
    start = known.readout.family.matched(problem, known.start) if known.start else None
    outcome = Outcome(
        rule=start, ending=Ending.OPTIMAL_FOR_MODEL, solver=solver, formulation=known.formulation
    )
    if start:
        outcome.warm_mode = "start" if known.cutoff is None else "cutoff"
    if solution.values is not None:
        _take_values(problem, known, solution.values, outcome, deadline)
        _require_solves(Path(str(map_path).removesuffix(".map.json")), known, solution.values)
    if solution.claim == "infeasible" and known.cutoff is not None:
        outcome.model_bound = known.cutoff
    elif solution.claim == UNSTATED:
        outcome.ending = Ending.STOPPED
        outcome.stop_reason = "the solution file does not say how the solve ended"
    elif solution.claim != "optimal":
        outcome.ending = Ending.STOPPED
        outcome.stop_reason = f"the solution file says that the solve is {solution.claim}"
    elif outcome.rule is None:
        outcome.ending, outcome.stop_reason = Ending.STOPPED, NO_REAL_RULE
    elif not known.counts_errors:
        outcome.ending = Ending.HEURISTIC
    return conclude(problem, outcome, deadline.log)


def _take_values(
    problem: Problem, known: ModelMap, values: dict[str, float], outcome: Outcome, deadline: Deadline
) -> None:
    whole = {name: float(round(values.get(name, 0.0))) for name in known.integers}
    if any(abs(value - values.get(name, 0.0)) > 1e-3 for name, value in whole.items()):
        raise InputError("the solution is fractional: it solves the LP relaxation, not the model")
    rule = known.readout.rule(problem, values | whole, known.polish != "none")
    # Under another objective than the errors, the solver's rule counts even if the start has fewer errors.
    outcome.rule = problem.best(outcome.rule, rule) if known.counts_errors else rule or outcome.rule
    outcome.model_objective = objective = float(f"{known.objective_at(values | whole):.15g}")
    slacks = known.readout.slacks(problem, values | whole)
    if known.counts_errors and (doubt := false_claim(problem, slacks, objective, rule)):
        deadline.log.warn(doubt)


def _require_solves(model: Path, known: ModelMap, values: dict[str, float]) -> None:
    """Check the values against the model's file, if that is still beside its map."""
    if model.suffix.lower() in (".lp", ".mps") and model.is_file():
        matrix = Matrix(model)
        if matrix.names == known.variables and matrix.rounded(values) is None:
            raise InputError(
                f"the solution breaks a constraint of {model}: it is cut short, or is an older model's"
            )


def _parsed(path: Path, known: ModelMap) -> tuple[str | None, Solution]:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    kind = next((kind for kind in LAYOUTS.values() if kind.layout.match(text)), None)
    if kind is None:
        raise InputError(
            f"{path} is not a solution file of HiGHS (writeSolution, style 0), CBC (-solution), "
            "GLPK (--write, not --output), SCIP, Gurobi or CPLEX, nor a list of names and values"
        )
    try:
        solution = kind.parse(text, known.variables)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is a damaged {kind.name} solution: {error}") from error
    if strange := (solution.values or {}).keys() - set(known.variables):
        raise InputError(f"{path} solves another model: the exported one has no variable {min(strange)!r}")
    if not all(map(math.isfinite, (solution.values or {}).values())):
        raise InputError(f"{path} is a damaged {kind.name} solution: a value is not a finite number")
    return None if kind is LAYOUTS["plain"] else kind.name, solution
