"""The cuts of an oblique tree, in the letters of `oct.py`.

At the root:

    sum of r[i, t] over a conflict K of two classes and two sibling leaves <= |K| - 1
    c[k, t] + c[k, t'] <= 1             for siblings, which pruning would otherwise join
    z[i, t] = z[j, t]                   for equal points, if every row is placed

Against a solution that sends rows A below a split and B above it, although no plane parts them, every split
gets the shattering cuts of Boutilier, Michini and Zhou, both ways round:

    (rows of A that it sends one way) + (rows of B that it sends the other) <= |A| + |B| - 1
"""

from collections.abc import Iterator
from itertools import pairwise, permutations, product

from mipdisc.arrays import Ints
from mipdisc.deadline import Deadline
from mipdisc.formulations.kit.algebra import Model, Term
from mipdisc.formulations.kit.cuts.base import ClassCuts, conflicts_on, equal_points
from mipdisc.formulations.kit.forms import Values
from mipdisc.formulations.kit.link import Link, oct_at_leaf
from mipdisc.formulations.kit.readout import Readout, leaves_under


class TreeCuts(ClassCuts):
    def add(self, model: Model, link: Link, conflicts: list[Ints], deadline: Deadline) -> None:
        super().add(model, link, conflicts, deadline)
        sample, leaves = link.sample, leaves_under(1, self.family.depth)
        siblings = list(zip(leaves[::2], leaves[1::2], strict=True))
        if link.binaries.at_leaf is not oct_at_leaf:  # the user's own model has only the first kind of cut
            for rows, pair in product(map(sample.standing_for, conflicts), siblings):
                placed = sum(link.binaries.at_leaf(model, i, t) for i in rows for t in pair)
                model.conflict.add(placed - sum(model.wrong[i] for i in rows) <= len(rows) - 1)
            return
        for k, (below, above) in product(model.classes, siblings):
            model.conflict.add(model.c[k, below] + model.c[k, above] <= 1)
        for rows in map(sample.standing_for, conflicts):
            if deadline.expired:
                break
            for below, above in siblings:
                model.conflict.add(sum(model.r[i, below] + model.r[i, above] for i in rows) <= len(rows) - 1)
        for rows in equal_points(sample) if model.component("q") is not None else ():
            for i, j in pairwise(rows):
                for t in leaves:
                    model.conflict.add(model.z[i, t] == model.z[j, t])

    def against(
        self, model: Model, link: Link, readout: Readout, values: Values, deadline: Deadline
    ) -> Iterator[Term]:
        sample, problem = link.sample, link.sample.problem
        for claim in readout.claims(problem, values):
            (sides, level), rows, usable = claim.as_problem(problem, values), claim.rows, claim.usable
            taken = set(problem.column_of[usable].tolist())
            for conflict in conflicts_on(sides, level, usable, deadline):
                groups = [sample.standing_for(rows[conflict[sides.y[conflict] == side]]) for side in (0, 1)]
                for m, split in model.split.items():
                    # Rows that conflict in these columns may stop conflicting once another column is used.
                    used = split.used if problem.constraints.max_features else {}
                    escape = sum(used[column] for column in used if column not in taken)
                    for A, B in permutations(groups):
                        parted = sum(model.z[i, 2 * m] for i in A) + sum(model.z[i, 2 * m + 1] for i in B)
                        yield parted - escape <= len(A) + len(B) - 1
