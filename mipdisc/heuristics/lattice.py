"""Whole-number weights: round real planes at many scales, then anneal over the integer lattice.

A weight vector's energy is its errors at the best offset, plus a penalty on errors above a class's cap or a
limit. The box is the range that each weight may take.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.compiled import kernel
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.effort import Effort
from mipdisc.heuristics.oracle import best_cut, best_limited_cut
from mipdisc.problem import Problem
from mipdisc.rule import Rule

ROUNDS = 16  # at budget 1
SCALES = 60  # at which each real plane is rounded
ANNEALED_ROWS = 10_000  # a larger table is annealed on a sample, and only briefly on every row
SCORES_PER_BATCH = 5e6  # the scores computed between two checks of the deadline
TIE = 1e-13  # scores this close, against the size of their terms, are equal
OVER_CAP_PENALTY = 1e9  # what an error past a cap costs when planes are ranked

# Features by columns, classes, weights, sizes, caps, and under limits the `changes` of `best_limited_cut`.
Sample = tuple[Floats, Mask, Floats, Floats, Floats, Floats]
# Each weight's least value, greatest value and column; and the most columns that a plane may use.
Box = tuple[Floats, Floats, Ints, int]


@dataclass(frozen=True)
class Lattice:
    """The whole-number planes that a problem allows, on some of its rows.

    Attributes:
        centre, stretch: The lattice's columns are the user's, less `centre` and times `stretch`.
    """

    problem: Problem
    sample: Sample
    box: Box
    centre: Floats
    stretch: Floats

    @classmethod
    def of(cls, problem: Problem, rows: Rows, grid: int | None = None) -> Self:
        """The lattice of `integer_weights`. With a `grid`, one that stands for real weights instead.

        Its weights then go up to `grid`, on columns that are scaled to a common range.
        """
        constraints, columns = problem.constraints, np.ascontiguousarray(rows.points.T)
        centre, stretch = np.zeros(len(columns)), np.ones(len(columns))
        if grid:
            first, centre, last = np.quantile(columns, [0.05, 0.5, 0.95], axis=1, method="nearest")
            spread = np.where(last > first, last - first, np.ptp(columns, axis=1))
            stretch = 1 / np.where(spread > 0, spread, 1.0)
            columns = (columns - centre[:, None]) * stretch[:, None]
        low, high = columns.min(axis=1), columns.max(axis=1)
        largest = float(grid or constraints.integer_weights or 0) * (low < high)  # 0 for a constant feature
        box = (
            -largest * (constraints.signs <= 0),
            largest * (constraints.signs >= 0),
            problem.column_of,
            constraints.max_features or len(problem.columns),
        )
        caps = np.array(problem.allowances) + 1e-14 * rows.weights.sum()
        sample = (columns, rows.positive, rows.weights, np.maximum(high, -low), caps, _changes(rows))
        return cls(problem, sample, box, centre, stretch)

    def with_grid(self, grid: int) -> "Lattice":
        low, high, *columns = self.box
        return replace(self, box=(grid * np.sign(low), grid * np.sign(high), *columns))  # type: ignore[arg-type]

    def from_users(self, weights: Floats) -> Floats:
        return weights / self.stretch

    def on_grid(self, weights: Floats) -> Floats:
        """The weights rounded, at a scale that leaves the largest some room to grow."""
        scale = 0.7 * np.abs(self.box[:2]).max() / (np.abs(weights).max() or 1.0)
        return np.clip((scale * weights).round(), *self.box[:2])

    def energy(self, weights: Floats) -> float:
        return _cut(weights @ self.sample[0], weights, self.sample, OVER_CAP_PENALTY)[1]

    def rule(self, weights: Floats) -> Rule:
        offset = _cut(weights @ self.sample[0], weights, self.sample, OVER_CAP_PENALTY)[0]
        weights = weights * self.stretch
        return self.problem.rule([(weights, float(offset + weights @ self.centre), True)], False)

    def usual_steps(self, rounds: float) -> int:
        """The steps of one round of annealing, out of this many rounds."""
        (features, size), limits = self.sample[0].shape, self.sample[5].shape[1]
        return 1 + int(
            min(500 * features, 4e7 / size / (1 + (3 + limits / 8) * (limits > 0))) * min(1.0, rounds)
        )

    def rounded(self, real: Floats, effort: Effort) -> Floats:
        """The best rounding of real weights over many scales.

        The scales run from where only the largest weight rounds to 1, to where most are clipped to the box.
        """
        sizes = np.abs(real[real != 0])
        if not len(sizes):
            return real
        largest = max(self.box[1].max(), -self.box[0].min(), 1.0)
        fitting = np.linspace(0.6, largest + 0.4, SCALES // 2) / sizes.max()
        clipping = np.geomspace(fitting[-1], (largest + 1) / np.median(sizes) * 2, SCALES // 2)
        trials = np.unique(np.clip(np.outer([*fitting, *clipping], real).round(), *self.box[:2]), axis=0)
        return min((trial for trial in trials if not effort.expired), key=self.energy, default=trials[0])

    def annealed(self, start: Floats, steps: int, warmth: float, effort: Effort) -> Floats:
        """The best weights seen while the temperature falls tenfold.

        It starts at `warmth` times the square root of the number of errors.
        """
        columns, _, costs = self.sample[:3]
        weights, best, least = start.copy(), start.copy(), self.energy(start)
        batch, unit = 1 + int(SCORES_PER_BATCH / len(costs)), float(np.median(costs)) or 1.0
        heat = warmth * math.sqrt(1 + min(least / unit, len(costs) / 2))
        penalty = 4 ** effort.rng.uniform(0, 2) * (costs.max() / unit) ** effort.rng.random()
        if len(self.sample[5]):  # the rows were merged, and the limits are scaled to the errors
            unit = float(np.abs(self.sample[5][:-1]).max(axis=1).mean())
            heat, penalty = warmth * math.sqrt(2 + len(costs) / 2), 1.3 * 4 ** effort.rng.random()
        for first in range(0, steps, batch):
            if effort.expired or not least:
                break
            temperatures = unit * heat * 0.1 ** (np.arange(first, min(first + batch, steps)) / steps)
            uniforms = effort.rng.random((len(temperatures), 8))
            least = _anneal(
                weights,
                weights @ columns,
                best,
                least,
                self.sample,
                self.box,
                temperatures,
                uniforms,
                penalty,
            )
        return best


def _changes(rows: Rows) -> Floats:
    """The `changes` of `best_limited_cut`; empty without limits."""
    if not rows.limits:
        return np.empty((0, 0))
    lines = np.vstack([rows.weights, rows.limits.factors]).T
    first = ~rows.positive @ lines + np.append(rows.lost.sum(), -rows.limits.most)
    return np.ascontiguousarray(np.vstack([np.where(rows.positive[:, None], lines, -lines), first]))


def lattice_rules(problem: Problem, rows: Rows, real: list[Floats], effort: Effort) -> Iterator[Rule]:
    """Ever better whole-number rules, from real weights that keep the other side constraints."""
    rng = effort.rng
    # A plane that keeps a limit on a sample seldom keeps it on all the rows.
    lattice = whole = Lattice.of(problem, rows if rows.limits else rows.sample(ANNEALED_ROWS, rng))
    if np.count_nonzero(rows.weights) > ANNEALED_ROWS and not rows.limits:
        whole = Lattice.of(problem, rows.sample(len(rows.weights), rng))
    starts = sorted((lattice.rounded(weights, effort) for weights in real), key=lattice.energy)
    best = starts[0]
    yield whole.rule(best)
    size, rounds = len(lattice.sample[1]), ROUNDS * effort.budget
    steps = lattice.usual_steps(rounds)
    for turn in range(math.ceil(rounds)):
        if effort.expired:
            return
        start = best if turn % 2 else starts[turn // 2 % len(starts)]
        found = lattice.annealed(start, steps, 0.15 * 3 ** rng.uniform(-1, 1), effort)
        if whole.energy(found) < whole.energy(best):
            best = found
            yield whole.rule(best)
    if whole is not lattice:
        yield whole.rule(whole.annealed(best, 1 + 3 * steps * size // len(rows.weights), 0.02, effort))


@kernel
def _cut(scores: Floats, weights: Floats, sample: Sample, penalty: float) -> tuple[float, float]:
    """The best offset for these scores, and its energy."""
    _, positive, costs, sizes, caps, changes = sample
    terms = 0.0
    for j in range(len(weights)):
        terms += abs(weights[j]) * sizes[j]
    if len(changes):
        return best_limited_cut(scores, changes, TIE * terms, penalty)
    return best_cut(scores, positive, costs, TIE * terms, caps, penalty)


@kernel
def _anneal(
    weights: Floats, scores: Floats, best: Floats, least: float, sample: Sample, box: Box,
    temperatures: Floats, uniforms: Floats, penalty: float,
) -> float:  # fmt: skip
    """Metropolis steps that change `weights` and `best` in place. Returns the energy of `best`."""
    columns, trial = sample[0], np.empty(len(weights))
    energy = _cut(scores, weights, sample, penalty)[1]
    for step in range(len(temperatures)):
        if not propose(weights, trial, box, uniforms[step]):
            continue
        score(columns, trial, scores)
        tried = _cut(scores, trial, sample, penalty)[1]
        if tried < least:
            ranked = _cut(scores, trial, sample, OVER_CAP_PENALTY)[1]
            if ranked < least:
                least = ranked
                _copy(trial, best)
        if tried <= energy - temperatures[step] * math.log(uniforms[step, 7]):
            energy = tried
            _copy(trial, weights)
    return least


@kernel
def score(columns: Floats, weights: Floats, scores: Floats) -> None:
    for i in range(len(scores)):
        scores[i] = 0.0
    for j in range(len(weights)):
        weight, column = weights[j], columns[j]
        if weight:
            for i in range(len(scores)):
                scores[i] += weight * column[i]


@kernel
def _copy(source: Floats, target: Floats) -> None:
    for j in range(len(source)):
        target[j] = source[j]


@kernel
def propose(weights: Floats, trial: Floats, box: Box, uniforms: Floats) -> bool:
    """Change a weight or two, or rescale all, within the box. Says whether anything changed."""
    low, high, column_of, limit = box
    factor = 2.0 ** (2 * uniforms[1] - 1) if uniforms[0] < 0.05 else 1.0
    for j in range(len(weights)):
        trial[j] = min(max(math.floor(weights[j] * factor + 0.5), low[j]), high[j])
    for change in range(0 if uniforms[0] < 0.05 else 1 if uniforms[0] < 0.6 else 2):
        pick, size = uniforms[1 + 2 * change], 2 * uniforms[2 + 2 * change] - 1
        j = _used_feature(trial, pick) if uniforms[5] < 0.5 else int(pick * len(trial))
        stride = math.floor((1 + high[j] - low[j]) ** (abs(size) ** 3))
        trial[j] = min(max(trial[j] + math.copysign(stride, size), low[j]), high[j])
    changed = False
    while _columns_in_use(trial, column_of) > limit:
        dropped = column_of[_used_feature(trial, uniforms[6])]
        for j in range(len(trial)):
            trial[j] = 0.0 if column_of[j] == dropped else trial[j]
    for j in range(len(trial)):
        changed |= trial[j] != weights[j]
    return changed


@kernel
def _used_feature(weights: Floats, uniform: float) -> int:
    """One of the features whose weight is not 0, or any if all are."""
    used = 0
    for j in range(len(weights)):
        used += weights[j] != 0
    place = int(uniform * used)
    for j in range(len(weights)):
        place -= weights[j] != 0
        if place < 0:
            return j
    return int(uniform * len(weights))


@kernel
def _columns_in_use(weights: Floats, column_of: Ints) -> int:
    count, last = 0, -1
    for j in range(len(weights)):
        if weights[j] and column_of[j] != last:
            count, last = count + 1, column_of[j]
    return count
