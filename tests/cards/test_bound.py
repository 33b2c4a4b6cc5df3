"""A card's bound, against every card that it is said to hold for."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

from mipdisc import fit_card
from tests.cards.tables import candidates

SIZE = {"lines": 3, "max_points": 2, "folds": 0}
pytestmark = pytest.mark.filterwarnings("ignore:The card ranks the rows")


def table(seed):
    """Noisy rows with gaps and text, and enough conditions for the search to use its cell bound."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(0, 4, (80, 4)), columns=list("abcd"))
    y = (frame.a - frame.b + rng.normal(0, 2, 80) > 0).to_numpy()
    frame = frame.assign(d=frame.d.mask(rng.random(80) < 0.2), e=rng.choice(list("pqr"), 80))
    return frame, y, rng.integers(1, 4, 80)


def fewest_by_brute_force(frame, y, weights, coverage, cap=1.0, rising=None):
    conditions = [
        c.condition for c in candidates(frame, y, weights) if str(c.condition) in coverage.conditions
    ]
    assert len(conditions) == len(coverage.conditions)
    every, best = np.array(list(itertools.product(range(-2, 3), repeat=3))), weights.sum()
    lines = [(np.asarray(c.holds(frame[c.column])), c.column == rising) for c in conditions]
    for three in itertools.combinations(lines, 3):
        met, signed = map(np.array, zip(*three, strict=True))
        totals = every[(every[:, signed] >= 0).all(axis=1)] @ met
        wrong = (totals >= np.arange(-6, 8)[:, None, None]) != y
        errors, missed = wrong @ weights, wrong @ (weights * y)
        best = errors[missed <= cap * weights[y].sum()].min(initial=best)
    return best


@pytest.mark.parametrize(("seed", "cap", "rising"), [(0, 1, None), (1, 0.1, None), (3, 1, "b")])
def test_the_bound_is_that_of_brute_force(seed, cap, rising):
    frame, y, weights = table(seed)
    options = {"sample_weight": weights, "max_error_rate": {True: cap}, "signs": rising and {rising: "+"}}
    best = fit_card(frame, y, fewest_errors=True, time_limit=None, **SIZE, **options)
    usual = fit_card(frame, y, time_limit=None, **SIZE, **options)
    fewest = fewest_by_brute_force(frame, y, weights, best.coverage, cap, rising)
    assert len(best.coverage.conditions) == best.coverage.candidates > 13
    assert (best.status, best.errors, best.lower_bound) == ("optimal", fewest, fewest)
    assert weights[best.rule.predict(frame) != y].sum() == fewest
    assert usual.lower_bound == usual.fewest_errors == fewest < usual.errors
    assert usual.status == "stopped"
    assert f"makes {fewest} errors, and this one {usual.errors}" in usual.claim()


def many_conditions():
    """More conditions than one proof takes in, which is a thousand."""
    rng = np.random.default_rng(0)
    X = rng.integers(0, 16, (160, 80))
    return X, X[:, 0] + rng.normal(0, 4, 160) > 8


def test_a_short_proof_is_widened_to_every_condition():
    X, y = many_conditions()
    X = X[:, :16]
    result = fit_card(X, y, lines=2, max_points=1, folds=0, time_limit=None)
    met = np.array([c.condition.holds(X[:, int(c.condition.column[1:])]) for c in candidates(X, y)])
    met = np.r_[met, ~met]
    fewest = min((joined != y).sum(axis=1).min() for one in met for joined in (one & met, one | met))
    assert len(result.coverage.conditions) == result.coverage.candidates > 200
    assert result.lower_bound == result.coverage.bound == fewest


def test_a_proof_on_some_conditions_is_no_bound_on_all_cards():
    result = fit_card(*many_conditions(), lines=1, fewest_errors=True, folds=0, time_limit=None)
    assert result.errors == result.coverage.bound > result.lower_bound == 0
    assert result.status == "stopped"
    assert "on the 1,000 most promising of the" in result.claim()


@pytest.mark.parametrize(("columns", "status"), [(3, "infeasible"), (80, "stopped")])
def test_caps_are_infeasible_only_if_every_condition_was_tried(columns, status):
    X, y = many_conditions()
    result = fit_card(X[:, :columns], y, max_error_rate={True: 0.05, False: 0.05}, time_limit=None, lines=1)
    assert (result.rule, result.status) == (None, status)
    assert result.claim().startswith("The limits cannot be kept by any card")


def test_the_hold_out_of_the_fewest_errors_repeats_the_exact_search():
    frame, y, _ = table(0)
    options, said = SIZE | {"fewest_errors": True, "time_limit": None}, np.empty_like(y)
    quick = said.copy()
    for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(frame, y):
        for labels, is_quick in ((said, False), (quick, True)):
            card = fit_card(frame.iloc[train], y[train], heuristic_only=is_quick, **options).rule
            labels[test] = card.predict(frame.iloc[test])
    held = fit_card(frame, y, **options | {"folds": 3}).holdout
    assert (
        pd.crosstab(y, quick).to_numpy().tolist()
        != held.confusion
        == pd.crosstab(y, said).to_numpy().tolist()
    )


@pytest.mark.parametrize(("seed", "cap"), [(0, 1), (1, 0.1)])
def test_a_checklist_is_the_best_on_all_conditions_and_their_opposites(seed, cap):
    frame, y, _ = table(seed)
    result = fit_card(frame, y, checklist=True, lines=3, max_error_rate={True: cap}, folds=0, time_limit=None)
    conditions = [own for c in candidates(frame, y) for own in (c.condition, c.opposite) if own]
    met = [np.zeros(len(y), dtype=int)] * 2 + [
        np.asarray(c.holds(frame[c.column]), dtype=int) for c in conditions
    ]
    totals = np.array([sum(three) for three in itertools.combinations(met, 3)])
    wrong = np.concatenate([(totals >= least) != y for least in range(5)])
    fewest = wrong[wrong[:, y].mean(axis=1) <= cap].sum(axis=1).min()
    assert (result.errors, result.status) == (fewest, "optimal")
    assert (result.rule.predict(frame) != y).sum() == fewest
    assert {line.points for line in result.rule.lines} == {1}
