"""The moves of the search for a linear machine. `tournament.py` has the loop around them.

A start descends on a smooth loss that is sharpened step by step, under random weights. The local search is
the joint walk on a few classes that are confused with each other, while the other classes are held. A shake
walks at a higher temperature, or softens the loss and sharpens it again, or refits the machine around a
better plane for one pair of classes.
"""

import math
from functools import cached_property, partial

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.families import Family
from mipdisc.families.machines import machine_of, scores_of
from mipdisc.geometry.frame import Whitening, whiten
from mipdisc.geometry.rows import Rows
from mipdisc.heuristics.effort import Effort, Offer, Search
from mipdisc.heuristics.joint_walk import Contest, annealed
from mipdisc.heuristics.softmax import SoftmaxLoss
from mipdisc.heuristics.tournament import LocalSearch, Schedule, search_rows, tournament_rules
from mipdisc.problem import Problem
from mipdisc.rule.machine import LinearMachine

# The power and the ridge of the smooth loss at each step, from nearly logistic to nearly a count of errors.
SHARPENING = tuple(zip(np.linspace(0.1, 0.6, 7).tolist(), np.geomspace(1e-4, 1e-8, 7).tolist(), strict=True))
NEWTON_STEPS = 4  # for each of those losses
MOST_MOVING_WEIGHTS = 45  # in one walk, unless a single class has more
HEATS = (0.3, 0.12)  # the first and last temperature of a walk, in rows of median weight

# The steps of a walk, for each weight that it moves.
START_STEPS = 15
SHAKE_STEPS = 40
LONG_STEPS = 150  # for the hot walk that is a shake in itself
PAIR_STEPS = 200  # for the plane between two classes


def machine_search(
    problem: Problem, family: Family, start: LinearMachine | None, effort: Effort, offer: Offer
) -> Search:
    rows = search_rows(problem)
    search_on = partial(_MachineSearch, problem, whiten(rows.points, deadline=effort.deadline))
    return partial(tournament_rules, search_on, rows, [start] if start else [])


class _MachineSearch(LocalSearch[Floats]):
    """A machine is a matrix here, with one whitened direction for each class."""

    schedule = Schedule(starts=12, survivors=0.5, shakes=12, agreeing=4)

    def __init__(self, problem: Problem, whitening: Whitening, rows: Rows, effort: Effort) -> None:
        super().__init__(problem, rows, effort)
        self.whitening, self.count = whitening, len(problem.labels)
        self.units = whitening.rows(rows.points, np.ones(len(rows), dtype=bool), effort.deadline)
        self.lift = whitening.direction(np.zeros(len(problem.features)), -1.0)  # lowers a class's offset
        self.own = rows.classes, np.arange(len(rows))

    def started(self, turn: int) -> Floats:
        noise = self.rng.uniform(0.1, 0.4) if turn else 0.0
        return self._walked(self._sharpened(self._logistic, noise), START_STEPS)

    def resumed(self, rule: LinearMachine) -> Floats:
        machine = np.array(list(map(self.whitening.vector, *scores_of(self.problem, rule))))
        smoothed = self._sharpened(self._softened(machine, 0.1), 0.0, first=len(SHARPENING) - 2)
        return self._walked(min(machine, smoothed, key=self.rank), SHAKE_STEPS)

    def shaken(self, machine: Floats) -> Floats:
        kind = self.rng.random()
        if kind < 0.25:
            return self._walked(machine, LONG_STEPS, self.rng.uniform(1.2, 2))
        if kind < 0.45:
            machine = self._sharpened(self._softened(machine, self.rng.uniform(0.05, 0.25)), 0.3, first=2)
        else:
            machine = self._around_pair(machine)
        return self._walked(machine, SHAKE_STEPS)

    def rank(self, machine: Floats) -> tuple[float, float]:
        losses = self._losses(machine)
        return self.excess(losses), float(losses.sum())

    def rule(self, machine: Floats) -> LinearMachine:
        weights, offsets = zip(*map(self.whitening.score, machine), strict=True)
        return machine_of(self.problem, np.array(weights), np.array(offsets))

    def _leads(self, machine: Floats) -> tuple[Floats, Ints]:
        """How far each row's own score lies above the highest other one, and whose score that is."""
        scores = machine @ self.units.T
        own = scores[self.own]
        scores[self.own] = -np.inf
        return own - scores.max(axis=0), scores.argmax(axis=0)

    def _losses(self, machine: Floats) -> Floats:
        """A lead within rounding of 0 counts as an error."""
        return self.losses(self._leads(machine)[0] <= 1e-12 * np.abs(machine).max())

    @cached_property
    def _logistic(self) -> Floats:
        weights = self.rows.weights / self.rows.weights.mean()
        loss = SoftmaxLoss(self.units, self.rows.classes, weights, 0.0, 1e-3)
        return loss.descended(np.zeros((self.count, self.units.shape[1])), 15, self.effort)

    def _sharpened(self, machine: Floats, noise: float, first: int = 0) -> Floats:
        """Descend on ever sharper losses under random weights, and at last under the true weights."""
        size = len(self.rows)  # a few rows need more noise than many to reach another optimum
        noisy = self.rng.exponential(size=size) ** (noise * max(1.0, 12 / math.sqrt(size)))
        for step in range(first, len(SHARPENING)):
            weights = self.rows.weights * self.factors[self.rows.classes]
            weights *= noisy if step < len(SHARPENING) - 1 else 1.0
            loss = SoftmaxLoss(self.units, self.rows.classes, weights / weights.mean(), *SHARPENING[step])
            machine = loss.descended(machine, NEWTON_STEPS, self.effort)
            if self.problem.constraints.on_errors:
                self.steer(self._losses(machine), 1.4)
        return machine

    def _around_pair(self, machine: Floats) -> Floats:
        """Part two confused classes as if they were alone, then refit all classes to the rows that are right.

        A walk cannot make this move when the better plane for the pair needs every other class to give way.
        """
        classes, weights = self.rows.classes, self.rows.weights
        pair, (leads, rivals) = self._confused(machine, 2), self._leads(machine)
        right = leads > 0
        rows = np.flatnonzero(np.isin(classes, pair) & (right | np.isin(rivals, pair)))
        contest = Contest.of_sides(
            self.units[rows], classes[rows] == pair[0], classes[rows], weights[rows], self.rows.caps
        )
        temperatures = 2 * self.unit * np.geomspace(*HEATS, PAIR_STEPS * machine.shape[1])
        plane = annealed(contest, machine[pair[:1]] - machine[pair[1:]], temperatures, self.effort)
        right[rows] = contest.slacks(plane, 0.0).min(axis=0) > 0
        machine = self._softened(machine, 0.15)
        for ridge in np.geomspace(1e-5, 1e-10, 4).tolist():
            loss = SoftmaxLoss(self.units, classes, right * weights / weights.mean(), 0.1, ridge)
            machine = loss.descended(machine, NEWTON_STEPS + 2, self.effort)
        return machine

    def _softened(self, machine: Floats, share: float) -> Floats:
        """The same machine, scaled so that this share of the rows have a lead between -1 and 1."""
        machine = machine - machine.mean(axis=0)
        width = np.quantile(np.abs(self._leads(machine)[0]), share)
        return machine / (max(width, 1e-4 * np.abs(machine).max()) or 1.0)

    def _walked(self, machine: Floats, steps_per_weight: int, heat: float = 1.0) -> Floats:
        """Anneal groups of classes in turn, until the steps are spent."""
        machine, width = self._towards_caps(machine), machine.shape[1]
        size = min(max(1, MOST_MOVING_WEIGHTS // width), self.count - 1)
        for _ in range(math.ceil((self.count - 1) / size)):
            if self.effort.expired or not any(self.rank(machine)):
                break
            temperatures = heat * self.unit * np.geomspace(*HEATS, steps_per_weight * size * width)
            machine = min(
                self._moved(machine, self._confused(machine, size), temperatures), machine, key=self.rank
            )
        return machine

    def _towards_caps(self, machine: Floats) -> Floats:
        """Lower the offset of each class that is over its cap, until the class is within it.

        A walk moves only a little, so on a large table it could not reach a cap that is far off.
        """
        if not self.problem.constraints.on_errors:
            return machine
        rows, shifted = self.rows, machine.copy()
        for over in np.flatnonzero(self._losses(machine) > rows.caps):
            own = np.flatnonzero(rows.classes == over)
            lags = -self._leads(shifted)[0][own] / (self.units[own] @ self.lift)
            worst = np.argsort(-lags)
            first_needed = worst[np.argmax(rows.weights[own][worst].cumsum() > rows.caps[over])]
            shifted[over] += (lags[first_needed] + 1e-6 * np.abs(shifted).max()) * self.lift
        return min(machine, shifted, key=self.rank)

    def _confused(self, machine: Floats, size: int) -> Ints:
        """The first class is drawn by its errors, and each other by its confusion with those drawn."""
        leads, rivals = self._leads(machine)
        classes = self.rows.classes
        confusion = np.zeros((self.count, self.count))
        np.add.at(confusion, (classes, rivals), self.rows.weights * self.factors[classes] * (leads <= 0))
        confusion += confusion.T + 0.01 * confusion.mean() + 1e-300
        drawn: list[int] = []
        while len(drawn) < size:
            odds = confusion[drawn or slice(None)].sum(axis=0)
            odds[drawn] = 0
            drawn.append(int(self.rng.choice(self.count, p=odds / odds.sum())))
        return np.array(drawn)

    def _moved(self, machine: Floats, moving: Ints, temperatures: Floats) -> Floats:
        """One walk on these classes. A row whose class is held and loses to another held one stays wrong."""
        held = np.setdiff1d(np.arange(self.count), moving)
        machine = machine - machine[held].mean(axis=0)
        scores, classes = machine @ self.units.T, self.rows.classes
        winner_of = np.full(self.count, len(moving))
        winner_of[moving] = np.arange(len(moving))
        highest, winners = scores[held].max(axis=0), winner_of[classes]
        lost = (winners == len(moving)) & (scores[self.own] < highest)
        rows, room = np.flatnonzero(~lost), self.rows.caps - self.losses(lost)
        contest = Contest(
            self.units[rows], highest[rows], winners[rows], classes[rows], self.rows.weights[rows], room
        )
        machine[moving] = annealed(contest, machine[moving], temperatures, self.effort)
        return machine
