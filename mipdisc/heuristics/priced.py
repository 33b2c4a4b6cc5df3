"""The heuristic for SLIM: for each number of columns, round the walk's planes and anneal under the prices."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.compiled import kernel
from mipdisc.families import Family
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.effort import Effort, Offer, Search
from mipdisc.heuristics.lattice import (
    ANNEALED_ROWS,
    OVER_CAP_PENALTY,
    SCORES_PER_BATCH,
    TIE,
    Box,
    Lattice,
    propose,
    score,
)
from mipdisc.heuristics.oracle import best_cut
from mipdisc.heuristics.subsets import SubsetSearch
from mipdisc.problem import Problem
from mipdisc.rule import Rule

WALK_SHARE = 0.05  # of the budget, for the real planes of one size
ROUNDED_PLANES = 4  # of each size
ROUNDS = 12  # of annealing from the best rule, at budget 1
PATIENCE = 3  # sizes in a row that bring no better rule, after which no larger one is tried

# Features by columns, classes, weights, the features' sizes, and caps.
Sample = tuple[Floats, Mask, Floats, Floats, Floats]
# For each feature: the price of its column, the price of a unit of its weight, and its column.
FeaturePrices = tuple[Floats, Floats, Ints]


def priced_search(
    problem: Problem, family: Family, start: Rule | None, effort: Effort, offer: Offer
) -> Search:
    return partial(_rules, problem, Rows.of(problem).merged(cancel=False), start)


def _rules(problem: Problem, rows: Rows, start: Rule | None, effort: Effort) -> Iterator[Rule]:
    """Each size gets its own start, since annealing seldom crosses the price of a column."""
    plain, rng = problem.restated(prices=None), effort.rng
    whole = PricedLattice.of(problem, rows)
    sampled = PricedLattice.of(problem, rows.sample(ANNEALED_ROWS, rng))
    best = problem.plane_of(start)[:-1] if start else np.zeros(len(problem.features))
    least, size, idle, most = whole.energy(best), 1, 0, whole.box[3]
    entry_prices = np.sort(whole.prices[0][np.unique(problem.column_of, return_index=True)[1]])
    steps = 1 + int(min(500 * len(best), 2e7 / len(sampled.sample[1])) * min(1.0, 10 * effort.budget))
    early = effort.in_half_the_time().with_budget(WALK_SHARE * effort.budget)
    while size <= most and idle < PATIENCE and entry_prices[:size].sum() < least and not effort.expired:
        planes = [*SubsetSearch(plain.constrained(max_features=size), size, early).rules(None)]
        real = [problem.plane_of(rule)[:-1] for rule in planes[-ROUNDED_PLANES:]]
        found = min((sampled.rounded(weights, effort) for weights in real), key=sampled.energy, default=best)
        found, idle = sampled.cooled(found, size, steps, 0.1, effort), idle + 1
        if (energy := whole.energy(found)) < least:
            best, least, idle = found, energy, 0
            yield whole.rule(best)
        if size == most or early.expired:
            break
        size = min(size + 1 + size // 4, most)
    for turn in range(math.ceil(ROUNDS * effort.budget)):
        if effort.expired:
            return
        # At its own size, a rule that gains a column loses another, so the columns are swapped.
        size = max(1, len(set(problem.column_of[best != 0])) + (0, -1, 1, most)[turn % 4])
        found = sampled.cooled(best, min(size, most), steps, 0.15 * 3 ** rng.uniform(-1, 1), effort)
        if (energy := whole.energy(found)) < least:
            best, least = found, energy
            yield whole.rule(best)


class PricedLattice(Lattice):
    """A lattice in which the offset is whole too, and the energy includes the price of the weights."""

    @property
    def prices(self) -> FeaturePrices:
        prices, column_of = self.problem.prices, self.problem.column_of
        assert prices
        per_column, per_unit = prices.linear()
        return per_column[column_of] / prices.per_row, per_unit / prices.per_row, column_of

    def energy(self, weights: Floats) -> float:
        return self._cut(weights)[1]

    def rule(self, weights: Floats) -> Rule:
        offset = self._cut(weights)[0]
        return self.problem.rule(
            [(weights + 0.0, offset, True)] if weights.any() else [], not weights.any() and offset < 0
        )

    def cooled(self, start: Floats, size: int, steps: int, warmth: float, effort: Effort) -> Floats:
        """The best weights seen while the temperature falls a hundredfold. No move goes past `size` columns.

        It falls further than without prices, because a unit of weight may cost far less than a row.
        """
        costs, box = self.sample[2], (*self.box[:3], size)
        weights, best, least = start.copy(), start.copy(), self.energy(start)
        batch, unit = 1 + int(SCORES_PER_BATCH / len(costs)), float(np.median(costs))
        heat = unit * warmth * math.sqrt(1 + min(least, costs.sum() / 2) / unit)
        for first in range(0, steps, batch):
            if effort.expired:
                break
            temperatures = heat * 0.01 ** (np.arange(first, min(first + batch, steps)) / steps)
            uniforms, penalty = effort.rng.random((len(temperatures), 8)), 4 ** effort.rng.uniform(0, 2)
            least = _anneal_priced(
                weights, best, least, self.sample[:5], self.prices, box, temperatures, uniforms, penalty
            )
        return best

    def _cut(self, weights: Floats) -> tuple[float, float]:
        return _whole_cut(
            weights, np.empty(len(self.sample[1])), self.sample[:5], self.prices, OVER_CAP_PENALTY
        )


@kernel
def _whole_cut(
    weights: Floats, scores: Floats, sample: Sample, prices: FeaturePrices, penalty: float
) -> tuple[float, float]:
    """The best whole offset for these weights, and its energy. `scores` is room to work in.

    Each score is moved towards the other class, to the nearest whole number and a half that is not level with
    it. A whole offset then puts a row on the wrong side of the moved score exactly if the row is charged.
    """
    columns, positive, costs, sizes, caps = sample
    per_column, per_unit, column_of = prices
    terms, price, last = 0.0, 0.0, -1
    for j in range(len(weights)):
        if weights[j]:
            terms += abs(weights[j]) * sizes[j]
            price += abs(weights[j]) * per_unit[j] + per_column[j] * (column_of[j] != last)
            last = column_of[j]
    score(columns, weights, scores)
    tie = min(TIE * terms, 0.25)
    for i in range(len(scores)):
        scores[i] = np.ceil(scores[i] - tie) - 0.5 if positive[i] else np.floor(scores[i] + tie) + 0.5
    offset, energy = best_cut(scores, positive, costs, 0.25, caps, penalty)
    return np.floor(offset + 0.25), energy + price


@kernel
def _anneal_priced(
    weights: Floats, best: Floats, least: float, sample: Sample, prices: FeaturePrices, box: Box,
    temperatures: Floats, uniforms: Floats, penalty: float,
) -> float:  # fmt: skip
    """Metropolis steps that change `weights` and `best` in place. Returns the energy of `best`."""
    trial, scores = np.empty(len(weights)), np.empty(len(sample[1]))
    energy = _whole_cut(weights, scores, sample, prices, penalty)[1]
    for step in range(len(temperatures)):
        if not propose(weights, trial, box, uniforms[step]):
            continue
        tried = _whole_cut(trial, scores, sample, prices, penalty)[1]
        ranked = _whole_cut(trial, scores, sample, prices, OVER_CAP_PENALTY)[1] if tried < least else tried
        if ranked < least:
            least = ranked
            for j in range(len(trial)):
                best[j] = trial[j]
        if tried <= energy - temperatures[step] * math.log(uniforms[step, 7]):
            energy = tried
            for j in range(len(trial)):
                weights[j] = trial[j]
    return least
