"""The rows of a search for several planes, and the shapes that its rules can have."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.deadline import Deadline
from mipdisc.families.planes import ConvexRegion, PlaneList
from mipdisc.geometry.fragility import conflict_tolerance, fragility
from mipdisc.geometry.frame import Whitening, build_frame
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.subproblem import Subproblem
from mipdisc.problem import Problem


class Shape(NamedTuple):
    """The class that each plane above the last gives, and whether these take rows of that class only."""

    gives: tuple[bool, ...]
    pure: bool


def shapes_of(family: PlaneList) -> list[Shape]:
    """Every rule of the family has one of these shapes. A plane that it lacks is one that takes no row."""
    if isinstance(family, ConvexRegion):
        return [Shape((not inside,) * (family.depth - 1), pure=False) for inside in family.inside]
    return [Shape(gives, pure=True) for gives in product((True, False), repeat=family.depth - 1)]


@dataclass(frozen=True, eq=False)
class TreeRows:
    """One row for each distinct point and class.

    Attributes:
        vectors: A plane v has a row on the side of the row's own class when `vector . v > 0`.
        weights: In ticks, after equal rows of opposite class have cancelled. A row that is left with none
            costs nothing more, but still keeps a pure plane of the other class away.
        names: Each row's number in the table, from 1.
        tolerance: As in the conflict search's `Table`.
        fragility: Why floating point may see false conflicts among these rows, or None.
        subproblem: The same rows, for the vertex walk.
    """

    vectors: Floats
    positive: Mask
    weights: Floats
    names: Ints
    whitening: Whitening
    tolerance: float
    fragility: str | None
    subproblem: Subproblem

    @classmethod
    def of(cls, problem: Problem, merged: Rows, deadline: Deadline | None) -> "TreeRows":
        """`merged` gives the weights that are left after cancelling."""
        frame = build_frame(problem.X, problem.y, problem.weights, cancel=False, deadline=deadline)
        net, points = np.zeros(len(problem.X)), problem.X[frame.source]
        net[merged.source] = merged.weights
        frame = replace(frame, weights=net[frame.source])
        return cls(
            frame.rows,
            problem.y[frame.source],
            frame.weights,
            frame.source + 1,
            frame.whitening,
            conflict_tolerance(points, frame.whitening),
            fragility(points, frame.whitening),
            Subproblem.of(frame, problem.y),
        )
