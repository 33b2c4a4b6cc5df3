"""Each solver gets the start, gives back its bound, and cannot break a run by misbehaving."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from mipdisc import InputError, MipdiscWarning, MissingDependencyError, Problem, build, fit, solve, vns
from mipdisc.runs.engines.mip import attempt
from mipdisc.solvers import ADAPTERS, available, supervisor
from mipdisc.solvers.adapter import SolveRequest, SolverStatus, Termination
from mipdisc.solvers.cbc import Cbc
from tests import brute
from tests.mips import clouds, impersonate, in_turn, only, quietly

ROOT_ONLY = {
    "highs": {"mip_max_nodes": 0},
    "cbc": {"maxNodes": 0, "heuristicsOnOff": "off", "strongBranching": 0},
    "glpk": {"mipgap": 10},
    "scip": {"limits/solutions": 1},
}


@pytest.fixture(scope="module")
def hard():
    """No solver closes this table in minutes, or finds its best rule at once."""
    problem = Problem(*clouds(0, rows=130, features=5, shift=0.8))
    return problem, vns(problem, budget=0.3)


@pytest.fixture(scope="module")
def strong(hard):
    return build(hard[0])


@pytest.fixture
def answers(monkeypatch):
    """What the solver itself said, before the library mixes in what it knew already."""
    said, supervise = [], attempt.supervise
    monkeypatch.setattr(attempt, "supervise", lambda *args: said.append(supervise(*args)) or said[-1])
    return said


def test_the_start_really_arrives_and_no_log_shows(solver, hard, answers, capfd):
    problem, start = hard
    model = build(problem, "lwtight")
    result = solve(model, solver, warm_start=start, solver_options=ROOT_ONLY[solver], time_limit=60)
    assert result.warm_mode == "start"
    assert answers[0].values is not None
    assert result.model_objective == result.errors == start.errors
    assert result.status == "stopped"
    assert result.stop_reason
    assert capfd.readouterr().out == ""


def test_the_cutoff_really_arrives(solver, answers):
    X, y = clouds(0, rows=14)
    problem = Problem(X, y)
    result = solve(
        build(problem, "lwtight"), solver, warm_start=vns(problem, budget=0.05), warm_mode="cutoff"
    )
    assert (answers[0].termination, answers[0].values) == (Termination.INFEASIBLE, None)
    assert (result.warm_mode, result.status) == ("cutoff", "optimal")
    assert result.errors == result.model_bound == brute.best_plane(X, y)


def test_ctrl_c_returns_the_rule_the_bound_and_the_nodes(solver, hard, strong):
    start, is_prompt = hard[1], solver != "glpk"  # which prints its first bound after 5 s
    pressed, handler = [], signal.getsignal(signal.SIGINT)  # SIG_IGN in a shell's background job

    def press_once(progress):
        if progress.nodes is not None and (progress.bound > 0 or not is_prompt) and not pressed:
            pressed.append(os.kill(os.getpid(), signal.SIGINT))

    result = solve(strong, solver, warm_start=start, time_limit=120, progress=press_once)
    assert (result.status, result.errors) == ("interrupted", start.errors)
    if is_prompt:
        assert 0 < result.lower_bound < result.model_bound + 1 < result.errors
    assert result.nodes is not None
    assert signal.getsignal(signal.SIGINT) is handler


def test_the_bound_survives_a_time_limit(solver, hard, strong):
    """GLPK takes whole seconds, and prints its bound only if it is left to reach them."""
    _, start = hard
    for limit in (0.8, 2.7, 30):  # a busy machine may need longer to reach a bound
        result = solve(strong, solver, warm_start=start, time_limit=limit)
        if result.model_bound and (solver != "glpk" or result.nodes > 1):
            break
    else:
        pytest.fail("no bound arrived")
    assert (result.status, result.errors) == ("time_limit", start.errors)
    assert 0 < result.lower_bound < start.errors


@in_turn(["mode"], ["start"], ["start"], ["start"], ["start"], ["cutoff"])
def test_a_gap_stops_the_run(solver, hard, strong, mode):
    result = solve(strong, solver, warm_start=hard[1], warm_mode=mode, gap=0.85, time_limit=120)
    assert (result.status, result.stop_reason) == ("stopped", "gap")
    assert 0.15 * result.errors - 1e-9 <= result.lower_bound < result.errors


def test_a_misspelt_option_is_refused(solver):
    with pytest.raises(InputError, match=f"{solver} refuses an option"):
        fit(*clouds(0), solver=solver, solver_options={"nonesuch": 1}, warm_start=False)


@pytest.mark.parametrize(("name", "option"), [("highs", "objective_bound"), ("cbc", "cutoff")])
def test_a_raw_cutoff_is_refused(name, option, monkeypatch):
    monkeypatch.setattr(type(ADAPTERS[name]), "version", lambda _: "1")
    with pytest.raises(InputError, match="use warm_mode cutoff"):
        fit(*clouds(0), solver=name, solver_options={option: 3})


@pytest.mark.parametrize(("name", "package"), [("cbc", "coinor-cbc"), ("glpk", "glpk-utils")])
def test_a_missing_solver_says_how_to_get_it(name, package, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert {entry[0]: entry[1] for entry in available()}[name] is None
    with pytest.raises(MissingDependencyError, match=f"apt install {package}"):
        fit(*clouds(0), solver=name)


MISBEHAVIOUR = {
    "dies": ("import os; os.abort()", "stopped"),
    "overruns": ("import signal, time; signal.signal(2, signal.SIG_IGN); time.sleep(600)", "time_limit"),
    "is late to call it infeasible": (
        "import signal, time; signal.signal(2, signal.SIG_IGN);"
        "print('Problem is infeasible', flush=True); time.sleep(600)",
        "time_limit",
    ),
    "returns a fractional point": (
        "print('Result - Optimal solution found');"
        "open('solution.sol', 'w').write('Optimal - objective value 0.5\\n0 x1 0.5 1\\n')",
        "stopped",
    ),
    "returns values that break the model": (
        "print('Result - Optimal solution found');"
        "open('solution.sol', 'w').write('Optimal - objective value 0\\n')",
        "stopped",
    ),
}


@quietly
@pytest.mark.parametrize("fault", MISBEHAVIOUR)
def test_a_misbehaving_solver_loses_nothing_and_proves_nothing(fault, monkeypatch):
    script, status = MISBEHAVIOUR[fault]
    impersonate(monkeypatch, "cbc", script)
    monkeypatch.setattr(supervisor, "GRACE", 0.1)
    problem = Problem(*clouds(0))
    start, limit = vns(problem, budget=0.05), 0.5 if status == "time_limit" else 60
    result = solve(build(problem), "cbc", warm_start=start, time_limit=limit)
    assert (result.status, result.rule, result.lower_bound) == (status, start.rule, 0)


def test_where_a_signal_kills_the_solver_gets_none_and_stops_early(monkeypatch, tmp_path):
    monkeypatch.setattr("mipdisc.solvers.cbc.CAN_INTERRUPT", False)
    monkeypatch.setattr(supervisor, "CAN_INTERRUPT", False)
    monkeypatch.setattr(supervisor, "GRACE", 0.1)
    command = Cbc().command(SolveRequest(model=tmp_path / "model.lp", seconds=10))
    assert 9 <= float(command[command.index("-sec") + 1]) < 10
    sent = []
    monkeypatch.setattr(
        "subprocess.Popen.send_signal", lambda self, number: sent.append(number) or os.kill(self.pid, number)
    )
    impersonate(monkeypatch, "cbc", "import time; time.sleep(600)")
    assert solve(build(Problem(*clouds(0)), "lwtight"), "cbc", time_limit=1).status == "time_limit"
    assert set(sent) == {signal.SIGKILL}


@only("cbc", "glpk")
def test_without_stdbuf_the_bound_arrives_during_the_run(solver, hard, monkeypatch, tmp_path):
    program = {"cbc": "cbc", "glpk": "glpsol"}[solver]
    (tmp_path / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(tmp_path))

    class ArrivedError(Exception):
        pass

    def stop_at_the_first_count(progress):
        if progress.phase == "solve" and progress.nodes is not None:
            raise ArrivedError(progress.nodes)

    with pytest.raises(ArrivedError) as arrived:
        solve(build(hard[0], "lwtight"), solver, time_limit=30, progress=stop_at_the_first_count)
    assert arrived.value.args[0] < 1000  # a full buffer would hold later lines too


@only("scip", "cbc")
def test_more_threads_than_a_solver_takes(solver):
    X, y = clouds(0, rows=12)
    result = solve(build(Problem(X, y)), solver, threads=128)
    assert (result.errors, result.status) == (brute.best_plane(X, y), "optimal")


def test_a_model_that_there_is_no_time_to_build_is_explained():
    with pytest.warns(MipdiscWarning, match="No rlp model was solved"):
        result = fit(*clouds(0, rows=100_000, features=10), formulation="rlp", time_limit=3)
    assert (result.rule, result.status) == (None, "time_limit")
    assert result.stop_reason.startswith("building the model takes about 12.0 s")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("✔ Optimal — Obj: 0.892308   Iters: 6   Time: 0.002s", {"termination": Termination.OPTIMAL}),
        ("+ Optimal - Obj: 0.892308   Iters: 6   Time: 0.004s", {"termination": Termination.OPTIMAL}),
        (
            "✔ Optimal — Obj: 52   Bound: 52   Gap: 0.00%   Nodes: 0   Iters: 0",
            {"termination": None, "bound": None},
        ),
        (
            "★   59   10   9   50 DiveCoefficient   3.3165   93.37%   1.27",
            {"nodes": 59, "bound": pytest.approx(3.315, abs=1e-3)},
        ),
        ("1   130   0   114   3.316   3.3165   0.390", {"nodes": None, "bound": None}),
        ("Unrecognized parameter - x, exiting...", {"refusal": "Unrecognized parameter - x, exiting..."}),
    ],
)
def test_the_output_of_cbcs_development_version(line, expected):
    status = SolverStatus()
    Cbc().follow(line, status)
    assert {name: getattr(status, name) for name in expected} == expected


def test_the_version_of_cbcs_development_version(monkeypatch, tmp_path):
    (tmp_path / "cbc").write_text("#!/bin/sh\necho 'CBC devel (git:4e30be6) — COIN-OR'", encoding="utf-8")
    (tmp_path / "cbc").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert Cbc().version() == "devel"


def test_a_false_infeasible_is_not_believed(monkeypatch):
    impersonate(monkeypatch, "cbc", "print('Result - Problem proven infeasible')")
    result = fit(*clouds(0), solver="cbc", formulation="lwtight", warm_start=False)
    assert (result.status, result.rule) == ("stopped", None)
    assert "calls the model infeasible" in result.stop_reason


def test_cbcs_relaxed_point_is_no_solution():
    text = "Stopped on time (no integer solution - continuous used) - objective value 0.2\n0 x1 0.2 1\n"
    assert Cbc().parse(text, ["x1"]).values is None


def test_glpks_root_lp_does_not_close_the_mip():
    status = SolverStatus()
    for line in (
        "OPTIMAL LP SOLUTION FOUND",
        "Integer optimization begins...",
        "+  52: mip =     not found yet >=   -inf   (1; 0)",
    ):
        ADAPTERS["glpk"].follow(line, status)
    assert status == SolverStatus(nodes=1)


@quietly
@pytest.mark.parametrize("limit", [0, 0.005])
def test_a_tiny_limit_keeps_the_start(solver, hard, limit):
    problem, start = hard
    warm = solve(build(problem, "lwtight"), solver, warm_start=start, time_limit=limit)
    assert (warm.rule, warm.status) == (start.rule, "time_limit")
    cold = fit(problem, solver=solver, warm_start=False, time_limit=limit)
    assert (cold.rule, cold.errors, cold.status) == (None, None, "time_limit")


@only("highs", "cbc")
def test_solves_in_threads_agree_and_repeat(solver):
    X, y = clouds(2, rows=14)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: fit(X, y, solver=solver, warm_start=False), range(2))
    assert first.rule == second.rule
    assert first.errors == brute.best_plane(X, y)


@quietly
@pytest.mark.parametrize(
    ("options", "is_off"),
    [
        ({"formulation": "lwtight"}, True),
        ({"formulation": "lwtight", "warm_start": False}, False),
        ({"formulation": "lwtight", "max_features": 1}, False),
        ({"formulation": "glen", "depth": 2}, False),
    ],
)
def test_a_solver_keeps_its_heuristics_unless_it_has_a_good_plane(monkeypatch, options, is_off):
    requests, supervise = [], attempt.supervise
    monkeypatch.setattr(attempt, "supervise", lambda *args: requests.append(args[1]) or supervise(*args))
    X, y = [[0, 0], [1, 1], [0, 1], [1, 0], [0.4, 0.5], [0.6, 0.5]], [0, 0, 1, 1, 1, 0]
    fit(X, y, solver="highs", **options)
    assert {request.has_good_rule for request in requests} == {is_off}
