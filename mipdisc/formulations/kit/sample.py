"""The rows that a model is built on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.errors import InputError
from mipdisc.families import coefficients
from mipdisc.formulations.kit.scaling import Scaling
from mipdisc.geometry.frame import whiten
from mipdisc.geometry.rows import distinct_rows
from mipdisc.problem import Problem

MAX_COEFFICIENTS = 2_000_000
SECONDS_A_COEFFICIENT = 1e-5


@dataclass(frozen=True, eq=False)
class Sample:
    """A problem's rows of positive weight, scaled. A model indexes them by their place in the input.

    Attributes:
        rows: Those indices. The arrays below are in the same order.
        points: The rows in the model's `coordinates`.
        classes: Each row's class. Of two, `positive` has the same as a mask, and `signs` as 1 or -1.
        costs: The weight of each row.
    """

    problem: Problem
    scaling: Scaling
    points: Floats
    classes: Ints
    costs: Floats
    rows: list[int]
    source: Ints  # for each of these rows, the problem's row
    home: Ints  # for each of the problem's rows, the one of these that stands for it; -1 at weight 0

    @cached_property
    def positive(self) -> Mask:
        return self.problem.y[self.source]

    @cached_property
    def signs(self) -> Floats:
        return np.where(self.positive, 1.0, -1.0)

    @property
    def coordinates(self) -> range:
        return range(self.points.shape[1])

    @property
    def varying_features(self) -> int:
        return int(np.count_nonzero(self.scaling.forward.any(axis=1)))

    @cached_property
    def thinness(self) -> float:
        """How far most rows spread in their narrowest direction, as a share of the largest coordinate.

        It is tiny when a far outlier squeezes the other rows together, or when columns are nearly dependent.
        """
        X = self.problem.X[self.source]
        robust = whiten(X)
        distances = np.linalg.norm(robust.standardised(X), axis=1)
        typical = np.median(distances[distances > 0])
        pulled_in = (self.points - self.points[distances.argmin()]) / np.maximum(distances / typical, 1)[
            :, None
        ]
        sizes = np.linalg.svd(pulled_in, compute_uv=False)[: max(1, robust.basis.shape[1] - 1)]
        return float(sizes[-1] / np.sqrt(len(X)) / np.abs(self.points).max())

    def rows_of(self, positive: bool) -> list[int]:
        return [row for row, side in zip(self.rows, self.positive.tolist(), strict=True) if side == positive]

    def standing_for(self, rows: Ints) -> list[int]:
        """The model's rows that stand for these rows of the problem."""
        return [self.rows[home] for home in np.unique(self.home[rows]).tolist()]

    def by_row(self, values: np.ndarray) -> dict[int, Any]:
        """One value for each row, as plain Python numbers: Pyomo is several times slower on NumPy's."""
        return dict(zip(self.rows, values.tolist(), strict=True))


def build_seconds(problem: Problem, planes: int) -> float:
    """About how long a model takes to build and write. Building cannot be interrupted."""
    return coefficients(problem, planes) * SECONDS_A_COEFFICIENT


def require_modest(problem: Problem, planes: int) -> None:
    if (size := coefficients(problem, planes)) > MAX_COEFFICIENTS:
        raise InputError(
            f"a model of this table would have {size:,} coefficients, past the limit of {MAX_COEFFICIENTS:,} "
            "and far past what a solver can close: use --heuristic-only, or name no formulation or solver"
        )


def sample_of(
    problem: Problem, scale: Callable[[Floats], Scaling], *, depth: int = 1, merge: bool = False
) -> Sample:
    """The problem's rows under a scaling such as `standardised`, for a model of `depth` planes.

    With `merge`, equal rows of one class become one row that carries their weight.
    """
    require_modest(problem, depth)
    live = np.flatnonzero(problem.weights > 0)
    X = problem.X[live]
    if not np.ptp(X, axis=0).any():
        raise InputError("every feature is constant, so there is no plane to model")
    first = copies = np.arange(len(live))
    if merge:
        first, copies = distinct_rows(np.column_stack([X, problem.classes[live]]))
    home = np.full(len(problem.X), -1)
    home[live] = copies
    scaling, source = scale(X), live[first]
    return Sample(
        problem,
        scaling,
        scaling.points(X[first]),
        problem.classes[source],
        np.bincount(copies, problem.weights[live]).astype(float),
        problem.row_numbers[source].tolist(),
        source,
        home,
    )
