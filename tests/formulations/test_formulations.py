"""The builders: big-M, starts, common names and options. No solver runs here."""

import warnings

import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest

import mipdisc
from mipdisc import InputError, Problem, build, vns
from mipdisc.deadline import Deadline
from mipdisc.formulations import load_rule, read_rule
from mipdisc.formulations.kit import big_m
from mipdisc.formulations.kit.link import current_edits
from mipdisc.formulations.kit.sample import sample_of
from mipdisc.formulations.kit.scaling import shifted, standardised, unit_box, whitened
from mipdisc.search.covering import root_cover
from tests import brute
from tests.mips import clouds, violations

NAMES = ["lw", "lwtight", "glover1", "rlp", "strong", "sps", "glen"]


def random_rules(problem, seed, count=40):
    """Planes in every direction, from far below all the rows to far above them."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        weights = rng.normal(size=problem.X.shape[1]) * rng.choice([1, 1e-3], problem.X.shape[1])
        scores = problem.X @ weights
        offset = rng.uniform(scores.min() - np.ptp(scores), scores.max() + np.ptp(scores))
        gives = bool(rng.integers(2))
        yield problem.rule([(weights, offset, gives)], not gives)
    yield from (problem.rule([], side) for side in (False, True))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["lw", "lwtight", "strong", "glen"])
def test_big_m_admits_every_plane(name, seed):
    X, y = clouds(seed, rows=14, features=3) if seed % 2 else brute.grid_table(seed, features=3)
    problem = Problem(X * [1, 1e3, 1e-3] + [0, -50, 7], y)
    model = build(problem, name, margin=0.0)
    for rule in random_rules(problem, seed):
        load_rule(model, rule)
        assert violations(model) == []
        assert pyo.value(model.errors) == problem.errors(rule)


@pytest.mark.parametrize("name", ["lw", "lwtight", "strong", "glen"])
def test_big_m_allows_for_the_margin(name):
    problem = Problem(*clouds(0, rows=14))
    model = build(problem, name, margin=0.7)
    for rule in random_rules(problem, 0):
        load_rule(model, rule)
        assert violations(model) == []


@pytest.mark.parametrize("norm", [1, np.inf])
@pytest.mark.parametrize(("rows", "uses_boxes"), [(50, False), (4000, True)])
def test_the_reach_is_exact_on_a_small_table_and_no_shorter_on_a_large_one(norm, rows, uses_boxes):
    sample = sample_of(Problem(*clouds(1, rows=rows, features=8)), standardised)
    points, positive = sample.points, sample.positive
    pairs = zip(points[:50], positive[:50], strict=True)
    expected = np.array([np.linalg.norm(points[positive != s] - p, norm, axis=1).max() for p, s in pairs])
    excess = big_m.reach(sample, norm)[:50] - expected
    assert excess.min() >= -1e-12
    assert (excess.max() > 1e-9) == (uses_boxes and norm == 1)  # in the other norm, a box is exact


def test_the_papers_big_m_values():
    sample = sample_of(Problem([[0, 0], [2, 5], [4, 10], [1, 0]], [0, 1, 1, 0]), unit_box)
    assert big_m.common_m(sample).tolist() == [4, 4, 4, 4]
    assert big_m.m_by_row(sample).tolist() == [2, 3, 4, 2.5]


@pytest.mark.parametrize("scale", [unit_box, standardised, shifted, whitened])
def test_a_scaling_keeps_every_score(scale):
    X, _ = clouds(2, features=3)
    X = np.column_stack([X * [1e6, 1, 1e-6] + [0, 1e5, 0], np.full(30, 3.0), X[:, 0] - 2 * X[:, 2]])
    weights, scaling = np.array([1e-6, -2, 3e6, 4, 5]), scale(X)
    w, b = scaling.plane(weights, 7.0)
    assert scaling.points(X) @ w - b == pytest.approx(X @ weights - 7, abs=1e-7)


def test_whitening_keeps_the_directions_that_an_outlier_dwarfs():
    X, _ = clouds(3, features=3)
    X[0] = 1e12
    assert whitened(X).forward.shape == (3, 3)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("name", "depth"), [("strong", 2), ("strong", 3), ("glen", 2), ("glen", 3)])
def test_a_heuristic_start_satisfies_its_model(name, depth, seed):
    problem = Problem(*clouds(seed, rows=40, shift=seed))
    options = {"convex": seed % 2} if name == "glen" else {}
    start = vns(problem, depth=depth, budget=0.05, **options)
    model = build(problem, name, depth=depth, margin=0, **options)
    load_rule(model, start.rule)
    assert violations(model) == []
    assert pyo.value(model.errors) == start.errors == problem.errors(read_rule(model))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("name", "depth"), [("glover1", 1), ("sps", 1), ("sps", 2), ("sps", 3)])
def test_a_heuristic_start_fits_one_sign_of_c(name, depth, seed):
    problem = Problem(*clouds(seed, rows=24, shift=seed / 2))
    start = vns(problem, depth=depth, budget=0.05)
    objectives = []
    for sign in (1, -1):
        model = build(problem, name, depth=depth, sign=sign)
        with warnings.catch_warnings(action="ignore"):
            fits = load_rule(model, start.rule)
        assert fits == (not violations(model))
        if fits:
            objectives.append(pyo.value(model.errors))
    assert min(objectives) == start.errors


@pytest.mark.parametrize("name", NAMES)
def test_common_names_are_in_the_users_units(name):
    X, y = clouds(4, features=2, shift=3)
    table = pd.DataFrame({"age": 40 + 10 * X[:, 0], "same": 1.0, "dose": X[:, 1] / 100})
    table.iloc[5], y[5] = table.iloc[3], y[3]
    problem = Problem(table, np.where(y, "yes", "no"), sample_weight=np.arange(30) != 7)
    rule = problem.rule([(np.array([0.1, 0, 90.0]), 6.0, True)], False)
    model = build(problem, name)
    load_rule(model, rule)
    plane = np.array([*(pyo.value(model.weight[f]) for f in table.columns), pyo.value(model.offset)])
    assert plane[0] > 0
    assert plane / plane[0] == pytest.approx([1, 0, 900, 60])
    assert set(model.wrong) == set(range(30)) - {7}
    assert all((pyo.value(model.wrong[row]) >= 1) == problem.wrong(rule)[row] for row in model.wrong)


def test_several_planes_are_indexed_by_plane_first():
    model = build(Problem(*clouds(0)), "glen", depth=2)
    assert list(model.weight) == [(1, "x0"), (1, "x1"), (2, "x0"), (2, "x1")]
    assert list(model.offset) == [1, 2]


@pytest.mark.parametrize("seed", range(12))
def test_root_cuts_and_their_bound_are_valid(seed):
    X, y = brute.grid_table(seed, rows=14)
    weights = np.random.default_rng(seed).integers(1, 4, 14)
    cover = root_cover(Problem(X, y, sample_weight=weights), Deadline())
    wrong = brute.half_spaces(X) != y
    assert cover.conflicts
    assert all(wrong[:, conflict].any(axis=1).all() for conflict in cover.conflicts)
    assert 0 < cover.bound <= brute.best_plane(X, y, weights) + 1e-9


def test_cuts_are_on_for_strong_alone():
    problem = Problem(*clouds(0))
    assert [len(build(problem, name).conflict) > 0 for name in ("strong", "lwtight")] == [True, False]
    assert len(build(problem, "lwtight", cuts=True).conflict) > 0


EDITS = {
    "a constraint": lambda m: m.add_component("mine", pyo.Constraint(expr=m.offset >= 0)),
    "a listed constraint": lambda m: m.conflict.add(m.wrong[0] <= 0),
    "a deactivation": lambda m: m.one_face.deactivate(),
    "a rewritten row": lambda m: m.one_face.set_value(m.D[0] == 1),
    "a fixing": lambda m: m.w[0].fix(0),
    "a bound": lambda m: m.b.setub(0),
    "the margin": lambda m: m.margin.set_value(0.1),
    "the objective": lambda m: m.errors.set_value(m.wrong[0]),
    "the sense": lambda m: m.errors.set_sense(pyo.maximize),
}


@pytest.mark.parametrize("edit", EDITS)
def test_every_kind_of_edit_is_noticed_also_in_a_copy(edit):
    original = build(Problem(*clouds(0)))
    for model in (original.clone(), original):
        assert not current_edits(model)
        EDITS[edit](model)
        assert current_edits(model)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("lwloose", {}, "unknown formulation"),
        ("lw", {"depth": 2}, "models one plane"),
        ("strong", {"depth": 0}, "depth must be"),
        ("lw", {"margin": -1}, "margin must be"),
        ("lw", {"big_m": 5}, "no option 'big_m'"),
        ("lwtight", {"face": 3}, "face from 1 to 2"),
        ("lwtight", {"split": True}, "needs a face"),
        ("glover1", {"sign": 0}, "sign must be"),
        ("sps", {"big_m": float("inf")}, "big_m must be"),
        ("glen", {"convex": "maybe"}, "the labels are"),
    ],
)
def test_a_bad_option_is_named(name, options, cause):
    with pytest.raises(InputError, match=cause):
        build(Problem(*clouds(0)), name, **options)


@pytest.mark.parametrize("name", ["glen", "ramp", "rlp", "sps"])
def test_side_constraints_are_refused_where_they_cannot_be_honoured(name):
    with pytest.raises(InputError, match="cannot honour side constraints"):
        mipdisc.fit(*clouds(0), formulation=name, max_features=1)


def test_a_huge_model_is_refused_with_a_way_out():
    problem = Problem(*clouds(0, rows=300_000, features=6))
    for call in (lambda: build(problem), lambda: mipdisc.fit(problem, solver="highs")):
        with pytest.raises(InputError, match="heuristic-only"):
            call()
