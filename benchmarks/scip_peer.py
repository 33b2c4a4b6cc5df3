"""The fastest free peer that we know: SCIP's indicator model, with its own conflict cuts switched on."""

import time
from typing import Any

import numpy as np
import pyscipopt

from benchmarks.common import table


def scip_indicators(name: str, cap: float) -> dict[str, Any]:
    """Free weights and margin 1 on features in [0, 1]. A proof counts if its plane is real."""
    problem, began = table(name), time.process_time()
    spans = np.ptp(problem.X, axis=0)
    points = (problem.X - problem.X.min(axis=0)) / np.where(spans > 0, spans, 1.0)
    rows = np.column_stack([points, -np.ones(len(points))]) * np.where(problem.y, 1.0, -1.0)[:, None]
    model = pyscipopt.Model()
    model.hideOutput()
    plane = [model.addVar(lb=None) for _ in rows.T]
    for row in rows.tolist():
        wrong = model.addVar(vtype="B", obj=1.0)
        score = pyscipopt.quicksum(value * weight for value, weight in zip(row, plane, strict=True))
        model.addConsIndicator(-score <= -1, wrong, activeone=False)
    model.setParam("constraints/indicator/sepaalternativelp", True)
    model.setParam("constraints/indicator/sepafreq", 1)
    model.setParam("timing/clocktype", 1)  # so that the cap is on processor time
    model.setParam("limits/time", cap)
    model.optimize()
    errors = int((rows @ [model.getVal(weight) for weight in plane] <= 0).sum())
    proved = model.getStatus() == "optimal" and errors == round(model.getObjVal())
    return {
        "cpu_seconds": time.process_time() - began,
        "errors": errors,
        "lower_bound": model.getDualbound(),
        "status": "optimal" if proved else model.getStatus() + " without a true proof",
    }
