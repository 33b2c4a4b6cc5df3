"""Solve a model file through a Pyomo interface.

The model is rebuilt from the file, so these solvers get the same rows, scale and cutoff as the others, and
the user's own model is never in their hands.
"""

import time
from collections.abc import Mapping
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any, TypedDict

import highspy
import pyomo.environ as pyo
from pyomo.common.gc_manager import PauseGC
from pyomo.core.expr import LinearExpression, MonomialTermExpression, identify_variables

from mipdisc.solvers.adapter import INFINITE, START, Answer, Termination, read_pairs
from mipdisc.solvers.matrix import Matrix
from mipdisc.solvers.pyomo_solvers.interface import Interface, Reply

INTERRUPTED = "interrupted"
SHORTEST = 0.01  # seconds; to some solvers a limit of 0 means none
TERMINATIONS = {
    **dict.fromkeys(("optimal", "globallyOptimal"), Termination.OPTIMAL),
    "infeasible": Termination.INFEASIBLE,
    **dict.fromkeys(("maxTimeLimit", "intermediateNonInteger"), Termination.TIME_LIMIT),
    **dict.fromkeys(
        ("feasible", "maxIterations", "maxEvaluations", "minFunctionValue", INTERRUPTED),
        Termination.OTHER_LIMIT,
    ),
}


class Orders(TypedDict):
    """A `SolveRequest` as plain values. `ends` is on the clock of `time.time`, which processes share."""

    model: str
    ends: float | None
    settings: dict[str, float]
    options: dict[str, Any]
    has_start: bool
    tee: bool


def solve_file(interface: Interface, orders: Orders) -> Answer:
    path, ends = Path(orders["model"]), orders["ends"]
    matrix = Matrix(path)
    with PauseGC():
        model = _rebuilt(matrix)
    variables = dict(zip(matrix.names, model.x.values(), strict=True))
    if orders["has_start"]:
        start = read_pairs(path.with_name(START).read_text(encoding="utf-8").splitlines()[1:])
        for name, variable in variables.items():
            variable.set_value(start[name], skip_validation=True)
    settings = {**orders["settings"], "seconds": ends and max(SHORTEST, ends - time.time())}
    if interface.vendor == "highs":  # it ends with no answer if an earlier solve had other threads
        highspy.Highs.resetGlobalScheduler(True)
    try:
        reply = interface.solve(model, settings, orders["options"], orders["has_start"], orders["tee"])
    except Exception as error:  # each solver has its own, for a licence, a size limit or an option
        return Answer(Termination.FAILED, " ".join(f"{type(error).__name__}: {error}".split()))
    return _answer(reply, model, variables, orders["settings"]["gap"])


def _answer(reply: Reply, model: Any, variables: Mapping[str, Any], gap: float) -> Answer:
    condition = INTERRUPTED if reply.condition in ("userInterrupt", "resourceInterrupt") else reply.condition
    termination = TERMINATIONS.get(condition, Termination.UNKNOWN)
    costly = identify_variables(model.objective.expr)
    if condition == "infeasibleOrUnbounded" and all(None not in v.bounds for v in costly):
        termination = Termination.INFEASIBLE
    bound, count = _finite(reply.bound), _finite(reply.nodes)
    nodes = None if count is None or count < 0 else int(count)
    if not reply.has_solution or termination is Termination.INFEASIBLE:
        return Answer(termination, condition, None, bound, nodes)
    for variable in variables.values():
        if variable.value is None:  # it is in no row, so the solver never saw it
            variable.set_value(0.0 if variable.lb is None else variable.lb, skip_validation=True)
    if termination is Termination.OPTIMAL and any(variable.is_integer() for variable in variables.values()):
        # Pyomo also calls a stop at a gap optimal.
        has_gap = gap > 0 if bound is None else pyo.value(model.objective) - bound > 1e-6
        termination = Termination.GAP if has_gap else termination
    values = {name: float(variable.value) for name, variable in variables.items()}
    return Answer(termination, condition, values, bound, nodes)


def _rebuilt(matrix: Matrix) -> Any:
    model, lp = pyo.ConcreteModel(), matrix.lp
    model.x = pyo.Var(range(lp.num_col_))
    x = list(model.x.values())
    for variable, kind in zip(x, lp.integrality_, strict=False):  # an LP lists no kinds
        variable.domain = pyo.Integers if kind == highspy.HighsVarType.kInteger else pyo.Reals
    for variable, low, high in zip(x, lp.col_lower_, lp.col_upper_, strict=True):
        variable.bounds = _finite(low), _finite(high)
        if variable.is_integer() and (low, high) == (0, 1):
            variable.domain = pyo.Binary
    rows: list[list[Any]] = [[] for _ in range(lp.num_row_)]
    indices, values = lp.a_matrix_.index_, lp.a_matrix_.value_
    for variable, (first, last) in zip(x, pairwise(lp.a_matrix_.start_), strict=True):
        for entry in range(first, last):
            rows[indices[entry]].append(MonomialTermExpression((values[entry], variable)))
    model.rows = pyo.ConstraintList()
    for terms, low, high in zip(rows, lp.row_lower_, lp.row_upper_, strict=True):
        body = LinearExpression(terms or [MonomialTermExpression((0.0, x[0]))])
        model.rows.add(body == low if low == high else (_finite(low), body, _finite(high)))
    costs = [MonomialTermExpression((float(c), v)) for c, v in zip(lp.col_cost_, x, strict=True) if c]
    products = sum(float(q) * x[i] * x[j] for (i, j), q in matrix.quadratic.todok().items())
    model.objective = pyo.Objective(expr=LinearExpression([lp.offset_, *costs]) + products)
    for number, (level, columns) in enumerate(matrix.ordered_sets):
        members = [matrix.places[name] for name in columns]
        order = {member: place for place, member in enumerate(members, start=1)}
        ordered_set = pyo.SOSConstraint(var=model.x, index=members, weights=order, sos=level)
        model.add_component(f"sos{number}", ordered_set)
    return model


def _finite(number: Any) -> float | None:
    return float(number) if isinstance(number, Real) and abs(float(number)) < INFINITE else None
