"""Everything that was measured of a card. `result` adds the ways to print it."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mipdisc.bounds import closes
from mipdisc.cards.amounts import cost_text, rounded
from mipdisc.cards.holdout import CalibrationBin, Holdout
from mipdisc.cards.ranking import area_under_curve
from mipdisc.display import counted, errors_text
from mipdisc.rates import Confusion, Rate
from mipdisc.result import Result, Tally

# Why a run whose proof ended is not optimal.
FOR_NEW_ROWS = "the card was chosen for new rows"
FORCED = "the card had to keep lines or columns that you gave"
SHORT_PROOF = "a proof on all the conditions was out of reach"
NO_SAFE_CUTOFF = "no cut-off of the card that was found keeps the limits"


@dataclass(frozen=True)
class Coverage:
    """The cards that the exact search covered, and the errors that none of them can beat.

    They have at most `lines` of `conditions` or their opposites, whole points up to `max_points` in size, and
    any threshold. `candidates` counts all the conditions that the card was chosen from. `bound` is None if
    no such card keeps the limits.
    """

    lines: int
    max_points: int
    conditions: tuple[str, ...] = field(repr=False)
    candidates: int
    has_signs_or_caps: bool
    bound: float | None = 0.0

    def __str__(self) -> str:
        count, kept = len(self.conditions), " that keeps your constraints," * self.has_signs_or_caps
        which = f"{count:,} most promising of the " * (count < self.candidates)
        size = f"up to {counted(self.lines, 'line')} of up to {counted(self.max_points, 'point')} each"
        return f"any card{kept} with {size}, on the {which}{counted(self.candidates, 'condition')} tried"


class Counted(NamedTuple):
    """The training rows and the held-out rows at one cut-off, or in one group."""

    key: Any  # the total or the group
    training: Confusion
    held_out: Confusion | None


@dataclass(frozen=True, kw_only=True)
class CardFigures(Result):
    """A `Result` whose rule is a `Card`. Its `lower_bound` holds for every card on the conditions tried.

    Attributes:
        fewest_errors: The errors of the best card found on the training rows, which may lack a forced column.
        coverage: The cards that the exact search covered, with their bound; None if no bound was asked for.
        holdout: The figures on held-out rows, or None.
        majority: The label of the heavier class, and the mistakes of always predicting it.
        terms: The weights, costs, caps, signs, rows and columns that were asked for, in sentences.
        line_rows: The training rows that meet each line.
        left_out: The columns that could not be used, each with the reason.
        cutoff_reason: How the cut-off was chosen, in a sentence.
        entry_shares: The share of the training rows in each of the card's printed entries.
        by_total: The counts behind `cutoffs`.
        by_group: The counts behind `groups`.
        alternatives: Other cards that do without some of this card's columns, the best first. Each is a
            `CardResult` with its own hold-out figures.
        avoided: In an alternative, the columns that it was made without.
    """

    fewest_errors: float | None
    coverage: Coverage | None
    holdout: Holdout | None
    majority: Tally
    terms: tuple[str, ...]
    line_rows: tuple[int, ...]
    left_out: dict[str, str]
    cutoff_reason: str = ""
    entry_shares: tuple[float, ...] = field(default=(), repr=False)
    by_total: tuple[Counted, ...] = field(default=(), repr=False)
    by_group: tuple[Counted, ...] = field(default=(), repr=False)
    alternatives: tuple["CardFigures", ...] = field(default=(), repr=False)
    avoided: tuple[str, ...] = ()

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "by_total" not in state:  # pickled by version 0.1
            state = _upgraded(state)
        vars(self).update(state)

    @property
    def training(self) -> Confusion:
        """The training rows at the card's own cut-off. A weight counts as that many rows."""
        if selected := [own for total, own, _ in self.by_total if total >= self.rule.threshold]:
            return selected[0]
        everyone = self.by_total[0].training
        return Confusion(everyone.false_positives, 0, everyone.true_positives, 0, self.errors or 0)

    @property
    def auc(self) -> float | None:
        """The area under the ROC curve of the totals, on the training rows."""
        return float(area_under_curve(*self._rows_at_each_total())) if self.by_total else None

    @property
    def cutoffs(self) -> pd.DataFrame:
        """One row for each total, with the rates of predicting the event from that total up.

        Each rate has a 95% interval in the columns that end in `_low` and `_high`. The columns that begin
        with `holdout_` are on held-out rows.
        """
        table = _table("total", self.by_total)
        table.insert(1, "risk", [row.risk for row in self.rule.risk] if self.rule else [])
        return table

    @property
    def groups(self) -> pd.DataFrame | None:
        """One row for each group of `sensitive_features`, with the same rates as `cutoffs`; else None."""
        return _table("group", self.by_group) if self.by_group else None

    @property
    def calibration(self) -> tuple[CalibrationBin, ...]:
        """The risks beside the shares of events: on held-out rows if there are any, and else in training."""
        if self.holdout and self.holdout.calibration:
            return self.holdout.calibration
        parts = zip(self.rule.risk, *self._rows_at_each_total().tolist(), strict=True)
        return tuple(CalibrationBin(row.risk, no + yes, *Rate.of(yes, no + yes)) for row, no, yes in parts)

    def to_dict(self) -> dict[str, Any]:
        """The object that `mipdisc card --json` prints."""
        document, groups = super().to_dict(), self.groups
        for name in ("by_total", "by_group", "entry_shares"):
            del document[name]
        holdout = self.holdout and asdict(self.holdout)
        if holdout:
            holdout["calibration"] = [own._asdict() for own in holdout["calibration"]]
        return document | {
            "coverage": self.coverage and asdict(self.coverage),
            "holdout": holdout,
            "auc": self.auc,
            "cutoffs": self.cutoffs.to_dict("records"),
            "groups": None if groups is None else groups.astype({"group": str}).to_dict("records"),
            "alternatives": [other.to_dict() for other in self.alternatives],
        }

    def claim(self) -> str:
        """What is known of other cards on the training rows."""
        known, bound = "No bound was asked for.", self.lower_bound
        if self.coverage:
            if self.coverage.bound is None:
                return f"The limits cannot be kept by {self.coverage}."
            bound = self.coverage.bound
            known = f"The errors are at least {cost_text(bound)} for {self.coverage}."
        if self.errors is None or self.fewest_errors is None:
            return known
        if not self.errors:
            return "The card makes no errors on the training rows, so none can do better there."
        if closes(bound, self.errors):
            return f"{known} So this card is proved the best of them."
        proved = "The best of them" if closes(bound, self.fewest_errors) else "The best card found"
        if closes(self.fewest_errors, self.errors):
            return f"{known} No better card than this one was found, but one may exist."
        fewest, own = errors_text(rounded(self.fewest_errors)), cost_text(self.errors)
        return (
            f"{known} {proved} makes {fewest}, and this one {own}. "
            "Fewer training errors need not mean fewer on new rows."
        )

    def without_card(self) -> str:
        """What a card has to beat."""
        label, rows, wrong, errors = self.majority
        figures = f"{errors_text(rounded(errors))}, with accuracy {1 - wrong / rows:.1%}"
        return f'Always predicting "{label}" makes {figures}.'

    def _rows_at_each_total(self) -> np.ndarray:
        """The negative and the positive rows that have each total."""
        selected = np.array([(own.false_positives, own.true_positives) for _, own, _ in self.by_total]).T
        return -np.diff(selected, append=0)


def _table(name: str, entries: tuple[Counted, ...]) -> pd.DataFrame:
    records = [
        {name: key} | training.record() | (held_out.record("holdout_") if held_out else {})
        for key, training, held_out in entries
    ]
    return pd.DataFrame(records, columns=None if records else [name, *Confusion(0, 0, 0, 0, 0).record()])


def _upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """An old result has no cut-offs, but its card's risks have their counts, though not their costs."""
    card, coverage, by_total = state["rule"], state["coverage"], []
    if coverage:
        is_infeasible = card is None and (
            state["status"] == "infeasible" or state["stop_reason"] == SHORT_PROOF
        )
        vars(coverage)["bound"] = None if is_infeasible else state["lower_bound"]
    if card:
        totals, rows, shares, _ = np.array(card.risk).T
        truth, counts = np.repeat([False, True], len(rows)), np.r_[rows * (1 - shares), rows * shares].round()
        for total in totals:
            own = Confusion.of(truth, np.tile(totals >= total, 2), counts, counts)
            cost = own.cost if state["errors"] == state["misclassified"] else math.nan
            is_own_cutoff = total == totals[totals >= card.threshold].min(initial=math.inf)
            by_total.append(
                Counted(int(total), own._replace(cost=state["errors"] if is_own_cutoff else cost), None)
            )
    return state | {"by_total": tuple(by_total)}
