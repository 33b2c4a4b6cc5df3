"""Parts for the conflict search."""

import math
from dataclasses import dataclass

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.geometry.fragility import conflict_tolerance, fragility
from mipdisc.geometry.frame import Whitening, whiten
from mipdisc.search.conflicts import tasks
from mipdisc.search.conflicts.cones import Cone
from mipdisc.search.parts.tasks import Part, TaskState


@dataclass(frozen=True, eq=False)
class Branch(Part):
    """The real weights on some features that agree with a subtree's fixed rows."""

    features: Ints
    subtree: tasks.Subtree

    @classmethod
    def root(cls, state: TaskState, features: Ints) -> "Branch | None":
        """None if the rows are too fragile for the conflict search."""
        cone, _, is_fragile = _cone_on(state, features)
        return None if is_fragile else cls(features, cone.root)

    def search(self, state: TaskState) -> list[Part]:
        cone, whitening, _ = _cone_on(state, self.features)
        report, bound = search_cone(state, cone, self.subtree, state.work_left)
        state.offer(cone.lost + report.errors, self.features, lambda: _plane(whitening, report.point))
        state.give_up(bound)
        return [Branch(self.features, subtree) for subtree in report.open]


def search_cone(
    state: TaskState, cone: Cone, subtree: tasks.Subtree, work: float
) -> tuple[tasks.Report, float]:
    """The conflict search's report, and the bound of any leaves that it could neither prune nor split."""
    state.limit()
    cutoff = state.cutoff - cone.lost
    task = tasks.Task(
        table=cone.table,
        subtrees=[subtree] if cutoff > 0 else [],
        cutoff=cutoff,
        work=work,
        incumbent=np.array([math.inf]),
        stop=state.task.stop,
    )
    report = tasks.perform(task, cone.space)
    state.work, state.nodes = state.work + 5e4 + report.work, state.nodes + report.nodes
    has_leaves = report.bound < cone.table.proved_by(min(cutoff, report.errors))
    return report, cone.lost + report.bound if has_leaves else math.inf


def _cone_on(state: TaskState, features: Ints) -> tuple[Cone, Whitening, bool]:
    def make() -> tuple[Cone, Whitening, bool]:
        rows = state.rows_on(features)
        state.work += 1e6 + 100 * rows.points.size
        whitening = whiten(rows.points, rows.signs)
        vectors = whitening.rows(rows.points, rows.positive)
        pull = rows.weights @ vectors
        point = pull / np.linalg.norm(pull) if pull.any() else np.eye(len(pull))[0]
        tolerance, hard_rows = conflict_tolerance(rows.points, whitening), whitening.hard_rows(rows.signs)
        cone = Cone.of(vectors, rows, hard_rows, state.space.step, tolerance, point)
        return cone, whitening, fragility(rows.points, whitening) is not None

    return state.remembered("cone", features.tobytes(), make)


def _plane(whitening: Whitening, point: Floats) -> Floats:
    return np.append(*whitening.plane(point))
