"""A raw table with a known card behind it."""

import numpy as np
import pandas as pd

from mipdisc.cards.options import CardOptions
from mipdisc.cards.question import CardQuestion
from mipdisc.cards.sample import CardSample

QUICK = {"heuristic_only": True, "folds": 0}


def loans(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "loan id": rng.permutation(10 * rows)[:rows],
            "name": [f"person {row}" for row in range(rows)],
            "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
            "age": rng.uniform(18, 70, rows).round(1),
            "income": np.where(rng.random(rows) < 0.2, np.nan, rng.lognormal(10, 0.5, rows)),
            "home": rng.choice(["own", "rent", "shared", "family"], rows),
            "late": rng.poisson(1, rows),
            "noise": rng.normal(size=rows),
        }
    )
    odds = 3 * (X.age <= 30) + 3 * X.income.isna() + 3 * X.home.isin(["rent", "shared"]) + 3 * (X.late >= 2)
    return X, np.where(odds + rng.logistic(size=rows) > 4.5, "yes", "no")


def candidates(X, y, sample_weight=None, **options):
    """The conditions that a card is chosen from."""
    return CardSample.of(CardQuestion.of(X, y, CardOptions.of(**options), sample_weight)).candidates
