"""Read a model file that we wrote. HiGHS parses all of it but the SOS constraints, which it does not know."""

import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

import highspy

from mipdisc.errors import InputError

# In both of Pyomo's layouts a set begins with its level, and each member is an indented name and a weight.
_SOS_SECTION = re.compile(rb"^SOS\r?\n.*?(?=^(end|QUADOBJ|ENDATA)\s*$)", re.MULTILINE | re.DOTALL)
_SOS_HEADING = re.compile(r"\S+: S([12])::| S([12]) \S+")


class OrderedSet(NamedTuple):
    """An SOS constraint: at most `level` of the columns are not 0, and those are neighbours in this order."""

    level: int
    columns: list[str]


def quiet_highs() -> highspy.Highs:
    highs = highspy.Highs()
    highs.silent()
    return highs


def read_model(path: Path) -> tuple[highspy.Highs, list[OrderedSet]]:
    """HiGHS with the model loaded, and the SOS constraints that it was not given."""
    text, highs = path.read_bytes(), quiet_highs()
    section = _SOS_SECTION.search(text) if b"\nSOS" in text else None
    if section or not _is_plain(str(path)):
        with tempfile.TemporaryDirectory(prefix="mipdisc-", dir=_plain_folder()) as folder:
            copy = Path(folder, f"model{path.suffix}")
            copy.write_bytes(text.replace(section[0], b"") if section else text)
            status = highs.readModel(str(copy))
    else:
        status = highs.readModel(str(path))
    if status == highspy.HighsStatus.kError:
        raise InputError("the model has a coefficient that is not a number below 1e15, which solvers refuse")
    return highs, _ordered_sets(section[0].decode()) if section else []


def _ordered_sets(section: str) -> list[OrderedSet]:
    found: list[tuple[int, dict[str, float]]] = []
    for line in section.splitlines():
        if heading := _SOS_HEADING.fullmatch(line):
            found.append((int(heading[1] or heading[2]), {}))
        elif line.startswith("  "):
            name, weight = line.replace(":", " ").split()
            found[-1][1][name] = float(weight)
    return [OrderedSet(level, sorted(weights, key=weights.__getitem__)) for level, weights in found]


def _is_plain(path: str) -> bool:
    """On Windows, HiGHS opens only paths in ASCII."""
    return path.isascii() and path.isprintable()


def _plain_folder() -> str | None:
    places = (tempfile.gettempdir(), os.environ.get("PUBLIC", ""), "/tmp")
    return next((place for place in places if _is_plain(place) and os.access(place, os.W_OK)), None)
