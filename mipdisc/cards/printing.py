"""A card's result as text for a terminal: the card and its main figures first, and the rest after them."""

from collections.abc import Iterator, Sequence
from textwrap import fill

from mipdisc.cards import tabulation
from mipdisc.cards.amounts import cost_text, rounded
from mipdisc.cards.figures import CardFigures
from mipdisc.cards.tabulation import TextTable
from mipdisc.display import WIDTH, aligned, counted, printable
from mipdisc.result import Tally


def card_result_text(result: CardFigures) -> str:
    facts = "\n".join(
        fill(printable(text), WIDTH, initial_indent=f"{name:<13}", subsequent_indent=" " * 13)
        for name, text in _facts(result)
    )
    warnings = [
        fill(printable(f"warning: {text}"), WIDTH, subsequent_indent=" " * 9) for text in result.warnings
    ]
    if result.rule is None:
        return "\n\n".join(["No card was found.", facts, *warnings])
    parts = [result.rule.text(_rounded(result.leaves)), table_text(tabulation.main_figures(result)), facts]
    if result.rule.lines:
        parts += map(table_text, tabulation.cutoff_tables(result))
    parts += map(table_text, tabulation.group_tables(result))
    if result.alternatives:
        parts.append(table_text(tabulation.alternatives_table(result)))
    for number, other in enumerate(result.alternatives, start=1):
        parts.append(f"{tabulation.alternative_title(result, number)}\n{other.rule.lines_text(notes=False)}")
    return "\n\n".join([*parts, *warnings])


def table_text(table: TextTable) -> str:
    first, *others = table.headings
    heading, *rows = aligned([[first or table.title, *others], *table.rows])
    if table.marked is not None:
        rows[table.marked] += "  <- this card"
    note = [fill(table.note, WIDTH)] if table.note else []
    return "\n".join([*([table.title] if first else []), heading, *rows, *note])


def _facts(result: CardFigures) -> Iterator[tuple[str, str]]:
    if result.terms:
        yield "asked for", " ".join(result.terms)
    if result.cutoff_reason:
        yield "cut-off", result.cutoff_reason
    if result.errors is not None:
        rows, weighted = sum(tally.rows for tally in result.classes), result.errors != result.misclassified
        wrong = f"{result.misclassified:,} of {counted(rows, 'training row')} wrong"
        yield "errors", f"{cost_text(result.errors)} ({'weighted; ' * weighted}{wrong})"
    yield "baselines", tabulation.baselines(result)
    yield "lower bound", result.claim()
    yield "status", tabulation.ending(result)
    yield from (("left out", f"{name}: {reason}") for name, reason in result.left_out.items())
    yield "run", f"{result.seconds:.2f} s"


def _rounded(tallies: Sequence[Tally]) -> list[Tally]:
    return [tally._replace(errors=rounded(tally.errors)) for tally in tallies]
