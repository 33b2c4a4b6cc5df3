"""What the pictures share: the Axes, the colours and literal text."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from mipdisc.errors import InputError, import_extra
from mipdisc.result import Result
from mipdisc.rule import Rule

Axes: TypeAlias = Any  # matplotlib's, which is imported only when something is drawn

COLOURS = ("#0072B2", "#E69F00")  # the negative and the positive class, from Okabe and Ito's palette
INK = "#222222"


@contextmanager
def drawing(ax: Axes | None) -> Iterator[Axes]:
    """Yield the Axes. Text made in the block is literal, so a $ in a user's name is not mathematics."""
    matplotlib = import_extra("matplotlib", "plot")
    if ax is None:
        ax = import_extra("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    for text in (ax.title, ax.xaxis.label, ax.yaxis.label):
        text.set(parse_math=False, usetex=False)
    with matplotlib.rc_context({"text.parse_math": False, "text.usetex": False}):
        yield ax


def legend(ax: Axes) -> None:
    """A legend in one row above the Axes, where it hides no data, and never wider than they are."""
    tight = {"borderpad": 0, "borderaxespad": 0.3, "handletextpad": 0.1, "frameon": False}
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1, 1, 0), mode="expand", ncols=3, **tight)


def rule_of(result: Result | Rule) -> Rule:
    rule = result.rule if isinstance(result, Result) else result
    if rule is None:
        raise InputError("the result has no rule to draw")
    if not isinstance(rule, Rule):
        raise InputError(
            f"pass a Result, such as an estimator's result_, or a Rule, not {type(rule).__name__}"
        )
    return rule
