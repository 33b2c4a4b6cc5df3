"""The open nodes of a `SubsetSpace`, as checkpoints of formats 2 and 3 hold them.

`records` lists the nodes and the frames that they use. Each is written once, as `kind` and `fields`, after
the records that it refers to. `open` lists the open nodes, the next one last. A value is a plain JSON value,
a list of values, a reference `{"record": place}`, or an array `{"type", "shape", "values"}`.

`column_of` gives each feature's column.
Columns and features count from 0. Rows count from 0 in the order of `Rows.merged`, on the node's features.
Bounds are in ticks. The kinds and their fields are:

    subsets     Every subset that adds some of the columns `others` to the columns `chosen`.
    clustered   Every subset with one column from each of `clusters`. The columns are the first clusters, and
                each pair in the checkpoint's `merges` makes the next one. `bound` holds for all of them.
    subset      The planes on `columns`, with their `bound`, and the `stage` of relaxation that comes next.
    relaxed     A relaxation of the subset `then`, whose open nodes are `parts`. If they hold a rule that
                beats the cutoff, or need more work than `allowance`, `then` is searched in their place.
    branch      The planes on `features` that agree with `subtree`.
    subtree     `sides` is 1 for a row fixed right, -1 for one fixed wrong and 0 for a free one. It ends with
                a 1 for each sign. `point` is a direction to start from.
    vectors     The planes on `features` with whole weights from `low` to `high`, under linear constraints.
    box         The planes between `low` and `high` in `frame`, with their `bound`.
    frame       Coordinates for the planes on `features`. Rows that agree on the `grouped` features share an
                offset. A row's coordinates are its other features, less its group's line of `centres`, times
                `basis`. `max_weight` is the largest whole weight, or 0. `tie` is null or a tie.
                `rebasing` is null or absent, or it changes the features first.
    rebasing    The `origins`, `terms` and `noise` of an exact change of coordinates: see `Rebasing`.
    tie         The frame holds only these `rows`, which lie on the plane `anchor` of the frame `outer`.
                `lost` is each class's wrong weight among the other rows, and `signs` the signs still open.
"""

from typing import Any, TypeAlias

import numpy as np

from mipdisc.geometry.rebasing import Rebasing
from mipdisc.search.boxes.box import Box
from mipdisc.search.boxes.frames import BoxFrame, Tie
from mipdisc.search.conflicts.subtrees import Subtree
from mipdisc.search.space import Json
from mipdisc.search.subsets.nodes import Branch, Clustered, PlaneNode, Relaxed, Subset, Subsets
from mipdisc.search.subsets.vectors import Vectors

# Each kind's class, and its fields in the order of that class's arguments.
Kinds: TypeAlias = dict[str, tuple[type, tuple[str, ...]]]
KINDS: Kinds = {
    "subsets": (Subsets, ("chosen", "others")),
    "clustered": (Clustered, ("clusters", "bound")),
    "subset": (Subset, ("columns", "bound", "stage")),
    "relaxed": (Relaxed, ("parts", "then", "allowance")),
    "branch": (Branch, ("features", "subtree")),
    "subtree": (Subtree, ("sides", "point")),
    "vectors": (Vectors, ("features", "low", "high")),
    "box": (Box, ("frame", "low", "high", "bound")),
    "frame": (BoxFrame, ("features", "grouped", "centres", "basis", "max_weight", "tie", "rebasing")),
    "rebasing": (Rebasing, ("origins", "terms", "noise")),
    "tie": (Tie, ("outer", "rows", "lost", "signs", "anchor")),
}


def write_nodes(nodes: list[PlaneNode], kinds: Kinds) -> dict[str, Json]:
    kind_of = {cls: kind for kind, (cls, _) in kinds.items()}
    records: list[Json] = []
    places: dict[int, int] = {}

    def to_json(value: Any) -> Json:
        if isinstance(value, list):
            return [to_json(item) for item in value]
        if isinstance(value, np.ndarray):
            return {"type": value.dtype.name, "shape": value.shape, "values": value.ravel().tolist()}
        if type(value) not in kind_of:
            return value
        if id(value) not in places:
            kind = kind_of[type(value)]
            fields = {
                name: to_json(field)
                for name, field in zip(kinds[kind][1], vars(value).values(), strict=False)
            }
            places[id(value)] = len(records)
            records.append({"kind": kind, "fields": fields})
        return {"record": places[id(value)]}

    return {"open": to_json(nodes), "records": records}


def read_nodes(saved: Json, kinds: Kinds) -> list[PlaneNode]:
    records: list[Any] = []

    def from_json(value: Json) -> Any:
        if isinstance(value, list):
            return [from_json(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "record" in value:
            return records[value["record"]]
        return np.array(value["values"], dtype=value["type"]).reshape(value["shape"])

    for record in saved["records"]:
        cls, names = kinds[record["kind"]]
        records.append(cls(*(from_json(record["fields"].get(name)) for name in names)))
    return list(from_json(saved["open"]))
