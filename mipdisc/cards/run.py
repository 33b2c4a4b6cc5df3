"""One run of `fit_card`: the card, then its hold-out figures and alternatives, then its bound."""

import math
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mipdisc.bounds import Bound, Scope, closes, true_bound
from mipdisc.cards.baselines import auc_of
from mipdisc.cards.bound import CardProver, CardSearch
from mipdisc.cards.cutoff import CutoffRule
from mipdisc.cards.drafting import find_drafts
from mipdisc.cards.figures import FOR_NEW_ROWS, FORCED, NO_SAFE_CUTOFF, SHORT_PROOF, Counted, Coverage
from mipdisc.cards.holdout import HeldOutFigures, hold_out
from mipdisc.cards.making import MadeCard, make_card
from mipdisc.cards.question import CardQuestion
from mipdisc.cards.result import CardResult
from mipdisc.cards.terms import cutoff_reason, terms_of, warnings_of
from mipdisc.deadline import Deadline
from mipdisc.display import counted
from mipdisc.errors import InputError, MipdiscWarning
from mipdisc.rates import Confusion, confusion_by_group
from mipdisc.result import Tally
from mipdisc.rule.card import Card
from mipdisc.runs.outcome import Ending, Outcome, conclude

CARD_SHARE = 0.5  # of the time
HOLDOUT_SHARE = 0.8  # of the time that the card leaves; the alternatives and then the bound get the rest


@dataclass(frozen=True)
class CardRun:
    """A run up to its bound. `result` finishes it, at once or when an estimator's user first asks."""

    question: CardQuestion
    made: MadeCard
    ending: Ending  # that of the heuristic
    held: HeldOutFigures | None = None
    alternatives: tuple[CardResult, ...] = ()

    @classmethod
    def of(cls, question: CardQuestion, deadline: Deadline) -> "CardRun":
        options, log = question.options, deadline.log
        seconds = math.inf
        if options.searches_exactly:  # the card depends on the search's time, so each fold gets the same
            seconds = (
                deadline.remaining
                * (0.9 if options.folds else 1)
                / (1 + options.folds + options.alternatives / 2)
            )
        first = deadline.within(seconds) if options.searches_exactly else deadline.share(CARD_SHARE)
        with log.phase("card"):
            made = make_card(question, first)
            _require_forced(question, made)
            if made.card:
                log.report(incumbent=question.problem_of(made.card).errors(made.card))
        run = cls(question, made, Ending.HEURISTIC.unless_expired(first))
        if not made.card:
            return run
        second = deadline if options.searches_exactly else deadline.share(HOLDOUT_SHARE)
        if options.folds:
            with log.phase("hold-out"):
                run = replace(run, held=hold_out(question, made, second, seconds=seconds, baselines=True))
        if options.alternatives:
            with log.phase("alternatives"):
                run = replace(
                    run, alternatives=_alternatives(question, made.card, made.cutoff_rule, deadline)
                )
        return run

    def result(self, deadline: Deadline, *, with_bound: bool = True) -> CardResult:
        question, made, log = self.question, self.made, deadline.log
        card, search = made.card, made.search
        if with_bound and search is None and not question.options.heuristic_only:
            with log.phase("bound"):
                search = self._prover(deadline).widest_proof(deadline)
        for text in warnings_of(question, card):
            log.warn(text)
        problem = question.problem_of(card)
        rivals = [
            draft.errors(made.sample)
            for draft in (made.drafts.fewest_errors, search and search.outcome.rule)
            if draft
        ]
        least = min([*rivals, *([problem.errors(card)] if card else [])], default=None)
        outcome, coverage = self._judged(search, least)
        ending = Ending.INTERRUPTED if deadline.interrupted else outcome.ending
        result = conclude(problem, replace(outcome, rule=card, ending=ending), log)
        if least is not None and result.errors is not None and closes(least, result.errors):
            least = result.errors  # the same sum, added up in another order
        return CardResult(
            **vars(result),
            fewest_errors=least,
            coverage=coverage,
            holdout=self.held and self.held.summary,
            majority=_majority(question),
            terms=tuple(terms_of(question)),
            line_rows=tuple(problem.X.sum(axis=0).astype(int).tolist()) if card else (),
            left_out={name: judgement.reason for name, judgement in question.omitted.columns.items()},
            alternatives=self.alternatives,
            **(self._counts(card, problem.X) if card else {}),
        )

    def _prover(self, deadline: Deadline) -> CardProver:
        question, sample, drafts = self.question, self.made.sample, self.made.drafts
        if question.options.start:  # the other conditions have not yet been ranked
            free = replace(question.options, start=None, keep_points=False)
            others = find_drafts(sample, free, CutoffRule.LEAST_COST, deadline.share(0.5))
            found = filter(None, (drafts.fewest_errors, others.fewest_errors))
            best = min(found, key=lambda draft: draft.errors(sample), default=None)
            drafts = drafts._replace(fewest_errors=best, least_loss=others.least_loss)
        return CardProver(question, sample, drafts)

    def _judged(self, search: CardSearch | None, least: float | None) -> tuple[Outcome, Coverage | None]:
        """What the search says of all cards, for `conclude`, and what it says of those that it covered."""
        question, sample, options = self.question, self.made.sample, self.question.options
        lacks_cutoff = self.made.card is None and least is not None
        if search is None:
            ending, reason = (Ending.STOPPED, NO_SAFE_CUTOFF) if lacks_cutoff else (self.ending, None)
            return Outcome(rule=None, ending=ending, stop_reason=reason), None
        outcome, bound = search.outcome, true_bound(question.problem, search.outcome.bound)
        is_infeasible = outcome.ending is Ending.INFEASIBLE and least is None
        coverage = Coverage(
            options.lines,
            options.max_points,
            tuple(str(sample.candidates[j].condition) for j in search.listed),
            len(sample.candidates),
            bool(question.problem.constraints or question.signs),
            None if is_infeasible else bound,
        )
        if least is not None and closes(bound, least, question.problem.unit):
            reason = FORCED if options.fewest_errors or options.start or not self.made.card else FOR_NEW_ROWS
            reason = NO_SAFE_CUTOFF if lacks_cutoff and not options.force else reason
            outcome = replace(outcome, ending=Ending.STOPPED, stop_reason=reason)
        if len(search.listed) < len(sample.candidates):
            outcome = replace(outcome, bound=Bound(bound, Scope.PART, verified=sample.unavoidable_errors()))
            card = self.made.card
            if is_infeasible or (
                card and closes(bound, question.problem_of(card).errors(card), question.problem.unit)
            ):
                outcome = replace(outcome, ending=Ending.STOPPED, stop_reason=SHORT_PROOF)
        return outcome, coverage

    def _counts(self, card: Card, met: np.ndarray) -> dict[str, Any]:
        """The fields of the result that count the rows: in each entry, at each cut-off and in each group."""
        question, held, totals = self.question, self.held, card.added(met)
        y, counts, costs = question.y, question.counts, question.problem.weights
        groups = {}
        if question.groups is not None:
            groups = confusion_by_group(question.groups, y, totals >= card.threshold, counts, costs)
        shares = (
            np.average(
                (met[:, list(entry.pattern)] == list(entry.pattern.values())).all(axis=1), weights=counts
            )
            for entry in card.entries()
        )
        return {
            "cutoff_reason": cutoff_reason(question, self.made.cutoff_rule) if card.lines else "",
            "entry_shares": tuple(map(float, shares)),
            "by_total": tuple(
                Counted(total, Confusion.of(y, totals >= total, counts, costs), held and held.by_total[total])
                for total, *_ in card.risk
            ),
            "by_group": tuple(
                Counted(name, own, held and held.by_group.get(name)) for name, own in groups.items()
            ),
        }


def _alternatives(
    question: CardQuestion, card: Card, rule: CutoffRule, deadline: Deadline
) -> tuple[CardResult, ...]:
    """The best cards on other sets of columns. Each forbids one more column of a card that came before it."""
    options = question.options
    fixed = {*options.force, *(line.condition.column for line in options.kept)}
    tried: set[frozenset[str]] = set()
    results: list[CardResult] = []
    seen, waiting = {frozenset(card.used_columns)}, []
    avoided: tuple[str, ...] = ()
    while len(results) < options.alternatives:
        for name in card.used_columns:
            if (
                name not in fixed
                and frozenset(more := (*avoided, name)) not in tried
                and not deadline.expired
            ):
                tried.add(frozenset(more))
                asked = question.asking(forbid=(*options.forbid, *more), heuristic_only=True)
                made = make_card(asked, deadline, rule)
                if made.card and made.card.lines and not deadline.expired:
                    waiting.append(
                        (_demerit(asked, made.card), more, CardRun(asked, made, Ending.HEURISTIC), made.card)
                    )
        waiting = sorted(
            (own for own in waiting if frozenset(own[3].used_columns) not in seen), key=lambda own: own[0]
        )
        if not waiting:
            cause = "time ran out" if deadline.expired else "no other set of columns gives a card"
            deadline.log.warn(
                f"Only {len(results)} of {options.alternatives} alternatives were made, since {cause}."
            )
            break
        _, avoided, run, card = waiting.pop(0)
        seen.add(frozenset(card.used_columns))
        if options.folds:
            held = hold_out(run.question, run.made, deadline.unlogged(), baselines=False)
            if deadline.expired:  # fewer folds would not be comparable with the card's
                deadline.log.warn(
                    "Time ran out before every alternative had hold-out figures. Raise the limit."
                )
            else:
                run = replace(run, held=held)
        with warnings.catch_warnings():  # the main result raises the same ones
            warnings.simplefilter("ignore", MipdiscWarning)
            results.append(replace(run.result(Deadline()), avoided=avoided))
    return tuple(results)


def _demerit(question: CardQuestion, card: Card) -> float:
    if question.options.fewest_errors:
        return question.problem_of(card).errors(card)
    return -auc_of(card.added(question.lines_met(card)), question.y, question.counts)


def _majority(question: CardQuestion) -> Tally:
    """The mistakes of always predicting the heavier class."""
    totals = question.problem.class_totals
    heavier, counts = (
        int(totals.argmax()),
        question.counts if question.has_whole_counts else np.ones(len(question.y)),
    )
    wrong = counts @ (question.y != heavier)
    return Tally(question.labels[heavier], int(counts.sum()), int(wrong), float(totals[1 - heavier]))


def _require_forced(question: CardQuestion, made: MadeCard) -> None:
    pairs = zip(made.sample.candidates, made.drafts.least_loss, strict=True)
    tried = {candidate.condition.column for candidate, loss in pairs if loss < math.inf}
    for name in question.options.force:
        if name not in tried:
            raise InputError(
                f"column {name!r} cannot be forced onto the card: none of its conditions has "
                f"{counted(int(made.sample.support), 'row')} on each side, keeps the signs, and differs from "
                "the other conditions"
            )
