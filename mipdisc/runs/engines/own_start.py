"""The engine that runs the heuristic which a formulation declares for itself."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.rule.base import BaseRule
from mipdisc.runs.outcome import Ending, Outcome
from mipdisc.runs.question import Question
from mipdisc.runs.steps import Engine

if TYPE_CHECKING:
    from mipdisc.formulations.kit.registry import Formulation


@dataclass(frozen=True)
class OwnStart(Engine):
    """Its rule is not polished, since the formulation's objective may depend on the very plane."""

    formulation: "Formulation"
    options: dict[str, Any]

    def __str__(self) -> str:
        return f"OwnStart({self.formulation.name})"

    def run(self, question: Question, incumbent: BaseRule | None, deadline: Deadline) -> Outcome:
        problem, formulation = question.problem, self.formulation
        assert formulation.start is not None
        rule = incumbent
        if question.settings.budget:
            with deadline.log.phase("heuristic"):
                rule = formulation.start(problem, deadline, **formulation.own(self.options))
        if rule is not None and not question.family.holds(problem, rule):
            raise InputError(
                f"the start of {formulation.name} must return a rule of the model's kind, or None"
            )
        if incumbent and rule and rule is not incumbent and not formulation.counts_errors:
            from mipdisc.runs.engines.mip.starts import objective_of  # which imports Pyomo

            # The heuristic takes no start, so the user's rule stays if the model prefers it.
            with deadline.log.phase("build"):
                model = formulation.builder(problem, **self.options)
            rule = min(rule, incumbent, key=lambda each: objective_of(model, each))
        if rule is not None and formulation.counts_errors:
            rule = question.family.adopt(problem, rule)
            deadline.log.report(incumbent=problem.errors(rule))
        return Outcome(
            rule=rule,
            ending=Ending.HEURISTIC.unless_expired(deadline),
            own_objective=not formulation.counts_errors,
            formulation=formulation.name,
        )
