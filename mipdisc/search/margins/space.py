"""The margin search as a space for the driver: all planes, divided by fixed rows and by their norm."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from mipdisc.deadline import Deadline
from mipdisc.geometry.least_norm import empty_support
from mipdisc.geometry.margin_frame import MarginFrame
from mipdisc.geometry.rows import Rows
from mipdisc.problem import Problem
from mipdisc.search.conflicts.descent import BEST, LEAF_BOUND, NODES, WORK
from mipdisc.search.conflicts.forecast import sampled_forecast
from mipdisc.search.conflicts.recording import sides_of, signed_names
from mipdisc.search.conflicts.subtrees import Subtree, push, subtree_at
from mipdisc.search.conflicts.table import Table
from mipdisc.search.conflicts.workspace import Workspace, workspace_for
from mipdisc.search.margins.cone import HARD_ROWS, NormCone, lay_out_norm_cone
from mipdisc.search.margins.descent import descend_margins
from mipdisc.search.margins.pricing import Supports
from mipdisc.search.space import Forecast, Guide, Json, Report, Space, Task
from mipdisc.search.ticks import Scale


class MarginNode(NamedTuple):
    """The planes of a subtree whose norm costs from `floor` to `ceiling`.

    The subtree's `bound` is a weight, in the table's ticks, for which each of them is charged.
    """

    subtree: Subtree
    floor: float
    ceiling: float


@dataclass(eq=False)
class MarginSpace(Space[MarginNode]):
    """`unit` is the objective of one of the driver's ticks. The table has ticks of its own, for weights."""

    unit: float
    frame: MarginFrame
    table: Table
    cone: NormCone

    ladder_share = 1 / 32
    heuristic_after = 1e8
    has_root_bound = True

    @classmethod
    def of(cls, problem: Problem, rows: Rows, unit: float) -> Self:
        frame, scale = MarginFrame.of(problem), Scale.of(problem.restated(prices=None))
        return cls(
            rows,
            1.0,
            unit,
            frame,
            *lay_out_norm_cone(frame, scale.to_ticks(frame.table.weights), scale.ticks),
        )

    @property
    def rung_step(self) -> float:
        return max(self.step, self.cone.tick_price * self.table.step / self.unit)

    def roots(self, guide: Guide) -> list[MarginNode]:
        count, cone = len(self.frame.table), self.cone
        point = self.table.columns[:, :count] @ self.table.weights[:count]
        point[-1] = 1e-3 * np.abs(point).max() or 1.0
        if guide.plane is not None:
            w, offset = self.frame.from_users(guide.plane)
            point = np.append(cone.axes @ w * cone.spreads, [offset, 1.0])
        sides = (np.arange(count + HARD_ROWS) >= count).astype(np.int8)
        return [MarginNode(Subtree(sides, point / np.linalg.norm(point)), 0.0, math.inf)]

    def expand(self, node: MarginNode, report: Report) -> list[MarginNode]:
        table, memory, supports = report.remembered("margins", self, self._memory)
        task, rows = report.task, self.frame.rows
        push(memory.stack, node.subtree)
        supports.ranges[0] = node.floor, node.ceiling
        progress = np.array([0.0, 0.0, report.current_cutoff() * self.unit, math.inf, math.inf])
        best = np.zeros(rows.vectors.shape[1])
        height = descend_margins(
            table, rows, self.cone, memory.node, memory.pool, memory.walkers, memory.stack, supports,
            task.incumbent, self.unit, task.stop, progress, best, float(report.work_left), task.branching,
        )  # fmt: skip
        report.work += 5e4 + progress[WORK]
        report.nodes += int(progress[NODES])
        report.offer(progress[BEST] / self.unit, lambda: [(*self.frame.in_users_units(best), True)])
        report.settle(progress[LEAF_BOUND] / self.unit)
        return [
            MarginNode(subtree_at(memory.stack, level), *supports.ranges[level]) for level in range(height)
        ]

    def dump(self, nodes: list[MarginNode]) -> Json:
        """For each node: its fixed rows, its floor, its ceiling or null, and the weight that is charged."""
        names = self.frame.table.source + 1
        return [
            [
                signed_names(tree.sides[: len(names)], names),
                floor,
                None if top == math.inf else top,
                tree.bound,
            ]
            for tree, floor, top in nodes
        ]

    def load(self, saved: Json, guide: Guide) -> list[MarginNode]:
        names, root = self.frame.table.source + 1, self.roots(guide)[0].subtree
        return [
            MarginNode(
                Subtree(np.append(sides_of(literals, names), root.sides[len(names) :]), root.point, charged),
                floor,
                math.inf if ceiling is None else ceiling,
            )
            for literals, floor, ceiling, charged in saved
        ]

    def forecast(self, task: Task, spent: float, deadline: Deadline) -> Forecast:
        memory: dict[str, dict[Hashable, Any]] = {}

        def expand(node: MarginNode) -> tuple[float, list[MarginNode]]:
            report = replace(
                task, nodes=[node], work=1.0, incumbent=np.array([task.cutoff]), memory=memory
            ).perform()
            return report.work, report.open

        def gap(node: MarginNode) -> float:
            return (task.cutoff * self.unit - node.floor) / self.cone.tick_price - node.subtree.bound

        return sampled_forecast(task, spent, deadline, expand, lambda node: (node.subtree.sides, gap(node)))

    def _memory(self) -> tuple[Table, Workspace, Supports]:
        """A worker has its own copy of the table's columns, since each node writes its tangents there."""
        table, rows = self.table._replace(columns=self.table.columns.copy()), self.frame.rows
        memory, (d, n) = workspace_for(table), table.columns.shape
        supports = Supports(
            fixed=empty_support(rows),
            trial=empty_support(rows),
            literals=np.zeros(n + d + 2, np.int32),
            urgency=1 / rows.lengths,
            cheapness=np.empty(n),
            multipliers=np.zeros(d + 1),
            radii=np.zeros(memory.walkers.bases.shape),
            tangent=np.zeros(table.literals.shape[1], np.float32),
            ranges=np.empty((len(memory.stack.bounds), 2)),
        )
        return table, memory, supports
