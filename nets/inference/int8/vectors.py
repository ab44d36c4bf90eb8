"""A numba type for 16 floats at once. They are plain LLVM vectors, which LLVM splits to fit any CPU.

Kernels keep their numbers in arrays [rows, 16], and load and store whole rows. Nothing here checks bounds.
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

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INDEX = ir.IntType(32)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Beginning at a cache line, so that no row straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    skip = -memory.ctypes.data % 64
    return memory[skip : skip + size].view(dtype).reshape(shape)


class FloatsType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Floats")


@register_model(FloatsType)
class _FloatsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, floats: FloatsType) -> None:
        super().__init__(manager, floats, _FLOATS)


floats = FloatsType()


def _define_operator(symbol: Any, instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda a, b: floats if a == b == floats else None)
    lower_builtin(symbol, FloatsType, FloatsType)(
        lambda _, builder, __, arguments: getattr(builder, instruction)(*arguments, flags=["contract"])
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.iadd, "fadd")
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
        start = first_item(context, builder, rows, arguments[0], _FLOATS)
        return builder.load(builder.gep(start, [arguments[1]]), align=4)

    return floats(rows, types.int64), generate


@intrinsic
def store(_: Any, rows: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        start = first_item(context, builder, rows, arguments[0], _FLOATS)
        builder.store(arguments[2], builder.gep(start, [arguments[1]]), align=4)

    return types.void(rows, types.int64, floats), generate


@intrinsic
def store_bytes(_: Any, rows: Any, row: Any, value: Any) -> Any:
    """Rounded down. The values must be from 0 to 255."""
    octets = ir.VectorType(ir.IntType(8), WIDTH)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        whole = builder.trunc(builder.fptosi(arguments[2], ir.VectorType(_INDEX, WIDTH)), octets)
        start = first_item(context, builder, rows, arguments[0], octets)
        builder.store(whole, builder.gep(start, [arguments[1]]), align=1)

    return types.void(rows, types.int64, floats), generate


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number, 16 times."""
    return floats(types.float32), lambda _, builder, __, arguments: repeated(builder, arguments[0], WIDTH)


@intrinsic
def larger(_: Any, first: Any, second: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        # A comparison and a choice would become a masked store, which is very slow on AMD's AVX2.
        return call(builder, "llvm.maxnum.v16f32", _FLOATS, *arguments, fastmath=["nnan", "nsz"])

    return floats(floats, floats), generate


@intrinsic
def largest(_: Any, value: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return call(builder, "llvm.vector.reduce.fmax.v16f32", ir.FloatType(), *arguments, fastmath=["nnan"])

    return types.float32(floats), generate


@intrinsic
def total(_: Any, value: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        zero = ir.FloatType()(0)
        return call(builder, "llvm.vector.reduce.fadd.v16f32", zero.type, zero, *arguments, fastmath=["reassoc"])

    return types.float32(floats), generate
