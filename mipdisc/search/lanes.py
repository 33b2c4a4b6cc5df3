"""Eight float32 numbers at a time, inside kernels.

LLVM does not vectorise a search for the position of a minimum, and its automatic loops are slow to start
on the handful of numbers that a pivot works on. These operations are plain LLVM vector code, so they
compile for any processor. Wherever one takes lanes, a number stands for eight copies of itself.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import models, register_model

from mipdisc.compiled import kernel

intrinsic: Any = extending.intrinsic  # callers do not pass the first argument, Numba's typing context

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)

# For kernels that only other kernels call. They allocate nothing, so they need no reference counts,
# which would cost more than a pivot. Infinities keep their meaning.
_INNER = {
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}
inner = kernel(**_INNER)
inlined = kernel(**_INNER, forceinline=True)  # a call passes every field of every array in its tuples
merged = kernel(**_INNER, inline="always")  # has one caller, and is not compiled apart from it


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, _VECTOR)


_lanes = _LanesType()


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), LANES), order))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _lanes:
        return value
    number = context.cast(builder, value, kind, types.float32)
    return _shuffled(builder, builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0)), [0] * LANES)


def _operation(result: Any, kinds: tuple[Any, ...], build: Callable[..., Any]) -> tuple[Any, Any]:
    """The signature and code generator of an operation whose arguments are all lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return build(builder, *(_as_lanes(context, builder, value, kind) for value, kind in pairs))

    return result(*kinds), generate


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


def _below(builder: Any, left: Any, right: Any, yes: Any, no: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), yes, no)


def _folded(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    for distance in (4, 2, 1):
        vector = combine(vector, _shuffled(builder, vector, [lane ^ distance for lane in range(LANES)]))
    return builder.extract_element(vector, ir.IntType(32)(0))


@intrinsic
def load(_: Any, array: Any, first: Any) -> Any:
    """`array[first : first + 8]`, of a contiguous float32 array. Bounds are not checked."""
    return _lanes(array, types.intp), lambda *call: call[1].load(_address(*call), align=4, typ=_VECTOR)


@intrinsic
def store(_: Any, array: Any, first: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, types.intp, lanes), generate


@intrinsic
def spread(_: Any, number: Any) -> Any:
    return _operation(_lanes, (number,), lambda _, lanes: lanes)


@intrinsic
def counting(_: Any, first: Any) -> Any:
    """`first`, `first + 1` and so on."""
    steps = ir.Constant(_VECTOR, [float(lane) for lane in range(LANES)])
    return _operation(_lanes, (first,), lambda builder, lanes: builder.fadd(lanes, steps))


@intrinsic
def plus(_: Any, left: Any, right: Any) -> Any:
    return _operation(_lanes, (left, right), ir.IRBuilder.fadd)


@intrinsic
def over(_: Any, left: Any, right: Any) -> Any:
    return _operation(_lanes, (left, right), ir.IRBuilder.fdiv)


@intrinsic
def add_product(_: Any, base: Any, left: Any, right: Any) -> Any:
    """`base + left * right`."""

    def build(builder: Any, base: Any, left: Any, right: Any) -> Any:
        signature = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = get_or_insert_function(builder.module, signature, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(fused, [left, right, base])

    return _operation(_lanes, (base, left, right), build)


@intrinsic
def where_below(_: Any, left: Any, right: Any, yes: Any, no: Any) -> Any:
    """`np.where(left < right, yes, no)`."""
    return _operation(_lanes, (left, right, yes, no), _below)


@intrinsic
def least(_: Any, lanes: Any) -> Any:
    def build(builder: Any, vector: Any) -> Any:
        return _folded(builder, vector, lambda left, right: _below(builder, left, right, left, right))

    return _operation(types.float32, (lanes,), build)


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    return _operation(types.float32, (lanes,), lambda builder, vector: _folded(builder, vector, builder.fadd))
