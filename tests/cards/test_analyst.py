"""What an analyst does after the first draft: refit an edited card, defend its cut-off, and compare it."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.stats import binom, binomtest, norm
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from mipdisc import InputError, Rule, evaluate, fit_card, plots
from mipdisc.cards.confidence import most_errors
from tests.cards.tables import QUICK, loans

X, Y = loans()
IS_YES = Y == "yes"


@pytest.fixture(scope="module")
def first():
    return fit_card(X, Y, lines=4, folds=3, heuristic_only=True, sensitive_features=X.home.mask(X.late > 2))


def rare(rows=3000, seed=0):
    """Age carries all the signal, and no age makes the event likelier than not."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": rng.uniform(20, 90, rows), "noise": rng.normal(size=rows)})
    return frame, rng.random(rows) < 0.25 * np.exp((frame.age.to_numpy() - 90) / 14)


def test_a_card_is_refitted_without_one_of_its_lines(first):
    shorter = first.rule.without("late")
    refitted = fit_card(X, Y, start=shorter, folds=2)
    assert refitted.rule.features == shorter.features
    assert refitted.rule.risks(X).mean() == pytest.approx(IS_YES.mean(), abs=0.01)
    assert refitted.lower_bound <= refitted.errors == (refitted.rule.predict(X) != Y).sum()
    assert refitted.holdout.auc < first.holdout.auc
    assert set(fit_card(X, Y, start=shorter, add_lines=1, **QUICK).rule.features) == set(first.rule.features)


def test_a_card_edited_by_hand_keeps_its_points_and_gets_new_risks(first):
    saved = first.rule.to_dict()
    saved["lines"][0]["points"], saved["threshold"] = 9, 10
    saved["lines"].append({"column": "noise", "test": ">", "value": 2.5, "points": -1})
    edited = Rule.from_dict(saved)
    result = fit_card(X, Y, start=edited, keep_points=True, folds=2, heuristic_only=True)
    assert (result.rule.lines, result.rule.threshold) == (edited.lines, 10)
    totals = edited.totals(X)
    assert [row.share for row in result.rule.risk] == [IS_YES[totals == t].mean() for t in np.unique(totals)]
    assert result.cutoffs.holdout_sensitivity.tolist() == result.cutoffs.sensitivity.tolist()
    assert fit_card(X, Y, start=edited, cutoff=2, **QUICK).errors == ((totals >= 2) != IS_YES).sum()


def test_a_saved_card_remembers_its_costs_caps_and_signs():
    asked = {"class_weight": {"yes": 3}, "min_specificity": 0.8, "signs": {"age": "-"}}
    card = fit_card(X, pd.Series(Y, name="bad"), **asked, **QUICK)
    saved = Rule.from_dict(json.loads(json.dumps(card.rule.to_dict())))
    assert saved.origin.target == "bad"
    assert fit_card(X, Y, start=saved, **QUICK).terms[:3] == card.terms
    anew = fit_card(X, Y, start=saved, keep_points=True, min_sensitivity=0.99, **QUICK)
    assert np.mean(anew.rule.predict(X)[IS_YES] == "yes") >= 0.99


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lines": 2}, "add_lines"),
        ({"keep_points": True, "add_lines": 1}, "cannot be added"),
        ({"positive": "no"}, "counts towards 'yes'"),
        ({"keep_points": True, "signs": {"late": "-"}}, "against the sign"),
        ({"missing": "no-points"}, "scores missing values"),
        ({"start": None, "cutoff": 3}, "needs a card to start from"),
        ({"confidence": 0.95}, "applies to a cap"),
        ({"confidence": 0.95, "min_sensitivity": 0.99}, "needs at least 597"),
    ],
)
def test_a_refit_that_cannot_be_done_is_refused(first, options, cause):
    with pytest.raises(InputError, match=cause):
        fit_card(X, Y, **{"start": first.rule} | options | QUICK)


def test_the_cutoffs_are_recounted_from_the_card_with_wilsons_intervals(first):
    totals, table = first.rule.totals(X), first.cutoffs
    assert table.total.tolist() == np.unique(totals).tolist()
    for row in table.itertuples():
        said = totals >= row.total
        assert (row.sensitivity, row.specificity, row.ppv, row.cost) == pytest.approx(
            (said[IS_YES].mean(), (~said[~IS_YES]).mean(), IS_YES[said].mean(), (said != IS_YES).sum())
        )
        interval = binomtest(int(IS_YES[said].sum()), int(said.sum())).proportion_ci(method="wilson")
        assert (row.ppv_low, row.ppv_high) == pytest.approx(tuple(interval))
    new, labels = loans(6000, seed=1)
    found = [(first.rule.totals(new)[labels == "yes"] >= total).mean() for total in table.total]
    assert table.holdout_sensitivity.tolist() == pytest.approx(found, abs=0.1)


def test_each_group_has_its_rates(first):
    groups, said = first.groups.set_index("group"), first.rule.predict(X) == "yes"
    names = X.home.mask(X.late > 2).fillna("(missing)")
    assert groups.sensitivity.to_dict() == pytest.approx(
        pd.Series(said)[IS_YES].groupby(names).mean().to_dict()
    )
    assert groups.holdout_false_positives.sum() == first.holdout.confusion[0][1]
    assert "Groups on held-out rows" in first.report()


def test_the_baselines_are_scored_on_the_cards_folds():
    frame, y = rare()
    held = fit_card(frame, y, folds=3, heuristic_only=True).holdout
    tests = [test for _, test in StratifiedKFold(3, shuffle=True, random_state=0).split(frame, y)]
    assert held.column == "age"
    assert held.column_auc == pytest.approx(np.mean([roc_auc_score(y[t], frame.age[t]) for t in tests]))
    assert held.logistic_auc == pytest.approx(held.column_auc, abs=0.01)


def test_a_rare_outcome_gets_bands_that_rank_and_a_useful_cutoff():
    result, (new, y) = fit_card(*rare(), **QUICK), rare(20_000, seed=1)
    assert [line.condition.column for line in result.rule.lines].count("age") > 2
    assert roc_auc_score(y, result.rule.totals(new)) > roc_auc_score(y, new.age) - 0.015
    table = result.cutoffs.set_index("total")
    assert (table.sensitivity + table.specificity).idxmax() == result.rule.threshold
    assert "Youden" in result.cutoff_reason


@pytest.mark.parametrize(("rows", "cap"), [(28, 0.1), (29, 0.1), (200, 0.1), (5000, 0.02), (40, 0.5)])
def test_the_errors_that_pass_are_those_of_the_binomial_distribution(rows, cap):
    assert most_errors(rows, cap, 0.05) == (binom.cdf(np.arange(rows), rows, cap) <= 0.05).sum() - 1


@pytest.mark.filterwarnings("ignore:The card ranks the rows")
def test_a_cap_at_a_confidence_holds_in_the_population_where_a_plain_cap_fails():
    broken = {None: 0, 0.9: 0}
    for seed, confidence in ((seed, confidence) for seed in range(12) for confidence in broken):
        rng, y = np.random.default_rng(seed), np.arange(240) < 80
        table = rng.normal(size=(240, 4)) + 0.7 * y[:, None]
        card = fit_card(table, y, lines=3, min_sensitivity=0.8, confidence=confidence, **QUICK).rule
        assert card.predict(table[y]).mean() >= 0.8
        broken[confidence] += card.predict(norm.rvs(0.7, size=(20_000, 4), random_state=rng)).mean() < 0.8
    assert broken[0.9] <= 2 < 5 <= broken[None]


def test_alternatives_use_other_columns_and_have_their_own_hold_out():
    options = {"lines": 2, "folds": 2, "heuristic_only": True}
    result = fit_card(X, Y, alternatives=3, **options)
    assert len({frozenset(own.rule.used_columns) for own in (result, *result.alternatives)}) == 4
    for other in result.alternatives:
        again = fit_card(X, Y, forbid=other.avoided, **options)
        assert (other.rule, other.holdout.auc) == (again.rule, again.holdout.auc)
        assert f"without {', '.join(other.avoided)}" in result.report()


def test_the_calibration_plot_shows_every_held_out_row(first):
    risks, rows, shares, *_ = np.array(first.calibration).T
    assert (rows.sum(), rows @ shares) == pytest.approx((len(Y), IS_YES.sum()))
    assert rows @ risks == pytest.approx(IS_YES.sum(), rel=0.05)
    for result in (first, replace(first, holdout=None)):
        (points,) = plots.calibration(result, ax=Figure().subplots()).containers
        assert points[0].get_xdata().tolist() == [own.risk for own in result.calibration]


def test_evaluate_cross_validates_a_card_as_its_own_hold_out_does(first):
    scores = evaluate(X, Y, family="card", lines=4, folds=3)
    held = first.holdout
    assert (scores.confusion, scores.auc) == (held.confusion, pytest.approx(held.auc))
    assert scores.baselines["logistic"].auc == pytest.approx(held.logistic_auc)
    assert scores.baselines["column"].errors < scores.baselines["majority"].errors == IS_YES.sum()
    assert "logistic" in scores._repr_html_()
