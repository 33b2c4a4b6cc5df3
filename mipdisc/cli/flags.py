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
Group = Annotated[
    str | None,
    flag("COLUMN", "Report the error rates separately for each value of this column, such as each sex."),
]
MaxDisparity = Annotated[
    list[str] | None,
    flag(
        "RATE=LIMIT",
        "Limit how far the groups of --group may differ in a rate, as in fpr=0.05. The rates are fpr (false "
        "positives), fnr (false negatives), error, and selection (the share predicted positive).",
    ),
]


@dataclass(frozen=True)
class TableFlags:
    heading = "Data"

    table: Annotated[Path | None, file_argument("TABLE", "A CSV, TSV, .xlsx or Parquet file.")] = None
    target: Annotated[str | None, flag("COLUMN", "The column that holds the classes.")] = None
    dataset: Annotated[str | None, flag("NAME", "A benchmark table, such as iris, in place of TABLE.")] = None


@dataclass(frozen=True)
class DataFlags(TableFlags):
    features: Annotated[list[str] | None, flag("A,B", "Use only these columns.")] = None
    drop: Annotated[list[str] | None, flag("A,B", "Leave these columns out.")] = None
    categorical: Annotated[list[str] | None, flag("A,B", "Read these columns as categories.")] = None
    weight_column: Annotated[
        str | None, flag("COLUMN", "The column that holds the cost of a mistake on each row.")
    ] = None
    missing: Annotated[
        str,
        flag(
            "HOW",
            "What to do with missing values: refuse the table, drop their rows, fill in the median, or fill "
            "it in and add an indicator column.",
        ),
    ] = "refuse"
    positive: Annotated[
        str | None,
        flag("LABEL", "The class that a high score predicts. By default it is the label that sorts last."),
    ] = None
    class_weight: Annotated[
        list[str] | None,
        flag(
            "LABEL=COST",
            "The cost of a mistake on a row of this class, as in yes=5. The word balanced gives every class "
            "the same total cost.",
        ),
    ] = None


@dataclass(frozen=True)
class LayoutFlags:
    heading = "Layout of the file (seldom needed)"

    sep: Annotated[
        str | None, flag("CHAR", "The character between cells. By default it is found from the file.")
    ] = None
    decimal: Annotated[
        str | None, flag("CHAR", "The decimal mark. By default it is found from the file.")
    ] = None
    thousands: Annotated[str | None, flag("CHAR", "The mark between thousands, as in 1,234.")] = None
    encoding: Annotated[str, flag("NAME", "The text's encoding, such as cp1252 or utf-16.")] = "utf-8"
    sheet: Annotated[str | None, flag("NAME", "The workbook's sheet, by name or by number from 1.")] = None
    skip_rows: Annotated[int | None, flag("N", "The number of rows above the header.", min=0)] = None
    header: Annotated[
        bool | None,
        switch(
            "--header/--no-header",
            "Whether the first row holds the columns' names. If not, they are named 1, 2, 3 and so on.",
        ),
    ] = None


@dataclass(frozen=True)
class ConstraintFlags:
    heading = "Side constraints"

    max_features: Annotated[
        int | None, flag("K", "Use at most K columns in the rule, or in each split of a tree.")
    ] = None
    signs: Annotated[
        list[str] | None,
        flag(
            "FEATURE=+|-",
            "With +, a larger value of this feature may only count towards the positive class. With -, it "
            "may only count against it.",
            "--sign",
            "--signs",
        ),
    ] = None
    integer_weights: Annotated[
        int | None, flag("K", "Allow only whole weights from -K to K, which gives a table of points.")
    ] = None
    max_error_rate: Annotated[
        list[str] | None, flag("LABEL=RATE", "The largest share of a class that may be wrong, from 0 to 1.")
    ] = None
    group: Group = None
    max_disparity: MaxDisparity = None


@dataclass(frozen=True)
class ModelFlags:
    heading = "Model"

    formulation: Annotated[
        str | None,
        flag(
            "NAME",
            "Solve this model on a MIP solver: strong, covering, lw, lwtight, glover1, sps, glen, gehrlein, "
            "oct, ramp or rlp. hard_margin and slim go to the builtin search unless you name a solver.",
        ),
    ] = None
    depth: Annotated[int, flag("D", "The number of planes in the rule, or of levels in an oblique tree.")] = 1
    margin: Annotated[
        float | None, flag("E", "How far from the plane a row must be to count as right in the model.")
    ] = None
    cuts: Annotated[
        bool | None,
        switch(
            "--cuts/--no-cuts",
            "Whether to add conflict cuts to the model. By default only strong, covering, gehrlein and oct "
            "have them.",
        ),
    ] = None
    big_m: Annotated[float | None, flag("M", "The big-M of glover1, sps and hard_margin.")] = None
    normalisation: Annotated[
        float | None, flag("C", "In glover1 and sps, the size of C, the constant to which the weights sum.")
    ] = None
    c_sign: Annotated[
        int | None, flag("1|-1", "In glover1 and sps, solve for this sign of C only, and not for both.")
    ] = None
    convex: Annotated[
        str | None, flag("LABEL", "The class that a convex region encloses. By default both are tried.")
    ] = None
    split: Annotated[
        bool,
        switch(
            "--split",
            "Solve lw or lwtight as 2n separate programs, each of which fixes one of the n weights at 1 or "
            "-1.",
        ),
    ] = False
    face: Annotated[
        int | None,
        flag(
            "J",
            "Solve only one of the programs of --split: J fixes weight number J at 1, and -J fixes it at -1.",
        ),
    ] = None
    min_leaf: Annotated[int | None, flag("N", "The least number of rows at a leaf of an oblique tree.")] = (
        None
    )
    split_price: Annotated[
        float | None, flag("ERRORS", "The errors that a split of an oblique tree must save to be kept.")
    ] = None
    row_price: Annotated[
        float | None,
        flag("C", "In hard_margin and ramp, the price of a row's loss against that of the norm."),
    ] = None
    norm: Annotated[int | None, flag("1|2", "The norm of the weights in hard_margin and ramp.")] = None
    own_units: Annotated[
        bool,
        switch("--own-units", "Measure that norm in the table's units, and do not standardise the features."),
    ] = False
    feature_price: Annotated[
        list[str] | None,
        flag(
            "ERRORS",
            "In slim, the errors that a column must save to be used; by default 1% of the rows. Write "
            "COLUMN=ERRORS, once for each column, to give columns different prices.",
        ),
    ] = None
    weight_price: Annotated[float | None, flag("ERRORS", "In slim, the price of each unit of weight.")] = None


@dataclass(frozen=True)
class StartFlags:
    heading = "Start and time"

    warm_start: Annotated[
        bool,
        switch(
            "--warm-start/--no-warm-start",
            "Whether to begin from a rule that the heuristic finds, which is the default.",
        ),
    ] = True
    warm_mode: Annotated[
        str,
        flag(
            "MODE",
            "How a MIP solver is told of that rule: as its first solution (start), as an objective value to "
            "beat (cutoff), or as suits the model (auto).",
        ),
    ] = "auto"
    heuristic: Annotated[
        str,
        flag(
            "NAME", "The heuristic: walk is mipdisc's own, and paper is the VNS of Hansen and Karam (2005)."
        ),
    ] = "walk"
    budget: Annotated[
        float, flag("FACTOR", "How long the heuristic searches: 2 is twice the usual work.")
    ] = 1.0
    seed: Annotated[
        int,
        flag("N", "The seed of the random choices. The same seed gives the same rule, unless time runs out."),
    ] = 0
    time_limit: Annotated[
        float, flag("SECONDS", "Stop after this time, with the best rule so far. Use inf for no limit.")
    ] = 60.0


@dataclass(frozen=True)
class SolveFlags:
    heading = "Solving"

    family: Annotated[
        str | None,
        flag(
            "KIND",
            "The kind of rule: plane; sps, a sequence of planes that each set rows of one class aside; "
            "region, one class enclosed by planes; machine, a score for each class; or tree, an oblique "
            "decision tree. See also --depth.",
        ),
    ] = None
    solver: Annotated[
        str,
        flag(
            "NAME",
            "builtin is mipdisc's exact search. The MIP solvers are highs, cbc, glpk, scip, and any that "
            "Pyomo knows.",
        ),
    ] = "auto"
    heuristic_only: Annotated[
        bool, switch("--heuristic-only", "Find a good rule quickly, and do not try to prove it optimal.")
    ] = False
    fewest_errors: Annotated[
        bool,
        switch("--fewest-errors", "Seek the oblique tree with the fewest errors, not one with few terms."),
    ] = False
    gap: Annotated[
        float, flag("SHARE", "Stop once the lower bound is within this share of the errors, such as 0.05.")
    ] = 0.0
    jobs: Annotated[int, flag("N", "The number of cores to use.")] = 1
    solver_option: Annotated[
        list[str] | None,
        flag("NAME=VALUE", "An option for the MIP solver, under that solver's own name for it."),
    ] = None
