"""An audit in words and tables, set as text or as HTML. In HTML, all of the user's text is escaped."""

from collections.abc import Iterator
from html import escape
from textwrap import fill
from typing import TYPE_CHECKING

from mipdisc.cards.printing import table_text
from mipdisc.cards.report import STYLE, document_html, paragraph_html, section_html
from mipdisc.cards.tabulation import TextTable
from mipdisc.disparity import RATE_NAMES
from mipdisc.display import WIDTH, counted, percentage, printable

if TYPE_CHECKING:
    from mipdisc.analyses.audits import AmbiguousShare, Audit, Rival

SCOPE = "Every figure and every proof is about these rows. None says how a rule will do on new rows."
_CAUSES = {
    "time_limit": "time ran out",
    "interrupted": "the audit was interrupted",
    "stopped": "the search stopped",
}
_RULE_STYLE = "white-space: pre-wrap; background: #8881; padding: .5em .7em; margin: .3em 0"


def audit_text(audit: "Audit") -> str:
    facts = [("rivals", audit.rivals), *_findings(audit), ("scope", SCOPE)]
    facts += [("warning", text) for text in audit.warnings]
    lines = (
        fill(printable(text), WIDTH, initial_indent=f"{name:<13}", subsequent_indent=" " * 13)
        for name, text in facts
    )
    return "\n\n".join([audit.rule.text(), *map(table_text, _tables(audit)), "\n".join(lines)])


def audit_page(audit: "Audit", title: str) -> str:
    return document_html(
        title, f"<h1>{escape(printable(title))}</h1>\n{_summary_html(audit)}{_rivals_html(audit)}"
    )


def audit_html(audit: "Audit") -> str:
    """The page for a notebook, with the rivals folded away. A $ in a name must not be read as TeX there."""
    rivals = _rivals_html(audit)
    folded = rivals and f"<details><summary>The better rivals</summary>{rivals}</details>"
    body = f"<style>{STYLE}</style>{_summary_html(audit)}{folded}"
    return f'<div class="scorecard tex2jax_ignore mathjax_ignore">{body}</div>'


def _summary_html(audit: "Audit") -> str:
    return "\n".join(
        [
            paragraph_html(SCOPE, "note"),
            _rule_html("The rule", audit.rule.text()),
            "<h2>Findings</h2>",
            paragraph_html(f"The rule is compared with its rivals: {audit.rivals}."),
            *(paragraph_html(text, "verdict") for _, text in _findings(audit)),
            *map(section_html, _tables(audit)),
            *(paragraph_html(text, "note") for text in audit.warnings),
        ]
    )


def _rivals_html(audit: "Audit") -> str:
    titled = [("The rival with the fewest errors", audit.best)] + [
        (f"The rival with the closest {RATE_NAMES[rate]}s, {percentage(rival.value)} apart", rival)
        for rate, rival in audit.fairest.items()
    ]
    return "".join(
        _rule_html(f"{title} ({_number(rival.errors)} errors)", rival.rule.text())
        for title, rival in titled
        if rival.rule != audit.rule
    )


def _rule_html(title: str, text: str) -> str:
    return f'<section><h2>{escape(title)}</h2><pre style="{_RULE_STYLE}">{escape(text)}</pre></section>\n'


def _findings(audit: "Audit") -> Iterator[tuple[str, str]]:
    yield "accuracy", _accuracy(audit)
    if audit.fairest:
        yield "fairness", _fairness(audit)
    yield "ambiguity", _ambiguity(audit)


def _accuracy(audit: "Audit") -> str:
    best, is_beaten = audit.best, audit.best.errors < audit.errors
    cost = "" if audit.errors == audit.misclassified else f", which weigh {_number(audit.errors)} errors"
    own = f"The rule gets {audit.misclassified:,} of {counted(audit.rows, 'row')} wrong{cost}."
    fewer = f"makes {_number(best.errors)} errors, which is {_number(audit.errors - best.errors)} fewer."
    if best.status == "optimal":
        return (
            f"{own} The best rival {fewer}" if is_beaten else f"{own} It is proved that no rival does better."
        )
    found = f"A rival {fewer}" if is_beaten else "No rival with fewer errors was found."
    bound = f"Every rival makes at least {_number(best.lower_bound)} errors"
    return f"{own} {found} {bound}, and {_CAUSES[best.status]} before that gap was closed."


def _fairness(audit: "Audit") -> str:
    closer = [rate for rate, rival in audit.fairest.items() if rival.value < audit.disparity[rate]]
    proved = [
        rate for rate, rival in audit.fairest.items() if rate not in closer and rival.status == "optimal"
    ]
    unsettled = [rate for rate in audit.fairest if rate not in closer + proved]
    sentences = [
        (closer, "For the {}, a rival with no more errors has a smaller disparity."),
        (proved, "For the {}, it is proved that no rival with as few errors has a smaller disparity."),
        (unsettled, "For the {}, no fairer rival was found, but there may be one."),
    ]
    return " ".join(text.format(_listed(rates)) for rates, text in sentences if rates)


def _listed(rates: list[str]) -> str:
    *first, last = (RATE_NAMES[rate] for rate in rates)
    return f"{', the '.join(first)} and the {last}" if first else last


def _ambiguity(audit: "Audit") -> str:
    flippable, unsettled = audit.ambiguous
    slack = f"{100 * audit.slack:g}%"
    found = (
        f"{flippable:.2%} of the rows get the other label from some rival that makes at most "
        f"{_number(audit.allowed_errors)} errors, which is a slack of {slack}."
    )
    if unsettled:
        return f"{found} For {unsettled:.2%} more, the question is still open."
    return f"{found} It is proved that no other row does." if flippable < 1 else found


def _tables(audit: "Audit") -> Iterator[TextTable]:
    if audit.group_rates:
        rows = [
            [
                printable(own.group),
                _number(own.rows),
                *map(percentage, own[2:]),
                _span(audit.ambiguous_by_group[own.group]),
            ]
            for own in audit.group_rates
        ]
        headings = ["Group", "Rows", "False positive", "False negative", "Error", "Selection", "Ambiguous"]
        note = (
            f"The positive class is {printable(audit.positive)}, and a row is selected if it gets that label."
        )
        yield TextTable("The rule's rates by group", headings, rows, note)
    if audit.fairest:
        rows = [
            [
                RATE_NAMES[rate],
                percentage(audit.disparity[rate]),
                percentage(rival.value),
                _number(rival.errors),
                _proof(rival),
            ]
            for rate, rival in audit.fairest.items()
        ]
        headings = ["Rate", "This rule", "Fairest rival", "Its errors", "Proved fairest"]
        note = "A disparity is the highest rate of a group minus the lowest. Each rate has its own rival."
        yield TextTable("The least disparity at no more errors", headings, rows, note)


def _number(value: float) -> str:
    return f"{value:,.10g}"


def _proof(rival: "Rival") -> str:
    if rival.status == "optimal":
        return "proved"
    # The bound is rounded down, so that the printed figure is a bound too.
    return (
        f"open, at least {percentage(int(rival.lower_bound * 10_000) / 10_000)}"
        if rival.lower_bound
        else "open"
    )


def _span(share: "AmbiguousShare") -> str:
    return f"{share.flippable:.2%}" + (f" to {sum(share):.2%}" if share.unsettled else "")
