"""A formulation of the user's own for each family, and `kit.conflicts`."""

import pickle

import numpy as np
import pyomo.environ as pyo
import pytest

from mipdisc import InputError, Problem, build, compare, export, fit, solve
from mipdisc.formulations import kit, load_rule, read_rule
from mipdisc.formulations.kit import registry
from tests import brute
from tests.mips import clouds, quietly, violations

pytestmark = quietly
X, Y = clouds(2, rows=12, shift=0.2)
THREE = np.arange(12) % 3
M = 3000


@pytest.fixture(autouse=True)
def _own_formulations(monkeypatch):
    monkeypatch.setattr(registry, "_REGISTRY", dict(registry._REGISTRY))
    kit.formulation("region", family="region")(build_region)
    kit.formulation("sps2")(build_sps)
    kit.formulation("machine")(build_machine)
    kit.formulation("tree", family="tree")(build_tree)


def start(problem, keys):
    """A model with a plane for each key, a binary `z` for each wrong row, and the objective."""
    sample, model = kit.sample_of(problem, kit.standardised), pyo.ConcreteModel()
    model.w, model.b = pyo.Var(keys, sample.coordinates), pyo.Var(keys)
    model.z, model.rows = pyo.Var(sample.rows, domain=pyo.Binary), pyo.ConstraintList()
    planes = {key: ([model.w[key, j] for j in sample.coordinates], model.b[key]) for key in keys}
    products = {key: kit.scorer(sample, w) for key, (w, _) in planes.items()}
    kit.minimise_errors(model, sample, model.z)
    kit.add_common_names(model, sample, planes, model.z)
    return sample, model, lambda key, row: products[key](row) - model.b[key]


def holding(problem, depth):
    sample, model, score = start(problem, range(1, depth + 1))
    model.held = pyo.Var(range(1, depth + 1), sample.rows, domain=pyo.Binary)
    sign = sample.by_row(sample.signs)
    for level, row in model.held:
        model.rows.add(sign[row] * score(level, row) >= 1 - M * (1 - model.held[level, row]))
    return sample, model, sign


def build_region(problem, *, depth=2):
    """The negative class is inside: its rows need every plane, and a positive row needs one."""
    sample, model, sign = holding(problem, depth)
    for row in sample.rows:
        held = [model.held[level, row] for level in range(1, depth + 1)]
        for enough in [sum(held)] if sign[row] > 0 else held:
            model.rows.add(enough + model.z[row] >= 1)
    kit.add_levels(model, sample, lambda level, row: model.held[level, row], lambda level: 1)
    return kit.finish(model, sample)


def build_sps(problem, *, depth=2):
    sample, model, sign = holding(problem, depth)
    model.first, model.ends = pyo.Var(domain=pyo.Binary), pyo.Var(sample.rows, bounds=(0, 1))
    for row in sample.rows:
        own = model.first if sign[row] > 0 else 1 - model.first
        model.rows.add(model.held[1, row] >= 1 - own)
        model.rows.add(model.ends[row] <= own)
        model.rows.add(model.ends[row] <= model.held[1, row])
        model.rows.add(model.ends[row] + model.held[2, row] + model.z[row] >= 1)
    kit.add_levels(model, sample, lambda d, row: model.held[d, row], lambda d: model.first if d == 1 else 1)
    return kit.finish(model, sample)


def build_machine(problem):
    sample, model, score = start(problem, problem.labels)
    for row, k in sample.by_row(sample.classes).items():
        for rival in set(problem.labels) - {problem.labels[k]}:
            model.rows.add(score(problem.labels[k], row) - score(rival, row) >= 1 - M * model.z[row])
    return kit.finish(model, sample)


def build_tree(problem, *, depth=2):
    """Every row is placed at a leaf, wrong or not."""
    sample, model, score = start(problem, range(1, 2**depth))
    leaves, classes = range(2**depth, 2 ** (depth + 1)), range(len(problem.labels))
    model.at, model.gives = (pyo.Var(first, leaves, domain=pyo.Binary) for first in (sample.rows, classes))
    for leaf in leaves:
        model.rows.add(sum(model.gives[k, leaf] for k in classes) == 1)
    for row, k in sample.by_row(sample.classes).items():
        model.rows.add(sum(model.at[row, leaf] for leaf in leaves) == 1)
        for leaf in leaves:
            model.rows.add(model.z[row] >= model.at[row, leaf] - model.gives[k, leaf])
            for node in (leaf >> up for up in range(depth)):
                side = 1 if node % 2 else -1
                model.rows.add(side * score(node // 2, row) >= 1 - M * (1 - model.at[row, leaf]))
    kit.add_leaves(model, sample, lambda row, leaf: model.at[row, leaf], lambda k, leaf: model.gives[k, leaf])
    return kit.finish(model, sample)


CASES = {
    "region": (Y, {"formulation": "glen", "depth": 2, "model_options": {"convex": 0}}),
    "sps2": (Y, {"depth": 2}),
    "machine": (THREE, {}),
    "tree": (THREE, {"family": "tree", "depth": 2}),
}


@pytest.fixture(params=CASES, scope="module")
def case(request):
    """The user's formulation, its problem, and the optimum from our own method for its family."""
    labels, arguments = CASES[request.param]
    problem = Problem(X, labels)
    best = fit(problem, **arguments)
    assert best.status in ("optimal", "optimal_for_model")
    return request.param, problem, best


def test_it_reaches_the_optimum_at_its_own_depth_with_and_without_cuts(case):
    name, problem, best = case
    assert len(build(problem, name, cuts=True).conflict) > 0
    for cuts in (False, True):
        result = fit(problem, formulation=name, cuts=cuts, warm_start=False, polish=cuts)
        assert (result.errors, result.model_objective, result.warnings) == (best.errors, best.errors, ())


def test_it_takes_a_start_pickles_and_exports(case, tmp_path):
    name, problem, best = case
    model = pickle.loads(pickle.dumps(build(problem, name)))
    assert load_rule(model, best)
    assert (violations(model), pyo.value(model.errors)) == ([], best.errors)
    assert problem.errors(read_rule(model)) == best.errors
    assert export(model, tmp_path / "m.lp", warm_start=best)[-1].name == "m.lp.start.sol"
    assert solve(model, warm_start=best, warm_mode="start").errors == best.errors


def test_a_depth_that_is_given_counts_and_compare_takes_the_builders_own():
    assert len(build(Problem(X, Y), "region", depth=3).offset) == 3
    assert fit(X, Y, formulation="region", depth=1).errors == brute.best_plane(X, Y)
    runs = compare({"t": (X, Y)}, "sps2", warm_modes="cold", progress=False)
    assert runs["errors"][0] == brute.best_tree(X, Y, 2) < brute.best_plane(X, Y)


def test_a_model_that_is_not_of_its_family_is_refused_with_the_remedy():
    def two_planes(problem, *, depth=2):
        sample, model, _ = start(problem, [1, 2])
        return kit.finish(model, sample)

    kit.formulation("mine")(two_planes)
    with pytest.raises(InputError, match="call add_levels"):
        build(Problem(X, Y), "mine")
    with pytest.raises(InputError, match="2 planes, but its family has 3"):
        build(Problem(X, THREE), "mine")
    with pytest.raises(InputError, match="declare the family"):
        build(Problem(X, Y), "machine")
    with pytest.raises(InputError, match="unknown family 'forest'"):
        kit.formulation("mine", family="forest")


def is_conflict(points, labels, rows):
    return len(set(labels[rows])) == 2 and brute.best_plane(points[rows], labels[rows]) > 0


@pytest.mark.parametrize("seed", range(6))
def test_conflicts_are_real_and_violated_and_none_is_missed_at_whole_values(seed):
    rng = np.random.default_rng(seed)
    points, labels = brute.grid_table(seed) if seed % 2 else clouds(seed, rows=12, shift=0.5)
    points, labels = np.asarray(points) * [1e4, 1] + [1e6, 0], np.asarray(labels)
    problem, counts = Problem(points, labels), []
    for share in (0.2, 0.4, 0.6, 0.8):
        whole = (rng.random(len(labels)) < share) * 1.0
        for values in (whole, whole * rng.random(len(labels))):
            found = kit.conflicts(problem, values)
            assert all(values[rows].sum() < 1 and is_conflict(points, labels, rows) for rows in found)
            counts.append(len(found))
        assert bool(kit.conflicts(problem, whole)) == is_conflict(points, labels, np.flatnonzero(whole == 0))
    assert max(counts) > 1


def test_a_loop_of_the_users_own_reaches_the_optimum_on_a_table_with_a_gap():
    problem = Problem(np.vstack([[np.nan, 0], X]), [0, *Y], missing="drop")
    model = pyo.ConcreteModel()
    model.wrong, model.cuts = pyo.Var(range(1, 13), domain=pyo.Binary, initialize=0), pyo.ConstraintList()
    model.errors = pyo.Objective(expr=sum(model.wrong.values()))
    while found := kit.conflicts(problem, model.wrong):
        for rows in found:
            model.cuts.add(sum(model.wrong[row] for row in rows) >= 1)
        pyo.SolverFactory("appsi_highs").solve(model)
    assert pyo.value(model.errors) == pytest.approx(brute.best_plane(X, Y))
    assert kit.conflicts(problem, np.zeros(13)) == kit.conflicts(problem, np.zeros(12))
    with pytest.raises(InputError, match="each of the 12 rows"):
        kit.conflicts(problem, [0.5])
