"""The routes for one plane, SPS trees and convex regions: the exact search, unless a model is asked for."""

from collections.abc import Sequence

from mipdisc.errors import InputError
from mipdisc.runs.engines.heuristic import Heuristic, QuickStart
from mipdisc.runs.engines.hull_bound import HullBound
from mipdisc.runs.engines.search import ExactSearch
from mipdisc.runs.plan.models import model_steps
from mipdisc.runs.plan.request import START_SHARE, Request
from mipdisc.runs.steps import UNPROVED, Step

BOUND_SHARE = 0.25  # of the time, for each builtin bound that goes before another method
LONGEST_BOUND = 60.0  # seconds for a search before a model, which it must not hold up for ever


def plane_steps(request: Request) -> list[Step]:
    """For one plane or an SPS tree. A formulation that has prices is searched, unless a model is needed."""
    choices = request.choices
    needs_model = choices.asks_for_mip_solver or choices.model_options.keys() & {"cuts", "big_m"}
    if request.problem.prices and not needs_model:
        return search_steps(request)
    return model_steps(request) if request.choices.asks_for_model else search_steps(request)


def region_steps(request: Request) -> list[Step]:
    """Glen's model gives no true bound, so the builtin bounds go before it unless a MIP solver is named."""
    choices, hull = request.choices, Step(HullBound(), BOUND_SHARE, if_wrong=UNPROVED)
    if choices.asks_for_mip_solver or choices.model_options.keys() - {"convex"}:
        return model_steps(request)
    if choices.depth == 1:
        return plane_steps(request)
    if choices.formulation and choices.solver.name != "builtin":
        search = Step(ExactSearch(), BOUND_SHARE, if_wrong=UNPROVED, longest=LONGEST_BOUND)
        return model_steps(request, [] if request.is_cold else [hull, search])
    # A certificate cannot show the hull bound.
    return search_steps(request, [hull] if choices.files.certificate is None else [])


def search_steps(request: Request, bounds: Sequence[Step] = ()) -> list[Step]:
    """A start, then any steps that give a quick bound, then the exact search."""
    files, heuristic, if_wrong = request.choices.files, request.heuristic, UNPROVED if bounds else None
    if request.problem.constraints and files.certificate is not None:
        raise InputError("a proof under side constraints has no certificate: run it without one")
    if request.problem.prices and files.certificate is not None:
        raise InputError(f"a proof for {request.formulation} has no certificate: run it without one")
    if not request.runs_heuristic:
        return [*bounds, Step(ExactSearch(None, files), if_wrong=if_wrong)]
    if request.choices.heuristic == "paper":  # it runs once and in full, as it was published
        return [Step(Heuristic(heuristic), START_SHARE), Step(ExactSearch(None, files))]
    search = Step(ExactSearch(heuristic, files), if_wrong=if_wrong)
    return [Step(QuickStart(heuristic), START_SHARE), *bounds, search]
