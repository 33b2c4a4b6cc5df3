"""Time one proof by whichever mipdisc is on the path: search_timing.py TABLE.npz CAP

`benchmarks.search` runs this file against two revisions, so it uses only the public interface.
"""

import json
import sys
import time

import numpy as np

import mipdisc
from mipdisc.problem import Problem
from mipdisc.rule import Rule


def prove(problem: Problem, start: Rule | None, cap: float) -> dict[str, float]:
    began = time.process_time()
    result = mipdisc.fit(problem, warm_start=start or False, budget=0, time_limit=cap)
    return {"seconds": time.process_time() - began, "nodes": result.nodes or 0, "bound": result.lower_bound}


if __name__ == "__main__":
    saved = np.load(sys.argv[1])
    prove(Problem(saved["X"][:: len(saved["X"]) // 40, :2], saved["y"][:: len(saved["X"]) // 40]), None, 60)
    problem = Problem(saved["X"], saved["y"])
    start = problem.rule([(saved["plane"][:-1], saved["plane"][-1], True)], False)
    print(json.dumps(prove(problem, start, float(sys.argv[2]))))
