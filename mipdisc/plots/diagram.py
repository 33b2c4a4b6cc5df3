"""A rule as a diagram: its questions down the left, and its leaves on the right."""

from itertools import accumulate

from mipdisc.display import condition_lines, leaf_text, printable
from mipdisc.plots.canvas import COLOURS, INK, Axes, drawing, rule_of
from mipdisc.result import Result
from mipdisc.rule import Rule

QUESTION, LEAF = 0.31, 0.86  # the centres of the two columns, as shares of the width
LETTERS = 38  # in a line of a question
GAP = 3.5  # between two questions, in lines


def tree(result: Result | Rule, *, ax: Axes | None = None) -> Axes:
    """The diagram of a tree or any other rule. Given a result, each leaf shows its rows and errors."""
    rule = rule_of(result)
    labels = [*(plane.label for plane in rule.planes), rule.otherwise]
    leaves, order = [f"predict {printable(label)}" for label in labels], sorted(set(labels), key=str)
    if isinstance(result, Result):
        notes = [leaf_text(leaf).replace(", costing", "\ncosting") for leaf in result.leaves]
        leaves = [f"{text}\n{note}" for text, note in zip(leaves, notes, strict=True)]
        order = [tally.label for tally in result.classes]
    questions = [condition_lines(rule.features, plane, LETTERS) for plane in rule.planes]
    heights = [len(lines) + GAP for lines in questions] + [2 + GAP]
    levels = [end - height / 2 for end, height in zip(accumulate(heights), heights, strict=True)]
    with drawing(ax) as ax:
        ax.set(xlim=(0, 1), ylim=(sum(heights), 0))
        ax.set_axis_off()
        width, height = ax.bbox.size * 72 / ax.figure.dpi
        longest = max([LETTERS, *(len(line) for lines in questions for line in lines)])
        size = min(10, height / sum(heights) / 1.25, width / longest)

        def box(across: float, level: int, text: str, colour: str) -> Axes:
            frame = {"boxstyle": "round,pad=0.5", "facecolor": (colour, 0.2), "edgecolor": colour}
            return ax.text(across, levels[level], text, size=size, ha="center", va="center", bbox=frame)

        colours = [COLOURS[order.index(label)] for label in labels]
        spine = [box(QUESTION, level, "\n".join(lines), "0.6") for level, lines in enumerate(questions)]
        spine.append(box(QUESTION, -1, leaves[-1], colours[-1]))
        for level in range(len(questions)):
            _arrow(ax, "yes", spine[level], box(LEAF, level, leaves[level], colours[level]), size)
            _arrow(ax, "no", spine[level], spine[level + 1], size)
    return ax


def _arrow(ax: Axes, answer: str, start: Axes, end: Axes, size: float) -> None:
    """An arrow between two boxes: to the right for "yes", and down for "no"."""
    leaving, entering, beside = (
        ((1, 0.5), (0, 0.5), (4, 4)) if answer == "yes" else ((0.5, 0), (0.5, 1), (5, -12))
    )
    tail, head = start.get_bbox_patch(), end.get_bbox_patch()
    arrow = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", entering, leaving, xycoords=head, textcoords=tail, arrowprops=arrow, in_layout=False)
    ax.annotate(
        answer, leaving, beside, xycoords=tail, textcoords="offset points", size=size, in_layout=False
    )
