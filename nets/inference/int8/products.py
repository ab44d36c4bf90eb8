"""The heart of a convolution: sums of products of bytes, for one cell of eight positions at once.

Every CPU gets the same sums. Features and weights are at most 127 in size, so that even AVX2, which adds two
products in 16 bits, cannot overflow.
"""

import itertools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, registry
from numba.extending import intrinsic

from nets.inference.int8.vectors import WIDTH, call, first_item, repeated

POSITIONS = 8
LARGEST = 127
QUADS = WIDTH // 4  # in a row; an instruction multiplies four channels' bytes by four weights, and adds them up

_BYTE, _SHORT, _INT, _LONG = (ir.IntType(bits) for bits in (8, 16, 32, 64))


def instruction_set() -> str:
    """The best for these sums that numba compiles for: avx512vnni, avxvnni, avx2, or else portable."""
    features = registry.cpu_target.target_context.codegen().magic_tuple()[2].split(",")
    return next((name for name in ("avx512vnni", "avxvnni", "avx2") if f"+{name}" in features), "portable")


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
        self._lanes = 16 if self._instructions == "avx512vnni" else 8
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
        if self._lanes == 16:  # AVX-512 has registers for two columns, which halves the loads of features
            paired = builder.and_(self._channels, _LONG(-32))
            with cgutils.for_range_slice(builder, _LONG(0), paired, _LONG(32)) as (channel, _):
                self._write_columns([channel, builder.add(channel, _LONG(16))])
        with cgutils.for_range_slice(builder, paired, self._channels, _LONG(self._lanes)) as (channel, _):
            self._write_columns([channel])

    def _write_columns(self, channels: list[Any]) -> None:
        builder, places = self._builder, itertools.product(range(POSITIONS), range(len(channels)))
        totals = {place: cgutils.alloca_once_value(builder, self._column(None)) for place in places}
        with cgutils.for_range(builder, self._step_count) as loop:
            step = self._at(self._steps, loop.index, 2)
            row, index = (builder.sext(builder.load(builder.gep(step, [_LONG(n)])), _LONG) for n in (0, 1))
            octets = self._at(self._octets, row, QUADS)
            for quad in range(QUADS):
                first = builder.mul(builder.add(builder.mul(index, _LONG(QUADS)), _LONG(quad)), self._channels)
                weights = [self._load_column(builder.add(first, channel)) for channel in channels]
                for (position, column), total in totals.items():
                    four = builder.load(builder.gep(octets, [_LONG(position * QUADS + quad)]))
                    features = repeated(builder, four, self._lanes)
                    builder.store(self._add_products(builder.load(total), features, weights[column]), total)
        as_floats = ir.VectorType(ir.FloatType(), self._lanes)
        for (position, column), total in totals.items():
            rows = self._at(self._sums, builder.and_(channels[column], _LONG(-WIDTH)), POSITIONS)
            within = builder.add(builder.and_(channels[column], _LONG(WIDTH - 1)), _LONG(position * WIDTH))
            target = builder.bitcast(builder.gep(rows, [within]), as_floats.as_pointer())
            builder.store(builder.sitofp(builder.load(total), as_floats), target, align=4)

    def _at(self, start: Any, index: Any, stride: int) -> Any:
        return self._builder.gep(start, [self._builder.mul(index, _LONG(stride))])

    def _load_column(self, index: Any) -> Any:
        builder = self._builder
        return builder.load(builder.bitcast(builder.gep(self._weights, [index]), self._column.as_pointer()), align=4)

    def _add_products(self, total: Any, features: Any, weights: Any) -> Any:
        builder, column = self._builder, self._column
        if self._instructions.endswith("vnni"):
            return call(builder, f"llvm.x86.avx512.vpdpbusd.{32 * self._lanes}", column, total, features, weights)
        if self._instructions == "avx2":
            octets, shorts = ir.VectorType(_BYTE, 32), ir.VectorType(_SHORT, 16)
            factors = builder.bitcast(features, octets), builder.bitcast(weights, octets)
            pairs = call(builder, "llvm.x86.avx2.pmadd.ub.sw", shorts, *factors)
            return builder.add(total, call(builder, "llvm.x86.avx2.pmadd.wd", column, pairs, shorts([1] * 16)))
        for byte in range(4):
            up, down = column([24 - 8 * byte] * self._lanes), column([24] * self._lanes)
            total = builder.add(
                total, builder.mul(*(builder.ashr(builder.shl(x, up), down) for x in (features, weights)))
            )
        return total
