"""The conflicts of the search's root, as cuts for the model `hard_margin`."""

import numpy as np

from mipdisc.arrays import Ints
from mipdisc.deadline import Deadline
from mipdisc.geometry.margin_frame import margin_rule
from mipdisc.heuristics import find_rule
from mipdisc.heuristics.margins import margin_search
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.search.conflicts.space import MAX_NODE_WORK, node_work
from mipdisc.search.margins.space import MarginSpace
from mipdisc.search.space import Guide, Task
from mipdisc.search.ticks import Scale


def root_conflicts(problem: Problem, deadline: Deadline, guide: Rule | None) -> tuple[list[Ints], float]:
    """Sets of rows of which no optimal plane keeps all, and a bound on the objective.

    The sets conflict for every norm that a plane can afford if it is to match a known rule. So the cuts keep
    an optimum, but not every poor solution of the model.
    """
    rule = find_rule(problem, deadline.unlogged(), method=margin_search, budget=0.02, start=guide)
    scale, known = Scale.of(problem), problem.objective(rule)
    rows, hint = scale.rows(problem), Guide(problem.plane_of(rule), int(problem.charged(rule).sum()))
    if not known or node_work(len(rows), min(rows.points.shape), hint.wrong_rows) > MAX_NODE_WORK:
        return [], 0.0
    space, cutoff = MarginSpace.of(problem, rows, scale.unit), known * (1 + 1e-4) / scale.unit
    task = Task(
        space=space,
        nodes=space.roots(hint),
        cutoff=cutoff,
        work=1.0,  # which allows one node
        incumbent=np.array([cutoff]),
        stop=np.array([False]),
        guide=hint,
    )
    report = task.perform()
    children = report.open
    if not children or not children[0].subtree.conflicts:
        return [], 0.0
    (members, free, _), source = children[0].subtree.conflicts, space.frame.table.source
    conflicts = [source[literals[literals >= 0] >> 1] for literals in members[free > 0]]
    # The node may have found a better plane, and then sought only planes that beat it. No cut may
    # exclude that plane.
    found = (margin_rule(problem, w, offset) for w, offset, _ in report.planes or ())
    rule = min([rule, *found], key=problem.objective)
    charged = problem.charged(rule)
    conflicts = [conflict for conflict in conflicts if charged[conflict].any()]
    return conflicts, min(problem.objective(rule), space.cone.tick_price * children[0].subtree.bound)
