"""Whole calls of `fit` to a proof; with --certify, each certificate's size and checking time."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import mipdisc
from benchmarks.common import markdown, warm_up
from benchmarks.search import problem_of


def measure(name: str, cap: float, folder: Path | None) -> list[object]:
    """CPU times. `fit` checks its certificate with the code of `verify`, in its phase "certificate"."""
    problem, began = problem_of(name), time.process_time()
    phases: dict[str, float] = {}
    path = folder and folder / "certificate"

    def note(progress: mipdisc.Progress) -> None:
        phases.setdefault(progress.phase, time.process_time())

    result = mipdisc.fit(problem, time_limit=cap, certificate=path, progress=note)
    ended = time.process_time()
    searched = phases.get("certificate", ended)
    row: list[object] = [name, result.errors, result.lower_bound, f"{result.nodes:,}", searched - began]
    return [*row, path.stat().st_size / 1e6, ended - searched, result.certified] if path else row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["bupa", "ionosphere", "cleveland", "housing", "pima"])
    parser.add_argument("--certify", action="store_true")
    parser.add_argument("--cap", type=float, default=3600, help="seconds for each table")
    options, rows = parser.parse_args(), []
    warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.tables:
            rows.append(measure(name, options.cap, Path(scratch) if options.certify else None))
            print(*rows[-1], file=sys.stderr)
    headers = ["Table", "Errors", "Bound", "Nodes", "CPU s", "Certificate MB", "CPU s to check", "Certified"]
    print(markdown(headers[: len(rows[0])], rows))


if __name__ == "__main__":
    main()
