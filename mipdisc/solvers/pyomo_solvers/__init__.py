"""Any solver that Pyomo's `SolverFactory` makes. Only a run that names one imports this package.

Read `adapter.py` first. It hands the written model to `solving.py`, which rebuilds that model in Pyomo and
solves it through `interface.py`.
"""
