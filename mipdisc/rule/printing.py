"""Rules of planes as text. No digit of a number is left out, so the printed rule is the rule itself."""

from collections.abc import Iterable, Sequence
from typing import Any

from mipdisc.display import WIDTH, aligned, leaf_text, printable


def condition_lines(features: Sequence[str], plane: Any, width: int) -> list[str]:
    """`weights . x > offset`, broken between its terms."""
    terms = _terms(features, plane.weights, 0.0)
    if len(terms) == 1:  # a threshold on one feature needs no factor
        terms = [terms[0].removeprefix("1*")]
    return _wrapped([*terms, f"> {_exact(plane.offset)}"], width)


def sum_lines(features: Sequence[str], weights: Sequence[float], constant: float, width: int) -> list[str]:
    """`weights . x + constant`, broken between its terms."""
    return _wrapped(_terms(features, weights, constant), width)


def rule_text(rule: Any, leaves: Sequence[Any] = ()) -> str:
    """The rule as if / else if / else, or as a points table if it is one plane of whole weights."""
    verdicts = [f"predict {printable(label)}" for label in rule.leaf_labels]
    if leaves:
        verdicts = [f"{text}  ({leaf_text(leaf)})" for text, leaf in zip(verdicts, leaves, strict=True)]
    if not rule.planes:
        return f"always {verdicts[0]}"
    first, notes = rule.planes[0], list(footnotes(rule))
    if len(rule.planes) == 1 and any(first.weights) and all(w.is_integer() for w in first.weights):
        lines = [*_points_table(rule), f"if the total > {_exact(first.offset)}:", f"    {verdicts[0]}"]
        if any(not column.categories for column in rule.columns if column.name in rule.used_columns):
            notes.insert(0, "The points of a numeric column are multiplied by its value.")
    else:
        lines = []
        for plane, verdict in zip(rule.planes, verdicts, strict=False):
            condition = "\n        ".join(condition_lines(rule.features, plane, WIDTH - 9))
            lines += [f"{'else if' if lines else 'if'} {condition}:", f"    {verdict}"]
    return "\n".join([*lines, "else:", f"    {verdicts[-1]}", *notes])


def footnotes(rule: Any) -> Iterable[str]:
    """What a reader needs to know of the rule's categories and missing values."""
    names = rule.used_columns
    used = [column for column in rule.columns if column.name in names]
    if any(column.categories for column in used):
        yield "COLUMN=CATEGORY is 1 for a row of that category, and 0 for any other."
    fills = [
        f"{column.name} = {column.fill if column.categories else _exact(column.fill)}"
        for column in used
        if column.fill is not None
    ]
    if fills:
        yield printable(f"Where a value is missing: {', '.join(fills)}.")


def _points_table(rule: Any) -> list[str]:
    points = dict(zip(rule.features, rule.planes[0].weights, strict=True))
    rows, used = [("add up", "points")], rule.used_columns
    for column in (column for column in rule.columns if column.name in used):
        baseline = [f"{column.name}={category}" for category in column.categories[:1]]
        for name in [*baseline, *column.features]:
            value = int(points.get(name, 0))
            rows.append((f"    {printable(name)}", f"{value:+d}" if value else "0"))
    return aligned(rows)


def _exact(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _variable(name: str) -> str:
    return name if name.isidentifier() else f"[{printable(name)}]"


def _terms(features: Sequence[str], weights: Sequence[float], constant: float) -> list[str]:
    factors = [*zip(weights, (f"*{_variable(name)}" for name in features), strict=True), (constant, "")]
    terms = [f"{'-' if value < 0 else '+'} {_exact(abs(value))}{name}" for value, name in factors if value]
    first, *rest = terms or ["+ 0"]
    return [first[2:] if first[0] == "+" else f"-{first[2:]}", *rest]


def _wrapped(terms: Sequence[str], width: int) -> list[str]:
    lines = [terms[0]]
    for term in terms[1:]:
        if len(lines[-1]) + len(term) < width:
            lines[-1] += f" {term}"
        else:
            lines.append(term)
    return lines
