"""A table's distinct rows under a problem's side constraints, as the box search and the cell bound see it."""

from dataclasses import dataclass, replace

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.geometry.frame import distinct_rows


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows in the user's units, with weights in ticks. A *plane* for them is its weights, then its offset.

    Attributes:
        lost: The weight of each class that is wrong already, in rows that have been left out.
        caps: The most weight of each class that may be wrong; infinite for no cap.
        signs: For each feature, the sign that its weight must have, or 0.
    """

    points: Floats
    positive: Mask
    weights: Floats
    lost: Floats
    caps: Floats
    signs: Ints

    @property
    def capped(self) -> bool:
        return bool(np.isfinite(self.caps).any())

    def on(self, features: Ints) -> "Rows":
        """The same rows with only these features, merged."""
        if len(features) == len(self.signs):
            return self
        return replace(self, points=self.points.take(features, axis=1), signs=self.signs[features]).merged()

    def merged(self) -> "Rows":
        """Equal rows of one class become one. Those of opposite class cancel, unless a class has a cap."""
        first, copies = distinct_rows(self.points)
        if len(first) == len(copies) and self.weights.all():
            return self
        net = np.bincount(2 * copies + self.positive, self.weights, 2 * len(first)).reshape(-1, 2)
        shared = np.minimum(net[:, 0], net[:, 1]) * (not self.capped)
        net = (net - shared[:, None]).ravel()
        kept = np.flatnonzero(net)
        return replace(
            self,
            points=self.points.take(first[kept // 2], axis=0),
            positive=kept % 2 == 1,
            weights=net[kept],
            lost=self.lost + np.array([shared.sum(), 0.0]),
        )

    def only(self, chosen: Ints, lost: Floats, signs: Ints) -> "Rows":
        return Rows(self.points[chosen], self.positive[chosen], self.weights[chosen], lost, self.caps, signs)
