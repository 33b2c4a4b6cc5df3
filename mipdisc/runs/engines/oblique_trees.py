"""The engines that only oblique trees have: the readable tree, and the proof for one-column splits."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mipdisc.arrays import Ints
from mipdisc.bounds import Bound
from mipdisc.deadline import Deadline
from mipdisc.errors import extra_command
from mipdisc.families import NotInFamilyError
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.geometry.frame import OutOfTime
from mipdisc.geometry.one_column import Orderings, lists_every_split
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.oblique_trees import readable_search
from mipdisc.problem import Problem
from mipdisc.rule.base import BaseRule
from mipdisc.rule.tree import Leaf, Node
from mipdisc.runs.engines.heuristic import Heuristic
from mipdisc.runs.outcome import Ending, Outcome
from mipdisc.runs.question import Question
from mipdisc.runs.steps import Engine
from mipdisc.solvers import contree

MOST_COPIES = 20  # of a row on average, that may stand in for its weight
FEW_TERMS = (
    "this tree was chosen to have few terms; --fewest-errors looks for the tree with the fewest errors"
)


@dataclass(frozen=True)
class ReadableTree(Engine):
    """The heuristic under a price on terms. No proof follows, since another tree may have fewer errors."""

    def run(self, question: Question, incumbent: BaseRule | None, deadline: Deadline) -> Outcome:
        outcome = Heuristic(readable_search).run(question, incumbent, deadline)
        if outcome.ending is not Ending.HEURISTIC:
            return outcome
        return replace(outcome, ending=Ending.STOPPED, stop_reason=FEW_TERMS)


@dataclass(frozen=True)
class OneColumnProof(Engine):
    """ConTree's best tree of one-column splits, recounted. The problem must pass `contree_can_bound`.

    ConTree knows nothing of a least leaf size, a price or a cap. These only take trees away, so its optimum
    is still a lower bound, but its tree counts only if it keeps them.
    """

    def run(self, question: Question, incumbent: BaseRule | None, deadline: Deadline) -> Outcome:
        problem, family, bound = question.problem, question.family, Bound()
        with deadline.log.phase("solve"), suppress(OutOfTime):
            rows = _copies(problem)
            orderings = Orderings.of(Rows.of(problem).only(rows), problem.column_of, deadline)
            answer = contree.best_tree(orderings.ranks.T, problem.classes[rows], family.depth, deadline)
            if answer.failure:
                deadline.log.warn(f"ConTree failed, so the tree is the heuristic's: {answer.failure}")
            tree = ObliqueTrees(family.depth).pruned(problem.part(), _node(answer.tree, orderings, problem))
            if answer.is_proved:
                bound = Bound(problem.errors(tree), doubts=_doubts())
            with suppress(NotInFamilyError):
                tree = family.adopt(problem, tree)
                tree = family.polish(problem, tree, deadline) if question.settings.polish else tree
                incumbent = problem.best(incumbent, tree)
                deadline.log.report(incumbent=problem.errors(incumbent or tree))
        ending = Ending.STOPPED.unless_expired(deadline)
        return Outcome(rule=incumbent, ending=ending, bound=bound, solver="contree")


@dataclass(frozen=True)
class ContreeMissing(Engine):
    """Says why a tree of one-column splits was not proved."""

    def run(self, question: Question, incumbent: BaseRule | None, deadline: Deadline) -> Outcome:
        ending = Ending.STOPPED.unless_expired(deadline)
        reason = f"a proof needs ConTree: {extra_command('trees')}" if ending is Ending.STOPPED else None
        return Outcome(rule=incumbent, ending=ending, stop_reason=reason)


def contree_can_bound(problem: Problem) -> bool:
    """Whether ConTree can be given every one-column split, and the weights as copies of the rows."""
    live = problem.weights > 0
    most = min(MOST_COPIES * np.count_nonzero(live), contree.MOST_ROWS)
    if problem.unit is None or problem.weights.sum() / problem.unit > most:
        return False
    return lists_every_split(problem.X[live], problem.column_of)


def _copies(problem: Problem) -> Ints:
    """Each row once for each unit of its weight."""
    assert problem.unit
    return np.repeat(np.arange(len(problem.X)), (problem.weights / problem.unit).round().astype(np.int64))


def _node(nested: list[Any] | None, orderings: Orderings, problem: Problem) -> Node:
    if nested is None:
        return Leaf(problem.labels[0])  # pruning gives each leaf its class
    ordering, rank, above, below = nested
    return orderings.split(ordering, rank, _node(above, orderings, problem), _node(below, orderings, problem))


def _doubts() -> tuple[str, ...]:
    if (version := contree.installed_version()) in contree.TESTED:
        return ()
    return (
        f"The bound of pycontree {version} is not used, since only {contree.TESTED[-1]} has been tested.",
    )
