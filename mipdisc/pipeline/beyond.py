"""What `fit` does for trees and side constraints where a MIP is of little or no use."""

from dataclasses import replace

from mipdisc.pipeline.builtin import run_builtin
from mipdisc.pipeline.heuristic import Heuristic
from mipdisc.pipeline.outcome import Outcome, better, ending_of
from mipdisc.problem import Problem
from mipdisc.rule import Rule
from mipdisc.watch import Watch

IDLE_RUNS = 2  # runs of the heuristic in a row that find nothing, after which it gives up


def unconstrained_bound(problem: Problem, watch: Watch, heuristic: Heuristic, start: Rule | None) -> Outcome:
    """Search without the side constraints. The bound holds under them; the rule counts if it keeps them."""
    free = run_builtin(
        problem.unconstrained(),
        watch.aside(),
        start=start,
        warm=True,
        seed=heuristic.seed,
        budget=heuristic.budget,
        jobs=heuristic.jobs,
        gap=0.0,
        certificate=None,
        checkpoint=None,
        client=None,
    )
    admitted = free.rule if free.rule and problem.admits(free.rule) else None
    return replace(free, rule=better(problem, start, admitted))


def keep_improving(problem: Problem, watch: Watch, heuristic: Heuristic, rule: Rule | None) -> Outcome:
    """Run the heuristic from fresh seeds, with a budget that doubles, while that pays and time lasts."""
    watch.report(message="A proof is out of reach for this table, so the time goes to a better rule.")
    idle = 0
    while idle < IDLE_RUNS and not watch.expired:
        heuristic = replace(heuristic, seed=heuristic.seed + 1, budget=2 * heuristic.budget)
        best = better(problem, rule, heuristic.run(problem, watch, rule).rule)
        rule, idle = best, idle + 1 if best is rule else 0
    ending = ending_of(watch, "stopped")
    return Outcome(
        rule=rule, ending=ending, stop_reason="a proof is out of reach" if ending == "stopped" else None
    )
