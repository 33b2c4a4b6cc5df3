"""`fit` and `vns`: from a table to a recounted result, in the four steps of a run."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mipdisc.arrays import Label, Table
from mipdisc.errors import InputError
from mipdisc.families.planes import ConvexRegion
from mipdisc.files import PathLike
from mipdisc.problem import PROBLEM_OPTIONS, Problem, as_problem
from mipdisc.result import Progress, Result
from mipdisc.rule.base import BaseRule
from mipdisc.runs.engines.search import ProofFiles
from mipdisc.runs.outcome import conclude
from mipdisc.runs.plan import Choices, family_of, plan, priced
from mipdisc.runs.plan.models import depth_of
from mipdisc.runs.question import Question, Settings, SolverChoice
from mipdisc.runs.steps import run_steps
from mipdisc.timed_run import timed_run


def fit(
    X: Table | Problem,
    y: Any = None,
    *,
    family: str | None = None,
    depth: int | None = None,
    formulation: str | None = None,
    solver: Any = "auto",
    time_limit: float | None = 60,
    seed: int = 0,
    jobs: int = 1,
    gap: float = 0.0,
    warm_start: bool | Result | BaseRule | None = True,
    warm_mode: str = "auto",
    heuristic_only: bool = False,
    fewest_errors: bool = True,
    heuristic: str = "walk",
    budget: float = 1.0,
    cuts: bool | None = None,
    margin: float | None = None,
    model_options: Mapping[str, Any] | None = None,
    solver_options: Mapping[str, Any] | None = None,
    tee: bool = False,
    polish: bool = True,
    certificate: PathLike | None = None,
    checkpoint: PathLike | None = None,
    client: Any = None,
    progress: Callable[[Progress], None] | None = None,
    **problem_options: Any,
) -> Result:
    """Find the rule with the fewest errors, and say how close to optimal it is.

    Args:
        X: The features, or a `Problem`.
        y: The labels, unless `X` is a `Problem`.
        family: The kind of rule: "plane", "sps" (an SPS tree), "region" (a convex region), "machine" (a
            linear machine) or "tree" (an oblique tree). By default two classes get a plane, or with a depth
            an SPS tree, and more classes get a machine, or with a depth an oblique tree.
        depth: The number of planes, or of an oblique tree's levels. By default it is 1, or the default
            of a formulation of your own.
        formulation: The model to solve, as for `build`. Without one, `fit` chooses the method.
        solver: "builtin", "highs", "cbc", "glpk" or "scip"; any other name that Pyomo knows; or a Pyomo
            solver object. "auto" is the builtin search where there is one, and HiGHS for a model.
        time_limit: Seconds of wall time for the whole call; None for no limit.
        seed: The same input and seed give the same rule, unless the time limit cuts the run short.
        jobs: Threads, for the heuristic and for the search or solver.
        gap: Stop once the relative gap is this small.
        warm_start: True to run the heuristic first, False for a cold run, or a rule for the heuristic to
            improve on.
        warm_mode: How a MIP solver gets the start: "start", "cutoff" or "auto".
        heuristic_only: Ask for no proof.
        fewest_errors: False for an oblique tree that gives up some training errors to have few terms. It
            changes nothing for other rules, or if `max_features`, a formulation or a MIP solver is given.
        heuristic: "walk", or "paper" for Hansen and Karam's VNS.
        budget: The heuristic's work, as a multiple of its default. With 0, a given rule is used as it is.
        cuts: Whether the model gets conflict cuts. By default "strong", "gehrlein" and "oct" do.
        margin: The model's margin, in place of its default.
        model_options: Other options of the builder, such as `big_m` or `convex`.
        solver_options: The MIP solver's own options.
        tee: Print the MIP solver's log.
        polish: False to keep the planes as the heuristic or the MIP solver left them.
        certificate: Where the builtin search writes its proof.
        checkpoint: Where the builtin search saves its state, and resumes from.
        client: A Dask client on which the builtin search runs.
        progress: Called with a `Progress` as the run goes.
        **problem_options: Those of `Problem`: weights, missing values and side constraints.
    """
    if unknown := problem_options.keys() - PROBLEM_OPTIONS:
        raise TypeError(f"fit() got an unexpected keyword argument {min(unknown)!r}")
    settings = Settings(seed=seed, jobs=jobs, gap=gap, budget=budget, polish=polish)
    given = {"cuts": cuts, "margin": margin, **(model_options or {})}
    is_switch = isinstance(warm_start, bool | np.bool_)
    if is_switch and warm_start:
        settings.require_budget()
    choices = Choices(
        family=family,
        depth=depth_of(formulation, depth),
        formulation=formulation,
        model_options={name: value for name, value in given.items() if value is not None},
        solver=SolverChoice(solver, warm_mode, solver_options or {}, tee),
        heuristic=heuristic,
        heuristic_only=heuristic_only,
        fewest_errors=fewest_errors,
        start="heuristic" if warm_start or (heuristic_only and not is_switch) else "none",
        files=ProofFiles(certificate, checkpoint, client),
    )
    with timed_run(time_limit, progress, jobs) as deadline:
        problem = priced(as_problem(X, y, **problem_options), choices)
        question = Question(problem, family_of(problem, choices), settings)
        deadline.log.measure = problem.measure
        start = None if is_switch else question.start_from(warm_start, deadline.log)
        if not budget:
            choices = replace(choices, start="given" if start else "none")
        steps = plan(question, choices, deadline.remaining)
        outcome = run_steps(question, steps, start, deadline)
        outcome.formulation = formulation if problem.prices else outcome.formulation
        return conclude(problem, outcome, deadline.log)


def vns(
    problem: Problem,
    *,
    depth: int = 1,
    convex: Label | None = None,
    method: str = "walk",
    seed: int = 0,
    budget: float = 1.0,
    jobs: int = 1,
    start: Result | BaseRule | None = None,
    time_limit: float | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find a good rule by variable neighbourhood search, with no proof.

    Args:
        problem: The table, its weights and its side constraints.
        depth: The number of planes.
        convex: A label or "either", for a convex region around that class in place of an SPS tree.
        method: "walk", around the vertex walk, or "paper", as Hansen and Karam (2005) published it.
        seed: The same seed and budget give the same rule.
        budget: The work to spend, as a multiple of the default for a table of this shape.
        jobs: Independent searches, on threads.
        start: A rule to improve on.
        time_limit: Seconds of wall time for the whole call.
        progress: Called with a `Progress` as the run goes.
    """
    if not isinstance(problem, Problem):
        raise InputError(f"vns takes a mipdisc.Problem, not {type(problem).__name__}")
    settings = Settings(seed=seed, jobs=jobs, budget=budget)
    if start is None:
        settings.require_budget()
    choices = Choices(depth=depth, heuristic=method, heuristic_only=True)
    family = family_of(problem, choices) if convex is None else ConvexRegion.around(problem, depth, convex)
    question = Question(problem, family, settings)
    with timed_run(time_limit, progress, jobs) as deadline:
        given = question.start_from(start, deadline.log)
        return conclude(problem, run_steps(question, plan(question, choices), given, deadline), deadline.log)
