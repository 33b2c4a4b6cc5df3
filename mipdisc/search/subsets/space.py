"""The space of single planes under a feature limit or whole weights, and of the box search without them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.geometry.rows import Rows
from mipdisc.problem import Problem
from mipdisc.search.space import Forecast, Guide, Json, Report, Space, Task
from mipdisc.search.subsets.clusters import Clusters, clusters_of, merges_of
from mipdisc.search.subsets.nodes import FEW_VALUES, Clustered, Columns, PlaneNode, Subsets
from mipdisc.search.subsets.saving import KINDS, Kinds, read_nodes, write_nodes

# Whether a subset gets the conflict search and not boxes, from its rows and the dimensions of its boxes.
Chooser: TypeAlias = Callable[[Rows, int, Guide], bool]


@dataclass(eq=False)
class SubsetSpace(Space[PlaneNode]):
    """Its nodes are of several kinds, and each kind knows how to expand itself.

    Attributes:
        max_weight: The largest whole weight, or 0 for real weights.
        clusters: The tree of columns for the cell bound, if that bound is used.
    """

    columns: Columns
    max_weight: int
    by_conflicts: Chooser
    clusters: Clusters | None = None

    def __post_init__(self) -> None:
        self.least_task_work = 1_000.0 * len(self.rows)  # each open box begins with a pass over the rows
        if not self.clusters:
            self.least_proof_work = min(self._subsets, 1e12) * (1e6 + 200 * len(self.rows))
        # Whole weights are searched only on subsets whose real weights beat the cutoff. A proof that began
        # under a poor rule stays in that slow search, where a new proof would skip the subset.
        self.gains_by_restarts = bool(self.max_weight)

    @classmethod
    def of(cls, problem: Problem, rows: Rows, step: float, by_conflicts: Chooser) -> Self:
        constraints, count = problem.constraints, len(problem.columns)
        values = np.array([_count_values(feature) for feature in rows.points.T])
        columns = Columns(
            problem.column_of,
            categorical=np.bincount(problem.column_of, values > 2, count) == 0,
            values=np.bincount(problem.column_of, values - 1, count).astype(float) + 1,
            chosen=min(constraints.max_features or count, count),
        )
        return cls(rows, step, columns, constraints.integer_weights or 0, by_conflicts)

    def with_clusters(self, deadline: Deadline) -> Self:
        merges = merges_of(self.rows, self.columns.of_feature, len(self.columns.values), deadline)
        return replace(self, clusters=clusters_of(self.rows, self.columns.of_feature, merges, deadline))

    @property
    def _subsets(self) -> int:
        return math.comb(len(self.columns.values), self.columns.chosen)

    def roots(self, guide: Guide) -> list[PlaneNode]:
        """Without the cell bound, the subsets that hold the best rule's columns are searched first."""
        if self.clusters:
            return [Clustered(np.full(self.columns.chosen, len(self.clusters.sizes) - 1))]
        every = np.arange(len(self.columns.values))
        used = np.isin(every, [] if guide.plane is None else self.columns.of_feature[guide.plane[:-1] != 0])
        return [Subsets(every[:0], np.argsort(~used, kind="stable"))]

    def expand(self, node: PlaneNode, report: Report) -> list[PlaneNode]:
        return list(node.search(report))

    def dump(self, nodes: list[PlaneNode], kinds: Kinds = KINDS) -> Json:
        merges = self.clusters and self.clusters.halves.tolist()
        return {"column_of": self.columns.of_feature.tolist(), "merges": merges, **write_nodes(nodes, kinds)}

    def load(self, saved: Json, guide: Guide, kinds: Kinds = KINDS) -> list[PlaneNode]:
        """Saved nodes name the clusters of the run that saved them, so those replace this run's clusters."""
        if saved["column_of"] != self.columns.of_feature.tolist():
            raise InputError(
                "the checkpoint is of a table whose features belong to other columns: name another file"
            )
        if saved["merges"] and not (self.clusters and self.clusters.halves.tolist() == saved["merges"]):
            merges = np.array(saved["merges"], dtype=np.int64)
            self.clusters = clusters_of(self.rows, self.columns.of_feature, merges, Deadline())
        return read_nodes(saved, kinds)

    def forecast(self, task: Task, spent: float, deadline: Deadline) -> Forecast | None:
        """The subsets that are left, at the mean work of those that are done.

        The best subsets come first and take longest, so the forecast starts far too high.
        """
        waiting = sum(
            node.count(self.columns.chosen) if isinstance(node, Subsets) else 0 for node in task.nodes
        )
        done = self._subsets - waiting - 1
        if self.clusters or done < 1:
            return None
        return Forecast(spent * min(waiting + 1, 1e100) / done, error=10.0)


def _count_values(feature: Floats) -> int:
    """How many values a feature takes. Above `FEW_VALUES` the count may be too low."""
    first = len(np.unique(feature[:256]))
    return first if first > FEW_VALUES else len(np.unique(feature))
