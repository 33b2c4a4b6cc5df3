"""`compare`, its summary, its profile and its command."""

import csv
import math
import shutil
import signal
import statistics
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest
from matplotlib.figure import Figure

import mipdisc
from mipdisc import InputError, MipdiscWarning, Problem, build, compare, plots, summarise, tabulate
from mipdisc.formulations import kit
from mipdisc.formulations.kit import registry
from mipdisc.runs.comparison import running
from tests import FIXTURES, brute
from tests.command import refusal, run
from tests.mips import clouds, only

X, Y = clouds(1, rows=14, shift=0.5)
TABLES, BEST = {"t": Problem(X, Y)}, brute.best_plane(X, Y)


@only("cbc")
def test_a_row_has_its_runs_figures(solver):
    models = {"strong": {}, "wide": {"formulation": "lwtight", "margin": 0.01}, "rlp": {}}
    runs = compare(TABLES, models, [solver, "builtin"], ["cold", "cutoff"]).set_index(
        ["formulation", "warm_mode"]
    )
    assert len(runs) == 8
    assert runs["closed"].all()
    proofs = runs.loc[["strong", "none"]]
    assert {*proofs["errors"], *proofs["lower_bound"]} == {BEST}
    assert list(runs.loc["wide", "warm_mode_used"]) == ["", "cutoff"]
    warm = runs.loc["strong", "cutoff"]
    assert all(warm[f"seconds_{phase}"] > 0 for phase in ("heuristic", "cuts", "build", "hand_over", "solve"))
    assert (
        runs.loc[("strong", "cold"), "seconds_heuristic"] == 0 < runs.loc[("none", "cold"), "seconds_search"]
    )
    assert list(runs.filter(regex="seconds_(?!to_best)").sum(axis=1)) == pytest.approx(
        list(runs["seconds"]), abs=1e-3
    )
    for label, options in models.items():
        model, row = build(TABLES["t"], **{"formulation": label} | options), runs.loc[label, "cold"]
        assert (row["variables"], row["constraints"]) == (model.nvariables(), model.nconstraints())
        assert row["integers"] == sum(v.is_integer() for v in model.component_data_objects(pyo.Var))
        pyo.TransformationFactory("core.relax_integer_vars").apply_to(model)
        relaxed = pyo.SolverFactory("appsi_highs").solve(model).problem.upper_bound
        assert row["root_bound"] == pytest.approx(relaxed, abs=1e-6)


def against_the_trend(model):
    model.mine = pyo.Constraint(expr=model.weight["x0"] + model.weight["x1"] <= 0)


@only("cbc")
def test_every_model_gets_the_users_constraints(solver):
    X, y = clouds(5, rows=16, shift=1.5)
    best = brute.best_plane(np.c_[X[:, 0], X[:, 1] - X[:, 0]].round(3), y, signs=[-1, 0])
    models = {"strong": {}, "glover1": {"margin": 1e-3}}  # the second has a model for each sign
    runs = compare({"t": (X, y)}, models, solver, ["cold", "cutoff"], constrain=against_the_trend)
    assert {*runs["errors"], *runs["model_bound"]} == {best}
    assert best > brute.best_plane(X, y)
    assert list(runs["lower_bound"]) == [best, best, 0, 0]  # a model with a margin gives no true bound
    assert list(runs["warm_mode_used"]) == ["", "cutoff"] * 2
    assert (runs["root_bound"] <= best).all()


def test_the_builtin_solver_gets_the_users_constraints_too():
    def first_row_is_right(model):
        model.mine = pyo.Constraint(expr=model.wrong[row] == 0)

    row = int(np.flatnonzero(TABLES["t"].wrong(mipdisc.fit(X, Y).rule))[0])
    best = brute.best_plane(X, Y, 1 + 99 * (np.arange(len(Y)) == row))
    runs = compare(TABLES, "strong", ["builtin", "highs"], constrain=first_row_is_right)
    assert runs[["errors", "best_known"]].to_numpy().tolist() == [[best, best]] * 2
    assert runs["lower_bound"].between(BEST, best).all()
    assert (runs["seconds_to_best"] < runs["seconds"]).all()


def test_a_rule_that_no_constraint_has_seen_is_not_reported():
    runs = compare(TABLES, "lw", constrain=against_the_trend, time_limit=0)
    assert (runs["status"][0], runs["errors"].isna()[0]) == ("time_limit", True)
    runs = compare(TABLES, "lw", warm_modes="cold", constrain=lambda model: model.weight["x0"] == 0)
    assert (runs["status"][0], "must add its constraints" in runs["stop_reason"][0]) == ("failed", True)


def test_depth_seeds_and_solver_objects():
    solvers = {"mine": pyo.SolverFactory("appsi_highs")}
    runs = compare({"t": (X[:9], Y[:9])}, "strong", solvers, "cold", depth=2, seeds=[0, 1])
    assert list(runs["seed"]) == [0, 1]
    assert {*zip(runs["solver"], runs["errors"], strict=True)} == {("mine", brute.best_tree(X[:9], Y[:9], 2))}


def test_a_failed_run_is_a_row_and_is_tried_again(monkeypatch, tmp_path):
    def broken(problem):
        raise ZeroDivisionError("mine")

    def statuses():
        runs = compare(TABLES, ["mine", "rlp"], output=tmp_path / "runs.csv")
        return list(zip(runs["status"], runs["stop_reason"], strict=True))

    working = registry.formulation_named("rlp")
    monkeypatch.setitem(registry._REGISTRY, "mine", replace(working, name="mine", builder=broken))
    assert statuses() == [("failed", "ZeroDivisionError: mine"), ("heuristic", "")]
    monkeypatch.setitem(registry._REGISTRY, "mine", working)
    assert statuses() == [("heuristic", "")] * 2


@pytest.mark.parametrize("bound", [0, BEST], ids=["early", "once the run is proved"])
def test_ctrl_c_keeps_what_is_done_and_the_rest_resumes(bound, monkeypatch, tmp_path):
    names, output, calls, fit = (
        ["007", "NA", "=1+1", "'a", 'b,"\r\n年'],
        tmp_path / "runs.csv",
        [],
        running.fit,
    )
    tables = dict.fromkeys(names, TABLES["t"])

    def third_is_interrupted(problem, **arguments):
        def interrupt(progress):
            if len(calls) == 3 and progress.bound >= bound and not sent:
                sent.append(signal.raise_signal(signal.SIGINT))

        sent = []
        calls.append(problem)
        return fit(problem, **arguments, progress=interrupt)

    monkeypatch.setattr(running, "fit", third_is_interrupted)
    with pytest.warns(MipdiscWarning, match="after 2 of 5"):
        first = compare(tables, solvers="builtin", output=output)
    assert (list(first["table"]), first.attrs["interrupted"]) == (names[:2], True)
    counts = []
    whole = compare(tables, solvers="builtin", output=output, progress=lambda done, *_: counts.append(done))
    assert (list(whole["table"]), counts) == (names, [3, 4, 5])
    pd.testing.assert_frame_equal(whole[:2], first)
    pd.testing.assert_frame_equal(compare(tables, solvers="builtin", output=output), whole)
    assert len(calls) == 6
    with output.open(encoding="utf-8", newline="") as file:
        assert [line[0] for line in csv.reader(file)][3] == "'=1+1"


def test_a_file_of_other_runs_is_left_alone(tmp_path):
    output, other = tmp_path / "runs.csv", tmp_path / "other.csv"
    compare(TABLES, solvers="builtin", output=output)
    before = output.read_bytes()
    for tables, limit in ((TABLES, 30), ({"t": (X + 1, Y)}, 60)):
        with pytest.raises(InputError, match="other rows, options or limits"):
            compare(tables, solvers="builtin", output=output, time_limit=limit)
    compare({"u": (X, Y)}, solvers="builtin", output=output)
    assert output.read_bytes().startswith(before)
    other.write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="not a file that compare wrote"):
        compare(TABLES, output=other)
    assert other.read_text() == "a,b\n1,2\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"formulations": ["lw", "lww"]}, "unknown formulation"),
        ({"formulations": {"lw": {"spilt": True}}}, "no option"),
        ({"solvers": ["highs", "gurobbi"]}, "unknown solver"),
        ({"solvers": ["highs", "highs"]}, "twice"),
        ({"solver_options": {"mip_max_nodes": 1}}, "maps each solver"),
        ({"warm_modes": ["hot"]}, "unknown warm mode"),
        ({"constrain": "x0 == x1"}, "must be a function"),
        ({"workers": 0}, "workers"),
        ({"client": "tcp://host"}, "Dask client"),
        ({"seeds": []}, "empty"),
        ({"time_limit": -1}, "time limit"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_run(arguments, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        compare(TABLES, **arguments, output=tmp_path / "runs.csv")
    assert list(tmp_path.iterdir()) == []


def test_the_measures_follow_from_the_rules_that_each_run_found():
    models = {"lwtight": {"margin": 0.01}, "tree": {"formulation": "strong", "depth": 2}, "rlp": {}}
    runs = compare(TABLES, models, ["highs", "builtin"], "cold", time_limit=50).set_index("formulation")
    plane, search, tree, baseline = (runs.loc[label] for label in ("lwtight", "none", "tree", "rlp"))
    assert (plane["best_known"], search["best_known"]) == (BEST, BEST)
    assert tree["best_known"] == brute.best_tree(X, Y, 2) < BEST
    assert (plane["gap"], plane["model_gap"], search["gap"]) == (1, 0, 0)  # a margin's bound is no true one
    assert plane["root_gap"] == pytest.approx(1 - plane["root_bound"] / BEST)
    assert (baseline["root_gap"], np.isnan(baseline["primal_integral"])) == (pytest.approx(0, abs=1e-7), True)
    assert (np.isnan(baseline["gap"]), baseline["best_known"]) == (True, baseline["model_objective"])
    assert (plane["solver_version"], search["solver_version"]) == (version("highspy"), mipdisc.__version__)
    assert plane["cpu_seconds"] > plane["seconds_build"] + 0.05  # the solver's process counts
    times, errors = np.array([step.split(":") for step in plane["incumbents"].split()], dtype=float).T
    assert (plane["seconds_to_best"], errors[-1]) == (times[-1], BEST)
    grid = np.linspace(0, times[-1], 100_001)
    gaps = np.append(1, 1 - BEST / errors)[np.searchsorted(times, grid)]
    assert plane["primal_integral"] == pytest.approx(gaps.mean() * times[-1], rel=1e-3)


def own_formulation():
    """It is registered in this process only, as one in a notebook is."""

    @kit.formulation("local")
    def build_local(problem):
        return build(problem, "lwtight", margin=0.01)

    return "local"


@pytest.mark.filterwarnings("ignore:The runs need")
@pytest.mark.parametrize("where", ["processes", "dask"])
def test_runs_side_by_side_give_the_same_rows_and_resume(where, tmp_path):
    def stop_after_one(done, total, row):
        raise KeyboardInterrupt

    with ExitStack() as stack:
        spread = {"workers": 2}
        if where == "dask":
            client = pytest.importorskip("distributed").Client
            local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
            spread = {"client": stack.enter_context(client(processes=False, **local))}
        arguments = TABLES, [own_formulation(), "strong"], "highs", "cold"
        settings = {"seeds": [0, 1], "output": tmp_path / "runs.csv", **spread}
        with pytest.warns(MipdiscWarning, match="after 1 of 4"):
            first = compare(*arguments, **settings, progress=stop_after_one)
        runs = compare(*arguments, **settings)
    assert list(zip(runs["formulation"], runs["seed"], runs["errors"], strict=True)) == [
        (name, seed, BEST) for seed in (0, 1) for name in ("local", "strong")
    ]
    assert runs["root_bound"].notna().all()
    assert first["seconds"][0] in set(runs["seconds"])


def test_a_file_of_the_first_format_is_extended_and_a_newer_one_is_refused(tmp_path):
    path = shutil.copy(FIXTURES / "saved-0.1.0" / "runs.csv", tmp_path)
    before = pd.read_csv(path)
    compare(TABLES, solvers="builtin", output=path)
    after = pd.read_csv(path)
    pd.testing.assert_frame_equal(after[before.columns][:-1], before, check_dtype=False)
    after.assign(format=3).to_csv(path, index=False)
    with pytest.raises(InputError, match="newer version"):
        compare(TABLES, solvers="builtin", output=path)


def test_a_file_of_the_second_format_resumes(tmp_path):
    path, repeated = shutil.copy(FIXTURES / "runs-2.csv", tmp_path), []
    runs = compare(TABLES, "strong", "highs", "cold", output=path, progress=lambda *run: repeated.append(run))
    saved = pd.read_csv(FIXTURES / "runs-2.csv")
    assert repeated == []
    for column in ("errors", "gap", "root_gap", "primal_integral", "cpu_seconds", "solver_version"):
        assert runs[column].tolist() == pytest.approx(saved[column].tolist())


def open_runs():
    rows = [
        ("t_1", "weak", 0, 0.5),
        ("t_1", "weak", 1, 0.7),
        ("t_1", "tight", 0, 0.1),
        ("t_1", "tight", 1, 0.1),
    ]
    runs = pd.DataFrame(rows, columns=["table", "formulation", "seed", "gap"])
    figures = {"errors": 10, "nodes": 5, "time_limit": 15, "seconds": [15.1, 15.1, 15.4, 15.3]}
    return runs.assign(solver="s", warm_mode="cold", status="time_limit", closed=False, **figures)


def test_the_summary_ranks_open_runs_by_gap_and_shows_the_spread_over_seeds():
    summary = summarise(open_runs())
    assert list(summary["formulation"]) == ["tight", "weak"]
    assert summary[["gap", "gap_sd", "seconds_sd"]].to_numpy() == pytest.approx(
        np.array([[0.1, 0, 0], [0.6, statistics.stdev([0.5, 0.7]), 0]])
    )
    timed = summarise(open_runs().assign(closed=True, seconds=[1, 5, 4, 4]))
    assert list(timed["seconds_sd"]) == pytest.approx([statistics.stdev([1, 5]), 0])


def test_the_table_by_instance_becomes_latex():
    table = tabulate(open_runs(), ["gap", "seconds"])
    assert table.loc[("t_1", 1)].to_dict() == {
        ("weak", "gap"): 0.7,
        ("weak", "seconds"): 15.1,
        ("tight", "gap"): 0.1,
        ("tight", "seconds"): 15.3,
    }
    assert "& 1 & 0.7 & 15.1 & 0.1 & 15.3" in table.to_latex(escape=True, float_format="%.1f")
    with pytest.raises(InputError, match="unknown column 'gaps'"):
        tabulate(open_runs(), "gaps")


def known_runs():
    rows = [("a", "_f$", "optimal", 1, 0), ("a", "g", "optimal", 3, 50), ("b", "_f$", "optimal", 7, 9)]
    rows += [("b", "g", "failed", None, None), ("only one method", "g", "optimal", 0, 0)]
    runs = pd.DataFrame(rows, columns=["table", "formulation", "status", "seconds", "nodes"])
    return runs.assign(
        solver="s", warm_mode="cold", seed=0, time_limit=15, closed=runs["status"] == "optimal"
    )


def test_the_summary_counts_an_open_run_at_its_limit():
    summary = summarise(known_runs())
    assert list(summary["seconds"]) == pytest.approx([math.sqrt(2 * 8) - 1, math.sqrt(4 * 16) - 1])
    figures = summary[["runs", "closed", "failed", "nodes"]].to_numpy().tolist()
    assert figures == [[2, 2, 0, 0], [2, 1, 1, 50]]


def test_the_profile_steps_at_each_ratio():
    ax = plots.profile(known_runs(), ax=Figure().subplots())
    first, second = (dict(line.get_xydata().tolist()) for line in ax.lines)
    assert (first[1], second[1], second[3], max(second.values())) == (1, 0, 0.5, 0.5)
    assert [text.get_text().strip() for text in ax.get_legend().get_texts()] == ["_f$", "g"]


def test_the_command_writes_the_runs_the_summary_and_the_profile(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("one.csv", "two.csv"):
        pd.DataFrame(X, columns=["a", "b"]).assign(y=Y).to_csv(name, index=False)
    command = ["compare", "one.csv", "two.csv", "--target", "y", "--formulations", "rlp,strong:cuts=false"]
    ran = run(*command, "-o", "runs.csv", "--plot", "profile.svg", "--latex", "table.tex")
    assert (ran.status, ran.err.count("/4] "), "strong:cuts=false" in ran.out) == (0, 4, True)
    runs = pd.read_csv("runs.csv")
    assert (list(runs["table"]), list(runs["errors"][1::2])) == (["one", "one", "two", "two"], [BEST] * 2)
    assert f"& {BEST:.0f} & 0 &" in (tmp_path / "table.tex").read_text()
    assert "share of instances" in (tmp_path / "profile.svg").read_text()
    assert run(*command, "-o", "runs.csv") == (0, ran.out, "")
    assert "an input" in refusal(*command, "-o", "two.csv")
