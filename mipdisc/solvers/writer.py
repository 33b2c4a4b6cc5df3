"""Write a Pyomo model as a file that the solvers read alike."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.gc_manager import PauseGC
from pyomo.core.base.label import TextLabeler
from pyomo.opt import WriterFactory

from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.formulations.kit.algebra import Model, Term
from mipdisc.formulations.kit.link import link_of, readout_of
from mipdisc.formulations.kit.readout import Readout
from mipdisc.geometry.conflicts import find_conflicts
from mipdisc.geometry.frame import whiten
from mipdisc.solvers.features import features_of
from mipdisc.solvers.matrix import Matrix

CUTOFF = "cutoff"
TRANSFORMED_BY = {"Disjunction": "gdp.bigm", "LogicalConstraint": "core.logical_to_linear"}
OVERTIME = 0.3  # seconds past the deadline in which a small model is still written
# Readers choke on long names, on letters beyond ASCII, and on names that look like numbers or keywords.
_SAFE = re.compile(r"[A-Za-z][A-Za-z0-9_()]{0,60}")
_RESERVED = re.compile(
    r"(inf|nan|e\d).*|e|m(in|ax)(imi[sz]e|imum)?|st|subject|such|bounds?|free|end|"
    r"gen(erals?)?|bin(ary|aries)?|int(egers?)?|semis?|sos|rhs|ranges|marker",
    re.IGNORECASE,
)


class OutOfTimeError(Exception):
    """The deadline expired before the solver could be given the model."""


@dataclass(frozen=True, eq=False)
class Written:
    """A model's file. Its objective is the model's divided by `scale`, which is negative for a maximum."""

    variables: dict[str, Term]
    names: dict[int, str]  # by the id of the variable
    matrix: Matrix
    readout: Readout
    scale: float


class _Labeler:
    """Short and distinct ASCII names: the model's own where those are safe, and numbers elsewhere.

    Pyomo's writer calls this for every row and column, which makes it the place to check the deadline.
    """

    def __init__(self, readable: bool, deadline: Deadline) -> None:
        self.own = TextLabeler() if readable else None
        self.deadline, self.taken = deadline.within(deadline.remaining).extended(OVERTIME), set[str]()

    def check_time(self) -> None:
        if self.deadline.expired:
            raise OutOfTimeError

    def __call__(self, component: Any) -> str:
        if len(self.taken) % 1000 == 999:
            self.check_time()
        is_cutoff = component.ctype is pyo.Constraint and component.local_name == "mipdisc_cutoff"
        name = CUTOFF if is_cutoff else self.own(component) if self.own else ""
        if not is_cutoff and (not _SAFE.fullmatch(name) or _RESERVED.fullmatch(name) or name == CUTOFF):
            name = f"x{len(self.taken)}"
        while name in self.taken:
            name = f"{name[:50]}_{len(self.taken)}"
        self.taken.add(name)
        return name


def write_model(
    model: Model,
    path: Path,
    deadline: Deadline,
    *,
    scale: float,
    cutoff: tuple[float, float] | None,
    readable: bool,
) -> Written:
    """Write a minimising .lp or .mps file. A cutoff (unit, most) is the row: objective / unit <= most."""
    _require_algebraic(model)
    kind = path.suffix.lower().removeprefix(".")
    labeler = _Labeler(readable, deadline)
    options: dict[str, Any] = {"labeler": labeler}
    if kind == "mps":
        options["skip_objective_sense"] = True  # glpsol refuses the section, and CBC ignores it
    with PauseGC(), _as_handed_over(model, scale, cutoff) as signed_scale:
        try:
            _, symbols = WriterFactory(kind)(model, str(path), _is_written, options)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"the model cannot be written: {' '.join(str(error).split())}") from error
        labeler.check_time()
        if features_of(model):
            _respell(path)
        matrix = Matrix(path, f"c_u_{CUTOFF}_")
        _require_members(model, matrix, symbols)
        labeler.check_time()
        variables = {name: symbols.bySymbol[name] for name in matrix.names if name != "ONE_VAR_CONSTANT"}
        names = {id(variable): name for name, variable in variables.items()}
        readout = readout_of(model, lambda variable: names.get(id(variable)))
    labeler.check_time()
    return Written(variables, names, matrix, readout, signed_scale)


def write_lazy_rows(model: Model, written: Written, path: Path) -> None:
    """What a solver needs to find conflicts itself: each row as a unit vector, and the name of its binary."""
    sample = link_of(model).sample
    points = sample.problem.X[sample.source]
    names = [written.names.get(id(model.wrong[row].expr)) for row in sample.rows]
    # A binary that the user has fixed is not in the file. The rounds find any conflict that this hides.
    is_named = np.array([name is not None for name in names])
    rows = whiten(points).rows(points, sample.positive)
    # Compile the kernel here if need be, since in the solver's process that would count as solving time.
    find_conflicts(rows, np.zeros(1, dtype=np.int64), np.ones(len(rows)))
    np.savez(path, rows=rows[is_named], names=[name for name in names if name])


def _is_written(capability: str) -> bool:
    """Pyomo's writers ask this of each kind of term, and refuse the others by their component's name."""
    return capability != "quadratic_constraint"


def _respell(path: Path) -> None:
    """SCIP cannot read Pyomo's spelling of a square in .lp, or its repeated heading of SOS in .mps."""
    text = path.read_text(encoding="utf-8").replace(" ^ 2\n", "^2\n")
    before, heading, sets = text.partition("\nSOS\n")
    path.write_text(before + heading + sets.replace("\nSOS\n", "\n"), encoding="utf-8")


def _require_algebraic(model: Model) -> None:
    """Disjunctions and logic have no place in a model file until Pyomo has turned them into constraints."""
    for component in model.component_objects(active=True):
        if component.ctype.__name__ in TRANSFORMED_BY and any(part.active for part in component.values()):
            transformation = TRANSFORMED_BY[component.ctype.__name__]
            raise InputError(
                f"{component.name} is a {component.ctype.__name__}, which no solver takes as it is: "
                f'call pyomo.environ.TransformationFactory("{transformation}").apply_to(model) first'
            )


def _require_members(model: Model, matrix: Matrix, symbols: Any) -> None:
    """Pyomo leaves a fixed or unused variable out of the file, and a solver would take it for a new one."""
    for ordered_set in model.component_data_objects(pyo.SOSConstraint, active=True):
        for variable in ordered_set.get_variables():
            if symbols.byObject.get(id(variable)) not in matrix.places:
                raise InputError(
                    f"the SOS constraint {ordered_set.name} has the variable {variable.name}, which is fixed "
                    "or in no other constraint: leave it out, or hold it by its bounds"
                )


@contextmanager
def _as_handed_over(model: Model, scale: float, cutoff: tuple[float, float] | None) -> Iterator[float]:
    """Scale the objective and add the cutoff row, for the length of the block."""
    goals = list(model.component_data_objects(pyo.Objective, active=True))
    if len(goals) != 1:
        raise InputError(f"the model needs one active objective, but has {len(goals)}")
    goal = goals[0]
    scale = scale if goal.is_minimizing() else -scale
    try:
        if scale != 1:
            goal.deactivate()
            model.mipdisc_objective = pyo.Objective(expr=goal.expr / scale)
        if cutoff:
            unit, most = cutoff
            model.mipdisc_cutoff = pyo.Constraint(expr=goal.expr / unit <= most)
        yield scale
    finally:
        goal.activate()
        model.del_component("mipdisc_objective")
        model.del_component("mipdisc_cutoff")
