"""The commands that fit rules: `fit` and `evaluate`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import fields, replace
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
    SolveFlags,
    StartFlags,
    flag,
    switch,
)
from mipdisc.cli.output import holding_warnings, print_json, report, require_outputs
from mipdisc.cli.progress import RunProgress, progress_bar, status_line
from mipdisc.errors import InputError, import_extra


def fit(
    data: DataFlags,
    layout: LayoutFlags,
    constraints: ConstraintFlags,
    model: ModelFlags,
    start: StartFlags,
    solve: SolveFlags,
    certificate: Annotated[Path | None, flag("FILE", "Write the proof, for `mipdisc verify`.")] = None,
    checkpoint: Annotated[
        Path | None,
        flag("FILE", "Save the search's progress in this file. Run the same command again to resume."),
    ] = None,
    scheduler: Annotated[
        str | None, flag("ADDRESS", "Run the search on the Dask cluster that has this scheduler.")
    ] = None,
    plot: Annotated[Path | None, flag("FILE", "Draw the result, as .png, .svg or .pdf.")] = None,
    plot_kind: Annotated[
        str, flag("KIND", "Which picture --plot draws: auto, regions, scores, history, tree or features.")
    ] = "auto",
    tee: Annotated[bool, switch("--tee", "Show the MIP solver's log, on standard error.")] = False,
    save: Save = None,
    as_json: Json = False,
    quiet: Quiet = False,
) -> int:
    """Find the rule with the fewest errors on a table.

    For example: mipdisc fit loans.csv --target defaulted --max-features 4 --save rule.json

    Only the table and --target are needed. The result gives the rule, its errors on the table, and a lower
    bound that no rule of its kind can beat. The status is optimal when the errors equal that bound.
    """
    from mipdisc.cli.inputs import fit_options, read_labelled
    from mipdisc.cli.pictures import plan_picture

    outputs = {"--save": save, "--certificate": certificate, "--checkpoint": checkpoint, "--plot": plot}
    require_outputs(outputs, data.table)
    labelled = read_labelled(data, layout, constraints)
    problem, options = labelled.problem(), fit_options(labelled, model, start, solve)
    picture = plan_picture(plot, plot_kind, labelled, problem, options)
    with cluster_at(scheduler) as client, holding_warnings(), status_line(quiet) as show:
        keeping = {"certificate": certificate, "checkpoint": checkpoint, "client": client}
        with redirect_stdout(sys.stderr):
            result = mipdisc.fit(problem, **options, **keeping, tee=tee, progress=RunProgress(show, quiet))
    status = report(result, as_json, save)
    if picture and result.rule:
        picture.draw(result, quiet)
    return status


def evaluate(
    data: DataFlags,
    layout: LayoutFlags,
    constraints: ConstraintFlags,
    model: ModelFlags,
    start: StartFlags,
    solve: SolveFlags,
    rule: Annotated[
        Path | None, flag("RULE.json", "Score this saved rule on the table, in place of cross-validation.")
    ] = None,
    folds: Annotated[
        str, flag("K|loo", "The number of folds, or loo to leave out one row at a time.")
    ] = "10",
    baselines: Annotated[
        bool,
        switch(
            "--baselines/--no-baselines",
            "Whether to score simpler methods too, such as logistic regression, which is the default.",
        ),
    ] = True,
    as_json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Cross-validate a method beside baselines, or score a saved rule.

    The time limit is for each fold, and --jobs runs folds side by side. --family card cross-validates a
    scorecard, with --max-features as its lines and --integer-weights as its most points.
    """
    from mipdisc.cli.inputs import fit_options, read_for_scoring, read_labelled

    if rule is not None:
        reading = DataFlags(
            features=data.features, drop=data.drop, categorical=data.categorical, positive=data.positive
        )
        _refuse_fitting_flags(folds, reading, replace(constraints, group=None), model, start, solve)
        saved = mipdisc.Rule.load(rule)
        labelled = read_for_scoring(data, layout, saved, constraints.group)
        scores = mipdisc.evaluate(labelled.X, labelled.y, rule=saved, baselines=baselines, **labelled.options)
    else:
        if solve.family == "card":
            from mipdisc.cli.cards import card_arguments

            others = (
                replace(start, seed=0, time_limit=StartFlags.time_limit),
                replace(solve, family=None, jobs=1, heuristic_only=False),
            )
            _refuse_fitting_flags("10", model, *others, reason="cannot be used with --family card")
            arguments = card_arguments(data, layout, constraints)
            arguments |= {
                "family": "card",
                "seed": start.seed,
                "time_limit": start.time_limit,
                "jobs": solve.jobs,
            }
        else:
            labelled = read_labelled(data, layout, constraints)
            arguments = {"X": labelled.X, "y": labelled.y} | labelled.options
            arguments |= fit_options(labelled, model, start, solve)
        with status_line(quiet) as show:
            scores = mipdisc.evaluate(
                folds=int(folds) if folds.isdecimal() else folds,
                baselines=baselines,
                progress=progress_bar(show, "folds"),
                **arguments,
            )
    if as_json:
        print_json(scores.to_dict())
    else:
        print(scores)


def _refuse_fitting_flags(
    folds: str,
    *groups: Any,
    reason: str = "cannot be used with --rule, because a saved rule is scored and not fitted",
) -> None:
    given = [
        f.name for group in groups for f in fields(group) if getattr(group, f.name) not in (f.default, [])
    ]
    if given or folds != "10":
        name = given[0].replace("_", "-") if given else "folds"
        raise InputError(f"--{name} {reason}")


@contextmanager
def cluster_at(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("--scheduler is empty: give an address such as tcp://HOST:8786")
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        yield client
