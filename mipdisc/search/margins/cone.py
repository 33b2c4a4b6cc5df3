"""The planes of limited norm as a cone, which is the form that the kernels of the conflict search take.

A point of the cone is a multiple of (w, offset, 1), and its last coordinate is called tau. A row is kept if
its signed score is at least tau, and the norm is limited by |w| <= radius * tau. A *tangent* u . w <= radius
* tau is a linear constraint that this limit implies. The cone only guides the search, so no bound depends on
it.
"""

from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats
from mipdisc.geometry.least_norm import MarginRows, dot
from mipdisc.geometry.margin_frame import MarginFrame
from mipdisc.search.conflicts.table import Singles, Table, lay_out
from mipdisc.search.subkernels import subkernel

HARD_ROWS = 3  # after the table's own rows: tau >= 0, and two tangents that each node sets for itself
# A charged row may have a signed score of up to 1 plus this, as far as pricing knows. Without it, pricing
# finds sets of one class that only the weights 0 satisfy, and those say nothing about the norm.
CHARGED_SLACK = 0.01


class NormCone(NamedTuple):
    """The cone's weights are `(axes @ w) * spreads`, so that the rows spread alike in every direction."""

    axes: Floats  # orthonormal lines. For the 1-norm they are the features themselves.
    spreads: Floats
    sizes: Floats  # of each row's vector in the cone, before it was scaled to length 1
    tick_price: float  # the objective of one tick of the table's weights


def lay_out_norm_cone(frame: MarginFrame, ticks: Floats, step: float) -> tuple[Table, NormCone]:
    rows, points = frame.rows, frame.points
    axes = np.eye(points.shape[1])
    if rows.norm == 2:
        sizes, axes = frame.principal_axes()
        axes = np.ascontiguousarray(axes[sizes > 1e-14 * sizes[0]])
    # Along an axis on which the rows hardly spread, it is the norm that limits the weights.
    usual_cost = 8 * float(np.median(rows.costs))
    spreads = np.hypot(
        np.sqrt(np.mean((frame.pulled_in @ axes.T) ** 2, axis=0)),
        1 / (np.sqrt(2 * usual_cost) if rows.norm == 2 else usual_cost),
    )
    signs, d = frame.signs, len(axes) + 2
    vectors = np.column_stack([signs[:, None] * (points @ axes.T / spreads), -signs, -np.ones(len(signs))])
    sizes = np.linalg.norm(vectors, axis=1)
    vectors = np.vstack([vectors / sizes[:, None], np.tile(np.eye(d)[-1], (HARD_ROWS, 1))])
    table = lay_out(vectors, np.append(ticks, np.full(HARD_ROWS, ticks.max())), step, 0.0)
    table.literals[1::2, d - 1] *= 1 + CHARGED_SLACK
    return table, NormCone(axes, spreads, sizes, float((rows.costs / ticks).min()))


@subkernel
def radius_of(rows: MarginRows, cost: float) -> float:
    """The norm that has this cost."""
    return float(np.sqrt(2 * cost)) if rows.norm == 2 else cost


@subkernel
def tangent_at(rows: MarginRows, cone: NormCone, point: Singles, radius: float, tangent: Singles) -> float:
    """Put the unit vector of the tangent at a point in `tangent`, and return its product with the point."""
    count, norm, square = len(cone.spreads), 0.0, 0.0
    for j in range(count):
        weight = point[j] / cone.spreads[j]
        pull = weight if rows.norm == 2 else np.sign(weight)
        tangent[j], norm = -pull / cone.spreads[j], norm + pull * weight
        square += tangent[j] ** 2
    lift = radius * np.sqrt(norm) if rows.norm == 2 else radius
    shrink = 1 / np.sqrt(square + lift * lift + 1e-300)
    for j in range(count):
        tangent[j] *= shrink
    tangent[count], tangent[count + 1] = 0.0, lift * shrink
    return float((lift * point[count + 1] - norm) * shrink)


@subkernel
def set_tangents(
    table: Table,
    rows: MarginRows,
    cone: NormCone,
    point: Floats,
    plane: Floats,
    radius: float,
    lines: Singles,
) -> None:
    """Make the last two rows the tangents at the node's point, and at its plane of least norm."""
    (d, n), at, tangent = table.columns.shape, lines[0], lines[1]
    for row in range(n - 2, n):
        for j in range(d - 2):
            at[j] = point[j] if row == n - 2 else dot(cone.axes[j], plane) * cone.spreads[j]
        tangent_at(rows, cone, at, radius, tangent)
        for j in range(d):
            table.columns[j, row] = tangent[j]
        table.columns[d - 1, row] = max(tangent[d - 1], 1e-6)
