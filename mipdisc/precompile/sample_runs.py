"""Small runs that together call every kernel from Python, with the argument types that real runs use.

If a new kernel is reached by none of them, tests/test_precompile.py fails and names it. Then add a run. A run
should take well under a second, and should not depend on a time limit, since machines differ in speed.
"""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import mipdisc


def _fit(rows: int, features: int, *, classes: int = 2, noise: float = 0.5, **options: Any) -> Any:
    return mipdisc.fit(*_table(rows, features, classes, noise), time_limit=None, **options)


def _table(rows: int, features: int, classes: int = 2, noise: float = 0.5) -> tuple[Any, Any]:
    """Classes of equal size, which overlap the more the greater the noise."""
    import numpy as np

    generator = np.random.RandomState(0)  # this generator's numbers are the same in every version of NumPy
    X = generator.normal(size=(rows, features))
    ranks = np.argsort(np.argsort(X[:, :3].sum(axis=1) + generator.normal(scale=noise, size=rows)))
    return X, ranks * classes // rows


def _cells() -> None:
    X, y = _table(200, 16)
    mipdisc.fit(X > 0, y, max_features=3, time_limit=None)


def _checklists() -> None:
    X, y = _table(200, 8)
    mipdisc.fit(X > 0, y, max_features=3, integer_weights=1, warm_start=False, time_limit=None)


def _margins() -> None:
    """The search, and then the SVM that follows a MIP solver's solution."""
    from mipdisc.formulations.kit.registry import formulation_named
    from mipdisc.geometry.margin_frame import MarginFrame

    problem = mipdisc.Problem(*_table(40, 3, noise=2))
    mipdisc.fit(problem, formulation="hard_margin", time_limit=None)
    MarginFrame.of(formulation_named("hard_margin").priced(problem, {})).svm_on(problem.y)


def _cuts() -> None:
    """The conflicts that strengthen a MIP. Building a model would find them too, but would import Pyomo."""
    from mipdisc.geometry.conflicts import find_conflicts

    rows, labels = _table(20, 3)
    find_conflicts(rows, labels, 1.0 + labels)


# The runs that take longest to compile come first, so that the processes finish together.
SAMPLE_RUNS: dict[str, Callable[[], object]] = {
    "conflicts": lambda: _fit(60, 8, noise=2, warm_start=False),
    "margins": _margins,
    "boxes": lambda: _fit(60, 3, noise=2, integer_weights=3, warm_start=False),
    "whole weights": lambda: _fit(60, 3, integer_weights=3, heuristic_only=True),
    "machine": lambda: _fit(60, 3, classes=3, heuristic_only=True, budget=0.1),
    "oblique tree": lambda: _fit(60, 3, classes=3, family="tree", depth=2, heuristic_only=True, budget=0.1),
    "paper's heuristic": lambda: _fit(60, 3, heuristic="paper", heuristic_only=True, budget=0.1),
    "slim": lambda: _fit(60, 3, noise=2, formulation="slim", integer_weights=3),
    "cells": _cells,
    "checklists": _checklists,
    "cuts": _cuts,
    "two planes": lambda: _fit(60, 2, noise=2, depth=2),
}


class KernelUse(NamedTuple):
    """A kernel that Python has called with these argument types, and the file that holds its code."""

    kernel: str
    argument_types: str
    file: Path | None


def perform(name: str) -> set[KernelUse]:
    """Make one sample run, and return the kernels that this process has called so far."""
    from mipdisc.compiled import Kernel

    logging.getLogger("mipdisc").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        SAMPLE_RUNS[name]()
    return {
        KernelUse(f"{kernel.__module__}.{kernel.__name__}", str(types), kernel.files.get(types))
        for kernel in Kernel.declared
        for types in kernel.signatures
    }
