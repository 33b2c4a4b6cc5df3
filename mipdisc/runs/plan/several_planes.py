"""The routes for SPS trees and convex regions: the search of several planes, or a model."""

from mipdisc.errors import InputError
from mipdisc.runs.engines.heuristic import Heuristic, Restarts
from mipdisc.runs.engines.trees import HullBound, QuickTree, TreeSearch
from mipdisc.runs.plan.models import model_steps
from mipdisc.runs.plan.one_plane import plane_steps
from mipdisc.runs.plan.request import START_SHARE, Request
from mipdisc.runs.steps import UNPROVED, Step

BOUND_SHARE = 0.25  # of the time, for each builtin bound that goes before another method
LONGEST_BOUND = 60.0  # seconds for a search before a model, which it must not hold up for ever
MANY_CELLS = 1_000_000  # a larger table is not even prepared for the search


def tree_steps(request: Request) -> list[Step]:
    return model_steps(request) if request.choices.asks_for_model else _search_steps(request, [])


def region_steps(request: Request) -> list[Step]:
    """Glen's model gives no true bound, so the builtin bounds go before it unless a MIP solver is named."""
    choices, hull = request.choices, Step(HullBound(), BOUND_SHARE, if_wrong=UNPROVED)
    if choices.asks_for_mip_solver or choices.model_options.keys() - {"convex"}:
        return model_steps(request)
    if choices.depth == 1:
        return plane_steps(request)
    if (
        choices.solver.name == "builtin" or not choices.formulation
    ):  # a certificate cannot show the hull bound
        return _search_steps(request, [hull] if choices.files.certificate is None else [])
    search = Step(TreeSearch(), BOUND_SHARE, if_wrong=UNPROVED, longest=LONGEST_BOUND)
    return model_steps(request, [] if request.is_cold else [hull, search])


def _search_steps(request: Request, bounds: list[Step]) -> list[Step]:
    """A search that does not close soon makes way for the full heuristic, with about half of the time."""
    certificate, heuristic = request.choices.files.certificate, request.heuristic
    for name, value in vars(request.choices.files).items():
        if value is not None and name != "certificate":
            raise InputError(f"a {name} is for one plane: the search for several runs on threads, in one run")
    if request.problem.X.size > MANY_CELLS and certificate is None and not request.is_cold:
        return [Step(Heuristic(heuristic), START_SHARE), Step(Restarts(heuristic), if_wrong=UNPROVED)]
    start = [Step(QuickTree(), START_SHARE)] if request.runs_heuristic else []
    shares = {"heuristic_share": 0.7, "heuristic_after": 0.15} if request.runs_heuristic else {}
    return [*start, *bounds, Step(TreeSearch(certificate, **shares), if_wrong=UNPROVED if bounds else None)]
