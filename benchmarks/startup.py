"""How long a user waits for a first answer, from the wheel and from a source install.

python -m benchmarks startup builds the wheel, installs it in a scratch folder, and prints the tables of
docs/benchmarks/startup.md. Every figure is processor time, that of child processes included.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from mipdisc import datasets

REPEATS = 5
FIT = ["-m", "mipdisc", "fit", "table.csv", "--target", "label"]
COMMANDS = {
    "`import pandas, numba`": ["-c", "import pandas, numba"],
    "First `mipdisc fit`, from the wheel": FIT,
    "The same with `--max-features 3`": [*FIT, "--max-features", "3"],
    "The same with `--depth 2`": [*FIT, "--depth", "2"],
}
SEARCHES = {
    "Conflicts, 300 x 10": "*ndc(300, 10, 12)",
    "Boxes, 3,000 x 8 with at most 4 features": "*ndc(3000, 8, 21), max_features=4",
}
TIMED_FIT = """
import time, mipdisc
from mipdisc.datasets import ndc
for _ in range(2):  # the first fit loads or compiles the kernels
    began = time.process_time()
    nodes = mipdisc.fit({}, time_limit=None).nodes
print(time.process_time() - began, nodes)
"""


def run(install: Path, arguments: list[str]) -> tuple[float, str]:
    """The processor time and the output of Python, with this install of mipdisc and its own cache."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment |= {"PYTHONPATH": str(install), "NUMBA_CACHE_DIR": str(install / "cache")}
    before = os.times()
    done = subprocess.run(
        [sys.executable, *arguments], cwd=install.parent, env=environment, capture_output=True, check=True
    )
    return sum(os.times()[2:4]) - sum(before[2:4]), done.stdout.decode()


def install(scratch: Path) -> tuple[Path, Path]:
    """The wheel, and the same files without its kernels, which is what a source install has."""
    wheel, source = scratch / "wheel", scratch / "source"
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", str(scratch)]
    subprocess.run(build, env=os.environ | {"HATCH_BUILD_HOOK_ENABLE_CUSTOM": "1"}, check=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", str(wheel)]
    subprocess.run([*pip, str(*scratch.glob("*.whl"))], check=True)
    shutil.copytree(wheel, source, ignore=shutil.ignore_patterns("_kernels"))
    return wheel, source


def first_runs(wheel: Path, source: Path) -> None:
    rounds = [[run(wheel, command)[0] for command in COMMANDS.values()] for _ in range(REPEATS)]
    if list(wheel.glob("cache/**/*.nbc")):
        raise SystemExit("a run from the wheel compiled a kernel")
    seconds = dict(zip(COMMANDS, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    seconds["First `mipdisc fit`, from a source install"] = run(source, FIT)[0]
    baseline = next(iter(seconds.values()))
    print("| Command | Seconds | Times the imports |\n|---|---|---|")
    for name, value in seconds.items():
        print(f"| {name} | {value:.1f} | {value / baseline:.1f} |", flush=True)


def search_speed(wheel: Path, source: Path) -> None:
    print("\n| Search | Nodes | From the wheel | Compiled for the host | Ratio |\n|---|---|---|---|---|")
    for name, arguments in SEARCHES.items():
        command = ["-c", TIMED_FIT.format(arguments)]
        rounds = [[run(place, command)[1].split() for place in (wheel, source)] for _ in range(3)]
        portable, native = (min(float(s) for s, _ in timings) for timings in zip(*rounds, strict=True))
        nodes = " and ".join(dict.fromkeys(f"{int(count):,}" for _, count in rounds[0]))
        print(f"| {name} | {nodes} | {portable:.2f} s | {native:.2f} s | {portable / native:.2f} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        X, y = datasets.load("ndc_a")
        X.assign(label=y).to_csv(Path(folder, "table.csv"), index=False)
        installs = install(Path(folder))
        first_runs(*installs)
        search_speed(*installs)


if __name__ == "__main__":
    main()
