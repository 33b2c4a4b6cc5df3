"""The build hook that puts compiled kernels into the wheel. `make wheel` switches it on.

It runs the package, so it needs the package's dependencies and a build that is not isolated.
"""

import sys
from importlib import metadata
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)
        from mipdisc.compiled.store import SHIPPED
        from mipdisc.precompile import compile_all, files_of

        for file in files_of(compile_all(portable=True)):
            build_data["force_include"][str(file)] = f"mipdisc/{SHIPPED}/{file.parent.name}/{file.name}"

        # The machine code calls into this Python and this Numba, and runs wherever their own wheels do.
        build_data["dependencies"] += [f"{name}=={metadata.version(name)}" for name in ("numba", "llvmlite")]
        wheel_fields = (metadata.distribution("numba").read_text("WHEEL") or "").splitlines()
        build_data["tag"] = next(line.removeprefix("Tag: ") for line in wheel_fields if line[:4] == "Tag:")
        build_data["pure_python"] = False
