"""A bound at any time: a schedule of complete proofs, each of a higher cutoff than the last."""

import math
from dataclasses import dataclass, field

from mipdisc.search.parts.proof import Proof

LAST_SHARE = 0.7  # of the work that is left, that the last proof is meant to take


@dataclass(eq=False)
class Schedule:
    """Cutoffs that close in on the best rule's errors, each meant to take a few times the work of the last.

    Forecasts take a proof's work as a power of the distance from its cutoff to a `ceiling`, which is a little
    above those errors.

    Attributes:
        kept: The share of the gap that the next cutoff leaves.
        proof: The one in progress.
        closed: The cutoff and the work of each that is complete.
    """

    kept: float
    proof: Proof | None = None
    closed: list[tuple[float, float]] = field(default_factory=list)

    def next_cutoff(self, bound: float, goal: float, ceiling: float, work_left: float) -> float:
        """The usual stride, unless no proof could follow that one. Then it is the most that fits the time."""
        cutoff = goal - self.kept * (goal - bound)
        following = goal - self.kept * (goal - cutoff)
        if work_left < self.forecast(cutoff, ceiling) + self.forecast(following, ceiling) < math.inf:
            last, work = self.closed[-1]
            growth = max(LAST_SHARE * work_left / work, 1.2)
            cutoff = ceiling - (ceiling - last) / growth ** (1 / self._power(ceiling))
        return cutoff

    def forecast(self, cutoff: float, ceiling: float) -> float:
        """The work of a whole proof. It is infinite until a few have closed."""
        if len(self.closed) < 3 or self.closed[-1][0] >= ceiling:
            return math.inf
        last, work = self.closed[-1]
        return float(work * ((ceiling - last) / (ceiling - cutoff)) ** self._power(ceiling))

    def advance(self) -> None:
        """Take the closed proof off, and set the next stride by how much harder it was than the last."""
        assert self.proof
        growth = self.proof.work / self.closed[-1][1] if self.closed else 0.0
        self.kept = max(self.kept ** (2.0 if growth < 2 else 0.6 if growth > 5 else 1.0), 0.2)
        if not self.closed or self.proof.cutoff > self.closed[-1][0]:
            self.closed.append((self.proof.cutoff, max(self.proof.work, 1.0)))
        self.proof = None

    def _power(self, ceiling: float) -> float:
        (earlier, less), (later, more) = self.closed[-2:]
        return min(max(math.log(more / less) / math.log((ceiling - earlier) / (ceiling - later)), 1.0), 6.0)
