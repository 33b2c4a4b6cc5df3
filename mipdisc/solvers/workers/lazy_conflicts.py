"""A constraint handler that gives SCIP the conflicts of the formulation `covering` as it needs them."""

from typing import Any

import numpy as np
import pyscipopt
from pyscipopt import SCIP_PARAMSETTING, SCIP_RESULT

from mipdisc.arrays import Ints
from mipdisc.geometry.conflicts import violated_conflicts

CUTS_A_CALL = 50
LAST = -2_000_000  # the handler's priority, so that it sees only whole solutions that keep the other rows


def add_lazy_conflicts(scip: pyscipopt.Model, path: str, seed: int) -> None:
    """The file has the unit vector of each of the model's rows, and the name of that row's binary."""
    with np.load(path) as saved:
        by_name = {variable.name: variable for variable in scip.getVars()}
        handler = ConflictHandler(saved["rows"], [by_name[name] for name in saved["names"]], seed)
    scip.includeConshdlr(
        handler, "conflicts", "conflicts", enfopriority=LAST, chckpriority=LAST, sepafreq=1, needscons=False
    )
    # Both would draw conclusions from the rows that SCIP has seen so far, as if there were no others.
    scip.setParams({"misc/usesymmetry": 0, "misc/allowstrongdualreds": False})
    # The LPs grow with the cuts. SCIP's own cuts, many rounds at a node and strong branching then cost more
    # time than they save.
    scip.setSeparating(SCIP_PARAMSETTING.OFF)
    scip.setParams({"separating/maxrounds": 2, "branching/pscost/priority": 10**6})


class ConflictHandler(pyscipopt.Conshdlr):
    """It rejects a whole solution whose right rows conflict, and cuts off fractional solutions too."""

    def __init__(self, rows: np.ndarray, binaries: list[Any], seed: int) -> None:
        self.rows, self.binaries, self.rng = rows, binaries, np.random.default_rng(seed)

    def conscheck(self, constraints: Any, solution: Any, *_: object) -> dict[str, Any]:
        is_violated = self._violated(solution, most=1, whole=True)
        return {"result": SCIP_RESULT.INFEASIBLE if is_violated else SCIP_RESULT.FEASIBLE}

    def consenfolp(self, *_: object) -> dict[str, Any]:
        found = self._violated(None, CUTS_A_CALL, whole=True)
        for conflict in found:
            self.model.addCons(pyscipopt.quicksum(self.binaries[i] for i in conflict) >= 1, removable=True)
        return {"result": SCIP_RESULT.CONSADDED if found else SCIP_RESULT.FEASIBLE}

    def consenfops(self, *_: object) -> dict[str, Any]:
        return self.consenfolp()

    def conssepalp(self, *_: object) -> dict[str, Any]:
        scip, result = self.model, SCIP_RESULT.DIDNOTFIND
        for conflict in self._violated(None, CUTS_A_CALL, whole=False):
            cut = scip.createEmptyRowUnspec(lhs=1.0, local=False)
            for i in conflict:
                scip.addVarToRow(cut, scip.getTransformedVar(self.binaries[i]), 1.0)
            is_infeasible = scip.addCut(cut)
            scip.addPoolCut(cut)
            scip.releaseRow(cut)
            if is_infeasible:
                return {"result": SCIP_RESULT.CUTOFF}
            result = SCIP_RESULT.SEPARATED
        return {"result": result}

    def conslock(self, constraint: Any, kind: Any, positive: int, negative: int) -> None:
        """Lowering any binary can violate a conflict, which SCIP's presolve must know."""
        for variable in self.binaries:
            self.model.addVarLocks(self.model.getTransformedVar(variable), positive, negative)

    def _violated(self, solution: Any, most: int, *, whole: bool) -> list[Ints]:
        values = np.array([self.model.getSolVal(solution, variable) for variable in self.binaries])
        return violated_conflicts(self.rows, values.round() if whole else values.clip(0, 1), most, self.rng)
