"""One call of a solver on a model, and what is really known after it."""

import math
from dataclasses import replace
from pathlib import Path

import pyomo.environ as pyo

from mipdisc.bounds import Bound, Scope, closes, true_bound
from mipdisc.deadline import Deadline
from mipdisc.families.planes import OnePlane
from mipdisc.files import naming
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.edits import Edits
from mipdisc.formulations.kit.forms import Values
from mipdisc.formulations.kit.link import link_of
from mipdisc.result import ModelSize
from mipdisc.rule import Rule
from mipdisc.runs.engines.mip.claims import big_m_holds, false_claim, not_believed, scale_trouble
from mipdisc.runs.engines.mip.handover import CUTOFF_STEP, Handover, hand_over
from mipdisc.runs.engines.mip.starts import admitted, reader_of
from mipdisc.runs.outcome import Ending, Outcome, StopReason
from mipdisc.runs.question import Settings, SolverChoice
from mipdisc.solvers.adapter import (
    LAZY_ROWS,
    SOLUTION,
    START,
    Answer,
    SolveRequest,
    SolverStatus,
    Termination,
)
from mipdisc.solvers.supervisor import supervise
from mipdisc.solvers.workspace import workspace
from mipdisc.solvers.writer import write_lazy_rows

LONGEST = 2e6  # seconds; GLPK counts milliseconds in 32 bits, and the supervisor keeps any longer limit
PRINTED = 1e-3  # in steps of the objective: logs round their bounds


class Attempt:
    """Runs the solver, and states what it found in `outcome`.

    Attributes:
        found: The solver's last solution.
        claimed_errors: The model's count of errors for that solution.
        is_false: Whether that solution belongs to no real rule with so few errors.
        warning: What to tell the user in that case.
    """

    def __init__(
        self, model: Model, settings: Settings, solver: SolverChoice, deadline: Deadline, edits: Edits
    ) -> None:
        self.model, self.settings, self.solver = model, settings, solver
        self.deadline, self.edits = deadline, edits
        self.link = link = link_of(model)
        self.problem = link.sample.problem
        has_risen = link.margin.fallback is not None and model.margin.value != link.margin.size
        scope = link.scope if big_m_holds(link, edits) and not has_risen else Scope.MODEL
        bound = Bound(scope=scope, doubts=() if scope is Scope.MODEL else self._doubts())
        # Each row's binary can be off by the solver's tolerance. Under prices that only lowers the bound.
        self.tolerance = solver.adapter.tolerance * (
            1.0 if self.problem.prices else float(self.problem.weights.sum())
        )
        self.outcome = Outcome(
            rule=None, ending=Ending.STOPPED, bound=bound, solver=solver.adapter.name, formulation=link.name
        )
        self.found: Values | None = None
        self.claimed_errors, self.is_false = 0.0, False
        self.earlier_bound = deadline.log.bound
        self.warning: str | None = None

    def run(self, start: Rule | None, spare: Rule | None, start_is_good: bool) -> None:
        """The rules are those of `hand_over`. After a good start, the solver's heuristics are turned off."""
        settings, deadline = self.settings, self.deadline
        with workspace() as space:
            self.path = path = space.folder / "model.lp"
            with deadline.log.phase("hand-over"), naming(path):
                self.given = given = hand_over(
                    self.model,
                    path,
                    start,
                    self.solver.warm_mode,
                    deadline,
                    self.edits,
                    spare=spare,
                    gap=settings.gap,
                )
                matrix, self.reader = given.written.matrix, reader_of(self.model, self.edits, given.written)
                if given.values and given.mode == "start":
                    text = self.solver.adapter.start_text(matrix.start(given.values))
                    with naming(path.with_name(START)):
                        path.with_name(START).write_text(text, encoding="utf-8")
                if self._has_lazy_rows:
                    write_lazy_rows(self.model, given.written, path.with_name(LAZY_ROWS))
            self._offer(given.start)
            self.outcome.warm_mode = given.mode if given.mode == "cutoff" or self._has_start() else None
            self.outcome.model_size = ModelSize(
                len(matrix.names), int(matrix.integer.sum()), matrix.rows.shape[0]
            )
            answer = Answer(Termination.CUT_SHORT)
            if not deadline.expired:
                with deadline.log.phase("solve"):
                    request = self._request(path, given, start_is_good)
                    self._warn_of_unpassed(request)
                    answer = supervise(
                        self.solver.adapter,
                        request,
                        space,
                        matrix.names,
                        deadline,
                        self._on_status,
                        self._on_solution,
                    )
        with deadline.log.phase("polish"):
            self._take_solution(answer)
        self._take_ending(answer)

    def _doubts(self) -> tuple[str, ...]:
        adapter, distrust = self.solver.adapter, self.solver.adapter.untested or self.solver.distrust
        doubt = not_believed(adapter.name, distrust) if distrust else scale_trouble(self.link.sample, adapter)
        return (doubt,) if doubt else ()

    def _request(self, path: Path, given: Handover, start_is_good: bool) -> SolveRequest:
        settings, seconds = self.settings, self.deadline.remaining
        for_proof = self.link.formulation.for_proofs and given.mode is not None
        return SolveRequest(
            model=path,
            seconds=seconds if seconds < LONGEST else None,
            seed=settings.seed % (2**31 - 2),
            threads=settings.jobs,
            gap=0.0 if given.mode == "cutoff" else settings.gap,
            has_start=self._has_start(),
            has_good_rule=start_is_good and (for_proof or self._has_good_plane()),
            for_proof=for_proof,
            has_lazy_rows=self._has_lazy_rows,
            options=self.solver.options,
            tee=self.solver.tee,
        )

    @property
    def _has_lazy_rows(self) -> bool:
        return self.link.formulation.is_lazy and self.solver.adapter.takes_lazy_rows

    def _has_start(self) -> bool:
        return self.given.mode == "start" and self.solver.adapter.takes_start

    def _has_good_plane(self) -> bool:
        """The heuristic's plane is seldom beaten. Its trees, and planes under constraints, more often are."""
        link = self.link
        is_plain = isinstance(link.family, OnePlane) and not (self.edits or self.problem.constraints)
        return is_plain and link.formulation.counts_errors and self.outcome.warm_mode is not None

    def _warn_of_unpassed(self, request: SolveRequest) -> None:
        adapter, log = self.solver.adapter, self.deadline.log
        if self.given.mode == "start" and not adapter.takes_start:
            log.warn(
                f"{adapter.name} takes no MIP start, so it ran cold. To give it the rule, use warm_mode "
                "cutoff."
            )
        if unpassed := adapter.not_taken(request):
            log.alert(
                f"{adapter.name} could not be given these settings, so it used its own defaults: "
                f"{', '.join(unpassed)}."
            )

    def _offer(self, rule: Rule | None) -> None:
        if rule:
            self.outcome.rule = self.edits.best(self.problem, self.outcome.rule, rule)
            self.deadline.log.report(incumbent=self.problem.objective(rule))

    def _on_status(self, status: SolverStatus) -> None:
        """A bound that comes with the solver's ending waits until that ending has been judged."""
        bound = self._stopped_at(self._model_bound(status.bound) if status.termination is None else None)
        self.deadline.log.report(bound=true_bound(self.problem, bound), nodes=status.nodes)

    def _on_solution(self, raw: Values) -> None:
        """An earlier incumbent can be a better rule than the last, whose objective may be false."""
        if (
            self.settings.polish
            and not self._solution_decides
            and (values := self.given.written.matrix.rounded(raw))
        ):
            # The LP that the matrix allows would hold up the reading of the solver's log.
            reader = replace(self.reader, matrix=None)
            self._offer(reader.rule(values, self.deadline, polished=self.link.formulation.counts_errors))

    @property
    def _solution_decides(self) -> bool:
        """Whether the objective depends on more than the wrong rows, so that we cannot compare rules."""
        objective = self.edits.objective
        is_known = self.link.formulation.counts_errors or self.problem.prices
        return not is_known or bool(objective and not objective.terms.only_wrong)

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
            self._take_rule(found, objective)

    def _take_rule(self, values: Values, objective: float) -> None:
        problem, sample, counted = self.problem, self.link.sample, "objective"
        counts_errors = self.link.formulation.counts_errors
        self.found, self.claimed_errors = values, objective
        rule = self.reader.rule(values, self.deadline, polished=self.settings.polish and counts_errors)
        if self._solution_decides:
            self.outcome.rule = rule or self.outcome.rule
            self._prefer_start(objective)
        else:
            self._offer(rule)
        if self.settings.polish and problem.prices and problem.prices.margin:
            for mended in self.reader.on_margin(values):
                self._offer(mended)
        if not counts_errors:
            return
        if self.edits.objective:
            wrong = [pyo.value(self.model.wrong[row]) for row in sample.rows]
            self.claimed_errors, counted = float(sample.costs @ wrong), "count of errors"
        self.warning = false_claim(
            problem, self.reader.readout.slacks(problem, values), self.claimed_errors, rule, counted
        )
        self.is_false = rule is None or self.warning is not None

    def _prefer_start(self, objective: float) -> None:
        """A solver that lost its start must not make the run return a worse rule."""
        given, scale = self.given, self.given.written.scale
        if given.values and (
            of_start := given.written.matrix.objective(given.values)
        ) < objective / scale - 1e-9 * abs(of_start):
            self.outcome.rule, self.outcome.model_objective = given.start, of_start * scale

    def _take_ending(self, answer: Answer) -> None:
        outcome, threshold = self.outcome, self.given.threshold
        outcome.nodes, outcome.model_bound = answer.nodes, self._model_bound(answer.bound)
        ending, message = answer.termination, answer.message
        adapter = self.solver.adapter
        if ending is Termination.GAP and not (self.settings.gap or self.solver.options or adapter.untested):
            ending = Termination.OPTIMAL  # a gap of the size of the solver's tolerance
        is_closed = ending in (Termination.OPTIMAL, Termination.INFEASIBLE)
        if is_closed and self.link.formulation.counts_errors and adapter.counts_nodes:
            outcome.nodes = outcome.nodes or 0  # a solver that ends before its tree prints no count
        if ending is Termination.OPTIMAL and self.found is None:
            ending = Termination.FAILED
            message = f"{outcome.solver} left no usable solution in {self.path.with_name(SOLUTION)}"
        if ending is Termination.OPTIMAL:
            outcome.ending, outcome.model_bound = Ending.OPTIMAL_FOR_MODEL, outcome.model_objective
            outcome.bound = self._closed_bound(answer)
        elif ending is Termination.INFEASIBLE and threshold is not None:
            outcome.model_bound, outcome.bound = threshold, self._closed_at(threshold)
            closed = outcome.rule is None or closes(
                threshold * (1 + 2 * CUTOFF_STEP * bool(self.problem.prices)),
                self.problem.objective(outcome.rule),
            )
            outcome.ending, outcome.stop_reason = (
                (Ending.OPTIMAL_FOR_MODEL, None) if closed else (Ending.STOPPED, StopReason.GAP)
            )
        elif ending is Termination.INFEASIBLE:
            self._take_infeasible()
        else:
            self._take_stop(ending, message)

    def _take_stop(self, ending: Termination, message: str) -> None:
        outcome = self.outcome
        if ending is Termination.GAP:
            outcome.ending, message = Ending.STOPPED, StopReason.GAP
        else:
            cause = Ending.TIME_LIMIT if ending is Termination.CUT_SHORT else Ending.STOPPED
            outcome.ending = cause.unless_expired(self.deadline)
        if ending is Termination.UNKNOWN:
            message = f"{outcome.solver} ended in a way that is not recognised ({message})"
        outcome.stop_reason = message if outcome.ending is Ending.STOPPED else None
        outcome.bound = self._stopped_at(outcome.model_bound)
        if not ending.keeps_bound and outcome.bound.scope is not Scope.MODEL:
            doubts = outcome.bound.doubts or (not_believed(self.solver.adapter.name, message),)
            outcome.bound = replace(outcome.bound, doubts=doubts)
            self.deadline.log.bound = self.earlier_bound  # withdraw the bounds that it reported as it ran

    def _take_infeasible(self) -> None:
        """The constraints admit no rule only if the model would have a solution for every rule."""
        outcome, constraints = self.outcome, self.problem.constraints
        outcome.model_bound = None
        is_possible = outcome.rule is None and bool(
            self.edits.limits or constraints.on_errors or constraints.limits
        )
        # A model has no place for weights that are all 0, which may be the only ones that the limits allow.
        constants = self.link.family.constants(self.problem)
        has_constant = any(admitted(self.model, self.edits, rule) for rule in constants)
        claim = replace(outcome.bound, value=math.inf)
        is_proved = self.edits.contradict_each_other() or true_bound(self.problem, claim, self.deadline.log)
        if is_possible and is_proved and not has_constant:
            outcome.ending = Ending.INFEASIBLE
        else:
            outcome.stop_reason = StopReason.MODEL_INFEASIBLE

    def _closed_bound(self, answer: Answer) -> Bound:
        """The optimum, unless binaries that leak made the solver's own value smaller than the rounded one."""
        written = self.given.written
        exact = self.outcome.model_objective or 0.0
        claimed = written.matrix.objective(answer.values or {}) * written.scale
        if self.problem.prices:
            return self._closed_at(min(exact, claimed))
        return self._closed_at(exact) if exact - claimed <= self.tolerance else self._stopped_at(claimed)

    def _closed_at(self, optimum: float) -> Bound:
        return replace(self.outcome.bound, value=optimum, tolerance=self.tolerance, attained=True)

    def _stopped_at(self, model_bound: float | None) -> Bound:
        tolerance = self.tolerance + PRINTED * abs(self.given.written.scale)
        return replace(self.outcome.bound, value=model_bound or 0.0, tolerance=tolerance)

    def _model_bound(self, bound: float | None) -> float | None:
        """Under a cutoff the solver's bound speaks only of the solutions below it."""
        if bound is None:
            return None
        threshold = self.given.threshold
        return min(bound * self.given.written.scale, math.inf if threshold is None else threshold)
