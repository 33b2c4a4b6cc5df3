"""What one search may spend, and its source of chance."""

from dataclasses import dataclass, replace

import numpy as np

from mipdisc.watch import Watch


@dataclass(frozen=True)
class Effort:
    watch: Watch
    rng: np.random.Generator
    budget: float  # a factor on the work that the table's shape calls for

    @property
    def expired(self) -> bool:
        return self.watch.expired

    def with_budget(self, budget: float) -> "Effort":
        return replace(self, budget=budget)

    def in_half_the_time(self) -> "Effort":
        """The same work, but only half of the time that is left, so that what follows gets its turn."""
        return replace(self, watch=self.watch.share(0.5))
