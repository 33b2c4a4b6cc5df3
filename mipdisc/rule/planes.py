"""`Rule` is an ordered list of planes, and `Rule.load` opens a saved rule of any kind."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from mipdisc.arrays import Floats, Ints, Label, Mask
from mipdisc.encoding import Column
from mipdisc.errors import InputError
from mipdisc.files import PathLike, read_json, require_format
from mipdisc.rule.base import BaseRule, above, store_plane
from mipdisc.rule.printing import rule_text

# The other classes of rule, by the "kind" that they save. Each has `read(document, columns)`. They build on
# this module, so the package's __init__ lists them.
KINDS: dict[str, Any] = {}


@dataclass(frozen=True)
class Plane:
    """Gives `label` to the rows with `weights . x > offset`."""

    weights: tuple[float, ...]
    offset: float
    label: Label

    def __post_init__(self) -> None:
        store_plane(self)

    def takes(self, points: Floats) -> Mask:
        return above(np.array(self.weights), self.offset, points)


@dataclass(frozen=True)
class Rule(BaseRule):
    """The first plane that takes a row gives its label; a row that none takes gets `otherwise`.

    Each plane has one weight for each of `features`. `columns` says how a table's columns become
    those features; by default each feature is the numeric column of its name.
    """

    features: tuple[str, ...]
    planes: tuple[Plane, ...]
    otherwise: Label
    columns: tuple[Column, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "planes", tuple(self.planes))
        self._check_features([plane.weights for plane in self.planes])

    @property
    def leaf_labels(self) -> list[Label]:
        return [*(plane.label for plane in self.planes), self.otherwise]

    @property
    def used_features(self) -> list[str]:
        return [
            name for j, name in enumerate(self.features) if any(plane.weights[j] for plane in self.planes)
        ]

    def leaves(self, points: Floats) -> Ints:
        leaves = np.full(len(points), len(self.planes))
        for index in reversed(range(len(self.planes))):
            leaves[self.planes[index].takes(points)] = index
        return leaves

    def scores(self, points: Floats, positive: Label) -> Floats:
        """Each plane's `weights . x - offset`, signed by its label and combined as the rule combines them."""
        gives = np.array([label == positive for label in self.leaf_labels])
        scores = np.full(len(points), np.inf if gives[-1] else -np.inf)
        for plane in reversed(self.planes):
            excess = points @ np.array(plane.weights) - plane.offset
            scores = np.maximum(scores, excess) if plane.label == positive else np.minimum(scores, -excess)
        scores = np.nan_to_num(scores, posinf=1.0, neginf=-1.0)
        # Within rounding of a plane, the rule's exact arithmetic decides the side.
        return np.where(gives[self.leaves(points)], scores.clip(min=np.finfo(float).tiny), scores.clip(max=0))

    def text(self, tallies: Sequence[Any] = ()) -> str:
        return rule_text(self, tallies)

    def to_dict(self) -> dict[str, Any]:
        """The saved form: format 1, or 2 if the rule keeps categories or medians, or 4 if it marks gaps."""
        document = {
            "format": 1,
            "features": list(self.features),
            "planes": [asdict(plane) | {"weights": list(plane.weights)} for plane in self.planes],
            "otherwise": self.otherwise,
        }
        columns = self._saved_columns()
        document |= {"format": 2, **columns} if columns else {}
        return document | {"kind": "planes"} if document["format"] == 4 else document

    @classmethod
    def read(cls, document: dict[str, Any], columns: tuple[Column, ...]) -> Self:
        planes = tuple(Plane(p["weights"], p["offset"], p["label"]) for p in document["planes"])
        return cls(document["features"], planes, document["otherwise"], columns)

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Any:
        """The rule that `to_dict` gave, of whichever kind."""
        require_format(document, "rule", newest=4)
        if document["format"] >= 3 and str(document.get("kind")) not in KINDS:
            raise InputError(f"this rule is of an unknown kind, {document.get('kind')!r}: upgrade mipdisc")
        kind = KINDS[document["kind"]] if document["format"] >= 3 else cls
        try:
            return kind.read(document, tuple(map(Column.from_dict, document.get("columns", ()))))
        except KeyError as error:
            raise InputError(f"this is not a rule: it lacks the key {error}") from error
        except (TypeError, ValueError) as error:
            raise InputError(f"this rule is damaged: {error}") from error

    @classmethod
    def load(cls, path: PathLike) -> Any:
        """The rule that `save` wrote, of whichever kind."""
        return cls.from_dict(read_json(path, "rule"))
