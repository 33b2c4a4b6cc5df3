"""Pickles name the module of each class. These aliases open the pickles of classes that have since moved."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_VERDICTS = dict.fromkeys(
    ("Verdict", "CertificateError", "InexactConflictError"), "mipdisc.certificates.verification"
)

# The old module, and the new home of each of its pickled classes.
MOVED: dict[str, dict[str, str]] = {
    "mipdisc.families.trees": {"ObliqueTrees": "mipdisc.families.oblique_trees"},
    "mipdisc.side": {"SideConstraints": "mipdisc.side_constraints"},
    "mipdisc.search.verification": _VERDICTS,
    "mipdisc.proofs": {},
    "mipdisc.proofs.verification": _VERDICTS,
}


class _Alias(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in MOVED[self.__name__]:
            raise AttributeError(name)
        return getattr(import_module(MOVED[self.__name__][name]), name)


def add_aliases() -> None:
    sys.modules.update({name: _Alias(name) for name in MOVED})
