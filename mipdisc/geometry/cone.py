"""The widest plane among those that keep homogeneous linear constraints, in decimals that keep them exactly.

A plane from floating-point arithmetic keeps an equation such as "the first weight is three times the second"
only to within rounding. So we solve the equations in rational numbers, which leaves a few free coordinates
with whole factors. Rounding those coordinates to short decimals then rounds the plane without breaking any
equation. An inequality that the widest plane meets with equality is treated as an equation too.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.deadline import Deadline
from mipdisc.geometry.separation import separate
from mipdisc.problem import Problem
from mipdisc.rule.base import above

OFFSET_SCALE = 100.0  # the constant feature: large, so that the offset barely counts towards the norm
TIGHT = 1e-9  # an inequality with less relative slack than this is met with equality
SHORT_FACTOR = 1_000_000  # a larger common denominator comes from a rounded factor, and is not multiplied out


class Subspace(NamedTuple):
    """The planes that solve some equations. Each is a sum of multiples of `directions`.

    The direction k is the only one that is not 0 at the place `free[k]`.
    """

    free: list[int]
    directions: list[dict[int, Fraction]]
    width: int

    @property
    def matrix(self) -> Floats:
        """The directions as columns."""
        matrix = np.zeros((self.width, len(self.free)))
        for k, direction in enumerate(self.directions):
            matrix[list(direction), k] = list(map(float, direction.values()))
        return matrix

    def plane(self, multiples: list[Fraction]) -> Floats:
        numbers = [Fraction(0)] * self.width
        for multiple, direction in zip(multiples, self.directions, strict=True):
            for place, factor in direction.items():
                numbers[place] += multiple * factor
        return np.array(list(map(float, numbers)))


def subspace(equations: Floats, usable: Mask) -> Subspace:
    """The solutions of `equations @ p == 0` that are 0 outside `usable`, by exact elimination."""
    solved: dict[int, dict[int, Fraction]] = {}  # each pivot as a sum of multiples of the free places
    for line in equations:
        terms: dict[int, Fraction] = {}
        for place in np.flatnonzero(line * usable).tolist():
            for free, factor in solved.get(place, {place: Fraction(1)}).items():
                terms[free] = terms.get(free, 0) + Fraction(repr(float(line[place]))) * factor
        if not (terms := {place: factor for place, factor in terms.items() if factor}):
            continue
        lead = terms.pop(pivot := max(terms))
        solution = {place: -factor / lead for place, factor in terms.items()}
        for other in solved.values():
            if multiple := other.pop(pivot, 0):
                other.update({place: other.get(place, 0) + multiple * f for place, f in solution.items()})
        solved[pivot] = solution
    free_places = [place for place in np.flatnonzero(usable).tolist() if place not in solved]
    directions = []
    for place in free_places:
        direction = {place: Fraction(1)} | {pivot: s[place] for pivot, s in solved.items() if s.get(place)}
        common = math.lcm(*(factor.denominator for factor in direction.values()))
        directions.append({p: f * (common if common <= SHORT_FACTOR else 1) for p, f in direction.items()})
    return Subspace(free_places, directions, len(usable))


def widest_in_cone(
    problem: Problem, held: Mask, usable: Mask, given: Floats, deadline: Deadline | None
) -> tuple[Floats, float] | None:
    """A plane of the `usable` features that keeps the problem's constraints and gets the held rows right.

    The margin is Euclidean on standardised features. `given` is a plane, as weights and then offset, to fall
    back on when floating point cannot find the widest one. None is returned if no plane is found.
    """
    constraints = problem.constraints
    assert constraints.plane is not None
    points, positive, usable = problem.X[held], problem.y[held], np.append(usable, True)
    signs = np.append(constraints.signs, 0)
    at_least = np.vstack([constraints.plane.at_least, np.diag(signs)[signs != 0]])
    spread = problem.X.std(axis=0)
    # A plane p of the user's units is `to_standard @ p` on standardised features.
    to_standard = np.diag(np.append(np.where(spread > 0, spread, 1.0), 1 / OFFSET_SCALE))
    to_standard[-1, :-1] = -problem.X.mean(axis=0) / OFFSET_SCALE
    standard_lines = np.linalg.solve(to_standard.T, at_least.T).T
    space = subspace(constraints.plane.equal, usable)
    found = (
        []
        if constraints.integer_weights
        else _widest(points, positive, at_least, space, to_standard, deadline)
    )
    for plane in (*found, given):
        size = np.linalg.norm(standard_lines, axis=1) * np.linalg.norm(to_standard @ plane)
        tight = at_least[at_least @ plane <= TIGHT * size]
        face = subspace(np.vstack([constraints.plane.equal, tight]), usable) if len(tight) else space
        for rounded in _roundings(
            points, positive, plane, face, keep_scale=bool(constraints.integer_weights)
        ):
            weights, offset = rounded[:-1], float(rounded[-1])
            is_allowed = constraints.allow(weights) and constraints.plane.allow(rounded)
            if is_allowed and np.array_equal(above(weights, offset, points), positive):
                return weights, offset
    return None


def _widest(
    points: Floats,
    positive: Mask,
    at_least: Floats,
    space: Subspace,
    to_standard: Floats,
    deadline: Deadline | None,
) -> list[Floats]:
    """The widest plane in floating point, or none. Badly scaled rows get a second try in whitened form."""
    if not space.free or not len(points):
        return []
    signed = np.column_stack([points, -np.ones(len(points))]) * np.where(positive, 1.0, -1.0)[:, None]
    basis = space.matrix @ np.linalg.inv(np.linalg.qr(to_standard @ space.matrix, mode="r"))
    for _ in range(2):
        rows, hard_rows = signed @ basis, at_least @ basis
        lengths = np.linalg.norm(hard_rows, axis=1)
        is_binding = lengths > TIGHT * np.linalg.norm(np.abs(at_least) @ np.abs(basis), axis=1)
        rows = rows[rows.any(axis=1)]  # a row that lies on every allowed plane is decided by the tie
        if not len(rows):
            return []
        direction, conflict = separate(
            rows, hard_rows[is_binding] / lengths[is_binding, None], None, deadline
        )
        if direction is not None:
            return [basis @ direction]
        _, sizes, axes = np.linalg.svd(rows, full_matrices=False)
        if len(sizes) < basis.shape[1] or (conflict is not None and sizes[-1] > 1e-6 * sizes[0]):
            break
        basis = basis @ axes.T / np.maximum(sizes, 1e-14 * sizes[0])
    return []


def _roundings(
    points: Floats, positive: Mask, plane: Floats, face: Subspace, keep_scale: bool
) -> Iterator[Floats]:
    """Planes of the subspace that are near this one, those with the shortest numbers first."""
    matrix, offset_is_free = face.matrix, {face.width - 1: 1} in face.directions
    multiples = plane[face.free] / matrix[face.free, range(len(face.free))]
    largest = np.abs(matrix[:-1] @ multiples).max(initial=0.0)
    if keep_scale:
        yield np.append(plane[:-1].round(), plane[-1])
    elif len(points) and largest:
        # The direction that carries the largest weight gets the multiple 1 or -1, which is exact.
        multiples = multiples / np.abs(multiples[np.abs(matrix[:-1] * multiples).max(axis=0).argmax()])
        signs, effects = np.where(positive, 1.0, -1.0), points @ matrix[:-1] - matrix[-1]
        margin = (signs * (effects @ multiples)).min()
        ranges = np.ptp(effects, axis=0) if offset_is_free else np.abs(effects).max(axis=0)
        for slack in max(margin, 1e-300) * 10.0 ** -np.arange(1, 6) / len(multiples):
            places = [-math.floor(math.log10(slack / size)) if size else 3 for size in ranges.tolist()]
            rounded = face.plane(
                [round(Fraction(m), p) for m, p in zip(multiples.tolist(), places, strict=True)]
            )
            if offset_is_free:
                rounded[-1] = _offset_between(points @ rounded[:-1], positive)
            yield rounded
        yield face.plane([Fraction(repr(multiple)) for multiple in multiples.tolist()])
    if not positive.any() or positive.all():
        yield from (np.append(np.zeros(face.width - 1), offset) for offset in (1.0, -1.0, 0.0))


def _offset_between(scores: Floats, positive: Mask) -> float:
    """A short decimal near the middle of the gap between the two classes, or beside the only one."""
    low = scores[~positive].max() if not positive.all() else scores.min() - 2
    high = scores[positive].min() if positive.any() else scores.max() + 2
    middle = float(low + high) / 2
    return round(middle, -math.floor(math.log10((high - low) / 20))) if high > low else middle
