"""An edited model on the builtin solver, beside the same model on HiGHS and the same question in `fit`."""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import highspy
import numpy as np
import pyomo.environ as pyo

import mipdisc
from benchmarks.common import RESULTS, Ledger, geometric_mean, markdown, table, warm_up
from mipdisc import Problem

REPEATS = 5  # of a run that takes under a second


class Question(NamedTuple):
    """A constraint for a model, and the same question as a plain problem, by a change of variables."""

    constraint: Callable[[Any], Any]
    plain: Problem


def tied(problem: Problem, first: int = 0, second: int = 1) -> Question:
    """Two equal weights are one weight on the sum of their columns."""
    a, b = problem.features[first], problem.features[second]
    X = problem.X.copy()
    X[:, first] += X[:, second]
    return Question(
        lambda m: m.weight[a] == m.weight[b], Problem(np.delete(X, second, 1).round(9), problem.y)
    )


def ordered(problem: Problem) -> Question:
    """The first two weights go in the order that the best plane breaks. Their difference then has a sign."""
    (a, b), best = problem.features[:2], problem.plane_of(mipdisc.vns(problem).rule)
    sign = 1 if best[1] < best[0] else -1
    X = problem.X.copy()
    X[:, 0] += X[:, 1]
    plain = Problem(X.round(9), problem.y, signs={"x1": sign})
    return Question(lambda m: sign * (m.weight[b] - m.weight[a]) >= 0, plain)


def hard_rows(problem: Problem) -> Question:
    """The first three rows that the best plane gets wrong must be right, as a heavy weight also demands."""
    rows = np.flatnonzero(problem.wrong(mipdisc.vns(problem).rule))[:3].tolist()
    weights = np.where(np.isin(np.arange(len(problem.X)), rows), len(problem.X), 1)
    plain = Problem(problem.X, problem.y, sample_weight=weights)
    return Question(lambda m: sum(m.wrong[row] for row in rows) == 0, plain)


def cap(problem: Problem) -> Question:
    """The positive rows may have half as many errors as the best plane makes on them."""
    rows, most = (
        np.flatnonzero(problem.y).tolist(),
        problem.wrong(mipdisc.vns(problem).rule)[problem.y].sum() // 2,
    )
    plain = Problem(problem.X, problem.y, max_error_rate={True: (most + 0.5) / len(rows)})
    return Question(lambda m: sum(m.wrong[row] for row in rows) <= int(most), plain)


EDITS: dict[str, Callable[[Problem], Question]] = {
    "tied weights": tied,
    "ordered weights": ordered,
    "hard rows": hard_rows,
    "a cap": cap,
    "glucose = BMI": lambda problem: tied(problem, 1, 5),
}
CASES = [
    ("haberman", "hard rows"),
    ("iris", "ordered weights"),
    ("ndc_c", "tied weights"),
    ("ndc_b", "hard rows"),
    ("banknote", "tied weights"),
    ("cancer", "hard rows"),
    ("iris", "a cap"),
]


def edited(name: str, question: Question) -> Any:
    model = mipdisc.build(table(name), "lwtight")
    model.mine = pyo.Constraint(expr=question.constraint(model))
    return model


def timed(run: Callable[[], mipdisc.Result], *, warm: bool = True) -> dict[str, Any]:
    """The median processor time of a run, and its result."""
    seconds: list[float] = []
    if warm:
        run()  # which loads the kernels that this question needs
    while len(seconds) < REPEATS and sum(seconds) < REPEATS:
        began, result = time.process_time(), run()
        seconds.append(time.process_time() - began)
    facts = {"errors": result.errors, "bound": result.lower_bound, "status": result.status}
    return facts | {"seconds": statistics.median(seconds)}


def by_search(name: str, edit: str) -> list[dict[str, Any]]:
    """Building the model is left out, as it is for HiGHS."""
    question = EDITS[edit](table(name))
    model = edited(name, question)
    return [
        timed(lambda: mipdisc.solve(model, "builtin")),
        timed(lambda: mipdisc.fit(question.plain, time_limit=None)),
    ]


def by_highs(name: str, edit: str, limit: float) -> dict[str, Any]:
    """HiGHS gets the model from Pyomo, since `solve` would give it the search's bound. The limit is on the
    processor time, so that a busy machine does not count against HiGHS."""
    RESULTS.mkdir(exist_ok=True)
    path = mipdisc.export(edited(name, EDITS[edit](table(name))), RESULTS / "edited.lp")[0]
    highs, began = highspy.Highs(), time.process_time()
    highs.silent()
    highs.setOptionValue("threads", 1)
    highs.readModel(str(path))
    highs.cbMipInterrupt.subscribe(lambda event: event.interrupt(time.process_time() - began > limit))
    highs.run()
    info, seconds = highs.getInfo(), min(time.process_time() - began, limit)
    return {"objective": info.objective_function_value, "bound": info.mip_dual_bound, "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=float, default=45, help="processor seconds for HiGHS")
    parser.add_argument("--pima", action="store_true", help="also prove pima with two tied weights")
    arguments, ledger = parser.parse_args(), Ledger(RESULTS / "edits.json")
    warm_up()
    rows, against_fit = [], []
    for name, edit in CASES:
        ours, plain = ledger.measure(by_search, name, edit)
        assert (ours["errors"], ours["status"]) == (plain["errors"], "optimal"), (name, ours, plain)
        highs = ledger.measure(by_highs, name, edit, arguments.limit)
        against_fit.append(ours["seconds"] / plain["seconds"])
        ending = f"{highs['objective']:.0f}, {highs['bound']:.0f}"
        times = ours["seconds"], plain["seconds"], highs["seconds"]
        rows.append(
            [name, edit, ours["errors"], *times, ending, highs["seconds"] / ours["seconds"], against_fit[-1]]
        )
    headers = ["Table", "Edit", "Errors", "Builtin", "`fit`", "HiGHS", "Its objective and bound"]
    print(markdown([*headers, "HiGHS / builtin", "Builtin / `fit`"], rows))
    print(f"\nBuiltin / fit, geometric mean: {geometric_mean(against_fit):.2f}")
    if arguments.pima:
        model = edited("pima", EDITS["glucose = BMI"](table("pima")))
        print("pima, glucose = BMI:", timed(lambda: mipdisc.solve(model, "builtin"), warm=False))


if __name__ == "__main__":
    main()
