"""The kernels of the box search and of the cell bound, one node at a time, against NumPy and SciPy."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from mipdisc import Problem
from mipdisc.deadline import Deadline
from mipdisc.geometry.rows import Rows
from mipdisc.search.boxes import descent
from mipdisc.search.boxes.frames import BoxFrame
from mipdisc.search.boxes.workspace import NUMBER, workspace_for
from mipdisc.search.subsets import cells
from mipdisc.search.subsets.space import SubsetSpace

GO_ON = np.array([False])


class NoisyBox:
    """A box around the best planes of a noisy table, whose axes are the table's own."""

    def __init__(self, seed, rows, features, weighted=False):
        rng = self.rng = np.random.default_rng(seed)
        self.X = rng.normal(size=(rows, features))
        self.y = self.X[:, 0] + rng.normal(0.3 * (seed % 3 - 1), 1.5, rows) > 0
        self.weights = rng.integers(1, 6, rows) * 1.0 if weighted else np.ones(rows)
        centre, half = rng.normal(0, 0.05, features + 1), rng.uniform(0.02, 0.1, features + 1)
        centre[0], half[0], half[-1] = 1.0, 0.0, 0.4
        self.low, self.high = centre - half, centre + half
        scores, reach = self.X @ centre[:-1], np.abs(self.X) @ half[:-1]
        self.lowest, self.highest, self.scores, self.half = scores - reach, scores + reach, scores, half[:-1]

    def bounded(self, limit, pairs=False, caps=(math.inf, math.inf)):
        """The workspace after one node, and whether the box was kept."""
        n = self.X.shape[1]
        rows = replace(Rows.of_arrays(self.X, self.y, self.weights), caps=np.array(caps))
        frame = BoxFrame(np.arange(n), np.zeros(n, dtype=bool), np.zeros((1, n)), np.eye(n))
        space = workspace_for(frame.lay_out(rows)._replace(pairs=pairs))
        descent.plant(space, self.low, self.high, rows.lost)
        progress = np.array([0.0, 0.0, limit, math.inf, -1.0, math.inf])
        return space, descent.descend(*space, 1, progress, 1.0, GO_ON) == 2

    def surely_wrong(self, start, end, buckets):
        """For each bucket of offsets, the weight of the negative rows and of the positive ones."""
        edges = np.linspace(start, end, buckets + 1)[:, None]
        alarms, missed = (self.lowest > edges[1:]) & ~self.y, (self.highest < edges[:-1]) & self.y
        return alarms @ self.weights, missed @ self.weights


@pytest.mark.parametrize("seed", range(6))
def test_a_box_keeps_the_offsets_and_rows_that_numpy_does(seed):
    box = NoisyBox(seed, 300 + 37 * seed, 1 + seed, weighted=seed % 2)
    buckets = 8 + len(box.y) // 8
    errors = sum(box.surely_wrong(box.low[-1], box.high[-1], buckets))
    assert not box.bounded(errors.min() - 0.5)[1]
    (layout, path, *_), is_kept = box.bounded(errors.min() + 3.5)
    assert is_kept
    assert path.bounds[1] == errors.min()
    kept, edges = (
        np.flatnonzero(errors < errors.min() + 4),
        np.linspace(box.low[-1], box.high[-1], buckets + 1),
    )
    start, end = path.low[1, -1], path.high[1, -1]
    assert (start, end) == pytest.approx((edges[kept[0]], edges[kept[-1] + 1]))
    assert start <= edges[kept[0]]
    assert end >= edges[kept[-1] + 1]
    assert path.lost[1].tolist() == np.ravel(box.surely_wrong(start, end, 1)).tolist()
    left = [
        layout.lines[NUMBER, first:][:count]
        for first, count in zip(layout.starts, path.counts[1], strict=True)
    ]
    assert (
        sorted(np.concatenate(left)) == np.flatnonzero((box.highest >= start) & (box.lowest <= end)).tolist()
    )


@pytest.mark.parametrize("side", [0, 1])
def test_a_cap_prunes_a_box_by_its_own_class(side):
    box, caps = NoisyBox(1, 400, 3), [math.inf, math.inf]
    fewest = box.surely_wrong(box.low[-1], box.high[-1], 58)[side].min()
    for spare, is_kept in ((0, True), (-1, False)):
        caps[side] = fewest + spare
        assert box.bounded(1e9, caps=caps)[1] == is_kept


def paired_buckets(box):
    """The offsets' range, and each bucket's bound without pairs and its pairs, in a box that they prune."""
    first_order = box.bounded(1e9)[0].path.bounds[1]
    (_, path, scratch, _), is_kept = box.bounded(first_order + 12.5, pairs=True)
    assert not is_kept
    edges = np.linspace(path.low[1, -1], path.high[1, -1], scratch.buckets[0] + 1)
    return (
        edges,
        sum(box.surely_wrong(edges[0], edges[-1], len(edges) - 1)),
        scratch.paired[0, : len(edges) - 1],
    )


@pytest.mark.parametrize(("seed", "rows"), [(0, 2_000), (1, 2_000), (2, 2_000), (3, 6_000)])
def test_pairs_come_near_a_largest_matching_and_never_pass_it(seed, rows):
    box = NoisyBox(seed, rows, 6)
    edges, _, paired = paired_buckets(box)
    for k in (0, len(paired) // 2, len(paired) - 1):
        near = np.abs(box.scores - edges[k]) < 1
        p, q = near & box.y & (box.highest >= edges[k]), near & ~box.y & (box.lowest <= edges[k + 1])
        reach = sum(h * np.abs(x[p, None] - x[q]) for h, x in zip(box.half, box.X.T, strict=True))
        matched = maximum_bipartite_matching(csr_array(box.scores[p, None] + reach < box.scores[q]))
        most = np.count_nonzero(matched >= 0)
        assert 0.4 * most < paired[k] <= most


@pytest.mark.parametrize("seed", range(6))
def test_no_corner_of_a_box_beats_its_bound_with_weighted_pairs(seed):
    box = NoisyBox(seed, 1_500, 2 + seed % 3, weighted=True)
    edges, wrong, paired = paired_buckets(box)
    corners = np.array(list(itertools.product(*zip(box.low[:-1], box.high[:-1], strict=True)))) @ box.X.T
    fewest = np.array([(((corners > edge) != box.y) @ box.weights).min() for edge in edges])
    assert (wrong + paired <= np.minimum(fewest[:-1], fewest[1:])).all()


@pytest.mark.parametrize("seed", range(4))
def test_the_cell_bound_leaves_exactly_the_subsets_within_the_limit(seed):
    rng = np.random.default_rng(seed)
    table, weights = pd.DataFrame(rng.integers(0, 2 + 3 * seed, (600, 9))), rng.integers(1, 4, 600)
    y = (table[0] + table[4] - table[7] + rng.normal(0, 1 + seed, 600) > seed).to_numpy()
    sides, bounds = pd.DataFrame({"negative": weights * ~y, "positive": weights * y}), {}
    for subset in itertools.combinations(table, 3):
        bounds[subset] = sides.groupby([table[j] for j in subset]).sum().min(axis=1).sum()
    limit = np.median(list(bounds.values())) + 0.25
    problem = Problem(table.to_numpy(), y, sample_weight=weights, max_features=3)
    space = SubsetSpace.of(problem, Rows.of(problem).merged(), 1.0, None)
    clusters = space.with_clusters(Deadline()).clusters
    stack, room = cells.workspace_for(clusters, 3)
    stack.nodes[0], stack.spans[0] = len(clusters.sizes) - 1, (0, len(clusters.weights))
    stack.bounds[0], stack.counted[0], progress = 0.0, False, np.zeros(3)
    assert cells.descend(clusters, stack, room, 1, limit * space.step, progress, math.inf, GO_ON) == 0
    leaves = range(int(progress[cells.LEAVES]))
    found = [(tuple(stack.leaves[leaf]), stack.leaf_bounds[leaf] / space.step) for leaf in leaves]
    assert sorted(found) == [(subset, bound) for subset, bound in bounds.items() if bound <= limit]
