"""What a card was asked for and how it was made, in sentences for whoever gets the card."""

from collections.abc import Iterator

import numpy as np

from mipdisc.cards.amounts import cost_text
from mipdisc.cards.cutoff import CutoffRule
from mipdisc.cards.question import CardQuestion
from mipdisc.column_kinds import Kind, gap_word_warning
from mipdisc.disparity import RATE_NAMES
from mipdisc.display import counted
from mipdisc.rule.card import Card


def terms_of(question: CardQuestion) -> Iterator[str]:
    """The user's weights, costs, caps, signs, and choice of rows and columns."""
    yield from _of_rows(question)
    yield from _of_errors(question)
    yield from _of_lines(question)


def _of_rows(question: CardQuestion) -> Iterator[str]:
    omitted = question.omitted
    if omitted.with_gaps:
        share = omitted.with_gaps / omitted.table_rows
        yield (
            f"Rows with a missing value were dropped: {omitted.with_gaps:,} of {omitted.table_rows:,} "
            f"({share:.1%}). No figure here describes such rows."
        )
    if (question.sample_weight != 1).any():
        name = question.weight_column or "its weight"
        if question.has_whole_counts:
            yield f"Each row counts as many times as {name} says: {question.counts.sum():,.0f} in all."
        else:
            yield f"Each row counts in proportion to {name}."


def _of_errors(question: CardQuestion) -> Iterator[str]:
    options, labels = question.options, question.labels
    alarm, miss = (
        question.problem.class_totals[k] / question.sample_weight[question.y == k].sum() for k in (0, 1)
    )
    if not np.allclose([alarm, miss], 1):
        each = f"{cost_text(miss)} in class {labels[1]}, and {cost_text(alarm)} in class {labels[0]}"
        yield f"Errors are counted by cost: a wrong row costs {each}."
    for label, cap in zip(labels, question.caps, strict=True):
        if cap < 1:
            where = (
                f"on new rows, at {100 * options.confidence:g}% confidence"
                if options.confidence
                else "in training"
            )
            yield f"At most {100 * cap:g}% of class {label} may be wrong {where}."
    for rate, limit in question.problem.max_disparity.items():
        yield f"The groups' {RATE_NAMES[rate]}s may differ by at most {100 * limit:g} points in training."


def _of_lines(question: CardQuestion) -> Iterator[str]:
    options = question.options
    for name, signs in question.signs.items():
        for category, sign in signs.items():
            if category is None:
                yield f"Points may only {'rise' if sign > 0 else 'fall'} with {name}."
            else:
                yield f"No {name} may earn {'more' if sign > 0 else 'fewer'} points than {category}."
    if options.missing == "no-points":
        yield "No line may score a missing value."
    if options.force:
        yield f"The card must use {', '.join(options.force)}."
    if options.forbid:
        yield f"The card may not use {', '.join(options.forbid)}."
    if options.start:
        kept = "lines and points" if options.keep_points else "lines"
        claims = "the held-out figures" + " and the confidence" * bool(options.confidence)
        yield (
            f"The {kept} of an earlier card were kept. If they were chosen on these same rows, {claims} "
            "are somewhat too good."
        )


def cutoff_reason(question: CardQuestion, rule: CutoffRule) -> str:
    """How the cut-off was chosen."""
    options = question.options
    if rule is CutoffRule.GIVEN:
        return (
            "The cut-off was given." if options.cutoff is not None else "The cut-off is the earlier card's."
        )
    among = " among those that keep the limits" * bool(question.problem.constraints)
    if rule is CutoffRule.YOUDEN:
        rarer = question.labels[int(np.bincount(question.y, question.counts).argmin())]
        reason = (
            f"The cut-off has the largest sum of sensitivity and specificity{among} (Youden's index), "
            f"because the one with the fewest errors would miss most of class {rarer}."
        )
    else:
        aim = "fewest errors" if options.class_weight is None else "least cost"
        reason = f"The cut-off has the {aim} on the training rows{among}."
    if options.confidence and not options.keep_points:
        reason += " Half of each capped class was set aside, and used only to test the cut-off."
    return reason


def warnings_of(question: CardQuestion, card: Card | None) -> Iterator[str]:
    if unlabelled := question.omitted.unlabelled:
        yield f"The card leaves out {counted(unlabelled, 'row')} without a label."
    for name in card.used_columns if card else ():
        if words := question.sources[name].gap_words:
            yield gap_word_warning(name, words[0])
    for name, judgement in question.omitted.columns.items():
        if judgement.kind is Kind.MIXED:
            yield f"Column {name!r} was left out, since {judgement.reason}."
    if card is None:
        return
    if not card.lines:
        yield "The card has no lines, since no condition with enough rows on each side was of use."
    elif len(given := {card.label_at(row.total) for row in card.risk}) == 1:
        advice = (
            "No other cut-off keeps the caps at a lower cost: loosen them, or allow more lines "
            "(--lines, or --add-lines with --from)."
            if min(question.caps) < 1
            else "If the other mistake costs more, say so with --class-weight (class_weight= in Python), for "
            "example as balanced."
        )
        if question.options.cutoff is not None or question.options.prefers_start_cutoff:
            advice = (
                f"Its totals run from {card.risk[0].total} to {card.risk[-1].total}: choose another --cutoff."
            )
        yield f"The card ranks the rows, but predicts {given.pop()!r} for all of them. {advice}"
    for (condition, _), met in zip(card.lines, question.lines_met(card).T, strict=True):
        if not np.ptp(met):
            yield f"The line {str(condition)!r} holds for {'every' if met[0] else 'no'} row of this table."
