"""The commands that ask many questions of one table: `frontier` and `audit`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import mipdisc
from mipdisc.cli.fitting import cluster_at
from mipdisc.cli.flags import ConstraintFlags, DataFlags, Json, LayoutFlags, Quiet, file_argument, flag
from mipdisc.cli.output import print_json, require_outputs
from mipdisc.cli.progress import RunProgress, status_line
from mipdisc.display import aligned, amount, percentage
from mipdisc.errors import InputError
from mipdisc.files import naming

if TYPE_CHECKING:
    import pandas as pd

    from mipdisc.rule import Rule

_SHARES = ("sensitivity", "specificity", "disparity", "max_disparity")


@dataclass(frozen=True)
class InquiryFlags:
    heading = "Time and cores"

    time_limit: Annotated[
        float, flag("SECONDS", "The time for all the searches together. Use inf for no limit.")
    ] = 60.0
    seed: Annotated[int, flag("N", "The same seed gives the same rules.")] = 0
    jobs: Annotated[int, flag("N", "The number of cores to use.")] = 1
    scheduler: Annotated[
        str | None, flag("ADDRESS", "Run the searches on the Dask cluster that has this scheduler.")
    ] = None


def frontier(
    data: DataFlags,
    layout: LayoutFlags,
    constraints: ConstraintFlags,
    inquiry: InquiryFlags,
    over: Annotated[
        str,
        flag(
            "WHAT",
            "The trade-off: classes, for false positives against false negatives; features, for errors "
            "against the number of columns; or disparity, for errors against the disparity between the "
            "groups of --group.",
        ),
    ] = "classes",
    rate: Annotated[
        str | None, flag("RATE", "With --over disparity, the rate to compare: fpr, fnr, error or selection.")
    ] = None,
    step: Annotated[
        float | None,
        flag(
            "SHARE",
            "With --over disparity, the distance between the limits that are tried. The default is 0.01.",
        ),
    ] = None,
    output: Annotated[
        Path | None, flag("FILE", "Write the points as CSV, .xlsx or Parquet.", "-o", "--output")
    ] = None,
    save: Annotated[Path | None, flag("FOLDER", "Save each point's rule here, as rule-POINT.json.")] = None,
    plot: Annotated[Path | None, flag("FILE", "Draw the frontier, as .png, .svg or .pdf.")] = None,
    as_json: Json = False,
    quiet: Quiet = False,
) -> int:
    """Find the best rules along one trade-off, each with its bound."""
    from mipdisc.cli.inputs import read_labelled
    from mipdisc.cli.pictures import drawing_to, require_picture

    require_outputs({"--output": output, "--plot": plot}, data.table)
    if plot:
        require_picture(plot)
    problem = read_labelled(data, layout, constraints).problem()
    if save:
        _prepare_folder(save)
    with _running(inquiry, quiet) as options:
        points = mipdisc.frontier(problem, over, rate=rate, step=step, **options)
    points.index = points.index.rename("point") + 1
    rules = points["rule"].dropna()
    try:
        if as_json:
            saved = points.reset_index().assign(rule=[rule and rule.to_dict() for rule in points["rule"]])
            print_json({"over": over, **points.attrs, "points": saved.to_dict("records")})
        else:
            print(_points_text(points), flush=True)
    finally:  # a closed pipe does not lose the rules
        if output:
            _write_points(points, output)
        for point, rule in rules.items() if save else ():
            rule.save(f"{save}/rule-{point}.json")
    if plot and len(rules):
        with drawing_to(plot) as ax:
            mipdisc.plots.frontier(points, problem, ax=ax)
    return 0 if len(rules) else 1


def audit(
    rule_file: Annotated[Path, file_argument("RULE.json", "A plane or a card that --save wrote.")],
    data: DataFlags,
    layout: LayoutFlags,
    constraints: ConstraintFlags,
    inquiry: InquiryFlags,
    slack: Annotated[
        float, flag("SHARE", "How many more errors a nearly as good rule may make, as a share of the rows.")
    ] = 0.01,
    rate: Annotated[
        list[str] | None,
        flag("A,B", "Seek the least disparity only in these of fpr, fnr, error and selection."),
    ] = None,
    page: Annotated[Path | None, flag("FILE.html", "Write the audit as one page.", "--report")] = None,
    as_json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Judge a saved rule against the others of its size.

    Could one of them be more accurate, be fairer between the groups, or decide otherwise about a row? They
    may use the columns that the rule was fitted on, or those of --features, and they keep any constraints.
    """
    from mipdisc.cli.cards import audit_arguments
    from mipdisc.cli.inputs import read_labelled

    require_outputs({"--report": page}, rule_file, data.table)
    rule = mipdisc.Rule.load(rule_file)
    if isinstance(rule, mipdisc.Card):
        arguments = audit_arguments(data, layout, constraints, rule)
    elif isinstance(rule, mipdisc.Rule):
        labelled = read_labelled(data, layout, constraints, counts_gaps=False, rule=rule)
        arguments = {"X": labelled.X, "y": labelled.y} | labelled.options
        rule = _relabelled(rule, labelled.y)
    else:
        raise InputError(f"an audit is for one plane or a card, and {rule_file} holds another kind of rule")
    rates = [name.strip() for value in rate for name in value.split(",")] if rate else None
    with _running(inquiry, quiet) as options:
        found = mipdisc.audit(rule, **arguments, slack=slack, rates=rates, **options)
    try:
        if as_json:
            print_json(found.to_dict())
        else:
            print(found, flush=True)
    finally:  # a closed pipe does not lose the page
        if page:
            found.save_report(
                page, f"Audit of {rule_file.name} on {data.table.name if data.table else data.dataset}"
            )


@contextmanager
def _running(flags: InquiryFlags, quiet: bool) -> Iterator[dict[str, Any]]:
    """Yield the keywords that every analysis takes."""
    with cluster_at(flags.scheduler) as client, status_line(quiet) as show:
        limits = {"time_limit": flags.time_limit, "seed": flags.seed, "jobs": flags.jobs}
        yield limits | {"client": client, "progress": RunProgress(show, quiet)}


def _relabelled(rule: "Rule", y: "pd.Series") -> "Rule":
    """The rule with its labels as the file spells them."""
    from mipdisc.cli.inputs import rule_label

    spelled = {rule_label(label, rule.leaf_labels): label for label in y.dropna().unique()}
    planes = tuple(replace(plane, label=spelled.get(plane.label, plane.label)) for plane in rule.planes)
    return replace(rule, planes=planes, otherwise=spelled.get(rule.otherwise, rule.otherwise))


def _prepare_folder(folder: Path) -> None:
    """Rules of an earlier frontier would be overwritten, or be taken for points of this one."""
    with naming(folder):
        folder.mkdir(exist_ok=True)
    if earlier := next(folder.glob("rule-*.json"), None):
        raise InputError(f"{folder} already holds {earlier.name}: choose another folder, or empty this one")
    require_outputs({"--save": folder / "rule-1.json"})


def _points_text(points: "pd.DataFrame") -> str:
    def cell(name: str, value: Any) -> str:
        if isinstance(value, bool | str):
            return value if isinstance(value, str) else "yes" if value else "no"
        return "-" if value != value else percentage(value) if name in _SHARES else amount(value)

    records = points.drop(columns="rule").reset_index().to_dict("records")
    rows = [list(records[0]), *([cell(name, value) for name, value in own.items()] for own in records)]
    return "\n".join([*aligned(rows), "", "Every figure and every bound is about the training rows."])


def _write_points(points: "pd.DataFrame", path: Path) -> None:
    """The last column holds each rule's printed text."""
    from mipdisc.tables.sheets import Sheet
    from mipdisc.tables.writing import save_with

    table = points.assign(rule=[" ".join(rule.text().split()) if rule else "" for rule in points["rule"]])
    added = {name: cells.astype(object).where(cells.notna(), "").tolist() for name, cells in table.items()}
    save_with(Sheet.of("points.csv", table.index.to_frame()), added, path)
