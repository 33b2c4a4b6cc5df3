"""Run one benchmark: python -m benchmarks NAME [OPTIONS]. Without a name, list them."""

import ast
import runpy
import sys
from pathlib import Path

FOLDER = Path(__file__).parent


def summaries() -> dict[str, str]:
    """The first line of the docstring of each module or package that has a function `main`.

    The files are parsed and not imported, since some benchmarks need packages that may not be installed.
    """
    files = {path.stem: path for path in FOLDER.glob("[!_]*.py")}
    files |= {path.parent.name: path for path in FOLDER.glob("*/__main__.py")}
    modules = {name: ast.parse(files[name].read_text(encoding="utf-8")) for name in sorted(files)}
    return {
        name: (ast.get_docstring(module) or "").partition("\n")[0]
        for name, module in modules.items()
        if any(isinstance(node, ast.FunctionDef) and node.name == "main" for node in module.body)
    }


def main() -> int:
    known, name = summaries(), sys.argv.pop(1) if sys.argv[1:] else "--help"
    if name in known:
        runpy.run_module(f"benchmarks.{name}", run_name="__main__", alter_sys=True)
        return 0
    asked_for_help = name in ("-h", "--help")
    print(
        "usage: python -m benchmarks NAME [OPTIONS]" if asked_for_help else f"no benchmark is named {name!r}"
    )
    print("", *(f"  {name:14}{summary}" for name, summary in known.items()), sep="\n")
    return 0 if asked_for_help else 2


if __name__ == "__main__":
    sys.exit(main())
