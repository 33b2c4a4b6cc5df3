"""What the driver does for every space: little wasted work, a bound at any time, and a choice of method."""

import numpy as np
import pytest

import mipdisc
from mipdisc.datasets import ndc
from tests.search.harness import SmallTasks, assert_proves, noisy_table, searched

# A question, and its errors and the nodes that it took on one thread. The count depends on the processor's
# rounding, so some more nodes are allowed.
NODE_COUNTS = {
    "conflicts": (lambda: noisy_table(200, 7), {}, 31, 215),
    "boxes": (lambda: mipdisc.Problem(*ndc(5_000, 5, 1)), {}, 195, 298001),
    "subsets": (lambda: mipdisc.Problem(*ndc(1_500, 8, 3), max_features=3), {}, 297, 12209),
    "trees": (lambda: noisy_table(150, 5), {"depth": 2}, 22, 2124),
}


@pytest.mark.parametrize("name", NODE_COUNTS)
def test_a_search_visits_about_as_many_nodes_as_it_did(name):
    problem, options, errors, nodes = NODE_COUNTS[name]
    result = mipdisc.fit(problem(), time_limit=None, **options)
    assert (result.status, result.errors) == ("optimal", errors)
    assert result.nodes <= 1.3 * nodes


@pytest.mark.parametrize(
    ("problem", "options"),
    [
        (noisy_table(200, 7), {}),
        (noisy_table(3_000, 4), {}),
        (noisy_table(150, 5), {"depth": 2}),
    ],
    ids=["conflicts", "boxes", "trees"],
)
def test_a_search_that_is_stopped_just_before_its_proof_has_most_of_the_bound(problem, options):
    whole = SmallTasks(2e6, tasks=10**9)
    best = mipdisc.fit(problem, client=whole, time_limit=None, **options)
    nearly = SmallTasks(2e6, tasks=0.9 * (10**9 - whole.tasks_left))
    result = mipdisc.fit(problem, client=nearly, time_limit=None, **options)
    assert result.status == "stopped"
    assert 0.4 * best.errors <= result.lower_bound < best.errors


def test_the_other_method_closes_a_table_on_which_the_first_is_held_up():
    """Boxes look cheaper here, but the whole numbers and the heavy rows give them very many ties."""
    rng = np.random.default_rng(0)
    X = np.c_[rng.integers(1, 5, (900, 4)), rng.integers(20, 90, 900)]
    y = X @ [1, 0.5, 0.5, 0.1, 0.04] + rng.normal(size=900) > 7.5
    weights = np.ones(900)
    weights[np.flatnonzero(y != (X @ [1, 0.5, 0.5, 0.1, 0.04] > 7.5))[:3]] = 900
    problem = mipdisc.Problem(X, y, sample_weight=weights)
    assert_proves(mipdisc.fit(problem, time_limit=None), searched(problem, "conflicts").errors)


@pytest.mark.parametrize("options", [{}, {"depth": 2}, {"max_features": 2}], ids=str)
def test_every_search_leaves_its_planes_unpolished_on_request(options):
    problem = noisy_table(60, 3)
    raw, polished = (mipdisc.fit(problem.X, problem.y, polish=on, **options) for on in (False, True))
    assert raw.errors == polished.errors
    assert max(map(abs, polished.rule.planes[0].weights)) == 1 != max(map(abs, raw.rule.planes[0].weights))
