"""Coordinates, separability, conflicts and the widest-margin polish."""
