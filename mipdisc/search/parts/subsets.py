"""Parts that are subsets of the columns, and the method that each subset gets."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.geometry.rows import Rows
from mipdisc.search.boxes.frames import Frame
from mipdisc.search.cells import descent
from mipdisc.search.conflicts.presolve import MAX_NODE_WORK
from mipdisc.search.parts.boxes import Box
from mipdisc.search.parts.cones import Branch
from mipdisc.search.parts.space import FEW_VALUES
from mipdisc.search.parts.tasks import Part, TaskState

FEW_VALUED, CATEGORICAL, REAL, WHOLE = range(4)  # the stages of a subset
MOST_GROUPS = 4_096  # combinations of values, of which far fewer usually occur
ROWS_PER_GROUP = 2  # the least, among the rows of the table
FEW_VALUED_WORK = 2_000  # for each row. Many small groups settle a subset quickly or not at all.
UNLIMITED = 1e30  # work, as a number that JSON can hold
SMALL_LATTICE = 1e7  # whole-weight vectors times rows, that are not worth a relaxation first


@dataclass(frozen=True, eq=False)
class Subsets(Part):
    """Every subset that adds some of the `others` to the `chosen` columns. The first others go first."""

    chosen: Ints
    others: Ints

    def count(self, size: int) -> int:
        return math.comb(len(self.others), size - len(self.chosen))

    def search(self, state: TaskState) -> list[Part]:
        missing = state.space.size - len(self.chosen)
        if missing in (0, len(self.others)):
            return [Subset(np.sort(np.append(self.chosen, self.others[:missing])))]
        return [
            Subsets(self.chosen, self.others[1:]),
            Subsets(np.append(self.chosen, self.others[0]), self.others[1:]),
        ]


@dataclass(frozen=True, eq=False)
class Clustered(Part):
    """Every subset that takes one column from each of these clusters, for the cell bound."""

    clusters: Ints
    bound: float = 0.0

    def search(self, state: TaskState) -> list[Part]:
        clusters, size = state.space.clusters, state.space.size
        assert clusters
        if self.bound > state.limit():
            return []
        stack, cells = state.remembered("cells", None, lambda: descent.workspace_for(clusters, size))
        stack.nodes[0], stack.spans[0], stack.bounds[0] = (
            self.clusters,
            (0, len(clusters.weights)),
            self.bound,
        )
        stack.counted[0], progress = False, np.zeros(3)
        height = descent.descend(
            clusters, stack, cells, 1, state.limit(), progress, state.work_left, state.task.stop
        )
        state.work, state.nodes = (
            state.work + 2e4 + progress[descent.WORK],
            state.nodes + int(progress[descent.NODES]),
        )
        leaves = np.argsort(-stack.leaf_bounds[: int(progress[descent.LEAVES])], kind="stable")
        return [
            *(Clustered(stack.nodes[level].copy(), float(stack.bounds[level])) for level in range(height)),
            *(Subset(stack.leaves[leaf].copy(), float(stack.leaf_bounds[leaf])) for leaf in leaves),
        ]


@dataclass(frozen=True, eq=False)
class Relaxed(Part):
    """A subset, in a search of more rules than it has.

    The next stage begins if that finds a rule, or takes more work than its `allowance`.
    """

    parts: list[Part]
    then: "Subset"
    allowance: float

    def search(self, state: TaskState) -> list[Part]:
        task = replace(state.task, work=min(state.task.work, state.work + self.allowance))
        inner = TaskState(task, state.cutoff, state.incumbent, is_relaxed=True, work=state.work)
        left = inner.search(self.parts)
        allowance = self.allowance - (inner.work - state.work)
        state.work, state.nodes = inner.work, state.nodes + inner.nodes
        if inner.errors < math.inf or (left and allowance < 1):
            return [self.then]
        state.cutoff = inner.cutoff
        return [Relaxed(left, self.then, allowance)] if left else []


@dataclass(frozen=True, eq=False)
class Subset(Part):
    """The rules on these columns. Its stages are ever tighter, and the last that applies is exact.

    FEW_VALUED gives each combination of the few-valued columns an offset of its own, which spares the boxes
    those columns' ties. CATEGORICAL does so for the categorical ones alone. REAL searches real weights, and
    WHOLE whole ones.
    """

    columns: Ints
    bound: float = 0.0
    stage: int = FEW_VALUED

    def search(self, state: TaskState) -> list[Part]:
        if self.bound > state.limit():
            return []
        space = state.space
        features = np.flatnonzero(np.isin(space.column_of, self.columns, kind="table"))
        rows = state.rows_on(features)
        if rows.lost.sum() > state.limit():
            return []
        if not len(rows.weights):  # every rule makes the same errors
            state.offer(rows.lost.sum(), features, lambda: np.append(np.zeros(len(features)), 1.0))
            return []
        lattice = len(features) * math.log(2 * space.max_weight + 1) + math.log(len(rows.weights))
        if space.max_weight and (self.stage == WHOLE or lattice <= math.log(SMALL_LATTICE)):
            return Box.roots(state, Frame.whole(rows, features, space.max_weight))
        parts, stage = self._real_search(state, rows, features)
        if stage == REAL and not space.max_weight:
            return parts
        allowance = FEW_VALUED_WORK * len(space.rows.weights) if stage == FEW_VALUED else UNLIMITED
        return [Relaxed(parts, replace(self, stage=stage + 1), allowance)]

    def _real_search(self, state: TaskState, rows: Rows, features: Ints) -> tuple[list[Part], int]:
        """The parts of the next stage with real weights, and which stage that is."""
        column_of = state.space.column_of[features]
        categorical = state.space.categorical[column_of]
        # The offsets of one column's groups are free in a real rule too, unless its weights have signs.
        free = column_of[categorical & ~np.isin(column_of, column_of[rows.signs != 0])]
        grouped = column_of == (np.bincount(free).argmax() if len(free) else -1)
        few_valued = categorical | (state.space.values[column_of] <= FEW_VALUES)
        for stage, looser, tighter in (
            (FEW_VALUED, few_valued, categorical),
            (CATEGORICAL, categorical, grouped),
        ):
            if (
                self.stage <= stage
                and (looser != tighter).any()
                and _can_group(state, rows, looser, column_of)
            ):
                return Box.roots(state, Frame.real(rows, features, looser)), stage
        if _suits_conflicts(state, rows, int(np.sum(~grouped))) and (root := Branch.root(state, features)):
            return [root], REAL
        guide = None if grouped.any() else _guide_on(state, features)
        return Box.roots(state, Frame.real(rows, features, grouped, guide)), REAL


def _suits_conflicts(state: TaskState, rows: Rows, boxed: int) -> bool:
    """Whether the conflict search is the better one, beside boxes over this many features."""
    (count, features), few_wrong = rows.points.shape, state.space.few_wrong
    wrong = min(state.task.wrong_rows, count / 3)
    if boxed > len(few_wrong):
        return count * max(wrong, 8) * (features + 1) ** 2 <= MAX_NODE_WORK
    return wrong <= few_wrong[max(boxed, 1) - 1]


def _can_group(state: TaskState, rows: Rows, grouped: Mask, column_of: Ints) -> bool:
    """Whether these features make few groups, and boxes are the better search for the others."""
    values, boxed = state.space.values[np.unique(column_of[grouped])], int(np.count_nonzero(~grouped))
    most = min(MOST_GROUPS, len(state.space.rows.weights) / ROWS_PER_GROUP)
    return bool(boxed and 1 < values.prod() <= most) and not _suits_conflicts(state, rows, boxed)


def _guide_on(state: TaskState, features: Ints) -> Floats | None:
    """The best rule's plane, if it uses no other features."""
    guide = state.task.guide
    if guide is None or not 0 < np.count_nonzero(guide[features]) == np.count_nonzero(guide[:-1]):
        return None
    return guide[np.append(features, -1)]
