"""What `evaluate` returns, and how it prints."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mipdisc.arrays import Label
from mipdisc.display import aligned, amount, counted, group_lines, percentage, printable, text_html
from mipdisc.result import Result
from mipdisc.validation import Scores


@dataclass(frozen=True, kw_only=True)
class Evaluation(Scores):
    """The `Scores` of the method or rule that was asked for, and what stands beside them.

    Attributes:
        labels: The classes. Of two, the second is the positive one.
        baselines: The scores of "rlp" (for two classes), "logistic", "cart" and "majority", which have no
            side constraints. A card has "logistic", "column" (the best single one) and "majority". A saved
            rule has only the last.
        results: Each fold's result on its training rows; none for a saved rule.
        held_out: Each fold's held-out rows, as positions in the input.
    """

    labels: tuple[Label, ...]
    baselines: dict[str, Scores]
    seconds: float
    results: tuple[Result, ...] = field(repr=False)
    held_out: tuple[list[int], ...] = field(repr=False)

    @property
    def statuses(self) -> dict[str, int]:
        """How many folds ended with each status."""
        return dict(Counter(result.status for result in self.results))

    def to_dict(self) -> dict[str, Any]:
        """The object that `mipdisc evaluate --json` prints."""
        return super().to_dict() | {
            "labels": list(self.labels),
            "folds": len(self.results),
            "statuses": self.statuses,
            "baselines": {name: scores.to_dict() for name, scores in self.baselines.items()},
            "seconds": self.seconds,
        }

    def __str__(self) -> str:
        methods, labels = [self, *self.baselines.values()], [printable(label) for label in self.labels]
        heads = ["held-out rows", "mipdisc"] if self.results else ["labelled rows", "rule"]
        rows = [[*heads, *self.baselines]]
        for title, name, form in _LINES:
            if getattr(self, name) is not None:
                rows.append([title, *(format(getattr(scores, name), form) for scores in methods)])
        is_counted = all(s.errors == np.sum(s.confusion) - np.trace(s.confusion) for s in methods)
        rows.append(
            ["errors" if is_counted else "weighted errors", *(amount(scores.errors) for scores in methods)]
        )
        if len(labels) <= 2:
            for true, said in np.ndindex(len(labels), len(labels)):
                counts = (str(scores.confusion[true][said]) for scores in methods)
                rows.append([f"class {labels[true]}, predicted {labels[said]}", *counts])
        for rate in self.disparity or ():
            shares = ((scores.disparity or {}).get(rate) for scores in methods)
            rows.append([f"disparity in {rate}", *map(percentage, shares)])
        lines = aligned(rows)
        if self.group_rates:
            lines += [
                "",
                *group_lines(f"{heads[0]} by group", self.group_rates, {"disparity": self.disparity}),
            ]
        if len(labels) > 2:
            cells = [[label, *map(str, row)] for label, row in zip(labels, self.confusion, strict=True)]
            lines += ["", *aligned([["class \\ predicted", *labels], *cells])]
        endings = ", ".join(f"{count} {status}" for status, count in self.statuses.items())
        ending = f"{len(self.results)} folds ({endings}), {self.seconds:.1f} s"
        return "\n".join([*lines, "", ending if self.results else counted(len(self.held_out[0]), "row")])

    def _repr_html_(self) -> str:
        return text_html(str(self))


_LINES = (
    ("accuracy", "accuracy", ".2%"),
    ("  its sd over the folds", "accuracy_sd", ".2%"),
    ("balanced accuracy", "balanced_accuracy", ".2%"),
    ("AUC", "auc", ".3f"),
)
