"""The conditions that a card may choose from: round thresholds, groups of categories, and gaps."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Mask
from mipdisc.cards.columns import Source
from mipdisc.errors import InputError
from mipdisc.rule.condition import Condition

THRESHOLDS = 15  # for a numeric column, at most
LONGEST_LIST = 6  # of categories in one line, unless they are in order
FEWEST_LISTED = 10  # a category with fewer rows is never listed, unless it has the support for a line
PRIOR_ROWS = 10  # that pull a category's share of positive rows towards the table's

Signs = Mapping[str | None, int]  # of one column: by category, or under None for the whole column


class CandidateLine(NamedTuple):
    """One way to part the rows in two.

    Attributes:
        opposite: The condition that the other rows meet, if it can be said briefly.
        sign: That of the condition's points; 0 if it is free.
    """

    condition: Condition
    opposite: Condition | None
    sign: int = 0


@dataclass(frozen=True, eq=False)
class CandidateMaker:
    """Lists the candidates of one column at a time.

    Attributes:
        y: Which rows are events.
        counts: How many rows each row stands for.
        support: The least number of rows that must meet a condition, and that must not.
        scores_gaps: Whether a line may give points for a missing value.
    """

    y: Mask
    counts: Floats
    support: float
    scores_gaps: bool

    def of(self, source: Source, signs: Signs) -> Iterator[tuple[CandidateLine, Mask]]:
        """Each different split with enough rows on both sides, and the rows that meet its condition."""
        name, seen, total = source.column.name, set(), self.counts.sum()
        found = self._groups(source, signs) if source.column.categories else self._cuts(source, signs)
        if self.scores_gaps:
            found = iter([CandidateLine(Condition(name, "missing"), Condition(name, "known")), *found])
        elif pd.isna(source.values).any():
            found = self._without_gaps(source, found)
        for candidate in found:
            met = candidate.condition.holds(source.values)
            split = np.packbits(met ^ met[0]).tobytes()
            if self.support <= self.counts @ met <= total - self.support and split not in seen:
                seen.add(split)
                yield candidate, met

    def _without_gaps(self, source: Source, candidates: Iterator[CandidateLine]) -> Iterator[CandidateLine]:
        """Each split as a line about its smaller side, so that a missing value scores as most rows do.

        If the search could choose the side, it could give points to all rows but those with a gap.
        """
        known = self.counts @ ~pd.isna(source.values)
        for condition, opposite, sign in candidates:
            plain = replace(condition, or_missing=False)
            if self.counts @ plain.holds(source.values) <= known / 2:
                yield CandidateLine(plain, None, sign)
            elif opposite:
                yield CandidateLine(replace(opposite, or_missing=False), None, -sign)

    def _cuts(self, source: Source, signs: Signs) -> Iterator[CandidateLine]:
        """Missing values join either side of a threshold or, if they are few, the larger side."""
        is_known = ~np.isnan(source.values)
        known, counts = source.values[is_known], self.counts[is_known]
        gaps = self.counts[~is_known].sum()
        for high, low in self._sides(source, is_known):
            is_larger = counts @ high.holds(known) > counts.sum() / 2
            for goes_high in (False, True) if gaps >= self.support else (is_larger and gaps > 0,):
                goes_low = bool(gaps > 0 and not goes_high)
                above, below = replace(high, or_missing=bool(goes_high)), replace(low, or_missing=goes_low)
                yield CandidateLine(above, below, signs.get(None, 0))

    def _sides(self, source: Source, is_known: Mask) -> Iterator[tuple[Condition, Condition]]:
        """The conditions above and below one round threshold in each band of the column's quantiles.

        The quantiles give both classes the same weight, so that a rare class gets thresholds where it lies.
        """
        name, y, counts = source.column.name, self.y[is_known], self.counts[is_known]
        if source.is_boolean:
            yield Condition(name, "=", True), Condition(name, "=", False)
            return
        distinct, places = np.unique(source.values[is_known], return_inverse=True)
        negative, positive = (np.bincount(places, counts * own, len(distinct)).cumsum() for own in (~y, y))
        under = (negative + positive)[:-1]  # the rows under the cut that follows each value
        least = self.support if len(distinct) > 2 else 0  # the missing values may bring the support
        cuts = np.flatnonzero((under >= least) & (under <= counts.sum() - least))
        if not len(cuts):
            return
        quantiles = np.mean([own[cuts] / own[-1] for own in (negative, positive) if own[-1]], axis=0)
        bands = cuts if len(cuts) <= THRESHOLDS else np.minimum(quantiles * THRESHOLDS // 1, THRESHOLDS - 1)
        finite = distinct[np.isfinite(distinct)]
        is_count = len(finite) > 0 and finite.min() >= 0 and not (finite % 1).any()
        spans = [cuts[bands == band][[0, -1]] for band in np.unique(bands)]
        spans += [(cut, cut) for cut in cuts[np.isinf(distinct[cuts]) | np.isinf(distinct[cuts + 1])]]
        for first, last in spans:
            cut = roundest(*_finite_span(distinct[first], distinct[last + 1], finite))
            if is_count and 0 <= cut < 10 and cut.is_integer():  # "2 or more" is easier to say than "over 1"
                yield Condition(name, ">=", cut + 1), Condition(name, "<=", cut)
            else:
                yield Condition(name, ">", cut), Condition(name, "<=", cut)

    def _groups(self, source: Source, signs: Signs) -> Iterator[CandidateLine]:
        """Each category alone, and those at either end of an order by risk. None stands for a gap."""
        name, values, categories = source.column.name, source.values, source.column.categories
        members = {c: np.asarray(values.isin([c])) for c in categories} | {None: pd.isna(values)}
        rows = {c: self.counts @ met for c, met in members.items()}
        present = [c for c in rows if rows[c]]
        common = [c for c in present if rows[c] >= min(self.support, max(FEWEST_LISTED, self.support // 4))]
        prior = PRIOR_ROWS * np.average(self.y, weights=self.counts)

        def condition(group: Collection[str | None]) -> Condition | None:
            listed = [category for category in categories if category in group]
            if not source.is_ordered and (len(listed) > LONGEST_LIST or not set(listed) <= set(common)):
                return None
            order = listed if source.is_ordered else sorted(listed, key=_alphabetical)
            return Condition(name, "in", order, None in group) if listed else None

        def risk(category: str | None) -> float:
            return float((self.counts @ (members[category] & self.y) + prior) / (rows[category] + PRIOR_ROWS))

        order = [c for c in categories if c in present] if source.is_ordered else sorted(common, key=risk)
        # A few rows outside the order always join the low end, so that the search cannot learn their noise.
        has_rest = sum(rows[c] for c in present if c not in order) >= self.support
        groups = [(order[cut:], 1) for cut in range(1, len(order))]
        groups += [
            (order[:cut], -1) for cut in range(1, len(order) + 1) if has_rest or not condition(order[cut:])
        ]
        if None not in signs:
            groups += [([category], 0) for category in order[1:]]
        for group, end in groups:
            wanted = _wanted_signs(signs, group, end)
            if len(wanted) <= 1 and (said := condition(group)):
                yield CandidateLine(said, condition([c for c in present if c not in group]), sum(wanted))


def given_candidate(condition: Condition, source: Source, signs: Signs) -> CandidateLine:
    """A line of the user's own, with the sign that its points need. It has no opposite: its words stay."""
    direction = {">": 1, ">=": 1, "<=": -1}.get(condition.test, 0)  # whether high values meet it, or low
    if condition.test == "in":
        among = [category in condition.value for category in source.column.categories]
        direction = (among == sorted(among)) - (among == sorted(among, reverse=True))
    elif condition.test == "=" and isinstance(condition.value, bool):
        direction = 1 if condition.value else -1
    if not signs or condition.test in ("missing", "known"):
        return CandidateLine(condition, None)
    wanted = _wanted_signs(signs, condition.value if condition.test == "in" else (), direction)
    if len(wanted) > 1 or 0 in wanted:
        raise InputError(f"the line {str(condition)!r} cannot keep the sign of its column: edit or remove it")
    return CandidateLine(condition, None, wanted.pop())


def _wanted_signs(signs: Signs, group: Collection[str | None], end: int) -> set[int]:
    """The sign that each of the user's signs demands of a line on this group, at this end of the order."""
    return {sign * (end if c is None else 1 if c in group else -1) for c, sign in signs.items()}


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not at, `high`. A last 5 is half a digit."""
    if low <= 0 < high:
        return 0.0
    start, end = Decimal(repr(float(low))), Decimal(repr(float(high)))
    for power in range(max(abs(start), abs(end)).adjusted(), (end - start).adjusted() - 2, -1):
        for step in (Decimal(5).scaleb(power), Decimal(1).scaleb(power)):
            first, last = math.ceil(start / step), math.ceil(end / step) - 1
            if first <= last and low <= (number := float((first + last) // 2 * step)) < high:
                return number
    return float(low)


def _finite_span(low: float, high: float, finite: Floats) -> tuple[float, float]:
    """The span with each infinite end moved to a little beyond the column's finite values."""
    least, most = (float(finite[0]), float(finite[-1])) if len(finite) else (0.0, 0.0)
    room = max(abs(least), abs(most)) or 1.0
    largest = float(np.finfo(float).max)
    return max(low, least - room, -largest), min(high, most + room, largest)


def _alphabetical(category: str) -> str:
    """The code 2 comes before the code 10."""
    return category.zfill(20) if category.isdecimal() else category.casefold()
