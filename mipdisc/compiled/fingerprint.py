"""A digest of everything that decides a kernel's machine code, so that stale code is never loaded.

Numba's own cache looks only at the file that defines a kernel, and misses a change to a callee or a constant
in another file. This digest follows the names that the kernel uses. It is taken from the bytecode in memory
and not from the source files, so it stays true if the files change while the process runs, and an edit to a
comment or to the Python code beside a kernel costs no compilation.
"""

import hashlib
import sys
from collections.abc import Iterable
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import config, types
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

from mipdisc.compiled import callees

_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE")


class Fingerprint:
    """Identifies a kernel's code for one set of argument types.

    Attributes:
        name: The kernel's module and name.
        package: The top-level package that defines the kernel.
        code: A digest of the kernel, of all that it refers to, and of the compiler's versions and settings.
        arguments: A digest of the argument types.
        bytecode_size: The bytes of bytecode in the kernel and in all the kernels that it calls.
    """

    def __init__(self, kernel: Dispatcher, argument_types: Iterable[Any]) -> None:
        self.name = f"{kernel.py_func.__module__}.{kernel.py_func.__qualname__}"
        self.package = sys.modules[self.name.partition(".")[0]]
        self.bytecode_size = 0
        self._seen: set[int] = set()
        versions = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__[0])
        settings = [getattr(config, name) for name in _SETTINGS]
        self.code = digest(self._describe((kernel, callees.Callee, versions, settings)))
        self.arguments = digest([_describe_type(argument) for argument in argument_types])

    def _describe(self, value: Any) -> Any:
        """The value as nested lists whose `repr` is the same in every process."""
        if isinstance(value, Dispatcher):
            if id(value.py_func) not in self._seen:
                self.bytecode_size += len(value.py_func.__code__.co_code)
            return self._describe((value.py_func, value.targetoptions))
        if isinstance(value, _Intrinsic):  # the types and data models that it uses are classes of its module
            members = vars(sys.modules[value._defn.__module__]).values()
            return self._describe((value._defn, [member for member in members if isinstance(member, type)]))
        if isinstance(value, FunctionType | type):
            return self._describe_definition(value)
        if isinstance(value, tuple | list):
            return [getattr(value, "_fields", ""), *map(self._describe, value)]
        if isinstance(value, dict):
            return self._describe(list(value.items()))
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, np.ndarray):
            return [value.dtype, value.shape, value.tobytes()]
        if isinstance(value, ModuleType):
            return value.__name__
        return type(value).__name__ if " at 0x" in repr(value) and not isinstance(value, str) else value

    def _is_ours(self, module: str) -> bool:
        return module.partition(".")[0] in ("mipdisc", self.package.__name__)

    def _describe_definition(self, value: Any) -> Any:
        name = f"{value.__module__}.{value.__qualname__}"
        if id(value) in self._seen or not self._is_ours(name):
            return name
        self._seen.add(id(value))
        if isinstance(value, FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            code = self._describe_code(value.__code__, value)
            return [name, code, self._describe((value.__defaults__, cells))]
        if hasattr(value, "_fields"):  # a kernel sees nothing of a named tuple but its fields
            return [name, value._fields, self._describe(value._field_defaults)]
        public = {key: member for key, member in vars(value).items() if key[:2] != "__" or key == "__init__"}
        return [name, self._describe((value.__bases__, public))]

    def _describe_code(self, code: CodeType, function: FunctionType) -> Any:
        constants = [
            self._describe_code(constant, function)
            if isinstance(constant, CodeType)
            else self._describe("" if constant and constant is function.__doc__ else constant)
            for constant in code.co_consts
        ]
        used = [function.__globals__[name] for name in code.co_names if name in function.__globals__]
        for module in used:  # the list grows, which follows a name such as package.module.CONSTANT
            if isinstance(module, ModuleType) and self._is_ours(module.__name__):
                members = [vars(module)[name] for name in code.co_names if name in vars(module)]
                used += [member for member in members if not any(member is other for other in used)]
        names = (code.co_names, code.co_varnames, code.co_argcount)
        return [code.co_code, code.co_exceptiontable, names, constants, self._describe(used)]


def _describe_type(kind: Any) -> Any:
    """Numba's name for a named tuple leaves out the names of its fields, whose order the code relies on."""
    if isinstance(kind, types.BaseNamedTuple):
        origin = kind.instance_class
        return [origin.__module__, origin.__qualname__, kind.fields, *map(_describe_type, kind)]
    return list(map(_describe_type, kind)) if isinstance(kind, types.BaseTuple) else str(kind)


def digest(description: Any) -> str:
    return hashlib.sha256(repr(description).encode()).hexdigest()[:16]
