"""Writing certificates: lines of JSON, in gzip members that can be appended to one another."""

import gzip
import io
import json
import shutil
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np

from mipdisc.arrays import Ints
from mipdisc.certificates.step_files import StepFile
from mipdisc.files import PathLike, replacing
from mipdisc.search.conflicts.steps import BRANCH, EMPTY, FIX, PACK
from mipdisc.search.conflicts.table import Sides
from mipdisc.search.conflicts.workspace import StepLog

KIND = "mipdisc certificate"
spell = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=str).encode


def signed_names(sides: Sides, names: Ints) -> list[int]:
    """The fixed rows' numbers, negative for those fixed wrong."""
    return (sides * names)[sides != 0].tolist()


def spell_subtree(sides: Sides, names: Ints) -> str:
    return spell(["subtree", signed_names(sides, names)])


def spell_steps(log: StepLog, names: Ints) -> list[str]:
    count, lines = log.length[0], []
    spelled = np.append(np.column_stack([names, -names]), 0)  # by literal; the padding -1 becomes 0
    kinds, amounts = log.kinds[:count].tolist(), log.amounts[:count].tolist()
    has_conflict = np.isin(kinds, (PACK, FIX, EMPTY))[:, None]
    conflicts = spelled[np.where(has_conflict, log.members[:count], -1)].tolist()
    packing: list[Any] = []
    for kind, amount, padded in zip(kinds, amounts, conflicts, strict=True):
        conflict = sorted(filter(None, padded))
        if kind == PACK:
            packing.append(
                [int(amount) - int(amount) // 10**14, conflict]
            )  # larger floats may have been rounded up
        elif kind == BRANCH:
            lines.append(spell(["branch", int(spelled[int(amount)])]))
        elif kind in (FIX, EMPTY):
            lines.append(spell(["fix" if kind == FIX else "empty", conflict]))
        else:
            lines.append(spell(["leaf", packing]))
            packing = []
    return lines


def compressed(lines: list[str]) -> bytes:
    return gzip.compress("".join(line + "\n" for line in lines).encode(), compresslevel=3, mtime=0)


def certificate_parts(header: dict[str, Any], steps: StepFile | None) -> list[BinaryIO]:
    """The header, then a closed proof's steps. With none, the root is a leaf that packs nothing."""
    head = _part({"format": 1, "kind": KIND, **header})
    if steps is None:
        return [head, _part(["subtree", []], ["leaf", []])]
    steps.file.seek(0)
    return [head, steps.file]


def tree_certificate_parts(
    header: dict[str, Any], proofs: Iterable[tuple[list[bool], StepFile]]
) -> list[BinaryIO]:
    """The header of a certificate for several planes, then each shape and its closed proof's steps."""
    parts = [_part({"format": 2, "kind": KIND, **header})]
    for shape, steps in proofs:
        steps.file.seek(0)
        parts += [_part(["shape", shape]), steps.file]
    return parts


def _part(*records: Any) -> BinaryIO:
    return io.BytesIO(compressed([spell(record) for record in records]))


def write_certificate(path: PathLike, parts: list[BinaryIO]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        for part in parts:
            shutil.copyfileobj(part, file)
