"""Look for false claims of every solver, on small tables whose optimum is known exactly.

Each random table gets one side constraint or none, one kind of costs, and its optimum in exact arithmetic.
Its cases are drawn from solver x true-bound formulation x start x warm mode. The tables have 10
to 35 rows. A stopped run resumes from results/soundness.json: delete that after a change of the code.
"""

import argparse
import itertools
import math
import sys
import time
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import mipdisc
from benchmarks.common import RESULTS, Ledger, markdown
from mipdisc.formulations.kit.registry import formulation_named
from mipdisc.result import Progress, Result
from mipdisc.rule import Rule
from mipdisc.solvers import available

brute = import_module("tests.brute")  # by name, since the tests are not type-checked

MODELS: dict[str, dict[str, Any]] = {
    "lw": {"formulation": "lw"},
    "lwtight": {"formulation": "lwtight"},
    "strong": {"formulation": "strong"},
    "strong without cuts": {"formulation": "strong", "cuts": False},
}
STARTS = [("none", "auto"), *itertools.product(("poor", "best"), ("start", "cutoff"))]
SIDES: dict[str, dict[str, Any]] = {
    "none": {},
    "features": {"max_features": 1},
    "signs": {"signs": [-1, 1, 0]},
    "integers": {"integer_weights": 2},
    "cap": {"rates": (1, 0.15)},
}
# Their lengths share no factor, so every side constraint meets every kind of costs.
SIDE_CYCLE = ("none", "features", "none", "signs", "integers", "none", "cap")
COST_CYCLE = ("equal", "whole", "close", "equal", "real")
CASES_A_TABLE = 20
SECONDS = 3.0


class Case(NamedTuple):
    solver: str
    model: str
    start: str
    warm_mode: str


@dataclass(frozen=True)
class Table:
    seed: int
    problem: mipdisc.Problem
    optimum: float
    starts: dict[str, Rule | None]


def table(seed: int, most_rows: int = 35) -> Table:
    """Two classes that overlap, on a coarse grid that is full of ties or on a fine one."""
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(10, most_rows + 1))
    features = 3 if rows <= 18 and rng.random() < 0.5 else 2  # the exact optimum is slow beyond that
    X = rng.integers(0, rng.choice([6, 10, 50, 1000]), (rows, features)).astype(float)
    scores = (X - X.mean(axis=0)) @ rng.normal(size=features)
    y = (scores + scores.std() * rng.uniform(0.8, 2.5) * rng.normal(size=rows) > 0).astype(int)
    y[:2] = 0, 1
    weights = {
        "equal": np.ones(rows),
        "whole": rng.integers(1, 6, rows),
        "close": 10.0 ** rng.integers(3, 10) + rng.integers(0, 9, rows),
        "real": rng.uniform(0.5, 2, rows),
    }[COST_CYCLE[seed % len(COST_CYCLE)]]
    limits = dict(SIDES[SIDE_CYCLE[seed % len(SIDE_CYCLE)]])
    if "signs" in limits:
        limits["signs"] = limits["signs"][:features]
    optimum = float(brute.best_plane(X, y, weights, **limits))
    signs = {f"x{j}": sign for j, sign in enumerate(limits.pop("signs", [])) if sign}
    caps = dict(enumerate(limits.pop("rates", ())))
    problem = mipdisc.Problem(X, y, sample_weight=weights, signs=signs, max_error_rate=caps, **limits)
    best = mipdisc.fit(problem, heuristic_only=True, budget=0.1).rule
    if best is None or problem.errors(best) > optimum * (1 + 1e-12):
        best = mipdisc.fit(problem, time_limit=10).rule
    return Table(seed, problem, optimum, {"none": None, "poor": _poor_rule(problem, optimum), "best": best})


def _poor_rule(problem: mipdisc.Problem, optimum: float) -> Rule:
    """The best threshold on one feature that is not optimal, or else a constant rule."""
    axes = np.eye(problem.X.shape[1])
    rules = [
        problem.rule([(axis, value + 0.5, True)], False)
        for axis in (*axes, *-axes)
        for value in np.unique(problem.X @ axis)
    ]
    poor = (rule for rule in rules if problem.admits(rule) and problem.errors(rule) > optimum * (1 + 1e-12))
    return min(poor, key=problem.errors, default=problem.rule([], True))


def cases(drawn: Table, solvers: Sequence[str], count: int) -> list[Case]:
    """A seeded sample of the cases. A formulation that refuses the table's side constraint has none."""
    models = [name for name, options in MODELS.items() if _accepts(options["formulation"], drawn.problem)]
    every = [Case(solver, model, *start) for solver in solvers for model in models for start in STARTS]
    rng = np.random.default_rng([drawn.seed, *"".join(solvers).encode()])
    return [every[index] for index in rng.permutation(len(every))[:count]]


def _accepts(formulation: str, problem: mipdisc.Problem) -> bool:
    try:
        formulation_named(formulation).require_able(problem)
    except mipdisc.InputError:
        return False
    return True


def run(drawn: Table, case: Case, seconds: float = SECONDS) -> tuple[Result, list[str]]:
    """The case's result, and what is false in it."""
    live: list[Progress] = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", mipdisc.MipdiscWarning)
        result = mipdisc.fit(
            drawn.problem,
            solver=case.solver,
            warm_start=drawn.starts[case.start] or False,
            budget=0,
            warm_mode=case.warm_mode,
            time_limit=seconds,
            progress=live.append,
            **MODELS[case.model],
        )
    return result, falsehoods(drawn, result, max(moment.bound for moment in live))


def falsehoods(drawn: Table, result: Result, live_bound: float) -> list[str]:
    problem, ceiling = drawn.problem, drawn.optimum * (1 + 1e-12)
    claims = {
        f"a bound of {result.lower_bound}": result.lower_bound > ceiling,
        f"a live bound of {live_bound}": live_bound > ceiling,
        "a bound that its own rule refuted": any("numerically false" in text for text in result.warnings),
        "infeasible": result.status == "infeasible",
    }
    if result.rule and result.errors is not None:
        recount = brute.recount(result.rule.to_dict(), problem.X, problem.y.astype(int), problem.weights)
        claims |= {
            f"{result.errors} errors for {recount}": not math.isclose(recount, result.errors, rel_tol=1e-12),
            f"optimal at {result.errors}": result.status == "optimal" and result.errors > ceiling,
            "a rule that breaks the side constraint": not problem.admits(result.rule),
        }
    return [claim for claim, is_false in claims.items() if is_false]


def check_table(seed: int, solvers: str) -> list[dict[str, Any]]:
    drawn, records = table(seed), []
    for case in cases(drawn, solvers.split(","), CASES_A_TABLE):
        began = time.monotonic()
        result, false = run(drawn, case)
        outcome = {"status": result.status, "reason": result.stop_reason, "false": false}
        facts = {"table": seed, "optimum": drawn.optimum, "seconds": time.monotonic() - began}
        records.append(case._asdict() | outcome | facts)
    return records


def main() -> int:
    installed = ",".join(name for name, version, _ in available() if version)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=5000, help="run at least this many")
    parser.add_argument("--solvers", default=installed, help="with commas between")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first table")
    parser.add_argument("--ledger", type=Path, default=RESULTS / "soundness.json")
    arguments = parser.parse_args()
    ledger, seeds = Ledger(arguments.ledger), itertools.count(arguments.first)
    records: list[dict[str, Any]] = []
    while len(records) < arguments.cases:
        latest = ledger.measure(check_table, next(seeds), arguments.solvers)
        records += latest
        for record in latest:
            if record["false"]:
                print("false:", record, flush=True)
    rows = []
    for solver in arguments.solvers.split(","):
        own = [record for record in records if record["solver"] == solver]
        statuses = Counter(record["status"] for record in own).most_common()
        seconds, false = sum(record["seconds"] for record in own), sum(bool(r["false"]) for r in own)
        rows.append((solver, len(own), false, seconds, ", ".join(f"{n} {name}" for name, n in statuses)))
    print(markdown(("Solver", "Cases", "False", "Seconds", "Statuses"), rows))
    return int(any(record["false"] for record in records))


if __name__ == "__main__":
    sys.exit(main())
