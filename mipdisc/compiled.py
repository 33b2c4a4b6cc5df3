"""Numba kernels: one way to declare them, their cache, and a clock of the time spent compiling them."""

import functools
import hashlib
import inspect
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import caching, event, serialize

from mipdisc import clock
from mipdisc.run_log import announce

Function = TypeVar("Function", bound=Callable[..., Any])

# An import statement's origin and names. Parsing every module instead would slow each start.
IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|.*)", re.MULTILINE)


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function on first use, cached on disk and free of the interpreter lock."""

    def declare(plain: Function) -> Function:
        compiled: Any = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(plain)
        with suppress(RuntimeError, OSError):  # no cache folder is writable, or the sources are not files
            compiled._cache = _Cache(plain)  # what `cache=True` does, with our class in place of Numba's
        return cast(Function, compiled)

    return declare(function) if function else declare


class _CacheFiles(caching.CompileResultCacheImpl):
    """Names a kernel's files by the digest of its sources, where Numba looks at the kernel's own file alone.

    A digest in Numba's index would not do. The index is written first, so after a failed write it would
    point at the old code.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.digest = _digest(Path(inspect.getfile(function)), function.__module__)
        super().__init__(function)

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return f"{super().get_filename_base(fullname, abiflags)}.{self.digest}"

    def remove_outdated(self) -> None:
        """Delete this kernel's files for other sources, but not those for another Python."""
        name, python, _ = self.filename_base.rsplit(".", 2)
        for path in Path(self.locator.get_cache_path()).glob(f"{name.rpartition('-')[0]}-*.{python}.*"):
            if self.digest not in path.name:
                path.unlink(missing_ok=True)


class _CheckedFiles:
    """One file for each signature, led by a checksum, so that damaged machine code is never loaded."""

    def __init__(self, folder: Path, stem: str) -> None:
        self.folder, self.stem = folder, stem

    def _path(self, key: Any) -> Path:
        return self.folder / f"{self.stem}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc"

    def load(self, key: Any) -> Any:
        content = self._path(key).read_bytes()
        return pickle.loads(content[32:]) if content[:32] == hashlib.sha256(content[32:]).digest() else None

    def save(self, key: Any, data: Any) -> None:
        content = serialize.dumps(data)
        self._path(key).write_bytes(hashlib.sha256(content).digest() + content)


class _Cache(caching.FunctionCache):
    """A cache that cannot be read or written costs a compilation, and never the run."""

    _impl_class = _CacheFiles

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(Path(self._cache_path), self._impl.filename_base)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(sig, target_context)
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)
            self._impl.remove_outdated()


@functools.cache
def _digest(path: Path, module: str) -> str:
    """Of this file, of a module, and of every module of its package that it imports, however indirectly."""
    sources, waiting = {}, [(path, module)]
    while waiting:
        path, module = waiting.pop()
        if module not in sources:
            sources[module], imported = _read(path, module)
            waiting += imported
    texts = [sources[module] for module in sorted(sources)]
    texts += [_read(Path(__file__), __name__)[0], numba.__version__.encode()]
    return hashlib.sha256(b"\0".join(texts)).hexdigest()[:16]


@functools.cache
def _read(path: Path, module: str) -> tuple[bytes, list[tuple[Path, str]]]:
    """A module's source, and the file and name of each module of the same package that it imports."""
    source = path.read_bytes()
    parent = module if path.stem == "__init__" else module.rpartition(".")[0]
    names = set()
    for origin, listed in IMPORT.findall(re.sub("#.*", "", source.decode(errors="replace"))):
        if origin:
            names.add(origin := resolve_name(origin, parent))
        names.update(f"{origin}.{name}".lstrip(".") for name in re.findall(r"[\w.]+", listed))
    root, imported = path.parents[parent.count(".")], []
    for name in names:
        package, *parts = name.split(".")
        if package == parent.partition(".")[0]:
            place = root.joinpath(*parts)
            imported += [
                (file, name) for file in (place / "__init__.py", Path(f"{place}.py")) if file.is_file()
            ]
    return source, imported


class _PauseClock(event.Listener):
    """Stops the runs' clock while any thread holds Numba's compiler lock, to compile or load a kernel."""

    def on_start(self, _: event.Event) -> None:
        clock.pause()

    def on_end(self, _: event.Event) -> None:
        clock.resume()


class _Announce(event.Listener):
    """Says so when the first kernel of this package misses the cache."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("mipdisc."):
            self.said = True
            announce("Compiling numerical kernels. This does not count towards the time limit.")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compiler_lock", _PauseClock())
event.register("numba:compile", _Announce())
