"""The route through a model, which every family has. Pyomo is imported only when it is taken."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mipdisc.clock import not_counted
from mipdisc.heuristics.one_plane import plane_search
from mipdisc.runs.engines.heuristic import ConstantRule, Heuristic, SizedStart
from mipdisc.runs.engines.own_start import OwnStart
from mipdisc.runs.plan.request import START_SHARE, Request
from mipdisc.runs.steps import Engine, Step

if TYPE_CHECKING:
    from mipdisc.formulations.kit.registry import Formulation

MANY_COEFFICIENTS = 200_000  # no solver closes a larger model, so one is built only if the user asks for it
A_MODEL = "a formulation, a MIP solver or their options"


def model_steps(request: Request, bounds: Sequence[Step] = ()) -> list[Step]:
    """A start, then any steps that bound the errors without the model, then the model."""
    request.choices.refuse_builtin(A_MODEL)
    engine = mip(request)
    if request.is_one_point:
        return [Step(ConstantRule())]
    with not_counted():
        from mipdisc.formulations.kit.sample import require_modest

    steps = [*start_steps(request), *bounds, Step(engine)]
    require_modest(request.problem, request.question.family.planes(request.problem))
    return steps


def start_steps(request: Request) -> list[Step]:
    """The heuristic that goes before a model. It gets all the time if half is too short to build one."""
    formulation, own = formulation_named(request.formulation), own_start(request)
    with not_counted():
        from mipdisc.formulations.kit.sample import build_seconds

    formulation.require_able(request.problem)
    if not request.runs_heuristic or not (own or formulation.counts_errors or formulation.prices):
        return []
    needed = build_seconds(request.problem, request.question.family.planes(request.problem))
    share = START_SHARE if needed < (1 - START_SHARE) * request.seconds else 1.0
    return [Step(own or _heuristic(request), share)]


def _heuristic(request: Request) -> Engine:
    is_plain = request.heuristic is plane_search and not request.problem.constraints
    return SizedStart() if is_plain else Heuristic(request.heuristic)


def own_start(request: Request) -> OwnStart | None:
    """The heuristic that the named formulation declares, if it declares one."""
    name, options = request.choices.formulation, request.choices.model_options
    if name is None or (formulation := formulation_named(name)).start is None:
        return None
    formulation.require_able(request.problem)
    return OwnStart(formulation, formulation.checked(request.question.family.depth, options))


def mip(request: Request) -> Engine:
    formulation, choices = formulation_named(request.formulation), request.choices
    with not_counted():
        from mipdisc.runs.engines.mip.engine import Mip

    options = formulation.checked(request.question.family.depth, choices.model_options)
    is_full = request.runs_heuristic and choices.heuristic == "walk" and request.question.settings.budget >= 1
    if is_full and formulation.start is None:
        return Mip(formulation.name, options, choices.solver, after_full_heuristic=True)
    return Mip(formulation.name, options, choices.solver, repair=Heuristic(request.heuristic))


def depth_of(formulation: str | None, given: int | None) -> int:
    """The depth that the user gave, or else the default of the formulation that was named."""
    if formulation is None:
        return 1 if given is None else given
    return formulation_named(formulation).depth_for(given)


def formulation_named(name: str) -> "Formulation":
    with not_counted():  # Pyomo takes a second to import
        from mipdisc.formulations.kit import registry

    return registry.formulation_named(name)
