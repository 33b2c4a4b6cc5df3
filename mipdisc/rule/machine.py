"""A linear machine: one score for each class, and the highest wins."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mipdisc.arrays import Floats, Ints, Label
from mipdisc.display import WIDTH, leaf_text, printable
from mipdisc.encoding import Column
from mipdisc.errors import InputError
from mipdisc.rule.base import BaseRule, exact_scores, rounding_of
from mipdisc.rule.planes import Plane
from mipdisc.rule.printing import footnotes, sum_lines


@dataclass(frozen=True)
class LinearMachine(BaseRule):
    """Gives the label with the highest `weights . x - offset`, and the first listed on a tie."""

    features: tuple[str, ...]
    classes: tuple[Plane, ...]
    columns: tuple[Column, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "classes", tuple(self.classes))
        self._check_features([entry.weights for entry in self.classes])
        if len(self.classes) < 2 or len(set(self.leaf_labels)) < len(self.classes):
            raise InputError("a machine needs two or more classes, each with a label of its own")

    @property
    def weights(self) -> Floats:
        """A row for each class."""
        return np.array([entry.weights for entry in self.classes])

    @property
    def offsets(self) -> Floats:
        return np.array([entry.offset for entry in self.classes])

    @property
    def leaf_labels(self) -> list[Label]:
        return [entry.label for entry in self.classes]

    @property
    def used_features(self) -> list[str]:
        return [self.features[j] for j in np.flatnonzero(self.weights.any(axis=0))]

    def class_scores(self, points: Floats) -> Floats:
        """A column for each class, in floating point."""
        return points @ self.weights.T - self.offsets

    def leaves(self, points: Floats) -> Ints:
        """A row whose highest scores are within rounding of each other is decided exactly."""
        weights, offsets, scores = self.weights, self.offsets, self.class_scores(points)
        winners = scores.argmax(axis=1)
        doubt = rounding_of(len(self.features)) * (np.abs(points) @ np.abs(weights).T + np.abs(offsets))
        contenders = scores + doubt >= (scores - doubt).max(axis=1, keepdims=True)
        near = np.flatnonzero(contenders.sum(axis=1) > 1)
        if len(near):
            exact = [exact_scores(np.array(c.weights), c.offset, points[near]) for c in self.classes]
            winners[near] = np.argmax(exact, axis=0)
        return winners

    def scores(self, points: Floats, positive: Label) -> Floats:
        """How far the score of `positive` lies above the highest of the others."""
        if positive not in self.leaf_labels:
            return super().scores(points, positive)
        own, scores = self.leaf_labels.index(positive), self.class_scores(points)
        lead = scores[:, own] - np.delete(scores, own, axis=1).max(axis=1)
        return np.where(self.leaves(points) == own, lead.clip(min=np.finfo(float).tiny), lead.clip(max=0))

    def text(self, tallies: Sequence[Any] = ()) -> str:
        lines = ["predict the class with the highest score, and the first of them on a tie:"]
        for index, entry in enumerate(self.classes):
            note = f"  ({leaf_text(tallies[index])})" if tallies else ""
            lines.append(f"    {printable(entry.label)}:{note}")
            terms = sum_lines(self.features, entry.weights, -entry.offset, WIDTH - 8)
            lines += [f"        {line}" for line in terms]
        return "\n".join([*lines, *footnotes(self)])

    def to_dict(self) -> dict[str, Any]:
        classes = [{"label": c.label, "weights": list(c.weights), "offset": c.offset} for c in self.classes]
        document = {"format": 3, "kind": "machine", "features": list(self.features), "classes": classes}
        return document | self._saved_columns()

    @classmethod
    def read(cls, document: dict[str, Any], columns: tuple[Column, ...]) -> Self:
        classes = tuple(Plane(c["weights"], c["offset"], c["label"]) for c in document["classes"])
        return cls(document["features"], classes, columns)
