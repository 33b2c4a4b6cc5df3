"""Score a rule that is already fitted on labelled rows."""

import time
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Ints, Label, Table
from mipdisc.costs import sample_weights, times_class_weights
from mipdisc.disparity import Groups
from mipdisc.display import counted
from mipdisc.encoding import as_frame, one_form_each, read_column
from mipdisc.errors import InputError, MipdiscWarning, require_choice
from mipdisc.evaluation.guesses import majority_guess, rule_guess
from mipdisc.evaluation.report import Evaluation
from mipdisc.problem import MAX_CLASSES, group_of_each_row, in_order, one_per_row, require_labelled
from mipdisc.rule.base import BaseRule
from mipdisc.rule.card import Card
from mipdisc.validation import scores_of


def evaluate_rule(
    rule: BaseRule,
    X: Table,
    y: Any,
    *,
    baselines: bool,
    sample_weight: Any = None,
    class_weight: Mapping[Label, float] | str | None = None,
    missing: str = "refuse",
    sensitive_features: Any = None,
    **others: Any,
) -> Evaluation:
    """The rows need not hold every class. Only the rule's own medians fill their gaps; a card needs none."""
    began = time.monotonic()
    if others:
        raise InputError(f"{min(others)} cannot be used with rule=, which is scored and not fitted")
    require_choice("treatment of missing values for a given rule", missing, ("refuse", "drop"))
    frame = as_frame(X, [column.name for column in rule.columns])
    target, costs = one_form_each(one_per_row("y", y, frame), rule.leaf_labels), np.ones(len(frame))
    if sample_weight is not None:
        costs = sample_weights(one_per_row("sample_weight", sample_weight, frame))
    scored = costs > 0
    members = None if sensitive_features is None else group_of_each_row(sensitive_features, frame)
    if missing == "drop":
        scored &= (target.notna() & (members is None or members.notna())).to_numpy()
        for column in () if isinstance(rule, Card) else rule.columns:
            if column.name in rule.used_columns and column.name in frame:
                scored &= read_column(frame[column.name], column).notna().to_numpy()
    elif isinstance(rule, Card) and (unlabelled := int((scored & target.isna()).sum())):  # as in `fit_card`
        message = f"The scores leave out {counted(unlabelled, 'row')} without a label."
        warnings.warn(message, MipdiscWarning, stacklevel=3)
        scored &= target.notna().to_numpy()
    if not scored.any():
        raise InputError("there is no row to score")
    frame, target = frame[scored], target[scored]
    labels = _labels(rule, target)
    truth = np.array([labels.index(label) for label in target.unique()])[pd.factorize(target)[0]]
    weights = _weights(costs[scored], truth, labels, class_weight)
    if members is not None and len(labels) > 2:
        raise InputError(f"sensitive_features is for two classes, and there are {len(labels)}")
    groups = None if members is None else Groups.of(members[scored], costs[scored])
    rows = [np.arange(len(truth))]
    majority = majority_guess(np.bincount(truth, weights, len(labels)).astype(float), len(truth))
    return Evaluation(
        **vars(scores_of(truth, weights, rows, [rule_guess(rule, labels, frame)], groups=groups)),
        labels=labels,
        baselines={"majority": scores_of(truth, weights, rows, [majority], groups=groups)}
        if baselines
        else {},
        seconds=time.monotonic() - began,
        results=(),
        held_out=(np.flatnonzero(scored).tolist(),),
    )


def _labels(rule: BaseRule, target: pd.Series) -> tuple[Label, ...]:
    """Those of the rows and those of the rule."""
    require_labelled(target)
    if target.nunique() > MAX_CLASSES:
        raise InputError(
            f"the target has {target.nunique():,} values, past the limit of {MAX_CLASSES} classes"
        )
    found, given = in_order(target.unique()), in_order(set(rule.leaf_labels))
    strangers = [label for label in found if label not in given]
    if strangers == found and len(given) > 1:
        raise InputError(f"the rule gives the labels {given}, and the rows have none of them, but {found}")
    if strangers:
        message = f"The rule never gives {', '.join(map(repr, strangers))}, so it gets all those rows wrong."
        warnings.warn(message, MipdiscWarning, stacklevel=4)
    return tuple(in_order([*given, *strangers]))


def _weights(costs: Floats, truth: Ints, labels: tuple[Label, ...], class_weight: Any) -> Floats:
    """A class that the rule gives and the rows lack may have a weight too."""
    present, places = np.unique(truth, return_inverse=True)
    absent = [label for k, label in enumerate(labels) if k not in present]
    if isinstance(class_weight, Mapping):
        class_weight = {label: factor for label, factor in class_weight.items() if label not in absent}
    return times_class_weights(costs, places, [labels[k] for k in present], class_weight)
