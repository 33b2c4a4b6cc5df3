"""From a solver's solution to a real rule that keeps the user's edits.

Nothing here needs the Pyomo model, so `read_solution` does the same with an export's map file.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from mipdisc.arrays import Mask
from mipdisc.deadline import Deadline
from mipdisc.families.planes import PlaneList
from mipdisc.formulations.kit.edits import ROUNDING, SOLVER_TOLERANCE, Edits
from mipdisc.formulations.kit.forms import Values
from mipdisc.formulations.kit.readout import Readout
from mipdisc.formulations.kit.side_constraints import gaining_rows_of
from mipdisc.formulations.kit.statement import statement_of
from mipdisc.geometry.margin import widest_plane
from mipdisc.geometry.margin_frame import MarginFrame, margin_rule, onto_margin
from mipdisc.geometry.polish import without_idle_planes
from mipdisc.problem import Problem
from mipdisc.solvers.matrix import Matrix

SPARE_SECONDS = 0.5  # for the small LP that fits a rule to a model, also once the deadline has passed


@dataclass(frozen=True, eq=False)
class SolutionReader:
    """Makes rules of the solutions of one model. All its parts name the variables alike.

    Attributes:
        matrix: The model's rows, if they are at hand. They let an LP move a plane under any of the edits.
    """

    problem: Problem
    readout: Readout
    edits: Edits
    matrix: Matrix | None = None

    def rule(self, values: Values, deadline: Deadline, *, polished: bool) -> Any:
        """The solution's real rule, or None if it has none that keeps every constraint."""
        problem, readout, edits = self.problem, self.readout, self.edits
        if not (edits.limits or edits.objective or problem.constraints.limits):
            return readout.rule(problem, values, polished, deadline)
        raw = self.if_kept(readout.rule(problem, values), values, SOLVER_TOLERANCE)
        if not polished or (edits.objective and not edits.objective.terms.only_wrong):
            return raw
        if (
            raw
            and isinstance(readout.family, PlaneList)
            and (readout.family.misfit(problem, raw) or self._uses_a_tie(raw))
        ):
            raw = None
        rule = self._polished(values, deadline)
        pattern = {name: float(round(values.get(name, 0.0))) for name in readout.pattern()}
        if rule is None and (wide := self.widened(pattern, seconds_for_lp(deadline))):
            rule = self._polished(wide[1], deadline) or wide[0]
        return edits.best(problem, rule, raw)

    def on_margin(self, values: Values) -> list[Any]:
        """Rules that give the rows which a hard-margin solution keeps a signed score of 1 in full.

        A solver leaves those rows short of the margin by its tolerance, and a recount would charge for them.
        One rule is the SVM on those rows, and one is the solver's direction at its best length. An edit may
        exclude both. So a third is the solver's plane, lengthened only by that shortfall, which keeps the
        edits to about the same tolerance as the solver did.
        """
        problem = self.problem
        (level,), frame = self.readout.levels(problem, values), MarginFrame.of(problem)
        kept = level.held[frame.table.source]
        planes = onto_margin(frame.table, level.weights, kept), frame.in_users_units(frame.svm_on(kept))
        rules = [margin_rule(problem, *plane) for plane in planes]
        if not self.edits.limits:
            return rules
        rules = [self.if_kept(rule, values) for rule in rules]
        signed = np.where(problem.y, 1.0, -1.0) * (problem.X @ level.weights - level.offset)
        if 0 < (least := signed[level.held].min(initial=1.0)) < 1:
            longer = margin_rule(problem, level.weights / least, level.offset / least)
            rules.append(self.if_kept(longer, values, SOLVER_TOLERANCE))
        return [rule for rule in rules if rule]

    def if_kept(self, rule: Any, values: Values, tolerance: float = ROUNDING) -> Any:
        """The rule if it keeps the user's limits when its wrong rows are recounted, and else None."""
        is_kept = rule and not self.edits.broken(self.problem, rule, self.readout, values, tolerance)
        return rule if is_kept else None

    def widened(self, pattern: Values, seconds: float) -> tuple[Any, Values] | None:
        """Fix the pattern, and move the planes as far from their rows as the model's constraints allow."""
        problem, matrix = self.problem, self.matrix
        if matrix is None:
            return None
        claims = self.readout.claims(problem, pattern)
        if self.readout.is_one_plane:
            rows = np.flatnonzero(self._must_be_wrong(pattern))
            claims.append(claims[0]._replace(rows=rows, above=~problem.y[rows]))
        blocks, constants = [], []
        for claim in claims:
            signed, (plane, shift) = claim.signed_rows(problem), matrix.of_forms(claim.plane)
            blocks.append(sparse.csr_array(signed) @ plane)
            constants.append(signed @ shift)
        values = matrix.solved(
            pattern, seconds, (sparse.vstack(blocks, format="csr"), np.concatenate(constants))
        )
        if values is None or not self.readout.is_real(problem, values):
            return None
        rule = self.if_kept(self.readout.rule(problem, values), values, SOLVER_TOLERANCE)
        return (rule, values) if rule else None

    def _polished(self, values: Values, deadline: Deadline) -> Any:
        """The rule with wide margins and short numbers for this pattern, if that rule keeps the edits."""
        problem, readout = self.problem, self.readout
        if self.edits.need_the_solution(readout):
            return None
        if not readout.is_one_plane:
            return self.if_kept(readout.rule(problem, values, True, deadline), values)
        # A row that must stay wrong is held on the far side of the plane, as if it had the other label.
        (level,), wrong = readout.levels(problem, values), self._must_be_wrong(values)
        stated = statement_of(problem, replace(self.edits, objective=None), values).problem
        sides = stated.constrained(limits=None).restated(classes=problem.classes ^ wrong)
        plane = widest_plane(sides, level.held | wrong, level.weights, level.offset, deadline)
        if plane is None:
            return None
        rule = problem.rule([(*plane, True)], False)
        candidates = (without_idle_planes(problem, rule), rule)
        return next(
            (each for each in candidates if problem.admits(each) and self.if_kept(each, values)), None
        )

    def _uses_a_tie(self, rule: Any) -> bool:
        """Under a constraint on the offset, bounds hold only for planes that pass through no row."""
        if not (self.readout.is_one_plane and self.edits.limit_the_offset(self.problem)):
            return False
        plane = self.problem.plane_of(rule)
        return bool((self.problem.X @ plane[:-1] == plane[-1])[self.problem.weights > 0].any())

    def _must_be_wrong(self, pattern: Values) -> Mask:
        """The rows that a pattern of one plane calls wrong, and for which an edit depends on that."""
        gains = np.zeros(len(self.problem.X), dtype=bool)
        gains[self.edits.gaining_rows] = True
        gains[gaining_rows_of(self.problem)] = True
        return gains & ~self.readout.held(self.problem, pattern)


def seconds_for_lp(deadline: Deadline) -> float:
    return max(SPARE_SECONDS, deadline.remaining / 10)
