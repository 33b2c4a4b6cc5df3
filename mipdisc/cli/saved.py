"""The commands that use what `fit` saved: `predict`, `sql` and `verify`."""

import sys
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import mipdisc
from mipdisc.cli.flags import ConstraintFlags, DataFlags, LayoutFlags, file_argument, flag, switch
from mipdisc.cli.output import require_outputs, say
from mipdisc.display import counted
from mipdisc.errors import InputError

if TYPE_CHECKING:
    from mipdisc.arrays import Floats


def predict(
    rule_file: Annotated[Path, file_argument("RULE.json", "A rule or a card that --save wrote.")],
    table: Annotated[Path, file_argument("TABLE", "A file with the rule's columns.")],
    layout: LayoutFlags,
    output: Annotated[
        Path | None,
        flag(
            "FILE",
            "Write the table to this CSV, .xlsx or Parquet file, and do not print it.",
            "-o",
            "--output",
        ),
    ] = None,
    column: Annotated[str, flag("NAME", "The name of the new column.")] = "prediction",
    skip_missing: Annotated[
        bool, switch("--skip-missing", "Leave the prediction empty where a needed value is missing.")
    ] = False,
    scores: Annotated[
        bool, switch("--scores", "Add a column with each row's score and, for a card, one with its risk.")
    ] = False,
    reasons: Annotated[
        int, flag("N", "For a card, add N columns with the lines that raised the row's total most.", min=0)
    ] = 0,
) -> None:
    """Print a table as CSV, with a column of a saved rule's predictions."""
    import numpy as np

    from mipdisc.cli.inputs import open_sheet, say_reading
    from mipdisc.encoding import read_column
    from mipdisc.rule.card import Card
    from mipdisc.tables.values import read_for_rule
    from mipdisc.tables.writing import csv_with, save_with

    require_outputs({"--output": output}, rule_file, table)
    rule = mipdisc.Rule.load(rule_file)
    if reasons and not isinstance(rule, Card):
        raise InputError(f"--reasons is for a card, and {rule_file} holds another kind of rule")
    sheet = open_sheet(table, layout, rule.used_columns or [c.name for c in rule.columns])
    if column in sheet.cells.columns:
        raise InputError(f"{table} already has a column {column!r}: name another with --column")
    features = read_for_rule(sheet, rule)
    say_reading(sheet)
    skips = skip_missing and not isinstance(rule, Card)  # a card has a meaning for every gap
    whole = np.ones(len(features), dtype=bool)
    for needed in rule.columns if skips else ():
        if needed.name in features and needed.fill is None:
            whole &= read_column(features[needed.name], needed).notna().to_numpy()
    points = rule.transform(features[whole])
    found = {column: np.array(rule.leaf_labels, dtype=object)[rule.leaves(points)]}
    more = (_scores(rule, points) if scores else {}) | (rule.reasons_of(points, reasons) if reasons else {})
    for name, values in more.items():
        found[_free_name(name, column, sheet.cells.columns)] = values
    added = {}
    for name, values in found.items():
        cells = np.full(len(features), "", dtype=object)
        cells[whole] = values
        added[name] = cells.tolist()
    if not whole.all():
        say(f"No prediction for {counted(int((~whole).sum()), 'row')} with missing values.")
    if output:
        save_with(sheet, added, output)
    else:
        sys.stdout.buffer.write(csv_with(sheet, added).encode())
        sys.stdout.buffer.flush()


def _scores(rule: Any, points: "Floats") -> dict[str, Any]:
    """A card's total and risk. Other rules score one class of two or, of more, each row's predicted class."""
    import numpy as np

    from mipdisc.rule.card import Card

    if isinstance(rule, Card):
        try:
            risks = rule.risks_at(rule.added(points))
        except InputError as error:  # an edited card has totals, but no risks
            say(f"There is no column of risks, because {error}.")
            return {"score": rule.added(points)}
        say(f"The risk is the chance of {rule.event}.")
        return {"score": rule.added(points), "risk": risks}
    labels = rule.leaf_labels
    if len(set(labels)) > 2:
        by_label = {label: rule.scores(points, label) for label in set(labels)}
        return {
            "score": np.array([by_label[labels[leaf]][row] for row, leaf in enumerate(rule.leaves(points))])
        }
    towards = labels[0] if isinstance(rule, mipdisc.Rule) else max(labels, key=str)
    say(f"A score above 0 means {towards!r}.")
    return {"score": rule.scores(points, towards)}


def _free_name(name: str, column: str, taken: Collection[str]) -> str:
    """A table may well have a score of its own, so the new one is then named after the predictions."""
    while name == column or name in taken:
        name = f"{column}_{name}"
    return name


def sql(
    rule_file: Annotated[Path, file_argument("RULE.json", "A rule or a card that --save wrote.")],
    gives: Annotated[
        str, flag("WHAT", "What the expression gives: the label or, for a card, the score or the risk.")
    ] = "label",
    dialect: Annotated[
        str | None,
        flag(
            "NAME",
            "The database: sqlite, duckdb, postgres or mysql. The default SQL runs on the first three.",
        ),
    ] = None,
) -> None:
    """Print a saved rule as one SQL expression over the table's columns."""
    sys.stdout.buffer.write(f"{mipdisc.Rule.load(rule_file).to_sql(gives, dialect)}\n".encode())
    sys.stdout.buffer.flush()


def verify(
    certificate: Annotated[Path, file_argument("CERTIFICATE", "A proof that `fit --certificate` wrote.")],
    data: DataFlags,
    layout: LayoutFlags,
) -> int:
    """Check a proof in exact arithmetic.

    Give the table, and the options that say how it is read and weighted, as they were given to `fit`.
    The exit status is 0 only if the proof holds.
    """
    from mipdisc.cli.inputs import read_labelled

    problem = read_labelled(data, layout, ConstraintFlags()).problem()
    try:
        print(mipdisc.verify(certificate, problem))
    except mipdisc.CertificateError as error:
        say(f"The proof does not hold: {error}")
        return 1
    return 0
