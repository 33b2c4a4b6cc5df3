"""A card's figures as tables of text. The terminal and the report show the same tables."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from mipdisc.cards.amounts import cost_text
from mipdisc.cards.figures import FOR_NEW_ROWS, CardFigures
from mipdisc.disparity import RATE_NAMES, disparities
from mipdisc.display import counted, printable
from mipdisc.rates import Confusion, Rate

RATES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV"}
INTERVALS = "Brackets hold 95% intervals."


class TextTable(NamedTuple):
    """`marked` is the position of a row to point out, among `rows`."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    note: str = ""
    marked: int | None = None


def main_figures(result: CardFigures) -> TextTable:
    held = result.holdout
    other, event = map(printable, result.rule.labels)
    columns = {"Training": (result.training, result.auc)} | (
        {"Held out": (held.at_cutoff, held.auc)} if held else {}
    )
    names = {
        "sensitivity": f"Sensitivity (class {event})",
        "specificity": f"Specificity (class {other})",
        "ppv": "Positive predictive value",
        "npv": "Negative predictive value",
        "accuracy": "Accuracy",
    }
    rows = [["AUC", *(f"{auc:.3f}" for _, auc in columns.values())]]
    rows += [
        [title, *(_rate(own.rates()[name]) for own, _ in columns.values())] for name, title in names.items()
    ]
    for title, place in (("False negatives", 2), ("False positives", 1)):
        rows.append([title, *(f"{own[place]:,.0f}" for own, _ in columns.values())])
    if _has_costs(result):
        rows.append(["Cost", *(_cost(own.cost) for own, _ in columns.values())])
    note = "No rows were held out, so expect the card to do worse than this on new rows."
    if held:
        spread = f", where the AUC ran from {min(held.aucs):.3f} to {max(held.aucs):.3f}" if held.aucs else ""
        note = (
            f"For the held-out figures, on {counted(held.rows, 'row')}, the whole procedure was "
            f"repeated in each of {counted(len(held.accuracies), 'fold')}{spread}."
        )
        if held.at_cutoff[:4] == result.training[:4]:
            note += (
                " They equal the training figures. If you gave the whole card, no fold could change it, so "
                "they test it only if it was made from other rows."
            )
    return TextTable("How well it does", ["", *columns], rows, f"{INTERVALS} {note}")


def baselines(result: CardFigures) -> str:
    held = result.holdout
    if not held or held.logistic_auc is None:
        return result.without_card()
    return (
        f"In the same folds, logistic regression on all columns has an AUC of {held.logistic_auc:.3f}, "
        f"and the best single column ({held.column}) {held.column_auc:.3f}. {result.without_card()}"
    )


def cutoff_tables(result: CardFigures) -> Iterator[TextTable]:
    """The cut-offs on the training rows, and then on the held-out rows."""
    totals = [own.key for own in result.by_total]
    marked = next((place for place, total in enumerate(totals) if total >= result.rule.threshold), None)
    headings = ["Cut-off", "Selected", *RATES.values(), "Cost" if _has_costs(result) else "Errors"]

    def table(title: str, counts: list[Confusion], note: str) -> TextTable:
        rows = [
            [f"{total} or more", *_rates(own), _cost(own.cost, _has_costs(result))]
            for total, own in zip(totals, counts, strict=True)
        ]
        return TextTable(title, headings, rows, note, marked)

    event = printable(result.rule.labels[1])
    note = f"Each row selects the totals from its cut-off up, and predicts {event} for them."
    note += " PPV is the positive predictive value: the share of events among the selected rows."
    yield table("Cut-offs on the training rows", [own.training for own in result.by_total], note)
    if held := [own.held_out for own in result.by_total if own.held_out]:
        note = (
            "Each fold has its own card, which is cut here so that it selects the same share of its training "
            "rows. In the main figures each fold chooses its own cut-off. A fold may choose another one than "
            "this card has, and the main figures can then differ widely from these."
        )
        yield table("Cut-offs on held-out rows", held, note)


def group_tables(result: CardFigures) -> Iterator[TextTable]:
    training = {group: own for group, own, _ in result.by_group}
    held_out = {group: own for group, _, own in result.by_group if own}
    headings = ["Group", "Rows", "Events", "Selected", *RATES.values()]
    for where, groups in (("the training rows", training), ("held-out rows", held_out)):
        rows = [
            [printable(group), f"{own.rows:,.0f}", f"{own.positives:,.0f}", *_rates(own)]
            for group, own in groups.items()
        ]
        if rows:
            gaps = disparities(groups)
            limited = [
                f"{100 * gaps[rate]:.2f} points in {RATE_NAMES[rate]}" for rate in result.max_disparity or ()
            ]
            note = f"The groups differ by {', and by '.join(limited)}." if limited else ""
            yield TextTable(f"Groups on {where}", headings, rows, note)


def alternatives_table(result: CardFigures) -> TextTable:
    """The card and its alternatives side by side, on held-out rows if all of them have such figures."""
    cards = [result, *result.alternatives]
    is_held_out, rows = all(card.holdout for card in cards), []
    for number, card in enumerate(cards):
        held = card.holdout if is_held_out else None
        own, auc = (held.at_cutoff, held.auc) if held else (card.training, card.auc)
        name = f"Alternative {number}" if number else "This card"
        rows.append([name, f"{auc:.3f}", *_rates(own)[1:], _cost(own.cost, _has_costs(result))])
    headings = ["", "AUC", *RATES.values(), "Cost" if _has_costs(result) else "Errors"]
    title = f"Alternatives on {'held-out rows' if is_held_out else 'the training rows'}"
    return TextTable(
        title,
        headings,
        rows,
        "To get an alternative, run again with --forbid and the columns that it does without.",
    )


def alternative_title(result: CardFigures, number: int) -> str:
    return printable(f"Alternative {number}, without {', '.join(result.alternatives[number - 1].avoided)}")


def ending(result: CardFigures) -> str:
    if result.stop_reason == FOR_NEW_ROWS:
        return (
            f"{result.status}: this card was chosen to predict well on new rows. Another card makes fewer "
            "training errors, and --fewest-errors returns that one."
        )
    return result.status + (f" ({result.stop_reason})" if result.stop_reason else "")


def _has_costs(result: CardFigures) -> bool:
    own = result.training
    return not math.isclose(own.cost, own.false_negatives + own.false_positives)


def _rates(own: Confusion) -> list[str]:
    rates = own.rates()
    return [f"{rates['selection'].value:.1%}", *(_rate(rates[name]) for name in RATES)]


def _rate(rate: Rate) -> str:
    return "-" if math.isnan(rate.value) else f"{rate.value:.1%} ({100 * rate.low:.1f}-{100 * rate.high:.1f})"


def _cost(cost: float, is_weighted: bool = True) -> str:
    if math.isnan(cost):
        return "-"
    return cost_text(cost) if is_weighted and cost < 100 else f"{cost:,.0f}"
