"""The table in exact arithmetic: its weights, its conflicts, and where a rule sends its rows.

A conflict is a list of signed row numbers: +r for "row r is right" and -r for "row r is wrong". It holds if
a non-negative, non-zero combination of the rows' signed vectors is 0, for then no plane makes all of its
statements true.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

from mipdisc.certificates.checker import NoConflictError, ProofError, whole
from mipdisc.clock import imported
from mipdisc.problem import Problem

ROUNDING = Fraction(1, 10**11)  # the most, relatively, by which a weight may miss a whole number of units
Fixed = frozenset[int]


def _exact(number: float) -> Fraction:
    """The value of a number's shortest decimal spelling: 5.1 is 51/10."""
    return Fraction(repr(number))


class ExactTable:
    """The rows as integer vectors, and their weights in whole units, by row number from 1."""

    def __init__(self, problem: Problem, unit: Fraction, poll: Callable[[], None]) -> None:
        if unit <= 0:
            raise ValueError("the unit is not positive")
        self.labels, self.unit, self.poll = problem.labels, unit, poll
        self.flint = imported("flint")
        self.rows = []
        for point, positive, weight in zip(problem.X, problem.y, problem.weights, strict=True):
            poll()
            self.rows.append((tuple(map(_exact, point.tolist())), bool(positive), Fraction(weight)))
        self.scales = [
            math.lcm(*{x.denominator for x in xs}) for xs in zip(*(r[0] for r in self.rows), strict=True)
        ]
        self.weights, self.constant = self._net_weights()
        self.vector = lru_cache(2**16)(self._vector)
        self.holds = lru_cache(2**17)(self._holds)

    def _net_weights(self) -> tuple[Counter[int], int]:
        """Equal rows pool their weight in the first of them. Of two classes, the lighter is lost."""
        first: dict[Any, int] = {}
        weights: Counter[int] = Counter()
        for number, (point, positive, weight) in enumerate(self.rows, start=1):
            self.poll()
            units = round(weight / self.unit)
            if abs(units * self.unit - weight) > ROUNDING * weight:
                raise ProofError(f"the weight of row {number} is not a whole number of the proof's units")
            if weight:
                weights[first.setdefault((point, positive), number)] += units
        constant = 0
        for (point, positive), number in first.items():
            self.poll()
            if positive and (rival := first.get((point, False))):
                shared = min(weights[number], weights[rival])
                weights.subtract({number: shared, rival: shared})
                constant += shared
        return weights, constant

    def _vector(self, literal: int) -> list[Any]:
        point, positive, _ = self.rows[whole(abs(literal), 1) - 1]
        sign = 1 if positive == (literal > 0) else -1
        fmpz = self.flint.fmpz
        return [fmpz(sign), *(fmpz(int(sign * x * s)) for x, s in zip(point, self.scales, strict=True))]

    def _holds(self, conflict: tuple[int, ...]) -> bool:
        vectors = self.flint.fmpz_mat([self.vector(literal) for literal in conflict])
        null, nullity = vectors.transpose().nullspace()
        multipliers = [null[k, 0] for k in range(len(conflict))]
        return nullity == 1 and (min(multipliers) >= 0 or max(multipliers) <= 0)

    def free_rows(self, conflict: list[int], fixed: Fixed) -> list[int]:
        """The rows of which this conflict makes one wrong, wherever the fixed statements are true."""
        if not self.holds(tuple(conflict)):
            raise NoConflictError(f"the rows {conflict} are not a conflict in exact arithmetic")
        free = [literal for literal in conflict if literal not in fixed]
        if any(literal < 0 or -literal in fixed for literal in free):
            raise ProofError(f"the conflict {conflict} does not apply where it is used")
        return free

    def is_positive(self, label: Any) -> bool:
        """A label may be spelled as text in one place and as a number in the other."""
        if label in self.labels:
            return self.labels.index(label) == 1
        if str(label) not in map(str, self.labels):
            raise ProofError(f"the rule's label {label!r} is not one of this table's")
        return str(label) == str(self.labels[1])

    def misclassified(self, rule: dict[str, Any]) -> Iterator[tuple[int, Fraction]]:
        """The leaf and the weight of each row that the rule gets wrong."""
        planes = [(list(map(_exact, plane["weights"])), _exact(plane["offset"])) for plane in rule["planes"]]
        gives = [self.is_positive(plane["label"]) for plane in rule["planes"]]
        gives.append(self.is_positive(rule["otherwise"]))
        for point, positive, weight in self.rows:
            self.poll()
            taking = (
                leaf
                for leaf, (weights, offset) in enumerate(planes)
                if sum(w * x for w, x in zip(weights, point, strict=True)) > offset
            )
            if weight and gives[leaf := next(taking, len(planes))] != positive:
                yield leaf, weight
