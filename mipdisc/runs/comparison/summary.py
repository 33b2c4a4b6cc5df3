"""A comparison in a few figures. An instance is a table and a seed; a method is the rest of a run's key."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mipdisc.errors import InputError, require_choice

METHOD, INSTANCE = ["formulation", "solver", "warm_mode"], ["table", "seed"]
MEANS = ["gap", "model_gap", "root_gap", "primal_integral"]


def summarise(runs: pd.DataFrame, *, shift: float = 1.0, node_shift: float = 100.0) -> pd.DataFrame:
    """One row for each formulation, solver and warm mode of `compare`'s table, the fastest first.

    Only the instances that every method ran count. `seconds` is the shifted geometric mean, in which a run
    that did not close counts at the time limit, and `ratio` is that over the best. `nodes` is the same mean
    over the instances that every method closed. `gap`, `model_gap`, `root_gap` and `primal_integral` are
    plain means, in which a run without a rule has a gap of 1. Of methods that take equally long, as when all
    their runs stay open, the one with the smaller gap comes first. `seconds_sd` and `gap_sd` show the spread
    over seeds: they are the standard deviations of the figures that each seed gives by itself.

    Args:
        runs: The table from `compare`, or some of its rows.
        shift: The seconds added to each time before the mean is taken, and taken off after.
        node_shift: The same for nodes.
    """
    if not (shift > 0 and node_shift > 0):
        raise InputError(f"a shift must be above 0, not {min(shift, node_shift)!r}")
    runs = whole_instances(runs)
    # With no time limit, a run that did not close counts as the longest of all.
    limit = runs["time_limit"].where(np.isfinite(runs["time_limit"]), runs["seconds"].max())
    all_closed = runs.groupby(INSTANCE, dropna=False)["closed"].transform("all")
    means = runs.reindex(columns=MEANS).astype(float)
    is_unanswered = runs.reindex(columns=["errors"])["errors"].isna() & ~runs["closed"]
    means.loc[is_unanswered, ["gap", "model_gap"]] = 1.0
    figures = runs[METHOD + INSTANCE].assign(
        runs=1,
        closed=runs["closed"],
        proved=runs["status"] == "optimal",
        failed=runs["status"] == "failed",
        seconds=np.log(runs["seconds"].where(runs["closed"], limit) + shift),
        nodes=np.log(runs["nodes"].where(all_closed) + node_shift),
        **means,
    )
    counts = dict.fromkeys(("runs", "closed", "proved", "failed"), "sum")
    summary = figures.groupby(METHOD, sort=False).agg(
        counts | dict.fromkeys(("seconds", "nodes", *MEANS), "mean")
    )
    summary["seconds"] = (np.exp(summary["seconds"]) - shift).round(9)
    summary["nodes"] = (np.exp(summary["nodes"]) - node_shift).round(6) + 0.0
    summary.insert(5, "ratio", summary["seconds"] / summary["seconds"].min())
    summary = summary.join(_spread_over_seeds(figures).add_suffix("_sd"))
    return summary.sort_values(["seconds", "gap", "model_gap"], kind="stable").reset_index()


def _spread_over_seeds(figures: pd.DataFrame) -> pd.DataFrame:
    """Only the tables that every seed ran count, or the spread would be partly that between the tables."""
    seeds = figures.groupby("table", dropna=False)["seed"].transform("nunique")
    by_seed = (
        figures[seeds == figures["seed"].nunique()].groupby([*METHOD, "seed"])[["seconds", "gap"]].mean()
    )
    return by_seed.assign(seconds=np.exp(by_seed["seconds"])).groupby(METHOD).std()


def tabulate(runs: pd.DataFrame, columns: Sequence[str] = ("errors", "gap", "seconds")) -> pd.DataFrame:
    """The table that a paper prints: a row for each instance, and a group of columns for each method.

    A method is named by those of its formulation, solver and warm mode that vary among the runs. The rows are
    named by table, and also by seed if there are several. `to_latex(escape=True)` writes the result as LaTeX.

    Args:
        runs: The table from `compare`, or some of its rows.
        columns: Those of its columns to show for each method.
    """
    _require_runs(runs)
    columns = [columns] if isinstance(columns, str) else list(columns)
    for name in columns:
        require_choice("column", name, tuple(name for name in runs if name not in METHOD + INSTANCE))
    varying = [part for part in METHOD if runs[part].nunique() > 1] or METHOD[:1]
    index = INSTANCE if runs["seed"].nunique() > 1 else INSTANCE[:1]
    groups = {
        ", ".join(map(str, method)): rows.set_index(index)[columns]
        for method, rows in runs.groupby(varying, sort=False)
    }
    return pd.concat(groups, axis=1, sort=False)


def performance_ratios(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """By instance and method, the cost over the instance's least; infinite for a run that did not close."""
    runs = whole_instances(runs)
    if measure not in runs.select_dtypes("number"):
        raise InputError(f"the runs have no column of numbers named {measure!r}")
    least = 1.0 if measure == "nodes" else 1e-3  # a ratio needs a cost above 0
    costs = runs.assign(cost=runs[measure].clip(lower=least).where(runs["closed"]))
    table = costs.pivot(index=INSTANCE, columns=METHOD, values="cost")
    return table.div(table.min(axis=1), axis=0).fillna(np.inf)


def _require_runs(runs: pd.DataFrame) -> None:
    needed = {*METHOD, *INSTANCE, "status", "closed", "seconds", "nodes", "time_limit"}
    if not isinstance(runs, pd.DataFrame) or needed - set(runs.columns):
        raise InputError("pass the table that compare returned, with all its columns")
    if runs.empty:
        raise InputError("the table has no runs")
    if runs.duplicated(METHOD + INSTANCE).any():
        raise InputError("two runs have the same table, seed, formulation, solver and warm mode")


def whole_instances(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of the instances that every method ran. A comparison that was cut short has others."""
    _require_runs(runs)
    sizes = runs.groupby(INSTANCE, dropna=False)["status"].transform("size")
    whole = runs[sizes == len(runs[METHOD].drop_duplicates())].reset_index(drop=True)
    if whole.empty:
        raise InputError("no table has been run with every method, so there is nothing to compare")
    return whole
