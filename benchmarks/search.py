"""Proofs by the exact search on one thread, beside those of another revision.

The tables that mipdisc does not load or generate are read from NAME.csv.gz in the folder `--tables`, with
the class in a column `label`.
"""

import argparse
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

import mipdisc
from benchmarks.common import BEST, geometric_mean, markdown
from mipdisc import datasets

ROOT = Path(__file__).resolve().parent.parent

# Each case is a table and the options of `fit`. An NDC table is named ROWSxFEATURESxSEED.
CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "bupa": ("bupa", {}),
    "cleveland": ("cleveland", {}),
    "600x6": ("600x6x116", {}),
    "500x8": ("500x8x102", {}),
    "400x10": ("400x10x104", {}),
    "skin": ("skin", {}),
    "100000x4": ("100000x4x1", {}),
    "1000000x3": ("1000000x3x12", {}),
    "5000x5": ("5000x5x1", {}),
    "ai4i": ("ai4i", {}),
    "adult01-5": ("adult01", {"max_features": 5, "integer_weights": 5}),
    "adult01-7": ("adult01", {"max_features": 7}),
    "mushroom01-5": ("mushroom01", {"max_features": 5}),
    "iris-depth-2": ("iris", {"depth": 2}),
    "haberman-depth-2": ("haberman", {"depth": 2}),
    "haberman-depth-3": ("haberman", {"depth": 3}),
    "cancer-depth-2": ("cancer", {"depth": 2}),
}


def table_of(name: str, folder: Path = Path("tables")) -> tuple[Any, Any]:
    if name[0].isdigit():
        return datasets.ndc(*map(int, name.split("x")))
    if name in BEST:
        return datasets.load(name)
    table = pd.read_csv(folder / f"{name}.csv.gz")
    return table.drop(columns="label"), table["label"]


def problem_of(name: str) -> mipdisc.Problem:
    return mipdisc.Problem(*table_of(name))


def started(tree: Path, cases: Path) -> subprocess.Popen[str]:
    """Both revisions run at once, so that any other load on the machine slows them alike."""
    command = [sys.executable, str(Path(__file__).with_name("search_timing.py")), str(cases)]
    path = os.pathsep.join(filter(None, (str(tree), os.environ.get("PYTHONPATH"))))
    return subprocess.Popen(command, env=os.environ | {"PYTHONPATH": path}, stdout=subprocess.PIPE, text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--baseline", default="HEAD", help="a git revision")
    parser.add_argument("--tables", type=Path, default=Path("tables"))
    options = parser.parse_args()
    cases = [(*table_of(CASES[name][0], options.tables), CASES[name][1]) for name in options.cases]
    with tempfile.TemporaryDirectory() as scratch:
        old, saved = Path(scratch) / "baseline", Path(scratch) / "cases.pickle"
        subprocess.run(
            ["git", "archive", "-o", f"{old}.zip", options.baseline, "mipdisc"], cwd=ROOT, check=True
        )
        shutil.unpack_archive(f"{old}.zip", old)
        saved.write_bytes(pickle.dumps(cases))
        runs = [started(tree, saved) for tree in (ROOT, old)]
        now, before = ([json.loads(line) for line in run.communicate()[0].splitlines()] for run in runs)
    rows, ratios = [], []
    for name, (X, *_), new, base in zip(options.cases, cases, now, before, strict=True):
        if new["proved"] != base["proved"]:
            sys.exit(f"{name}: the two revisions prove {new['proved']} and {base['proved']} errors")
        ratios.append(new["seconds"] / base["seconds"])
        size = "{:,} x {}".format(*X.shape)
        rows.append([name, size, f"{new['proved']:,}", f"{new['nodes']:,}", new["seconds"], ratios[-1]])
    headers = ["Case", "Rows x columns", "Proved errors", "Nodes", "Processor s", "Time over the baseline's"]
    print(markdown(headers, rows), f"\nGeometric mean: {geometric_mean(ratios):.2f}", sep="\n")


if __name__ == "__main__":
    main()
