"""Conversion between the user's planes and rules, and the points of a whitened subproblem."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.deadline import Deadline
from mipdisc.geometry.frame import Whitening, build_frame
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.subproblem import NO_CAPS, Subproblem
from mipdisc.problem import Problem
from mipdisc.rule import Plane, Rule


@dataclass(frozen=True)
class Embedding:
    problem: Problem
    subproblem: Subproblem
    whitening: Whitening
    features: Mask  # those that a plane may use
    cancelled: float  # the errors that every rule makes, and that the subproblem leaves out

    @classmethod
    def of(
        cls,
        problem: Problem,
        deadline: Deadline,
        rows: Rows | None = None,
        *,
        features: Mask | None = None,
        cancel: bool = True,
    ) -> "Embedding":
        """The subproblem with the problem's signs and error caps. `cancel` is as in `build_frame`."""
        rows = Rows.of(problem) if rows is None else rows
        points, positive, weights = rows.points, rows.positive, rows.weights
        if features is None:
            features = np.ones(points.shape[1], dtype=bool)
        else:
            points = points[:, features]
        signs, capped = problem.constraints.signs[features], problem.constraints.on_errors
        frame = build_frame(
            points, positive, weights, cancel=cancel and not capped, signs=signs, deadline=deadline
        )
        subproblem = Subproblem.of(frame, positive, signs, problem.allowances if capped else NO_CAPS)
        return cls(problem, subproblem, frame.whitening, features, frame.constant)

    def point(self, plane: Plane) -> Floats:
        """The plane as a point, which points towards the positive class whichever class the plane gives."""
        direction = self.whitening.direction(np.array(plane.weights)[self.features], plane.offset)
        return self.subproblem.placed(direction if plane.label == self.problem.labels[1] else -direction)

    def rule(self, points: Sequence[Floats], gives: Sequence[bool]) -> Rule:
        """The rule whose planes give these classes, and whose last plane decides between the two."""
        planes = []
        for point, positive in zip(points, gives, strict=True):
            weights = np.zeros(len(self.features))
            weights[self.features], offset = self.whitening.plane(point / np.linalg.norm(point))
            weights[weights * self.problem.constraints.signs < 0] = 0.0  # a wrong sign here is only rounding
            planes.append((weights, offset, True) if positive else (-weights, -offset, False))
        return self.problem.rule(planes, not gives[-1])
