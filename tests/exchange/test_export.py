"""Exported files, solved by each solver's own command and read back."""

import json
import re
import subprocess

import highspy
import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest

from mipdisc import InputError, MipdiscWarning, Problem, build, export, read_solution, solve, vns
from models.write import FOLDER, example, write_all
from tests import FIXTURES, brute
from tests.mips import clouds, quietly

AWKWARD = ["a b", "a_b", "年龄", "x" * 300, "e1", "\\* end *\\\nmin", "=1+1"]


def run(solver, model, start=None, *, root_only=False):
    """Solve a file as the manual says, and return the solution file."""
    solution = model.with_name("out.sol")
    if solver == "highs":
        highs = highspy.Highs()
        highs.silent()
        highs.readModel(str(model))
        if start:
            highs.readSolution(str(start), 0)
        if root_only:
            highs.setOptionValue("mip_max_nodes", 0)
        highs.run()
        highs.writeSolution(str(solution), 0)
    elif solver == "scip":
        scip = pytest.importorskip("pyscipopt").Model()
        scip.hideOutput()
        scip.readProblem(str(model))
        if start:
            scip.addSol(scip.readSolFile(str(start)))
        if root_only:
            scip.setParam("limits/solutions", 1)
        scip.optimize()
        status = {"optimal": "optimal solution found"}.get(scip.getStatus(), scip.getStatus())
        if scip.getNSols():
            scip.writeBestSol(str(solution))
        solution.write_text(
            f"solution status: {status}\n" + (solution.read_text() if scip.getNSols() else "")
        )
    elif solver == "cbc":
        options = ["-mipstart", start] * bool(start) + ["-maxNodes", "0", "-heuristics", "off"] * root_only
        subprocess.run(
            ["cbc", model, *options, "-solve", "-solution", solution], check=True, capture_output=True
        )
    else:
        options = ["--use", start, "--nointopt"] * bool(start) + ["--mipgap", "10"] * root_only
        reader = "--lp" if model.suffix == ".lp" else "--freemps"
        subprocess.run(["glpsol", reader, model, *options, "-w", solution], check=True, capture_output=True)
    return solution


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
@pytest.mark.parametrize("name", ["lw", "lwtight", "glover1", "rlp", "strong", "sps", "glen"])
def test_every_solver_reads_every_model_to_one_optimum(name, suffix, solver, tmp_path):
    X, y = example()
    depth = 2 if name in ("sps", "glen") else 1
    result = read_solution(
        FOLDER / f"{name}{suffix}.map.json", run(solver, copied(name + suffix, tmp_path)), X, y
    )
    best = {"sps": brute.best_tree(X, y == "sick", 2), "glen": brute.best_region(X, y == "sick", 2, True)}
    expected = (
        solve(build(Problem(X, y), "rlp")).model_objective
        if name == "rlp"
        else best.get(name, brute.best_plane(X, y == "sick"))
    )
    assert result.model_objective == pytest.approx(expected)
    assert result.errors == brute.recount(result.rule.to_dict(), X, y)
    assert name == "rlp" or result.errors == expected
    assert (result.solver, len(result.rule.planes)) == (solver, depth)


def copied(name, folder):
    (folder / name).write_bytes((FOLDER / name).read_bytes())
    return folder / name


def test_the_files_in_models_are_current(tmp_path):
    write_all(tmp_path)
    kept = sorted(path.name for path in FOLDER.iterdir() if path.suffix in (".lp", ".mps"))
    assert kept == sorted(path.name for path in tmp_path.iterdir() if path.suffix in (".lp", ".mps"))
    for name in kept:
        assert tokens(tmp_path / name) == pytest.approx(tokens(FOLDER / name), abs=1e-9), name


def tokens(path):
    """Numbers are compared as numbers, since their last digit depends on the machine's arithmetic."""

    def parsed(word):
        try:
            return float(word)
        except ValueError:
            return word

    # Which of several equally good cuts are kept depends on the version of the LP solver.
    text = re.sub(r"c_l_conflict\S*:\n(.+\n)+|.*c_l_conflict.*", "", path.read_text())
    return [parsed(word) for word in text.split()]


@quietly
@pytest.mark.parametrize("suffix", [".lp", ".mps"])
def test_any_names_survive(suffix, solver, tmp_path):
    X, y = clouds(0, rows=12)
    table = pd.DataFrame(np.column_stack([X, np.ones((12, 5))]), columns=AWKWARD)
    labels = np.where(y, "é; 1", "end")
    model = build(Problem(table, labels, class_weight={"end": 2.5}), "lwtight")
    model.size = pyo.Var(AWKWARD, bounds=(0, None))
    model.end, model.info = pyo.Var(bounds=(1, 2)), pyo.Var(bounds=(1, 2))
    model.mine = pyo.Constraint(AWKWARD, rule=lambda m, f: m.weight[f] <= m.size[f] + m.end + m.info)
    path, names = export(model, tmp_path / f"model{suffix}")
    assert path.read_text().isascii()
    result = read_solution(names, run(solver, path), table[AWKWARD[::-1]].assign(note="unused"), labels)
    assert result.model_objective == brute.best_plane(X, y, np.where(y, 1, 2.5))
    assert result.rule.features == tuple(AWKWARD)


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
def test_the_start_file_loads(suffix, solver, tmp_path):
    X, y = clouds(0, rows=130, features=5, shift=0.8)
    start = vns(problem := Problem(X, y))
    path, names, file = export(
        build(problem, "lwtight"), tmp_path / f"m{suffix}", warm_start=start, solver=solver
    )
    assert "cutoff" not in path.read_text()
    result = read_solution(names, run(solver, path, file, root_only=True), X, y)
    assert (result.model_objective, result.errors, result.lower_bound) == (start.errors, start.errors, 0)


def test_a_cutoff_that_nothing_beats_gives_back_the_start(solver, tmp_path):
    X, y = clouds(0, rows=14)
    start = vns(problem := Problem(X, y))
    path, names = export(build(problem), tmp_path / "m.lp", warm_start=start, warm_mode="cutoff")
    result = read_solution(names, run(solver, path), problem)
    assert (result.rule, result.status, result.model_bound) == (start.rule, "optimal_for_model", start.errors)


@quietly
@pytest.mark.parametrize("suffix", [".lp", ".mps"])
def test_the_map_remembers_the_question(suffix, solver, tmp_path):
    X, y = clouds(2, rows=13, features=3)
    X[4, 1] = np.nan
    side = {"max_features": 2, "integer_weights": 2, "signs": {"x0": "+"}, "max_error_rate": {0: 0.5}}
    problem = Problem(X, y, missing="drop", positive=0, sample_weight=np.arange(13) % 3, **side)
    path, names = export(build(problem), tmp_path / f"m{suffix}")
    result = read_solution(names, run(solver, path), X, y)
    assert result.errors == solve(build(problem)).errors
    assert problem.admits(result.rule)


def test_a_start_that_the_model_excludes_is_reported(tmp_path):
    problem = Problem(*clouds(0, shift=4))
    with pytest.warns(MipdiscWarning, match="No start file"):
        files = export(build(problem, "glover1", sign=-1), tmp_path / "m.lp", warm_start=vns(problem))
    assert sorted(tmp_path.iterdir()) == sorted(files) == [tmp_path / "m.lp", tmp_path / "m.lp.map.json"]


def test_a_failed_export_leaves_the_old_file(tmp_path):
    model, path = build(Problem(*clouds(0))), tmp_path / "m.lp"
    path.write_text("old")
    model.mine = pyo.Constraint(expr=pyo.exp(model.b) <= 1)
    with pytest.raises(InputError):
        export(model, path)
    with pytest.raises(InputError, match=r"end in \.lp or \.mps"):
        export(model, tmp_path / "m.txt")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_the_wrong_files_are_named(solver, tmp_path):
    X, y = example()
    names, solution = FOLDER / "lw.lp.map.json", run(solver, copied("lw.lp", tmp_path))
    cases = {
        "not those that the model was exported for": (names, solution, X + 1, y),
        "no column 'dose'": (names, solution, X[["age"]], y),
        "another model|other than the model's": (FOLDER / "glen.lp.map.json", solution, X, y),
        "not a solution file": (names, FOLDER / "lw.lp", X, y),
        "not a model map": (solution, solution, X, y),
        "cannot read": (names, tmp_path / "absent.sol", X, y),
    }
    for cause, arguments in cases.items():
        with pytest.raises(InputError, match=cause):
            read_solution(*arguments)


def test_a_map_of_format_1_opens(tmp_path):
    X, y = example()
    result = read_solution(FIXTURES / "model-map-1.json", FIXTURES / "model-map-1.sol", X, y)
    assert result.errors == result.model_objective == brute.best_plane(X, y == "sick")
    newer = tmp_path / "newer.json"
    newer.write_text(json.dumps(json.loads((FIXTURES / "model-map-1.json").read_text()) | {"format": 99}))
    with pytest.raises(InputError, match="upgrade mipdisc"):
        read_solution(newer, FIXTURES / "model-map-1.sol", X, y)


def test_an_older_models_solution_is_refused(solver, tmp_path):
    X, y = clouds(0, rows=12, shift=4)
    model = build(Problem(X, y, class_weight={1: 2}), "lwtight")
    path, names = export(model, tmp_path / "m.lp")
    solution = run(solver, path)
    assert read_solution(names, solution, X, y, class_weight={1: 2}).errors == 0
    model.mine = pyo.Constraint(expr=model.weight["x0"] + model.weight["x1"] <= -0.01)
    export(model, path)
    with pytest.raises(InputError, match="an earlier export"):
        read_solution(names, solution, X, y)
