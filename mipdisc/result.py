"""What a run returns: the rule, its recounted errors, and how far from optimal it can be."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from mipdisc.arrays import Label
from mipdisc.disparity import GroupRates
from mipdisc.display import result_html, result_text
from mipdisc.rule.base import BaseRule


class Moment(NamedTuple):
    """The best real errors and the best true bound at one time in a run.

    Under a formulation that has prices, such as `hard_margin`, both numbers speak of its objective.
    """

    time: float
    incumbent: float | None
    bound: float


class Progress(NamedTuple):
    """What a `progress=` callback is given, many times a second.

    Attributes:
        time: Seconds since the run began.
        incumbent: The value of the best rule so far, or None.
        bound: The best true bound so far.
        phase: What the run is doing.
        nodes: The nodes of the search or the solver so far.
        done: The estimated share of the search tree that is closed.
        message: A line for the user, or None.
        measure: What `incumbent` and `bound` speak of: "errors", or under prices "objective".
    """

    time: float
    incumbent: float | None
    bound: float
    phase: str
    nodes: int | None
    done: float | None
    message: str | None
    measure: str = "errors"


class Tally(NamedTuple):
    """The training rows of one class, or at one leaf, and the mistakes among them."""

    label: Label
    rows: int
    misclassified: int
    errors: float


class ModelSize(NamedTuple):
    variables: int
    integers: int
    constraints: int


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome of a run. It holds plain values, so it pickles.

    Attributes:
        rule: The classifier, or None if the run found none.
        errors: The rule's weighted mistakes on the training rows, recounted from the rule.
        misclassified: The number of rows that it gets wrong, among those of non-zero weight.
        lower_bound: No rule of the requested kind has fewer errors; 0 when nothing is known.
        status: "optimal" exactly when `errors` equals `lower_bound`. Otherwise "optimal_for_model",
            "heuristic", "time_limit", "interrupted", "stopped" (see `stop_reason`) or "infeasible".
        objective: The rule's value under the objective that was optimised. It equals `errors` unless the
            model has another objective. The status is then "optimal" exactly when it meets `objective_bound`.
        objective_bound: No rule of the requested kind has a better objective; None when nothing is known.
        model_objective: The solver's best objective for the formulation as written.
        model_bound: The solver's bound for the formulation as written.
        classes: The mistakes by true class, in the order of the problem's labels. Each has a `label`,
            `rows`, `misclassified` and `errors`.
        leaves: The mistakes at each leaf of the rule, in the order of its `leaf_labels`.
        group_rates: For each group of `sensitive_features`, its `group`, `rows`, `fpr`, `fnr`, `error` and
            `selection` on the training rows, recounted from the rule.
        disparity: For each of those four rates, the largest in a group minus the smallest, or None.
        max_disparity: The limits that were set on `disparity`, or None.
        solver: The solver that ended the run. `formulation`, `warm_mode` and `nodes` say how it ran.
        model_size: The `variables`, `integers` and `constraints` of the first model that was solved.
        certified: Whether a certificate that was asked for proves `lower_bound`; None if none was.
        unwritten: Which of "certificate" and "checkpoint" were asked for and could not be written.
        phases: `seconds`, split by phase.
        history: Each change of the incumbent or the bound, as (`time`, `incumbent`, `bound`).
        measure: What `history` speaks of: "errors", or "objective" under a formulation that has prices.
        warnings: What the user should know about this result.
    """

    rule: Any  # a rule of the kind that was asked for, or None
    errors: float | None
    misclassified: int | None
    lower_bound: float
    status: str
    stop_reason: str | None = None
    objective: float | None = None
    objective_bound: float | None = None
    model_objective: float | None = None
    model_bound: float | None = None
    classes: tuple[Tally, ...] = ()
    leaves: tuple[Tally, ...] = ()
    group_rates: tuple[GroupRates, ...] = ()
    disparity: dict[str, float] | None = None
    max_disparity: dict[str, float] | None = None
    solver: str | None = None
    formulation: str | None = None
    warm_mode: str | None = None
    model_size: ModelSize | None = None
    nodes: int | None = None
    certified: bool | None = None
    unwritten: tuple[str, ...] = ()
    seconds: float = 0.0
    phases: dict[str, float] = field(default_factory=dict)
    history: tuple[Moment, ...] = field(default=(), repr=False)
    measure: str = "errors"
    warnings: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """The object that `mipdisc fit --json` prints."""
        return {entry.name: _plain(getattr(self, entry.name)) for entry in fields(self)}

    def __str__(self) -> str:
        return result_text(self)

    def _repr_html_(self) -> str:
        return result_html(self)


def _plain(value: Any) -> Any:
    if isinstance(value, BaseRule):
        return value.to_dict()
    if isinstance(value, Tally | Moment | ModelSize | GroupRates):
        return value._asdict()
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
