"""The conflict search against brute force."""

import numpy as np
import pytest

from mipdisc.pipeline.builtin import run_builtin
from mipdisc.problem import Problem
from mipdisc.watch import Watch
from tests.brute import best_plane, grid_table

COLD = {"start": None, "warm": False, "seed": 0, "budget": 1.0, "jobs": 1, "gap": 0.0}


@pytest.mark.parametrize("seed", range(200))
def test_the_search_matches_brute_force(seed):
    X, y = grid_table(seed, rows=11, features=1 + seed % 3)
    weights = np.random.default_rng(seed).uniform(1, 3, len(y)) if seed % 2 else None
    problem = Problem(X, y, sample_weight=weights)
    outcome = run_builtin(problem, Watch(), certificate=None, checkpoint=None, client=None, **COLD)
    best = best_plane(X, y, weights)
    assert (outcome.bound, problem.errors(outcome.rule)) == pytest.approx((best, best))
