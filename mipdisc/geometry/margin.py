"""The plane that keeps given rows (the held rows) right by the widest margin, in short decimals."""

import math
from collections.abc import Iterator

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.deadline import Deadline
from mipdisc.geometry.cone import OFFSET_SCALE, widest_in_cone
from mipdisc.geometry.frame import blocks, whiten
from mipdisc.geometry.separation import BATCH, in_time, separate
from mipdisc.problem import Problem
from mipdisc.rule.base import above

KEPT_MARGIN = 0.95  # the share of the margin that survives rounding
NEAR_ROWS = 1_000  # how many rows of each class join the working set at a time


def widest_plane(
    problem: Problem, held: Mask, weights: Floats, offset: float, deadline: Deadline | None = None
) -> tuple[Floats, float] | None:
    """A rounded plane with every held row strictly on its side, or None if there is none.

    The margin is Euclidean on standardised features, so the plane is unique and does not depend on the
    order or the units of the columns. The given plane fixes the usable columns under `max_features`.
    On a large table the work is done on the rows near the plane, and others join as they come close.
    If the `deadline` leaves too little time, the given weights are only rounded and centred.
    """
    if problem.constraints.plane:
        return widest_in_cone(
            problem, held, usable_features(problem, weights), np.append(weights, offset), deadline
        )
    positive = problem.y[held]
    if positive.all() or not positive.any():
        return np.zeros(len(weights)), -1.0 if positive.any() else 1.0
    moments, margins = _moments(problem), _margins(problem, weights, offset)
    working = _least(margins, held & problem.y) | _least(margins, held & ~problem.y)
    while plane := _widest_on(problem, working, moments, weights, offset, deadline):
        if np.count_nonzero(working) == len(positive):
            return plane
        margins = _margins(problem, *plane)
        closer = held & (margins < KEPT_MARGIN * margins[working].min())
        if not closer.any():
            return plane
        working |= _least(margins, closer)
    return None


def _margins(problem: Problem, weights: Floats, offset: float) -> Floats:
    margins = problem.X @ weights - offset
    return np.negative(margins, out=margins, where=~problem.y)


def _least(margins: Floats, among: Mask) -> Mask:
    """The `NEAR_ROWS` of these rows with the least margins."""
    rows = np.flatnonzero(among)
    if len(rows) <= NEAR_ROWS:
        return among
    least = np.zeros(len(among), dtype=bool)
    least[rows[np.argpartition(margins[rows], NEAR_ROWS)[:NEAR_ROWS]]] = True
    return least


def _widest_on(
    problem: Problem,
    rows: Mask,
    moments: tuple[Floats, Floats],
    weights: Floats,
    offset: float,
    deadline: Deadline | None,
) -> tuple[Floats, float] | None:
    points, positive = problem.X[rows], problem.y[rows]
    for candidate in _candidates(problem, points, positive, moments, weights, offset, deadline):
        candidate = np.where(candidate * problem.constraints.signs < 0, 0.0, candidate)
        low, high = _gap(points @ candidate, positive)
        if low < high:
            if not problem.constraints.integer_weights:
                candidate = _rounded_weights(points, positive, candidate)
            plane = candidate, _round_number_in(*_gap(points @ candidate, positive))
            if np.array_equal(above(*plane, points), positive):
                return plane
    return None


def usable_features(problem: Problem, weights: Floats) -> Mask:
    """The features that a plane may use in place of this one."""
    if not problem.constraints.max_features:
        return np.ones(len(weights), dtype=bool)
    return np.isin(problem.column_of, problem.column_of[weights != 0])


def _candidates(
    problem: Problem,
    points: Floats,
    positive: Mask,
    moments: tuple[Floats, Floats],
    weights: Floats,
    offset: float,
    deadline: Deadline | None,
) -> Iterator[Floats]:
    """Directions to try, best first. The later ones are fallbacks for badly scaled tables."""
    if not problem.constraints.integer_weights and in_time(min(len(points), BATCH), len(weights), deadline):
        usable = usable_features(problem, weights)
        signs = problem.constraints.signs
        nearness = np.abs(points @ weights - offset)
        centre, spread = moments
        stretch = np.divide(usable, spread, out=np.zeros(len(spread)), where=spread > 0)
        rows = np.full((len(points), len(centre) + 1), OFFSET_SCALE)
        np.subtract(points, centre, out=rows[:, :-1])
        rows[:, :-1] *= stretch
        rows *= np.where(positive, 1.0, -1.0)[:, None]
        hard_rows = np.column_stack([np.diag(signs), np.zeros(len(signs))])[signs != 0]
        direction = separate(rows, hard_rows, nearness, deadline).direction
        if direction is not None:
            yield direction[:-1] * stretch
        whitening = whiten(points * usable, signs)
        direction = separate(
            whitening.rows(points, positive), whitening.hard_rows(signs), nearness, deadline
        ).direction
        if direction is not None:
            yield whitening.plane(direction)[0]
    yield weights


def _moments(problem: Problem) -> tuple[Floats, Floats]:
    """Each feature's weighted mean and standard deviation; the latter is exactly 0 for a constant."""
    shares = problem.weights / problem.weights.sum()
    anchor = problem.X[shares.argmax()]
    mean = anchor + sum(shares[block] @ (problem.X[block] - anchor) for block in blocks(problem.X))
    variance = sum(shares[block] @ np.square(problem.X[block] - mean) for block in blocks(problem.X))
    return mean, np.sqrt(variance)


def _gap(scores: Floats, positive: Mask) -> tuple[float, float]:
    """The highest negative score and the lowest positive one."""
    return float(np.where(positive, -np.inf, scores).max()), float(np.where(positive, scores, np.inf).min())


def _rounded_weights(points: Floats, positive: Mask, weights: Floats) -> Floats:
    """The weights with as few digits as keep nearly all of the margin; the largest is 1 or -1."""
    ranges = np.ptp(points, axis=0)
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
