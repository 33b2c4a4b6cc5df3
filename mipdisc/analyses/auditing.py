"""`audit`: judge a plane or a card against the other rules of its size."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from mipdisc.analyses.audits import AmbiguousShare, Audit, Rival
from mipdisc.analyses.flips import Flips, require_slack
from mipdisc.analyses.inquiry import Inquiry, inquiring, status_of
from mipdisc.analyses.staircases import SAME_DISPARITY, FewestErrors, LeastDisparity, Staircase
from mipdisc.analyses.subjects import Subject, subject_of
from mipdisc.arrays import Floats, Table
from mipdisc.bounds import closes
from mipdisc.disparity import RATE_NAMES, rates_by_group
from mipdisc.errors import InputError, require_choice
from mipdisc.problem import PROBLEM_OPTIONS, Problem
from mipdisc.result import Progress
from mipdisc.rule import Rule

BEST_SHARE = 0.3  # of the time, for the rival with the fewest errors
AMBIGUITY_PARTS = 2  # of the time that is then left, against one part for each rate


def audit(
    rule: Any,
    X: Table,
    y: Any,
    *,
    slack: float = 0.01,
    rates: Collection[str] | None = None,
    time_limit: float | None = 60,
    seed: int = 0,
    jobs: int = 1,
    client: Any = None,
    progress: Callable[[Progress], None] | None = None,
    **problem_options: Any,
) -> Audit:
    """Judge a rule on a table: could a rule of its size be more accurate, be fairer, or decide otherwise?

    The rivals of a plane use at most as many of the columns of `X`. The rivals of a card have at most as many
    lines and points. `time_limit` is for the whole call, and `seed`, `jobs`, `client` and `progress` are as
    for `fit`.

    Args:
        rule: One plane or a card; a result or an estimator that has one; or a fitted linear classifier of
            scikit-learn, alone or in a pipeline that rescales the columns.
        X: The table.
        y: One of two labels for each row.
        slack: How many more errors a nearly as good rule may make, as a share of the total weight.
        rates: The rates whose least disparity is sought, of "fpr", "fnr", "error" and "selection". By
            default it is all four, if there are groups.
        **problem_options: Those of `Problem`, such as `sensitive_features`. The rivals keep any side
            constraints that are given.
    """
    if unknown := problem_options.keys() - PROBLEM_OPTIONS:
        raise TypeError(f"audit() got an unexpected keyword argument {min(unknown)!r}")
    require_slack(slack)
    with inquiring(time_limit, seed, jobs, client, progress) as inquiry:
        subject = subject_of(rule, X, y, problem_options, inquiry.deadline, seed)
        problem, plane, log = subject.problem, subject.plane, inquiry.deadline.log
        agendas = [LeastDisparity(problem, rate, plane) for rate in _rates(problem, rates)]
        known = [plane, *subject.known]  # each part hands its rules on to the later ones
        best, fairest = _best(subject, inquiry, known), {}
        for done, agenda in enumerate(agendas):
            share = 1 / (len(agendas) - done + AMBIGUITY_PARTS)
            fairest[agenda.rate] = _fairest(subject, agenda, inquiry, known, share)
        flips = Flips(problem, plane, slack)
        for other in known:
            flips.offer(other)
        inquiry.settle(flips)
        rows, wrong, groups = flips.table(subject.as_given), problem.wrong(plane), problem.groups
        members = {name: groups.codes == code for code, name in enumerate(groups.names)} if groups else {}
        return Audit(
            rule=subject.rule,
            rows=int(np.count_nonzero(problem.weights)),
            misclassified=int(np.count_nonzero(problem.weights[wrong])),
            errors=problem.errors(plane),
            positive=problem.labels[1],
            rivals=subject.rivals,
            best=best,
            group_rates=rates_by_group(problem.by_group(plane)),
            disparity=problem.disparity(plane) if groups else {},
            fairest=fairest,
            slack=float(slack),
            allowed_errors=flips.allowed_errors,
            ambiguity=rows,
            ambiguous=_ambiguous(rows, subject.counts),
            ambiguous_by_group={
                name: _ambiguous(rows, subject.counts * own)
                for name, own in members.items()
                if subject.counts @ own
            },
            is_interrupted=inquiry.deadline.interrupted,
            seconds=log.elapsed,
            warnings=tuple(log.warnings),
        )


def _rates(problem: Problem, given: Collection[str] | None) -> list[str]:
    if given is None:
        return list(RATE_NAMES) if problem.groups else []
    rates = list(dict.fromkeys([given] if isinstance(given, str) else given))
    for rate in rates:
        require_choice("rate", rate, tuple(RATE_NAMES))
    if rates and problem.groups is None:
        raise InputError("a disparity needs groups: pass --group COLUMN (sensitive_features= in Python)")
    return rates


def _best(subject: Subject, inquiry: Inquiry, known: list[Rule]) -> Rival:
    problem, agenda = subject.problem, FewestErrors(subject.problem)
    _offer(agenda, known)
    ending = inquiry.settle(agenda, BEST_SHARE)
    agenda.polish(inquiry)
    (stair,), own = agenda.stairs, problem.errors(subject.plane)
    known.append(stair.rule)
    is_better = not closes(stair.errors, own, problem.unit)
    errors, bound, status = status_of(
        problem, stair.errors if is_better else own, agenda.bound(0), ending
    ).values()
    return Rival(subject.as_given(stair.rule) if is_better else subject.rule, errors, errors, bound, status)


def _fairest(
    subject: Subject, agenda: LeastDisparity, inquiry: Inquiry, known: list[Rule], share: float
) -> Rival:
    _offer(agenda, known)
    ending = inquiry.settle(agenda, share)
    agenda.polish(inquiry, agenda.fairest)
    known += [stair.rule for stair in agenda.stairs]
    (errors, disparity, plane), own = agenda.fairest, agenda.level_of(subject.plane)
    if disparity > own - SAME_DISPARITY / 2:
        rule, errors, disparity = subject.rule, subject.problem.errors(subject.plane), own
    else:
        rule = subject.as_given(plane)
    if agenda.open_questions():
        return Rival(rule, errors, disparity, max(agenda.excluded, 0.0), ending.value)
    return Rival(rule, errors, disparity, disparity, "optimal")


def _offer(agenda: Staircase, rules: Iterable[Rule]) -> None:
    for rule in rules:
        agenda.offer(rule)


def _ambiguous(rows: pd.DataFrame, counts: Floats) -> AmbiguousShare:
    shares = (rows["flippable"].fillna(False), rows["flippable"].isna())
    return AmbiguousShare(*(float(np.average(own.to_numpy(dtype=bool), weights=counts)) for own in shares))
