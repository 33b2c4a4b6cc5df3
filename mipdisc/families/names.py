"""The families by the names that users give to `fit` and to `kit.formulation`."""

from collections.abc import Callable

from mipdisc.errors import InputError, require_choice
from mipdisc.families import Family
from mipdisc.families.machines import Machines
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.families.planes import ConvexRegion, OnePlane, plane_or_tree
from mipdisc.problem import Problem

NAMED_FAMILIES: dict[str, Callable[[int], Family]] = {
    "plane": OnePlane,
    "sps": plane_or_tree,
    "region": ConvexRegion,
    "machine": Machines,
    "tree": ObliqueTrees,
}


def named_family(problem: Problem, name: str | None, depth: int) -> Family:
    """Without a name, the usual family for these classes and this depth."""
    if name is None:
        name = "sps" if len(problem.labels) == 2 else "machine" if depth == 1 else "tree"
    require_choice("family", name, tuple(NAMED_FAMILIES))
    if name in ("plane", "machine") and depth > 1:
        raise InputError(
            f"a {name} has no depth: leave the depth out, or choose the family sps, region or tree"
        )
    return NAMED_FAMILIES[name](depth)
