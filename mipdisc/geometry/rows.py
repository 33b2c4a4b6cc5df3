"""A table's rows as the methods work on them: merged, sampled, or cut down to some of the features."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.compiled import kernel
from mipdisc.problem import Problem
from mipdisc.side_constraints import PlaneConstraints, WrongLimits


@dataclass(frozen=True, eq=False)
class Rows:
    """Weighted rows in the user's units.

    Attributes:
        classes: Each row's class, as a position in the problem's labels. Two classes may be booleans.
        source: For each row, the first row of the table that it stands for.
        lost: For each class, the weight that every rule gets wrong among the rows that were left out.
        caps: For each class, the most weight that a rule may get wrong; infinite for no cap.
        signs: For each feature, the sign that its weight must have, or 0.
        plane, limits: The linear side constraints, on these features and rows. Only the search sets them.
    """

    points: Floats
    classes: NDArray[Any]
    weights: Floats
    source: Ints
    lost: Floats
    caps: Floats
    signs: Ints
    plane: PlaneConstraints | None = None
    limits: WrongLimits | None = None

    @classmethod
    def of(cls, problem: Problem) -> Self:
        """Every row of the problem, with its signs and its caps."""
        count, constraints = len(problem.labels), problem.constraints
        rows = cls.of_arrays(problem.X, problem.y if count == 2 else problem.classes, problem.weights, count)
        if constraints.on_errors:
            rates = np.array(constraints.max_error_rates)
            rows = replace(rows, caps=np.where(rates < 1, problem.allowances, np.inf))
        return replace(rows, signs=constraints.signs)

    @classmethod
    def of_arrays(cls, points: Floats, classes: NDArray[Any], weights: Floats, class_count: int = 2) -> Self:
        """Rows under no constraint."""
        lost, caps = np.zeros(class_count), np.full(class_count, np.inf)
        return cls(
            points, classes, weights, np.arange(len(points)), lost, caps, np.zeros(points.shape[1], np.int64)
        )

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def positive(self) -> Mask:
        """Of two classes, the rows of the second."""
        return self.classes.astype(bool, copy=False)

    def only(self, chosen: Ints, **changes: Any) -> Self:
        """The chosen rows, with any other changes to the fields."""
        taken: dict[str, Any] = {
            name: getattr(self, name).take(chosen, axis=0)
            for name in ("points", "classes", "weights", "source")
        }
        taken["limits"] = self.limits and WrongLimits(self.limits.factors[:, chosen], self.limits.most)
        return replace(self, **taken | changes)

    def on(self, features: Ints) -> Self:
        """The same rows with only these features, merged."""
        if len(features) == len(self.signs):
            return self
        places, points = np.append(features, -1), self.points.take(features, axis=1)
        plane = self.plane and PlaneConstraints(self.plane.equal[:, places], self.plane.at_least[:, places])
        return replace(self, points=points, signs=self.signs[features], plane=plane).merged()

    def merged(self, *, cancel: bool = True) -> Self:
        """Equal rows of one class become one row, and rows without weight are dropped.

        A rule gives equal rows one label. So with `cancel`, equal rows of two opposite classes lose the
        weight that they have in common, which is added to `lost`. That is not done under a cap, which needs
        to know the class of each error. The rows are ordered by the first occurrence of their point, and
        then by class. Checkpoints refer to rows by their place in that order.
        """
        first, copies = distinct_rows(self.points)
        if self.limits:
            return self._merged_under_limits(first, copies, self.limits)
        if len(first) == len(self) and self.weights.all():
            return self
        count, lost = len(self.lost), self.lost
        slots = count * copies + self.classes
        net = np.bincount(slots, self.weights, count * len(first)).astype(float, copy=False)
        if cancel and count == 2 and np.isinf(self.caps).all():
            shared = np.minimum(net[::2], net[1::2])
            net, lost = net - shared.repeat(2), lost + np.array([shared.sum(), 0.0])
        earliest, live = np.empty(len(net), dtype=np.int64), np.flatnonzero(self.weights)[::-1]
        earliest[slots[live]] = live  # of the rows that share a slot, the first is assigned last
        kept = np.flatnonzero(net)
        return self.only(earliest[kept], weights=net[kept], lost=lost)

    def _merged_under_limits(self, first: Ints, copies: Ints, limits: WrongLimits) -> Self:
        """One row for each point, which has the point's heavier class and may weigh 0.

        When that row is right, the point's rows of the other class are wrong. So their weight is lost, and
        their factors use up part of each limit. When the row is wrong those rows are right, so its weight
        and its factors are the differences between the two classes.
        """
        agrees = self.positive == self.positive[first][copies]
        is_outweighed = np.bincount(copies, np.where(agrees, self.weights, -self.weights)) < 0
        is_own = agrees != is_outweighed[copies]
        weights, *factors = (
            np.bincount(copies, np.where(is_own, line, -line)) for line in (self.weights, *limits.factors)
        )
        own, source = np.flatnonzero(is_own)[::-1], np.empty(len(first), dtype=np.int64)
        source[copies[own]] = own
        kept = np.flatnonzero((weights > 0) | np.any(factors, axis=0))
        return self.only(
            source[kept],
            weights=weights[kept],
            lost=self.lost + np.array([self.weights @ ~is_own, 0.0]),
            limits=WrongLimits(
                np.array(factors, dtype=float)[:, kept], limits.most - limits.factors @ ~is_own
            ),
        )

    def sample(self, count: int, rng: np.random.Generator) -> Self:
        """At most `count` rows, drawn by weight, that together weigh as much as all the rows."""
        if np.count_nonzero(self.weights) <= count:
            return self.only(np.flatnonzero(self.weights))
        drawn, weights = draw_by_weight(self.weights, count, rng)
        return self.only(drawn, weights=weights)


def draw_by_weight(weights: Floats, count: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """A sample of rows, one draw from each of `count` equal slices of the weight, and their new weights."""
    running = np.cumsum(weights)
    share = running[-1] / count
    marks = np.minimum(share * (np.arange(count) + rng.random(count)), running[-1])
    drawn, times = np.unique(np.searchsorted(running, marks), return_counts=True)
    return drawn, share * times


def distinct_rows(points: Floats) -> tuple[Ints, Ints]:
    """The first occurrence of each distinct row, in order, and for every row its place in that list."""
    first, copies = np.empty(len(points), dtype=np.int64), np.empty(len(points), dtype=np.int64)
    table = np.full(2 << len(points).bit_length(), -1, dtype=np.int32)
    count = _number_rows(np.require(points, np.float64, ["C", "W"]), table, first, copies)
    return first[:count], copies


@kernel
def _number_rows(points: Floats, table: NDArray[np.int32], first: Ints, copies: Ints) -> int:
    """Number the distinct rows through an open hash table whose size is a power of two."""
    count, mask = 0, len(table) - 1
    for i in range(len(points)):
        key = np.uint64(0)
        for j in range(points.shape[1]):
            bits = np.float64(points[i, j] + 0.0).view(np.uint64)  # adding 0.0 turns -0.0 into 0.0
            key = (key ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
            key ^= key >> np.uint64(29)
        slot, agreed = np.int64(key >> np.uint64(32)) & mask, 0
        while table[slot] >= 0 and agreed < points.shape[1]:
            if points[first[table[slot]], agreed] == points[i, agreed]:
                agreed += 1
            else:
                slot, agreed = (slot + 1) & mask, 0
        if table[slot] < 0:
            table[slot], first[count] = count, i
            count += 1
        copies[i] = table[slot]
    return count
