"""The `builtin` solver: a heuristic start, then the conflict search."""

from typing import Any

import numpy as np

from mipdisc.files import PathLike
from mipdisc.geometry.frame import build_frame
from mipdisc.geometry.polish import levels_of, polish
from mipdisc.pipeline.outcome import Outcome, better, ending_of
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.search.node import evaluate
from mipdisc.watch import Watch


def run_builtin(
    problem: Problem,
    watch: Watch,
    *,
    start: Rule | None,
    warm: bool,
    seed: int,
    budget: float,
    jobs: int,
    gap: float,
    certificate: PathLike | None,
    checkpoint: PathLike | None,
    client: Any,
) -> Outcome:
    """Find the best single plane and prove it, or stop with the best rule so far."""
    if warm:
        from mipdisc.heuristics import find_rule

        with watch.phase("heuristic"):
            start = find_rule(problem, watch.share(0.5), seed=seed, budget=0.1 * budget, start=start)
    rule = better(problem, start, problem.rule([], False), problem.rule([], True))
    assert rule is not None
    frame = build_frame(problem.X, problem.y, problem.weights)
    columns, best = np.array(frame.rows.T, order="C"), problem.errors(rule) - frame.constant
    point = np.eye(len(columns))[0]
    for level in levels_of(problem, rule):
        point = frame.whitening.direction(level.weights, level.offset)
    stack, nodes, floor = [(np.zeros(len(frame.rows), dtype=np.int64), point)], 0, np.inf
    with watch.phase("search"):
        while stack and len(frame.rows) and not watch.expired:
            (sides, point), nodes = stack.pop(), nodes + 1
            step = 0.999 * problem.unit if problem.unit else 1e-10 * best
            bound, errors, row, side = evaluate(columns, frame.weights, sides, point, best - step)
            if errors < best - step:
                best, rule = errors, problem.rule([(*frame.whitening.plane(point), True)], False)
            if bound <= best - step and row < 0:
                floor = min(floor, bound)
            elif bound <= best - step:
                for sides[row] in (-side, side):
                    stack.append((sides.copy(), point.copy()))
    with watch.phase("polish"):
        rule = polish(problem, rule)
    bound = frame.constant + (0.0 if stack and len(frame.rows) else min(best, floor))
    return Outcome(rule=rule, ending=ending_of(watch, "stopped"), bound=bound, solver="builtin", nodes=nodes)
