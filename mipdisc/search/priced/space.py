"""The space of planes with whole numbers under prices.

A checkpoint holds its nodes as `subsets/saving.py` describes, with five more kinds of record:

    sizes       Every rule that uses `size` columns or more.
    choices     Every rule that uses exactly the `size` columns of one of the subsets in `part`.
                `is_screened` says that real planes on all their columns together have been tried.
    support     Every rule that uses exactly these `columns`. Its errors are at least `bound`.
    screen      The open `parts` of a search with real weights. If they hold a rule that beats the cutoff with
                this `price` added, or need more work than `allowance`, `then` is searched in their place.
    whole box   Every rule that uses exactly these `columns`, and lies between `low` and `high`. The last
                coordinate is the offset, measured from the rounded medians of the merged rows.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from mipdisc.arrays import Floats, Ints
from mipdisc.geometry.rows import Rows
from mipdisc.problem import Problem
from mipdisc.search.priced.nodes import Choices, Screen, Sizes, Support
from mipdisc.search.priced.whole_boxes import WholeBox
from mipdisc.search.space import Guide, Json, Report, Space
from mipdisc.search.subsets import saving
from mipdisc.search.subsets.nodes import PlaneNode
from mipdisc.search.subsets.space import SubsetSpace
from mipdisc.search.ticks import PRUNING_TOLERANCE, Scale

KINDS: saving.Kinds = saving.KINDS | {
    "sizes": (Sizes, ("size",)),
    "choices": (Choices, ("size", "part", "is_screened")),
    "support": (Support, ("columns", "bound")),
    "screen": (Screen, ("parts", "price", "then", "allowance")),
    "whole box": (WholeBox, ("columns", "low", "high")),
}


@dataclass(eq=False)
class PricedSpace(Space[PlaneNode]):
    """Its rows and its prices are in ticks of the objective. It leaves out the two constant rules.

    Attributes:
        real: The same table with real weights and no prices. It counts errors in ticks of its own.
        tick_price: What one of those ticks adds to the objective.
    """

    real: SubsetSpace
    tick_price: float
    per_column: Floats
    per_unit: Floats
    max_weight: int

    heuristic_after = 3e8

    def __post_init__(self) -> None:
        self.least_task_work = self.real.least_task_work

    @classmethod
    def of(cls, problem: Problem, rows: Rows, scale: Scale, real: SubsetSpace, real_scale: Scale) -> Self:
        prices, largest = problem.prices, problem.constraints.integer_weights
        assert prices
        assert largest
        tick_price = real_scale.to_weight(1.0) * prices.per_row / scale.unit
        per_column, per_unit = prices.linear()
        return cls(rows, 1.0, real, tick_price, per_column / scale.unit, per_unit / scale.unit, largest)

    @cached_property
    def entry_prices(self) -> Floats:
        """The least that each column costs a rule that uses it: its own price, and one unit of weight."""
        unit = np.full(len(self.per_column), np.inf)
        np.minimum.at(unit, self.real.columns.of_feature, self.per_unit)
        return self.per_column + unit

    def cheapest(self, count: int, columns: Ints | slice = slice(None)) -> float:
        """The least price of this many of these columns."""
        return float(np.sort(self.entry_prices[columns])[:count].sum())

    def features_of(self, columns: Ints) -> Ints:
        return np.flatnonzero(np.isin(self.real.columns.of_feature, columns, kind="table"))

    def roots(self, guide: Guide) -> list[PlaneNode]:
        return [Sizes(1)]

    def expand(self, node: PlaneNode, report: Report) -> list[PlaneNode]:
        return list(node.search(report))

    def dump(self, nodes: list[PlaneNode]) -> Json:
        return self.real.dump(nodes, KINDS)

    def load(self, saved: Json, guide: Guide) -> list[PlaneNode]:
        return self.real.load(saved, guide, KINDS)

    def error_cutoff(self, report: Report, price: float) -> float:
        """The errors, in the ticks of `real`, that a rule whose weights cost `price` has to beat."""
        step = self.real.step
        cutoff = (math.floor((report.limit() - price) / self.tick_price / step) + 1) * step
        # `real` takes its own tolerance off a large cutoff. That is added here, or it would come off twice.
        return cutoff * (1 + 2 * PRUNING_TOLERANCE) if PRUNING_TOLERANCE * cutoff > step / 4 else cutoff

    def real_report(self, report: Report, price: float, work: float, size: int | None = None) -> Report:
        """A report for this much work in `real`, on subsets of `size` columns whose weights cost `price`."""
        space = replace(self.real, columns=self.real.columns._replace(chosen=size)) if size else self.real
        cutoff = self.error_cutoff(report, price)
        task = replace(report.task, space=space, cutoff=cutoff, work=work, incumbent=np.array([math.inf]))
        return Report(task, cutoff, is_relaxed=True)
