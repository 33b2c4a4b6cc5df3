"""The nodes of a `SubsetSpace`: sets of subsets of the columns, one subset, and the methods that it gets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.geometry.rows import Rows
from mipdisc.search.boxes.box import Box
from mipdisc.search.boxes.frames import BoxFrame
from mipdisc.search.conflicts.space import ConflictSpace
from mipdisc.search.conflicts.subtrees import Subtree
from mipdisc.search.conflicts.workspace import Workspace, workspace_for
from mipdisc.search.space import Guide, Report
from mipdisc.search.subsets import cells
from mipdisc.search.subsets.vectors import Vectors

if TYPE_CHECKING:
    from mipdisc.search.subsets.space import SubsetSpace

FEW_VALUES = 16  # a feature with no more values can have an offset for each value
FEW_VALUED, CATEGORICAL, REAL, WHOLE = range(4)  # the stages of a subset
MOST_GROUPS = 4_096  # combinations of values, of which far fewer usually occur
ROWS_PER_GROUP = 2  # the least, among the rows of the table
FEW_VALUED_WORK = 2_000  # for each row. Many small groups settle a subset quickly or not at all.
UNLIMITED = 1e30  # work, as a number that JSON can hold
FEW_VECTORS = 5e4  # times rows, that are quicker to try one by one than to bound by real weights first
SMALL_LATTICE = 1e7  # whole-weight vectors times rows, that are not worth a relaxation first


class Columns(NamedTuple):
    """The table's columns. A text column has several features, and counts once towards a feature limit."""

    of_feature: Ints  # the column of each feature
    categorical: Mask  # the columns that hold text, or only two values
    values: Floats  # about how many values each column takes, if it is categorical or they are few
    chosen: int  # how many columns a subset has


class PlaneNode(Protocol):
    def search(self, report: Report) -> "Sequence[PlaneNode]":
        """As `Space.expand`."""


def _space(report: Report) -> "SubsetSpace":
    return cast("SubsetSpace", report.task.space)


@dataclass(frozen=True, eq=False)
class Subsets:
    """Every subset that adds some of the `others` to the `chosen` columns. The first others go first."""

    chosen: Ints
    others: Ints

    def count(self, size: int) -> int:
        return math.comb(len(self.others), size - len(self.chosen))

    def search(self, report: Report) -> list[PlaneNode]:
        missing = _space(report).columns.chosen - len(self.chosen)
        if missing in (0, len(self.others)):
            return [Subset(np.sort(np.append(self.chosen, self.others[:missing])))]
        return [
            Subsets(self.chosen, self.others[1:]),
            Subsets(np.append(self.chosen, self.others[0]), self.others[1:]),
        ]


@dataclass(frozen=True, eq=False)
class Clustered:
    """Every subset that takes one column from each of these clusters, for the cell bound."""

    clusters: Ints
    bound: float = 0.0

    def search(self, report: Report) -> list[PlaneNode]:
        clusters, size = _space(report).clusters, _space(report).columns.chosen
        assert clusters
        if self.bound > report.limit():
            return []
        stack, memory = report.remembered("cells", size, lambda: cells.workspace_for(clusters, size))
        stack.nodes[0], stack.spans[0], stack.bounds[0] = (
            self.clusters,
            (0, len(clusters.weights)),
            self.bound,
        )
        stack.counted[0], progress = False, np.zeros(3)
        height = cells.descend(
            clusters, stack, memory, 1, report.limit(), progress, report.work_left, report.task.stop
        )
        report.work, report.nodes = (
            report.work + 2e4 + progress[cells.WORK],
            report.nodes + int(progress[cells.NODES]),
        )
        leaves = np.argsort(-stack.leaf_bounds[: int(progress[cells.LEAVES])], kind="stable")
        return [
            *(Clustered(stack.nodes[level].copy(), float(stack.bounds[level])) for level in range(height)),
            *(Subset(stack.leaves[leaf].copy(), float(stack.leaf_bounds[leaf])) for leaf in leaves),
        ]


@dataclass(frozen=True, eq=False)
class Branch:
    """The planes with real weights on some features that agree with a subtree of the conflict search."""

    features: Ints
    subtree: Subtree

    @classmethod
    def root(cls, report: Report, features: Ints) -> "Branch | None":
        """None if floating point could see false conflicts among the rows."""
        space = _conflicts_on(report, features)[0]
        return None if space.fragility else cls(features, *space.roots(Guide(None, 0)))

    def search(self, report: Report) -> list[PlaneNode]:
        space, memory = _conflicts_on(report, self.features)
        left, leaf_bound = space.search(self.subtree, report, memory, self.features)
        report.give_up(leaf_bound)
        return [Branch(self.features, subtree) for subtree in left]


def _conflicts_on(report: Report, features: Ints) -> tuple[ConflictSpace, Workspace]:
    def make() -> tuple[ConflictSpace, Workspace]:
        rows = report.rows_on(features)
        report.work += 1e6 + 100 * rows.points.size
        space = ConflictSpace.of(rows, report.task.space.step)
        return space, workspace_for(space.table)

    return report.remembered("conflicts", features.tobytes(), make)


@dataclass(frozen=True, eq=False)
class Relaxed:
    """The search of a relaxation of a subset, which holds more rules than the subset does but is quicker.

    If no rule of the relaxation beats the cutoff, the subset is pruned. If one does, or if the search needs
    more work than its `allowance`, the subset goes on to its next stage, `then`.
    """

    parts: list[PlaneNode]
    then: "Subset"
    allowance: float

    def search(self, report: Report) -> list[PlaneNode]:
        task = replace(report.task, work=min(report.task.work, report.work + self.allowance))
        inner = Report(task, report.cutoff, is_relaxed=True, work=report.work)
        left = inner.search(self.parts)
        allowance = self.allowance - (inner.work - report.work)
        report.work, report.nodes = inner.work, report.nodes + inner.nodes
        if inner.errors < math.inf or (left and allowance < 1):
            return [self.then]
        report.cutoff = inner.cutoff
        return [Relaxed(left, self.then, allowance)] if left else []


@dataclass(frozen=True, eq=False)
class Subset:
    """The rules on these columns. They are searched in stages, of which all but the last are relaxations.

    Columns with few values put many rows on one plane, and boxes settle such ties slowly. So the stage
    FEW_VALUED gives each combination of those columns' values an offset of its own, and the stage CATEGORICAL
    does that for the categorical columns alone. The stage REAL searches real weights, and WHOLE whole ones.
    """

    columns: Ints
    bound: float = 0.0
    stage: int = FEW_VALUED

    def search(self, report: Report) -> list[PlaneNode]:
        if self.bound > report.limit():
            return []
        space = _space(report)
        features = np.flatnonzero(np.isin(space.columns.of_feature, self.columns, kind="table"))
        rows = report.rows_on(features)
        if rows.lost.sum() > report.limit():
            return []
        if not len(rows):  # every rule makes the same errors, and has the same sum in each limit
            if not rows.limits or (rows.limits.most >= 0).all():
                report.offer_plane(rows.lost.sum(), features, lambda: np.append(np.zeros(len(features)), 1.0))
            return []
        if rows.plane or rows.limits:  # boxes cannot keep these
            return self._under_linear_constraints(report, rows, features)
        lattice = len(features) * math.log(2 * space.max_weight + 1) + math.log(len(rows.weights))
        if space.max_weight and (self.stage == WHOLE or lattice <= math.log(SMALL_LATTICE)):
            return [*Box.roots(report, BoxFrame.whole(rows, features, space.max_weight))]
        parts, stage = self._real_search(report, rows, features)
        if stage == REAL and not space.max_weight:
            return parts
        allowance = FEW_VALUED_WORK * len(space.rows.weights) if stage == FEW_VALUED else UNLIMITED
        return [Relaxed(parts, replace(self, stage=stage + 1), allowance)]

    def _under_linear_constraints(self, report: Report, rows: Rows, features: Ints) -> list[PlaneNode]:
        """The conflict search, and for whole weights then every vector, unless the vectors are few."""
        max_weight = _space(report).max_weight
        lattice = len(features) * math.log(2 * max_weight + 1) + math.log(len(rows))
        is_listed = max_weight and (self.stage == WHOLE or lattice <= math.log(FEW_VECTORS))
        root = None if is_listed else Branch.root(report, features)
        if root:
            return [Relaxed([root], replace(self, stage=WHOLE), UNLIMITED) if max_weight else root]
        if max_weight and not (rows.plane and rows.plane.on_offset):
            return [Vectors.root(rows, features, max_weight)]
        report.give_up(rows.lost.sum())
        return []

    def _real_search(self, report: Report, rows: Rows, features: Ints) -> tuple[list[PlaneNode], int]:
        """The parts of the next stage with real weights, and which stage that is."""
        column_of = _space(report).columns.of_feature[features]
        categorical = _space(report).columns.categorical[column_of]
        # The offsets of one column's groups are free in a real rule too, unless its weights have signs.
        free = column_of[categorical & ~np.isin(column_of, column_of[rows.signs != 0])]
        grouped = column_of == (np.bincount(free).argmax() if len(free) else -1)
        few_valued = categorical | (_space(report).columns.values[column_of] <= FEW_VALUES)
        for stage, looser, tighter in (
            (FEW_VALUED, few_valued, categorical),
            (CATEGORICAL, categorical, grouped),
        ):
            if (
                self.stage <= stage
                and (looser != tighter).any()
                and _can_group(report, rows, looser, column_of)
            ):
                return [*Box.roots(report, BoxFrame.real(rows, features, looser))], stage
        if _suits_conflicts(report, rows, int(np.sum(~grouped))) and (root := Branch.root(report, features)):
            return [root], REAL
        guide = None if grouped.any() else _guide_on(report, features)
        return [*Box.roots(report, BoxFrame.real(rows, features, grouped, guide))], REAL


def _suits_conflicts(report: Report, rows: Rows, boxed: int) -> bool:
    return _space(report).by_conflicts(rows, boxed, report.task.guide)


def _can_group(report: Report, rows: Rows, grouped: Mask, column_of: Ints) -> bool:
    """Whether these features make few groups, and boxes are the better search for the others."""
    values, boxed = (
        _space(report).columns.values[np.unique(column_of[grouped])],
        int(np.count_nonzero(~grouped)),
    )
    most = min(MOST_GROUPS, len(_space(report).rows) / ROWS_PER_GROUP)
    return bool(boxed and 1 < values.prod() <= most) and not _suits_conflicts(report, rows, boxed)


def _guide_on(report: Report, features: Ints) -> Floats | None:
    """The best rule's plane, if it uses no other features."""
    guide = report.task.guide.plane
    if guide is None or not 0 < np.count_nonzero(guide[features]) == np.count_nonzero(guide[:-1]):
        return None
    return guide[np.append(features, -1)]
