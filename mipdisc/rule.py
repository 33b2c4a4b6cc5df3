"""The classifier that the user gets: an ordered list of half-spaces."""

import math
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from mipdisc.arrays import Floats, Ints, Label, Mask, Table
from mipdisc.display import rule_text
from mipdisc.encoding import Column, as_frame, encode
from mipdisc.errors import InputError
from mipdisc.files import PathLike, read_json, require_format, write_json


@dataclass(frozen=True)
class Plane:
    """Gives `label` to the rows with `weights . x > offset`."""

    weights: tuple[float, ...]
    offset: float
    label: Label

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", tuple(float(weight) + 0.0 for weight in self.weights))
        object.__setattr__(self, "offset", float(self.offset) + 0.0)  # adding 0.0 turns -0.0 into 0.0
        if not all(map(math.isfinite, (*self.weights, self.offset))):
            raise InputError("a plane's weights and offset must be finite")


@dataclass(frozen=True)
class Rule:
    """The first plane that takes a row gives its label; a row that none takes gets `otherwise`.

    Each plane has one weight for each of `features`. `columns` says how a table's columns become
    those features; by default each feature is the numeric column of its name.
    """

    features: tuple[str, ...]
    planes: tuple[Plane, ...]
    otherwise: Label
    columns: tuple[Column, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", tuple(self.features))
        object.__setattr__(self, "planes", tuple(self.planes))
        object.__setattr__(self, "columns", tuple(self.columns or map(Column, self.features)))
        if self.features != tuple(name for column in self.columns for name in column.features):
            raise InputError("the rule's features do not match its columns")
        if any(len(plane.weights) != len(self.features) for plane in self.planes):
            raise InputError(f"each plane needs {len(self.features)} weights, one for each feature")

    @property
    def used_columns(self) -> tuple[str, ...]:
        """The table's columns that have a weight other than 0. Prediction needs no others."""
        used = {f for plane in self.planes for f, w in zip(self.features, plane.weights, strict=True) if w}
        return tuple(column.name for column in self.columns if used.intersection(column.features))

    def transform(self, X: Table) -> Floats:
        """The rows of `X` as numbers, in the order of `features`. Unused columns come out as 0."""
        frame = as_frame(X, [column.name for column in self.columns])
        return encode(frame, self.columns, self.used_columns)

    def predict(self, X: Table) -> np.ndarray:
        """A label for each row. A DataFrame's columns are matched by name, an array's by position."""
        labels = [*(plane.label for plane in self.planes), self.otherwise]
        mixed = len({type(label) for label in labels}) > 1
        return np.array(labels, dtype=object if mixed else None)[leaf_of(self, self.transform(X))]

    def to_dict(self) -> dict[str, Any]:
        """The saved form: format 1, or format 2 if the rule keeps categories or medians."""
        document = {
            "format": 1,
            "features": list(self.features),
            "planes": [asdict(plane) | {"weights": list(plane.weights)} for plane in self.planes],
            "otherwise": self.otherwise,
        }
        if any(column != Column(column.name) for column in self.columns):
            columns = [asdict(column) | {"categories": list(column.categories)} for column in self.columns]
            document |= {"format": 2, "columns": columns}
        return document

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> "Rule":
        require_format(document, "rule", newest=2)
        try:
            planes = [Plane(p["weights"], p["offset"], p["label"]) for p in document["planes"]]
            columns = [
                Column(c["name"], tuple(c["categories"]), c["fill"]) for c in document.get("columns", ())
            ]
            return cls(document["features"], tuple(planes), document["otherwise"], tuple(columns))
        except KeyError as error:
            raise InputError(f"this is not a rule: it lacks the key {error}") from error
        except (TypeError, ValueError) as error:
            raise InputError(f"this rule is damaged: {error}") from error

    def save(self, path: PathLike) -> None:
        write_json(path, self.to_dict())

    @classmethod
    def load(cls, path: PathLike) -> "Rule":
        return cls.from_dict(read_json(path, "rule"))

    def __str__(self) -> str:
        return rule_text(self)


def takes(plane: Plane, points: Floats) -> Mask:
    """Which rows have `weights . x > offset`.

    A row within rounding distance of the plane is decided exactly, on the numbers as they are spelled,
    so the answer depends on neither the order of summation nor the other rows.
    """
    weights = np.array(plane.weights)
    scores = points @ weights - plane.offset
    rounding = 4 * (len(weights) + 2) * np.finfo(float).eps
    largest = max(points.max(initial=0.0), -points.min(initial=0.0))
    near = np.flatnonzero(np.abs(scores) <= rounding * (largest * np.abs(weights).sum() + abs(plane.offset)))
    near = near[
        np.abs(scores[near]) < rounding * (np.abs(points[near]) @ np.abs(weights) + abs(plane.offset))
    ]
    taken = scores > 0
    if len(near):
        used = np.flatnonzero(weights)
        distinct, copies = np.unique(points[np.ix_(near, used)], axis=0, return_inverse=True)
        exact, offset = [Fraction(repr(w)) for w in weights[used].tolist()], Fraction(repr(plane.offset))
        sums = [
            sum(w * Fraction(repr(x)) for w, x in zip(exact, row, strict=True)) for row in distinct.tolist()
        ]
        taken[near] = np.array([total > offset for total in sums])[copies.ravel()]
    return taken


def leaf_of(rule: Rule, points: Floats) -> Ints:
    """For each row, the index of the plane that takes it, or the number of planes for `otherwise`."""
    leaves = np.full(len(points), len(rule.planes))
    for index in reversed(range(len(rule.planes))):
        leaves[takes(rule.planes[index], points)] = index
    return leaves
