"""The plane of least norm that keeps some rows outside the margin, and others inside it or wrong.

With every row kept, this is the ordinary hard-margin SVM. A *literal* names a row with a side: `2 * row` asks
for a signed score of at least 1, and `2 * row + 1` for one of at most 1.

Both solvers work on the dual, so they can stop as soon as the norm is known to cost too much. No bound rests
on them: they only propose multipliers, and `cost_proved` says what any multipliers prove.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Floats
from mipdisc.compiled import kernel

Literals = NDArray[np.int32]

# The method for the 2-norm needs a price on the offset too. With the offset's coordinate this many times as
# long as a row, that price is about 1e-12 of the norm's.
OFFSET_LENGTH = 1e6
VIOLATED = 1e-11  # the least shortfall of a score that counts, as a share of the size of its terms
ROUNDING = 1e-15  # of one term in a sum

_inner = kernel(_nrt=False, fastmath={"reassoc", "contract", "nsz"})


class MarginRows(NamedTuple):
    """Rows in coordinates where the weights w cost |w|^2 / 2 for the 2-norm, and |w| for the 1-norm.

    A plane is w and then the scaled offset. Its product with a row's vector is the row's signed score.
    """

    vectors: Floats
    lengths: Floats  # of each vector without its last coordinate, plus a typical such length
    costs: Floats  # of being charged for each row
    norm: int


class Support(NamedTuple):
    """A solution: the plane, and the literals that hold it in place, with their multipliers."""

    size: NDArray[np.int64]  # one number
    members: Literals
    multipliers: Floats
    plane: Floats
    basis: (
        Floats  # 2-norm: orthonormal lines that span the members. 1-norm: the inverse of the simplex basis.
    )
    triangle: Floats  # 2-norm: each member's coordinates in `basis`
    scratch: Floats


def margin_rows(points: Floats, positive: NDArray[np.bool_], costs: Floats, norm: int) -> MarginRows:
    lengths = np.linalg.norm(points, axis=1)
    typical = float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0
    last = np.full(len(points), -typical * (OFFSET_LENGTH if norm == 2 else 1.0))
    vectors = np.where(positive, 1.0, -1.0)[:, None] * np.column_stack([points, last])
    return MarginRows(np.ascontiguousarray(vectors), lengths + typical, np.array(costs, dtype=float), norm)


def empty_support(rows: MarginRows) -> Support:
    count, d = rows.vectors.shape
    most = min(count, d) if rows.norm == 2 else d
    return Support(
        np.zeros(1, np.int64),
        np.zeros(most + 1, np.int32),
        np.zeros(most + 1),
        np.zeros(d),
        np.zeros((most + 1, d)),
        np.zeros((most + 1, most + 1)),
        np.zeros((4, d + 1)),
    )


@kernel(_nrt=False, fastmath={"reassoc", "contract", "nsz"}, forceinline=True)
def dot(left: Floats, right: Floats) -> float:
    product = 0.0
    for j in range(len(left)):
        product += left[j] * right[j]
    return product


@kernel(_nrt=False, fastmath={"contract"}, forceinline=True)
def _add(target: Floats, factor: float, line: Floats) -> None:
    for j in range(len(target)):
        target[j] += factor * line[j]


@_inner
def cost_of(rows: MarginRows, plane: Floats) -> float:
    """What the plane's weights cost."""
    cost = 0.0
    for j in range(len(plane) - 1):
        cost += plane[j] * plane[j] / 2 if rows.norm == 2 else abs(plane[j])
    return cost


@_inner
def cost_proved(rows: MarginRows, members: Literals, multipliers: Floats, combined: Floats) -> float:
    """The least that the weights cost in any plane that keeps these literals. Members below 0 are gaps.

    The multipliers are scaled so that the offset cancels from the weighted sum of the literals. That sum says
    `combined . w >= gain`, so the norm of w is at least `gain` over the dual norm of `combined`. If all the
    literals are of kept rows, this is 2 over a distance between the convex hulls of their two classes.
    """
    d, above, below = len(combined), 0.0, 0.0
    for k in range(len(members)):
        if members[k] >= 0 and multipliers[k] > 0:
            is_above = (rows.vectors[members[k] >> 1, d - 1] < 0) != (members[k] & 1)
            above, below = above + is_above * multipliers[k], below + (not is_above) * multipliers[k]
    if not (0 < above < np.inf and 0 < below < np.inf):
        return 0.0
    combined[:] = 0.0
    gain = reach = rounding = 0.0
    for k in range(len(members)):
        if members[k] >= 0 and multipliers[k] > 0:
            row, side = members[k] >> 1, 1.0 - 2 * (members[k] & 1)
            share = multipliers[k] / (above if side * rows.vectors[row, d - 1] < 0 else below)
            _add(combined, side * share, rows.vectors[row])
            gain, reach, rounding = (
                gain + side * share,
                reach + share * rows.lengths[row],
                rounding + ROUNDING,
            )
    length = 0.0
    for j in range(d - 1):
        length = length + combined[j] ** 2 if rows.norm == 2 else max(length, abs(combined[j]))
    least = max(gain - 2 * rounding, 0.0) / (
        (np.sqrt(length) if rows.norm == 2 else length) + rounding * reach
    )
    return least * least / 2 if rows.norm == 2 else least


@_inner
def copy_support(source: Support, target: Support) -> None:
    target.size[0] = size = source.size[0]
    for j in range(len(source.plane)):
        target.plane[j] = source.plane[j]
    for k in range(size):
        target.members[k], target.multipliers[k] = source.members[k], source.multipliers[k]
        for j in range(len(source.plane)):
            target.basis[k, j] = source.basis[k, j]
        for j in range(k + 1):
            target.triangle[k, j] = source.triangle[k, j]


@_inner
def clear(support: Support) -> None:
    support.size[0] = 0
    support.plane[:] = 0.0


@_inner
def solve(
    rows: MarginRows, literals: Literals, urgency: Floats, support: Support, most: float
) -> tuple[float, bool, float]:
    """Move the support towards the plane of least norm that keeps the literals, until it costs over `most`.

    The support must be clear, or a solution for some of these literals. Of the violated literals, the one
    enters whose shortfall times its row's `urgency` is the largest.

    Returns a proved cost, whether the plane keeps every literal, and the work in about nanoseconds.
    """
    if rows.norm == 2:
        is_kept, steps = _least_squares(rows, literals, urgency, support, most)
    else:
        is_kept, steps = _least_sum(rows, literals, urgency, support, most)
    size, d = support.size[0], len(support.plane)
    proved = cost_proved(rows, support.members[:size], support.multipliers[:size], support.scratch[0, :d])
    return proved, is_kept, 100 + (steps + 1) * (len(literals) + 6.0 * size + 10) * (3 + d / 6)


@_inner
def _most_urgent(rows: MarginRows, literals: Literals, urgency: Floats, plane: Floats) -> int:
    chosen, most, length = -1, 0.0, np.sqrt(dot(plane[:-1], plane[:-1]))
    for literal in literals:
        row = np.uint32(literal >> 1)
        shortfall = (1.0 - 2 * (literal & 1)) * (1 - dot(rows.vectors[row], plane))
        if shortfall * urgency[row] > most and shortfall > VIOLATED * (1 + 1e-3 * length * rows.lengths[row]):
            chosen, most = literal, shortfall * urgency[row]
    return chosen


@_inner
def _least_squares(
    rows: MarginRows, literals: Literals, urgency: Floats, support: Support, most: float
) -> tuple[bool, int]:
    """The dual active-set method of Goldfarb and Idnani (1983)."""
    plane, multipliers, d, steps = support.plane, support.multipliers, len(support.plane), 0
    falls = support.scratch[1]  # how fast each member's multiplier falls as the entering one's rises
    while steps < 50 * d + 200 and cost_of(rows, plane) <= most:
        literal = _most_urgent(rows, literals, urgency, plane)
        if literal < 0:
            return True, steps
        vector, side, entered = rows.vectors[literal >> 1], 1.0 - 2 * (literal & 1), 0.0
        while True:
            size, steps = support.size[0], steps + 1
            rest, coordinates = support.basis[size], support.triangle[size]
            square = _split_off(support, side, vector)
            for k in range(size):
                falls[k] = coordinates[k]
            _solve_upper(support, falls)
            leaving, step = -1, np.inf
            for k in range(size):
                if falls[k] > 0 and multipliers[k] < step * falls[k]:
                    leaving, step = k, multipliers[k] / falls[k]
            is_new = size < len(support.members) - 1 and square > (1e-13 * rows.lengths[literal >> 1]) ** 2
            needed = max(side * (1 - dot(vector, plane)), 0.0) / square if is_new else np.inf
            if leaving < 0 and not is_new:  # the literals contradict each other, and this ray shows it
                for k in range(size):
                    multipliers[k] = -falls[k]
                support.members[size], multipliers[size], support.size[0] = literal, 1.0, size + 1
                return False, steps
            step = min(step, needed)
            _add(plane, step * is_new, rest)
            _add(multipliers[:size], -step, falls)
            entered += step
            if step == needed:
                coordinates[size] = np.sqrt(square)
                for j in range(d):
                    rest[j] /= coordinates[size]
                support.members[size], multipliers[size], support.size[0] = literal, entered, size + 1
                break
            _remove(support, leaving)
    return False, steps


@_inner
def _split_off(support: Support, side: float, vector: Floats) -> float:
    """Put a vector's coordinates, and the rest of it, after the members'. Returns the rest's squared length.

    Gram-Schmidt runs twice, because one pass leaves too much of the offset's long coordinate.
    """
    size = support.size[0]
    rest, coordinates = support.basis[size], support.triangle[size]
    for j in range(len(rest)):
        rest[j] = side * vector[j]
    coordinates[:size] = 0.0
    for _ in range(2):
        for k in range(size):
            along = dot(support.basis[k], rest)
            coordinates[k] += along
            _add(rest, -along, support.basis[k])
    return dot(rest, rest)


@_inner
def _solve_upper(support: Support, values: Floats) -> None:
    """Turn coordinates in the orthonormal basis into factors of the members, in place."""
    for k in range(support.size[0] - 1, -1, -1):
        values[k] /= support.triangle[k, k]
        _add(values[:k], -values[k], support.triangle[k])


@_inner
def _remove(support: Support, place: int) -> None:
    """Take out one member, and restore the triangle by Givens rotations."""
    size, triangle, basis = support.size[0] - 1, support.triangle, support.basis
    for k in range(place, size):
        support.members[k], support.multipliers[k] = support.members[k + 1], support.multipliers[k + 1]
        for j in range(k + 2):
            triangle[k, j] = triangle[k + 1, j]
    for k in range(place, size):
        length = np.sqrt(triangle[k, k] ** 2 + triangle[k, k + 1] ** 2)
        cos, sin = triangle[k, k] / length, triangle[k, k + 1] / length
        for m in range(k, size):
            first, second = triangle[m, k], triangle[m, k + 1]
            triangle[m, k], triangle[m, k + 1] = cos * first + sin * second, cos * second - sin * first
        upper, lower = basis[k], basis[k + 1]
        for j in range(len(upper)):
            upper[j], lower[j] = cos * upper[j] + sin * lower[j], cos * lower[j] - sin * upper[j]
    support.size[0] = size


@_inner
def release(rows: MarginRows, support: Support, place: int) -> None:
    """Take out one member, and any others that then hold nothing, so that `solve` can go on from the rest."""
    if rows.norm == 1:
        return  # that solver always starts afresh
    multipliers = support.multipliers
    while place >= 0:
        _remove(support, place)
        support.plane[:] = 0.0
        for k in range(support.size[0]):
            side = 1.0 - 2 * (support.members[k] & 1)
            multipliers[k] = (side - dot(multipliers[:k], support.triangle[k])) / support.triangle[k, k]
            _add(support.plane, multipliers[k], support.basis[k])
        _solve_upper(support, multipliers)
        place, lowest = -1, 0.0
        for k in range(support.size[0]):
            if multipliers[k] < lowest:
                place, lowest = k, multipliers[k]


@_inner
def _least_sum(
    rows: MarginRows, literals: Literals, urgency: Floats, support: Support, most: float
) -> tuple[bool, int]:
    """The simplex method on the dual: the most gain from multipliers whose combination lies in [-1, 1].

    Each coordinate of the combination has a slack, which is the member `-1 - j`. The offset's slack is fixed
    at 0. A slack outside the basis is at one of its ends, and the plane's weight should then have that sign.
    """
    plane, members, values, inverse = support.plane, support.members, support.multipliers, support.basis
    d, falls, ends = len(plane), support.scratch[1], support.scratch[2]
    support.size[0], inverse[:], plane[:] = d, 0.0, 0.0
    for j in range(d):
        members[j], values[j], inverse[j, j], ends[j] = -1 - j, 0.0, -1.0, 0.0
    for steps in range(100 * d + 200):
        entering = _slack_to_enter(plane, ends, cost_of(rows, plane))
        if entering == 0:
            if cost_of(rows, plane) > most:
                return False, steps
            entering = _most_urgent(rows, literals, urgency, plane)
            if entering < 0:
                return True, steps
        side = 1.0 - 2 * (entering & 1) if entering >= 0 else ends[-1 - entering]
        leaving, step = _ratio_test(rows, support, entering, side)
        if step == np.inf:  # the literals contradict each other, and this ray shows it
            for k in range(d):
                values[k] = -falls[k]
            members[d], values[d], support.size[0] = entering, 1.0, d + 1
            return False, steps
        _add(values[:d], -step, falls)
        if leaving < 0:  # the slack has gone all the way to its other end
            ends[-1 - entering] = -side
        else:
            _exchange(support, entering, side, leaving, step)
    return False, 100 * d


@_inner
def _slack_to_enter(plane: Floats, ends: Floats, norm: float) -> int:
    """The slack whose weight has the wrong sign by most, or 0 if there is none."""
    entering, worst = 0, -1e-13 * norm
    for j in range(len(plane) - 1):
        if ends[j] * plane[j] < worst:
            entering, worst = -1 - j, ends[j] * plane[j]
    return entering


@_inner
def _ratio_test(rows: MarginRows, support: Support, entering: int, side: float) -> tuple[int, float]:
    """The place of the member that first reaches a limit as the entering one moves, or -1, and the step."""
    members, values, falls, d = support.members, support.multipliers, support.scratch[1], len(support.plane)
    sizes, largest = support.scratch[3], 0.0
    for k in range(d):
        line = support.basis[k]
        falls[k] = side * (dot(line, rows.vectors[entering >> 1]) if entering >= 0 else line[-1 - entering])
        sizes[k] = abs(falls[k]) * (1.0 if members[k] < 0 else rows.lengths[members[k] >> 1])
        largest = max(largest, sizes[k])
    leaving, step = -1, np.inf if entering >= 0 else 2.0
    for k in range(d):
        if sizes[k] > 1e-12 * largest and (members[k] < 0 or falls[k] > 0):
            room = (members[k] != -d) + np.sign(falls[k]) * values[k] if members[k] < 0 else values[k]
            if max(room, 0.0) < step * abs(falls[k]):
                leaving, step = k, max(room, 0.0) / abs(falls[k])
    return leaving, step


@_inner
def _exchange(support: Support, entering: int, side: float, leaving: int, step: float) -> None:
    """One pivot, after which the plane is the new basis's vector of prices."""
    members, inverse, falls, ends = support.members, support.basis, support.scratch[1], support.scratch[2]
    d = len(support.plane)
    if members[leaving] < 0:
        ends[-1 - members[leaving]] = -np.sign(falls[leaving])
    members[leaving], support.multipliers[leaving] = entering, step
    for j in range(d):
        inverse[leaving, j] /= falls[leaving]
    for k in range(d):
        _add(inverse[k], -falls[k] * (k != leaving), inverse[leaving])
    if entering < 0:  # a slack moves away from its end, so against the sign of `side`
        support.multipliers[leaving], ends[-1 - entering] = side * (1 - step), 0.0
        for j in range(d):
            inverse[leaving, j] *= -side
    support.plane[:] = 0.0
    for k in range(d):
        _add(support.plane, (members[k] >= 0) * (1.0 - 2 * (members[k] & 1)), inverse[k])
