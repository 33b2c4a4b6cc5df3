"""A bound that rises with time, from complete proofs of ever higher cutoffs. Each such proof is a *rung*.

A depth-first proof shows nothing until its last node is closed. A proof of a lower cutoff is far cheaper, so
a run that is stopped early still has the bound of the highest rung that was completed.

A proof's work grows steeply as its cutoff nears the best rule's errors. The ladder models that work as a
power of the distance from the cutoff to a *ceiling* just above those errors, and fits the power to the last
two rungs. The model only chooses cutoffs and makes forecasts, so no bound depends on it.
"""

import math
from dataclasses import dataclass, field

from mipdisc.search.proof import Proof
from mipdisc.search.space import Forecast
from mipdisc.search.state import SearchState
from mipdisc.search.ticks import rounded_up

GROWTH = 3.0  # each rung aims at this multiple of the last one's work
LITTLE_WORK = 1e7  # a rung that takes less says nothing about the growth
LAST_RUNG_SHARE = 0.7  # of the work that is left, for a rung after which no other would fit


@dataclass(eq=False)
class Ladder:
    """The rung in progress, and what the completed rungs say about the next.

    Attributes:
        history: The bound and the work of each completed rung.
        allowance: The work at which the rung in progress counts as too hard, so that its cutoff is lowered.
        is_stuck: Whether rounding kept a rung from raising the bound, as it would keep any higher rung.
    """

    least_work: float
    rung: Proof | None = None
    history: list[tuple[float, float]] = field(default_factory=list)
    allowance: float = 0.0
    is_stuck: bool = False

    def next_cutoff(self, state: SearchState, bound: float, work_left: float) -> float:
        """The cutoff of a new rung above `bound`. The first rung goes half of the way to the ceiling."""
        ceiling, stride = _ceiling(state), math.log(2)
        self.allowance = self._allowance(work_left)
        if fit := self._fit(ceiling):
            power, last_stride = fit
            last_work, growth = self.history[-1][1], GROWTH
            if work_left < (GROWTH + GROWTH**2) * last_work:
                growth = max(LAST_RUNG_SHARE * work_left / last_work, 1.2)
                self.allowance = (1 + LAST_RUNG_SHARE) / 2 * work_left
            stride = min(math.log(growth) / power, 2 * last_stride)
        cutoff = ceiling - (ceiling - bound) * math.exp(-stride)
        return rounded_up(max(cutoff, bound + state.step), state.step)

    def ease(self, state: SearchState, bound: float, work_left: float) -> None:
        """Move the cutoff of a rung that has used up its allowance half of the way down to `bound`."""
        assert self.rung
        if self.rung.branching and self.rung.work > self.allowance:
            eased = rounded_up(max((bound + self.rung.cutoff) / 2, bound + state.step), state.step)
            self.rung.cutoff = min(self.rung.cutoff, eased)
            self.allowance = self.rung.work + self._allowance(work_left) / 2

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

    def _allowance(self, work_left: float) -> float:
        last_work = self.history[-1][1] if self.history else LITTLE_WORK
        return min(2 * max(GROWTH * last_work, self.least_work), max(0.8 * work_left, LITTLE_WORK))

    def _fit(self, ceiling: float) -> tuple[float, float] | None:
        """The power, and the last stride: the logarithm of the factor by which the distance shrank."""
        if len(self.history) < 2 or not self.history[-2][0] < self.history[-1][0] < ceiling:
            return None
        (earlier, less), (later, more) = self.history[-2:]
        stride = math.log1p((later - earlier) / (ceiling - later))
        return max(math.log(more / less) / stride, 1.0), stride


def _ceiling(state: SearchState) -> float:
    """The best rule's errors plus their square root, in rows. So many rules are that good that a proof
    which had to tell them all apart would never end.
    """
    return state.best * (1 + 1 / math.sqrt(1 + state.guide.wrong_rows))
