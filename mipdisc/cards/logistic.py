"""Logistic regressions: many small ones on counts, fitted at once, and one large one with a ridge."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from mipdisc.arrays import Floats

STEPS = 8
RIDGE_STEPS = 60
LONGEST_STEP = 2.0  # in log odds; Newton's method overshoots where a cell has one class only


def fit_logistic(
    design: Floats, negative: Floats, positive: Floats, ridge: Floats, start: Floats
) -> tuple[Floats, Floats]:
    """The coefficients and the penalised log loss of each regression, by Newton's method.

    Args:
        design: Cells by terms, or one such matrix for each regression.
        negative: The weight of the negative rows in each cell, or a row of these for each regression.
        positive: The same for the positive rows.
        ridge: For each term, the factor of half its squared coefficient; or a row for each regression.
        start: The first coefficients, a row for each regression.
    """
    coefficients, total = start.copy(), negative + positive
    across, penalty = design.swapaxes(-1, -2), (ridge[..., None] + 1e-9) * np.eye(design.shape[-1])
    for _ in range(STEPS):
        chance = expit((design @ coefficients[..., None])[..., 0])
        gradient = across @ (total * chance - positive)[..., None] + (ridge * coefficients)[..., None]
        hessian = (across * (total * chance * (1 - chance))[:, None, :]) @ design + penalty
        step = np.linalg.solve(hessian, gradient)
        length = np.abs(design @ step).max(axis=1)
        coefficients -= step[..., 0] / np.maximum(1, length / LONGEST_STEP)
        if length.max() < 0.02:
            break
    odds = (design @ coefficients[..., None])[..., 0]
    loss = (total * np.logaddexp(0, odds) - positive * odds).sum(axis=1)
    return coefficients, loss + (ridge * coefficients**2).sum(axis=1) / 2


def fit_ridge(design: Floats, y: Floats, counts: Floats) -> Floats:
    """One large regression, with a standard normal prior on each coefficient. The intercept comes first.

    The caller scales the columns of `design` to say how large an effect each may have.
    """
    centre = counts @ design / counts.sum()
    # Dividing each column by the root of its curvature lets L-BFGS converge in a few dozen steps.
    share = np.average(y, weights=counts)
    curvature = share * (1 - share) * np.r_[counts.sum(), counts @ design**2 - counts.sum() * centre**2]
    scale = 1 / np.sqrt(curvature.clip(min=0) + 1)

    def loss_and_gradient(scaled: Floats) -> tuple[float, Floats]:
        intercept, slopes = scaled[0] * scale[0], scaled[1:] * scale[1:]
        odds = design @ slopes + (intercept - centre @ slopes)
        residuals = counts * (expit(odds) - y)
        loss = counts @ (np.logaddexp(0, odds) - y * odds) + slopes @ slopes / 2
        return loss, scale * np.r_[residuals.sum(), residuals @ design - residuals.sum() * centre + slopes]

    start = np.r_[logit(share) / scale[0], np.zeros(design.shape[1])]
    options = {"maxiter": RIDGE_STEPS, "ftol": 1e-6}
    found = scale * minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x
    return np.r_[found[0] - centre @ found[1:], found[1:]]
