"""Make `SolverFactory("mipdisc")` known to Pyomo, whichever of the two packages is imported first.

Pyomo has no entry point for solvers, and `import mipdisc` must not import Pyomo, which takes a second. So if
Pyomo is not loaded yet, we wait for its module of solver factories to be imported.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

FACTORIES = "pyomo.opt.base.solvers"


def register_solver() -> None:
    if FACTORIES in sys.modules:
        _register(sys.modules[FACTORIES])
    else:
        sys.meta_path.insert(0, _AfterImport())


def _register(factories: ModuleType) -> None:
    def builtin_solver(**options: Any) -> Any:
        return import_module("mipdisc.exchange.solver_factory").BuiltinSolver(**options)

    factories.SolverFactory.register("mipdisc", doc="mipdisc's exact search, for its own models")(
        builtin_solver
    )


class _AfterImport:
    """An import hook that finds no module of its own, and adds one step to the loading of Pyomo's."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == FACTORIES else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                _register(module)

            spec.loader.exec_module = execute_and_register  # type: ignore[method-assign]
        return spec
