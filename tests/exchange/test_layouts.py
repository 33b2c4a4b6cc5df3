"""The start and solution files of Gurobi and CPLEX, and plain lists."""

import pytest

from mipdisc import InputError, Problem, build, export, read_solution
from tests import brute
from tests.exchange.test_export import run
from tests.mips import clouds, quietly, threshold_rule

pytestmark = quietly
X, Y = clouds(1, rows=16, shift=0.5)
PROBLEM, BEST, POOR = Problem(X, Y), brute.best_plane(X, Y), threshold_rule(0)


def exported(folder, solver, suffix=".lp"):
    return export(build(PROBLEM, margin=1e-3), folder / f"m{suffix}", warm_start=POOR, solver=solver)


@pytest.fixture
def optimum(tmp_path):
    """The map, and HiGHS's optimal values as pairs of text."""
    model, names, _ = exported(tmp_path, "highs")
    columns = run("highs", model).read_text().partition("# Columns")[2].partition("# Rows")[0]
    return names, [line.split() for line in columns.splitlines()[1:]]


@pytest.mark.parametrize(("suffix", "status"), [(".sol", "stopped"), (".json", "optimal_for_model")])
def test_gurobi_takes_the_start_and_its_solution_is_read(suffix, status, tmp_path):
    model, names, start = exported(tmp_path, "gurobi")
    gurobi, solution = pytest.importorskip("gurobipy").read(str(model)), tmp_path / f"out{suffix}"
    gurobi.read(str(start))
    gurobi.Params.SolutionLimit = 1
    gurobi.optimize()
    assert gurobi.ObjVal == PROBLEM.errors(POOR) > BEST
    gurobi.Params.SolutionLimit = 1000
    gurobi.optimize()
    gurobi.write(str(solution))
    result = read_solution(names, solution, PROBLEM)
    assert (result.errors, result.lower_bound, result.solver, result.status) == (BEST, 0, "gurobi", status)


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
def test_cplex_takes_the_start_and_its_solution_and_pool_are_read(suffix, tmp_path):
    model, names, start = exported(tmp_path, "cplex", suffix)
    cplex, solution = pytest.importorskip("cplex").Cplex(str(model)), tmp_path / "out.sol"
    cplex.MIP_starts.read(str(start))
    cplex.parameters.mip.limits.solutions.set(1)
    cplex.solve()
    assert cplex.solution.get_objective_value() == PROBLEM.errors(POOR) > BEST
    cplex.parameters.mip.limits.solutions.reset()
    cplex.solve()
    for writer in (cplex.solution, cplex.solution.pool):
        writer.write(str(solution))
        result = read_solution(names, solution, PROBLEM)
        assert (result.errors, result.solver) == (BEST, "cplex")


@pytest.mark.parametrize(("code", "status"), [(101, "optimal_for_model"), (107, "stopped")])
def test_cplexs_status_is_read(code, status, optimum, tmp_path):
    names, pairs = optimum
    variables = "".join(f'<variable name="{name}" index="0" value="{value}"/>\n' for name, value in pairs)
    (solution := tmp_path / "s.sol").write_text(
        '<?xml version = "1.0" encoding="UTF-8" standalone="yes"?>\n<CPLEXSolution version="1.2">\n'
        f'<header solutionStatusValue="{code}"/>\n<variables>{variables}</variables></CPLEXSolution>'
    )
    result = read_solution(names, solution, PROBLEM)
    assert (result.errors, result.status) == (BEST, status)


@pytest.mark.parametrize(
    ("heading", "line"),
    [
        ("", "{} {}\n"),
        ("\ufeffname,value\r\n", '"{}",{}\r\n'),
        ("# mine\n\n", "  {} = {}\n"),
        ("", "{}\t{}\n"),
    ],
)
def test_a_plain_list_may_leave_out_its_zeros(heading, line, optimum, tmp_path):
    names, pairs = optimum
    text = heading + "".join(line.format(name, value) for name, value in pairs if float(value))
    (solution := tmp_path / "s.txt").write_bytes(text.encode())
    result = read_solution(names, solution, PROBLEM)
    assert (result.errors, result.model_objective, result.status, result.solver) == (
        BEST,
        BEST,
        "stopped",
        None,
    )


@pytest.mark.parametrize("layout", ["gurobi", "cplex", "plain"])
def test_a_start_file_reads_back_and_half_of_one_is_refused(layout, tmp_path):
    _, names, start = exported(tmp_path, layout)
    assert read_solution(names, start, PROBLEM).model_objective == PROBLEM.errors(POOR)
    start.write_text("".join(start.read_text().splitlines(keepends=True)[:4]))
    with pytest.raises(InputError, match=r"damaged|cut short|incomplete"):
        read_solution(names, start, PROBLEM)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("b 1\nb 2\n", "twice"),
        ("b 1\nc;0,5\n", "not a name and a number"),
        ("b 1e999", "finite"),
        ("q 1", "another"),
        ("Problem:    \nRows:       173\nColumns:    93 (88 integer, 88 binary)\n", "--write, not --output"),
    ],
)
def test_a_bad_list_is_refused(text, cause, tmp_path):
    _, names, start = exported(tmp_path, "plain")
    start.write_text(text)
    with pytest.raises(InputError, match=cause):
        read_solution(names, start, PROBLEM)
