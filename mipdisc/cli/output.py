"""What commands print, and the files that they may write."""

import json
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mipdisc.display import printable
from mipdisc.errors import InputError, MipdiscWarning, WriteError
from mipdisc.files import require_writable

if TYPE_CHECKING:
    from mipdisc.result import Result


def say(line: str) -> None:
    """One line on standard error. A log that is full or closed does not end the run."""
    with suppress(OSError):
        print(printable(line.strip()), file=sys.stderr, flush=True)


def print_json(document: dict[str, Any]) -> None:
    strict = json.loads(json.dumps(document), parse_constant=lambda _: None)  # JSON has no infinity
    print(json.dumps(strict), flush=True)


@contextmanager
def holding_warnings() -> Iterator[None]:
    """Keep a run's warnings back, since `report` shows them with its result."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", MipdiscWarning)
        yield


def report(result: "Result", as_json: bool, save: Path | None) -> int:
    """Print a result and save its rule. Returns the exit status."""
    status = 0 if result.rule else 1
    try:
        if as_json:
            print_json(result.to_dict())
            for text in result.warnings:
                say(f"warning: {text}")
        else:
            print(result, flush=True)
    finally:  # a closed pipe does not lose the rule
        if save and result.rule:
            try:
                result.rule.save(save)
            except WriteError as error:
                say(f"error: {error}")
                status = 2
    if status == 2 and result.rule and not as_json:  # the text above rounds the weights
        print(f"\nThe rule, as it would have been saved:\n{json.dumps(result.rule.to_dict(), default=str)}")
    return 2 if result.unwritten else status


def require_outputs(outputs: Mapping[str, Path | None], *inputs: Path | None) -> None:
    """Refuse, before a run, an output that cannot be written or that would replace another file of it."""
    taken = [(path, "an input") for path in inputs if path]
    for name, path in outputs.items():
        if path is None:
            continue
        require_writable(path)
        for other, role in taken:
            if path.resolve() == other.resolve() or (
                path.exists() and other.exists() and path.samefile(other)
            ):
                raise InputError(f"{name} would overwrite {path}, which is {role}: choose another name")
        taken.append((path, f"also {name}"))
