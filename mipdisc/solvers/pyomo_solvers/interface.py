"""One solve by an object from `pyomo.environ.SolverFactory`, with our settings in the solver's words."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from numbers import Real
from typing import Any, NamedTuple

import pyomo.environ as pyo

from mipdisc.solvers.pyomo_solvers.vendors import VENDORS, OptionNames, spelled, vendor_of

# Pyomo's newer solvers keep some settings in a `config`, beside their raw options.
CONFIG_NAMES = {"seconds": ("time_limit",), "gap": ("rel_gap", "mip_gap"), "threads": ("threads",)}
START_SWITCH = "warmstart_discrete_vars"  # in the config of those that take no `warmstart` argument


class Reply(NamedTuple):
    """How a solve ended, in Pyomo's words. If it has a solution, that is in the model's variables."""

    condition: str
    has_solution: bool
    bound: Any
    nodes: Any


class Interface:
    """A Pyomo solver object. A solve leaves the object's settings as they were."""

    def __init__(self, solver: Any) -> None:
        self.solver, self.vendor = solver, vendor_of(solver)
        self.option_names = VENDORS.get(self.vendor or "", OptionNames())._asdict()

    @property
    def takes_start(self) -> bool:
        is_capable = getattr(self.solver, "warm_start_capable", None)
        return START_SWITCH in self._config or bool(is_capable and is_capable())

    def is_available(self) -> bool:
        return bool(self.solver.available(exception_flag=False))

    def takes(self, setting: str) -> bool:
        return bool(self.option_names[setting])

    def solve(
        self, model: Any, settings: Mapping[str, Any], raw: Mapping[str, Any], has_start: bool, tee: bool
    ) -> Reply:
        options = self._options(settings) | dict(raw)
        arguments: dict[str, Any] = {"options": options} if options else {}
        if hasattr(self.solver, "set_instance") and not self._config:  # a classic persistent solver
            self.solver.set_instance(model)
        with self._restoring():
            if START_SWITCH in self._config:
                self._config[START_SWITCH] = has_start
            elif has_start:
                arguments["warmstart"] = True
            results = self.solver.solve(model, load_solutions=False, tee=tee, **arguments)
        said = results.solver
        condition = said.termination_condition.name
        if "by the user" in str(said.termination_message):  # Gurobi's Ctrl-C, which Pyomo files as an error
            condition = "userInterrupt"
        has_solution = len(results.solution) > 0 and len(results.solution(0).variable) > 0
        if has_solution:
            said.status = pyo.SolverStatus.ok  # or Pyomo refuses, or warns of, a solve that was cut short
            model.solutions.load_from(results, default_variable_value=0.0)
        nodes = said.statistics.branch_and_bound.number_of_created_subproblems  # which is 0 after a stop
        if condition != "optimal" or not isinstance(nodes, Real):
            nodes = self._nodes()
        return Reply(condition, has_solution, results.problem.lower_bound, nodes)

    @property
    def _config(self) -> Any:
        return getattr(self.solver, "config", {})

    def _options(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The object's own settings go before ours, but of two time limits the shorter counts."""
        options = dict(getattr(self.solver, "options", {}).items())
        for setting, value in settings.items():
            if not (name := self.option_names[setting]):
                continue
            name = next((own for own in options if own.lower() == name.lower()), name)
            configured = (self._config[key] for key in CONFIG_NAMES.get(setting, ()) if key in self._config)
            own = options.get(name, next(configured, None))
            if own is not None and (setting != "seconds" or value is None or float(own) <= value):
                options[name] = own
            elif value is not None:
                options[name] = spelled(self.vendor, setting, value)
        return options

    @contextmanager
    def _restoring(self) -> Iterator[None]:
        """Pyomo's newest solvers copy the arguments of a solve into their config, and leave them there."""
        config = self._config
        before = config.value() if "solver_options" in config else None
        try:
            yield
        finally:
            if before is not None:
                config.solver_options.reset()
                config.set_value(before)

    def _nodes(self) -> Any:
        """Pyomo's results seldom have the count, so ask the solver's own model, where Pyomo keeps one."""
        with suppress(AttributeError):
            native = self.solver._solver_model
            match self.vendor:
                case "gurobi":
                    return native.NodeCount
                case "highs":
                    return native.getInfo().mip_node_count
                case "cplex":
                    return native.solution.progress.get_num_nodes_processed()
                case "scip":
                    return native.getNTotalNodes()
        return None
