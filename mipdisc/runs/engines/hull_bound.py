"""The engine that bounds convex regions by the convex hulls of the rows."""

from dataclasses import dataclass, replace

from mipdisc.bounds import Bound, true_bound
from mipdisc.clock import not_counted
from mipdisc.deadline import Deadline
from mipdisc.families.planes import ConvexRegion
from mipdisc.rule import Rule
from mipdisc.runs.outcome import Ending, Outcome, StopReason
from mipdisc.runs.question import Question
from mipdisc.runs.steps import Engine


@dataclass(frozen=True)
class HullBound(Engine):
    """A bound for convex regions of any number of planes. On a noisy table it is far above the search's."""

    def run(self, question: Question, incumbent: Rule | None, deadline: Deadline) -> Outcome:
        with not_counted():  # it imports HiGHS
            from mipdisc.search.trees.covering import hull_bound

        problem, family, gap = question.problem, question.family, question.settings.gap
        assert isinstance(family, ConvexRegion)
        with deadline.log.phase("cuts"):
            bound = Bound(hull_bound(problem, family.inside, deadline), tolerance=0.0)
        outcome = Outcome(rule=incumbent, ending=Ending.STOPPED, bound=bound, solver="builtin", nodes=0)
        if gap and incumbent and true_bound(problem, bound) >= (1 - gap) * problem.errors(incumbent):
            return replace(outcome, stop_reason=StopReason.GAP)
        return replace(outcome, ending=Ending.STOPPED.unless_expired(deadline))
