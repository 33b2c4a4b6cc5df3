"""Writing a certificate: lines of JSON, in gzip members that can be appended to one another.

The steps of each proof collect in files during the search. A failed write loses those steps, but the search
goes on.
"""

import gzip
import io
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from mipdisc.deadline import Deadline
from mipdisc.errors import WriteError
from mipdisc.files import PathLike, naming, replacing

to_line = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=str).encode


def compressed(lines: list[str]) -> bytes:
    return gzip.compress("".join(line + "\n" for line in lines).encode(), compresslevel=3, mtime=0)


def part_of(*records: Any) -> BinaryIO:
    """Some records, such as the header, as a part of a certificate."""
    return io.BytesIO(compressed([to_line(record) for record in records]))


def write_certificate(path: PathLike, parts: list[BinaryIO]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        for part in parts:
            shutil.copyfileobj(part, file)


class StepFile:
    """One proof's steps.

    Attributes:
        path: None for a file without a name, which the system deletes however the run ends.
        written: How many of its bytes are of finished tasks.
        failure: Why the steps are lost, or None while they are whole.
    """

    def __init__(self, folder: "StepFolder", path: Path | None, written: int = 0) -> None:
        self.folder, self.path, self.written = folder, path, written
        self.failure: str | None = None
        self._file: BinaryIO | None = None

    @property
    def file(self) -> BinaryIO:
        if self._file is None and self.path:
            self.path.parent.mkdir(exist_ok=True)
            self._file = self.path.open("a+b")
        elif self._file is None:
            self._file = tempfile.TemporaryFile(dir=self.folder.place)  # noqa: SIM115
        return self._file

    def append(self, steps: bytes) -> None:
        if self.failure:
            return
        try:
            with naming(self.path or self.folder.described):
                self.file.write(steps)
                self.file.flush()
            self.written += len(steps)
        except WriteError as error:
            self.failure = str(error)
            self.close()
            self.folder.deadline.log.report(
                message=f"The search goes on, but can no longer record a certificate: {error}."
            )

    def as_part(self) -> BinaryIO:
        """The steps from their start, as a part of a certificate."""
        self.file.seek(0)
        return self.file

    def sync(self) -> None:
        """Make sure that the steps are on the disk."""
        if self.failure:
            raise WriteError(self.failure)
        os.fsync(self.file.fileno())

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # the rest of a failed write fails again
                self._file.close()


class StepFolder:
    """The step files of one search.

    Args:
        kept: The folder in which they outlast the run, for a checkpoint. Without one they have no names.
        certificate: Files without names lie beside it, since the temporary folder is often small.
    """

    def __init__(self, deadline: Deadline, kept: Path | None, certificate: PathLike | None) -> None:
        self.deadline, self.kept = deadline, kept
        self.place = None if certificate is None else Path(certificate).parent
        self.described = "in the temporary folder" if certificate is None else certificate
        self.files: set[StepFile] = set()

    def new(self) -> StepFile:
        return self.resumed(f"{uuid.uuid4().hex}.steps", 0)

    def resumed(self, name: str, written: int) -> StepFile:
        self.files.add(steps := StepFile(self, self.kept and self.kept / name, written))
        return steps

    def keep_only(self, needed: Iterable[StepFile]) -> None:
        """Delete the others, and any that a killed run left and no checkpoint counts on."""
        outdated, self.files = self.files, set(needed)
        for steps in outdated - self.files:
            steps.close()
        if self.kept:
            with suppress(OSError):
                for path in set(self.kept.glob("*.steps")) - {steps.path for steps in self.files}:
                    path.unlink()

    def close(self) -> None:
        for steps in self.files:
            steps.close()
