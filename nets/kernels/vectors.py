"""A numba type for a row of floats at once. They are plain LLVM vectors, which LLVM splits to fit any CPU.

Kernels load and store whole rows. An array of floats has rows of 16, and one from `as_vectors` has rows of any width,
for each of which a kernel is compiled anew. Nothing here checks bounds.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

WIDTH = 16
Rows = NDArray[np.float32]
Vectors = NDArray[np.void]
Vector = Any  # inside kernels; supports +, - and *, and * by a float32

_INDEX = ir.IntType(32)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Beginning at a cache line, so that no row straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    skip = -memory.ctypes.data % 64
    return memory[skip : skip + size].view(dtype).reshape(shape)


def as_vectors(array: Rows) -> Vectors:
    """A view, with an item for each row along the last axis."""
    return array.reshape(-1).view([("floats", "f4", array.shape[-1:])])


class FloatsType(types.Type):
    def __init__(self, width: int) -> None:
        self.width, self.vector = width, ir.VectorType(ir.FloatType(), width)
        super().__init__(name=f"Floats{width}")


@register_model(FloatsType)
class _FloatsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, floats: FloatsType) -> None:
        super().__init__(manager, floats, floats.vector)


def _row_of(rows: Any) -> FloatsType:
    return FloatsType(rows.dtype.size // 4 if isinstance(rows.dtype, types.Record) else WIDTH)


def _define_operator(symbol: Any, instruction: str) -> None:
    def lower(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first, second = arguments
        second = repeated(builder, second, first.type.count) if signature.args[1] == types.float32 else second
        return getattr(builder, instruction)(first, second, flags=["contract"])

    type_callable(symbol)(lambda _: lambda a, b: a if isinstance(a, FloatsType) and b in (a, types.float32) else None)
    lower_builtin(symbol, FloatsType, FloatsType)(lower)
    lower_builtin(symbol, FloatsType, types.float32)(lower)


_define_operator(operator.add, "fadd")
_define_operator(operator.iadd, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")


def first_item(context: Any, builder: Any, array_type: Any, array: Any, item: Any) -> Any:
    """A pointer to an array's memory, taken as holding such items."""
    return builder.bitcast(context.make_array(array_type)(context, builder, array).data, item.as_pointer())


def repeated(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, count)(None))


def call(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    """One of LLVM's own intrinsics."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments, **options)


@intrinsic
def load(_: Any, rows: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        start = first_item(context, builder, rows, arguments[0], _row_of(rows).vector)
        return builder.load(builder.gep(start, [arguments[1]]), align=4)

    return _row_of(rows)(rows, types.int64), generate


@intrinsic
def load_float(_: Any, rows: Any, index: Any) -> Any:
    """One number, counting through all the rows."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        start = first_item(context, builder, rows, arguments[0], ir.FloatType())
        return builder.load(builder.gep(start, [arguments[1]]))

    return types.float32(rows, types.int64), generate


@intrinsic
def add_float(_: Any, rows: Any, index: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        place = builder.gep(first_item(context, builder, rows, arguments[0], ir.FloatType()), [arguments[1]])
        builder.store(builder.fadd(builder.load(place), arguments[2]), place)

    return types.void(rows, types.int64, types.float32), generate


@intrinsic
def width_of(_: Any, rows: Any) -> Any:
    return types.int64(rows), lambda *_: ir.IntType(64)(_row_of(rows).width)


@intrinsic
def zeros_for(_: Any, rows: Any) -> Any:
    return _row_of(rows)(rows), lambda *_: _row_of(rows).vector(None)


@intrinsic
def store(_: Any, rows: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        start = first_item(context, builder, rows, arguments[0], value.vector)
        builder.store(arguments[2], builder.gep(start, [arguments[1]]), align=4)

    return types.void(rows, types.int64, _row_of(rows)), generate


@intrinsic
def store_bytes(_: Any, rows: Any, row: Any, value: Any) -> Any:
    """Rounded down. The values must be from 0 to 255."""
    octets = ir.VectorType(ir.IntType(8), WIDTH)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        whole = builder.trunc(builder.fptosi(arguments[2], ir.VectorType(_INDEX, WIDTH)), octets)
        start = first_item(context, builder, rows, arguments[0], octets)
        builder.store(whole, builder.gep(start, [arguments[1]]), align=1)

    return types.void(rows, types.int64, value), generate


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number, 16 times."""
    return FloatsType(WIDTH)(types.float32), lambda _, builder, __, arguments: repeated(builder, arguments[0], WIDTH)


@intrinsic
def larger(_: Any, first: Any, second: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        # A comparison and a choice would become a masked store, which is very slow on AMD's AVX2.
        return call(builder, f"llvm.maxnum.v{first.width}f32", first.vector, *arguments, fastmath=["nnan", "nsz"])

    return first(first, first), generate


@intrinsic
def where_above(_: Any, first: Any, second: Any, value: Any) -> Any:
    """`value` where the first is greater than the second, and 0 elsewhere."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments[:2]), arguments[2], first.vector(None))

    return first(first, first, first), generate


@intrinsic
def largest(_: Any, value: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return call(
            builder, f"llvm.vector.reduce.fmax.v{value.width}f32", ir.FloatType(), *arguments, fastmath=["nnan"]
        )

    return types.float32(value), generate


@intrinsic
def total(_: Any, value: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        zero = ir.FloatType()(0)
        name = f"llvm.vector.reduce.fadd.v{value.width}f32"
        return call(builder, name, zero.type, zero, *arguments, fastmath=["reassoc"])

    return types.float32(value), generate
