"""The space of SPS trees and convex regions, which are ordered lists of planes.

A node confines each plane but the last to a cone. The rows that are then sure to reach the last plane bound
the node, through the conflict search. Read `space.py` first. `covering.py` and `hulls.py` give bounds without
branching, for the cuts of a tree's model and for convex regions.
"""
