"""Find the best tree of one-column splits with ConTree: python -m mipdisc.solvers.workers.contree DEPTH END.

It reads `ranks.npy` and `classes.npy`, and prints its tree. END is the time of day at which it must stop.
"""

import math
import sys
import time
import warnings
from typing import Any

import numpy as np
from pycontree import ConTree

from mipdisc.solvers.workers import Reporter


def nested(tree: Any) -> list[Any] | None:
    """None for a leaf, or the ordering, the last rank that goes below, and the branches above and below."""
    if tree.is_leaf_node():
        return None
    cut = [tree.get_split_feature(), math.floor(tree.get_split_threshold())]
    return [*cut, nested(tree.get_right()), nested(tree.get_left())]


def main(depth: int, end: float) -> None:
    ranks, classes = np.load("ranks.npy"), np.load("classes.npy")
    solver = ConTree(max_depth=depth, time_limit=min(max(end - time.time(), 0.0), 1e9))
    with warnings.catch_warnings(record=True) as raised:  # a warning is its only sign of running out of time
        warnings.simplefilter("always", UserWarning)
        solver.fit(ranks, classes)
    is_late = any(warning.category is UserWarning for warning in raised) or time.time() >= end
    Reporter().say(tree=nested(solver.get_tree()), is_proved=not is_late)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
