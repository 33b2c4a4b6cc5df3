"""The heuristic for the hard-margin SVM: a population of planes, each improved by a walk and by annealing.

Near a plane with weights w, asking for a signed score of 1 is the same as moving every row towards the other
class by w / |w|^2 and asking only for the right side. So the vertex walk, on rows that are moved in that way,
finds a good direction for one length of w. Annealing over the kept rows (`margin_flips.py`) then finds the
best planes nearby, whatever their norm.

On a wide table, good planes can give up quite different rows, and neither search leads from one such plane to
another. So planes from different starts, the *founders*, are crossed in pairs. A *child* begins as the SVM on
the rows that both its parents keep, and is then improved in the same way.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.families import Family
from mipdisc.geometry.least_norm import cost_of, empty_support
from mipdisc.geometry.margin_frame import KEPT, MarginFrame, margin_rule
from mipdisc.geometry.sweep import best_offset
from mipdisc.heuristics.effort import Effort, Offer, Search
from mipdisc.heuristics.margin_flips import flip
from mipdisc.heuristics.plane import improve, plane_vns, quick_plane
from mipdisc.heuristics.subproblem import Subproblem
from mipdisc.problem import Problem
from mipdisc.rule import Rule

FOUNDERS, CHILDREN = 8, 26  # at the full budget
FLIPS = 100  # in one annealing, times the square of the dimension
ANNEALING_WORK = 3e8  # the most that those flips may take, in about nanoseconds
USUAL_ROWS = 500  # a table with more rows gets fewer planes, and more work for each
HEAT = 0.8  # the temperature at which flips begin, in prices of a row
BATCH_WORK = 2e7  # of the flips between two looks at the clock


class Priced(NamedTuple):
    objective: float
    plane: Floats


class MovedWalk:
    """The vertex walk on a frame's rows, in coordinates in which they spread alike in every direction."""

    def __init__(self, frame: MarginFrame) -> None:
        self.frame, self.signs = frame, frame.signs
        sizes, axes = frame.principal_axes()
        kept = sizes > 1e-9 * sizes[0]
        self.forward, self.backward = axes[kept].T / sizes[kept], axes[kept] * sizes[kept, None]
        self.points = frame.points @ self.forward
        self.thresholds = np.random.default_rng(0).uniform(1, 2, len(self.points))

    def fresh(self, weights: Floats, effort: Effort) -> Floats:
        """The direction of a plane with few errors under these weights of the rows, whatever its margin."""
        return self.forward @ quick_plane(self._subproblem(self.points, weights), effort).point[:-1]

    def fewest_errors(self, effort: Effort) -> Floats:
        """The direction that the heuristic for errors finds. Far outliers seldom mislead that one."""
        *_, found = plane_vns(self._subproblem(self.points, self.frame.table.weights), effort)
        return self.forward @ found.point[:-1]

    def walked(self, w: Floats, steps: int, effort: Effort) -> Floats:
        """A better direction for about the norm of w."""
        table, spread = self.frame.table, float(np.linalg.norm(self.backward @ w))
        if effort.expired or not spread:
            return w
        w = w / min(spread, 1.0)  # a margin wider than the rows' spread would move them past each other
        tangent = w if self.frame.rows.norm == 2 else np.clip(w * (4 / np.abs(w).max()), -1, 1)
        moved = self.points - np.outer(self.signs, tangent @ self.forward / (tangent @ w))
        start = self.backward @ w
        point = np.append(start, best_offset(moved @ start, table.positive, table.weights)[0])
        found = (
            self.forward @ improve(self._subproblem(moved, table.weights), point, steps, effort).point[:-1]
        )
        # On the moved rows a plane can also win by turning right round, which the real rows do not reward.
        return found if tangent @ found > 0 else w

    def _subproblem(self, points: Floats, weights: Floats) -> Subproblem:
        rows = self.signs[:, None] * np.column_stack([points, -np.ones(len(points))])
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        lift = -np.eye(rows.shape[1])[-1]
        return Subproblem(rows, weights, self.frame.table.positive, self.thresholds, lift, rows[:0])


def margin_search(
    problem: Problem, family: Family, start: Rule | None, effort: Effort, offer: Offer
) -> Search:
    frame = MarginFrame.of(problem)
    return partial(_rules, problem, MovedWalk(frame), start) if frame.features.any() else lambda _: iter(())


def _rules(problem: Problem, walker: MovedWalk, start: Rule | None, effort: Effort) -> Iterator[Rule]:
    least = math.inf
    for found in _evolve(problem, walker, start, effort):
        if found.objective < least:
            least = found.objective
            yield margin_rule(problem, *walker.frame.in_users_units(found.plane))


def _evolve(problem: Problem, walker: MovedWalk, start: Rule | None, effort: Effort) -> Iterator[Priced]:
    """Every plane that is reached on the way, so that a run which is stopped early loses none."""
    frame, rng, share = walker.frame, effort.rng, min(1.0, 3 * effort.budget)
    d, population = len(frame.centre) + 1, list[Priced]()
    # A large table needs more work to make the same flips, so it divides its budget among fewer planes.
    enlargement = float(np.clip(len(frame.table) / USUAL_ROWS, 1, 2))
    share, budget = share * enlargement, effort.budget / enlargement
    steps, flips = 4 + int(share * min(40 * d * d, 4_000)), 1 + int(share * FLIPS * d * d)
    if start and start.planes:
        population.append(_flipped(frame, frame.plane(*frame.from_users(problem.plane_of(start))), 0, effort))
        yield population[0]
    founders = 1 + math.ceil((FOUNDERS - 1) * budget)
    for turn in range(founders + math.ceil(CHILDREN * budget)):
        if turn < founders:
            yield (found := _founder(walker, effort, is_first=not turn))
            for stretch in (2 ** rng.uniform(-0.5, 1), 1.0):
                yield (found := _scaled(frame, walker.walked(stretch * found.plane[:-1], steps, effort)))
        else:
            first, second = (population[place] for place in rng.choice(len(population), 2, replace=False))
            crossed = frame.svm_on(_kept(frame, first) & _kept(frame, second))
            yield (found := _scaled(frame, walker.walked(crossed[:-1], steps // 4, effort)))
        if effort.expired:
            return
        yield (found := _flipped(frame, found.plane, flips, effort, share * ANNEALING_WORK))
        if turn < founders:
            population.append(found)
        else:
            _admit(frame, population, found)


def _founder(walker: MovedWalk, effort: Effort, *, is_first: bool) -> Priced:
    """A plane with few errors. The founders differ because all but the first give the rows random weights."""
    frame, weights = walker.frame, walker.frame.table.weights
    noisy = weights if is_first else weights * effort.rng.exponential(size=len(weights))
    # Far rows with the wrong label can turn a plane round, so one try gives them less weight.
    damped = noisy * np.minimum(1.0, np.median(frame.rows.lengths) / frame.rows.lengths) ** 8
    directions = [walker.fresh(noisy, effort), walker.fresh(damped, effort)]
    directions += [walker.fewest_errors(effort.with_budget(effort.budget / 4))] if is_first else []
    return min((_scaled(frame, direction) for direction in directions), key=_objective)


def _admit(frame: MarginFrame, population: list[Priced], child: Priced) -> None:
    """Let a child replace the worst member, if the child is better.

    A child that resembles a member competes with that member instead, so that the population does not become
    copies of one plane. Two planes resemble each other if the rows on which they differ are at most half as
    many as the child gives up.
    """
    kept = _kept(frame, child)
    distances = [np.count_nonzero(kept != _kept(frame, member)) for member in population]
    is_alike = 2 * min(distances) <= np.count_nonzero(~kept)
    place = np.argmin(distances) if is_alike else np.argmax([member.objective for member in population])
    population[place] = min(population[place], child, key=_objective)


def _kept(frame: MarginFrame, found: Priced) -> Mask:
    return frame.rows.vectors @ found.plane >= KEPT


def _objective(found: Priced) -> float:
    return found.objective


def _scaled(frame: MarginFrame, direction: Floats) -> Priced:
    """The best of many multiples of a direction, each with its best offset.

    The plane must keep a fair part of each class. Giving up a whole class often costs less at first, but no
    search leads away from a constant rule.
    """
    rows, signs, positive = frame.rows, frame.signs, frame.table.positive
    scores = frame.points @ direction
    if not (np.isfinite(scores).all() and np.ptp(scores) > 0):
        direction = np.eye(len(direction))[0]
        scores = frame.points[:, 0]

    allowances = (0.8 * rows.costs[~positive].sum(), 0.8 * rows.costs[positive].sum())

    def priced(factor: float) -> Priced:
        offset, lost = best_offset(factor * scores - signs, positive, rows.costs, allowances)
        plane = frame.plane(factor * direction, offset)
        return Priced(cost_of(rows, plane) + lost, plane)

    factor = 4 / np.ptp(scores)
    best, best_factor = priced(factor), factor
    while (
        cost_of(rows, np.append(2 * factor * direction, 0.0)) < best.objective and factor < 1e9 * best_factor
    ):
        factor *= 2
        if (found := priced(factor)).objective < best.objective:
            best, best_factor = found, factor
    return min(best, priced(0.7 * best_factor), priced(1.4 * best_factor), key=_objective)


def _flipped(frame: MarginFrame, plane: Floats, flips: int, effort: Effort, most_work: float = 1.0) -> Priced:
    """The best plane of one annealing, which cools as it uses up its flips or its work."""
    rows, rng = frame.rows, effort.rng
    support, trial = empty_support(rows), empty_support(rows)
    lists, urgency = np.empty((2, len(rows.costs)), np.int32), 1 / rows.lengths
    heat = float(np.median(rows.costs)) * HEAT * rng.uniform(0.5, 1.5)
    best, done, work, batch = Priced(math.inf, plane), 0, 0.0, min(flips, 1)
    support.plane[:] = plane
    while True:
        found, cooled = np.empty(len(plane)), max(done / max(flips, 1), work / most_work)
        temperatures = np.full(batch, heat * 0.4**cooled)
        objective, spent = flip(
            rows, support, trial, lists, urgency, found, temperatures, rng.random((batch, 3))
        )
        best = min(best, Priced(objective, found), key=_objective)
        done, work = done + batch, work + spent
        if done >= flips or work >= most_work or effort.expired:
            return best
        batch = 1 + int(min(flips / 8, min(BATCH_WORK, most_work / 8) * done / work))
