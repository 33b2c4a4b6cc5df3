"""Find the best tree of one-column splits with ConTree: python -m mipdisc.solvers.workers.contree DEPTH END.

It reads `ranks.npy` and `classes.npy`, and prints its tree. END is the time of day at which it must stop.
"""

import importlib.util
import math
import sys
import time
from typing import Any

import numpy as np

from mipdisc.solvers.workers import Reporter


def compiled_module() -> Any:
    """ConTree without its estimator, whose import of scikit-learn would take longer than most proofs."""
    spec = importlib.util.find_spec("pycontree")
    assert spec
    sys.modules["pycontree"] = importlib.util.module_from_spec(spec)
    return importlib.import_module("pycontree.ccontree")


def nested(tree: Any) -> list[Any] | None:
    """None for a leaf, or the ordering, the last rank that goes below, and the branches above and below."""
    if tree.is_leaf_node():
        return None
    cut = [tree.get_split_feature(), math.floor(tree.get_split_threshold())]
    return [*cut, nested(tree.get_right()), nested(tree.get_left())]


def main(depth: int, end: float) -> None:
    contree = compiled_module()
    config = contree.Config()
    config.max_depth, config.max_gap, config.max_gap_decay, config.complexity_cost = depth, 0, 0.0, 0.0
    config.use_upper_bound, config.sort_gini, config.verbose = True, True, False
    ranks = np.ascontiguousarray(np.load("ranks.npy"), dtype=np.float64)
    classes = np.load("classes.npy").astype(np.intc)
    tree = contree.solve(ranks, classes, config, max(end - time.time(), 0.0))
    # At its time limit ConTree returns its best tree so far, with no other sign that it did not finish.
    Reporter().say(tree=nested(tree), is_proved=config.is_within_time_limit())


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
