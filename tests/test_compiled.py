"""Kernels' machine code on disk, end to end on a small package of its own."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from joblib import cpu_count

from mipdisc.compiled import kernel
from mipdisc.processors import PORTABLE_ENVIRONMENT, PORTABLE_LEVEL

SOURCES = {
    "__init__.py": "__version__ = '1'\n",
    "constants.py": "STEP = 1\n",
    "callee.py": """
from typing import NamedTuple
from mipdisc.compiled import kernel
from .constants import STEP

class Pair(NamedTuple):
    low: int
    high: int

@kernel
def step(pair):
    "A docstring."
    return pair.low + STEP
""",
    "caller.py": """
from mipdisc.compiled import kernel
from toy import callee

@kernel
def twice(pair):
    return 2 * callee.step(pair)
""",
}
RUN = """
from toy.caller import callee, twice
print(twice(callee.Pair(low=10, high=50)), len(twice.stats.cache_hits))
"""
LOADED, COMPILED = "loaded", "compiled"


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, text in SOURCES.items():
        (tmp_path / "toy" / name).write_text(text)
    return tmp_path / "toy"


def run(toy, first="", **environment):
    """The kernel's value in a new process, and how that process got its machine code."""
    environment = {name: value for name, value in os.environ.items() if "NUMBA_" not in name} | environment
    printed = subprocess.check_output([sys.executable, "-Bc", first + RUN], cwd=toy.parent, env=environment)
    value, hits = map(int, printed.split())
    return value, LOADED if hits else COMPILED


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_kernel_is_compiled_again_exactly_when_its_code_would_change(toy):
    assert run(toy) == (22, COMPILED)
    edit(toy / "callee.py", '"A docstring."', '"Another docstring."\n    # And a comment.')
    assert run(toy) == (22, LOADED)
    edit(toy / "callee.py", "low: int\n    high: int", "high: int\n    low: int")
    assert run(toy) == (22, COMPILED)
    edit(toy / "callee.py", "+ STEP", "- STEP")
    assert run(toy) == (18, COMPILED)
    assert len(list(toy.rglob("*.nbc"))) == 1


def test_a_failed_write_neither_ends_the_run_nor_revives_old_code(toy):
    pytest.importorskip("resource")
    run(toy)
    edit(toy / "constants.py", "1", "2")
    small_files = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
    assert run(toy, small_files) == (24, COMPILED)
    assert run(toy) == (24, COMPILED)


def test_a_damaged_file_costs_one_compilation(toy):
    run(toy)
    (path,) = toy.rglob("*.nbc")
    for damaged in (b"", path.read_bytes().replace(b"\x48", b"\xcc")):
        path.write_bytes(damaged)
        assert run(toy) == (22, COMPILED)
    assert run(toy) == (22, LOADED)


@pytest.mark.skipif(PORTABLE_LEVEL == "generic", reason="every such processor suits the portable code")
def test_shipped_code_never_runs_on_an_unsuitable_processor_or_for_a_changed_source(toy):
    run(toy, **PORTABLE_ENVIRONMENT)
    shutil.move(toy / "__pycache__", toy / "_kernels")
    suitable = "import llvmlite.binding as b; raise SystemExit(not b.get_host_cpu_features()['avx2'])"
    if subprocess.run([sys.executable, "-c", suitable], check=False).returncode:
        pytest.skip("this processor is below the portable level")
    assert run(toy) == (22, LOADED)
    assert run(toy, NUMBA_ENABLE_AVX="0") == (22, COMPILED)
    assert run(toy, "import numba; numba.__version__ += '.post1'") == (22, COMPILED)
    edit(toy / "constants.py", "1", "2")
    assert run(toy) == (24, COMPILED)


def test_a_whole_number_for_a_float_costs_no_second_compilation(toy, monkeypatch):
    (toy / "halves.py").write_text("def half(x: float):\n    return x / 2\n")
    monkeypatch.syspath_prepend(toy.parent)
    half = kernel(import_module("toy.halves").half)
    assert [half(3), half(5.0), half(7)] == [1.5, 2.5, 3.5]
    assert len(half.signatures) == 1


def test_processes_that_share_a_cache_compile_a_kernel_once(toy):
    with ThreadPoolExecutor() as threads:
        assert sorted(threads.map(run, [toy, toy])) == [(22, COMPILED), (22, LOADED)]


@pytest.mark.skipif(cpu_count() < 2, reason="there is no spare core")
def test_a_spare_core_compiles_the_kernels_that_a_run_will_need(toy):
    waits_for_the_child = """
import pathlib, time
from mipdisc.compiled.ahead import compiling_ahead
from toy.caller import callee, twice
with compiling_ahead(["cuts"]):
    twice(callee.Pair(1, 2))
    end = time.monotonic() + 200
    while not any(pathlib.Path("cache").rglob("*solve_conflict*.nbc")) and time.monotonic() < end:
        time.sleep(0.1)
"""
    run(toy, waits_for_the_child, NUMBA_CACHE_DIR="cache")
    assert any(toy.parent.rglob("*solve_conflict*.nbc"))
