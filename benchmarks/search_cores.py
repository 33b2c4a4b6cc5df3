"""The search on more cores: measured on this machine's threads, or simulated for a cluster."""

import argparse
import copy
import heapq
import itertools
import sys
import time
from typing import Any

import mipdisc
from benchmarks.common import markdown, warm_up
from benchmarks.search import problem_of
from mipdisc.search.space import Report, Task
from mipdisc.search.workers import Cluster, Workers


class Simulated(Workers):
    """Performs each task here, and reports it when a core of its own would have finished it.

    The driver's CPU time is measured too, and passes on the simulated clock while the cores work.
    """

    longest = Cluster.longest

    def __init__(self, cores: int, latency: float, overhead: float) -> None:
        super().__init__(cores)
        self.latency, self.overhead, self.numbers = latency, overhead, itertools.count()
        self.events: list[tuple[float, Any, Task, Report]] = []
        self.clock, self.since = 0.0, time.process_time()

    def submit(self, task: Any) -> None:
        began = time.process_time()
        number: Any = next(self.numbers)
        self.clock += began - self.since + self.overhead
        report = copy.deepcopy(task).perform()
        self.since = time.process_time()
        heapq.heappush(self.events, (self.clock + self.since - began + self.latency, number, task, report))
        self.running[number] = task

    def finished(self, seconds: float | None) -> list[tuple[Task, Report]]:
        if not self.events:
            return []
        ready, number, task, report = heapq.heappop(self.events)
        now = time.process_time()
        self.clock, self.since = max(self.clock + now - self.since, ready), now
        del self.running[number]
        return [(task, report)]

    def close(self) -> list[tuple[Task, Report]]:
        return []


def simulated(problem: mipdisc.Problem, start: mipdisc.Rule, workers: Simulated) -> tuple[float, int]:
    result = mipdisc.fit(problem, warm_start=start, budget=0, client=workers, time_limit=None)
    return workers.clock, result.nodes or 0


def measured(problem: mipdisc.Problem, start: mipdisc.Rule, jobs: int) -> tuple[float, int]:
    result = mipdisc.fit(problem, warm_start=start, budget=0, jobs=jobs, time_limit=None)
    return result.seconds, result.nodes or 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", default="cleveland")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--simulate", action="store_true")
    parser.add_argument(
        "--latency", type=float, default=0.005, help="simulated seconds for a task's round trip"
    )
    parser.add_argument("--overhead", type=float, default=0.001, help="simulated scheduler's seconds a task")
    options = parser.parse_args()
    warm_up()
    problem = problem_of(options.table)
    start = mipdisc.vns(problem).rule
    assert start
    runs = []
    for cores in options.cores:
        if options.simulate:
            runs.append(simulated(problem, start, Simulated(cores, options.latency, options.overhead)))
        else:
            runs.append(measured(problem, start, cores))
        print(cores, *runs[-1], file=sys.stderr)
    rows = [[n, f"{nodes:,}", s, runs[0][0] / s] for n, (s, nodes) in zip(options.cores, runs, strict=True)]
    print(markdown(["Cores", "Nodes", "Simulated s" if options.simulate else "Seconds", "Speed-up"], rows))


if __name__ == "__main__":
    main()
