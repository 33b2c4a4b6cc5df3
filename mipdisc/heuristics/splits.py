"""The moves on one split of an oblique tree: how it starts, which columns it uses, and how it is refitted."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.descent import logistic
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.full_tree import Columns, Cut, Spaces
from mipdisc.heuristics.plane import improve
from mipdisc.heuristics.subproblem import Subproblem
from mipdisc.heuristics.subsets import Screen

WALK_STEPS = 30  # for each dimension
MOST_CHOOSING_ROWS = 25_000  # on more rows, a split keeps the columns that a sample chose


class Sides(NamedTuple):
    """The rows to which a split matters, which of them should be above it, and their weights."""

    rows: Ints
    above: Mask
    weights: Floats


class SplitMoves:
    """A split has `limit` columns. With `is_sparse` it has any number, and the moves add and drop columns."""

    def __init__(self, spaces: Spaces, limit: int | None, is_sparse: bool, effort: Effort) -> None:
        self.spaces, self.is_sparse, self.effort, self.rng = spaces, is_sparse, effort, effort.rng
        self.columns: Columns = tuple(np.unique(spaces.column_of).tolist())
        self.limit = min(limit or len(self.columns), len(self.columns))

    def level(self) -> Cut:
        """A split that sends every row below."""
        columns = self._filled(())
        return self.spaces.cut(columns, -self.spaces.of(columns).lift)

    def of_plane(self, weights: Floats, offset: float) -> Cut:
        return self.spaces.cut_of(
            self._filled(tuple(self.spaces.column_of[weights != 0].tolist())), weights, offset
        )

    def random(self, reaching: Mask) -> Cut:
        columns = tuple(sorted(self.rng.choice(self.columns, self._width(), replace=False).tolist()))
        point = self.rng.normal(size=len(self.spaces.of(columns).lift))
        return self._shifted(columns, point, reaching, self.rng.uniform(0.25, 0.75))

    def tilted(self, cut: Cut, reaching: Mask, angle: float) -> Cut:
        noise = self.rng.normal(size=len(cut.point)) * np.linalg.norm(cut.point) / math.sqrt(len(cut.point))
        if not reaching.any():
            return cut
        below = 1 - cut.above[reaching].mean() + self.rng.normal() * angle / 4
        return self._shifted(cut.columns, cut.point + angle * noise, reaching, min(max(below, 0.03), 0.97))

    def _shifted(self, columns: Columns, point: Floats, reaching: Mask, below: float) -> Cut:
        """The parallel split that has about this share of the reaching rows below it."""
        space = self.spaces.of(columns)
        units = space.units[reaching]
        scores = np.sort((units @ point) / (units @ space.lift))
        last = scores[min(max(round(below * len(scores)), 1), len(scores)) - 1]
        higher = scores[scores > last + 1e-9 * (scores[-1] - scores[0])]
        offset = (last + higher[0]) / 2 if len(higher) else last + abs(last) + 1
        return self.spaces.cut(columns, point - offset * space.lift)

    def leaving(self, least: int, cut: Cut, reaching: Mask, counts: Floats) -> Cut:
        """The nearest parallel split with this many of the table's rows on each side, if there is one."""
        below, total = counts @ (reaching & ~cut.above), counts @ reaching
        if least <= below <= total - least or total < 2 * least:
            return cut
        space = self.spaces.of(cut.columns)
        scores = (space.units[reaching] @ cut.point) / (space.units[reaching] @ space.lift)
        order = np.argsort(scores)
        scores, passed = scores[order], counts[reaching][order].cumsum()[:-1]
        is_gap = np.diff(scores) > 1e-9 * (scores[-1] - scores[0])
        gaps = np.flatnonzero(is_gap & (least <= passed) & (passed <= total - least))
        if not len(gaps):
            return cut
        gap = gaps[0] if below < least else gaps[-1]
        return self.spaces.cut(cut.columns, cut.point - scores[gap : gap + 2].mean() * space.lift)

    def between_classes(self, table: Rows, reaching: Mask) -> Cut | None:
        """The logistic fit between two classes drawn by weight; each other class joins the nearer one."""
        rows = np.flatnonzero(reaching)
        classes, weights = table.classes[rows], table.weights[rows]
        totals = np.bincount(classes, weights)
        if np.count_nonzero(totals) < 2:
            return None
        first, second = np.argsort(-totals * self.rng.exponential(size=len(totals)))[:2]
        pair = (classes == first) | (classes == second)
        cut = self._balanced_fit(Sides(rows[pair], classes[pair] == first, weights[pair]))
        goes_above = np.bincount(classes, weights * cut.above[rows]) > totals / 2
        goes_above[first], goes_above[second] = True, False
        return cut if pair.all() else self._balanced_fit(Sides(rows, goes_above[classes], weights))

    def refits(self, cut: Cut, sides: Sides) -> Iterator[Cut]:
        """What a short walk finds on the split's own columns, and then on some other sets of columns."""
        cut = self._walked(cut, sides)
        yield cut
        columns = cut.columns
        has_choice = len(self.columns) > 1 and (self.is_sparse or self.limit < len(self.columns))
        if not has_choice or len(self.spaces.rows) > MOST_CHOOSING_ROWS:
            return
        near = self._near(cut, sides)
        screen = self._screen(near)
        if self.is_sparse and len(columns) > 1:
            fewer = [tuple(c for c in columns if c != dropped) for dropped in columns]
            fits = [screen.fits(kept)[kept[0]] for kept in fewer]
            yield self._walked(self._fitted(fewer[self._among_best(np.argsort(fits)[::-1])], near), sides)
        if len(columns) == len(self.columns) or (cut.above[sides.rows] == sides.above).all():
            return
        if self.is_sparse:
            wider = self._extended(columns, len(columns) + 1, screen)
            yield self._walked(self.spaces.cut_of(wider, *self.spaces.plane(cut)), sides)
        others = tuple(self.rng.permutation(columns)[1:].tolist())
        swapped = self._extended(
            others, len(columns), self._screen(sides) if self.rng.random() < 0.5 else screen
        )
        if swapped != columns:
            yield self._walked(self._fitted(swapped, sides), sides)

    def _width(self) -> int:
        """The number of columns for a new split. A sparse one mostly starts with few."""
        return min(math.ceil(self.rng.lognormal(0.6, 0.8)), self.limit) if self.is_sparse else self.limit

    def _filled(self, used: Columns) -> Columns:
        """The columns that a plane uses, and as many others as a split must have."""
        count = max(1, len(used)) if self.is_sparse else self.limit
        return tuple(sorted(list(dict.fromkeys([*used, *self.columns]))[:count]))

    def _balanced_fit(self, sides: Sides) -> Cut:
        """The two sides weigh about the same, so that the plane passes through the rows."""
        totals = np.bincount(sides.above, sides.weights)[sides.above * 1]
        sides, width = (
            sides._replace(weights=sides.weights / totals ** self.rng.uniform(0.3, 1)),
            self._width(),
        )
        columns = (
            self.columns if width == len(self.columns) else self._extended((), width, self._screen(sides))
        )
        return self._fitted(columns, sides)

    def _fitted(self, columns: Columns, sides: Sides) -> Cut:
        point = logistic(self._subproblem(columns, sides), sides.weights, self.effort, steps=3)
        return self.spaces.cut(columns, point)

    def _near(self, cut: Cut, sides: Sides) -> Sides:
        """The rows weighted by their nearness to the split, since a small change moves only the near ones."""
        distances = np.abs(self.spaces.of(cut.columns).units[sides.rows] @ cut.point)
        width = np.sort(distances)[len(distances) // 3] or 1.0
        return sides._replace(weights=sides.weights / (1 + (distances / width) ** 2))

    def _screen(self, sides: Sides) -> Screen:
        rows = Rows.of_arrays(self.spaces.rows.points[sides.rows], sides.above, sides.weights)
        return Screen(rows, self.spaces.column_of, self.columns[-1] + 1)

    def _extended(self, chosen: Columns, width: int, screen: Screen) -> Columns:
        """Add columns up to this number, each among those with which least squares fits the sides best."""
        while len(chosen) < width:
            free = np.setdiff1d(self.columns, chosen, assume_unique=True)
            chosen = (*chosen, self._among_best(free[np.argsort(-screen.fits(chosen)[free])]))
        return tuple(sorted(chosen))

    def _among_best(self, ranked: Ints) -> int:
        return int(ranked[min(self.rng.geometric(0.5), len(ranked)) - 1])

    def _walked(self, cut: Cut, sides: Sides) -> Cut:
        if len(cut.point) == 1:  # the columns are constant
            return cut
        found = improve(
            self._subproblem(cut.columns, sides), cut.point, WALK_STEPS * len(cut.point), self.effort
        )
        return self.spaces.cut(cut.columns, found.point)

    def _subproblem(self, columns: Columns, sides: Sides) -> Subproblem:
        space, thresholds = self.spaces.of(columns), self.rng.uniform(1, 2, len(sides.rows))
        signed = space.units[sides.rows] * np.where(sides.above, 1.0, -1.0)[:, None]
        return Subproblem(signed, sides.weights, sides.above, thresholds, space.lift, space.units[:0])
