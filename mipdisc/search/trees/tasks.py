"""Depth-first search of some nodes, for a given amount of work: the unit that a thread runs.

A node holds the rules whose upper planes lie in its cones, and whose last plane lies in one of its open
subtrees of the conflict search. More rows never mean fewer errors, so what the conflict search has closed
at a node stays closed below it: the children inherit only the subtrees that are left.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.deadline import Deadline
from mipdisc.geometry.conflict_lp import ZERO
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.walk import anneal
from mipdisc.search.conflicts import tasks as one_plane
from mipdisc.search.conflicts.table import lay_out
from mipdisc.search.conflicts.tasks import Subtree
from mipdisc.search.conflicts.workspace import workspace_for
from mipdisc.search.proof_steps import compressed, signed_names, spell
from mipdisc.search.trees.completion import Branch, complete
from mipdisc.search.trees.cones import Cones

# Work is in about nanoseconds, as in the conflict search.
NODE_WORK = 2e6  # of a node, besides its LPs and its last plane
FIRST_SLICE, LONGEST_SLICE = 1e6, 8e6
WALK_STEPS = 20  # at each node, for each dimension


@dataclass(eq=False)
class Node:
    """An open node.

    Attributes:
        name: Its number in a certificate.
        point: The best last plane that is known for it.
        counted: The rows of the last plane's table. New ones go at the end, so that subtrees stay valid.
        entered: Whether `counted` and `subtrees` have caught up with the cones.
    """

    name: int
    cones: Cones
    point: Floats
    counted: Ints
    subtrees: list[Subtree]
    entered: bool = False

    @classmethod
    def root(cls, cones: Cones, point: Floats) -> "Node":
        return cls(0, cones, point, np.empty(0, np.int64), [Subtree(np.empty(0, np.int8), point)])

    def subtree_literals(self) -> list[list[int]]:
        """The subtrees, as in a certificate."""
        return [signed_names(tree.sides, self.cones.rows.names[self.counted]) for tree in self.subtrees]


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    """Show that no rule in these nodes has fewer errors than `cutoff`, or get as far as `work` allows.

    Attributes:
        names: Unused names for new nodes, shared between the threads.
        recording: Whether to write the proof's steps down.
        branching: False to settle for each node's own bound.
    """

    nodes: list[Node]
    cutoff: float
    work: float
    stop: Mask
    names: Iterator[int]
    recording: bool
    branching: bool


@dataclass(eq=False)
class Report:
    """What a task did. Outside the nodes that are left `open`, no rule has fewer errors than `bound`.

    Attributes:
        planes: Those of a rule under the cutoff, which ends the task. Its node is the last open one.
    """

    open: list[Node]
    bound: float = math.inf
    nodes: int = 0
    work: float = 0.0
    planes: list[Floats] | None = None
    proof: list[bytes] = field(default_factory=list, repr=False)


def explore(task: Task) -> Report:
    explorer = _Explorer(task)
    while explorer.report.open and explorer.may_go_on:
        explorer.report.open += explorer.visit(explorer.report.open.pop())
    return explorer.report


class _Explorer:
    def __init__(self, task: Task) -> None:
        self.task, self.report = task, Report(list(task.nodes))
        self.effort = Effort(Deadline(), np.random.default_rng(task.nodes[-1].name), 1.0)

    @property
    def may_go_on(self) -> bool:
        return self.report.work < self.task.work and not self.task.stop[0] and not self.report.planes

    def visit(self, node: Node) -> list[Node]:
        """The nodes that are left of this one, the next one last."""
        self._record([["node", node.name]])
        if not node.entered:
            self._enter(node)
        if node.cones.empty:
            return []
        if not self._find_last_plane(node):
            return [node] if node.subtrees else []
        found = complete(node.cones, node.point)
        if isinstance(found, Branch):
            return self._split(node, found)
        if found is None:  # nothing is known of this node, so the task has proved nothing
            self.report.bound = 0.0
            return []
        self.report.planes = found
        return [node]

    def _enter(self, node: Node) -> None:
        cones, node.entered = node.cones, True
        self.report.nodes += 1
        self.report.work += NODE_WORK + (cones.tighten(self.task.stop) if cones.deductions is None else 0.0)
        self._record(cones.certificate_steps())
        if cones.empty:
            return
        counted = cones.counted()
        if not counted[node.counted].all():  # a row is lost, and the subtrees may name it
            self._record([["restart"]])
            node.counted, node.subtrees = node.counted[:0], Node.root(cones, node.point).subtrees
        counted[node.counted] = False
        node.counted = np.append(node.counted, np.flatnonzero(counted))
        node.subtrees = [_widened(subtree, len(node.counted)) for subtree in node.subtrees]
        self._walk(node)

    def _walk(self, node: Node) -> None:
        """A short vertex walk from the parent's last plane, which often spares a search for one."""
        subproblem = node.cones.rows.subproblem.only(node.counted)
        if subproblem.size > subproblem.dimension > 1:
            steps, unit = WALK_STEPS * subproblem.dimension, subproblem.typical_weight(node.point)
            found = anneal(subproblem, subproblem.judge(node.point), steps, self.effort, heat=1.0, unit=unit)
            node.point = found.point / np.linalg.norm(found.point)
            self.report.work += steps * (2e3 + subproblem.rows.size)

    def _find_last_plane(self, node: Node) -> bool:
        """Whether a last plane is under the cutoff. If so it is the node's point; if not, subtrees close.

        The conflict search lowers its cutoff when it finds a plane, so what it closes from then on is of
        no use. It therefore runs in short slices, and the slice that finds one is undone.
        """
        task, report, rows = self.task, self.report, node.cones.rows
        lost = float(rows.weights @ node.cones.lost())
        vectors, weights, cutoff = rows.vectors[node.counted], rows.weights[node.counted], task.cutoff - lost
        if task.branching and weights @ ~(vectors @ node.point > ZERO) < cutoff:
            return True
        if cutoff <= 0 or not len(weights):
            self._record(
                step for names in node.subtree_literals() for step in (["subtree", names], ["leaf", []])
            )
            report.bound, node.subtrees = min(report.bound, lost), []
            return False
        table = lay_out(vectors, weights, rows.step, rows.tolerance)
        space, work = workspace_for(table), FIRST_SLICE
        while node.subtrees and not task.stop[0]:
            question = one_plane.Task(
                table=table,
                subtrees=node.subtrees,
                cutoff=cutoff,
                work=work,
                incumbent=np.array([np.inf]),
                stop=task.stop,
                names=rows.names[node.counted] if task.recording else None,
                branching=task.branching,
            )
            answer = one_plane.perform(question, space)
            report.nodes, report.work = report.nodes + answer.nodes, report.work + answer.work
            if task.branching and answer.errors < cutoff:
                node.point = answer.point
                return True
            node.subtrees, report.bound = answer.open, min(report.bound, lost + answer.bound)
            report.proof.append(answer.proof)
            work = min(2 * work, LONGEST_SLICE)
            if not self.may_go_on:
                break
        return False

    def _split(self, node: Node, branch: Branch) -> list[Node]:
        right, wrong = (
            replace(node, name=next(self.task.names), cones=node.cones.fixing(*branch, side), entered=False)
            for side in (1, -1)
        )
        row = int(node.cones.rows.names[branch.row])
        self._record([["split", branch.level + 1, row, right.name, wrong.name]])
        return [wrong, right]

    def _record(self, steps: Iterable[object]) -> None:
        if self.task.recording:
            self.report.proof.append(compressed([spell(step) for step in steps]))


def _widened(subtree: Subtree, count: int) -> Subtree:
    """The subtree in a table with more rows, which are free and have no price."""
    sides, prices, known = np.zeros(count, np.int8), np.zeros(count), len(subtree.sides)
    sides[:known], prices[:known] = subtree.sides, subtree.prices
    return replace(subtree, sides=sides, prices=prices)
