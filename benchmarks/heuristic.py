"""The default heuristic on the named tables: beside the best known values, the paper's VNS, and as trees.

Times are CPU seconds of the whole call, so a busy machine changes them little.
"""

import argparse
import math
import statistics
import time
from typing import Any, NamedTuple

import mipdisc
from benchmarks.common import BEST, geometric_mean, markdown, table, warm_up
from mipdisc.result import Progress

TREE_TABLES = ("cancer", "echocardiogram", "glass_windows", "iris", "pima", "haberman", "bupa")


class Run(NamedTuple):
    errors: float
    seconds: float
    trail: list[tuple[float, float]]  # CPU seconds and incumbent

    def seconds_to(self, errors: float) -> float:
        return next((when for when, incumbent in self.trail if incumbent <= errors), math.inf)


def timed(problem: mipdisc.Problem, **options: Any) -> Run:
    trail, began = [], time.process_time()

    def note(progress: Progress) -> None:
        if progress.incumbent is not None:
            trail.append((time.process_time() - began, progress.incumbent))

    errors = mipdisc.vns(problem, progress=note, **options).errors
    assert errors is not None
    return Run(errors, time.process_time() - began, trail)


def spread(runs: list[Run]) -> str:
    least, most = min(run.errors for run in runs), max(run.errors for run in runs)
    return f"{least:g}" if least == most else f"{least:g} to {most:g}"


def planes(seeds: int) -> None:
    rows, to_end, to_value, losses = [], [], [], 0
    for name, best in BEST.items():
        problem = table(name)
        ours = [timed(problem, seed=seed) for seed in range(seeds)]
        theirs = [timed(problem, seed=seed, method="paper") for seed in range(seeds)]
        pairs = list(zip(ours, theirs, strict=True))
        losses += sum(walk.errors > paper.errors for walk, paper in pairs)
        matched = geometric_mean(walk.seconds_to(paper.errors) for walk, paper in pairs)
        paper_seconds = geometric_mean(paper.seconds for paper in theirs)
        to_end.append(paper_seconds / matched)
        to_value.append(geometric_mean(paper.seconds_to(paper.errors) for paper in theirs) / matched)
        walk_cells = sum(run.errors <= best for run in ours), statistics.median(run.seconds for run in ours)
        rows.append([name, best, *walk_cells, spread(theirs), paper_seconds, 1e3 * matched, to_end[-1]])
    headers = ["Table", "Best known", f"Seeds of {seeds} that reach it", "Seconds", "Paper's VNS: errors"]
    print(markdown([*headers, "Its seconds", "Milliseconds to match it", "Ratio"], rows))
    print(f"\nRuns worse than the paper's VNS on the same seed: {losses}")
    print(f"Its final value is reached {geometric_mean(to_end):.0f} times sooner than it ends,")
    print(f"and {geometric_mean(to_value):.0f} times sooner than it first has that value (geometric means)\n")


def trees(seeds: int) -> None:
    rows = []
    for name in TREE_TABLES:
        row: list[object] = [name, BEST[name]]
        for depth in (2, 3):
            runs = [timed(table(name), depth=depth, seed=seed) for seed in range(seeds)]
            row += [spread(runs), statistics.median(run.seconds for run in runs)]
        rows.append(row)
    print(markdown(["Table", "One plane", "Depth 2", "Seconds", "Depth 3", "Seconds"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="for one plane; 0 skips that part")
    parser.add_argument("--tree-seeds", type=int, default=3, help="for trees; 0 skips that part")
    arguments = parser.parse_args()
    warm_up()
    timed(table("iris"), method="paper")
    if arguments.seeds:
        planes(arguments.seeds)
    if arguments.tree_seeds:
        trees(arguments.tree_seeds)


if __name__ == "__main__":
    main()
