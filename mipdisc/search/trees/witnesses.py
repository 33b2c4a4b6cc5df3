"""Which rows can a cone of planes have right? Each gets a witness plane, or a conflict with the cone."""

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.compiled import kernel
from mipdisc.geometry.conflict_lp import UNBOUNDED, ZERO, project, solve_conflict


@kernel
def _solve_each(
    cone: Floats, targets: Floats, witnesses: Floats, members: Ints, sizes: Ints, stop: Mask
) -> int:
    """Returns the number of LPs. `cone` and `targets` hold their rows feature by feature."""
    d, count = targets.shape
    costs, target, ray, scores, solved = np.empty(cone.shape[1]), np.empty(d), np.empty(d), np.empty(count), 0
    for i in range(count):
        if sizes[i] == UNBOUNDED or stop[0]:
            continue
        for k in range(len(costs)):
            costs[k] = 1 + 0.1 * (k * 0.618 % 1)  # unequal, against degeneracy
        for j in range(d):
            target[j] = targets[j, i]
        sizes[i], solved = solve_conflict(cone, costs, target, members[i], ray), solved + 1
        if sizes[i] == UNBOUNDED:
            project(targets, ray, scores)
            for other in range(i, count):
                if scores[other] > ZERO:
                    sizes[other] = UNBOUNDED
                    for j in range(d):
                        witnesses[other, j] = ray[j]
    return solved


def try_rows(
    cone: Floats, targets: Floats, tolerance: float, stop: Mask
) -> tuple[Floats, dict[int, Ints], float]:
    """Test each target against the planes v that have `cone @ v > 0`.

    Returns each target's witness, or 0; by target, the rows of the cone that are confirmed to conflict with
    it; and the work in about nanoseconds. A target in doubt has neither a witness nor a conflict.
    """
    witnesses, members = np.zeros(targets.shape), np.empty(targets.shape, np.int64)
    sizes = np.zeros(len(targets), np.int64)
    conflicts: dict[int, Ints] = {}
    solved = _solve_each(cone.T.copy(), targets.T.copy(), witnesses, members, sizes, stop)
    for size in np.unique(sizes[sizes > 0]):
        found = np.flatnonzero(sizes == size)
        vectors = np.concatenate([cone[members[found, :size]], targets[found, None]], axis=1)
        conflicts |= {i: members[i, :size] for i in found[is_conflict(vectors, tolerance)].tolist()}
    return witnesses, conflicts, solved * (3e4 + cone.size * cone.shape[1])


def multipliers(vectors: Floats) -> Floats:
    """The combination of the vectors that is nearest to 0, less any negative part. Takes a stack, too."""
    combination = np.linalg.svd(vectors)[0][..., -1]
    return np.maximum(combination * np.sign(combination.sum(axis=-1, keepdims=True)), 0.0)


def is_conflict(vectors: Floats, tolerance: float) -> Mask:
    """Whether a non-negative combination of the vectors is 0, to within a share of its multipliers."""
    shares = multipliers(vectors)
    residuals = np.abs((shares[..., None] * vectors).sum(axis=-2)).max(axis=-1)
    return residuals < tolerance * shares.sum(axis=-1)
