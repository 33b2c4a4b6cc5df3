"""The rows of a search for several planes, and the shapes that its rules can have."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.families.planes import ConvexRegion, PlaneList
from mipdisc.geometry.fragility import conflict_tolerance, fragility
from mipdisc.geometry.frame import Frame, Whitening
from mipdisc.geometry.rows import distinct_rows
from mipdisc.heuristics.subproblem import Subproblem
from mipdisc.search.conflicts.presolve import Presolved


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
class Rows:
    """One row for each distinct point and class.

    Attributes:
        vectors: A plane v has a row on the side of the row's own class when `vector . v > 0`.
        weights: In ticks, after equal rows of opposite class have cancelled. A row that is left with none
            costs nothing more, but still keeps a pure plane of the other class away.
        names: Each row's number in the table, from 1.
        step, tolerance: As in the conflict search's `Table`.
        fragility: Why floating point may see false conflicts among these rows, or None.
        subproblem: The same rows, for the vertex walk.
    """

    vectors: Floats
    positive: Mask
    weights: Floats
    names: Ints
    whitening: Whitening
    step: float
    tolerance: float
    fragility: str | None
    subproblem: Subproblem

    @classmethod
    def of(cls, presolved: Presolved) -> "Rows":
        problem, whitening = presolved.problem, presolved.whitening
        live = np.flatnonzero(problem.weights > 0)
        source = live[distinct_rows(np.column_stack([problem.X[live], problem.y[live]]))[0]]
        points, positive, net = problem.X[source], problem.y[source], np.zeros(len(problem.X))
        net[presolved.names - 1] = presolved.weights
        frame = Frame(
            whitening.rows(points, positive, presolved.deadline), net[source], source, 0.0, whitening
        )
        return cls(
            frame.rows,
            positive,
            frame.weights,
            source + 1,
            whitening,
            presolved.scale.ticks,
            conflict_tolerance(points, whitening),
            fragility(points, whitening),
            Subproblem.of(frame, problem.y),
        )
