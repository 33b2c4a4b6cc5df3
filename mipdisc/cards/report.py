"""A card's report in HTML, with no script and no other file. All of the user's text goes through `_text`."""

import math
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import zip_longest

from mipdisc.cards import tabulation
from mipdisc.cards.charts import calibration_chart, roc_chart
from mipdisc.cards.figures import CardFigures
from mipdisc.cards.printing import card_result_text
from mipdisc.cards.tabulation import TextTable
from mipdisc.display import counted, printable, text_html
from mipdisc.rule.card import Card, points_text

TOTALS_IN_A_COLUMN = 32  # a longer risk table is set in two columns
LARGEST_TYPE, SMALLEST_TYPE = 9.0, 6.0  # in print, in points
ROWS_ON_A_PAGE = 52  # of a table, in the largest type
LETTERS_IN_A_ROW = 75  # of the card

PAGE_STYLE = """
@page { margin: 12mm }
body { font: 10pt/1.3 system-ui, sans-serif; color: #222; background: #fff; max-width: 186mm;
       margin: 2em auto; padding: 0 1em; print-color-adjust: exact }
h1 { font-size: 1.7em; margin: 0 }
.rest { break-before: page }
@media print { body { margin: 0; padding: 0; max-width: none; font-size: 9pt }
               .first { font-size: var(--type) } }
"""
# Every rule names the class `scorecard`, so that it changes nothing else in a notebook.
STYLE = """
.scorecard { max-width: 186mm; overflow-wrap: anywhere }
.scorecard h2 { font-size: 1.15em; margin: 1em 0 .3em; break-after: avoid }
.scorecard p { margin: .35em 0 }
.scorecard section { break-inside: avoid }
.scorecard table { border-collapse: collapse; width: 100%; table-layout: auto; font-size: 1em;
                   font-variant-numeric: tabular-nums }
.scorecard th, .scorecard td { padding: .12em .5em; text-align: right; border-bottom: 1px solid #8884;
                               overflow-wrap: break-word }
.scorecard td { white-space: nowrap }
.scorecard th { border-color: currentColor; font-weight: 600; vertical-align: bottom }
.scorecard th:first-child, .scorecard td:first-child { text-align: left; padding-left: 0;
                                                       white-space: normal }
.scorecard .card td { font-size: 1.1em; padding-block: .2em }
.scorecard .card td:first-child { overflow-wrap: anywhere }
.scorecard .card td:last-child { font-weight: 700 }
.scorecard .card .band td:first-child { padding-left: 1.5em }
.scorecard .verdict { font-size: 1.1em; padding: .4em .6em; background: #e69f0028;
                      border-left: 4px solid #e69f00 }
.scorecard .note { font-size: .9em; opacity: .78 }
.scorecard .pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(75mm, 1fr)); gap: 0 2em;
                   align-items: start }
.scorecard .uneven { display: flex; flex-wrap: wrap; gap: 0 2em }
.scorecard .uneven > :first-child { flex: 2 1 60mm }
.scorecard .uneven > :last-child { flex: 4 1 105mm }
.scorecard .halves { display: flex; flex-wrap: wrap; gap: 1em; align-items: start }
.scorecard .halves table { flex: 1 1 0; width: auto }
.scorecard .bar { display: inline-block; height: .7em; margin-right: .4em; background: #0072b2 }
.scorecard .marked td { background: #e69f0028 }
.scorecard svg { width: 100%; max-width: 85mm }
"""


def report_html(result: CardFigures, title: str) -> str:
    size = f"--type: {_type_size(result):.1f}pt"
    first = f'<div class="first" style="{size}"><h1>{_text(title)}</h1>\n{_first_page(result)}</div>'
    return document_html(title, f'{first}\n<div class="rest">{"".join(_later_pages(result))}</div>')


def document_html(title: str, body: str) -> str:
    """A whole page in the report's style. An audit's page uses it too."""
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_text(title)}</title>\n<style>{PAGE_STYLE}{STYLE}</style>\n</head>\n"
        f'<body class="scorecard">\n{body}\n</body>\n</html>\n'
    )


def notebook_html(result: CardFigures) -> str:
    """The report's first page, with the rest folded away."""
    plain = "tex2jax_ignore mathjax_ignore"  # a $ in a name is not TeX
    if result.rule is None:
        return text_html(card_result_text(result))
    rest = (
        f"<details><summary>Cut-offs, calibration and more</summary>{''.join(_later_pages(result))}</details>"
    )
    return f'<div class="scorecard {plain}"><style>{STYLE}</style>{_first_page(result)}{rest}</div>'


def _first_page(result: CardFigures) -> str:
    card, own = result.rule, result.training
    rows = counted(sum(tally.rows for tally in result.classes), "row")
    made = (
        f"Made from {rows}. The event is {card.event}, which has a share of {own.positives / own.rows:.1%}."
    )
    figures = section_html(tabulation.main_figures(result)) + paragraph_html(
        tabulation.baselines(result), "note"
    )
    return "\n".join(
        [
            paragraph_html(" ".join([made, *result.terms]), "note"),
            f"<h2>The card</h2>{_card(card, result.entry_shares)}",
            paragraph_html(" ".join([result.cutoff_reason, *card.notes()]), "note"),
            f'<div class="uneven"><div>{_risks(card)}</div><div>{figures}</div></div>',
            *(paragraph_html(text, "note") for text in _remarks(result)),
        ]
    )


def _later_pages(result: CardFigures) -> Iterator[str]:
    rows = "held-out rows" if result.holdout and result.holdout.calibration else "the training rows"
    roc = paragraph_html("Each number is a cut-off, and the ring is this card's.", "note")
    calibration = paragraph_html(
        f"On {rows}, with 95% intervals. Accurate risks lie on the diagonal.", "note"
    )
    yield (
        f'<section class="pair"><div><h2>ROC curve</h2>{roc_chart(result)}{roc}</div>'
        f"<div><h2>Calibration</h2>{calibration_chart(result)}{calibration}</div></section>"
    )
    yield from map(section_html, tabulation.cutoff_tables(result))
    yield from map(section_html, tabulation.group_tables(result))
    if result.alternatives:
        yield section_html(tabulation.alternatives_table(result))
    for number, other in enumerate(result.alternatives, start=1):
        title = _text(tabulation.alternative_title(result, number))
        yield f"<section><h2>{title}</h2>{_card(other.rule, other.entry_shares)}</section>"
    question = "Could another card make fewer training errors?"
    yield f"<section><h2>{question}</h2>{paragraph_html(result.claim())}</section>"
    if any(entry.is_band for entry in result.rule.entries()):
        lines = [[str(condition), points_text(points)] for condition, points in result.rule.lines]
        note = "The bands are the sums of these lines. Use these words to remove a line (--remove-line)."
        yield section_html(TextTable("The lines behind the bands", ["Line", "Points"], lines, note))


def _type_size(result: CardFigures) -> float:
    """The size at which the first page fits, from an estimate of its height in rows of a table."""
    card, fixed, beside_risks = result.rule, 17, 17
    lines = sum(0.3 + math.ceil(len(entry.text) / LETTERS_IN_A_ROW) for entry in card.entries())
    notes = sum(len(text) for text in (*result.terms, *_remarks(result))) / LETTERS_IN_A_ROW
    height = fixed + lines + notes + max(_column_length(len(card.every_total())), beside_risks)
    return max(SMALLEST_TYPE, LARGEST_TYPE * min(1.0, ROWS_ON_A_PAGE / height))


def _column_length(totals: int) -> int:
    return totals if totals <= TOTALS_IN_A_COLUMN else (totals + 1) // 2


def _card(card: Card, shares: Sequence[float]) -> str:
    rows = [
        _row(
            [text, "" if points is None or share is None else f"{share:.0%}", points_text(points)],
            "band" * is_band,
        )
        for (text, points, _, is_band), share in zip_longest(card.entries(), shares)
    ]
    low, high = (f"\u201c{label}\u201d" for label in card.labels)
    verdict = f"If the total is {card.threshold} or more, predict {high}. Otherwise predict {low}."
    table = _table(["Add the points of each line that holds", "Share of rows", "Points"], rows, "card")
    return table + paragraph_html(verdict, "verdict")


def _risks(card: Card) -> str:
    _, *texts = card.risk_table()
    rows, half = [], _column_length(len(texts))
    width = 3 if half == len(texts) else 0  # of a full bar; two columns leave no room for bars
    for entry, (*counts, risk, _) in zip(card.every_total(), texts, strict=True):
        bar = f'<td><span class="bar" style="width: {width * entry.risk:.2f}em"></span>{risk}</td>'
        rows.append(_row(counts, "marked" * (entry.total >= card.threshold), bar))
    headings, event = ["Total", "Rows", "Observed", "Risk"], f"\u201c{card.labels[1]}\u201d"
    tables = "".join(_table(headings, part) for part in (rows[:half], rows[half:]) if part)
    note = (
        f"The risk is the share of {event} observed in the training rows, smoothed so that it never falls as "
        f"the total rises. Shaded totals predict {event}."
    )
    heading = f"<h2>Risk of {_text(card.event)}</h2>"
    return f'{heading}<div class="halves">{tables}</div>{paragraph_html(note, "note")}'


def _remarks(result: CardFigures) -> Iterable[str]:
    if result.left_out:
        yield f"Columns that could not be used: {', '.join(result.left_out)}."
    yield from result.warnings


def section_html(table: TextTable) -> str:
    rows = (_row(cells, "marked" * (place == table.marked)) for place, cells in enumerate(table.rows))
    note = paragraph_html(table.note, "note") if table.note else ""
    return f"<section><h2>{_text(table.title)}</h2>{_table(table.headings, rows)}{note}</section>\n"


def _table(headings: Sequence[str], rows: Iterable[str], kind: str = "") -> str:
    head = "".join(f"<th>{_text(heading)}</th>" for heading in headings)
    return f'<table class="{kind}"><thead><tr>{head}</tr></thead><tbody>{"".join(rows)}</tbody></table>'


def _row(cells: Iterable[object], kind: str = "", more: str = "") -> str:
    return f'<tr class="{kind}">{"".join(f"<td>{_text(cell)}</td>" for cell in cells)}{more}</tr>'


def paragraph_html(text: str, kind: str = "") -> str:
    return f'<p class="{kind}">{_text(text)}</p>'


def _text(value: object) -> str:
    return escape(printable(value))
