import csv
import io
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
import typer

import mipdisc
from mipdisc.cli import app, progress
from mipdisc.result import Progress
from tests import ROOT, brute
from tests.command import refusal, run, run_json

X, Y = brute.grid_table(3, rows=14)
FIT = ("fit", "t.csv", "--target", "y")


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{a:g},{b:g},{'yes' if label else 'no'}" for (a, b), label in zip(X, Y, strict=True)]
    Path("t.csv").write_text("\n".join(["a,b,y", *rows, ""]))


def test_the_json_has_the_optimum_and_the_saved_rule_makes_those_errors():
    result = run_json(*FIT, "--save", "rule.json")
    assert (result["status"], result["errors"]) == ("optimal", brute.best_plane(X, Y))
    assert result["rule"] == json.loads(Path("rule.json").read_text())
    predicted = csv.DictReader(io.StringIO(run("predict", "rule.json", "t.csv").out))
    assert sum(row["prediction"] != row["y"] for row in predicted) == result["errors"] > 0


def test_a_dataset_needs_no_file():
    ran = run("fit", "--dataset", "iris")
    assert ran.status == 0
    assert "25 of 150 rows wrong" in ran.out
    assert "optimal: " in ran.out


@pytest.mark.parametrize(
    ("flags", "truth"),
    [
        ("--max-features 1", {"max_features": 1}),
        ("--sign a=-,b=+", {"signs": [-1, 1]}),
        ("--sign a=+ --sign b=- --positive no", {"signs": [-1, 1]}),
        ("--integer-weights 1", {"integer_weights": 1}),
        ("--max-error-rate yes=0", {"rates": (1, 0)}),
        ("--class-weight yes=5", {"weights": 1 + 4 * Y}),
        ("--solver highs --solver-option presolve=off --warm-mode cutoff", {}),
    ],
)
def test_flags_reach_the_question(flags, truth):
    assert run_json(*FIT, *flags.split())["errors"] == brute.best_plane(X, Y, **truth)


def test_columns_can_be_chosen_dropped_or_weights():
    assert run_json(*FIT, "--features", "b")["rule"]["features"] == ["b"]
    assert run_json(*FIT, "--drop", "b")["rule"]["features"] == ["a"]
    weighted = run_json(*FIT, "--weight-column", "b")
    assert weighted["errors"] == brute.best_plane(X[:, :1], Y, X[:, 1])


def test_labels_that_are_numbers_are_named_as_typed():
    Path("t.csv").write_text(Path("t.csv").read_text().replace("yes", "4").replace("no", "2"))
    result = run_json(*FIT, "--positive", "2", "--class-weight", "4=5")
    assert [tally["label"] for tally in result["classes"]] == [4, 2]
    assert result["errors"] == brute.best_plane(X, Y, 1 + 4 * Y)


def test_a_run_without_a_rule_exits_1_and_saves_nothing():
    ran = run(*FIT, "--max-error-rate", "yes=0,no=0", "--json", "--save", "rule.json")
    assert (ran.status, json.loads(ran.out)["status"], Path("rule.json").exists()) == (1, "infeasible", False)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit", "TABLE"),
        ("fit t.csv", "--target is missing"),
        ("fit none.csv --target y", "No such file"),
        ("fit t.csv --target z", "no column 'z'"),
        ("fit t.csv --target a --formulation lw", "two classes"),
        ("fit t.csv --dataset iris", "either"),
        ("fit t.csv --target y --drop c", "no column 'c'"),
        ("fit t.csv --target y --drop a,b", "no features"),
        ("fit t.csv --target y --features a,y", "both"),
        ("fit t.csv --target y --depth 0", "depth"),
        ("fit t.csv --target y --depth two", "--depth"),
        ("fit t.csv --target y --depth 2 --formulation lw", "depth"),
        ("fit t.csv --target y --solver cplex", "cplex"),
        ("fit t.csv --target y --time-limit -1", "time limit"),
        ("fit t.csv --target y --class-weight yes", "LABEL=NUMBER"),
        ("fit t.csv --target y --class-weight yes=much", "LABEL=NUMBER"),
        ("fit t.csv --target y --class-weight maybe=2", "'maybe'"),
        ("fit t.csv --target y --sign a=+,a=-", "twice"),
        ("fit t.csv --target y --colour", "--colour"),
        ("fit t.csv --target y --save t.csv", "overwrite"),
        ("fit t.csv --target y --save r --certificate ./r", "also --save"),
        ("fit t.csv --target y --save none/rule.json", "does not exist"),
        ("fit t.csv --target y --plot picture.doc", ".png"),
        ("fit t.csv --target y --plot-kind tree", "needs --plot"),
        ("fit t.csv --target y --plot p.png --plot-kind scores --depth 2", "one plane"),
        ("fit t.csv --target y --plot p.png --plot-kind features --formulation rlp", "default formulation"),
        ("fit --dataset iris --plot p.png --plot-kind regions", "two features"),
        ("evaluate t.csv --target y --folds many", "'many'"),
        ("export t.csv --target y -o model.txt", ".lp or .mps"),
        ("verify none t.csv --target y", "No such file"),
        ("read-solution t.csv t.csv t.csv --target y", "not JSON"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(line, cause):
    before = Path("t.csv").read_bytes()
    assert cause in refusal(*line.split())
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("t.csv", before)]


def test_a_column_without_a_name_is_not_silently_a_feature():
    Path("t.csv").write_text(Path("t.csv").read_text().removeprefix("a"))
    assert "--drop 'column 1'" in refusal(*FIT)
    assert run_json(*FIT, "--drop", "column 1")["rule"]["features"] == ["b"]


@pytest.mark.parametrize(
    ("module", "flags", "extra"),
    [("matplotlib", "--plot p.png", "[plot]"), ("distributed", "--scheduler somewhere", "[cluster]")],
)
def test_a_missing_extra_is_named_before_the_run(module, flags, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr(mipdisc, "fit", None)
    assert extra in refusal(*FIT, *flags.split())


@pytest.mark.parametrize("kind", ["auto", "scores", "history", "tree", "features"])
def test_each_kind_of_plot_is_written(kind):
    assert run(*FIT, "--plot", "p.png", "--plot-kind", kind).status == 0
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def test_a_certificate_holds_only_for_its_own_question():
    assert run_json(*FIT, "--certificate", "proof")["certified"]
    assert run("verify", "proof", *FIT[1:]).status == 0
    assert run("verify", "proof", *FIT[1:], "--drop", "a").status == 1
    Path("proof").write_bytes(Path("proof").read_bytes()[:-20])
    assert run("verify", "proof", *FIT[1:]).status == 1


def test_a_scheduler_is_named_by_its_address():
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as cluster:
        result = run_json(*FIT, "--scheduler", cluster.scheduler_address)
    assert (result["status"], result["errors"]) == ("optimal", brute.best_plane(X, Y))


@pytest.mark.parametrize(
    "flags", ["", "--formulation glen --depth 2", "--max-features 1 --class-weight yes=1 --categorical a"]
)
def test_an_export_comes_back_through_a_solver(flags):
    import highspy

    written = run("export", *FIT[1:], "-o", "m.mps", *flags.split()).out.split()
    assert len(written) == 3
    solver = highspy.Highs()
    solver.silent()
    solver.readModel("m.mps")
    solver.run()
    solver.writeSolution("answer.sol", 0)
    result = run_json("read-solution", "m.mps.map.json", "answer.sol", *FIT[1:], "--save", "r.json")
    assert result["model_objective"] == pytest.approx(solver.getObjectiveValue(), abs=1e-6)
    assert (
        result["errors"]
        == (mipdisc.Rule.load("r.json").predict(X) != [["no", "yes"][int(c)] for c in Y]).sum()
    )


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_an_export_takes_the_sign_of_c_that_holds_its_start(positive):
    ran = run("export", *FIT[1:], "-o", "m.lp", "--formulation", "glover1", "--positive", positive, "--quiet")
    assert ran == (0, "m.lp\nm.lp.map.json\nm.lp.start.sol\n", "")


def test_a_cold_export_has_no_start():
    assert len(run("export", *FIT[1:], "-o", "m.lp", "--no-warm-start").out.split()) == 2


def test_evaluate_scores_every_row_once():
    scores = run_json("evaluate", *FIT[1:], "--folds", "loo", "--no-baselines")
    assert (scores["folds"], sum(map(sum, scores["confusion"]))) == (14, 14)
    assert scores["accuracy"] == pytest.approx(1 - scores["errors"] / 14)
    assert "logistic" in run("evaluate", *FIT[1:], "--folds", "2").out


def test_solvers_are_listed():
    assert {"builtin", "highs", "cbc", "glpk"} <= {
        line.split()[0] for line in run("solvers").out.splitlines()
    }


def test_progress_goes_to_standard_error_unless_quiet(monkeypatch):
    monkeypatch.setattr(progress, "PLAIN_PERIOD", 0)
    ran = run(*FIT, "--json")
    assert f"errors {json.loads(ran.out)['errors']}, bound" in ran.err
    assert run(*FIT, "--quiet").err == ""


def test_the_time_left_comes_from_this_runs_own_pace():
    lines = []
    listen = progress.RunProgress(lines.append, quiet=False)
    listen(Progress(10, 40, 30, "search", 5000, 0.5, None))
    listen(Progress(70, 39, 31, "search", None, 0.6, None))
    assert lines[-1] == "70.0 s search: errors 39, bound 31, 5,000 nodes, 60% done, about 4 min left"


def test_a_report_between_phases_leaves_no_gap_for_a_name():
    lines = []
    progress.RunProgress(lines.append, quiet=False)(Progress(1.5, 25, 23, "", None, None, None))
    assert lines == ["1.5 s: errors 25, bound 23"]


def test_sigterm_ends_a_solve_in_order(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    flags = "--dataset iris --formulation lw --time-limit 600 --json --quiet"
    command = [sys.executable, "-m", "mipdisc", "fit", *flags.split()]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        while process.poll() is None and not any(scratch.glob("*/found*.sol")):
            time.sleep(0.1)
        process.terminate()
        result = json.loads(process.communicate()[0])
    assert (result["status"], result["errors"]) == ("interrupted", 25)
    assert not any(scratch.glob("mipdisc-*"))


def test_help_loads_no_heavy_library():
    script = "import sys, mipdisc.cli; mipdisc.cli.main(['fit', '--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pandas", "numba", "pyomo", "scipy"} & set(loaded.split())
    assert run("--version").out == f"mipdisc {mipdisc.__version__}\n"


def test_each_commands_help_lists_all_its_flags_under_headings():
    for name, command in typer.main.get_command(app).commands.items():
        flags = {flag for p in command.params for flag in p.opts + p.secondary_opts if "--" in flag}
        assert flags <= set(re.findall(r"--[a-z][a-z-]*", run(name, "--help").out))
    assert "Side constraints:\n  --max-features" in run("fit", "--help").out


def test_the_reference_lists_every_flag():
    reference = (ROOT / "docs" / "command.md").read_text(encoding="utf-8")
    commands = typer.main.get_command(app).commands.values()
    flags = {name for c in commands for p in c.params for name in p.opts + p.secondary_opts if "--" in name}
    assert flags | {"--help", "--version"} == set(re.findall(r"--[a-z][a-z-]*", reference))
