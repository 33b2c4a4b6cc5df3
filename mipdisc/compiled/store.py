"""Machine code on disk: the kernels that came with the wheel, and those that this machine has compiled.

A file is named FOLDER/TARGET/KERNEL.CODE.ARGUMENTS.nbc. TARGET names the Python, the system and the
processor, and CODE and ARGUMENTS are the digests of the kernel's fingerprint. The file starts with a checksum
of the rest. A file that is missing, damaged or cannot be written costs a compilation, and never the run.
"""

import hashlib
import pickle
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from numba.core import compiler, config, serialize
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

from mipdisc.compiled.fingerprint import Fingerprint, digest
from mipdisc.processors import PORTABLE_LEVEL, runs_portable_code

SHIPPED = "_kernels"  # the wheel's folder of kernels, inside the package
LONGEST_WAIT = 180  # seconds to wait for another process's compilation, in case that process is suspended
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class StoredKernel:
    """The stored machine code of one kernel, for one set of argument types."""

    def __init__(self, fingerprint: Fingerprint, context: Any) -> None:
        self.fingerprint, self.context = fingerprint, context
        self.file_name = f"{fingerprint.name}.{fingerprint.code}.{fingerprint.arguments}.nbc"
        self.file: Path | None = None  # once it has been loaded or saved
        self.targets = _targets(*context.codegen().magic_tuple())
        package = fingerprint.package
        root, release = Path(package.__path__[0]), f"{package.__name__}-{package.__version__}"
        self.shipped = root / SHIPPED
        self.caches = (
            [Path(config.CACHE_DIR, release)]
            if config.CACHE_DIR
            else [root / "__pycache__", Path(user_cache_dir("numba"), release)]
        )

    def load(self) -> Any:
        """Numba's record of the compiled kernel, or None. Code for this very processor is preferred."""
        for target in self.targets:
            for folder in (*self.caches, self.shipped):
                if content := _read(path := folder / target / self.file_name):
                    # Numba's own cache would first import the whole compiler, which takes half a second.
                    # Machine code needs only the runtime that manages its memory.
                    rtsys.initialize(self.context)
                    self.file = path
                    return compiler.CompileResult._rebuild(self.context, *pickle.loads(content))
        return None

    def save(self, compiled: Any) -> None:
        """Keep Numba's record of the compiled kernel, and delete the files of the kernel's older code."""
        if self.destination is None or compiled.library.has_dynamic_globals:  # addresses of this process
            return
        content, path = serialize.dumps(compiled._reduce()), self.destination / self.file_name
        with suppress(OSError):
            path.unlink(missing_ok=True)  # a damaged file may be read-only
            path.write_bytes(hashlib.sha256(content).digest() + content)
            self.file = path
            for other in self.destination.glob(f"{self.fingerprint.name}.*.*.nbc"):
                if self.fingerprint.code not in other.name:
                    other.unlink()

    @cached_property
    def destination(self) -> Path | None:
        """The first cache folder that is writable."""
        for cache in self.caches:
            with suppress(OSError):
                (folder := cache / self.targets[0]).mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()
                return folder
        return None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from compiling this kernel at the same time, where files can be locked."""
        from filelock import FileLock

        with ExitStack() as held:
            if self.destination:
                with suppress(OSError, NotImplementedError):
                    lock = FileLock(self.destination / f"{self.fingerprint.name}.lock", LONGEST_WAIT)
                    held.enter_context(lock)
            yield


def _targets(system: str, processor: str, features: str) -> list[str]:
    """The target that Numba compiles for, and then the portable one if this processor can run its code."""
    platform = f"{sys.implementation.cache_tag}{getattr(sys, 'abiflags', '')}-{system}"
    extras = (features, config.USING_SVML)
    targets = [f"{platform}-{processor}-{digest(extras)}" if any(extras) else f"{platform}-{processor}"]
    return [*targets, f"{platform}-{PORTABLE_LEVEL}"] if runs_portable_code(features) else targets


def _read(path: Path) -> bytes | None:
    """What follows the checksum, if the file is whole."""
    with suppress(OSError):
        whole = path.read_bytes()
        content = whole[_CHECKSUM_BYTES:]
        if whole[:_CHECKSUM_BYTES] == hashlib.sha256(content).digest():
            return content
    return None
