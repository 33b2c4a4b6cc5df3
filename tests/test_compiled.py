"""The kernels' cache, end to end on a small package of its own."""

import os
import shutil
import subprocess
import sys

import pytest

from mipdisc import compiled

SOURCES = {
    "__init__.py": "",
    "constants.py": "STEP = 1\n",
    "engine/__init__.py": "",
    "engine/callee.py": """
from toy.compiled import kernel
from ..constants import STEP

@kernel
def step(x):
    return x + STEP
""",
    "engine/caller.py": """
from toy.compiled import kernel
from toy.engine import (  # a comment (with brackets)
    callee,
)

@kernel
def twice(x):
    return 2 * callee.step(x)
""",
    "unrelated.py": "from toy.constants import STEP\n",
}
RUN = "from toy.engine.caller import twice; print(twice(10), len(twice.stats.cache_hits))"
SMALL_FILES = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)); "


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy" / "engine").mkdir(parents=True)
    for name, text in SOURCES.items():
        (tmp_path / "toy" / name).write_text(text)
    shutil.copy(compiled.__file__, tmp_path / "toy")
    return tmp_path / "toy"


def run(toy, first=""):
    """The kernel's value, and whether it came from the cache."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(toy.parent / "cache")}
    printed = subprocess.check_output([sys.executable, "-Bc", first + RUN], cwd=toy.parent, env=environment)
    value, hits = map(int, printed.split())
    return value, bool(hits)


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_kernel_is_compiled_again_exactly_when_its_sources_change(toy):
    assert run(toy) == (22, False)
    files = len(list(toy.parent.rglob("*.nb?")))
    edit(toy / "unrelated.py", "STEP", "STEP as OTHER")
    assert run(toy) == (22, True)
    edit(toy / "engine" / "callee.py", "x + STEP", "x - STEP")
    assert run(toy) == (18, False)
    edit(toy / "constants.py", "1", "2")
    assert run(toy) == (16, False)
    edit(toy / "compiled.py", '"nogil": True', '"nogil": False')
    assert run(toy) == (16, False)
    assert len(list(toy.parent.rglob("*.nb?"))) == files


def test_a_failed_write_of_the_cache_neither_ends_the_run_nor_revives_old_code(toy):
    pytest.importorskip("resource")
    run(toy)
    edit(toy / "constants.py", "1", "2")
    assert run(toy, SMALL_FILES) == (24, False)
    assert run(toy) == (24, False)


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda old: old[:-99], lambda old: old.replace(b"\x48", b"\xcc")]
)
def test_a_damaged_cache_costs_one_compilation(toy, damage):
    run(toy)
    for path in toy.parent.rglob("*.nb?"):
        path.write_bytes(damage(path.read_bytes()))
    assert run(toy) == (22, False)
    assert run(toy) == (22, True)
