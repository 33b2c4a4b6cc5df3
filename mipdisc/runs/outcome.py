"""Step 4 of a run, conclude: merge what the engines found, recount the rule, and name the status."""

import math
import warnings
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np

from mipdisc.arrays import Label, Mask
from mipdisc.bounds import Bound, closes, proves, true_bound
from mipdisc.deadline import Deadline
from mipdisc.disparity import disparities, rates_by_group
from mipdisc.display import errors_text
from mipdisc.errors import MipdiscWarning
from mipdisc.families.planes import OnePlane
from mipdisc.problem import Problem
from mipdisc.result import ModelSize, Result, Tally
from mipdisc.run_log import RunLog

# A loop over runs that keeps each result's warnings sets this to False. Unlike a warnings filter, it holds
# for one thread only.
RAISES_WARNINGS = ContextVar("RAISES_WARNINGS", default=True)


class Ending(StrEnum):
    """Why an engine stopped, least conclusive first. It is the status, unless the bound proves the rule."""

    INTERRUPTED = "interrupted"
    TIME_LIMIT = "time_limit"
    STOPPED = "stopped"
    OPTIMAL_FOR_MODEL = "optimal_for_model"
    HEURISTIC = "heuristic"
    INFEASIBLE = "infeasible"

    def unless_expired(self, deadline: Deadline) -> "Ending":
        """This ending, or that of Ctrl-C or the clock if one of them came first."""
        if deadline.interrupted:
            return Ending.INTERRUPTED
        return Ending.TIME_LIMIT if deadline.expired else self


class StopReason(StrEnum):
    """The reasons for the status `stopped` that later steps act on. Any other reason is plain text."""

    GAP = "gap"
    NUMERICAL_TROUBLE = "numerical trouble"
    MODEL_INFEASIBLE = (
        "the solver calls the model infeasible; its sign, normalisation, margin or rounding can be the cause"
    )
    OUT_OF_REACH = "a proof is out of reach"


@dataclass(kw_only=True)
class Outcome:
    """What an engine found. The fields after `bound` are those of `Result`.

    `bound` is a bound on `Problem.objective`, which is the errors unless the problem has prices. The fields
    `objective` and `objective_bound` are for an objective of the user's own, in an edited model.
    """

    rule: Any  # of the question's family, or None
    ending: Ending
    own_objective: bool = False  # another objective chose the rule, so fewer errors do not displace it
    bound: Bound = field(default_factory=Bound)
    stop_reason: StopReason | str | None = None
    objective: float | None = None
    objective_bound: float | None = None
    model_objective: float | None = None
    model_bound: float | None = None
    solver: str | None = None
    formulation: str | None = None
    warm_mode: str | None = None
    model_size: ModelSize | None = None
    nodes: int | None = None
    certified: bool | None = None
    unwritten: tuple[str, ...] = ()

    def settles(self, problem: Problem) -> bool:
        """Whether the rule is proved optimal, or there is proved to be none."""
        if self.rule is None:
            return self.ending is Ending.INFEASIBLE
        return proves(problem, true_bound(problem, self.bound), problem.objective(self.rule))


def merge(problem: Problem, earlier: Outcome, later: Outcome) -> Outcome:
    """The better rule, the higher true bound, and the later ending. Figures of one solver add up."""
    merged = replace(
        later,
        rule=(later.own_objective and later.rule) or problem.best(later.rule, earlier.rule),
        bound=max(later.bound, earlier.bound, key=lambda bound: true_bound(problem, bound)),
    )
    if earlier.solver == later.solver:
        merged.nodes = later.nodes if earlier.nodes is None else earlier.nodes + (later.nodes or 0)
        merged.warm_mode = earlier.warm_mode or later.warm_mode
        merged.model_size = earlier.model_size or later.model_size
        if later.model_objective is None:
            merged.model_objective = earlier.model_objective
        if later.model_bound is None:
            merged.model_bound = earlier.model_bound
    return merged


def conclude(problem: Problem, outcome: Outcome, log: RunLog) -> Result:
    """Recount the rule, settle the status, and raise the run's warnings."""
    details = {name: v.item() if isinstance(v, np.generic) else v for name, v in vars(outcome).items()}
    rule, status = details.pop("rule"), details.pop("ending").value
    bound = true_bound(problem, details.pop("bound"), log)
    del details["own_objective"]
    errors = objective = misclassified = None
    if rule is not None:
        rule = _clear_of_margin(problem, rule)
        wrong, leaves = problem.wrong(rule), rule.leaves(problem.X)
        errors, misclassified = math.fsum(problem.weights[wrong]), np.count_nonzero(problem.weights[wrong])
        details["leaves"] = tuple(
            _tally(problem, label, leaves == i, wrong) for i, label in enumerate(rule.leaf_labels)
        )
        details["classes"] = tuple(
            _tally(problem, label, problem.classes == i, wrong) for i, label in enumerate(problem.labels)
        )
        if by_group := problem.by_group(rule):
            details |= {"group_rates": rates_by_group(by_group), "disparity": disparities(by_group)}
        objective = problem.objective(rule) if problem.prices else errors
        if not (proves(problem, objective, bound) if problem.prices else closes(errors, bound)):
            real = f"has the objective {objective:g}" if problem.prices else f"makes {errors_text(errors)}"
            log.warn(f"The bound {bound:g} was discarded as numerically false: a rule {real}.")
            status, bound, details["stop_reason"] = Ending.STOPPED.value, 0.0, StopReason.NUMERICAL_TROUBLE
        is_optimal = proves(problem, bound, objective)
        bound = objective if closes(bound, objective, problem.unit) else bound
        if outcome.objective is not None:
            is_optimal = outcome.objective == outcome.objective_bound
        if is_optimal:
            status, details["stop_reason"] = "optimal", None
    if outcome.objective is None and (problem.prices or not outcome.own_objective):
        details |= {
            "objective": None if objective is None else _tidy(objective),
            "objective_bound": _tidy(bound),
        }
    details["stop_reason"] = details["stop_reason"] and str(details["stop_reason"])
    log.bound = min(log.bound, bound)  # the last report is of the result, even if a bound was discarded
    if problem.prices:
        log.incumbent = objective  # which clearing the margin may have raised by a hair
    log.report(incumbent=objective, bound=bound)
    raise_warnings(log, stacklevel=4)
    return Result(
        rule=rule,
        errors=None if errors is None else _tidy(errors),
        misclassified=None if misclassified is None else int(misclassified),
        lower_bound=_tidy(OnePlane().least_errors(problem) if problem.prices else bound),
        status=status,
        max_disparity=dict(problem.max_disparity) or None,
        seconds=log.elapsed,
        phases=dict(log.phases),
        history=tuple(moment._replace(bound=min(moment.bound, bound)) for moment in log.history),
        measure=problem.measure,
        warnings=tuple(log.warnings),
        **details,
    )


def _clear_of_margin(problem: Problem, rule: Any) -> Any:
    """The rule, scaled up by a hair if it has a margin, so that its objective holds in an exact recount too.

    A support vector lies exactly on the margin, and rounding can leave it just inside.
    """
    if not (problem.prices and problem.prices.margin and rule.planes):
        return rule
    plane, free = problem.plane_of(rule), ~problem.charged(rule)
    scores = np.abs(problem.X[free] @ plane[:-1] - plane[-1])
    rounding = (
        4 * len(plane) * np.finfo(float).eps * (np.abs(problem.X[free]) @ np.abs(plane[:-1]) + abs(plane[-1]))
    )
    factor = ((problem.prices.margin + rounding) / scores).max(initial=1.0)
    return problem.rule([(factor * plane[:-1], factor * plane[-1], True)], False) if factor > 1 else rule


def raise_warnings(log: RunLog, stacklevel: int = 3) -> None:
    for text in log.warnings if RAISES_WARNINGS.get() else ():
        warnings.warn(text, MipdiscWarning, stacklevel=stacklevel)


def _tally(problem: Problem, label: Label, rows: Mask, wrong: Mask) -> Tally:
    lost = problem.weights[rows & wrong]
    present = np.count_nonzero(rows & (problem.weights > 0))
    return Tally(label, int(present), int(np.count_nonzero(lost)), _tidy(math.fsum(lost)))


def _tidy(number: float) -> float:
    """Whole numbers print without a decimal point."""
    return int(number) if float(number).is_integer() and abs(number) < 2**53 else float(number)
