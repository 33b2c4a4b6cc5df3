"""Every formulation on every solver, against brute force."""

import numpy as np
import pytest

from mipdisc import MipdiscWarning, Problem, build, fit, solve
from mipdisc.solvers import ADAPTERS
from tests import brute
from tests.mips import assert_truthful, clouds, only, quietly

SINGLE = ["lw", "lwtight", "glover1", "rlp", "strong", "sps", "glen"]


def seed_for(*names):
    """A different table for each case, at no cost in cases."""
    return sum(map(ord, "".join(names)))


@quietly
@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize("name", SINGLE)
def test_claims_are_true_on_tables_full_of_ties(name, solver, warm):
    seed = seed_for(name, solver) + warm
    X, y = brute.grid_table(seed)
    weights = np.random.default_rng(seed).integers(1, 4, len(y))
    result = fit(X, y, sample_weight=weights, formulation=name, solver=solver, warm_start=warm, budget=0.05)
    assert_truthful(result, X, y, brute.best_plane(X, y, weights), weights)
    assert result.status in ("optimal", "optimal_for_model", "heuristic")


@quietly
@pytest.mark.parametrize("seed", range(4))
def test_strong_proves_the_optimum_despite_ties(solver, seed):
    X, y = brute.grid_table(seed_for(solver) + seed, features=2 + seed % 2, levels=3)
    result = fit(X, y, solver=solver, warm_start=False, cuts=seed < 3)
    assert_truthful(result, X, y, brute.best_plane(X, y))
    assert result.status == "optimal"


@pytest.mark.parametrize("name", ["lw", "lwtight", "strong", "sps", "glen"])
def test_in_general_position_the_objective_is_the_optimum(name, solver):
    X, y = clouds(seed_for(name, solver), rows=14)
    result = fit(X, y, formulation=name, solver=solver, warm_start=False)
    assert result.errors == result.model_objective == result.model_bound == brute.best_plane(X, y)


@quietly
@pytest.mark.parametrize("costs", [(1e-9, 3e-9), (1e-4, 1e3), (0.3, np.pi), (1e9, 2e9), (1e-8, 1e8)])
def test_awkward_costs(solver, costs):
    X, y = clouds(seed_for(solver), rows=14)
    weights = np.where(y, *costs)
    best = brute.best_plane(X, y, weights)
    result = fit(X, y, sample_weight=weights, solver=solver, warm_start=costs[0] < 1e-5, budget=0.05)
    assert_truthful(result, X, y, best, weights)
    if max(costs) < 100 * min(costs):
        assert (result.errors, result.status) == (pytest.approx(best, rel=1e-12), "optimal")
    else:  # the small costs are within the solver's tolerance, and the large ones are not
        assert result.errors <= best + 14 * min(costs)


@quietly
@only("glpk", "cbc")
def test_costs_that_a_solver_overlooks_give_no_false_bound(solver):
    for seed in range(12):
        X, y = clouds(seed, rows=14, shift=0.5)
        weights = np.where(np.random.default_rng(seed).random(14) < 0.5, 1e-4, 1e3)
        result = fit(X, y, sample_weight=weights, solver=solver, warm_start=False, cuts=False)
        assert_truthful(result, X, y, brute.best_plane(X, y, weights), weights)


@quietly
@only("glpk", "cbc")
@pytest.mark.parametrize("name", ["strong", "lwtight"])
@pytest.mark.parametrize("fault", [1e6, 1e12, "nearly dependent"])
def test_a_squeezed_table_gives_no_false_bound(solver, name, fault):
    answered = 0
    for seed in range(6):
        X, y = clouds(seed, rows=13, shift=0.5)
        if fault == "nearly dependent":
            X[:, 1] = (X[:, 0] + 1e-6 * X[:, 1]).round(10)
        else:
            X[0] *= fault
        result = fit(X, y, solver=solver, formulation=name, warm_start=False, cuts=False, time_limit=20)
        if result.rule is None:  # CBC can take such a model for an infeasible one
            assert (result.status, result.lower_bound) == ("stopped", 0)
            continue
        answered += 1
        assert_truthful(result, X, y, brute.best_plane(X, y))
        # A bound of 0 is true of every table, so a bound below the solver's must come with its reason.
        claims_bound = result.lower_bound >= (result.model_bound or 0) - 1e-6
        assert claims_bound or any("is not trusted" in text for text in result.warnings)
    assert answered >= 3


@quietly
@pytest.mark.parametrize("seed", range(5))
def test_rescaling_and_reordering_features_keeps_the_optimum(seed):
    X, y = clouds(seed, rows=14, features=3)
    moved = (X * [1e6, 1e-6, 1e-3] + [0, 0, 1e5])[:, ::-1]
    results = [fit(table, y, solver="highs", warm_start=False) for table in (X, moved)]
    assert [(r.errors, r.status) for r in results] == [(brute.best_plane(X, y), "optimal")] * 2


ORDINARY = {
    "a constant column": ([[1, 0], [1, 1], [1, 2], [1, 3], [1, 4]], [0, 1, 0, 1, 1]),
    "only constant columns": ([[1], [1], [1]], [0, 1, 1]),
    "equal rows of opposite class": ([[0], [0], [1], [1], [1]], [0, 1, 0, 1, 1]),
    "more features than rows": (np.eye(3, 7), [0, 1, 0]),
    "separable": ([[0], [1]], [1, 0]),
    "a far outlier": ([[0, 1], [1, 3], [2, 0], [3, 2], [1, 1], [2, 2], [1e9, 1e9]], [0, 0, 1, 1, 1, 0, 0]),
    "dependent columns": ([[x, 2 * x + 1] for x in range(6)], [0, 1, 0, 1, 1, 0]),
}


@quietly
@pytest.mark.parametrize("case", ORDINARY)
@pytest.mark.parametrize("name", ["lwtight", "glover1", "strong"])
def test_odd_tables_are_ordinary(name, case):
    X, y = ORDINARY[case]
    result, best = fit(X, y, formulation=name, budget=0.05), brute.best_plane(X, y)
    assert_truthful(result, X, y, best)
    assert result.errors == best


def test_the_2n_split_gives_the_same_proof():
    X, y = clouds(5, rows=16)
    result = fit(X, y, formulation="lwtight", model_options={"split": True}, warm_start=False)
    assert (result.errors, result.status) == (brute.best_plane(X, y), "optimal")


def test_one_face_alone_proves_nothing():
    X, y = clouds(5, rows=16)
    alone = solve(build(Problem(X, y), "lwtight", face=-1))
    assert alone.model_bound > brute.best_plane(X, y)
    assert (alone.lower_bound, alone.status) == (0, "optimal_for_model")
    assert fit(X, y, formulation="lwtight", model_options={"face": -1}).lower_bound == 0


def test_a_margin_gives_a_model_bound_only():
    X, y = clouds(6, rows=16)
    result = fit(X, y, formulation="lwtight", margin=0.2)
    assert result.model_bound > result.errors == brute.best_plane(X, y)
    assert (result.lower_bound, result.status) == (0, "optimal_for_model")


def test_glover_needs_both_signs():
    X, y = clouds(7, rows=16, shift=3)
    objectives = [
        solve(build(Problem(-X, y), "glover1", sign=s, margin=1e-3)).model_objective for s in (1, -1)
    ]
    assert objectives[0] > objectives[1] == fit(-X, y, formulation="glover1", warm_start=False).errors


def test_rows_on_the_plane_are_explained(solver):
    X = [[0, x] for x in range(8)] + [[1, 0], [1, 7]]
    y = [0, 1] * 4 + [1, 1]
    with pytest.warns(
        MipdiscWarning, match="objective is 0, .* 8 lie on the plane and 0 are on the wrong side"
    ):
        result = fit(X, y, formulation="lwtight", solver=solver)
    assert (result.model_objective, result.lower_bound, result.status) == (0, 0, "optimal_for_model")
    assert result.errors == brute.best_plane(X, y) == 3


def test_hepatitis_shows_the_objective_and_the_real_errors(paper_table):
    with pytest.warns(MipdiscWarning, match="lie on the plane"):
        result = fit(paper_table("hepatitis"), formulation="lwtight")
    assert (result.model_objective, result.lower_bound, result.errors) == (2, 2, 7)


def test_rlp_matches_scipy_and_takes_class_weights():
    from scipy.optimize import linprog

    X, y = clouds(8)
    rows = np.column_stack([X, -np.ones(30)]) * (2 * y - 1)[:, None]
    costs = np.append(np.zeros(3), np.where(y, 5, 1) / 15)
    bounds = [(None, None)] * 3 + [(0, None)] * 30
    expected = linprog(costs, -np.hstack([rows, np.eye(30)]), -np.ones(30), bounds=bounds).fun
    result = fit(X, y, formulation="rlp", class_weight={1: 5})
    assert (result.model_objective, result.status) == (pytest.approx(expected), "heuristic")


@quietly
@pytest.mark.parametrize("name", ["strong", "sps", "glen"])
@pytest.mark.parametrize("depth", [2, 3])
def test_several_planes_against_brute_force(name, depth, solver):
    X, y = brute.grid_table(
        seed_for(name, solver) + depth, rows=9, features=3 - depth + 1, levels=3 * depth - 3
    )
    best = min(brute.best_region(X, y, depth, side) for side in (0, 1))
    best = best if name == "glen" else brute.best_tree(X, y, depth)
    result = fit(X, y, formulation=name, depth=depth, solver=solver, warm_start=False)
    assert_truthful(result, X, y, best)
    assert len(result.rule.planes) <= depth
    assert result.errors == best == result.model_objective


def test_a_pattern_that_is_convex_for_neither_class_needs_a_tree(solver):
    X, y = [[x] for x in range(8)], [0, 0, 1, 1, 0, 0, 1, 1]
    errors = [
        fit(X, y, formulation=f, depth=3, solver=solver, warm_start=False).errors for f in ("sps", "glen")
    ]
    assert errors == [0, 2]


def test_a_single_plane_bound_is_not_given_to_a_tree():
    X, y = clouds(1, rows=16)
    result = fit(X, y, depth=2, solver="highs", warm_start=False)
    assert result.lower_bound == result.errors == brute.best_tree(X, y, 2) < brute.best_plane(X, y)


SIDES = {
    "features": {"max_features": 1},
    "signs": {"signs": [-1, 1, 0]},
    "integers": {"integer_weights": 1},
    "cap": {"rates": (1, 0)},
    "all": {"max_features": 2, "signs": [-1, 0, 0], "integer_weights": 2, "rates": (0.2, 1)},
    "none left": {"max_features": 1, "rates": (0, 0)},
}


@quietly
@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("ties", [False, True])
def test_side_constraints_against_brute_force(side, ties, solver):
    seed, limits = seed_for(side, solver), dict(SIDES[side])
    X, y = brute.grid_table(seed, features=3) if ties else clouds(seed, rows=12, features=3, shift=0.5)
    best = brute.best_plane(X, y, **limits)
    signs = {f"x{j}": sign for j, sign in enumerate(limits.pop("signs", [])) if sign}
    caps = dict(enumerate(limits.pop("rates", ())))
    problem = Problem(X, y, signs=signs, max_error_rate=caps, **limits)
    result = fit(problem, solver=solver, warm_start=list(ADAPTERS).index(solver) % 2 == ties, budget=0.05)
    if best == np.inf:
        assert (result.rule, result.status) == (None, "infeasible")
    else:
        assert_truthful(result, X, y, best)
        assert problem.admits(result.rule)
        assert (result.errors, result.status) == (best, "optimal")


@quietly
@only("glpk")
def test_rows_on_an_upper_plane_leave_no_leaf_impure(solver):
    X, y = brute.grid_table(100, rows=22, levels=5)
    result = fit(X, y, depth=3, margin=0, cuts=False, solver=solver, warm_start=False, time_limit=30)
    upper_leaves = result.leaves[:-2]
    assert sum(leaf.rows for leaf in upper_leaves) > 0
    assert {leaf.misclassified for leaf in upper_leaves} == {0}


@quietly
@pytest.mark.parametrize(
    "options", [{}, {"formulation": "strong"}, {"formulation": "lwtight"}, {"signs": {"x0": "+"}}], ids=str
)
def test_rows_that_floats_cannot_tell_apart_give_no_false_bound(options):
    far_pair = [[0], [1], [2], [3], [4], [1e6], [1e6 + 1]], [0, 0, 0, 0, 0, 0, 1]
    rng = np.random.default_rng(0)
    began, lasted = 1.7e15 + rng.integers(0, 3e13, 12), rng.integers(1, 600, 12)
    timestamps = np.column_stack([began + lasted, began]), lasted > 300
    for X, y in (far_pair, timestamps):
        result = fit(X, y, **options)
        assert result.lower_bound == 0
        assert result.errors == brute.recount(result.rule.to_dict(), X, np.asarray(y, dtype=int))
        assert (result.status == "optimal") == (result.errors == 0)


SIDE = {
    "max_features": ({"max_features": 1}, {"max_features": 1}),
    "signs": ({"signs": {"x0": "-", "x1": "-"}}, {"signs": [-1, -1]}),
    "integer_weights": ({"integer_weights": 1}, {"integer_weights": 1}),
    "max_error_rate": ({"max_error_rate": {1: 0.0}}, {"rates": (1, 0)}),
}


@quietly
@pytest.mark.parametrize("side", SIDE)
@pytest.mark.parametrize("name", ["lwtight", "glover1", "split"])
def test_the_papers_models_take_side_constraints(name, side):
    (X, y), (asked, limits) = clouds(seed_for(name, side), rows=14), SIDE[side]
    problem, best = Problem(X, y, **asked), brute.best_plane(X, y, **limits)
    model = (
        {"formulation": "lw", "model_options": {"split": True}} if name == "split" else {"formulation": name}
    )
    result = fit(problem, warm_start=name == "split", budget=0.05, **model)
    assert_truthful(result, X, y, best)
    assert problem.admits(result.rule)
    assert (result.errors, result.lower_bound) == (best, 0 if name == "glover1" else best)
