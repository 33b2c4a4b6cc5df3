"""Searches in frame coordinates, as sources of rules in the user's units."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.geometry.frame import Whitening, build_frame
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.plane import search_plane
from mipdisc.heuristics.task import NO_CAPS, Task
from mipdisc.heuristics.trees import Forest, Tree
from mipdisc.problem import Problem
from mipdisc.rule import Plane, Rule


@dataclass(frozen=True)
class Chart:
    """A problem's task, with the way between its points and the user's planes."""

    problem: Problem
    task: Task
    whitening: Whitening
    cancelled: float  # the errors that every rule makes, and that the task leaves out

    @classmethod
    def of(cls, problem: Problem, *, cancel: bool = True) -> "Chart":
        side = problem.side
        frame = build_frame(
            problem.X, problem.y, problem.weights, cancel=cancel and not side.on_errors, signs=side.signs
        )
        caps = problem.allowances if side.on_errors else NO_CAPS
        return cls(problem, Task.of(frame, problem.y, side.signs, caps), frame.whitening, frame.constant)

    def point(self, plane: Plane) -> Floats:
        sign = 1.0 if plane.label == self.problem.labels[1] else -1.0
        return self.task.placed(sign * self.whitening.direction(np.array(plane.weights), plane.offset))

    def tree(self, rule: Rule) -> Tree:
        gives = tuple(plane.label == self.problem.labels[1] for plane in rule.planes)
        return Tree(tuple(map(self.point, rule.planes)), gives)

    def rule(self, tree: Tree) -> Rule:
        planes = [
            (*self.whitening.plane(point / np.linalg.norm(point) * (1 if gives else -1)), gives)
            for point, gives in zip(tree.points, tree.gives, strict=True)
        ]
        return self.problem.rule(planes, not tree.gives[-1])


def plane_rules(chart: Chart, start: Rule | None, effort: Effort) -> Iterator[Rule]:
    if chart.task.size:
        point = chart.point(start.planes[0]) if start and len(start.planes) == 1 else None
        for found in search_plane(chart.task, effort, point):
            yield chart.rule(Tree((found.point,), (True,)))


def tree_rules(
    single: Chart,
    chart: Chart,
    depth: int,
    convex: tuple[bool, ...] | None,
    start: Rule | None,
    effort: Effort,
) -> Iterator[Rule]:
    """One plane first, then one more at a time, so that the run at each depth begins with the shallower run."""
    kinds: tuple[bool | None, ...] = convex or (None,)
    plane = chart.task.placed(chart.task.lift)
    for rule in plane_rules(single, start, replace(effort, watch=effort.watch.share(1 / depth))):
        plane = chart.point(rule.planes[0])
        yield rule
    if chart.task.dimension == 1:
        return
    trees = {kind: Tree((plane,), (not kind,)) for kind in kinds}
    stages = [(planes, kind) for planes in range(2, depth + 1) for kind in kinds]
    for done, (planes, kind) in enumerate(stages):
        forest = Forest(chart.task, kind)
        if (
            start
            and 1 < len(start.planes) <= planes
            and kind in (None, start.otherwise == chart.problem.labels[1])
        ):
            trees[kind] = min(
                map(forest.counted, (trees[kind], chart.tree(start))), key=lambda tree: tree.errors
            )
        share = replace(effort, watch=effort.watch.share(1 / (len(stages) - done)))
        for tree in forest.search(trees[kind], planes, share):
            trees[kind] = tree
            yield chart.rule(tree)
            if tree.errors <= single.cancelled:
                return
