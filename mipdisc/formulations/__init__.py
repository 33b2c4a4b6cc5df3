"""The Pyomo models. Each file has the builder of one formulation, which `mipdisc.build` calls by its name.

A builder takes a `Problem` and returns a plain Pyomo model, and its docstring gives the algebra. Read `lw.py`
first, and then `strong.py`, the default. The parts that builders share are in `kit/`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mipdisc.formulations import kit
from mipdisc.formulations.covering import build_covering
from mipdisc.formulations.gehrlein import build_gehrlein
from mipdisc.formulations.glen import build_glen
from mipdisc.formulations.glover import build_glover1
from mipdisc.formulations.hard_margin import build_hard_margin
from mipdisc.formulations.kit.edit_reader import declare_valid
from mipdisc.formulations.lw import build_lw, build_lwtight
from mipdisc.formulations.oct import build_oct
from mipdisc.formulations.ramp import build_ramp
from mipdisc.formulations.rlp import build_rlp
from mipdisc.formulations.slim import build_slim
from mipdisc.formulations.sps import build_sps
from mipdisc.formulations.strong import build_strong

if TYPE_CHECKING:
    from mipdisc.exchange.plain_pyomo import add_cutoff, load_rule, read_rule

__all__ = [
    "add_cutoff",
    "build_covering",
    "build_gehrlein",
    "build_glen",
    "build_glover1",
    "build_hard_margin",
    "build_lw",
    "build_lwtight",
    "build_oct",
    "build_ramp",
    "build_rlp",
    "build_slim",
    "build_sps",
    "build_strong",
    "declare_valid",
    "kit",
    "load_rule",
    "read_rule",
]


def __getattr__(name: str) -> Any:
    """The functions for plain Pyomo solve small LPs, so they live in a later layer than the builders."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("mipdisc.exchange.plain_pyomo"), name)


def __dir__() -> list[str]:
    return __all__
