"""The route for one plane: conflicts, boxes or cells, unless the user asks for a model."""

import math
from dataclasses import replace

import numpy as np

from mipdisc.errors import InputError
from mipdisc.heuristics.paper import paper_search
from mipdisc.problem import Problem
from mipdisc.runs.engines.conflicts import NO_FILES, ConflictSearch, Unconstrained
from mipdisc.runs.engines.heuristic import ConstantRule, Heuristic, QuickStart, Restarts
from mipdisc.runs.engines.parts import PartSearch
from mipdisc.runs.plan.models import MANY_COEFFICIENTS, mip, model_steps
from mipdisc.runs.plan.request import START_SHARE, Request
from mipdisc.runs.steps import UNPROVED, Either, Engine, Step, WithFallback
from mipdisc.search.checkpoints import OF_PARTS, saved_format

# For 1 to 7 features, the wrong rows above which boxes are quicker than conflicts. Side constraints make the
# conflict search slower, or repeat it for each subset, so boxes then take over sooner.
BOXES_ABOVE = (250, 250, 200, 150, 120, 120, 150)
CONSTRAINED_BOXES_ABOVE = (40, 40, 40, 40, 50, 80, 120)
COLD_FACTOR = 5  # a cold run is judged by a constant rule, which gets about this many times more rows wrong
FEW_VALUES = 32  # in a column that suits the cell bound
MOST_COLUMNS = 1_000  # for the cell bound, whose clustering takes the cube of their number
MANY_SUBSETS = 300  # from which the cell bound is worth compiling
MANY_WRONG = 200  # no solver closes a model with more wrong rows
FIRST_SEARCH_SHARE = 0.6  # of the time, for a search that goes before a MIP
BEFORE_MIP = 120  # the most seconds for that search


def plane_steps(request: Request) -> list[Step]:
    if request.choices.asks_for_model:
        return model_steps(request)
    return _constrained_steps(request) if request.problem.constraints else _search_steps(request)


def _search_steps(request: Request) -> list[Step]:
    """The search needs only a short heuristic first, since it runs more of it if the proof takes long."""
    if not request.runs_heuristic:
        return [Step(_search(request, improve=False))]
    if request.heuristic is paper_search:
        return [Step(Heuristic(paper_search), START_SHARE), Step(_search(request, improve=False))]
    return [Step(QuickStart(), START_SHARE), Step(_search(request, improve=True))]


def _search(request: Request, *, improve: bool) -> Engine:
    """Boxes for few features and many wrong rows. Only conflicts give a certificate."""
    files = request.choices.files
    (rows, features), saved = request.problem.X.shape, saved_format(files.checkpoint)
    conflicts, unsaved = ConflictSearch(files, improve), replace(files, checkpoint=None)
    boxes = WithFallback(PartSearch(files, improve), ConflictSearch(unsaved, improve))
    if saved == OF_PARTS and files.certificate is None:
        return boxes
    if saved or files.certificate is not None or not 0 < features <= len(BOXES_ABOVE):
        return conflicts
    few_wrong = BOXES_ABOVE[features - 1] * (COLD_FACTOR if request.is_cold else 1)
    return Either(conflicts, few_wrong, boxes) if rows > 2 * few_wrong else conflicts


def _constrained_steps(request: Request) -> list[Step]:
    """The search by parts. Unless it was asked for by name, other methods get a turn if it fails."""
    problem, choices, is_warm = request.problem, request.choices, request.runs_heuristic
    if choices.files.certificate is not None:
        raise InputError("a proof under side constraints has no certificate: drop the certificate")
    if request.is_one_point:
        return [Step(ConstantRule())]
    search = PartSearch(choices.files, is_warm, CONSTRAINED_BOXES_ABOVE, cells=_suits_cells(problem))
    steps = [Step(QuickStart(), START_SHARE)] if is_warm else []
    if choices.solver.name == "builtin" or choices.files != NO_FILES:
        return [*steps, Step(search)]
    few, rest = (0, MANY_WRONG), UNPROVED
    if np.count_nonzero(problem.weights) * (len(problem.features) + 2) <= MANY_COEFFICIENTS:
        rest = (MANY_WRONG + 1, math.inf)
        steps.append(Step(search, FIRST_SEARCH_SHARE, if_wrong=few, longest=BEFORE_MIP))
        steps += [Step(Heuristic(request.heuristic), START_SHARE, if_wrong=few)] if is_warm else []
        steps.append(Step(mip(request), if_wrong=few))
    if request.is_cold:
        return [*steps, Step(search, if_wrong=rest)]
    steps += [Step(search, 0.9, if_wrong=rest), Step(Unconstrained(), 0.7, if_wrong=rest)]
    return [*steps, Step(Restarts(request.heuristic), if_wrong=rest)]


def _suits_cells(problem: Problem) -> bool:
    """Whether there are many subsets, and most columns take few values in a sample of the rows."""
    size, sample = problem.constraints.max_features, np.sort(problem.X[:: 1 + len(problem.X) // 500], axis=0)
    if (
        not size
        or len(problem.columns) > MOST_COLUMNS
        or math.comb(len(problem.columns), size) < MANY_SUBSETS
    ):
        return False
    changes = np.bincount(problem.column_of, np.count_nonzero(np.diff(sample, axis=0), axis=0))
    return bool(np.mean(changes < FEW_VALUES) > 0.6)
