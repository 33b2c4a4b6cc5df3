"""One call of a solver on a model, and what is really known after it."""

import math
import tempfile
from pathlib import Path

import pyomo.environ as pyo

from mipdisc.formulations.algebra import Model
from mipdisc.formulations.changes import Changes
from mipdisc.formulations.link import link_of
from mipdisc.formulations.readout import Values, rule_from
from mipdisc.geometry.polish import Level, polish
from mipdisc.pipeline.claims import false_claim, rounded_up, scale_trouble
from mipdisc.pipeline.handover import Handover, conformed, hand_over, widened
from mipdisc.pipeline.outcome import Outcome, better, closes, ending_of
from mipdisc.pipeline.requests import Settings
from mipdisc.result import ModelSize
from mipdisc.rule import Rule
from mipdisc.solvers.adapter import START, Log, Request
from mipdisc.solvers.supervisor import Answer, supervise
from mipdisc.watch import Watch

LONGEST = 2e6  # seconds; GLPK counts milliseconds in 32 bits, and the supervisor keeps any longer limit


class Attempt:
    """`outcome.bound` is a true bound for the rules that this model covers, and 0 if it gives none.

    `levels` are the solver's last solution, `claimed_errors` the model's count for it, and `doubt` the
    warning that it calls for, if any.
    """

    def __init__(self, model: Model, settings: Settings, watch: Watch, changes: Changes) -> None:
        self.model, self.settings, self.watch, self.changes = model, settings, watch, changes
        self.link = link = link_of(model)
        self.problem = link.sample.problem
        at_first_margin = link.fallback_margin is None or model.margin.value == link.margin
        self.covers = link.relaxation and at_first_margin
        self.proves = self.covers and not changes and self._is_well_scaled()
        self.outcome = Outcome(
            rule=None, ending="stopped", solver=settings.adapter.name, formulation=link.name
        )
        self.levels: list[Level] | None = None
        self.claimed_errors = 0.0
        self.doubt: str | None = None

    def run(self, start: Rule | None) -> None:
        settings, watch = self.settings, self.watch
        with tempfile.TemporaryDirectory(prefix="mipdisc-") as folder:
            path = Path(folder) / "model.lp"
            with watch.phase("hand-over"):
                self.given = given = hand_over(
                    self.model, path, start, settings.warm_mode, watch, self.changes, gap=settings.gap
                )
                matrix = given.written.matrix
                if given.values and given.mode == "start":
                    text = settings.adapter.start_text(matrix.start(given.values))
                    path.with_name(START).write_text(text, encoding="utf-8")
            self._offer(given.start)
            self.outcome.warm_mode = given.mode
            self.outcome.model_size = ModelSize(
                len(matrix.names), int(matrix.integer.sum()), matrix.rows.shape[0]
            )
            answer = Answer(None, None, None, None)
            if not watch.expired:
                with watch.phase("solve"):
                    request = self._request(path, given)
                    answer = supervise(
                        settings.adapter, request, matrix.names, watch, self._on_log, self._on_solution
                    )
        with watch.phase("polish"):
            self._take_solution(answer)
        self._take_ending(answer)

    def _is_well_scaled(self) -> bool:
        reason = scale_trouble(self.link.sample, self.settings.adapter)
        if reason:
            self.watch.warn(reason)
        return reason is None

    def _request(self, path: Path, given: Handover) -> Request:
        settings, seconds = self.settings, self.watch.remaining
        return Request(
            model=path,
            seconds=seconds if seconds < LONGEST else None,
            seed=settings.seed % (2**31 - 2),
            threads=settings.threads,
            gap=0.0 if given.mode == "cutoff" else settings.gap,
            has_start=given.mode == "start",
            for_proof=self.link.for_proofs and given.mode is not None,
            options=settings.options,
        )

    def _offer(self, rule: Rule | None) -> None:
        if rule:
            self.outcome.rule = better(self.problem, self.outcome.rule, rule)
            self.watch.report(incumbent=self.problem.errors(rule))

    def _on_log(self, log: Log) -> None:
        is_true = self.proves and not self.link.partial and log.bound is not None
        self.watch.report(
            bound=self._true_bound(self._model_bound(log.bound)) if is_true else None, nodes=log.nodes
        )

    def _on_solution(self, raw: Values) -> None:
        """An earlier incumbent can be a better rule than the last, whose objective may be false."""
        written = self.given.written
        if self.settings.polish and not self.changes and (values := written.matrix.rounded(raw)):
            self._offer(self._rule_behind(values, written.readout.levels(self.problem, values)))

    def _take_solution(self, answer: Answer) -> None:
        written = self.given.written
        found = written.matrix.rounded(answer.values) if answer.values else None
        values = found or self.given.values
        if not values:
            return
        for name, variable in written.variables.items():
            variable.set_value(values[name], skip_validation=True)
        objective = written.matrix.objective(values) * written.scale
        self.outcome.model_objective = float(f"{objective:.15g}")
        if found:
            self._judge(found, objective)

    def _judge(self, values: Values, objective: float) -> None:
        problem, sample, counted = self.problem, self.link.sample, "objective"
        self.levels, self.claimed_errors = self.given.written.readout.levels(problem, values), objective
        rule = self._rule_behind(values, self.levels)
        if self.changes.objective:
            self.outcome.rule = rule or self.outcome.rule  # the user's own objective says what is better
            wrong = [pyo.value(self.model.wrong[row]) for row in sample.rows]
            self.claimed_errors, counted = float(sample.costs @ wrong), "count of errors"
        else:
            self._offer(rule)
        if self.link.counts_errors:
            self.doubt = false_claim(problem, self.levels, self.claimed_errors, rule, counted)

    def _rule_behind(self, values: Values, levels: list[Level]) -> Rule | None:
        problem, written, changes = self.problem, self.given.written, self.changes
        how = self.link.polish if self.settings.polish and not changes.objective else "none"
        if how == "none" or not changes.limits:
            return rule_from(problem, levels, how, self.watch)
        kept = widened(
            problem, written, {name: values[name] for name in written.readout.pattern()}, self.watch
        )
        if not kept and (raw := rule_from(problem, levels, "none")):
            kept = conformed(self.model, written, raw, self.watch)
        if not kept:
            return None
        tidy = (
            changes.admitted(self.model, polish(problem, kept[0], self.watch)) if changes.scale_free else None
        )
        return tidy or kept[0]

    def _take_ending(self, answer: Answer) -> None:
        outcome, threshold = self.outcome, self.given.threshold
        outcome.nodes, outcome.model_bound = answer.nodes, self._model_bound(answer.bound)
        ending = answer.ending
        if ending == "gap" and not (self.settings.gap or self.settings.options):
            ending = "closed"  # a gap of the size of the solver's tolerance
        if ending in ("closed", "infeasible") and self.link.counts_errors:
            outcome.nodes = outcome.nodes or 0  # a solver that ends before its tree prints no count
        if ending == "closed" and self.levels is None:
            ending = f"{outcome.solver} gave no usable solution"
        if ending == "closed":
            outcome.ending, outcome.model_bound = "optimal_for_model", outcome.model_objective
            outcome.bound = self._closed_bound(answer)
        elif ending == "infeasible" and threshold is not None:
            outcome.model_bound = outcome.bound = threshold
            closed = outcome.rule is None or closes(threshold, self.problem.errors(outcome.rule))
            outcome.ending, outcome.stop_reason = (
                ("optimal_for_model", None) if closed else ("stopped", "gap")
            )
        elif ending == "infeasible":
            self._take_infeasible()
        else:
            outcome.ending = "stopped" if ending == "gap" else ending_of(self.watch, "stopped")
            outcome.stop_reason = ending if outcome.ending == "stopped" else None
            outcome.bound = self._true_bound(outcome.model_bound)
        if not self.proves:
            outcome.bound = 0.0

    def _take_infeasible(self) -> None:
        """The constraints admit no rule only if the model would have a solution for every rule."""
        outcome, changes, sample = self.outcome, self.changes, self.link.sample
        complete = self.covers and not self.link.partial
        if changes.limits:
            complete = complete and len(sample.coordinates) == sample.varying_features
        outcome.model_bound = None
        is_possible = outcome.rule is None and (changes.limits or self.problem.side.on_errors)
        if is_possible and changes.contradictory():
            outcome.ending = "infeasible"
        elif is_possible and complete and self._is_well_scaled():
            outcome.ending = "infeasible"
            if not changes.scale_free:
                self.watch.warn(
                    "An added constraint depends on the scale of the weights, which the model fixes."
                )
        else:
            cause = "its sign, normalisation, margin or rounding can be the cause"
            outcome.stop_reason = f"{outcome.solver} calls the model infeasible; {cause}"

    def _closed_bound(self, answer: Answer) -> float:
        """The optimum, unless binaries that leak made the solver's own value smaller than the rounded one."""
        written = self.given.written
        exact = self.outcome.model_objective or 0.0
        claimed = written.matrix.objective(answer.values or {}) * written.scale
        return exact if exact - claimed <= 1e-4 * abs(written.scale) else self._true_bound(claimed)

    def _model_bound(self, bound: float | None) -> float | None:
        """Under a cutoff the solver's bound speaks only of the solutions below it."""
        if bound is None:
            return None
        threshold = self.given.threshold
        return min(bound * self.given.written.scale, math.inf if threshold is None else threshold)

    def _true_bound(self, model_bound: float | None) -> float:
        return (
            0.0
            if model_bound is None
            else rounded_up(self.problem, model_bound, abs(self.given.written.scale))
        )
