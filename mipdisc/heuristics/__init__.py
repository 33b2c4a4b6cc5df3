"""Searches that find good rules quickly and prove nothing.

Read `finder.py` first: its `find_rule` runs any of them and recounts what they find. The local search that
they share is the vertex walk of `walk.py`. `plane.py` repeats it to find one plane, and the searches for
trees use it to improve one plane at a time. `joint_walk.py` is the same walk on several classes at once.
Machines and oblique trees share the outer loop in `tournament.py`.
"""

from mipdisc.heuristics.effort import Method
from mipdisc.heuristics.finder import find_rule

__all__ = ["Method", "find_rule"]
