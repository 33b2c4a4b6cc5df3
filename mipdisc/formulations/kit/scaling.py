"""The coordinates in which a model sees the features, and the way back to the user's units."""

from dataclasses import dataclass, replace

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.geometry.conditioning import exact_shifts
from mipdisc.geometry.frame import whiten
from mipdisc.geometry.rebasing import Rebasing


@dataclass(frozen=True, eq=False)
class Scaling:
    """A model's point is `(x - centre) @ forward`. Constant features have no coordinate."""

    centre: Floats
    forward: Floats  # features by coordinates
    backward: Floats  # coordinates by features: x - centre = point @ backward for every row of the table
    # On a badly scaled table that product cancels, so it is taken in two steps, of which the first is exact.
    steps: "tuple[Rebasing, Scaling] | None" = None

    def after(self, rebasing: Rebasing | None) -> "Scaling":
        """This scaling of rebased columns, as a scaling of the user's."""
        if rebasing is None:
            return self
        undo, replaced = np.linalg.inv(rebasing.matrix), list(rebasing.combinations)
        steps = self.centre - rebasing.points(rebasing.origins)[0]
        centre = self.centre.copy()
        centre[replaced] = (rebasing.origins[0] + steps @ undo)[replaced]
        return Scaling(centre, rebasing.matrix @ self.forward, self.backward @ undo, (rebasing, self))

    def points(self, X: Floats) -> Floats:
        if self.steps:
            return self.steps[1].points(self.steps[0].points(X))
        points = (X - self.centre) @ self.forward
        # Rounding leaves specks in place of zeros, and those derail the solvers' own scaling.
        points[np.abs(points) < 1e-14 * np.abs(points).max(axis=0)] = 0.0
        return points

    def plane(self, weights: Floats, offset: float) -> tuple[Floats, float]:
        """A plane of the user's units in the model's coordinates."""
        if self.steps:
            return self.steps[1].plane(*self.steps[0].plane(weights, offset))
        return self.backward @ weights, float(offset - weights @ self.centre)

    def in_users_units(self, w: Floats, b: float) -> tuple[Floats, float]:
        """The reverse of `plane`."""
        if self.steps:
            weights, offset = self.steps[1].in_users_units(w, b)
            weights, offsets = self.steps[0].users_plane(weights, np.array([offset]))
            return weights, float(offsets[0])
        weights = self.forward @ w
        return weights, float(b + weights @ self.centre)


def unit_box(X: Floats) -> Scaling:
    """Every feature in [0, 1]."""
    return _by_feature(X, X.min(axis=0), np.ptp(X, axis=0))


def standardised(X: Floats, weights: Floats | None = None) -> Scaling:
    """Every feature with mean 0 and variance 1, over rows that count equally or by `weights`."""
    shifted = X - X[0]
    mean = np.average(shifted, axis=0, weights=weights)
    return _by_feature(X, X[0] + mean, np.sqrt(np.average((shifted - mean) ** 2, axis=0, weights=weights)))


def unscaled(X: Floats) -> Scaling:
    """The features as they are, so that a model's objective is the one that a paper prints for the table."""
    return _by_feature(X, np.zeros(X.shape[1]), np.ones(X.shape[1]))


def shifted(X: Floats) -> Scaling:
    """The user's own units, with the origin at the medians."""
    return _by_feature(X, np.median(X, axis=0), np.ones(X.shape[1]))


def whitened(X: Floats) -> Scaling:
    """Uncorrelated coordinates of variance 1, as many as the rows' affine hull has dimensions.

    The rank comes from `whiten`, which an outlier cannot deceive. The first pass is centred on a real
    row, since the mean of a table with an outlier is far from all the other rows.
    """
    robust = whiten(X)
    X = robust.rebased(X)
    rank = max(1, robust.basis.shape[1] - 1)
    anchor = X[np.abs((X - robust.centre) * robust.stretch).sum(axis=1).argmin()]
    spread = np.divide(1.0, robust.stretch, out=np.zeros(len(anchor)), where=robust.stretch > 0)
    sizes, axes = _principal_axes((X - anchor) * robust.stretch, rank)
    forward, backward = (axes * robust.stretch).T / sizes, sizes[:, None] * axes * spread
    mean = (X - anchor).mean(axis=0)
    sizes, axes = _principal_axes((X - anchor - mean) @ forward, rank)
    # Turning back after the second pass keeps the result from depending on nearly tied axes.
    scaling = Scaling(anchor + mean, forward @ (axes.T / sizes) @ axes, (axes.T * sizes) @ axes @ backward)
    return scaling.after(robust.rebasing)


def _principal_axes(deviations: Floats, rank: int) -> tuple[Floats, Floats]:
    _, sizes, axes = np.linalg.svd(deviations / np.sqrt(len(deviations)), full_matrices=False)
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
    return np.maximum(sizes[:rank], 1e-16 * sizes[0]), (signs[:, None] * axes)[:rank]


def _by_feature(X: Floats, centre: Floats, spread: Floats) -> Scaling:
    varies = np.ptp(X, axis=0) > 0
    chosen = np.eye(len(centre))[varies]
    scaling = Scaling(
        np.where(varies, centre, X[0]), chosen.T / spread[varies], chosen * spread[varies, None]
    )
    rebasing = exact_shifts(X)
    if rebasing is None:
        return scaling
    return replace(scaling, centre=rebasing.points(scaling.centre[None])[0]).after(rebasing)
