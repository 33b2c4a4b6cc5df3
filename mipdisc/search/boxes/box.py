"""A box as an open node, and the handing over of boxes that halving cannot settle."""

import math
from dataclasses import dataclass

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.search.boxes.descent import (
    FEW_ROWS,
    FOUND,
    HANDOVER_WORK,
    LEAF_BOUND,
    NODES,
    TIED,
    WORK,
    descend,
    open_boxes,
    plant,
)
from mipdisc.search.boxes.frames import BoxFrame
from mipdisc.search.boxes.ties import TiedBox
from mipdisc.search.boxes.workspace import BoxWorkspace, workspace_for
from mipdisc.search.conflicts import workspace as conflicts
from mipdisc.search.conflicts.subtrees import search_subtrees
from mipdisc.search.space import Report

LEAST_CONFLICT_WORK = 2e7  # that the conflict search may spend on a box; more if halving it has cost more
MANY_ROWS = 1_000  # the most in a box that goes to the conflict search after all else has failed
MOST_TIES = 64  # of one frame, that a worker remembers


@dataclass(frozen=True, eq=False)
class Box:
    """The planes whose weights and offsets lie between `low` and `high` in a frame."""

    frame: BoxFrame
    low: Floats
    high: Floats
    bound: float = 0.0

    @classmethod
    def roots(cls, report: Report, frame: BoxFrame) -> list["Box"]:
        return [cls(frame, low, high) for low, high in frame.roots(_workspace(report, frame).layout)]

    def search(self, report: Report) -> list["Box"]:
        if self.bound > report.limit():
            return []
        memory, rows = _workspace(report, self.frame), report.rows_on(self.frame.features)
        plant(memory, self.low, self.high, (self.frame.tie or rows).lost)
        height, began, flat = 1, report.work, list[Box]()
        while height and report.work_left:
            progress = np.array([report.work, 0.0, report.limit(), math.inf, -1.0, math.inf])
            height = descend(*memory, height, progress, report.task.work, report.task.stop)
            report.work, report.nodes = progress[WORK] + 2e4, report.nodes + int(progress[NODES])
            self._offer(report, progress[FOUND], memory.scratch.plane)
            level = int(progress[TIED])
            if level >= 0 and (boxes := self._handed_over(report, memory, level)) is not None:
                height, flat = level, flat + boxes
            else:
                report.give_up(progress[LEAF_BOUND])
        recently = report.work - min(4 * HANDOVER_WORK, (report.work - began) / 4)
        return [*(Box(self.frame, *box) for box in open_boxes(memory, height, recently)), *flat]

    def _offer(self, report: Report, errors: float, point: Floats) -> None:
        frame, rows = self.frame, report.rows_on(self.frame.features)
        report.offer_plane(errors, frame.features, lambda: frame.untied(rows, frame.plane(rows, point)))

    def _handed_over(self, report: Report, memory: BoxWorkspace, level: int) -> "list[Box] | None":
        """Settle the box at `level` by other means. Returns what is left of it, or None if that fails."""
        frame, path, rows = self.frame, memory.path, report.rows_on(self.frame.features)
        box, is_repeated = TiedBox.at(memory, level), path.offered[level] > 0
        spent = max(report.work - path.entered[level], HANDOVER_WORK)
        path.offered[level : level + len(memory.layout.typical) + 1] = spent
        report.work += HANDOVER_WORK
        if frame.max_weight:
            errors, plane = box.swept(frame, rows)
            report.offer_plane(errors, frame.features, lambda: plane)
            return []
        is_small = len(box.places) <= FEW_ROWS
        if is_small and self._settled_by_conflicts(report, box, max(LEAST_CONFLICT_WORK, spent)):
            return []
        if (boxes := self._flattened(report, box)) is not None:
            return boxes
        is_worth_trying = is_repeated and not is_small and len(box.places) <= MANY_ROWS
        return [] if is_worth_trying and self._settled_by_conflicts(report, box, spent / 2) else None

    def _settled_by_conflicts(self, report: Report, box: TiedBox, work: float) -> bool:
        if not (posed := box.as_cone(report.rows_on(self.frame.features), report.task.space.step)):
            return False
        table, root, back = posed
        memory, cutoff = conflicts.workspace_for(table), report.current_cutoff()
        descent = search_subtrees(table, memory, [root], cutoff=cutoff, work=work, stop=report.task.stop)
        report.work, report.nodes = report.work + 5e4 + descent.work, report.nodes + descent.nodes
        self._offer(report, descent.errors, back @ descent.point)
        return not descent.open and descent.leaf_bound > report.limit()

    def _flattened(self, report: Report, box: TiedBox) -> "list[Box] | None":
        frame, rows = self.frame, report.rows_on(self.frame.features)
        # A tie runs through many boxes. One search of its rows covers all that lose no less on the others.
        searched: dict[bytes, Floats] = report.remembered("ties", frame, dict)
        key = box.open_signs.tobytes() + box.numbers.tobytes()
        if key in searched and (searched[key] <= box.lost).all():
            return []
        report.work += 100 * box.layout.sizes.sum()
        if (flat := box.flattened(frame, rows)) is None:
            return None
        if len(searched) == MOST_TIES:
            searched.clear()
        searched[key] = box.lost
        return Box.roots(report, flat)


def _workspace(report: Report, frame: BoxFrame) -> BoxWorkspace:
    def make() -> BoxWorkspace:
        layout = frame.lay_out(report.rows_on(frame.features))
        report.work += 5e5 + 10 * layout.lines.size
        return workspace_for(layout)

    return report.remembered("boxes", frame, make)
