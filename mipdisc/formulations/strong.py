"""Our formulation: LW's normalisation on whitened features, with a tight M, conflict cuts and margin 0.

    s_i     +1 for a positive row and -1 for a negative one; equal rows of one class are merged
    w, b    the weights, with max|w| = 1, and the offset
    z       1 for a wrong row
    M_i     the largest 1-norm distance from row i to the other class, plus twice the margin

    minimise    sum c_i z_i
    subject to  s_i (w.x_i - b) + M_i z_i >= margin
                sum of z_i over a conflict >= 1

The model is built with a small margin, so that each of its solutions is a real rule wherever it is solved.
That margin excludes the planes that pass closer to a row, so `solve` lowers it to 0, where every real rule
is a solution and the bound is a true one. A solution may then put rows on its plane. `solve` cuts it off with
conflicts among those rows, and raises the margin again only if that goes on for too long.

M_i is valid once the offset lies where the scores of the two classes overlap, and moving it there makes no
row wrong. If a constraint forbids that move, every M_i grows by `widening`, the largest of those distances.

Several planes use the same parts in the tree of `tree.py`, with the cuts of `reaching.py`.
"""

import numpy as np
import pyomo.environ as pyo

from mipdisc.bounds import Scope
from mipdisc.errors import require_whole
from mipdisc.families.planes import plane_or_tree
from mipdisc.formulations.kit import tree
from mipdisc.formulations.kit.algebra import (
    Model,
    Term,
    add_common_names,
    add_faces,
    assign_faces,
    minimise_errors,
    scorer,
)
from mipdisc.formulations.kit.big_m import reach, safe_margin
from mipdisc.formulations.kit.builder import finish, formulation
from mipdisc.formulations.kit.link import Assignment, Binaries, Link, Margin
from mipdisc.formulations.kit.placement import axis, place
from mipdisc.formulations.kit.registry import require_number
from mipdisc.formulations.kit.sample import Sample, sample_of
from mipdisc.formulations.kit.scaling import shifted, standardised, whitened
from mipdisc.formulations.kit.side_constraints import (
    add_side_constraints,
    assign_side,
    grid_step,
    spare_direction,
)
from mipdisc.problem import Problem
from mipdisc.rule import Rule

LEAST_MARGIN = 1e-4  # a hundred times the solvers' feasibility tolerances


@formulation("strong", side_constraints=True, for_proofs=True)
def build_strong(
    problem: Problem, *, depth: int = 1, margin: float | None = None, cuts: bool = True
) -> Model:
    """The default formulation, for one plane or an SPS tree.

    Args:
        problem: The table, its weights and its side constraints.
        depth: The number of planes.
        margin: A fixed margin, for one solve. By default it is just above the solvers' tolerances, and
            `solve` first seeks a proof at 0.
        cuts: Whether to add the conflict cuts that raise the root bound.
    """
    constraints, family = problem.constraints, plane_or_tree(require_whole("depth", depth, 1))
    family.require_able(problem)
    scale = shifted if constraints.integer_weights else standardised if constraints.on_weights else whitened
    sample = sample_of(problem, scale, depth=depth, merge=True)
    distances = reach(sample, 1) * (constraints.integer_weights or 1)
    harmless, fallback = 0.0, max(LEAST_MARGIN, safe_margin(distances.max()))
    if constraints.integer_weights:
        harmless = 0.499 * grid_step(problem.X[sample.source])
        fallback = max(harmless, safe_margin(np.median(distances)))
    if margin is not None:
        require_number("margin", margin, zero=True)
    first, last = (harmless, fallback) if margin is None else (margin, margin)

    model = pyo.ConcreteModel("strong")
    model.margin = pyo.Param(initialize=last, mutable=True)
    model.widening = pyo.Param(initialize=0.0, mutable=True)
    M = {row: size + model.widening for row, size in sample.by_row(distances + 2 * last).items()}
    if depth == 1:
        _add_plane(model, sample, M)
    else:
        _add_tree(model, sample, M, depth, last)
    return finish(
        model,
        sample,
        family=family,
        assign=_assign_plane if depth == 1 else _assign_tree,
        binaries=Binaries() if depth == 1 else tree.BINARIES,
        margin=Margin(first, fallback if margin is None else None),
        scope=Scope.FAMILY if first <= harmless else Scope.MODEL,
        widening=float(distances.max()) + 2 * last,
    )


def _add_plane(model: Model, sample: Sample, M: dict[int, Term]) -> None:
    K = sample.problem.constraints.integer_weights
    model.positive = pyo.Set(initialize=sample.rows_of(True))
    model.negative = pyo.Set(initialize=sample.rows_of(False))
    model.w = pyo.Var(sample.coordinates, domain=pyo.Integers if K else pyo.Reals, bounds=(-(K or 1), K or 1))
    model.b = pyo.Var()
    model.z = pyo.Var(sample.rows, domain=pyo.Binary)
    w = list(model.w.values())
    score = scorer(sample, w)

    minimise_errors(model, sample, model.z.__getitem__)
    model.above = pyo.Constraint(model.positive, rule=lambda m, i: score(i) - m.b + M[i] * m.z[i] >= m.margin)
    model.below = pyo.Constraint(
        model.negative, rule=lambda m, i: score(i) - m.b - M[i] * m.z[i] <= -m.margin
    )
    add_faces(model, w, K or 1)
    add_side_constraints(model, sample, w, model.z, K or 1)
    add_common_names(model, sample, [(w, model.b)], model.z.__getitem__)


def _add_tree(model: Model, sample: Sample, M: dict[int, Term], depth: int, margin: float) -> None:
    tree.add_tree(model, sample, depth, M, model.margin)
    tree.add_tight_logic(model)
    extent = float(np.abs(sample.points).sum(axis=1).max()) + margin
    model.faces = pyo.Block(model.levels)
    for d in model.levels:
        weights = [model.x[d, j] for j in sample.coordinates]
        for weight in weights:
            weight.bounds = (-1, 1)
        model.b[d].bounds = (-extent, extent)
        add_faces(model.faces[d], weights)


def _assign_plane(model: Model, link: Link, rule: Rule) -> Assignment:
    sample, margin = link.sample, model.margin.value
    (plane,) = place(sample, rule, 1, spare_direction(sample))
    if not sample.problem.constraints.integer_weights:
        plane = plane.normalised(np.inf)
    if (plane.slacks(sample)[plane.held] < margin).any():
        plane = plane.centred(sample)
    plane = plane.within_overlap(sample, margin).keeping(sample, margin)
    yield from zip(model.w.values(), plane.w.tolist(), strict=True)
    yield model.b, plane.b
    yield from zip(model.z.values(), (1.0 - plane.held).tolist(), strict=True)
    yield from assign_faces(model, plane.w)
    yield from assign_side(model, sample, plane.w)


def _assign_tree(model: Model, link: Link, rule: Rule) -> Assignment:
    sample, margin = link.sample, model.margin.value
    placed = place(sample, rule, link.family.depth, axis(sample))
    planes = [plane.normalised(np.inf).within_overlap(sample, margin) for plane in placed]
    planes[-1] = planes[-1].keeping(sample, margin)
    yield from tree.assign_tree(model, sample, planes)
    for d, plane in enumerate(planes, start=1):
        yield from assign_faces(model.faces[d], plane.w)
