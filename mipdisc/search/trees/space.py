"""SPS trees and convex regions as a space for the driver.

A node holds the rules whose upper planes lie in its cones, and whose last plane lies in one of its open
subtrees of the conflict search. More rows never mean fewer errors, so what the conflict search has closed
at a node stays closed below it: the children inherit only the subtrees that are left.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.certificates.writing import to_line
from mipdisc.deadline import Deadline
from mipdisc.families.planes import PlaneList
from mipdisc.geometry.conflict_lp import ZERO
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.walk import anneal
from mipdisc.problem import Problem
from mipdisc.search.conflicts.recording import sides_of, signed_names
from mipdisc.search.conflicts.space import start_point
from mipdisc.search.conflicts.subtrees import Subtree, search_subtrees
from mipdisc.search.conflicts.table import lay_out
from mipdisc.search.conflicts.workspace import workspace_for
from mipdisc.search.space import Guide, Json, Planes, Report, Space
from mipdisc.search.ticks import proved_by
from mipdisc.search.trees.completion import BranchingRow, complete
from mipdisc.search.trees.cones import Cones
from mipdisc.search.trees.rows import TreeRows, shapes_of

MOST_CELLS = 100_000  # rows x (features + 1), at which the root's linear programs take seconds
MOST_LEVELS = 8  # each level doubles the shapes of a tree
NODE_WORK = 2e6  # of a node, besides its linear programs and its last plane
FIRST_SLICE, LONGEST_SLICE = 1e6, 8e6  # the work of one call of the conflict search
WALK_STEPS = 20  # at each node, for each dimension


def is_searchable(rows: Rows, family: PlaneList) -> bool:
    return rows.points.size + len(rows) <= MOST_CELLS and family.depth <= MOST_LEVELS


@dataclass(eq=False)
class TreeNode:
    """An open node.

    Attributes:
        section: The place of its shape among the family's, which is its section of a certificate.
        name: Its number in a certificate.
        point: The best last plane that is known for it.
        counted: The rows of the last plane's table. New ones go at the end, so that subtrees stay valid.
        entered: Whether `counted` and `subtrees` have caught up with the cones.
    """

    section: int
    name: int
    cones: Cones
    point: Floats
    counted: Ints
    subtrees: list[Subtree]
    entered: bool = False

    def child(self, *difference: int, **changes: object) -> "TreeNode":
        """A changed copy. Its name is a hash, since workers cannot ask each other for an unused number."""
        return replace(self, name=1 + hash((self.name, *difference)) % 2**60, **changes)  # type: ignore[arg-type]

    def subtree_literals(self) -> list[list[int]]:
        """The subtrees, as certificates and checkpoints write them."""
        return [signed_names(tree.sides, self.cones.rows.names[self.counted]) for tree in self.subtrees]


@dataclass(eq=False)
class TreeSpace(Space[TreeNode]):
    """It has a root for each shape, which is a choice of the classes that the upper planes give."""

    tree_rows: TreeRows
    root_cones: list[Cones]

    heuristic_after = 5e9  # about the cost of one full run of the heuristic
    has_root_bound = True

    def __post_init__(self) -> None:
        self.sections = len(self.root_cones)

    @classmethod
    def of(
        cls, problem: Problem, family: PlaneList, rows: Rows, step: float, deadline: Deadline | None
    ) -> Self:
        tree_rows = TreeRows.of(problem, rows, deadline)
        return cls(rows, step, tree_rows, [Cones(tree_rows, shape) for shape in shapes_of(family)])

    @property
    def fragility(self) -> str | None:
        return self.tree_rows.fragility

    def roots(self, guide: Guide) -> list[TreeNode]:
        rows, nothing = self.tree_rows, np.empty(0, np.int64)
        point = start_point(rows.whitening, rows.weights @ rows.vectors, guide.plane)
        sections = reversed(list(enumerate(self.root_cones)))
        return [
            TreeNode(section, 0, cones, point, nothing, _all_planes(point)) for section, cones in sections
        ]

    def expand(self, node: TreeNode, report: Report) -> list[TreeNode]:
        node = replace(node)  # the steps below change this copy
        _record(report, node, [["node", node.name]])
        if not node.entered:
            self._enter(node, report)
        if node.cones.empty:
            return []
        if not self._find_last_plane(node, report):
            return _divided(node, report) if node.subtrees else []
        found = complete(node.cones, node.point)
        if isinstance(found, BranchingRow):
            return _split(node, found, report)
        if found is None or self._errors_at_point(node) >= report.cutoff:
            self._close(node, report)  # floating point found neither a better rule nor a conflict
            return []
        report.offer(self._errors_at_point(node), lambda: self._planes(node, found))
        report.is_over = True  # the driver's recount of the rule may lower the cutoff further
        return [node]

    def dump(self, nodes: list[TreeNode]) -> Json:
        """Rows are written by their numbers, negative for a row that is fixed wrong."""
        names = self.tree_rows.names
        return [
            {
                "shape": node.section,
                "name": node.name,
                "fixed": [signed_names(sides, names) for sides in node.cones.sides],
                "binding": [names[binding].tolist() for binding in node.cones.binding],
                "entered": node.entered,
                "counted": names[node.counted].tolist(),
                "subtrees": node.subtree_literals(),
            }
            for node in nodes
        ]

    def load(self, saved: Json, guide: Guide) -> list[TreeNode]:
        names, point, nodes = self.tree_rows.names, self.roots(guide)[0].point, []
        row_of = {name: row for row, name in enumerate(names.tolist())}
        for node in saved:
            cones = Cones(self.tree_rows, self.root_cones[node["shape"]].shape)
            cones.sides[:] = [sides_of(literals, names) for literals in node["fixed"]]
            cones.binding[:] = [np.isin(names, binding) for binding in node["binding"]]
            counted = np.array([row_of[name] for name in node["counted"]], dtype=np.int64)
            subtrees = [Subtree(sides_of(literals, names[counted]), point) for literals in node["subtrees"]]
            nodes.append(
                TreeNode(node["shape"], node["name"], cones, point, counted, subtrees, node["entered"])
            )
        return nodes

    def _enter(self, node: TreeNode, report: Report) -> None:
        """Tighten the node's cones, and add the rows that now reach the last plane to its table."""
        node.cones, work = node.cones.tightened(report.task.stop)
        node.entered, report.nodes, report.work = True, report.nodes + 1, report.work + NODE_WORK + work
        _record(report, node, node.cones.certificate_steps())
        if node.cones.empty:
            return
        counted = node.cones.counted()
        if not counted[node.counted].all():  # a row is now lost, and the subtrees may have fixed it
            _record(report, node, [["restart"]])
            node.counted, node.subtrees = node.counted[:0], _all_planes(node.point)
        counted[node.counted] = False
        node.counted = np.append(node.counted, np.flatnonzero(counted))
        node.subtrees = [_widened(subtree, len(node.counted)) for subtree in node.subtrees]
        self._walk(node, report)

    def _walk(self, node: TreeNode, report: Report) -> None:
        """A short vertex walk from the parent's last plane, which often spares a search for one."""
        subproblem = self.tree_rows.subproblem.only(node.counted)
        if subproblem.size > subproblem.dimension > 1:
            steps, unit = WALK_STEPS * subproblem.dimension, subproblem.typical_weight(node.point)
            effort = Effort(Deadline(), np.random.default_rng(node.name), 1.0)
            found = anneal(subproblem, subproblem.judge(node.point), steps, effort, heat=1.0, unit=unit)
            node.point = found.point / np.linalg.norm(found.point)
            report.work += steps * (2e3 + subproblem.rows.size)

    def _lost(self, node: TreeNode) -> float:
        return float(self.rows.lost.sum() + self.tree_rows.weights @ node.cones.lost())

    def _errors_at_point(self, node: TreeNode) -> float:
        """The errors if the point is the last plane, and the upper planes take all that they can."""
        rows = self.tree_rows
        return self._lost(node) + float(
            rows.weights[node.counted] @ ~(rows.vectors[node.counted] @ node.point > ZERO)
        )

    def _find_last_plane(self, node: TreeNode, report: Report) -> bool:
        """Whether some last plane beats the cutoff. If so, that plane becomes the node's point.

        The conflict search lowers its own cutoff when it finds a plane, so what it closes from then on is not
        closed for the tree. It therefore runs in short slices, and the slice that finds a plane is undone.
        """
        task, rows, lost, cutoff = report.task, self.tree_rows, self._lost(node), report.current_cutoff()
        if task.branching and self._errors_at_point(node) < cutoff:
            return True
        if cutoff <= lost or not len(node.counted):
            self._close(node, report)
            return False
        table = lay_out(
            rows.vectors[node.counted], rows.weights[node.counted], self.step, rows.tolerance, lost
        )
        memory, work = workspace_for(table), min(FIRST_SLICE, task.work)
        names = rows.names[node.counted] if task.recording else None
        while node.subtrees and not task.stop[0]:
            descent = search_subtrees(
                table,
                memory,
                node.subtrees,
                cutoff=cutoff,
                work=work,
                stop=task.stop,
                names=names,
                branching=task.branching,
            )
            report.nodes, report.work = report.nodes + descent.nodes, report.work + descent.work
            if task.branching and descent.errors < cutoff:
                node.point = descent.point
                return True
            # Without branching, a plane that was found has lowered the cutoff of the conflict search.
            report.settle(min(descent.leaf_bound, proved_by(descent.errors, self.step)))
            if descent.lines:
                report.lines[node.section] += descent.lines
            node.subtrees, work = descent.open, min(2 * work, LONGEST_SLICE)
            if not report.work_left:
                break
        return False

    def _close(self, node: TreeNode, report: Report) -> None:
        """Close the node with the errors that it has lost already as its bound."""
        leaves = (step for names in node.subtree_literals() for step in (["subtree", names], ["leaf", []]))
        _record(report, node, leaves)
        report.settle(self._lost(node))
        node.subtrees = []

    def _planes(self, node: TreeNode, points: list[Floats]) -> Planes:
        gives = (*node.cones.shape.gives, node.cones.shape.gives[-1])
        whitening = self.tree_rows.whitening
        return [
            (*whitening.plane(point if side else -point), side)
            for point, side in zip(points, gives, strict=True)
        ]


def _all_planes(point: Floats) -> list[Subtree]:
    return [Subtree(np.empty(0, np.int8), point)]


def _split(node: TreeNode, branch: BranchingRow, report: Report) -> list[TreeNode]:
    right, wrong = (
        node.child(*branch, side, cones=node.cones.fixing(*branch, side), entered=False) for side in (1, -1)
    )
    row = int(node.cones.rows.names[branch.row])
    _record(report, node, [["split", branch.level + 1, row, right.name, wrong.name]])
    return [wrong, right]


def _divided(node: TreeNode, report: Report) -> list[TreeNode]:
    """If other workers have nothing to do, half of the node's subtrees go to a new node."""
    if not report.task.is_short_of_nodes or len(node.subtrees) < 2:
        return [node]
    moved = node.subtrees[1::2]
    other = node.child(*(moved[0].sides + 2).tolist(), subtrees=moved)
    _record(report, node, [["part", other.name, other.subtree_literals()]])
    return [replace(node, subtrees=node.subtrees[::2]), other]


def _record(report: Report, node: TreeNode, steps: Iterable[object]) -> None:
    if report.task.recording:
        report.lines[node.section] += map(to_line, steps)


def _widened(subtree: Subtree, count: int) -> Subtree:
    """The subtree in a table with more rows, which are free and have no price."""
    sides, prices, known = np.zeros(count, np.int8), np.zeros(count), len(subtree.sides)
    sides[:known], prices[:known] = subtree.sides, subtree.prices
    return replace(subtree, sides=sides, prices=prices)
