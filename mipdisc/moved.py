"""Pickles name the module of each class. These aliases open the pickles of classes that have since moved."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_VERDICTS = dict.fromkeys(
    ("Verdict", "CertificateError", "InexactConflictError"), "mipdisc.certificates.verification"
)
_READOUT = "mipdisc.formulations.kit.readout:Readout"

# The old module, and the new home of each of its pickled classes. A new name follows a colon.
MOVED: dict[str, dict[str, str]] = {
    "mipdisc.families.trees": {"ObliqueTrees": "mipdisc.families.oblique_trees"},
    "mipdisc.formulations.kit.readout.planes": {"PlaneReadout": _READOUT},
    "mipdisc.formulations.kit.readout.machines": {"MachineReadout": _READOUT},
    "mipdisc.formulations.kit.readout.oblique": {"TreeReadout": _READOUT},
    "mipdisc.side": {"SideConstraints": "mipdisc.side_constraints"},
    "mipdisc.search.verification": _VERDICTS,
    "mipdisc.proofs": {},
    "mipdisc.proofs.verification": _VERDICTS,
}


class _Alias(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in MOVED[self.__name__]:
            raise AttributeError(name)
        module, _, new_name = MOVED[self.__name__][name].partition(":")
        return getattr(import_module(module), new_name or name)


def add_aliases() -> None:
    sys.modules.update({name: _Alias(name) for name in MOVED})
