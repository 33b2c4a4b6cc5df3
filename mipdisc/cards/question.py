"""A raw table and the user's options, checked once."""

import copy
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mipdisc.arrays import Ints, Label, Table
from mipdisc.cards.amounts import cost_text
from mipdisc.cards.candidates import Signs
from mipdisc.cards.columns import Source, read_sources
from mipdisc.cards.limits import Limits
from mipdisc.cards.sample import Sample
from mipdisc.column_kinds import Judgement
from mipdisc.encoding import as_frame, require_within_limits
from mipdisc.errors import InputError
from mipdisc.problem import Problem
from mipdisc.result import Tally
from mipdisc.rule.card import Card

_SIGNS: dict[object, int] = {1: 1, "+": 1, -1: -1, "-": -1}


@dataclass(frozen=True, eq=False)
class CardQuestion:
    """`frame` has the rows with a label and a weight above 0. `classes` has their labels and costs."""

    frame: pd.DataFrame
    classes: Problem
    sources: list[Source]
    left_out: dict[str, Judgement]
    limits: Limits
    forbid: Collection[str]

    @classmethod
    def of(
        cls,
        X: Table,
        y: Any,
        limits: Limits,
        signs: Mapping[str, int | str],
        forbid: Collection[str],
        **costs: Any,
    ) -> "CardQuestion":
        frame = as_frame(X)
        require_within_limits(*frame.shape)
        if frame.empty:
            raise InputError(f"the table has no {'columns' if len(frame) else 'rows'}")
        classes = Problem(pd.DataFrame({"none": 0.0}, frame.index), y, missing="drop", **costs)
        if len(classes.labels) != 2:
            raise InputError(
                f"a card is for two classes, and the table has {len(classes.labels)}: make a target that "
                "sets one class against the rest, or use fit, which gives a linear machine or an oblique tree"
            )
        for name in (*limits.force, *forbid):
            if name not in frame.columns:
                raise InputError(f"the table has no column {name!r}")
            if name in limits.force and name in forbid:
                raise InputError(f"column {name!r} cannot be both forced and forbidden")
        frame = frame.iloc[classes.row_numbers[classes.weights > 0]]
        sources, left_out = read_sources(frame.drop(columns=list(forbid)), limits.force)
        by_column = _signs_by_column(signs, {source.column.name: source for source in sources})
        limits = replace(limits, signs=by_column, max_error_rates=classes.constraints.max_error_rates)
        return cls(frame, classes, sources, left_out, limits, forbid)

    @property
    def labels(self) -> tuple[Label, Label]:
        return self.classes.labels[0], self.classes.labels[1]

    def majority(self) -> Tally:
        """The mistakes of always predicting the heavier class."""
        classes, totals = self.classes, self.classes.class_totals
        heavier = int(totals.argmax())
        wrong = np.count_nonzero(classes.weights[classes.classes != heavier])
        return Tally(classes.labels[heavier], len(self.frame), int(wrong), float(totals[1 - heavier]))

    def terms(self) -> Iterator[str]:
        """The user's costs, caps, signs and choice of columns, in sentences for whoever gets the card."""
        classes, limits = self.classes, self.limits
        costs = [np.unique(classes.weights[(classes.classes == k) & (classes.weights > 0)]) for k in (0, 1)]
        if any((own != 1).any() for own in costs):
            low, high = (" to ".join(dict.fromkeys(map(cost_text, own[[0, -1]]))) for own in costs)
            each = f"{high} in class {self.labels[1]}, and {low} in class {self.labels[0]}"
            yield f"Errors are counted by cost: a wrong row costs {each}."
        for label, rate in zip(self.labels, limits.max_error_rates, strict=True):
            if rate < 1:
                yield f"At most {100 * rate:g}% of class {label} may be wrong in training."
        for name, signs in limits.signs.items():
            for category, sign in signs.items():
                if category is None:
                    yield f"Points may only {'rise' if sign > 0 else 'fall'} with {name}."
                else:
                    yield f"No {name} may earn {'more' if sign > 0 else 'fewer'} points than {category}."
        if limits.force:
            yield f"The card must use {', '.join(limits.force)}."
        if self.forbid:
            yield f"The card may not use {', '.join(self.forbid)}."

    def sample(self, rows: Ints | None = None) -> Sample:
        present, rows = self.classes.weights > 0, np.arange(len(self.frame)) if rows is None else rows
        return Sample.of(
            self.sources, self.classes.y[present], self.classes.weights[present], rows, self.limits
        )

    def problem_of(self, card: Card | None) -> Problem:
        """The problem whose features are the card's lines, as the card itself reads them from the table."""
        problem = copy.copy(self.classes)
        if card:
            problem.features, problem.X = card.features, np.zeros((len(problem.X), len(card.lines)))
            problem.X[problem.weights > 0] = card.transform(self.frame)
        return problem


def _signs_by_column(signs: Mapping[str, int | str], sources: Mapping[str, Source]) -> dict[str, Signs]:
    if not isinstance(signs, Mapping):
        raise InputError("signs must map column names to '+' or '-'")
    meanings: dict[str, tuple[str, str | None]] = {
        f"{name}={category}": (name, category)
        for name, source in sources.items()
        for category in source.column.categories
    }
    meanings |= {name: (name, None) for name in sources}
    by_column: dict[str, dict[str | None, int]] = {}
    for key, sign in signs.items():
        if str(key) not in meanings:
            raise InputError(
                f"signs names {key!r}, which is no column or COLUMN=CATEGORY that the card can use"
            )
        if sign not in _SIGNS:
            raise InputError(f"the sign of {key!r} must be '+' or '-' (or 1 or -1), not {sign!r}")
        name, category = meanings[str(key)]
        if category is None and (listed := sources[name].column.categories) and not sources[name].is_ordered:
            raise InputError(
                f"the categories of {name!r} have no order: give the sign of one, as in '{name}={listed[0]}'"
            )
        by_column.setdefault(name, {})[category] = _SIGNS[sign]
    return dict(by_column)
