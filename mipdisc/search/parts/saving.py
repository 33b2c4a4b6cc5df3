"""Checkpoint format 2: the open parts of a search, each written as its kind and its fields."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from mipdisc.arrays import Ints
from mipdisc.certificates.verification import fingerprint
from mipdisc.errors import InputError
from mipdisc.files import PathLike
from mipdisc.geometry.rebasing import Rebasing
from mipdisc.problem import Problem
from mipdisc.search.boxes.frames import Frame, Tie
from mipdisc.search.checkpoints import OF_PARTS, read_state, write_state
from mipdisc.search.conflicts.tasks import Subtree
from mipdisc.search.parts.boxes import Box
from mipdisc.search.parts.cones import Branch
from mipdisc.search.parts.incumbent import Incumbent
from mipdisc.search.parts.proof import Proof
from mipdisc.search.parts.space import Space
from mipdisc.search.parts.subsets import Clustered, Relaxed, Subset, Subsets

# These names, and those of the classes' fields, are part of the format.
KINDS: dict[str, Any] = {
    "box": Box,
    "branch": Branch,
    "clustered": Clustered,
    "frame": Frame,
    "rebasing": Rebasing,
    "relaxed": Relaxed,
    "subset": Subset,
    "subsets": Subsets,
    "subtree": Subtree,
    "tie": Tie,
}
NAMES = {kind: name for name, kind in KINDS.items()}


class PartCheckpoint:
    """One checkpoint file, of one table under one set of side constraints."""

    def __init__(self, path: PathLike, problem: Problem) -> None:
        self.path, self.table, constraints = Path(path), fingerprint(problem), problem.constraints
        self.question = {
            "first_is_positive": bool(problem.y[0]),
            "column_of": problem.column_of.tolist(),
            "max_features": constraints.max_features,
            "signs": constraints.signs.tolist(),
            "integer_weights": constraints.integer_weights,
            "max_error_rates": list(constraints.max_error_rates),
        }
        self.saved = read_state(self.path, OF_PARTS, self.table)
        if self.saved and self.saved["question"] != self.question:
            raise InputError(f"the checkpoint {path} is of other side constraints, or another positive class")

    @property
    def merges(self) -> Ints | None:
        """The tree of clusters that the saved parts name, if they name any."""
        return np.array(self.saved["merges"], dtype=np.int64) if self.saved and self.saved["merges"] else None

    def restore(self, incumbent: Incumbent) -> tuple[float, int, Proof | None, Proof | None]:
        """The bound, the nodes, the main proof and the schedule's. The rule goes to the incumbent."""
        assert self.saved
        if self.saved["plane"]:
            incumbent.offer_plane(np.array(self.saved["plane"]))
        records: list[Any] = []
        for record in self.saved["records"]:
            given = {name: _value(value, records) for name, value in record["fields"].items()}
            records.append(KINDS[record["kind"]](**given))
        main, scheduled = (
            saved and Proof(saved["cutoff"], _value(saved["open"], records), saved["work"])
            for saved in (self.saved["main"], self.saved["scheduled"])
        )
        return self.saved["proved"], self.saved["nodes"], main, scheduled

    def save(
        self,
        space: Space,
        incumbent: Incumbent,
        proved: float,
        nodes: int,
        main: Proof,
        scheduled: Proof | None,
    ) -> None:
        records = _Records()
        state: dict[str, Any] = {
            name: proof
            and {"cutoff": proof.cutoff, "work": proof.work, "open": records.spell(proof.unfinished)}
            for name, proof in (("main", main), ("scheduled", scheduled))
        }
        state |= {
            "table": self.table,
            "question": self.question,
            "plane": None if incumbent.plane is None else incumbent.plane.tolist(),
            "proved": proved,
            "nodes": nodes,
            "merges": space.clusters and space.clusters.halves.tolist(),
            "records": records.written,
        }
        write_state(self.path, OF_PARTS, state)


class _Records:
    """Each part or frame is written once, after those that it refers to, and is then known by its place."""

    def __init__(self) -> None:
        self.written: list[dict[str, Any]] = []
        self.places: dict[object, int] = {}

    def spell(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.spell(item) for item in value]
        if isinstance(value, np.ndarray):
            return {"type": value.dtype.name, "shape": value.shape, "values": value.ravel().tolist()}
        if type(value) not in NAMES:
            return value
        if value not in self.places:
            # A subtree's other fields only make its search faster.
            names = ["sides", "point"] if isinstance(value, Subtree) else [f.name for f in fields(value)]
            spelt = {name: self.spell(getattr(value, name)) for name in names}
            self.places[value] = len(self.written)
            self.written.append({"kind": NAMES[type(value)], "fields": spelt})
        return {"record": self.places[value]}


def _value(spelt: Any, records: list[Any]) -> Any:
    if isinstance(spelt, list):
        return [_value(item, records) for item in spelt]
    if not isinstance(spelt, dict):
        return spelt
    if "record" in spelt:
        return records[spelt["record"]]
    return np.array(spelt["values"], dtype=spelt["type"]).reshape(spelt["shape"])
