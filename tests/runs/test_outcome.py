"""The judge of bounds and the merge of outcomes, with no engine."""

import pytest

from mipdisc import MipdiscWarning, Problem
from mipdisc.bounds import Bound, Scope, true_bound
from mipdisc.run_log import RunLog
from mipdisc.runs.outcome import Ending, Outcome, conclude, merge

PROBLEM = Problem([[0], [1], [2], [3], [4], [5]], [0, 0, 1, 0, 1, 1], sample_weight=[2] * 6)
GOOD, POOR = PROBLEM.rule([([1], 1.5, True)], False), PROBLEM.rule([], True)  # 2 and 6 errors


@pytest.mark.parametrize(
    ("bound", "true"),
    [
        (Bound(4), 4),
        (Bound(2.3, tolerance=0.1), 4),
        (Bound(2.05, tolerance=0.1), 2),
        (Bound(4, Scope.MODEL), 0),
        (Bound(4, Scope.PART), 0),
        (Bound(4, doubts=("Why.",)), 0),
        (Bound(4, doubts=("Why.",), verified=2), 2),
    ],
)
def test_only_an_undoubted_bound_on_the_whole_family_is_true(bound, true):
    log = RunLog()
    assert true_bound(PROBLEM, bound, log) == true
    assert log.warnings == list(bound.doubts)


def test_a_merge_keeps_the_better_rule_the_higher_true_bound_and_the_later_ending():
    first = Outcome(rule=GOOD, ending=Ending.STOPPED, bound=Bound(2), solver="cbc", nodes=3, model_bound=2)
    second = Outcome(rule=POOR, ending=Ending.TIME_LIMIT, bound=Bound(6, Scope.MODEL), solver="cbc", nodes=4)
    merged = merge(PROBLEM, first, second)
    assert (merged.rule, merged.bound, merged.ending) == (GOOD, Bound(2), Ending.TIME_LIMIT)
    assert (merged.nodes, merged.model_bound) == (7, 2)
    assert conclude(PROBLEM, merged, RunLog()).status == "optimal"


def test_a_bound_above_a_real_rule_is_discarded():
    with pytest.warns(MipdiscWarning, match="numerically false"):
        result = conclude(PROBLEM, Outcome(rule=GOOD, ending=Ending.HEURISTIC, bound=Bound(4)), RunLog())
    assert (result.status, result.lower_bound, result.errors) == ("stopped", 0, 2)
    assert type(result.status) is str
