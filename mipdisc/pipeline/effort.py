"""Where the time goes for trees and side constraints, when the user leaves the route to us."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mipdisc.formulations.sample import coefficients
from mipdisc.pipeline.heuristic import Heuristic
from mipdisc.pipeline.outcome import Outcome, closes, ending_of
from mipdisc.pipeline.relaxing import search_relaxations
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.watch import Watch

FEW_MISTAKES = 10
FIRST_SHARE = 0.25  # of the time, for a MIP that goes before the search
# Past either of these, no model is built.
USEFUL_MISTAKES = 200
USEFUL_COEFFICIENTS = 200_000


def best_effort(
    problem: Problem,
    watch: Watch,
    heuristic: Heuristic,
    rule: Rule | None,
    mip: Callable[[Watch, Rule | None], Outcome],
) -> Outcome:
    """A MIP closes few mistakes soonest and many never. Between the two, the search goes first."""
    mistakes = np.count_nonzero(problem.weights[problem.wrong(rule)]) if rule else 0
    hopeless = mistakes > USEFUL_MISTAKES or coefficients(problem, heuristic.depth) > USEFUL_COEFFICIENTS
    outcome = Outcome(rule=rule, ending=ending_of(watch, "heuristic"))
    mip_first = bool(problem.side and mistakes <= FEW_MISTAKES and not hopeless)
    if mip_first and not _is_settled(problem, outcome):
        outcome = mip(watch.share(FIRST_SHARE), rule)
    if problem.side and not _is_settled(problem, outcome) and not watch.expired:
        outcome = _after(outcome, search_relaxations(problem, watch, heuristic, outcome.rule), problem)
    if _is_settled(problem, outcome) or outcome.ending == "optimal_for_model":
        return outcome
    last = heuristic.persist(problem, watch, outcome.rule) if hopeless else mip(watch, outcome.rule)
    return replace(last, bound=max(last.bound, outcome.bound))


def _is_settled(problem: Problem, outcome: Outcome) -> bool:
    return (
        closes(outcome.bound, problem.errors(outcome.rule))
        if outcome.rule
        else outcome.ending == "infeasible"
    )


def _after(before: Outcome, searched: Outcome, problem: Problem) -> Outcome:
    """The search's outcome if it settles the question; else the earlier one, with what the search adds."""
    if _is_settled(problem, searched):
        return searched
    return replace(before, rule=searched.rule, bound=max(before.bound, searched.bound))
