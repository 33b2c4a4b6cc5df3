"""Columns, weights and labels that a card could silently get wrong."""

import itertools

import numpy as np
import pandas as pd
import pytest

from mipdisc import InputError, ScorecardClassifier, fit_card
from tests.cards.tables import QUICK, loans


@pytest.mark.parametrize("seen", [(0, 1), (1, 2), (-1, 1), (0.1, 0.7), (100, 250)])
@pytest.mark.parametrize("sign", "+-")
def test_a_sign_holds_past_the_two_values_seen(seen, sign):
    X, grid = pd.DataFrame({"missed": seen * 30}), pd.DataFrame({"missed": sorted([-9, *seen, 5, 999])})
    card = fit_card(X, X.missed == seen[sign == "+"], signs={"missed": sign}, **QUICK).rule
    assert set(np.diff(card.totals(grid))) == {0, 1 if sign == "+" else -1}


def test_single_precision_gives_the_same_labels():
    X = pd.DataFrame({"dose": np.arange(1, 61) % 10 / 10})
    for cut in (0.15, 0.35, 0.65):
        y = (X.dose > cut).to_numpy()
        assert (fit_card(X, y, **QUICK).rule.predict(X.astype("float32")) == y).all()


@pytest.mark.parametrize(
    "values",
    [
        [0.5, 1.0, 1.5, np.inf],
        [-np.inf, 0, 3, 7],
        [0, np.inf],
        [-np.inf, -1e308, 1e308, np.inf],
        [*np.linspace(-5, 5, 300), *[np.inf] * 10, np.nan],
    ],
)
def test_infinite_values_can_be_parted_from_the_finite_ones(values):
    X = pd.DataFrame({"ratio": values * 20})
    result = fit_card(X, np.isinf(X.ratio), folds=2, heuristic_only=True)
    assert (result.errors, result.holdout.errors) == (0, 0)


@pytest.mark.parametrize("first", ["15", "45", "65"])
def test_bands_are_cut_with_one_line(first):
    X = pd.DataFrame({"age band": [f"{low}-{low + 4}" for low in range(10, 80, 5)] * 15})
    assert fit_card(X, X["age band"] >= first, lines=1, **QUICK).errors == 0


def test_a_table_of_counts_gets_the_card_the_risks_and_the_hold_out_of_its_rows():
    cells = [(a, b, y, 90 if y == max(a, b) else 10) for a, b, y in itertools.product((0, 1), repeat=3)]
    table = pd.DataFrame(cells, columns=["arrears", "new", "y", "count"])
    X = table[["arrears", "new"]]
    model = ScorecardClassifier(heuristic_only=True, folds=4).fit(X, table.y, sample_weight=table["count"])
    assert model.result_.errors == model.result_.holdout.errors == 40
    assert model.result_.holdout.rows == 400
    assert model.predict_proba(X)[[0, -1], 1] == pytest.approx([0.1, 0.9], abs=0.03)


@pytest.mark.parametrize("options", [{}, {"class_weight": "balanced"}, {"min_sensitivity": 0.9}], ids=str)
def test_a_weight_of_two_acts_as_two_rows(options):
    X, y = loans(300)
    X, rng = X.drop(columns=["loan id", "name"]), np.random.default_rng(1)
    weights = rng.integers(0, 4, len(y))
    copies = rng.permutation(np.arange(len(y)).repeat(weights))
    weighted = fit_card(X, y, sample_weight=weights, **options, **QUICK)
    repeated = fit_card(X.iloc[copies], y[copies], **options, **QUICK)
    assert weighted.rule == repeated.rule
    pd.testing.assert_frame_equal(weighted.cutoffs, repeated.cutoffs)


def test_the_scale_of_fractional_weights_changes_nothing():
    X, y = loans(300)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    small, large = (fit_card(X, y, sample_weight=weights * scale, **QUICK).rule for scale in (2**-20, 2**20))
    assert small == large
    assert len(small.lines) >= 4
    assert np.average(small.risks(X), weights=weights) == pytest.approx(
        np.average(y == "yes", weights=weights), abs=0.01
    )


def test_amounts_as_weights_do_not_leak_into_the_held_out_rows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(120, 8)), rng.random(120) < 0.5
    result = fit_card(X, y, sample_weight=rng.integers(500, 2000, 120), heuristic_only=True)
    assert result.holdout.auc < 0.6 < 0.7 < result.auc


@pytest.mark.parametrize("option", [{"signs": {"late": "+"}}, {"min_sensitivity": 0.9}])
@pytest.mark.parametrize("labels", [("good", "bad"), (2, 1)])
def test_a_direction_needs_to_know_the_event(labels, option):
    X, y = loans(200)
    y = np.where(y == "yes", labels[1], labels[0])
    with pytest.raises(InputError, match="--positive"):
        fit_card(X, y, **option, **QUICK)
    assert fit_card(X, y, positive=labels[1], **option, **QUICK).rule.labels == labels


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (False, True), ("no", "Yes"), ("N", "Y")])
def test_some_labels_say_which_is_the_event(labels):
    X, y = loans(200)
    target = pd.Series([labels[label == "yes"] for label in y.tolist()], name="late payer")
    result = fit_card(X, target, signs={"late": "+"}, **QUICK)
    assert result.rule.labels == labels
    assert f"risk of late payer={labels[1]}" in str(result)
    assert f"Risk of late payer={labels[1]}" in result.report()


def test_a_stray_label_is_named():
    with pytest.raises(InputError, match=r"'late\.' \(1 row\)"):
        fit_card([[1], [2]] * 20 + [[1]], ["late", "paid"] * 20 + ["late."])


def test_dropped_rows_are_counted_in_the_report():
    X, y = loans(300)
    whole, result = X.income.notna(), fit_card(X, y, missing="drop", **QUICK)
    assert result.rule == fit_card(X[whole], y[whole], **QUICK).rule
    assert f"dropped: {(~whole).sum()} of 300 ({(~whole).mean():.1%})" in result.report()


@pytest.mark.parametrize("direction", [1, -1])
def test_gaps_can_be_kept_without_scoring(direction):
    rng = np.random.default_rng(0)
    debt, is_gap = rng.uniform(size=600), rng.random(600) < 0.3
    home = np.where(is_gap, None, rng.choice(["own", "rent", "other"], 600, p=[0.6, 0.3, 0.1]))
    X = pd.DataFrame({"debt": np.where(is_gap, np.nan, direction * debt), "home": home})
    result = fit_card(X, is_gap | (debt > 0.8), missing="no-points", **QUICK)
    assert "debt" in result.rule.used_columns
    assert "missing" not in " ".join(result.rule.features)
    assert result.training.rows == 600
    assert not result.rule.totals(X)[is_gap].any()
    assert (result.rule.transform(X[~is_gap]).mean(axis=0) <= 0.5).all()
