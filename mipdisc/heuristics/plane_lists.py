"""The heuristic for SPS trees and convex regions, as a source of rules in the user's units."""

from collections.abc import Iterator
from functools import partial

from mipdisc.families import Family
from mipdisc.families.planes import ConvexRegion
from mipdisc.geometry.polish import polish
from mipdisc.heuristics.effort import Effort, Offer, Search
from mipdisc.heuristics.embedding import Embedding
from mipdisc.heuristics.one_plane import offer_quick_rule, plane_rules, plane_search
from mipdisc.heuristics.sps_trees import PlaneListSearch, Tree
from mipdisc.problem import Problem
from mipdisc.rule import Rule


def tree_search(problem: Problem, family: Family, start: Rule | None, effort: Effort, offer: Offer) -> Search:
    if family.depth == 1:
        return plane_search(problem, family, start, effort, offer)
    offer_quick_rule(problem, effort, offer)
    single = Embedding.of(problem, effort.deadline)
    embedding = Embedding.of(problem, effort.deadline, cancel=False) if single.cancelled else single
    convex = family.inside if isinstance(family, ConvexRegion) else None
    return partial(tree_rules, single, embedding, family.depth, convex, start)


def tree_rules(
    single: Embedding,
    embedding: Embedding,
    depth: int,
    convex: tuple[bool, ...] | None,
    start: Rule | None,
    effort: Effort,
) -> Iterator[Rule]:
    """Find one plane, and then add one plane at a time.

    A run thus begins by repeating every shallower run of the same seed, so more planes are never worse.
    """
    for rule in plane_rules(single, start, effort.in_half_the_time()):
        yield rule
    kinds: tuple[bool | None, ...] = convex or (None,)
    trees = {kind: Tree((embedding.point(rule.planes[0]),), (not kind,)) for kind in kinds}
    stages = [(planes, kind) for planes in range(2, depth + 1) for kind in kinds]
    for planes, kind in stages:
        search = PlaneListSearch(embedding.subproblem, kind)
        known = [trees[kind], *_as_trees(embedding, start, planes, kind)]
        trees[kind] = min(map(search.counted, known), key=lambda tree: tree.errors)
        if embedding.subproblem.dimension == 1 or effort.expired or trees[kind].errors <= single.cancelled:
            return
        # A shallower run would end by polishing this rule, which can gain a row. This run must not be worse.
        yield polish(
            embedding.problem, embedding.rule(trees[kind].points, trees[kind].gives), effort.deadline
        )
        stage = effort if (planes, kind) == stages[-1] else effort.in_half_the_time()
        for tree in search.search(trees[kind], planes, stage):
            trees[kind] = tree
            yield embedding.rule(tree.points, tree.gives)
            if tree.errors <= single.cancelled:
                return


def _as_trees(embedding: Embedding, start: Rule | None, depth: int, convex: bool | None) -> Iterator[Tree]:
    """The start, if it is a rule of several planes that this stage can build on."""
    positive = embedding.problem.labels[1]
    if start and 1 < len(start.planes) <= depth and convex in (None, start.otherwise == positive):
        yield Tree(
            tuple(map(embedding.point, start.planes)),
            tuple(plane.label == positive for plane in start.planes),
        )
