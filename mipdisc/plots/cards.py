"""A scorecard as pictures: its lines with the risk of each total, and how accurate those risks are."""

from textwrap import fill

import numpy as np

from mipdisc.cards.figures import CardFigures
from mipdisc.display import printable
from mipdisc.errors import InputError
from mipdisc.plots.canvas import COLOURS, INK, Axes, drawing
from mipdisc.result import Result
from mipdisc.rule.card import STALE_RISKS, Card, points_text

LETTERS = 70  # in a line of the card


def card(result: Result | Card, *, ax: Axes | None = None) -> Axes:
    """A card's risk by total, coloured by the label that it gives, with the share seen in training."""
    rule = result.rule if isinstance(result, Result) else result
    if not isinstance(rule, Card):
        raise InputError(f"pass a card, or a result that has one, not {type(rule).__name__}")
    if rule.has_stale_risks:
        raise InputError(STALE_RISKS)
    totals, rows, shares, risks = zip(*rule.risk, strict=True)
    lines = [
        fill(f"{points_text(points):>3}  {'  ' * is_band}{text}", LETTERS, subsequent_indent=" " * 9)
        for text, points, _, is_band in rule.entries()
    ]
    with drawing(ax) as ax:
        for label, colour in zip(rule.labels, COLOURS[:2], strict=True):
            bars = [
                (total, risk)
                for total, risk in zip(totals, risks, strict=True)
                if rule.label_at(total) == label
            ]
            if bars:
                ax.bar(*zip(*bars, strict=True), color=colour, alpha=0.8, label=f"predict {printable(label)}")
        sizes = [8 + 80 * count / max(rows) for count in rows]
        ax.scatter(
            totals, shares, sizes, color=INK, clip_on=False, zorder=3, label="share seen, sized by rows"
        )
        ax.set(ylim=(0, 1), xlabel="total of points", ylabel=f"risk of {rule.event}")
        ax.locator_params(axis="x", integer=True, nbins=20)
        ax.yaxis.set_major_formatter("{x:.0%}")
        ax.set_title("\n".join(lines), loc="left", family="monospace", size=10, pad=12, parse_math=False)
        ax.legend(loc="upper left", frameon=False)
    return ax


def calibration(result: Result, *, ax: Axes | None = None) -> Axes:
    """The share of events against the risk that a card gave, on held-out rows if the result has any."""
    if not isinstance(result, CardFigures) or result.rule is None:
        raise InputError("pass the result of fit_card, with a card in it")
    risks, _, shares, lows, highs = np.array(result.calibration).T
    event, top = result.rule.event, min(1.0, 1.05 * max(risks.max(), highs.max()))
    rows = "held-out rows" if result.holdout and result.holdout.calibration else "training rows"
    with drawing(ax) as ax:
        ax.plot((0, top), (0, top), color=INK, linewidth=0.8, linestyle=":", label="accurate risks")
        bars = (shares - lows, highs - shares)
        ax.errorbar(
            risks, shares, bars, fmt="o", color=COLOURS[0], clip_on=False, label=f"{rows}, 95% interval"
        )
        ax.set(xlim=(0, top), ylim=(0, top), xlabel=f"risk of {event}", ylabel=f"observed share of {event}")
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        ax.legend(loc="upper left", frameon=False)
    return ax
