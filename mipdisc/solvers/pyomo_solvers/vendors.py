"""What each solver calls the settings that all of them share."""

from typing import NamedTuple

from mipdisc.solvers.adapter import Feature


class OptionNames(NamedTuple):
    seconds: str | None = None
    gap: str | None = None
    seed: str | None = None
    threads: str | None = None


VENDORS = {
    "baron": OptionNames("MaxTime", "EpsR", None, "threads"),
    "cbc": OptionNames("sec", "ratioGap", "randomCbcSeed", "threads"),
    "cplex": OptionNames("timelimit", "mip_tolerances_mipgap", "randomseed", "threads"),
    "glpk": OptionNames("tmlim", "mipgap", "seed", None),
    "gurobi": OptionNames("TimeLimit", "MIPGap", "Seed", "Threads"),
    "highs": OptionNames("time_limit", "mip_rel_gap", "random_seed", "threads"),
    "mosek": OptionNames(
        "dparam.optimizer_max_time", "dparam.mio_tol_rel_gap", "iparam.mio_seed", "iparam.num_threads"
    ),
    "scip": OptionNames("limits/time", "limits/gap", "randomization/randomseedshift", "lp/threads"),
    "xpress": OptionNames("timelimit", "miprelstop", "randomseed", "threads"),
}

# Any other solver is given the model, and what it cannot take it refuses in its own words.
FEATURES: dict[str | None, frozenset[Feature]] = {
    "cbc": frozenset({Feature.SOS}),
    "glpk": frozenset(),
    "highs": frozenset({Feature.QP}),
    "mosek": frozenset({Feature.QP, Feature.MIQP}),
}


def vendor_of(solver: object) -> str | None:
    """The solver behind a Pyomo interface, from the names of its classes."""
    classes = " ".join(kind.__name__.lower() for kind in type(solver).__mro__)
    return next((vendor for vendor in VENDORS if vendor in classes), None)


def spelled(vendor: str | None, setting: str, value: float) -> float:
    """A setting's value as this solver needs it."""
    if (vendor, setting) == ("glpk", "seconds"):
        return max(1, round(value))
    if (vendor, setting) == ("cbc", "seed"):
        return value + 1  # 0 means the clock
    return min(value, 64) if (vendor, setting) == ("scip", "threads") else value
