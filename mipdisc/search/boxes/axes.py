"""The axes of a box search. Any axes that span the rows give true bounds, but good ones need fewer boxes.

The first axis is the direction of a good plane. The others whiten the rows near that plane, since those are
the rows that stay undecided.
"""

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask

SAMPLE = 2_000  # rows that shape the axes
NEAR_SHARE = 0.1  # of the rows, that count as near a plane
FAINT = 1e-12  # beside the largest singular value


def choose_axes(
    points: Floats,
    positive: Mask,
    weights: Floats,
    groups: Ints,
    count: int,
    sign_rows: Floats,
    dimension: int,
    guide: Floats | None,
) -> tuple[Floats, Floats]:
    """Each of `count` groups' centre, and a basis with a column for each direction that matters.

    A direction matters if it changes the scores within a group, or a signed weight, which is its product
    with one of the `sign_rows`. `dimension` is the exact number of such directions, from `condition`.
    `guide` is a good plane, if one is known.
    """
    picked = slice(None, None, 1 + len(points) // SAMPLE)
    middle, stretch = _middle_and_stretch(points[picked])
    sample, members = (points[picked] - middle) * stretch, groups[picked]
    mass = 1 / np.maximum(1.0, np.square(sample).sum(axis=1) / (25 * max(1, len(middle))))  # tames outliers
    centred = sample - _means(sample, mass, members, count)[members]
    spread = _covariance(centred, mass)
    span = np.eye(len(middle))
    if dimension < len(middle):
        span = _span(points, stretch, groups, sign_rows, dimension)
    basis = span @ _whitening(span.T @ spread @ span)
    if basis.shape[1] > 1:
        whitened, near = centred @ basis, mass
        if guide is None:
            pull = mass * weights[picked]
            direction = (pull * (positive[picked] - pull @ positive[picked] / pull.sum())) @ whitened
        else:
            direction = np.linalg.lstsq(basis, guide[:-1] / stretch)[0]
            distances = np.abs(points[picked] @ guide[:-1] - guide[-1])
            near = mass * (0.005 + (distances <= np.quantile(distances, NEAR_SHARE)))
        turn = np.linalg.qr(np.column_stack([direction, np.eye(len(direction))]))[0]
        across = whitened @ turn[:, 1:]
        across -= _means(across, near, members, count)[members]
        basis = basis @ np.column_stack([turn[:, 0], turn[:, 1:] @ _whitening(_covariance(across, near))])
        mass = near
    return middle + _means(sample, mass, members, count) / stretch, basis * stretch[:, None]


def _middle_and_stretch(sample: Floats) -> tuple[Floats, Floats]:
    """Each column's median, and 1 over its median non-zero deviation from that."""
    if not len(sample):
        return np.zeros(sample.shape[1]), np.ones(sample.shape[1])
    middle = np.sort(sample.T)[:, len(sample) // 2]
    deviations = np.sort(np.abs(sample - middle).T)
    places = (np.count_nonzero(deviations == 0, axis=1) + len(sample) - 1) // 2
    spread = deviations[np.arange(len(middle)), np.minimum(places + 1, len(sample) - 1)]
    return middle, 1 / np.where(spread > 0, spread, np.where(middle != 0, np.abs(middle), 1.0))


def _means(values: Floats, mass: Floats, groups: Ints, count: int) -> Floats:
    sums = np.array([np.bincount(groups, line * mass, count) for line in values.T]).reshape(-1, count)
    return sums.T / np.maximum(np.bincount(groups, mass, count), 1e-300)[:, None]


def _covariance(centred: Floats, mass: Floats) -> Floats:
    return (centred.T * mass) @ centred / max(mass.sum(), 1e-300)


def _whitening(covariance: Floats) -> Floats:
    """Directions with next to no variance in the sample are left at their own scale."""
    variances, directions = np.linalg.eigh(covariance)
    return directions / np.sqrt(np.where(variances > 1e-13, variances, 1.0))


def _span(points: Floats, stretch: Floats, groups: Ints, sign_rows: Floats, dimension: int) -> Floats:
    """An orthonormal basis of the directions that matter, in stretched units. Every row has a say."""
    order = np.argsort(np.abs(points) @ stretch)
    present, firsts = np.unique(groups[order], return_index=True)
    steps = (points - points[order[firsts][np.searchsorted(present, groups)]]) * stretch
    # `dimension` leaves out the signed features that are constant, but their weights matter here.
    dimension += int(np.count_nonzero(~sign_rows[:, steps.any(axis=0)].any(axis=1)))
    varies = steps.any(axis=0) | sign_rows.any(axis=0)
    span = np.eye(len(stretch))[:, varies]
    if not dimension:
        return span[:, :0]
    steps = np.vstack([steps, sign_rows * stretch])[:, varies]
    lengths = np.abs(steps).max(axis=1, keepdims=True)
    triangle = np.linalg.qr(steps / np.where(lengths > 0, lengths, 1.0), mode="r")
    _, sizes, directions = np.linalg.svd(triangle)
    # If a direction that matters is as faint as rounding, the SVD cannot tell it from those that do not.
    return span @ directions[:dimension].T if sizes[dimension - 1] > FAINT * sizes[0] else span
