"""The conflict search as a space for the driver: all planes with real weights, divided by fixed rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.deadline import Deadline
from mipdisc.geometry.frame import Whitening
from mipdisc.geometry.rows import Rows
from mipdisc.search.conflicts.cones import UnitRows, unit_rows
from mipdisc.search.conflicts.forecast import sampled_forecast
from mipdisc.search.conflicts.recording import sides_of, signed_names
from mipdisc.search.conflicts.subtrees import Subtree, search_subtrees
from mipdisc.search.conflicts.table import Sides, Table, lay_out_cone
from mipdisc.search.conflicts.workspace import Workspace, workspace_for
from mipdisc.search.space import Forecast, Guide, Json, Report, Space, Task

MAX_NODE_WORK = 2e9  # the `node_work` at which one node takes about a second


def node_work(rows: int, features: int, wrong_rows: int) -> float:
    """A node solves a small linear program over all the rows for each row that is wrong."""
    return float(rows * max(wrong_rows, 8) * (features + 1) ** 2)


def start_point(whitening: Whitening, pull: Floats, plane: Floats | None) -> Floats:
    """The unit direction of a plane or, without one, of `pull`, the weighted sum of the rows' vectors."""
    point = pull if plane is None else whitening.direction(plane[:-1], plane[-1])
    return point / np.linalg.norm(point) if point.any() else np.eye(len(point))[0]


@dataclass(eq=False)
class ConflictSpace(Space[Subtree]):
    """It keeps all the constraints that the rows carry.

    Attributes:
        root_sides: The rows of `table` that every allowed rule gets right, or gets wrong.
    """

    unit_rows: UnitRows
    table: Table
    root_sides: Sides

    ladder_share = 1 / 32
    heuristic_after = 4e7
    has_root_bound = True

    @classmethod
    def of(cls, rows: Rows, step: float, deadline: Deadline | None = None) -> Self:
        unit = unit_rows(rows, deadline)
        table, sides = lay_out_cone(unit.vectors, unit.rows, unit.hard_rows, step, unit.tolerance)
        return cls(
            unit.rows, step, unit._replace(vectors=np.empty(0)), table, sides
        )  # the table holds the vectors

    @property
    def fragility(self) -> str | None:
        return self.unit_rows.fragility

    @property
    def names(self) -> Ints:
        """Each row's number in certificates and checkpoints."""
        return self.rows.source + 1

    def roots(self, guide: Guide) -> list[Subtree]:
        pull = self.table.columns[:, : len(self.rows)] @ self.rows.weights
        plane = guide.plane if self.unit_rows.span is None else None
        return [Subtree(self.root_sides, start_point(self.unit_rows.whitening, pull, plane))]

    def expand(self, node: Subtree, report: Report) -> list[Subtree]:
        memory = report.remembered("conflicts", self, lambda: workspace_for(self.table))
        left, leaf_bound = self.search(node, report, memory, np.arange(len(self.rows.signs)))
        report.settle(leaf_bound)
        return left

    def search(
        self, node: Subtree, report: Report, memory: Workspace, features: Ints
    ) -> tuple[list[Subtree], float]:
        """The subtrees left open and the bound of unsettled leaves, where the rows are on these features."""
        task = report.task
        descent = search_subtrees(
            self.table,
            memory,
            [node],
            cutoff=report.current_cutoff(),
            work=report.work_left,
            stop=task.stop,
            incumbent=None if report.is_relaxed else task.incumbent,
            names=self.names if task.recording else None,
            branching=task.branching,
        )
        report.work, report.nodes = report.work + 5e4 + descent.work, report.nodes + descent.nodes
        report.offer_plane(descent.errors, features, lambda: self.unit_rows.plane(descent.point))
        if descent.lines:
            report.lines[0] += descent.lines
        return descent.open, descent.leaf_bound

    def dump(self, nodes: list[Subtree]) -> Json:
        return [signed_names(node.sides[: len(self.rows)], self.names) for node in nodes]

    def load(self, saved: Json, guide: Guide) -> list[Subtree]:
        (root,), hard = self.roots(guide), self.root_sides[len(self.rows) :]
        return [Subtree(np.append(sides_of(literals, self.names), hard), root.point) for literals in saved]

    def forecast(self, task: Task, spent: float, deadline: Deadline) -> Forecast:
        memory = workspace_for(self.table)

        def expand(subtree: Subtree) -> tuple[float, list[Subtree]]:
            descent = search_subtrees(
                self.table, memory, [subtree], cutoff=task.cutoff, work=1.0, stop=task.stop
            )
            return descent.work, descent.open

        return sampled_forecast(
            task, spent, deadline, expand, lambda node: (node.sides, task.cutoff - node.bound)
        )
