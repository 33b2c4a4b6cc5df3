"""The interface of a heuristic, and what one of its searches may spend."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from mipdisc.deadline import Deadline
from mipdisc.families import Family
from mipdisc.problem import Problem


@dataclass(frozen=True)
class Effort:
    deadline: Deadline
    rng: np.random.Generator
    budget: float  # multiplies the default amount of work, which depends on the table's size

    @property
    def expired(self) -> bool:
        return self.deadline.expired

    def with_budget(self, budget: float) -> "Effort":
        return replace(self, budget=budget)

    def in_half_the_time(self) -> "Effort":
        """The same work, but only half of the time that is left, so that what follows gets its turn."""
        return replace(self, deadline=self.deadline.share(0.5))


Offer: TypeAlias = Callable[[Any], object]  # takes a rule that may be the best so far
Search: TypeAlias = Callable[[Effort], Iterator[Any]]  # one thread's search, which yields ever better rules
# A heuristic does the work that its threads share, and returns their search. Its third argument is a start.
Method: TypeAlias = Callable[[Problem, Family, Any, Effort, Offer], Search]
