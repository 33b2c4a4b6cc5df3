"""Parts for the box search, and the handing over of tied boxes."""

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
from mipdisc.search.boxes.frames import Frame
from mipdisc.search.boxes.ties import TiedBox
from mipdisc.search.boxes.workspace import Workspace, workspace_for
from mipdisc.search.parts.cones import search_cone
from mipdisc.search.parts.tasks import Part, TaskState

LEAST_CONFLICT_WORK = 2e7  # that the conflict search may spend on a box; more if halving it has cost more
MANY_ROWS = 1_000  # the most in a box that goes to the conflict search after all else has failed
MOST_TIES = 64  # of one frame, that a worker remembers


@dataclass(frozen=True, eq=False)
class Box(Part):
    """The planes whose weights and offsets lie between `low` and `high` in a frame."""

    frame: Frame
    low: Floats
    high: Floats
    bound: float = 0.0

    @classmethod
    def roots(cls, state: TaskState, frame: Frame) -> list[Part]:
        return [cls(frame, low, high) for low, high in frame.roots(_workspace(state, frame).layout)]

    def search(self, state: TaskState) -> list[Part]:
        if self.bound > state.limit():
            return []
        space, rows = _workspace(state, self.frame), state.rows_on(self.frame.features)
        plant(space, self.low, self.high, (self.frame.tie or rows).lost)
        height, began, flat = 1, state.work, list[Part]()
        while height and state.work_left:
            progress = np.array([state.work, 0.0, state.limit(), math.inf, -1.0, math.inf])
            height = descend(*space, height, progress, state.task.work, state.task.stop)
            state.work, state.nodes = progress[WORK] + 2e4, state.nodes + int(progress[NODES])
            self._offer(state, progress[FOUND], space.scratch.plane)
            level = int(progress[TIED])
            if level >= 0 and (parts := self._handed_over(state, space, level)) is not None:
                height, flat = level, flat + parts
            else:
                state.give_up(progress[LEAF_BOUND])
        recently = state.work - min(4 * HANDOVER_WORK, (state.work - began) / 4)
        return [*(Box(self.frame, *box) for box in open_boxes(space, height, recently)), *flat]

    def _offer(self, state: TaskState, errors: float, point: Floats) -> None:
        frame, rows = self.frame, state.rows_on(self.frame.features)
        state.offer(errors, frame.features, lambda: frame.untied(rows, frame.plane(rows, point)))

    def _handed_over(self, state: TaskState, space: Workspace, level: int) -> list[Part] | None:
        """Settle the box at `level` by other means. Returns what is left of it, or None if that fails."""
        frame, path, rows = self.frame, space.path, state.rows_on(self.frame.features)
        box, is_repeated = TiedBox.at(space, level), path.offered[level] > 0
        spent = max(state.work - path.entered[level], HANDOVER_WORK)
        path.offered[level : level + len(space.layout.typical) + 1] = spent
        state.work += HANDOVER_WORK
        if frame.max_weight:
            errors, plane = box.swept(frame, rows)
            state.offer(errors, frame.features, lambda: plane)
            return []
        is_small = len(box.places) <= FEW_ROWS
        if is_small and self._settled_by_conflicts(state, box, max(LEAST_CONFLICT_WORK, spent)):
            return []
        if (parts := self._flattened(state, box)) is not None:
            return parts
        is_worth_trying = is_repeated and not is_small and len(box.places) <= MANY_ROWS
        return [] if is_worth_trying and self._settled_by_conflicts(state, box, spent / 2) else None

    def _settled_by_conflicts(self, state: TaskState, box: TiedBox, work: float) -> bool:
        if not (posed := box.as_cone(state.rows_on(self.frame.features), state.space.step)):
            return False
        cone, back = posed
        report, bound = search_cone(state, cone, cone.root, work)
        self._offer(state, cone.lost + report.errors, back @ report.point)
        return not report.open and bound > state.limit()

    def _flattened(self, state: TaskState, box: TiedBox) -> list[Part] | None:
        frame, rows = self.frame, state.rows_on(self.frame.features)
        # A tie runs through many boxes. One search of its rows covers all that lose no less on the others.
        searched: dict[bytes, Floats] = state.remembered("ties", frame, dict)
        key = box.open_signs.tobytes() + box.numbers.tobytes()
        if key in searched and (searched[key] <= box.lost).all():
            return []
        state.work += 100 * box.layout.sizes.sum()
        if (flat := box.flattened(frame, rows)) is None:
            return None
        if len(searched) == MOST_TIES:
            searched.clear()
        searched[key] = box.lost
        return Box.roots(state, flat)


def _workspace(state: TaskState, frame: Frame) -> Workspace:
    def make() -> Workspace:
        layout = frame.lay_out(state.rows_on(frame.features))
        state.work += 5e5 + 10 * layout.lines.size
        return workspace_for(layout)

    return state.remembered("boxes", frame, make)
