"""Tables on which floating point can see a conflict that is not there."""

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.geometry.frame import Whitening, blocks

FAR = 1e4  # spreads from the medians; two rows out there, one spread apart, are at an angle of 1e-8
ROUNDING = 8 * np.finfo(float).eps


def fragility(points: Floats, whitening: Whitening) -> str | None:
    """Why the frame of these distinct rows cannot tell some of them apart, or None if it can."""
    far, lost = 0, False
    dimensions = np.count_nonzero(whitening.stretch) + 1
    for block in blocks(points):
        scaled = np.column_stack(
            [(points[block] - whitening.centre) * whitening.stretch, np.ones(len(points[block]))]
        )
        far += int(np.count_nonzero(np.abs(scaled).max(axis=1) > FAR))
        if whitening.basis.shape[1] < dimensions:
            residuals = np.abs(scaled - scaled @ whitening.basis @ whitening.inverse).max(axis=1)
            sizes = np.abs(points[block] * whitening.stretch).sum(axis=1) + np.abs(scaled).sum(axis=1)
            lost = lost or bool((residuals > ROUNDING * sizes.max()).any())
    if far > 1:
        return "some rows lie very far from the others, as codes such as 999999 for a missing value do"
    return "some columns are dependent to ten digits, but not exactly" if lost else None
