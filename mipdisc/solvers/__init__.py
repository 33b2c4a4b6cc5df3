"""The MIP solvers, behind one vocabulary.

`writer.py` turns a Pyomo model into a file, and `supervisor.py` runs a solver on that file in a process of
its own. An `Adapter` says how to call one solver and how to read its output. Read `adapter.py` first.
"""

from collections.abc import Mapping
from typing import Any

from mipdisc.errors import InputError, MissingDependencyError
from mipdisc.solvers.adapter import Adapter
from mipdisc.solvers.cbc import Cbc
from mipdisc.solvers.embedded import Highs, Scip
from mipdisc.solvers.glpk import Glpk

ADAPTERS: dict[str, Adapter] = {adapter.name: adapter for adapter in (Highs(), Cbc(), Glpk(), Scip())}


def available() -> list[tuple[str, str | None, str]]:
    """Each MIP solver's name, its version or None if it is missing, and how to install it."""
    return [(adapter.name, adapter.version(), adapter.install) for adapter in ADAPTERS.values()]


def adapter_for(solver: Any) -> Adapter:
    """One of our adapters by name or, for any other name or an object, the one that goes through Pyomo."""
    if isinstance(solver, str):
        if solver == "builtin":
            raise InputError("the builtin solver needs no model: call fit, or name a MIP solver")
        if solver in ("auto", *ADAPTERS):
            return ADAPTERS["highs" if solver == "auto" else solver]
    from mipdisc.solvers.pyomo_solvers.adapter import PyomoSolver  # Pyomo takes a second to import

    return PyomoSolver(solver)


def require_ready(adapter: Adapter, options: Mapping[str, Any]) -> None:
    """The solver must be installed, and no raw option may be a cutoff."""
    if adapter.version() is None:
        raise MissingDependencyError(f"the solver {adapter.name} is not installed: {adapter.install}")
    for option in options:
        stem = option.lstrip("-").lower()
        if stem.startswith(adapter.cutoff_options):
            raise InputError(f"the option {option} would make the solver's bound false: use warm_mode cutoff")
