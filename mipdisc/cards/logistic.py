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


def fit_ridge(
    design: np.ndarray, y: Floats, counts: Floats, widths: Floats, start: Floats | None = None
) -> Floats:
    """The intercept and the slopes of one large regression, with a normal prior on each slope.

    Args:
        design: Rows by features. Single precision halves the time, which goes into reading this matrix.
        y: 1 for an event, and else 0.
        counts: How many rows each row stands for.
        widths: The standard deviation of each slope's prior.
        start: Coefficients to start from.
    """
    share, total, weights = np.average(y, weights=counts), counts.sum(), counts.astype(design.dtype)
    centre = (weights @ design).astype(float) / total
    spread = (np.einsum("i,ij,ij->j", weights, design, design) - total * centre**2).clip(min=0)
    # Dividing each coefficient by the root of its curvature lets L-BFGS converge in a few dozen steps.
    scale = 1 / np.sqrt(share * (1 - share) * np.r_[total, spread] + np.r_[1.0, widths**-2])

    def loss_and_gradient(scaled: Floats) -> tuple[float, Floats]:
        intercept, slopes = scaled[0] * scale[0], scaled[1:] * scale[1:]
        odds = (design @ slopes.astype(design.dtype)).astype(float) + (intercept - centre @ slopes)
        residuals = counts * (expit(odds) - y)
        loss = counts @ (np.logaddexp(0, odds) - y * odds) + ((slopes / widths) ** 2).sum() / 2
        of_slopes = residuals.astype(design.dtype) @ design - residuals.sum() * centre + slopes / widths**2
        return loss, scale * np.r_[residuals.sum(), of_slopes]

    first = (
        np.r_[logit(share), np.zeros(len(widths))]
        if start is None
        else np.r_[start[0] + centre @ start[1:], start[1:]]
    )
    options = {"maxiter": RIDGE_STEPS, "ftol": 1e-6}
    found = scale * minimize(loss_and_gradient, first / scale, jac=True, method="L-BFGS-B", options=options).x
    return np.r_[found[0] - centre @ found[1:], found[1:]]
