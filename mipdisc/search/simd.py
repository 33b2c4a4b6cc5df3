"""SIMD vectors of eight numbers (lanes), for use inside kernels.

LLVM does not vectorise a search for the position of a minimum, and its automatic loops are slow to start on
the handful of numbers that a pivot works on. These operations are plain LLVM vector code, so they compile
for any processor. Wherever one takes lanes, a number stands for eight copies of itself. Lanes are float32,
unless they are loaded from an array of float64.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # callers do not pass the first argument, Numba's typing context

LANES = 8


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), LANES), order))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: _Lanes) -> Any:
    if kind == lanes:
        return value
    number, blank = context.cast(builder, value, kind, lanes.dtype), context.get_value_type(lanes)(None)
    return _shuffled(builder, builder.insert_element(blank, number, ir.IntType(32)(0)), [0] * LANES)


def _operation(kinds: tuple[Any, ...], build: Callable[..., Any], *, folds: bool = False) -> tuple[Any, Any]:
    """The signature and code generator of an operation on lanes, which gives lanes or `folds` them to one."""
    lanes = next((kind for kind in kinds if isinstance(kind, _Lanes)), _Lanes(types.float32))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return build(builder, *(_as_lanes(context, builder, value, kind, lanes) for value, kind in pairs))

    return (lanes.dtype if folds else lanes)(*kinds), generate


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = signature.args[0]
    first = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
    return builder.bitcast(first, context.get_value_type(_Lanes(array.dtype)).as_pointer())


def _below(builder: Any, left: Any, right: Any, yes: Any, no: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), yes, no)


def _folded(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    for distance in (4, 2, 1):
        vector = combine(vector, _shuffled(builder, vector, [lane ^ distance for lane in range(LANES)]))
    return builder.extract_element(vector, ir.IntType(32)(0))


@intrinsic
def load(_: Any, array: Any, first: Any) -> Any:
    """`array[first : first + 8]`, of a contiguous array. Bounds are not checked."""
    return _Lanes(array.dtype)(array, types.intp), lambda *call: call[1].load(_address(*call), align=4)


@intrinsic
def store(_: Any, array: Any, first: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, types.intp, lanes), generate


@intrinsic
def broadcast(_: Any, number: Any) -> Any:
    """Eight copies of a number."""
    return _operation((number,), lambda _, lanes: lanes)


@intrinsic
def counting(_: Any, first: Any) -> Any:
    """`first`, `first + 1` and so on."""
    steps = ir.Constant(ir.VectorType(ir.FloatType(), LANES), [float(lane) for lane in range(LANES)])
    return _operation((first,), lambda builder, lanes: builder.fadd(lanes, steps))


@intrinsic
def plus(_: Any, left: Any, right: Any) -> Any:
    return _operation((left, right), ir.IRBuilder.fadd)


@intrinsic
def divide(_: Any, left: Any, right: Any) -> Any:
    return _operation((left, right), ir.IRBuilder.fdiv)


@intrinsic
def add_product(_: Any, base: Any, left: Any, right: Any) -> Any:
    """`base + left * right`."""

    def build(builder: Any, base: Any, left: Any, right: Any) -> Any:
        return builder.fadd(base, builder.fmul(left, right, flags=["contract"]), flags=["contract"])

    return _operation((base, left, right), build)


@intrinsic
def where_below(_: Any, left: Any, right: Any, yes: Any, no: Any) -> Any:
    """`np.where(left < right, yes, no)`."""
    return _operation((left, right, yes, no), _below)


@intrinsic
def least(_: Any, lanes: Any) -> Any:
    """The least of the eight numbers."""

    def build(builder: Any, vector: Any) -> Any:
        return _folded(builder, vector, lambda left, right: _below(builder, left, right, left, right))

    return _operation((lanes,), build, folds=True)


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the eight numbers."""
    return _operation((lanes,), lambda builder, vector: _folded(builder, vector, builder.fadd), folds=True)
