"""SLIM's search, heuristic and model, against an enumeration of every rule in whole-number arithmetic."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import mipdisc
from tests.search.harness import SmallTasks, local_cluster

DIGITS = 10**8  # every value in these tables is a whole number of hundred-millionths


def least_objective(problem, feature_price, weight_price):
    """Every vector of weights, at the whole offsets that lie next to one of its scores."""
    X, y, constraints = (problem.X * DIGITS).round().astype(np.int64), problem.y, problem.constraints
    prices, K = column_prices(problem, feature_price), constraints.integer_weights
    ranges = [range(-K * (sign <= 0), K * (sign >= 0) + 1) for sign in constraints.signs.tolist()]
    least = math.inf
    for w in map(np.array, itertools.product(*ranges)):
        used, scores = np.unique(problem.column_of[w != 0]), X @ w
        if len(used) <= (constraints.max_features or len(used)):
            offsets = DIGITS * np.unique(scores[:, None] // DIGITS + [-1, 0, 1])[:, None]
            alarms = (scores[~y] >= offsets) @ problem.weights[~y]
            missed = (scores[y] <= offsets) @ problem.weights[y]
            is_allowed = (alarms <= problem.allowances[0]) & (missed <= problem.allowances[1])
            errors = (alarms + missed)[is_allowed].min(initial=math.inf)
            least = min(least, errors + prices[used].sum() + weight_price * np.abs(w).sum())
    return least


def column_prices(problem, price):
    return np.array([price[column.name] if isinstance(price, dict) else price for column in problem.columns])


def recounted(problem, rule, feature_price, weight_price):
    *w, offset = problem.plane_of(rule)
    assert all(number.is_integer() for number in (*w, offset))
    scores = [
        sum(int(a) * Fraction(repr(x)) for a, x in zip(w, row, strict=True)) for row in problem.X.tolist()
    ]
    charged = [
        score <= offset if side else score >= offset for score, side in zip(scores, problem.y, strict=True)
    ]
    used = np.unique(problem.column_of[np.array(w) != 0])
    price = column_prices(problem, feature_price)[used].sum() + weight_price * np.abs(w).sum()
    return problem.weights @ charged + price


KINDS = (
    np.round,
    lambda x: 1.0 * (x > 0),
    lambda x: x.round(1),
    lambda x: (x / 3).round(1),
    lambda x: np.maximum(x, 0).round(8),
    lambda x: 1e5 + (2 * x).round(),
    lambda x: (1e3 * x).round(2),
)


def awkward_case(seed, rows=40, kinds=KINDS):
    """A problem with ties, duplicates, weights and side constraints in turn, and its prices."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2 + seed % 2))
    y = X @ rng.normal(size=X.shape[1]) + rng.normal(0.2, 0.6, rows) > 0
    table = pd.DataFrame({f"x{j}": kinds[rng.integers(len(kinds))](x) for j, x in enumerate(X.T)})
    if seed % 4 == 0:
        table["text"] = np.where(y ^ (rng.random(rows) < 0.3), "a", rng.choice(["b", "c"], rows))
    if seed % 10 == 3:
        table["constant"] = 0.5
    again = rng.integers(rows, size=rows // 4)
    table, y = pd.concat([table, table.iloc[again]]), np.append(y, y[again] ^ (again % 2 == 0))
    constraints = [
        {},
        {},
        {"signs": {"x0": "+", "x1": "-"}},
        {"max_features": 1},
        {"max_error_rate": {True: 0.1}},
    ]
    problem = mipdisc.Problem(
        table,
        y,
        sample_weight=(None, rng.integers(0, 4, len(y)), np.exp(rng.normal(size=len(y))))[seed % 3],
        integer_weights=2 if table.shape[1] > 3 or "text" in table else 4,
        **constraints[seed % 5],
    )
    by_column = dict(zip(table, rng.uniform(0, 3, table.shape[1]), strict=True))
    return problem, {
        "feature_price": (0.0, 0.3, 2.0, by_column)[rng.integers(4)],
        "weight_price": (0.0, 0.01, 0.5)[rng.integers(3)],
    }


def tall_case(rows, columns, largest, *, binary=False):
    """A table large enough for the searches with real weights, or for the cell bound."""
    rng = np.random.default_rng(columns)
    X = rng.normal(size=(rows, columns))
    X = 1.0 * (X > 0) if binary else X.round(1)
    y = (X - X.mean()) @ (0.7 ** np.arange(columns)) + rng.normal(0, 0.4, rows) > 0
    problem = mipdisc.Problem(X, y, integer_weights=largest, max_features=None)
    prices = {column.name: 2.0 + j % 3 for j, column in enumerate(problem.columns)}
    return problem, {"feature_price": prices, "weight_price": 0.05}


def slim(problem, prices, **options):
    return mipdisc.fit(problem, formulation="slim", model_options=prices, **{"time_limit": None} | options)


def assert_is_best(result, problem, prices, least=None):
    least = least_objective(problem, **prices) if least is None else least
    assert (result.status, result.objective_bound) == ("optimal", pytest.approx(least, rel=1e-6))
    assert result.objective == pytest.approx(least, rel=1e-9)
    assert recounted(problem, result.rule, **prices) == pytest.approx(least, rel=1e-9)
    assert result.errors == problem.errors(result.rule)


@pytest.mark.parametrize("seed", range(60))
def test_the_search_alone_finds_the_best_rule(seed):
    problem, prices = awkward_case(seed)
    assert_is_best(slim(problem, prices, warm_start=False), problem, prices)


@pytest.mark.parametrize("seed", range(60, 72))
def test_the_heuristic_reaches_the_best_rule_of_a_tiny_table(seed):
    problem, prices = awkward_case(seed)
    result = slim(problem, prices, heuristic_only=True, budget=0.3)
    assert result.objective == pytest.approx(recounted(problem, result.rule, **prices))
    assert result.objective == pytest.approx(least_objective(problem, **prices), rel=0.1)


@pytest.mark.parametrize(("columns", "largest"), [(4, 5), (6, 2)])
def test_subsets_are_ruled_out_only_if_they_hold_no_better_rule(columns, largest):
    problem, prices = tall_case(300, columns, largest)
    least = least_objective(problem, **prices)
    assert_is_best(slim(problem, prices, warm_start=False), problem, prices, least)
    assert_is_best(slim(problem, prices, jobs=2), problem, prices, least)


def test_the_cell_bound_agrees_with_a_search_of_each_size():
    """On 0/1 columns, a free offset can need half a point. Doubling the columns makes every offset whole."""
    table, _ = tall_case(300, 12, 2, binary=True)
    options = {"integer_weights": 2}
    errors = [mipdisc.fit(table.X, table.y, max_features=k, **options).errors for k in range(1, 6)]
    problem, prices = (
        mipdisc.Problem(2 * table.X, table.y, **options),
        {"feature_price": 25, "weight_price": 0},
    )
    least = min(count + 25 * k for k, count in enumerate(errors, start=1))
    assert least <= 25 * 6  # so no rule of more columns can win
    assert_is_best(slim(problem, prices, warm_start=False), problem, prices, least)


@pytest.mark.parametrize("case", [(300, 5, 5), (150, 11, 2)])
def test_a_search_in_many_pieces_keeps_a_true_bound(case, tmp_path):
    problem, prices = tall_case(*case, binary=case[1] > 10)
    prices = prices | {"feature_price": 6}
    least, bounds = slim(problem, prices).objective, []
    for _ in range(200):
        client = SmallTasks(1e6, tasks=3 + 10 * len(bounds))
        result = slim(problem, prices, warm_start=False, checkpoint=tmp_path / "state", client=client)
        bounds.append(result.objective_bound)
        if result.status == "optimal":
            break
    assert_is_best(result, problem, prices, least)
    assert bounds == sorted(bounds)
    assert 0 < bounds[0] < least


def test_a_poor_start_changes_nothing_and_a_fractional_offset_is_no_start():
    problem, prices = tall_case(100, 3, 3)
    poor, fractional = (
        problem.rule([(np.array([-3.0, 3.0, 3.0]), offset, True)], False) for offset in (2, 0.5)
    )
    assert_is_best(slim(problem, prices, warm_start=poor), problem, prices)
    assert not mipdisc.build(problem, "slim", **prices).mipdisc_link.sample.problem.admits(fractional)


def test_a_cluster_finds_the_same_rule():
    problem, prices = tall_case(300, 4, 3)
    with local_cluster(processes=False, protocol="tcp") as client:
        assert_is_best(slim(problem, prices, warm_start=False, client=client), problem, prices)


def test_a_score_of_zero_is_charged_in_exact_arithmetic():
    """In floating point 0.1 * 3 + 0.7 is not 1, and that must not put the row on a side."""
    problem = mipdisc.Problem(
        [[0.1, 0.7], [0.7, 0.9], [0.0, 0.0], [0.3, 0.1]], [1, 1, 0, 0], integer_weights=3
    )
    prices = {"feature_price": 0.01, "weight_price": 0.001}
    assert_is_best(slim(problem, prices), problem, prices)


def test_a_rule_that_is_dearer_than_all_the_rows_is_found_if_the_caps_need_it():
    caps = {"integer_weights": 2, "max_error_rate": {0: 0.0, 1: 0.0}}
    prices = {"feature_price": 1e3, "weight_price": 1.0}
    assert slim(mipdisc.Problem([[0], [1]], [0, 1], **caps), prices, warm_start=False).objective == 1002
    caps["integer_weights"] = 1  # the only whole offsets between the rows pass through one of them
    assert slim(mipdisc.Problem([[0], [1]], [0, 1], **caps), prices).status == "infeasible"


def test_the_default_prices_are_a_hundredth_of_the_rows_and_a_tie_break():
    problem, _ = tall_case(200, 3, 3)
    assert_is_best(slim(problem, {}), problem, {"feature_price": 2.0, "weight_price": 0.5 / 9})


@pytest.mark.parametrize(
    ("options", "prices", "message"),
    [
        ({}, {}, "give integer_weights"),
        ({"integer_weights": 2}, {"feature_price": -1}, "feature_price must be"),
        ({"integer_weights": 2}, {"feature_price": {"height": 1}}, "'height', which is not a column"),
        ({"integer_weights": 2}, {"weight_price": math.nan}, "weight_price must be"),
        (
            {"integer_weights": 2, "sensitive_features": list("aabb"), "max_disparity": {"error": 0.1}},
            {},
            "max_disp",
        ),
    ],
)
def test_bad_options_are_refused(options, prices, message):
    with pytest.raises(mipdisc.InputError, match=message):
        slim(mipdisc.Problem([[0], [1], [2], [3]], [0, 1, 0, 1], **options), prices)
