"""The rows that the heuristic works on, with each label replaced by a chance.

On a small table, the best of some hundred conditions owes much of its lead to the noise in the labels. So a
ridge regression on all the conditions at once first gives each row a smooth chance of being an event, and the
card is fitted to those chances. This is the preconditioning of Paul, Bair, Hastie and Tibshirani (2008). On
a large table it would change little, since the rows then outweigh the ridge, so it is left out there.
"""

import copy
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array
from scipy.special import expit

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.cards.logistic import fit_ridge
from mipdisc.cards.sample import CardSample

# Prior variances of a column's effect, in log odds: of a steady trend, and of all its steps together.
TREND_VARIANCE = 0.1
STEPS_VARIANCE = 0.5
REWEIGHTINGS = 2
OUTSTANDING = 2.0  # a coefficient of more than these standard deviations of its prior
LEAST_SPREAD = 0.2  # a column with a smaller standard deviation is scaled as if it had this one
MANY_ROWS = 2_000  # different rows in each class, from which the labels are left as they are
MOST_CELLS = 12_000_000  # rows times candidates; a larger table is searched on a sample of its rows
FEWEST_ROWS = 5_000  # in such a sample


class SmoothedRows:
    """Some or all of a sample's rows, each split into a negative and a positive part by its chance.

    Attributes:
        rows: Their positions in the sample.
        matrix: Rows by candidates, 1 where the row meets the candidate.
        negative: The part of each row's count that is expected to be negative.
        positive: The other part.
    """

    def __init__(self, sample: CardSample, rng: np.random.Generator) -> None:
        self.sample = sample
        self.rows, counts = _search_rows(sample, rng)
        self.matrix = np.ascontiguousarray(sample.met[:, self.rows].T, dtype=np.float32)
        self.columns = np.array([candidate.condition.column for candidate in sample.candidates], dtype=object)
        self.signs = np.array([candidate.sign for candidate in sample.candidates], dtype=np.int64)
        self._counts, y = counts.astype(np.float32), sample.y[self.rows]
        is_large = min(y.sum(), (~y).sum()) >= MANY_ROWS
        chances = y if is_large else self._chances
        self._set_parts(counts - counts * chances, counts * chances)
        self._meeting = self._counts @ self.matrix
        self._partners: dict[int, Mask] = {}

    def _set_parts(self, negative: Floats, positive: Floats) -> None:
        self.negative, self.positive = negative, positive
        self._parts = np.c_[negative, positive].astype(np.float32).ravel()

    def tilted(self, is_positive: bool, cap: float) -> "SmoothedRows":
        """The same rows, with the classes weighted so that even odds lie where one class meets its cap.

        A fit to these rows spends its lines near that cut-off, and not on ranking the rows far from it.
        """
        own, other = (self.positive, self.negative) if is_positive else (self.negative, self.positive)
        odds = (self._chances / (1 - self._chances).clip(min=1e-12)).clip(min=1e-12) ** (
            1 if is_positive else -1
        )
        order = np.argsort(odds, kind="stable")
        at_cap = odds[order[np.searchsorted(own[order].cumsum(), cap * own.sum()).clip(max=len(own) - 1)]]
        own = own / np.clip(at_cap, 1e-3, 1e3)
        scale = self._counts.sum(dtype=float) / (own.sum() + other.sum())
        twin = copy.copy(self)
        twin._set_parts(*(scale * part for part in ((other, own) if is_positive else (own, other))))
        return twin

    def split(self, cells: Ints, count: int, candidates: Ints) -> tuple[Floats, Floats]:
        """The weight of the rows that fail each candidate, and of those that meet it.

        `cells` puts each row in one of `count` cells. Each result is indexed by candidate, class and cell.
        """
        groups = np.c_[cells, cells + count].ravel()
        adder = csc_array((self._parts, groups, 2 * np.arange(len(cells) + 1)), (2 * count, len(cells)))
        meeting = (adder @ self.matrix)[:, candidates].T.astype(float)
        failing = (np.bincount(groups, self._parts, 2 * count) - meeting).clip(min=0)
        return failing.reshape(-1, 2, count), meeting.reshape(-1, 2, count)

    def allowed(self, chosen: tuple[int, ...], force: tuple[str, ...]) -> Mask:
        """The candidates that may join these. While a forced column lacks a line, only such columns may."""
        lacking = [name for name in force if name not in self.columns[list(chosen)]]
        allowed = np.isin(self.columns, lacking) if lacking else np.ones(len(self.columns), dtype=bool)
        for candidate in chosen:
            if candidate not in self._partners:
                self._partners[candidate] = self._partners_of(candidate)
            allowed &= self._partners[candidate]
        return allowed

    def _partners_of(self, one: int) -> Mask:
        """The candidates that differ from this one on enough rows and, on its column, do not cross it."""
        both = (self._counts * self.matrix[:, one]) @ self.matrix
        first, second = self._meeting[one] - both, self._meeting - both
        neither = self._counts.sum() - both - first - second
        partners = np.minimum(first + second, both + neither) >= self.sample.support * (1 - 1e-6)
        met = self.sample.met
        for other in np.flatnonzero(partners & (self.columns == self.columns[one])):
            partners[other] = not np.bincount(met[one] + 2 * met[other].view(np.uint8), minlength=4).all()
        return partners

    @cached_property
    def _chances(self) -> Floats:
        counts = self._counts.astype(float)
        is_step = np.array(
            [c.condition.test not in ("in", "missing", "known") for c in self.sample.candidates]
        )
        scales, trends = np.ones(len(self.columns)), []
        for name in dict.fromkeys(self.columns):
            own = self.columns == name
            if not (own & is_step).any():  # categories have no trend, so their steps take its variance
                scales[own] = np.sqrt((STEPS_VARIANCE + 4 * TREND_VARIANCE) / own.sum())
                continue
            scales[own] = np.sqrt(STEPS_VARIANCE / own.sum())
            rank = self.matrix[:, own & is_step].mean(axis=1, dtype=float)
            spread = np.sqrt(np.average((rank - np.average(rank, weights=counts)) ** 2, weights=counts))
            trends.append((rank * np.sqrt(TREND_VARIANCE) / max(spread, LEAST_SPREAD)).astype(np.float32))
        design = np.column_stack([self.matrix, *trends]).astype(np.float32, copy=False)
        y, usual = self.sample.y[self.rows].astype(float), np.r_[scales, np.ones(len(trends))]
        coefficients = fit_ridge(design, y, counts, usual)
        for _ in range(REWEIGHTINGS):  # a step that stands out gets a wider prior, so that it stays sharp
            sizes = np.abs(coefficients[1:])
            if (sizes <= OUTSTANDING * usual).all():
                break
            coefficients = fit_ridge(
                design, y, counts, np.where(sizes > OUTSTANDING * usual, sizes, usual), coefficients
            )
        return expit(coefficients[0] + (design @ coefficients[1:].astype(np.float32)).astype(float))


def _search_rows(sample: CardSample, rng: np.random.Generator) -> tuple[Ints | slice, Floats]:
    """All the rows or, of a large table, as many of each class as fit, weighted to stand for the rest."""
    most = max(FEWEST_ROWS, MOST_CELLS // max(1, len(sample.candidates)))
    if len(sample.y) <= most:
        return slice(None), sample.counts
    # Systematic sampling: a row is drawn with a chance in proportion to its count, within its class.
    draws, counts = [], []
    for own in (np.flatnonzero(sample.y), np.flatnonzero(~sample.y)):
        if len(own) <= most // 2:
            draws.append(own)
            counts.append(sample.counts[own])
            continue
        own = rng.permutation(own)
        step = sample.counts[own].sum() / (most // 2)
        times = np.diff(np.cumsum(sample.counts[own]) // step, prepend=0)
        draws.append(own[times > 0])
        counts.append(times[times > 0] * step)
    return np.concatenate(draws), np.concatenate(counts)
