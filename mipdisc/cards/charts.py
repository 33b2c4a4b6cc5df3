"""The report's two charts as SVG, so that a report needs no plotting library and no other file."""

import math
from collections.abc import Sequence
from html import escape

from mipdisc.cards.figures import CardFigures
from mipdisc.rates import Confusion

LEFT, TOP, SIDE = 48, 10, 240  # of the square that holds the data, in pixels
BLUE, ORANGE, GREY = "#0072b2", "#e69f00", "#999"


def roc_chart(result: CardFigures) -> str:
    """Sensitivity against the false positive rate, with a point for each total."""
    training = [_roc_point(own.training) for own in result.by_total]
    held_out = [_roc_point(own.held_out) for own in result.by_total if own.held_out]
    marks = [_line([*training, (0, 0)], BLUE), _label(0.62, 0.14, "training", BLUE)]
    if held_out:
        marks += [_line([*held_out, (0, 0)], ORANGE), _label(0.62, 0.06, "held out", ORANGE)]
    labelled = (math.inf, math.inf)
    for (total, *_), point in zip(result.by_total, training, strict=True):
        marks.append(_dot(*point, BLUE))
        if min(point[1], math.dist(point, labelled)) > 0.06:  # closer numbers would overlap
            labelled = point
            marks.append(_label(point[0] + 0.015, point[1] - 0.055, str(total), BLUE))
    x, y = _place(*_roc_point(result.training))
    marks.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="6" fill="none" stroke="currentColor"/>')
    return _chart(marks, "1 - specificity", "Sensitivity", 1.0)


def calibration_chart(result: CardFigures) -> str:
    """The share of events against the risk that was given, with its 95% interval."""
    bins, marks = result.calibration, []
    top = next(
        top
        for top in (0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
        if all(max(b.risk, b.high) <= top for b in bins) or top == 1
    )
    for risk, _, share, low, high in bins:
        marks += [
            _line([(risk / top, low / top), (risk / top, high / top)], BLUE),
            _dot(risk / top, share / top, BLUE),
        ]
    event = result.rule.event[:28]
    return _chart(marks, f"Risk of {event}", f"Observed share of {event}", top)


def _roc_point(own: Confusion) -> tuple[float, float]:
    rates = own.rates()
    return 1 - rates["specificity"].value, rates["sensitivity"].value


def _chart(marks: Sequence[str], across: str, up: str, top: float) -> str:
    frame = [_line([(0, 1), (0, 0), (1, 0)], "currentColor", 1), _line([(0, 0), (1, 1)], GREY, 0.7)]
    for tick in (0, 0.25, 0.5, 0.75, 1):
        text = f"{100 * tick * top:g}%"
        frame += [
            _label(tick, -0.065, text, anchor="middle"),
            _label(-0.02, tick - 0.015, text, anchor="end"),
        ]
    frame.append(_label(0.5, -0.14, across, anchor="middle"))
    turned = f"translate(10 {TOP + SIDE / 2}) rotate(-90)"
    frame.append(f'<text transform="{turned}" text-anchor="middle">{escape(up)}</text>')
    return (
        f'<svg viewBox="0 0 {LEFT + SIDE + 22} {TOP + SIDE + 42}" font-size="10" fill="currentColor" '
        f'role="img" aria-label="{escape(up)} against {escape(across)}">{"".join([*frame, *marks])}</svg>'
    )


def _place(x: float, y: float) -> tuple[float, float]:
    return LEFT + SIDE * x, TOP + SIDE * (1 - y)


def _line(points: Sequence[tuple[float, float]], colour: str, width: float = 1.5) -> str:
    path = " ".join("{:.1f},{:.1f}".format(*_place(*point)) for point in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def _dot(x: float, y: float, colour: str) -> str:
    left, top = _place(x, y)
    return f'<circle cx="{left:.1f}" cy="{top:.1f}" r="2.8" fill="{colour}"/>'


def _label(x: float, y: float, text: str, colour: str = "currentColor", anchor: str = "start") -> str:
    left, top = _place(x, y)
    return f'<text x="{left:.1f}" y="{top:.1f}" fill="{colour}" text-anchor="{anchor}">{escape(text)}</text>'
