"""A numba type for one bit in each of many games, so that one machine instruction advances them all.

A sheet is an array with a row of lanes for each proposition. It is narrow, with 256 lanes, or wide, with 512. A row is
a record, so that its size is part of its type, and a kernel is compiled for each width. The values are plain LLVM
vectors, which LLVM splits to fit any CPU, so results do not depend on the CPU. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Sheet = NDArray[np.void]
Lanes = Any  # inside kernels; supports &, |, ^ and ~, and << and >> word by word

NARROW, WIDE = 256, 512
_ROWS = {lanes: np.dtype([("words", np.uint64, (lanes // 64,))]) for lanes in (NARROW, WIDE)}
_WORD = ir.IntType(64)


def new_sheet(rows: int, lanes: int) -> Sheet:
    """Zeros, aligned to cache lines."""
    size = rows * lanes // 8
    memory = np.zeros(size + 64, np.uint8)
    skip = -memory.ctypes.data % 64
    return memory[skip : skip + size].view(_ROWS[lanes])


class LanesType(types.Type):
    def __init__(self, words: int) -> None:
        self.words = words
        self.vector = ir.VectorType(_WORD, words)
        super().__init__(name=f"Lanes{64 * words}")

    def __reduce__(self) -> tuple[Any, ...]:
        return LanesType, (self.words,)


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _define_operator(symbol: Callable[..., Any], in_place: Callable[..., Any], instruction: str) -> None:
    for function in (symbol, in_place):
        type_callable(function)(lambda _: lambda a, b: a if isinstance(a, LanesType) and a == b else None)
        lower_builtin(function, LanesType, LanesType)(lambda _, builder, __, args: getattr(builder, instruction)(*args))


_define_operator(operator.and_, operator.iand, "and_")
_define_operator(operator.or_, operator.ior, "or_")
_define_operator(operator.xor, operator.ixor, "xor")
_define_operator(operator.lshift, operator.ilshift, "shl")
_define_operator(operator.rshift, operator.irshift, "lshr")
type_callable(operator.invert)(lambda _: lambda a: a if isinstance(a, LanesType) else None)
lower_builtin(operator.invert, LanesType)(lambda _, builder, __, args: builder.not_(args[0]))


def _lanes_of(sheet: Any) -> LanesType:
    return LanesType(sheet.dtype.size // 8)


def _row_pointer(context: Any, builder: Any, sheet_type: Any, sheet: Any, row: Any) -> Any:
    data = context.make_array(sheet_type)(context, builder, sheet).data
    return builder.gep(builder.bitcast(data, _lanes_of(sheet_type).vector.as_pointer()), [row])


def _word_pointer(context: Any, builder: Any, sheet_type: Any, sheet: Any, row: Any, index: Any) -> Any:
    words = builder.bitcast(_row_pointer(context, builder, sheet_type, sheet, row), _WORD.as_pointer())
    return builder.gep(words, [index])


def _in_every_word(builder: Any, word: Any, vector: Any) -> Any:
    index = ir.IntType(32)
    first = builder.insert_element(vector(ir.Undefined), word, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, vector.count)(None))


@intrinsic
def load(_: Any, sheet: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_row_pointer(context, builder, sheet, *arguments), align=8)

    return _lanes_of(sheet)(sheet, types.int64), generate


@intrinsic
def load_wire(_: Any, sheet: Any, wire: Any) -> Any:
    """Row `wire // 2`, negated if `wire` is odd."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        row, odd = builder.lshr(arguments[1], _WORD(1)), builder.and_(arguments[1], _WORD(1))
        value = builder.load(_row_pointer(context, builder, sheet, arguments[0], row), align=8)
        return builder.xor(value, _in_every_word(builder, builder.neg(odd), value.type))

    return _lanes_of(sheet)(sheet, types.int64), generate


@intrinsic
def store(_: Any, sheet: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row_pointer(context, builder, sheet, *arguments[:2]), align=8)

    return types.void(sheet, types.int64, _lanes_of(sheet)), generate


@intrinsic
def set_lane(_: Any, sheet: Any, row: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        word = _word_pointer(context, builder, sheet, arguments[0], arguments[1], builder.lshr(arguments[2], _WORD(6)))
        bit = builder.shl(_WORD(1), builder.and_(arguments[2], _WORD(63)))
        builder.store(builder.or_(builder.load(word), bit), word)

    return types.void(sheet, types.int64, types.int64), generate


@intrinsic
def load_word(_: Any, sheet: Any, row: Any, index: Any) -> Any:
    """Lanes 64 * index and up of a row, as the bits of an integer."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_word_pointer(context, builder, sheet, *arguments))

    return types.uint64(sheet, types.int64, types.int64), generate


@intrinsic
def store_word(_: Any, sheet: Any, row: Any, index: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[3], _word_pointer(context, builder, sheet, *arguments[:3]))

    return types.void(sheet, types.int64, types.int64, types.uint64), generate


@intrinsic
def every_word(_: Any, sheet: Any, word: Any) -> Any:
    """As wide as the sheet, with these bits in each of its words."""
    lanes = _lanes_of(sheet)
    return lanes(sheet, types.int64), lambda _, builder, __, given: _in_every_word(builder, given[1], lanes.vector)


@intrinsic
def no_lanes(_: Any, sheet: Any) -> Any:
    """All false, as wide as the sheet."""
    return _lanes_of(sheet)(sheet), lambda *_: _lanes_of(sheet).vector(None)


@intrinsic
def any_lane(_: Any, lanes: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        signature, name = ir.FunctionType(_WORD, [lanes.vector]), f"llvm.vector.reduce.or.v{lanes.words}i64"
        union = builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)
        return builder.icmp_unsigned("!=", union, _WORD(0))

    return types.boolean(lanes), generate


@intrinsic
def word_count(_: Any, lanes: Any) -> Any:
    return types.int64(lanes), lambda *_: _WORD(lanes.words)


@intrinsic
def word_of(_: Any, lanes: Any, index: Any) -> Any:
    """Lanes 64 * index and up, as the bits of an integer."""
    return types.int64(lanes, types.int64), lambda _, builder, __, arguments: builder.extract_element(*arguments)


@intrinsic
def random_lanes(_: Any, sheet: Any, counter: Any) -> Any:
    """Fair coins, as wide as the sheet: the outputs of SplitMix64 numbered 8 * counter and up."""
    vector = _lanes_of(sheet).vector

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        first = _in_every_word(builder, builder.shl(arguments[1], _WORD(3)), vector)
        bits = builder.add(first, vector(list(range(vector.count))))
        for multiplier, shift in ((0x9E3779B97F4A7C15, 30), (0xBF58476D1CE4E5B9, 27), (0x94D049BB133111EB, 31)):
            bits = builder.mul(bits, vector([multiplier] * vector.count))
            bits = builder.xor(bits, builder.lshr(bits, vector([shift] * vector.count)))
        return bits

    return _lanes_of(sheet)(sheet, types.int64), generate


@intrinsic
def call_on(_: Any, sheet: Any, address: Any) -> Any:
    """Call the machine code at this address, with the address of the sheet."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        rows = _row_pointer(context, builder, sheet, arguments[0], _WORD(0))
        builder.call(builder.inttoptr(arguments[1], ir.FunctionType(ir.VoidType(), [rows.type]).as_pointer()), [rows])

    return types.void(sheet, types.int64), generate


@intrinsic
def opaque(_: Any, number: Any) -> Any:
    """The same number, hidden from LLVM. A loop that counts with this is not unrolled, which would slow a short one."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.asm(ir.FunctionType(_WORD, [_WORD]), "", "=r,0", arguments, side_effect=False)

    return types.int64(types.int64), generate


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The index of the lowest set bit. Clearing it is `word &= word - 1`."""
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.cttz(arguments[0], ir.IntType(1)(1))


@intrinsic
def bit_count(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])
