"""Reasons to doubt a solver's bound or its objective."""

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.bounds import closes
from mipdisc.families.planes import OnePlane
from mipdisc.formulations.kit.edits import Edits
from mipdisc.formulations.kit.link import Link
from mipdisc.formulations.kit.sample import Sample
from mipdisc.formulations.kit.side_constraints import gaining_rows_of
from mipdisc.geometry.fragility import fragility
from mipdisc.geometry.frame import whiten
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.solvers.adapter import Adapter

ON_PLANE = 1e-6  # in the model's units, the size of the solvers' feasibility tolerances
NO_REAL_RULE = "the solver's plane breaks a constraint once its wrong rows are recounted"
THINNEST = 2e-5


def not_believed(solver: str, cause: str) -> str:
    return f"The bound of {solver} is not trusted: {cause}."


def big_m_holds(link: Link, edits: Edits) -> bool:
    """Whether each rule that was a solution of the model, and that keeps the edits, is still a solution.

    A builder's claim is about the wrong rows only: for each rule there is a solution with no more of them.
    Its plane may have another scale and offset. So limits on `wrong` that cannot gain from a false 1 keep the
    claim, whatever variables of the user's own they have. So do limits on the direction of a single plane, if
    the model has a coordinate for each feature. The others need a model that can widen its big-M.
    """
    problem, terms = link.sample.problem, [limit.terms for limit in edits.limits]
    if problem.prices and edits:  # such a model's big-M comes from a solution, which an edit may exclude
        return False
    if edits.objective or edits.alterations or any(t.is_internal or not t.is_linear for t in terms):
        return False
    own_plane = problem.constraints.plane
    is_one_plane = isinstance(link.family, OnePlane)
    if own_plane or any(t.plane for t in terms):
        has_every_direction = len(link.sample.coordinates) == len(problem.features)
        on_offset = edits.limit_the_offset(problem) or (own_plane and own_plane.on_offset)
        is_mixed = edits.depends_on_scale or any(t.plane and t.variables for t in terms)
        if on_offset or is_mixed or not (is_one_plane and has_every_direction):
            return False
    has_gains = len(edits.gaining_rows) or len(gaining_rows_of(problem))
    return not has_gains or bool(is_one_plane and link.widening and link.margin.fallback)


def scale_trouble(sample: Sample, adapter: Adapter) -> str | None:
    """A warning if the model's numbers span a range at which solvers prove false optima."""
    costs, X = sample.problem.weights[sample.home >= 0], sample.problem.X[sample.source]
    cause = fragility(X, whiten(X))
    if costs.max() > adapter.cost_range * costs.min():
        cause = f"the weights differ by a factor above {adapter.cost_range:g}"
    elif sample.thinness < THINNEST:
        cause = "a far outlier, or nearly dependent columns, put the rows within its tolerances of each other"
    return cause and not_believed(adapter.name, cause)


def false_claim(
    problem: Problem, slacks: Floats, objective: float, rule: Rule | None, counted: str = "objective"
) -> str | None:
    """A warning if the solver's objective is below the real errors of its planes, which have these slacks."""
    if rule is None or closes(objective, problem.errors(rule)):
        return None
    on_plane, leaking = np.abs(slacks) <= ON_PLANE, slacks < -ON_PLANE
    return (
        f"The solver's {counted} is {objective:g}, but its own solution makes {problem.errors(rule):g} "
        f"errors: of the rows that it counts as right, {np.count_nonzero(on_plane)} lie on the "
        f"plane and {np.count_nonzero(leaking)} are on the wrong side, which its tolerances let pass. "
        "A larger margin avoids this, as does the formulation strong."
    )
