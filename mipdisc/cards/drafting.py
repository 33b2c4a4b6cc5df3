"""Choose the card that should do best on new rows. The card with the fewest errors has learnt some noise."""

from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.cards.cutoff import CutoffRule
from mipdisc.cards.limited import within_limits
from mipdisc.cards.options import CardOptions
from mipdisc.cards.points import Draft, Trial, in_lowest_terms, roundings, trials_of
from mipdisc.cards.ranking import POINT_PRICE, Scoring, improvements, staircase
from mipdisc.cards.sample import CardSample
from mipdisc.cards.search import BeamSearch, LineSet
from mipdisc.cards.smoothing import SmoothedRows
from mipdisc.deadline import Deadline

POOL = 60  # sets of conditions of the chosen size that get points
POOL_OF_OTHERS = 3  # and of each other size
RANKING_STARTS = 3
LIMITED_STARTS = 4
# The price of a line, in log loss, rises with the rows of the rarer class up to LINE_PRICE, which is about
# what the best of a hundred conditions gains on noise. On few rows the smoothing has already removed that.
LINE_PRICE = 3.0
HALF_PRICE_ROWS = 200
# A draft's price is its errors and its expected errors, less its AUC, which counts AUC_PRICE times the
# variance of the number of events.
EXPECTED_ERROR_PRICE = 2.0
AUC_PRICE = 48.0
# A cut-off is as good as predicting nothing if it finds less than this share of the smaller class. More is
# asked if that class is rare, since nobody makes a card for a rare outcome in order to miss most of it.
LEAST_FOUND, LEAST_FOUND_IF_RARE, RARE = 0.1, 0.25, 0.1


class Drafts(NamedTuple):
    """Both drafts are None if the search found none that keeps the limits."""

    for_new_rows: Draft | None
    fewest_errors: Draft | None
    cutoff_rule: CutoffRule  # that of `for_new_rows`
    least_loss: Floats  # for each candidate, the least log loss of a set that has it


def find_drafts(
    sample: CardSample, options: CardOptions, rule: CutoffRule | None, deadline: Deadline
) -> Drafts:
    """The cut-off follows `rule`. With None it has the least cost, unless that finds too few rows."""
    rows = SmoothedRows(sample, np.random.default_rng(options.seed))
    search = BeamSearch(rows, options)
    search.run(deadline)
    pool = _Pool(rows, search, options, deadline)
    for is_positive, cap in zip((False, True), sample.caps, strict=True):
        if cap < 1 and not (options.keep_points or deadline.expired):
            tilted = BeamSearch(rows.tilted(is_positive, cap), options)
            tilted.run(deadline)
            pool.add_best_of(tilted)
    if options.max_disparity and not options.keep_points:
        pool.add_within_limits()
    trials = pool.trials(CutoffRule.LEAST_COST)
    if not trials:
        return Drafts(None, None, CutoffRule.LEAST_COST, search.least_loss)
    fewest = min(trials, key=lambda trial: (round(trial.errors, 9), pool.price(trial))).draft
    chosen = pool.best(trials)
    if rule is None:
        rule = (
            CutoffRule.YOUDEN if _finds_too_few(sample, chosen) and chosen.chosen else CutoffRule.LEAST_COST
        )
    if rule is CutoffRule.YOUDEN:
        chosen = pool.best(pool.trials(rule))
    return Drafts(chosen, fewest, rule, search.least_loss)


class _Pool:
    """The sets of conditions that are worth a trial, each with the rows of points to try on it."""

    def __init__(
        self, rows: SmoothedRows, search: BeamSearch, options: CardOptions, deadline: Deadline
    ) -> None:
        self.rows, self.options, self.deadline = rows, options, deadline
        self.class_rows = np.bincount(rows.sample.y, rows.sample.counts)
        self.entries: list[tuple[tuple[int, ...], Ints]] = []
        if options.keep_points:
            self.size = len(options.kept)
            self.entries.append((tuple(range(self.size)), np.array([[line.points for line in options.kept]])))
            return
        by_size = {
            size: [subset for subset in search.best(size, POOL) if self._has_forced(subset.chosen)]
            for size in range(len(options.kept), options.lines + 1)
        }
        line_price = LINE_PRICE * self.class_rows.min() / (self.class_rows.min() + HALF_PRICE_ROWS)
        priced = {size: found[0].loss + line_price * size for size, found in by_size.items() if found}
        self.size = min(priced, key=priced.__getitem__, default=0)
        for size in sorted(priced, key=lambda size: size != self.size):
            for subset in by_size[size][: POOL if size == self.size else POOL_OF_OTHERS]:
                self._add(subset)
        if self.size and not deadline.expired:
            self._add_better_rankings(search)

    def add_best_of(self, search: BeamSearch) -> None:
        for subset in search.best(self.size, POOL // 2):
            if self._has_forced(subset.chosen):
                self._add(subset)

    def add_within_limits(self) -> None:
        """Search under the limits from the pool's first cards, and from the best that keep the limits."""
        kept = sorted(self.trials(CutoffRule.LEAST_COST), key=lambda trial: trial.errors)
        starts = [
            Scoring(chosen, tuple(points[-1].tolist())) for chosen, points in self.entries[:LIMITED_STARTS]
        ]
        starts += [Scoring(*trial.draft[:2]) for trial in kept[:LIMITED_STARTS]]
        for start in starts:
            for chosen, points in within_limits(self.rows, start, self.options, self.deadline):
                if self._has_forced(chosen):
                    self.entries.append((chosen, in_lowest_terms(np.array([points]))))

    def trials(self, rule: CutoffRule) -> list[Trial]:
        trials: list[Trial] = []
        for chosen, points in self.entries:
            if not (trials and self.deadline.expired):
                trials += trials_of(self.rows, chosen, points, rule)
                self.deadline.log.report()
        return trials

    def best(self, trials: list[Trial]) -> Draft:
        """The cheapest draft of the chosen size, or else the simplest draft that makes no errors."""
        if perfect := [t for t in trials if not t.errors]:
            return min(
                perfect, key=lambda t: (len(t.draft.chosen), sum(map(abs, t.draft.points)), self.price(t))
            ).draft
        return min(trials, key=lambda trial: (len(trial.draft.chosen) != self.size, self.price(trial))).draft

    def price(self, trial: Trial) -> float:
        # A limit on a disparity can leave the card that ranks best without a useful cut-off.
        variance = 0.0 if self.options.max_disparity else self.class_rows.prod() / self.class_rows.sum()
        return (
            trial.errors + EXPECTED_ERROR_PRICE * trial.expected_errors - AUC_PRICE * variance * _merit(trial)
        )

    def _has_forced(self, chosen: tuple[int, ...]) -> bool:
        return set(self.options.force) <= set(self.rows.columns[list(chosen)])

    def _add(self, subset: LineSet) -> None:
        signs = self.rows.signs[list(subset.chosen)]
        self.entries.append(
            (subset.chosen, roundings(subset.coefficients[1:], signs, self.options.max_points))
        )

    def _add_better_rankings(self, search: BeamSearch) -> None:
        rows, options = self.rows, self.options
        first = [entry for entry in self.entries if len(entry[0]) == self.size][: 4 * RANKING_STARTS]
        best_of_each = [
            max(trials_of(rows, *entry, CutoffRule.LEAST_COST), key=_merit, default=None) for entry in first
        ]
        ranked = sorted(filter(None, best_of_each), key=_merit, reverse=True)
        starts = [Scoring(trial.draft.chosen, trial.draft.points) for trial in ranked[:RANKING_STARTS]]
        if not options.kept:
            starts.append(staircase(rows, self.size, options))
        for start in starts:
            found = list(improvements(rows, start, options, self.deadline))
            if found and len(start.chosen) == self.size and self._has_forced(found[-1].chosen):
                self.entries += [(chosen, in_lowest_terms(np.array([points]))) for chosen, points in found]
                self._add(search.fitted(found[-1].chosen))


def _merit(trial: Trial) -> float:
    return trial.auc - POINT_PRICE * sum(map(abs, trial.draft.points))


def _finds_too_few(sample: CardSample, draft: Draft) -> bool:
    rarer = sample.y == np.bincount(sample.y, sample.counts).argmin()
    is_right = (draft.totals(sample) >= draft.threshold) == sample.y
    is_rare = np.average(rarer, weights=sample.counts) < RARE
    return bool(
        np.average(is_right[rarer], weights=sample.counts[rarer])
        < (LEAST_FOUND_IF_RARE if is_rare else LEAST_FOUND)
    )
