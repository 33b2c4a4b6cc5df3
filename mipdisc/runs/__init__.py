"""A run in four steps: ask (`question`), plan (`plan`), run (`steps`) and conclude (`outcome`).

Read `fitting.py` first, in which `fit` takes the four steps. `solving.py` does the same for a model that the
user has built, and `comparison/` repeats runs for `compare`.
"""
