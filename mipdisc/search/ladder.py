"""A bound that rises with time, from complete proofs of ever higher cutoffs. Each such proof is a *rung*.

A depth-first proof shows nothing until its last node is closed. A proof of a lower cutoff is far cheaper, so
a run that is stopped early still has the bound of the highest rung that was completed.

A proof's work grows steeply as its cutoff nears the best rule's errors. The ladder models that work as a
power of the distance from the cutoff to a *ceiling* just above those errors, and fits the power to recent
rungs. The model only chooses cutoffs and makes forecasts, so no bound depends on it.
"""

import math
from dataclasses import dataclass, field

from mipdisc.search.proof import Proof
from mipdisc.search.space import Forecast
from mipdisc.search.state import SearchState
from mipdisc.search.ticks import PRUNING_TOLERANCE, rounded_up

GROWTH = 3.0  # each rung aims at this multiple of the last one's work
LITTLE_WORK = 1e7  # a rung that takes less says nothing about the growth
FIRST_STRIDE = math.log(2)  # half of the way to the ceiling
# The roots' own bound is already a fair part of the way to the ceiling, so the stride after it is short.
STRIDE_FROM_ROOT = 0.2
RESERVE = 0.15  # of the work that is left when a rung begins, for finishing that rung at a lower cutoff
LAST_RUNG_SHARE = 0.7  # of the work that is left, for a rung after which no other would fit


@dataclass(eq=False)
class Ladder:
    """The rung in progress, and what the completed rungs say about the next.

    A *stride* is the logarithm of the factor by which a rung shrinks the distance to the ceiling.

    Attributes:
        step: Each cutoff is a multiple of this.
        history: The bound and the work of each completed rung.
        allowance: The work at which the rung in progress counts as too hard, so that its cutoff is lowered.
        reserve: The cutoff is also lowered once the work that fits in the time has fallen below this.
        is_stuck: Whether rounding kept a rung from raising the bound, as it would keep any higher rung.
    """

    least_work: float
    step: float
    rung: Proof | None = None
    history: list[tuple[float, float]] = field(default_factory=list)
    allowance: float = 0.0
    reserve: float = 0.0
    is_stuck: bool = False

    def next_cutoff(self, state: SearchState, bound: float, work_left: float) -> float:
        """The cutoff of a new rung above `bound`."""
        ceiling, stride = _ceiling(state), STRIDE_FROM_ROOT if self.history else FIRST_STRIDE
        self.allowance, self.reserve = self._allowance(work_left), RESERVE * work_left
        if fit := self._fit(ceiling):
            power, last_stride = fit
            last_work, growth = self.history[-1][1], GROWTH
            if work_left < (GROWTH + GROWTH**2) * last_work:
                growth = max(LAST_RUNG_SHARE * work_left / last_work, 1.2)
                self.allowance = work_left
            stride = min(math.log(growth) / power, 2 * last_stride)
        return self._above(bound, ceiling - (ceiling - bound) * math.exp(-stride))

    def ease(self, bound: float, work_left: float) -> None:
        """If the rung has used up its allowance or its time, move its cutoff halfway down to `bound`."""
        assert self.rung
        if self.rung.branching and (self.rung.work > self.allowance or work_left < self.reserve):
            self.rung.cutoff = min(self.rung.cutoff, self._above(bound, (bound + self.rung.cutoff) / 2))
            self.allowance = self.rung.work + self._allowance(work_left) / 2
            self.reserve = min(self.reserve, work_left / 3)

    def complete(self, bound_before: float) -> None:
        assert self.rung
        if self.rung.bound > bound_before or not self.rung.branching:
            self.history.append((self.rung.bound, max(self.rung.work, LITTLE_WORK)))
        else:
            self.is_stuck = self.rung.cutoff > bound_before
        self.rung = None

    def forecast(self, state: SearchState) -> Forecast | None:
        """The work of a proof that aims at the goal. It takes three rungs for the growth to show."""
        ceiling = _ceiling(state)
        if len(self.history) < 3 or not (fit := self._fit(ceiling)):
            return None
        bound, work = self.history[-1]
        return Forecast(work * ((ceiling - bound) / (ceiling - state.goal)) ** min(fit[0], 6.0), error=10.0)

    def _above(self, bound: float, cutoff: float) -> float:
        """A multiple of the step that is near `cutoff`, and that would raise the bound."""
        lowest = bound * (1 + 5 * PRUNING_TOLERANCE) + self.step / 2
        return rounded_up(max(cutoff - self.step / 2, lowest), self.step)

    def _allowance(self, work_left: float) -> float:
        last_work = self.history[-1][1] if self.history else LITTLE_WORK
        return min(3 * max(GROWTH * last_work, self.least_work), max(0.8 * work_left, LITTLE_WORK))

    def _fit(self, ceiling: float) -> tuple[float, float] | None:
        """The power, and the stride over which it was fitted.

        The work of one rung is noisy, so the last is compared with the latest that took much less.
        """
        if len(self.history) < 2:
            return None
        *before, (later, more) = self.history
        earlier, less = next((rung for rung in reversed(before) if 2 * rung[1] <= more), before[0])
        if not earlier < later < ceiling:
            return None
        stride = math.log1p((later - earlier) / (ceiling - later))
        return max(math.log(more / less) / stride, 1.0), stride


def _ceiling(state: SearchState) -> float:
    """The best rule's errors plus their square root, in rows. So many rules are that good that a proof
    which had to tell them all apart would never end.
    """
    return state.best * (1 + 1 / math.sqrt(1 + state.guide.wrong_rows))
