"""The choice of cutoffs, on made-up proofs whose work is a known function of the cutoff."""

import math
from types import SimpleNamespace

import pytest

from mipdisc.search.ladder import Ladder
from mipdisc.search.proof import Proof

BEST = 200.0
STATE = SimpleNamespace(best=BEST, goal=BEST, guide=SimpleNamespace(wrong_rows=BEST))


def climbed(work_of, work, step=1.0):
    """The bounds that a ladder proves with this much work, if it is asked after every 500th of it."""
    ladder, bounds, task = Ladder(0.0, step), [0.0], work / 500
    for left in (work - task * done for done in range(500)):
        if ladder.rung:
            ladder.ease(bounds[-1], left)
        else:
            ladder.rung = Proof(ladder.next_cutoff(STATE, bounds[-1], left), [], [])
        rung = ladder.rung
        rung.work = min(rung.work + task, max(rung.work, work_of(rung.cutoff)))
        if rung.work >= work_of(rung.cutoff):
            rung.bound = rung.cutoff
            ladder.complete(bounds[-1])
            bounds.append(rung.cutoff)
    return bounds


GROWTHS = {
    "exponential": lambda cutoff: 1e5 * math.exp(cutoff / 9),
    "power": lambda cutoff: 1e7 * (215 / max(215 - cutoff, 1)) ** 6,
    "cliff": lambda cutoff: 1e7 * math.exp(max(cutoff - 110, 0) / 2),
}


@pytest.mark.parametrize("growth", GROWTHS)
@pytest.mark.parametrize("work", [3e9, 2e10, 1e11])
def test_the_last_bound_is_at_least_that_of_one_proof_with_a_tenth_of_the_work(growth, work):
    work_of = GROWTHS[growth]
    assert work_of(climbed(work_of, work)[-1] + 1) > work / 10


@pytest.mark.parametrize("step", [0.25, 1.0, 7.0])
def test_each_rung_raises_the_bound_by_whole_steps(step):
    bounds = climbed(GROWTHS["exponential"], 1e11, step)
    assert len(bounds) > 3
    assert bounds == sorted(set(bounds))
    assert all((bound / step).is_integer() for bound in bounds)
