"""Cuts for the tree of `tree.py`, from the rows that are sure to reach each plane.

A pure plane cannot take a row that lies in the convex hull of the other class's rows that reach it. For each
class, let g be 1 if the first plane gives that class, and R[d] the rows that are then sure to reach level d.

    z[d, i] >= g + (1 if level d gives the class of row i) - 1      i in R[d + 1]
    v[d, i] <= 1 - g                                                i in R[d + 1]
    sum of z[D, i] over a conflict >= g                             conflicts in R[D]
    sum c_i z[D, i] >= sum over the classes of g x the bound of their covering LP

What holds for both classes is written once, with 1 for g, and such a v is fixed at 0. At depth 2 a conflict
may also hold rows that the first plane can take, each with its v, and those rows form cliques:

    sum of v[1, i] over rows no two of which can be taken together <= g
"""

import numpy as np
import pyomo.environ as pyo

from mipdisc.arrays import Mask
from mipdisc.deadline import Deadline
from mipdisc.formulations.kit import tree
from mipdisc.formulations.kit.algebra import Model, Term
from mipdisc.formulations.kit.link import Link
from mipdisc.problem import Problem
from mipdisc.search.trees.covering import TreeCover, tree_cover
from mipdisc.search.trees.hulls import enclosed

COST_RANGE = 1e4  # past this ratio of costs, a solver could drop the least of them from a row


def add_reaching_cuts(model: Model, link: Link, deadline: Deadline) -> None:
    """Cuts that the deadline cuts short are weaker, but still valid."""
    problem, depth = link.sample.problem, link.family.depth
    first = tree.gives_positive(model, 1)
    cases = {True: first, False: 1 - first}
    reaching = _reaching(problem, depth, deadline.share(0.5))
    model.reaching = pyo.ConstraintList()
    for level in model.upper:
        _add_passing(model, link, level, cases, {gives: reaching[gives][level] for gives in cases})
    last = {gives: rows[-1] for gives, rows in reaching.items()}
    covers = {}
    for gives, share in ((True, 0.5), (False, 1.0)):
        takeable = (problem.weights > 0) & ~last[gives] & (depth == 2)
        covers[gives] = tree_cover(problem, last[gives], takeable, deadline.share(share))
    _add_covers(model, link, cases, last, covers)
    _add_bound(model, link, sum(covers[gives].bound * case for gives, case in cases.items()))


def _reaching(problem: Problem, depth: int, deadline: Deadline) -> dict[bool, list[Mask]]:
    """By the first plane's class, the rows that are sure to reach each level, from the first."""
    live = problem.weights > 0
    inner = enclosed(problem, live, deadline)
    reaching = {gives: [live, inner | (live & (problem.y != gives))] for gives in (True, False)}
    for levels in reaching.values():
        while len(levels) < depth:
            levels.append(enclosed(problem, levels[-1], deadline))
    return reaching


def _add_passing(
    model: Model, link: Link, level: int, cases: dict[bool, Term], passing: dict[bool, Mask]
) -> None:
    """Rows that are sure to go on from this level are not held in its leaf."""
    sample, gives_positive = link.sample, tree.gives_positive(model, level)
    for row, source, positive in zip(sample.rows, sample.source, sample.positive, strict=True):
        own = gives_positive if positive else 1 - gives_positive
        sure = [case for gives, case in cases.items() if passing[gives][source]]
        if len(sure) == 2:
            model.v[level, row].setub(0)
            model.reaching.add(model.z[level, row] >= own)
        elif sure and level > 1:  # at level 1 these are the rows of the other class
            model.reaching.add(model.v[level, row] <= 1 - sure[0])
            model.reaching.add(model.z[level, row] >= sure[0] + own - 1)


def _add_covers(
    model: Model, link: Link, cases: dict[bool, Term], last: dict[bool, Mask], covers: dict[bool, TreeCover]
) -> None:
    sample, depth = link.sample, link.family.depth
    named = np.array(sample.rows)[sample.home]  # for each of the problem's rows, the model's
    for gives, case in cases.items():
        for conflict in covers[gives].conflicts:
            wrong = sum(model.z[depth, row] for row in named[conflict].tolist())
            taken = sum(model.v[1, row] for row in named[conflict[~last[gives][conflict]]].tolist())
            always = (last[not gives] | ~last[gives])[conflict].all()
            model.reaching.add(wrong + taken >= (1 if always else case))
        for clique in covers[gives].cliques:
            model.reaching.add(sum(model.v[1, row] for row in named[clique].tolist()) <= case)


def _add_bound(model: Model, link: Link, bound: Term) -> None:
    """Without this row, a first plane that is half of each class would halve the root bound."""
    sample, heaviest = link.sample, float(link.sample.costs.max())
    if heaviest <= COST_RANGE * sample.costs.min():
        shares = sample.by_row(sample.costs / heaviest)
        errors = sum(share * model.z[link.family.depth, row] for row, share in shares.items())
        model.reaching.add(errors >= (1 - 1e-6) / heaviest * bound)
