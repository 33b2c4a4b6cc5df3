"""From a draft to the card that a person reads.

A line can be turned round: "age over 30: -2" is "age 30 or under: +2" with a threshold that is 2 higher.
That changes no prediction on the training rows.
"""

import numpy as np
import pandas as pd

from mipdisc.cards.points import Draft
from mipdisc.cards.question import CardQuestion
from mipdisc.cards.risk import risk_table
from mipdisc.cards.sample import CardSample
from mipdisc.encoding import Column
from mipdisc.rule.card import Card, Line, digest_of

MINUS_PRICE = 1.5  # a line takes points away if that makes its list two categories shorter


def card_of(draft: Draft, sample: CardSample, question: CardQuestion) -> Card:
    """Each column's lines stand together, and the weightiest column is first unless lines were kept."""
    by_column: dict[str, dict[int, int]] = {}  # the points of each candidate
    for position, points in sorted(zip(draft.chosen, draft.points, strict=True)):
        by_column.setdefault(sample.candidates[position].condition.column, {})[position] = points
    groups = list(by_column.values())
    if not question.options.kept:
        groups.sort(key=lambda group: -sum(map(abs, group.values())))
    lines, shift = [], 0
    for group in groups:
        turned = _turned(group, sample, question.options.checklist)
        for position, points in group.items():
            condition, opposite, _ = sample.candidates[position]
            is_turned = opposite is not None and position in turned
            lines.append(Line(opposite, -points) if opposite and is_turned else Line(condition, points))
            shift -= points * is_turned
    sources = {name: question.sources[name] for name in question.names if name in by_column}
    totals = (draft.totals(sample) + shift)[sample.merged_row]
    return Card(
        lines=tuple(lines),
        threshold=draft.threshold + shift,
        labels=question.labels,
        risk=risk_table(totals, question.y, question.counts, question.has_whole_counts),
        columns=tuple(sources[name].column if name in sources else Column(name) for name in question.names),
        complete=tuple(name for name, source in sources.items() if not pd.isna(source.values).any()),
        risk_digest=digest_of(lines),
        origin=question.origin,
    )


def _turned(group: dict[int, int], sample: CardSample, is_checklist: bool) -> set[int]:
    """Which of one column's lines to turn round, so that they add points and are short to say."""
    if is_checklist:
        return {position for position, points in group.items() if points < 0}
    if len(group) > 1:  # the lowest band then meets no line, and has 0 points
        patterns, _ = sample.cells(list(group))
        lowest = patterns[(patterns @ np.array(list(group.values()))).argmin()]
        return {position for position, is_met in zip(group, lowest, strict=True) if is_met}
    ((position, points),) = group.items()
    condition, opposite, _ = sample.candidates[position]
    own, other = (len(c.value) if c and c.test == "in" else 0 for c in (condition, opposite))
    return {position} if other + MINUS_PRICE * (points > 0) < own + MINUS_PRICE * (points < 0) else set()
