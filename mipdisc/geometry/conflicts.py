"""Conflicts: sets of rows that no plane gets all right."""

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.geometry.conflict_lp import solve_conflict


def find_conflicts(rows: Floats, targets: Ints, costs: Floats) -> list[Ints]:
    """For each target, the conflict with the other rows that has the least cost-weighted multipliers.

    `rows` are a frame's unit rows and `costs` are positive; jitter them against degeneracy. Each conflict
    is a sorted array of row indices, its target included. A target that is in no conflict, or whose LP
    fails numerically, adds nothing to the list.
    """
    columns = np.array(rows.T, dtype=float, order="C")
    members, ray = np.empty(len(columns), dtype=np.int64), np.empty(len(columns))
    conflicts = []
    for target in targets:
        slacks = np.array(costs, dtype=float)
        slacks[target] = np.inf
        size = solve_conflict(columns, slacks, columns[:, target].copy(), members, ray)
        if size > 0:
            conflicts.append(np.sort(np.append(members[:size], target)))
    return conflicts
