"""A second-order bound on a box, from pairs of near rows of opposite class.

If a negative row scores more than a positive one all over a box, one of the two is wrong at any offset. Near
rows move together as the plane tilts, so this holds long before either row is decided. In the buckets where
neither is surely wrong, such a *pair* adds its weight to the bound. A row's weight is shared among its pairs.

With signed coordinates a and central scores s, rows p and q are a pair if s_p + s_q + sum h|a_p + a_q| < 0,
where h is the box's half-widths. Write u = 2h a_p and v = -2h a_q. The test is then
(s_p - sum u / 2) + sum max(u, v) < (-s_q + sum v / 2), which takes two operations for each axis. The two
brackets are the rows' *terms*.

Pairs are matched greedily. The rows of the larger class, the *partners*, are sorted by region of space and
then by score. Each row of the other class takes the first that fits in a short window of that order.
"""

from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.search.boxes.workspace import BLOCK, MOST_WINDOW, WEIGHT, Layout, Pairing, Scratch
from mipdisc.search.simd import (
    LANES,
    add_product,
    broadcast,
    counting,
    least,
    load,
    plus,
    store,
    where_below,
)
from mipdisc.search.subkernels import scalar_subkernel

SINGLE_ROUNDING = 2e-7  # of each operation of the test, which runs in float32
LARGEST_SINGLE = 1e30  # a row with larger scores is in no pair
QUARTILE = 0.67  # of a whitened coordinate
# A window starts this share of a row's range of scores above its central score, and is about this long.
WINDOW_START, WINDOW_LENGTH = 0.25, 0.6
SAMPLED_ROWS = 24  # of each segment, for an estimate


class Grid(NamedTuple):
    """How one group's rows are sorted: into 2**`cuts` regions, each with `bins` bins of scores."""

    axes: int  # how many the box has a width on
    cuts: int
    bins: int
    origin: float  # the score at which the first bin starts
    scale: float  # bins to a unit of score
    window: int  # how many partners a row looks at


@scalar_subkernel
def estimate_pairs(layout: Layout, low: Floats, high: Floats, counts: Ints) -> tuple[float, float]:
    """About the most that pairs could add at an offset, and a typical row's range of scores."""
    n, weight, widths, sampled = len(layout.typical), 0.0, 0.0, 0
    for group in range(len(counts) // 2):
        lighter, span = np.inf, high[n + group] - low[n + group]
        for segment in range(2 * group, 2 * group + 2):
            first, taken, undecided = layout.starts[segment], min(counts[segment], SAMPLED_ROWS), 0.0
            for i in range(first, first + taken):
                width = 0.0
                for j in range(n):
                    width += (high[j] - low[j]) * abs(layout.lines[j, i])
                undecided += layout.lines[WEIGHT, i] * width / (width + span)
                widths += width
            lighter, sampled = min(lighter, undecided * counts[segment] / max(taken, 1)), sampled + taken
        weight += lighter
    return weight, widths / max(sampled, 1)


@scalar_subkernel
def _grid(
    pairing: Pairing, low: Floats, high: Floats, start: float, span: float, partners: int, width: float
) -> Grid:
    """Cut space until a window covers a row's likely partners. The offsets run for `span` from `start`."""
    near, cuts, axes = partners * WINDOW_LENGTH * width / (span + width), 0, 0
    for j in range(len(pairing.widths)):
        pairing.axes[axes] = j
        axes += high[j] > low[j]
    while near >= MOST_WINDOW and cuts < 2 * axes and partners >> cuts > 1:
        cuts, near = cuts + 1, near / 2
    bins = 1 + (partners >> (cuts + 1))
    scale = bins / (span + width)
    for k in range(axes):
        pairing.widths[k] = (high[pairing.axes[k]] - low[pairing.axes[k]]) * scale
    window = BLOCK * (1 + int(near / BLOCK)) if near < MOST_WINDOW else MOST_WINDOW
    return Grid(axes, cuts, bins, start - width / 2, scale, window)


@scalar_subkernel
def _place(
    layout: Layout, scratch: Scratch, pairing: Pairing, grid: Grid, first: int, count: int, sign: float
) -> None:
    """Set some rows' terms, rounded against a pair, and their keys in the grid. Partners have the sign -1."""
    lines, n, bins = layout.lines, len(layout.typical), grid.bins
    for i in range(first, first + count, LANES):
        highest, lowest = load(scratch.highest, i), load(scratch.lowest, i)
        width = add_product(highest, lowest, -1)
        score = add_product(-grid.origin, plus(highest, lowest), sign / 2)
        size = plus(width, where_below(score, 0, add_product(0, score, -1), score))
        term = add_product(
            add_product(score, size, sign * (n + 4) * SINGLE_ROUNDING), load(lines[n], i), 2 * sign
        )
        term = add_product(sign * SINGLE_ROUNDING, term, grid.scale)
        key = add_product(0, add_product(score, width, WINDOW_START * (sign > 0)), grid.scale)
        key = where_below(key, bins - 1, key, bins - 1)
        key = where_below(key, 0, 0, key)
        for k in range(grid.axes):
            x = add_product(0, load(lines[pairing.axes[k]], i), sign)
            term = add_product(term, x, -sign * pairing.widths[k] / 2)
            if k < grid.cuts:
                key = where_below(x, 0, key, plus(key, bins << k))
            if k + grid.axes < grid.cuts:
                key = where_below(add_product(0, x, x), QUARTILE**2, key, plus(key, bins << (k + grid.axes)))
        term = where_below(add_product(0, size, grid.scale), LARGEST_SINGLE, term, sign * np.inf)
        store(pairing.terms, i, term)
        store(pairing.keys, i, key)


@scalar_subkernel
def _sort_partners(layout: Layout, pairing: Pairing, grid: Grid, first: int, count: int) -> None:
    """A counting sort by key. The place `count` stands for no partner."""
    starts, order, keys, size = pairing.starts, pairing.order, pairing.keys[first:], np.uint32(count)
    for k in range((grid.bins << grid.cuts) + 2):
        starts[k] = 0
    sizes, running = starts[2:], 0
    for i in range(size):
        sizes[np.uint32(keys[i])] += 1
    for k in range(grid.bins << grid.cuts):
        running += sizes[k]
        sizes[k] = running
    filled = starts[1:]
    for i in range(size):
        key = np.uint32(keys[i])
        order[filled[key]] = i
        filled[key] += 1
    for k in range(grid.axes):
        line, singles, width = layout.lines[pairing.axes[k]][first:], pairing.singles[k], -pairing.widths[k]
        for i in range(size):
            singles[i] = line[order[i]] * width
    terms, weights, singles = pairing.terms[first:], layout.lines[WEIGHT][first:], pairing.singles[grid.axes]
    for i in range(size):
        singles[i], pairing.spare[i] = terms[order[i]], weights[order[i]]
    for i in range(count, count + grid.window):
        singles[i] = -np.inf
    order[count], pairing.spare[count] = 0, 0.0


@scalar_subkernel
def _first_partner(pairing: Pairing, grid: Grid, term: float, start: int, none: int) -> int:
    """The first place in a window that makes a pair with the probe, found without a branch."""
    singles, found = pairing.singles, broadcast(grid.window)
    for block in range(grid.window - BLOCK, -1, -BLOCK):
        i = start + block
        a = b = c = d = broadcast(term)
        for k in range(grid.axes):
            line, u = singles[k], pairing.probe[k]
            v = load(line, i)
            a = plus(a, where_below(v, u, u, v))
            v = load(line, i + LANES)
            b = plus(b, where_below(v, u, u, v))
            v = load(line, i + 2 * LANES)
            c = plus(c, where_below(v, u, u, v))
            v = load(line, i + 3 * LANES)
            d = plus(d, where_below(v, u, u, v))
        terms, places = singles[np.uint32(grid.axes)], counting(block)
        found = where_below(d, load(terms, i + 3 * LANES), plus(places, 3 * LANES), found)
        found = where_below(c, load(terms, i + 2 * LANES), plus(places, 2 * LANES), found)
        found = where_below(b, load(terms, i + LANES), plus(places, LANES), found)
        found = where_below(a, load(terms, i), places, found)
    place = int(least(found))
    return start + place if place < grid.window else none


@scalar_subkernel
def _match(
    layout: Layout, scratch: Scratch, pairing: Pairing, grid: Grid, counts: Ints, segment: int
) -> None:
    """Pair a segment's rows with the sorted partners, and add each pair to the buckets in which it counts."""
    lines, first, buckets = layout.lines, layout.starts[segment], scratch.buckets[segment >> 1]
    paired, terms = scratch.paired[segment >> 1], pairing.singles[grid.axes]
    places, none = scratch.places[layout.starts[segment ^ 1] :], counts[segment ^ 1]
    for i in range(np.uint64(first), np.uint64(first + counts[segment])):
        for k in range(grid.axes):
            pairing.probe[k] = lines[pairing.axes[k], i] * pairing.widths[k]
        weight, start = lines[WEIGHT, i], pairing.starts[np.uint32(pairing.keys[i])]
        until = int(scratch.places[i])
        while True:
            partner = np.uint32(_first_partner(pairing, grid, pairing.terms[i], start, none))
            since, spare = buckets - int(places[pairing.order[partner]]), pairing.spare[partner]
            shared = min(weight, spare) * (since < until)
            weight, pairing.spare[partner] = weight - shared, spare - shared
            terms[partner] = terms[partner] if spare > shared else -np.inf
            paired[np.uint32(since if segment & 1 else buckets - until)] += shared
            paired[np.uint32(until if segment & 1 else buckets - since)] -= shared
            if not min(shared, weight) > 0:
                break
    for k in range(1, buckets):
        paired[k] += paired[k - 1]


@scalar_subkernel
def count_pairs(
    layout: Layout, scratch: Scratch, pairing: Pairing, low: Floats, high: Floats, counts: Ints, width: float
) -> None:
    """Fill `scratch.paired`, after `count_wrong` on the same box. `width` is a typical range of scores."""
    n = len(layout.typical)
    for group in range(len(counts) // 2):
        own = 2 * group + (counts[2 * group + 1] < counts[2 * group])
        if not counts[own]:
            continue
        start, span = low[n + group] if own & 1 else -high[n + group], high[n + group] - low[n + group]
        grid = _grid(pairing, low, high, start, span, counts[own ^ 1], width)
        for segment in (own, own ^ 1):
            sign = 1.0 if segment == own else -1.0
            _place(layout, scratch, pairing, grid, layout.starts[segment], counts[segment], sign)
        _sort_partners(layout, pairing, grid, layout.starts[own ^ 1], counts[own ^ 1])
        _match(layout, scratch, pairing, grid, counts, own)
