"""Tables whose information lies in their last digits. Nothing here imports the package.

Each is made from three columns of small whole numbers, `a`, `b` and `c`, and a wide column, so that the
label can depend on what floating point loses.
"""

import numpy as np

SECONDS, MILLISECONDS = 1_700_000_000, 1_700_000_000_000


def _with_exceptions(values, wide):
    """One row in eight is far off."""
    return values + np.where(np.arange(len(wide)) % 8 == 3, np.roll(wide, 1), 0)


RECORDED = {
    "a cent apart": lambda wide, a, b, c: [wide / 100, (wide + a) / 100, b],
    "large offsets": lambda wide, a, b, c: [MILLISECONDS + a, (10 * SECONDS + b) / 10, -(10**9) + c],
    "both": lambda wide, a, b, c: [wide / 100, (wide + a) / 100, SECONDS + b],
    "start and end": lambda wide, a, b, c: [MILLISECONDS + wide, MILLISECONDS + wide + a, b],
    "three of a kind": lambda wide, a, b, c: [wide, wide + a, wide + a + b],
    "other units": lambda wide, a, b, c: [wide // 1000, (wide // 1000 * 254 + a) / 100, SECONDS + b],
    "a third": lambda wide, a, b, c: [3 * wide + a, wide, b],
    "nearly a sum": lambda wide, a, b, c: [wide, wide[::-1], wide + wide[::-1] + a],
    "an exact sum": lambda wide, a, b, c: [wide / 100, (wide + a) / 100, a / 100, SECONDS + b],
    "a copy": lambda wide, a, b, c: [wide / 100, wide / 100, (wide + a) / 100, SECONDS + b],
    "exceptions": lambda wide, a, b, c: [wide / 100, _with_exceptions(wide + a, wide) / 100, SECONDS + b],
    "by category": lambda wide, a, b, c: [wide, wide + a + 10**10 * (b % 2), b % 2],
}
COMPUTED = {  # the last column comes from the others, in floating point
    "a sum": lambda wide, a, b, c: [a / 10, b / 10 + 0.7 * c, a / 10 + (b / 10 + 0.7 * c)],
    "a ratio": lambda wide, a, b, c: [wide / 100, a, wide / 100 / 2.54],
    "shares": lambda wide, a, b, c: [(a + 1) / (c + 11), b / (c + 11), 1 - (a + 1) / (c + 11) - b / (c + 11)],
}


def table(kind, seed, rows=11, classes=2, levels=4):
    """The table, its labels, and the well scaled columns from which it was made."""
    rng = np.random.default_rng(seed)
    wide, (a, b, c) = rng.integers(0, 10**11, rows), rng.integers(0, levels, (3, rows))
    scores = (2 * a + b) / levels + wide / 1e11 + rng.normal(0, 0.7, rows)
    y = scores.argsort().argsort() * classes // rows
    X = np.column_stack((RECORDED | COMPUTED)[kind](wide, a, b, c)).astype(float)
    return X, y, np.column_stack([wide, a, b, c]).astype(float)
