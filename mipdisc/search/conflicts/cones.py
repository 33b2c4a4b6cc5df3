"""The conflict search under side constraints: hard rows confine it to a cone, and classes may have caps."""

from dataclasses import dataclass

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.geometry.rows import Rows
from mipdisc.search.conflicts.table import Table, lay_out
from mipdisc.search.conflicts.tasks import Subtree
from mipdisc.search.conflicts.workspace import Workspace, workspace_for


@dataclass(frozen=True, eq=False)
class Cone:
    """A table that ends with its hard rows, and a root that fixes those as right.

    Attributes:
        lost: The errors that every rule makes outside the table.
    """

    table: Table
    root: Subtree
    lost: float
    space: Workspace

    @classmethod
    def of(
        cls, vectors: Floats, rows: Rows, hard_rows: Floats, step: float, tolerance: float, point: Floats
    ) -> "Cone":
        """`vectors` are the rows as unit vectors, and `point` is a unit direction to start from."""
        is_hard = np.arange(len(vectors) + len(hard_rows)) >= len(vectors)
        weights = np.append(rows.weights, np.full(len(hard_rows), rows.weights.max(initial=step)))
        positive = np.append(rows.positive, np.zeros(len(hard_rows), dtype=bool))
        # The hard rows are a third class with a cap of 0, so that no point outside the cone counts as a rule.
        classes = np.array([~positive & ~is_hard, positive, is_hard]) * weights
        caps = np.append(rows.caps - rows.lost, 0.0)
        table = lay_out(np.vstack([vectors, hard_rows]), weights, step, tolerance)
        table = table._replace(capped=np.ascontiguousarray(classes[caps < np.inf]), caps=caps[caps < np.inf])
        sides = np.asarray((table.capped > table.caps[:, None]).any(axis=0), np.int8)
        return cls(table, Subtree(sides, point), float(rows.lost.sum()), workspace_for(table))
