"""Gehrlein's (1986) model of a linear machine. This is a reconstruction: the paper was not available.

    x_i, y_i    a row, on whitened features, and its class; equal rows of one class are merged
    a_k, b_k    the weights and the offset of class k, whose score is f_k(x) = a_k.x - b_k
    z_i         1 for a wrong row, which costs c_i

    minimise    sum c_i z_i
    subject to  f_{y_i}(x_i) - f_k(x_i) + M_ik z_i >= margin        for every other class k
                f_0 = 0,    -1 <= a_kj, b_k <= 1,    z binary
                sum of z_i over a conflict >= 1
                sum of c_i z_i over a class <= its cap          if it has one

Subtracting f_0 from every score and shrinking them all changes no prediction, so every machine fits the box.
There |f_k(x_i)| <= |x_i|_1 + 1, and M_ik is the margin plus that much for each of the two classes that is not
0.

With a margin every solution is a real machine, but narrow machines are left out, so the bound is the model's
alone. At margin 0 every machine is a solution and the bound is a true one, but scores can all tie, and only
the cuts hold it up. So `solve` first works at margin 0, and cuts off each false optimum by its conflicts. It
goes back to the margin if that takes too long.
"""

import numpy as np
import pyomo.environ as pyo

from mipdisc.families.machines import Machines, scores_of
from mipdisc.formulations.kit.algebra import Assignment, Model, add_common_names, minimise_errors, scorer
from mipdisc.formulations.kit.builder import finish, formulation
from mipdisc.formulations.kit.link import PROOF_SHARE, Link, proof_first
from mipdisc.formulations.kit.sample import sample_of
from mipdisc.formulations.kit.scaling import whitened
from mipdisc.formulations.kit.side_constraints import add_error_caps
from mipdisc.geometry.machine_margin import leads_of
from mipdisc.problem import Problem
from mipdisc.rule.machine import LinearMachine


@formulation("gehrlein", family=lambda problem, options: Machines(), side_constraints=True, for_proofs=True)
def build_gehrlein(problem: Problem, *, margin: float | None = None, cuts: bool = True) -> Model:
    """A linear machine, for any number of classes.

    Args:
        problem: The table, its weights and any caps on a class's errors.
        margin: A fixed margin, for one solve. By default it is 1e-3, and `solve` first seeks a proof at 0.
        cuts: Whether to add the conflict cuts that raise the root bound.
    """
    # At margin 0 the solutions are of no use as rules, so those rounds must leave time over.
    family, (epsilon, rounds, scope) = Machines(), proof_first(margin, PROOF_SHARE)
    family.require_able(problem)
    sample = sample_of(problem, whitened, depth=family.planes(problem), merge=True)
    y, size = sample.by_row(sample.classes), sample.by_row(np.abs(sample.points).sum(axis=1) + 1)

    model = pyo.ConcreteModel("gehrlein")
    model.margin = pyo.Param(initialize=epsilon, mutable=True)
    model.classes = pyo.Set(initialize=range(len(problem.labels)))
    model.rivals = pyo.Set(initialize=[(i, k) for i in sample.rows for k in model.classes if k != y[i]])
    model.a = pyo.Var(model.classes, sample.coordinates, bounds=(-1, 1))
    model.b = pyo.Var(model.classes, bounds=(-1, 1))
    model.z = pyo.Var(sample.rows, domain=pyo.Binary)
    a = [[model.a[k, j] for j in sample.coordinates] for k in model.classes]
    for variable in (*a[0], model.b[0]):
        variable.bounds = (0, 0)
    products = [scorer(sample, weights) for weights in a]

    def highest(m: Model, i: int, k: int) -> object:
        own, other = (products[g](i) - m.b[g] for g in (y[i], k))
        M = epsilon + size[i] * ((y[i] > 0) + (k > 0))
        return own - other + M * m.z[i] >= m.margin

    minimise_errors(model, sample, model.z)
    model.highest = pyo.Constraint(model.rivals, rule=highest)
    add_error_caps(model, sample, model.z)
    add_common_names(
        model, sample, {label: (a[k], model.b[k]) for k, label in enumerate(problem.labels)}, model.z
    )
    return finish(model, sample, family=family, assign=_assign, margin=rounds, scope=scope)


def _assign(model: Model, link: Link, rule: LinearMachine) -> Assignment:
    """Shrink the machine into the box. Rows that are then inside the margin are given up."""
    sample = link.sample
    weights, offsets = scores_of(sample.problem, rule)
    planes = map(sample.scaling.plane, weights - weights[0], offsets - offsets[0])
    numbers = np.array([np.append(*plane) for plane in planes])
    numbers /= np.abs(numbers).max() or 1.0
    a, b = numbers[:, :-1], numbers[:, -1]
    narrow = leads_of(sample.points @ a.T - b, sample.classes).min(axis=1) < model.margin.value - 1e-10
    wrong = sample.problem.wrong(rule)[sample.source] | narrow
    yield from zip(model.a.values(), a.ravel().tolist(), strict=True)
    yield from zip(model.b.values(), b.tolist(), strict=True)
    yield from zip(model.z.values(), wrong.astype(float).tolist(), strict=True)
