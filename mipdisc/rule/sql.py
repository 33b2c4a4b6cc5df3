"""A rule as one SQL expression over the table's columns. It is standard SQL, tested in SQLite and DuckDB."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from numbers import Real
from typing import Any

import pandas as pd

from mipdisc.arrays import Label
from mipdisc.column_kinds import category_name
from mipdisc.encoding import Column, as_categories, gap_words
from mipdisc.errors import InputError, require_choice
from mipdisc.rule.base import BaseRule
from mipdisc.rule.card import Card
from mipdisc.rule.condition import COMPARISONS, Condition

ROUNDING = 2.0**-53  # of one operation on doubles
LONGEST_SUM = 40  # longer sums are bracketed in parts, since databases limit the depth of an expression
# How a database spells these words once it has read their column as booleans.
_AS_BOOLEANS = {
    **dict.fromkeys(("yes", "t"), ("true",)),
    **dict.fromkeys(("no", "f"), ("false",)),
    "true": ("true", "1"),
    "false": ("false", "0"),
}

Cases = list[tuple[str, str]]  # the tests of a CASE, each with its result


def rule_sql(rule: BaseRule, gives: str = "label") -> str:
    require_choice("result for SQL", gives, ("label", "score", "risk"))
    used = set(rule.used_columns)
    if len({name.lower() for name in used}) < len(used):
        raise InputError(
            "the rule uses two columns whose names differ only in case, which SQL cannot tell apart"
        )
    if isinstance(rule, Card):
        return _card(rule, gives)
    if gives != "label":
        raise InputError(f"only a card has SQL for its {gives}")
    document, writer = rule.to_dict(), _PlaneWriter(rule)
    kinds = {"machine": writer.machine, "tree": lambda saved: writer.tree(saved["root"])}
    cases, otherwise = kinds.get(document.get("kind", ""), writer.plane_list)(document)
    needed = [column.name for column in rule.columns if column.name in used and column.fill is None]
    gaps = [(_joined(" OR ", [f"{_name(name)} IS NULL" for name in needed]), "NULL")] if needed else []
    return _case([*gaps, *cases], otherwise)


def _card(card: Card, gives: str) -> str:
    columns = {column.name: column for column in card.columns}
    terms = [
        f"CASE WHEN {_condition(condition, columns[condition.column])} THEN {points} ELSE 0 END"
        for condition, points in card.lines
    ]
    total = "(\n    " + "\n  + ".join(terms) + "\n)" if terms else "(0 + 0)"
    if gives == "score":
        return total
    if gives == "risk":
        risks = [(row.total, row.risk) for row in card.every_total()]
        return f"CASE {total}\n" + "".join(f"  WHEN {t} THEN {_number(risk)}\n" for t, risk in risks) + "END"
    negative, positive = (_label(label, card.labels) for label in card.labels)
    return f"CASE WHEN {total} >= {card.threshold} THEN {positive} ELSE {negative} END"


def _condition(condition: Condition, column: Column) -> str:
    """A comparison with NULL is not true, just as a missing value does not meet a condition."""
    gap = f"{_name(column.name)} IS NULL"
    if column.categories:
        gap = f"COALESCE({_as_text(column)}, '') IN ({_texts(gap_words(column))})"
    if condition.test in COMPARISONS:
        test = f"{_as_number(column)} {condition.test} {_number(condition.value)}"
    elif condition.test == "in":
        test = _is_among(column, condition.value)
    else:
        test = gap if condition.test == "missing" else f"NOT ({gap})"
    return f"{test} OR {gap}" if condition.or_missing else test


class _PlaneWriter:
    """The cases of the rules that are made of planes, from their saved form."""

    def __init__(self, rule: BaseRule) -> None:
        self.labels = rule.leaf_labels
        self.features = [
            (column, category)
            for column in rule.columns
            for category in (column.categories[1:] if column.categories else (None,))
        ]

    def plane_list(self, document: dict[str, Any]) -> tuple[Cases, str]:
        cases = [(self._above(_exactly(p)), _label(p["label"], self.labels)) for p in document["planes"]]
        return cases, _label(document["otherwise"], self.labels)

    def tree(self, node: dict[str, Any]) -> tuple[Cases, str]:
        if "weights" not in node:
            return [], _label(node["label"], self.labels)
        cases, otherwise = self.tree(node["below"])
        return [(self._above(_exactly(node)), _case(*self.tree(node["above"]))), *cases], otherwise

    def machine(self, document: dict[str, Any]) -> tuple[Cases, str]:
        """The winner is the first class that no later one beats."""
        scores, cases = [_exactly(entry) for entry in document["classes"]], []
        for place, own in enumerate(scores[:-1]):
            leads = ([a - b for a, b in zip(later, own, strict=True)] for later in scores[place + 1 :])
            unbeaten = _joined(" AND ", [f"NOT ({self._above(lead)})" for lead in leads])
            cases.append((unbeaten, _label(self.labels[place], self.labels)))
        return cases, _label(self.labels[-1], self.labels)

    def _above(self, plane: Sequence[Fraction]) -> str:
        """`predict` is exact, and a database rounds. So a score within rounding of 0 is not above it."""
        *weights, offset = plane
        terms = [(weight, *feature) for weight, feature in zip(weights, self.features, strict=True) if weight]
        if not terms:
            return "1 = 1" if offset < 0 else "1 = 0"
        if len(terms) == 1 and terms[0][2] is None:
            with suppress(OverflowError):
                return _beyond(_feature(*terms[0][1:]), terms[0][0], offset)
        products = [f"{_number(weight)} * {_feature(column, category)}" for weight, column, category in terms]
        sizes = _joined(" + ", [_number(abs(offset)), *(f"ABS({product})" for product in products)])
        rounding = f"{1.1 * (len(terms) + 4) * ROUNDING:.1e}"
        return f"{_joined(' + ', [*products, _number(-offset)])}\n    > {rounding} * ({sizes})"


def _exactly(plane: dict[str, Any]) -> list[Fraction]:
    """The weights and then the offset, as they are spelled."""
    return [Fraction(repr(number)) for number in (*plane["weights"], plane["offset"])]


def _beyond(value: str, weight: Fraction, offset: Fraction) -> str:
    """`weight * value > offset` with no rounding at all, by the last double that is not beyond."""
    last = float(offset / weight)
    if weight * Fraction(repr(last)) > offset:
        last = math.nextafter(last, -math.inf if weight > 0 else math.inf)
    return f"{value} {'>' if weight > 0 else '<'} {_number(last)}"


def _feature(column: Column, category: str | None) -> str:
    if category is not None:
        gap = f" OR {_name(column.name)} IS NULL" if column.fill == category else ""
        return f"CASE WHEN {_is_among(column, [category])}{gap} THEN 1e0 ELSE 0e0 END"
    return (
        _as_number(column)
        if column.fill is None
        else f"COALESCE({_as_number(column)}, {_number(column.fill)})"
    )


def _is_among(column: Column, chosen: Collection[str]) -> str:
    """Whether a cell is one of these categories, in any spelling that `predict` would take for it."""
    text, others = _as_text(column), [category for category in column.categories if category not in chosen]
    variants = pd.Series([variant for category in chosen for variant in _variants(category)], dtype=object)
    spellings = variants[as_categories(variants, column.categories).isin(chosen)].tolist()
    booleans = [word for category in chosen for word in _AS_BOOLEANS.get(category.lower(), ())]
    plain = [s for s in spellings if s in chosen or not _stem(s)] + [b for b in booleans if b not in others]
    test = f"{text} IN ({_texts(plain)})"
    if stems := [stem for s in spellings if s not in chosen and (stem := _stem(s))]:
        clashes = [other for other in others if _stem(other) in stems]
        exception = f" AND {text} NOT IN ({_texts(clashes)})" if clashes else ""
        return f"({test} OR RTRIM({text}, '0') IN ({_texts(stems)}){exception})"
    return test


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


def _joined(operator: str, parts: Sequence[str]) -> str:
    if len(parts) > LONGEST_SUM:
        starts = range(0, len(parts), LONGEST_SUM)
        parts = [f"({operator.join(parts[start : start + LONGEST_SUM])})" for start in starts]
    return operator.join(parts)


def _as_number(column: Column) -> str:
    return f"CAST({_name(column.name)} AS DOUBLE PRECISION)"


def _as_text(column: Column) -> str:
    return f"TRIM(CAST({_name(column.name)} AS VARCHAR))"


def _number(value: Any) -> str:
    """A long number gets an exponent, which makes it a double: a DECIMAL would be rounded twice."""
    text = repr(float(value)).removesuffix(".0")
    return text if "e" in text or len(text) < 10 else f"{text}e0"


def _label(label: Label, labels: Collection[Label]) -> str:
    """The results of a CASE have one type, so labels of mixed types are all text."""
    if all(isinstance(other, bool) for other in labels):
        return str(label).upper()
    if all(isinstance(other, Real) and not isinstance(other, bool) for other in labels):
        return str(label)
    return _quoted(str(label), "'")


def _texts(texts: Sequence[str]) -> str:
    return ", ".join(_quoted(text, "'") for text in dict.fromkeys(texts))


def _name(name: str) -> str:
    if not name:
        raise InputError("the rule uses a column without a name, which SQL cannot refer to")
    return _quoted(name, '"')


def _quoted(text: str, quote: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the NUL character in {text!r}")
    return quote + text.replace(quote, 2 * quote) + quote
