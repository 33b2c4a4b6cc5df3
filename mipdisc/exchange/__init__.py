"""Models for other programs, and their solutions on the way back. Read `exporting.py` first.

`exporting` writes a model's file with its `model_map`, and `reading` makes a rule of a solution file in one
of the `layouts`. `plain_pyomo` does the same through a model's own variables, and `solver_factory` offers the
builtin search as a Pyomo solver.
"""
