"""The one way in: choose the search for a problem, and run it on one thread or several."""

from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import partial

import numpy as np

from mipdisc.errors import InputError, require_choice
from mipdisc.geometry.polish import is_sps
from mipdisc.heuristics.chart import Chart
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.incumbent import Incumbent
from mipdisc.heuristics.paper import PaperSearch
from mipdisc.heuristics.routes import Search, integer_rules, plane_rules, subset_rules, tree_rules
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.watch import Watch


def find_rule(
    problem: Problem, watch: Watch, *, depth: int = 1, convex: tuple[bool, ...] | None = None,
    method: str = "walk", seed: int = 0, budget: float = 1.0, jobs: int = 1, start: Rule | None = None,
) -> Rule | None:  # fmt: skip
    """The best rule found, unpolished; None if none that was tried keeps the side constraints.

    With `depth` > 1 the rule is an SPS tree, or with `convex` a region that holds one of those classes
    (True for the positive one). It is never worse than a constant rule, nor than a `start` of that kind.
    """
    _require_supported(problem, depth, method)
    if start and not (_is_of_kind(problem, start, depth, convex) and problem.admits(start)):
        start = None
    first = Incumbent(problem, watch)
    for rule in (start, problem.rule([], False), problem.rule([], True)):
        if rule:
            first.offer(rule)
    if watch.expired or not first.errors or not problem.features:
        return first.rule
    search = _prepare(problem, depth, convex, method, start)

    def run(job: int) -> Incumbent:
        incumbent = copy(first)
        for rule in search(Effort(watch, np.random.default_rng([seed, job]), budget)):
            incumbent.offer(rule)
            if not incumbent.errors:
                break
        return incumbent

    if jobs == 1:
        return run(0).rule
    with ThreadPoolExecutor(jobs) as threads:
        return min(threads.map(run, range(jobs)), key=lambda incumbent: incumbent.errors).rule


def _prepare(
    problem: Problem, depth: int, convex: tuple[bool, ...] | None, method: str, start: Rule | None
) -> Search:
    """The search, with the work done that every thread shares."""
    if method == "paper":
        return PaperSearch.of(problem).rules
    if depth > 1:
        return partial(tree_rules, Chart.of(problem), Chart.of(problem, cancel=False), depth, convex, start)
    search: Search
    if problem.side.max_features:
        search = partial(subset_rules, problem, problem.side.max_features, start)
    else:
        search = partial(plane_rules, Chart.of(problem), start)
    return partial(integer_rules, problem, search, start) if problem.side.integer_weights else search


def _require_supported(problem: Problem, depth: int, method: str) -> None:
    require_choice("heuristic", method, ("walk", "paper"))
    if problem.side and depth > 1:
        raise InputError("side constraints apply to one plane only: drop them, or use a depth of 1")
    if method == "paper" and (problem.side or depth > 1):
        raise InputError("the paper's VNS finds one plane without side constraints: use the heuristic 'walk'")


def _is_of_kind(problem: Problem, rule: Rule, depth: int, convex: tuple[bool, ...] | None) -> bool:
    if len(rule.planes) <= 1 or len(rule.planes) > depth:
        return len(rule.planes) <= depth
    if convex is None:
        return is_sps(problem, rule)
    inside = rule.otherwise == problem.labels[1]
    return inside in convex and all(plane.label != rule.otherwise for plane in rule.planes)
