"""The gaps and the primal integral of a run, from the figures that its row holds."""

import math
from collections.abc import Sequence

from mipdisc.result import Result
from mipdisc.runs.comparison.records import Row

SAME = 1e-9  # a relative gap this small is rounding


def relative_gap(value: float | None, bound: float | None) -> float | None:
    """How far a bound is from a value, as a share of the larger of the two in size."""
    if value is None or bound is None or math.isinf(bound):
        return None
    gap = abs(value - bound) / (max(abs(value), abs(bound)) or 1.0)
    return gap if gap > SAME else 0.0


def incumbents_text(result: Result) -> str:
    """Each better rule that a run found, as SECONDS:ERRORS or SECONDS:OBJECTIVE, down to the one returned."""
    final = result.errors if result.measure == "errors" else result.objective
    if final is None:
        return ""
    steps: dict[str, float] = {}
    for time, errors, _ in (*result.history, (result.seconds, final, 0)):
        if errors is not None and errors >= final * (1 - SAME):
            steps.setdefault(f"{errors:.12g}", time)
    return " ".join(f"{time:.6f}:{errors}" for errors, time in steps.items())


def add_measures(rivals: Sequence[Row], *, counts_errors: bool, has_prices: bool = False) -> None:
    """Complete the rows of runs that minimise one objective over one family of rules on one table.

    The best value that any of them reached stands in for the optimum, so one more run can change them all.
    """
    is_recounted = counts_errors or has_prices  # so that the objective is that of a real rule
    for row in rivals:
        if counts_errors and row.get("objective") is None:  # as in a row that version 0.1.0 saved
            row["objective"], row["objective_bound"] = row.get("errors"), row.get("lower_bound")
        elif not is_recounted and row.get("objective") == row.get("errors"):  # only the model knows a loss
            row["objective"] = row["objective_bound"] = None
        row["gap"] = relative_gap(row.get("objective"), row.get("objective_bound"))
        row["model_gap"] = relative_gap(row.get("model_objective"), row.get("model_bound"))
    if counts_errors and any(row["objective"] != row.get("errors") for row in rivals):
        return  # `constrain` replaced the objective, and a row does not say whether that one is minimised
    columns = ["objective"] if is_recounted else ["objective", "model_objective"]
    values = (row.get(column) for row in rivals for column in columns)
    best = min((value for value in values if value is not None), default=None)
    for row in rivals:
        root = row.get("root_bound")  # which a model with a margin can have above another model's best
        row["best_known"] = best
        row["root_gap"] = None if best is None or root is None else relative_gap(best, min(root, best))
        if not is_recounted:
            continue
        # A row that version 0.1.0 saved has a rule, but no record of when the rule was found.
        if best is not None and (row.get("incumbents") or row.get("errors") is None):
            steps = [tuple(map(float, step.split(":"))) for step in (row.get("incumbents") or "").split()]
            row["seconds_to_best"] = steps[-1][0] if steps else None
            end = row["time_limit"] if math.isfinite(row["time_limit"]) else row.get("seconds")
            row["primal_integral"] = None if end is None else _primal_integral(steps, best, end)


def _primal_integral(steps: Sequence[tuple[float, ...]], best: float, end: float) -> float:
    """Berthold's (2013) integral of the primal gap over time. The gap is 1 until there is a rule."""
    total, since, gap = 0.0, 0.0, 1.0
    for time, errors in steps:
        total += gap * (min(time, end) - since)
        since, gap = min(time, end), relative_gap(errors, best) or 0.0
    return round(total + gap * (end - since), 6)
