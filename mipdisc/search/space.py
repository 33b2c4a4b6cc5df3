"""What a search space gives the driver, and the task in which a worker expands some of its nodes.

A *node* is a set of rules. The *cutoff* is the number of errors that a rule has to beat. Expanding a node
either shows that none of its rules beats the cutoff, which closes it, or leaves smaller nodes open. Errors,
cutoffs and bounds are in ticks (see `ticks.py`).

*Work* is a count of operations, scaled to about nanoseconds. It is not read from a clock, so that a run on
one thread visits the same nodes every time.
"""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.certificates.writing import compressed
from mipdisc.deadline import Deadline
from mipdisc.geometry.rows import Rows
from mipdisc.search.ticks import PRUNING_TOLERANCE, rounded_up

N = TypeVar("N")
T = TypeVar("T")
Json: TypeAlias = Any
Planes: TypeAlias = list[
    tuple[Floats, float, bool]
]  # weights, offset, and whether it gives the positive class

REMEMBERED = 2  # the values of each kind that a worker keeps between tasks


class Guide(NamedTuple):
    """What a space may know of the best rule. It makes a search faster, and no bound depends on it."""

    plane: Floats | None  # the weights towards the positive class and then the offset; None for a constant
    wrong_rows: int  # among the distinct rows


class Forecast(NamedTuple):
    """The work that some open nodes still need.

    Attributes:
        error: The factor by which `work` may be too high.
        is_complete: False if the estimate was cut short, so that `work` is too low.
        cost: The work that went into the estimate.
    """

    work: float
    error: float
    is_complete: bool = True
    cost: float = 0.0


@dataclass(eq=False)
class Space(ABC, Generic[N]):
    """All the rules that may answer a question, as a tree of nodes of type N.

    A space and its nodes are sent to the workers of a cluster, so they must pickle. One node may be expanded
    in several proofs at once, so `expand` must not change it.

    Attributes:
        rows: The merged rows, with their weights in ticks.
        step: Two rules' errors differ by a multiple of this.
    """

    rows: Rows
    step: float

    # The defaults below tell the driver what the space's work is like. A space overrides those that differ.
    ladder_share = 1 / 8  # of the work, for the rising bound while the full proof is within reach
    heuristic_after = 1e9  # the work after which it pays to run the heuristic again
    least_task_work = 0.0  # a smaller task would spend most of its time on setting up
    least_proof_work = 0.0  # what a proof costs, however low its cutoff
    has_root_bound = False  # whether `expand` heeds `Task.branching`
    gains_by_restarts = False  # whether nodes that were made under a higher cutoff can be far slower to close
    sections = 1  # of a certificate, each of which collects its own steps

    @property
    def fragility(self) -> str | None:
        """Why floating point may prune a node wrongly on this table. The bound then needs an exact check."""
        return None

    @property
    def rung_step(self) -> float:
        """The ladder's cutoffs are multiples of this. A cutoff between two is as hard as the higher."""
        return self.step

    @abstractmethod
    def roots(self, guide: Guide) -> list[N]:
        """Nodes that together hold every rule. The last is expanded first."""

    @abstractmethod
    def expand(self, node: N, report: "Report") -> list[N]:
        """Search a node for at most `report.work_left`, and return the nodes left open, the next one last.

        The work, the count of nodes and any better rule go into `report`.
        """

    @abstractmethod
    def dump(self, nodes: list[N]) -> Json:
        """Open nodes, as they are written to a checkpoint."""

    @abstractmethod
    def load(self, saved: Json, guide: Guide) -> list[N]:
        """The nodes that `dump` wrote."""

    def forecast(self, task: "Task", spent: float, deadline: Deadline) -> Forecast | None:
        """The work that the task's nodes need, in a proof that has already `spent` this much.

        The estimate may cost up to `task.work`. A space that returns None leaves it to the driver, which
        extrapolates from its proofs of lower cutoffs.
        """
        return None


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    """Show that no rule in these nodes beats `cutoff`, or get as far as `work` allows.

    A task holds all that it needs, so a cluster can perform it again if a worker dies.

    Attributes:
        incumbent: An array of one number, the errors of the best rule. Threads share it and lower it, and
            a cluster's workers get a copy.
        stop: An array of one flag, shared in the same way, that ends the task at once.
        branching: False to settle for the bound of each node as it is.
        recording: Whether to write down the steps of the proof, for a certificate.
        is_short_of_nodes: Whether other workers are waiting for nodes to expand.
        memory: What `Report.remembered` kept from earlier tasks. No two running tasks share one.
    """

    space: Space[Any]
    nodes: list[Any]
    cutoff: float
    work: float
    incumbent: Floats
    stop: Mask
    guide: Guide
    branching: bool = True
    recording: bool = False
    is_short_of_nodes: bool = False
    memory: dict[str, dict[Hashable, Any]] = field(default_factory=dict)

    def perform(self) -> "Report":
        report = Report(self, self.cutoff)
        report.open = report.search(self.nodes)
        report.current_cutoff()
        report.steps = {section: compressed(lines) for section, lines in report.lines.items()}
        del report.task, report.lines  # so that a cluster does not send these back
        return report


@dataclass(eq=False)
class Report:
    """What a task has done. Outside the `open` nodes, no rule has fewer errors than `cutoff` or `bound`.

    Attributes:
        cutoff: The task's cutoff, which falls as better rules are found.
        bound: The least bound of the nodes that were closed without being pruned.
        errors, planes: Of the best rule that the task found.
        is_relaxed: Whether the nodes hold rules that the question does not allow. Such a search ends at
            the first rule that beats the cutoff, and does not keep it.
        is_over: A space sets this to end the task early.
        lines: The recorded steps of each section, which become `steps` once they are compressed.
    """

    task: Task
    cutoff: float
    is_relaxed: bool = False
    is_over: bool = False
    bound: float = math.inf
    work: float = 0.0
    nodes: int = 0
    errors: float = math.inf
    planes: Planes | None = None
    open: list[Any] = field(default_factory=list)
    lines: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list), repr=False)
    steps: dict[int, bytes] = field(default_factory=dict, repr=False)

    @property
    def work_left(self) -> float:
        is_over = self.is_over or self.task.stop[0] or (self.is_relaxed and self.errors < math.inf)
        return 0.0 if is_over else max(0.0, self.task.work - self.work)

    def search(self, nodes: list[Any]) -> list[Any]:
        """Expand these nodes depth first while there is work left, and return those that stay open."""
        waiting = list(nodes)
        while waiting and self.work_left:
            waiting += self.task.space.expand(waiting.pop(), self)
        return waiting

    def current_cutoff(self) -> float:
        """The cutoff, after any better rule that another thread has found."""
        self.cutoff = min(self.cutoff, float(self.task.incumbent[0]))
        return self.cutoff

    def limit(self) -> float:
        """A node whose bound is above this holds no rule that beats the cutoff."""
        return self.current_cutoff() - max(self.task.space.step / 2, PRUNING_TOLERANCE * self.cutoff)

    def offer(self, errors: float, planes: Callable[[], Planes]) -> None:
        """Keep a rule if it is the best so far. Its planes are computed only then."""
        incumbent = self.task.incumbent
        if self.is_relaxed:
            if errors <= self.limit():
                self.cutoff = self.errors = errors
        elif errors < self.errors and errors <= incumbent[0]:
            self.errors, self.planes, incumbent[0] = errors, planes(), min(incumbent[0], errors)

    def offer_plane(self, errors: float, features: Ints, plane: Callable[[], Floats]) -> None:
        """`offer`, for one plane that is given as its weights on these features and then its offset."""

        def planes() -> Planes:
            found, weights = plane(), np.zeros(len(self.task.space.rows.signs))
            weights[features] = found[:-1]
            weights[weights * self.task.space.rows.signs < 0] = 0.0  # a wrong sign here is only rounding
            return [(weights, float(found[-1]), True)]

        self.offer(errors, planes)

    def settle(self, bound: float) -> None:
        """Close a node that was not pruned, with this bound, and go on at the same cutoff."""
        self.bound = min(self.bound, bound)

    def give_up(self, bound: float) -> None:
        """Close a node that floating point can neither prune nor split. The cutoff falls to its bound."""
        if bound <= self.limit():
            self.cutoff = rounded_up(bound * (1 - PRUNING_TOLERANCE), self.task.space.step)
            self.errors = bound if self.is_relaxed else self.errors

    def remembered(self, kind: str, key: Hashable, make: Callable[[], T]) -> T:
        """A value that is costly to make, from this worker's last few of its kind if it is among them."""
        recent = self.task.memory.setdefault(kind, {})
        if key not in recent and len(recent) == REMEMBERED:
            del recent[next(iter(recent))]
        recent[key] = recent.pop(key) if key in recent else make()
        return recent[key]

    def rows_on(self, features: Ints) -> Rows:
        """The space's rows with only these features, merged."""

        def merge() -> Rows:
            self.work += 1e5 + 30 * len(self.task.space.rows)
            return self.task.space.rows.on(features)

        return self.remembered("rows", features.tobytes(), merge)
