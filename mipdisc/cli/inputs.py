"""From flags to the arguments of the Python functions."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mipdisc import datasets
from mipdisc.arrays import Label
from mipdisc.cli.flags import (
    ConstraintFlags,
    DataFlags,
    LayoutFlags,
    ModelFlags,
    SolveFlags,
    StartFlags,
    TableFlags,
)
from mipdisc.cli.output import say
from mipdisc.column_kinds import with_gaps
from mipdisc.display import counted
from mipdisc.errors import InputError
from mipdisc.problem import Problem
from mipdisc.rule.base import BaseRule
from mipdisc.tables.layout import TableLayout
from mipdisc.tables.sheets import Sheet, read_sheet
from mipdisc.tables.strays import refuse_stray_labels
from mipdisc.tables.values import read_features, read_for_rule, read_labels, row_names, warn_of_identifiers


@dataclass(frozen=True)
class LabelledTable:
    """The arguments of `Problem`."""

    X: pd.DataFrame
    y: pd.Series
    options: dict[str, Any]
    sheet: Sheet
    target: str

    def problem(self, **changes: Any) -> Problem:
        return Problem(self.X, self.y, **self.options | changes)


def read_labelled(
    data: DataFlags,
    layout: LayoutFlags,
    constraints: ConstraintFlags,
    *,
    counts_gaps: bool = True,
    rule: BaseRule | None = None,
) -> LabelledTable:
    """With a saved `rule`, the columns are by default those that it was fitted on, read as they were then."""
    sheet, target = open_table(data, layout)
    y = read_labels(sheet, target, data.missing == "drop")
    weight = sheet.find(data.weight_column) if data.weight_column else None
    groups = read_groups(sheet, constraints.group, target)
    known = [column for column in rule.columns if sheet.spellings(column.name)] if rule else []
    names = _feature_names(sheet, data, target, weight, [sheet.find(column.name) for column in known])
    if groups is not None and groups.name not in named_columns(sheet, data.features):
        names = [name for name in names if name != groups.name]
    categorical = named_columns(sheet, data.categorical)
    if rule:  # a column keeps the rule's own name, and those that the rule uses are always read
        spelled = {sheet.find(column.name): column.name for column in known}
        names = list(dict.fromkeys([*(spelled.get(name, name) for name in names), *rule.used_columns]))
        categorical += [column.name for column in known if column.categories]
        if spelled.get(target) in rule.used_columns:
            raise InputError(f"column {target!r} cannot be both the target and in the rule")
    if target not in categorical:
        refuse_stray_labels(sheet, target, y)
    X = read_features(sheet, names, categorical)
    X = with_gaps(X) if data.missing == "drop" else X
    weights = read_features(sheet, [weight]).iloc[:, 0] if weight else None
    signs = _signs(sheet, constraints.signs)
    say_reading(sheet)
    if not data.features:
        warn_of_identifiers(X)
    has_gap = X.isna().any(axis=1) | y.isna() | (groups is not None and groups.isna())
    if counts_gaps and data.missing == "drop" and has_gap.any():
        say(f"Leaving out {counted(has_gap.sum(), 'row')} of {len(X):,} for missing values.")
    labels = y.dropna().unique()
    options = {
        "sample_weight": weights,
        "class_weight": _class_weight(data, labels),
        "positive": _label(data.positive, labels),
        "missing": data.missing,
        "max_features": constraints.max_features,
        "signs": signs,
        "integer_weights": constraints.integer_weights,
        "max_error_rate": _by_label("--max-error-rate", constraints.max_error_rate, labels),
        "sensitive_features": groups,
        "max_disparity": _numbers("--max-disparity", constraints.max_disparity, "RATE=LIMIT") or None,
    }
    return LabelledTable(X, y, options, sheet, target)


def read_groups(sheet: Sheet, column: str | None, target: str) -> pd.Series | None:
    """The cells of the column that --group names."""
    if column is None:
        return None
    if (name := sheet.find(column)) == target:
        raise InputError(f"column {name!r} cannot be both --target and --group")
    return read_features(sheet, [name], [name])[name].astype(object)


def read_for_scoring(
    data: DataFlags, layout: LayoutFlags, rule: BaseRule, group: str | None = None
) -> LabelledTable:
    """The columns that a saved rule uses, and the labels as the rule spells them."""
    sheet, target = open_table(data, layout)
    gives_none = any(str(label).lower() == "none" for label in rule.leaf_labels)
    y = read_labels(sheet, target, data.missing == "drop" and not gives_none)
    spelled = {label: rule_label(label, rule.leaf_labels) for label in y.dropna().unique()}
    weights = (
        read_features(sheet, [sheet.find(data.weight_column)]).iloc[:, 0] if data.weight_column else None
    )
    X = read_for_rule(sheet, rule)
    say_reading(sheet)
    class_weight = _class_weight(data, [*spelled.values(), *rule.leaf_labels])
    options = {"sample_weight": weights, "class_weight": class_weight, "missing": data.missing}
    if group is not None:
        options["sensitive_features"] = read_groups(sheet, group, target)
    labels = pd.Series([spelled.get(label) for label in y], y.index, dtype=object)
    return LabelledTable(X, labels, options, sheet, target)


def rule_label(label: Label, labels: Collection[Label]) -> Label:
    """A rule that was fitted in Python may have 1.0 or True for the file's text."""
    return next((own for own in labels if str(own) == str(label) or own == _literal(str(label))), label)


def _class_weight(data: DataFlags, labels: Collection[Label]) -> dict[Label, float] | str | None:
    return (
        "balanced"
        if data.class_weight == ["balanced"]
        else _by_label("--class-weight", data.class_weight, labels)
    )


def model_options(model: ModelFlags, labels: Collection[Label]) -> dict[str, Any]:
    """The builder's own options, of those that were given."""
    options = {
        "big_m": model.big_m,
        "normalisation": model.normalisation,
        "sign": model.c_sign,
        "convex": _label(model.convex, labels),
        "split": model.split or None,
        "face": model.face,
        "min_leaf": model.min_leaf,
        "split_price": model.split_price,
        "C": model.row_price,
        "norm": model.norm,
        "standardise": False if model.own_units else None,
        "feature_price": _feature_price(model.feature_price),
        "weight_price": model.weight_price,
    }
    return {name: value for name, value in options.items() if value is not None}


def _feature_price(values: Sequence[str] | None) -> object:
    if values and len(values) == 1 and "=" not in values[0]:
        return _literal(values[0])
    return _numbers("--feature-price", values, "one number, or COLUMN=ERRORS for each column") or None


def fit_options(
    labelled: LabelledTable, model: ModelFlags, start: StartFlags, solve: SolveFlags
) -> dict[str, Any]:
    options = asdict(start) | asdict(solve)
    raw = _pairs("--solver-option", options.pop("solver_option"), "NAME=VALUE")
    return options | {
        "formulation": model.formulation,
        "depth": model.depth,
        "margin": model.margin,
        "cuts": model.cuts,
        "model_options": model_options(model, labelled.y.dropna().unique()) or None,
        "solver_options": {name: _literal(value) for name, value in raw.items()} or None,
    }


def open_table(data: TableFlags, layout: LayoutFlags) -> tuple[Sheet, str]:
    """The table, and the name of its target column."""
    if data.dataset is not None and data.table is None:
        X, y = datasets.load(data.dataset)
        return Sheet.of(data.dataset, X.assign(label=y)), data.target or "label"
    if data.table is None or data.dataset is not None:
        raise InputError("name either a TABLE with its --target COLUMN, or a --dataset such as iris")
    sheet = open_sheet(data.table, layout, [data.target] if data.target else [])
    if data.target is None:
        raise InputError(f"--target is missing: name the column of the classes, one of {sheet.listing}")
    return sheet, sheet.find(data.target.strip())


def open_sheet(path: Path, layout: LayoutFlags, named: Collection[str]) -> Sheet:
    return read_sheet(path, TableLayout(**asdict(layout)), named)


def say_reading(sheet: Sheet) -> None:
    """Tell the user what was settled without a flag."""
    if sheet.notes:
        more = f", and {len(sheet.notes) - 8} more such readings" if len(sheet.notes) > 8 else ""
        say(f"Reading {sheet.path} with {', '.join(sheet.notes[:8])}{more}.")


def _feature_names(
    sheet: Sheet, data: DataFlags, target: str, weight: str | None, usual: list[str]
) -> list[str]:
    chosen, dropped = named_columns(sheet, data.features), named_columns(sheet, data.drop)
    if weight == target:
        raise InputError(f"column {target!r} cannot be both --target and --weight-column")
    if target in chosen:
        raise InputError(f"column {target!r} cannot be both --target and one of --features")
    names = chosen or [name for name in usual or sheet.cells.columns if name not in (target, weight)]
    names = [name for name in dict.fromkeys(names) if name not in dropped]
    if not chosen and (first := row_names(sheet)) and first in names:
        names.remove(first)
        sheet.note("its first column as row names")
    for typed, name in zip(sheet.header, sheet.cells.columns, strict=True):
        if not chosen and name in names and not typed.strip():
            raise InputError(
                f"{name} of {sheet.path} has no name: give it one, or pass --drop '{name}' "
                "(if the file has no header, pass --no-header)"
            )
    return names


def named_columns(sheet: Sheet, values: Sequence[str] | None) -> list[str]:
    """The file's names of the columns in a flag that may be repeated, and may list several with commas."""
    names = [
        name for value in values or () for name in ([value] if sheet.spellings(value) else value.split(","))
    ]
    return [sheet.find(name.strip()) for name in names]


def _signs(sheet: Sheet, values: Sequence[str] | None) -> dict[str, str]:
    """Signs by feature, COLUMN or COLUMN=CATEGORY, with the column as the file spells it."""
    signs = {}
    for feature, sign in _pairs("--sign", values, "FEATURE=+ or FEATURE=-").items():
        column, equals, category = (feature, "", "") if sheet.spellings(feature) else feature.partition("=")
        name = sheet.find(column) + equals + category if sheet.spellings(column) else feature
        if name in signs:
            raise InputError(f"--sign names {name!r} twice")
        signs[name] = sign
    return signs


def _pairs(name: str, values: Sequence[str] | None, form: str) -> dict[str, str]:
    """KEY=VALUE pairs from a flag that may be repeated, and may list several with commas."""
    pairs = {}
    for value in values or ():
        parts = value.split(",")
        for part in parts if all("=" in part for part in parts) else [value]:
            key, equals, text = (piece.strip() for piece in part.rpartition("="))
            if not (key and equals and text):
                raise InputError(f"{name} takes {form}, not {value!r}")
            if key in pairs:
                raise InputError(f"{name} names {key!r} twice")
            pairs[key] = text
    return pairs


def _label(text: str | None, labels: Collection[Label]) -> Label | None:
    """The label that prints as `text`; failing that the text, for `Problem` to refuse."""
    return next((label for label in labels if str(label) == text), text)


def _by_label(
    name: str, values: Sequence[str] | None, labels: Collection[Label]
) -> dict[Label, float] | None:
    numbers = _numbers(name, values, "LABEL=NUMBER")
    return {_label(text, labels): number for text, number in numbers.items()} or None


def _numbers(name: str, values: Sequence[str] | None, form: str) -> dict[str, float]:
    pairs = _pairs(name, values, form)
    try:
        return {key: float(number) for key, number in pairs.items()}
    except ValueError as error:
        raise InputError(f"{name} takes {form}, not {' '.join(values or ())!r}") from error


def _literal(text: str) -> bool | int | float | str:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text.lower(), text)
