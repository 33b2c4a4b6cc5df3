"""Find the classifier with the fewest misclassified rows, and say how close to optimal it is.

The names in `__all__`, here and in `mipdisc.datasets`, `mipdisc.formulations` and `mipdisc.plots`,
are the public interface. Each is imported on first use, so `import mipdisc` loads no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "InputError": "errors",
    "MipdiscWarning": "errors",
    "MissingDependencyError": "errors",
    "Plane": "rule",
    "Problem": "problem",
    "Result": "result",
    "Rule": "rule",
}

if TYPE_CHECKING:
    pass


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mipdisc' has no attribute {name!r}")
    return getattr(import_module(f"mipdisc.{_HOMES[name]}"), name)
