"""The rows of a box search, laid out for its kernels, and the memory of one worker.

A box is a range for each of n weights, followed by a range for each group's offset. A group is a set of
rows with an offset of its own, such as one category of a text column. Most searches have a single group.
A row is *undecided* in a box if some of the box's planes may get it right and others wrong.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Floats, Ints
from mipdisc.search.simd import LANES

LEVELS = 600
MOST_BUCKETS = 256
BLOCK = 4 * LANES  # partners that are tested for a pair at once
MOST_WINDOW = 4 * BLOCK
PAIRS_FROM = 6  # axes. With fewer, pairs save less time than they take.
ROUNDING, WEIGHT, NUMBER = -3, -2, -1  # the lines of `Layout.lines` that follow the coordinates


class Layout(NamedTuple):
    """Rows in segments: segment 2g holds the negative rows of group g, and 2g + 1 the positive ones.

    The search reorders each segment so that the undecided rows come first.
    """

    lines: Floats  # coordinates, negated for negative rows; then a score's rounding, weight and row number
    starts: Ints  # of each segment
    sizes: Ints
    typical: Floats  # the size of each coordinate
    hard_rows: Floats  # signs: the weights' product with each of these must not be negative
    caps: Floats  # the most weight of each class that may be wrong
    margin: float  # by which a row must be right; it parts the tied scores of whole weights
    whole: bool  # whether the weights are whole numbers
    pairs: bool  # whether the bound counts pairs of near rows


class Path(NamedTuple):
    """The boxes from the root down to the current one, a level each."""

    low: Floats
    high: Floats
    counts: Ints  # the undecided rows of each segment
    undecided: Ints  # their sum
    lost: Floats  # the weight of each class that is wrong all over the box
    bounds: Floats
    axes: Ints  # the range that is halved, or -1 for the root, whose only child is itself
    waiting: Ints  # how many children are still to be searched
    entered: Floats  # the work that had been done when the box was reached
    offered: Floats  # the work that the box had cost when it was last offered to another method, or 0


class Scratch(NamedTuple):
    highest: Floats  # each row's greatest signed score over the box
    lowest: Floats
    places: Floats  # for each row, the first bucket in which it is surely wrong
    wrong: Floats  # for each segment and bucket of offsets, the weight that is surely wrong
    paired: Floats  # for each group and bucket, the weight of the pairs in which neither row is
    buckets: Ints  # how many each group has
    least: Floats  # for each group, the least over its buckets of: negative errors, positive errors, both
    dropped: Ints
    branching: Floats  # each range's branching score
    plane: Floats  # the last candidate: weights, then offsets


class Pairing(NamedTuple):
    """Room for matching pairs, in the words of `pairs.py`."""

    axes: NDArray[np.uint32]  # those on which the box has a width
    widths: Floats
    terms: Floats  # of each row
    keys: Floats
    starts: NDArray[np.uint32]  # where each key starts among the sorted partners
    order: NDArray[np.uint32]  # of the partners
    singles: NDArray[np.float32]  # the sorted partners' v, axis by axis, and then their terms
    spare: Floats  # their weight that is in no pair yet
    probe: NDArray[np.float32]  # the u of the row that seeks a partner


class BoxWorkspace(NamedTuple):
    layout: Layout
    path: Path
    scratch: Scratch
    pairing: Pairing


def in_segments(lines: Floats, segments: Ints, count: int) -> tuple[Floats, Ints, Ints]:
    """The `lines`, `starts` and `sizes` of a layout. Each segment is padded to whole lanes."""
    sizes = np.bincount(segments, minlength=count)
    padded = (sizes // LANES + 1) * LANES
    starts = np.cumsum(padded) - padded
    order = np.argsort(segments.astype(np.min_scalar_type(count)), kind="stable")
    places = np.empty(len(order), dtype=np.int64)
    places[order] = np.arange(len(order)) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)
    laid = np.zeros((len(lines), padded.sum()))
    for line, values in zip(laid, lines, strict=True):
        line[places] = values
    return laid, starts, sizes


def workspace_for(layout: Layout) -> BoxWorkspace:
    segments, places = len(layout.starts), layout.lines.shape[1]
    ranges = len(layout.typical) + segments // 2
    path = Path(
        low=np.empty((LEVELS, ranges)),
        high=np.empty((LEVELS, ranges)),
        counts=np.empty((LEVELS, segments), np.int64),
        undecided=np.empty(LEVELS, np.int64),
        lost=np.empty((LEVELS, 2)),
        bounds=np.empty(LEVELS),
        axes=np.empty(LEVELS, np.int64),
        waiting=np.empty(LEVELS, np.int64),
        entered=np.empty(LEVELS),
        offered=np.empty(LEVELS),
    )
    scratch = Scratch(
        highest=np.empty(places),
        lowest=np.empty(places),
        places=np.empty(places),
        wrong=np.empty((segments, MOST_BUCKETS + 1)),
        paired=np.empty((segments // 2, MOST_BUCKETS + 1)),
        buckets=np.empty(segments // 2, np.int64),
        least=np.empty((segments // 2, 3)),
        dropped=np.empty(layout.sizes.max() + 1, np.int64),
        branching=np.empty(ranges),
        plane=np.empty(ranges),
    )
    n, most = len(layout.typical), layout.sizes.max() * layout.pairs + 1
    pairing = Pairing(
        axes=np.empty(n + 1, np.uint32),
        widths=np.empty(n),
        terms=np.empty(places * layout.pairs),
        keys=np.empty(places * layout.pairs),
        starts=np.empty(2 * most + 2, np.uint32),
        order=np.empty(most, np.uint32),
        singles=np.zeros((n + 1, most + MOST_WINDOW), np.float32),
        spare=np.empty(most),
        probe=np.empty(n, np.float32),
    )
    return BoxWorkspace(layout, path, scratch, pairing)
