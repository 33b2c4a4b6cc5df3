"""What `audit` returns. It holds plain values, so it pickles."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from mipdisc.analyses.report import audit_html, audit_page, audit_text
from mipdisc.arrays import Label
from mipdisc.disparity import GroupRates
from mipdisc.files import PathLike, replacing
from mipdisc.rule.base import BaseRule


class Rival(NamedTuple):
    """The best rule that was found by one measure. It is the audited rule itself if none is better.

    Attributes:
        value: The measure, recounted from `rule`: its errors, or its disparity.
        lower_bound: No rival has a lower value.
        status: "optimal" if the two meet, and otherwise "time_limit", "interrupted" or "stopped".
    """

    rule: BaseRule
    errors: float
    value: float
    lower_bound: float
    status: str


class AmbiguousShare(NamedTuple):
    """The share of some rows, by sample weight, that is known to be flippable, and the share left open."""

    flippable: float
    unsettled: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Audit:
    """A rule beside its rivals, which are the rules of its size. Every figure is about the audited rows.

    Attributes:
        errors: The rule's weighted mistakes. It gets `misclassified` of the `rows` wrong.
        positive: The label that a false positive gets.
        rivals: The rivals in words. Every bound holds for these rules, and for no others.
        best: The rival with the fewest errors.
        group_rates: The rule's rates in each group; empty without groups.
        disparity: For each rate, the largest rate of a group minus the smallest.
        fairest: For each audited rate, the rival with the least disparity among those with no more errors.
        allowed_errors: The most errors of a rival that counts as nearly as good, given the `slack`.
        ambiguity: What `mipdisc.ambiguity` gives for these rivals.
        ambiguous: The share of the rows that a nearly as good rival labels otherwise.
        is_interrupted: Whether Ctrl-C ended the audit.
    """

    rule: BaseRule
    rows: int
    misclassified: int
    errors: float
    positive: Label
    rivals: str
    best: Rival
    group_rates: tuple[GroupRates, ...]
    disparity: dict[str, float]
    fairest: dict[str, Rival]
    slack: float
    allowed_errors: float
    ambiguity: pd.DataFrame = field(repr=False)
    ambiguous: AmbiguousShare
    ambiguous_by_group: dict[Label, AmbiguousShare]
    is_interrupted: bool
    seconds: float
    warnings: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """The object that `mipdisc audit --json` prints. It lists the flippable rows, but no witness."""

        def saved(rival: Rival) -> dict[str, Any]:
            return rival._asdict() | {"rule": rival.rule.to_dict()}

        flippable = self.ambiguity["flippable"]
        return vars(self) | {
            "rule": self.rule.to_dict(),
            "best": saved(self.best),
            "group_rates": [rates._asdict() for rates in self.group_rates],
            "fairest": {rate: saved(rival) for rate, rival in self.fairest.items()},
            "ambiguity": {
                "flippable": flippable.index[flippable.fillna(False)].tolist(),
                "unsettled": flippable.index[flippable.isna()].tolist(),
            },
            "ambiguous": self.ambiguous._asdict(),
            "ambiguous_by_group": [
                {"group": name} | own._asdict() for name, own in self.ambiguous_by_group.items()
            ],
            "warnings": list(self.warnings),
        }

    def report(self, title: str = "Audit of a rule") -> str:
        """A page in HTML that needs no other file."""
        return audit_page(self, title)

    def save_report(self, path: PathLike, title: str = "Audit of a rule") -> None:
        """Write `report` to a file."""
        with replacing(path) as scratch:
            scratch.write_bytes(self.report(title).encode(errors="xmlcharrefreplace"))

    def __str__(self) -> str:
        return audit_text(self)

    def _repr_html_(self) -> str:
        return audit_html(self)
