"""Where a raw UCI file comes from: the user's folder, or a checked download."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mipdisc.errors import InputError, import_extra

ARCHIVE = "https://archive.ics.uci.edu/ml/machine-learning-databases/"


@dataclass(frozen=True)
class PublicFile:
    """A file in the UCI archive. One without a licence is never downloaded; `unlicensed` says why."""

    address: str
    sha256: str
    unlicensed: str | None = None

    @property
    def name(self) -> str:
        return PurePosixPath(self.address).name

    def fetch(self) -> Path:
        folder = os.environ.get("MIPDISC_DATA")
        return self._find(Path(folder)) if folder else self._download()

    def _find(self, folder: Path) -> Path:
        path = folder / self.name
        try:
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
        except OSError as error:
            raise InputError(f"cannot read {path}, in the folder MIPDISC_DATA: {error.strerror}") from error
        if digest != self.sha256:
            raise InputError(f"{path} is not UCI's file: its SHA-256 should be {self.sha256}")
        return path

    def _download(self) -> Path:
        by_hand = f"put a copy of {self.name} in a folder, and set MIPDISC_DATA to that folder"
        if self.unlicensed:
            raise InputError(f"{self.unlicensed}, so mipdisc does not download it: {by_hand}")
        pooch, url = import_extra("pooch", "data"), ARCHIVE + self.address
        try:
            return Path(pooch.retrieve(url, f"sha256:{self.sha256}", self.name, pooch.os_cache("mipdisc")))
        except OSError as error:
            raise InputError(f"cannot download {url} ({type(error).__name__}): {by_hand}") from error
        except ValueError as error:
            raise InputError(f"the download of {url} does not match its checksum: {by_hand}") from error
