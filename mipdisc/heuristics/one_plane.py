"""The heuristic for one plane, under any side constraints, as a source of rules in the user's units."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mipdisc.families import Family
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.constrained import constrained_rules
from mipdisc.heuristics.effort import Effort, Offer, Search
from mipdisc.heuristics.embedding import Embedding
from mipdisc.heuristics.lattice import lattice_rules
from mipdisc.heuristics.limited import limited_rows, limited_rules
from mipdisc.heuristics.plane import SAMPLE_ROWS, plane_vns, quick_plane
from mipdisc.heuristics.subsets import SubsetSearch
from mipdisc.problem import Problem
from mipdisc.rule import Rule

QUICK_CELLS = 1_000_000  # a larger table gets a rule from a sample before all its rows are prepared
ROUNDED_PLANES = 12


def plane_search(
    problem: Problem, family: Family, start: Rule | None, effort: Effort, offer: Offer
) -> Search:
    constraints = problem.constraints
    search: Search
    if constraints.limits:
        rows = limited_rows(problem)
        search = partial(limited_rules, problem, rows, unlimited_rules, start)
    elif constraints.plane and not (constraints.max_features or constraints.integer_weights):
        return partial(constrained_rules, problem, start)
    else:
        offer_quick_rule(problem, effort, offer)
        rows = Rows.of(problem)
        if constraints.max_features:
            search = partial(subset_rules, problem, constraints.max_features, start)
        else:
            search = partial(plane_rules, Embedding.of(problem, effort.deadline), start)
    return partial(integer_rules, problem, rows, search, start) if constraints.integer_weights else search


def unlimited_rules(problem: Problem, start: Rule | None, effort: Effort) -> Iterator[Rule]:
    """Rules with real weights, for a problem whose only limit on the wrong rows is that some are right."""
    constraints = problem.constraints
    if constraints.max_features:
        return subset_rules(problem, constraints.max_features, start, effort)
    if constraints.plane or constraints.limits:
        return constrained_rules(problem, start, effort)
    return plane_rules(Embedding.of(problem, effort.deadline), start, effort)


def offer_quick_rule(problem: Problem, effort: Effort, offer: Offer) -> None:
    """Offer a plane fitted to a sample of a large table, in case time runs out during the set-up."""
    if problem.X.size > QUICK_CELLS:
        embedding = Embedding.of(problem, effort.deadline, Rows.of(problem).sample(SAMPLE_ROWS, effort.rng))
        offer(embedding.rule((quick_plane(embedding.subproblem, effort).point,), (True,)))


def plane_rules(embedding: Embedding, start: Rule | None, effort: Effort) -> Iterator[Rule]:
    point = embedding.point(start.planes[0]) if start and len(start.planes) == 1 else None
    for found in plane_vns(embedding.subproblem, effort, point):
        yield embedding.rule((found.point,), (True,))


def subset_rules(problem: Problem, limit: int, start: Rule | None, effort: Effort) -> Iterator[Rule]:
    return SubsetSearch(problem, limit, effort).rules(start)


def integer_rules(
    problem: Problem, rows: Rows, real_search: Search, start: Rule | None, effort: Effort
) -> Iterator[Rule]:
    """Search among real weights, then round the last planes found and search from those."""
    rules = [*real_search(effort.with_budget(effort.budget / 4).in_half_the_time())][-ROUNDED_PLANES:]
    real = [
        np.array(plane.weights) * (1 if plane.label == problem.labels[1] else -1)
        for rule in (*rules, start)
        if rule
        for plane in rule.planes
    ]
    return lattice_rules(problem, rows, real, effort) if real else iter(())
