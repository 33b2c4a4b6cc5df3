"""Run every kind of rule from an installed wheel that has no extras, and fail if anything is compiled."""

import json
import os
import subprocess
import sys
from pathlib import Path

import mipdisc

IRIS = "--dataset iris"
SPECIES = "species.csv --target species"
RUNS = [
    f"fit {IRIS} --certificate proof.gz",
    f"fit {IRIS} --solver highs",
    f"fit {IRIS} --max-features 2",
    f"fit {IRIS} --integer-weights 3",
    f"fit {IRIS} --depth 2",
    f"fit {IRIS} --depth 2 --family region",
    f"fit {IRIS} --heuristic paper --heuristic-only",
    f"fit {IRIS} --formulation ramp --heuristic-only",
    f"fit {IRIS} --formulation slim --integer-weights 3",
    f"fit {IRIS} --formulation hard_margin",
    f"fit {SPECIES}",
    f"fit {SPECIES} --family tree --depth 2",
    f"card {IRIS}",
]

cache = Path("cache").resolve()
Path("species.csv").write_bytes(
    Path(mipdisc.__file__).with_name("datasets").joinpath("iris.csv").read_bytes()
)
for number, run in enumerate(RUNS):
    command = [sys.executable, "-m", "mipdisc", *run.split(), "--time-limit", "20", "--json"]
    result = json.loads(subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": str(cache)}))
    if compiled := [path.name for path in cache.rglob("*.nbc")]:
        sys.exit(f"`mipdisc {run}` compiled {compiled}: add such a run to mipdisc/precompile/sample_runs.py")
    if number < 2 and (result["errors"], result["status"]) != (25, "optimal"):
        sys.exit(f"`mipdisc {run}` did not prove iris's 25 errors: {result}")
print(f"The wheel made {len(RUNS)} kinds of run without compiling.")
