"""A raw table and the user's options, checked against each other once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Ints, Label, Mask, Table
from mipdisc.cards.candidates import Signs
from mipdisc.cards.columns import Source, read_sources, sources_of_card
from mipdisc.cards.options import CardOptions
from mipdisc.column_kinds import Judgement
from mipdisc.costs import by_class, sample_weights
from mipdisc.disparity import MOST_GROUPS, Groups, read_max_disparity
from mipdisc.display import counted
from mipdisc.encoding import as_frame, require_within_limits
from mipdisc.errors import InputError
from mipdisc.problem import Problem, group_of_each_row, one_per_row
from mipdisc.rates import MISSING_GROUP
from mipdisc.rule.card import Card, Origin

MOST_COUNTED = 10**9  # whole weights that add up to this or more are amounts, and not counts of rows
_SIGNS: dict[object, int] = {1: 1, "+": 1, -1: -1, "-": -1}
_EVENT_WORDS = {"1", "1.0", "yes", "y", "true", "t", "positive"}
_OTHER_WORDS = {"0", "0.0", "-1", "-1.0", "no", "n", "false", "f", "negative"}


@dataclass(frozen=True)
class Omissions:
    """What the table had that the card does not use."""

    table_rows: int
    unlabelled: int
    with_gaps: int  # the labelled rows that `missing="drop"` removed
    columns: dict[str, Judgement]


@dataclass(frozen=True, eq=False)
class CardQuestion:
    """The rows that a card is made from: those with a label and a weight above 0.

    Attributes:
        sources: The usable columns, by name.
        y: Which rows are events, that is, of the class `labels[1]`.
        row_numbers: Where each row stood in the user's table.
        groups: Each row's group, or None.
        names: All the table's columns.
        signs: By column, and then by category or under None for the whole column.
        caps: For each class, the largest share of it that may be wrong.
    """

    sources: dict[str, Source]
    y: Mask
    sample_weight: Floats
    row_numbers: Ints
    groups: np.ndarray | None
    labels: tuple[Label, Label]
    names: tuple[str, ...]
    options: CardOptions
    signs: dict[str, Signs]
    caps: tuple[float, ...]
    omitted: Omissions
    target: str | None
    weight_column: str | None
    group_column: str | None

    @classmethod
    def of(
        cls, X: Table, y: Any, options: CardOptions, sample_weight: Any = None, groups: Any = None
    ) -> "CardQuestion":
        frame = as_frame(X, [column.name for column in options.start.columns] if options.start else None)
        require_within_limits(*frame.shape)
        if frame.empty:
            raise InputError(f"the table has no {'columns' if len(frame) else 'rows'}")
        for name in (*options.force, *options.forbid, *(line.condition.column for line in options.kept)):
            if name not in frame.columns:
                raise InputError(f"the table has no column {name!r}")
        given = np.ones(len(frame)) if sample_weight is None else sample_weight
        weights = sample_weights(one_per_row("sample_weight", given, frame))
        labelled = Problem(pd.DataFrame({"none": 0.0}, frame.index), y, sample_weight=weights, missing="drop")
        labels = _event_last(labelled, options)
        rows = labelled.row_numbers[labelled.weights > 0]
        events = labelled.classes[labelled.weights > 0] == labelled.labels.index(labels[1])
        usable = frame.iloc[rows].drop(columns=list(options.forbid))
        own = sources_of_card(options.start, usable) if options.start else {}
        sources, left_out = read_sources(usable, options.force, own)
        members = None if groups is None else group_of_each_row(groups, frame)
        question = cls(
            sources=sources,
            y=events,
            sample_weight=weights[rows],
            row_numbers=rows,
            groups=None if members is None else members.to_numpy(dtype=object)[rows],
            labels=labels,
            names=tuple(frame.columns),
            options=options,
            signs=_signs_by_column(options, sources),
            caps=_caps(options, labels),
            omitted=Omissions(len(frame), len(frame) - len(labelled.X), 0, left_out),
            target=_name_of(y),
            weight_column=_name_of(sample_weight),
            group_column=_name_of(groups),
        )
        if question.groups is not None and (count := len(pd.unique(question.groups))) > MOST_GROUPS:
            raise InputError(
                f"there are {count:,} groups, past the limit of {MOST_GROUPS}: join them into bands"
            )
        question = question._without_gaps() if options.missing == "drop" else question
        if members is not None and options.max_disparity:  # this counts the groups that lost all their rows
            weighed = np.bincount(question.row_numbers, question.sample_weight, len(frame)).astype(float)
            is_event = np.bincount(question.row_numbers, question.y, len(frame)) > 0
            most = read_max_disparity(options.max_disparity, has_groups=True)
            Groups.of(members, weighed).require_rates(most, is_event, labels)
        _ = question.problem  # it checks the costs and the caps
        return question

    @property
    def weighted_groups(self) -> Groups | None:
        """The groups, in which the rows without one are a group of their own."""
        if self.groups is None:
            return None
        members = np.where(pd.isna(self.groups), MISSING_GROUP, self.groups)
        return Groups.of(pd.Series(members, dtype=object), self.sample_weight)

    @cached_property
    def problem(self) -> Problem:
        """The rows' classes, costs and limits. Its one feature is a placeholder."""
        problem = Problem(
            np.zeros((len(self.y), 1)),
            np.array(self.labels, dtype=object)[self.y.astype(int)],
            sample_weight=self.sample_weight,
            class_weight=self.options.class_weight,
            positive=self.labels[1],
            max_error_rate=dict(zip(self.labels, self.caps, strict=True)),
        )
        if self.options.max_disparity is None:
            return problem
        grouped = problem.restated(groups=self.weighted_groups)
        return grouped.with_max_disparity(self.options.max_disparity, is_fold=True)  # `of` checked the groups

    @property
    def has_whole_counts(self) -> bool:
        return not (self.sample_weight % 1).any() and self.sample_weight.sum() < MOST_COUNTED

    @cached_property
    def counts(self) -> Floats:
        """How many rows each row stands for.

        A whole weight is a count. Other weights can only say how much one row matters against another, so
        they are scaled to add up to the effective number of rows (Kish, 1965).
        """
        if self.has_whole_counts:
            return self.sample_weight
        relative = self.sample_weight / self.sample_weight.max()
        return relative * relative.sum() / (relative @ relative)

    @property
    def origin(self) -> Origin:
        """What the saved card remembers of this question."""
        options, class_weight = self.options, self.options.class_weight
        caps = [[label, cap] for label, cap in zip(self.labels, self.caps, strict=True) if cap < 1]
        costs = [list(pair) for pair in zip(self.labels, self.problem.class_costs, strict=True)]
        signs = [
            [name if category is None else f"{name}={category}", "+" if sign > 0 else "-"]
            for name, own in self.signs.items()
            for category, sign in own.items()
        ]
        return Origin(
            target=self.target,
            weight_column=self.weight_column,
            class_weight=costs if isinstance(class_weight, Mapping) else class_weight,
            max_error_rate=caps or None,
            confidence=options.confidence and float(options.confidence),
            signs=signs or None,
            missing=options.missing,
            group_column=self.group_column if self.problem.max_disparity else None,
            max_disparity=[list(pair) for pair in self.problem.max_disparity.items()] or None,
        )

    def take(self, rows: Ints, sample_weight: Floats | None = None) -> "CardQuestion":
        """The same question about some of the rows, which may get new weights."""
        return replace(
            self,
            sources={name: source.take(rows) for name, source in self.sources.items()},
            y=self.y[rows],
            sample_weight=self.sample_weight[rows] if sample_weight is None else sample_weight,
            row_numbers=self.row_numbers[rows],
            groups=None if self.groups is None else self.groups[rows],
        )

    def asking(self, **changes: Any) -> "CardQuestion":
        """The same rows, with some options changed."""
        return replace(self, options=replace(self.options, **changes))

    def lines_met(self, card: Card) -> Floats:
        """What `card.transform` gives for these rows."""
        met = [condition.holds(self.sources[condition.column].values) for condition, _ in card.lines]
        return np.array(met, dtype=float).reshape(len(met), len(self.y)).T

    def problem_of(self, card: Card | None) -> Problem:
        """The problem whose features are the card's lines, on which the card's errors are recounted."""
        return self.problem.restated(X=self.lines_met(card), features=card.features) if card else self.problem

    def _without_gaps(self) -> "CardQuestion":
        """The rows that have a value in every column that the card may use."""
        options = self.options
        is_fixed = options.start and options.lines == len(options.kept)
        names = {line.condition.column for line in options.kept} if is_fixed else self.sources
        whole = np.ones(len(self.y), dtype=bool)
        for name in names:
            whole &= ~pd.isna(self.sources[name].values)
        if self.groups is not None and options.max_disparity:
            whole &= ~pd.isna(self.groups)
        if len(np.unique(self.y[whole])) < 2:
            raise InputError(
                "dropping the rows with a missing value leaves fewer than two classes: keep them"
            )
        omitted = replace(self.omitted, with_gaps=int((~whole).sum()))
        return replace(self.take(np.flatnonzero(whole)), omitted=omitted)


def _name_of(cells: Any) -> str | None:
    name = getattr(cells, "name", None)
    return None if name in (None, "") else str(name)


def _event_last(problem: Problem, options: CardOptions) -> tuple[Label, Label]:
    """The two labels, with the event second."""
    if len(problem.labels) != 2:
        sizes = np.bincount(problem.classes)
        rarest = ", ".join(f"{problem.labels[k]!r} ({counted(sizes[k], 'row')})" for k in sizes.argsort()[:5])
        raise InputError(
            f"a card is for two classes, and the table has {len(sizes)}. From the rarest, they are {rarest}"
            f"{', ...' * (len(sizes) > 5)}. Correct a label that is mistyped, make a target that sets one "
            "class against the rest, or use fit, which gives a linear machine or an oblique tree"
        )
    first, second = problem.labels
    if options.positive is not None:
        if options.positive not in problem.labels:
            whose = "the starting card's event" if options.start else "the positive label"
            raise InputError(f"{whose} {options.positive!r} is neither {first!r} nor {second!r}")
        return (second, first) if options.positive == first else (first, second)
    for other, event in ((first, second), (second, first)):
        if str(event).lower() in _EVENT_WORDS and str(other).lower() in _OTHER_WORDS:
            return other, event
    for name in ("signs", "min_sensitivity", "min_specificity"):
        if getattr(options, name):
            what = "a sign" if name == "signs" else f"a minimum {name.removeprefix('min_')}"
            raise InputError(
                f"{what} depends on which class is the event, and the labels {first!r} and {second!r} do not "
                "say: name the event with --positive (positive= in Python)"
            )
    return first, second


def _caps(options: CardOptions, labels: tuple[Label, Label]) -> tuple[float, ...]:
    given = by_class("max_error_rate", options.max_error_rate, labels)
    least = (options.min_specificity, options.min_sensitivity)
    pairs = zip(given, least, strict=True)
    caps = tuple(cap if share is None else min(cap, round(1 - float(share), 15)) for cap, share in pairs)
    if options.confidence and min(caps) >= 1:
        raise InputError(
            "confidence applies to a cap: also give --min-sensitivity, --min-specificity or --max-error-rate"
        )
    return caps


def _signs_by_column(options: CardOptions, sources: Mapping[str, Source]) -> dict[str, Signs]:
    signs = options.signs or {}
    if not isinstance(signs, Mapping):
        raise InputError("signs must map column names to '+' or '-'")
    meanings: dict[str, tuple[str, str | None]] = {
        f"{name}={category}": (name, category)
        for name, source in sources.items()
        for category in source.column.categories
    }
    meanings |= {name: (name, None) for name in sources}
    origin = options.start and options.start.origin
    remembered = {key for key, _ in origin.signs or ()} if origin else set()
    by_column: dict[str, dict[str | None, int]] = {}
    for key, sign in signs.items():
        if str(key) not in meanings:
            if key in remembered:  # its column is now forbidden, or is no longer in the table
                continue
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
