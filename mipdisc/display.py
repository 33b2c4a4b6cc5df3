"""Results as text and HTML, and the small pieces of text that every report shares."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

WIDTH = 100

_MEANINGS = {
    "optimal": "no rule of the requested kind makes fewer errors",
    "optimal_for_model": "the solver solved its model to the end, but that does not prove this rule the best",
    "heuristic": "no proof was asked for, so a better rule may exist",
    "time_limit": "time ran out before a proof, so a better rule may exist",
    "interrupted": "the run was interrupted before a proof, so a better rule may exist",
    "stopped": "the run ended before a proof, so a better rule may exist",
    "infeasible": "no rule keeps all the constraints",
}


def printable(value: object) -> str:
    """Users' text on one line, with control characters spelled out so that no terminal obeys them."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(value))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def amount(value: float) -> str:
    """Weighted errors or a bound, without the noise of a floating-point sum."""
    return f"{value:.10g}"


def errors_text(value: float) -> str:
    return f"{amount(value)} error{'' if value == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a table whose first column is flush left and whose others are flush right."""
    first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]).rstrip() for row in rows]


def leaf_text(tally: Any) -> str:
    return f"{counted(tally.rows, 'row')}, {tally.misclassified:,} wrong{_cost(tally)}"


def result_text(result: Any) -> str:
    facts = "\n".join(f"{name:<13}{text}" for name, text in _facts(result))
    return "\n\n".join(filter(None, [_found(result), _groups(result), facts]))


def result_html(result: Any) -> str:
    cells = [("rule", f"<pre>{escape(_found(result))}</pre>")]
    cells += [("groups", f"<pre>{escape(_groups(result))}</pre>")] if result.group_rates else []
    cells += [(name, escape(text)) for name, text in _facts(result)]
    left = 'style="text-align: left; vertical-align: top"'
    rows = "".join(f"<tr><th {left}>{name}</th><td {left}>{cell}</td></tr>" for name, cell in cells)
    return f'<table class="tex2jax_ignore mathjax_ignore">{rows}</table>'  # a $ in a name is not TeX


def percentage(share: float | None) -> str:
    return "-" if share is None else f"{share:.2%}"


def group_lines(title: str, group_rates: Sequence[Any], last_rows: Mapping[str, Any]) -> list[str]:
    """A table of each group's rates. Each of `last_rows` is a name with a share for some of the rates."""
    rates = group_rates[0]._fields[2:]
    rows = [[title, "rows", *rates]]
    rows += [[printable(own.group), f"{own.rows:,.10g}", *map(percentage, own[2:])] for own in group_rates]
    for name, shares in last_rows.items():
        if shares:
            rows.append([name, "", *(percentage(shares[rate]) if rate in shares else "" for rate in rates)])
    return aligned(rows)


def _groups(result: Any) -> str:
    if not result.group_rates:
        return ""
    last_rows = {"disparity": result.disparity, "limit": result.max_disparity}
    return "\n".join(group_lines("training rows by group", result.group_rates, last_rows))


def _cost(tally: Any) -> str:
    return "" if tally.errors == tally.misclassified else f", costing {amount(tally.errors)}"


def _found(result: Any) -> str:
    return result.rule.text(result.leaves) if result.rule else "No rule was found."


def _facts(result: Any) -> Iterable[tuple[str, str]]:
    if result.rule:
        rows = counted(sum(tally.rows for tally in result.classes), "row")
        weighted = "" if result.errors == result.misclassified else "weighted; "
        yield "errors", f"{amount(result.errors)} ({weighted}{result.misclassified:,} of {rows} wrong)"
        for tally in result.classes:
            yield "", f"class {printable(tally.label)}: {leaf_text(tally)}"
    if result.status != "infeasible":
        yield "lower bound", amount(result.lower_bound)
    meaning = _MEANINGS[result.status]
    is_errors = (result.objective, result.objective_bound) == (result.errors, result.lower_bound)
    if result.objective is not None and not (is_errors and result.measure == "errors"):
        bound = "none" if result.objective_bound is None else amount(result.objective_bound)
        yield "objective", f"{amount(result.objective)}, bound {bound}"
        meaning = meaning.replace("makes fewer errors", "has a better objective")
    reason = f" ({printable(result.stop_reason)})" if result.stop_reason else ""
    yield "status", f"{result.status}{reason}: {meaning}"
    if result.certified is not None:
        yield "certificate", "checked: it proves the lower bound" if result.certified else "not confirmed"
    if result.model_objective is not None or result.model_bound is not None:
        objective, bound = (
            "none" if value is None else f"{value:.6g}"
            for value in (result.model_objective, result.model_bound)
        )
        yield "model", f"objective {objective}, bound {bound} (the solver's own figures, not recounted)"
    method = [
        result.solver,
        result.formulation and f"formulation {result.formulation}",
        result.nodes and counted(result.nodes, "node"),
        f"{result.seconds:.2f} s",
    ]
    yield "run", ", ".join(filter(None, method))
    for text in result.warnings:
        yield "warning", printable(text)


def text_html(text: str) -> str:
    """Printed text for a notebook, where a $ in a name must not be read as TeX."""
    return f'<pre class="tex2jax_ignore mathjax_ignore">{escape(text)}</pre>'
