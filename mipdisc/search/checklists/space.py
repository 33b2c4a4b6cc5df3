"""The checklists on a problem's 0/1 features, as a space for the driver."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.deadline import Deadline
from mipdisc.geometry.rows import Rows, distinct_rows
from mipdisc.problem import Problem
from mipdisc.search.checklists.bitsets import Words, packed
from mipdisc.search.checklists.descent import Lines, descend
from mipdisc.search.space import Forecast, Guide, Json, Planes, Report, Space, Task

MOST_LINES = 16  # on a checklist. The search keeps about the square of this number of bitsets.
ROOTS = 24  # for each threshold, at most


class ChecklistNode(NamedTuple):
    """The checklists that have the `chosen` lines, one from `first` to before `last`, and any before it.

    The lines are numbered from the most promising. So a branch takes its least promising lines first, which
    prunes soonest, and the first branches hold the checklists that are most likely to be good.
    """

    threshold: int
    chosen: tuple[int, ...]
    first: int
    last: int


def is_checklist_question(problem: Problem) -> bool:
    """Whether the planes that the problem allows are exactly the checklists of a few lines."""
    constraints = problem.constraints
    if constraints.integer_weights != 1 or constraints.plane or problem.prices:
        return False
    if constraints.max_features and any(len(column.features) > 1 for column in problem.columns):
        return False  # the limit counts columns, so all the categories of one column would count as one line
    size = constraints.max_features or len(problem.features)
    X = problem.X
    return bool(0 < size <= MOST_LINES and ((X == 0) | (X == 1)).all() and (X[0] != X).any())


@dataclass(eq=False)
class ChecklistSpace(Space[ChecklistNode]):
    """Every checklist of up to `most` lines. The two constant rules are left to the driver, which tries them.

    Attributes:
        features: Each line's feature.
        sides: 1 for a line that holds where its feature is 1, and -1 for one that holds where it is 0.
    """

    features: Ints
    sides: Ints
    most: int
    lines: Lines

    @classmethod
    def of(cls, problem: Problem, rows: Rows, step: float) -> "ChecklistSpace":
        varies = np.ptp(problem.X, axis=0) > 0
        features, places = np.nonzero(varies[:, None] & np.c_[rows.signs >= 0, rows.signs <= 0])
        sides = 1 - 2 * places
        harms = (rows.points.T[features] == (sides > 0)[:, None]) != rows.positive
        # A line is promising if it harms small shares of the two classes.
        shares = rows.weights / np.bincount(rows.positive, rows.weights, 2)[rows.positive.astype(int)]
        order = np.argsort(np.round([shares[own].sum() for own in harms], 9), kind="stable")
        features, sides = features[order], sides[order]
        words = packed(harms[order], rows.positive.astype(np.int64), rows.weights / step)
        negative_words = int(np.count_nonzero(words.kinds == 0))
        caps = rows.caps.astype(float)
        lines = Lines(
            words.bits, words.copies * step, negative_words, caps, *_limits(problem, features, sides)
        )
        most = min(problem.constraints.max_features or len(problem.features), len(features))
        return cls(rows, step, features, sides, most, lines)

    def roots(self, guide: Guide) -> list[ChecklistNode]:
        count = len(self.features)
        edges = np.unique(np.r_[0, np.geomspace(1, max(count, 1), ROOTS).round()].astype(int)).tolist()
        thresholds = range(1, self.most + 1)
        return [ChecklistNode(threshold, (), *span) for span in pairwise(edges) for threshold in thresholds][
            ::-1
        ]

    def expand(self, node: ChecklistNode, report: Report) -> list[ChecklistNode]:
        threshold, chosen, first, last = node
        lost, top = float(self.rows.lost.sum()), len(chosen)
        path, resume = np.zeros(self.most, dtype=np.int64), np.zeros(self.most, dtype=np.int64)
        path[:top] = chosen
        limit, budget = float(report.limit() - lost), float(report.work_left)
        deepest, size, errors, nodes, work = descend(
            self.lines, threshold, path, top, first, last, limit, budget, report.task.stop, resume
        )
        report.nodes, report.work = report.nodes + nodes, report.work + work + 2e4
        if size:
            report.offer(errors + lost, partial(self._planes, path[:size], threshold))
        opened = []
        for level in range(top, deepest + 1):
            start, end = int(resume[level]), last if level == top else int(path[level - 1])
            # The widest branch is halved, so that other workers can share it.
            edges = (start, (start + end) // 2, end) if level == top else (start, end)
            spans = [span for span in pairwise(edges) if span[0] < span[1]]
            opened += [
                ChecklistNode(threshold, tuple(path[:level].tolist()), *span) for span in reversed(spans)
            ]
        return opened

    def forecast(self, task: Task, spent: float, deadline: Deadline) -> Forecast | None:
        """Suppose that the open checklists cost as much each as the closed ones did. Most cost less."""
        whole, left = (sum(map(self._checklists_in, nodes)) for nodes in (self.roots(task.guide), task.nodes))
        return Forecast(spent * left / (whole - left), error=30.0) if spent and left < whole else None

    def dump(self, nodes: list[ChecklistNode]) -> Json:
        return [[threshold, list(chosen), first, last] for threshold, chosen, first, last in nodes]

    def load(self, saved: Json, guide: Guide) -> list[ChecklistNode]:
        nodes = [
            ChecklistNode(int(threshold), tuple(map(int, chosen)), int(a), int(b))
            for threshold, chosen, a, b in saved
        ]
        for threshold, chosen, first, last in nodes:  # the compiled loop checks no index
            is_listed = all(
                0 <= line <= len(self.features) for line in (first, last, *(j + 1 for j in chosen), *chosen)
            )
            if not (is_listed and 1 <= threshold <= self.most > len(chosen)):
                raise ValueError("a node is no set of this table's lines")
        return nodes

    def _checklists_in(self, node: ChecklistNode) -> int:
        sizes = range(1, self.most - len(node.chosen) + 1)
        return sum(math.comb(node.last, size) - math.comb(node.first, size) for size in sizes)

    def _planes(self, lines: Ints, threshold: int) -> Planes:
        """A line for a feature's opposite is 1 less the feature, so its 1 moves into the offset."""
        weights = np.bincount(self.features[lines], self.sides[lines], len(self.rows.signs)).astype(float)
        return [(weights, threshold - 0.5 - int(np.count_nonzero(self.sides[lines] < 0)), True)]


def _limits(problem: Problem, features: Ints, sides: Ints) -> tuple[Words, Floats, Floats]:
    """The problem's limits on the wrong rows, restated on the rows that are predicted positive.

    A positive row is wrong unless it is predicted positive, so its factor changes sign and leaves the room.
    """
    limits = problem.constraints.limits
    if limits is None or not limits.factors.any():
        room = np.zeros(0) if limits is None else limits.tolerated
        return np.zeros((len(features), 0), dtype=np.uint64), np.zeros((len(room), 0)), room
    rows = np.flatnonzero(limits.factors.any(axis=0))
    factors = (limits.factors * np.where(problem.y, -1.0, 1.0)).T[rows]
    first_of_kind, kinds = distinct_rows(factors)
    firsts, merged = distinct_rows(np.c_[problem.X[rows], kinds])
    met = problem.X[rows[firsts]].T[features] == (sides > 0)[:, None]
    words = packed(met, kinds[firsts], np.bincount(merged).astype(float))
    by_word = np.ascontiguousarray(factors[first_of_kind][words.kinds].T * words.copies)
    return words.bits, by_word, limits.tolerated - limits.factors @ problem.y
