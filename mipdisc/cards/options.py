"""What the user asks of a card, apart from the table. `fit_card` documents each option."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from mipdisc.arrays import Label
from mipdisc.errors import InputError, require_choice, require_whole
from mipdisc.rule.card import Card, Line, Origin

USUAL_LINES, MAX_LINES = 5, 12
MAX_POINTS = 100
MAX_ALTERNATIVES = 10
TREATMENTS_OF_GAPS = ("keep", "no-points", "drop")


@dataclass(frozen=True, kw_only=True)
class CardOptions:
    """The checked options, with those that a starting card remembers filled in. Make them with `of`."""

    lines: int = USUAL_LINES
    max_points: int = 5
    min_support: float = 0.02
    signs: Mapping[str, int | str] | None = None
    force: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    missing: str | None = None
    class_weight: Mapping[Label, float] | str | None = None
    max_error_rate: Mapping[Label, float] | None = None
    max_disparity: Mapping[str, float] | None = None
    min_sensitivity: float | None = None
    min_specificity: float | None = None
    confidence: float | None = None
    positive: Label | None = None
    start: Card | None = None
    add_lines: int = 0
    keep_points: bool = False
    cutoff: int | None = None
    prefers_start_cutoff: bool = False  # the start's own cut-off stays, provided that it keeps the caps
    checklist: bool = False
    fewest_errors: bool = False
    heuristic_only: bool = False
    alternatives: int = 0
    folds: int = 5
    time_limit: float | None = 25
    seed: int = 0
    jobs: int = 1

    @classmethod
    def of(cls, *, force: Any = None, forbid: Any = None, **given: Any) -> "CardOptions":
        options = cls(force=_names(force), forbid=_names(forbid), **given)
        if options.checklist:
            options = replace(options, max_points=1, fewest_errors=True)
        if options.start is not None:
            options = _with_start(options)
        elif options.keep_points or options.add_lines or options.cutoff is not None:
            name = "keep_points" if options.keep_points else "add_lines" if options.add_lines else "cutoff"
            raise InputError(f"{name} needs a card to start from: pass --from CARD.json (start= in Python)")
        options._check()
        return options

    @property
    def kept(self) -> tuple[Line, ...]:
        """The lines that the card must have."""
        return self.start.lines if self.start else ()

    @property
    def searches_exactly(self) -> bool:
        """Whether the card itself, and not only its bound, comes from the exact search."""
        return self.fewest_errors and not self.heuristic_only and not self.keep_points

    def _check(self) -> None:
        for name, least, most in (
            ("lines", 1, MAX_LINES),
            ("max_points", 1, MAX_POINTS),
            ("alternatives", 0, MAX_ALTERNATIVES),
        ):
            if require_whole(name, getattr(self, name), least) > most:
                raise InputError(f"{name} must be at most {most}, not {getattr(self, name)}")
        for name, largest in (("min_support", 0.5), ("min_sensitivity", 1), ("min_specificity", 1)):
            share = getattr(self, name)
            is_left_out = share is None and name != "min_support"
            if not (is_left_out or (isinstance(share, Real) and 0 <= float(share) <= largest)):
                raise InputError(f"{name} must be a share from 0 to {largest}, not {share!r}")
        if self.confidence is not None and not (
            isinstance(self.confidence, Real) and 0.5 <= self.confidence < 1
        ):
            raise InputError(
                f"confidence must be at least 0.5 and below 1, such as 0.95, not {self.confidence!r}"
            )
        require_whole("seed", self.seed, 0)
        require_whole("jobs", self.jobs, 1)
        if require_whole("folds", self.folds, 0) == 1:
            raise InputError("folds must be 2 or more, or 0 for no hold-out figures")
        require_choice("treatment of missing values for a card", self.missing or "keep", TREATMENTS_OF_GAPS)
        if both := [name for name in self.force if name in self.forbid]:
            raise InputError(f"column {both[0]!r} cannot be both forced and forbidden")
        lacking = set(self.force) - {line.condition.column for line in self.kept}
        if len(lacking) + len(self.kept) > self.lines:
            beside = f" beside the {len(self.kept)} lines that are kept" if self.kept else ""
            raise InputError(
                f"{len(lacking)} columns are forced{beside}, more than the card's {self.lines} lines"
            )


OPTION_NAMES = frozenset(CardOptions.__dataclass_fields__)


def _names(columns: Collection[str] | None) -> tuple[str, ...]:
    given = () if columns is None else [columns] if isinstance(columns, str) else columns
    return tuple(dict.fromkeys(map(str, given)))


def _with_start(options: CardOptions) -> CardOptions:
    """Take the number of lines, the event, the costs, the caps and the signs from the starting card."""
    if not isinstance(options.start, Card):
        raise InputError(f"start must be a card, such as a result's rule, not {type(options.start).__name__}")
    start = options.start.without(*(name for name in options.forbid if name in options.start.used_columns))
    if not start.lines:
        raise InputError("the card to start from has no lines left: make a new card instead")
    if options.cutoff is not None and not isinstance(options.cutoff, Integral):
        raise InputError(f"cutoff must be a whole number of points, not {options.cutoff!r}")
    keep_points = options.keep_points or options.cutoff is not None
    size = len(start.lines) + require_whole("add_lines", options.add_lines, 0)
    if options.lines not in (USUAL_LINES, size):
        raise InputError(
            f"the card to start from has {len(start.lines)} lines, which are all kept: in place of lines, "
            "use --add-lines (add_lines= in Python) or --remove-line (card.without)"
        )
    if keep_points and size > len(start.lines):
        raise InputError("lines cannot be added while the points or the cut-off are kept: refit the points")
    if keep_points and options.checklist and any(line.points != 1 for line in start.lines):
        raise InputError("the points that are kept are not those of a checklist, which are all 1")
    if options.positive is not None and options.positive != start.labels[1]:
        raise InputError(
            f"the card to start from counts towards {start.labels[1]!r}, not {options.positive!r}"
        )
    origin = start.origin or Origin()
    has_caps = any(
        cap is not None for cap in (options.max_error_rate, options.min_sensitivity, options.min_specificity)
    )
    others = (options.class_weight, options.confidence, options.max_disparity)
    asks_anew = has_caps or any(option is not None for option in others)
    remembered: dict[str, Any] = {
        "class_weight": origin.class_weight,
        "signs": origin.signs,
        "missing": origin.missing,
    }
    if options.cutoff is None:  # a cut-off that the user names replaces the caps that chose the old one
        remembered |= {"confidence": origin.confidence, "max_disparity": origin.max_disparity}
        remembered["max_error_rate"] = None if has_caps else origin.max_error_rate
    try:
        taken: dict[str, Any] = {
            name: dict(map(tuple, value)) if isinstance(value, list) else value
            for name, value in remembered.items()
            if getattr(options, name) is None
        }
    except (TypeError, ValueError) as error:
        raise InputError(f"the origin of the card to start from is damaged: {error}") from error
    largest = max(abs(line.points) for line in start.lines) if keep_points else 1
    return replace(
        options,
        **taken,
        start=start,
        lines=size,
        positive=start.labels[1],
        keep_points=keep_points,
        prefers_start_cutoff=keep_points and not (asks_anew or options.fewest_errors),
        max_points=max(require_whole("max_points", options.max_points, 1), largest),
    )
