"""Saving a search, and resuming it. A checkpoint is JSON; a certificate's steps lie in a folder beside it.

Format 1 is one object: `format`, `kind` ("mipdisc checkpoint"), `state`, and `digest`, the SHA-256 of `state`
as JSON with sorted keys and no spaces. The digest guards against damage, not against forgery: a checkpoint is
trusted, where a certificate is checked. Bounds and cutoffs are in ticks, without the constant. `state` has

    table         as in a certificate
    certifying    whether steps are collected, in the folder CHECKPOINT.steps
    planes        the best rule's plane, if it has one: the weights, then the offset
    bound         the best bound so far
    proofs        `main`, which would close the table; `proved`, the ladder's last closed rung; and `rung`,
                  its next. Each may be null.

A proof has

    cutoff        the bound that it aims at
    bound         the least bound of the subtrees that it has closed, or null
    open          the nodes that are left, as lists of literals
    branching     false for the first rung, which is the root's bound alone
    nodes, work   what it has cost
    steps         the file of its certificate steps
    written       how many bytes of that file count; later ones are cut off on resuming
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

from mipdisc.certificates.step_files import StepFolder
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.files import (
    PathLike,
    is_stream,
    locked,
    naming,
    read_json,
    require_format,
    require_writable,
    write_json,
)
from mipdisc.search.conflicts.presolve import Presolved
from mipdisc.search.conflicts.proof import Proof
from mipdisc.search.proof_steps import signed_names

Proofs = dict[str, Proof | None]
OF_CONFLICTS, OF_PARTS = 1, 2  # the formats: one for each search


@contextmanager
def reserving(path: PathLike, deadline: Deadline) -> Iterator[None]:
    """Keep other runs off a checkpoint, since each would cut and delete the other's steps."""
    require_writable(path)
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


def saved_format(path: PathLike | None) -> int | None:
    """Which search a checkpoint is of, or None if there is none yet."""
    return _read(Path(path))["format"] if path is not None and Path(path).is_file() else None


def read_state(path: Path, number: int, table: str) -> dict[str, Any] | None:
    """The state in a checkpoint of this format and this table, or None if there is no file yet."""
    if not path.exists():
        return None
    document = _read(path)
    if document["state"]["table"] != table:
        raise InputError(f"the checkpoint {path} is of another table: the rows, labels or weights differ")
    if document["format"] != number:
        other = "without side constraints" if number == OF_PARTS else "by boxes, which have no certificate"
        raise InputError(f"the checkpoint {path} is of a search {other}: name another file")
    return dict(document["state"])


def write_state(path: Path, number: int, state: dict[str, Any]) -> None:
    document = {"format": number, "kind": "mipdisc checkpoint", "digest": _digest(state), "state": state}
    write_json(path, document, indent=None)


def next_save(began: float, ended: float) -> float:
    """When to save again, after a save between these times: often at first, and never for much of the run."""
    return began + max(min(began / 4, 10.0), 30 * (ended - began))


class Checkpoint:
    """The conflict search's checkpoint. Steps go to `folder`, or None if it began without a certificate."""

    def __init__(self, path: PathLike, table: str, certifying: bool) -> None:
        self.path, self.table = Path(path), table
        self.saved = read_state(self.path, OF_CONFLICTS, table)
        if certifying and self.saved and not self.saved["certifying"]:
            raise InputError(f"{path} was begun without a certificate: drop the certificate, or begin again")
        certifying = self.saved["certifying"] if self.saved else certifying
        self.folder = self.path.with_name(f"{self.path.name}.steps") if certifying else None

    def restore(self, presolved: Presolved, folder: StepFolder | None) -> tuple[Proofs, float]:
        """The saved proofs and bound. The saved rule is offered to the presolved."""
        if not self.saved:
            return {}, 0.0
        for *weights, offset in self.saved["planes"]:
            for positive in (True, False):
                presolved.offer(presolved.problem.rule([(np.array(weights), offset, positive)], not positive))
        proofs = {
            name: saved and self._proof(saved, presolved, folder)
            for name, saved in self.saved["proofs"].items()
        }
        return proofs, self.saved["bound"]

    def save(self, presolved: Presolved, proofs: Proofs, bound: float) -> None:
        """Write the steps to disk, and then the checkpoint that counts on them."""
        for proof in proofs.values():
            if proof and proof.steps:
                with naming(proof.steps.path or self.path):
                    proof.steps.sync()
        state = {
            "table": self.table,
            "certifying": self.folder is not None,
            "planes": [[*plane.weights, plane.offset] for plane in presolved.rule.planes],
            "bound": float(bound),
            "proofs": {name: proof and _document(proof, presolved) for name, proof in proofs.items()},
        }
        write_state(self.path, OF_CONFLICTS, state)

    def _proof(self, saved: dict[str, Any], presolved: Presolved, folder: StepFolder | None) -> Proof:
        steps = folder.resumed(Path(saved["steps"]).name, saved["written"]) if folder else None
        if steps and (path := steps.path):
            if not path.exists() or path.stat().st_size < steps.written:
                raise InputError(f"the checkpoint {self.path} needs {path}, which is missing or cut short")
            with naming(path):
                os.truncate(path, steps.written)  # later tasks' subtrees are still open in the checkpoint
        row_of, subtrees = {name: row for row, name in enumerate(presolved.names.tolist())}, []
        for literals in saved["open"]:
            subtrees.append(presolved.root())
            subtrees[-1].sides[[row_of[abs(literal)] for literal in literals]] = np.sign(literals)
        bound = math.inf if saved["bound"] is None else saved["bound"]
        return Proof(
            saved["cutoff"], subtrees, steps, saved["branching"], bound, saved["nodes"], saved["work"]
        )


def _read(path: Path) -> dict[str, Any]:
    document = read_json(path, "checkpoint")
    require_format(document, "checkpoint", newest=OF_PARTS)
    if document.get("kind") != "mipdisc checkpoint":
        raise InputError(f"{path} is not a checkpoint, and will not be overwritten")
    if document.get("digest") != _digest(document.get("state")):
        raise InputError(f"the checkpoint {path} is damaged: its digest does not match")
    return dict(document)


def _document(proof: Proof, presolved: Presolved) -> dict[str, Any]:
    return {
        "cutoff": float(proof.cutoff),
        "bound": None if proof.bound == math.inf else float(proof.bound),
        "branching": proof.branching,
        "nodes": proof.nodes,
        "work": float(proof.work),
        "steps": proof.steps and proof.steps.path and proof.steps.path.name,
        "written": proof.steps.written if proof.steps else 0,
        "open": [signed_names(subtree.sides, presolved.names) for subtree in proof.unfinished],
    }


def _digest(state: Any) -> str:
    return hashlib.sha256(json.dumps(state, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
