"""The root bound of a formulation: the value of its LP relaxation, before any solver's presolve or cuts."""

import math
import tempfile
from pathlib import Path

import highspy

from mipdisc.deadline import Deadline
from mipdisc.formulations.kit.algebra import Model
from mipdisc.formulations.kit.edit_reader import added_rows_rescaled
from mipdisc.formulations.kit.registry import formulation_named
from mipdisc.formulations.kit.sample import build_seconds
from mipdisc.problem import Problem
from mipdisc.runs.comparison.cases import Variant
from mipdisc.solvers.writer import write_model

LEAST_SECONDS = 10.0  # for the root bound, however short the runs are


def root_bound(problem: Problem, variant: Variant, time_limit: float) -> float | None:
    """The least over the formulation's models, or None if they take longer than a run may.

    A model is taken as `build` gives it, with its cuts and no cutoff.
    Solving the relaxation is not counted in any run's time.
    """
    deadline = Deadline(max(time_limit, LEAST_SECONDS))
    assert variant.name is not None
    formulation, least = formulation_named(variant.name), math.inf
    for options in formulation.parts(problem, variant.builder_options):
        if build_seconds(problem, formulation.family(problem, options).planes(problem)) > deadline.remaining:
            return None
        if (value := _relaxed(variant.model(problem, options), deadline)) is None:
            return None
        least = min(least, value)
    return round(least, 9) + 0.0


def _relaxed(model: Model, deadline: Deadline) -> float | None:
    with tempfile.TemporaryDirectory(prefix="mipdisc-") as folder, added_rows_rescaled(model):
        path = Path(folder, "model.lp")
        written = write_model(model, path, deadline, scale=1.0, cutoff=None, readable=False)
    highs, lp = highspy.Highs(), written.matrix.lp
    lp.integrality_ = []
    highs.silent()
    highs.setOptionValue("time_limit", deadline.remaining)
    highs.passModel(lp)
    if written.matrix.hessian is not None:
        highs.passHessian(written.matrix.hessian)
    highs.run()
    if highs.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return math.inf
    is_solved = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return highs.getInfo().objective_function_value * written.scale if is_solved else None
