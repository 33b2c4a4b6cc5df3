"""Variable neighbourhood search for a linear machine.

The local search adds one linear function to the scores of a group of classes, and holds the others. A row
then matters only if its class is the best on its own side, so the best function is a problem of one plane,
for the vertex walk. Starts and shakes descend on a smooth loss under random weights, which moves all classes
at once, and shakes also anneal.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import minimize

from mipdisc.arrays import Floats, Mask
from mipdisc.families import Family
from mipdisc.families.machines import machine_of, scores_of
from mipdisc.geometry.frame import Whitening, whiten
from mipdisc.heuristics.class_rows import ClassRows, sides_subproblem
from mipdisc.heuristics.drift import drift
from mipdisc.heuristics.effort import Effort, Offer, Search
from mipdisc.heuristics.plane import SAMPLE_GROWTH, SAMPLE_ROWS, improve
from mipdisc.problem import Problem
from mipdisc.rule.machine import LinearMachine

STARTS = 32  # at budget 1; the best quarter of them go on to each further round
AGREEING = 6  # no more starts are made once this many, at budget 1, have ended at the least errors
SHAKES = 4  # in each round, shared among its machines
POWERS = (0.1, 0.2, 0.3, 0.4, 0.6)  # of the smooth loss, from nearly logistic towards a count of errors
RIDGE = 1e-7
DESCENT_STEPS = 20  # of L-BFGS, for each power
WALK_STEPS = 30  # for each dimension
MOST_SWEEPS = 6  # over the classes, in one local search
HEATS = np.geomspace(0.35, 0.15, 10)  # of the sweeps of one annealing, in rows of median weight


def machine_search(
    problem: Problem, family: Family, start: LinearMachine | None, effort: Effort, offer: Offer
) -> Search:
    rows = ClassRows.of(problem)
    return partial(_machines, problem, rows, whiten(rows.points, deadline=effort.deadline), start)


def _machines(
    problem: Problem, rows: ClassRows, whitening: Whitening, start: LinearMachine | None, effort: Effort
) -> Iterator[LinearMachine]:
    """Search a sample of a large table, then follow its best machine through ever larger samples."""

    def rule(machine: Floats) -> LinearMachine:
        weights, offsets = zip(*map(whitening.score, machine), strict=True)
        return machine_of(problem, np.array(weights), np.array(offsets))

    first, *larger = rows.stages(SAMPLE_ROWS, SAMPLE_GROWTH, effort.rng)
    given = None if start is None else _whitened(whitening, *scores_of(problem, start))
    for best in _MachineSearch(first, whitening, len(problem.labels), effort).rounds(given):
        yield rule(best)
    for stage in larger:
        if effort.expired:
            return
        search = _MachineSearch(stage, whitening, len(problem.labels), effort)
        smoothed = search.smoothed(search.softened(best, 0.1), stage.weights, 1.0)
        best = search.descended(min(best, smoothed, key=search.errors))
        yield rule(best)


def _whitened(whitening: Whitening, weights: Floats, offsets: Floats) -> Floats:
    return np.array([whitening.vector(*score) for score in zip(weights, offsets, strict=True)])


class _MachineSearch:
    """A machine is a matrix here, with one whitened direction for each class."""

    def __init__(self, rows: ClassRows, whitening: Whitening, count: int, effort: Effort) -> None:
        self.units = whitening.rows(rows.points, np.ones(len(rows), dtype=bool), effort.deadline)
        self.classes, self.weights, self.count, self.effort = rows.classes, rows.weights, count, effort
        self.own = rows.classes, np.arange(len(rows))

    def leads(self, machine: Floats) -> Floats:
        """How far each row's own score lies above the highest other one."""
        scores = machine @ self.units.T
        own = scores[self.own]
        scores[self.own] = -np.inf
        return own - scores.max(axis=0)

    def errors(self, machine: Floats) -> float:
        """A lead within rounding of 0 counts as an error."""
        return float(self.weights @ (self.leads(machine) <= 1e-12 * np.abs(machine).max()))

    def rounds(self, start: Floats | None) -> Iterator[Floats]:
        """Ever better machines, at least one."""
        least = math.inf
        for machine in self._candidates(start):
            if (errors := self.errors(machine)) < least:
                least = errors
                yield machine
            if not least or self.effort.expired:
                return

    def _candidates(self, start: Floats | None) -> Iterator[Floats]:
        """Sharpen the logistic fit under many random weights, then shake the best until one is left."""
        rng, budget = self.effort.rng, self.effort.budget
        logistic = self.smoothed(np.zeros((self.count, self.units.shape[1])), self.weights, 0.0)
        yield logistic
        pool = [] if start is None else [start]
        for turn in range(math.ceil(STARTS * budget)):
            weights = self._noisy(rng.uniform(0.1, 0.4)) if turn else self.weights
            machine = logistic
            for power in POWERS:
                machine = self.smoothed(machine, weights, power)
            pool.append(self.descended(self.smoothed(machine, self.weights, POWERS[-1]), sweeps=1))
            yield pool[-1]
            errors = list(map(self.errors, pool))
            if errors.count(min(errors)) >= max(2, AGREEING * budget):
                break
        while True:
            pool = sorted(pool, key=self.errors)[: max(1, len(pool) // 4)]
            for place in range(len(pool)):
                for turn in range(math.ceil(SHAKES * budget / len(pool))):
                    found = self.descended(
                        self._annealed(self._shaken(pool[place]) if turn % 2 else pool[place])
                    )
                    pool[place] = min(found, pool[place], key=self.errors)
                    yield found
            if len(pool) == 1:
                return

    def _noisy(self, noise: float) -> Floats:
        """The weights times random factors. A few rows need more noise than many to reach another optimum."""
        size = len(self.weights)
        return self.weights * self.effort.rng.exponential(size=size) ** (
            noise * max(1.0, 12 / math.sqrt(size))
        )

    def _shaken(self, machine: Floats) -> Floats:
        noisy = self._noisy(0.4)
        softened = self.softened(machine, self.effort.rng.uniform(0.15, 0.35))
        return self.smoothed(self.smoothed(softened, noisy, POWERS[1]), self.weights, POWERS[-1])

    def softened(self, machine: Floats, share: float) -> Floats:
        """The same machine, scaled so that this share of the rows have a lead between -1 and 1."""
        width = np.quantile(np.abs(self.leads(machine)), share)
        return machine / (max(width, 1e-4 * np.abs(machine).max()) or 1.0)

    def smoothed(self, machine: Floats, weights: Floats, power: float) -> Floats:
        """Descend on (1 - p^power) / power, where p is the softmax share of a row's own class.

        That is the logistic loss at a power of 0, and a smooth count of the errors at 1.
        """
        shares = weights / weights.sum()

        def loss(flat: Floats) -> tuple[float, Floats]:
            scores = flat.reshape(machine.shape) @ self.units.T
            scores -= scores.max(axis=0)
            odds = np.exp(scores)
            totals = odds.sum(axis=0)
            log_own = scores[self.own] - np.log(totals)
            kept = np.exp(power * log_own)
            odds /= totals
            odds[self.own] -= 1
            value = shares @ ((1 - kept) / power if power else -log_own) + RIDGE / 2 * (flat @ flat)
            return value, ((odds * (shares * kept)) @ self.units).ravel() + RIDGE * flat

        def poll(_: Floats) -> None:
            if self.effort.expired:
                raise StopIteration

        options = {"maxiter": DESCENT_STEPS}
        found = minimize(loss, machine.ravel(), jac=True, method="L-BFGS-B", callback=poll, options=options)
        return found.x.reshape(machine.shape)

    def _groups(self) -> list[Mask]:
        """Each class alone and, of four or more, some random groups."""
        rng, count = self.effort.rng, self.count
        groups = [
            rng.permutation(count) < rng.integers(2, count - 1) for _ in range(count // 2 * (count > 3))
        ]
        return [*rng.permutation(np.eye(count, dtype=bool)), *groups]

    def _annealed(self, machine: Floats) -> Floats:
        unit = float(np.median(self.weights))
        for heat in HEATS:
            for group in self._groups():
                if not self.effort.expired:
                    machine = self._moved(machine, group, heat * unit)
        return machine

    def descended(self, machine: Floats, sweeps: int = MOST_SWEEPS) -> Floats:
        """Move each group in turn, until a sweep gains nothing."""
        errors = self.errors(machine)
        for _ in range(sweeps):
            before = errors
            for group in self._groups():
                if not errors or self.effort.expired:
                    return machine
                moved = self._moved(machine, group)
                if (after := self.errors(moved)) <= errors:
                    machine, errors = moved, after
            if errors == before:
                break
        return machine

    def _moved(self, machine: Floats, group: Mask, temperature: float = 0.0) -> Floats:
        """The walk's last coordinate multiplies the group's present lead, and must stay positive."""
        scores, inside = machine @ self.units.T, group[self.classes]
        best_inside, best_outside = scores[group].max(axis=0), scores[~group].max(axis=0)
        rows = np.flatnonzero(scores[self.own] >= np.where(inside, best_inside, best_outside))
        if not len(rows):
            return machine
        leads, dimension = (best_inside - best_outside)[rows], machine.shape[1] + 1
        scale = np.sort(np.abs(leads))[len(leads) // 3] * math.sqrt(dimension)
        scale = max(scale, 1e-3 * np.abs(leads).max()) or 1.0
        lifted = np.column_stack([self.units[rows], leads / scale])
        lifted /= np.linalg.norm(lifted, axis=1, keepdims=True)
        stay = np.eye(dimension)[-1]
        weights, rng = self.weights[rows], self.effort.rng
        if temperature:
            point = drift(
                lifted * np.where(inside[rows], 1.0, -1.0)[:, None], weights, stay, temperature, rng
            )
        else:
            subproblem = sides_subproblem(lifted, inside[rows], weights, stay, stay[None], rng)
            point = improve(subproblem, stay, WALK_STEPS * dimension, self.effort).point
        moved = machine + np.outer(group, point[:-1] * scale / point[-1])
        moved -= moved.mean(axis=0)
        return moved / (np.abs(moved).max() or 1.0)
