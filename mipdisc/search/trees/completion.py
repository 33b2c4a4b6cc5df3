"""Given a last plane, find upper planes that take the rows it gets wrong, or a row to branch on."""

from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.geometry.conflict_lp import ZERO
from mipdisc.geometry.separation import separate
from mipdisc.search.trees.cones import Cones
from mipdisc.search.trees.witnesses import multipliers


class BranchingRow(NamedTuple):
    level: int
    row: int


def complete(cones: Cones, last: Floats) -> list[Floats] | BranchingRow | None:
    """The planes of a rule that errs only on rows that are lost, or counted and wrong at `last`.

    From the bottom up, each plane must take the rows that would otherwise end badly, if no plane above it
    can. Where it cannot, they hold a conflict to branch on. None means that floating point found neither.
    """
    rows, planes = cones.rows, [last]
    wrong = ~(rows.vectors @ last > ZERO)
    paid_for = (wrong & cones.counted()) | cones.lost() | (rows.weights == 0)
    ending_badly = wrong & ~paid_for
    for level in reversed(range(len(cones.sides))):
        own = cones.own[level]
        harmful = ~own if cones.shape.pure else ~own & ~paid_for  # if this plane takes them
        wanted = own & ending_badly & cones.reaching(level)
        if not cones.shape.pure:
            wanted |= harmful
        chosen = np.flatnonzero(wanted | cones.binding[level])
        plane, conflict = separate(cones.literals(level, chosen)) if len(chosen) else (last, None)
        if plane is None:
            return _branch(cones, level, chosen, conflict, last)
        taken = (rows.vectors @ plane > 0) == own
        ending_badly = np.where(taken, harmful, ending_badly)
        planes.insert(0, plane)
    return planes


def _branch(
    cones: Cones, level: int, chosen: Ints, conflict: Ints | None, last: Floats
) -> BranchingRow | None:
    """The free row with the largest multiplier times distance from the last plane.

    A large multiplier narrows the cone if the row is right. A distant row stays an error if it is wrong.
    Strong branching gave up to half the nodes, in no less time.
    """
    merits = np.zeros(len(chosen))
    if conflict is not None:
        vectors = cones.literals(level, chosen[conflict])
        merits[conflict] = multipliers(vectors) * (np.abs(vectors @ last) + ZERO)
    free = np.flatnonzero(cones.sides[level, chosen] == 0)
    return BranchingRow(level, int(chosen[free[merits[free].argmax()]])) if len(free) else None
