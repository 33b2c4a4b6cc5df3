"""Compile a kernel that another kernel calls only as far as LLVM's intermediate code.

Numba links a copy of each callee into its caller. Left to itself, it also optimises every callee and turns
it into machine code, so a function that lies four calls deep goes through LLVM five times, and only the last
copy ever runs. Skipping the earlier passes halves the time that it takes to compile the conflict search.
"""

from typing import Any

from numba.core import codegen, compiler, types
from numba.core.registry import CPUDispatcher


class Callee(CPUDispatcher):
    """A kernel as other kernels see it. Python cannot call it, and it is stored only within its callers."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        without_wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        super().__init__(function, {}, options | without_wrappers, _Pipeline)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile one more copy for each constant that is passed as an argument."""
        return super().get_call_template([types.unliteral(argument) for argument in args], kws)

    def add_overload(self, cres: Any) -> None:
        """Numba finds a callee's code by its entry point. There is none, so a new object stands in for it."""
        cres = cres._replace(entry_point=object())
        self.targetctx.insert_user_function(cres.entry_point, cres.fndesc, [cres.library])
        self.overloads[tuple(cres.signature.args)] = cres


class _Pipeline(compiler.Compiler):
    def compile_extra(self, func: Any) -> Any:
        # Numba removes needless reference counting only from code that is optimised before it is inlined.
        library = _LinkedLibrary if self.state.flags.nrt else _UnoptimisedLibrary
        self.state.library = library(self.state.targetctx.codegen(), func.__qualname__)
        self.state.flags.no_compile = True
        return super().compile_extra(func)


class _LinkedLibrary(codegen.JITCodeLibrary):
    """Code that is linked into other libraries, and never turned into machine code of its own."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _UnoptimisedLibrary(_LinkedLibrary):
    """The same, for code that is optimised only as a part of its caller."""

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass
