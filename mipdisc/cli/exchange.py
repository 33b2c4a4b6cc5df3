"""The commands that deal with solvers outside mipdisc: `export`, `read-solution` and `solvers`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import mipdisc
from mipdisc.cli.flags import (
    ConstraintFlags,
    DataFlags,
    Json,
    LayoutFlags,
    ModelFlags,
    Quiet,
    Save,
    StartFlags,
    TableFlags,
    file_argument,
    flag,
)
from mipdisc.cli.output import holding_warnings, report, require_outputs, say
from mipdisc.cli.progress import RunProgress, status_line
from mipdisc.display import errors_text, printable
from mipdisc.errors import InputError, require_choice


def export(
    data: DataFlags,
    output: Annotated[Path, flag("FILE.lp|FILE.mps", "The model's file.", "-o", "--output")],
    layout: LayoutFlags,
    constraints: ConstraintFlags,
    model: ModelFlags,
    start: StartFlags,
    solver: Annotated[
        str,
        flag(
            "NAME",
            "The solver that will read the warm start's file: highs, cbc, glpk, scip, gurobi, cplex or "
            "plain.",
        ),
    ] = "highs",
    quiet: Quiet = False,
) -> None:
    """Write a model as an .lp or .mps file, for another solver.

    Beside the model go a warm start, FILE.start.sol, and a map from the model's variables to the table's
    columns, FILE.map.json, which `mipdisc read-solution` needs. The time limit is for the heuristic that
    finds the warm start.
    """
    from mipdisc.cli.inputs import model_options, read_labelled
    from mipdisc.exchange.layouts import LAYOUTS
    from mipdisc.formulations.kit.registry import formulation_named
    from mipdisc.runs.plan import usual_formulation

    require_choice("solver", solver, ("auto", *LAYOUTS))
    if output.suffix.lower() not in (".lp", ".mps"):
        raise InputError(f"--output must end in .lp or .mps, not {output}")
    if model.split:
        raise InputError("--split makes 2n models and a file holds one: choose it with --face")
    map_file, start_file = Path(f"{output}.map.json"), Path(f"{output}.start.sol")
    require_outputs({"--output": output, "the map": map_file, "the start": start_file}, data.table)
    problem = read_labelled(data, layout, constraints).problem()
    options = model_options(model, problem.labels)
    options |= {name: value for name in ("margin", "cuts") if (value := getattr(model, name)) is not None}
    formulation = formulation_named(model.formulation or usual_formulation(problem, model.depth))
    warm = None
    if start.warm_start and (formulation.counts_errors or formulation.start):  # an LP has no use for a start
        with status_line(quiet) as show:
            warm = mipdisc.fit(
                problem,
                formulation=formulation.name,
                depth=model.depth,
                model_options=options,
                heuristic_only=True,
                progress=RunProgress(show, quiet),
                **asdict(start),
            ).rule
    parts = formulation.parts(problem, formulation.checked(model.depth, options))
    if warm:
        parts = [part for part in parts if formulation.family(problem, part).holds(problem, warm)]

    def write(part: dict[str, Any]) -> list[Path]:
        built = formulation.builder(problem, **part)
        return mipdisc.export(built, output, warm_start=warm, solver=solver, warm_mode=start.warm_mode)

    # Of several models, such as the two signs of C, write the first that has a place for the start.
    wants_start = warm and start.warm_mode != "cutoff"
    for part in parts[:-1] if wants_start else ():
        with holding_warnings():
            written = write(part)
        if start_file in written:
            break
    else:
        written = write(parts[-1 if wants_start else 0])
    print(*map(printable, written), sep="\n")
    if warm and not quiet:
        say(f"The heuristic's rule makes {errors_text(problem.errors(warm))}.")


def read_solution(
    map_file: Annotated[Path, file_argument("MAP.json", "The map that `export` wrote.")],
    solution: Annotated[Path, file_argument("SOLUTION", "The solver's solution file.")],
    data: TableFlags,
    layout: LayoutFlags,
    save: Save = None,
    as_json: Json = False,
) -> int:
    """Turn a solver's solution file into a rule, and count its errors.

    The map remembers the columns, weights and side constraints that `export` was given.
    """
    from mipdisc.cli.inputs import open_table, say_reading
    from mipdisc.exchange.model_map import read_map
    from mipdisc.tables.values import read_features, read_labels

    require_outputs({"--save": save}, map_file, solution, data.table)
    exported, (sheet, target) = read_map(map_file).question, open_table(data, layout)
    text_columns = set(exported["columns"]) - set(exported["features"])
    X, y = read_features(sheet, exported["columns"], text_columns), read_labels(sheet, target)
    say_reading(sheet)
    with holding_warnings():
        result = mipdisc.read_solution(map_file, solution, X, y)
    return report(result, as_json, save)


def solvers() -> None:
    """List the solvers that are installed, and how to get the rest."""
    from mipdisc.solvers import available

    for name, version, hint in [("builtin", mipdisc.__version__, ""), *available()]:
        print(f"{name:<9}{version or f'not installed: {hint}'}")
    say("--solver also takes any name that Pyomo knows, such as gurobi, cplex or xpress.")
