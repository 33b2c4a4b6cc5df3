"""The engines: each runs one method, behind the interface of `steps.Engine`.

Read `heuristic.py` first, for the simplest engines. `search.py` runs the exact search, and `mip/` solves a
model. The other files give bounds for particular families.
"""
