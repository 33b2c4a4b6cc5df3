"""The families for two classes whose rules are ordered lists of planes."""

from dataclasses import dataclass
from typing import Self

from mipdisc.arrays import Label
from mipdisc.deadline import Deadline
from mipdisc.errors import InputError
from mipdisc.families import Family, NotInFamilyError, require_known, weights_by_name
from mipdisc.geometry.polish import is_sps, polish, without_idle_planes
from mipdisc.problem import Problem
from mipdisc.rule import Plane, Rule
from mipdisc.rule.base import BaseRule


@dataclass(frozen=True)
class PlaneList(Family[Rule]):
    """Any list of at most `depth` planes. The families below restrict it."""

    def require_able(self, problem: Problem) -> None:
        problem.require_two_classes("one plane" if self.depth == 1 else "an SPS tree or a convex region")
        if problem.constraints and self.depth > 1:
            raise InputError("side constraints apply to one plane only: drop them, or use a depth of 1")

    def constant(self, problem: Problem, label: Label) -> Rule:
        return Rule(problem.features, (), label, problem.columns)

    def matched(self, problem: Problem, rule: BaseRule) -> Rule:
        if not isinstance(rule, Rule):
            raise NotInFamilyError("it is not a list of planes")
        return in_features_of(problem, rule)

    def adopt(self, problem: Problem, rule: BaseRule) -> Rule:
        rule = self.matched(problem, rule)
        rule = rule if problem.prices else without_idle_planes(problem, rule)
        if reason := self.misfit(problem, rule):
            raise NotInFamilyError(reason)
        return rule

    def misfit(self, problem: Problem, rule: Rule) -> str | None:
        """Why a rule of this problem is not in the family, or None if it is."""
        if len(rule.planes) > self.depth:
            return f"it has {len(rule.planes)} planes, more than {self.depth}"
        return None if problem.admits(rule) else "it breaks a side constraint"

    def polish(self, problem: Problem, rule: Rule, deadline: Deadline | None = None) -> Rule:
        """Under prices the objective depends on the very numbers of the plane, so they stay."""
        return rule if problem.prices else polish(problem, rule, deadline)


@dataclass(frozen=True)
class OnePlane(PlaneList):
    """One plane, under any side constraints."""


@dataclass(frozen=True)
class SpsTree(PlaneList):
    """Successive perfect separation: every plane but the last takes training rows of its own class only."""

    def misfit(self, problem: Problem, rule: Rule) -> str | None:
        impure = None if is_sps(problem, rule) else "a leaf above its last plane is not pure"
        return super().misfit(problem, rule) or impure


@dataclass(frozen=True)
class ConvexRegion(PlaneList):
    """One class inside all of the planes. `inside` lists the classes to try there, True for the positive."""

    inside: tuple[bool, ...] = (True, False)

    @classmethod
    def around(cls, problem: Problem, depth: int, label: Label | None) -> Self:
        """The regions around the class that is named, or around either for None and "either"."""
        if label is None or (label == "either" and label not in problem.labels):
            return cls(depth)
        return cls(depth, (problem.is_positive("convex", label),))

    def misfit(self, problem: Problem, rule: Rule) -> str | None:
        is_region = all(plane.label != rule.otherwise for plane in rule.planes)
        fits = len(rule.planes) <= 1 or (is_region and (rule.otherwise == problem.labels[1]) in self.inside)
        wrong_shape = None if fits else "it is not a convex region around the class that was asked for"
        return super().misfit(problem, rule) or wrong_shape


def plane_or_tree(depth: int) -> PlaneList:
    return OnePlane() if depth == 1 else SpsTree(depth)


def in_features_of(problem: Problem, rule: Rule) -> Rule:
    """A rule from elsewhere, with its weights matched to the problem's features by name."""
    require_known(problem, rule)
    own = {label: label for label in problem.labels}  # 1.0 and True are the label 1
    planes = (Plane(weights_by_name(problem, rule, p.weights), p.offset, own[p.label]) for p in rule.planes)
    return Rule(problem.features, tuple(planes), own[rule.otherwise], problem.columns)
