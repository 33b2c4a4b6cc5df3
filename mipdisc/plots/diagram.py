"""A rule as a diagram of boxes, in which "yes" leads to the right and "no" leads down."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from mipdisc.display import leaf_text, printable
from mipdisc.plots.canvas import INK, Axes, colour, drawing, root_to_draw, rule_of
from mipdisc.result import Result
from mipdisc.rule.base import BaseRule
from mipdisc.rule.machine import LinearMachine
from mipdisc.rule.printing import condition_lines, sum_lines
from mipdisc.rule.tree import Leaf, Node

LETTERS = 38  # in a line of a question
ACROSS, DOWN = 10, 3.5  # the gaps between two boxes, in letters and in lines


class _Box(NamedTuple):
    lines: list[str]
    colour: str = "0.6"


Place = tuple[int, int]  # a row and a column
Arrow = tuple[str, Place, Place]


def tree(result: Result | BaseRule, *, ax: Axes | None = None) -> Axes:
    """The diagram of a tree or any other rule. Given a result, each leaf shows its rows and errors."""
    rule, boxes, arrows = rule_of(result), {}, []
    leaves = _leaves(result, rule)
    if isinstance(rule, LinearMachine):
        for row, entry in enumerate(rule.classes):
            boxes[row, 0] = _Box(sum_lines(rule.features, entry.weights, -entry.offset, LETTERS))
            boxes[row, 1] = next(leaves)
            arrows.append(("highest", (row, 0), (row, 1)))
    else:
        _lay_out(rule, root_to_draw(rule), (0, 0), leaves, boxes, arrows)
    rows, columns = (range(1 + max(indices)) for indices in zip(*boxes, strict=True))
    heights = [DOWN + max(len(box.lines) for (i, _), box in boxes.items() if i == row) for row in rows]
    widths = [
        ACROSS + max(len(line) for (_, j), box in boxes.items() if j == column for line in box.lines)
        for column in columns
    ]
    down, across = _centres(heights), _centres(widths)
    with drawing(ax) as ax:
        ax.set(xlim=(0, sum(widths)), ylim=(sum(heights), 0))
        ax.set_axis_off()
        width, height = ax.bbox.size * 72 / ax.figure.dpi
        size, drawn = min(10, height / sum(heights) / 1.25, width / sum(widths) / 0.6), {}
        for (row, column), box in boxes.items():
            frame = {"boxstyle": "round,pad=0.5", "facecolor": (box.colour, 0.2), "edgecolor": box.colour}
            style = {"size": size, "ha": "center", "va": "center", "bbox": frame}
            drawn[row, column] = ax.text(across[column], down[row], "\n".join(box.lines), **style)
        for answer, start, end in arrows:
            _arrow(ax, answer, drawn[start], drawn[end], size)
    return ax


def _leaves(result: Result | BaseRule, rule: BaseRule) -> Iterator[_Box]:
    order = sorted(set(rule.leaf_labels), key=str)
    notes: list[list[str]] = [[] for _ in rule.leaf_labels]
    if isinstance(result, Result):
        notes = [leaf_text(leaf).replace(", costing", "\ncosting").splitlines() for leaf in result.leaves]
        order = [tally.label for tally in result.classes]
    for label, note in zip(rule.leaf_labels, notes, strict=True):
        yield _Box([f"predict {printable(label)}", *note], colour(order.index(label)))


def _lay_out(
    rule: BaseRule,
    node: Node,
    place: Place,
    leaves: Iterator[_Box],
    boxes: dict[Place, _Box],
    arrows: list[Arrow],
) -> int:
    """Add the branch's boxes and arrows, with its top at this place. Returns the first row under it."""
    if isinstance(node, Leaf):
        boxes[place] = next(leaves)
        return place[0] + 1
    boxes[place], right = _Box(condition_lines(rule.features, node, LETTERS)), (place[0], place[1] + 1)
    under = _lay_out(rule, node.above, right, leaves, boxes, arrows), place[1]
    arrows += [("yes", place, right), ("no", place, under)]
    return _lay_out(rule, node.below, under, leaves, boxes, arrows)


def _centres(sizes: Sequence[float]) -> list[float]:
    return [end - size / 2 for end, size in zip(accumulate(sizes), sizes, strict=True)]


def _arrow(ax: Axes, answer: str, start: Axes, end: Axes, size: float) -> None:
    """An arrow between two boxes: down for "no", and else to the right."""
    leaving, entering, beside = (
        ((1, 0.5), (0, 0.5), (4, 4)) if answer != "no" else ((0.5, 0), (0.5, 1), (5, -12))
    )
    tail, head = start.get_bbox_patch(), end.get_bbox_patch()
    arrow = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", entering, leaving, xycoords=head, textcoords=tail, arrowprops=arrow, in_layout=False)
    ax.annotate(
        answer, leaving, beside, xycoords=tail, textcoords="offset points", size=size, in_layout=False
    )
