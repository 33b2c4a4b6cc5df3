"""The best offset for given scores, compiled: how the searches over directions evaluate a direction.

`alarms` is the weight of the negative rows above the offset, and `missed` that of the positive rows below
it. `caps` limits the two, in that order.
"""

import math

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.compiled import kernel

ROWS_PER_BUCKET = 4
MOST_BUCKETS = 4_096
LEAST_EXCESS = 1e-6  # of the errors. A limit that is passed counts as passed by this much more.


@kernel
def _energy(alarms: float, missed: float, caps: Floats, penalty: float) -> float:
    return alarms + missed + penalty * (max(0.0, alarms - caps[0]) + max(0.0, missed - caps[1]))


@kernel
def best_cut(
    scores: Floats, positive: Mask, weights: Floats, tie: float, caps: Floats, penalty: float
) -> tuple[float, float]:
    """The best offset for `scores > offset`, and its energy: errors, plus `penalty` times those past `caps`.

    This is a sweep along the sorted scores that never cuts between two within `tie` of each other. It first
    sweeps over buckets of scores, and sorts only the rows of the buckets that could hold a better cut.
    """
    low, high = math.inf, -math.inf
    for i in range(len(scores)):
        low, high = min(low, scores[i]), max(high, scores[i])
    count = min(MOST_BUCKETS, 1 + len(scores) // ROWS_PER_BUCKET)
    scale = (count - 0.5) / max(high - low, 1e-300)
    below, first, last = _buckets(scores, positive, weights, low, scale, count)
    negatives, reach = below[count, 0], max(1.0, abs(low), abs(high))
    offset, least = high + reach, _energy(0.0, below[count, 1], caps, penalty)
    previous = low - 2 * reach
    for b in range(count):
        energy = _energy(negatives - below[b, 0], below[b, 1], caps, penalty)
        if first[b] <= last[b]:
            if energy < least and first[b] - previous > tie:
                offset, least = (previous + first[b]) / 2, energy
            previous = last[b]
    needs_sorting = np.empty(count, np.bool_)
    for b in range(count):
        lower_bound = _energy(negatives - below[b + 1, 0], below[b, 1], caps, penalty)
        needs_sorting[b] = lower_bound < least and last[b] - first[b] > tie
    rows, size = np.empty(len(scores) + 1, np.int64), 0
    for i in range(len(scores)):
        rows[size] = i
        size += needs_sorting[int((scores[i] - low) * scale)]
    _sort_by(rows, np.int64(0), size, scores)  # type: ignore[arg-type]  # a plain 0 would compile it again
    bucket, alarms, missed = -1, 0.0, 0.0
    for place in range(size):
        i = rows[place]
        b, energy = int((scores[i] - low) * scale), _energy(alarms, missed, caps, penalty)
        if b != bucket:
            bucket, alarms, missed = b, negatives - below[b, 0], below[b, 1]
        elif energy < least and scores[i] - previous > tie:
            offset, least = (previous + scores[i]) / 2, energy
        alarms -= weights[i] * (1 - positive[i])
        missed += weights[i] * positive[i]
        previous = scores[i]
    return offset, least


@kernel
def best_limited_cut(scores: Floats, changes: Floats, tie: float, penalty: float) -> tuple[float, float]:
    """`best_cut` under any linear limits on the wrong rows.

    The last line of `changes` is for an offset below every score. It holds the errors, and then by how much
    each limit is passed. Each other line says how those change when the offset passes one row.
    """
    size, low, high = len(scores), math.inf, -math.inf
    for i in range(size):
        low, high = min(low, scores[i]), max(high, scores[i])
    rows, totals = _in_order(scores, low, high), np.empty(changes.shape[1])
    for k in range(len(totals)):
        totals[k] = changes[size, k]
    reach = max(1.0, abs(low), abs(high))
    offset, least, previous = low - reach, math.inf, low - 2 * reach
    for place in range(size + 1):
        score = scores[rows[place]] if place < size else high + 2 * reach
        if totals[0] < least and score - previous > tie:
            excess = 0.0
            for k in range(1, len(totals)):
                excess += max(totals[k], 0.0)
            energy = totals[0] + penalty * (excess + LEAST_EXCESS * changes[size, 0] * (excess > 0))
            if energy < least:
                offset, least = (previous + score) / 2, energy
        for k in range(len(totals) if place < size else 0):
            totals[k] += changes[rows[place], k]
        previous = score
    return offset, least


@kernel
def _in_order(scores: Floats, low: float, high: float) -> Ints:
    """The rows by rising score: a counting sort into buckets, and then a sort of each bucket."""
    size = len(scores)
    scale, ends = (size - 0.5) / max(high - low, 1e-300), np.zeros(size + 1, np.int64)
    for i in range(size):
        ends[int((scores[i] - low) * scale) + 1] += 1
    for b in range(size):
        ends[b + 1] += ends[b]
    rows = np.empty(size, np.int64)
    for i in range(size):
        b = int((scores[i] - low) * scale)
        rows[ends[b]] = i
        ends[b] += 1
    first = 0
    for b in range(size):
        if ends[b] - first > 1:
            _sort_by(rows, first, ends[b], scores)
        first = ends[b]
    return rows


@kernel
def _buckets(
    scores: Floats, positive: Mask, weights: Floats, low: float, scale: float, count: int
) -> tuple[Floats, Floats, Floats]:
    """Each class's weight below each bucket, and each bucket's least and greatest score."""
    below, first, last = np.zeros((count + 1, 2)), np.empty(count), np.empty(count)
    for b in range(count):
        first[b], last[b] = math.inf, -math.inf
    for i in range(len(scores)):
        b = int((scores[i] - low) * scale)
        below[b + 1, np.int64(positive[i])] += weights[i]
        first[b], last[b] = min(first[b], scores[i]), max(last[b], scores[i])
    for b in range(count):
        below[b + 1, 0] += below[b, 0]
        below[b + 1, 1] += below[b, 1]
    return below, first, last


@kernel
def _sort_by(rows: Ints, first: int, end: int, scores: Floats) -> None:
    """Shell sort of `rows[first:end]`, which compiles in a fraction of the time of `np.argsort`."""
    gap = end - first
    while gap > 1:
        gap = max(1, gap * 5 // 11) | 1
        for start in range(first + gap, end):
            row, place = rows[start], start
            while place >= first + gap and scores[rows[place - gap]] > scores[row]:
                rows[place] = rows[place - gap]
                place -= gap
            rows[place] = row
