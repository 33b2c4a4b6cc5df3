"""Good sets of conditions, by the log loss of a logistic regression on each: a beam search, then swaps."""

from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.cards.logistic import fit_logistic
from mipdisc.cards.options import CardOptions
from mipdisc.cards.smoothing import SmoothedRows
from mipdisc.deadline import Deadline

BEAM = 10  # sets of each size that are extended
CHILDREN = 10  # extensions that are kept of one set
SWAP_ROUNDS = 4
RIDGE = 1.0


class LineSet(NamedTuple):
    """Candidates by position, with their regression's loss and its coefficients, the intercept first."""

    loss: float
    chosen: tuple[int, ...]
    coefficients: Floats


class BeamSearch:
    """`found` holds each set that was kept, and `least_loss` that of the best set with each candidate."""

    def __init__(self, rows: SmoothedRows, options: CardOptions) -> None:
        self.rows, self.options = rows, options
        self.found: dict[frozenset[int], LineSet] = {}
        self.least_loss = np.full(len(rows.columns), np.inf)
        self._extended: set[frozenset[int]] = set()

    def run(self, deadline: Deadline) -> None:
        """Once time is up only the best set of each size is extended, so that there is still a whole card."""
        kept, lines = len(self.options.kept), self.options.lines
        root = self.fitted(tuple(range(kept)))
        self.least_loss[:kept] = root.loss
        self.found[frozenset(root.chosen)] = root
        for size in range(kept, lines):
            for rank, subset in enumerate(self.best(size, BEAM)):
                if not (rank and deadline.expired):
                    self._extend(subset.chosen, subset.coefficients)
                    deadline.log.report()
        for _ in range(SWAP_ROUNDS):
            for _, chosen, coefficients in self.best(lines, BEAM // 3):
                for place in range(kept, len(chosen)):
                    if deadline.expired:
                        return
                    self._extend(chosen[:place] + chosen[place + 1 :], np.delete(coefficients, place + 1))
                    deadline.log.report()

    def best(self, size: int, count: int) -> list[LineSet]:
        subsets = (subset for subset in self.found.values() if len(subset.chosen) == size)
        return sorted(subsets, key=lambda subset: subset.loss)[:count]

    def fitted(self, chosen: tuple[int, ...]) -> LineSet:
        """The regression on one set of candidates."""
        rows = self.rows
        patterns, cells = rows.sample.cells(chosen, rows.rows)
        negative, positive = (np.bincount(cells, own).astype(float) for own in (rows.negative, rows.positive))
        start = np.r_[np.log(positive.sum() / negative.sum()), np.zeros(len(chosen))]
        design, ridge = np.c_[np.ones(len(patterns)), patterns], np.r_[0.0, np.full(len(chosen), RIDGE)]
        (coefficients,), (loss,) = fit_logistic(design, negative, positive, ridge, start[None])
        return LineSet(loss, chosen, coefficients)

    def _extend(self, chosen: tuple[int, ...], start: Floats) -> None:
        """Fit a regression for each candidate that may join these, and keep the best few."""
        if frozenset(chosen) in self._extended:
            return
        self._extended.add(frozenset(chosen))
        rows, others = self.rows, np.flatnonzero(self.rows.allowed(chosen, self.options.force))
        if not len(others):
            return
        patterns, cells = rows.sample.cells(chosen, rows.rows)
        count = len(patterns)
        negative, positive = np.concatenate(rows.split(cells, count, others), axis=2).swapaxes(0, 1)
        design = np.c_[np.ones(2 * count), np.tile(patterns, (2, 1)), np.repeat([0.0, 1.0], count)]
        ridge = np.r_[0.0, np.full(len(chosen) + 1, RIDGE)]
        starts = np.tile(np.r_[start, 0.0], (len(others), 1))
        coefficients, losses = fit_logistic(design, negative, positive, ridge, starts)
        losses[self._breaks_a_sign(chosen, others, coefficients)] = np.inf
        self.least_loss[others] = np.minimum(self.least_loss[others], losses)
        for best in np.argsort(losses, kind="stable")[: min(CHILDREN, np.isfinite(losses).sum())]:
            larger = (*chosen, int(others[best]))
            self.found.setdefault(frozenset(larger), LineSet(losses[best], larger, coefficients[best]))

    def _breaks_a_sign(self, chosen: tuple[int, ...], others: Ints, coefficients: Floats) -> np.ndarray:
        """A kept line stays even if its coefficient has the wrong sign. It then gets the least points."""
        signs = np.c_[np.tile(self.rows.signs[list(chosen)], (len(others), 1)), self.rows.signs[others]]
        return (coefficients[:, 1:] * signs < 0)[:, len(self.options.kept) :].any(axis=1)
