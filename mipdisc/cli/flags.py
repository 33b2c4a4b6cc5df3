"""The flags that commands share. docs/command.md describes each of them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer


def flag(metavar: str, text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, **settings)


def switch(name: str, text: str) -> Any:
    return typer.Option(name, help=text, show_default=False)


def file_argument(metavar: str, text: str) -> Any:
    return typer.Argument(metavar=metavar, help=text, show_default=False)


Json = Annotated[bool, switch("--json", "Print one JSON object, and nothing else, on standard output.")]
Quiet = Annotated[bool, switch("--quiet", "Show no progress.")]
Save = Annotated[Path | None, flag("RULE.json", "Save the rule, for `mipdisc predict`.")]
Group = Annotated[str | None, flag("COLUMN", "Give the rates of each group of this column.")]
MaxDisparity = Annotated[
    list[str] | None,
    flag("RATE=LIMIT", "The most by which two groups may differ in fpr, fnr, error or selection."),
]


@dataclass(frozen=True)
class TableFlags:
    table: Annotated[Path | None, file_argument("TABLE", "A CSV, TSV, .xlsx or Parquet file.")] = None
    target: Annotated[str | None, flag("COLUMN", "The column that holds the classes.")] = None
    dataset: Annotated[str | None, flag("NAME", "A benchmark table, such as iris, in place of TABLE.")] = None


@dataclass(frozen=True)
class DataFlags(TableFlags):
    features: Annotated[list[str] | None, flag("A,B", "Use only these columns.")] = None
    drop: Annotated[list[str] | None, flag("A,B", "Leave these columns out.")] = None
    categorical: Annotated[list[str] | None, flag("A,B", "Read these columns as categories.")] = None
    weight_column: Annotated[str | None, flag("COLUMN", "The cost of a mistake on each row.")] = None
    missing: Annotated[str, flag("HOW", "For missing values: refuse, drop, median or indicator.")] = "refuse"
    positive: Annotated[str | None, flag("LABEL", "The class that the weights point towards.")] = None
    class_weight: Annotated[
        list[str] | None, flag("LABEL=COST", "The cost of a mistake on a class, or the word balanced.")
    ] = None


@dataclass(frozen=True)
class LayoutFlags:
    sep: Annotated[str | None, flag("CHAR", "The separator; by default found from the file.")] = None
    decimal: Annotated[str | None, flag("CHAR", "The decimal mark; by default found from the file.")] = None
    thousands: Annotated[str | None, flag("CHAR", "The mark between thousands, as in 1,234.")] = None
    encoding: Annotated[str, flag("NAME", "The text's encoding, such as cp1252 or utf-16.")] = "utf-8"
    sheet: Annotated[str | None, flag("NAME", "The workbook's sheet; by default its first.")] = None
    skip_rows: Annotated[int | None, flag("N", "The number of rows above the header.", min=0)] = None
    header: Annotated[
        bool | None, switch("--header/--no-header", "Without a header, the columns are named 1, 2, 3.")
    ] = None


@dataclass(frozen=True)
class ConstraintFlags:
    max_features: Annotated[int | None, flag("K", "Use at most K columns; in a tree, for each split.")] = None
    signs: Annotated[
        list[str] | None,
        flag("FEATURE=+|-", "A weight's sign, towards the positive class.", "--sign", "--signs"),
    ] = None
    integer_weights: Annotated[int | None, flag("K", "Whole weights from -K to K: a points table.")] = None
    max_error_rate: Annotated[
        list[str] | None, flag("LABEL=RATE", "The largest share of a class that may be wrong, from 0 to 1.")
    ] = None
    group: Group = None
    max_disparity: MaxDisparity = None


@dataclass(frozen=True)
class ModelFlags:
    formulation: Annotated[
        str | None,
        flag("NAME", "strong, covering, lw, lwtight, glover1, sps, glen, gehrlein, oct, ramp or rlp."),
    ] = None
    depth: Annotated[int, flag("D", "The number of planes, or of an oblique tree's levels.")] = 1
    margin: Annotated[float | None, flag("E", "The model's margin between a plane and a row.")] = None
    cuts: Annotated[
        bool | None,
        switch("--cuts/--no-cuts", "Add conflict cuts; on for strong, covering, gehrlein and oct."),
    ] = None
    big_m: Annotated[float | None, flag("M", "The big-M of glover1 and sps.")] = None
    normalisation: Annotated[float | None, flag("C", "The size of C in glover1 and sps.")] = None
    c_sign: Annotated[int | None, flag("1|-1", "Only this sign of C in glover1 and sps.")] = None
    convex: Annotated[str | None, flag("LABEL", "Only this class as the convex one in glen.")] = None
    split: Annotated[bool, switch("--split", "Solve lw or lwtight as 2n programs.")] = False
    face: Annotated[int | None, flag("J", "Only this one of the 2n programs: 1 to n, or -1 to -n.")] = None
    min_leaf: Annotated[int | None, flag("N", "The least number of rows at a leaf of oct.")] = None
    split_price: Annotated[float | None, flag("ERRORS", "What each split of oct must save.")] = None


@dataclass(frozen=True)
class StartFlags:
    warm_start: Annotated[
        bool, switch("--warm-start/--no-warm-start", "Start from the heuristic's rule, as by default.")
    ] = True
    warm_mode: Annotated[str, flag("MODE", "How a solver gets the start: start, cutoff or auto.")] = "auto"
    heuristic: Annotated[str, flag("NAME", "walk, or paper for the VNS of Hansen and Karam.")] = "walk"
    budget: Annotated[float, flag("FACTOR", "The heuristic's work, as a multiple of the usual.")] = 1.0
    seed: Annotated[int, flag("N", "The same seed gives the same rule.")] = 0
    time_limit: Annotated[float, flag("SECONDS", "Wall time for a run; inf for no limit.")] = 60.0


@dataclass(frozen=True)
class SolveFlags:
    family: Annotated[
        str | None, flag("KIND", "The kind of rule: plane, sps, region, machine or tree. See also --depth.")
    ] = None
    solver: Annotated[str, flag("NAME", "auto, builtin, highs, cbc, glpk, scip, or any of Pyomo's.")] = "auto"
    heuristic_only: Annotated[bool, switch("--heuristic-only", "Find a good rule, and seek no proof.")] = (
        False
    )
    fewest_errors: Annotated[
        bool,
        switch("--fewest-errors", "Seek the oblique tree with the fewest errors, not one with few terms."),
    ] = False
    gap: Annotated[float, flag("SHARE", "Stop once the bound is within this share of the errors.")] = 0.0
    jobs: Annotated[int, flag("N", "The number of cores to use.")] = 1
    solver_option: Annotated[list[str] | None, flag("NAME=VALUE", "Passed to the solver as it is.")] = None
