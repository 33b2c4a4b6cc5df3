"""`mipdisc compile` and the wheel leave no kernel out."""

import ast
from importlib import import_module
from pathlib import Path

import mipdisc
from mipdisc.compiled import Kernel
from mipdisc.precompile import compile_all

ROOT = Path(mipdisc.__file__).parent


def kernels_that_python_names():
    """The kernels that the package's source names anywhere but inside another kernel."""
    for path in ROOT.rglob("*.py"):
        tree = ast.parse(path.read_bytes())
        name = ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")
        names = vars(import_module(name))
        for statement in tree.body:
            if not isinstance(names.get(getattr(statement, "name", None)), Kernel):
                for value in (value_of(node, names) for node in ast.walk(statement)):
                    if isinstance(value, Kernel):
                        yield f"{value.__module__}.{value.__name__}"


def value_of(node, names):
    if isinstance(node, ast.Attribute) and isinstance(owner := value_of(node.value, names), type(ast)):
        return vars(owner).get(node.attr)
    return names.get(node.id) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) else None


def test_the_sample_runs_call_every_kernel_with_one_set_of_argument_types():
    """If this fails for a new kernel, add a run that reaches it to mipdisc/precompile/sample_runs.py."""
    calls = {(use.kernel, use.argument_types) for use in compile_all(jobs=1)}
    called = [kernel for kernel, _ in calls]
    assert set(kernels_that_python_names()) == set(called)
    assert sorted(call for call in calls if called.count(call[0]) > 1) == []
