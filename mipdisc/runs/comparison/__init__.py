"""Comparisons of formulations, solvers and warm modes, with one row of figures for each run.

Read `comparing.py` first. It lists the runs (`cases.py`), has them performed here or side by side
(`running.py`), adds the measures that depend on other runs (`measures.py`), and saves each row
(`records.py`). `summary.py` condenses the rows for a paper.
"""
