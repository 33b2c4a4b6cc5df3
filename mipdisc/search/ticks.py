"""The search counts errors in *ticks*: whole numbers of a small unit, so that its sums are exact.

Under prices it counts the whole objective in ticks, and a row's weight in ticks includes the price of a row.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.geometry.rows import Rows
from mipdisc.problem import Problem
from mipdisc.side_constraints import WrongLimits

# When the weights share no unit, sums of ticks are too large to be exact in floating point. A node is then
# pruned if its bound is within this share of the cutoff, and the bound that is claimed is lowered to match.
PRUNING_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Scale:
    """Every weight is a whole number of `unit`s, and a unit has `ticks` ticks."""

    unit: float
    ticks: int

    @classmethod
    def of(cls, problem: Problem) -> "Scale":
        if problem.unit:
            return cls(problem.unit, 10_000)
        lightest = problem.weights[problem.weights > 0].min()
        if problem.prices:  # any double that matters is then a whole number of ticks, so nothing is rounded
            return cls(2.0 ** (math.floor(math.log2(lightest * problem.prices.per_row)) - 200), 1)
        return cls(2.0 ** (math.floor(math.log2(lightest)) - 36), 1)

    def to_ticks(self, weights: Floats) -> Floats:
        return np.round(weights / self.unit) * self.ticks

    def to_weight(self, ticks: float) -> float:
        return ticks / self.ticks * self.unit

    def rows(self, problem: Problem) -> Rows:
        """The problem's merged rows, in ticks. Caps are rounded up, so that no rule within them is missed."""
        rows, prices, limits = Rows.of(problem), problem.prices, problem.constraints.limits
        if prices:
            rows = replace(rows, weights=prices.per_row * rows.weights, caps=prices.per_row * rows.caps)
        caps = rows.caps / self.unit * self.ticks * (1 + (1e-13 if problem.unit else 1e-10))
        rows = replace(rows, weights=self.to_ticks(rows.weights), caps=caps, plane=problem.constraints.plane)
        if limits and not prices:
            # Rows of opposite class cannot be merged under a cap, so each cap is restated as a limit.
            capped = np.flatnonzero(caps < np.inf)
            factors = np.vstack([limits.factors, (rows.classes == capped[:, None]) * rows.weights])
            limits = WrongLimits(factors, np.append(limits.tolerated, caps[capped]))
            rows = replace(rows, caps=np.full(2, np.inf), limits=limits)
        # Under prices, equal rows of opposite classes do not cancel, because a rule can be charged for both.
        return rows.merged(cancel=not prices)


def rounded_up(ticks: float, step: float) -> float:
    """The next multiple of `step`, which is the amount by which two rules' errors can differ."""
    return math.ceil(ticks / step) * step


def proved_by(cutoff: float, step: float) -> float:
    """The bound that holds once every node has been pruned against this cutoff."""
    if PRUNING_TOLERANCE * cutoff <= step or cutoff == math.inf:
        return cutoff
    return rounded_up(cutoff * (1 - 2 * PRUNING_TOLERANCE), step)


def meets(bound: float, goal: float) -> bool:
    """Whether a bound reaches the goal, apart from what `proved_by` takes off."""
    return bound >= goal * (1 - 5 * PRUNING_TOLERANCE)
