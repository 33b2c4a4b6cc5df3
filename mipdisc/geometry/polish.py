"""Turn a rule, or a solver's claim, into the widest-margin rule that really gets the same rows right."""

import math
from dataclasses import dataclass

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.deadline import Deadline
from mipdisc.geometry.margin import widest_plane
from mipdisc.geometry.sweep import best_offset
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.rule.base import above


@dataclass(frozen=True, eq=False)
class Level:
    """One plane, with its weights towards the positive class whichever class it hands out."""

    weights: Floats
    offset: float
    gives_positive: bool
    held: Mask  # the rows that are, or are claimed to be, strictly on their own class's side

    def plane(self) -> tuple[Floats, float, bool]:
        sign = 1.0 if self.gives_positive else -1.0
        return sign * self.weights, sign * self.offset, self.gives_positive

    def takes(self, points: Floats) -> Mask:
        weights, offset, _ = self.plane()
        return above(weights, offset, points)


def levels_of(problem: Problem, rule: Rule) -> list[Level]:
    """The rule's planes, each holding the rows that reach it and fall on their own side."""
    levels, arriving = [], problem.weights > 0
    for plane in rule.planes:
        gives_positive, taken = plane.label == problem.labels[1], plane.takes(problem.X)
        sign = 1.0 if gives_positive else -1.0
        held = arriving & (taken == (problem.y == gives_positive))
        levels.append(Level(sign * np.array(plane.weights), sign * plane.offset, gives_positive, held))
        arriving = arriving & ~taken
    return levels


def rule_of(problem: Problem, levels: list[Level]) -> Rule:
    """The rule in which the last level decides between its class and the other."""
    return problem.rule([level.plane() for level in levels], not levels[-1].gives_positive)


def is_sps(problem: Problem, rule: Rule) -> bool:
    """Whether every plane but the last takes rows of its own class only."""
    arriving = problem.weights > 0
    for level in levels_of(problem, rule)[:-1]:
        taken = arriving & level.takes(problem.X)
        if (problem.y[taken] != level.gives_positive).any():
            return False
        arriving = arriving & ~taken
    return True


def polish(problem: Problem, rule: Rule, deadline: Deadline | None = None) -> Rule:
    """Widen and round each plane, and drop those that change no row.

    No right row becomes wrong, pure leaves stay pure, and side constraints are kept. A plane is not widened
    if that would run well past the deadline.
    """
    if problem.constraints.limits:
        polished = polish(_sides_to_keep(problem, rule), rule, deadline)
        return (
            polished
            if problem.admits(polished) and problem.errors(polished) <= problem.errors(rule)
            else rule
        )
    rule = without_idle_planes(problem, rule)
    if not rule.planes:
        return rule
    levels = levels_of(problem, rule)
    if len(levels) == 1:
        levels = [Level(levels[0].weights, levels[0].offset, True, levels[0].held)]
    polished = without_idle_planes(problem, widest_rule(problem, levels, pure=False, deadline=deadline))
    kept = problem.errors(polished) <= problem.errors(rule) and problem.admits(polished)
    if not kept:
        return rule
    # The rows of a dropped plane now reach the later ones, which were not widened for them.
    return polish(problem, polished, deadline) if len(polished.planes) < len(rule.planes) else polished


def _sides_to_keep(problem: Problem, rule: Rule) -> Problem:
    """A problem without limits, in which a polish of this rule keeps the limits of the given one.

    A wrong row that a limit needs to be wrong gets the other label, so that it stays where it is. A row of
    weight 0 that a limit counts gets a weight.
    """
    limits = problem.constraints.limits
    assert limits is not None
    stays_wrong = problem.wrong(rule) & (limits.factors < 0).any(axis=0)
    weights = np.where((problem.weights == 0) & limits.factors.any(axis=0), 1.0, problem.weights)
    free = problem.constrained(limits=None, max_error_rates=(1.0, 1.0))
    return free.restated(classes=problem.classes ^ stays_wrong, weights=weights)


def widest_rule(
    problem: Problem, levels: list[Level], *, pure: bool, deadline: Deadline | None = None
) -> Rule:
    """The rule that holds each level's rows by the widest margin, in level order.

    Where no plane holds them all, the level keeps its direction and gets its best real offset: with
    `pure`, the best that lets no row of the other class into a leaf above the last.
    """
    real, arriving = [], problem.weights > 0
    for depth, level in enumerate(levels, start=1):
        if not arriving.any():
            break
        held = level.held & arriving
        plane = widest_plane(problem, held, level.weights, level.offset, deadline)
        if plane is None and (pure or len(levels) == 1):
            plane = level.weights, _swept_offset(problem, level, arriving, pure=depth < len(levels))
        real.append(Level(*(plane or (level.weights, level.offset)), level.gives_positive, held))
        arriving = arriving & ~real[-1].takes(problem.X)
    return rule_of(problem, real)


def without_idle_planes(problem: Problem, rule: Rule) -> Rule:
    """Drop, last first, each plane without which every training row gets the same label."""
    live = problem.weights > 0
    wrong = problem.wrong(rule)[live]
    # These constraints can tell apart two rules that give every row of positive weight the same label.
    sees_more = problem.constraints.plane or problem.constraints.limits
    for index in reversed(range(len(rule.planes))):
        planes = rule.planes[:index] + rule.planes[index + 1 :]
        is_last = index == len(rule.planes) - 1
        for otherwise in (rule.otherwise, rule.planes[index].label)[: 1 + is_last]:
            shorter = Rule(rule.features, planes, otherwise, rule.columns)
            if np.array_equal(problem.wrong(shorter)[live], wrong) and (
                not sees_more or problem.admits(shorter)
            ):
                return without_idle_planes(problem, shorter)
    return rule


def _swept_offset(problem: Problem, level: Level, arriving: Mask, *, pure: bool) -> float:
    allowances: tuple[float, ...]
    allowances = problem.allowances
    if pure:
        allowances = (0.0, math.inf) if level.gives_positive else (math.inf, 0.0)
    scores = problem.X[arriving] @ level.weights
    return best_offset(scores, problem.y[arriving], problem.weights[arriving], allowances)[0]
