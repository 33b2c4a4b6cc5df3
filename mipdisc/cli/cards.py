"""The `card` command."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import mipdisc
from mipdisc.cli.flags import (
    ConstraintFlags,
    DataFlags,
    Group,
    Json,
    LayoutFlags,
    MaxDisparity,
    Quiet,
    flag,
    switch,
)
from mipdisc.cli.output import holding_warnings, report, require_outputs, say
from mipdisc.cli.progress import RunProgress, status_line
from mipdisc.errors import InputError

if TYPE_CHECKING:
    from mipdisc.cards.result import CardResult
    from mipdisc.cli.inputs import LabelledTable
    from mipdisc.rule.card import Card


D = TypeVar("D", bound=DataFlags)


@dataclass(frozen=True)
class RawDataFlags(DataFlags):
    missing: Annotated[
        str,
        flag(
            "HOW",
            "What to do with missing values. keep (the default): a gap may earn points. no-points: no line "
            "mentions gaps. drop: leave those rows out.",
            show_default=False,
        ),
    ] = ""


@dataclass(frozen=True)
class CardFlags:
    heading = "The card"

    lines: Annotated[int, flag("N", "The card has at most this many lines.")] = 5
    max_points: Annotated[int, flag("K", "A line is worth at most this many points.")] = 5
    min_support: Annotated[
        float,
        flag(
            "SHARE", "At least this share of the rows must meet each line, and at least this share must not."
        ),
    ] = 0.02
    min_sensitivity: Annotated[
        float | None,
        flag("SHARE", "The card must find at least this share of the positive rows, such as 0.9."),
    ] = None
    min_specificity: Annotated[
        float | None, flag("SHARE", "The card must get at least this share of the negative rows right.")
    ] = None
    confidence: Annotated[
        float | None,
        flag(
            "LEVEL",
            "Choose the cut-off so that --min-sensitivity, --min-specificity or --max-error-rate holds on "
            "new rows with this confidence, such as 0.95.",
        ),
    ] = None
    add_lines: Annotated[int, flag("N", "With --from: add at most this many lines.")] = 0
    keep_points: Annotated[
        bool, switch("--keep-points", "With --from: keep the card's points as well as its lines.")
    ] = False
    cutoff: Annotated[
        int | None,
        flag("TOTAL", "With --from: keep the points, and predict the positive class from this total up."),
    ] = None
    checklist: Annotated[
        bool,
        switch("--checklist", "Make the checklist with the fewest errors: every line is worth one point."),
    ] = False
    fewest_errors: Annotated[
        bool,
        switch(
            "--fewest-errors",
            "Return the card with the fewest training errors, in place of the one chosen for new rows.",
        ),
    ] = False
    heuristic_only: Annotated[
        bool, switch("--heuristic-only", "Do not look for a lower bound on the errors of other cards.")
    ] = False
    alternatives: Annotated[
        int, flag("N", "Also make N alternative cards, which do without some of this card's columns.")
    ] = 0
    folds: Annotated[
        int,
        flag(
            "K",
            "The folds of the cross-validation that estimates how the card does on new rows, or 0 to skip "
            "it.",
        ),
    ] = 5
    time_limit: Annotated[float, flag("SECONDS", "Stop after this time. Use inf for no limit.")] = 25.0
    seed: Annotated[int, flag("N", "The same seed gives the same card and folds.")] = 0
    jobs: Annotated[int, flag("N", "The number of cores that search for the lower bound.")] = 1


def card(
    data: RawDataFlags,
    layout: LayoutFlags,
    options: CardFlags,
    signs: Annotated[
        list[str] | None,
        flag(
            "COLUMN=+|-",
            "The points may only rise (+) or only fall (-) as this column grows.",
            "--sign",
            "--signs",
        ),
    ] = None,
    max_error_rate: Annotated[
        list[str] | None, flag("LABEL=RATE", "The largest share of a class that may be wrong, from 0 to 1.")
    ] = None,
    force: Annotated[list[str] | None, flag("A,B", "Columns that must be on the card.")] = None,
    forbid: Annotated[list[str] | None, flag("A,B", "Columns that must not be on the card.")] = None,
    group: Group = None,
    max_disparity: MaxDisparity = None,
    earlier: Annotated[
        Path | None,
        flag(
            "CARD.json", "Start from this saved card: keep its lines, and fit their points again.", "--from"
        ),
    ] = None,
    remove_line: Annotated[
        list[str] | None, flag("LINE", "With --from: remove this line, or all the lines of this column.")
    ] = None,
    save: Annotated[Path | None, flag("CARD.json", "Save the card, for `mipdisc predict` and `sql`.")] = None,
    page: Annotated[Path | None, flag("FILE.html", "Write a report to read or print.", "--report")] = None,
    plot: Annotated[Path | None, flag("FILE", "Draw the card, as .png, .svg or .pdf.")] = None,
    as_json: Json = False,
    quiet: Quiet = False,
) -> int:
    """Make a scorecard of a few lines from a raw table.

    For example: mipdisc card loans.csv --target defaulted --lines 5 --report card.html --save card.json

    Each line of a card is a yes/no condition with whole points. The card predicts the positive class for a
    row whose total reaches the cut-off, and gives the risk at each total.
    """
    from mipdisc.cli.inputs import named_columns
    from mipdisc.cli.pictures import drawing_to, require_picture
    from mipdisc.tables.values import read_features

    require_outputs({"--save": save, "--report": page, "--plot": plot}, data.table)
    require_outputs({"--report": page, "--plot": plot}, earlier)  # --save may replace the earlier card
    if plot:
        require_picture(plot)
    start = _start(earlier, remove_line or ())
    if start and options.add_lines:  # a column that was just removed must not come back
        names = [column.name for column in start.columns]
        forbid = [*(forbid or ()), *(name for name in remove_line or () if name in names)]
    missing, data = data.missing or None, _as_remembered(data, start)
    data = replace(data, drop=[*(data.drop or ()), *(forbid or ())])
    group = group or (start.origin.group_column if start and start.origin else None)
    constraints = ConstraintFlags(
        signs=signs, max_error_rate=max_error_rate, group=group, max_disparity=max_disparity
    )
    labelled = _read(data, layout, constraints)
    forced, forbidden = named_columns(labelled.sheet, force), named_columns(labelled.sheet, forbid)
    groups = labelled.options["sensitive_features"]
    if (
        groups is not None and groups.name in forced
    ):  # the groups are on a card only if the user asks for that
        labelled.X[groups.name] = read_features(labelled.sheet, [groups.name])[groups.name]
    if absent := [name for name in forced if name not in labelled.X]:
        raise InputError(f"column {absent[0]!r} is forced, but is the target or is left out by another flag")
    arguments = _arguments(labelled, start, forbidden)
    arguments["X"][forbidden] = None  # they were not read, since their cells may be anything
    with holding_warnings(), status_line(quiet) as show:
        result = mipdisc.fit_card(
            **arguments,
            **vars(options),
            missing=missing,
            start=start,
            force=forced,
            forbid=forbidden,
            progress=RunProgress(show, quiet),
        )
    if data.positive is None and start is None and not quiet:
        _say_positive(result)
    status = report(result, as_json, save)
    if result.rule and page:
        result.save_report(page, f"Scorecard for {labelled.target}")
    if result.rule and plot:
        with drawing_to(plot, (12, 5.5), ncols=2, width_ratios=(3, 2)) as (left, right):
            mipdisc.plots.card(result, ax=left)
            mipdisc.plots.calibration(result, ax=right)
    return status


def card_arguments(data: DataFlags, layout: LayoutFlags, constraints: ConstraintFlags) -> dict[str, Any]:
    """The table and the options of a card, from the flags that other commands have."""
    arguments = _arguments(_read(data, layout, constraints), None, ())
    given = {"lines": constraints.max_features, "max_points": constraints.integer_weights}
    missing = None if data.missing == DataFlags.missing else data.missing
    return (
        arguments | {"missing": missing} | {name: value for name, value in given.items() if value is not None}
    )


def audit_arguments(
    data: DataFlags, layout: LayoutFlags, constraints: ConstraintFlags, card: "Card"
) -> dict[str, Any]:
    """The arguments of `audit` for a card, which remembers its target, its weights and its groups."""
    group = constraints.group or (card.origin.group_column if card.origin else None)
    labelled = _read(_as_remembered(data, card), layout, replace(constraints, group=group), card)
    missing = None if data.missing == DataFlags.missing else data.missing
    return labelled.options | _arguments(labelled, card, ()) | {"missing": missing}


def _read(
    data: DataFlags, layout: LayoutFlags, constraints: ConstraintFlags, card: "Card | None" = None
) -> "LabelledTable":
    """A card leaves out identifiers and drops rows by itself, and its result says so."""
    from mipdisc.cli.inputs import read_labelled

    with holding_warnings():
        return read_labelled(data, layout, constraints, counts_gaps=False, rule=card)


def _say_positive(result: "CardResult") -> None:
    """A risk is usually that of the rarer class, but the default is the label that sorts last."""
    if result.classes and result.classes[1].rows > result.classes[0].rows:
        rarer, usual = (tally.label for tally in result.classes)
        say(f"Points and risks count towards {usual!r}. For the risk of {rarer!r}, name it with --positive.")


def _start(path: Path | None, removed: Sequence[str]) -> "Card | None":
    from mipdisc.rule.card import Card

    if path is None:
        if removed:
            raise InputError("--remove-line needs a card to start from: pass --from CARD.json")
        return None
    start = mipdisc.Rule.load(path)
    if not isinstance(start, Card):
        raise InputError(f"--from needs a card, and {path} holds another kind of rule")
    return start.without(*removed)


def _as_remembered(data: D, start: "Card | None") -> D:
    """The flags, with the target and the weights of the earlier card where none are named."""
    if start is None or start.origin is None:
        return data
    target, weights = data.target or start.origin.target, data.weight_column or start.origin.weight_column
    return replace(data, target=target, weight_column=weights)


def _arguments(labelled: "LabelledTable", start: "Card | None", forbidden: Sequence[str]) -> dict[str, Any]:
    """The arguments of `fit_card`, with each column read as `predict` will read it."""
    from mipdisc.cli.inputs import rule_label
    from mipdisc.tables.values import read_features, read_for_rule

    X, sheet = labelled.X.copy(), labelled.sheet
    for name, cells in labelled.X.items():
        if cells.dtype == object:  # if it is mostly numbers, its NA has been read as a gap
            X[name] = read_features(sheet, [name], [name])[name].astype(object)
        elif cells.dtype == float and cells.dropna().isin((0, 1)).all():
            is_worded = sheet.texts(name)[cells.notna()].str.strip().str.isalpha().all()  # true and false
            X[name] = cells.astype("boolean") if is_worded else cells
    names = (
        "sample_weight",
        "class_weight",
        "positive",
        "signs",
        "max_error_rate",
        "sensitive_features",
        "max_disparity",
    )
    arguments = {name: labelled.options[name] for name in names}
    arguments |= {"X": X, "y": labelled.y.rename(labelled.target), "signs": arguments["signs"] or None}
    if start is None:
        return arguments
    kept = start.without(*(name for name in forbidden if name in start.used_columns))
    for name, cells in read_for_rule(sheet, kept).items():
        if name == labelled.target:
            raise InputError(f"column {name!r} cannot be both the target and on the card")
        if name not in X or X[name].dtype != "boolean":
            X[name] = cells
    # A card that was made in Python may have True or 1.0 for the file's text.
    labels = {label: rule_label(label, start.labels) for label in labelled.y.dropna().unique()}
    for name in ("class_weight", "max_error_rate"):
        if isinstance(arguments[name], dict):
            arguments[name] = {labels.get(label, label): value for label, value in arguments[name].items()}
    positive = labels.get(arguments["positive"], arguments["positive"])
    return arguments | {"y": arguments["y"].astype(object).map(labels), "positive": positive}
