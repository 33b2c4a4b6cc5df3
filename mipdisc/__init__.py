"""Find the classifier with the fewest misclassified rows, and say how close to optimal it is.

The names in `__all__`, here and in `datasets`, `formulations`, `formulations.kit` and `plots`, are the
public interface. Each is imported on first use, so `import mipdisc` loads no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mipdisc.moved import add_aliases
from mipdisc.pyomo_plugin import register_solver

__version__ = "0.2.0"

add_aliases()
register_solver()

if TYPE_CHECKING:
    from mipdisc import datasets, formulations, plots
    from mipdisc.analyses.auditing import audit
    from mipdisc.analyses.audits import Audit
    from mipdisc.analyses.flips import ambiguity
    from mipdisc.analyses.frontiers import frontier
    from mipdisc.cards.fitting import fit_card
    from mipdisc.cards.result import CardResult
    from mipdisc.certificates.verification import CertificateError, Verdict, verify
    from mipdisc.errors import InputError, MipdiscWarning, MissingDependencyError
    from mipdisc.estimators import (
        HyperplaneClassifier,
        ObliqueTreeClassifier,
        PiecewiseLinearClassifier,
        RampClassifier,
        ScorecardClassifier,
        SPSTreeClassifier,
    )
    from mipdisc.evaluation import Evaluation, evaluate
    from mipdisc.exchange.exporting import export
    from mipdisc.exchange.reading import read_solution
    from mipdisc.formulations.kit.registry import build
    from mipdisc.problem import Problem
    from mipdisc.result import Progress, Result
    from mipdisc.rule import Plane, Rule
    from mipdisc.rule.card import Card
    from mipdisc.rule.machine import LinearMachine
    from mipdisc.rule.tree import ObliqueTree
    from mipdisc.runs.comparison.comparing import compare
    from mipdisc.runs.comparison.summary import summarise, tabulate
    from mipdisc.runs.fitting import fit, vns
    from mipdisc.runs.solving import solve

__all__ = [
    "Audit",
    "Card",
    "CardResult",
    "CertificateError",
    "Evaluation",
    "HyperplaneClassifier",
    "InputError",
    "LinearMachine",
    "MipdiscWarning",
    "MissingDependencyError",
    "ObliqueTree",
    "ObliqueTreeClassifier",
    "PiecewiseLinearClassifier",
    "Plane",
    "Problem",
    "Progress",
    "RampClassifier",
    "Result",
    "Rule",
    "SPSTreeClassifier",
    "ScorecardClassifier",
    "Verdict",
    "ambiguity",
    "audit",
    "build",
    "compare",
    "datasets",
    "evaluate",
    "export",
    "fit",
    "fit_card",
    "formulations",
    "frontier",
    "plots",
    "read_solution",
    "solve",
    "summarise",
    "tabulate",
    "verify",
    "vns",
]

_HOMES = {
    "analyses.auditing": ("audit",),
    "analyses.audits": ("Audit",),
    "analyses.flips": ("ambiguity",),
    "analyses.frontiers": ("frontier",),
    "cards.fitting": ("fit_card",),
    "cards.result": ("CardResult",),
    "rule.card": ("Card",),
    "errors": ("InputError", "MipdiscWarning", "MissingDependencyError"),
    "estimators": (
        "HyperplaneClassifier",
        "ObliqueTreeClassifier",
        "PiecewiseLinearClassifier",
        "RampClassifier",
        "ScorecardClassifier",
        "SPSTreeClassifier",
    ),
    "evaluation": ("Evaluation", "evaluate"),
    "formulations.kit.registry": ("build",),
    "exchange.exporting": ("export",),
    "runs.fitting": ("fit", "vns"),
    "exchange.reading": ("read_solution",),
    "runs.comparison.comparing": ("compare",),
    "runs.comparison.summary": ("summarise", "tabulate"),
    "runs.solving": ("solve",),
    "problem": ("Problem",),
    "result": ("Progress", "Result"),
    "rule": ("Plane", "Rule"),
    "rule.machine": ("LinearMachine",),
    "rule.tree": ("ObliqueTree",),
    "certificates.verification": ("CertificateError", "Verdict", "verify"),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'mipdisc' has no attribute {name!r}")
    home = next((module for module, names in _HOMES.items() if name in names), None)
    return getattr(import_module(f"mipdisc.{home}"), name) if home else import_module(f"mipdisc.{name}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
