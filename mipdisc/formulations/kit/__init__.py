"""What builders are made from, and what ties a built model to its problem. Only `__all__` is public.

Read `builder.py` first, which has the first and the last line of every builder, and then `link.py`.

- To write a model: `sample` and `scaling` give the rows, `algebra` and `big_m` the constraints, and `cuts/`
  the conflicts.
- Between rules and variables: `placement` leads from a rule to a start, and `readout` leads back.
- When the user edits a model: `edit_reader` compares it with its `snapshot` and makes `edits`, `statement`
  turns those into a `Problem` for the search, and `wrong_sides` adds the rows that some edits need.
"""

from mipdisc.bounds import Scope
from mipdisc.deadline import Deadline
from mipdisc.formulations.kit.algebra import add_common_names, dot, minimise_errors, scorer
from mipdisc.formulations.kit.big_m import reach
from mipdisc.formulations.kit.builder import finish, formulation
from mipdisc.formulations.kit.link import Link
from mipdisc.formulations.kit.norms import add_norm, assign_norm, largest_norm, norm_scaling
from mipdisc.formulations.kit.patterns import add_leaves, add_levels
from mipdisc.formulations.kit.placement import plane_of
from mipdisc.formulations.kit.registry import require_number
from mipdisc.formulations.kit.sample import Sample, sample_of
from mipdisc.formulations.kit.scaling import standardised, unit_box, unscaled, whitened
from mipdisc.formulations.kit.separation import conflicts

__all__ = [
    "Deadline",
    "Link",
    "Sample",
    "Scope",
    "add_common_names",
    "add_leaves",
    "add_levels",
    "add_norm",
    "assign_norm",
    "conflicts",
    "dot",
    "finish",
    "formulation",
    "largest_norm",
    "minimise_errors",
    "norm_scaling",
    "plane_of",
    "reach",
    "require_number",
    "sample_of",
    "scorer",
    "standardised",
    "unit_box",
    "unscaled",
    "whitened",
]
