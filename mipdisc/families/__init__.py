"""A family is the kind of rule that a run looks for. A lower bound holds for every rule of its family.

This file has what every family must provide. Read `planes.py` next, for one plane, SPS trees and regions.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from mipdisc.arrays import Floats, Label
from mipdisc.costs import listed
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.geometry.rows import distinct_rows
from mipdisc.problem import Problem
from mipdisc.rule.base import BaseRule

R = TypeVar("R", bound=BaseRule)

LATE_POLISH_CELLS = 2_000_000  # a larger table takes too long to polish once the time is up


@dataclass(frozen=True)
class Family(ABC, Generic[R]):
    """`depth` is the most planes that a row meets on its way to a leaf."""

    depth: int = 1

    @abstractmethod
    def require_able(self, problem: Problem) -> None:
        """Refuse a problem whose classes or side constraints these rules cannot have."""

    @abstractmethod
    def constant(self, problem: Problem, label: Label) -> R:
        """The rule that gives every row this label."""

    @abstractmethod
    def matched(self, problem: Problem, rule: BaseRule) -> R:
        """A rule from elsewhere as one of this kind, with its features matched to the problem's by name.

        Raises:
            NotInFamilyError: The rule is of another kind.
            InputError: Its features or labels are not the problem's.
        """

    def adopt(self, problem: Problem, rule: BaseRule) -> R:
        """The matched rule as one of this family. It also raises `NotInFamilyError` if that cannot be."""
        return self.matched(problem, rule)

    @abstractmethod
    def polish(self, problem: Problem, rule: R, deadline: Deadline | None = None) -> R:
        """A rule with no more errors, whose planes have wide margins and short numbers."""

    def planes(self, problem: Problem) -> int:
        """How many times a model writes out a plane for each row, which sets its size."""
        return self.depth

    def least_errors(self, problem: Problem) -> float:
        """A bound from counting: equal rows get one label, so all but their heaviest class are wrong."""
        count, place = len(problem.labels), distinct_rows(problem.X)[1]
        slots, inverse = np.unique(place * count + problem.classes, return_inverse=True)
        totals = np.bincount(inverse, problem.weights)
        order = np.lexsort((totals, slots // count))
        is_lighter = np.diff(slots[order] // count) == 0
        return math.fsum(totals[order[:-1][is_lighter]])

    def bound_from_pairs(self, problem: Problem, pairs: Floats) -> float:
        """The bound that follows if no plane makes under `pairs[a, b]` errors on the classes a and b."""
        return 0.0

    def holds(self, problem: Problem, rule: BaseRule) -> bool:
        try:
            self.adopt(problem, rule)
        except NotInFamilyError:
            return False
        return True

    def constants(self, problem: Problem) -> list[R]:
        """The constant rules that keep the side constraints."""
        return [rule for label in problem.labels if problem.admits(rule := self.constant(problem, label))]


class NotInFamilyError(Exception):
    """The message says why, as a clause such as "it has 3 planes, more than 2"."""


def coefficients(problem: Problem, planes: int) -> int:
    """About how many coefficients a model has, if it compares each row with this many planes."""
    return int(np.count_nonzero(problem.weights)) * (len(problem.features) + 2) * planes


def is_too_late_to_polish(problem: Problem, deadline: Deadline | None) -> bool:
    return deadline is not None and deadline.expired and problem.X.size >= LATE_POLISH_CELLS


def require_known(problem: Problem, rule: BaseRule) -> None:
    """Refuse a rule from elsewhere that has a feature or a label that the problem lacks."""
    for name in rule.used_features:
        if name not in problem.features:
            raise InputError(f"the rule uses the feature {name!r}, which this problem does not have")
    for label in rule.leaf_labels:
        if label not in problem.labels:
            raise InputError(f"the rule's label is {label!r}, but the labels are {listed(problem.labels)}")


def weights_by_name(problem: Problem, rule: BaseRule, weights: Sequence[float]) -> tuple[float, ...]:
    """Weights of a rule from elsewhere, in the order of the problem's features."""
    by_name = dict(zip(rule.features, weights, strict=True))
    return tuple(by_name.get(name, 0.0) for name in problem.features)
