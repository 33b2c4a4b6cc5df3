"""The family of linear machines, for any number of classes."""

from dataclasses import dataclass, replace

import numpy as np

from mipdisc.arrays import Floats, Label, Mask
from mipdisc.clock import imported
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.families import Family, NotInFamilyError, is_too_late_to_polish, require_known, weights_by_name
from mipdisc.geometry.machine_margin import widest_machine
from mipdisc.problem import Problem
from mipdisc.rule import Plane, Rule
from mipdisc.rule.base import BaseRule
from mipdisc.rule.machine import LinearMachine


@dataclass(frozen=True)
class Machines(Family[LinearMachine]):
    """One score for each class. A tie gains nothing: a small change of the offsets breaks it the same way."""

    def require_able(self, problem: Problem) -> None:
        if replace(problem.constraints, max_error_rates=(1.0,)):
            raise InputError(
                "of the side constraints, a linear machine takes only max_error_rate: for max_features with "
                "three or more classes, use a tree (the family tree)"
            )

    def constant(self, problem: Problem, label: Label) -> LinearMachine:
        offsets = np.array([float(other != label) for other in problem.labels])
        return machine_of(problem, np.zeros((len(offsets), len(problem.features))), offsets)

    def constants(self, problem: Problem) -> list[LinearMachine]:
        """Only the best, unless a cap can rule it out."""
        if problem.constraints.on_errors:
            return super().constants(problem)
        return [self.constant(problem, problem.labels[problem.class_totals.argmax()])]

    def matched(self, problem: Problem, rule: BaseRule) -> LinearMachine:
        if isinstance(rule, Rule) and len(rule.planes) <= 1:
            if len(set(rule.leaf_labels)) == 1:
                require_known(problem, rule)
                return self.constant(problem, rule.otherwise)
            level = Plane((0.0,) * len(rule.features), 0.0, rule.otherwise)
            rule = LinearMachine(rule.features, (level, *rule.planes), rule.columns)
        if not isinstance(rule, LinearMachine):
            raise NotInFamilyError("it is not a linear machine")
        require_known(problem, rule)
        entries = [Plane(weights_by_name(problem, rule, c.weights), c.offset, c.label) for c in rule.classes]
        # A class that the rule lacks always scores 1 less than the first, so it never wins.
        absent = [label for label in problem.labels if label not in rule.leaf_labels]
        entries += [Plane(entries[0].weights, entries[0].offset + 1, label) for label in absent]
        return LinearMachine(problem.features, tuple(entries), problem.columns)

    def adopt(self, problem: Problem, rule: BaseRule) -> LinearMachine:
        if not problem.admits(machine := self.matched(problem, rule)):
            raise NotInFamilyError("it breaks a side constraint")
        return machine

    def polish(
        self, problem: Problem, rule: LinearMachine, deadline: Deadline | None = None
    ) -> LinearMachine:
        return self.holding(problem, (problem.weights > 0) & ~problem.wrong(rule), rule, deadline) or rule

    def holding(
        self, problem: Problem, held: Mask, guide: LinearMachine, deadline: Deadline | None = None
    ) -> LinearMachine | None:
        """The widest machine that gets these rows right, or None if none is found in time."""
        if is_too_late_to_polish(problem, deadline):
            return None
        present = np.unique(problem.classes[held])
        if len(present) <= 1:
            return self.constant(problem, problem.labels[present.max(initial=0)])
        for weights, offsets in widest_machine(problem, held, *scores_of(problem, guide), deadline):
            polished = machine_of(problem, weights, offsets)
            if not problem.wrong(polished)[held].any():
                return polished
        return None

    def planes(self, problem: Problem) -> int:
        """Two scores for each rival class."""
        return 2 * (len(problem.labels) - 1)

    def bound_from_pairs(self, problem: Problem, pairs: Floats) -> float:
        """Between two classes a machine acts as one plane, so the errors of disjoint pairs add up.

        So do half the errors of each pair along a cycle of classes. The best mix of pairs and cycles is
        half of a heaviest assignment.
        """
        return float(pairs[imported("scipy.optimize").linear_sum_assignment(pairs, maximize=True)].sum() / 2)


def machine_of(problem: Problem, weights: Floats, offsets: Floats) -> LinearMachine:
    """The machine with a row of weights and an offset for each of the problem's labels."""
    classes = tuple(map(Plane, map(tuple, weights), offsets, problem.labels))
    return LinearMachine(problem.features, classes, problem.columns)


def scores_of(problem: Problem, rule: LinearMachine) -> tuple[Floats, Floats]:
    """The weights and offsets of a machine of this problem, in the order of the problem's labels."""
    order = [rule.leaf_labels.index(label) for label in problem.labels]
    return rule.weights[order], rule.offsets[order]
