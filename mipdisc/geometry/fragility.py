"""Fragile tables: those on which floating point can see a conflict that is not there."""

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.geometry.conflict_lp import RESIDUAL
from mipdisc.geometry.frame import Whitening, blocks

FAR = 1e4  # in spreads from the median; two rows that far out and one spread apart differ by 1e-8 radians
ROUNDING = 8 * np.finfo(float).eps


def fragility(points: Floats, whitening: Whitening) -> str | None:
    """Why the frame of these distinct rows cannot tell some of them apart, or None if it can."""
    far = 0
    for block in blocks(points):
        far += int(
            np.count_nonzero(np.abs(whitening.standardised(points[block])).max(axis=1, initial=0) > FAR)
        )
    if far > 1:
        return "some rows lie very far from the others, as codes such as 999999 for a missing value do"
    return whitening.lost


def conflict_tolerance(points: Floats, whitening: Whitening) -> float:
    """How far rounding alone can take a true conflict of these rows from 0, up to `RESIDUAL`.

    A fixed tolerance of `RESIDUAL` would be too wide. A long search tries so many sets of rows that, even on
    an ordinary table, one of them comes that close to a conflict by chance, and would prune a real rule.
    """
    worst = 1.0
    for block in blocks(points):
        rebased = whitening.rebased(points[block])
        scaled = np.column_stack([(rebased - whitening.centre) * whitening.stretch, np.ones(len(rebased))])
        sizes = np.abs(scaled)
        sizes[:, :-1] += np.abs(rebased * whitening.stretch)
        largest = sizes.max(axis=1, keepdims=True)  # dividing by it keeps the squares finite
        noise = np.sqrt((sizes / largest) ** 2 @ (whitening.basis**2).sum(axis=1))
        lengths = np.linalg.norm(scaled / largest @ whitening.basis, axis=1)
        worst = max(worst, float((noise / np.maximum(lengths, ROUNDING)).max()))
    return float(min(ROUNDING / 2 * worst, RESIDUAL))
