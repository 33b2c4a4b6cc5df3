"""Depth-first branch and bound over boxes. It returns to its caller with each better rule and each tie."""

from collections.abc import Iterator

import numpy as np

from mipdisc.arrays import Floats, Mask
from mipdisc.compiled import kernel
from mipdisc.search.boxes.node import (
    axis_to_halve,
    choose_offsets,
    count_wrong,
    drop_decided,
    narrow,
    reach_of_signs,
    trim_offsets,
)
from mipdisc.search.boxes.pairs import count_pairs, estimate_pairs
from mipdisc.search.boxes.workspace import LEVELS, BoxWorkspace, Layout, Pairing, Path, Scratch
from mipdisc.search.subkernels import scalar_subkernel

# Indices into `progress`. A box whose bound passes LIMIT is pruned. FOUND is the errors of the candidate,
# TIED the level of a box that halving does not settle, and LEAF_BOUND the least bound of one given up.
WORK, NODES, LIMIT, FOUND, TIED, LEAF_BOUND = range(6)
FEW_ROWS = 100  # the most undecided rows in a box that goes straight to the conflict search
HANDOVER_WORK = 5e5  # about what it costs to offer a box to another method
SIGN_ROUNDING = 1e-12
PAIRS_YIELD = 0.33  # pairs are counted if this share of their estimate would prune the box
MOST_PAIRED_ROWS = 4_000  # in larger boxes, pairs save less time than they take
PAIR_WORK = 40  # for each row


def halve(path: Path, level: int, second: bool, whole_axes: int, low: Floats, high: Floats) -> None:
    """Put a child of the box at `level` in `low` and `high`. The first is the one nearer to 0."""
    for axis in range(len(low)):
        low[axis], high[axis] = path.low[level, axis], path.high[level, axis]
    axis = path.axes[level]
    if axis >= 0:
        middle = (low[axis] + high[axis]) / 2
        if (middle < 0) != second:
            low[axis] = np.floor(middle) + 1 if axis < whole_axes else middle
        else:
            high[axis] = np.floor(middle) if axis < whole_axes else middle


compiled_halve = scalar_subkernel(halve)  # Python calls `halve` too seldom to need machine code for it


@scalar_subkernel
def _tied_level(layout: Layout, path: Path, top: int, work: float, stuck: bool) -> int:
    """The first box on the path that has cost more than another method would, or -1.

    Such a box has few undecided rows, or rows that a whole round of halving did not decide. It is offered
    again each time that its cost has grown fourfold.
    """
    turn = len(layout.typical) + 2
    for level in range(1, top + 1):
        rows, spent = path.undecided[level], work - path.entered[level]
        if spent < 4 * path.offered[level] or (layout.whole and not _is_point(layout, path, level)):
            continue
        is_idle = level + turn <= top and path.undecided[level + turn] == rows < path.undecided[0]
        if (
            (is_idle and spent > HANDOVER_WORK + 100 * rows)
            or (rows <= FEW_ROWS and spent > HANDOVER_WORK + 10 * rows**3)
            or (level + 4 * turn <= top and path.undecided[level + 4 * turn] == rows)
            or (stuck and path.undecided[top] == rows)
        ):
            return level
    return -1


@scalar_subkernel
def _is_point(layout: Layout, path: Path, level: int) -> bool:
    width = 0.0
    for j in range(len(layout.typical)):
        width += path.high[level, j] - path.low[level, j]
    return width == 0


@scalar_subkernel
def _bound(layout: Layout, path: Path, scratch: Scratch, level: int, limit: float) -> float:
    """Bound the box at `level`. Unless that prunes it, narrow its offsets and drop its decided rows."""
    low, high, counts, lost = path.low[level], path.high[level], path.counts[level], path.lost[level]
    if reach_of_signs(layout, low, high) < -SIGN_ROUNDING:
        return np.inf
    for segment in range(len(counts)):
        counts[segment] = path.counts[level - 1, segment]
    lost[0], lost[1] = path.lost[level - 1, 0], path.lost[level - 1, 1]
    count_wrong(layout, scratch, low, high, counts, False)
    bound = narrow(layout, scratch, low, high, lost, limit)
    if bound <= limit:
        if len(counts) > 2 or level < 4:
            trim_offsets(layout, scratch, low, high, counts)
        path.undecided[level] = drop_decided(layout, scratch, low, high, counts, lost)
    return bound


@scalar_subkernel
def _candidate(layout: Layout, path: Path, scratch: Scratch, level: int) -> float:
    """The errors of the box's central weights at their best offsets."""
    low, high = path.low[level], path.high[level]
    for j in range(len(layout.typical)):
        middle = (low[j] + high[j]) / 2
        scratch.plane[j] = np.trunc(middle) if layout.whole else middle
    if reach_of_signs(layout, scratch.plane, scratch.plane) < 0:
        return np.inf
    count_wrong(layout, scratch, low, high, path.counts[level], True)
    return choose_offsets(layout, scratch, low, high, path.lost[level])


@kernel(_nrt=False, no_cfunc_wrapper=True)
def descend(
    layout: Layout,
    path: Path,
    scratch: Scratch,
    pairing: Pairing,
    height: int,
    progress: Floats,
    work: float,
    stop: Mask,
) -> int:
    """Search from the end of the path, and return its height.

    It stops when the path is empty, `work` is spent, `stop` is set, or it sets FOUND or TIED.
    """
    n, limit, kept = len(layout.typical), progress[LIMIT], 0
    while height and progress[WORK] < work and not stop[0]:
        top, level = height - 1, height
        if not path.waiting[top] or path.bounds[top] > limit:
            height = top
            continue
        path.waiting[top] -= 1
        compiled_halve(path, top, not path.waiting[top], n * layout.whole, path.low[level], path.high[level])
        progress[NODES] += 1
        progress[WORK] += 100 * len(layout.starts) + (1.5 + 0.25 * n) * path.undecided[top]
        bound = _bound(layout, path, scratch, level, limit)
        if layout.pairs and bound <= limit and path.undecided[level] <= MOST_PAIRED_ROWS:
            low, high, counts = path.low[level], path.high[level], path.counts[level]
            weight, width = estimate_pairs(layout, low, high, counts)
            if bound + PAIRS_YIELD * weight > limit:
                progress[WORK] += PAIR_WORK * path.undecided[level]
                count_wrong(layout, scratch, low, high, counts, False)
                count_pairs(layout, scratch, pairing, low, high, counts, width)
                bound = max(bound, narrow(layout, scratch, low, high, path.lost[level], limit))
        if bound > limit:
            continue
        rows, kept = path.undecided[level], kept + 1
        is_idle = rows == path.undecided[top] < path.undecided[0]
        axis = axis_to_halve(layout, scratch, path.low[level], path.high[level], path.counts[level])
        stuck = axis < 0 or level == LEVELS - 1
        errors = np.inf
        if kept % 16 == 1 or rows <= n or is_idle or stuck:
            errors = _candidate(layout, path, scratch, level)
        path.bounds[level], path.axes[level], path.waiting[level] = bound, axis, 0 if stuck else 2
        path.entered[level], path.offered[level] = progress[WORK], 0.0
        height += 1
        if errors > bound and (kept % 64 == 0 or is_idle or stuck):
            progress[TIED] = _tied_level(layout, path, level, progress[WORK], stuck)
        if stuck:
            progress[LEAF_BOUND] = bound
        if errors <= limit:
            progress[FOUND] = errors
        if errors <= limit or progress[TIED] >= 0 or stuck:
            break
    return height


def plant(space: BoxWorkspace, low: Floats, high: Floats, lost: Floats) -> None:
    """Make a box the root of the path, with every row undecided."""
    layout, path = space.layout, space.path
    path.low[0], path.high[0], path.lost[0] = low, high, lost
    path.counts[0], path.undecided[0] = layout.sizes, layout.sizes.sum()
    path.bounds[0], path.axes[0], path.waiting[0] = 0.0, -1, 1


def open_boxes(space: BoxWorkspace, height: int, recently: float) -> Iterator[tuple[Floats, Floats, float]]:
    """The boxes that are still to be searched, with their bounds. The deepest is last.

    One that was entered `recently` is given back whole. Its pieces would each cost a pass over the table,
    and a tie is easier to settle in a large box.
    """
    layout, path = space.layout, space.path
    for level in range(height):
        if level > 1 and path.entered[level] > recently:
            yield path.low[level].copy(), path.high[level].copy(), float(path.bounds[level])
            return
        for second in (True, False)[: path.waiting[level]]:
            low, high = np.empty((2, path.low.shape[1]))
            halve(path, level, second, len(layout.typical) * layout.whole, low, high)
            yield low, high, float(path.bounds[level])
