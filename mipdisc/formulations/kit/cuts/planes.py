"""The cuts of one plane, and of lists of planes."""

from collections.abc import Iterator

from mipdisc.arrays import Ints
from mipdisc.bounds import Bound
from mipdisc.deadline import Deadline
from mipdisc.formulations.kit import tree
from mipdisc.formulations.kit.algebra import Model, Term
from mipdisc.formulations.kit.cuts.base import Cuts, RootCuts, conflicts_on
from mipdisc.formulations.kit.forms import Values
from mipdisc.formulations.kit.link import Link
from mipdisc.formulations.kit.reaching import add_reaching_cuts
from mipdisc.formulations.kit.readout import Readout
from mipdisc.geometry.margin import usable_features
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.search.covering import root_cover
from mipdisc.search.margins.cuts import root_conflicts


class PlaneCuts(Cuts):
    """Each plane gives up a row of each conflict."""

    def find(self, problem: Problem, deadline: Deadline, guide: Rule | None = None) -> RootCuts:
        if problem.prices and problem.prices.margin:
            conflicts, bound = root_conflicts(problem, deadline, guide)
            return RootCuts(conflicts, Bound(bound))
        conflicts, bound = root_cover(problem.restated(prices=None), deadline.unlogged(), guide)
        bound *= problem.prices.per_row if problem.prices else 1.0
        if self.family.depth > 1:  # the cover's bound holds for one plane only
            return RootCuts(conflicts, Bound(self.family.least_errors(problem)))
        return RootCuts(conflicts, Bound(bound, tolerance=0.0))

    def add(self, model: Model, link: Link, conflicts: list[Ints], deadline: Deadline) -> None:
        for conflict in conflicts:
            for level in range(1, self.family.depth + 1):
                model.conflict.add(_waived(model, link, level, conflict) >= 1)

    def against(
        self, model: Model, link: Link, readout: Readout, values: Values, deadline: Deadline
    ) -> Iterator[Term]:
        problem = link.sample.problem
        for level in readout.levels(problem, values):
            usable = usable_features(problem, level.weights)
            escape = 0
            if problem.constraints.max_features:
                # Rows that conflict in these columns may stop conflicting once another column is used.
                taken = set(problem.column_of[usable].tolist())
                escape = sum(used for column, used in model.used.items() if column not in taken)
            for conflict in conflicts_on(problem, level, usable, deadline):
                for depth in range(1, self.family.depth + 1):
                    yield _waived(model, link, depth, conflict) + escape >= 1


class SpsCuts(PlaneCuts):
    """At the root, an SPS tree has the stronger cuts of `reaching.py`."""

    def find(self, problem: Problem, deadline: Deadline, guide: Rule | None = None) -> RootCuts:
        return RootCuts([], Bound(self.family.least_errors(problem)))

    def add(self, model: Model, link: Link, conflicts: list[Ints], deadline: Deadline) -> None:
        if link.binaries == tree.BINARIES:
            add_reaching_cuts(model, link, deadline)
        else:  # the user's own model, of which we know only which rows each plane holds
            super().add(model, link, root_cover(link.sample.problem, deadline).conflicts, deadline)


def _waived(model: Model, link: Link, level: int, conflict: Ints) -> Term:
    """How many of these rows of the problem one plane does not hold."""
    waiver = link.binaries.waiver or link.binaries.flag
    return sum(waiver(model, level, row) for row in link.sample.standing_for(conflict))
