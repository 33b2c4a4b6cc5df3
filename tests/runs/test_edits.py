"""Edited models against brute force: on the builtin solver, on MIP solvers, in files and in plain Pyomo."""

import itertools
import pickle
import subprocess
import sys

import highspy
import numpy as np
import pyomo.environ as pyo
import pytest
from pyomo.gdp import Disjunction

import mipdisc
from mipdisc import InputError, Problem, build, export, read_solution, solve
from mipdisc.formulations import declare_valid, load_rule, read_rule
from mipdisc.side_constraints import PlaneConstraints, WrongLimits
from tests import FIXTURES, brute
from tests.mips import clouds, in_turn, only, quietly, violations

pytestmark = quietly
ROWS = 11


def from_file(model, folder, problem, polish=True, **options):
    """Export the model, solve the file by HiGHS alone, and read the answer."""
    path, map_path, *_ = export(model, folder / "m.lp", **options)
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(path))
    highs.run()
    highs.writeSolution(str(folder / "m.sol"), 0)
    return read_solution(map_path, folder / "m.sol", problem, polish=polish)


def in_plain_pyomo(model):
    pyo.SolverFactory("appsi_highs").solve(model)
    return read_rule(model)


# Each edit of the plane, with the same question as a change of variables: new columns, and their signs.
PLANES = {
    "free": (lambda w: [], lambda X: (X, None)),
    "tied": (lambda w: [w[0] == 3 * w[1]], lambda X: (np.c_[3 * X[:, 0] + X[:, 1], X[:, 2]], None)),
    "ordered": (lambda w: [w[0] <= w[1]], lambda X: (np.c_[X[:, 0] + X[:, 1], X[:, 1:]], [0, 1, 0])),
    "squeezed": (lambda w: [w[2] >= 0, w[2] <= 0, -w[0] >= 0], lambda X: (X[:, :2], [-1, 0])),
}


class Case:
    """A tiny table with random edits, and every set of wrong rows that keeps them."""

    def __init__(self, seed, name):
        rng = np.random.default_rng(seed)
        X, y = brute.grid_table(seed, ROWS, 3) if seed % 2 else clouds(seed, ROWS, 3)
        self.problem = Problem(X, y, sample_weight=rng.integers(1, 4, ROWS) if seed % 3 == 0 else None)
        self.model = model = build(self.problem, name)
        self.on_plane, substituted = list(PLANES.values())[seed // 2 % 4]
        columns, signs = substituted(X)
        self.wrong = brute.half_spaces(columns.round(3), signs) != y
        model.mine, self.limits = pyo.ConstraintList(), []
        for constraint in self.on_plane(list(model.weight.values())):
            model.mine.add(constraint)
        for _ in range(rng.integers(1, 3)):
            factors = rng.choice([-1, 1, 1, 2], ROWS) * (rng.random(ROWS) < rng.choice([0.2, 0.7]))
            factors[rng.integers(ROWS)] = 1
            end = int(rng.integers(-1, 4))
            low, high = [(None, end), (end, None), (end, end)][rng.integers(3)]
            total = sum(int(factor) * model.wrong[i] for i, factor in enumerate(factors))
            model.mine.add(total == end if low == high else (low, total, high))
            self.limits.append((factors, -np.inf if low is None else low, np.inf if high is None else high))
        self.costs, self.sense = self.problem.weights, 1
        if seed % 5 == 0:
            self.costs, self.sense = rng.integers(-2, 5, ROWS), int(rng.choice([1, -1]))
            model.errors.deactivate()
            total = sum(int(cost) * model.wrong[i] for i, cost in enumerate(self.costs))
            model.own = pyo.Objective(expr=self.sense * total, sense=self.sense)
        self.wrong = self.wrong[self.keeps(self.wrong)]

    def keeps(self, wrong):
        return np.all([(low <= wrong @ f) & (wrong @ f <= high) for f, low, high in self.limits], axis=0)

    def check_rule(self, rule):
        wrong, weights = self.problem.wrong(rule), self.problem.plane_of(rule)[:-1]
        assert self.keeps(wrong)
        assert all(self.on_plane([brute.exact([weights])[0][j] for j in range(3)]))
        assert wrong @ self.costs == (self.wrong @ self.costs).min()

    def check(self, result):
        if not len(self.wrong):
            assert (result.status, result.rule) == ("infeasible", None)
            return
        self.check_rule(result.rule)
        best = self.sense * (self.wrong @ self.costs).min()
        assert (result.objective, result.objective_bound, result.status) == (best, best, "optimal")
        assert result.lower_bound <= (self.wrong @ self.problem.weights).min() <= result.errors


@pytest.mark.parametrize("seed", range(24))
def test_random_edits_on_the_builtin_solver(seed):
    case = Case(seed, ["strong", "lwtight", "glover1"][seed % 3])
    result = solve(case.model, "builtin")
    case.check(result)
    if result.rule:
        assert [entry.value for entry in case.model.wrong.values()] == case.problem.wrong(
            result.rule
        ).tolist()
        assert all(row.slack() > -1e-9 for row in case.model.mine.values())
        case.check_rule(read_rule(case.model))


@in_turn(["seed"], *((seed,) for seed in range(40, 56)))
def test_random_edits_on_a_mip_solver(seed, solver):
    case = Case(seed, ["strong", "lwtight", "lw"][seed % 3])
    case.check(solve(case.model, solver))


@pytest.mark.parametrize("seed", range(56, 66))
def test_random_edits_without_our_search(seed, tmp_path):
    case = Case(seed, "strong")
    if len(case.wrong):
        case.check_rule(from_file(case.model, tmp_path, case.problem).rule)
        case.check_rule(in_plain_pyomo(case.model))
    else:
        assert from_file(case.model, tmp_path, case.problem).rule is None


def evened(problem, name, **options):
    model, half = build(problem, name, **options), len(problem.X) // 2
    first, second = (sum(model.wrong[i] for i in rows) for rows in (range(half), range(half, 2 * half)))
    model.even = pyo.Constraint(expr=first == second)
    return model


@pytest.mark.parametrize("route", ["builtin", "highs", "file", "pyomo"])
@pytest.mark.parametrize("name", ["strong", "lwtight"])
def test_the_rule_keeps_an_equality_on_wrong_rows(name, route, tmp_path):
    problem = Problem([[x] for x in range(8)], [0, 1, 0, 0, 1, 1, 1, 1])
    model = evened(problem, name)
    if route == "pyomo":
        rule = in_plain_pyomo(model)
    else:
        rule = (from_file(model, tmp_path, problem) if route == "file" else solve(model, route)).rule
    wrong = problem.wrong(rule)
    assert (wrong[:4].sum(), wrong[4:].sum()) == (1, 1)


def labellings(name, x, classes):
    """Every way in which a rule of the model's family can label points on a line."""
    for labels in itertools.product(range(classes), repeat=len(x)):
        runs = [label for label, _ in itertools.groupby(labels)]
        if name == "gehrlein":
            fits = len(set(runs)) == len(runs)
        else:
            fits = len(runs) <= 2 or (
                runs == [0, 1, 0] if name == "glen" else name == "oct" and len(runs) <= 4
            )
        if fits:
            yield np.array(labels)


@pytest.mark.parametrize(
    ("name", "options", "y"),
    [
        ("gehrlein", {}, [0, 1, 0, 0, 1, 1, 2, 2]),
        ("oct", {"depth": 2}, [0, 1, 0, 0, 1, 1, 2, 2]),
        ("glen", {"depth": 2}, [0, 1, 0, 1, 1, 1, 0, 0]),
    ],
)
def test_wrong_means_wrong_in_every_family(name, options, y, tmp_path):
    problem = Problem([[x] for x in range(8)], y)
    wrong = np.array([labels != y for labels in labellings(name, range(8), max(y) + 1)])
    best = wrong[wrong[:, :4].sum(axis=1) == wrong[:, 4:].sum(axis=1)].sum(axis=1).min()
    assert best > wrong.sum(axis=1).min()
    model = evened(problem, name, **options)
    result = solve(model)
    assert result.lower_bound <= best
    for rule in result.rule, from_file(model, tmp_path, problem).rule, in_plain_pyomo(model):
        found = problem.wrong(rule)
        assert (found[:4].sum(), found.sum()) == (best / 2, best)


@pytest.mark.parametrize("name", ["strong", "sps"])
def test_wrong_means_wrong_in_an_sps_tree(name):
    problem = Problem([[x] for x in range(8)], [0, 0, 1, 1, 1, 0, 0, 0])
    model = build(problem, name, depth=2)
    model.wrong[0].fix(1)
    for rule in solve(model).rule, in_plain_pyomo(model):
        assert problem.wrong(rule)[0]
        assert problem.errors(rule) == 2  # the last plane cannot give row 0 the other label, and row 1 not


def test_the_added_rows_go_when_the_constraint_goes(tmp_path):
    problem = Problem(*clouds(0, rows=10))
    model, plain = evened(problem, "strong"), build(problem)
    assert model.nconstraints() > plain.nconstraints() + 1
    model = pickle.loads(pickle.dumps(model.clone()))
    model.even.deactivate()
    files = [export(each, tmp_path / "m.lp")[0].read_text() for each in (model, plain)]
    assert files[0] == files[1]


@pytest.mark.parametrize("name", ["strong", "lwtight", "glover1"])
def test_a_builder_writes_the_linear_constraints_of_its_problem(name):
    X, y = clouds(4, rows=12, features=3)
    factors = np.where(np.arange(12) < 6, 1.0, -1.0)
    tied = PlaneConstraints(np.array([[1.0, -3, 0, 0]]), np.zeros((0, 4)))
    problem = Problem(X, y).constrained(plane=tied, limits=WrongLimits(factors[None], np.array([-2.0])))
    wrong = brute.half_spaces(PLANES["tied"][1](X)[0].round(3)) != y
    result = mipdisc.fit(problem, formulation=name, warm_start=False, budget=0)
    assert problem.admits(result.rule)
    assert result.lower_bound <= result.errors == wrong[wrong @ factors <= -2].sum(axis=1).min()


X, y = clouds(5, rows=16, shift=1.5)
PROBLEM, BEST = Problem(X, y), brute.best_plane(X, y)
ALL_WRONG = brute.half_spaces(X) != y


def test_the_common_names_can_be_fixed_and_freed():
    model = build(PROBLEM)
    row = int(PROBLEM.wrong(solve(model, "builtin").rule).argmax())
    assert (model.wrong[row].value, model.wrong[row].fixed) == (1, False)
    model.wrong[row].fix(0)
    assert model.wrong[row].fixed
    assert solve(model, "builtin").errors == ALL_WRONG[~ALL_WRONG[:, row]].sum(axis=1).min()
    model.wrong.unfix()
    model.weight["x1"].fix(0)
    assert (
        solve(model, "builtin").errors
        == PROBLEM.errors(in_plain_pyomo(model))
        == brute.best_plane(X[:, :1], y)
    )
    model.weight["x1"].free()
    model.offset.fix(0)
    result, angles = solve(model, "builtin"), np.linspace(0, 2 * np.pi, 20_000)
    assert result.rule.planes[0].offset == 0
    assert result.errors == (y != (X @ [np.cos(angles), np.sin(angles)] > 0).T).sum(axis=1).min()


def test_a_factor_that_is_no_short_decimal_is_kept_to_the_last_digit():
    model = build(PROBLEM)
    model.mine = pyo.Constraint(expr=model.weight["x0"] == model.weight["x1"] / 3)
    result = solve(model, "builtin")
    first, second = result.rule.planes[0].weights
    assert first == pytest.approx(second / 3, rel=1e-15)
    assert (result.errors, result.status) == (brute.best_plane((X @ [[1], [3]]).round(3), y), "optimal")


def with_a_choice(model):
    """At most one of the first two rows that the best rule gets wrong may be wrong."""
    first, second = np.flatnonzero(ALL_WRONG[ALL_WRONG.sum(axis=1).argmin()])[:2].tolist()
    model.choice = pyo.Var(domain=pyo.Binary)
    model.either = pyo.Constraint(expr=model.wrong[first] <= model.choice)
    model.other = pyo.Constraint(expr=model.wrong[second] <= 1 - model.choice)
    return ALL_WRONG[~(ALL_WRONG[:, first] & ALL_WRONG[:, second])].sum(axis=1).min()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (with_a_choice, "the constraint either has a variable other than .*: use the solver highs"),
        (lambda m: m.weight["x0"].fix(1), r"weight\[x0\].* depends on the scale"),
        (lambda m: m.add_component("odd", pyo.Constraint(expr=m.offset <= m.wrong[0])), "odd mixes"),
        (lambda m: m.add_component("ball", pyo.Constraint(expr=m.offset**2 <= 1)), "ball is not linear"),
        (lambda m: m.add_component("few", pyo.SOSConstraint(var=m.w, sos=1)), "few .* the solver scip"),
        (
            lambda m: m.add_component("one", Disjunction(expr=[[m.w[0] == 0], [m.w[1] == 0]])),
            "one.* is a Disj",
        ),
        (lambda m: m.side_A[1].deactivate(), r"side_A\[1\] is deactivated"),
        (lambda m: m.errors.set_value(m.offset), "the objective errors is not"),
    ],
)
def test_the_builtin_solver_refuses_an_edit_by_name(edit, message):
    model = build(PROBLEM, "lwtight")
    edit(model)
    with pytest.raises(InputError, match=message):
        solve(model, "builtin")


@pytest.mark.parametrize(("name", "options"), [("ramp", {}), ("strong", {"depth": 2}), ("gehrlein", {})])
def test_the_builtin_solver_refuses_another_kind_of_model(name, options):
    with pytest.raises(InputError, match="cannot take this model"):
        solve(build(PROBLEM, name, **options), "builtin")


@in_turn(["name"], ("strong",), ("lwtight",), ("glover1",), ("strong",))
def test_a_variable_of_the_users_own_leaves_a_true_bound(name, solver):
    model = build(PROBLEM, name)
    best = with_a_choice(model)
    result = solve(model, solver)
    assert result.errors == best > BEST
    assert result.lower_bound == (BEST if name == "glover1" else best)  # whose big-M is arbitrary


@only("highs")
def test_only_an_edited_model_gets_the_bound_of_the_search(solver):
    conflict = next(
        rows for rows in itertools.combinations(range(16), 4) if ALL_WRONG[:, rows].any(axis=1).all()
    )
    for name, status in ("lwtight", "optimal"), ("glover1", "optimal_for_model"):
        model = build(PROBLEM, name)
        model.cut = pyo.Constraint(expr=sum(model.wrong[row] for row in conflict) >= 1)
        helped = solve(model, solver)
        assert (helped.errors, helped.status, "search" in helped.phases) == (BEST, "optimal", True)
        declare_valid(model.cut)
        alone = solve(model, solver)
        assert (alone.status, "search" in alone.phases) == (status, False)
        assert model.nconstraints() == build(PROBLEM, name).nconstraints() + 1


def test_the_solver_factory_loads_the_answer():
    model, solver = build(PROBLEM), pyo.SolverFactory("mipdisc")
    model.mine = pyo.Constraint(expr=model.weight["x0"] <= 0)
    best = brute.best_plane(X, y, signs=[-1, 0])
    answer = solver.solve(model, load_solutions=False, options={"threads": 2}, timelimit=30)
    assert (answer.problem.lower_bound, answer.problem.upper_bound, model.b.value) == (best, best, None)
    model.solutions.load_from(answer)
    assert pyo.check_optimal_termination(answer)
    assert (pyo.value(model.errors), solver.result.errors, violations(model)) == (best, best, [])
    model.cap = pyo.Constraint(expr=model.errors.expr <= best - 1)
    assert solver.solve(model).solver.termination_condition == "infeasible"


@pytest.mark.parametrize("imports", ["mipdisc, pyomo.environ as pyo", "pyomo.environ as pyo, mipdisc"])
def test_pyomo_knows_the_solver_in_either_order_of_imports(imports):
    subprocess.run(
        [sys.executable, "-c", f"import {imports}; assert 'mipdisc' in pyo.SolverFactory"], check=True
    )


def test_the_builtin_solver_resumes_from_a_checkpoint_of_the_same_edits(tmp_path):
    model = build(PROBLEM)
    model.wrong[0].fix(1)
    runs = [solve(model, "builtin", checkpoint=tmp_path / "run", time_limit=limit) for limit in (0, None)]
    assert (runs[1].errors, runs[1].status) == (ALL_WRONG[ALL_WRONG[:, 0]].sum(axis=1).min(), "optimal")
    model.wrong[0].fix(0)
    with pytest.raises(InputError, match="checkpoint"):
        solve(model, "builtin", checkpoint=tmp_path / "run")


def tied_table(seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.integers(0, 2, (60, 3)), rng.integers(0, 5, 60), rng.normal(size=60).round(1)]
    return Problem(X, X @ [1, -1, 0.5, 0.3, 0.5] + 1.2 * rng.normal(size=60) > 1)


@pytest.mark.parametrize(("seed", "optimum"), [(7, 10), (23, 14)])
def test_the_default_export_solves_to_the_best_rule(seed, optimum, tmp_path):
    problem = tied_table(seed)
    result = from_file(build(problem), tmp_path, problem, polish=False)
    assert result.model_objective == result.errors == optimum


@pytest.mark.parametrize("depth", [1, 2])
def test_the_default_model_solves_to_a_real_rule_in_plain_pyomo(depth):
    X, y = brute.grid_table(3, rows=14, levels=3)
    model = build(Problem(X, y), depth=depth, cuts=False)
    pyo.SolverFactory("appsi_highs").solve(model)
    errors = Problem(X, y).errors(read_rule(model, polish=False))
    assert errors == round(pyo.value(model.errors)) == brute.best_tree(X, y, depth)


def test_a_start_that_is_narrower_than_the_default_margin_still_fits(tmp_path):
    problem = Problem([[0], [1], [2], [2.00001], [3], [4]], [0, 0, 0, 1, 1, 1])
    model, start = build(problem), mipdisc.fit(problem)
    margin = model.margin.value
    assert export(model, tmp_path / "m.lp", warm_start=start, solver="scip")[2].read_text().count("z(") == 6
    assert from_file(model, tmp_path, problem, warm_start=start).model_objective == 0
    assert model.margin.value == margin
    assert load_rule(model, start)
    assert (pyo.value(model.errors), violations(model)) == (0, [])
    assert solve(model).status == "optimal"


@pytest.mark.parametrize("route", ["solve", "fit", "file"])
def test_a_papers_model_still_gives_a_good_rule(route, tmp_path):
    problem = tied_table(2)
    run = {
        "solve": lambda **options: solve(build(problem, "lwtight"), **options),
        "fit": lambda **options: mipdisc.fit(problem, formulation="lwtight", warm_start=False, **options),
        "file": lambda **options: from_file(build(problem, "lwtight"), tmp_path, problem, **options),
    }[route]
    repaired, raw = run(), run(polish=False)
    assert (repaired.model_objective, repaired.errors) == (3, 8)
    assert raw.model_objective == 3 < 8 < raw.errors


@pytest.mark.parametrize("name", ["highs", "scip_direct", "scip_persistent", "cbc", "glpk"])
def test_wrong_means_wrong_through_each_of_pyomos_interfaces(name):
    if not pyo.SolverFactory(name).available(exception_flag=False):
        pytest.skip(f"{name} is not installed")
    model = build(PROBLEM)
    model.later = pyo.ConstraintList()
    assert model.nconstraints()  # a list that grows after Pyomo has read the model is an edit too
    model.later.add(sum(model.wrong[i] for i in range(8)) == 2 + sum(model.wrong[i] for i in range(8, 16)))
    pyo.SolverFactory(name).solve(model)
    wrong = PROBLEM.wrong(read_rule(model))
    kept = ALL_WRONG[ALL_WRONG[:, :8].sum(axis=1) == 2 + ALL_WRONG[:, 8:].sum(axis=1)]
    assert (wrong[:8].sum() - wrong[8:].sum(), wrong.sum()) == (2, kept.sum(axis=1).min())


def test_other_expressions_do_not_gain_the_methods_of_a_variable():
    model, other = build(PROBLEM), pyo.ConcreteModel()
    model.mine, other.wrong = pyo.Expression(expr=model.b), pyo.Expression([0], initialize=1)
    assert not any(hasattr(each, "fix") for each in (model.mine, other.wrong, other.wrong[0]))


def test_a_map_keeps_the_limits_of_its_problem_without_the_groups(tmp_path):
    X, y = clouds(2, rows=14)
    problem = Problem(X, y, sensitive_features=X[:, 0] > 0.3, max_disparity={"selection": 0.1})
    exported = from_file(build(problem), tmp_path, problem)
    rule = read_solution(tmp_path / "m.lp.map.json", tmp_path / "m.sol", X, y).rule
    assert problem.admits(rule)
    assert problem.errors(rule) == exported.model_objective > brute.best_plane(X, y)


def test_a_saved_map_of_an_edited_model_opens():
    problem = Problem([[x] for x in range(8)], [0, 1, 0, 0, 1, 1, 1, 1])
    files = (FIXTURES / f"model-map-3-edited.{suffix}" for suffix in ("json", "sol"))
    wrong = problem.wrong(read_solution(*files, problem).rule)
    assert (wrong[:4].sum(), wrong[4:].sum()) == (1, 1)
