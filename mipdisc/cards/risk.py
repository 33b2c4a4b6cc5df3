"""From a card's totals to the chance of the positive class."""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.cards.logistic import fit_logistic
from mipdisc.rule.card import Risk

PRIOR_ROWS = 20  # on the logistic curve, that are added to the rows of each total
LEAST_RISK = 0.001  # so that no risk is certain, and none that is above a half prints as a half


def risk_table(totals: Ints, y: Mask, counts: Floats, are_whole: bool) -> tuple[Risk, ...]:
    """Each total's share of positive rows, drawn towards a logistic curve and then made to rise.

    A row counts `counts` times, whatever its class costs. Smoothing takes no risk across a half, so the
    cut-off of fewest errors predicts the likelier class. If the counts are not whole, `Risk.rows` counts the
    table's own rows.
    """
    distinct, places, listed = np.unique(totals, return_inverse=True, return_counts=True)
    rows, positive = (np.bincount(places, own).astype(float) for own in (counts, counts * y))
    centred = distinct - np.average(distinct, weights=rows)
    design = np.c_[np.ones(len(rows)), centred / (np.sqrt(np.average(centred**2, weights=rows)) or 1)]
    start = np.array([[logit(positive.sum() / rows.sum()), 0.0]])
    (coefficients,), _ = fit_logistic(design, rows - positive, positive, np.array([0.0, 1.0]), start)
    shrunk = (positive + PRIOR_ROWS * expit(design @ coefficients)) / (rows + PRIOR_ROWS)
    rising = isotonic_regression(shrunk, weights=rows + PRIOR_ROWS).x
    is_likely = isotonic_regression(positive / rows, weights=rows).x > 0.5 + 1e-12
    least = min(LEAST_RISK, 1 / (rows.sum() + 2))
    risks = np.where(is_likely, rising.clip(0.5 + LEAST_RISK, 1 - least), rising.clip(least, 0.5))
    shown = rows.astype(np.int64) if are_whole else listed
    return tuple(map(Risk, distinct.tolist(), shown.tolist(), (positive / rows).tolist(), risks.tolist()))
