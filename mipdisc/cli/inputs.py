"""From flags to the arguments of the Python functions."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from mipdisc import datasets
from mipdisc.arrays import Label
from mipdisc.cli.flags import (
    DataFlags,
    LayoutFlags,
    ModelFlags,
    SideFlags,
    SolveFlags,
    StartFlags,
    TableFlags,
)
from mipdisc.cli.output import say
from mipdisc.display import counted
from mipdisc.errors import InputError
from mipdisc.problem import Problem
from mipdisc.tables.sheets import Layout, Sheet, read_sheet
from mipdisc.tables.values import read_features, read_labels, warn_of_identifiers


@dataclass(frozen=True)
class Question:
    """The arguments of `Problem`."""

    X: pd.DataFrame
    y: pd.Series
    options: dict[str, Any]

    def problem(self, **changes: Any) -> Problem:
        return Problem(self.X, self.y, **self.options | changes)


def read_question(data: DataFlags, layout: LayoutFlags, side: SideFlags) -> Question:
    sheet, target = open_table(data, layout)
    y = read_labels(sheet, target)
    names = _feature_names(sheet, data, target)
    X = read_features(sheet, names, _columns(sheet, data.categorical))
    if not data.features:
        warn_of_identifiers(X)
    if data.missing == "drop" and (gaps := (X.isna().any(axis=1) | y.isna()).sum()):
        say(f"Leaving out {counted(gaps, 'row')} of {len(X):,} for missing values.")
    labels = y.dropna().unique()
    balanced = data.class_weight == ["balanced"]
    weights = read_features(sheet, [data.weight_column]).iloc[:, 0] if data.weight_column else None
    options = {
        "sample_weight": weights,
        "class_weight": "balanced" if balanced else _by_label("--class-weight", data.class_weight, labels),
        "positive": _label(data.positive, labels),
        "missing": data.missing,
        "max_features": side.max_features,
        "signs": _pairs("--sign", side.signs, "FEATURE=+ or FEATURE=-"),
        "integer_weights": side.integer_weights,
        "max_error_rate": _by_label("--max-error-rate", side.max_error_rate, labels),
    }
    return Question(X, y, options)


def model_options(model: ModelFlags, labels: Collection[Label]) -> dict[str, Any]:
    """The builder's own options, of those that were given."""
    options = {
        "big_m": model.big_m,
        "normalisation": model.normalisation,
        "sign": model.c_sign,
        "convex": _label(model.convex, labels),
        "split": model.split or None,
        "face": model.face,
    }
    return {name: value for name, value in options.items() if value is not None}


def fit_options(
    question: Question, model: ModelFlags, start: StartFlags, solve: SolveFlags
) -> dict[str, Any]:
    options = asdict(start) | asdict(solve)
    raw = _pairs("--solver-option", options.pop("solver_option"), "NAME=VALUE")
    return options | {
        "formulation": model.formulation,
        "depth": model.depth,
        "margin": model.margin,
        "cuts": model.cuts,
        "model_options": model_options(model, question.y.dropna().unique()) or None,
        "solver_options": {name: _literal(value) for name, value in raw.items()} or None,
    }


def open_table(data: TableFlags, layout: LayoutFlags) -> tuple[Sheet, str]:
    """The table, and the name of its target column."""
    if data.dataset is not None and data.table is None:
        X, y = datasets.load(data.dataset)
        return Sheet.of(data.dataset, X.assign(label=y)), data.target or "label"
    if data.table is None or data.dataset is not None:
        raise InputError("name either a TABLE with its --target COLUMN, or a --dataset such as iris")
    sheet = read_sheet(data.table, Layout(**asdict(layout)))
    if data.target is None:
        raise InputError(f"--target is missing: name the column of the classes, one of {sheet.listing}")
    return sheet, data.target.strip()


def _feature_names(sheet: Sheet, data: DataFlags, target: str) -> list[str]:
    chosen, dropped = _columns(sheet, data.features), _columns(sheet, data.drop)
    if data.weight_column == target:
        raise InputError(f"column {target!r} cannot be both --target and --weight-column")
    if target in chosen:
        raise InputError(f"column {target!r} cannot be both --target and one of --features")
    names = chosen or [name for name in sheet.cells.columns if name not in (target, data.weight_column)]
    names = [name for name in dict.fromkeys(names) if name not in dropped]
    for typed, name in zip(sheet.header, sheet.cells.columns, strict=True):
        if not chosen and name in names and not typed.strip():
            raise InputError(f"{name} of {sheet.path} has no name: give it one, or pass --drop '{name}'")
    return names


def _columns(sheet: Sheet, values: Sequence[str] | None) -> list[str]:
    """Column names from a flag that may be repeated, and may list several with commas."""
    columns = sheet.cells.columns
    names = [name.strip() for v in values or () for name in ([v] if v in columns else v.split(","))]
    sheet.require([name for name in names if name not in columns])
    return names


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
    pairs = _pairs(name, values, "LABEL=NUMBER")
    try:
        return {_label(text, labels): float(number) for text, number in pairs.items()} or None
    except ValueError as error:
        raise InputError(f"{name} takes LABEL=NUMBER, not {' '.join(values or ())!r}") from error


def _literal(text: str) -> bool | int | float | str:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text.lower(), text)
