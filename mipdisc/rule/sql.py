"""A rule as one SQL expression over the table's columns, which gives what `predict` gives.

Where `predict` refuses a row, the expression gives NULL for a gap and raises an error for other text among
numbers. This module writes the rule's logic, and `sql_dialects` says how each database reads a cell.
"""

import math
import re
import sys
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from numbers import Real
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from mipdisc.arrays import Label
from mipdisc.column_kinds import category_name
from mipdisc.encoding import Column, as_categories, gap_words
from mipdisc.errors import InputError, require_choice
from mipdisc.numerals import GAPS_AMONG_NUMBERS, Notation
from mipdisc.rule.condition import COMPARISONS, Condition
from mipdisc.rule.sql_dialects import Dialect, dialect_named

if TYPE_CHECKING:
    from mipdisc.rule.base import BaseRule
    from mipdisc.rule.card import Card

_GAP = "\0"  # in place of a category, for the feature that marks a column's gaps; SQL holds no such text
ROUNDING = 2.0**-53  # of one operation on doubles
LONGEST_SUM = 40  # longer sums are bracketed in parts, since databases limit the depth of an expression
# How a database spells these words once it has read their column as booleans.
_AS_BOOLEANS = {
    **dict.fromkeys(("yes", "t"), ("true",)),
    **dict.fromkeys(("no", "f"), ("false",)),
    "true": ("true", "1"),
    "false": ("false", "0"),
}
_OR = "\n    OR "
_TRUTH_VALUES = {"true": "1", "false": "0"}
_INFINITIES = {
    f"{sign}{word}": f"{sign}{sys.float_info.max}" for sign in ("", "-") for word in ("inf", "infinity")
}

Cases = list[tuple[str, str]]  # the tests of a CASE, each with its result


def rule_sql(rule: "BaseRule", gives: str = "label", dialect: str | None = None) -> str:
    require_choice("result for SQL", gives, ("label", "score", "risk"))
    document, database = rule.to_dict(), dialect_named(dialect)
    writer: _CardWriter | _PlaneWriter
    if document.get("kind") == "card":
        writer = _CardWriter(cast("Card", rule), database)
        return _case(writer.checks(), writer.result(gives))
    if gives != "label":
        raise InputError(f"only a card has SQL for its {gives}")
    writer = _PlaneWriter(rule, database)
    kinds = {"machine": writer.machine, "tree": lambda saved: writer.tree(saved["root"])}
    cases, otherwise = kinds.get(document.get("kind", ""), writer.plane_list)(document)
    gaps = [writer.is_gap(column) for column in writer.used if column.fill is None]
    return _case([*writer.checks(), *_null_if(gaps), *cases], otherwise)


class _CellWriter:
    """The tests and values of single cells, for one rule in one dialect."""

    words = _TRUTH_VALUES  # the texts that are numbers, with their values

    def __init__(self, rule: "BaseRule", dialect: Dialect) -> None:
        self.dialect, self.labels = dialect, rule.leaf_labels
        names = set(rule.used_columns)
        self.used = [column for column in rule.columns if column.name in names]
        if len({name.lower() for name in names}) < len(names):
            raise InputError(
                "the rule uses two columns whose names differ only in case, which SQL cannot tell apart"
            )
        if len({name.encode()[: dialect.longest_name] for name in names}) < len(names):
            raise InputError(
                f"the rule uses two columns whose names share their first {dialect.longest_name} bytes, "
                "which PostgreSQL cannot tell apart: rename one, or name another database with --dialect"
            )

    def checks(self) -> Cases:
        """The cases that stop a database where it would otherwise misread a column in silence.

        An expression has no standard way to raise an error, so it takes the absolute value of the least
        integer, which overflows.
        """
        faults = [fault for column in self.used for fault in self._faults(column)]
        tests = list(self.dialect.first_tests)
        if faults:
            tests.append(
                "/* An overflow here means that a column is absent, or has text among its numbers. */\n    "
                f"ABS(CASE WHEN {_joined(_OR, faults)}\n    THEN -9223372036854775807 - 1 ELSE 0 END) > 0"
            )
        return _null_if(tests)

    def _faults(self, column: Column) -> list[str]:
        dialect, readable = self.dialect, [*GAPS_AMONG_NUMBERS, *self.words]
        if column.categories:
            faults = [dialect.is_absent(column, column.name in (*column.categories, *gap_words(column)))]
        else:
            stray = dialect.is_stray(column)
            faults = [
                stray and f"{dialect.word(column)} NOT IN ({dialect.literals(readable)})\n      AND {stray}"
            ]
            # An absent column of any other name is caught as stray text.
            if Notation().read(column.name) is not None or re.fullmatch(r"[-+.\d\seE]+", column.name):
                faults.append(dialect.is_absent(column, False))
        return [fault for fault in faults if fault]

    def is_gap(self, column: Column) -> str:
        dialect = self.dialect
        text = dialect.category(column) if column.categories else dialect.word(column)
        words = gap_words(column) if column.categories else GAPS_AMONG_NUMBERS
        among = f" OR {text} IN ({dialect.literals(words)})" if words else ""
        return f"({dialect.name(column)} IS NULL{among})"

    def is_among(self, column: Column, chosen: Collection[str]) -> str:
        """Whether a cell is one of these categories, in any spelling that `predict` would take for it."""
        text, literals = self.dialect.category(column), self.dialect.literals
        others = [category for category in column.categories if category not in chosen]
        variants = pd.Series(
            [variant for category in chosen for variant in _variants(category)], dtype=object
        )
        spellings = variants[as_categories(variants, column.categories).isin(chosen)].tolist()
        booleans = [word for category in chosen for word in _AS_BOOLEANS.get(category.lower(), ())]
        plain = [s for s in spellings if s in chosen or not _stem(s)] + [
            b for b in booleans if b not in others
        ]
        test = f"{text} IN ({literals(plain)})"
        if stems := [stem for s in spellings if s not in chosen and (stem := _stem(s))]:
            clashes = [other for other in others if _stem(other) in stems]
            exception = f" AND {text} NOT IN ({literals(clashes)})" if clashes else ""
            return f"({test} OR {self.dialect.without_last_zeros(text)} IN ({literals(stems)}){exception})"
        return test

    def label(self, label: Label) -> str:
        """The results of a CASE have one type, so labels of mixed types are all text."""
        if all(isinstance(other, bool) for other in self.labels):
            return str(label).upper()
        if all(isinstance(other, Real) and not isinstance(other, bool) for other in self.labels):
            return str(label)
        return self.dialect.literal(str(label))


class _CardWriter(_CellWriter):
    words = _TRUTH_VALUES | _INFINITIES

    def __init__(self, card: "Card", dialect: Dialect) -> None:
        super().__init__(card, dialect)
        self.card = card

    def result(self, gives: str) -> str:
        card, columns = self.card, {column.name: column for column in self.used}
        terms = [
            self._points(condition, columns[condition.column], points) for condition, points in card.lines
        ]
        total = "(\n    " + "\n  + ".join(terms) + "\n)" if terms else "(0 + 0)"
        if gives == "score":
            return total
        if gives == "risk":
            risks = "".join(f"  WHEN {row.total} THEN {_number(row.risk)}\n" for row in card.every_total())
            return f"CASE {total}\n{risks}END"
        negative, positive = map(self.label, card.labels)
        return f"CASE WHEN {total} >= {card.threshold} THEN {positive} ELSE {negative} END"

    def _points(self, condition: Condition, column: Column, points: int) -> str:
        """A gap is looked for first, since only CASE is sure to keep it from the cast to a number."""
        for_gap = points if condition.or_missing or condition.test == "missing" else 0
        gap = f"CASE WHEN {self.is_gap(column)} THEN {for_gap}"
        if condition.test in COMPARISONS:
            words = self.words if self.dialect.is_stray(column) else _TRUTH_VALUES  # the others parse inf
            number = self.dialect.number(column, words, isinstance(condition.value, bool))
            test = f"{number} {condition.test} {_number(condition.value)}"
        elif condition.test == "in":
            test = self.is_among(column, condition.value)
        else:
            return f"{gap} ELSE {points if condition.test == 'known' else 0} END"
        return f"{gap}\n      WHEN {test} THEN {points} ELSE 0 END"


class _PlaneWriter(_CellWriter):
    """The cases of the rules that are made of planes, from their saved form."""

    def __init__(self, rule: "BaseRule", dialect: Dialect) -> None:
        super().__init__(rule, dialect)
        # Each feature's column, with its category, or None for its number, or _GAP.
        self.features: list[tuple[Column, str | None]] = [
            (column, category)
            for column in rule.columns
            for category in (
                *(column.categories[1:] if column.categories else [None]),
                *[_GAP] * column.marks_gaps,
            )
        ]

    def _faults(self, column: Column) -> list[str]:
        """`predict` refuses an infinite value, which a database that refuses other text would accept."""
        if column.categories or self.dialect.is_stray(column):
            return super()._faults(column)
        return [f"{self.dialect.word(column)} IN ({self.dialect.literals(_INFINITIES)})"]

    def _feature(self, column: Column, category: str | None) -> str:
        if category == _GAP:
            return f"CASE WHEN {self.is_gap(column)} THEN 1e0 ELSE 0e0 END"
        if category is not None:
            gap = f" OR {self.is_gap(column)}" if column.fill == category else ""
            return f"CASE WHEN {self.is_among(column, [category])}{gap} THEN 1e0 ELSE 0e0 END"
        number = self.dialect.number(column, self.words)
        if column.fill is None:
            return number
        return f"CASE WHEN {self.is_gap(column)} THEN {_number(column.fill)} ELSE {number} END"

    def plane_list(self, document: dict[str, Any]) -> tuple[Cases, str]:
        cases = [(self._above(_exactly(p)), self.label(p["label"])) for p in document["planes"]]
        return cases, self.label(document["otherwise"])

    def tree(self, node: dict[str, Any]) -> tuple[Cases, str]:
        if "weights" not in node:
            return [], self.label(node["label"])
        cases, otherwise = self.tree(node["below"])
        return [(self._above(_exactly(node)), _case(*self.tree(node["above"]))), *cases], otherwise

    def machine(self, document: dict[str, Any]) -> tuple[Cases, str]:
        """The winner is the first class that no later one beats."""
        scores, cases = [_exactly(entry) for entry in document["classes"]], []
        for place, own in enumerate(scores[:-1]):
            leads = ([a - b for a, b in zip(later, own, strict=True)] for later in scores[place + 1 :])
            unbeaten = _joined(" AND ", [f"NOT ({self._above(lead)})" for lead in leads])
            cases.append((unbeaten, self.label(self.labels[place])))
        return cases, self.label(self.labels[-1])

    def _above(self, plane: Sequence[Fraction]) -> str:
        """`predict` is exact, and a database rounds. So a score within rounding of 0 is not above it."""
        *weights, offset = plane
        terms = [(weight, *feature) for weight, feature in zip(weights, self.features, strict=True) if weight]
        if not terms:
            return "1 = 1" if offset < 0 else "1 = 0"
        if len(terms) == 1 and terms[0][2] is None:
            with suppress(OverflowError):
                return _beyond(self._feature(*terms[0][1:]), terms[0][0], offset)
        products = [
            f"{_number(weight)} * {self._feature(column, category)}" for weight, column, category in terms
        ]
        sizes = _joined("\n    + ", [_number(abs(offset)), *(f"ABS({product})" for product in products)])
        rounding = f"{1.1 * (len(terms) + 4) * ROUNDING:.1e}"
        score = _joined("\n    + ", [*products, _number(-offset)])
        return f"{score}\n    > {rounding} * ({sizes})"


def _exactly(plane: dict[str, Any]) -> list[Fraction]:
    """The weights and then the offset, as they are spelled."""
    return [Fraction(repr(number)) for number in (*plane["weights"], plane["offset"])]


def _beyond(value: str, weight: Fraction, offset: Fraction) -> str:
    """`weight * value > offset` with no rounding: the value is compared with the last double that fails."""
    last = float(offset / weight)
    if weight * Fraction(repr(last)) > offset:
        last = math.nextafter(last, -math.inf if weight > 0 else math.inf)
    return f"{value} {'>' if weight > 0 else '<'} {_number(last)}"


def _variants(category: str) -> list[str]:
    """The category, its other Unicode form and, of a number, one spelling with each decimal mark."""
    variants = [category, *(unicodedata.normalize(form, category) for form in ("NFC", "NFD"))]
    with suppress(ValueError):
        number = float(category.replace(",", "."))
        padded = f"{number!r}0000"  # a spelling that is not itself a category, so it is matched by value
        variants += [category_name(number), repr(number), padded, padded.replace(".", ",")]
    return variants


def _stem(spelling: str) -> str | None:
    """A decimal without its last zeros."""
    return spelling.rstrip("0") if re.fullmatch(r"-?(0|[1-9]\d*)[.,]\d+", spelling) else None


def _case(cases: Cases, otherwise: str) -> str:
    lines = (f"  WHEN {test}\n  THEN {result}\n" for test, result in cases)
    return f"CASE\n{''.join(lines)}  ELSE {otherwise}\nEND" if cases else otherwise


def _null_if(tests: Sequence[str]) -> Cases:
    return [(_joined(_OR, tests), "NULL")] if tests else []


def _joined(operator: str, parts: Sequence[str]) -> str:
    if len(parts) > LONGEST_SUM:
        starts = range(0, len(parts), LONGEST_SUM)
        parts = [f"({operator.join(parts[start : start + LONGEST_SUM])})" for start in starts]
    return operator.join(parts)


def _number(value: Any) -> str:
    """A long number gets an exponent, which makes it a double: a DECIMAL would be rounded twice."""
    text = repr(float(value)).removesuffix(".0")
    return text if "e" in text or len(text) < 10 else f"{text}e0"
