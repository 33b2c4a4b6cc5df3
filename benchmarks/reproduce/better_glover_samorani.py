"""Better, Glover and Samorani: Tables 1 and 3, the models' sizes, and their remark on attribute order."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import mipdisc
from benchmarks.common import markdown, table
from benchmarks.reproduce.plan import Bench, cross_validated

DEPTH = 3
# By margin: the leave-one-out hit rates of the SPS model and of Glen's.
CANCER = {4e-5: (92.8, 84.6), 5e-5: (94.2, 84.6), 6e-5: (91.5, 84.6)}
BANKS = {
    5e-4: (84, 86),
    1e-3: (88, 86),
    0.01: (88, 85),
    0.02: (90, 85),
    0.03: (88, 81),
    0.04: (89, 85),
    0.045: (90, 90),
}
KILOBYTES = {"sps": 158, "glen": 357}


def _folds(bench: Bench) -> str:
    folds = bench.plan.tree_folds
    return "leave-one-out" if folds == "loo" else f"{folds} folds IN PLACE OF leave-one-out"


def _hit_rates(bench: Bench, source: Any, printed: Mapping[float, tuple[float, float]]) -> str:
    """A cold run keeps the solver's own planes, as in the paper. A warm one is what `fit` does."""
    rows, plan = [], bench.plan
    for margin, rates in printed.items():
        for formulation, rate in zip(("sps", "glen"), rates, strict=True):
            options = {
                "formulation": formulation,
                "depth": DEPTH,
                "margin": margin,
                "time_limit": plan.fold_cap,
            }
            cold, warm = (
                bench.ledger.measure(
                    cross_validated, source, plan.tree_folds, warm_start=w, polish=w, **options
                )
                for w in (False, True)
            )
            ours = (
                f"{cold['accuracy']:.1f}",
                cold["seconds"],
                cold["empty"],
                cold["false"],
                f"{warm['accuracy']:.1f}",
            )
            rows.append([f"{margin:g}", formulation, rate, *ours, warm["seconds"]])
    headers = [
        "Margin",
        "Model",
        "Printed",
        "Cold",
        "Seconds a fold",
        "Folds with no rule",
        "False objectives",
        "Warm",
        "Seconds a fold",
    ]
    return f"Accuracy in percent, by {_folds(bench)}.\n\n{markdown(headers, rows)}"


def sps_against_glen(bench: Bench) -> str:
    """SPS against Glen's model at depth 3"""
    return _hit_rates(bench, bench.plan.tree_table, CANCER)


def japanese_banks(bench: Bench) -> str:
    """The Japanese Banks data"""
    if not bench.plan.banks:
        return "Not checked: the data is not public. If you have it, pass `--banks FILE COLUMN`."
    return _hit_rates(bench, bench.plan.banks, BANKS)


def model_sizes(bench: Bench) -> str:
    """The size of each model at depth 3"""
    rows = []
    for formulation, printed in KILOBYTES.items():
        model = mipdisc.build(table(bench.plan.tree_table), formulation, depth=DEPTH)
        with tempfile.TemporaryDirectory() as folder:
            size = mipdisc.export(model, Path(folder) / "model.lp")[0].stat().st_size
        rows.append([formulation, model.nvariables(), model.nconstraints(), size // 1000, printed])
    return markdown(["Model", "Variables", "Constraints", ".lp file, kB", "Printed, kB"], rows)


def attribute_order(bench: Bench) -> str:
    """How much the order of the attributes changes accuracy, with and without the polish"""
    # The order matters among a model's many optima, so the MIP gets a sample that it can close.
    plan, rows = bench.plan, []
    methods: dict[str, dict[str, Any]] = {
        "cold `sps`, 100 rows": {"formulation": "sps", "warm_start": False, "rows": 100},
        "heuristic, all rows": {"heuristic_only": True},
    }
    for label, options in methods.items():
        for polish in (False, True):
            settings = options | {"depth": DEPTH, "polish": polish, "time_limit": plan.fold_cap}
            scores = [
                bench.ledger.measure(cross_validated, plan.tree_table, plan.tree_folds, order, **settings)[
                    "accuracy"
                ]
                for order in range(plan.orders)
            ]
            figures = sum(scores) / len(scores), min(scores), max(scores), max(scores) - min(scores)
            rows.append([label, "yes" if polish else "no", *(f"{figure:.1f}" for figure in figures)])
    caption = f"Accuracy in percent over {plan.orders} orders, by {_folds(bench)}."
    return f"{caption}\n\n{markdown(['Method', 'Polish', 'Mean', 'Least', 'Most', 'Spread'], rows)}"


EXPERIMENTS = (model_sizes, japanese_banks, sps_against_glen, attribute_order)
