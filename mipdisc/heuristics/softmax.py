"""Descent on a smooth stand-in for a machine's errors, which moves all the classes at once.

The loss of a row is (1 - p^power) / power, where p is the softmax share of the row's own class. That is the
multinomial logistic loss at a power of 0, and a smooth count of the errors at 1. A ridge keeps the scores
small, and so keeps the softmax soft. Raising the power and lowering the ridge both sharpen the loss.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.optimize import minimize

from mipdisc.arrays import Floats, Ints
from mipdisc.heuristics.effort import Effort

NEWTON_WEIGHTS = 400  # a machine with more weights is fitted by L-BFGS, since its Hessian costs too much
NEGLIGIBLE = 1e-4  # a row with less curvature than this is left out of the Hessian
HESSIAN_CELLS = 1_000_000  # of the rows' gradients, that are held at a time


class _Measure(NamedTuple):
    machine: Floats
    value: float
    shares: Floats  # each class's softmax share of each row
    pulls: Floats  # each row's weight in the gradient, which fades for a row that is far on the wrong side


@dataclass(frozen=True, eq=False)
class SoftmaxLoss:
    """A machine is a matrix here, with a direction for each class. `weights` should be 1 on average."""

    units: Floats
    classes: Ints
    weights: Floats
    power: float
    ridge: float

    def descended(self, machine: Floats, steps: int, effort: Effort) -> Floats:
        """Newton steps with Levenberg's damping.

        L-BFGS stalls when some classes lie far closer together than others, so it is only for large machines.
        """
        if machine.size > NEWTON_WEIGHTS:
            return self._quasi_newton(machine, 8 * steps, effort)
        here, damping = self._measured(machine), self.ridge
        for _ in range(steps):
            if effort.expired:
                break
            found, damping = self._stepped(here, damping)
            gain, here = here.value - found.value, found
            if gain < 1e-4 * here.value:
                break
        return here.machine

    def _stepped(self, here: _Measure, damping: float) -> tuple[_Measure, float]:
        """The machine after one step, which is this one if no step gains, and the next step's damping."""
        gradient, hessian = self._gradient(here).ravel(), self._hessian(here.shares, here.pulls)
        for attempt in range(8):
            step = dposv(hessian + damping * np.eye(len(hessian)), gradient)[1].reshape(here.machine.shape)
            found = self._measured(here.machine - step)
            if found.value < here.value:
                # The Hessian overstates the curvature at a power above 0, so longer steps may gain more.
                for length in (2, 4, 8):
                    farther = self._measured(here.machine - length * step)
                    if not farther.value < found.value:
                        break
                    found = farther
                return found, damping if attempt else damping / 5
            damping *= 8
        return here, damping

    def _measured(self, machine: Floats) -> _Measure:
        scores = machine @ self.units.T
        scores -= scores.max(axis=0)
        odds = np.exp(np.maximum(scores, -60.0))  # smaller numbers change nothing, and are slow to multiply
        totals = odds.sum(axis=0)
        log_own = scores[self.classes, np.arange(len(totals))] - np.log(totals)
        kept = np.exp(np.maximum(self.power * log_own, -60.0))
        losses = (1 - kept) / self.power if self.power else -log_own
        value = self.weights @ losses + self.ridge / 2 * np.vdot(machine, machine)
        return _Measure(machine, float(value), odds / totals, self.weights * kept)

    def _gradient(self, here: _Measure) -> Floats:
        residuals = here.shares * here.pulls
        residuals[self.classes, np.arange(len(self.classes))] -= here.pulls
        return residuals @ self.units + self.ridge * here.machine

    def _hessian(self, shares: Floats, pulls: Floats) -> Floats:
        """That of the logistic loss with the pulls as weights, which is never indefinite."""
        count, width = len(shares), self.units.shape[1]
        hessian, every = self.ridge * np.eye(count * width), np.arange(count)
        curved = np.flatnonzero(pulls * (1 - shares.max(axis=0)) > NEGLIGIBLE)
        for rows in np.array_split(curved, 1 + len(curved) * len(hessian) // HESSIAN_CELLS):
            units = self.units[rows] * np.sqrt(pulls[rows])[:, None]
            spread = (shares.T[rows, :, None] * units[:, None, :]).reshape(len(rows), len(hessian))
            hessian -= spread.T @ spread
            blocks = hessian.reshape(count, width, count, width)
            blocks[every, :, every, :] += (spread.T @ units).reshape(count, width, width)
        return hessian

    def _quasi_newton(self, machine: Floats, steps: int, effort: Effort) -> Floats:
        def value_and_gradient(flat: Floats) -> tuple[float, Floats]:
            here = self._measured(flat.reshape(machine.shape))
            return here.value, self._gradient(here).ravel()

        def poll(_: Floats) -> None:
            if effort.expired:
                raise StopIteration

        options = {"maxiter": steps}
        found = minimize(
            value_and_gradient, machine.ravel(), jac=True, method="L-BFGS-B", callback=poll, options=options
        )
        return found.x.reshape(machine.shape)
