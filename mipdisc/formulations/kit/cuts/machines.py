"""The cuts of a linear machine.

Between two classes a machine acts as one plane, so their conflicts are its own. It has others too, since the
planes of all the pairs are differences of the same scores. Those are conflicts among the lifted rows.
"""

from collections.abc import Iterator

import numpy as np

from mipdisc.arrays import Ints, Mask
from mipdisc.deadline import Deadline
from mipdisc.formulations.kit.algebra import Model, Term
from mipdisc.formulations.kit.cuts.base import TARGETS, ClassCuts, pair_conflicts
from mipdisc.formulations.kit.forms import Values
from mipdisc.formulations.kit.link import Link
from mipdisc.formulations.kit.readout import Readout
from mipdisc.formulations.kit.sample import Sample
from mipdisc.geometry.machine_margin import MOST_WEIGHTS, lifted_rows
from mipdisc.geometry.separation import separate
from mipdisc.search.covering import cover


class MachineCuts(ClassCuts):
    def add(self, model: Model, link: Link, conflicts: list[Ints], deadline: Deadline) -> None:
        super().add(model, link, conflicts, deadline)
        for cut in _cuts(model, link.sample, conflicts):
            model.conflict.add(cut)

    def against(
        self, model: Model, link: Link, readout: Readout, values: Values, deadline: Deadline
    ) -> Iterator[Term]:
        sample, held = link.sample, readout.held(link.sample.problem, values)
        conflicts = pair_conflicts(sample.problem, held, deadline)[0]
        return _cuts(model, sample, conflicts or _joint_conflicts(sample, held, deadline))


def _cuts(model: Model, sample: Sample, conflicts: list[Ints]) -> Iterator[Term]:
    for rows in dict.fromkeys(tuple(sample.standing_for(conflict)) for conflict in conflicts):
        yield sum(model.wrong[row] for row in rows) >= 1


def _joint_conflicts(sample: Sample, held: Mask, deadline: Deadline) -> list[Ints]:
    """Conflicts among the held rows that may take in any number of classes."""
    count = len(sample.problem.labels)
    if count * (len(sample.coordinates) + 1) > MOST_WEIGHTS:
        return []
    owners, rivals = np.nonzero(held[sample.source, None] & (sample.classes[:, None] != np.arange(count)))
    points = np.column_stack([sample.points[owners], np.ones(len(owners))])
    # Class 0 scores 0, so its block is left out.
    rows = lifted_rows(points, sample.classes[owners], rivals, count)[:, points.shape[1] :]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    first = separate(rows, deadline=deadline).conflict if len(rows) else None
    if first is None:
        return []
    others = cover(rows, sample.costs[owners], first[:TARGETS], deadline).conflicts
    return [sample.source[owners[conflict]] for conflict in (first, *others)]
