"""One box: its bound, the offsets and rows that it rules out, its candidate, and the range to halve.

The range of a group's offset is cut into buckets. A positive row is surely wrong in a bucket if its highest
score is under the bucket's low end. Negative rows are negated, with their offsets, so the same holds of them.
"""

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.search.boxes.workspace import MOST_BUCKETS, ROUNDING, WEIGHT, Layout, Scratch
from mipdisc.search.simd import LANES, add_product, load, store, where_below
from mipdisc.search.subkernels import scalar_subkernel

OUTWARD = 1e-6  # of a bucket: far more than rounding can move a row or an edge
CLEARANCE = 0.01  # of a bucket: by which a candidate must get a row right
ROWS_PER_BUCKET = 8
SAMPLED_ROWS = 32  # that choose the range to halve


@scalar_subkernel
def _score(layout: Layout, scratch: Scratch, low: Floats, high: Floats, first: int, count: int) -> None:
    """The highest and lowest score of some rows over a box, rounded outwards."""
    lines, n = layout.lines, len(layout.typical)
    for i in range(first, first + count, LANES):
        rounding = load(lines[n], i)
        highest, lowest = add_product(-layout.margin, rounding, 1), add_product(-layout.margin, rounding, -1)
        for j in range(n):
            x = load(lines[j], i)
            highest = add_product(highest, x, where_below(x, 0, low[j], high[j]))
            lowest = add_product(lowest, x, where_below(x, 0, high[j], low[j]))
        store(scratch.highest, i, highest)
        store(scratch.lowest, i, lowest)


@scalar_subkernel
def _tally(
    scores: Floats, places: Floats, weights: Floats, origin: float, scale: float, shift: float, wrong: Floats
) -> None:
    """Set `wrong[k]` to the weight of the rows with `(score - origin) * scale + shift < k + 1`."""
    last = float(len(wrong) - 1)
    for k in range(len(wrong)):
        wrong[k] = 0.0
    for i in range(0, len(scores), LANES):
        place = add_product(shift, add_product(-origin, load(scores, i), 1), scale)
        place = where_below(place, last, place, last)
        store(places, i, where_below(place, 0, 0, place))
    for i in range(len(scores)):
        wrong[np.uint32(places[i])] += weights[i]
    running = 0.0
    for k in range(len(wrong)):
        running += wrong[k]
        wrong[k] = running


@scalar_subkernel
def count_wrong(
    layout: Layout, scratch: Scratch, low: Floats, high: Floats, counts: Ints, at_candidate: bool
) -> None:
    """Fill `scratch.wrong`: for the whole box, or for the candidate's weights at each bucket's middle."""
    n = len(layout.typical)
    for segment in range(len(counts)):
        group, first, count = segment >> 1, layout.starts[segment], counts[segment]
        buckets = min(MOST_BUCKETS, 8 + (counts[2 * group] + counts[2 * group + 1]) // ROWS_PER_BUCKET)
        scratch.buckets[group] = buckets
        for k in range(buckets + 1):
            scratch.paired[group, k] = 0.0
        least, most = (scratch.plane, scratch.plane) if at_candidate else (low, high)
        _score(layout, scratch, least, most, first, count)
        scores = scratch.lowest if at_candidate else scratch.highest
        _tally(
            scores[first : first + count],
            scratch.places[first:],
            layout.lines[WEIGHT][first : first + count],
            low[n + group] if segment & 1 else -high[n + group],
            buckets / (high[n + group] - low[n + group]),
            0.5 - CLEARANCE if at_candidate else 1 + OUTWARD,
            scratch.wrong[segment, : buckets + 1],
        )


@scalar_subkernel
def narrow(layout: Layout, scratch: Scratch, low: Floats, high: Floats, lost: Floats, limit: float) -> float:
    """Keep the buckets that could hold a rule within `limit` and the caps. Returns the box's bound."""
    n, wrong, least = len(layout.typical), scratch.wrong, scratch.least
    alarms, missed, bound = lost[0], lost[1], lost[0] + lost[1]
    for group in range(len(least)):
        last, fewest = scratch.buckets[group] - 1, np.inf
        for k in range(last + 1):
            errors = wrong[2 * group, last - k] + wrong[2 * group + 1, k] + scratch.paired[group, k]
            fewest = errors if errors < fewest else fewest
        least[group, 0], least[group, 1], least[group, 2] = (
            wrong[2 * group, 0],
            wrong[2 * group + 1, 0],
            fewest,
        )
        alarms, missed, bound = alarms + least[group, 0], missed + least[group, 1], bound + fewest
    if bound > limit:
        return bound
    for group in range(len(least)):
        last, first_kept, last_kept = scratch.buckets[group] - 1, -1, -1
        for k in range(last + 1):
            negative, positive = wrong[2 * group, last - k], wrong[2 * group + 1, k]
            if (
                (negative + positive + scratch.paired[group, k] - least[group, 2] <= limit - bound)
                & (negative - least[group, 0] <= layout.caps[0] - alarms)
                & (positive - least[group, 1] <= layout.caps[1] - missed)
            ):
                first_kept, last_kept = k if first_kept < 0 else first_kept, k
        if first_kept < 0:
            return np.inf
        start, end = low[n + group], high[n + group]
        width = (end - start) / (last + 1)
        rounding = 1e-15 * max(abs(start), abs(end))
        low[n + group] = max(start, start + first_kept * width - rounding)
        high[n + group] = min(end, start + (last_kept + 1) * width + rounding)
    return bound


@scalar_subkernel
def drop_decided(
    layout: Layout, scratch: Scratch, low: Floats, high: Floats, counts: Ints, lost: Floats
) -> int:
    """Move the decided rows behind the others, and add the wrong ones to `lost`. Returns the rows left."""
    lines, n, dropped, left = layout.lines, len(layout.typical), scratch.dropped, 0
    for segment in range(len(counts)):
        axis, first, count = n + (segment >> 1), layout.starts[segment], counts[segment]
        start, end = (low[axis], high[axis]) if segment & 1 else (-high[axis], -low[axis])
        highest, lowest, found = scratch.highest[first:], scratch.lowest[first:], np.uint32(0)
        for i in range(count):
            dropped[found] = i
            found = np.uint32(found + ((highest[i] < start) | (lowest[i] > end)))
        weights, wrong = lines[WEIGHT][first:], 0.0
        for k in range(found):
            row = np.uint32(dropped[k])
            wrong += weights[row] * (highest[row] < start)
        for j in range(len(lines)):
            line = lines[j][first:]
            for k in range(found):
                row, other = np.uint32(dropped[np.uint32(found - 1 - k)]), np.uint32(count - 1 - k)
                line[row], line[other] = line[other], line[row]
        lost[segment & 1] += wrong
        counts[segment] = count - found
        left += count - found
    return left


@scalar_subkernel
def trim_offsets(layout: Layout, scratch: Scratch, low: Floats, high: Floats, counts: Ints) -> None:
    """Offsets beyond every score of a group all give the same rule, so keep only the nearest of them."""
    n = len(layout.typical)
    for group in range(len(counts) // 2):
        least, most = np.inf, -np.inf
        for i in range(layout.starts[2 * group], layout.starts[2 * group] + counts[2 * group]):
            least, most = min(least, -scratch.highest[i]), max(most, -scratch.lowest[i])
        for i in range(layout.starts[2 * group + 1], layout.starts[2 * group + 1] + counts[2 * group + 1]):
            least, most = min(least, scratch.lowest[i]), max(most, scratch.highest[i])
        start, end = low[n + group], high[n + group]
        if start < most and least < end:
            spare = (end - start) / 16
            low[n + group], high[n + group] = max(start, least - spare), min(end, most + spare)


@scalar_subkernel
def reach_of_signs(layout: Layout, low: Floats, high: Floats) -> float:
    """The least, over the hard rows, of the greatest product with weights in the box."""
    least = np.inf
    for hard_row in layout.hard_rows:
        product = 0.0
        for j in range(len(hard_row)):
            product += max(hard_row[j] * low[j], hard_row[j] * high[j])
        least = min(least, product)
    return least


@scalar_subkernel
def choose_offsets(layout: Layout, scratch: Scratch, low: Floats, high: Floats, lost: Floats) -> float:
    """Give the candidate the best offsets within the caps, a group at a time. Returns its errors."""
    n, wrong, alarms, missed = len(layout.typical), scratch.wrong, lost[0], lost[1]
    for group in range(len(scratch.buckets)):
        last, chosen, fewest = scratch.buckets[group] - 1, -1, np.inf
        for k in range(last + 1):
            negative, positive = alarms + wrong[2 * group, last - k], missed + wrong[2 * group + 1, k]
            if negative + positive < fewest and negative <= layout.caps[0] and positive <= layout.caps[1]:
                chosen, fewest = k, negative + positive
        if chosen < 0:
            return np.inf
        alarms, missed = alarms + wrong[2 * group, last - chosen], missed + wrong[2 * group + 1, chosen]
        start, end = low[n + group], high[n + group]
        scratch.plane[n + group] = start + (end - start) * (chosen + 0.5) / (last + 1)
    return alarms + missed


@scalar_subkernel
def axis_to_halve(layout: Layout, scratch: Scratch, low: Floats, high: Floats, counts: Ints) -> int:
    """The range that most widens the scores of a sample of rows; -1 if rounding widens them more."""
    lines, n, scores, chosen = layout.lines, len(layout.typical), scratch.branching, -1
    resolved, sampled = False, False
    for axis in range(len(scores)):
        scores[axis] = 1e-9 * (high[axis] - low[axis]) if axis < n else 0.0
    for segment in range(len(counts)):
        axis, first = n + (segment >> 1), layout.starts[segment]
        bucket = (high[axis] - low[axis]) / scratch.buckets[segment >> 1]
        taken = min(counts[segment], 1 + SAMPLED_ROWS // len(counts))
        for i in range(first, first + taken):
            width, size = bucket, 0.0 if n else 1.0
            for j in range(n):
                width += (high[j] - low[j]) * abs(lines[j, i])
                size += abs(lines[j, i]) + 2 * layout.typical[j]
            resolved, sampled = resolved or width > 4 * lines[ROUNDING, i], True
            scale = counts[segment] / (taken * size)  # so that a far row counts no more than a few others
            for j in range(n):
                scores[j] += scale * (high[j] - low[j]) * (abs(lines[j, i]) + 0.1 * layout.typical[j])
            scores[axis] += scale * bucket
    for axis in range(len(scores)):
        splits = high[axis] - low[axis] > 1e-13 * (abs(low[axis]) + abs(high[axis])) + 1e-100
        if splits and scores[axis] > (scores[chosen] if chosen >= 0 else 0.0):
            chosen = axis
    return chosen if resolved or not sampled else -1
