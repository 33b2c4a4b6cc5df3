"""Groups of rows, the disparity of a rate between them, and limits on that disparity.

A disparity is the largest rate of a group minus the smallest. Each rate is linear in the rows that a rule
gets wrong, so a limit on a disparity becomes one line of `WrongLimits` for each ordered pair of groups. The
heuristic, the exact search and the model builders see only those lines.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations, product
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from mipdisc.arrays import Floats, Ints, Label, Mask
from mipdisc.errors import InputError
from mipdisc.rates import Confusion, confusion_by_group
from mipdisc.side_constraints import WrongLimits

RATE_NAMES = {
    "fpr": "false positive rate",
    "fnr": "false negative rate",
    "error": "error rate",
    "selection": "selection rate",
}
MOST_GROUPS = 100
MOST_LIMITED_GROUPS = 10  # the number of linear limits grows with the square of the number of groups


class GroupRates(NamedTuple):
    """A rule's rates in one group. A rate is None if the group has none of the rows that it counts."""

    group: Label
    rows: float  # a row counts as often as its sample weight says
    fpr: float | None
    fnr: float | None
    error: float | None
    selection: float | None


@dataclass(frozen=True, eq=False)
class Groups:
    """The group of each row.

    Attributes:
        names: The groups, in sorted order.
        codes: Each row's group, as a position in `names`.
        counts: Each row's sample weight. Rates are shares of these, so class weights do not change a rate.
    """

    names: tuple[Label, ...]
    codes: Ints
    counts: Floats

    @classmethod
    def of(cls, cells: pd.Series, counts: Floats) -> "Groups":
        if (is_missing := cells.isna() & (counts > 0)).any():
            raise InputError(
                f"the group of row {is_missing.idxmax()} is missing: fill it in, or use --missing drop"
            )
        is_declared = isinstance(cells.dtype, pd.CategoricalDtype)
        found = cells.cat.categories if is_declared else pd.Index(cells.dropna().unique())
        if len(found) > MOST_GROUPS:
            raise InputError(
                f"there are {len(found):,} groups, past the limit of {MOST_GROUPS}: join them into bands"
            )
        plain = (name.item() if isinstance(name, np.generic) else name for name in found)
        names = sorted(plain, key=lambda name: (isinstance(name, str), name))
        codes = pd.Index(names, dtype=object).get_indexer(pd.Index(cells, dtype=object))
        # Dates and the bands of `pandas.cut` become text, so that a result can be written as JSON.
        names = [name if isinstance(name, str | int | float) else str(name) for name in names]
        return cls(tuple(names), np.maximum(codes, 0).astype(np.int64), counts)

    def take(self, rows: Ints | Mask | slice) -> "Groups":
        return replace(self, codes=self.codes[rows], counts=self.counts[rows])

    def confusions(self, y: Mask, wrong: Mask, costs: Floats) -> dict[Label, Confusion]:
        """The rows of each group by class and prediction. A group without rows is left out."""
        by_code = confusion_by_group(self.codes, y, y ^ wrong, self.counts, costs)
        return {self.names[code]: confusion for code, confusion in by_code.items() if confusion.rows}

    def require_rates(self, rates: Collection[str], y: Mask, labels: Sequence[Label]) -> None:
        """Refuse to limit a rate that some group does not have."""
        if rates and not 2 <= len(self.names) <= MOST_LIMITED_GROUPS:
            raise InputError(
                f"max_disparity is for 2 to {MOST_LIMITED_GROUPS} groups, not for {len(self.names)}"
                + (": join the small ones" if len(self.names) > 1 else "")
            )
        for rate, (code, name) in product(rates, enumerate(self.names)):
            if not (counts := self.counts * (self.codes == code)).any():
                raise InputError(
                    f"group {name!r} is empty, since no row with a weight above 0 belongs to it: "
                    "remove the group, or join it to another"
                )
            if not counts[_counted_rows(rate, y)].any():
                raise InputError(
                    f"group {name!r} has no rows of class {labels[rate == 'fnr']!r}, so it has no "
                    f"{RATE_NAMES[rate]}: join it to another group, or limit another rate"
                )

    def limits(self, y: Mask, most: Mapping[str, float]) -> WrongLimits | None:
        """The linear limits that hold exactly when each disparity is at most its entry of `most`."""
        factors, bounds = [], []
        for rate, limit in most.items():
            rates = self._linear_rates(rate, y) if limit < 1 else ()
            for (higher, higher_constant), (lower, lower_constant) in permutations(rates, 2):
                factors.append(higher - lower)
                bounds.append(limit - (higher_constant - lower_constant))
        return WrongLimits(np.array(factors), np.array(bounds)) if factors else None

    def _linear_rates(self, rate: str, y: Mask) -> Iterator[tuple[Floats, float]]:
        """The rate of each group that has it, as the line and the constant of `line @ wrong + constant`."""
        for code in range(len(self.names)):
            counts = self.counts * (self.codes == code) * _counted_rows(rate, y)
            if not counts.any():
                continue
            line = counts / math.fsum(counts)
            # A negative row is selected when it is wrong, and a positive row when it is not wrong.
            yield (np.where(y, -line, line), math.fsum(line[y])) if rate == "selection" else (line, 0.0)


def _counted_rows(rate: str, y: Mask) -> Mask:
    """The rows of which the rate is a share."""
    return {"fpr": ~y, "fnr": y}.get(rate, np.ones(len(y), dtype=bool))


def read_max_disparity(given: object, has_groups: bool) -> dict[str, float]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError("max_disparity must map rates to limits, such as {'fpr': 0.05}")
    for rate, limit in given.items():
        if rate not in RATE_NAMES:
            raise InputError(f"max_disparity names {rate!r}, but the rates are {', '.join(RATE_NAMES)}")
        if isinstance(limit, bool) or not (isinstance(limit, Real) and 0 <= float(limit) <= 1):
            raise InputError(f"max_disparity of {rate} must lie between 0 and 1, such as 0.05, not {limit!r}")
    if given and not has_groups:
        raise InputError("max_disparity needs groups: pass --group COLUMN (sensitive_features= in Python)")
    return {rate: float(given[rate]) for rate in RATE_NAMES if rate in given}


def group_rates(confusion: Confusion) -> dict[str, float | None]:
    """Each rate of `RATE_NAMES`. It is None if the group has none of the rows that the rate counts."""
    return {rate: None if share is None else float(share) for rate, share in _shares(confusion).items()}


def rates_by_group(by_group: Mapping[Label, Confusion]) -> tuple[GroupRates, ...]:
    return tuple(GroupRates(name, own.rows, **group_rates(own)) for name, own in by_group.items())


def disparities(by_group: Mapping[Label, Confusion]) -> dict[str, float]:
    """The largest rate of a group minus the smallest, among the groups that have that rate.

    The difference is taken exactly, so that rates of 0.4 and 0.35 give 0.05 and not a little more.
    """
    shares = [_shares(confusion) for confusion in by_group.values()]
    known = {rate: [share for own in shares if (share := own[rate]) is not None] for rate in RATE_NAMES}
    return {rate: float(max(values, default=0) - min(values, default=0)) for rate, values in known.items()}


def _shares(confusion: Confusion) -> dict[str, Fraction | None]:
    true_negatives, false_positives, false_negatives, true_positives = map(Fraction, confusion[:4])
    negatives, positives = true_negatives + false_positives, true_positives + false_negatives
    parts = {
        "fpr": (false_positives, negatives),
        "fnr": (false_negatives, positives),
        "error": (false_positives + false_negatives, negatives + positives),
        "selection": (false_positives + true_positives, negatives + positives),
    }
    return {rate: part / whole if whole else None for rate, (part, whole) in parts.items()}
