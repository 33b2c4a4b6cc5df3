"""Conflict cuts: of a set of rows that no rule gets all right, every rule gives up at least one.

Read `base.py` first, which says what a source of cuts must provide. The other files have one for each family.
"""

from mipdisc.families import Family
from mipdisc.families.machines import Machines
from mipdisc.families.oblique_trees import ObliqueTrees
from mipdisc.families.planes import ConvexRegion, OnePlane, SpsTree
from mipdisc.formulations.kit.cuts.base import Cuts
from mipdisc.formulations.kit.cuts.machines import MachineCuts
from mipdisc.formulations.kit.cuts.oblique import TreeCuts
from mipdisc.formulations.kit.cuts.planes import PlaneCuts, SpsCuts

_CUTS: dict[type[Family], type[Cuts]] = {
    OnePlane: PlaneCuts,
    ConvexRegion: PlaneCuts,
    SpsTree: SpsCuts,
    Machines: MachineCuts,
    ObliqueTrees: TreeCuts,
}


def cuts_for(family: Family) -> Cuts:
    return _CUTS[type(family)](family)
