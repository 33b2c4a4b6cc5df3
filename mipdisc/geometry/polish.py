"""Turn a rule, or a solver's claim, into the widest-margin rule that really gets those rows right."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.geometry.frame import whiten
from mipdisc.geometry.separation import separate
from mipdisc.geometry.sweep import best_offset
from mipdisc.problem import Problem
from mipdisc.rule import Plane, Rule, takes

OFFSET_SCALE = 100.0  # the constant feature: large, so that the offset barely counts towards the norm
KEPT_MARGIN = 0.95  # the share of the margin that survives rounding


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
        return takes(Plane(tuple(weights), offset, None), points)


def levels_of(problem: Problem, rule: Rule) -> list[Level]:
    """The rule's planes, each holding the rows that reach it and fall on their own side."""
    levels, arriving = [], problem.weights > 0
    for plane in rule.planes:
        gives_positive, taken = plane.label == problem.labels[1], takes(plane, problem.X)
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


def polish(problem: Problem, rule: Rule) -> Rule:
    """Widen and round each plane, and drop those that change no row.

    No right row becomes wrong, pure leaves stay pure, and side constraints are kept.
    """
    rule = without_idle_planes(problem, rule)
    if not rule.planes:
        return rule
    levels = levels_of(problem, rule)
    if len(levels) == 1:
        levels = [Level(levels[0].weights, levels[0].offset, True, levels[0].held)]
    polished = without_idle_planes(problem, realise(problem, levels, pure=False))
    kept = problem.errors(polished) <= problem.errors(rule) and problem.admits(polished)
    return polished if kept else rule


def realise(problem: Problem, levels: list[Level], *, pure: bool) -> Rule:
    """The rule that holds each level's rows by the widest margin, in level order.

    Where no plane holds them all, the level keeps its direction and gets its best real offset: with
    `pure`, the best that lets no row of the other class into a leaf above the last.
    """
    real, arriving = [], problem.weights > 0
    for depth, level in enumerate(levels, start=1):
        if not arriving.any():
            break
        held = level.held & arriving
        plane = widest_plane(problem, held, level.weights, level.offset)
        if plane is None and (pure or len(levels) == 1):
            plane = level.weights, _swept_offset(problem, level, arriving, pure=depth < len(levels))
        real.append(Level(*(plane or (level.weights, level.offset)), level.gives_positive, held))
        arriving = arriving & ~real[-1].takes(problem.X)
    return rule_of(problem, real)


def without_idle_planes(problem: Problem, rule: Rule) -> Rule:
    """Drop, last first, each plane without which every training row gets the same label."""
    live = problem.weights > 0
    wrong = problem.wrong(rule)[live]
    for index in reversed(range(len(rule.planes))):
        planes = rule.planes[:index] + rule.planes[index + 1 :]
        is_last = index == len(rule.planes) - 1
        for otherwise in (rule.otherwise, rule.planes[index].label)[: 1 + is_last]:
            shorter = Rule(rule.features, planes, otherwise, rule.columns)
            if np.array_equal(problem.wrong(shorter)[live], wrong):
                return without_idle_planes(problem, shorter)
    return rule


def widest_plane(problem: Problem, held: Mask, weights: Floats, offset: float) -> tuple[Floats, float] | None:
    """A rounded plane with every held row strictly on its side, or None if there is none.

    The margin is Euclidean on standardised features, so the plane is unique and does not depend on the
    order or the units of the columns. The given plane fixes the usable columns under `max_features`.
    """
    points, positive = problem.X[held], problem.y[held]
    if positive.all() or not positive.any():
        return np.zeros(len(weights)), -1.0 if positive.any() else 1.0
    for candidate in _candidates(problem, points, positive, weights, offset):
        candidate = np.where(candidate * problem.side.signs < 0, 0.0, candidate)
        low, high = _gap(points @ candidate, positive)
        if low < high:
            if not problem.side.integer_weights:
                candidate = _rounded_weights(points, positive, candidate)
            plane = candidate, _round_number_in(*_gap(points @ candidate, positive))
            if np.array_equal(takes(Plane(tuple(plane[0]), plane[1], None), points), positive):
                return plane
    return None


def usable_features(problem: Problem, weights: Floats) -> Mask:
    """The features that a plane may use in place of this one."""
    if not problem.side.max_features:
        return np.ones(len(weights), dtype=bool)
    return np.isin(problem.column_of, problem.column_of[weights != 0])


def _candidates(
    problem: Problem, points: Floats, positive: Mask, weights: Floats, offset: float
) -> Iterator[Floats]:
    """Directions to try, best first. The later ones survive scales that defeat the first."""
    if not problem.side.integer_weights:
        usable = usable_features(problem, weights)
        signs = problem.side.signs
        nearness = np.abs(points @ weights - offset)
        centre, spread = _moments(problem)
        stretch = np.divide(usable, spread, out=np.zeros(len(spread)), where=spread > 0)
        rows = np.full((len(points), len(centre) + 1), OFFSET_SCALE)
        np.subtract(points, centre, out=rows[:, :-1])
        rows[:, :-1] *= stretch
        rows *= np.where(positive, 1.0, -1.0)[:, None]
        walls = np.column_stack([np.diag(signs), np.zeros(len(signs))])[signs != 0]
        direction = separate(rows, walls, nearness).direction
        del rows
        if direction is not None:
            yield direction[:-1] * stretch
        whitening = whiten(points * usable)
        walls = (signs[:, None] * whitening.basis[:-1])[signs != 0]
        direction = separate(whitening.rows(points, positive), walls, nearness).direction
        if direction is not None:
            yield whitening.plane(direction)[0]
    yield weights


def _moments(problem: Problem) -> tuple[Floats, Floats]:
    """Each feature's weighted mean and standard deviation; the latter is exactly 0 for a constant."""
    shares = problem.weights / problem.weights.sum()
    anchor = problem.X[shares.argmax()]
    shifted = problem.X - anchor
    mean = shares @ shifted
    shifted -= mean
    return anchor + mean, np.sqrt(shares @ np.square(shifted, out=shifted))


def _gap(scores: Floats, positive: Mask) -> tuple[float, float]:
    """The highest negative score and the lowest positive one."""
    return float(np.where(positive, -np.inf, scores).max()), float(np.where(positive, scores, np.inf).min())


def _rounded_weights(points: Floats, positive: Mask, weights: Floats) -> Floats:
    """The weights with as few digits as keep nearly all of the margin; the largest is 1 or -1."""
    ranges = np.array([np.ptp(column) for column in points.T])
    effects = np.abs(weights) * ranges
    weights = np.where(effects > 1e-12 * effects.max(), weights, 0.0)
    weights /= np.abs(weights).max()
    low, high = _gap(points @ weights, positive)
    if low >= high:
        return weights
    for slack in (high - low) * 10.0 ** -np.arange(5):
        pairs = zip(weights.tolist(), ranges.tolist(), strict=True)
        rounded = np.array([w and round(w, -math.floor(math.log10(slack / size))) for w, size in pairs])
        narrow_low, narrow_high = _gap(points @ rounded, positive)
        grown = np.linalg.norm(rounded * ranges) / np.linalg.norm(weights * ranges)
        if narrow_high - narrow_low > KEPT_MARGIN * (high - low) * grown:
            return rounded
    return weights


def _round_number_in(low: float, high: float) -> float:
    """A short decimal near the middle of the gap."""
    middle, slack = (low + high) / 2, (high - low) * (1 - KEPT_MARGIN)
    return round(middle, -math.floor(math.log10(slack))) if slack > 0 else middle


def _swept_offset(problem: Problem, level: Level, arriving: Mask, *, pure: bool) -> float:
    if pure:
        allowances = (0.0, math.inf) if level.gives_positive else (math.inf, 0.0)
    else:
        allowances = problem.allowances
    scores = problem.X[arriving] @ level.weights
    return best_offset(scores, problem.y[arriving], problem.weights[arriving], allowances)[0]
