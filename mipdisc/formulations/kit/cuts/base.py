"""What the cuts of every family offer, and the searches for conflicts that they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.bounds import Bound
from mipdisc.deadline import Deadline
from mipdisc.families import Family
from mipdisc.formulations.kit.algebra import Model, Term
from mipdisc.formulations.kit.forms import Values
from mipdisc.formulations.kit.link import Link
from mipdisc.formulations.kit.readout import Readout
from mipdisc.formulations.kit.sample import Sample
from mipdisc.geometry.frame import build_frame
from mipdisc.geometry.polish import Level
from mipdisc.geometry.rows import distinct_rows
from mipdisc.geometry.separation import separate
from mipdisc.problem import Problem
from mipdisc.search.covering import cover, root_cover

TARGETS = 100


class RootCuts(NamedTuple):
    """Conflicts, as rows of the problem, and the bound for the family that comes with them."""

    conflicts: list[Ints]
    bound: Bound


@dataclass(frozen=True)
class Cuts(ABC):
    family: Family

    @abstractmethod
    def find(self, problem: Problem, deadline: Deadline, guide: Any = None) -> RootCuts:
        """The part of the root cuts that needs no model, and so serves several. `guide` is a good rule."""

    @abstractmethod
    def add(self, model: Model, link: Link, conflicts: list[Ints], deadline: Deadline) -> None:
        """Add the root cuts to a model."""

    @abstractmethod
    def against(
        self, model: Model, link: Link, readout: Readout, values: Values, deadline: Deadline
    ) -> Iterator[Term]:
        """Cuts against a solution whose pattern no real rule has; none if one has it."""


def conflicts_on(problem: Problem, level: Level, usable: Mask, deadline: Deadline) -> list[Ints]:
    """Conflicts among the rows that a plane is claimed to hold, in the usable features."""
    if len(np.unique(problem.y[level.held])) < 2:
        return []
    frame = build_frame(problem.X * usable, problem.y, problem.weights * level.held, cancel=False)
    signs = problem.constraints.signs * usable
    hard_rows = frame.whitening.hard_rows(signs)
    distances = np.abs(problem.X[frame.source] @ level.weights - level.offset)
    first = separate(frame.rows, hard_rows, distances).conflict
    if first is None:
        return []
    on_plane = np.flatnonzero(distances <= distances[first].max() + 1e-6)
    others = cover(
        frame.rows[on_plane], frame.weights[on_plane], np.arange(len(on_plane))[:TARGETS], deadline
    )
    return [frame.source[rows] for rows in (first, *(on_plane[conflict] for conflict in others.conflicts))]


def pair_conflicts(problem: Problem, among: Mask, deadline: Deadline) -> tuple[list[Ints], Floats]:
    """Conflicts between two classes among these rows, and for each pair the bound for one plane."""
    conflicts, bounds = [], np.zeros((len(problem.labels),) * 2)
    pairs = list(combinations(np.unique(problem.classes[among]), 2))
    for done, (first, second) in enumerate(pairs):
        if deadline.expired:
            break
        rows = np.flatnonzero(among & np.isin(problem.classes, (first, second)))
        pair = problem.two_classes(rows, problem.classes[rows] == second)
        found = root_cover(pair, deadline.share(1 / (len(pairs) - done)))
        conflicts += [rows[conflict] for conflict in found.conflicts]
        bounds[first, second] = bounds[second, first] = found.bound
    return conflicts, bounds


def equal_points(sample: Sample) -> list[list[int]]:
    """The groups of a merged sample's rows that share a point, and so differ in class."""
    groups: dict[int, list[int]] = {}
    for row, point in sample.by_row(distinct_rows(sample.problem.X[sample.source])[1]).items():
        groups.setdefault(point, []).append(row)
    return [rows for rows in groups.values() if len(rows) > 1]


class ClassCuts(Cuts):
    """For any number of classes: the root has the conflicts of each pair, and a cut for each shared point."""

    def find(self, problem: Problem, deadline: Deadline, guide: Any = None) -> RootCuts:
        conflicts, bounds = pair_conflicts(problem, problem.weights > 0, deadline)
        return RootCuts(conflicts, Bound(self.family.bound_from_pairs(problem, bounds), tolerance=0.0))

    def add(self, model: Model, link: Link, conflicts: list[Ints], deadline: Deadline) -> None:
        for rows in equal_points(link.sample):
            model.conflict.add(sum(model.wrong[row] for row in rows) >= len(rows) - 1)
