"""`read_solution`: a solver's own solution file as a recounted result."""

import math
from functools import partial
from pathlib import Path
from typing import Any

from mipdisc.arrays import Table
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.exchange.layouts import LAYOUTS, UNSTATED
from mipdisc.exchange.model_map import ModelMap, read_map
from mipdisc.files import PathLike
from mipdisc.formulations.kit.forms import Values
from mipdisc.formulations.kit.statement import statement_of
from mipdisc.problem import Problem
from mipdisc.result import Result
from mipdisc.runs.edited import heuristic_for
from mipdisc.runs.engines.mip.claims import NO_REAL_RULE, false_claim
from mipdisc.runs.engines.mip.repair import repaired_solution
from mipdisc.runs.engines.mip.solutions import SolutionReader
from mipdisc.runs.outcome import Ending, Outcome, conclude
from mipdisc.runs.question import Question
from mipdisc.solvers.adapter import Solution
from mipdisc.solvers.matrix import Matrix
from mipdisc.solvers.writer import CUTOFF
from mipdisc.timed_run import timed_run

LONGEST_REPAIR = 30.0  # seconds


def read_solution(
    map_path: PathLike,
    solution_path: PathLike,
    X: Table | Problem,
    y: Any = None,
    *,
    polish: bool = True,
    **problem_options: Any,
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
        polish: False to return the solver's own planes. By default they are widened, and a solution that
            belongs to no real rule is repaired by the heuristic.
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
        values = _with_whole_numbers(known, solution.values)
        matrix = _solved_model(Path(str(map_path).removesuffix(".map.json")), known, solution.values)
        reader = SolutionReader(problem, known.readout, known.edits, matrix)
        _take_values(reader, known, values, outcome, polish, deadline)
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
    elif not (known.counts_errors or known.prices):
        outcome.ending = Ending.HEURISTIC
    return conclude(problem, outcome, deadline.log)


def _with_whole_numbers(known: ModelMap, values: dict[str, float]) -> dict[str, float]:
    whole = {name: float(round(values.get(name, 0.0))) for name in known.integers}
    if any(abs(value - values.get(name, 0.0)) > 1e-3 for name, value in whole.items()):
        raise InputError("the solution is fractional: it solves the LP relaxation, not the model")
    return values | whole


def _solved_model(model: Path, known: ModelMap, values: dict[str, float]) -> Matrix | None:
    """The exported model, if its file is still beside the map. The values must then solve it."""
    if model.suffix.lower() not in (".lp", ".mps") or not model.is_file():
        return None
    matrix = Matrix(model, f"c_u_{CUTOFF}_")
    if matrix.names != known.variables:
        return None
    if matrix.rounded(values) is None:
        raise InputError(
            f"the solution breaks a constraint of {model}: the file is incomplete, or belongs to an earlier "
            "export"
        )
    return matrix


def _take_values(
    reader: SolutionReader,
    known: ModelMap,
    values: Values,
    outcome: Outcome,
    polish: bool,
    deadline: Deadline,
) -> None:
    problem, edits, polished = reader.problem, reader.edits, polish and known.polish != "none"
    rule = reader.rule(values, deadline, polished=polished)
    outcome.model_objective = objective = float(f"{known.objective_at(values):.15g}")
    if problem.prices:
        mended = reader.on_margin(values) if polish and problem.prices.margin else []
        outcome.rule = problem.best(rule, *mended, outcome.rule)
        return
    if not known.counts_errors:  # so the solver's rule counts even if the start has fewer errors
        outcome.rule, outcome.own_objective = rule or outcome.rule, True
        if edits.objective and edits.objective.terms.only_wrong and outcome.rule:
            outcome.objective = edits.objective.sense * edits.objective.cost(problem, outcome.rule)
        return
    doubt = false_claim(problem, known.readout.slacks(problem, values), objective, rule)
    if doubt:
        deadline.log.warn(doubt)
    if polished and (doubt or rule is None):
        stated = statement_of(problem, edits, values).problem if known.readout.is_one_plane else problem
        question = Question(stated, known.readout.family)
        keeps = partial(reader.if_kept, values=values)
        if not edits.need_the_solution(known.readout):
            with timed_run(LONGEST_REPAIR, None) as repairing:
                rule = repaired_solution(question, heuristic_for(question), rule, repairing, keeps)
    outcome.rule = problem.best(outcome.rule, rule)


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
