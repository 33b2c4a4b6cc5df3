"""A generated table with the kinds of column that an analyst has."""

import numpy as np
import pandas as pd

ROWS = 5000
TARGET = "defaulted"


def loans(rng: np.random.Generator) -> pd.DataFrame:
    """Invented loans: 15 numeric and 5 text columns, 3% of their cells blank, and a noisy yes/no label."""

    def choose(shares: dict[str, float]) -> np.ndarray:
        return rng.choice(list(shares), ROWS, p=list(shares.values()))

    age = rng.integers(21, 71, ROWS)
    income = np.exp(rng.normal(10.2 + age / 120, 0.5)).round(-2)
    table = pd.DataFrame(
        {
            "age": age,
            "income": income,
            "amount": (income * rng.lognormal(-1.2, 0.6, ROWS)).round(-2),
            "term": rng.choice([12, 24, 36, 48, 60], ROWS),
            "rate": rng.uniform(3, 19, ROWS).round(2),
            "score": rng.normal(620 + age, 60).round(),
            "utilisation": rng.beta(2, 3, ROWS).round(3),
            "late_payments": rng.poisson(0.6, ROWS),
            "enquiries": rng.poisson(1.5, ROWS),
            "accounts": rng.poisson(5, ROWS),
            "years_employed": ((age - 20) * rng.beta(1.5, 3, ROWS)).round(1),
            "years_at_address": rng.exponential(6, ROWS).round(1),
            "savings": (income * rng.lognormal(-2, 1.3, ROWS)).round(),
            "dependants": rng.poisson(1, ROWS),
            "distance": rng.gamma(2, 8, ROWS).round(1),
            "housing": choose({"rent": 0.45, "mortgage": 0.35, "own": 0.2}),
            "purpose": choose({"car": 0.35, "home": 0.3, "debts": 0.2, "business": 0.1, "other": 0.05}),
            "employment": choose({"salaried": 0.7, "self-employed": 0.2, "none": 0.1}),
            "region": choose({"north": 0.3, "south": 0.3, "east": 0.2, "west": 0.2}),
            "channel": choose({"branch": 0.5, "web": 0.4, "broker": 0.1}),
        }
    )
    risk = (
        (660 - table.score) / 55
        + 5 * table.utilisation**2
        + 0.8 * table.late_payments.clip(upper=3)
        + 0.7 * np.log(table.amount / table.income)
        + 0.05 * table.rate
        + table.employment.map({"salaried": 0, "self-employed": 0.6, "none": 1.8})
        + 0.7 * table.purpose.isin(["debts", "business"])
        - 0.5 * (table.housing == "own")
    )
    defaulted = np.where(risk + rng.logistic(size=ROWS) > 3.6, "yes", "no")
    return table.mask(rng.random(table.shape) < 0.03).assign(**{TARGET: defaulted})
