"""Saving a search, and resuming it. A checkpoint is JSON, and recorded steps lie in a folder beside it.

The file is one object: `format` (3), `kind` ("mipdisc checkpoint"), `state`, and `digest`, the SHA-256 of
`state` as JSON with sorted keys and no spaces. The digest guards against damage, not against forgery: a
checkpoint is trusted, whereas a certificate is checked. Bounds and cutoffs are in ticks. `state` has:

    table              the digest of the table, as in a certificate
    question           the kind of rule, side constraints and prices, which a run that resumes must share
    first_is_positive  whether the first row's class is the positive one
    rules              the best rule, as a list of planes: its weights, its offset, and then whether the plane
                       gives the first row's class. The last plane's other side gets the other class.
    nodes              how many nodes have been expanded
    tracks             by name, each track's `bound`, whether it is `recording` steps, and its `proofs`

A track has up to three proofs: `main`, which aims at the goal; `rung`, the ladder's proof in progress; and
`proved`, the closed proof with the highest bound. A proof has:

    cutoff      the bound that it aims at
    bound       the least bound of the nodes that it has closed, or null
    branching   false for a proof that only bounds the roots
    work        what it has cost
    steps       for each section of a certificate, a file in the folder CHECKPOINT.steps, and how many of its
                bytes count. Later bytes are cut off on resuming.
    open        the nodes that are left, as their space's `dump` writes them

`migrations.py` specifies formats 1 and 2, and turns them into this one.
"""

import hashlib
import json
import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mipdisc.certificates.verification import fingerprint
from mipdisc.certificates.writing import StepFile, StepFolder
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.families.planes import ConvexRegion
from mipdisc.files import (
    PathLike,
    is_stream,
    locked,
    naming,
    read_json,
    require_format,
    write_json,
)
from mipdisc.search.migrations import migrated
from mipdisc.search.proof import Proof
from mipdisc.search.space import Json
from mipdisc.search.state import SearchState
from mipdisc.search.track import ProofTrack, Track

FORMAT, KIND = 3, "mipdisc checkpoint"


@contextmanager
def reserving(path: PathLike, deadline: Deadline) -> Iterator[None]:
    """Keep other runs off a checkpoint, since each would cut and delete the other's steps."""
    if is_stream(path):
        raise InputError(f"the checkpoint {path} must be a file, not a pipe or a device")
    with ExitStack() as lock:
        try:
            lock.enter_context(locked(path, "run"))
        except TimeoutError:
            raise InputError(
                f"the checkpoint {path} is in use by another run: wait for it to end, or name another file"
            ) from None
        except OSError as error:
            deadline.log.alert(
                f"The checkpoint {path} cannot be locked ({error.strerror}): start no other run on it."
            )
        yield


class Checkpoint:
    """One checkpoint file. If the file exists, it must be of this table and this question."""

    def __init__(self, path: PathLike, state: SearchState, *, certifying: bool) -> None:
        self.path, self.state = Path(path), state
        self.steps_folder = self.path.with_name(f"{self.path.name}.steps")
        self._identity = {
            "table": fingerprint(state.problem),
            "question": _question(state),
            "first_is_positive": bool(state.problem.y[0]),
        }
        self._saved = self._read(certifying) if self.path.exists() else None

    def restore(self, tracks: list[Track]) -> None:
        """Offer the saved rule, and give each track its saved bound and proofs."""
        state, saved = self.state, self._saved or {"rules": [], "nodes": 0, "tracks": {}}
        for planes in saved["rules"]:
            first = self._identity["first_is_positive"]
            state.offer_planes(
                [(np.array(weights), offset, gives == first) for *weights, offset, gives in planes]
            )
        state.nodes = saved["nodes"]
        for track in tracks:
            record = saved["tracks"].get(track.name)
            track.bound = record["bound"] if record else track.bound
            if isinstance(track, ProofTrack):
                track.is_resumable = True
                if record and record["proofs"]:
                    track.is_recording = record["recording"]
                    track.resume({name: self._load(track, proof) for name, proof in record["proofs"].items()})

    def save(self, tracks: list[Track]) -> None:
        """Write the steps to disk, and then the checkpoint that counts on them."""
        problem, rule = self.state.problem, self.state.incumbent.rule
        first = problem.labels[int(problem.y[0])]
        planes = (
            [[*plane.weights, plane.offset, plane.label == first] for plane in rule.planes] if rule else []
        )
        state = self._identity | {
            "rules": [planes] if planes else [],
            "nodes": self.state.nodes,
            "tracks": {track.name: self._dump_track(track) for track in tracks},
        }
        document = {"format": FORMAT, "kind": KIND, "digest": _digest(state), "state": state}
        write_json(self.path, document, indent=None)

    def _read(self, certifying: bool) -> dict[str, Any]:
        path, document = self.path, read_json(self.path, "checkpoint")
        require_format(document, "checkpoint", newest=FORMAT)
        if document.get("kind") != KIND:
            raise InputError(f"{path} is not a checkpoint, and will not be overwritten")
        if document.get("digest") != _digest(document.get("state")):
            raise InputError(f"the checkpoint {path} is damaged: its digest does not match")
        if document["state"]["table"] != self._identity["table"]:
            raise InputError(
                f"the checkpoint {path} was made for another table: the rows, labels or weights differ"
            )
        saved = migrated(document["format"], document["state"], self.state)
        begun = {name: track for name, track in saved["tracks"].items() if track["proofs"]}
        # Only the nodes of the plain conflict search mean the same whichever class is the positive one.
        is_symmetric = saved["question"] == {} and begun.keys() <= {"conflicts"}
        is_flipped = saved["first_is_positive"] != self._identity["first_is_positive"]
        if saved["question"] != self._identity["question"] or (is_flipped and not is_symmetric):
            raise InputError(
                f"the checkpoint {path} was made for another kind of rule, other side constraints, other "
                "prices or "
                "another positive class: name another file"
            )
        if certifying and begun and not any(track["recording"] for track in begun.values()):
            raise InputError(
                f"{path} was begun without a certificate: resume it without one, or name a new checkpoint"
            )
        return saved

    def _dump_track(self, track: Track) -> Json:
        if not isinstance(track, ProofTrack):
            return {"bound": float(track.bound), "recording": False, "proofs": {}}
        proofs = {name: self._dump(track, proof) for name, proof in track.proofs.items()}
        return {"bound": float(track.bound), "recording": track.is_recording, "proofs": proofs}

    def _dump(self, track: ProofTrack, proof: Proof) -> Json:
        for file in proof.steps:
            with naming(file.path or self.path):
                file.sync()
        return {
            "cutoff": float(proof.cutoff),
            "bound": None if proof.bound == math.inf else float(proof.bound),
            "branching": proof.branching,
            "work": float(proof.work),
            "steps": [[file.path and file.path.name, file.written] for file in proof.steps],
            "open": track.space.dump(proof.unfinished),
        }

    def _load(self, track: ProofTrack, saved: Json) -> Proof:
        steps = [self._reopened(track.folder, *file) for file in saved["steps"]] if track.folder else []
        nodes = track.space.load(saved["open"], self.state.guide)
        bound = math.inf if saved["bound"] is None else saved["bound"]
        return Proof(saved["cutoff"], nodes, steps, saved["branching"], bound, saved["work"])

    def _reopened(self, folder: StepFolder, name: str, written: int) -> StepFile:
        path = self.steps_folder / Path(name).name
        if not path.exists() or path.stat().st_size < written:
            raise InputError(f"the checkpoint {self.path} needs {path}, which is missing or cut short")
        with naming(path):
            os.truncate(path, written)  # the nodes of later tasks are still open in the checkpoint
        return folder.resumed(path.name, written)


def _question(state: SearchState) -> dict[str, Json]:
    """What sets this question apart from that of one plane without side constraints."""
    problem, family, constraints = state.problem, state.family, state.problem.constraints
    question: dict[str, Json] = {}
    if family.depth > 1:
        question |= {
            "depth": family.depth,
            "inside": list(family.inside) if isinstance(family, ConvexRegion) else None,
        }
    if constraints:
        question |= {
            "column_of": problem.column_of.tolist(),
            "max_features": constraints.max_features,
            "signs": constraints.signs.tolist(),
            "integer_weights": constraints.integer_weights,
            "max_error_rates": list(constraints.max_error_rates),
        }
    for name, linear in (("plane", constraints.plane), ("limits", constraints.limits)):
        if linear:
            question[name] = _digest([numbers.tolist() for numbers in vars(linear).values()])
    if problem.prices:
        question["prices"] = problem.prices.record()
    return question


def _digest(state: Json) -> str:
    return hashlib.sha256(json.dumps(state, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
