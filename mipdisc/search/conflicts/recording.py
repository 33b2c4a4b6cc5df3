"""The conflict search's nodes and steps, in the words of certificates and checkpoints."""

from typing import Any

import numpy as np

from mipdisc.arrays import Ints
from mipdisc.certificates.writing import to_line
from mipdisc.search.conflicts.steps import BRANCH, EMPTY, FIX, PACK
from mipdisc.search.conflicts.table import Sides
from mipdisc.search.conflicts.workspace import StepLog


def signed_names(sides: Sides, names: Ints) -> list[int]:
    """The fixed rows' numbers, negative for those fixed wrong."""
    return (sides * names)[sides != 0].tolist()


def sides_of(literals: list[int], names: Ints) -> Sides:
    """The inverse of `signed_names`."""
    return np.isin(names, literals).astype(np.int8) - np.isin(-names, literals).astype(np.int8)


def subtree_line(sides: Sides, names: Ints) -> str:
    return to_line(["subtree", signed_names(sides, names)])


def step_lines(log: StepLog, names: Ints) -> list[str]:
    count, lines = log.length[0], []
    written = np.append(np.column_stack([names, -names]), 0)  # by literal; the padding -1 becomes 0
    kinds, amounts = log.kinds[:count].tolist(), log.amounts[:count].tolist()
    has_conflict = np.isin(kinds, (PACK, FIX, EMPTY))[:, None]
    conflicts = written[np.where(has_conflict, log.members[:count], -1)].tolist()
    packing: list[Any] = []
    for kind, amount, padded in zip(kinds, amounts, conflicts, strict=True):
        conflict = sorted(filter(None, padded))
        if kind == PACK:
            # An amount beyond 14 digits may have been rounded up, which would overload a row.
            packing.append([int(amount) - int(amount) // 10**14, conflict])
        elif kind == BRANCH:
            lines.append(to_line(["branch", int(written[int(amount)])]))
        elif kind in (FIX, EMPTY):
            lines.append(to_line(["fix" if kind == FIX else "empty", conflict]))
        else:
            lines.append(to_line(["leaf", packing]))
            packing = []
    return lines
