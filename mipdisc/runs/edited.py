"""What the builtin search does for a model that the user has edited: solve it, or bound it for a solver."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyomo.environ as pyo

from mipdisc.bounds import Bound, true_bound
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.families.planes import OnePlane, PlaneList
from mipdisc.formulations.kit.algebra import Model, combination
from mipdisc.formulations.kit.cuts import cuts_for
from mipdisc.formulations.kit.edits import Edits
from mipdisc.formulations.kit.link import link_of
from mipdisc.formulations.kit.statement import Statement, statement_of
from mipdisc.rule import Rule
from mipdisc.runs.engines.mip.starts import fit_margin, load
from mipdisc.runs.engines.search import NO_FILES, ProofFiles
from mipdisc.runs.outcome import Ending, Outcome
from mipdisc.runs.plan import Choices, plan
from mipdisc.runs.question import Question, SolverChoice
from mipdisc.runs.steps import Engine, run_steps
from mipdisc.solvers.features import features_of

# The search's share of the time before a MIP solver. It is far quicker than any of them where it can take
# every edit. Where it cannot, it gives only a bound, and the rule has to come from the solver.
WHOLE_SHARE, PARTIAL_SHARE = 0.8, 0.3
LONGEST_PARTIAL = 60.0  # seconds


class Searched(NamedTuple):
    """The search's outcome for a statement. Its bound is on the errors of the statement's own problem."""

    statement: Statement
    outcome: Outcome

    @property
    def least_cost(self) -> float:
        """No rule that keeps the edits has a smaller `statement.costs @ wrong`."""
        statement = self.statement
        if not statement.costs.any():
            return 0.0
        return true_bound(statement.problem, self.outcome.bound) + statement.constant

    @property
    def is_complete(self) -> bool:
        """Whether the search has answered the model's whole question."""
        return not self.statement.left_out and self.outcome.settles(self.statement.problem)


def solve_by_search(
    model: Model, edits: Edits, question: Question, start: Rule | None, files: ProofFiles, deadline: Deadline
) -> Outcome:
    """Answer the model's question by the builtin search, and load the rule into the model's variables."""
    link, statement = (
        link_of(model),
        statement_of(question.problem, edits) if _is_one_plane(question) else None,
    )
    obstacles = statement.left_out if statement else ["it is not a model of one plane"]
    if question.problem.prices and not edits:
        choices = Choices(formulation=link.name, solver=SolverChoice("builtin"), files=files)
        outcome = run_steps(question, plan(question, choices, deadline.remaining), start, deadline)
        if outcome.rule:
            load(model, edits, outcome.rule)
        return replace(outcome, formulation=link.name)
    if question.problem.prices:
        obstacles = [f"it takes {link.name} only without edits"]
    elif not link.formulation.counts_errors and not edits.objective:
        obstacles = [f"the objective of {link.name} is not a count of errors", *obstacles]
    if statement is None or obstacles:
        able = "scip" if features_of(model) else "highs"
        raise InputError(
            f"the builtin solver cannot take this model, because {obstacles[0]}: use the solver {able}"
        )
    searched = _search(statement, question, start, files, deadline)
    outcome = replace(searched.outcome, bound=Bound(), formulation=link.name)
    if outcome.rule:
        load(model, edits, outcome.rule)
        fit_margin(model, edits, outcome.rule)
    return with_bounds(outcome, searched, question, edits)


def search_for_bound(edits: Edits, question: Question, start: Rule | None, deadline: Deadline) -> Searched:
    """Search under the edits that fit a `Problem`. The others only take rules away, so the bound holds."""
    problem, family = question.problem, question.family
    statement = statement_of(problem, edits if _is_one_plane(question) else Edits())
    if not _is_one_plane(question):
        statement = replace(statement, left_out=["the model has several planes"])
    turn = (
        deadline.share(PARTIAL_SHARE).within(LONGEST_PARTIAL)
        if statement.left_out
        else deadline.share(WHOLE_SHARE)
    )
    if isinstance(family, PlaneList):
        return Searched(statement, _search(statement, question, start, NO_FILES, turn).outcome)
    with deadline.log.phase("cuts"):
        root = cuts_for(family).find(problem, turn).bound
    bound = Bound(max(true_bound(problem, root), family.least_errors(problem)))
    return Searched(statement, Outcome(rule=None, ending=Ending.STOPPED, bound=bound))


def with_bounds(outcome: Outcome, searched: Searched, question: Question, edits: Edits) -> Outcome:
    """The outcome of a run on the model, with the search's bound on its errors and on its objective."""
    problem, statement, objective = question.problem, searched.statement, edits.objective
    bound = searched.outcome.bound
    if statement.objective:
        # No row costs more than `ratio` times its weight, so the least cost also limits the errors.
        live = problem.weights > 0
        ratio = (statement.costs[live] / problem.weights[live]).max()
        bound = (
            Bound(searched.least_cost / ratio, tolerance=0.0) if ratio > 0 < searched.least_cost else Bound()
        )
    outcome = replace(outcome, bound=max(outcome.bound, bound, key=lambda each: true_bound(problem, each)))
    if objective is None:
        return outcome
    outcome.own_objective, outcome.objective = True, outcome.model_objective
    if objective.terms.only_wrong and outcome.rule:
        outcome.objective = objective.sense * objective.cost(problem, outcome.rule) + 0.0
    if statement.objective:
        outcome.objective_bound = objective.sense * (searched.least_cost + objective.constant) + 0.0
        if outcome.rule and (
            not statement.costs.any()
            or replace(searched.outcome, rule=outcome.rule).settles(statement.problem)
        ):
            outcome.objective_bound = outcome.objective
    return outcome


@contextmanager
def bound_as_row(model: Model, searched: Searched) -> Iterator[None]:
    """Give the model the row `costs @ wrong >= least cost` for the length of the block."""
    sample, statement = link_of(model).sample, searched.statement
    live = sample.home >= 0
    costs = np.bincount(sample.home[live], statement.costs[live])
    try:
        if searched.least_cost > statement.constant and costs.any():
            size = float(np.abs(costs).max())
            total = combination((costs / size).tolist(), [model.wrong[row].expr for row in sample.rows])
            model.mipdisc_bound = pyo.Constraint(expr=total >= searched.least_cost / size - 1e-9)
        yield
    finally:
        model.del_component("mipdisc_bound")


def heuristic_for(question: Question) -> Engine:
    """The heuristic of the question's family."""
    (step,) = plan(question, Choices(depth=question.family.depth, heuristic_only=True))
    return step.engine


def _is_one_plane(question: Question) -> bool:
    return isinstance(question.family, PlaneList) and question.family.depth == 1


def _search(
    statement: Statement, question: Question, start: Rule | None, files: ProofFiles, deadline: Deadline
) -> Searched:
    family = OnePlane() if _is_one_plane(question) else question.family
    stated = Question(statement.problem, family, question.settings)
    steps = plan(
        stated, Choices(depth=family.depth, solver=SolverChoice("builtin"), files=files), deadline.remaining
    )
    start = start if start and family.holds(stated.problem, start) else None
    if not (statement.left_out or statement.objective):
        return Searched(statement, run_steps(stated, steps, start, deadline))
    # These rules may break an edit, or be counted in other costs, so they must not show as progress.
    inner = deadline.unlogged()
    with deadline.log.phase("search"):
        outcome = run_steps(stated, steps, start, inner)
    for warning in inner.log.warnings:
        deadline.log.warn(warning)
    return Searched(statement, outcome)
