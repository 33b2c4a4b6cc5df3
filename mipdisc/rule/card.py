"""A scorecard: a few conditions with whole points, a threshold on their total, and a table of risks."""

import hashlib
import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from numbers import Integral
from textwrap import fill, wrap
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Ints, Label, Mask, Table
from mipdisc.display import WIDTH, aligned, counted, leaf_text, printable
from mipdisc.encoding import Column, as_frame
from mipdisc.errors import InputError, MipdiscWarning, require_whole
from mipdisc.rule.bands import Band, bands_of
from mipdisc.rule.base import BaseRule
from mipdisc.rule.condition import COMPARISONS, Condition, Values, read_values

MOST_REASONS = 20
STALE_RISKS = (
    "the card's lines were edited after its risks were computed, so those risks no longer apply. Compute "
    "new ones with `mipdisc card TABLE --from CARD.json --keep-points` (in Python, fit_card with start=)"
)


class Line(NamedTuple):
    condition: Condition
    points: int


class Risk(NamedTuple):
    """The training rows with one total, the `share` of them that are positive, and that share smoothed."""

    total: int
    rows: int
    share: float
    risk: float


class Origin(NamedTuple):
    """What a card was made for. A refit takes from here whatever it is not told anew.

    The costs, caps, signs and limits are lists of pairs, since a key in JSON can only be text.
    """

    target: str | None = None
    weight_column: str | None = None
    class_weight: list[list[Any]] | str | None = None
    max_error_rate: list[list[Any]] | None = None
    confidence: float | None = None
    signs: list[list[Any]] | None = None
    missing: str | None = None
    group_column: str | None = None  # of the groups that `max_disparity` compares
    max_disparity: list[list[Any]] | None = None


class Entry(NamedTuple):
    """One row of a printed card: a line, the heading of a column with several lines, or one of its bands.

    Attributes:
        points: None for a heading.
        pattern: For each of the card's lines that the entry depends on, by position, whether it is met.
    """

    text: str
    points: int | None
    pattern: dict[int, bool]
    is_band: bool = False


@dataclass(frozen=True)
class Card(BaseRule):
    """Gives `labels[1]` to a row whose total is `threshold` or more, and `labels[0]` to any other.

    A row's total is the sum of the points of the lines whose conditions it meets. `columns` lists the
    training table's columns, with the categories of the text columns that the lines use. `complete` names the
    used columns that had no gap in training. `risk_digest` identifies the lines that `risk` was computed for,
    so that an edited card does not serve the old risks.
    """

    lines: tuple[Line, ...]
    threshold: int
    labels: tuple[Label, Label]
    risk: tuple[Risk, ...]
    columns: tuple[Column, ...]
    complete: tuple[str, ...] = ()
    risk_digest: str | None = field(default=None, repr=False)
    origin: Origin | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        wholes = [self.threshold, *(line.points for line in self.lines), *(row.total for row in self.risk)]
        if not all(isinstance(number, Integral) for number in wholes):
            raise InputError("a card's points, totals and threshold must be whole numbers")
        if len(self.labels) != 2 or self.labels[0] == self.labels[1]:
            raise InputError("a card needs two labels")
        rises = all(low.total < high.total and low.risk <= high.risk for low, high in pairwise(self.risk))
        if not (self.risk and rises and self.risk[0].risk >= 0 and self.risk[-1].risk <= 1):
            raise InputError("a card's risks must lie between 0 and 1, and rise with the total")
        categories = {column.name: column.categories for column in self.columns}
        for condition, _ in self.lines:
            known = categories.get(condition.column)
            listed = condition.value if condition.test == "in" else ()
            if known is None or set(listed) - set(known) or (known and condition.test in COMPARISONS):
                raise InputError(f"the line {str(condition)!r} does not fit the card's columns")

    @property
    def features(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(str(line.condition) for line in self.lines)

    @property
    def used_features(self) -> tuple[str, ...]:
        return self.features

    @property
    def used_columns(self) -> tuple[str, ...]:
        """The table's columns that the lines name. Prediction needs no others."""
        used = {line.condition.column for line in self.lines}
        return tuple(column.name for column in self.columns if column.name in used)

    @property
    def leaf_labels(self) -> list[Label]:
        return [self.labels[1], self.labels[0]]

    @property
    def event(self) -> str:
        """What the risks are the chance of. A label such as 1 or yes gets the target's name too."""
        label, target = self.labels[1], self.origin and self.origin.target
        is_vague = not isinstance(label, str) or label.lower() in (
            "yes",
            "no",
            "y",
            "n",
            "true",
            "false",
            "t",
            "f",
        )
        return printable(f"{target}={label}" if target and is_vague else label)

    @property
    def is_checklist(self) -> bool:
        """Whether the card says "any M of these N", with one point for each of several lines."""
        return len(self.lines) > 1 and all(line.points == 1 for line in self.lines)

    @property
    def has_stale_risks(self) -> bool:
        """Whether the lines were edited after the risks were computed.

        A card of format 3 has no digest, so an edit shows only if it makes a saved total impossible.
        """
        if self.risk_digest is None:
            return not self._possible_totals().issuperset(row.total for row in self.risk)
        return self.risk_digest != digest_of(self.lines)

    def without(self, *names: str) -> Self:
        """The card without some lines, each named by its text or by its column. Refit it to get new risks."""
        for name in names:
            if name not in (*self.features, *self.used_columns):
                listed = "; ".join(self.features)
                raise InputError(f"the card has no line or column {name!r}. Its lines are: {listed}")
        kept = [line for line in self.lines if {str(line.condition), line.condition.column}.isdisjoint(names)]
        return replace(self, lines=tuple(kept), risk_digest=self.risk_digest or digest_of(self.lines))

    def transform(self, X: Table) -> Floats:
        """For each row and each line, 1 if the row meets the line's condition and else 0."""
        frame, used = as_frame(X, [column.name for column in self.columns]), self.used_columns
        values = {c.name: _values(frame, c, c.name in self.complete) for c in self.columns if c.name in used}
        met = [condition.holds(values[condition.column]) for condition, _ in self.lines]
        return np.array(met, dtype=float).reshape(len(met), len(frame)).T

    def leaves(self, points: Floats) -> Ints:
        return (self.added(points) < self.threshold).astype(np.int64)

    def scores(self, points: Floats, positive: Label) -> Floats:
        """How far the total lies past the threshold. It is above 0 exactly for the rows given `positive`."""
        return (self.added(points) - self.threshold + 0.5) * (1 if positive == self.labels[1] else -1)

    def added(self, points: Floats) -> Ints:
        """The totals of a matrix from `transform`."""
        return (points @ np.array([line.points for line in self.lines], dtype=float)).astype(np.int64)

    def totals(self, X: Table) -> Ints:
        """Each row's total of points."""
        return self.added(self.transform(X))

    def risks(self, X: Table) -> Floats:
        """Each row's chance of being `labels[1]`."""
        return self.risks_at(self.totals(X))

    def risks_at(self, totals: Ints | list[int]) -> Floats:
        """A total that no training row had gets a risk between those of its neighbours, or the nearest."""
        if self.has_stale_risks:
            raise InputError(STALE_RISKS)
        return np.interp(totals, [row.total for row in self.risk], [row.risk for row in self.risk])

    def every_total(self) -> list[Risk]:
        """`risk`, and the other totals that a row could have. Those have no rows, and NaN for their share."""
        seen = {row.total: row for row in self.risk}
        listed = sorted(self._possible_totals() | set(seen))
        risks = zip(listed, self.risks_at(listed).tolist(), strict=True)
        return [seen.get(total, Risk(total, 0, np.nan, risk)) for total, risk in risks]

    def reasons(self, X: Table, count: int = 3) -> pd.DataFrame:
        """For each row, the lines that raised its total most, in the columns reason_1, reason_2 and so on.

        A column weighs as many points as the row gets from it above the column's lowest band, and is named
        once, by the narrowest line that the row meets. A row with fewer reasons has empty text for the rest.
        """
        frame = as_frame(X, [column.name for column in self.columns])
        return pd.DataFrame(self.reasons_of(self.transform(frame), count), frame.index)

    def reasons_of(self, points: Floats, count: int) -> dict[str, np.ndarray]:
        """The columns of `reasons`, for a matrix from `transform`."""
        if require_whole("the number of reasons", count, 1) > MOST_REASONS:
            raise InputError(f"the number of reasons must be at most {MOST_REASONS}, not {count}")
        patterns, rows = np.unique(points > 0, axis=0, return_inverse=True)
        by_column = self._bands_by_column()
        table = np.full((len(patterns), count), "", dtype=object)
        for texts, met in zip(table, patterns, strict=True):
            weighed = [self._reason(places, bands, met) for places, bands in by_column]
            found = [text for weight, text in sorted(weighed, key=lambda pair: -pair[0]) if weight > 0]
            texts[: len(found)] = found[:count]
        return {f"reason_{place + 1}": table[rows.ravel(), place] for place in range(count)}

    def _reason(self, places: list[int], bands: list[Band], met: Mask) -> tuple[int, str]:
        """What one column adds to the total of a row that meets these lines, and the line to name for it."""
        weight = self._points(places, met[places]) - min(self._points(places, band.met) for band in bands)
        raising = [j for j in places if met[j] and self.lines[j].points > 0]
        if raising:
            narrowest = min(raising, key=lambda j: sum(band.met[places.index(j)] for band in bands))
            return weight, str(self.lines[narrowest].condition)
        avoided = min(places, key=lambda j: (met[j], self.lines[j].points))
        return weight, f"not ({self.lines[avoided].condition})"

    def _bands_by_column(self) -> list[tuple[list[int], list[Band]]]:
        """For each used column, in the order of the lines: the positions of its lines, and its bands."""
        columns = {column.name: column for column in self.columns}
        places: dict[str, list[int]] = {}
        for place, line in enumerate(self.lines):
            places.setdefault(line.condition.column, []).append(place)
        return [
            (own, bands_of(columns[name], [self.lines[place].condition for place in own]))
            for name, own in places.items()
        ]

    def _points(self, places: Sequence[int], met: Iterable[bool]) -> int:
        return sum(self.lines[place].points for place, holds in zip(places, met, strict=True) if holds)

    def _possible_totals(self) -> set[int]:
        totals = {0}
        for places, bands in self._bands_by_column():
            totals = {total + self._points(places, band.met) for total in totals for band in bands}
        return totals

    def entries(self) -> list[Entry]:
        """The card as it is printed. Several lines on one column become bands, except on a checklist."""
        entries = []
        for places, bands in self._bands_by_column():
            if len(places) == 1 or self.is_checklist:
                entries += [Entry(self.features[j], self.lines[j].points, {j: True}) for j in places]
                continue
            name = self.lines[places[0]].condition.column
            entries.append(Entry(printable(name), None, {}))
            shown: list[Entry] = []
            for text, met, is_missing in bands:
                pattern = dict(zip(places, met, strict=True))
                twin = next((entry for entry in shown if entry.pattern == pattern), None)
                if not is_missing or twin is None:
                    shown.append(Entry(text, self._points(places, met), pattern, is_band=True))
                elif name not in self.complete:
                    shown[shown.index(twin)] = twin._replace(text=f"{twin.text}, or missing")
            is_needless = name in self.complete and shown[-1].text == "missing" and not shown[-1].points
            entries += shown[:-1] if is_needless else shown
        return entries

    def label_at(self, total: int) -> Label:
        return self.labels[int(total >= self.threshold)]

    def text(self, tallies: Sequence[Any] = ()) -> str:
        if not self.lines:
            return self.lines_text(tallies)
        risks = (
            [fill(f"No risks: {STALE_RISKS}.", WIDTH)] if self.has_stale_risks else aligned(self.risk_table())
        )
        return "\n".join([self.lines_text(tallies), "", *risks])

    def lines_text(self, tallies: Sequence[Any] = (), notes: bool = True) -> str:
        """The printed form without the table of risks."""
        verdicts = [f"predict {printable(label)}" for label in self.leaf_labels]
        if tallies:
            verdicts = [f"{text}  ({leaf_text(leaf)})" for text, leaf in zip(verdicts, tallies, strict=True)]
        if not self.lines:
            return f"always {verdicts[self.threshold > 0]}"
        rows = [("add up", "points")]
        for text, points, _, is_band in self.entries():
            indent = " " * (8 if is_band else 4)
            first, *rest = wrap(
                indent + text, WIDTH - 8, subsequent_indent=indent + " " * 4, break_on_hyphens=False
            )
            rows += [(first, points_text(points)), *((more, "") for more in rest)]
        card = [*aligned(rows), f"if the total is {self.threshold} or more:"]
        return "\n".join(
            [*card, f"    {verdicts[0]}", "else:", f"    {verdicts[1]}", *(self.notes() if notes else ())]
        )

    def notes(self) -> Iterator[str]:
        """What someone who fills in the card must know."""
        if self.is_checklist and 1 <= self.threshold <= len(self.lines):
            yield f"This is a checklist: any {self.threshold} of these {len(self.lines)} lines are enough."
        if len(self.used_columns) < len(self.lines):
            banded = "A column with bands earns the points of the one band that holds."
            yield (
                "Every line that holds counts, also where a column has two." if self.is_checklist else banded
            )
        yield "A missing value earns points only from a line that says so."
        if any(line.condition.test == "in" for line in self.lines):
            yield "A category that a line does not list, such as a new one, earns no points from it."

    def risk_table(self) -> list[tuple[str, ...]]:
        """The headings, and a row of text for each total."""
        event = self.event
        table: list[tuple[str, ...]] = [("total", "rows", f"share of {event}", f"risk of {event}", "predict")]
        for total, rows, share, risk in self.every_total():
            seen = f"{share:.1%}" if rows else "-"
            table.append((str(total), f"{rows:,}", seen, f"{risk:.1%}", printable(self.label_at(total))))
        return table

    def to_dict(self) -> dict[str, Any]:
        """The saved form: format 4, or format 3 for a card that was opened from that format."""
        document = {
            "format": 3,
            "kind": "card",
            "labels": list(self.labels),
            "lines": [_saved(condition) | {"points": points} for condition, points in self.lines],
            "threshold": self.threshold,
            "risk": [row._asdict() for row in self.risk],
            "columns": [column.to_dict() for column in self.columns],
            "complete": list(self.complete),
        }
        if self.risk_digest is None and self.origin is None:
            return document
        origin = self.origin and self.origin._asdict()
        return document | {"format": 4, "risk_digest": self.risk_digest, "origin": origin}

    @classmethod
    def read(cls, document: dict[str, Any], columns: tuple[Column, ...]) -> Self:
        lines = tuple(
            Line(
                Condition(line["column"], line["test"], line.get("value"), line.get("or_missing", False)),
                line["points"],
            )
            for line in document["lines"]
        )
        risk = tuple(Risk(row["total"], row["rows"], row["share"], row["risk"]) for row in document["risk"])
        labels, complete = tuple(document["labels"]), tuple(document["complete"])
        columns = tuple(_with_listed_categories(column, lines) for column in columns)
        digest = document["risk_digest"] if document["format"] > 3 else None
        origin = Origin(**document["origin"]) if document.get("origin") else None
        return cls(lines, document["threshold"], labels, risk, columns, complete, digest, origin)


def digest_of(lines: Iterable[Line]) -> str:
    """A short text that changes with the lines, but not with their order or with 30.0 written as 30."""

    def value(condition: Condition) -> Any:
        if condition.test == "in":
            return sorted(condition.value)
        return float(condition.value) if condition.test in COMPARISONS else None

    texts = (json.dumps([c.column, c.test, value(c), bool(c.or_missing), int(points)]) for c, points in lines)
    return hashlib.sha256("".join(sorted(texts)).encode()).hexdigest()[:16]


def points_text(points: int | None) -> str:
    return "" if points is None else f"{points:+d}" if points else "0"


def _with_listed_categories(column: Column, lines: Sequence[Line]) -> Column:
    """Only the used columns have their categories saved, so a line added by hand brings its own."""
    listed = [name for c, _ in lines if c.column == column.name and c.test == "in" for name in c.value]
    return column if column.categories else replace(column, categories=tuple(dict.fromkeys(listed)))


def _saved(condition: Condition) -> dict[str, Any]:
    return asdict(condition) | ({"value": list(condition.value)} if condition.test == "in" else {})


def _values(frame: pd.DataFrame, column: Column, was_complete: bool) -> Values:
    if column.name not in frame.columns:
        raise InputError(f"the table has no column {column.name!r}")
    values = read_values(frame[column.name], column)
    if column.categories and len(unseen := np.flatnonzero(~values.isin(column.categories) & ~values.isna())):
        warnings.warn(
            f"column {column.name!r} has a category that the card never saw, {values[unseen[0]]!r} in row "
            f"{frame.index[unseen[0]]}: no line lists it ({counted(len(unseen), 'such row')})",
            MipdiscWarning,
            stacklevel=4,
        )
    if was_complete and len(gaps := np.flatnonzero(pd.isna(values))):
        warnings.warn(
            f"column {column.name!r} had no missing value in training, but row {frame.index[gaps[0]]} has "
            f"one: it earns no points, so its risk may be wrong ({counted(len(gaps), 'such row')})",
            MipdiscWarning,
            stacklevel=4,
        )
    return values
