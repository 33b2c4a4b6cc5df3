"""Numba kernels: one way to declare them, and a clock of the time spent compiling them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function on first use, cached on disk and free of the interpreter lock."""

    def declare(plain: Function) -> Function:
        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return cast(Function, numba.njit(cache=True, **settings)(plain))
        except RuntimeError:  # neither the install nor the user's cache folder is writable
            return cast(Function, numba.njit(**settings)(plain))

    return declare(function) if function else declare


class _CompilerClock(event.Listener):
    """Adds up the time in which any thread holds Numba's compiler lock, to compile or load a kernel."""

    def __init__(self) -> None:
        self.holders: list[None] = []  # appending and popping are atomic, unlike += 1
        self.since = 0.0
        self.total = 0.0

    def on_start(self, _: event.Event | None) -> None:
        if not self.holders:
            self.since = time.monotonic()
        self.holders.append(None)

    def on_end(self, _: event.Event | None) -> None:
        if len(self.holders) == 1:
            self.total += time.monotonic() - self.since
        del self.holders[-1:]

    @contextmanager
    def running(self) -> Iterator[None]:
        self.on_start(None)
        try:
            yield
        finally:
            self.on_end(None)

    def seconds(self) -> float:
        return self.total + (time.monotonic() - self.since if self.holders else 0.0)


class _CompileNotice(event.Listener):
    """Calls each subscriber once, when a kernel of this package misses the cache."""

    def __init__(self) -> None:
        self.subscribers: list[Callable[[], None]] = []

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("mipdisc."):
            while self.subscribers:
                self.subscribers.pop()()

    def on_end(self, _: event.Event) -> None:
        pass


compiler_clock = _CompilerClock()
compile_notice = _CompileNotice()
event.register("numba:compiler_lock", compiler_clock)
event.register("numba:compile", compile_notice)
