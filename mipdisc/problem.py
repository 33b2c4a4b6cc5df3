"""The user's question, validated once: rows, classes, weights and side constraints."""

import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Ints, Label, Mask, Table
from mipdisc.column_kinds import with_gaps
from mipdisc.costs import by_class, common_unit, listed, sample_weights, times_class_weights
from mipdisc.disparity import Groups, disparities, read_max_disparity
from mipdisc.display import counted
from mipdisc.encoding import as_frame, encode, learn_columns, one_form_each, require_within_limits
from mipdisc.errors import InputError, MipdiscWarning, require_choice
from mipdisc.prices import Prices
from mipdisc.rates import Confusion
from mipdisc.rule import Plane, Rule
from mipdisc.rule.base import BaseRule, above, wrong_or_on_plane
from mipdisc.side_constraints import read_side_constraints

R = TypeVar("R", bound=BaseRule)

MAX_CLASSES = 50


class Problem:
    """A labelled table, and what a mistake on each row costs.

    Args:
        X: The features: an array, or a DataFrame, whose text columns are one-hot encoded.
        y: A label for each row.
        sample_weight: The cost of each row. A row of weight 0 counts as absent.
        class_weight: A factor for each label, or "balanced".
        positive: Of two labels, the one that weights point towards; by default the one that sorts last.
        missing: What to do with missing features: "refuse", "drop" the row, fill in the "median", or fill
            it in and add a 0/1 "indicator" of the gap. All but the first leave out a row without a label.
        max_features: The most columns that the plane, or each split of a tree, may use.
        signs: "+" or "-" by feature name, the sign of its weight towards the positive class.
        integer_weights: K, for whole-number weights in [-K, K] in the table's own units.
        max_error_rate: By label, the largest share of that class's weight that may be misclassified.
        sensitive_features: A group for each row, or several columns whose combinations are the groups. The
            groups are not features of the rule. A result gives the rates of each group.
        max_disparity: By rate, the most by which two groups may differ. The rates are "fpr" (false
            positives), "fnr" (false negatives), "error" and "selection" (rows predicted positive).

    Attributes:
        X: The rows as numbers, one column for each of `features`.
        labels: The labels of the classes. Of two, the second is the positive one.
        classes: Each row's class, as a position in `labels`.
        weights: The sample weight times the class weight of each row.
        row_numbers: Where each row stood in the input; it differs only where `missing` left rows out.
        groups: The `Groups` of `sensitive_features`, or None.
        max_disparity: The limits by rate; empty if there are none.
        prices: What a plane costs, if a formulation has made that more than its errors.
    """

    groups: Groups | None = None  # the defaults serve a problem that was pickled by version 0.1
    max_disparity: Mapping[str, float] = {}
    prices: Prices | None = None

    def __init__(
        self,
        X: Table,
        y: Any,
        *,
        sample_weight: Any = None,
        class_weight: Mapping[Label, float] | str | None = None,
        positive: Label | None = None,
        missing: str = "refuse",
        max_features: int | None = None,
        signs: Mapping[str, int | str] | None = None,
        integer_weights: int | None = None,
        max_error_rate: Mapping[Label, float] | None = None,
        sensitive_features: Any = None,
        max_disparity: Mapping[str, float] | None = None,
    ) -> None:
        require_choice("treatment of missing values", missing, ("refuse", "drop", "median", "indicator"))
        frame = as_frame(X) if missing == "refuse" else with_gaps(as_frame(X))
        _require_size(*frame.shape)
        target = one_form_each(one_per_row("y", y, frame))
        costs = np.ones(len(frame))
        if sample_weight is not None:
            costs = sample_weights(one_per_row("sample_weight", sample_weight, frame))
        self.row_numbers: Ints = np.arange(len(frame))
        whole = (target.notna() & (frame.notna().all(axis=1) if missing == "drop" else True)).to_numpy()
        members = None if sensitive_features is None else group_of_each_row(sensitive_features, frame)
        if members is not None and missing == "drop":
            whole = whole & members.notna().to_numpy()
        if missing != "refuse" and not whole.all():
            if not whole.any():
                raise InputError("every row has a missing value, so dropping them leaves none")
            if missing != "drop":
                message = f"Leaving out {counted(int((~whole).sum()), 'row')} without a label."
                warnings.warn(message, MipdiscWarning, stacklevel=2)
            frame, target, costs = frame[whole], target[whole], costs[whole]
            self.row_numbers = self.row_numbers[whole]
        self.labels = _labels(target, positive)
        self.classes: Ints = np.zeros(len(frame), dtype=np.int64)
        for index, label in enumerate(self.labels[1:], start=1):
            self.classes[(target == label).to_numpy(dtype=bool)] = index
        self.columns = learn_columns(
            frame, fill=missing in ("median", "indicator"), mark_gaps=missing == "indicator"
        )
        self.features = tuple(name for column in self.columns for name in column.features)
        if len(set(self.features)) < len(self.features):
            raise InputError(
                "a column is named like a feature of another one, such as NAME=CATEGORY: rename it"
            )
        _require_size(len(frame), max(1, len(self.features)))
        self.X = encode(frame, self.columns)
        self.weights = times_class_weights(costs, self.classes, self.labels, class_weight)
        named = None if isinstance(class_weight, str) else class_weight
        self.class_costs = by_class("class_weight", named, self.labels)  # all 1 for "balanced"
        self.missing = missing
        self.constraints = read_side_constraints(
            self.columns, self.labels, max_features, signs, integer_weights, max_error_rate
        )
        if members is not None:
            self.require_two_classes("sensitive_features")
            self.groups = Groups.of(members.iloc[self.row_numbers], costs)
        if max_disparity is not None:
            vars(self).update(vars(self.with_max_disparity(max_disparity)))

    def __repr__(self) -> str:
        return f"Problem({len(self.X)} rows, {len(self.features)} features, labels {self.labels})"

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "side" in state:  # pickled by version 0.1
            state["constraints"], state["classes"] = state.pop("side"), state["y"].astype(np.int64)
        vars(self).update(state)

    @cached_property
    def y(self) -> Mask:
        """For two classes, True for the rows of the positive one."""
        self.require_two_classes("this method")
        return self.classes == 1

    @cached_property
    def class_totals(self) -> Floats:
        """The weight of each class."""
        return np.array([math.fsum(self.weights[self.classes == k]) for k in range(len(self.labels))])

    @cached_property
    def column_of(self) -> Ints:
        """For each feature, the position of the column that it comes from."""
        return np.repeat(np.arange(len(self.columns)), [len(column.features) for column in self.columns])

    @cached_property
    def unit(self) -> float | None:
        """The step in which two rules' errors differ, or None if the weights share no unit.

        It is also None under prices, since two rules' objectives can then differ by any amount.
        """
        return None if self.prices else common_unit(self.weights)

    @cached_property
    def allowances(self) -> tuple[float, ...]:
        """The weight of each class that `max_error_rate` lets a rule get wrong."""
        rates = enumerate(self.constraints.max_error_rates)
        return tuple(float(rate * self.weights[self.classes == k].sum() * (1 + 1e-12)) for k, rate in rates)

    def require_two_classes(self, method: str) -> None:
        if len(self.labels) > 2:
            raise InputError(
                f"{method} is for two classes, and the table has {len(self.labels)}: use a linear machine "
                "(the formulation gehrlein, which is the default) or an oblique tree (oct)"
            )

    def restated(self, **changes: Any) -> "Problem":
        """The same problem with some attributes replaced, such as its `weights` or its `constraints`.

        This is the one way to derive a problem from another, since it drops what was computed from the old
        attributes. The new values are not validated.
        """
        restated = object.__new__(Problem)
        for name, value in (vars(self) | changes).items():
            if not isinstance(getattr(Problem, name, None), cached_property):
                vars(restated)[name] = value
        return restated

    def constrained(self, **changes: Any) -> "Problem":
        """The same problem with some fields of its `SideConstraints` replaced."""
        return self.restated(constraints=replace(self.constraints, **changes))

    def with_max_disparity(
        self, max_disparity: Mapping[str, float] | None, *, is_fold: bool = False
    ) -> "Problem":
        """The same problem with other limits on the disparity between its groups, or with none.

        A group that lacks a limited rate is refused, unless the problem `is_fold`. The rows of a fold may
        miss a small group by chance, and the limit then holds between the other groups.
        """
        most = read_max_disparity(max_disparity, self.groups is not None)
        if self.groups and not is_fold:
            self.groups.require_rates(most, self.y, self.labels)
        limits = self.groups.limits(self.y, most) if self.groups else None
        return self.constrained(limits=limits).restated(max_disparity=most)

    def part(self, rows: Ints | slice = slice(None), max_features: int | None = None) -> "Problem":
        """Some of the rows, with their columns, labels and weights. Only this side constraint is kept."""
        return self.restated(
            X=self.X[rows],
            classes=self.classes[rows],
            weights=self.weights[rows],
            row_numbers=self.row_numbers[rows],
            groups=self.groups and self.groups.take(rows),
            max_disparity={},
            prices=None,
            constraints=read_side_constraints(self.columns, self.labels, max_features, None, None, None),
        )

    def two_classes(
        self,
        rows: Ints,
        positive: Mask,
        labels: tuple[Label, Label] = (0, 1),
        max_features: int | None = None,
    ) -> "Problem":
        """The problem of telling apart two groups of these rows."""
        part = self.restated(labels=labels, class_costs=(1.0, 1.0)).part(rows, max_features)
        return part.restated(classes=positive.astype(np.int64))

    def is_positive(self, option: str, label: Label) -> bool:
        """Which class a label that the user gave for `option` names."""
        if label not in self.labels:
            raise InputError(f"{option} is {label!r}, but the labels are {listed(self.labels)}")
        return bool(label == self.labels[1])

    def rule(self, planes: Iterable[tuple[Floats, float, bool]], otherwise: bool) -> Rule:
        """A rule from (weights, offset, whether the plane gives the positive class) triples."""
        labelled = tuple(Plane(tuple(w), offset, self.labels[int(gives)]) for w, offset, gives in planes)
        return Rule(self.features, labelled, self.labels[int(otherwise)], self.columns)

    def wrong(self, rule: BaseRule) -> Mask:
        """The rows that `rule` misclassifies, by the arithmetic of `rule.predict`."""
        if rule.features != self.features or any(label not in self.labels for label in rule.leaf_labels):
            raise InputError("the rule's features or labels are not this problem's")
        given = np.array([self.labels.index(label) for label in rule.leaf_labels])
        return given[rule.leaves(self.X)] != self.classes

    def errors(self, rule: BaseRule) -> float:
        """The weight of the rows that `rule` misclassifies."""
        return math.fsum(self.weights[self.wrong(rule)])

    def by_group(self, rule: BaseRule) -> dict[Label, Confusion]:
        """The rows of each group, by their class and by what `rule` predicts; empty without groups."""
        return self.groups.confusions(self.y, self.wrong(rule), self.weights) if self.groups else {}

    def disparity(self, rule: BaseRule) -> dict[str, float]:
        """For each rate that `max_disparity` can name, the largest rate of a group minus the smallest."""
        return disparities(self.by_group(rule))

    def charged(self, rule: BaseRule) -> Mask:
        """The rows that `rule` pays for: those that it gets wrong, and any others that the prices count."""
        wrong = self.wrong(rule)
        if not self.prices or not isinstance(rule, Rule) or not rule.planes:
            return wrong
        plane = self.plane_of(rule)
        if not self.prices.margin:
            return wrong_or_on_plane(plane, self.X, self.y)
        return wrong | self.prices.charged(np.where(self.y, 1.0, -1.0) * (self.X @ plane[:-1] - plane[-1]))

    def objective(self, rule: BaseRule, charged: Mask | None = None) -> float:
        """What a run minimises: the rule's errors, or its cost under the prices.

        A caller that already has the rule's `charged` rows may pass them.
        """
        lost = math.fsum(self.weights[self.charged(rule) if charged is None else charged])
        if not self.prices:
            return lost
        assert isinstance(rule, Rule)
        return self.prices.per_row * lost + self.prices.of_weights(self.plane_of(rule)[:-1], self.column_of)

    @property
    def measure(self) -> str:
        """What `objective` is called in reports."""
        return "objective" if self.prices else "errors"

    def best(self, *rules: R | None) -> R | None:
        """The first of the rules with the least objective."""
        distinct = list({id(rule): rule for rule in rules if rule}.values())
        return distinct[0] if len(distinct) == 1 else min(distinct, key=self.objective, default=None)

    def admits(self, rule: BaseRule) -> bool:
        """Whether `rule` keeps every side constraint."""
        constraints = self.constraints
        if constraints.max_features and rule.width > constraints.max_features:
            return False
        for plane in rule.planes if isinstance(rule, Rule) else ():
            if not constraints.allow(np.array(plane.weights) * (1 if plane.label == self.labels[1] else -1)):
                return False
        if constraints.plane and not (isinstance(rule, Rule) and self._keeps_plane_constraints(rule)):
            return False
        needs_whole_offset = bool(self.prices and self.prices.whole_offset)
        if needs_whole_offset and not (isinstance(rule, Rule) and self.plane_of(rule)[-1].is_integer()):
            return False
        if not constraints.on_errors and not constraints.limits:
            return True
        wrong = self.charged(rule) if needs_whole_offset else self.wrong(rule)
        lost = np.bincount(self.classes, self.weights * wrong, minlength=len(self.labels))
        return bool((lost <= self.allowances).all()) and (
            not constraints.limits or constraints.limits.allow(wrong)
        )

    def _keeps_plane_constraints(self, rule: Rule) -> bool:
        """A plane whose offset is tied cannot be moved off a row, so it must not pass through one.

        The models ask the same through their margin. The exception is a row that the equations put on every
        plane, such as the origin when the offset is 0. Such a row must get the negative class.
        """
        constraints, plane = self.constraints.plane, self.plane_of(rule)
        assert constraints
        if not constraints.on_offset or not constraints.allow(plane):
            return constraints.allow(plane)
        on_plane = (
            ~above(plane[:-1], plane[-1], self.X)
            & ~above(-plane[:-1], -plane[-1], self.X)
            & (self.weights > 0)
        )
        lifted = np.column_stack([self.X[on_plane], -np.ones(on_plane.sum())])
        residuals = lifted - lifted @ np.linalg.pinv(constraints.equal) @ constraints.equal
        is_forced = np.abs(residuals).max(axis=1) <= 1e-12 * np.abs(lifted).max(axis=1)
        return bool((is_forced & (self.wrong(rule) == self.y)[on_plane]).all())

    def plane_of(self, rule: Rule) -> Floats:
        """The rule's first plane as one vector: its weights towards the positive class, and then its offset.

        A constant rule has weights of 0, and the offset -1 or 1 that gives every row its label.
        """
        if not rule.planes:
            return np.append(np.zeros(len(self.features)), -1.0 if rule.otherwise == self.labels[1] else 1.0)
        plane = rule.planes[0]
        return np.append(plane.weights, plane.offset) * (1 if plane.label == self.labels[1] else -1)


PROBLEM_OPTIONS = frozenset(Problem.__init__.__kwdefaults__ or ())


def as_problem(X: Table | Problem, y: Any, **options: Any) -> Problem:
    """Let a function take either a `Problem`, or a table with labels and `Problem`'s options."""
    if not isinstance(X, Problem):
        if y is None:
            raise InputError("y is missing: pass X and y, or a Problem")
        return Problem(X, y, **options)
    if y is not None or options:
        raise InputError(f"{next(iter(options), 'y')} cannot be given beside a Problem")
    return X


def _require_size(rows: int, features: int) -> None:
    if not rows or not features:
        raise InputError(f"the table has no {'features' if rows else 'rows'}")
    require_within_limits(rows, features)


def one_per_row(name: str, values: Any, frame: pd.DataFrame) -> pd.Series:
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} must hold one value for each row, but its shape is {array.shape}")
    if len(array) != len(frame):
        raise InputError(f"the lengths differ: X has {len(frame)} rows and {name} has {len(array)}")
    return pd.Series(array, index=frame.index, copy=False)


def group_of_each_row(sensitive_features: Any, frame: pd.DataFrame) -> pd.Series:
    """One group for each row. Several columns give a group for each combination, such as "female, young"."""
    if np.ndim(sensitive_features) == 2 and np.shape(sensitive_features)[1] > 1:
        columns = pd.DataFrame(sensitive_features)
        sensitive_features = columns.astype(str).agg(", ".join, axis=1).where(columns.notna().all(axis=1))
    members = one_form_each(one_per_row("sensitive_features", sensitive_features, frame))
    kind = getattr(sensitive_features, "dtype", None)
    if isinstance(kind, pd.CategoricalDtype):  # its unused categories are groups too, and empty ones
        return pd.Series(pd.Categorical(sensitive_features), frame.index)
    return members


def require_labelled(target: pd.Series) -> None:
    if target.isna().any():
        raise InputError(
            f"the label of row {target.isna().idxmax()} is missing: fill it in, or use --missing drop"
        )


def in_order(labels: Iterable[Label]) -> list[Label]:
    """Labels as Python's own values, sorted with numbers before text."""
    plain = (label.item() if isinstance(label, np.generic) else label for label in labels)
    return sorted(plain, key=lambda label: (isinstance(label, str), label))


def _labels(target: pd.Series, positive: Label | None) -> tuple[Label, ...]:
    require_labelled(target)
    distinct = target.unique()
    labels = in_order(distinct[:MAX_CLASSES])
    if len(labels) == 1:
        raise InputError(f"the labels must be of two classes or more, but have only one class: {labels[0]!r}")
    _require_classes(labels, len(distinct), len(target))
    if positive is None:
        return tuple(labels)
    if len(labels) > 2:
        raise InputError(
            f"a positive label is for two classes, and the table has {len(labels)}: leave it out"
        )
    if positive not in labels:
        raise InputError(f"the positive label {positive!r} is neither {labels[0]!r} nor {labels[1]!r}")
    return (labels[1], labels[0]) if positive == labels[0] else (labels[0], labels[1])


def _require_classes(labels: list[Label], count: int, rows: int) -> None:
    """Refuse a target that holds measurements or names: too many values, or values that seldom repeat."""
    has_fractions = (pd.to_numeric(pd.Series(labels, dtype=object), errors="coerce") % 1 > 0).any()
    most = max(2, min(10, rows // 5)) if has_fractions else max(10, rows // 2)
    if count > min(most, MAX_CLASSES):
        examples = ", ".join(map(repr, labels[:3]))
        why = f"past the limit of {MAX_CLASSES} classes" if count > MAX_CLASSES else "so they are not classes"
        raise InputError(
            f"the target has {count:,} different values in {rows:,} rows ({examples}, ...), {why}: "
            "name another column, or group its values into two classes or a few"
        )
