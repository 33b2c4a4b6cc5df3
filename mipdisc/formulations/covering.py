"""The covering model of combinatorial Benders decomposition (Codato and Fischetti, 2006). It has no big-M.

    z       1 for a wrong row; equal rows of one class are merged

    minimise    sum c_i z_i
    subject to  sum of z_i over K >= 1      for every conflict K: a set of rows that no plane gets all right

There are far too many conflicts to list, so the model starts with a few, and `solve` adds those that a
solution violates: as lazy rows on SCIP, and in rounds on any other solver. The model has no plane. The rule
is the plane that gets the rows with z = 0 right by the widest margin.

Codato and Fischetti take their conflicts from infeasible subsystems of a big-M model's rows. Ours are the
same sets, found by the LP of `geometry/conflict_lp.py`.
"""

import pyomo.environ as pyo

from mipdisc.bounds import Scope
from mipdisc.formulations.kit.algebra import Model, add_common_names, minimise_errors
from mipdisc.formulations.kit.builder import finish, formulation
from mipdisc.formulations.kit.sample import sample_of
from mipdisc.formulations.kit.scaling import whitened
from mipdisc.problem import Problem


@formulation("covering", for_proofs=True, is_lazy=True)
def build_covering(problem: Problem, *, cuts: bool = True) -> Model:
    """The model of one plane that has only a binary for each row, and gets its conflicts as needed.

    Args:
        problem: The table and its weights.
        cuts: Whether to begin with the conflicts that raise the root bound, or with none.
    """
    problem.require_two_classes("covering")
    sample = sample_of(problem, whitened, merge=True)
    model = pyo.ConcreteModel("covering")
    model.z = pyo.Var(sample.rows, domain=pyo.Binary)
    minimise_errors(model, sample, model.z)
    add_common_names(model, sample, [([0.0] * len(sample.coordinates), 0.0)], model.z)
    return finish(model, sample, scope=Scope.FAMILY)
