"""Several lines on one column, read as one set of bands: every value lies in exactly one band."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from mipdisc.display import printable
from mipdisc.encoding import Column
from mipdisc.rule.condition import COMPARISONS, Condition, Values, category_list, number_text


class Band(NamedTuple):
    """Some of a column's values in words, and for each of the column's conditions whether they meet it."""

    text: str
    met: tuple[bool, ...]
    is_missing: bool = False


class _Edge(NamedTuple):
    """A boundary between two bands, just below `value` or just above it."""

    value: float
    is_above: bool


def bands_of(column: Column, conditions: Sequence[Condition]) -> list[Band]:
    """The bands in order. The last one is that of a missing value."""

    def met(values: Values) -> list[tuple[bool, ...]]:
        return list(map(tuple, np.array([condition.holds(values) for condition in conditions]).T.tolist()))

    if column.categories:
        unknown = f"{max(column.categories, key=len)} new"
        *known, other, gap = met(pd.Categorical([*column.categories, unknown, None]))
        groups: dict[tuple[bool, ...], list[str]] = {}
        for category, pattern in zip(column.categories, known, strict=True):
            groups.setdefault(pattern, []).append(category)
        bands = [Band(printable(category_list(names)), own) for own, names in groups.items() if own != other]
        return [*bands, Band("any other", other), Band("missing", gap, is_missing=True)]
    edges = sorted({edge for condition in conditions for edge in _edges(condition)})
    spans = list(pairwise([None, *edges, None]))
    *inside, gap = met(np.array([*(_value_after(low) for low, _ in spans), np.nan]))
    bands = [Band(_span_text(*span), own) for span, own in zip(spans, inside, strict=True)]
    return [*bands, Band("missing", gap, is_missing=True)]


def _edges(condition: Condition) -> list[_Edge]:
    if condition.test not in COMPARISONS:
        return []
    sides = {"=": (False, True), ">=": (False,)}.get(condition.test, (True,))
    return [_Edge(float(condition.value), is_above) for is_above in sides]


def _value_after(edge: _Edge | None) -> float:
    if edge is None:
        return -math.inf
    return math.nextafter(edge.value, math.inf) if edge.is_above else edge.value


def _span_text(low: _Edge | None, high: _Edge | None) -> str:
    if low and high and low.value == high.value:
        return number_text(low.value)
    start = low and ("over {}" if low.is_above else "{} or more").format(number_text(low.value))
    closed_end = "up to {}" if low else "{} or under"
    end = high and (closed_end if high.is_above else "under {}").format(number_text(high.value))
    return ", ".join(filter(None, (start, end))) or "known"
