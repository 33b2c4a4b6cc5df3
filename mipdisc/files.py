"""Files that are written whole or not at all, and JSON documents that carry a format number."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from mipdisc.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def require_writable(path: PathLike) -> None:
    """Refuse a path before a long run, so that the run's result is not lost at its end."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"cannot write {target}: it is a folder")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {target}: the folder {target.parent} does not exist")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"cannot write {target}: no permission to write in {target.parent}")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same suffix; it becomes `path` if the block succeeds."""
    require_writable(path)
    target = Path(path).resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_json(path: PathLike, document: dict[str, Any], indent: int | None = 2) -> None:
    text = json.dumps(document, indent=indent, ensure_ascii=False, allow_nan=False, default=str)
    with replacing(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")


def read_json(path: PathLike, kind: str) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path} is not a {kind}: it is not JSON ({error})") from error


def require_format(document: Any, kind: str, newest: int) -> None:
    number = document.get("format") if isinstance(document, dict) else None
    if not isinstance(number, int) or number < 1:
        raise InputError(f"this is not a {kind}: it has no format number")
    if number > newest:
        raise InputError(f"this {kind} has format {number}, newer than {newest}: upgrade mipdisc")
