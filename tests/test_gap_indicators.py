"""`missing="indicator"` against the same features made by hand, and labels that are missing beside it."""

import json

import numpy as np
import pandas as pd
import pytest

import mipdisc
from tests import FIXTURES


def table(rows):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"owns": rng.choice([0, 1, 1, np.nan], rows), "debt": rng.normal(size=rows).round(2)})
    return X, 2 * X.owns.isna() - (X.owns == 0) + X.debt + rng.normal(size=rows) > 0.5


@pytest.mark.parametrize(("rows", "options"), [(60, {}), (1500, {}), (60, {"integer_weights": 3})])
def test_the_optimum_is_that_of_indicators_made_by_hand(rows, options):
    X, y = table(rows)
    result = mipdisc.fit(X, y, missing="indicator", **options)
    by_hand = mipdisc.fit(X.fillna(1).assign(gap=X.owns.isna()), y, **options)
    assert result.rule.features == ("owns", "owns is missing", "debt")
    assert (result.errors, result.status) == (by_hand.errors, "optimal")
    saved = mipdisc.Rule.from_dict(json.loads(json.dumps(result.rule.to_dict())))
    assert (saved.predict(X) != y).sum() == result.errors


def test_a_saved_rule_marks_the_gaps_of_numbers_and_of_categories():
    saved = json.loads((FIXTURES / "rule-format-4-planes.json").read_text())
    rule = mipdisc.Rule.from_dict(saved)
    rows = pd.DataFrame({"debt": [1, None, 4], "home": ["rent", "own", None]})
    assert rule.to_dict() == saved
    assert rule.transform(rows).tolist() == [[1, 0, 1, 0], [2, 1, 0, 0], [4, 0, 0, 1]]
    assert "debt is missing" in rule._repr_html_()


@pytest.mark.parametrize("missing", ["median", "indicator"])
def test_rows_without_a_label_are_left_out_while_features_are_filled(missing):
    X, y = table(40)
    with pytest.warns(mipdisc.MipdiscWarning, match="2 rows without a label"):
        problem = mipdisc.Problem(X, [None, None, *y[2:]], missing=missing)
    assert problem.row_numbers.tolist() == list(range(2, 40))
    assert problem.X.tolist() == mipdisc.Problem(X[2:], y[2:], missing=missing).X.tolist()
