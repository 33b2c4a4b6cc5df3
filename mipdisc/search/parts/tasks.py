"""Parts as self-contained tasks, the unit of work for threads, clusters and checkpoints."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.geometry.rows import Rows
from mipdisc.search.conflicts.table import PRUNING_TOLERANCE
from mipdisc.search.parts.space import Space

T = TypeVar("T")
REMEMBERED = 2  # layouts of each kind that a worker keeps


class Part(ABC):
    """A subproblem: a set of rules that can be searched on its own."""

    @abstractmethod
    def search(self, state: "TaskState") -> list["Part"]:
        """Search until the work is spent at most. Returns the parts that are left, the next one last."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    """Show that no rule in these parts has fewer errors than `cutoff`, or get as far as `work` allows.

    Attributes:
        incumbent, stop: As in the conflict search: threads share these arrays, and a cluster copies them.
        guide: The best rule's plane, if it has one. Like `wrong_rows`, it only makes the search faster.
        memory: Layouts from a thread's earlier tasks. No two running tasks share one.
    """

    space: Space
    parts: list[Part]
    cutoff: float
    work: float
    incumbent: Floats
    stop: Mask
    guide: Floats | None
    wrong_rows: int
    memory: dict[str, dict[Hashable, Any]]

    def perform(self) -> "TaskState":
        state = TaskState(self, self.cutoff, self.incumbent)
        state.open = state.search(self.parts)
        del state.task  # so that a cluster does not send the table back
        return state


@dataclass(eq=False)
class TaskState:
    """What a task has done. Outside the parts left `open`, no rule has fewer errors than `cutoff`.

    Attributes:
        errors, plane: Of the best rule seen.
        is_relaxed: Whether the rules being searched are more than the problem allows, and so not kept.
    """

    task: Task
    cutoff: float
    incumbent: Floats
    is_relaxed: bool = False
    work: float = 0.0
    nodes: int = 0
    errors: float = math.inf
    plane: Floats | None = None
    open: list[Part] = field(default_factory=list)

    @property
    def space(self) -> Space:
        return self.task.space

    @property
    def work_left(self) -> float:
        """A relaxation is of no more use once it holds a rule that beats the cutoff."""
        is_over = self.task.stop[0] or (self.is_relaxed and self.errors < math.inf)
        return 0.0 if is_over else max(0.0, self.task.work - self.work)

    def limit(self) -> float:
        """The bound above which a part is pruned. It falls with the incumbent."""
        self.cutoff = min(self.cutoff, float(self.incumbent[0]))
        return self.cutoff - max(self.space.step / 2, PRUNING_TOLERANCE * self.cutoff)

    def search(self, parts: list[Part]) -> list[Part]:
        waiting = list(parts)
        while waiting and self.work_left:
            waiting += waiting.pop().search(self)
        return waiting

    def offer(self, errors: float, features: Ints, plane: Callable[[], Floats]) -> None:
        """Keep a plane on these features if it beats the cutoff."""
        if errors > self.limit():
            return
        self.cutoff = self.errors = errors
        if not self.is_relaxed:
            self.plane = np.zeros(len(self.space.column_of) + 1)
            self.plane[np.append(features, -1)] = plane()
            self.incumbent[0] = min(self.incumbent[0], errors)

    def give_up(self, bound: float) -> None:
        """Settle for the bound of a part that floating point can neither prune nor split."""
        if bound <= self.limit():
            self.cutoff = math.ceil(bound * (1 - PRUNING_TOLERANCE) / self.space.step) * self.space.step
            self.errors = bound if self.is_relaxed else self.errors

    def remembered(self, kind: str, key: Hashable, make: Callable[[], T]) -> T:
        shelf = self.task.memory.setdefault(kind, {})
        if key not in shelf and len(shelf) == REMEMBERED:
            del shelf[next(iter(shelf))]
        shelf[key] = shelf.pop(key) if key in shelf else make()
        return shelf[key]

    def rows_on(self, features: Ints) -> Rows:
        def merge() -> Rows:
            self.work += 1e5 + 30 * len(self.space.rows.weights)
            return self.space.rows.on(features)

        return self.remembered("rows", features.tobytes(), merge)
