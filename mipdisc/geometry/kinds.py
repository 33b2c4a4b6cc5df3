"""Whether a given rule is of the kind that a run is asked for."""

from mipdisc.geometry.polish import is_sps
from mipdisc.problem import Problem
from mipdisc.rule import Rule


def misfit(problem: Problem, rule: Rule, depth: int, convex: tuple[bool, ...] | None) -> str | None:
    """Why a rule without idle planes is not of this kind, or None if it is.

    `convex` lists the classes (True for the positive one) that a region may hold; None asks for a tree.
    """
    if len(rule.planes) > depth:
        return f"it has {len(rule.planes)} planes, more than {depth}"
    if not problem.admits(rule):
        return "it breaks a side constraint"
    if convex is None:
        return None if is_sps(problem, rule) else "a leaf above its last plane is not pure"
    is_region = all(plane.label != rule.otherwise for plane in rule.planes)
    if len(rule.planes) > 1 and not (is_region and (rule.otherwise == problem.labels[1]) in convex):
        return "it is not a convex region around the class that was asked for"
    return None
