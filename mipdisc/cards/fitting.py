"""`fit_card`: from a raw table to a card, its hold-out figures and its bound."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from mipdisc.arrays import Ints, Label, Table
from mipdisc.bounds import closes, true_bound
from mipdisc.cards.bound import CardProver
from mipdisc.cards.drafting import Drafts, find_drafts
from mipdisc.cards.holdout import hold_out
from mipdisc.cards.limits import Limits
from mipdisc.cards.points import Draft
from mipdisc.cards.question import CardQuestion
from mipdisc.cards.result import FOR_NEW_ROWS, FORCED, SHORT_PROOF, CardResult, Coverage
from mipdisc.cards.sample import Sample
from mipdisc.cards.wording import card_of
from mipdisc.column_kinds import Kind, gap_word_warning
from mipdisc.deadline import Deadline
from mipdisc.display import counted
from mipdisc.errors import InputError, require_whole
from mipdisc.result import Progress
from mipdisc.rule.card import Card
from mipdisc.run_log import RunLog
from mipdisc.runs.outcome import Ending, Outcome, conclude
from mipdisc.runs.question import Settings
from mipdisc.timed_run import timed_run

CARD_SHARE = 0.5  # of the time
HOLDOUT_SHARE = 0.8  # of the time that the card leaves; the bound gets the rest


def fit_card(
    X: Table,
    y: Any,
    *,
    lines: int = 5,
    max_points: int = 5,
    min_support: float = 0.02,
    signs: Mapping[str, int | str] | None = None,
    force: Collection[str] | None = None,
    forbid: Collection[str] | None = None,
    sample_weight: Any = None,
    class_weight: Mapping[Label, float] | str | None = None,
    max_error_rate: Mapping[Label, float] | None = None,
    positive: Label | None = None,
    fewest_errors: bool = False,
    heuristic_only: bool = False,
    folds: int = 5,
    time_limit: float | None = 25,
    seed: int = 0,
    jobs: int = 1,
    progress: Callable[[Progress], None] | None = None,
) -> CardResult:
    """Make a scorecard from a raw table, which may have gaps, text and identifiers.

    `sample_weight`, `class_weight`, `max_error_rate` and `positive` are as for `Problem`, and `time_limit`,
    `seed`, `jobs` and `progress` as for `fit`.

    Args:
        X: The table.
        y: One of two labels for each row. A row without one is left out.
        lines: The most lines on the card.
        max_points: The most points on a line.
        min_support: The least share of the rows that meet a line, and that do not.
        signs: "+" for a column whose points may only rise with its value, "-" for fall. For a
            "COLUMN=CATEGORY", "+" gives no other category of that column more points, and "-" none fewer.
        force: Columns that must have a line.
        forbid: Columns that must have none.
        fewest_errors: Take the card with the fewest training errors, not the one chosen for new rows.
        heuristic_only: Ask for no bound.
        folds: For the hold-out figures; 0 for none.
    """
    settings = Settings(seed=seed, jobs=jobs)
    limits = Limits(lines=lines, max_points=max_points, min_support=min_support, force=_names(force))
    if require_whole("folds", folds, 0) == 1:
        raise InputError("folds must be 2 or more, or 0 for no hold-out figures")
    costs = {"sample_weight": sample_weight, "class_weight": class_weight, "max_error_rate": max_error_rate}
    with timed_run(time_limit, progress, jobs) as deadline:
        log, first = deadline.log, deadline.share(CARD_SHARE)
        with log.phase("card"):
            question = CardQuestion.of(X, y, limits, signs or {}, _names(forbid), positive=positive, **costs)
            sample = question.sample()
            drafts = find_drafts(sample, question.limits, seed, first)
            _require_forced(sample, drafts, question.limits)
            card = _card(question, sample, drafts.fewest_errors if fewest_errors else drafts.for_new_rows)
            log.report(incumbent=_errors(question, card))
        outcome, holdout = Outcome(rule=None, ending=Ending.HEURISTIC.unless_expired(first)), None
        if folds and card:
            with log.phase("hold-out"):
                second = deadline.share(HOLDOUT_SHARE)
                holdout = hold_out(sample, _maker(question, fewest_errors, seed, second), folds, seed, second)
        listed: list[int] = []
        if not heuristic_only:
            with log.phase("bound"):
                prover = CardProver(sample, drafts, question.limits, settings)
                listed, outcome, _ = prover.widest_proof(deadline)
        rival = _card(question, sample, outcome.rule or drafts.fewest_errors)
        if rival and (fewest_errors or not card) and set(limits.force) <= set(rival.used_columns):
            card = rival
        _warn(question, card, len(y) - len(question.classes.X), log)
        problem, least = question.problem_of(card), _errors(question, rival)
        if least is not None and closes(true_bound(problem, outcome.bound), least, problem.unit):
            reason = FORCED if fewest_errors or not card else FOR_NEW_ROWS
            outcome = replace(outcome, ending=Ending.STOPPED, stop_reason=reason)
        ending = Ending.INTERRUPTED if deadline.interrupted else outcome.ending
        result = conclude(problem, replace(outcome, rule=card, ending=ending), log)
    is_proved = result.status in ("optimal", "infeasible") and result.errors != 0
    if is_proved and len(listed) < len(sample.candidates):
        result = replace(result, status=Ending.STOPPED.value, stop_reason=SHORT_PROOF)
    conditions = tuple(str(sample.candidates[j].condition) for j in listed)
    coverage = Coverage(
        lines, max_points, conditions, len(sample.candidates), bool(problem.constraints or signs)
    )
    return CardResult(
        **vars(result),
        fewest_errors=least,
        coverage=None if heuristic_only else coverage,
        holdout=holdout,
        majority=question.majority(),
        terms=tuple(question.terms()),
        line_rows=tuple(problem.X.sum(axis=0).astype(int).tolist()) if card else (),
        left_out={name: judgement.reason for name, judgement in question.left_out.items()},
    )


def _names(columns: Collection[str] | None) -> tuple[str, ...]:
    given = () if columns is None else [columns] if isinstance(columns, str) else columns
    return tuple(dict.fromkeys(map(str, given)))


def _card(question: CardQuestion, sample: Sample, draft: Draft | None) -> Card | None:
    return card_of(draft, sample, question.labels, question.frame.columns) if draft else None


def _errors(question: CardQuestion, card: Card | None) -> float | None:
    return question.problem_of(card).errors(card) if card else None


def _maker(
    question: CardQuestion, fewest_errors: bool, seed: int, deadline: Deadline
) -> Callable[[Ints], Card | None]:
    """The same method, for a fold's training rows."""

    def make_card(rows: Ints) -> Card | None:
        sample = question.sample(rows)
        drafts = find_drafts(sample, question.limits, seed, deadline)
        return _card(question, sample, drafts.fewest_errors if fewest_errors else drafts.for_new_rows)

    return make_card


def _require_forced(sample: Sample, drafts: Drafts, limits: Limits) -> None:
    pairs = zip(sample.candidates, drafts.least_loss, strict=True)
    tried = {candidate.condition.column for candidate, loss in pairs if loss < float("inf")}
    for name in limits.force:
        if name not in tried:
            raise InputError(
                f"column {name!r} cannot be forced onto the card: none of its conditions has "
                f"{counted(sample.support, 'row')} on each side, keeps the signs, and is no repeat"
            )


def _warn(question: CardQuestion, card: Card | None, unlabelled: int, log: RunLog) -> None:
    if unlabelled:
        log.warn(f"The card leaves out {counted(unlabelled, 'row')} without a label.")
    for source in question.sources:
        if source.gap_words and card and source.column.name in card.used_columns:
            log.warn(gap_word_warning(source.column.name, source.gap_words[0]))
    for name, judgement in question.left_out.items():
        if judgement.kind is Kind.MIXED:
            log.warn(f"Column {name!r} was left out, since {judgement.reason}.")
    if card and not card.lines:
        log.warn("The card has no lines, since no condition with enough rows on each side was of use.")
    elif card and len(given := {card.label_at(row.total) for row in card.risk}) == 1:
        (label,) = given
        log.warn(
            f"The card ranks the rows, but predicts {label!r} for all of them. If the other mistake "
            "costs more, say so with --class-weight (class_weight= in Python), for example as balanced."
        )
