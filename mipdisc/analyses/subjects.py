"""The rule that an audit judges, and its *rivals*: the rules of the same size, stated as one `Problem`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mipdisc.analyses.inquiry import require_two_class_problem
from mipdisc.arrays import Floats, Table
from mipdisc.cards.bound import CardProver
from mipdisc.cards.cutoff import CutoffRule
from mipdisc.cards.drafting import find_drafts
from mipdisc.cards.options import CardOptions
from mipdisc.cards.points import Draft
from mipdisc.cards.question import CardQuestion
from mipdisc.cards.sample import CardSample
from mipdisc.cards.wording import card_of
from mipdisc.costs import sample_weights
from mipdisc.deadline import Deadline
from mipdisc.disparity import RATE_NAMES, Groups
from mipdisc.display import counted, printable
from mipdisc.encoding import as_frame, encode, read_column
from mipdisc.errors import InputError
from mipdisc.families.planes import in_features_of
from mipdisc.problem import Problem, one_per_row
from mipdisc.result import Result
from mipdisc.rule import Plane, Rule
from mipdisc.rule.base import BaseRule
from mipdisc.rule.card import Card
from mipdisc.side_constraints import read_side_constraints

# A card's rivals choose their lines from as many conditions as give this number of sets of lines. An audit
# makes hundreds of searches, so its list is shorter than the one behind the bound of `fit_card`.
RIVAL_SUBSETS = 2_000
RANKING_SHARE = 0.1  # of the time, for choosing those conditions


class Subject(NamedTuple):
    """
    Attributes:
        rule: The user's rule.
        problem: The rows, and the constraints that say which planes are rivals.
        plane: The user's rule as a plane of `problem`.
        counts: Each row's sample weight.
        rivals: The rivals in words.
        as_given: Turns a plane of `problem` into a rule of the user's kind.
        known: Rivals that were found on the way.
    """

    rule: BaseRule
    problem: Problem
    plane: Rule
    counts: Floats
    rivals: str
    as_given: Callable[[Rule], BaseRule] = lambda plane: plane
    known: tuple[Rule, ...] = ()


def subject_of(
    given: Any, X: Table, y: Any, options: dict[str, Any], deadline: Deadline, seed: int
) -> Subject:
    """`options` are keywords of `Problem`."""
    options = {name: value for name, value in options.items() if value is not None}
    rule = given.rule if isinstance(given, Result) else getattr(given, "rule_", given)
    if isinstance(rule, Card):
        subject = _card_subject(rule, X, y, options, deadline.share(RANKING_SHARE), seed)
    elif isinstance(rule, Rule) and len(rule.planes) <= 1:
        subject = _plane_subject(rule, X, y, options)
    elif not isinstance(rule, BaseRule) and hasattr(rule, "decision_function"):
        subject = _plane_subject(plane_of_model(rule, X), X, y, options)
    else:
        kind = "a rule of several planes" if isinstance(rule, BaseRule) else type(rule).__name__
        raise InputError(f"an audit is for one plane, a card or a fitted linear model, not for {kind}")
    problem = _loosened(subject.problem, subject.plane)
    if not problem.admits(subject.plane):
        raise InputError(
            "the rule does not keep the feature limit, the signs or the whole weights that are asked of its "
            "rivals: leave out what it does not keep"
        )
    return subject._replace(problem=problem, rivals=", ".join([subject.rivals, *_terms(problem)]))


def plane_of_model(model: Any, X: Table) -> Rule:
    """A fitted linear classifier of scikit-learn as a plane. A pipeline that only rescales will do too."""
    if len(getattr(model, "classes_", ())) != 2:
        raise InputError(f"the {type(model).__name__} must be fitted, and on two classes")
    names = getattr(model, "feature_names_in_", None)
    frame = as_frame(X, None if names is None else list(names))
    if names is not None and (absent := [name for name in names if name not in frame]):
        raise InputError(f"the table has no column {absent[0]!r}")
    frame = frame if names is None else frame[list(names)]
    if frame.shape[1] != getattr(model, "n_features_in_", frame.shape[1]):
        raise InputError(f"X has {frame.shape[1]} columns, but the model has {model.n_features_in_}")
    advice = "audit its last step, with the transformed table as X"
    if not all(dtype.kind in "biuf" for dtype in frame.dtypes) or frame.isna().any(axis=None):
        raise InputError(
            f"a model can be audited only on numbers without gaps. If it is a pipeline, {advice}"
        )

    def as_fitted(points: Floats) -> Table:
        return points if names is None else pd.DataFrame(points, columns=names)

    points = frame.to_numpy(dtype=float)
    if hasattr(model, "coef_"):
        weights = np.ravel(model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_)
        offset = -float(np.ravel(model.intercept_)[0])
    else:  # the weights are the slopes of the score, which a step along each column shows
        centre, steps = points.mean(axis=0), np.where(np.ptp(points, axis=0) > 0, points.std(axis=0), 1.0)
        scores = model.decision_function(as_fitted(np.vstack([centre, centre + np.diag(steps)])))
        weights = (scores[1:] - scores[0]) / steps
        offset = float(weights @ centre - scores[0])
    negative, positive = model.classes_.tolist()
    rule = Rule(tuple(frame.columns), (Plane(tuple(weights), offset, positive),), negative)
    scores = model.decision_function(as_fitted(points))
    is_linear = np.allclose(points @ weights - offset, scores, rtol=0, atol=1e-4 * np.abs(scores).max())
    if not is_linear or (rule.predict(frame) != model.predict(as_fitted(points))).any():
        raise InputError(
            f"the {type(model).__name__} does not label these rows as one plane in their columns does. "
            f"If it is a pipeline, {advice}"
        )
    return rule


def _plane_subject(rule: Rule, X: Table, y: Any, options: dict[str, Any]) -> Subject:
    """The rule's own categories and medians encode its columns, so that it labels each row as it predicts."""
    is_named = hasattr(X, "columns")
    frame, used = (
        as_frame(X, None if is_named else [column.name for column in rule.columns]),
        rule.used_columns,
    )
    if absent := [name for name in used if name not in frame]:
        raise InputError(f"the table has no column {absent[0]!r}")
    own = {c.name: c for c in rule.columns if c.name in used or (c.name in frame and c.fill is not None)}
    blanked = frame.copy(deep=False)  # `Problem` learns only the other columns
    for name, column in own.items():
        drops = options.get("missing") == "drop" and column.fill is None
        blanked[name] = np.where(drops and read_column(frame[name], column).isna(), np.nan, 0.0)
    most, signs = options.pop("max_features", max(rule.width, 1)), options.pop("signs", None)
    if rule.planes and len(pd.unique(one_per_row("y", y, frame).dropna())) == 2:
        options.setdefault("positive", rule.planes[0].label)
    problem = Problem(blanked, y, **options)
    require_two_class_problem(problem, "an audit")
    columns = tuple(own.get(column.name, column) for column in problem.columns)
    size = read_side_constraints(columns, problem.labels, most, signs, None, None)
    problem = problem.restated(
        X=encode(frame.iloc[problem.row_numbers], columns),
        columns=columns,
        features=tuple(name for column in columns for name in column.features),
    ).constrained(max_features=size.max_features, signs=size.signs)
    weights = sample_weights(
        one_per_row("sample_weight", options.get("sample_weight", np.ones(len(frame))), frame)
    )
    rivals = (
        f"planes on {f'at most {most} of ' if size.max_features else ''}the {counted(len(columns), 'column')}"
    )
    if whole := problem.constraints.integer_weights:
        rivals += f", with whole weights from -{whole} to {whole}"
    rivals += ", with the signs that were asked for" * bool(size.signs.any())
    return Subject(rule, problem, in_features_of(problem, rule), weights[problem.row_numbers], rivals)


def _card_subject(
    card: Card, X: Table, y: Any, options: dict[str, Any], deadline: Deadline, seed: int
) -> Subject:
    """The rivals keep the costs, the caps and the signs that the card remembers, unless others are given."""
    if not card.lines:
        raise InputError("the card has no lines, so it has no rivals: it gives every row the same label")
    for name in {"max_features", "integer_weights"} & options.keys():
        raise InputError(f"{name} is not for a card, whose own lines and points set the size of its rivals")
    weights, groups = options.pop("sample_weight", None), options.pop("sensitive_features", None)
    if groups is None:
        options.setdefault("max_disparity", {})
    elif options.get("missing") == "drop":
        frame = as_frame(X)
        y = one_per_row("y", y, frame).astype(object).where(one_per_row("groups", groups, frame).notna())
    asked = CardOptions.of(start=card, keep_points=True, seed=seed, **options)
    most_points = max(1, *(abs(line.points) for line in card.lines))
    question = CardQuestion.of(X, y, replace(asked, max_points=most_points), weights, groups)
    sample = CardSample.of(question)
    own = Draft(tuple(range(len(card.lines))), tuple(line.points for line in card.lines), card.threshold)
    drafts = find_drafts(
        sample, replace(question.options, start=None, keep_points=False), CutoffRule.LEAST_COST, deadline
    )
    prover = CardProver(question, sample, drafts._replace(for_new_rows=own))
    shortlist = prover.shortlist(prover.size_for(RIVAL_SUBSETS), drafts.fewest_errors)
    problem = shortlist.problem.restated(row_numbers=question.row_numbers)
    if question.groups is not None:
        members = pd.Series(question.groups, as_frame(X).index[question.row_numbers])
        problem = problem.restated(groups=Groups.of(members, question.sample_weight))
    listed, every = len(shortlist.listed), len(sample.candidates)
    rivals = (
        f"cards with at most {counted(len(card.lines), 'line')}, "
        + f"each of at most {counted(most_points, 'point')}, on "
        + (f"a shortlist of {listed} of the {every}" if listed < every else f"any of the {every}")
        + " conditions that this table offers"
        + ", with the signs that were asked for" * bool(question.signs)
    )
    return Subject(
        card,
        problem,
        shortlist.plane(own),
        question.sample_weight,
        rivals,
        lambda plane: card_of(shortlist.draft(plane), sample, question),
        (shortlist.plane(drafts.fewest_errors),) if drafts.fewest_errors else (),
    )


def _loosened(problem: Problem, plane: Rule) -> Problem:
    """Raise each cap and each limit on a disparity that the rule itself misses on these rows to its level."""
    lost = np.bincount(problem.classes, problem.weights * problem.wrong(plane), 2) / problem.class_totals
    caps = np.maximum(problem.constraints.max_error_rates, lost).clip(max=1.0)
    problem, own = problem.constrained(max_error_rates=tuple(caps.tolist())), problem.disparity(plane)
    return problem.with_max_disparity(
        {rate: max(most, own[rate]) for rate, most in problem.max_disparity.items()}
    )


def _terms(problem: Problem) -> list[str]:
    caps = zip(problem.labels, problem.constraints.max_error_rates, strict=True)
    return [
        *(f"with at most {cap:.2%} of class {printable(label)} wrong" for label, cap in caps if cap < 1),
        *(f"with {RATE_NAMES[rate]}s within {most:.2%}" for rate, most in problem.max_disparity.items()),
    ]
