"""The procedure that makes one card from a question. The hold-out folds repeat exactly this procedure."""

from dataclasses import dataclass

from mipdisc.cards.bound import CardProver, CardSearch
from mipdisc.cards.confidence import set_aside, with_safe_cutoff
from mipdisc.cards.cutoff import CutoffRule
from mipdisc.cards.drafting import Drafts, find_drafts
from mipdisc.cards.points import Draft
from mipdisc.cards.question import CardQuestion
from mipdisc.cards.sample import CardSample
from mipdisc.cards.wording import card_of
from mipdisc.deadline import Deadline
from mipdisc.rule.card import Card


@dataclass(frozen=True)
class MadeCard:
    """A card, or None if none was found, and what was learnt on the way.

    Attributes:
        drafts: The heuristic's drafts. They keep the limits of `sample`, which has all the question's rows.
        search: The exact search on `sample`, if one was needed to find the card.
    """

    card: Card | None
    cutoff_rule: CutoffRule
    sample: CardSample
    drafts: Drafts
    search: CardSearch | None


def make_card(question: CardQuestion, deadline: Deadline, rule: CutoffRule | None = None) -> MadeCard:
    """A fold gets the `rule` of the card that it stands for, so that its cut-off is of the same kind."""
    options = question.options
    aside = set_aside(question) if options.confidence else None
    learning = aside.learning if aside else question
    sample = CardSample.of(learning)
    if options.class_weight is not None or options.fewest_errors or rule is CutoffRule.GIVEN:
        rule = CutoffRule.LEAST_COST
    drafts = find_drafts(sample, options, rule, deadline.share(0.5) if options.searches_exactly else deadline)
    draft, rule = drafts.fewest_errors if options.fewest_errors else drafts.for_new_rows, drafts.cutoff_rule
    search = None
    if options.searches_exactly or not (draft or options.heuristic_only or options.keep_points):
        search = CardProver(learning, sample, drafts).widest_proof(deadline)
        if search.outcome.rule and _is_as_asked(search.outcome.rule, sample, question):
            draft = search.outcome.rule
    if aside:
        sample, search = CardSample.of(question, sample.candidates), None
        draft = draft and with_safe_cutoff(draft, sample, question, aside.counts, rule)
        drafts = drafts._replace(for_new_rows=draft, fewest_errors=draft)
    if options.cutoff is not None or options.prefers_start_cutoff:
        given = _given_draft(question)
        is_allowed = sample.limits.allow((given.totals(sample) >= given.threshold) != sample.y)
        if options.cutoff is not None or (is_allowed and not aside):
            draft, rule = given if is_allowed else None, CutoffRule.GIVEN
    return MadeCard(card_of(draft, sample, question) if draft else None, rule, sample, drafts, search)


def _is_as_asked(draft: Draft, sample: CardSample, question: CardQuestion) -> bool:
    """Whether a draft of the exact search has the kept lines and the forced columns."""
    columns = {sample.candidates[j].condition.column for j in draft.chosen}
    options = question.options
    return set(range(len(options.kept))) <= set(draft.chosen) and set(options.force) <= columns


def _given_draft(question: CardQuestion) -> Draft:
    options = question.options
    assert options.start
    threshold = options.start.threshold if options.cutoff is None else int(options.cutoff)
    return Draft(tuple(range(len(options.kept))), tuple(line.points for line in options.kept), threshold)
