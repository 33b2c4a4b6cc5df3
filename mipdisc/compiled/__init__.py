"""Kernels: the hot loops, which Numba compiles to machine code when a run first calls them.

Read this file first. It has the decorator `kernel`, and the steps that a first call takes. `store.py` keeps
the machine code on disk, under a name from `fingerprint.py` that changes whenever the code would.
`callees.py` makes kernels that other kernels call cheap to compile, and `ahead.py` compiles on spare cores.
To compile every kernel before any run needs it, see `mipdisc.precompile`.
"""

import gc
import inspect
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeVar, overload

from numba.core import config, sigutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from mipdisc.clock import not_counted
from mipdisc.compiled.ahead import start_children
from mipdisc.compiled.callees import Callee
from mipdisc.compiled.fingerprint import Fingerprint
from mipdisc.compiled.store import StoredKernel
from mipdisc.run_log import announce

Function = TypeVar("Function", bound=Callable[..., Any])

BYTECODE_PER_SECOND = 2_000  # roughly how fast one core compiles, for the estimate that users are given


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Declare a kernel, which runs without the interpreter lock. The options are those of `numba.njit`.

    Python should call a kernel with one set of argument types only, since each set is compiled separately.
    """

    def declare(plain: Function) -> Any:
        defaults = {"nopython": True, "boundscheck": None, "nogil": True, "error_model": "numpy"}
        return plain if config.DISABLE_JIT else Kernel(plain, {}, defaults | options)

    return declare(function) if function else declare


class Kernel(CPUDispatcher):
    """A function that loads or compiles its machine code, with that of its callees, when Python calls it."""

    declared: ClassVar[list["Kernel"]] = []

    def __init__(self, py_func: Any, locals: dict[str, Any], targetoptions: dict[str, Any]) -> None:
        super().__init__(py_func, locals, targetoptions)
        self._cache: Any = _Cache(self)
        self.files: dict[Any, Path | None] = {}  # where the code for each set of argument types is stored
        self.until_compiled = ExitStack()
        self.declared.append(self)

    @cached_property
    def callee(self) -> Callee:
        return Callee(self.py_func, self.targetoptions)

    @property
    def _numba_type_(self) -> Any:
        """What Numba sees when another kernel calls this one."""
        return self.callee._numba_type_

    def compile(self, sig: Any) -> Any:
        """An int that is passed for a float is converted, so that it does not cost a second compilation."""
        parameters = inspect.signature(self.py_func).parameters.values()
        argument_types = tuple(
            types.float64 if parameter.annotation is float and isinstance(given, types.Integer) else given
            for parameter, given in zip(parameters, sigutils.normalize_signature(sig)[0], strict=True)
        )
        with not_counted(), global_compiler_lock, self.until_compiled:
            return super().compile(argument_types)


class _Cache:
    """Numba asks this for a kernel's machine code, compiles the kernel if there is none, and saves it."""

    cache_path = None  # Numba's statistics ask for it

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def load_overload(self, argument_types: Any, target_context: Any) -> Any:
        fingerprint = Fingerprint(self.kernel, argument_types)
        self.stored = StoredKernel(fingerprint, target_context)
        if (code := self.stored.load()) is None:
            _announce(fingerprint, will_be_kept=self.stored.destination is not None)
            if self.stored.destination:
                start_children()
            # If another process is compiling this kernel, wait for its result.
            self.kernel.until_compiled.enter_context(self.stored.locked())
            code = self.stored.load()
        if code is not None:
            self.kernel.files[argument_types] = self.stored.file
        elif gc.isenabled():  # Numba makes millions of small objects, and little of that is garbage
            gc.disable()
            self.kernel.until_compiled.callback(gc.enable)
        return code

    def save_overload(self, argument_types: Any, cres: Any) -> None:
        self.stored.save(cres)
        self.kernel.files[argument_types] = self.stored.file


def _announce(fingerprint: Fingerprint, will_be_kept: bool) -> None:
    seconds = round(fingerprint.bytecode_size / BYTECODE_PER_SECOND)
    if seconds >= 1:
        afterwards = (
            "Later runs reuse it, and `mipdisc compile` compiles every kernel ahead."
            if will_be_kept
            else "Every process will do this, because no cache folder is writable: set NUMBA_CACHE_DIR."
        )
        announce(f"Compiling {fingerprint.name}, in about {seconds} s outside the time limit. {afterwards}")
