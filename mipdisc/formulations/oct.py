"""Bertsimas and Dunn's (2017) model of an oblique tree, OCT-H. This is a reconstruction, without the paper.

The root is node 1, and branch node m has the children 2m, below its plane, and 2m + 1, above it.

    x_i, y_i    a row and its class; it stands for n_i equal rows, which together cost w_i
    a_m, b_m    the plane of branch node m
    c_kt        1 if leaf t gives class k
    r_it, q_it  1 if row i is at leaf t and counted as right, or as wrong; z_it = r_it + q_it
    z_im        the sum of z_it over the leaves under node m, and likewise r_im
    e_i         1 for a wrong row
    M_i         the largest 1-norm distance from row i to any other, plus twice the margin

    minimise    sum w_i e_i
    subject to  sum_t r_it + e_i = 1,    r_it <= c_{y_i t},    sum_k c_kt <= 1
                a_m.x_i - b_m <= -margin + M_i (1 - z_{i,2m})
                a_m.x_i - b_m >=  margin - M_i (1 - z_{i,2m+1})
                -1 <= a_mj <= 1, and a binary f_mj chooses one that equals 1

Mirroring a split swaps its branches, so every tree has that form, and an offset within the range of the
scores, for which M_i is valid. A node that does not split sends every row below. Where a wrong row goes
matters only to `min_leaf` and `split_price`, so without them q = 0. With either, sum_t q_it = e_i. With
l_t = sum_k c_kt for a leaf that is used, and d_m = 1 if node m splits:

    min_leaf    z_it <= l_t,    sum_i n_i z_it >= min_leaf l_t
    price       z_{i,2m+1} <= d_m,    d_m <= d of its parent,    R_m = sum_i w_i r_im
                R_m - (sum of w_i z_im over class k) >= price (sum of d from m down) + step d_m

The last row says that a branch saves more than the price of its splits, against a leaf of any class k. The
step is the least amount by which a saving can exceed a price. `max_features` has a binary for each node and
column, and a cap on a class's errors is one row on its e_i.

OCT-H places every row and counts the errors by leaf, with a second big-M; we count them by row. It bounds the
1-norm of a_m, on features in [0, 1]; ours are whitened, or standardised under `max_features`. It has the
price in its objective; ours stays the errors, so that a bound is a bound on those.

With a margin every solution is a real tree, and the bound is the model's alone. At margin 0 every tree is a
solution and the bound is a true one, but a row on a plane can go either way. So `solve` first works at margin
0, and cuts off each false optimum as in `kit/cuts/oblique.py`. It goes back to the margin if that takes too
many rounds.
"""

import math

import numpy as np
import pyomo.environ as pyo

from mipdisc.arrays import Mask
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.formulations.kit.algebra import (
    Assignment,
    Model,
    Term,
    add_common_names,
    dot,
    minimise_errors,
    scorer,
)
from mipdisc.formulations.kit.big_m import farthest
from mipdisc.formulations.kit.builder import finish, formulation
from mipdisc.formulations.kit.link import Link, proof_first
from mipdisc.formulations.kit.placement import axis
from mipdisc.formulations.kit.readout import leaves_under
from mipdisc.formulations.kit.registry import Options
from mipdisc.formulations.kit.sample import Sample, sample_of
from mipdisc.formulations.kit.scaling import standardised, whitened
from mipdisc.formulations.kit.side_constraints import add_error_caps, add_weight_limits, assign_side
from mipdisc.problem import Problem
from mipdisc.rule.tree import Leaf, Node, ObliqueTree, Split


def _family(problem: Problem, options: Options) -> ObliqueTrees:
    return ObliqueTrees(options.get("depth", 1), options.get("min_leaf", 1), options.get("split_price", 0.0))


@formulation("oct", family=_family, side_constraints=True, for_proofs=True)
def build_oct(
    problem: Problem,
    *,
    depth: int = 1,
    min_leaf: int = 1,
    split_price: float = 0.0,
    margin: float | None = None,
    cuts: bool = True,
) -> Model:
    """An oblique tree, for any number of classes.

    Args:
        problem: The table, its weights, any caps on errors, and any `max_features`, which limits each split.
        depth: The number of levels.
        min_leaf: The least number of rows at a leaf.
        split_price: Every branch must save more than this many errors for each of its splits.
        margin: A fixed margin, for one solve. By default it is 1e-3, and `solve` first seeks a proof at 0.
        cuts: Whether to add conflict cuts at the root.
    """
    family, (epsilon, rounds, scope) = ObliqueTrees(depth, min_leaf, split_price), proof_first(margin)
    family.require_able(problem)
    scale = standardised if problem.constraints.max_features else whitened
    sample = sample_of(problem, scale, depth=family.planes(problem), merge=True)
    y = sample.by_row(sample.classes)
    M = sample.by_row(farthest(sample.points, sample.points, 1) + 2 * epsilon)
    extent = float(np.abs(sample.points).sum(axis=1).max()) + epsilon

    model = pyo.ConcreteModel("oct")
    model.margin = pyo.Param(initialize=epsilon, mutable=True)
    rows = model.rows = pyo.Set(initialize=sample.rows)
    classes = model.classes = pyo.Set(initialize=range(len(problem.labels)))
    branches = model.branches = pyo.Set(initialize=range(1, 2**depth))
    leaves = model.leaves = pyo.Set(initialize=leaves_under(1, depth))
    model.e = pyo.Var(rows, domain=pyo.Binary)
    model.c = pyo.Var(classes, leaves, domain=pyo.Binary)
    model.r = pyo.Var(rows, leaves, domain=pyo.Binary)
    if family.places_wrong_rows:
        model.q = pyo.Var(rows, leaves, domain=pyo.Binary)
        model.placed = pyo.Constraint(rows, rule=lambda m, i: sum(m.q[i, t] for t in leaves) == m.e[i])
    at = (model.r, model.q) if family.places_wrong_rows else (model.r,)
    under = {node: leaves_under(node, depth) for node in (*branches, *leaves)}
    model.z = pyo.Expression(
        rows, list(under), rule=lambda _, i, m: sum(v[i, t] for v in at for t in under[m])
    )
    model.split = pyo.Block(branches)
    for split in model.split.values():
        _add_plane(split, sample, extent)
    product = {m: scorer(sample, split.a) for m, split in model.split.items()}

    def below(_: Model, i: int, m: int) -> object:
        return product[m](i) - model.split[m].b - M[i] * (1 - model.z[i, 2 * m]) <= -model.margin

    def above(_: Model, i: int, m: int) -> object:
        return product[m](i) - model.split[m].b + M[i] * (1 - model.z[i, 2 * m + 1]) >= model.margin

    minimise_errors(model, sample, model.e)
    model.right_or_wrong = pyo.Constraint(
        rows, rule=lambda m, i: sum(m.r[i, t] for t in leaves) + m.e[i] == 1
    )
    model.own_class = pyo.Constraint(rows, leaves, rule=lambda m, i, t: m.r[i, t] <= m.c[y[i], t])
    model.one_class = pyo.Constraint(leaves, rule=lambda m, t: sum(m.c[k, t] for k in classes) <= 1)
    model.below = pyo.Constraint(rows, branches, rule=below)
    model.above = pyo.Constraint(rows, branches, rule=above)
    add_error_caps(model, sample, model.e)
    if min_leaf > 1:
        _add_min_leaf(model, sample, min_leaf)
    if split_price:
        _add_price(model, sample, depth, float(split_price))
    add_common_names(model, sample, {m: (split.a, split.b) for m, split in model.split.items()}, model.e)
    return finish(model, sample, family=family, assign=_assign, margin=rounds, scope=scope)


def _add_plane(split: Model, sample: Sample, extent: float) -> None:
    split.a = pyo.Var(sample.coordinates, bounds=(-1, 1))
    split.b = pyo.Var(bounds=(-extent, extent))
    split.f = pyo.Var(sample.coordinates, domain=pyo.Binary)
    split.face = pyo.Constraint(sample.coordinates, rule=lambda s, j: s.a[j] >= 2 * s.f[j] - 1)
    split.one_face = pyo.Constraint(expr=sum(split.f.values()) == 1)
    add_weight_limits(split, sample, list(split.a.values()), 1)


def _add_min_leaf(model: Model, sample: Sample, min_leaf: int) -> None:
    n = sample.by_row(np.bincount(sample.home[sample.home >= 0]))
    least = min(min_leaf, sum(n.values()))  # a tree of one leaf is always allowed
    model.l = pyo.Expression(model.leaves, rule=lambda m, t: sum(m.c[k, t] for k in m.classes))
    model.occupied = pyo.Constraint(model.rows, model.leaves, rule=lambda m, i, t: m.z[i, t] <= m.l[t])
    model.min_leaf = pyo.Constraint(
        model.leaves, rule=lambda m, t: sum(n[i] * m.z[i, t] for i in m.rows) >= least * m.l[t]
    )


def _add_price(model: Model, sample: Sample, depth: int, price: float) -> None:
    """The rows are divided by the largest cost, to bring them near 1."""
    heaviest, unit = float(sample.costs.max()), sample.problem.unit
    price = min(price, float(sample.costs.sum()))  # no split is worth that much
    w, y = sample.by_row(sample.costs / heaviest), sample.by_row(sample.classes)
    prices = [price * splits for splits in model.branches]
    step = min((math.floor(p / unit * (1 + 1e-13)) + 1) * unit - p for p in prices) if unit else 0.0
    model.d = pyo.Var(model.branches, domain=pyo.Binary)
    model.R = pyo.Var(model.branches, domain=pyo.NonNegativeReals)

    def right(_: Model, m: int) -> object:
        return model.R[m] == sum(dot(w.values(), [model.r[i, t] for i in w]) for t in leaves_under(m, depth))

    def splits_from(m: int) -> Term:
        return model.d[m] + splits_from(2 * m) + splits_from(2 * m + 1) if m in model.branches else 0

    def worth(_: Model, m: int, k: int) -> object:
        as_one_leaf = sum(w[i] * model.z[i, m] for i in w if y[i] == k)
        return model.R[m] - as_one_leaf >= price / heaviest * splits_from(m) + step / heaviest * model.d[m]

    model.splits = pyo.Constraint(
        model.rows, model.branches, rule=lambda _, i, m: model.z[i, 2 * m + 1] <= model.d[m]
    )
    model.parent = pyo.Constraint(range(2, 2**depth), rule=lambda _, m: model.d[m] <= model.d[m // 2])
    model.right = pyo.Constraint(model.branches, rule=right)
    model.worth = pyo.Constraint(model.branches, model.classes, rule=worth)


def _assign(model: Model, link: Link, rule: ObliqueTree) -> Assignment:
    """Rows inside the margin are given up, which makes a solution unless every row must be placed."""
    sample, problem, margin = link.sample, link.sample.problem, model.margin.value
    places_all, right = model.component("q") is not None, ~problem.wrong(rule)[sample.source]
    placed = right | places_all
    arrived: dict[int, tuple[Node, Mask]] = {1: (rule.root, np.ones(len(right), dtype=bool))}
    for m, split in model.split.items():
        node, here = arrived[m]
        a, taken, below, above = axis(sample), np.zeros(len(here), dtype=bool), node, node
        if isinstance(node, Split):
            a = sample.scaling.plane(np.array(node.weights), 0)[0]
            taken = node.takes(problem.X[sample.source])
            a, below, above = a / np.abs(a).max(), node.below, node.above
            if a.max() < 1:  # mirror the split
                a, taken, below, above = -a, ~taken, above, below
        scores = sample.points @ a
        low = scores[here & placed & ~taken].max(initial=scores.min() - 2 * margin)
        high = scores[here & placed & taken].min(initial=scores.max() + 2 * margin)
        b = float(np.clip((low + high) / 2, scores.min() - margin, scores.max() + margin))
        right &= places_all | ~here | (np.abs(scores - b) >= margin - 1e-10)
        arrived[2 * m], arrived[2 * m + 1] = (below, here & ~taken), (above, here & taken)
        yield from zip(split.a.values(), a.tolist(), strict=True)
        yield split.b, b
        yield from ((f, float(j == a.argmax())) for j, f in split.f.items())
        yield from assign_side(split, sample, a)
        if model.component("d") is not None:
            yield model.d[m], float((here & taken).any())
            yield model.R[m], float(sample.costs[here & right].sum() / sample.costs.max())
    yield from zip(model.e.values(), (1.0 - right).tolist(), strict=True)
    for t in model.leaves:
        leaf, here = arrived[t]
        assert isinstance(leaf, Leaf)
        yield from (
            (model.c[k, t], float(here.any() and label == leaf.label))
            for k, label in enumerate(problem.labels)
        )
        yield from ((model.r[i, t], float(x)) for i, x in sample.by_row(here & right).items())
        if places_all:
            yield from ((model.q[i, t], float(x)) for i, x in sample.by_row(here & ~right).items())
