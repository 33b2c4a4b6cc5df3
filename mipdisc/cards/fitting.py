"""`fit_card`: from a raw table to a card, its hold-out figures and its bound."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from mipdisc.arrays import Label, Table
from mipdisc.cards.options import OPTION_NAMES, CardOptions
from mipdisc.cards.question import CardQuestion
from mipdisc.cards.result import CardResult
from mipdisc.cards.run import CardRun
from mipdisc.result import Progress
from mipdisc.rule.card import Card
from mipdisc.timed_run import timed_run


def fit_card(
    X: Table,
    y: Any,
    *,
    lines: int = 5,
    max_points: int = 5,
    min_support: float = 0.02,
    signs: Mapping[str, int | str] | None = None,
    force: Collection[str] | None = None,
    forbid: Collection[str] | None = None,
    missing: str | None = None,
    sample_weight: Any = None,
    class_weight: Mapping[Label, float] | str | None = None,
    max_error_rate: Mapping[Label, float] | None = None,
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    confidence: float | None = None,
    positive: Label | None = None,
    sensitive_features: Any = None,
    max_disparity: Mapping[str, float] | None = None,
    start: Card | None = None,
    add_lines: int = 0,
    keep_points: bool = False,
    cutoff: int | None = None,
    checklist: bool = False,
    fewest_errors: bool = False,
    heuristic_only: bool = False,
    alternatives: int = 0,
    folds: int = 5,
    time_limit: float | None = 25,
    seed: int = 0,
    jobs: int = 1,
    progress: Callable[[Progress], None] | None = None,
) -> CardResult:
    """Make a scorecard from a raw table, which may have gaps, text and identifiers.

    `class_weight` and `max_error_rate` are as for `Problem`, and `time_limit`, `seed`, `jobs` and `progress`
    as for `fit`.

    Args:
        X: The table.
        y: One of two labels for each row. A row without one is left out.
        lines: The most lines on the card.
        max_points: The most points on a line.
        min_support: The least share of the rows that meet a line, and that do not.
        signs: "+" for a column whose points may only rise with its value, "-" for fall. For a
            "COLUMN=CATEGORY", "+" gives no other category of that column more points, and "-" none fewer.
        force: Columns that must have a line.
        forbid: Columns that must have none.
        missing: "keep", the default, lets a line score a missing value. "no-points" keeps the rows but allows
            no such line, and "drop" leaves the rows out.
        sample_weight: How many rows each row stands for. A weight of 2 acts as two rows.
        min_sensitivity: The least share of the events that the card must find. It caps the missed ones.
        min_specificity: The least share of the other rows that the card must get right.
        confidence: Make the caps hold on new rows with this probability, such as 0.95.
        positive: The event, which is the label that points and risks count towards. By default it is 1, yes
            or true, or else the label that sorts last.
        sensitive_features: A group for each row. The result then has the rates of each group.
        max_disparity: The most by which two groups may differ in a rate in training, as for `Problem`.
        start: A card whose lines are kept. Its points, cut-off and risks are fitted anew, with the costs,
            caps and signs that it remembers unless others are given.
        add_lines: The most lines to add to those of `start`.
        keep_points: Keep the points of `start` too, and its cut-off unless new costs or caps are given.
        cutoff: Keep the points of `start`, and predict the event from this total up.
        checklist: Give every line one point, as in "any 3 of these 5", and seek the fewest training errors.
        fewest_errors: Take the card with the fewest training errors, not the one chosen for new rows.
        heuristic_only: Ask for no bound.
        alternatives: The number of other cards to make, each on a different set of columns.
        folds: For the hold-out figures; 0 for none.
    """
    options = CardOptions.of(**{name: value for name, value in locals().items() if name in OPTION_NAMES})
    with timed_run(time_limit, progress, jobs) as deadline:
        with deadline.log.phase("card"):
            question = CardQuestion.of(X, y, options, sample_weight, sensitive_features)
        return CardRun.of(question, deadline).result(deadline)
