"""Step 2 of a run, plan: all routing, all refusals of a combination, and each step's share of the time.

`FAMILIES` says which of this folder's routes a family takes.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from mipdisc.errors import InputError
from mipdisc.families import Family
from mipdisc.families.machines import Machines
from mipdisc.families.names import named_family
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.families.planes import ConvexRegion, OnePlane, PlaneList, SpsTree
from mipdisc.heuristics import Method
from mipdisc.heuristics.machines import machine_search
from mipdisc.heuristics.oblique_trees import oblique_search
from mipdisc.heuristics.one_plane import plane_search
from mipdisc.heuristics.paper import paper_search
from mipdisc.heuristics.plane_lists import tree_search
from mipdisc.problem import Problem
from mipdisc.runs.engines.heuristic import Heuristic
from mipdisc.runs.plan.classes import asks_for_readable_tree, machine_steps, oblique_steps, readable_steps
from mipdisc.runs.plan.models import formulation_named, own_start
from mipdisc.runs.plan.planes import plane_steps, region_steps
from mipdisc.runs.plan.request import Choices, Request
from mipdisc.runs.question import Question
from mipdisc.runs.steps import Step

__all__ = ["Choices", "family_of", "plan", "priced", "usual_formulation"]


class Methods(NamedTuple):
    heuristic: Method
    formulation: str  # the model that is built when the user names none
    route: Callable[[Request], list[Step]]


FAMILIES: dict[type[Family], Methods] = {
    OnePlane: Methods(plane_search, "strong", plane_steps),
    SpsTree: Methods(tree_search, "strong", plane_steps),
    ConvexRegion: Methods(tree_search, "glen", region_steps),
    Machines: Methods(machine_search, "gehrlein", machine_steps),
    ObliqueTrees: Methods(oblique_search, "oct", oblique_steps),
}


def family_of(problem: Problem, choices: Choices) -> Family:
    """The kind of rule that the user asked for: by its name, through a formulation, or by default."""
    family = named_family(problem, choices.family, choices.depth)
    if choices.formulation is None and not choices.model_options:
        return family
    formulation = formulation_named(choices.formulation or FAMILIES[type(family)].formulation)
    modelled = formulation.family(problem, formulation.checked(choices.depth, choices.model_options))
    if choices.family is not None and type(modelled) is not type(family):
        raise InputError(
            f"the formulation {formulation.name} is not a model of the family {choices.family!r}: "
            "give only one of the two"
        )
    return modelled


def priced(problem: Problem, choices: Choices) -> Problem:
    """The problem under the prices of the formulation that the user named, if that formulation has any."""
    if choices.formulation is None:
        return problem
    formulation = formulation_named(choices.formulation)
    return formulation.priced(problem, formulation.checked(choices.depth, choices.model_options))


def usual_formulation(problem: Problem, depth: int) -> str:
    """The model for these classes and this depth, when the user names none."""
    return FAMILIES[type(named_family(problem, None, depth))].formulation


def plan(question: Question, choices: Choices, seconds: float = math.inf) -> list[Step]:
    """The steps that answer the question within these seconds. It runs nothing, and needs no solver."""
    methods = FAMILIES[type(question.family)]
    heuristic = methods.heuristic if choices.heuristic == "walk" else _papers_heuristic(question)
    if question.problem.prices and choices.formulation:
        if choices.heuristic != "walk":
            raise InputError(
                f"the paper's VNS counts errors only: use the heuristic 'walk' for {choices.formulation}"
            )
        heuristic = formulation_named(choices.formulation).heuristic or heuristic
    request = Request(question, choices, heuristic, choices.formulation or methods.formulation, seconds)
    if asks_for_readable_tree(request):
        return readable_steps(request)
    if not choices.heuristic_only:
        return methods.route(request)
    if choices.start == "none":
        raise InputError(
            "heuristic_only runs only the heuristic, and a cold run skips it: choose one of the two"
        )
    choices.refuse_files("a heuristic-only run")
    return [Step(own_start(request) or Heuristic(heuristic))]


def _papers_heuristic(question: Question) -> Method:
    family = question.family
    if question.problem.constraints or family.depth > 1 or not isinstance(family, PlaneList):
        raise InputError(
            "the paper's VNS finds one plane without side constraints, for two classes: "
            "use the heuristic 'walk'"
        )
    return paper_search
