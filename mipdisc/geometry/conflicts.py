"""Conflicts: sets of rows that no plane gets all right."""

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.geometry.conflict_lp import solve_conflict
from mipdisc.geometry.separation import separate

WHOLE = 1e-6  # a value this near to 0 or 1 counts as that number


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


def violated_conflicts(rows: Floats, values: Floats, most: int, rng: np.random.Generator) -> list[Ints]:
    """Up to `most` conflicts over which the values sum to less than 1, the most violated first.

    Whether the rows at 0 conflict is decided outright. Other conflicts are sought from the rows that a good
    direction gets wrong, since every conflict holds one of those.
    """
    open_rows, held = np.flatnonzero(values < 1 - WHOLE), np.flatnonzero(values <= WHOLE)
    direction, first = separate(rows[held]) if len(held) else (None, None)
    found = [] if first is None else [np.sort(held[first])]
    if most > len(found) and len(open_rows):
        candidates, own = rows[open_rows], values[open_rows]
        guide = (
            np.linalg.lstsq(candidates * (1 - own)[:, None], 1 - own)[0] if direction is None else direction
        )
        wrong = np.flatnonzero(candidates @ guide <= 0)
        targets = wrong[np.argsort(own[wrong], kind="stable")[: 2 * most]]
        costs = own + rng.uniform(0.001, 0.01, len(own))
        found += [open_rows[conflict] for conflict in find_conflicts(candidates, targets, costs)]
    violated = {each.tobytes(): each for each in found if values[each].sum() < 1 - 1e-3}
    return sorted(violated.values(), key=lambda conflict: values[conflict].sum())[:most]
