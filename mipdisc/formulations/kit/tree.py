"""The logic of a successive perfect separation tree: Better, Glover and Samorani's 2.1 to 2.8.

    G1, G2    the negative and the positive rows
    x, b      the weights and the offset of each level d = 1, ..., D
    z[d, i]   1 if row i is not held on its side at level d: it goes on or, at level D, is wrong
    y[d]      0 if level d holds all of G1, so that its leaf is pure G2; 1 for the reverse
    v[d, i]   1 if row i ends in that leaf, which releases it from the later levels

With r[d, i] = z[d, i] + the sum of v[h, i] over h < d:

    minimise    sum c_i z[D, i]                                     (2.1)
    subject to  A_i.x[d] - M_i r[d, i] <= b[d] - margin       G1    (2.2)
                A_i.x[d] + M_i r[d, i] >= b[d] + margin       G2    (2.3)
                z[d, i] <= y[d],      v[d, i] <= y[d]         G1    (2.4, 2.6)
                z[d, i] <= 1 - y[d],  v[d, i] <= 1 - y[d]     G2    (2.5, 2.7)
                v[d, i] + z[d, i] <= 1                              (2.8)

The paper's slack in 2.2 and 2.3 has no depth index and, in 2.3, the wrong sign: inequalities replace it.
"""

from collections.abc import Mapping

import numpy as np
import pyomo.environ as pyo

from mipdisc.formulations.kit.algebra import Model, Term, add_common_names, minimise_errors, scorer
from mipdisc.formulations.kit.link import Assignment, Binaries
from mipdisc.formulations.kit.placement import Placed
from mipdisc.formulations.kit.sample import Sample


def add_tree(model: Model, sample: Sample, depth: int, M: Mapping[int, Term], margin: Term) -> None:
    """The variables, the objective, equations 2.2 and 2.3, and the common names."""
    model.G = pyo.Set(initialize=sample.rows)
    model.G1 = pyo.Set(initialize=sample.rows_of(False))
    model.G2 = pyo.Set(initialize=sample.rows_of(True))
    model.levels = pyo.Set(initialize=range(1, depth + 1))
    model.upper = pyo.Set(initialize=range(1, depth))
    model.x = pyo.Var(model.levels, sample.coordinates)
    model.b = pyo.Var(model.levels)
    model.z = pyo.Var(model.levels, model.G, domain=pyo.Binary)
    model.y = pyo.Var(model.upper, domain=pyo.Binary)
    model.v = pyo.Var(model.upper, model.G, bounds=(0, 1))
    x = {d: [model.x[d, j] for j in sample.coordinates] for d in model.levels}
    score = {d: scorer(sample, x[d]) for d in model.levels}

    minimise_errors(model, sample, lambda i: model.z[depth, i])
    model.side_1 = pyo.Constraint(
        model.levels, model.G1, rule=lambda m, d, i: score[d](i) - m.b[d] - M[i] * waiver(m, d, i) <= -margin
    )
    model.side_2 = pyo.Constraint(
        model.levels, model.G2, rule=lambda m, d, i: score[d](i) - m.b[d] + M[i] * waiver(m, d, i) >= margin
    )
    add_common_names(model, sample, [(x[d], model.b[d]) for d in model.levels], lambda i: model.z[depth, i])


def add_printed_logic(model: Model) -> None:
    """Equations 2.4 to 2.8, one family each."""
    upper = model.upper
    model.pure_1 = pyo.Constraint(upper, model.G1, rule=lambda m, d, i: m.z[d, i] <= m.y[d])
    model.pure_2 = pyo.Constraint(upper, model.G2, rule=lambda m, d, i: m.z[d, i] <= 1 - m.y[d])
    model.leaf_1 = pyo.Constraint(upper, model.G1, rule=lambda m, d, i: m.v[d, i] <= m.y[d])
    model.leaf_2 = pyo.Constraint(upper, model.G2, rule=lambda m, d, i: m.v[d, i] <= 1 - m.y[d])
    model.ends_or_goes_on = pyo.Constraint(upper, model.G, rule=lambda m, d, i: m.v[d, i] + m.z[d, i] <= 1)


def add_tight_logic(model: Model) -> None:
    """The same solutions from a third of the rows, with a tighter relaxation: v + z <= y, or 1 - y."""
    upper = model.upper
    model.leaf_1 = pyo.Constraint(upper, model.G1, rule=lambda m, d, i: m.v[d, i] + m.z[d, i] <= m.y[d])
    model.leaf_2 = pyo.Constraint(upper, model.G2, rule=lambda m, d, i: m.v[d, i] + m.z[d, i] <= 1 - m.y[d])


def flag(model: Model, level: int, row: int) -> Term:
    return model.z[level, row]


def waiver(model: Model, level: int, row: int) -> Term:
    return sum((model.v[above, row] for above in range(1, level)), model.z[level, row])


def gives_positive(model: Model, level: int) -> Term:
    return 1 - model.y[level] if level in model.upper else 1


BINARIES = Binaries(flag, waiver, gives_positive)


def assign_tree(model: Model, sample: Sample, planes: list[Placed]) -> Assignment:
    released = np.zeros(len(sample.rows), dtype=bool)
    for d, plane in enumerate(planes, start=1):
        yield from ((model.x[d, j], w) for j, w in enumerate(plane.w.tolist()))
        yield model.b[d], plane.b
        yield from ((model.z[d, i], float(z)) for i, z in sample.by_row(~plane.held & ~released).items())
        if d in model.upper:
            ends = plane.held & ~released & (sample.positive == plane.gives_positive)
            yield model.y[d], float(not plane.gives_positive)
            yield from ((model.v[d, i], float(v)) for i, v in sample.by_row(ends).items())
            released |= ends
