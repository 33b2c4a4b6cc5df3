"""`frontier` and `ambiguity`, beside the loops of separate fits that give the same answers."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mipdisc
from benchmarks.common import markdown, table, warm_up
from mipdisc.clock import processor_seconds

SLACK = 0.01


def timed(function: Callable[..., Any], *arguments: Any, repeats: int, **options: Any) -> tuple[Any, float]:
    """The call's value, and its least processor time."""
    seconds = []
    for _ in range(repeats):
        began = processor_seconds()
        value = function(*arguments, **options)
        seconds.append(processor_seconds() - began)
    return value, min(seconds)


def frontier_by_fits(problem: mipdisc.Problem) -> tuple[set[tuple[int, int]], int]:
    """The points and the number of fits, from a `fit` under the costs at which two neighbours tie."""
    negatives, positives = (int(total) for total in problem.class_totals)
    edges, fits = [((0, positives), (negatives, 0))], 0
    points = set(edges[0])
    while edges:
        left, right = edges.pop()
        alarm, miss = left[1] - right[1], right[0] - left[0]
        if alarm and miss:
            result = mipdisc.fit(
                problem.X, problem.classes, class_weight={0: alarm, 1: miss}, time_limit=None
            )
            point, fits = (result.classes[0].misclassified, result.classes[1].misclassified), fits + 1
            if alarm * point[0] + miss * point[1] < alarm * left[0] + miss * left[1]:
                points.add(point)
                edges += [(left, point), (point, right)]
    return points, fits


def ambiguity_by_fits(problem: mipdisc.Problem, rule: mipdisc.Rule) -> tuple[np.ndarray, int]:
    """The flippable rows and the number of fits, from a `fit` for each point that no rule has yet flipped."""
    rows, wrong = len(problem.X), problem.wrong(rule)
    flippable, fits = np.zeros(rows, dtype=bool), 0
    for row in np.unique(problem.X, axis=0, return_index=True)[1]:
        if not flippable[row]:
            X = pd.DataFrame(np.vstack([problem.X, problem.X[row]]), columns=problem.features)
            y = np.append(problem.y, problem.y[row] == wrong[row]).astype(int)
            result = mipdisc.fit(X, y, sample_weight=np.append(np.ones(rows), rows), time_limit=None)
            fits += 1
            if result.errors <= wrong.sum() + SLACK * rows:
                flippable |= problem.wrong(result.rule) != wrong
    return flippable, fits


def frontier_row(problem: mipdisc.Problem, repeats: int) -> list[object]:
    points, seconds = timed(mipdisc.frontier, problem, time_limit=None, repeats=repeats)
    (others, fits), slow = timed(frontier_by_fits, problem, repeats=repeats)
    assert set(zip(points.false_positives, points.false_negatives, strict=True)) <= others
    assert points.edge_proved.all()
    return [len(points), seconds, fits, slow, seconds / slow]


def ambiguity_row(problem: mipdisc.Problem, repeats: int) -> list[object]:
    rule = mipdisc.fit(problem).rule
    rows, seconds = timed(mipdisc.ambiguity, problem, rule, SLACK, time_limit=None, repeats=repeats)
    (flippable, fits), slow = timed(ambiguity_by_fits, problem, rule, repeats=1)
    assert rows.flippable.tolist() == flippable.tolist()
    return [f"{flippable.mean():.1%}", seconds, fits, slow, seconds / slow]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["iris", "haberman", "ndc_c"], help="names or CSV files")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["frontier", "ambiguity"])
    arguments = parser.parse_args()
    problems = {}
    for name in arguments.tables:
        cells = pd.read_csv(name) if Path(name).is_file() else None  # with its classes in the column "label"
        problem = (
            table(name) if cells is None else mipdisc.Problem(cells.drop(columns="label"), cells["label"])
        )
        problems[Path(name).name.partition(".")[0]] = problem
    warm_up()
    analyses = {"frontier": ("Points", frontier_row), "ambiguity": ("Flippable", ambiguity_row)}
    for found, measure in [analyses[arguments.only]] if arguments.only else analyses.values():
        print(markdown(["Table", found, "Seconds", "Fits", "Their seconds", "Ratio"], []))
        for name, problem in problems.items():  # a row is printed at once, since a loop of fits can be long
            print(markdown([], [[name, *measure(problem, arguments.repeats)]]).splitlines()[-1], flush=True)
        print()


if __name__ == "__main__":
    main()
