"""The space that a search by parts covers: all the rules of a problem, and the rows that judge them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.deadline import Deadline
from mipdisc.geometry.rows import Rows
from mipdisc.problem import Problem
from mipdisc.search.cells.clusters import Clusters, clusters_of, merges_of
from mipdisc.search.conflicts.presolve import Scale

FEW_VALUES = 16  # of a feature, that can each have an offset of their own


class Space(NamedTuple):
    rows: Rows
    column_of: Ints  # for each feature
    categorical: Mask  # the columns that hold text, or only two values
    values: Floats  # about how many each column takes, if it is categorical or they are few
    size: int  # the columns in a subset
    max_weight: int  # the largest whole weight, or 0 for real weights
    step: float  # two rules' errors differ by a multiple of this
    few_wrong: tuple[float, ...]  # for 1, 2, ... features: up to these wrong rows, conflicts beat boxes
    clusters: Clusters | None = None  # for the cell bound


def space_of(problem: Problem, few_wrong: tuple[float, ...]) -> Space:
    """Caps are rounded up, so that no rule within them is missed."""
    scale, constraints, columns = Scale.of(problem), problem.constraints, len(problem.columns)
    caps = np.array(problem.allowances) / scale.unit * scale.ticks * (1 + (1e-13 if problem.unit else 1e-10))
    caps[np.array(constraints.max_error_rates) == 1] = np.inf
    weights = scale.to_ticks(problem.weights)
    rows = replace(Rows.of(problem), weights=weights, caps=caps).merged()
    values = np.array([_count_values(feature) for feature in rows.points.T])
    return Space(
        rows,
        problem.column_of,
        categorical=np.bincount(problem.column_of, values > 2, columns) == 0,
        values=np.bincount(problem.column_of, values - 1, columns).astype(float) + 1,
        size=min(constraints.max_features or columns, columns),
        max_weight=constraints.integer_weights or 0,
        step=float(scale.ticks),
        few_wrong=few_wrong,
    )


def with_clusters(space: Space, deadline: Deadline, merges: Ints | None) -> Space:
    """`merges` are those of a checkpoint, whose parts name its clusters."""
    if merges is None:
        merges = merges_of(space.rows, space.column_of, len(space.categorical), deadline)
    return space._replace(clusters=clusters_of(space.rows, space.column_of, merges, deadline))


def _count_values(feature: Floats) -> int:
    """How many values a feature takes. Above `FEW_VALUES` the count may be too low."""
    first = len(np.unique(feature[:256]))
    return first if first > FEW_VALUES else len(np.unique(feature))
