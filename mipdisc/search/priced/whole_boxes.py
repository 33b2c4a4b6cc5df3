"""The last stage for one subset of the columns: boxes of whole weights and whole offsets.

A box is bounded as in `boxes/`, and the least price of its weights is added. The offset is halved like a
weight, so every branch ends in one plane. The kernel stops at each such plane that may beat the cutoff, and
Python recounts it exactly.

The bound works on rows in which equal rows of opposite class have cancelled. A plane through such rows is
charged for both, so the kernel counts each single plane again on the rows as they are.
"""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.compiled import kernel
from mipdisc.geometry.rows import Rows
from mipdisc.rule.base import wrong_or_on_plane
from mipdisc.search.boxes.descent import compiled_halve, open_boxes, plant
from mipdisc.search.boxes.frames import BoxFrame
from mipdisc.search.boxes.node import axis_to_halve, count_wrong, drop_decided, narrow
from mipdisc.search.boxes.workspace import (
    LEVELS,
    ROUNDING,
    WEIGHT,
    BoxWorkspace,
    Layout,
    Path,
    Scratch,
    workspace_for,
)
from mipdisc.search.space import Report
from mipdisc.search.subkernels import scalar_subkernel

if TYPE_CHECKING:
    from mipdisc.search.priced.space import PricedSpace

WORK, NODES, FOUND = range(3)  # indices into `progress`. FOUND is 1 if `Scratch.plane` holds a candidate.
RECOUNT_WORK = 1e5
# The bound needs a range of offsets that is not empty, so a range reaches a little past its whole numbers.
# On a grid it reaches this share of the layout's margin, and otherwise a few times the rounding of a score.
REACH = 0.25
MOST_WHOLE = 1e14  # beyond this, rounding could confuse two whole offsets


class WeightPrices(NamedTuple):
    per_unit: Floats
    starts: Ints  # the first feature of each column, and then the number of features
    reach: float  # of a range of offsets, past its whole numbers


class WholeTable(NamedTuple):
    """What a worker needs for the boxes of one subset."""

    features: Ints
    rows: Rows  # on those features, with nothing cancelled
    centre: Floats  # whole numbers, so that an offset is whole in the layout if it is whole for the user
    uncancelled: Layout
    lost: Floats  # by cancelling
    prices: WeightPrices
    memory: BoxWorkspace


@dataclass(frozen=True, eq=False)
class WholeBox:
    """The rules that use exactly these columns, and lie between `low` and `high` if those are given."""

    columns: Ints
    low: Floats | None = None
    high: Floats | None = None

    def search(self, report: Report) -> list["WholeBox"]:
        space = cast("PricedSpace", report.task.space)
        table = report.remembered(
            "whole", self.columns.tobytes(), lambda: _table(report, space, self.columns)
        )
        fixed, (layout, path, scratch, _) = float(space.per_column[self.columns].sum()), table.memory
        low, high = _root(table, space.max_weight) if self.low is None else (self.low, self.high)
        assert high is not None
        if max(-low[-1], high[-1]) + space.max_weight * np.abs(table.centre).sum() > MOST_WHOLE:
            report.settle(float(fixed + table.lost.sum()))
            return []
        plant(table.memory, low, high, table.lost)
        height = 1
        while 0 < height < LEVELS and report.work_left:
            progress = np.array([report.work, 0.0, 0.0])
            height = descend_whole(
                layout, table.uncancelled, path, scratch, table.prices, height, report.limit() - fixed,
                progress, float(report.task.work), report.task.stop,
            )  # fmt: skip
            report.work, report.nodes = progress[WORK] + 2e4, report.nodes + int(progress[NODES])
            if progress[FOUND]:
                _recount(report, table, scratch.plane, fixed)
        # `open_boxes` cuts the range of offsets anywhere, so it is left to the kernel to make that whole.
        return [WholeBox(self.columns, *box[:2]) for box in open_boxes(table.memory, height, math.inf)]


def _table(report: Report, space: "PricedSpace", columns: Ints) -> WholeTable:
    features = space.features_of(columns)
    rows = replace(space.rows, points=space.rows.points[:, features], signs=space.rows.signs[features])
    rows = rows.merged(cancel=False)
    centre = np.median(rows.points, axis=0).round()
    frame = BoxFrame(
        features, np.zeros(len(features), bool), centre[None], np.eye(len(features)), space.max_weight
    )
    uncancelled, cancelled = frame.lay_out(rows), rows.merged()
    cancelled = cancelled if len(cancelled) else rows
    # The two layouts must agree on the grid. The choice of a range to halve divides by the typical sizes.
    layout = frame.lay_out(cancelled)._replace(
        margin=uncancelled.margin, typical=uncancelled.typical + 1e-100
    )
    reach = REACH * layout.margin or max(1e-9, min(4 * uncancelled.lines[ROUNDING].max(), 0.1))
    starts = np.searchsorted(space.real.columns.of_feature[features], np.append(columns, columns.max() + 1))
    report.work += 5e5 + 50 * len(space.rows) + 20 * layout.lines.size
    prices = WeightPrices(space.per_unit[features], starts, float(reach))
    return WholeTable(features, rows, centre, uncancelled, cancelled.lost, prices, workspace_for(layout))


def _root(table: WholeTable, largest: int) -> tuple[Floats, Floats]:
    """All the weights that the signs allow. An offset beyond every score gives a constant rule."""
    signs, furthest = table.rows.signs, largest * np.abs(table.rows.points - table.centre).sum(axis=1).max()
    return (
        np.append(-largest * (signs <= 0), -np.ceil(furthest) - 1.0),
        np.append(largest * (signs >= 0), np.ceil(furthest) + 1.0),
    )


def _recount(report: Report, table: WholeTable, point: Floats, fixed: float) -> None:
    rows, weights = table.rows, point[:-1]
    plane = np.append(weights, point[-1] + weights @ table.centre) + 0.0
    lost = np.bincount(rows.positive, rows.weights * wrong_or_on_plane(plane, rows.points, rows.positive), 2)
    report.work += RECOUNT_WORK + 4 * rows.points.size
    if (lost <= rows.caps).all():
        objective = fixed + table.prices.per_unit @ np.abs(weights) + lost.sum()
        report.offer_plane(float(objective), table.features, lambda: plane)


@scalar_subkernel
def _least_price(prices: WeightPrices, low: Floats, high: Floats) -> float:
    """The least price of weights in the box that use every column; infinite if there are none.

    A column of one feature loses the 0 at an end of its range.
    """
    total = 0.0
    for column in range(len(prices.starts) - 1):
        first, end = prices.starts[column], prices.starts[column + 1]
        forced, one_unit = 0.0, np.inf
        for j in range(first, end):
            if low[j] < 0 or high[j] > 0:
                one_unit = min(one_unit, prices.per_unit[j])
                if end == first + 1:
                    low[j], high[j] = low[j] or 1.0, high[j] or -1.0
            forced += prices.per_unit[j] * max(low[j], -high[j], 0.0)
        total += max(forced, one_unit)
    return total


@scalar_subkernel
def _make_offsets_whole(low: Floats, high: Floats, reach: float) -> bool:
    """Shrink the range of offsets to its whole numbers and their reach. False if it holds none."""
    n = len(low) - 1
    first, last = np.ceil(low[n]), np.floor(high[n])
    low[n], high[n] = first - max(reach, 1e-15 * abs(first)), last + max(reach, 1e-15 * abs(last))
    return first <= last


@scalar_subkernel
def _surely_charged(layout: Layout, plane: Floats) -> float:
    """The weight of the rows that one plane is charged for, whatever the rounding of their scores."""
    lines, n, lost = layout.lines, len(layout.typical), 0.0
    for segment in range(2):
        offset = plane[n] if segment else -plane[n]
        for i in range(layout.starts[segment], layout.starts[segment] + layout.sizes[segment]):
            score = lines[ROUNDING, i] - layout.margin
            for j in range(n):
                score += lines[j, i] * plane[j]
            lost += lines[WEIGHT, i] * (score <= offset)
    return lost


@scalar_subkernel
def _whole_axis(layout: Layout, scratch: Scratch, low: Floats, high: Floats, counts: Ints) -> int:
    """A range that holds several whole numbers, or -1 if the box is one plane."""
    n, axis = len(layout.typical), axis_to_halve(layout, scratch, low, high, counts)
    if axis >= 0 and high[axis] - low[axis] >= 1:
        return axis
    axis = -1
    for j in range(n):
        if high[j] > low[j] and (axis < 0 or scratch.branching[j] > scratch.branching[axis]):
            axis = j
    return n if axis < 0 and np.floor(high[n]) > np.ceil(low[n]) else axis


@kernel(_nrt=False, no_cfunc_wrapper=True)
def descend_whole(
    layout: Layout, uncancelled: Layout, path: Path, scratch: Scratch, prices: WeightPrices,
    height: int, limit: float, progress: Floats, work: float, stop: Mask,
) -> int:  # fmt: skip
    """Search from the end of the path, and return its height. `limit` leaves out the price of the columns.

    It stops when the path is empty or full, `work` is spent, `stop` is set, or it sets FOUND.
    """
    n = len(layout.typical)
    while 0 < height < LEVELS and progress[WORK] < work and not stop[0]:
        top, level = height - 1, height
        if not path.waiting[top] or path.bounds[top] > limit:
            height = top
            continue
        path.waiting[top] -= 1
        low, high = path.low[level], path.high[level]
        compiled_halve(path, top, not path.waiting[top], n, low, high)
        progress[NODES] += 1
        progress[WORK] += 200 + (1.5 + 0.25 * n) * path.undecided[top]
        price = _least_price(prices, low, high)
        if price > limit or not _make_offsets_whole(low, high, prices.reach):
            continue
        counts, lost = path.counts[level], path.lost[level]
        for side in range(2):
            counts[side], lost[side] = path.counts[top, side], path.lost[top, side]
        count_wrong(layout, scratch, low, high, counts, False)
        errors = narrow(layout, scratch, low, high, lost, limit - price)
        if errors > limit - price or not _make_offsets_whole(low, high, prices.reach):
            continue
        path.undecided[level] = drop_decided(layout, scratch, low, high, counts, lost)
        axis = _whole_axis(layout, scratch, low, high, counts)
        if axis >= 0:
            path.bounds[level], path.axes[level], path.waiting[level] = price + errors, axis, 2
            height += 1
            continue
        for j in range(n + 1):
            scratch.plane[j] = np.ceil(low[j])
        progress[WORK] += n * uncancelled.lines.shape[1]
        if price + _surely_charged(uncancelled, scratch.plane) <= limit:
            progress[FOUND] = 1
            break
    return height
