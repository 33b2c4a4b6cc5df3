"""Simulated annealing over the rows that a hard-margin SVM keeps outside its margin.

A *flip* gives up one support vector, or takes in one row that lies near the margin. The SVM on the kept rows
is then solved again from its last solution, so each state is the best plane for its rows.
"""

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.compiled import kernel
from mipdisc.geometry.least_norm import (
    Literals,
    MarginRows,
    Support,
    clear,
    copy_support,
    cost_of,
    dot,
    release,
    solve,
)
from mipdisc.geometry.margin_frame import KEPT


@kernel(_nrt=False, fastmath={"reassoc", "contract"})
def sort_rows(rows: MarginRows, plane: Floats, literals: Literals) -> tuple[int, float]:
    """List the rows that the plane keeps, and then the others. Returns their count and the objective."""
    count, last, objective = 0, len(literals), cost_of(rows, plane)
    for row in range(len(literals)):
        if dot(rows.vectors[row], plane) >= KEPT:
            literals[count], count = 2 * row, count + 1
        else:
            literals[last - 1], last, objective = 2 * row, last - 1, objective + rows.costs[row]
    return count, objective


@kernel(_nrt=False)
def flip(
    rows: MarginRows,
    support: Support,
    trial: Support,
    lists: Literals,
    urgency: Floats,
    best: Floats,
    temperatures: Floats,
    draws: Floats,
) -> tuple[float, float]:
    """One flip at each temperature, from the SVM on the rows that `support.plane` keeps.

    The best plane that is seen goes into `best`. Returns its objective, and the work in about nanoseconds.

    Args:
        lists: Scratch for two lists of all the rows.
        draws: Three random numbers in [0, 1) for each flip.
    """
    literals, others = lists[0], lists[1]
    count, least = sort_rows(rows, support.plane, literals)
    for j in range(len(best)):
        best[j] = support.plane[j]
    clear(support)
    _, is_kept, work = solve(rows, literals[:count], urgency, support, np.inf)
    count, objective = sort_rows(rows, support.plane, literals)
    for turn in range(len(temperatures) + 1 if is_kept else 0):
        if objective < least:
            least = objective
            for j in range(len(best)):
                best[j] = support.plane[j]
        if turn == len(temperatures) or not support.size[0]:
            break
        allowed = objective - temperatures[turn] * np.log(1 - draws[turn, 0])
        copy_support(support, trial)
        if draws[turn, 1] < 0.5 and count < len(literals):
            _swap(literals, count, _near_row(rows, support.plane, literals, count, 2 * draws[turn, 1]))
            size, gain = count + 1, rows.costs[literals[count] >> 1]
        else:
            place = int(draws[turn, 2] * support.size[0])
            if support.members[place] < 0:
                continue
            for k in range(count):
                if literals[k] == support.members[place]:
                    _swap(literals, k, count - 1)
                    break
            size, gain = count - 1, -rows.costs[support.members[place] >> 1]
            release(rows, trial, place)
        # Most flips are refused at once by this limit. Now and then it is raised, because the new plane may
        # also happen to keep further rows.
        most = allowed - objective + cost_of(rows, support.plane) + gain + abs(gain) * (turn % 8 == 0)
        _, is_kept, spent = solve(rows, literals[:size], urgency, trial, most)
        work += spent + (len(literals) * is_kept + len(literals) - count + 4 * trial.size[0]) * (
            3 + len(best) / 6
        )
        if is_kept:
            kept, value = sort_rows(rows, trial.plane, others)
            if value <= allowed:
                copy_support(trial, support)
                literals, others, count, objective = others, literals, kept, value
    return least, work


@kernel(_nrt=False)
def _swap(literals: Literals, first: int, second: int) -> None:
    literals[first], literals[second] = literals[second], literals[first]


@kernel(_nrt=False, fastmath={"reassoc", "contract"})
def _near_row(rows: MarginRows, plane: Floats, literals: Literals, count: int, draw: float) -> int:
    """The place of a random row that is not kept. Rows near the margin are the likeliest."""
    chosen, least = count, np.inf
    for place in range(count, len(literals)):
        row = literals[place] >> 1
        draw = (draw * 997.0 + 0.618033988749895) % 1.0
        distance = (1 - dot(rows.vectors[row], plane)) / rows.lengths[row] * draw * draw
        if distance < least:
            chosen, least = place, distance
    return chosen
