"""The command `compare`."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import mipdisc
from mipdisc.cli.fitting import cluster_at
from mipdisc.cli.flags import ConstraintFlags, DataFlags, LayoutFlags, Quiet, file_argument, flag
from mipdisc.cli.output import require_outputs, say
from mipdisc.errors import InputError, import_extra
from mipdisc.files import replacing

if TYPE_CHECKING:
    from mipdisc.problem import Problem

Tables = Annotated[list[Path] | None, file_argument("TABLE...", "CSV, TSV, .xlsx or Parquet files.")]
Datasets = Annotated[list[str] | None, flag("A,B", "Benchmark tables, such as iris.")]


@dataclass(frozen=True)
class ManyTablesFlags(DataFlags):
    table: Tables = None  # type: ignore[assignment]
    dataset: Datasets = None  # type: ignore[assignment]


def compare(
    data: ManyTablesFlags,
    output: Annotated[
        Path,
        flag(
            "RUNS.csv",
            "Write one row for each run to this file. Run the same command again to resume.",
            "-o",
            "--output",
        ),
    ],
    layout: LayoutFlags,
    constraints: ConstraintFlags,
    formulations: Annotated[
        str, flag("A,B", "Formulations, each with any options, as in lw,lwtight:split=true.")
    ] = "strong",
    solvers: Annotated[
        str, flag("A,B", "Solvers: builtin, highs, cbc, glpk, scip, or any that Pyomo knows.")
    ] = "highs",
    warm_modes: Annotated[
        str,
        flag(
            "A,B",
            "How the solver is told of the heuristic's rule: any of cold (not at all), start, cutoff and "
            "auto.",
        ),
    ] = "auto",
    seeds: Annotated[str, flag("A,B", "Run everything once with each of these seeds.")] = "0",
    depth: Annotated[int, flag("D", "The number of planes.")] = 1,
    time_limit: Annotated[
        float, flag("SECONDS", "Stop each run after this time. Use inf for no limit.")
    ] = 60.0,
    gap: Annotated[float, flag("SHARE", "Stop a run once its gap is this small.")] = 0.0,
    jobs: Annotated[int, flag("N", "The number of cores for each run.")] = 1,
    workers: Annotated[int, flag("N", "The number of runs that go side by side.")] = 1,
    scheduler: Annotated[str | None, flag("ADDRESS", "Give the runs to this Dask cluster.")] = None,
    latex: Annotated[Path | None, flag("FILE.tex", "Write the results by instance as a LaTeX table.")] = None,
    plot: Annotated[Path | None, flag("FILE", "Draw the performance profile, as .png, .svg or .pdf.")] = None,
    quiet: Quiet = False,
) -> int:
    """Compare formulations, solvers and warm starts on tables."""
    from mipdisc.cli.pictures import require_picture

    require_outputs({"--output": output, "--plot": plot, "--latex": latex}, *(data.table or ()))
    if plot:
        require_picture(plot)
    if latex:
        import_extra("jinja2", "plot")  # which pandas needs to write LaTeX
    figure = plot and import_extra("matplotlib.figure", "plot").Figure(figsize=(8, 4.5), layout="constrained")
    if not all(seed.isdecimal() for seed in _parts(seeds)):
        raise InputError(f"--seeds takes whole numbers, as in 0,1,2, not {seeds!r}")
    problems = _problems(data, layout, constraints)
    with cluster_at(scheduler) as client:
        runs = mipdisc.compare(
            problems,
            {text: _builder_options(text) for text in _parts(formulations)},
            _parts(solvers),
            _parts(warm_modes),
            seeds=[int(seed) for seed in _parts(seeds)],
            depth=depth,
            time_limit=time_limit,
            gap=gap,
            jobs=jobs,
            workers=workers,
            client=client,
            output=output,
            progress=not quiet,
        )
    if runs.attrs["interrupted"]:
        say(f"Run the same command again to resume from {output}.")
        return 130
    summary = mipdisc.summarise(runs).dropna(axis=1, how="all")
    print(summary.to_string(index=False, na_rep="-", float_format="{:,.2f}".format))
    if latex:
        table = mipdisc.tabulate(runs).to_latex(escape=True, na_rep="--", float_format=_short)
        with replacing(latex) as scratch:
            scratch.write_text(table, encoding="utf-8")
    if plot and figure:
        mipdisc.plots.profile(runs, ax=figure.subplots())
        with replacing(plot) as scratch:
            figure.savefig(scratch, dpi=150, bbox_inches="tight")
    if failed := (runs["status"] == "failed").sum():
        say(f"warning: {failed} of {len(runs)} runs failed: see the column stop_reason of {output}.")
    return 1 if failed == len(runs) else 0


def _problems(
    data: ManyTablesFlags, layout: LayoutFlags, constraints: ConstraintFlags
) -> dict[str, "Problem"]:
    """A file is named without its folder and suffix, unless another table would then have its name."""
    from mipdisc.cli.inputs import read_labelled

    datasets, paths = _parts(",".join(data.dataset or ())), data.table or []
    if not (datasets or paths):
        raise InputError("name one or more TABLEs with their --target COLUMN, or a --dataset such as iris")
    one = DataFlags(**{name: value for name, value in vars(data).items() if name not in ("table", "dataset")})
    short = [*datasets, *(path.stem for path in paths)]
    tables = {
        path.stem if short.count(path.stem) == 1 else str(path): replace(one, table=path) for path in paths
    }
    tables |= {name: replace(one, dataset=name, target=None) for name in datasets}
    problems = {}
    for name, flags in tables.items():
        try:
            problems[name] = read_labelled(flags, layout, constraints).problem()
        except InputError as error:
            raise InputError(f"table {name!r}: {error}") from error
    return problems


def _short(number: float) -> str:
    return f"{number:.0f}" if float(number).is_integer() else f"{number:.2f}"


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _builder_options(text: str) -> dict[str, Any]:
    """From NAME:OPTION=VALUE:OPTION=VALUE. A value is a number, true or false, or else text."""
    name, *settings = text.split(":")
    options: dict[str, Any] = {"formulation": name}
    for option, _, value in (setting.partition("=") for setting in settings):
        if not (option and value):
            raise InputError(f"--formulations takes NAME or NAME:OPTION=VALUE, not {text!r}")
        options[option] = value
        with suppress(ValueError):
            options[option] = json.loads(value.lower())
    return options
