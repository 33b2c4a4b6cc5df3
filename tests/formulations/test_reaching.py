"""The tree model's cuts: every real tree keeps them, and they give the relaxation a bound."""

import highspy
import numpy as np
import pytest

import mipdisc
from mipdisc import Problem
from tests import brute
from tests.search.harness import noisy_table


def random_trees(X, y, depth, rng):
    """Random SPS trees, each as the class and the rows of its pure leaves, and the last plane's errors."""
    spaces = brute.half_spaces(X)
    for _ in range(25):
        arriving, leaves = np.ones(len(y), dtype=bool), []
        for gives in rng.integers(2, size=depth - 1):
            pure = spaces[~(spaces & arriving & (y != gives)).any(axis=1)] & arriving
            leaves.append((gives, pure[(pure.sum(axis=1) * rng.random(len(pure))).argmax()]))
            arriving = arriving & ~leaves[-1][1]
        wrong = (spaces != y) & arriving
        yield leaves, wrong[wrong.sum(axis=1).argmin()]


@pytest.mark.parametrize("name", ["strong", "sps"])
@pytest.mark.parametrize("depth", [2, 3, 4])
@pytest.mark.parametrize("seed", range(3))
def test_every_tree_keeps_the_cuts(name, depth, seed):
    X, y = brute.grid_table(seed, rows=20, levels=4)
    rng = np.random.default_rng(seed)
    problem = Problem(X, y, sample_weight=rng.uniform(0.5, 2, len(y)) if seed else None)
    model = mipdisc.build(problem, name, depth=depth, cuts=True)
    assert any(v.ub == 0 for v in model.v.values())
    for leaves, wrong in random_trees(X, y, depth, rng):
        arriving = np.ones(len(y), dtype=bool)
        for level, (gives, taken) in enumerate(leaves, start=1):
            arriving = arriving & ~taken
            model.y[level] = 1 - int(gives)
            for row in model.G:
                assert taken[row] <= model.v[level, row].ub
                model.v[level, row], model.z[level, row] = (
                    int(taken[row]),
                    int(arriving[row] & (y[row] == gives)),
                )
        for row in model.G:
            model.z[depth, row] = int(wrong[row])
        assert min(cut.slack() for cut in model.reaching.values()) >= -1e-9


@pytest.mark.parametrize(
    ("name", "depth", "share"), [("strong", 2, 0.7), ("sps", 2, 0.7), ("strong", 3, 0.3)]
)
def test_an_exported_tree_has_a_root_bound(name, depth, share, tmp_path):
    problem = noisy_table(100, 2)
    model = mipdisc.build(problem, name, depth=depth, cuts=True)
    mipdisc.export(model, tmp_path / "tree.lp")
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(tmp_path / "tree.lp"))
    highs.setOptionValue("solve_relaxation", True)
    highs.run()
    best = mipdisc.fit(problem, depth=depth, time_limit=None).errors
    assert share * best <= highs.getObjectiveValue() <= best
