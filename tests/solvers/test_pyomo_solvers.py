"""Solvers that are reached through Pyomo, by name and as objects."""

import json
import signal
import subprocess
import sys

import pyomo.environ as pyo
import pytest
from pyomo.contrib.appsi.solvers import Highs as AppsiHighs
from pyomo.contrib.solver.common.factory import SolverFactory as ContribFactory
from pyomo.opt import SolverResults, TerminationCondition

from mipdisc import InputError, MissingDependencyError, Problem, build, fit, solve
from mipdisc.solvers.pyomo_solvers.adapter import TESTED
from tests import brute
from tests.command import run
from tests.mips import assert_truthful, clouds, quietly, require_solver, threshold_rule

pytestmark = quietly
X, Y = clouds(1, rows=14, shift=0.5)
PROBLEM, BEST, POOR = Problem(X, Y), brute.best_plane(X, Y), threshold_rule(-9)
OBJECTS = ["appsi_highs", "highs", "scip_direct", "cbc", "gurobi", "gurobi_persistent", "gurobi_direct_v2"]


def require(name):
    if "gurobi" in name:
        pytest.importorskip("gurobipy")
    require_solver(name.removesuffix("_direct"))


class Scripted:
    """A classic solver of no known vendor, which ends as it is told."""

    name = "scripted"

    def __init__(self, ending):
        self.ending = ending

    def available(self, exception_flag=True):
        return True

    def solve(self, model, **_):
        if isinstance(self.ending, Exception):
            raise self.ending
        results = SolverResults()
        results.solver.termination_condition, results.problem.lower_bound = self.ending, 99
        return results


@pytest.mark.parametrize(("name", "mode"), list(zip(TESTED, ["cutoff", "start"], strict=True)))
def test_a_tested_solver_proves_the_optimum_from_a_poor_start(name, mode, capfd):
    require(name)
    result = fit(PROBLEM, solver=name, warm_start=POOR, warm_mode=mode, seed=3, tee=True)
    assert "presolving" in capfd.readouterr().out.lower()
    assert_truthful(result, X, Y, BEST)
    assert (result.status, result.solver, result.warm_mode, result.warnings) == ("optimal", name, mode, ())


def test_an_untested_solvers_bound_stays_the_models():
    require("gurobi")
    result = solve(build(PROBLEM), "gurobi", warm_start=POOR, time_limit=60)
    assert (result.status, result.errors, result.model_bound) == ("optimal_for_model", BEST, BEST)
    assert {moment.bound for moment in result.history} == {result.lower_bound} == {0}
    assert "has not tested" in result.warnings[0]


@pytest.mark.parametrize("name", OBJECTS)
def test_an_object_of_each_kind_solves_twice(name):
    require(name)
    solver = pyo.SolverFactory(name)
    first = solve(build(PROBLEM), solver, warm_start=POOR, warm_mode="start", time_limit=60)
    second = solve(build(PROBLEM), solver, warm_start=first, warm_mode="cutoff", threads=2)
    for result, mode in ((first, "start"), (second, "cutoff")):
        assert (result.status, result.warm_mode) == ("optimal_for_model", mode)
        assert (result.errors, result.model_bound, result.lower_bound) == (BEST, BEST, 0)


def test_the_settings_and_the_start_reach_the_solver_and_the_object_keeps_its_own():
    solver = pyo.SolverFactory("appsi_highs")
    solver.options = own = {"mip_max_nodes": 0, "random_seed": 7}
    result = solve(
        build(PROBLEM), solver, warm_start=POOR, warm_mode="start", time_limit=50, gap=0.25, seed=1
    )
    options = solver._solver_model.getOptions()
    assert (options.mip_rel_gap, options.random_seed, options.threads) == (0.25, 7, 1)
    assert 0 < options.time_limit <= 50
    assert solver._solver_model.getInfo().objective_function_value == PROBLEM.errors(POOR)
    assert (solver.options, solver.config.time_limit, result.status) == (own, None, "stopped")


def test_a_stop_at_an_objects_own_gap_is_not_an_optimum():
    solver = pyo.SolverFactory("highs")
    solver.config.rel_gap = 0.9
    result = solve(build(Problem(*clouds(0, rows=60, shift=0.5))), solver)
    assert (result.status, result.stop_reason) == ("stopped", "gap")
    assert result.model_bound < result.model_objective
    assert (dict(solver.options.items()), solver.config.rel_gap, solver.config.load_solutions) == (
        {},
        0.9,
        True,
    )


@pytest.mark.parametrize(
    "ending", [RuntimeError("no licence"), TerminationCondition.infeasible, TerminationCondition.optimal]
)
def test_a_solver_that_fails_or_lies_loses_no_start(ending):
    settings = {"warm_start": POOR, "warm_mode": "start", "time_limit": 60, "seed": 1}
    result = solve(build(PROBLEM), Scripted(ending), **settings)
    assert (result.status, result.lower_bound, result.warm_mode) == ("stopped", 0, None)
    assert result.errors == PROBLEM.errors(POOR)
    assert ("no licence" in result.stop_reason) == isinstance(ending, Exception)
    said = " ".join(result.warnings)
    assert "takes no MIP start" in said
    assert "gap, number of threads, time limit, seed" in said


def test_a_solver_that_the_user_registered_is_found_by_name():
    @pyo.SolverFactory.register("mine")
    class Mine(Scripted):
        def __init__(self):
            super().__init__(RuntimeError("it was called"))

    try:
        assert solve(build(PROBLEM), "mine").stop_reason == "RuntimeError: it was called"
    finally:
        pyo.SolverFactory.unregister("mine")


def test_ctrl_c_keeps_the_start():
    def interrupt(progress):
        if progress.phase == "solve" and not sent:
            sent.append(signal.raise_signal(signal.SIGINT))

    sent, problem = [], Problem(*clouds(0, rows=100, shift=0.3))
    result = solve(build(problem), "appsi_highs", warm_start=POOR, progress=interrupt)
    assert (result.status, result.errors <= problem.errors(POOR)) == ("interrupted", True)


def test_a_wrong_solver_is_refused_before_any_work(monkeypatch):
    def work(_):
        raise AssertionError

    with pytest.raises(InputError, match="did you mean gurobi"):
        fit(PROBLEM, solver="gurobbi", heuristic_only=True, progress=work)
    for strange in (3, AppsiHighs(), ContribFactory("highs")):
        with pytest.raises(InputError, match=r"an object from pyomo\.environ\.SolverFactory"):
            fit(PROBLEM, solver=strange, progress=work)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(MissingDependencyError, match="baron is not installed"):
        fit(PROBLEM, solver="baron", progress=work)


@pytest.mark.parametrize(
    ("missing", "package", "ready"),
    [("cplex", "cplex", "cplex_direct"), (pyo.SolverFactory("scip"), "pyscipopt", "scip_direct")],
)
def test_a_missing_program_names_the_interface_that_is_installed(missing, package, ready, monkeypatch):
    pytest.importorskip(package)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(MissingDependencyError, match=f"use the solver {ready}, which is installed"):
        fit(PROBLEM, solver=missing)


def test_our_own_names_need_no_pyomo():
    script = (
        "import sys; from mipdisc.runs.question import SolverChoice as C; "
        "C('auto'), C('builtin'), C('cbc'); assert 'pyomo' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_tee_shows_the_log_and_none_of_our_messages(solver, capfd):
    solve(build(PROBLEM, "rlp"), solver, tee=True)
    log = capfd.readouterr().out
    assert "optimal" in log.lower()
    assert '"termination"' not in log


def test_tee_changes_no_route_and_keeps_json_clean():
    assert fit(PROBLEM, tee=True).solver == "builtin"
    ran = run("fit", "--dataset", "iris", "--formulation", "rlp", "--solver", "highs", "--tee", "--json")
    assert json.loads(ran.out)["solver"] == "highs"
    assert "HiGHS" in ran.err
