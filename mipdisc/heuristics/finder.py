"""The one way in."""

import numpy as np

from mipdisc.geometry.frame import build_frame
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.plane import search_plane
from mipdisc.heuristics.task import Task
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.watch import Watch


def find_rule(
    problem: Problem, watch: Watch, *, depth: int = 1, convex: tuple[bool, ...] | None = None,
    method: str = "walk", seed: int = 0, budget: float = 1.0, jobs: int = 1, start: Rule | None = None,
) -> Rule | None:  # fmt: skip
    rules = [problem.rule([], False), problem.rule([], True), *([start] if start else [])]
    frame = build_frame(problem.X, problem.y, problem.weights)
    if len(frame.rows):
        task = Task.of(frame.rows, frame.weights, problem.y[frame.source])
        *_, found = search_plane(task, Effort(watch, np.random.default_rng(seed), budget))
        rules.append(problem.rule([(*frame.whitening.plane(found.point), True)], False))
    best = min(filter(problem.admits, rules), key=problem.errors, default=None)
    watch.report(incumbent=best and problem.errors(best))
    return best
