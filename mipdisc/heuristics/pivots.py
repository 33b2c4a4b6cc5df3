"""The vertex walk's inner loop: simplex pivots, each to a random vertex that favours few errors.

Row i is right at a point v when its slack, a_i . v - b_i, is not negative, and tight when that is 0. The
point moves in the hyperplane that is perpendicular to where it began, so d - 1 tight rows make a vertex.
Edge k keeps every tight row tight but the k-th. Along an edge each slack changes at a rate, and a crossing
is where one passes 0. A step draws one crossing and pivots its row in.

Losses are kept for three groups: the negative class, the positive class and the hard rows.

The kernels use plain loops throughout, since array expressions take Numba far longer to compile.
"""

import math

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Floats, Ints
from mipdisc.compiled import kernel

FREE = -1  # an edge that no row has replaced yet
TIGHT = 1e300  # the slack that marks a tight row: it is right, and never crosses
HARD_ROW_COST = 1e6  # the energy of a violated hard row, as a multiple of the temperature
UNLIKELY = 12.0  # a vertex this many temperatures above the best on its line is never drawn
FAST = {"contract", "reassoc", "nsz", "arcp"}

helper = kernel(fastmath=FAST, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@helper
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for j in range(len(left)):
        total += left[j] * right[j]
    return total


@helper
def project(columns: Floats, vector: Floats, out: Floats) -> None:
    """out = vector @ columns, four columns a pass to spare the stores."""
    size, odd = len(vector), len(vector) % 4
    for i in range(len(out)):
        out[i] = 0.0
    for j in range(odd):
        a = vector[j]
        for i in range(len(out)):
            out[i] += a * columns[j, i]
    for block in range(size // 4):
        j = odd + 4 * block
        a, b, c, d = vector[j], vector[j + 1], vector[j + 2], vector[j + 3]
        p, q, r, s = columns[j], columns[j + 1], columns[j + 2], columns[j + 3]
        for i in range(len(out)):
            out[i] += a * p[i] + b * q[i] + c * r[i] + d * s[i]


@helper
def crossings_within(slack: Floats, rate: Floats, radius: float, found: NDArray[np.uint32]) -> int:
    """List the rows that cross within `radius` of the point. No branch depends on the data."""
    count = np.uint64(0)
    for i in range(len(slack)):
        found[count] = i
        count += np.uint64(abs(slack[i]) < radius * abs(rate[i]))
    return np.int64(count)  # type: ignore[return-value]


@helper
def sort_crossings(
    slack: Floats, rate: Floats, found: NDArray[np.uint32], count: int, radius: float,
    tally: Ints, times: Floats, order: Ints,
) -> None:  # fmt: skip
    """Sort the crossings along the line: a counting sort, which leaves an insertion sort little to do."""
    buckets = 2 * count
    scale = 0.499999 * buckets / radius
    for bucket in range(buckets + 1):
        tally[bucket] = 0
    for c in range(count):
        tally[int((radius - slack[found[c]] / rate[found[c]]) * scale) + 1] += 1
    for bucket in range(buckets):
        tally[bucket + 1] += tally[bucket]
    for c in range(count):
        row = found[c]
        bucket = int((radius - slack[row] / rate[row]) * scale)
        order[tally[bucket]] = row
        tally[bucket] += 1
    for c in range(count):
        entrant, place = order[c], c
        time = -slack[entrant] / rate[entrant]
        while place and times[place - 1] > time:
            times[place], order[place] = times[place - 1], order[place - 1]
            place -= 1
        times[place], order[place] = time, entrant


@helper
def _losses_along(
    slack: Floats, rate: Floats, costs: Floats, order: Ints, count: int, loss: Floats, losses: Floats
) -> None:
    """Each group's loss at each crossing, where the crossing row is right."""
    first, second, hard = loss[0], loss[1], loss[2]
    for c in range(count):  # step back to before the first crossing
        row = order[c]
        change = (rate[row] > 0) * 1.0 - (slack[row] < 0) * 1.0
        first += change * costs[row, 0]
        second += change * costs[row, 1]
        hard += change * costs[row, 2]
    for c in range(count):
        row = order[c]
        gained = (rate[row] > 0) * 1.0
        losses[c, 0] = first - gained * costs[row, 0]
        losses[c, 1] = second - gained * costs[row, 1]
        losses[c, 2] = hard - gained * costs[row, 2]
        first += (1 - 2 * gained) * costs[row, 0]
        second += (1 - 2 * gained) * costs[row, 1]
        hard += (1 - 2 * gained) * costs[row, 2]


@helper
def normalise(vector: Floats) -> None:
    length = math.sqrt(dot(vector, vector))
    for j in range(len(vector)):
        vector[j] /= length


@helper
def draw(energies: Floats, count: int, uniform: float) -> int:
    """An index, with probability proportional to exp(-energy); FREE if every energy is infinite."""
    least, total = math.inf, 0.0
    for c in range(count):
        least = min(least, energies[c])
    for c in range(count):
        if energies[c] < least + UNLIKELY:
            total += math.exp(least - energies[c])
        energies[c] = total
    for c in range(count):
        if energies[c] > uniform * total:
            return c
    return FREE


@helper
def pivot(edges: Floats, leaving: int, row: Floats) -> None:
    """Make every other edge keep `row` tight."""
    along = dot(row, edges[leaving])
    for k in range(len(edges)):
        if k != leaving:
            factor = dot(row, edges[k]) / along
            for j in range(len(row)):
                edges[k, j] -= factor * edges[leaving, j]


@helper
def advance(values: Floats, time: float, rates: Floats, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = values[i] + time * rates[i]


@helper
def shift(values: Floats, time: float, rates: Floats) -> None:
    for i in range(len(values)):
        values[i] += time * rates[i]


@kernel(fastmath=FAST)
def walk(
    rows: Floats, columns: Floats, slack: Floats, costs: Floats, loss: Floats, caps: Floats,
    edges: Floats, reach: float, span: int, temperatures: Floats, uniforms: Floats, penalty: float,
) -> tuple[Floats, Floats, float]:  # fmt: skip
    """Take a step for each temperature. Returns the moves to the last and the best vertex, and `penalty`.

    `costs` holds each row's weight under its group, and `loss` each group's errors at the start. A step
    weighs about `span` crossings, none farther than `reach` from the start. Errors past `caps` cost
    `penalty` times more, which rises while the walk is past them and falls while it is not.
    """
    size, most = len(slack), 4 * span
    move, best, rate = np.zeros(len(columns)), np.zeros(len(columns)), np.zeros(size)
    times, energies, losses = np.zeros(most), np.zeros(most), np.empty((most, 3))
    tight, order, tally = (
        np.empty(len(edges), np.int64),
        np.empty(most, np.int64),
        np.empty(2 * most + 2, np.int64),
    )
    found = np.empty(size + 1, np.uint32)
    for k in range(len(edges)):
        tight[k] = FREE
    least_excess, least_errors, next_radius = math.inf, math.inf, reach * min(1.0, span / size)
    for step in range(len(temperatures)):
        k = step if step < len(edges) else int(uniforms[step, 0] * len(edges))
        edge, leaving, coldness = edges[k], tight[k], 1 / temperatures[step]
        normalise(edge)
        project(columns, edge, rate)
        if leaving != FREE:
            slack[leaving] = 0.0
        radius = next_radius
        count = crossings_within(slack, rate, radius, found)
        next_radius = min(next_radius * (1.15 if count < span else 0.87), 2 * reach)
        while count > most:
            radius *= 0.25
            count = crossings_within(slack, rate, radius, found)
        sort_crossings(slack, rate, found, count, radius, tally, times, order)
        _losses_along(slack, rate, costs, order, count, loss, losses)
        room, outward = reach * reach - dot(move, move), 2 * dot(move, edge)
        for c in range(count):
            errors = losses[c, 0] + losses[c, 1]
            excess = max(0.0, losses[c, 0] - caps[0]) + max(0.0, losses[c, 1] - caps[1])
            violated = losses[c, 2]
            energies[c] = (errors + penalty * excess) * coldness + HARD_ROW_COST * (1 + penalty) * violated
            if times[c] * (times[c] + outward) > room:
                energies[c] = math.inf
            elif losses[c, 2] < 0.5 and (
                excess < least_excess or (excess == least_excess and errors < least_errors)
            ):
                least_excess, least_errors = excess, errors
                advance(move, times[c], edge, best)
        chosen = draw(energies, count, uniforms[step, 1])
        if chosen != FREE:
            for group in range(3):
                loss[group] = losses[chosen, group]
            tight[k] = order[chosen]
        if tight[k] != leaving:
            shift(move, times[chosen], edge)
            shift(slack, times[chosen], rate)
            pivot(edges, k, rows[tight[k]])
        if tight[k] != FREE:
            slack[tight[k]] = TIGHT
        over_caps = loss[0] > caps[0] or loss[1] > caps[1]
        penalty = min(penalty * 1.02, 1e9) if over_caps else max(penalty * 0.98, 0.05)
    return move, best, penalty
