"""Time whole fits by whichever mipdisc is on the path: search_timing.py CASES.pickle

`benchmarks.search` runs this file against two revisions, so it uses only the public interface. It prints one
line of JSON for each case.
"""

import json
import pickle
import sys
import time
from pathlib import Path

import numpy as np

import mipdisc


def load_kernels() -> None:
    """Reach every search on a small table, so that no case pays for compiling or loading."""
    X, y = mipdisc.datasets.ndc(3_000, 3, 1)
    mipdisc.fit(X, y)
    mipdisc.fit(X[:100], y[:100], depth=2)
    flags = np.random.default_rng(0).integers(0, 2, (100, 14))
    mipdisc.fit(flags, y[:100], max_features=3, integer_weights=2)


if __name__ == "__main__":
    load_kernels()
    for X, y, options in pickle.loads(Path(sys.argv[1]).read_bytes()):
        seconds: list[float] = []
        while len(seconds) < 5 and sum(seconds) < 2:  # a short case is repeated, and its least time counts
            began = time.process_time()
            result = mipdisc.fit(X, y, time_limit=None, **options)
            seconds.append(time.process_time() - began)
        print(
            json.dumps({"seconds": min(seconds), "nodes": result.nodes, "proved": result.lower_bound}),
            flush=True,
        )
