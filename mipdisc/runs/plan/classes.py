"""The routes for linear machines and oblique trees, which take any number of classes."""

import math
from dataclasses import replace

from mipdisc.families import coefficients
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.geometry.rows import distinct_rows
from mipdisc.heuristics.oblique_trees import readable_search
from mipdisc.runs.engines.class_bounds import ClassPairs, RowCountBound
from mipdisc.runs.engines.heuristic import ConstantRule, Heuristic, Restarts
from mipdisc.runs.engines.oblique_trees import ContreeMissing, OneColumnProof, ReadableTree, contree_can_bound
from mipdisc.runs.plan.models import MANY_COEFFICIENTS, mip, model_steps, start_steps
from mipdisc.runs.plan.request import Request
from mipdisc.runs.steps import UNPROVED, Step
from mipdisc.solvers import contree

# Past these limits no solver closes the model in a minute, so one is built only on request.
FEW_WRONG = 10
ERRORS_TIMES_PARAMETERS = 400  # a machine of few weights and offsets can have more wrong rows
DEEP_TREE_ROWS = 25  # distinct rows, for a tree of three levels or more

MODEL_ONLY = {"margin", "cuts"}  # the options of a tree that mean nothing to its heuristic
PAIRS_SHARE = 0.5  # of the time, for the bound from pairs of classes
PAIRS_SHARE_BEFORE_MODEL = 0.25
CONTREE_SHARE = 0.85  # of the time; the rest goes to a better tree if ConTree does not finish
BUDGET_BEFORE_CONTREE = 0.05  # for the tree that Ctrl-C would return, since ConTree has one only at its end


def machine_steps(request: Request) -> list[Step]:
    parameters = (len(request.problem.labels) - 1) * (len(request.problem.features) + 1)
    few_wrong = max(FEW_WRONG, ERRORS_TIMES_PARAMETERS // parameters)
    return _steps(request, request.choices.asks_for_model, few_wrong)


def oblique_steps(request: Request) -> list[Step]:
    choices, problem = request.choices, request.problem
    is_in_reach = (
        choices.depth <= 2 or len(distinct_rows(problem.X[problem.weights > 0])[0]) <= DEEP_TREE_ROWS
    )
    steps = _steps(request, _asks_for_tree_model(request), FEW_WRONG if is_in_reach else 0)
    if not _suits_contree(request):
        return steps
    if not contree.installed_version():
        return [*steps, replace(steps[-1], engine=ContreeMissing())]
    first = [Step(Heuristic(request.heuristic, BUDGET_BEFORE_CONTREE), 0.2)] if request.runs_heuristic else []
    proof = [Step(RowCountBound()), Step(OneColumnProof(), CONTREE_SHARE, if_wrong=UNPROVED)]
    return [*first, *proof, *(replace(step, if_wrong=step.if_wrong or UNPROVED) for step in steps)]


def asks_for_readable_tree(request: Request) -> bool:
    """A limit on the columns, or a model, asks for the fewest errors, whatever `fewest_errors` says."""
    if request.choices.fewest_errors or not isinstance(request.question.family, ObliqueTrees):
        return False
    is_limited = request.problem.constraints.max_features or len(request.problem.features) == 1
    return request.runs_heuristic and not (is_limited or _asks_for_tree_model(request))


def readable_steps(request: Request) -> list[Step]:
    request.choices.refuse_builtin("an oblique tree")
    if request.choices.heuristic_only:
        return [Step(Heuristic(readable_search))]
    return [Step(RowCountBound()), Step(ReadableTree())]


def _asks_for_tree_model(request: Request) -> bool:
    choices = request.choices
    return bool(
        choices.formulation or choices.asks_for_mip_solver or MODEL_ONLY & choices.model_options.keys()
    )


def _suits_contree(request: Request) -> bool:
    if request.is_cold or _asks_for_tree_model(request) or request.problem.constraints.max_features != 1:
        return False
    return not request.is_one_point and contree_can_bound(request.problem)


def _steps(request: Request, asks_for_model: bool, few_wrong: int) -> list[Step]:
    request.choices.refuse_builtin("a linear machine or an oblique tree")
    if request.is_cold:  # which measures the model alone
        return model_steps(request)
    if asks_for_model:
        return model_steps(request, _bounds(request, PAIRS_SHARE_BEFORE_MODEL))
    if request.is_one_point:
        return [Step(ConstantRule())]
    bounds, restarts = _bounds(request, PAIRS_SHARE), Restarts(request.heuristic)
    size = coefficients(request.problem, request.question.family.planes(request.problem))
    if not few_wrong or size > MANY_COEFFICIENTS:
        first = [Step(Heuristic(request.heuristic))] if request.runs_heuristic else []
        return [*first, *bounds, Step(restarts, if_wrong=UNPROVED)]
    few, many = (0, few_wrong), (few_wrong + 1, math.inf)
    return [*start_steps(request), *bounds, Step(mip(request), if_wrong=few), Step(restarts, if_wrong=many)]


def _bounds(request: Request, share: float) -> list[Step]:
    """The bounds that need no model."""
    pairs = Step(ClassPairs(), share, if_wrong=UNPROVED)
    return [Step(RowCountBound()), pairs] if request.question.family.depth == 1 else [Step(RowCountBound())]
