"""The heart of a convolution: sums of products of bytes, for one cell of eight positions at once.

Every CPU gets the same sums. AVX2 adds up half a row's products in 16 bits, which saves it three multiplications in
eight. Features are from 0 to 127, and `units_of` scales the weights so that those sums cannot overflow.
"""

import functools
import itertools
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, registry
from numba.extending import intrinsic
from numpy.typing import NDArray

from nets.kernels.vectors import WIDTH, call, first_item, repeated

POSITIONS = 8
LARGEST = 127
QUADS = WIDTH // 4  # in a row; an instruction multiplies four channels' bytes by four weights, and adds them up

_BYTE, _SHORT, _INT, _LONG = (ir.IntType(bits) for bits in (8, 16, 32, 64))


def instruction_set() -> str:
    """The best for these sums that numba compiles for: avx512vnni, avxvnni, avx2, Arm's dotprod, or else portable."""
    features = registry.cpu_target.target_context.codegen().magic_tuple()[2].split(",")
    return next((name for name in ("avx512vnni", "avxvnni", "avx2", "dotprod") if f"+{name}" in features), "portable")


def units_of(weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """What 1 stands for in each output channel's weights [..., rows, QUADS, 4], once they are rounded.

    Half a row is two bytes of each quad. Its positive weights come to at most 254, or 258 after rounding, and likewise
    its negative ones: 258 x 127 is just below 2^15.
    """
    halves = weights.reshape(*weights.shape[:-1], 2, 2)
    ups, downs = (np.maximum(sign * halves, 0).sum(axis=(-3, -1)) for sign in (1, -1))
    heaviest = np.maximum(ups, downs).max(axis=(-2, -1), initial=1e-30)
    return np.maximum(heaviest / 2, np.abs(weights).max(axis=(-3, -2, -1))) / LARGEST


@intrinsic
def sum_products(_: Any, sums: Any, octets: Any, weights: Any, steps: Any) -> Any:
    """Fill `sums`, float32[row of channels and position, 16], with what a list of steps adds up to.

    A step is a pair: the first of eight rows of `octets`, uint8[rows, 16], and an index into `weights`,
    int8[indices, QUADS, output channels, 4].
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _Writer(context, builder, signature.args, arguments).write()

    return types.void(sums, octets, weights, steps), generate


class _Writer:
    """Writes the loops of `sum_products`. A column is as many output channels as fit in a register."""

    def __init__(self, context: Any, builder: Any, kinds: Any, arrays: Any) -> None:
        self._builder, self._instructions = builder, instruction_set()
        self._lanes = {"avx512vnni": 16, "dotprod": 4}.get(self._instructions, 8)
        self._column = ir.VectorType(_INT, self._lanes)
        self._sums, self._octets, self._weights, self._steps = (
            first_item(context, builder, kind, array, _INT) for kind, array in zip(kinds, arrays, strict=True)
        )
        weights, steps = (context.make_array(kinds[n])(context, builder, arrays[n]) for n in (2, 3))
        self._channels, self._step_count = (
            builder.extract_value(weights.shape, 2),
            builder.extract_value(steps.shape, 0),
        )

    def write(self) -> None:
        builder, paired = self._builder, _LONG(0)
        if self._lanes != 8:  # AVX-512 and Arm have registers for two columns, which halves the loads of features
            paired = builder.and_(self._channels, _LONG(-2 * self._lanes))
            with cgutils.for_range_slice(builder, _LONG(0), paired, _LONG(2 * self._lanes)) as (channel, _):
                self._write_columns([channel, builder.add(channel, _LONG(self._lanes))])
        with cgutils.for_range_slice(builder, paired, self._channels, _LONG(self._lanes)) as (channel, _):
            self._write_columns([channel])

    def _write_columns(self, channels: list[Any]) -> None:
        builder, places = self._builder, itertools.product(range(POSITIONS), range(len(channels)))
        totals = {place: cgutils.alloca_once_value(builder, self._column(None)) for place in places}
        with cgutils.for_range(builder, self._step_count) as loop:
            step = self._at(self._steps, loop.index, 2)
            row, index = (builder.sext(builder.load(builder.gep(step, [_LONG(n)])), _LONG) for n in (0, 1))
            octets = self._at(self._octets, row, QUADS)
            # AVX2 widens its sums once a row. The others take a quad at a time, so no sum waits for its last product.
            for quads in [range(QUADS)] if self._instructions == "avx2" else [[quad] for quad in range(QUADS)]:
                weights = [[self._load_weights(index, quad, channel) for quad in quads] for channel in channels]
                for (position, column), total in totals.items():
                    fours = (builder.load(builder.gep(octets, [_LONG(position * QUADS + quad)])) for quad in quads)
                    factors = zip(
                        (repeated(builder, four, self._lanes) for four in fours), weights[column], strict=True
                    )
                    builder.store(self._add_products(builder.load(total), list(factors)), total)
        as_floats = ir.VectorType(ir.FloatType(), self._lanes)
        for (position, column), total in totals.items():
            rows = self._at(self._sums, builder.and_(channels[column], _LONG(-WIDTH)), POSITIONS)
            within = builder.add(builder.and_(channels[column], _LONG(WIDTH - 1)), _LONG(position * WIDTH))
            target = builder.bitcast(builder.gep(rows, [within]), as_floats.as_pointer())
            builder.store(builder.sitofp(builder.load(total), as_floats), target, align=4)

    def _at(self, start: Any, index: Any, stride: int) -> Any:
        return self._builder.gep(start, [self._builder.mul(index, _LONG(stride))])

    def _load_weights(self, index: Any, quad: int, channel: Any) -> Any:
        builder = self._builder
        first = builder.mul(builder.add(builder.mul(index, _LONG(QUADS)), _LONG(quad)), self._channels)
        place = builder.gep(self._weights, [builder.add(first, channel)])
        return builder.load(builder.bitcast(place, self._column.as_pointer()), align=4)

    def _add_products(self, total: Any, factors: list[tuple[Any, Any]]) -> Any:
        """`factors` has the features and the weights of each quad."""
        builder, column = self._builder, self._column
        if self._instructions == "avx2":
            octets, shorts = ir.VectorType(_BYTE, 32), ir.VectorType(_SHORT, 16)
            pairs = [
                call(builder, "llvm.x86.avx2.pmadd.ub.sw", shorts, *(builder.bitcast(x, octets) for x in quad))
                for quad in factors
            ]
            halves = functools.reduce(builder.add, pairs)
            return builder.add(total, call(builder, "llvm.x86.avx2.pmadd.wd", column, halves, shorts([1] * 16)))
        [(features, weights)] = factors
        if self._instructions.endswith("vnni"):
            return call(builder, f"llvm.x86.avx512.vpdpbusd.{32 * self._lanes}", column, total, features, weights)
        if self._instructions == "dotprod":  # signed, which features below 128 do not mind
            octets = (builder.bitcast(factor, ir.VectorType(_BYTE, 16)) for factor in (features, weights))
            return call(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", column, total, *octets)
        for byte in range(4):
            up, down = column([24 - 8 * byte] * self._lanes), column([24] * self._lanes)
            total = builder.add(
                total, builder.mul(*(builder.ashr(builder.shl(x, up), down) for x in (features, weights)))
            )
        return total
