"""What every kind of rule has in common, and the exact test of which side of a plane a row is on."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from mipdisc.arrays import Floats, Ints, Label, Mask, Table
from mipdisc.display import text_html
from mipdisc.encoding import Column, as_frame, encode
from mipdisc.errors import InputError
from mipdisc.files import PathLike, write_json
from mipdisc.rule.sql import rule_sql


class BaseRule(ABC):
    """A classifier that sends each row to one of its leaves, and gives it that leaf's label.

    `columns` says how a table's columns become the numbers that are named in `features`.
    """

    features: tuple[str, ...]
    columns: tuple[Column, ...]

    @property
    @abstractmethod
    def leaf_labels(self) -> Sequence[Label]: ...

    @property
    @abstractmethod
    def used_features(self) -> Collection[str]: ...

    @abstractmethod
    def leaves(self, points: Floats) -> Ints:
        """The leaf of each row of a matrix from `transform`, as a position in `leaf_labels`."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The saved form."""

    @abstractmethod
    def text(self, tallies: Sequence[Any] = ()) -> str:
        """The printed form, with the training rows at each leaf if `tallies` are given."""

    @property
    def used_columns(self) -> tuple[str, ...]:
        """The table's columns that the rule depends on. Prediction needs no others."""
        used = set(self.used_features)
        return tuple(column.name for column in self.columns if used.intersection(column.features))

    @property
    def width(self) -> int:
        """The number of columns that `max_features` limits."""
        return len(self.used_columns)

    def scores(self, points: Floats, positive: Label) -> Floats:
        """Above 0 exactly for the rows that get the label `positive`, and higher where that is surer."""
        return np.array([1.0 if label == positive else -1.0 for label in self.leaf_labels])[
            self.leaves(points)
        ]

    def transform(self, X: Table) -> Floats:
        """The rows of `X` as numbers, in the order of `features`. Unused columns come out as 0."""
        frame = as_frame(X, [column.name for column in self.columns])
        return encode(frame, self.columns, self.used_columns)

    def predict(self, X: Table) -> np.ndarray:
        """A label for each row. A data frame's columns are matched by name, an array's by position."""
        labels = self.leaf_labels
        mixed = len({type(label) for label in labels}) > 1
        return np.array(labels, dtype=object if mixed else None)[self.leaves(self.transform(X))]

    def save(self, path: PathLike) -> None:
        """Write the rule as JSON, for `Rule.load`."""
        write_json(path, self.to_dict())

    def to_sql(self, gives: str = "label", dialect: str | None = None) -> str:
        """One SQL expression over the table's columns.

        Args:
            gives: "label"; or, for a card, "score" or "risk".
            dialect: "sqlite", "duckdb", "postgres" or "mysql", which is also MariaDB's. By default the
                expression runs on the first three, and MySQL refuses it.
        """
        return rule_sql(self, gives, dialect)

    def __str__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return text_html(self.text())

    def _check_features(self, weights: Sequence[Sequence[float]]) -> None:
        """Store `features` and `columns` as tuples, and check them against each other and these weights."""
        object.__setattr__(self, "features", tuple(self.features))
        object.__setattr__(self, "columns", tuple(self.columns or map(Column, self.features)))
        if self.features != tuple(name for column in self.columns for name in column.features):
            raise InputError("the rule's features do not match its columns")
        if any(len(row) != len(self.features) for row in weights):
            raise InputError(f"each plane needs {len(self.features)} weights, one for each feature")

    def _saved_columns(self) -> dict[str, Any]:
        """The key `columns`, if the rule keeps categories or medians. Features for gaps need format 4."""
        if all(column == Column(column.name) for column in self.columns):
            return {}
        saved: dict[str, Any] = {"columns": [column.to_dict() for column in self.columns]}
        return saved | {"format": 4} if any(column.marks_gaps for column in self.columns) else saved


def store_plane(plane: Any) -> None:
    """Make a frozen dataclass's `weights` and `offset` plain, finite floats."""
    object.__setattr__(plane, "weights", tuple(float(weight) + 0.0 for weight in plane.weights))
    object.__setattr__(plane, "offset", float(plane.offset) + 0.0)  # adding 0.0 turns -0.0 into 0.0
    if not all(map(math.isfinite, (*plane.weights, plane.offset))):
        raise InputError("a plane's weights and offset must be finite")


def above(weights: Floats, offset: float, points: Floats) -> Mask:
    """Which rows have `weights . x > offset`.

    A row within rounding distance of the plane is decided exactly, on the numbers as they are spelled,
    so the answer depends on neither the order of summation nor the other rows.
    """
    scores = points @ weights - offset
    rounding = rounding_of(len(weights))
    largest = max(points.max(initial=0.0), -points.min(initial=0.0))
    near = np.flatnonzero(np.abs(scores) <= rounding * (largest * np.abs(weights).sum() + abs(offset)))
    near = near[np.abs(scores[near]) < rounding * (np.abs(points[near]) @ np.abs(weights) + abs(offset))]
    is_above = scores > 0
    if len(near):
        is_above[near] = exact_scores(weights, offset, points[near]) > 0
    return is_above


def wrong_or_on_plane(plane: Floats, points: Floats, positive: Mask) -> Mask:
    """The rows whose signed score is 0 or less, decided exactly. The offset comes last in `plane`."""
    weights, offset = plane[:-1], float(plane[-1])
    return ~np.where(positive, above(weights, offset, points), above(-weights, -offset, points))


def rounding_of(terms: int) -> float:
    """The most that rounding changes a score, as a share of the sum of its terms' sizes."""
    return float(4 * (terms + 2) * np.finfo(float).eps)


def exact_scores(weights: Floats, offset: float, points: Floats) -> np.ndarray:
    """Each row's `weights . x - offset` as a fraction, from the numbers as they are spelled."""
    used = np.flatnonzero(weights)
    distinct, copies = np.unique(points[:, used], axis=0, return_inverse=True)
    exact, limit = [Fraction(repr(w)) for w in weights[used].tolist()], Fraction(repr(float(offset)))
    sums = [sum(w * Fraction(repr(x)) for w, x in zip(exact, row, strict=True)) for row in distinct.tolist()]
    return np.array([total - limit for total in sums], dtype=object)[copies.ravel()]
