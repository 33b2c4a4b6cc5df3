"""Searches for good rules that prove nothing: for one plane, trees, convex regions and side constraints."""

from mipdisc.heuristics.finder import find_rule

__all__ = ["find_rule"]
