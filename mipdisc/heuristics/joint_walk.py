"""The vertex walk on the scores of several classes at once, under a cap on each class's errors.

`pivots.py` explains the walk for one plane, where a row is right on one side of one crossing. Here a row has
a slack against each rival score, and is right only while none of them is negative. Along an edge the row is
therefore right on an interval, and the two ends of that interval are its crossings. A vertex is a set of
tight pairs of a row and a rival.

The walk changes some scores and holds one more. In a machine, the held score is the highest among the classes
that do not move. A split of a tree is one moving score against a held score of 0.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.compiled import kernel
from mipdisc.heuristics import pivots
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.pivots import FAST, FREE, TIGHT, helper
from mipdisc.heuristics.subproblem import LENGTH
from mipdisc.heuristics.walk import BATCH_CELLS, TRUST_RADIUS, perpendicular

SPAN = 16  # the crossings that a step chooses among
BATCH_STEPS = 15  # for each dimension, between two fresh tableaux
WINDOW_ROWS = 300  # a batch looks at the rows nearest to changing: this many, or more in many dimensions
WINDOW_PER = 4


@dataclass(frozen=True, eq=False)
class Contest:
    """Rows that each need one of the scores to be the highest.

    Attributes:
        units: The rows. A point is a matrix with one direction for each moving score.
        held: Each row's held score.
        winners: The score that each row needs to be the highest. The held score comes after the moving ones.
        classes: The class whose errors a wrong row adds to.
        room: For each class, its cap less its errors on the rows that are left out here.
    """

    units: Floats
    held: Floats
    winners: Ints
    classes: Ints
    weights: Floats
    room: Floats

    @classmethod
    def of_sides(cls, units: Floats, above: Mask, classes: Ints, weights: Floats, room: Floats) -> Self:
        """The contest of one plane that should have these rows above it, and the others below."""
        return cls(units, np.zeros(len(units)), np.where(above, 0, 1), classes, weights, room)

    def slacks(self, point: Floats, scale: float) -> Floats:
        """For each score and row, how far the row's winner leads that score."""
        scores = np.vstack([point @ self.units.T, scale * self.held])
        own = self.winners, np.arange(len(self.winners))
        slacks = scores[own] - scores
        slacks[own] = TIGHT
        return slacks

    def losses(self, wrong: Mask) -> Floats:
        return np.bincount(self.classes, self.weights * wrong, len(self.room)).astype(float)


def annealed(contest: Contest, start: Floats, temperatures: Floats, effort: Effort) -> Floats:
    """The best point seen on a walk with one step for each temperature, which may be `start` itself."""
    if not len(contest.units) or start.size < 2 or not start.any():
        return start
    scale, rng = LENGTH / float(np.linalg.norm(start)), effort.rng
    thresholds = rng.uniform(1, 2, (len(start) + 1, len(contest.units)))  # random, to break ties

    def rank(point: Floats) -> tuple[float, float]:
        losses = contest.losses(contest.slacks(point, scale).min(axis=0) < 0.5)
        return np.maximum(losses - contest.room, 0).sum(), losses.sum()

    best = point = start * scale
    least, penalty, done = rank(best), 2.0, 0
    while done < len(temperatures) and least[1] and not effort.expired:
        slacks = contest.slacks(point * 1.0001, scale * 1.0001) - thresholds
        point, scale, best = point * 1.0001, scale * 1.0001, best * 1.0001
        leads = slacks.min(axis=0)
        near, reach = np.argsort(np.abs(leads)), 2 * LENGTH
        if len(near) > (size := max(WINDOW_ROWS, WINDOW_PER * point.size)):
            near, distance = near[:size], max(abs(leads[near[size]]), 1e3)
            reach = min(reach, TRUST_RADIUS * math.sqrt(point.size) * distance)
        steps = min(max(BATCH_STEPS * point.size, 500), 1 + int(BATCH_CELLS / (len(near) * point.size)))
        heats = temperatures[done : done + steps]
        move, best_move, penalty = _walk(
            np.ascontiguousarray(contest.units[near].T),
            contest.winners[near],
            contest.classes[near],
            contest.weights[near],
            np.ascontiguousarray(slacks[:, near]),
            contest.losses(leads < 0),
            contest.room,
            perpendicular(point.ravel()),
            float(reach),
            heats,
            rng.random((len(heats), 2)),
            penalty,
        )
        found = point + best_move.reshape(point.shape)
        if (found_rank := rank(found)) <= least:
            best, least = found, found_rank
        point, done = point + move.reshape(point.shape), done + steps
    return best / scale


@helper
def _rates_along(columns: Floats, edge: Floats, winners: Ints, rates: Floats, own: Floats) -> None:
    """How fast each slack changes along the edge. `own` is scratch space."""
    width, held = len(columns), len(rates) - 1
    for score in range(held):
        pivots.project(columns, edge[score * width : (score + 1) * width], rates[score])
    for i in range(len(winners)):
        rates[held, i] = 0.0
        own[i] = rates[winners[i], i]
    for score in range(len(rates)):
        rate = rates[score]
        for i in range(len(winners)):
            rate[i] = own[i] - rate[i]


@helper
def _interval_ends(slacks: Floats, rates: Floats, ends: Floats) -> None:
    """State each row's interval as two slacks of a single plane: one with rate 1, and one with rate -1."""
    size = slacks.shape[1]
    since, until = ends[:size], ends[size:]
    for i in range(size):
        since[i], until[i] = math.inf, math.inf
    for score in range(len(slacks)):
        slack, rate = slacks[score], rates[score]
        for i in range(size):
            time = slack[i] / (abs(rate[i]) + 1e-200)
            since[i] = min(since[i], time if rate[i] > 0 else math.inf)
            until[i] = min(until[i], math.inf if rate[i] > 0 else time)
    for i in range(size):
        is_empty = since[i] < -until[i]
        since[i] = TIGHT if is_empty else since[i]
        until[i] = TIGHT if is_empty else until[i]


@helper
def _rival_at(slacks: Floats, rates: Floats, row: int, time: float) -> int:
    """The score that ties with the row's winner at this end of its interval."""
    rival, least = 0, math.inf
    for score in range(len(slacks)):
        slack = abs(slacks[score, row] + time * rates[score, row])
        if slack < least:
            rival, least = score, slack
    return rival


@helper
def _excess(losses: Floats, room: Floats) -> float:
    excess = 0.0
    for k in range(len(losses)):
        excess += max(0.0, losses[k] - room[k])
    return excess


@kernel(fastmath=FAST)
def _walk(  # noqa: C901 (one loop, since Numba compiles calls with many arrays slowly)
    columns: Floats, winners: Ints, classes: Ints, weights: Floats, slacks: Floats, losses: Floats,
    room: Floats, edges: Floats, reach: float, temperatures: Floats, uniforms: Floats, penalty: float,
) -> tuple[Floats, Floats, float]:  # fmt: skip
    """As `pivots.walk`. Crossing c is the start of row c's interval, and crossing `size` + c is its end."""
    width, size, dimension, most = len(columns), len(winners), edges.shape[1], 4 * SPAN
    move, best, normal = np.zeros(dimension), np.zeros(dimension), np.zeros(dimension + width)
    rates, own = np.zeros((len(slacks), size)), np.zeros(size)
    ends, signs, found = np.zeros(2 * size), np.zeros(2 * size), np.empty(2 * size + 1, np.uint32)
    times, energies, running = np.zeros(most), np.zeros(most), np.zeros(len(losses))
    order, tally = np.empty(most, np.int64), np.empty(2 * most + 2, np.int64)
    tight_row, tight_rival = np.empty(len(edges), np.int64), np.empty(len(edges), np.int64)
    for c in range(2 * size):
        signs[c] = 1.0 if c < size else -1.0
    for k in range(len(edges)):
        tight_row[k] = FREE
    least_excess, least_errors, next_radius = math.inf, math.inf, reach * min(1.0, SPAN / size)
    for step in range(len(temperatures)):
        k = step if step < len(edges) else int(uniforms[step, 0] * len(edges))
        edge, radius = edges[k], next_radius
        pivots.normalise(edge)
        _rates_along(columns, edge, winners, rates, own)
        if tight_row[k] != FREE:
            slacks[tight_rival[k], tight_row[k]] = 0.0
        _interval_ends(slacks, rates, ends)
        count = pivots.crossings_within(ends, signs, radius, found)
        next_radius = min(next_radius * (1.15 if count < SPAN else 0.87), 2 * reach)
        while count > most:
            radius *= 0.25
            count = pivots.crossings_within(ends, signs, radius, found)
        pivots.sort_crossings(ends, signs, found, count, radius, tally, times, order)

        for c in range(count):  # step back to before the first crossing
            row = order[c] % size
            losses[classes[row]] += ((order[c] < size) * 1.0 - (ends[order[c]] < 0) * 1.0) * weights[row]
        errors = 0.0
        for group in range(len(losses)):
            running[group] = losses[group]
            errors += losses[group]
        allowed, outward = reach * reach - pivots.dot(move, move), 2 * pivots.dot(move, edge)
        for c in range(count):
            row = order[c] % size
            gained = (order[c] < size) * weights[row]
            running[classes[row]] -= gained
            errors -= gained
            excess = _excess(running, room)
            energies[c] = (errors + penalty * excess) / temperatures[step]
            if times[c] * (times[c] + outward) > allowed:
                energies[c] = math.inf
            elif excess < least_excess or (excess == least_excess and errors < least_errors):
                least_excess, least_errors = excess, errors
                pivots.advance(move, times[c], edge, best)
            running[classes[row]] += weights[row] - gained
            errors += weights[row] - gained

        chosen = pivots.draw(energies, count, uniforms[step, 1])
        for c in range(count):  # and forward to the chosen crossing, or to where the step began
            is_start = order[c] < size
            has_passed = c < chosen + is_start if chosen != FREE else is_start == (ends[order[c]] >= 0)
            losses[classes[order[c] % size]] -= has_passed * signs[order[c]] * weights[order[c] % size]
        if chosen != FREE:
            row = order[chosen] % size
            rival = _rival_at(slacks, rates, row, times[chosen])
            if row != tight_row[k] or rival != tight_rival[k]:
                tight_row[k], tight_rival[k] = row, rival
                pivots.shift(move, times[chosen], edge)
                for score in range(len(slacks)):
                    pivots.shift(slacks[score], times[chosen], rates[score])
                for j in range(len(normal)):
                    normal[j] = 0.0
                for j in range(width):
                    normal[winners[row] * width + j] = columns[j, row]
                    normal[rival * width + j] = -columns[j, row]
                pivots.pivot(edges, k, normal[:dimension])
        if tight_row[k] != FREE:
            slacks[tight_rival[k], tight_row[k]] = TIGHT
        penalty = min(penalty * 1.02, 1e9) if _excess(losses, room) > 0 else max(penalty * 0.98, 0.05)
    return move, best, penalty
