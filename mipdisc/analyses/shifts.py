"""The rules that differ from a known rule only in their offset. They cost one sort, and no search."""

from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.problem import Problem
from mipdisc.rule import Rule


class Shifts(NamedTuple):
    """One offset in each gap between the rows' scores, lowest first, and the weight that each gets wrong.

    These sums are in floating point, so they only suggest rules. A rule is recounted before it is used.
    """

    weights: Floats
    offsets: Floats
    false_positives: Floats
    false_negatives: Floats

    @classmethod
    def of(cls, problem: Problem, rule: Rule) -> "Shifts":
        weights = problem.plane_of(rule)[:-1]
        scores, places = np.unique(problem.X @ weights, return_inverse=True)
        negative, positive = (np.bincount(places, problem.weights * own) for own in (~problem.y, problem.y))
        alarms, misses = negative[::-1].cumsum()[::-1][1:], positive.cumsum()[:-1]
        is_gap = np.diff(scores) > 1e-9 * (scores[-1] - scores[0])
        return cls(weights, ((scores[1:] + scores[:-1]) / 2)[is_gap], alarms[is_gap], misses[is_gap])

    def rule(self, problem: Problem, place: int) -> Rule:
        return problem.rule([(self.weights, float(self.offsets[place]), True)], otherwise=False)
