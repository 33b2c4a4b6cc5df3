"""A formulation that takes several models is closed when each is solved or has no solution."""

import pyomo.environ as pyo

import mipdisc
from tests import brute
from tests.mips import clouds, only, quietly


@quietly
@only("cbc", "glpk")
def test_a_face_without_a_solution_does_not_leave_the_run_open(solver):
    def without_x0(model):
        model.mine = pyo.Constraint(expr=model.weight["x0"] == 0)

    X, y = clouds(5, rows=16, shift=1.5)
    faces = {"2n": {"formulation": "lwtight", "split": True}}
    (run,) = mipdisc.compare({"t": (X, y)}, faces, solver, "cold", constrain=without_x0).itertuples()
    assert (run.status, run.lower_bound) == ("optimal_for_model", 0)
    assert run.errors == run.model_bound == brute.best_plane(X[:, 1:], y)


def test_the_cuts_that_fit_adds_are_not_taken_for_edits():
    problem = mipdisc.Problem(*clouds(0, rows=20))
    cut, uncut = (mipdisc.fit(problem, cuts=cuts, warm_start=False).model_size for cuts in (True, False))
    assert cut.constraints - uncut.constraints == len(mipdisc.build(problem).conflict) > 0
