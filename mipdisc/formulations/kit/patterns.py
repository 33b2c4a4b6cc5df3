"""How a user's model of several planes says which rows each plane decides.

For one plane or a linear machine, `wrong` says it all. A list of planes and a tree have more binaries, which
the builder names with `add_levels` or `add_leaves`. From those we read a solution's rule, set a start, and
write cuts.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyomo.environ as pyo

from mipdisc.arrays import Mask
from mipdisc.errors import InputError
from mipdisc.families import Family
from mipdisc.families.machines import Machines
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.families.planes import ConvexRegion
from mipdisc.formulations.kit.algebra import Assignment, Model, Term
from mipdisc.formulations.kit.link import Binaries, Link, assign_wrong, set_binary
from mipdisc.formulations.kit.placement import axis, place
from mipdisc.formulations.kit.readout import leaves_under
from mipdisc.formulations.kit.sample import Sample
from mipdisc.rule import Rule
from mipdisc.rule.tree import Leaf, Node, ObliqueTree, Split


def add_levels(
    model: Model, sample: Sample, held: Callable[[int, int], Term], gives_positive: Callable[[int], Term]
) -> None:
    """Name the binaries of an SPS tree or a convex region, after `add_common_names`.

    Each term is a binary variable, 1 minus such a variable, or a constant.

    Args:
        model: The Pyomo model.
        sample: The rows that it was built on.
        held: From a level, counted from 1, and a row to a term that is 1 only if the model keeps the row on
            its own class's side of that level's plane.
        gives_positive: From a level to a term that is 1 if the rows that its plane takes get the positive
            class, and 0 if they get the negative class. The last plane decides between the two classes.
    """
    levels = range(1, _count_planes(model) + 1)
    model.mipdisc_released = pyo.Expression(levels, sample.rows, rule=lambda _, d, row: 1 - held(d, row))
    model.mipdisc_gives_positive = pyo.Expression(levels, rule=lambda _, d: 1 * gives_positive(d))


def add_leaves(
    model: Model, sample: Sample, at_leaf: Callable[[int, int], Term], leaf_class: Callable[[int, int], Term]
) -> None:
    """Name the binaries of an oblique tree, after `add_common_names`.

    The root is node 1. Node m has the children 2m, below its plane, and 2m + 1, above it. So a tree of depth
    2 has the planes 1 to 3 and the leaves 4 to 7.

    Args:
        model: The Pyomo model.
        sample: The rows that it was built on.
        at_leaf: From a row and a leaf to a term that is 1 only if the planes send the row there. It must be 1
            at some leaf for every row that is not `wrong`.
        leaf_class: From a class, as its position in `problem.labels`, and a leaf to a term that is 1 if the
            leaf gives that class.
    """
    leaves, classes = leaves_under(1, _count_planes(model).bit_length()), range(len(sample.problem.labels))
    model.mipdisc_at_leaf = pyo.Expression(sample.rows, leaves, rule=lambda _, row, t: at_leaf(row, t))
    model.mipdisc_leaf_class = pyo.Expression(classes, leaves, rule=lambda _, k, t: leaf_class(k, t))


def link_for_family(model: Model, link: Link, family: Family, name: str) -> Link:
    """The link of a user's model, once its planes and binaries are seen to be those of its family."""
    labels, count = link.sample.problem.labels, _count_planes(model)
    is_tree = isinstance(family, ObliqueTrees)
    if isinstance(family, Machines):
        if not model.offset.is_indexed() or set(model.offset) != set(labels):
            raise InputError(
                f"{name} models a linear machine here, so give add_common_names a dict with a plane for each "
                "label. For another kind of rule, declare the family in @formulation"
            )
        return replace(link, family=family)
    if count != (needed := 2**family.depth - 1 if is_tree else family.depth):
        raise InputError(
            f"{name} gives add_common_names {count} planes, but its family has {needed} at depth "
            f"{family.depth}: give the builder the option depth, and declare the family in @formulation"
        )
    if model.offset.is_indexed() and list(model.offset) != list(range(1, count + 1)):
        raise InputError(f"{name} must number its planes from 1, in order, or declare the family machine")
    declared = "mipdisc_at_leaf" if is_tree else "mipdisc_released"
    if model.component(declared) is None:
        if count == 1 and not is_tree:
            return replace(link, family=family)
        needed_call = "add_leaves" if is_tree else "add_levels"
        raise InputError(f"{name} must say which rows its planes decide: call {needed_call} before finish")
    default = _assign_leaves if is_tree else _assign_levels
    return replace(
        link,
        family=family,
        binaries=Binaries(_released, None, _gives_positive, _at_leaf, _leaf_class),
        assign=default if link.assign is assign_wrong else link.assign,
    )


def _count_planes(model: Model) -> int:
    if model.component("offset") is None:
        raise InputError("the model has no planes yet: call add_common_names first")
    return len(model.offset)


def _released(model: Model, level: int, row: int) -> Term:
    return model.mipdisc_released[level, row]


def _gives_positive(model: Model, level: int) -> Term:
    return model.mipdisc_gives_positive[level]


def _at_leaf(model: Model, row: int, leaf: int) -> Term:
    return model.mipdisc_at_leaf[row, leaf]


def _leaf_class(model: Model, k: int, leaf: int) -> Term:
    return model.mipdisc_leaf_class[k, leaf]


def _assign_levels(model: Model, link: Link, rule: Rule) -> Assignment:
    """Set the binaries of the rows that reach each plane. The solver finds the other variables."""
    sample, inside = link.sample, None
    if isinstance(link.family, ConvexRegion) and (first := _gives_positive(model, 1)).is_fixed():
        inside = not pyo.value(first)
    elif len(rule.planes) > 0:
        inside = rule.planes[0].label != sample.problem.labels[1]
    arriving = np.ones(len(sample.rows), dtype=bool)
    for level, plane in enumerate(place(sample, rule, link.family.depth, axis(sample), inside), start=1):
        yield from set_binary(_gives_positive(model, level), plane.gives_positive)
        for row, is_held in zip(np.array(sample.rows)[arriving].tolist(), plane.held[arriving], strict=True):
            yield from set_binary(_released(model, level, row), not is_held)
        arriving &= plane.held != (sample.positive == plane.gives_positive)
    yield from assign_wrong(model, link, rule)  # last, since one binary may serve as `wrong` and as a flag


def _assign_leaves(model: Model, link: Link, rule: ObliqueTree) -> Assignment:
    """Label the leaves and place the right rows. Whether a wrong row has a leaf is left to the model."""
    sample, problem, depth = link.sample, link.sample.problem, link.family.depth
    X, right = problem.X[sample.source], ~problem.wrong(rule)[sample.source]
    arrived: dict[int, tuple[Node, Mask]] = {1: (rule.root, np.ones(len(X), dtype=bool))}
    for m in range(1, 2**depth):
        node, here = arrived[m]
        taken, below, above = np.zeros(len(X), dtype=bool), node, node  # an early leaf sends every row below
        if isinstance(node, Split):
            taken, below, above = node.takes(X), node.below, node.above
        arrived[2 * m], arrived[2 * m + 1] = (below, here & ~taken), (above, here & taken)
    for t in leaves_under(1, depth):
        leaf, here = arrived[t]
        assert isinstance(leaf, Leaf)
        for k, label in enumerate(problem.labels):
            yield from set_binary(_leaf_class(model, k, t), label == leaf.label)
        for row, is_here, is_right in zip(sample.rows, here, right, strict=True):
            if is_right or not is_here:
                yield from set_binary(_at_leaf(model, row, t), is_here)
    yield from assign_wrong(model, link, rule)
