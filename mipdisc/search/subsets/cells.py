"""The cell bound: branch and bound over subsets of columns that have few values.

Rows that agree on some columns form a *cell*. A rule on those columns gives each cell one label, so it gets
at least the cell's lighter class wrong.

A node is a list of clusters, one for each column of a subset, and stands for every subset that takes its
columns from them. Its bound comes from the cells of all those clusters' columns. Its children split the last
cluster in every way, and count its cells in place of the table's rows.
"""

from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.compiled import kernel
from mipdisc.search.subsets.clusters import Clusters

WORK, NODES, LEAVES = range(3)  # indices into `progress`
MOST_LEAVES = 256  # that are collected before they are searched, best first
KEPT_SHARE = 0.75  # a node's cells are kept for its children if they are this much fewer than its rows


class ClusterStack(NamedTuple):
    """Open nodes."""

    nodes: Ints
    bounds: Floats
    spans: Ints  # where the cells that each node counts start and end
    counted: Mask  # whether the node has its parent's columns, and so its bound
    leaves: Ints  # subsets that the bound does not rule out
    leaf_bounds: Floats


class Cells(NamedTuple):
    """The table's rows, followed by the cells of the current node's ancestors."""

    rows: Ints  # one row of each cell
    weights: Floats  # of either class
    keys: Ints
    slots: Ints  # a hash table of the cells being counted, with -1 for an empty slot
    used: Ints  # the slot of each of those


def workspace_for(clusters: Clusters, size: int) -> tuple[ClusterStack, Cells]:
    count, height = len(clusters.weights), (len(clusters.halves) + 1) * (size + 1)
    stack = ClusterStack(
        np.empty((height, size), np.int64),
        np.empty(height),
        np.empty((height, 2), np.int64),
        np.empty(height, np.bool_),
        np.empty((MOST_LEAVES, size), np.int64),
        np.empty(MOST_LEAVES),
    )
    room = int(count / (1 - KEPT_SHARE)) + count + 1
    rows, weights = np.empty(room, np.int64), np.empty((room, 2))
    rows[:count], weights[:count] = np.arange(count), clusters.weights
    slots = np.full(4 << count.bit_length(), -1)
    return stack, Cells(rows, weights, np.empty(count, np.int64), slots, np.empty(count, np.int64))


@kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _merge(clusters: Clusters, cells: Cells, node: Ints, start: int, end: int) -> int:
    """Merge the cells from `start` to `end` into the node's, after `end`. Returns their count, or -1."""
    keys, rows, combinations = cells.keys[: end - start], cells.rows[start:end], 1.0
    for i in range(len(keys)):
        keys[i] = 0
    for place in range(len(node)):
        if place and node[place] == node[place - 1]:
            continue
        values, codes = clusters.values[node[place]], clusters.codes[node[place]]
        combinations *= values
        if not 0 < combinations < 2.0**62:
            return -1
        for i in range(len(keys)):
            keys[i] = keys[i] * values + codes[np.uint64(rows[i])]
    size = 4
    while size < 4 * len(keys):
        size *= 2
    count, mask = 0, np.uint64(size - 1)
    old, new = cells.weights[start:end], cells.weights[end:]
    for i in range(len(keys)):
        key = keys[i]
        slot = np.uint64(key)
        if combinations > size:
            slot = (slot * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & mask
        while cells.slots[slot] >= 0 and keys[np.uint64(cells.slots[slot])] != key:
            slot = (slot + np.uint64(1)) & mask
        if cells.slots[slot] < 0:
            cells.slots[slot], cells.used[count], keys[count] = count, slot, key
            cells.rows[end + count], new[count, 0], new[count, 1] = rows[i], 0.0, 0.0
            count += 1
        cell = np.uint64(cells.slots[slot])
        new[cell, 0] += old[i, 0]
        new[cell, 1] += old[i, 1]
    for i in range(count):
        cells.slots[np.uint64(cells.used[i])] = -1
    return count


@kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _bound(prices: Floats, weights: Floats) -> float:
    best = 0.0
    for price in prices:
        bound = 0.0
        for i in range(len(weights)):
            negative, positive = price[0] * weights[i, 0], price[1] * weights[i, 1]
            bound += negative if negative < positive else positive
        best = max(best, bound + price[2])
    return best


@kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _split(clusters: Clusters, stack: ClusterStack, top: int, bound: float, start: int, end: int) -> int:
    """Replace the top node by its children, each with its clusters in order. Returns the stack's height."""
    parent = stack.nodes[len(stack.nodes) - 1]
    for place in range(len(parent)):
        parent[place] = stack.nodes[top, place]
    cluster, drawn = parent[len(parent) - 1], 0
    for other in parent:
        drawn += other == cluster
    merge, kept = cluster - len(clusters.halves) - 1, len(parent) - drawn
    left, right = clusters.halves[merge, 0], clusters.halves[merge, 1]
    for from_left in range(max(0, drawn - clusters.sizes[right]), min(drawn, clusters.sizes[left]) + 1):
        child = stack.nodes[top]
        for place in range(len(parent)):
            entering = parent[place] if place < kept else left if place < kept + from_left else right
            while place and child[place - 1] > entering:
                child[place] = child[place - 1]
                place -= 1
            child[place] = entering
        stack.bounds[top], stack.counted[top] = bound, 0 < from_left < drawn
        stack.spans[top, 0], stack.spans[top, 1] = start, end
        top += 1
    return top


@kernel(_nrt=False, no_cfunc_wrapper=True)
def descend(
    clusters: Clusters,
    stack: ClusterStack,
    cells: Cells,
    height: int,
    limit: float,
    progress: Floats,
    work: float,
    stop: Mask,
) -> int:
    """Collect the subsets whose bound is within `limit`, and return the stack's height.

    It stops when the stack is empty, `work` is spent, `stop` is set, or the list of leaves is full.
    """
    size = stack.nodes.shape[1]
    while height and progress[WORK] < work and progress[LEAVES] < MOST_LEAVES and not stop[0]:
        height -= 1
        node, bound = stack.nodes[height], stack.bounds[height]
        start, end = stack.spans[height, 0], stack.spans[height, 1]
        count = -1 if stack.counted[height] else _merge(clusters, cells, node, start, end)
        progress[NODES] += 1
        progress[WORK] += 50
        if count >= 0:
            bound = _bound(clusters.prices, cells.weights[end : end + count])
            progress[WORK] += (end - start) * (4 + size / 2) + count * len(clusters.prices)
            if count <= KEPT_SHARE * (end - start):
                start, end = end, end + count
        if bound > limit:
            continue
        if node[size - 1] > len(clusters.halves):
            height = _split(clusters, stack, height, bound, start, end)
            continue
        leaf = int(progress[LEAVES])
        for place in range(size):
            stack.leaves[leaf, place] = node[place]
        stack.leaf_bounds[leaf] = bound
        progress[LEAVES] += 1
    return height
