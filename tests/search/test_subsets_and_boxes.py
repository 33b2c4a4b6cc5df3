"""Subsets and boxes, with each method forced, against brute force and the conflict search."""

import math
import os

import numpy as np
import pandas as pd
import pytest

import mipdisc
from mipdisc import Problem, datasets
from tests.brute import best_plane, grid_table, recount
from tests.search.harness import (
    SmallTasks,
    assert_proves,
    interrupted_when,
    noisy_table,
    searched,
    tied_table,
)
from tests.search.test_search import awkward_table

SEEDS = int(
    os.environ.get("MIPDISC_SEEDS", "48")
)  # tables of each kind; set it higher after changing a bound


def cold(problem):
    return searched(problem, "boxes")


def random_constraints(rng, features, whole=True):
    """Each side constraint in turn, with some chance, in the words of `best_plane`."""
    drawn = {
        "max_features": int(rng.integers(1, max(2, features))),
        "signs": rng.integers(-1, 2, features),
        "integer_weights": int(rng.integers(1, 3)) if whole else None,
        "rates": tuple(rng.choice([0, 0.2, 0.4, 0.6, 1, 1], 2).tolist()),
    }
    return {name: value for name, value in drawn.items() if rng.random() < 0.45}


def posed(X, y, weights, constraints):
    options = dict(constraints)
    options["signs"] = {f"x{j}": int(sign) for j, sign in enumerate(options.get("signs", ())) if sign}
    options["max_error_rate"] = dict(enumerate(options.pop("rates", ())))
    return Problem(X, np.asarray(y, dtype=int), sample_weight=weights, **options)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_method_matches_brute_force_under_side_constraints(seed):
    X, y, weights = awkward_table(seed)
    constraints = random_constraints(np.random.default_rng(seed), X.shape[1], whole=seed % 8 not in (4, 5))
    if X.shape[1] > 3:
        constraints.pop("signs", None)  # which brute force is slow on
    problem, best = posed(X, y, weights, constraints), best_plane(X, y, weights, **constraints)
    for method in ("boxes",) if "integer_weights" in constraints else ("boxes", "conflicts"):
        result = searched(problem, method)
        assert_proves(result, best)
        assert best == math.inf or recount(result.rule.to_dict(), X, y, weights) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_boxes_match_the_conflict_search(seed):
    X, y, weights = tied_table(seed, rows=400 if seed % 8 == 1 else 90)  # large ties get a frame of their own
    problem = Problem(X, y, sample_weight=weights)
    assert_proves(cold(problem), searched(problem, "conflicts").errors)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_boxes_and_conflicts_agree_under_side_constraints(seed):
    X, y, weights = tied_table(seed, rows=50)
    problem = posed(X, y, weights, random_constraints(np.random.default_rng(seed), X.shape[1], whole=False))
    known, result = searched(problem, "conflicts"), cold(problem)
    if "numerical trouble" in (known.stop_reason, result.stop_reason):
        assert np.abs(X).max() >= 1e5  # only scales that far apart may stop a search
        assert max(known.lower_bound, result.lower_bound) <= min(known.errors, result.errors)
    else:
        assert known.status in ("optimal", "infeasible")
        assert_proves(result, known.errors if known.rule else math.inf)


@pytest.mark.parametrize("seed", range(SEEDS // 12))
def test_pairs_on_six_features_match_the_conflict_search(seed):
    problem = noisy_table(130, 6, seed=seed)
    assert_proves(cold(problem), searched(problem, "conflicts").errors)


@pytest.mark.parametrize("seed", range(SEEDS // 12))
def test_offsets_for_few_valued_columns_miss_no_subset(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=(150, 2)), rng.poisson(0.7, (150, 2)), rng.integers(0, 2, 150)])
    y = X @ rng.normal(size=5) + rng.normal(size=150)
    problem = Problem(X, y > np.median(y), max_features=3, class_weight={True: 2})
    assert_proves(cold(problem), searched(problem, "conflicts").errors)


@pytest.mark.parametrize("seed", range(12))
def test_whole_weights_split_ties_of_values_with_many_digits_exactly(seed):
    X, y = grid_table(seed, rows=40, features=3)
    X[:, 0] = np.array([0.1, 0.2, 0.3, 0.123456789012])[X[:, 0].astype(int)]
    X[:, 1] /= 10
    assert_proves(cold(Problem(X, y, integer_weights=2)), best_plane(X, y, integer_weights=2))


@pytest.mark.parametrize("seed", range(16))
def test_the_cell_bound_misses_no_subset(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 2 + seed % 2, (150, 7)).astype(float)
    y = X @ rng.normal(size=7) + rng.normal(size=150) > 0
    y[:2], weights = (False, True), rng.integers(1, 4, 150)
    constraints = random_constraints(rng, 7) | {"max_features": 3, "integer_weights": 1}
    best = _best_card(X, y, weights, **constraints)
    X = np.column_stack(
        [X, np.ones((150, 7))]
    )  # these add no rule, but make enough subsets for the cell bound
    assert_proves(cold(posed(X, y, weights, constraints)), best)


def _best_card(X, y, weights, max_features, integer_weights, signs=0, rates=(1, 1)):
    """`best_plane` for whole numbers, where floating point is exact and far quicker."""
    cards = np.indices((2 * integer_weights + 1,) * X.shape[1]).reshape(X.shape[1], -1).T - integer_weights
    cards = cards[(np.count_nonzero(cards, axis=1) <= max_features) & (cards * signs >= 0).all(axis=1)]
    above = np.vstack([cards @ X.T > cut for cut in range(-8, 8)])
    alarms, missed = above @ (weights * ~y), ~above @ (weights * y)
    allowed = (alarms <= rates[0] * weights[~y].sum() + 1e-9) & (missed <= rates[1] * weights[y].sum() + 1e-9)
    return (alarms + missed)[allowed].astype(float).min(initial=math.inf)


@pytest.mark.parametrize("seed", range(8))
def test_a_text_column_counts_once(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"a": rng.normal(size=70).round(1), "b": rng.integers(0, 4, 70)})
    table = table.assign(c=rng.choice(list("xyz"), 70), d=rng.choice(list("uvw"), 70))
    y = table.a + (table.c == "x") - (table.d == "u") + rng.normal(size=70) > 0
    signs = {"c=z": "-"} if seed % 2 and "c=z" in Problem(table, y).features else {}
    best = min(
        searched(Problem(rest, y, signs=signs if "c" in rest else {}), "conflicts").errors
        for rest in (table.drop(columns=name) for name in table)
    )
    for columns in (table, table.assign(**{f"constant {j}": 1 for j in range(10)})):  # without and with cells
        assert_proves(cold(Problem(columns, y, max_features=3, signs=signs)), best)


@pytest.mark.parametrize("gap", [1e-6, 1e-11, 1e-12, 3e-13])
def test_rows_that_miss_a_tie_by_more_than_rounding_prune_nothing(gap):
    problem = Problem([[0, 0], [1, 1 - gap], [2, 2], [0, 2], [2, 0]], [0, 1, 0, 0, 1])
    assert cold(problem).lower_bound == 0


@pytest.mark.parametrize("seed", range(12))
def test_far_and_nearly_equal_rows_never_give_a_false_bound(seed):
    """Down to 1e-12. Values that agree to 14 digits count as equal, as the manual says."""
    X, y = grid_table(seed, rows=12, features=2, levels=6)
    if seed % 2:
        X[:4, 0] += 10.0 ** (5 + seed)
    else:
        X[6:] = X[:6] + 10.0 ** (-2 - seed) * np.random.default_rng(seed).normal(size=(6, 2))
    result = cold(Problem(X, y))
    assert result.lower_bound <= best_plane(X, y) <= result.errors


@pytest.fixture(scope="module")
def tall():
    problem = Problem(*datasets.ndc(3_000, 4, 1))
    return problem, cold(problem)


def test_small_tasks_on_threads_give_the_same_optimum_from_a_poor_start(tall):
    problem, known = tall
    poor = problem.rule([(np.array([0.0, 1, 0, 0]), 0.0, True)], False)
    assert_proves(searched(problem, "boxes", poor, client=SmallTasks(3e5, 3)), known.errors)


def test_a_gap_stops_early_with_a_true_bound(tall):
    problem, known = tall
    result = mipdisc.fit(problem, gap=0.2)
    assert (result.status, result.stop_reason) == ("stopped", "gap")
    assert 0.8 * result.errors <= result.lower_bound < known.errors
    assert result.nodes < known.nodes


def test_the_bound_rises_until_ctrl_c():
    result, reports = interrupted_when(
        noisy_table(2_000, 7),
        lambda reports: len({r.bound for r in reports}) > 2,
        warm_start=False,
        client=SmallTasks(3e5),
    )
    assert result.status == "interrupted"
    assert 0 < result.lower_bound < result.errors
    assert any(report.nodes for report in reports)


def test_no_time_still_gives_a_rule(tall):
    result = mipdisc.fit(tall[0], time_limit=0)
    assert (result.status, result.lower_bound) == ("time_limit", 0)
    assert result.errors == tall[0].errors(result.rule)


def test_rows_that_all_cancel_need_no_search():
    problem = Problem([[0, 1], [0, 1], [1, 0], [1, 0]], [0, 1, 0, 1], max_features=1)
    assert_proves(cold(problem), 2)


def test_a_table_that_suits_boxes_still_gets_a_certificate_on_request(tmp_path):
    problem = noisy_table(3_000, 1)
    result = mipdisc.fit(problem, certificate=tmp_path / "proof")
    assert (result.lower_bound, result.certified) == (cold(problem).errors, True)
